//! Generated tables agree, step by step, with a plain interpreter.
//!
//! `FSM_TABLES=300 cargo test -p macro-tests` tries more, and half as many statecharts. The source of each is in `tables.rs`
//! in the build script's output folder.

use crate::generate::Dice;
use crate::generate::table::{Action, Input, Table, Target, Values, inputs};

/// The state as `Debug` prints it, the outputs, and the row that fired.
type Step = (String, Vec<(u8, u8)>, Option<usize>);

#[allow(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    clippy::all,
    reason = "the names and the code are awkward on purpose"
)]
mod compiled {
    use machines::{Automaton, Describe};

    use super::{Input, Step};

    type Run = fn(&[Input]) -> Vec<Step>;

    const zero: u8 = 0;
    const N: u8 = 1;

    struct Low;
    struct High;

    impl Low {
        const MAX: u8 = 1;
    }

    impl High {
        const MAX: u8 = 3;
    }

    #[derive(Clone, Copy)]
    enum Ticked {
        None,
        Some,
        All,
    }

    enum Event {
        Go,
        Set(u8),
        Pick(Ticked),
        Maybe(Option<u8>),
        Flag { on: bool },
    }

    macro_rules! drive {
        ($machine:ident, $event:ident, $inputs:ident) => {{
            let mut outputs = Vec::new();
            let mut mode = $machine.initial(&mut outputs);
            let mut steps = vec![(format!("{mode:?}"), outputs, None)];
            for &(kind, value) in $inputs {
                let event = match kind {
                    0 => $event::Go,
                    1 => $event::Set(value),
                    2 => {
                        $event::Pick([Ticked::None, Ticked::Some, Ticked::All][usize::from(value)])
                    }
                    3 => $event::Maybe((value > 0).then_some(value)),
                    _ => $event::Flag { on: value == 1 },
                };
                let (row, mut outputs) = ($machine.row_index(&mode, &event), Vec::new());
                assert_eq!(
                    $machine.step(&mut mode, &event, &mut outputs).is_ok(),
                    row.is_some()
                );
                steps.push((format!("{mode:?}"), outputs, row));
            }
            steps
        }};
    }

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

struct Interpreter<'a> {
    table: &'a Table,
    leaf: usize,
    fields: Values,
    outputs: Vec<(u8, u8)>,
}

impl Interpreter<'_> {
    fn run(table: &Table, inputs: &[Input]) -> Vec<Step> {
        let mut run = Interpreter {
            table,
            leaf: 0,
            fields: Values::new(),
            outputs: Vec::new(),
        };
        run.enter(&table.start, None, &Values::new());
        let mut steps = vec![run.report(None)];
        for &input in inputs {
            let row = run.step(input);
            steps.push(run.report(row));
        }
        steps
    }

    fn report(&mut self, row: Option<usize>) -> Step {
        let state = &self.table.states[self.leaf];
        let fields: Vec<String> = state
            .fields
            .iter()
            .map(|field| format!("{field}: {}", self.fields[field]))
            .collect();
        let text = format!("{} {{ {} }}", state.name, fields.join(", "));
        (
            text.replace(" {  }", "").replace("r#", ""),
            std::mem::take(&mut self.outputs),
            row,
        )
    }

    fn step(&mut self, input: Input) -> Option<usize> {
        let table = self.table;
        let (index, mut variables) = (table.rows.iter().enumerate()).find_map(|(index, row)| {
            Some((index, row.matches(table, self.leaf, &self.fields, input)?))
        })?;
        let (row, around) = (&table.rows[index], table.outwards(self.leaf));
        let mut kept = None;
        if let Some(target) = &row.target {
            kept = table
                .outwards(target.state)
                .into_iter()
                .skip(1)
                .find(|outer| around.contains(outer));
            for &state in around.iter().take_while(|&&state| Some(state) != kept) {
                self.hooks(false, state);
            }
            for (field, pattern) in &row.fields {
                variables.extend(
                    pattern
                        .variable
                        .map(|variable| (variable, self.fields[field])),
                );
            }
        }
        for action in &row.actions {
            match *action {
                Action::Emit(tag, value) | Action::EmitInBlock(tag, value) => {
                    self.outputs.push((tag, value.of(&variables)))
                }
                Action::EmitIfOdd(tag, value) => self
                    .outputs
                    .extend((value.of(&variables) % 2 == 1).then_some((tag, 9))),
                Action::Let(name, value) => drop(variables.insert(name, value.of(&variables))),
            }
        }
        if let Some(target) = &row.target {
            self.enter(target, kept, &variables);
        }
        Some(index)
    }

    fn enter(&mut self, target: &Target, kept: Option<usize>, variables: &Values) {
        self.leaf = self.table.entrance(target.state);
        self.fields.extend(
            target
                .fields
                .iter()
                .map(|&(field, value)| (field, value.of(variables))),
        );
        let mut entered = self.table.outwards(self.leaf);
        entered.truncate(
            entered
                .iter()
                .take_while(|&&state| Some(state) != kept)
                .count(),
        );
        entered
            .into_iter()
            .rev()
            .for_each(|state| self.hooks(true, state));
    }

    fn hooks(&mut self, is_entry: bool, state: usize) {
        for hook in self
            .table
            .hooks
            .iter()
            .filter(|hook| hook.is_entry == is_entry && hook.state == state)
        {
            self.outputs.push((
                hook.tag,
                hook.shown.map_or(0, |(field, _)| self.fields[field]),
            ));
            if let Some(field) = hook.counted {
                self.fields.insert(field, (self.fields[field] + 1) % 4);
            }
        }
    }
}

fn random_inputs(dice: &mut Dice) -> Vec<Input> {
    let all = inputs();
    (0..25).map(|_| dice.pick(&all)).collect()
}

#[test]
fn generated_tables_agree_with_the_interpreter() {
    let (mut fired, mut rows) = (0, 0);
    for (seed, compiled) in (0..).zip(compiled::ALL) {
        let (table, mut dice) = (Table::new(seed), Dice::new(seed));
        let mut seen = vec![false; table.rows.len()];
        for _ in 0..40 {
            let inputs = random_inputs(&mut dice);
            let expected = Interpreter::run(&table, &inputs);
            assert_eq!(
                compiled(&inputs),
                expected,
                "{inputs:?} in\n{}",
                table.source()
            );
            expected
                .iter()
                .filter_map(|step| step.2)
                .for_each(|row| seen[row] = true);
        }
        fired += seen.iter().filter(|&&seen| seen).count();
        rows += seen.len();
    }
    assert!(
        fired * 3 > rows,
        "the runs fire only {fired} of {rows} rows"
    );
}

#[test]
fn the_comparison_sees_a_row_that_is_dropped() {
    let inputs = random_inputs(&mut Dice::new(0));
    let mut table = Table::new(0);
    let last = Interpreter::run(&table, &inputs)
        .iter()
        .filter_map(|step| step.2)
        .max();
    table.rows.truncate(last.expect("some row fires"));
    assert_ne!(compiled::ALL[0](&inputs), Interpreter::run(&table, &inputs));
}

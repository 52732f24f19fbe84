//! Translates a circuit, as it stands at some instant, into a Boolean transition system.
//!
//! Each block says, as formulas over the parts with contacts in it, where its loads may be driven
//! and when it shorts. The first of four methods that applies is taken: [`paths`] where a load is
//! on exactly when closed contacts join it to the supply, a [`table`] of the solver's results for a
//! small block, [`paths::fused`] for the first kind behind fuses, and [`paths::bounds`] for any other.

mod charge;
mod paths;
mod reach;
mod switches;
mod table;

use std::time::Duration;

use fsm_core::support::StopCondition;
use hashbrown::HashMap;
use itertools::Itertools;

use super::ProveError;
use super::logic::{Aig, Lit, System, Var, VarId, can_be_true};
use crate::compile::{BlockId, Circuit};
use crate::engine::State;
use crate::model::{Element, PartId, PartKind, Spec};
use crate::solver::Drive;
use crate::syntax::{Expression, Step, Term};

/// Keeps the memory of a search on many threads within bounds.
const MOST_GATES: usize = 2_000_000;
/// What runs take for a delay that the netlist does not state, in nanoseconds.
const SOME_TIME: u64 = 1_000_000_000;

const DRIVES: [Drive; 3] = [Drive::Off, Drive::Hold, Drive::On];

/// When a load may be driven to each of [`DRIVES`]. At least one is always true.
#[derive(Clone, Copy, Debug)]
struct Drives {
    may: [Lit; 3],
    /// Why more than one may be true.
    doubt: Option<&'static str>,
}

impl Drives {
    fn may(&self, drive: Drive) -> Lit {
        self.may[drive as usize]
    }

    fn must(&self, aig: &mut Aig, drive: Drive) -> Lit {
        let others = DRIVES.map(|other| {
            if other == drive {
                Lit::FALSE
            } else {
                self.may(other)
            }
        });
        !aig.any(&others)
    }

    /// `then` while `condition` is true, and else `otherwise`.
    fn either(aig: &mut Aig, condition: Lit, then: Drive, otherwise: Drive) -> Self {
        let may = DRIVES.map(|drive| {
            aig.mux(
                condition,
                (drive == then).into(),
                (drive == otherwise).into(),
            )
        });
        Self { may, doubt: None }
    }

    /// Allows every drive while `condition` is true.
    fn or_any(self, aig: &mut Aig, condition: Lit, doubt: &'static str) -> Self {
        Self {
            may: self.may.map(|may| aig.or(may, condition)),
            doubt: self.doubt.or((condition != Lit::FALSE).then_some(doubt)),
        }
    }

    /// Those of a relay of this kind that has a `second` coil.
    fn with(self, aig: &mut Aig, kind: PartKind, second: Self) -> Self {
        let mut may = [Lit::FALSE; 3];
        for (ours, theirs) in DRIVES.into_iter().cartesian_product(DRIVES) {
            let both = aig.and(self.may(ours), second.may(theirs));
            let joint = &mut may[kind.combine(ours, theirs) as usize];
            *joint = aig.or(*joint, both);
        }
        let doubt = self.doubt.or(second.doubt);
        Self { may, doubt }
    }
}

/// The conductance of a resistor or a load, and 0 for any other part.
fn siemens(spec: &Spec) -> f64 {
    match spec {
        Spec::Resistor { ohms } => ohms.recip(),
        _ => spec.coil().map_or(0.0, |coil| coil.ohms.recip()),
    }
}

fn formula(aig: &mut Aig, expression: &Expression, value: impl Fn(PartId) -> Lit) -> Lit {
    let mut stack: Vec<Lit> = Vec::new();
    for term in expression.terms() {
        let mut pop = || stack.pop().expect("an operator has its operands");
        let lit = match *term {
            Term::Part(part) => value(part),
            Term::Not => !pop(),
            Term::And => aig.and(pop(), pop()),
            _ => aig.or(pop(), pop()),
        };
        stack.push(lit);
    }
    stack[0]
}

/// Whether no values at all of its parts meet the expression.
pub(super) fn is_contradictory(expression: &Expression, stop: StopCondition<'_>) -> bool {
    let (mut aig, parts) = (Aig::new(), expression.parts().into_iter());
    let inputs: HashMap<PartId, Lit> = parts.map(|part| (part, aig.input())).collect();
    let lit = formula(&mut aig, expression, |part| inputs[&part]);
    can_be_true(&aig, lit, stop) == Ok(false)
}

/// What one block comes to.
struct Block {
    /// In the order of [`Circuit::loads`].
    drives: Vec<Drives>,
    /// When it shorts in some half-cycle, and when in all. `None` if that is not known.
    short: Option<[Lit; 2]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Translation {
    pub system: System,
    /// By part, when it is on.
    values: Vec<Lit>,
    /// By variable, the part that it belongs to.
    pub owners: Vec<PartId>,
    /// The positions of each selector.
    selectors: HashMap<PartId, Vec<PartId>>,
    /// The parts that may do more in the system than in the circuit, each with the cause.
    pub approximated: Vec<(PartId, &'static str)>,
    /// A part of a block whose shorts the system lacks.
    pub unknown_short: Option<PartId>,
}

impl Translation {
    pub fn new(
        circuit: &Circuit,
        start: &State,
        held: &[PartId],
        slow: Duration,
        stop: StopCondition<'_>,
    ) -> Result<Self, ProveError> {
        let mut translator = Translator {
            circuit,
            start,
            slow,
            counters: HashMap::new(),
            out: Self {
                system: System {
                    aig: Aig::new(),
                    vars: Vec::new(),
                    short: Lit::FALSE,
                    halted: Lit::FALSE,
                },
                values: vec![Lit::FALSE; circuit.parts().len()],
                owners: Vec::new(),
                selectors: HashMap::new(),
                approximated: Vec::new(),
                unknown_short: None,
            },
        };
        for part in circuit.parts() {
            translator.declare(part, held.contains(&part));
        }
        let mut drives = vec![None; circuit.parts().len()];
        let mut shorts = Vec::new();
        for id in circuit.regions() {
            let block = translator.block(id, stop)?;
            shorts.extend(block.short);
            if block.short.is_none() {
                translator.out.unknown_short = Some(translator.some_part(id));
            }
            for (load, found) in circuit.loads(id).iter().zip(block.drives) {
                drives[load.index()] = Some(found);
            }
        }
        for part in circuit.parts() {
            let second = circuit
                .wiring()
                .winding(part)
                .and_then(|it| drives[it.index()]);
            if let Some(first) = drives[part.index()] {
                let with = |second| first.with(translator.aig(), circuit.kind(part), second);
                let drives = second.map_or(first, with);
                translator.drive(part, drives);
            }
        }
        let mut out = translator.out;
        [out.system.short, out.system.halted] = [0, 1].map(|sure| {
            out.system
                .aig
                .any(&shorts.iter().map(|it| it[sure]).collect_vec())
        });
        for var in &mut out.system.vars {
            var.pending = out.system.aig.or(var.quick, var.slow);
        }
        out.approximated.sort_unstable();
        Ok(out)
    }

    pub fn value(&self, part: PartId) -> Lit {
        self.values[part.index()]
    }

    pub fn expression(&mut self, expression: &Expression) -> Lit {
        let values = &self.values;
        formula(&mut self.system.aig, expression, |part| {
            values[part.index()]
        })
    }

    /// What a script says for the flip of a hand's variable, given the values after it.
    pub fn hand_step(&self, var: VarId, values: &[bool]) -> Option<Step> {
        let (var, owner) = (var as usize, self.owners[var as usize]);
        let Some(positions) = self.selectors.get(&owner) else {
            return Some(Step::toggle(owner, !values[var]));
        };
        // Its variables stand together, from the last position to the second.
        let first = self.owners.iter().position(|&other| other == owner)?;
        let set = values[first..first + positions.len() - 1]
            .iter()
            .position(|&set| set);
        let position = positions[set.map_or(0, |set| positions.len() - 1 - set)];
        set.is_none_or(|set| first + set >= var)
            .then_some(Step::Press(position))
    }
}

struct Translator<'a> {
    circuit: &'a Circuit,
    start: &'a State,
    slow: Duration,
    /// For each stepper its variables, each with the condition that it is the next to flip.
    counters: HashMap<PartId, Vec<(Lit, Lit)>>,
    out: Translation,
}

impl Translator<'_> {
    fn aig(&mut self) -> &mut Aig {
        &mut self.out.system.aig
    }

    fn add_var(&mut self, owner: PartId, start: bool) -> &mut Var {
        let lit = self.aig().input();
        self.out.owners.push(owner);
        let vars = &mut self.out.system.vars;
        vars.push(Var::new(lit, start));
        vars.last_mut().expect("one was just added")
    }

    fn var_mut(&mut self, lit: Lit) -> &mut Var {
        let var = self.out.system.var_of(lit);
        &mut self.out.system.vars[var as usize]
    }

    fn add_hand(&mut self, owner: PartId, start: bool, is_held: bool) -> &mut Var {
        let var = self.add_var(owner, start);
        (var.is_hand, var.slow) = (true, (!is_held).into());
        var
    }

    /// Gives the part its variables.
    fn declare(&mut self, part: PartId, is_held: bool) {
        let (kind, is_on) = (self.circuit.kind(part), self.start.is_on(part));
        self.out.values[part.index()] = match kind {
            PartKind::Button | PartKind::Switch => {
                let var = self.add_hand(part, is_on, is_held);
                var.springs_back = kind == PartKind::Button;
                var.lit
            }
            PartKind::Relay
            | PartKind::Polar
            | PartKind::Counter
            | PartKind::Motor
            | PartKind::OnDelay
            | PartKind::OffDelay
            | PartKind::TwoCoil
            | PartKind::Latch
            | PartKind::Fuse => self.add_var(part, is_on).lit,
            PartKind::Selector => return self.declare_selector(part, is_held),
            PartKind::Stepper => return self.declare_stepper(part),
            PartKind::Lamp
            | PartKind::Supply
            | PartKind::Resistor
            | PartKind::Capacitor
            | PartKind::Diode
            | PartKind::Winding
            | PartKind::Position => return,
        };
    }

    fn block(&mut self, id: BlockId, stop: StopCondition<'_>) -> Result<Block, ProveError> {
        stop.check().map_err(ProveError::Stopped)?;
        if let Some(block) = paths::exact(self, id)? {
            return Ok(block);
        }
        if let Some(block) = table::tabulate(self, id, stop)? {
            return Ok(block);
        }
        paths::fused(self, id)?.map_or_else(|| paths::bounds(self, id), Ok)
    }

    /// Gives a load its rules.
    fn drive(&mut self, part: PartId, drives: Drives) {
        let mut doubt = drives.doubt;
        match self.circuit.kind(part) {
            PartKind::Lamp => self.light(part, drives),
            PartKind::Stepper => self.move_stepper(part, drives),
            PartKind::Winding => return,
            PartKind::Motor => {
                let disc = self.circuit.disc(part);
                if let Some(wait) = disc.and_then(|disc| disc.until_edge(0)) {
                    let var = self.var_mut(self.out.value(part));
                    (var.quick, var.delays) = (drives.may(Drive::On), [wait; 2]);
                    var.is_exact = false;
                    doubt = Some("a motor's contacts may move at any time while it turns");
                }
            }
            _ => {
                let on = self.out.value(part);
                self.move_armature(part, on, on, Lit::TRUE, drives);
            }
        }
        self.out
            .approximated
            .extend(doubt.map(|doubt| (part, doubt)));
    }

    /// Lets the variable `lit` flip, when it is its `turn`, as `drives` move an armature that is `on`.
    fn move_armature(&mut self, part: PartId, lit: Lit, on: Lit, turn: Lit, drives: Drives) {
        let coil = *self.circuit.coil(part).expect("a load has a coil");
        let is_slow = [false, true].map(|on| coil.delay(on) >= self.slow);
        let (state, aig) = (self.start, &mut self.out.system.aig);
        // No voltage mends a fuse.
        let can_fall = self.circuit.kind(part) != PartKind::Fuse;
        let may = [
            drives.may(Drive::On),
            aig.and(drives.may(Drive::Off), can_fall.into()),
        ];
        let must = [drives.must(aig, Drive::On), drives.must(aig, Drive::Off)];
        let mut away = |toward: [Lit; 2], slow: bool| {
            let [rise, fall] =
                [0, 1].map(|from| aig.and(toward[from], (is_slow[from] == slow).into()));
            let away = aig.mux(on, fall, rise);
            aig.and(turn, away)
        };
        let (quick, slow) = (away(may, false), away(may, true));
        let urgent = if drives.doubt.is_some() {
            away(must, false)
        } else {
            quick
        };
        let var = self.var_mut(lit);
        (var.quick, var.slow, var.urgent) = (quick, slow, urgent);
        var.delays = [coil.operate, coil.release];
        var.head_start = state.deadline(part).map(|due| due - state.now);
        var.is_exact = drives.doubt.is_none();
    }

    /// A lamp has no memory. Where it may be lit or dark, a free variable chooses.
    fn light(&mut self, lamp: PartId, drives: Drives) {
        let mut lit = drives.may(Drive::On);
        if drives.doubt.is_some() {
            let is_open = self.aig().and(lit, drives.may(Drive::Off));
            let var = self.add_var(lamp, self.start.is_on(lamp));
            (var.quick, var.delays, var.is_exact) = (is_open, [SOME_TIME; 2], false);
            let choice = var.lit;
            lit = self.aig().mux(is_open, choice, lit);
        }
        self.out.values[lamp.index()] = lit;
    }

    fn elements(&self, block: BlockId) -> &[Element] {
        &self.circuit.layout().details[block.index()].elements
    }

    /// When the contact is closed.
    fn closed(&self, contact: u32) -> Lit {
        let contact = &self.circuit.wiring().contacts[contact as usize];
        self.out.value(contact.part).is(contact.closed_when)
    }

    /// A part by which a message can point to the block.
    fn some_part(&self, block: BlockId) -> PartId {
        let first = self.circuit.wiring().owner(self.elements(block)[0]);
        self.circuit.loads(block).first().copied().unwrap_or(first)
    }

    fn refuse(&self, block: BlockId, reason: impl Into<String>) -> ProveError {
        ProveError::Untranslatable {
            part: self.circuit.name(self.some_part(block)).into(),
            reason: reason.into(),
        }
    }
}

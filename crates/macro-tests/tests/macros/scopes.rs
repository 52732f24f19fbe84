//! An entry or exit action sees the fields of its state, and nothing of the row that fired.

use machines::{Sink, automaton};

use crate::run;

#[test]
fn an_entry_action_gets_the_field_and_not_the_rows_variable() {
    automaton! {
        struct Dimmer;
        #[derive(Clone, Debug, PartialEq)]
        states State { Off, On { level: u8 } }
        events Event { Set(u8), Up }
        #[derive(Debug, PartialEq)]
        outputs Output { Show(u8) }
        table {
            Off          + Set(level) => On { level };
            On { level } + Up         => On { level: level + 1 };
            entry On / Show(level);
        }
    }
    assert_eq!(
        run(Dimmer, &[Event::Set(5), Event::Up]),
        (
            State::On { level: 6 },
            vec![Output::Show(5), Output::Show(6)]
        )
    );
}

#[test]
fn an_exit_action_gets_the_old_value_even_in_a_format_string() {
    automaton! {
        struct Session;
        #[derive(Clone)]
        states State { Out, In { user: String } }
        events Event { Switch(&'static str) }
        type Output = String;
        table {
            _ + Switch(user) => In { user: user.to_owned() };
            exit In / format!("bye {user}"), user.to_uppercase();
            entry In / user;
        }
    }
    let outputs = run(Session, &["ann", "bob"].map(Event::Switch)).1;
    assert_eq!(outputs, ["ann", "bye ann", "ANN", "bob"]);
}

#[test]
fn a_rows_variables_and_items_hide_nothing_from_other_actions() {
    const LIMIT: u8 = 1;
    fn timeout() -> u8 {
        30
    }
    automaton! {
        struct Link;
        #[derive(Clone)]
        states State { Down, Up { timeout: u8 } }
        events Event { Dial(u8) }
        type Output = u8;
        table {
            Down + Dial(timeout) / LIMIT, { const LIMIT: u8 = 2; }, LIMIT => Up { timeout };
            exit Down / LIMIT;
            entry Up { timeout: given } / timeout(), given, LIMIT;
            entry Up / timeout();
        }
    }
    assert_eq!(run(Link, &[Event::Dial(7)]).1, [1, 1, 2, 30, 7, 1, 30]);
}

#[test]
fn a_field_is_borrowed_as_all_the_rows_borrow_it() {
    automaton! {
        struct Laps;
        #[derive(Clone, Debug, PartialEq)]
        states State { Running { count: u8 } }
        events Event { Lap }
        type Output = u8;
        table {
            start => Running { count: 0 };
            Running { ref mut count } + Lap / { *count *= 2 } => Running;
            exit Running / { *count += 1 };
            exit Running / count;
        }
    }
    assert_eq!(
        run(Laps, &[Event::Lap, Event::Lap]),
        (State::Running { count: 6 }, vec![1, 3])
    );
}

#[test]
fn a_variable_named_out_is_the_users() {
    fn ring(sink: &mut impl Sink<bool>) {
        sink.emit(true)
    }
    automaton! {
        struct Pin;
        #[derive(Clone, Debug, PartialEq)]
        states State { On { out: bool, flips: u8 } }
        events Event { Flip, Ring }
        type Output = bool;
        table {
            start => On { out: false, flips: 0 };
            On { out, ref mut flips } + Flip / { *flips += 1; out.emit(out) } => On { out: !out };
            On + Ring / { ring(out) } => stay;
        }
    }
    assert_eq!(
        run(Pin, &[Event::Flip, Event::Ring]),
        (
            State::On {
                out: true,
                flips: 1
            },
            vec![false, true]
        )
    );
}

//! What `#[cfg]` removes is in neither the code nor the graph.

use machines::{Describe, automaton};

use crate::run;

automaton! {
    struct Probe { #[cfg(any())] verbose: bool, #[cfg(test)] step: u8 }

    #[derive(Clone, Debug, PartialEq)]
    states State {
        Idle,
        Busy { count: u8, #[cfg(not(test))] trace: Missing },
        #[cfg(any())] Debugging,
        #[cfg_attr(test, unreached)] Restored,
    }
    events Event { Go, #[cfg(any())] Debug, #[cfg_attr(all(), cfg(any()))] Trace(Missing) }
    #[cfg(any())]
    type Output = Missing;
    #[cfg(not(any()))]
    #[derive(Debug, PartialEq)]
    outputs Output { Beep, #[cfg(any())] Log }

    table {
        #[cfg(any())]
        _ + _ => Debugging;
        #[cfg(test)]
        Idle + Go / #[cfg(any())] Log, Beep => Busy { count: self.step, #[cfg(not(test))] trace: Missing };
        Busy { count, #[cfg(not(test))] trace } + Go [count > 0] => Idle;
        #[cfg(any())]
        entry Busy / Log;
    }
}

#[test]
fn the_graph_has_only_what_is_compiled() {
    let graph = Probe::GRAPH;
    assert_eq!(
        (graph.events(), graph.outputs(), graph.inputs()),
        (&["Go"][..], &["Beep"][..], &["step"][..])
    );
    assert_eq!((graph.states().len(), graph.rows().len()), (3, 2));
    assert_eq!(
        run(Probe { step: 2 }, &[Event::Go]),
        (State::Busy { count: 2 }, vec![Output::Beep])
    );
    assert!(run(Probe { step: 2 }, &[Event::Go, Event::Go]).0 != State::Restored);
}

#[test]
fn a_wildcard_for_events_that_are_removed_is_no_hidden_row() {
    automaton! {
        struct Switch;
        #[derive(Clone, Debug, PartialEq)]
        states Side { Left, Right }
        events Push { Flip, #[cfg(any())] Debug }
        table { Left + Flip => Right; Left + _ => ignore; }
    }
    assert_eq!(run(Switch, &[Push::Flip]).0, Side::Right);
}

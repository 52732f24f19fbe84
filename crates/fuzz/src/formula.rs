use fsm_check::ltl::Property;
use fsm_check::{Checker, Enumerate, Ltl, Pack};

use crate::{accepted, with_text};

fsm_core::automaton! {
    struct Clock;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states State { At { hour: u8 } }
    #[derive(Clone, Debug, Enumerate)]
    events Event { Tick }
    table {
        start => At { hour: 0 };
        At { hour } + Tick => At { hour: hour % 7 + 1 };
    }
}

/// A formula that parses reads back from its own text. The clock has just one run, so the formula
/// and its negation cannot get the same verdict.
pub fn formula(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let Some(formula) = accepted(Ltl::parse(text)) else {
            return false;
        };
        assert_eq!(Ltl::parse(&formula.to_string()).as_ref(), Ok(&formula));
        let [yes, no] = [formula.clone(), !formula.clone()].map(|asked| {
            let mut property = Property::new(asked);
            for (index, name) in formula.atoms().into_iter().enumerate() {
                property = property.atom(name, move |&State::At { hour }| {
                    hour >> (index % 3) & 1 == 1
                });
            }
            Checker::new(Clock)
                .max_memory(64 << 20)
                .satisfies(&property)
        });
        assert!(!(yes.holds() && no.holds() || yes.fails() && no.fails()));
        true
    })
}

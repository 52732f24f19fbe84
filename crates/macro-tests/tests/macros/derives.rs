//! `Pack` and `Enumerate` under another crate name, in `macro_rules!` and under `#[cfg]`.

use machines::automaton;
use prover::{Checker, Enumerate, Pack};

macro_rules! lift {
    ($name:ident, $inner:ident, $flag:ty, $half:expr) => {
        #[derive(Clone, Debug, PartialEq, Pack, Enumerate)]
        struct $name(
            #[pack(max = $half * 2)]
            #[enumerate(max = $half * 2)]
            $inner,
            #[cfg(any())] Missing,
        );

        automaton! {
            struct Lift;
            #[derive(Clone, Debug, PartialEq, Pack)]
            states State { Parked, At { floor: $name, open: $flag } }
            #[derive(Clone, Debug, Enumerate)]
            events Event { Call($name, $flag), #[cfg(any())] Debug(Missing) }
            table { _ + Call(ref floor, open) => At { floor: floor.clone(), open }; }
        }
    };
}
lift!(Floor, u8, bool, 1 + 1);

#[test]
fn the_derives_take_fragments_and_find_their_crate() {
    assert_eq!(Floor::values(), [0, 1, 2, 3, 4].map(Floor));
    let top = State::At {
        floor: Floor(4),
        open: true,
    };
    Checker::new(Lift)
        .reachable(|state| *state == top)
        .assert_holds();
}

mod facade {
    pub use prover as checker;
}

#[test]
fn a_crate_behind_a_facade_can_be_named() {
    #[derive(Clone, Debug, PartialEq, Pack, Enumerate)]
    #[pack(crate = facade::checker)]
    #[enumerate(crate = facade::checker)]
    enum Side {
        Left,
        Right,
    }
    assert_eq!(Side::values(), [Side::Left, Side::Right]);
}

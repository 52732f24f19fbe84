//! The models of `tandem.pm` and `rings.pm`, for long-run figures.

use fsm_check::Checker;
use fsm_core::{Automaton, Sink};

/// Goes where its event says, so that the environment alone makes a model.
pub struct Jump;

type Point = (u16, u16);

impl Automaton for Jump {
    type State = Point;
    type Event<'e> = Point;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> Point {
        (0, 0)
    }

    fn step(&self, state: &mut Point, &to: &Point, _: &mut impl Sink<()>) -> Result<(), ()> {
        *state = to;
        Ok(())
    }
}

pub fn tandem(capacity: u16) -> Checker<'static, Jump> {
    Checker::with_choices(Jump, move |_, &(a, b), choices| {
        let passed = u16::from(a > 0 && b < capacity);
        choices.lottery([
            ((capacity.min(a + 1), b), 10),
            ((a - passed, b + passed), 11),
            ((a, b.saturating_sub(1)), 10),
        ]);
    })
}

pub fn rings(length: u16) -> Checker<'static, Jump> {
    let walk = Checker::with_choices(Jump, move |_, &(x, y), choices| {
        let size = if x == 0 { length } else { 2 * length };
        choices.lottery(match x == 0 || x == length {
            true => [
                ((x, (y + 1) % size), u64::from(1 + y % 3)),
                ((x, (y + size - 1) % size), 1),
            ],
            false => [((x - 1, y), 100), ((x + 1, y), 101)],
        });
    });
    walk.starts([(length / 2, 0)])
}

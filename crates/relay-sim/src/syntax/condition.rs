//! What a script waits for.

use super::expression::is_sign;
use super::{Expression, Term};
use crate::model::{PartId, Wiring};

/// What a `wait until` waits for: a formula of up to 8 parts, or a counter that reaches a count.
///
/// [`Script::parse`](crate::Script::parse) makes these. From Rust,
/// [`Simulation::wait_until`](crate::Simulation::wait_until) waits for any test.
// It is held whole in a `Step`, which is `Copy` and keeps its meaning in any script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(Test);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Test {
    Reaches(PartId, u64),
    /// So many terms in postfix order. Each is a part's number, `AND` or `OR`, perhaps with `NOT`.
    Formula(u8, [u32; TERMS]),
}

const TERMS: usize = 2 * Condition::MOST_PARTS - 1;
const NOT: u32 = 1 << 31;
const AND: u32 = NOT - 1;
const OR: u32 = NOT - 2;

impl Condition {
    pub(super) const MOST_PARTS: usize = 8;

    pub(super) fn reaches(counter: PartId, count: u64) -> Self {
        Self(Test::Reaches(counter, count))
    }

    pub(super) fn is(part: PartId, on: bool) -> Self {
        let mut terms = [0; TERMS];
        terms[0] = if on { part.0 } else { part.0 | NOT };
        Self(Test::Formula(1, terms))
    }

    /// `None` if the expression has too many names.
    pub(super) fn new(expression: &Expression) -> Option<Self> {
        let (mut length, mut terms) = (0, [0; TERMS]);
        for term in expression.terms() {
            *terms.get_mut(length - usize::from(*term == Term::Not))? ^= match term {
                Term::Part(part) => part.0,
                Term::And => AND,
                Term::Or => OR,
                _ => NOT,
            };
            length += usize::from(*term != Term::Not);
        }
        Some(Self(Test::Formula(length as u8, terms)))
    }

    pub(crate) fn holds(
        &self,
        is_on: impl Fn(PartId) -> bool,
        count: impl Fn(PartId) -> u64,
    ) -> bool {
        let terms = match &self.0 {
            &Test::Reaches(counter, least) => return count(counter) >= least,
            Test::Formula(length, terms) => &terms[..usize::from(*length)],
        };
        // A stack of bits, with its top in the lowest.
        let stack = terms.iter().fold(0u32, |stack, &term| {
            let (rest, value) = match term & !NOT {
                AND => (stack >> 2, stack & 3 == 3),
                OR => (stack >> 2, stack & 3 != 0),
                part => (stack, is_on(PartId(part))),
            };
            rest << 1 | u32::from(value ^ (term & NOT != 0))
        });
        stack & 1 == 1
    }

    /// As a script writes it.
    pub(crate) fn text(&self, wiring: &Wiring) -> String {
        let terms = match &self.0 {
            &Test::Reaches(counter, count) => return format!("{} {count}", wiring.name(counter)),
            Test::Formula(length, terms) => &terms[..usize::from(*length)],
        };
        // Each text with how tightly it binds.
        let mut stack: Vec<(String, u8)> = Vec::new();
        let bracket = |(text, binds), least| {
            if binds < least {
                format!("({text})")
            } else {
                text
            }
        };
        for &term in terms {
            let plain = match term & !NOT {
                sign @ (AND | OR) => {
                    let (sign, binds) = if sign == AND { ('&', 1) } else { ('|', 0) };
                    let mut pop = |least| bracket(stack.pop().unwrap_or_default(), least);
                    let (right, left) = (pop(binds + 1), pop(binds));
                    (format!("{left} {sign} {right}"), binds)
                }
                part => (quoted(wiring.name(PartId(part))), 2),
            };
            stack.push(match term & NOT {
                0 => plain,
                _ => (format!("!{}", bracket(plain, 2)), 2),
            });
        }
        stack.pop().unwrap_or_default().0
    }
}

fn quoted(name: &str) -> String {
    if name.contains(is_sign) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.into()
    }
}

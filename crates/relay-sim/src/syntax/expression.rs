//! Conditions on the parts of a circuit: part names with `&`, `|`, `!` and brackets.

use fsm_core::support::without_bom;
use itertools::Itertools;

use crate::model::{NO_SECTORS_HINT, PartId, PartKind, Wiring, fold};

/// A mistake in the text of a condition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {problem}")]
pub struct ExpressionError {
    column: usize,
    pub(super) problem: String,
}

impl ExpressionError {
    /// Where the mistake is, in characters counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Part(PartId),
    // The rest are in the order of how tightly they bind.
    Bracket { column: usize },
    Or,
    And,
    Not,
}

/// Kept in postfix order, so that no depth of brackets can overflow the stack.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub text: String,
    terms: Vec<Term>,
}

impl Expression {
    pub fn parse(text: &str, wiring: &Wiring) -> Result<Self, ExpressionError> {
        let text = without_bom(text);
        let (mut terms, mut waiting) = (Vec::new(), Vec::new());
        let mut wants_operand = true;
        for (column, token, onward) in tokens(text, wiring) {
            let error = |problem| ExpressionError { column, problem };
            let mut flush = |waiting: &mut Vec<Term>, loosest| {
                terms.extend(std::iter::from_fn(|| {
                    waiting.pop_if(|term| *term >= loosest)
                }));
            };
            match (wants_operand, token) {
                (true, "!") => waiting.push(Term::Not),
                (true, "(") => waiting.push(Term::Bracket { column }),
                (true, "&" | "&&" | "|" | "||" | ")") => {
                    return Err(error(format!(
                        "expected the name of a part before \"{token}\""
                    )));
                }
                (true, name) => {
                    let part = wiring.find_quoted(name).map_err(|unknown| {
                        error(quote_hint(onward, wiring).unwrap_or_else(|| unknown.to_string()))
                    })?;
                    let kind = wiring.kind(part);
                    if let (PartKind::Selector, [first, ..]) = (kind, wiring.positions(part)) {
                        return Err(error(format!(
                            "\"{name}\" is a selector; name one of its positions, such as {}",
                            wiring.name(*first)
                        )));
                    }
                    if !kind.has_value() {
                        return Err(error(format!(
                            "\"{name}\" is a {kind}, which is neither on nor off"
                        )));
                    }
                    if wiring.lacks_sectors(part) {
                        return Err(error(format!(
                            "motor \"{name}\" has no sectors, so it is never on; {NO_SECTORS_HINT}"
                        )));
                    }
                    terms.push(Term::Part(part));
                    wants_operand = false;
                }
                (false, "&" | "&&" | "|" | "||") => {
                    let operator = if token.starts_with('&') {
                        Term::And
                    } else {
                        Term::Or
                    };
                    flush(&mut waiting, operator);
                    waiting.push(operator);
                    wants_operand = true;
                }
                (false, ")") => {
                    flush(&mut waiting, Term::Or);
                    waiting
                        .pop()
                        .ok_or_else(|| error("this \")\" closes nothing".into()))?;
                }
                (false, _) => return Err(error(format!("expected & or | before \"{token}\""))),
            }
        }
        if wants_operand {
            return Err(ExpressionError {
                column: text.chars().count() + 1,
                problem: "expected the name of a part".into(),
            });
        }
        for term in waiting.into_iter().rev() {
            if let Term::Bracket { column } = term {
                let problem = "this \"(\" is never closed".into();
                return Err(ExpressionError { column, problem });
            }
            terms.push(term);
        }
        let text = text.trim().to_owned();
        Ok(Self { text, terms })
    }

    /// In postfix order, and so without brackets.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The parts that it names, in order and each once.
    pub fn parts(&self) -> Vec<PartId> {
        let parts = self.terms.iter().filter_map(|term| match term {
            Term::Part(part) => Some(*part),
            _ => None,
        });
        parts.sorted().dedup().collect()
    }

    pub fn holds(&self, is_on: impl Fn(PartId) -> bool) -> bool {
        self.may_hold(|part| [!is_on(part), is_on(part)])
    }

    /// Evaluates in three-valued logic. `values` says whether a part can be off, and whether on.
    pub fn may_hold(&self, values: impl Fn(PartId) -> [bool; 2]) -> bool {
        let mut stack: Vec<[bool; 2]> = Vec::new();
        for &term in &self.terms {
            let mut pop = || stack.pop().expect("an operator has its operands");
            let value = match term {
                Term::Part(part) => values(part),
                Term::Not => {
                    let [off, on] = pop();
                    [on, off]
                }
                Term::And | Term::Or => match (term, pop(), pop()) {
                    (Term::And, a, b) => [a[0] | b[0], a[1] & b[1]],
                    (_, a, b) => [a[0] & b[0], a[1] | b[1]],
                },
                Term::Bracket { .. } => unreachable!("postfix order has no brackets"),
            };
            stack.push(value);
        }
        stack[0][1]
    }
}

pub(super) fn is_sign(c: char) -> bool {
    "&|!()".contains(c)
}

/// Each token with its column, and the text from its start on. A quoted name keeps its quotes.
fn tokens<'t>(text: &'t str, wiring: &Wiring) -> impl Iterator<Item = (usize, &'t str, &'t str)> {
    let (mut rest, mut column) = (text, 1);
    std::iter::from_fn(move || {
        let onward = rest.trim_start();
        let length = match onward.as_bytes() {
            [] => return None,
            [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            _ if onward.starts_with(is_sign) => 1,
            _ => wiring.name_length(onward, |c| is_sign(c) || c.is_whitespace()),
        };
        let start = column + rest[..rest.len() - onward.len()].chars().count();
        let token;
        (token, rest) = onward.split_at(length);
        column = start + token.chars().count();
        Some((start, token, onward))
    })
}

/// Advises quotes if `text` starts with the name of a part that holds a sign.
fn quote_hint(text: &str, wiring: &Wiring) -> Option<String> {
    let word = fold(text.split_whitespace().next()?);
    let mut names = wiring.parts.iter().map(|part| part.name.as_str());
    let name = names.find(|name| name.contains(is_sign) && word.starts_with(&fold(name)))?;
    Some(format!("the name {name} must stand in quotes"))
}

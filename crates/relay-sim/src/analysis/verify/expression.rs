//! Conditions on a settled circuit: part names with `&`, `|`, `!` and brackets.

use crate::compile::Circuit;
use crate::model::{NO_SECTORS_HINT, PartId};

/// A mistake in the text of a condition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {problem}")]
pub struct ExpressionError {
    column: usize,
    problem: String,
}

impl ExpressionError {
    /// Where the mistake is, in characters counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Part(PartId),
    // The rest are in the order of how tightly they bind.
    Bracket { column: usize },
    Or,
    And,
    Not,
}

/// Kept in postfix order, so that no depth of brackets can overflow the stack.
#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub text: String,
    terms: Vec<Term>,
}

impl Expression {
    pub fn parse(text: &str, circuit: &Circuit) -> Result<Self, ExpressionError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut terms, mut waiting) = (Vec::new(), Vec::new());
        let mut wants_operand = true;
        for (column, token) in tokens(text) {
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
                    let part = circuit
                        .find(name)
                        .map_err(|unknown| error(unknown.to_string()))?;
                    let kind = circuit.kind(part);
                    if !kind.has_value() {
                        return Err(error(format!(
                            "\"{name}\" is a {kind}, which is neither on nor off"
                        )));
                    }
                    if circuit.wiring().lacks_sectors(part) {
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

    /// The parts that it names, in order and each once.
    pub fn parts(&self) -> Vec<PartId> {
        let mut parts: Vec<PartId> = (self.terms.iter())
            .filter_map(|term| match term {
                Term::Part(part) => Some(*part),
                _ => None,
            })
            .collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    pub fn holds(&self, is_on: impl Fn(PartId) -> bool) -> bool {
        let mut stack = Vec::new();
        for &term in &self.terms {
            let mut pop = || stack.pop() == Some(true);
            let value = match term {
                Term::Part(part) => is_on(part),
                Term::Not => !pop(),
                Term::And => pop() & pop(),
                Term::Or => pop() | pop(),
                Term::Bracket { .. } => unreachable!("postfix order has no brackets"),
            };
            stack.push(value);
        }
        stack == [true]
    }
}

/// Each token with its column.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_sign = |c: char| "&|!()".contains(c);
    let mut chars = text.char_indices().zip(1..).peekable();
    std::iter::from_fn(move || {
        let ((start, first), column) = chars.find(|((_, c), _)| !c.is_whitespace())?;
        if first == '&' || first == '|' {
            chars.next_if(|((_, c), _)| *c == first);
        } else if !is_sign(first) {
            while chars
                .next_if(|&((_, c), _)| !is_sign(c) && !c.is_whitespace())
                .is_some()
            {}
        }
        let end = chars.peek().map_or(text.len(), |&((end, _), _)| end);
        Some((column, &text[start..end]))
    })
}

//! The Boolean structure of a condition, which Rust and ECMAScript write alike.
//!
//! Only tests of states, literals, `!`, `&&`, `||` and parentheses are understood. Whatever stands
//! between those is kept as text.

/// Each level reads its text several times, so a condition past these limits is kept whole.
const MAX_BYTES: usize = 1 << 16;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Literal(bool),
    /// The state with this index is active.
    In(usize),
    Opaque(String),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// The parts of `text` between the `separator`s that stand outside all brackets and quotes.
/// Text in which those do not pair up is one part.
pub(crate) fn split<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    split_balanced(text, separator).unwrap_or_else(|| vec![text.trim()])
}

fn split_balanced<'t>(text: &'t str, separator: &str) -> Option<Vec<&'t str>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let (mut quote, mut escaped) = (None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            (None, '\'' | '"' | '`') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(text[start..at].trim());
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    (depth == 0 && quote.is_none()).then_some(parts)
}

impl Condition {
    /// `state_test` gives the state that a piece of text asks for, if it is just such a test.
    pub fn parse(text: &str, state_test: &mut dyn FnMut(&str) -> Option<usize>) -> Self {
        Self::parse_at(text.trim(), state_test, 0)
    }

    fn parse_at(text: &str, test: &mut dyn FnMut(&str) -> Option<usize>, depth: usize) -> Self {
        let opaque = || Self::Opaque(text.to_owned());
        if text.len() > MAX_BYTES {
            return opaque();
        } else if let Ok(literal) = text.parse() {
            return Self::Literal(literal);
        } else if let Some(state) = test(text) {
            return Self::In(state);
        }
        // These bind less tightly than `||`, or start a comment or a regular expression.
        let is_tangled = |mark: &&str| split(text, mark).len() > 1;
        if depth > MAX_DEPTH || ["?", ",", ";", " = ", "=>", "/"].iter().any(is_tangled) {
            return opaque();
        }
        let mut inner = |part: &str| Self::parse_at(part.trim(), test, depth + 1);
        let (any, all) = (split(text, "||"), split(text, "&&"));
        let enclosed = (text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')')))
        .filter(|rest| split_balanced(rest, ",").is_some());
        let parsed = if any.len() > 1 {
            Self::Any(any.into_iter().map(inner).collect())
        } else if all.len() > 1 {
            Self::All(all.into_iter().map(inner).collect())
        } else if let Some(rest) = enclosed {
            inner(rest)
        } else if let Some(rest) = text.strip_prefix('!') {
            inner(rest).not()
        } else {
            return opaque();
        };
        // Taking apart text with nothing known in it gains nothing, and would misread `!a == b`.
        if parsed.any_leaf(&|leaf| !matches!(leaf, Self::Opaque(_))) {
            parsed
        } else {
            opaque()
        }
    }

    pub fn any_leaf(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(inner) => inner.any_leaf(test),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.any_leaf(test)),
            leaf => test(leaf),
        }
    }

    pub fn is_opaque_in_part(&self) -> bool {
        self.any_leaf(&|leaf| matches!(leaf, Self::Opaque(_)))
    }

    pub fn not(self) -> Self {
        match self {
            Self::Literal(value) => Self::Literal(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Literal(true), only) | (only, Self::Literal(true)) => only,
            (_, Self::Literal(false)) | (Self::Literal(false), _) => Self::Literal(false),
            (Self::All(mut parts), last) => {
                parts.push(last);
                Self::All(parts)
            }
            (first, last) => Self::All(vec![first, last]),
        }
    }

    /// Replaces each opaque text.
    pub fn map_opaque(&mut self, change: &mut dyn FnMut(&str) -> String) {
        match self {
            Self::Opaque(text) => *text = change(text),
            Self::Not(inner) => inner.map_opaque(change),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().for_each(|part| part.map_opaque(change));
            }
            Self::Literal(_) | Self::In(_) => {}
        }
    }

    /// Each opaque text must be an operand that needs no parentheses, such as a call.
    pub fn write(&self, state_test: &dyn Fn(usize) -> String) -> String {
        let operand = |part: &Self| match part {
            Self::All(_) | Self::Any(_) => format!("({})", part.write(state_test)),
            _ => part.write(state_test),
        };
        let joined = |parts: &[Self], by| parts.iter().map(operand).collect::<Vec<_>>().join(by);
        match self {
            Self::Literal(value) => value.to_string(),
            Self::In(state) => state_test(*state),
            Self::Opaque(text) => text.clone(),
            Self::Not(inner) => format!("!{}", operand(inner)),
            Self::All(parts) => joined(parts, " && "),
            Self::Any(parts) => joined(parts, " || "),
        }
    }
}

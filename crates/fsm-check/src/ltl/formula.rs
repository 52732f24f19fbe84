//! Formulas as they were written.

use std::{fmt, ops};

use super::Error;

const MAX_NODES: usize = 10_000;
pub(super) const MAX_DEPTH: usize = 200;
pub(super) const TOO_DEEP: Error = Error::TooLarge("its operators nest more than 200 deep");

/// A formula of linear temporal logic, over named atoms.
///
/// [`parse`](Self::parse) reads Spot's syntax, and the methods build the same in Rust:
///
/// ```
/// use fsm_check::Ltl;
///
/// let built = Ltl::var("call").implies(Ltl::var("open").eventually()).always();
/// assert_eq!(built, Ltl::parse("G (call -> F open)")?);
/// assert_eq!((!built).to_string(), "!G (call -> F open)");
/// # Ok::<(), fsm_check::ltl::Error>(())
/// ```
///
/// From the tightest binding to the loosest:
///
/// | Text | Rust | True at a point of a run if |
/// |---|---|---|
/// | `call`, `"any text"`, `true`, `false` | [`var`](Self::var), `Ltl::from(true)` | the atom is true there |
/// | `!a` | `!a` | `a` is false |
/// | `X a` | [`next`](Self::next) | `a` is true one step later |
/// | `F a` | [`eventually`](Self::eventually) | `a` is true there or later |
/// | `G a` | [`always`](Self::always) | `a` is true from there on |
/// | `a U b` | [`until`](Self::until) | `b` comes, and `a` is true at each point before it |
/// | `a W b` | [`weak_until`](Self::weak_until) | `a U b`, or `G a` |
/// | `a R b` | [`release`](Self::release) | `b` is true up to and with the first `a`, or for ever |
/// | `a M b` | | `a R b`, and `a` comes |
/// | `a & b` | `a & b` | both are true |
/// | `a xor b` | | just one is true |
/// | `a \| b` | `a \| b` | either is true |
/// | `a -> b`, `a <-> b` | [`implies`](Self::implies), [`iff`](Self::iff) | `b` is true if `a` is; they are equal |
///
/// The temporal operators and the arrows group to the right. SPIN's `[]`, `<>`, `V`, `&&` and `||`
/// are read too. As in Spot, `GFa` is `G F a`, so quote a name that starts with `F`, `G` or `X`.
///
/// # Limits
///
/// A formula has at most 64 atoms and 10,000 operators, nested 200 deep. Its Büchi automaton has at
/// most 64 acceptance sets and 10,000 states, and gets a fixed amount of work: about a second.
#[derive(Clone, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias("LTL", "temporal"))]
pub struct Ltl {
    /// In postfix order, so that no depth of nesting can overflow the stack.
    pub(super) nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(bool),
    Atom(String),
    Unary(Unary),
    /// The operator, and the number of nodes in its right operand.
    Binary(Binary, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    Not,
    Next,
    Eventually,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Implies,
    Iff,
    Xor,
    Or,
    And,
    Until,
    WeakUntil,
    Release,
    StrongRelease,
}

impl Binary {
    /// A higher number binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Implies | Self::Iff => 0,
            Self::Or => 1,
            Self::Xor => 2,
            Self::And => 3,
            _ => 4,
        }
    }
}

/// The two operands in the nodes that precede a binary operator.
pub(super) fn operands(nodes: &[Node], right: usize) -> (&[Node], &[Node]) {
    nodes.split_at(nodes.len() - right)
}

impl Ltl {
    /// Reads a formula.
    ///
    /// # Errors
    ///
    /// If the text is no formula, or is past the [limits](Self#limits) on its size.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let formula = super::parse::parse(text)?;
        formula.check_size()?;
        Ok(formula)
    }

    /// The atom of this name. [`atom`](Self::atom) gives it its meaning.
    pub fn var(name: impl Into<String>) -> Self {
        let nodes = vec![Node::Atom(name.into())];
        Self { nodes }
    }

    /// `X self`.
    pub fn next(self) -> Self {
        self.unary(Unary::Next)
    }

    /// `F self`.
    pub fn eventually(self) -> Self {
        self.unary(Unary::Eventually)
    }

    /// `G self`.
    pub fn always(self) -> Self {
        self.unary(Unary::Always)
    }

    /// `self U goal`.
    pub fn until(self, goal: Self) -> Self {
        self.binary(Binary::Until, goal)
    }

    /// `self W goal`.
    pub fn weak_until(self, goal: Self) -> Self {
        self.binary(Binary::WeakUntil, goal)
    }

    /// `self R kept`.
    pub fn release(self, kept: Self) -> Self {
        self.binary(Binary::Release, kept)
    }

    /// `self -> conclusion`.
    pub fn implies(self, conclusion: Self) -> Self {
        self.binary(Binary::Implies, conclusion)
    }

    /// `self <-> other`.
    pub fn iff(self, other: Self) -> Self {
        self.binary(Binary::Iff, other)
    }

    /// The names of the atoms, each once, in the order of the text.
    pub fn atoms(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let names = self.nodes.iter().filter_map(|node| match node {
            Node::Atom(name) => Some(name.as_str()),
            _ => None,
        });
        names.filter(|name| seen.insert(*name)).collect()
    }

    pub(super) fn unary(mut self, operator: Unary) -> Self {
        self.nodes.push(Node::Unary(operator));
        self
    }

    pub(super) fn binary(mut self, operator: Binary, mut right: Self) -> Self {
        let node = Node::Binary(operator, right.nodes.len());
        self.nodes.append(&mut right.nodes);
        self.nodes.push(node);
        self
    }

    /// Once this has passed, code may recurse over the formula.
    pub(super) fn check_size(&self) -> Result<(), Error> {
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        let mut operators = 0;
        for (at, node) in self.nodes.iter().enumerate() {
            depths.push(match *node {
                Node::Constant(_) | Node::Atom(_) => 0,
                Node::Unary(_) => depths[at - 1] + 1,
                Node::Binary(_, right) => depths[at - 1].max(depths[at - 1 - right]) + 1,
            });
            operators += usize::from(depths[at] > 0);
        }
        if operators > MAX_NODES {
            Err(Error::TooLarge("it has more than 10,000 operators"))
        } else if depths[depths.len() - 1] > MAX_DEPTH {
            Err(TOO_DEEP)
        } else if self.atoms().len() > 64 {
            Err(Error::TooLarge("it has more than 64 atoms"))
        } else {
            Ok(())
        }
    }

    /// Each premise `a` of an implication `a -> b` that the formula asserts, with the formula that
    /// has `false` in place of `b`. If that one holds too, `b` was never put to the test.
    pub(crate) fn premises(&self) -> impl Iterator<Item = (Self, Self)> {
        let mut found = Vec::new();
        let mut open = vec![(self.nodes.len() - 1, true)];
        while let Some((at, asserted)) = open.pop() {
            match self.nodes[at] {
                Node::Unary(operator) => open.push((at - 1, asserted != (operator == Unary::Not))),
                Node::Binary(Binary::Iff | Binary::Xor, _) | Node::Constant(_) | Node::Atom(_) => {}
                Node::Binary(operator, right) => {
                    let implies = operator == Binary::Implies;
                    if implies && asserted && self.nodes[at - 1] != Node::Constant(false) {
                        found.push((at - 1 - right, at - 1));
                    }
                    open.extend([(at - 1, asserted), (at - 1 - right, asserted != implies)]);
                }
            }
        }
        found.into_iter().map(|(premise, conclusion)| {
            let emptied = self.rebuild(self.nodes.len() - 1, Some(conclusion));
            (self.rebuild(premise, None), emptied)
        })
    }

    /// The subformula at `root`, with `false` in place of the one at `hole`.
    fn rebuild(&self, root: usize, hole: Option<usize>) -> Self {
        match self.nodes[root] {
            _ if hole == Some(root) => Self::from(false),
            Node::Unary(operator) => self.rebuild(root - 1, hole).unary(operator),
            Node::Binary(operator, right) => {
                let left = self.rebuild(root - 1 - right, hole);
                left.binary(operator, self.rebuild(root - 1, hole))
            }
            ref leaf => Self {
                nodes: vec![leaf.clone()],
            },
        }
    }
}

impl From<bool> for Ltl {
    fn from(value: bool) -> Self {
        let nodes = vec![Node::Constant(value)];
        Self { nodes }
    }
}

impl std::str::FromStr for Ltl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl ops::Not for Ltl {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}

impl ops::BitAnd for Ltl {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.binary(Binary::And, other)
    }
}

impl ops::BitOr for Ltl {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.binary(Binary::Or, other)
    }
}

/// Writes text that [`Ltl::parse`] reads back, and Spot too.
impl fmt::Display for Ltl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        enum Piece<'a> {
            Text(&'static str),
            /// A subformula, and whether a binary operator at its top needs brackets.
            Operand(&'a [Node], bool),
        }
        let mut pieces = vec![Piece::Operand(&self.nodes, false)];
        while let Some(piece) = pieces.pop() {
            match piece {
                Piece::Text(text) => f.write_str(text)?,
                Piece::Operand([.., Node::Constant(value)], _) => write!(f, "{value}")?,
                Piece::Operand([.., Node::Atom(name)], _) => super::parse::write_name(f, name)?,
                Piece::Operand([rest @ .., Node::Unary(operator)], _) => {
                    f.write_str(["!", "X ", "F ", "G "][*operator as usize])?;
                    pieces.push(Piece::Operand(rest, true));
                }
                Piece::Operand([rest @ .., Node::Binary(operator, right)], nested) => {
                    let signs = [
                        " -> ", " <-> ", " xor ", " | ", " & ", " U ", " W ", " R ", " M ",
                    ];
                    let (left, right) = operands(rest, *right);
                    let chained = matches!((operator, left.last()),
                        (Binary::And | Binary::Or, Some(Node::Binary(inner, _))) if inner == operator);
                    f.write_str(if nested { "(" } else { "" })?;
                    pieces.extend([
                        Piece::Text(if nested { ")" } else { "" }),
                        Piece::Operand(right, true),
                        Piece::Text(signs[*operator as usize]),
                        Piece::Operand(left, !chained),
                    ]);
                }
                Piece::Operand([], _) => {}
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Ltl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ltl({self})")
    }
}

//! Negation normal form: only atoms are negated, and `U` and `R` stand for all of `F G W M`.
//! Equal subformulas share one number, and an operand's number is below its operator's.

use hashbrown::HashMap;

use super::formula::{Binary, Ltl, Node, Unary};

pub(super) type Id = usize;

pub(super) const TRUE: Id = 0;
pub(super) const FALSE: Id = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Constant(bool),
    /// The atom of this index has this value.
    Literal(usize, bool),
    And(Id, Id),
    Or(Id, Id),
    Next(Id),
    Until(Id, Id),
    Release(Id, Id),
}

pub(super) struct NormalForm {
    pub forms: Vec<Form>,
    pub root: Id,
    numbers: HashMap<Form, Id>,
}

impl NormalForm {
    /// `formula` or its negation. `atoms` lists all its atoms, and perhaps more.
    pub fn new(formula: &Ltl, atoms: &[&str], negated: bool) -> Self {
        let mut this = Self {
            forms: vec![Form::Constant(true), Form::Constant(false)],
            root: TRUE,
            numbers: HashMap::new(),
        };
        // For each node: the form that says it is true, and the one that says it is false.
        let mut both: Vec<(Id, Id)> = Vec::new();
        for (at, node) in formula.nodes.iter().enumerate() {
            let pair = match node {
                Node::Constant(true) => (TRUE, FALSE),
                Node::Constant(false) => (FALSE, TRUE),
                Node::Atom(name) => {
                    let atom = atoms
                        .iter()
                        .position(|atom| atom == name)
                        .expect("a listed atom");
                    (
                        this.add(Form::Literal(atom, true)),
                        this.add(Form::Literal(atom, false)),
                    )
                }
                Node::Unary(operator) => this.unary(*operator, both[at - 1]),
                Node::Binary(operator, right) => {
                    this.binary(*operator, both[at - 1 - right], both[at - 1])
                }
            };
            both.push(pair);
        }
        let (yes, no) = both[both.len() - 1];
        this.root = if negated { no } else { yes };
        this
    }

    fn unary(&mut self, operator: Unary, (a, not_a): (Id, Id)) -> (Id, Id) {
        let (yes, no) = match operator {
            Unary::Not => return (not_a, a),
            Unary::Next => (Form::Next(a), Form::Next(not_a)),
            Unary::Eventually => (Form::Until(TRUE, a), Form::Release(FALSE, not_a)),
            Unary::Always => (Form::Release(FALSE, a), Form::Until(TRUE, not_a)),
        };
        (self.add(yes), self.add(no))
    }

    fn binary(&mut self, operator: Binary, (a, not_a): (Id, Id), (b, not_b): (Id, Id)) -> (Id, Id) {
        use Form::{And, Or, Release, Until};
        let (yes, no) = match operator {
            Binary::And => (And(a, b), Or(not_a, not_b)),
            Binary::Or => (Or(a, b), And(not_a, not_b)),
            Binary::Implies => (Or(not_a, b), And(a, not_b)),
            Binary::Xor => return self.binary(Binary::Iff, (a, not_a), (not_b, b)),
            Binary::Iff => (
                Or(self.add(And(a, b)), self.add(And(not_a, not_b))),
                Or(self.add(And(a, not_b)), self.add(And(not_a, b))),
            ),
            Binary::Until => (Until(a, b), Release(not_a, not_b)),
            Binary::Release => (Release(a, b), Until(not_a, not_b)),
            Binary::WeakUntil => (
                Release(b, self.add(Or(a, b))),
                Until(not_b, self.add(And(not_a, not_b))),
            ),
            Binary::StrongRelease => (
                Until(b, self.add(And(a, b))),
                Release(not_b, self.add(Or(not_a, not_b))),
            ),
        };
        (self.add(yes), self.add(no))
    }

    /// The number of `form`, or of a simpler form that means the same.
    fn add(&mut self, form: Form) -> Id {
        use Form::{And, Next, Or, Release, Until};
        match form {
            And(FALSE, _) | And(_, FALSE) => FALSE,
            Or(TRUE, _) | Or(_, TRUE) => TRUE,
            And(TRUE, x) | And(x, TRUE) | Or(FALSE, x) | Or(x, FALSE) => x,
            Until(FALSE, x) | Release(TRUE, x) => x,
            Next(x @ (TRUE | FALSE))
            | Until(_, x @ (TRUE | FALSE))
            | Release(_, x @ (TRUE | FALSE)) => x,
            And(a, b) | Or(a, b) | Until(a, b) | Release(a, b) if a == b => a,
            And(a, b) if a > b => self.add(And(b, a)),
            Or(a, b) if a > b => self.add(Or(b, a)),
            // `a U (a U b)` is `a U b`, so `F F b` is `F b`; and likewise for `R`.
            Until(a, b) if matches!(self.forms[b], Until(inner, _) if inner == a) => b,
            Release(a, b) if matches!(self.forms[b], Release(inner, _) if inner == a) => b,
            _ => *self.numbers.entry(form).or_insert_with(|| {
                self.forms.push(form);
                self.forms.len() - 1
            }),
        }
    }

    /// Which forms are parts of the root.
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.root + 1];
        used[self.root] = true;
        for id in (0..=self.root).rev() {
            match self.forms[id] {
                _ if !used[id] => {}
                Form::Constant(_) | Form::Literal(..) => {}
                Form::Next(a) => used[a] = true,
                Form::And(a, b) | Form::Or(a, b) | Form::Until(a, b) | Form::Release(a, b) => {
                    (used[a], used[b]) = (true, true);
                }
            }
        }
        used
    }

    /// Whether the formula asks for nothing that could be put off for ever.
    pub fn is_safety(&self) -> bool {
        let mut forms = self.used().into_iter().zip(&self.forms);
        !forms.any(|(used, form)| used && matches!(form, Form::Until(..)))
    }
}

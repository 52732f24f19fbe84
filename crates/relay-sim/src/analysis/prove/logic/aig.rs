//! An and-inverter graph with structural hashing. Each gate comes after its operands.

use std::ops::Not;

use hashbrown::HashMap;

/// A node or its negation, numbered as in AIGER.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(node: usize) -> Self {
        Self(2 * node as u32)
    }

    #[inline]
    pub fn node(self) -> usize {
        (self.0 / 2) as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// The literal that says that this one has `value`.
    #[inline]
    pub fn is(self, value: bool) -> Self {
        Self(self.0 ^ u32::from(!value))
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Self {
        Self::TRUE.is(value)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    False,
    /// Inputs are numbered from 0 as they are made.
    Input(u32),
    And([Lit; 2]),
}

#[derive(Clone, Debug)]
pub(crate) struct Aig {
    nodes: Vec<Node>,
    gates: HashMap<[Lit; 2], Lit>,
    inputs: u32,
}

impl Aig {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::False],
            gates: HashMap::new(),
            inputs: 0,
        }
    }

    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn input(&mut self) -> Lit {
        self.nodes.push(Node::Input(self.inputs));
        self.inputs += 1;
        Lit::of(self.nodes.len() - 1)
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        *self.gates.entry([a, b]).or_insert_with(|| {
            self.nodes.push(Node::And([a, b]));
            Lit::of(self.nodes.len() - 1)
        })
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn mux(&mut self, select: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Lit::TRUE, _) => self.or(select, otherwise),
            (_, Lit::TRUE) => self.or(!select, then),
            _ => {
                let (then, otherwise) = (self.and(select, then), self.and(!select, otherwise));
                self.or(then, otherwise)
            }
        }
    }

    /// A balanced tree, so that a change of one operand passes few gates.
    pub fn all(&mut self, operands: &[Lit]) -> Lit {
        match operands {
            [] => Lit::TRUE,
            [only] => *only,
            _ => {
                let (left, right) = operands.split_at(operands.len() / 2);
                let (left, right) = (self.all(left), self.all(right));
                self.and(left, right)
            }
        }
    }

    pub fn any(&mut self, operands: &[Lit]) -> Lit {
        !self.all(&operands.iter().map(|&lit| !lit).collect::<Vec<_>>())
    }

    /// The value of every node.
    pub fn evaluate(&self, input: impl Fn(u32) -> bool) -> Vec<bool> {
        let mut values: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match *node {
                Node::False => false,
                Node::Input(number) => input(number),
                Node::And(operands) => operands
                    .iter()
                    .all(|lit| values[lit.node()] != lit.is_negated()),
            });
        }
        values
    }

    /// Marks the nodes that `roots` depend on, and gives the inputs that were not yet marked.
    pub fn support(&self, roots: &[Lit], marked: &mut [bool]) -> Vec<u32> {
        let (mut stack, mut inputs) = (roots.to_vec(), Vec::new());
        while let Some(lit) = stack.pop() {
            if !std::mem::replace(&mut marked[lit.node()], true) {
                match self.nodes[lit.node()] {
                    Node::False => {}
                    Node::Input(number) => inputs.push(number),
                    Node::And(operands) => stack.extend(operands),
                }
            }
        }
        inputs
    }

    /// For each node, the gates that read it.
    pub fn fanouts(&self) -> Vec<Vec<u32>> {
        let mut fanouts = vec![Vec::new(); self.nodes.len()];
        for (gate, node) in (0..).zip(&self.nodes) {
            if let Node::And(operands) = node {
                operands
                    .iter()
                    .for_each(|lit| fanouts[lit.node()].push(gate));
            }
        }
        fanouts
    }
}

//! The tree of states.

use std::ops::Range;

use syn::{Attribute, Error, Expr, Field, Ident, Result, Type};

use crate::automaton::syntax::{Kind, State, States};
use crate::automaton::unknown;

/// A state directly in a parallel one, or `None` for the outermost states.
pub type Region = Option<usize>;

/// All states in the order of their declaration, SCXML's document order. So a superstate is followed
/// directly by all that it contains.
pub struct StateTree {
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub name: Ident,
    pub attrs: Vec<Attribute>,
    pub parent: Option<usize>,
    pub kind: Kind,
    /// An innermost state, which a history is not.
    pub is_leaf: bool,
    /// Marked `#[unreached]`: a run gets here only by starting here.
    pub unreached: bool,
    /// The fields of the superstates around it, then its own.
    pub fields: Vec<Field>,
    /// How many of the fields lie outside its region, and so in another enum.
    pub stored_from: usize,
    inherited: usize,
    pub machine: Option<(Type, Expr)>,
    /// The index after its last descendant.
    end: usize,
}

impl Node {
    pub fn is_final(&self) -> bool {
        self.kind == Kind::Final
    }

    pub fn own_fields(&self) -> &[Field] {
        &self.fields[self.inherited..]
    }

    pub fn field_names(&self) -> impl Iterator<Item = &Ident> {
        self.fields.iter().filter_map(|field| field.ident.as_ref())
    }

    pub fn field(&self, name: &Ident) -> Option<&Field> {
        self.fields
            .iter()
            .find(|field| field.ident.as_ref() == Some(name))
    }
}

impl StateTree {
    pub fn new(states: &States) -> Result<Self> {
        let mut tree = Self { nodes: Vec::new() };
        states
            .outermost
            .iter()
            .try_for_each(|state| tree.add(state, None))?;
        Ok(tree)
    }

    fn add(&mut self, state: &State, parent: Option<usize>) -> Result<()> {
        let (name, kind, outer) = (
            state.name.clone(),
            state.kind,
            parent.map(|parent| &self.nodes[parent]),
        );
        let is_region = outer.is_some_and(|outer| outer.kind == Kind::Parallel);
        let inherited = outer.map_or(&[][..], |outer| &outer.fields);
        let fields = [inherited, &state.fields].concat();
        let repeated = fields.iter().enumerate().find(|&(at, field)| {
            fields[..at]
                .iter()
                .any(|earlier| earlier.ident == field.ident)
        });
        let fault = if self.nodes.iter().any(|node| node.name == name) {
            format!("state `{name}` is declared twice")
        } else if let Some(field) = repeated.and_then(|(_, field)| field.ident.as_ref()) {
            format!(
                "`{name}` has two fields named `{field}`, counting those of the superstates around it"
            )
        } else if kind == Kind::Final && is_region {
            "a region cannot be final; put the final state inside it".to_owned()
        } else if kind.is_history() && outer.is_none() {
            "a history stands inside the superstate that it remembers".to_owned()
        } else {
            String::new()
        };
        if !fault.is_empty() {
            return Err(Error::new(name.span(), fault));
        }
        let (marks, attrs): (Vec<Attribute>, Vec<Attribute>) = state
            .attrs
            .iter()
            .cloned()
            .partition(|attr| attr.path().is_ident("unreached"));
        let index = self.nodes.len();
        self.nodes.push(Node {
            name,
            attrs,
            parent,
            kind,
            is_leaf: state.children.is_empty() && !kind.is_history(),
            unreached: !marks.is_empty(),
            stored_from: if is_region {
                inherited.len()
            } else {
                outer.map_or(0, |outer| outer.stored_from)
            },
            inherited: inherited.len(),
            fields,
            machine: state.machine.clone(),
            end: index,
        });
        state
            .children
            .iter()
            .try_for_each(|child| self.add(child, Some(index)))?;
        self.nodes[index].end = self.nodes.len();
        Ok(())
    }

    pub fn find(&self, name: &Ident) -> Result<usize> {
        let names = || self.nodes.iter().map(|node| &node.name);
        names()
            .position(|known| known == name)
            .ok_or_else(|| unknown("state", name, names()))
    }

    /// `state` and the superstates around it, from the inside out.
    pub fn outwards(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&index| self.nodes[index].parent)
    }

    /// `outer` and all that it contains; for `None`, all states.
    pub fn range(&self, outer: Option<usize>) -> Range<usize> {
        outer.map_or(0..self.nodes.len(), |outer| outer..self.nodes[outer].end)
    }

    pub fn is_within(&self, state: usize, outer: usize) -> bool {
        self.range(Some(outer)).contains(&state)
    }

    /// The leaves in `outer`, which may be a leaf itself; for `None`, all leaves.
    pub fn leaves(&self, outer: Option<usize>) -> impl Iterator<Item = usize> {
        self.range(outer).filter(|&state| self.nodes[state].is_leaf)
    }

    /// The states directly in `outer`, less the histories.
    pub fn children(&self, outer: Option<usize>) -> impl Iterator<Item = usize> {
        self.range(outer).filter(move |&state| {
            self.nodes[state].parent == outer && !self.nodes[state].kind.is_history()
        })
    }

    /// The histories of `owner`; for `None`, all histories.
    pub fn histories(&self, owner: Option<usize>) -> impl Iterator<Item = usize> {
        self.range(owner).filter(move |&state| {
            self.nodes[state].kind.is_history()
                && (owner.is_none() || self.nodes[state].parent == owner)
        })
    }

    pub fn owner(&self, history: usize) -> usize {
        self.nodes[history]
            .parent
            .expect("a history stands in a superstate")
    }

    /// The regions directly in `state`, if it is parallel.
    pub fn regions(&self, state: usize) -> Vec<usize> {
        self.children(Some(state))
            .filter(|_| self.nodes[state].kind == Kind::Parallel)
            .collect()
    }

    /// The innermost region that `state` is, or lies in.
    pub fn region(&self, state: usize) -> Region {
        self.outwards(state).find(|&inner| {
            let node = &self.nodes[inner];
            !node.kind.is_history()
                && node
                    .parent
                    .is_some_and(|parent| self.nodes[parent].kind == Kind::Parallel)
        })
    }

    /// The states in `outer` that are variants of its region's enum: leaves, and parallel states.
    pub fn variants(&self, outer: Option<usize>) -> Vec<usize> {
        match outer {
            Some(state)
                if self.nodes[state].is_leaf || self.nodes[state].kind == Kind::Parallel =>
            {
                vec![state]
            }
            _ => self
                .children(outer)
                .flat_map(|child| self.variants(Some(child)))
                .collect(),
        }
    }

    /// Whether the two lie in different regions of one parallel state.
    pub fn are_concurrent(&self, first: usize, second: usize) -> bool {
        let common = self
            .outwards(first)
            .find(|&outer| self.is_within(second, outer));
        common.is_some_and(|common| {
            common != first && common != second && self.nodes[common].kind == Kind::Parallel
        })
    }

    /// The state that declares the field of `state` at `index`.
    pub fn declarer(&self, state: usize, index: usize) -> usize {
        self.outwards(state)
            .find(|&outer| self.nodes[outer].inherited <= index)
            .unwrap_or(state)
    }

    /// Whether `state` can be done: it has a final state or a sub-machine, or each of its regions does.
    pub fn can_complete(&self, state: usize) -> bool {
        let (node, mut children) = (&self.nodes[state], self.children(Some(state)));
        match node.kind {
            Kind::Parallel => children.all(|region| self.can_complete(region)),
            _ => node.machine.is_some() || children.any(|child| self.nodes[child].is_final()),
        }
    }

    /// The leaf through which `state` is entered. A superstate's first state follows it directly.
    pub fn entrance(&self, state: usize) -> usize {
        (state..self.nodes.len())
            .find(|&index| self.nodes[index].is_leaf)
            .unwrap_or(state)
    }

    /// The states that a move from `leaf` to `target` leaves, and those that it enters, each in order.
    /// A superstate is kept if both lie strictly inside it. A run starts with a move from no leaf.
    pub fn path(&self, leaf: Option<usize>, target: usize) -> (Vec<usize>, Vec<usize>) {
        let around: Vec<usize> = leaf
            .into_iter()
            .flat_map(|leaf| self.outwards(leaf))
            .collect();
        let kept = self
            .outwards(target)
            .skip(1)
            .find(|outer| around.contains(outer));
        let below = |state: &usize| Some(*state) != kept;
        let mut entered: Vec<usize> = self
            .outwards(self.entrance(target))
            .take_while(below)
            .collect();
        entered.reverse();
        (around.into_iter().take_while(below).collect(), entered)
    }
}

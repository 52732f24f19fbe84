//! Superstates that are drawn without their inside.

use fsm_core::support::plural;

use super::{Diagram, Form, Link, Source};
use crate::Error;

impl Diagram {
    /// Draws a superstate or a sub-machine as one box. An arrow that crosses its border ends on
    /// the box, and names the state that it stands for.
    ///
    /// A state of a sub-machine is named as in `LeftDoor.Moving`; `Moving` alone means it in every
    /// use of that machine.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuperstate`] if no box of that name has boxes in it.
    pub fn shut(mut self, name: &str) -> Result<Self, Error> {
        let mut named: Vec<usize> = self.nodes.iter().filter_map(|node| node.parent).collect();
        named.retain(|&outer| self.nodes[outer].label == name || self.nodes[outer].path() == name);
        if named.is_empty() {
            return Err(Error::NoSuperstate { name: name.into() });
        }
        for outer in named {
            self.nodes[outer].shut = true;
        }
        Ok(self)
    }

    /// Draws every sub-machine [shut](Self::shut).
    #[must_use]
    pub fn shut_machines(mut self) -> Self {
        for node in &mut self.nodes {
            node.shut |= node.machine.is_some();
        }
        self
    }

    /// For each node: the node that is drawn for it, and how many states it hides.
    pub(super) fn stand_ins(&self) -> (Vec<usize>, Vec<usize>) {
        let (mut stand_ins, mut hidden) = (Vec::new(), vec![0; self.nodes.len()]);
        for (index, node) in self.nodes.iter().enumerate() {
            let outer = node.parent.map(|parent| stand_ins[parent]);
            let cover = outer.filter(|&outer: &usize| self.nodes[outer].shut);
            stand_ins.push(cover.unwrap_or(index));
            if let Some(cover) = cover {
                hidden[cover] += usize::from(!matches!(node.form, Form::History { .. }));
            }
        }
        (stand_ins, hidden)
    }
}

impl Link {
    /// Whether it shows, which it does not if it lies wholly in a shut box.
    pub(super) fn is_seen(&self, stand_ins: &[usize]) -> bool {
        let leaves = |owner: usize| (self.targets.iter()).any(|&to| stand_ins[to] != owner);
        match self.source {
            Source::Start(owner) => owner.is_none_or(|owner| leaves(stand_ins[owner])),
            Source::Node(node) => stand_ins[node] == node || leaves(stand_ins[node]),
        }
    }
}

/// What a shut box says of the states in it.
pub(super) fn summary(hidden: usize) -> Option<String> {
    (hidden > 0).then(|| format!("{} inside", plural(hidden, "state")))
}

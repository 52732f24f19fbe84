//! A picture of a trace.

use std::fmt::Debug;

use fsm_draw::{Diagram, Edge, Node};

use super::trace::Trace;

impl<S: Debug, E: Debug> Trace<S, E> {
    /// The run as a chain of boxes. A lasso's loop stands out, or else the last state.
    pub fn diagram(&self) -> Diagram {
        let mut diagram = Diagram::new("A run");
        let (stem, lasso) = (self.stem().len(), !self.cycle().is_empty());
        let states = std::iter::once(self.start()).chain(self.steps().iter().map(|s| s.state()));
        let mut nodes = Vec::new();
        for (index, state) in states.enumerate().take(self.len() + usize::from(!lasso)) {
            let node = Node::new(format!("{state:?}"));
            let node = if index == 0 { node.start() } else { node };
            nodes.push(diagram.add_node(if index >= stem {
                node.highlight()
            } else {
                node
            }));
        }
        for (index, event) in self.events().enumerate() {
            let to = *nodes.get(index + 1).unwrap_or(&nodes[stem]);
            let edge = Edge::new(nodes[index], to).label(format!("{}: {event:?}", index + 1));
            diagram.add_edge(if index >= stem {
                edge.highlight()
            } else {
                edge
            });
        }
        diagram
    }
}

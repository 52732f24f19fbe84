//! A picture of a strategy's first moves.

use std::collections::VecDeque;

use fsm_draw::{Diagram, Direction, Edge, Node};

use super::Tree;

impl Tree {
    /// Draws the first `levels` guesses of every game, and at least the root.
    ///
    /// A box holds a guess and the number of secrets that lead to it; an arrow holds a reply.
    /// Each level is about ten times the one before, and SVG has a limit that DOT has not.
    ///
    /// ```
    /// use bulls_cows::{Board, Candidates, Solver};
    ///
    /// let tree = Solver::new().tree(&Candidates::all(&Board::mastermind()))?;
    /// assert!(tree.diagram(2).svg()?.contains("1296 secrets"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diagram(&self, levels: usize) -> Diagram {
        let title = format!("A strategy for {}", self.board());
        let mut diagram = Diagram::new(title).direction(Direction::Right);
        let mut queue = VecDeque::from([(self.root(), 1, None)]);
        while let Some((node, level, way_in)) = queue.pop_front() {
            let shape = Node::new(self.board().spell(node.guess()));
            let shape = match (node.secrets(), node.can_win()) {
                (1, true) => shape.end(),
                (1, false) => shape.note("1 secret, cannot win"),
                (secrets, true) => shape.note(format!("{secrets} secrets")),
                (secrets, false) => shape.note(format!("{secrets} secrets, cannot win")),
            };
            let id = diagram.add_node(if level == 1 { shape.start() } else { shape });
            if let Some((parent, reply)) = way_in {
                diagram.add_edge(Edge::new(parent, id).label(format!("{reply}")));
            }
            if level < levels {
                let below = node.children();
                queue.extend(below.map(|(reply, child)| (child, level + 1, Some((id, reply)))));
            }
        }
        diagram
    }
}

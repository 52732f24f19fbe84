//! A sparse set (Briggs and Torczon): it keeps its order, and is refilled at the cost of its length.

pub(crate) struct NodeSet {
    nodes: Vec<u32>,
    indices: Vec<u32>,
}

impl NodeSet {
    /// An empty set of the nodes below `universe`.
    pub fn new(universe: usize) -> Self {
        Self {
            nodes: Vec::new(),
            indices: vec![0; universe],
        }
    }

    pub fn universe(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    /// Adds a node that is not in the set.
    pub fn push(&mut self, node: u32) {
        self.indices[node as usize] = self.nodes.len() as u32;
        self.nodes.push(node);
    }

    pub fn refill(&mut self, nodes: &[u32]) {
        self.nodes.clear();
        nodes.iter().for_each(|&node| self.push(node));
    }

    /// Where `node` stands in [`nodes`](Self::nodes).
    #[inline]
    pub fn index(&self, node: usize) -> Option<usize> {
        let index = self.indices[node] as usize;
        (self.nodes.get(index) == Some(&(node as u32))).then_some(index)
    }
}

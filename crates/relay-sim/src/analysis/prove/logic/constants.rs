//! Finds the variables that never leave their start, by ternary simulation to a fixed point.

use super::{Clause, Lit, Node, System};

/// One unit clause for each. Together they are inductive.
pub(crate) fn constants(system: &System) -> Vec<Clause> {
    let nodes = system.aig.nodes();
    let start = system.aig.evaluate(|var| system.var(var).start);
    let is_true = |lit: Lit| start[lit.node()] != lit.is_negated();
    // What may change once a node may: the gates that read it, and the variables that it holds still.
    let mut readers = system.aig.fanouts();
    let mut stack = Vec::new();
    for var in &system.vars {
        readers[var.pending.node()].push(var.lit.node() as u32);
        stack.extend(is_true(var.pending).then_some(var.lit.node() as u32));
    }
    let mut varies = vec![false; nodes.len()];
    while let Some(node) = stack.pop() {
        let node = node as usize;
        let stays_false = |lit: &Lit| !varies[lit.node()] && !is_true(*lit);
        let is_fixed =
            matches!(nodes[node], Node::And(operands) if operands.iter().any(stays_false));
        if !is_fixed && !std::mem::replace(&mut varies[node], true) {
            stack.extend(&readers[node]);
        }
    }
    let fixed = system.vars.iter().filter(|var| !varies[var.lit.node()]);
    fixed.map(|var| vec![var.lit.is(var.start)]).collect()
}

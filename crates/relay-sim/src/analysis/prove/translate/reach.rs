//! Formulas for which nets a source reaches through closed contacts.
//!
//! The equations `reached(v) = source(v) | OR reached(u) & edge(u, v)` are solved by Gaussian
//! elimination, taking the nets with the fewest neighbours first. That gives a series-parallel
//! network the formula that one would write by hand, and a bridge its paths in both directions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use hashbrown::{HashMap, HashSet};

use super::MOST_GATES;
use crate::analysis::prove::logic::{Aig, Lit};
use crate::model::NetId;

/// Current can pass from the first net to the second while the literal is true.
pub(super) type Edge = (NetId, NetId, Lit);

#[derive(Debug, Default)]
struct Equation {
    source: Option<Lit>,
    from: BTreeMap<NetId, Lit>,
    to: BTreeSet<NetId>,
}

/// For each of `targets`, when it is reached from one of `sources`. `None` past the limit on gates.
pub(super) fn reach(
    aig: &mut Aig,
    edges: impl Iterator<Item = Edge>,
    sources: &[NetId],
    targets: &[NetId],
) -> Option<Vec<Lit>> {
    let mut equations: HashMap<NetId, Equation> = HashMap::new();
    for (from, to, lit) in edges.filter(|(_, to, _)| !sources.contains(to)) {
        if sources.contains(&from) {
            feed(aig, equations.entry(to).or_default(), lit);
        } else {
            connect(aig, &mut equations, (from, to, lit));
        }
    }
    // A target that goes early gets its formula by way of a neighbour's, which is longer.
    let is_target: HashSet<NetId> = targets.iter().copied().collect();
    let rank = |net: NetId, equation: &Equation| {
        let neighbours = equation.from.len().max(equation.to.len());
        Reverse((neighbours + 3 * usize::from(is_target.contains(&net)), net))
    };
    let mut queue: BinaryHeap<_> = equations.iter().map(|(&net, it)| rank(net, it)).collect();
    let (mut solved, mut work) = (Vec::new(), 0);
    while let Some(first @ Reverse((_, net))) = queue.pop() {
        if equations.get(&net).is_none_or(|it| rank(net, it) != first) {
            continue;
        }
        let equation = equations.remove(&net)?;
        work += equation.from.len() * equation.to.len();
        if work > MOST_GATES || aig.nodes().len() > MOST_GATES {
            return None;
        }
        for from in equation.from.keys() {
            equations.get_mut(from)?.to.remove(&net);
        }
        for &to in &equation.to {
            let after = equations.get_mut(&to)?;
            let onward = after.from.remove(&net)?;
            if let Some(source) = equation.source {
                let through = aig.and(source, onward);
                feed(aig, after, through);
            }
            for (&from, &inward) in equation.from.iter().filter(|(from, _)| **from != to) {
                let through = aig.and(inward, onward);
                connect(aig, &mut equations, (from, to, through));
            }
        }
        let neighbours = equation.from.keys().chain(&equation.to);
        queue.extend(neighbours.map(|&net| rank(net, &equations[&net])));
        solved.push((net, equation));
    }

    let mut needed = is_target;
    solved.retain(|(net, equation)| {
        let is_needed = needed.contains(net);
        needed.extend(equation.from.keys().filter(|_| is_needed));
        is_needed
    });
    let mut reached: HashMap<NetId, Lit> = sources.iter().map(|&net| (net, Lit::TRUE)).collect();
    for (net, equation) in solved.iter().rev() {
        let ways = equation
            .from
            .iter()
            .map(|(from, &lit)| aig.and(reached[from], lit));
        let ways: Vec<Lit> = ways.chain(equation.source).collect();
        reached.insert(*net, aig.any(&ways));
    }
    let found = |net| reached.get(net).copied().unwrap_or(Lit::FALSE);
    Some(targets.iter().map(found).collect())
}

fn feed(aig: &mut Aig, equation: &mut Equation, lit: Lit) {
    equation.source = Some(aig.or(equation.source.unwrap_or(Lit::FALSE), lit));
}

fn connect(aig: &mut Aig, equations: &mut HashMap<NetId, Equation>, (from, to, lit): Edge) {
    if from != to {
        equations.entry(from).or_default().to.insert(to);
        let known = equations.entry(to).or_default().from.entry(from);
        let known = known.or_insert(Lit::FALSE);
        *known = aig.or(*known, lit);
    }
}

//! Answers "why is this coil off?"

use hashbrown::{HashMap, HashSet};

use crate::analysis::dijkstra::shortest_paths;
use crate::engine::Simulation;
use crate::model::{Element, NetId, PartId, PartKind, Spec};

/// An element, and whether current would pass it from its first net to its second.
type Hop = (Element, bool);

/// Of all paths from a supply through `load` and back, the open contacts of the one with the fewest.
///
/// A path passes contacts, resistors and forward diodes, but no open contact of the load itself:
/// one that holds a relay cannot pick it up.
pub(super) fn open_contacts(run: &Simulation<'_>, load: PartId) -> Vec<Hop> {
    let wiring = run.circuit().wiring();
    let mut sources = Vec::new();
    for part in &wiring.parts {
        if let (Spec::Supply { hz, .. }, Some([plus, minus])) = (&part.spec, part.nets) {
            sources.push([plus, minus]);
            sources.extend((*hz > 0.0).then_some([minus, plus]));
        }
    }
    let terminals = sources.iter().flatten().copied().collect();
    let [a, b] = wiring.ends(Element::Part(load));
    let mut ways = Vec::new();
    for (entry, exit) in [(a, b), (b, a)] {
        let feeds = to_terminals(run, load, entry, false, &terminals);
        let returns = to_terminals(run, load, exit, true, &terminals);
        ways.extend(sources.iter().filter_map(|[plus, minus]| {
            let (feed, back) = feeds.get(plus).zip(returns.get(minus))?;
            Some(feed.iter().chain(back.iter().rev()).copied().collect())
        }));
    }
    ways.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

/// For each terminal that `start` can reach, with or against the current: the fewest open contacts
/// between them, from the terminal on.
fn to_terminals(
    run: &Simulation<'_>,
    load: PartId,
    start: NetId,
    downstream: bool,
    terminals: &HashSet<NetId>,
) -> HashMap<NetId, Vec<Hop>> {
    let wiring = run.circuit().wiring();
    let is_open = |element| match element {
        Element::Contact(index) => {
            let contact = wiring.contacts[index as usize];
            run.is_on(contact.part) != contact.closed_when
        }
        Element::Part(_) => false,
    };
    let mut onward = vec![Vec::new(); wiring.nets.len()];
    for element in wiring.elements() {
        let owner = wiring.owner(element);
        let directions: &[bool] = match (element, run.circuit().kind(owner)) {
            (Element::Contact(_), _) if owner == load && is_open(element) => &[],
            (Element::Contact(_), _) | (_, PartKind::Resistor | PartKind::Fuse) => &[true, false],
            (_, PartKind::Diode) => &[true],
            _ => &[],
        };
        let [a, b] = wiring.ends(element);
        for &forward in directions {
            let (from, to) = if forward == downstream {
                (a, b)
            } else {
                (b, a)
            };
            onward[from.index()].push((to, (element, forward)));
        }
    }

    // An edge is the net that it reaches, and the net and the element by which it does.
    let first = (0, (start, None::<(NetId, Hop)>));
    let paths = shortest_paths(
        wiring.nets.len(),
        first,
        |(net, _)| net.index(),
        |gaps, (net, _), offer| {
            for &(to, hop) in onward[net.index()]
                .iter()
                .filter(|_| !terminals.contains(&net))
            {
                offer(gaps + usize::from(is_open(hop.0)), (to, Some((net, hop))));
            }
        },
    );
    let last_step = |net: NetId| paths[net.index()].map(|(_, (_, step))| step);
    let gaps = |&net: &NetId| {
        let steps = std::iter::successors(last_step(net)?, |&(from, _)| last_step(from).flatten());
        Some((
            net,
            steps
                .map(|(_, hop)| hop)
                .filter(|hop| is_open(hop.0))
                .collect(),
        ))
    };
    terminals.iter().filter_map(gaps).collect()
}

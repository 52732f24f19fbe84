//! Answers "why is this coil off?"

use hashbrown::HashMap;

use super::probe::{Hop, Probe};
use crate::analysis::dijkstra::shortest_paths;
use crate::model::{Element, NetId, PartId, PartKind};

/// Of all paths from a supply through `load` and back, the open contacts of the one with the fewest.
///
/// A path passes contacts, resistors, fuses and forward diodes, but no open contact of the load
/// itself: one that holds a relay cannot pick it up.
pub(super) fn open_contacts(probe: &Probe<'_, '_>, load: PartId) -> Vec<Hop> {
    let [a, b] = probe.wiring().ends(Element::Part(load));
    let mut ways = Vec::new();
    for (entry, exit) in [(a, b), (b, a)] {
        let feeds = to_terminals(probe, load, entry, false);
        let returns = to_terminals(probe, load, exit, true);
        ways.extend(probe.sources.iter().filter_map(|[plus, minus]| {
            let (feed, back) = feeds.get(plus).zip(returns.get(minus))?;
            Some(feed.iter().chain(back.iter().rev()).copied().collect())
        }));
    }
    ways.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

/// For each terminal of a supply that `start` can reach, with or against the current: the fewest open
/// contacts between them, from the terminal on.
fn to_terminals(
    probe: &Probe<'_, '_>,
    load: PartId,
    start: NetId,
    downstream: bool,
) -> HashMap<NetId, Vec<Hop>> {
    let (wiring, terminals) = (probe.wiring(), probe.sources.as_flattened());
    let is_open = |element| match element {
        Element::Contact(index) => {
            let contact = wiring.contacts[index as usize];
            probe.run.is_on(contact.part) != contact.closed_when
        }
        Element::Part(_) => false,
    };
    let may_pass = |(element, forward): Hop| {
        let owner = wiring.owner(element);
        match (element, wiring.kind(owner)) {
            (Element::Contact(_), _) => owner != load || !is_open(element),
            (_, PartKind::Resistor | PartKind::Fuse) => true,
            (_, kind) => kind == PartKind::Diode && forward,
        }
    };

    // An edge is the net that it reaches, and the net and the element by which it does.
    let first = (0, (start, None::<(NetId, Hop)>));
    let paths = shortest_paths(
        probe.net_count(),
        first,
        |(net, _)| probe.number(net),
        |gaps, (net, _), offer| {
            if terminals.contains(&net) {
                return;
            }
            for (branch, outwards) in probe.leaving(net) {
                let hop = (branch.element, outwards == downstream);
                if may_pass(hop) {
                    let to = probe.along((branch.element, outwards))[1];
                    offer(gaps + usize::from(is_open(hop.0)), (to, Some((net, hop))));
                }
            }
        },
    );
    let last_step = |net: NetId| paths[probe.number(net)].map(|(_, (_, step))| step);
    let gaps = |&net: &NetId| {
        let steps = std::iter::successors(last_step(net)?, |&(from, _)| last_step(from).flatten());
        let hops = steps.map(|(_, hop)| hop);
        Some((net, hops.filter(|hop| is_open(hop.0)).collect()))
    };
    terminals.iter().filter_map(gaps).collect()
}

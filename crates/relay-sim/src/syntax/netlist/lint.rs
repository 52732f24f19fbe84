//! Warns of wiring that is legal but hardly meant.

use std::iter::zip;

use super::braces::BRACES_HINT;
use super::expand::Places;
use crate::model::{NetId, Part, PartKind, Spec, Wiring, suggest};
use crate::syntax::Report;

/// How many branches the searches for unpowered coils may visit, beyond one pass over the circuit.
const EFFORT: usize = 1_000_000;

pub(super) fn warn(wiring: &Wiring, places: &Places<'_>, report: &mut Report<'_>) {
    let ends = &places.ends;
    for (net, name) in wiring.nets.iter().enumerate() {
        if ends[net] == 1 && report.wants(places.nets[net]) {
            let others = (0..ends.len())
                .filter(|&other| other != net)
                .map(|other| wiring.nets[other].as_str());
            let hint = (name.contains('{').then(|| BRACES_HINT.into()))
                .or_else(|| suggest(name, others))
                .unwrap_or_else(|| "wire it to something, or remove what ends there".into());
            report.error(
                places.nets[net],
                format!("net \"{name}\" has only one end"),
                hint,
            );
        }
    }

    for (part, &place) in zip(&wiring.parts, &places.parts) {
        let is_bus = part.name.contains('{') && part.name.contains("..");
        if is_bus && !report.is_in_format_1(place) {
            report.error(place, format!("\"{place}\" is one part"), BRACES_HINT);
        }
    }

    let mut has_contacts = vec![false; wiring.parts.len()];
    for contact in &wiring.contacts {
        let whole = wiring.parts[contact.part.index()].whole;
        has_contacts[whole.unwrap_or(contact.part).index()] = true;
    }
    let on_loop = on_powered_loop(wiring);
    let has = |kind| wiring.parts.iter().any(|part| part.kind == kind);
    // Capacitors can pump charge above the supplies, and against the diodes.
    let pumps = has(PartKind::Capacitor);
    let check_diodes =
        !pumps && has(PartKind::Diode) && wiring.parts.len() * wiring.branches() <= EFFORT;
    let volts = |part: &Part| match part.spec {
        Spec::Supply { volts, .. } => volts,
        _ => 0.0,
    };
    let most_volts: f64 = wiring.parts.iter().map(volts).sum();
    for (index, part) in wiring.parts.iter().enumerate() {
        let Some(coil) = part.spec.coil() else {
            continue;
        };
        let (place, Part { name, kind, .. }) = (places.parts[index], part);
        let unpowered = if !on_loop[index] {
            Some("it needs a loop through a supply, by contacts that can close".into())
        } else if !pumps && most_volts < coil.pull * (1.0 - 1e-9) {
            Some(format!(
                "it needs {:.4} V, and the supplies have {most_volts} V in all",
                coil.pull
            ))
        } else if check_diodes && !passes_diodes(wiring, index) {
            Some("a diode is in the way; its anode comes first".into())
        } else {
            None
        };
        // A second warning stands at the name's end, so that it does not displace the first.
        let at = if unpowered.is_some() || report.has(place) {
            &place[place.len()..]
        } else {
            place
        };
        if let Some(hint) = unpowered {
            report.error(place, format!("nothing can power {kind} \"{name}\""), hint);
        }
        if kind.is_relay() && !has_contacts[index] {
            let hint = format!("give it one, as in \"no {place} a b\"");
            report.error(at, format!("{kind} \"{name}\" has no contacts"), hint);
        }
        if *kind == PartKind::Stepper && !has_contacts[index] {
            let first = part
                .members
                .first()
                .map_or("", |&first| wiring.short_name(first));
            let hint = format!("give it one, as in \"no {place}.{first} a b\"");
            report.error(at, format!("{kind} \"{name}\" has no contacts"), hint);
        }
        if matches!(&part.spec, Spec::Motor(_, disc) if disc.sectors.is_empty())
            && has_contacts[index]
        {
            let message = format!("motor \"{name}\" has contacts, but no sectors to work them");
            report.error(at, message, "add them, as in sectors=0-120");
        }
    }
}

/// Which parts lie on a loop with a supply. A relay's `no` contacts count only once the relay does.
fn on_powered_loop(wiring: &Wiring) -> Vec<bool> {
    let needs_no_power =
        |part: &Part| part.starts_on || !(part.kind.is_relay() && part.members.is_empty());
    let mut moves: Vec<bool> = wiring.parts.iter().map(needs_no_power).collect();
    for _ in 0..EFFORT / wiring.branches().max(1) / 8 {
        let powered = with_a_supply(wiring, &moves);
        let more: Vec<bool> = moves.iter().zip(&powered).map(|(a, b)| a | b).collect();
        if more == moves {
            return powered;
        }
        moves = more;
    }
    with_a_supply(wiring, &vec![true; moves.len()])
}

/// Two branches share a loop exactly if they are in one biconnected component (Hopcroft and Tarjan).
fn with_a_supply(wiring: &Wiring, moves: &[bool]) -> Vec<bool> {
    let parts = zip(0.., &wiring.parts).filter_map(|(index, part)| Some((index, part.nets?)));
    let contacts = zip(wiring.parts.len().., &wiring.contacts)
        .filter(|(_, contact)| moves[contact.part.index()] || !contact.closed_when)
        .map(|(index, contact)| (index, contact.nets));
    let mut unseen = vec![Vec::new(); wiring.nets.len()];
    for (branch, [a, b]) in parts.chain(contacts) {
        unseen[a.index()].push((branch, b.index()));
        unseen[b.index()].push((branch, a.index()));
    }
    let mut powered = vec![false; wiring.parts.len()];
    let (mut depth, mut low) = (vec![0; unseen.len()], vec![0; unseen.len()]);
    let mut branches = Vec::new();
    for root in 0..unseen.len() {
        if depth[root] != 0 {
            continue;
        }
        depth[root] = 1;
        // Each net on the path, the branch that led to it, and that branch's place in `branches`.
        let mut path = vec![(root, usize::MAX, 0)];
        while let Some(&(net, via, start)) = path.last() {
            match unseen[net].pop() {
                Some((branch, next)) if depth[next] == 0 => {
                    (depth[next], low[next]) = (depth[net] + 1, depth[net] + 1);
                    path.push((next, branch, branches.len()));
                    branches.push(branch);
                }
                Some((branch, next)) if branch != via && depth[next] < depth[net] => {
                    low[net] = low[net].min(depth[next]);
                    branches.push(branch);
                }
                Some(_) => {}
                None => {
                    path.pop();
                    let Some(&(parent, ..)) = path.last() else {
                        break;
                    };
                    low[parent] = low[parent].min(low[net]);
                    if low[net] >= depth[parent] {
                        let parts = || {
                            branches[start..]
                                .iter()
                                .filter(|&&branch| branch < wiring.parts.len())
                        };
                        if parts().any(|&part| wiring.parts[part].kind == PartKind::Supply) {
                            parts().for_each(|&part| powered[part] = true);
                        }
                        branches.truncate(start);
                    }
                }
            }
        }
    }
    powered
}

/// Whether the diodes let current come from one supply terminal, pass `load`, and reach another.
fn passes_diodes(wiring: &Wiring, load: usize) -> bool {
    let Some([a, b]) = wiring.parts[load].nets else {
        return true;
    };
    let is_supply = |part: &&Part| part.kind == PartKind::Supply;
    let supplies = || wiring.parts.iter().filter(is_supply);
    let is_terminal =
        |net: NetId| supplies().any(|supply| supply.nets.is_some_and(|nets| nets.contains(&net)));
    let terminals = |start: NetId, downstream: bool| {
        let mut onward = vec![Vec::new(); wiring.nets.len()];
        let parts = zip(0.., &wiring.parts).filter(|&(index, _)| index != load);
        let parts = parts.filter_map(|(_, part)| Some((part.nets?, part.kind == PartKind::Diode)));
        for ([a, b], one_way) in
            parts.chain(wiring.contacts.iter().map(|contact| (contact.nets, false)))
        {
            let [from, to] = if downstream { [a, b] } else { [b, a] };
            onward[from.index()].push(to);
            onward[to.index()].extend((!one_way).then_some(from));
        }
        let (mut found, mut open) = (Vec::new(), vec![start]);
        while let Some(net) = open.pop() {
            if !is_terminal(net) {
                open.append(&mut onward[net.index()]);
            } else if !found.contains(&net) {
                found.push(net);
            }
        }
        found
    };
    let uphill = |from: NetId, to: NetId| {
        supplies().any(|supply| {
            supply.nets == Some([to, from]) && matches!(supply.spec, Spec::Supply { hz: 0.0, .. })
        })
    };
    [(a, b), (b, a)].into_iter().any(|(entry, exit)| {
        let sinks = terminals(exit, true);
        terminals(entry, false)
            .iter()
            .any(|&from| sinks.iter().any(|&to| from != to && !uphill(from, to)))
    })
}

//! What a click on a part says: why it is as it is, and what last moved it.

use std::collections::BTreeSet;
use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;

use super::{clock, verbs};
use crate::analysis::{Probe, Vicinities, Why};
use crate::compile::{BlockId, Circuit};
use crate::engine::Simulation;
use crate::model::{Element, Link, PartId, PartKind};

/// A part, the text, and the elements that the text names.
pub(super) type Remark = (PartId, String, Vec<Element>);

pub(super) struct Remarks<'c> {
    circuit: &'c Circuit,
    /// For each part, a sentence on its last move.
    causes: HashMap<PartId, String>,
    /// The last answer for each part. A second coil has its own.
    whys: HashMap<PartId, Why>,
    /// The parts whose answers have changed since the last frame.
    fresh: BTreeSet<PartId>,
    vicinities: HashMap<BlockId, Vicinities>,
}

impl<'c> Remarks<'c> {
    /// For the parts in `regions`, and those without nets.
    pub fn new(circuit: &'c Circuit, regions: &[BlockId]) -> Self {
        let vicinities = regions.iter().map(|&region| {
            let elements = &circuit.layout().details[region.index()].elements;
            (region, Vicinities::new(circuit.wiring(), elements))
        });
        Self {
            circuit,
            causes: HashMap::new(),
            whys: HashMap::new(),
            fresh: BTreeSet::new(),
            vicinities: vicinities.collect(),
        }
    }

    pub fn forget_cause(&mut self, part: PartId) {
        self.causes.remove(&part);
    }

    /// Looks at `parts` just before they move at `time`. After that, a relay's own contacts may hide
    /// the way by which it was picked up.
    pub fn note_causes(&mut self, run: &Simulation<'_>, parts: &[PartId], time: Duration) {
        let circuit = self.circuit;
        let mut probes = HashMap::new();
        let mut ask = |part: PartId| {
            let region = circuit.layout().homes[part.index()]?;
            let vicinities = self.vicinities.get(&region)?;
            let probe = (probes.entry(region)).or_insert_with(|| Probe::new(run, Some(region)));
            Some(vicinities.why(probe, part))
        };
        for &part in parts {
            let (kind, was_on) = (circuit.kind(part), run.is_on(part));
            let is_due = run.state().deadline(part).map(Duration::from_nanos) == Some(time);
            let Some(first) = (is_due && kind != PartKind::Motor)
                .then(|| ask(part))
                .flatten()
            else {
                continue;
            };
            let second = circuit.wiring().winding(part).and_then(&mut ask);
            let mut coils = vec![&first];
            coils.extend(&second);
            // The second coil resets a latch.
            let is_driven = !was_on || matches!(kind, PartKind::Polar | PartKind::Latch);
            if kind == PartKind::Latch && was_on {
                coils.reverse();
            }
            let cause = match coils
                .iter()
                .find_map(|coil| coil.path())
                .filter(|_| is_driven)
            {
                Some(path) if path.is_abridged() => String::new(),
                Some(path) => listed(
                    ", through ",
                    path.links().iter().filter(|link| link.is_contact()),
                ),
                None => listed(
                    ", cut off at ",
                    coils.iter().flat_map(|coil| coil.open_contacts()),
                ),
            };
            let verb = verbs(kind)[2 + usize::from(!was_on)];
            (self.causes).insert(part, format!("It {verb} at {}{cause}.", clock(time)));
        }
    }

    /// Asks anew about those of the `changed` parts that have no nets.
    pub fn update_netless(&mut self, run: &Simulation<'_>, changed: &BTreeSet<PartId>) {
        let (wiring, probe) = (self.circuit.wiring(), Probe::new(run, None));
        // Each position of a switch says where the switch stands.
        let wholes = changed
            .iter()
            .filter_map(|part| wiring.parts[part.index()].whole);
        let positions = wholes.unique().flat_map(|whole| wiring.positions(whole));
        for &part in changed.iter().chain(positions) {
            if wiring.parts[part.index()].nets.is_none() {
                self.whys.insert(part, probe.why_by_one_coil(part));
                self.fresh.insert(part);
            }
        }
    }

    /// Asks anew about the parts of a region, where the `changed` ones may have altered the answer.
    pub fn update_region(
        &mut self,
        probe: &Probe<'_, '_>,
        region: BlockId,
        changed: &BTreeSet<PartId>,
    ) {
        let (layout, vicinities) = (self.circuit.layout(), &self.vicinities[&region]);
        let is_outdated = vicinities.outdates(probe, |part| changed.contains(&part));
        for &element in &layout.details[region.index()].elements {
            let Element::Part(part) = element else {
                continue;
            };
            let old = self.whys.get(&part);
            if layout.homes[part.index()] == Some(region)
                && old.is_none_or(|old| is_outdated(part, old))
            {
                let why = vicinities.why(probe, part);
                if old != Some(&why) || changed.contains(&part) {
                    self.whys.insert(part, why);
                    self.fresh.insert(part);
                }
            }
        }
    }

    /// The remarks that have changed. A second coil has no state of its own, so it tells of its relay.
    pub fn take(&mut self, run: &Simulation<'_>) -> Vec<Remark> {
        let wiring = self.circuit.wiring();
        let relay = |part: PartId| match wiring.kind(part) {
            PartKind::Winding => wiring.parts[part.index()].whole.unwrap_or(part),
            _ => part,
        };
        let mut remarks = Vec::new();
        for part in std::mem::take(&mut self.fresh)
            .into_iter()
            .map(relay)
            .dedup()
        {
            let (Some(first), winding) = (self.whys.get(&part), wiring.winding(part)) else {
                continue;
            };
            let second = winding.and_then(|winding| self.whys.get(&winding));
            let coils = std::iter::once(first).chain(second);
            let links =
                coils.flat_map(|why| why.path().map_or(why.open_contacts(), |path| path.links()));
            let cited: Vec<Element> = links.map(Link::element).collect();
            let due = run.state().deadline(part).map(Duration::from_nanos);
            let why = first
                .clone()
                .with_second_coil(second.cloned())
                .moving_at(due);
            let text = match self.causes.get(&part) {
                Some(cause) => format!("{why}.\n{cause}"),
                None => format!("{why}."),
            };
            remarks.extend(winding.map(|winding| (winding, text.clone(), cited.clone())));
            remarks.push((part, text, cited));
        }
        remarks
    }
}

fn listed<'l>(start: &str, links: impl Iterator<Item = &'l Link>) -> String {
    let links = links.unique().join(", ");
    if links.is_empty() {
        links
    } else {
        format!("{start}{links}")
    }
}

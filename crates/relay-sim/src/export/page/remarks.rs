//! What a click on a part says: why it is as it is, and what last moved it.

use std::collections::BTreeSet;
use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;

use super::{clock, verbs};
use crate::analysis::{Probe, Why};
use crate::compile::BlockId;
use crate::engine::Simulation;
use crate::model::{Element, Link, PartId, PartKind};

/// In a region with more elements, a remark is made anew only if something in it has changed. A way
/// that it calls the nearest may then have a nearer one beside it.
const MOST_RETOLD: usize = 400;

/// A part, the text, and the elements that the text names.
pub(super) type Remark = (PartId, String, Vec<Element>);

#[derive(Default)]
pub(super) struct Remarks {
    /// For each part, a sentence on its last move.
    causes: HashMap<PartId, String>,
    /// For each part, the voltage and the elements in its last remark.
    told: HashMap<PartId, (f64, Vec<Element>)>,
}

impl Remarks {
    pub fn forget(&mut self, part: PartId) {
        self.causes.remove(&part);
    }

    /// Looks at `parts` just before they move at `time`. After that, a relay's own contacts may hide
    /// the way by which it was picked up.
    pub fn note_causes(&mut self, run: &Simulation<'_>, parts: &[PartId], time: Duration) {
        let circuit = run.circuit();
        let is_due = |&part: &PartId| {
            circuit.kind(part) != PartKind::Motor
                && run.state().deadline(part).map(Duration::from_nanos) == Some(time)
        };
        let due = parts.iter().copied().filter(is_due);
        for (region, parts) in due.into_group_map_by(|part| circuit.layout().homes[part.index()]) {
            let probe = Probe::new(run, region);
            for part in parts {
                let (kind, was_on) = (circuit.kind(part), run.is_on(part));
                let why = probe.why(part);
                let second = why.second_coil().filter(|second| second.path().is_some());
                let is_driven = !was_on || matches!(kind, PartKind::Polar | PartKind::Latch);
                let cause = match second
                    .filter(|_| why.path().is_none())
                    .unwrap_or(&why)
                    .path()
                {
                    Some(path) if is_driven => {
                        let contacts = path.links().iter().filter(|link| link.is_contact());
                        listed(", through ", contacts)
                    }
                    _ => listed(", cut off at ", why.open_contacts().iter()),
                };
                let verb = verbs(kind)[2 + usize::from(!was_on)];
                (self.causes).insert(part, format!("It {verb} at {}{cause}.", clock(time)));
            }
        }
    }

    pub fn of_parts_without_nets(
        &mut self,
        run: &Simulation<'_>,
        changed: &BTreeSet<PartId>,
    ) -> Vec<Remark> {
        let (wiring, probe) = (run.circuit().wiring(), Probe::new(run, None));
        // Each position of a switch says where the switch stands.
        let wholes = changed
            .iter()
            .filter_map(|part| wiring.parts[part.index()].whole);
        let positions = wholes.unique().flat_map(|whole| wiring.positions(whole));
        let parts = changed.iter().chain(positions).unique();
        (parts.filter(|part| wiring.parts[part.index()].nets.is_none()))
            .map(|&part| self.remark(part, &probe.why(part)))
            .collect()
    }

    pub fn of_region(
        &mut self,
        run: &Simulation<'_>,
        probe: &Probe<'_, '_>,
        region: BlockId,
        changed: &BTreeSet<PartId>,
        is_drawn: &dyn Fn(PartId) -> bool,
    ) -> Vec<Remark> {
        let (layout, wiring) = (run.circuit().layout(), run.circuit().wiring());
        let elements = &layout.details[region.index()].elements;
        let mut remarks = Vec::new();
        for &element in elements {
            let Element::Part(part) = element else {
                continue;
            };
            let is_as_told = |(volts, cited): &(f64, Vec<Element>)| {
                let mut parts = cited
                    .iter()
                    .map(|&element| wiring.owner(element))
                    .chain([part]);
                *volts == probe.volts(part) && !parts.any(|part| changed.contains(&part))
            };
            if !is_drawn(part)
                || layout.homes[part.index()] != Some(region)
                || (elements.len() > MOST_RETOLD && self.told.get(&part).is_some_and(is_as_told))
            {
                continue;
            }
            // A second coil has no state of its own, so it tells of its relay.
            match wiring.parts[part.index()].whole {
                Some(whole) => {
                    let (_, text, cited) = self.remark(whole, &run.why(whole));
                    remarks.extend([part, whole].map(|part| (part, text.clone(), cited.clone())));
                }
                None => remarks.push(self.remark(part, &probe.why(part))),
            }
        }
        remarks
    }

    fn remark(&mut self, part: PartId, why: &Why) -> Remark {
        let coils = std::iter::once(why).chain(why.second_coil());
        let links =
            coils.flat_map(|why| why.path().map_or(why.open_contacts(), |path| path.links()));
        let cited: Vec<Element> = links.map(Link::element).collect();
        self.told.insert(part, (why.volts(), cited.clone()));
        let text = match self.causes.get(&part) {
            Some(cause) => format!("{why}.\n{cause}"),
            None => format!("{why}."),
        };
        (part, text, cited)
    }
}

fn listed<'l>(start: &str, mut links: impl Iterator<Item = &'l Link>) -> String {
    let links = links.join(", ");
    if links.is_empty() {
        links
    } else {
        format!("{start}{links}")
    }
}

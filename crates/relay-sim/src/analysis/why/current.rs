//! Answers "where does current flow?"

use super::LEAST_VOLTS;
use super::probe::{Branch, Probe};
use crate::analysis::biconnected_components;
use crate::model::{Element, PartKind};

/// A load with fewer volts is not shown as carrying current.
const LEAST_SHOWN: f64 = 1e-3;

impl Probe<'_, '_> {
    /// The elements that carry current: those on a closed loop with a load that has voltage. A capacitor
    /// counts only where a load has no such loop without one.
    pub fn live(&self) -> Vec<Element> {
        let wiring = self.wiring();
        let kind = |branch: &Branch| match branch.element {
            Element::Part(part) => Some(wiring.kind(part)),
            Element::Contact(_) => None,
        };
        let is_load = |branch: &Branch| {
            use PartKind::{Capacitor, Diode, Fuse, Supply};
            !matches!(kind(branch), None | Some(Capacitor | Diode | Fuse | Supply))
        };
        let mut is_live = vec![false; self.branches.len()];
        for with_capacitors in [false, true] {
            let mut closed: Vec<usize> = (0..is_live.len()).collect();
            closed.retain(|&index| {
                let branch = &self.branches[index];
                branch.conducts
                    && (with_capacitors || kind(branch) != Some(PartKind::Capacitor))
                    && (!is_load(branch) || branch.volts.abs() > LEAST_VOLTS)
            });
            let ends = |&index: &usize| {
                wiring
                    .ends(self.branches[index].element)
                    .map(|net| self.number(net))
            };
            let edges: Vec<_> = closed.iter().map(ends).collect();
            for component in biconnected_components(self.net_count(), &edges) {
                let members = || component.iter().map(|&edge| closed[edge]);
                let is_unexplained = |index: usize| {
                    let branch = &self.branches[index];
                    !is_live[index] && is_load(branch) && branch.volts.abs() > LEAST_SHOWN
                };
                if component.len() > 1 && members().any(is_unexplained) {
                    members().for_each(|index| is_live[index] = true);
                }
            }
        }
        let branches = self.branches.iter().zip(is_live);
        (branches.filter_map(|(branch, is_live)| is_live.then_some(branch.element))).collect()
    }
}

//! Lists every state: of a circuit by the electrical solver and the stated meaning, and of a
//! Boolean system by its transition relation.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use crate::analysis::prove::Translation;
use crate::compile::Circuit;
use crate::model::{PartId, PartKind};
use crate::solver::Drive;

/// By part, whether it is on.
pub(super) type Values = Vec<bool>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Reached {
    /// Without those in which a supply is shorted.
    pub all: BTreeSet<Values>,
    pub lasting: BTreeSet<Values>,
    pub has_short: bool,
}

/// By part, where its own coil sends it. `None` in a short.
fn drives(circuit: &Circuit, on: &[bool]) -> Option<Vec<Drive>> {
    let mut drives = vec![Drive::Hold; on.len()];
    for block in circuit.regions() {
        for reading in circuit
            .solve(block, &|part| on[part.index()], &|_| 0.0, &|_| false)
            .ok()?
        {
            drives[reading.part.index()] = circuit.coil(reading.part)?.drive(reading.volts);
        }
    }
    Some(drives)
}

/// For a circuit on DC without capacitors or motors.
pub(super) fn of_circuit(circuit: &Circuit, slow: Duration) -> Reached {
    let wiring = circuit.wiring();
    let start: Values = circuit.parts().map(|part| wiring.starts_on(part)).collect();
    let (mut reached, mut seen, mut stack) = (Reached::default(), BTreeSet::new(), vec![start]);
    while let Some(on) = stack.pop() {
        if !seen.insert(on.clone()) {
            continue;
        }
        let Some(drives) = drives(circuit, &on) else {
            reached.has_short = true;
            continue;
        };
        let (mut shown, mut quick, mut timers) = (on.clone(), Vec::new(), Vec::new());
        for part in circuit.parts_with_values() {
            let (kind, own, is_on) = (circuit.kind(part), drives[part.index()], on[part.index()]);
            let drive = wiring
                .winding(part)
                .map_or(own, |it| kind.combine(own, drives[it.index()]));
            match circuit.coil(part) {
                _ if kind == PartKind::Lamp => shown[part.index()] = drive == Drive::On,
                _ if drive == Drive::Hold || (drive == Drive::On) == is_on => {}
                Some(coil) if coil.delay(is_on) < slow => quick.push(part),
                _ => timers.push(part),
            }
        }
        let lasts = quick.is_empty();
        let is_hand = |&part: &PartId| {
            lasts
                && (circuit.kind(part).is_manual()
                    || (wiring.is_selectable(part) && !on[part.index()]))
        };
        let hands = circuit.parts().filter(is_hand).map(|hand| vec![hand]);
        for movers in hands.chain(if lasts { timers } else { quick }.into_iter().powerset()) {
            let mut next = on.clone();
            for part in movers {
                for flipped in wiring.followers(part, |it| on[it.index()]).chain([part]) {
                    next[flipped.index()] ^= true;
                }
            }
            stack.push(next);
        }
        reached.lasting.extend(lasts.then(|| shown.clone()));
        reached.all.insert(shown);
    }
    reached
}

/// `None` if that takes more than `most` steps.
pub(super) fn of_system(
    circuit: &Circuit,
    translation: &Translation,
    mut most: usize,
) -> Option<Reached> {
    let system = &translation.system;
    let start: Vec<bool> = system.vars.iter().map(|var| var.start).collect();
    let (mut reached, mut seen, mut stack) = (
        Reached::default(),
        BTreeSet::from([start.clone()]),
        vec![start],
    );
    while let Some(state) = stack.pop() {
        let nodes = system.aig.evaluate(|var| state[var as usize]);
        let is_true = |lit: super::Lit| nodes[lit.node()] != lit.is_negated();
        reached.has_short |= is_true(system.short);
        if is_true(system.halted) {
            continue;
        }
        let lasts = !system.vars.iter().any(|var| is_true(var.urgent));
        let vars = || system.vars.iter().enumerate();
        let may_move = vars().filter(|(_, var)| is_true(var.quick) || (lasts && is_true(var.slow)));
        let (hands, parts): (Vec<_>, Vec<_>) = may_move.partition(|(_, var)| var.is_hand);
        for movers in hands
            .into_iter()
            .map(|hand| vec![hand])
            .chain(parts.into_iter().powerset())
        {
            most = most.checked_sub(1)?;
            let mut next = state.clone();
            movers.iter().for_each(|&(place, _)| next[place] ^= true);
            stack.extend(seen.insert(next.clone()).then_some(next));
        }
        let shown: Values = circuit
            .parts()
            .map(|part| is_true(translation.value(part)))
            .collect();
        reached.lasting.extend(lasts.then(|| shown.clone()));
        reached.all.insert(shown);
    }
    Some(reached)
}

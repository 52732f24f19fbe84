//! The circuit with its clock taken away: any pending part may be the next to move.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fsm_check::Pack;
use fsm_core::{Automaton, Sink};
use itertools::Itertools;

use super::charge::{Charges, CornerAnalysis, Region, When};
use super::pieces::Piece;
use crate::compile::Circuit;
use crate::model::{Fault, PartId, PartKind};
use crate::solver::Drive;

/// The subsets of more tied parts than this are too many to search.
const MOST_TIED: usize = 12;

#[derive(Debug)]
pub(super) struct Untimed<'c> {
    pub circuit: &'c Circuit,
    /// Those of the piece that is searched, in order. The others keep their first values.
    pub parts: Vec<PartId>,
    regions: Vec<Region<'c>>,
    /// For each region, its place in [`State::charges`] if it has capacitors.
    slots: Vec<Option<usize>>,
    /// For each load, its region and its place there.
    homes: Vec<Option<(usize, usize)>>,
    /// For each part, the regions in which it has a contact.
    touches: Vec<Vec<usize>>,
    /// Whether the hands wait for the circuit to settle.
    patient: bool,
    /// Some dead heats were left out, so finding nothing proves nothing.
    pub skipped_ties: AtomicBool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
pub(super) struct State {
    /// By part. A lamp has no memory, and stays `false` here.
    pub on: Vec<bool>,
    pub charges: Vec<Charges>,
    /// A supply is shorted, or the solver is past a limit. Nothing follows.
    pub faulty: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Press(PartId),
    Release(PartId),
    /// These pending parts move in one instant.
    Move(Vec<PartId>),
    /// As `Move`, where one of the parts runs free.
    Spin(Vec<PartId>),
    /// The capacitors come to rest.
    Rest,
}

/// Whether a part can move next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Idle,
    /// It may move, but not once the capacitors are at rest.
    Maybe,
    /// It will move unless something comes first.
    Due,
    /// A turning motor or a relay that AC shakes: it may move at any time, or never.
    Free,
}

/// The event cannot happen in this state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Impossible;

impl<'c> Untimed<'c> {
    /// The whole circuit as one piece.
    #[cfg(test)]
    pub fn new(circuit: &'c Circuit, patient: bool) -> Self {
        let (regions, parts) = (Region::all(circuit), circuit.parts().collect());
        Self::of(circuit, Piece { regions, parts }, patient)
    }

    pub fn of(circuit: &'c Circuit, Piece { regions, parts }: Piece<'c>, patient: bool) -> Self {
        let mut homes = vec![None; circuit.parts().len()];
        let mut touches = vec![Vec::new(); homes.len()];
        for (index, region) in regions.iter().enumerate() {
            for (place, load) in region.loads().iter().enumerate() {
                homes[load.index()] = Some((index, place));
            }
            for control in region.controls() {
                touches[control.index()].push(index);
            }
        }
        // A stepper moves the contacts of its positions.
        for &part in &parts {
            let positions = circuit.positions(part).iter();
            let more = positions.flat_map(|position| &touches[position.index()]);
            let all = more.chain(&touches[part.index()]).copied();
            touches[part.index()] = all.sorted_unstable().dedup().collect();
        }
        let mut slots = 0..;
        Self {
            circuit,
            slots: regions
                .iter()
                .map(|region| region.has_capacitors().then(|| slots.next()).flatten())
                .collect(),
            parts,
            regions,
            homes,
            touches,
            patient,
            skipped_ties: AtomicBool::new(false),
        }
    }

    fn analyse(&self, state: &State, region: usize) -> Result<CornerAnalysis, Fault> {
        let banks = self.slots[region].map_or(&[][..], |slot| &state.charges[slot].banks);
        self.regions[region].analyse(&state.on, banks)
    }

    /// What is wrong with a faulty state.
    pub fn faults(&self, state: &State) -> impl Iterator<Item = Fault> {
        (0..self.regions.len()).filter_map(|region| self.analyse(state, region).err())
    }

    /// Which voltages the loads of a region may have before its contacts move again.
    fn when(&self, state: &State, analysis: &CornerAnalysis, region: usize) -> When {
        let at_rest = self.slots[region].is_none_or(|slot| state.charges[slot].at_rest);
        if at_rest && !analysis.ripples() {
            When::AtRest
        } else {
            When::Ever
        }
    }

    fn status_in(&self, state: &State, analysis: &CornerAnalysis, part: PartId) -> Status {
        let (Some((region, load)), Some(coil)) =
            (self.homes[part.index()], self.circuit.coil(part))
        else {
            return Status::Idle;
        };
        let (mut ripples, mut when) = (analysis.ripples(), self.when(state, analysis, region));
        let winding = self.circuit.wiring().winding(part);
        let second = winding.and_then(|winding| self.home_analysis(state, winding));
        if let Some((analysis, _)) = &second {
            (ripples, when) = (ripples || analysis.ripples(), When::Ever);
        }
        let may = |drive, when| match &second {
            None => analysis.may_drive(load, coil, drive, when),
            Some(second) => self
                .joint_drives(part, [(analysis, load), (&second.0, second.1)], when)
                .contains(&drive),
        };
        let shaken = |when| may(Drive::On, when) && may(Drive::Off, when);
        let away = self.mover(state, part);
        let disc = self.circuit.disc(part);
        let has_edges = disc.is_some_and(|disc| disc.until_edge(0).is_some());
        match self.circuit.kind(part) {
            PartKind::Motor if has_edges && may(Drive::On, when) => Status::Free,
            PartKind::Lamp | PartKind::Motor | PartKind::Winding => Status::Idle,
            _ if !may(away, when) => Status::Idle,
            _ if ripples && shaken(when) => Status::Free,
            PartKind::Polar if shaken(When::AtRest) => Status::Free,
            _ if may(away, When::AtRest) => Status::Due,
            _ => Status::Maybe,
        }
    }

    /// Where its two coils may send a relay. Both have the same thresholds.
    fn joint_drives(
        &self,
        relay: PartId,
        coils: [(&CornerAnalysis, usize); 2],
        when: When,
    ) -> Vec<Drive> {
        let [first, second] = coils.map(|(analysis, load)| {
            let may = move |&drive: &Drive| {
                (self.circuit.coil(relay))
                    .is_some_and(|coil| analysis.may_drive(load, coil, drive, when))
            };
            [Drive::Off, Drive::Hold, Drive::On].into_iter().filter(may)
        });
        let pairs = first.cartesian_product(second);
        pairs
            .map(|(first, second)| self.circuit.kind(relay).combine(first, second))
            .collect()
    }

    fn home_analysis(&self, state: &State, part: PartId) -> Option<(CornerAnalysis, usize)> {
        let (region, load) = self.homes[part.index()].filter(|_| !state.faulty)?;
        Some((self.analyse(state, region).ok()?, load))
    }

    pub fn status(&self, state: &State, part: PartId) -> Status {
        (self.home_analysis(state, part)).map_or(Status::Idle, |(analysis, _)| {
            self.status_in(state, &analysis, part)
        })
    }

    /// The parts that can move next, in order.
    pub fn pending(&self, state: &State) -> Vec<(PartId, Status)> {
        let mut pending = Vec::new();
        for (index, region) in self.regions.iter().enumerate() {
            if let Ok(analysis) = self.analyse(state, index) {
                let all = region
                    .loads()
                    .iter()
                    .map(|&part| (part, self.status_in(state, &analysis, part)));
                pending.extend(all.filter(|&(_, status)| status != Status::Idle));
            }
        }
        pending.sort_unstable_by_key(|&(part, _)| part);
        pending
    }

    /// The parts that are sure to move after their own delay, with that delay. One that waits for
    /// a capacitor or for the other half-cycle is not among them.
    pub fn timers(&self, state: &State) -> Vec<(PartId, Duration)> {
        let timer = |(part, status): (PartId, Status)| {
            let ((analysis, load), coil) = self
                .home_analysis(state, part)
                .zip(self.circuit.coil(part))?;
            let away = self.mover(state, part);
            let is_sure = status == Status::Due
                && match self.circuit.wiring().winding(part) {
                    None => analysis.must_drive(load, coil, away),
                    Some(winding) => {
                        let second = self.home_analysis(state, winding)?;
                        let coils = [(&analysis, load), (&second.0, second.1)];
                        self.joint_drives(part, coils, When::Ever)
                            .iter()
                            .all(|&drive| drive == away)
                    }
                };
            is_sure.then(|| (part, coil.delay(state.on[part.index()])))
        };
        self.pending(state).into_iter().filter_map(timer).collect()
    }

    /// Whether the part can be off, and whether it can be on, while the state lasts.
    ///
    /// Only a lamp can be both: as a capacitor charges, or on AC with a half-cycle of `slow` or more.
    /// On quicker AC it counts as lit if some half-cycle lights it.
    pub fn values(&self, state: &State, part: PartId, slow: Duration) -> [bool; 2] {
        let lamp = self.homes[part.index()]
            .zip(self.circuit.coil(part))
            .filter(|_| self.circuit.kind(part) == PartKind::Lamp);
        let lamp = lamp.and_then(|((region, load), coil)| {
            let analysis = self.analyse(state, region).ok()?;
            let when = self.when(state, &analysis, region);
            let half_cycle = self.regions[region].longest_half_cycle();
            let dark = if half_cycle.is_some_and(|nanos| Duration::from_nanos(nanos) >= slow) {
                analysis.may_drive(load, coil, Drive::Off, when)
            } else {
                analysis.may_keep(load, coil, Drive::Off, when)
            };
            Some([dark, analysis.may_drive(load, coil, Drive::On, when)])
        });
        let on = state.on[part.index()];
        lamp.unwrap_or([!on, on])
    }

    /// All that can happen next. A dead heat is listed only if no order of single moves has its effect.
    pub fn events(&self, state: &State) -> Vec<Event> {
        if state.faulty {
            return Vec::new();
        }
        let pending = self.pending(state);
        let together = |set: &mut dyn Iterator<Item = usize>| {
            let (parts, statuses): (Vec<_>, Vec<_>) = set.map(|index| pending[index]).unzip();
            if statuses.contains(&Status::Free) {
                Event::Spin(parts)
            } else {
                Event::Move(parts)
            }
        };
        let alone = (0..pending.len()).map(|index| together(&mut (index..=index)));
        let ties = self.ties(state, &pending).into_iter();
        let mut events: Vec<Event> = alone
            .chain(ties.map(|tie| together(&mut tie.into_iter())))
            .collect();
        if state.charges.iter().any(|charges| !charges.at_rest) {
            events.push(Event::Rest);
        }
        if !self.patient || events.iter().all(|event| matches!(event, Event::Spin(_))) {
            let is_manual = |&part: &PartId| self.can_be_worked(state, part);
            let hands = self.parts.iter().copied().filter(is_manual);
            events.extend(hands.map(|part| match state.on[part.index()] {
                true => Event::Release(part),
                false => Event::Press(part),
            }));
        }
        events
    }

    /// Whether a hand can move the part: a button, a switch, or a position that is not taken.
    fn can_be_worked(&self, state: &State, part: PartId) -> bool {
        self.circuit.kind(part).is_manual()
            || (self.circuit.wiring().is_selectable(part) && !state.on[part.index()])
    }

    /// The sets of pending parts in which each one, moving first, would disturb another.
    fn ties(&self, state: &State, pending: &[(PartId, Status)]) -> Vec<Vec<usize>> {
        if pending.len() < 2 {
            return Vec::new();
        }
        let victims: Vec<Vec<usize>> = (0..pending.len())
            .map(|first| self.victims(state, pending, first))
            .collect();
        let is_tied =
            |set: &[usize], index: usize| victims[index].iter().any(|victim| set.contains(victim));
        let mut tied: Vec<usize> = (0..pending.len()).collect();
        while let Some(loose) = tied.iter().position(|&index| !is_tied(&tied, index)) {
            tied.remove(loose);
        }
        if tied.len() > MOST_TIED {
            self.skipped_ties.store(true, Ordering::Relaxed);
            return vec![tied];
        }
        let mut subsets = vec![Vec::new()];
        for index in tied {
            let with = subsets.iter().map(|set| [&set[..], &[index]].concat());
            subsets.extend(with.collect::<Vec<_>>());
        }
        subsets.retain(|set| !set.is_empty() && set.iter().all(|&index| is_tied(set, index)));
        subsets
    }

    /// The other pending parts that a move of the one at `first` would disturb.
    fn victims(&self, state: &State, pending: &[(PartId, Status)], first: usize) -> Vec<usize> {
        let mover = pending[first].0;
        let touched = &self.touches[mover.index()];
        if touched.is_empty() {
            return Vec::new();
        }
        let mut after = state.clone();
        self.narrow(&mut after, mover);
        let before = after.clone();
        self.flip(&mut after, &[mover]);
        let kept = |(new, old): (&Charges, &Charges)| {
            std::iter::zip(&new.banks, &old.banks).all(|(new, &old)| new.contains(old))
        };
        let upsets_all = after.faulty || !after.charges.iter().zip(&before.charges).all(kept);
        let analyses: Vec<_> = touched
            .iter()
            .map(|&region| self.analyse(&after, region))
            .collect();
        let disturbed = |part: PartId| {
            if self.circuit.kind(part).has_two_coils() {
                return self.status(&after, part) == Status::Idle;
            }
            let (Some((region, load)), Some(coil)) =
                (self.homes[part.index()], self.circuit.coil(part))
            else {
                return false;
            };
            let Ok(Ok(new)) = touched.binary_search(&region).map(|at| &analyses[at]) else {
                return false;
            };
            // The move of a part that is driven only at some charges narrows their intervals. The
            // two moves then commute only if its voltage stays the same.
            let narrows_otherwise = || {
                self.slots[region].is_some()
                    && !new.must_drive(load, coil, self.mover(&after, part))
                    && !self
                        .analyse(&before, region)
                        .is_ok_and(|old| old.reads_as(new, load))
            };
            self.status_in(&after, new, part) == Status::Idle || narrows_otherwise()
        };
        (0..pending.len())
            .filter(|&other| other != first && (upsets_all || disturbed(pending[other].0)))
            .collect()
    }

    /// The drive that moves the part from where it is.
    fn mover(&self, state: &State, part: PartId) -> Drive {
        let turns = self.circuit.kind(part) == PartKind::Motor;
        if turns || !state.on[part.index()] {
            Drive::On
        } else {
            Drive::Off
        }
    }

    fn narrow(&self, state: &mut State, part: PartId) {
        let drive = self.mover(state, part);
        // Either of two coils may have moved the relay, so its move tells nothing of their charges.
        if let Some((region, load)) = self.homes[part.index()]
            && let Some(slot) = self.slots[region]
            && !self.circuit.kind(part).has_two_coils()
        {
            let narrowed =
                self.regions[region].narrow(&state.on, &mut state.charges[slot], load, drive);
            state.faulty |= narrowed.is_err();
        }
    }

    fn flip(&self, state: &mut State, parts: &[PartId]) {
        let mut touched = Vec::new();
        for &part in parts {
            let followers =
                (self.circuit.wiring()).followers(part, |other| state.on[other.index()]);
            for part in followers.chain([part]) {
                state.on[part.index()] ^= true;
                touched.extend(&self.touches[part.index()]);
            }
        }
        touched.sort_unstable();
        touched.dedup();
        self.relax(state, touched);
    }

    fn relax(&self, state: &mut State, regions: impl IntoIterator<Item = usize>) {
        for region in regions {
            state.faulty |= match self.slots[region] {
                Some(slot) => self.regions[region]
                    .relax(&state.on, &mut state.charges[slot])
                    .is_err(),
                None => self.analyse(state, region).is_err(),
            };
        }
    }
}

impl Automaton for Untimed<'_> {
    type State = State;
    type Event<'e> = Event;
    /// A counter that has picked up.
    type Output = PartId;
    type Rejection = Impossible;

    fn initial(&self, _: &mut impl Sink<PartId>) -> State {
        let starts_on = |part| self.circuit.wiring().starts_on(part);
        let charged = self.regions.iter().filter(|region| region.has_capacitors());
        let mut state = State {
            on: self.circuit.parts().map(starts_on).collect(),
            charges: charged.map(Region::at_power_on).collect(),
            faulty: false,
        };
        self.relax(&mut state, 0..self.regions.len());
        state
    }

    fn step(
        &self,
        state: &mut State,
        event: &Event,
        out: &mut impl Sink<PartId>,
    ) -> Result<(), Impossible> {
        let possible = match event {
            Event::Press(part) | Event::Release(part) => {
                let held = matches!(event, Event::Release(_));
                self.can_be_worked(state, *part) && state.on[part.index()] == held
            }
            Event::Move(parts) | Event::Spin(parts) => parts
                .iter()
                .all(|&part| self.status(state, part) != Status::Idle),
            Event::Rest => state.charges.iter().any(|charges| !charges.at_rest),
        };
        if state.faulty || !possible {
            return Err(Impossible);
        }
        match event {
            Event::Press(part) | Event::Release(part) => self.flip(state, &[*part]),
            Event::Move(parts) | Event::Spin(parts) => {
                for &part in parts {
                    self.narrow(state, part);
                    if self.circuit.kind(part) == PartKind::Counter && !state.on[part.index()] {
                        out.emit(part);
                    }
                }
                self.flip(state, parts);
            }
            Event::Rest => {
                let charged = self.regions.iter().filter(|region| region.has_capacitors());
                for (region, charges) in charged.zip(&mut state.charges) {
                    state.faulty |= !charges.at_rest && region.rest(&state.on, charges).is_err();
                }
            }
        }
        Ok(())
    }
}

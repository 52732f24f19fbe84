//! One delta cycle of a run: parts move, and then the blocks with their contacts are solved again.
//! No time passes in it.

use std::ops::Range;

use super::large_block::FEWEST_BRANCHES;
use super::{Armature, Change, Charge, CycleDetector, Rotor, State};
use crate::compile::{BlockId, Circuit, Layout};
use crate::model::{PartId, PartKind, Value};
use crate::solver::{Drive, DynamicPartition, Shape, Transient, Unsolved, set_bit};

pub(super) struct DeltaCycle<'a> {
    circuit: &'a Circuit,
    layout: &'a Layout,
    state: &'a mut State,
    out: &'a mut dyn FnMut(Change),
}

impl<'a> DeltaCycle<'a> {
    #[inline]
    pub fn new(circuit: &'a Circuit, state: &'a mut State, out: &'a mut dyn FnMut(Change)) -> Self {
        Self {
            circuit,
            layout: circuit.layout(),
            state,
            out,
        }
    }

    pub fn power_on(mut self) {
        self.circuit
            .regions()
            .for_each(|block| self.mark_stale(block));
        for &part in &self.layout.starting_on {
            self.flip(part);
            // So that a coil without current is news, and starts the timer.
            if self.layout.parts[part.index()].kind != PartKind::Motor {
                self.state.armatures[part.index()].drive = Drive::Hold;
            }
        }
        for (slot, &counter) in self.layout.counters.iter().enumerate() {
            let count = self.circuit.wiring().parts[counter.index()].starts_at as u64;
            if count > 0 {
                self.state.counts[slot] = count;
                self.emit(counter, Value::Count(count));
            }
        }
        self.solve_stale();
    }

    pub fn work_by_hand(mut self, part: PartId, on: bool) {
        if self.state.is_on(part) != on {
            self.flip(part);
            self.solve_stale();
        }
    }

    /// Turns a selector to this position.
    pub fn select(mut self, position: PartId) {
        if !self.state.is_on(position) {
            self.flip_followers(position, false);
            self.work_by_hand(position, true);
        }
    }

    /// A disc is turned on to its next edge; one without edges stays as it is.
    pub fn force(mut self, part: PartId, on: bool) {
        let wiring = self.circuit.wiring();
        // A stepper that is put back takes its wiper along.
        let positions = wiring.positions(part);
        if self.state.is_on(part) != on
            && on != wiring.parts[part.index()].advances_when
            && let Some(at) = positions
                .iter()
                .position(|&position| self.state.is_on(position))
        {
            self.flip(positions[at]);
            self.flip(positions[(at + positions.len() - 1) % positions.len()]);
        }
        if let Some(disc) = self.circuit.disc(part)
            && self.state.is_on(part) != on
        {
            let rotor = &mut self.state.rotors[self.layout.parts[part.index()].slot as usize];
            let Some(wait) = disc.until_edge(rotor.phase) else {
                return;
            };
            rotor.phase = (rotor.phase + wait) % disc.period;
        }
        self.work_by_hand(part, on);
    }

    pub fn zero(mut self, counter: PartId) {
        let slot = self.layout.parts[counter.index()].slot as usize;
        if std::mem::take(&mut self.state.counts[slot]) != 0 {
            self.emit(counter, Value::Count(0));
        }
    }

    /// All timers that are due fire before anything is solved.
    pub fn fire_timers(mut self) {
        let parts = self.layout.parts.len() as u32;
        while let Some(slot) = self.state.timers.pop_due(self.state.now) {
            self.state.work += 1;
            if slot >= parts {
                self.mark_stale(BlockId(slot - parts));
                continue;
            }
            self.flip(PartId(slot));
            match self.layout.parts[slot as usize].kind {
                PartKind::Motor => self.turn(PartId(slot), Drive::On),
                PartKind::Stepper => self.flip_followers(PartId(slot), true),
                _ => {}
            }
        }
        self.solve_stale();
    }

    #[inline]
    fn emit(&mut self, part: PartId, value: Value) {
        (self.out)(Change {
            nanos: self.state.now,
            part,
            value,
        });
    }

    #[inline]
    fn mark_stale(&mut self, block: BlockId) {
        if !std::mem::replace(&mut self.state.flags[block.index()].stale, true) {
            self.state.stale.push(block);
        }
    }

    #[inline(always)]
    fn flip(&mut self, part: PartId) {
        let layout = self.layout;
        let entry = &layout.parts[part.index()];
        let on = !self.state.is_on(part);
        self.state.armatures[part.index()].on = on;
        for target in &layout.fanout[entry.fanout.start as usize..entry.fanout.end as usize] {
            self.state.settings[target.bit as usize / 64] ^= 1 << (target.bit % 64);
            self.mark_stale(target.block);
        }
        if entry.kind != PartKind::Counter {
            self.emit(part, on.into());
        } else if on {
            self.state.counts[entry.slot as usize] += 1;
            self.emit(part, Value::Count(self.state.counts[entry.slot as usize]));
        }
    }

    #[inline(never)]
    fn flip_followers(&mut self, part: PartId, has_flipped: bool) {
        let state = &*self.state;
        let was_on = |other| state.is_on(other) ^ (has_flipped && other == part);
        for position in self.circuit.wiring().followers(part, was_on) {
            self.flip(position);
        }
    }

    #[inline]
    fn solve_stale(&mut self) {
        let mut done = 0;
        while let Some(&block) = self.state.stale.get(done) {
            done += 1;
            self.state.flags[block.index()].stale = false;
            let solved = if self.is_active(block) {
                self.solve(block)
            } else {
                Ok(None)
            };
            let slot = (self.layout.parts.len() + block.index()) as u32;
            let was_timed = std::mem::replace(
                &mut self.state.flags[block.index()].timed,
                matches!(solved, Ok(Some(_))),
            );
            match solved {
                Ok(Some(due)) => self.state.timers.set(slot, due, None),
                Ok(None) if was_timed => self.state.timers.cancel(slot),
                Ok(None) => {}
                Err(unsolved) => {
                    self.state.fault = Some(Box::new(self.circuit.fault(block, &unsolved)));
                    break;
                }
            }
        }
        self.state.stale.clear();
        if !self.state.coupled.is_empty() {
            self.time_coupled();
        }
    }

    /// Waits until both coils are solved, so that a change from one to the other restarts no timer.
    #[inline(never)]
    fn time_coupled(&mut self) {
        let state = &mut *self.state;
        while let Some(relay) = state.coupled.pop() {
            let drive = state.goal(self.circuit, relay);
            let goal = drive == Drive::On;
            if drive == Drive::Hold || goal == state.is_on(relay) {
                state.timers.cancel(relay.0);
            } else if state.deadline(relay).is_none() {
                let delay = self.layout.parts[relay.index()].delays[usize::from(goal)];
                state.timers.set(relay.0, state.now + delay, None);
            }
        }
    }

    /// A block is solved while the gates above it are closed and its own is not.
    #[inline]
    fn is_active(&mut self, block: BlockId) -> bool {
        let Layout {
            blocks, details, ..
        } = self.layout;
        let is_closed = |block: BlockId| {
            details[block.index()]
                .gate
                .iter()
                .all(|&(part, on)| self.state.is_on(part) == on)
        };
        let parent = |block: &BlockId| blocks[block.index()].parent;
        let reached = std::iter::successors(parent(&block), parent).all(is_closed);
        if !blocks[block.index()].has_gate {
            return reached;
        }
        let (detail, split) = (&details[block.index()], reached && is_closed(block));
        // The children take over when the gate closes, and give up their timers when it opens.
        if std::mem::replace(&mut self.state.flags[block.index()].split, split) != split {
            self.state
                .add_effort(block, detail.children.len() as u64 / 4);
            // A partition misses what happens while its block is not active.
            self.state.large_blocks.remove(&block);
            for child in detail.children.clone().map(BlockId) {
                self.state.large_blocks.remove(&child);
                self.mark_stale(child);
            }
        }
        reached && !split
    }

    /// Drives the block's loads, and says when it must be solved again.
    #[inline]
    fn solve(&mut self, block: BlockId) -> Result<Option<u64>, Unsolved> {
        let layout = self.layout;
        let shape = layout.shape(block);
        let (loads, capacitors) = layout.members(block);
        let start = layout.blocks[block.index()].setting as usize;
        let words = start..start + shape.setting_words();
        let now = self.state.now;

        let mut reversal = u64::MAX;
        if shape.clocks > 0 {
            for (bit, &clock) in layout.details[block.index()].clocks.iter().enumerate() {
                let half_period = layout.half_periods[clock as usize];
                let halves = now / half_period;
                set_bit(&mut self.state.settings[start..], bit, halves % 2 == 1);
                reversal = reversal.min((halves + 1) * half_period);
            }
        }
        if shape.branches.len() >= FEWEST_BRANCHES
            && let Some(due) = self.solve_by_pieces(block, words.clone(), reversal)
        {
            return Ok(due);
        }
        self.state.add_effort(block, shape.effort());
        if capacitors.is_empty() {
            let model = shape.static_model(&self.state.settings[words])?;
            for (&load, &drive) in loads.iter().zip(&model.drives) {
                self.drive(load, drive);
            }
            return Ok(self.await_reversal(model.feels_ac, reversal));
        }

        let state = &mut *self.state;
        let slots = capacitors
            .iter()
            .map(|part| layout.parts[part.index()].slot);
        let mut storage = Storage {
            charges: &mut state.charges,
            cycles: &mut state.cycles,
            now,
        };
        storage.solve(shape, &state.settings[words], slots, &mut state.transient)?;
        state.add_effort(block, state.transient.effort);
        for (index, &load) in loads.iter().enumerate() {
            self.drive(load, self.state.transient.drives[index]);
        }
        let Transient { next, feels_ac, .. } = self.state.transient;
        Ok(self.next_wake(next.map(|next| now + next), feels_ac, reversal))
    }

    /// As `solve`, for a large block. Gives `None` if the block is to be solved whole, as it is on
    /// a fault, so that the fault is told in the block's own terms.
    #[inline(never)]
    fn solve_by_pieces(
        &mut self,
        block: BlockId,
        words: Range<usize>,
        reversal: u64,
    ) -> Option<Option<u64>> {
        let (layout, state) = (self.layout, &mut *self.state);
        let (shape, (loads, capacitors)) = (layout.shape(block), layout.members(block));
        let (setting, now) = (&state.settings[words], state.now);
        let large = state.large_blocks.entry(block).or_default();
        if large.take_paused() {
            return None;
        }
        let slot = |capacitor: usize| layout.parts[capacitors[capacitor].index()].slot;
        let mut storage = Storage {
            charges: &mut state.charges,
            cycles: &mut state.cycles,
            now,
        };
        let partition = large.partition.get_or_insert_with(|| {
            let charges: Vec<_> = (0..capacitors.len())
                .map(|capacitor| storage.volts(slot(capacitor)))
                .collect();
            DynamicPartition::new(shape, setting, &charges)
        });
        let mut effort = 0;
        let solved = partition.solve(
            shape,
            setting,
            now,
            &mut state.transient,
            &mut |piece, setting, members, transient| {
                storage.solve(piece, setting, members.iter().copied().map(slot), transient)?;
                effort += transient.effort;
                Ok(())
            },
        );
        let Ok(solved) = solved else {
            large.partition = None;
            return None;
        };
        large.count(solved.steps, shape.branches.len());
        state.add_effort(block, effort + solved.steps as u64 / 64);
        for (load, drive) in solved.drives {
            self.drive(loads[load], drive);
        }
        Some(self.next_wake(solved.due, solved.feels_ac, reversal))
    }

    /// The earlier of a crossing of a threshold and a reversal that matters.
    #[inline]
    fn next_wake(&mut self, crossing: Option<u64>, feels_ac: bool, reversal: u64) -> Option<u64> {
        self.state.cycles.limit(crossing.unwrap_or(u64::MAX));
        crossing
            .into_iter()
            .chain(self.await_reversal(feels_ac, reversal))
            .min()
    }

    #[inline]
    fn await_reversal(&mut self, feels_ac: bool, reversal: u64) -> Option<u64> {
        if feels_ac {
            self.state.cycles.reversal = reversal;
        }
        feels_ac.then_some(reversal)
    }

    #[inline(always)]
    fn drive(&mut self, load: PartId, drive: Drive) {
        if self.state.armatures[load.index()].drive != drive {
            self.redrive(load, drive);
        }
    }

    fn redrive(&mut self, load: PartId, drive: Drive) {
        use PartKind::{Lamp, Latch, Motor, TwoCoil, Winding};
        let entry = &self.layout.parts[load.index()];
        if matches!(entry.kind, Motor | Lamp | TwoCoil | Latch | Winding) {
            return self.redrive_untimed(load, drive);
        }
        let armature = &mut self.state.armatures[load.index()];
        armature.drive = drive;
        let goal = drive == Drive::On;
        if drive != Drive::Hold && goal != armature.on {
            self.state.timers.set(
                load.0,
                self.state.now + entry.delays[usize::from(goal)],
                entry.lanes[usize::from(goal)],
            );
        } else {
            self.state.timers.cancel(load.0);
        }
    }

    /// Drives a load whose own coil sets no timer.
    #[inline(never)]
    fn redrive_untimed(&mut self, load: PartId, drive: Drive) {
        match self.layout.parts[load.index()].kind {
            PartKind::Motor => {
                self.state.cycles.limit(0);
                self.turn(load, drive);
            }
            PartKind::Lamp => {
                let on = drive == Drive::On;
                self.state.armatures[load.index()] = Armature { on, drive };
                self.emit(load, on.into());
            }
            _ => {
                self.state.armatures[load.index()].drive = drive;
                (self.state.coupled).push(self.circuit.whole(load).unwrap_or(load));
            }
        }
    }

    /// Notes where a motor's disc is, and lets it turn on to its next edge or stop.
    fn turn(&mut self, motor: PartId, drive: Drive) {
        let state = &mut *self.state;
        let (Some(phase), Some(disc)) =
            (state.phase(self.circuit, motor), self.circuit.disc(motor))
        else {
            return;
        };
        state.rotors[self.layout.parts[motor.index()].slot as usize] = Rotor {
            phase,
            since: state.now,
        };
        state.armatures[motor.index()].drive = drive;
        match disc.until_edge(phase).filter(|_| drive == Drive::On) {
            Some(wait) => state.timers.set(motor.0, state.now + wait, None),
            None => state.timers.cancel(motor.0),
        }
    }
}

/// The capacitors of a run, at the time `now`.
struct Storage<'a> {
    charges: &'a mut [Charge],
    cycles: &'a mut CycleDetector,
    now: u64,
}

impl Storage<'_> {
    #[inline]
    fn volts(&self, slot: u32) -> f64 {
        let charge = &self.charges[slot as usize];
        charge.waveform.at(self.now - charge.since)
    }

    /// Diodes, and the loads near them, can chatter on rounding errors. So while a capacitor is solved
    /// more than 20,000 times a second, their hysteresis doubles, up to 2¹⁴ times the tolerance.
    fn hysteresis(&mut self, slot: u32) -> u32 {
        const LEAK_NANOS: u64 = 50_000;
        const BURST: u32 = 512;
        const PER_DOUBLING: u32 = 32;
        let charge = &mut self.charges[slot as usize];
        let leaked = u32::try_from((self.now - charge.since) / LEAK_NANOS).unwrap_or(u32::MAX);
        charge.chatter = (charge.chatter + 1)
            .saturating_sub(leaked)
            .min(BURST + 14 * PER_DOUBLING);
        charge.chatter.saturating_sub(BURST) / PER_DOUBLING
    }

    /// Solves a shape whose capacitors are in `slots`, and sets them on their new waveforms.
    #[inline]
    fn solve(
        &mut self,
        shape: &Shape,
        setting: &[u64],
        slots: impl Iterator<Item = u32> + Clone,
        transient: &mut Transient,
    ) -> Result<(), Unsolved> {
        transient.charges.clear();
        transient
            .charges
            .extend(slots.clone().map(|slot| self.volts(slot)));
        let first = slots.clone().next().filter(|_| !shape.diodes().is_empty());
        transient.hysteresis = first.map_or(0, |slot| self.hysteresis(slot));
        shape.solve(setting, transient)?;
        for (slot, waveform) in slots.zip(&mut transient.waveforms) {
            let charge = &mut self.charges[slot as usize];
            if self.cycles.horizon.is_some()
                && !charge.waveform.continues_as(
                    self.now - charge.since,
                    waveform,
                    shape.volts_noise(),
                )
            {
                self.cycles.limit(0);
            }
            std::mem::swap(&mut charge.waveform, waveform);
            charge.since = self.now;
        }
        Ok(())
    }
}

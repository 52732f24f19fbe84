//! Skips the cycles of AC in which a circuit only repeats itself.
//!
//! One trial cycle is run in full. Suppose that every part is then back where it was, each timer is
//! either untouched or one cycle later, and every capacitor is still on its old waveform. Then each
//! further cycle goes the same way, until an untouched timer fires or a capacitor reaches a threshold.

use super::{Armature, Change, DeltaCycle, State};
use crate::compile::Circuit;
use crate::model::PartId;

/// A cycle with more events than this is left to plain steps, which the limit on events can stop.
const MOST_EVENTS: u64 = 10_000;

/// What the engine records to tell whether a cycle repeats.
#[derive(Clone, Debug, Default)]
pub(super) struct CycleDetector {
    /// The latest reversal that some block has waited for.
    pub reversal: u64,
    /// `Some` during a trial cycle: the first time at which a capacitor would change a drive or a
    /// diode in any setting met. It is 0 once a capacitor or a motor has left its old path.
    pub horizon: Option<u64>,
    /// The next trial waits for this count of events, so that snapshots take a small share of the time.
    next_trial: u64,
    before: Snapshot,
}

impl CycleDetector {
    #[inline]
    pub fn limit(&mut self, time: u64) {
        self.horizon = self.horizon.map(|horizon| horizon.min(time));
    }
}

#[derive(Debug, Default)]
struct Snapshot {
    armatures: Vec<Armature>,
    counts: Vec<u64>,
    timers: Vec<(u64, u32)>,
}

/// A snapshot is scratch space, and no part of the state that holds it.
impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl State {
    /// The length of a cycle, if one is worth trying before `until`.
    #[inline]
    pub(super) fn cycle_to_try(&self, circuit: &Circuit, until: u64) -> Option<u64> {
        let promising = |&cycle: &u64| {
            self.cycles.reversal > self.now
                && until - self.now >= 2 * cycle
                && self.work >= self.cycles.next_trial
        };
        circuit.layout().cycle.filter(promising)
    }

    /// Runs one cycle, and then skips as many repeats of it as fit before `until`.
    pub(super) fn fast_forward(
        &mut self,
        circuit: &Circuit,
        cycle: u64,
        until: u64,
        out: &mut dyn FnMut(Change),
    ) {
        let before = &mut self.cycles.before;
        before.armatures.clone_from(&self.armatures);
        before.counts.clone_from(&self.counts);
        before.timers.clear();
        before.timers.extend(self.timers.all());
        self.cycles.next_trial = self.work + self.armatures.len() as u64 / 16;
        self.cycles.horizon = Some(u64::MAX);

        let (end, most_work) = (self.now + cycle, self.work + MOST_EVENTS);
        while let Some(due) = self.due().filter(|&due| due <= end) {
            self.now = due;
            DeltaCycle::new(circuit, self, out).fire_timers();
            if self.fault.is_some() || self.work > most_work {
                self.cycles.horizon = None;
                return;
            }
        }
        self.now = end;

        let horizon = self
            .cycles
            .horizon
            .take()
            // A block's next wake is shifted too, by up to a cycle past the last one skipped.
            .map(|crossing| crossing.saturating_sub(cycle).min(until + 1))
            .and_then(|horizon| self.repeats_until(circuit, cycle, horizon));
        let skipped = horizon.map_or(0, |horizon| horizon.saturating_sub(end + 1) / cycle * cycle);
        if skipped > 0 {
            self.now += skipped;
            self.cycles.reversal += skipped;
            for &(due, slot) in &self.cycles.before.timers {
                if self.timers.due(slot) != Some(due) {
                    self.timers.set(slot, due + cycle + skipped, None);
                }
            }
        }
    }

    /// If the cycle just run will repeat, the time before which it does.
    fn repeats_until(&self, circuit: &Circuit, cycle: u64, horizon: u64) -> Option<u64> {
        let before = &self.cycles.before;
        if before.armatures != self.armatures
            || before.counts != self.counts
            || before.timers.len() != self.timers.all().count()
        {
            return None;
        }
        let keeps_step = |slot: u32| {
            slot as usize >= self.armatures.len()
                || circuit
                    .disc(PartId(slot))
                    .is_none_or(|disc| disc.repeats_after(cycle))
        };
        before
            .timers
            .iter()
            .try_fold(horizon, |horizon, &(due, slot)| {
                match self.timers.due(slot)? {
                    same if same == due => Some(horizon.min(due)),
                    later => (later == due + cycle && keeps_step(slot)).then_some(horizon),
                }
            })
    }
}

//! The timed automaton of a circuit.

mod delta_cycle;
mod error;
mod event;
mod fast_forward;
mod large_block;
mod limit;
mod recorder;
mod simulation;
mod timers;
mod trace;
mod until;

use std::time::Duration;

use delta_cycle::DeltaCycle;
pub use error::{RunError, ScriptError, Unmet};
pub use event::{Change, Event, Rejection};
use fast_forward::CycleDetector;
use fsm_core::{Automaton, Sink};
use hashbrown::HashMap;
use large_block::LargeBlock;
pub use recorder::Recorder;
pub use simulation::Simulation;
use timers::Timers;
pub use trace::Trace;

use crate::compile::{BlockId, Circuit};
use crate::model::{Fault, LONGEST_TIME, PartId, PartKind};
use crate::solver::{Drive, ExponentialSum, Transient};

/// All that changes while a [`Circuit`] runs. Its size does not depend on the length of the run.
///
/// A [`Simulation`](crate::Simulation) reads more from it, as it knows the circuit too.
#[derive(Clone, Debug)]
pub struct State {
    /// In nanoseconds.
    pub(crate) now: u64,
    armatures: Vec<Armature>,
    counts: Vec<u64>,
    rotors: Vec<Rotor>,
    charges: Vec<Charge>,
    /// The settings of all blocks, end to end.
    settings: Vec<u64>,
    flags: Vec<BlockFlags>,
    /// A slot for each part, and then one for each block.
    timers: Timers,
    fault: Option<Box<Fault>>,
    /// The events so far. One in a large block counts for several.
    pub(crate) work: u64,
    /// How much of `work` is for solving, and the last block that added to that.
    solving: (u64, BlockId),
    /// The blocks to solve in the present instant.
    stale: Vec<BlockId>,
    /// The relays with two coils, one of which has a new drive in the present instant.
    coupled: Vec<PartId>,
    large_blocks: HashMap<BlockId, LargeBlock>,
    transient: Transient,
    cycles: CycleDetector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Armature {
    on: bool,
    drive: Drive,
}

/// A motor's disc was at `phase` at the time `since`.
#[derive(Clone, Copy, Debug)]
struct Rotor {
    phase: u64,
    since: u64,
}

/// A capacitor's voltage has followed `waveform` from the time `since`.
#[derive(Clone, Debug, Default)]
struct Charge {
    waveform: ExponentialSum,
    since: u64,
    /// A leaky bucket that fills while the capacitor is solved very often.
    chatter: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockFlags {
    stale: bool,
    /// The block may have a timer. Most never do, so this saves a look into the queue.
    timed: bool,
    /// Its gate is closed, and its children stand in for it.
    split: bool,
}

impl State {
    /// The time since power came on.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.now)
    }

    /// The time at which something is next due, or `None` if the circuit has settled.
    ///
    /// What is due may show no change, as when a charging capacitor passes a coil's `drop`.
    #[inline]
    pub fn next_due(&self) -> Option<Duration> {
        self.due().map(Duration::from_nanos)
    }

    /// Whether the part is on. For a counter, whether it has picked up.
    ///
    /// # Panics
    ///
    /// May panic on a part of another circuit.
    #[inline]
    pub fn is_on(&self, part: PartId) -> bool {
        self.armatures[part.index()].on
    }

    /// What stopped the run, such as a short.
    #[inline]
    pub fn fault(&self) -> Option<RunError> {
        self.fault.as_deref().cloned().map(RunError::from)
    }

    #[inline]
    pub(crate) fn due(&self) -> Option<u64> {
        self.timers.next_due()
    }

    /// Counts the effort of solving a block against the limit on events.
    #[inline]
    fn add_effort(&mut self, block: BlockId, effort: u64) {
        if effort > 0 {
            self.work += effort;
            self.solving = (self.solving.0 + effort, block);
        }
    }

    /// When the part is due to move.
    pub(crate) fn deadline(&self, part: PartId) -> Option<u64> {
        self.timers.due(part.0)
    }

    /// Where the voltage on the part's own coil sends it. A motor turns while this is `On`.
    pub(crate) fn drive(&self, part: PartId) -> Drive {
        self.armatures[part.index()].drive
    }

    /// Where the part is sent by its coil, or by both of its coils.
    pub(crate) fn goal(&self, circuit: &Circuit, part: PartId) -> Drive {
        let own = self.drive(part);
        (circuit.wiring().winding(part)).map_or(own, |winding| {
            circuit.kind(part).combine(own, self.drive(winding))
        })
    }

    pub(crate) fn count(&self, circuit: &Circuit, part: PartId) -> Option<u64> {
        let entry = &circuit.layout().parts[part.index()];
        (entry.kind == PartKind::Counter).then(|| self.counts[entry.slot as usize])
    }

    #[inline]
    pub(crate) fn charge(&self, circuit: &Circuit, capacitor: PartId) -> f64 {
        let charge = &self.charges[circuit.layout().parts[capacitor.index()].slot as usize];
        charge.waveform.at(self.now - charge.since)
    }

    /// The phase of a motor's disc.
    pub(crate) fn phase(&self, circuit: &Circuit, motor: PartId) -> Option<u64> {
        let period = circuit.disc(motor)?.period;
        let rotor = self.rotors[circuit.layout().parts[motor.index()].slot as usize];
        let turning = self.armatures[motor.index()].drive == Drive::On;
        Some((rotor.phase + if turning { self.now - rotor.since } else { 0 }) % period)
    }

    /// Whether the supplies with this half period are reversed now.
    pub(crate) fn is_reversed(&self, half_period: u64) -> bool {
        self.now / half_period % 2 == 1
    }
}

impl Circuit {
    /// Decides where a polar relay without current, or a motor at rest, has stopped.
    pub(crate) fn force(&self, state: &mut State, part: PartId, on: bool) {
        if state.fault.is_none() {
            DeltaCycle::new(self, state, &mut |_| {}).force(part, on);
        }
    }

    /// Kept out of `step`, whose usual event is the passing of time.
    #[inline(never)]
    fn work_by_hand(
        &self,
        state: &mut State,
        part: PartId,
        on: bool,
        out: &mut dyn FnMut(Change),
    ) -> Result<(), Rejection> {
        let cycle = DeltaCycle::new(self, state, out);
        if self.is_kind(part, PartKind::is_manual) {
            cycle.work_by_hand(part, on);
        } else if on && self.wiring().is_selectable(part) {
            cycle.select(part);
        } else {
            return Err(Rejection::NotManual(part));
        }
        Ok(())
    }

    fn is_kind(&self, part: PartId, test: impl Fn(PartKind) -> bool) -> bool {
        self.layout()
            .parts
            .get(part.index())
            .is_some_and(|entry| test(entry.kind))
    }
}

/// Power comes on in the initial state. A short is a state, in which every event is rejected.
/// A state is final when nothing is due.
impl Automaton for Circuit {
    type State = State;
    type Event<'e> = Event;
    type Output = Change;
    type Rejection = Rejection;

    fn initial(&self, out: &mut impl Sink<Change>) -> State {
        let layout = self.layout();
        let at_rest = Armature {
            on: false,
            drive: Drive::Off,
        };
        let rotor = |&motor: &PartId| Rotor {
            phase: self.disc(motor).map_or(0, |disc| disc.start_phase()),
            since: 0,
        };
        let charge = |capacitor: &PartId| Charge {
            waveform: ExponentialSum::constant(self.wiring().parts[capacitor.index()].starts_at),
            ..Charge::default()
        };
        let mut state = State {
            now: 0,
            armatures: vec![at_rest; layout.parts.len()],
            counts: vec![0; layout.counters.len()],
            rotors: layout.motors.iter().map(rotor).collect(),
            charges: layout.capacitors.iter().map(charge).collect(),
            settings: vec![0; layout.setting_words],
            flags: vec![BlockFlags::default(); layout.blocks.len()],
            timers: Timers::new(layout.parts.len() + layout.blocks.len()),
            fault: None,
            work: 0,
            solving: (0, BlockId(0)),
            large_blocks: HashMap::new(),
            stale: Vec::new(),
            coupled: Vec::new(),
            transient: Transient::default(),
            cycles: CycleDetector::default(),
        };
        DeltaCycle::new(self, &mut state, &mut |change| out.emit(change)).power_on();
        state
    }

    #[inline]
    fn step(
        &self,
        state: &mut State,
        event: &Event,
        out: &mut impl Sink<Change>,
    ) -> Result<(), Rejection> {
        if state.fault.is_some() {
            return Err(Rejection::Stopped);
        }
        let out = &mut |change| out.emit(change);
        match *event {
            Event::Press(part) => return self.work_by_hand(state, part, true, out),
            Event::Release(part) => return self.work_by_hand(state, part, false, out),
            Event::Zero(part) => {
                if !self.is_kind(part, |kind| kind == PartKind::Counter) {
                    return Err(Rejection::NotCounter(part));
                }
                DeltaCycle::new(self, state, out).zero(part);
            }
            Event::Advance(most) | Event::Skim(most) => {
                let until = later(state.now, most);
                if matches!(event, Event::Skim(_))
                    && until <= LONGEST_TIME
                    && let Some(cycle) = state.cycle_to_try(self, until)
                {
                    state.fast_forward(self, cycle, until, out);
                    return Ok(());
                }
                let time = state.due().map_or(until, |due| due.min(until));
                if time > LONGEST_TIME {
                    return Err(Rejection::EndOfTime);
                }
                state.now = time;
                DeltaCycle::new(self, state, out).fire_timers();
            }
        }
        Ok(())
    }

    fn is_final(&self, state: &State) -> bool {
        state.fault.is_none() && state.due().is_none()
    }
}

/// The nanosecond that is `wait` after `now`, or the last one.
#[inline]
pub(crate) fn later(now: u64, wait: Duration) -> u64 {
    now.saturating_add(u64::try_from(wait.as_nanos()).unwrap_or(u64::MAX))
}

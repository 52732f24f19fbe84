//! The prison as one automaton, whose events are the warden's picks.

use fsm_core::{Automaton, Sink};

use crate::protocols::{Action, Event, Lamp, LampAtStart, Prisoner, Protocol, Verdict};

/// The prisoners who follow a [`Protocol`], the lamp, and the warden's record of visits.
///
/// Every question starts here: [`simulation`](Self::simulation) runs it, and with the feature
/// `check`, `analysis` proves it and gives its exact figures.
///
/// It is an [`Automaton`] too. An event is the [`Prisoner`] whom the warden takes to the room, and
/// the output is the [`Verdict`], with which the prison stops. A step costs the same for any number
/// of prisoners, except that of the declaration, on which the warden reads his whole record.
#[derive(Clone, Debug)]
pub struct Prison<P> {
    protocol: P,
    pub(super) lamp: LampAtStart,
}

impl<P: Protocol> Prison<P> {
    /// A prison whose lamp starts as the protocol [assumes](Protocol::assumes).
    pub fn new(protocol: P) -> Self {
        let lamp = protocol.assumes();
        Self { protocol, lamp }
    }

    /// Sets how the lamp starts, whatever the protocol assumes.
    #[must_use]
    pub fn with_lamp(mut self, lamp: LampAtStart) -> Self {
        self.lamp = lamp;
        self
    }

    /// The protocol.
    pub fn protocol(&self) -> &P {
        &self.protocol
    }

    /// How the lamp starts.
    pub fn lamp(&self) -> LampAtStart {
        self.lamp
    }

    /// All prisoners, in order.
    pub fn prisoners(&self) -> impl ExactSizeIterator<Item = Prisoner> + Clone + use<P> {
        (0..self.protocol.prisoners()).map(Prisoner::from_index)
    }

    /// The morning of day 1, with the lamp as given.
    pub fn start(&self, lamp: Lamp) -> PrisonState<P::State, P::Date> {
        let cell = |prisoner| Cell {
            state: self.protocol.role(prisoner),
            visited: false,
        };
        PrisonState {
            cells: self.prisoners().map(cell).collect(),
            lamp,
            date: P::Date::default(),
            verdict: None,
        }
    }

    /// Gives the lamp as the visitor leaves it, and whether he declares.
    #[inline(always)]
    fn visit(&self, state: &mut P::State, date: P::Date, found: Lamp) -> (Lamp, bool) {
        let (mut lamp, mut declared) = (found, false);
        // A rejection changes nothing and emits nothing, which is a visit like any other.
        let _ = self
            .protocol
            .step(
                state,
                &Event::Visit { date, lamp: found },
                &mut |action| match action {
                    Action::SwitchOn => lamp = Lamp::On,
                    Action::SwitchOff => lamp = Lamp::Off,
                    Action::Declare => declared = true,
                },
            );
        (lamp, declared)
    }
}

impl<P: Protocol> Automaton for Prison<P> {
    type State = PrisonState<P::State, P::Date>;
    type Event<'e> = Prisoner;
    type Output = Verdict;
    type Rejection = NoVisit;

    /// Starts with the lamp off, unless it is known to be on.
    fn initial(&self, _: &mut impl Sink<Verdict>) -> Self::State {
        self.start(self.lamp.cases()[0])
    }

    #[inline(always)]
    fn step(
        &self,
        prison: &mut Self::State,
        prisoner: &Prisoner,
        out: &mut impl Sink<Verdict>,
    ) -> Result<(), NoVisit> {
        if prison.verdict.is_some() {
            return Err(NoVisit::Over);
        }
        let Some(cell) = prison.cells.get_mut(prisoner.index()) else {
            return Err(NoVisit::NoSuchPrisoner);
        };
        cell.visited = true;
        let (today, tomorrow) = (prison.date, self.protocol.tomorrow(prison.date));
        // The visitor's state is unpredictable, but the lamp and a one-byte date seldom change.
        // Inlining the step once for each of their cases lets the branch predictor use that.
        let stopped = size_of::<P::Date>() <= 1 && tomorrow == today;
        let (lamp, declared) = match (stopped, prison.lamp) {
            (true, Lamp::On) => self.visit(&mut cell.state, tomorrow, Lamp::On),
            (true, Lamp::Off) => self.visit(&mut cell.state, tomorrow, Lamp::Off),
            (false, Lamp::On) => self.visit(&mut cell.state, today, Lamp::On),
            (false, Lamp::Off) => self.visit(&mut cell.state, today, Lamp::Off),
        };
        prison.lamp = lamp;
        prison.date = tomorrow;
        if declared {
            let verdict = judge(&prison.cells);
            prison.verdict = Some(verdict);
            out.emit(verdict);
        }
        Ok(())
    }

    fn is_final(&self, prison: &Self::State) -> bool {
        prison.verdict.is_some()
    }
}

#[cold]
fn judge<S>(cells: &[Cell<S>]) -> Verdict {
    if cells.iter().all(|cell| cell.visited) {
        Verdict::Released
    } else {
        Verdict::Executed
    }
}

/// Why the warden cannot take a prisoner to the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoVisit {
    /// Somebody has declared.
    #[error("the verdict has been given")]
    Over,
    /// The prison has fewer prisoners.
    #[error("there is no such prisoner")]
    NoSuchPrisoner,
}

/// A [`Prison`] on one morning. `S` is a prisoner's state and `D` the protocol's date.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub struct PrisonState<S, D> {
    lamp: Lamp,
    date: D,
    verdict: Option<Verdict>,
    pub(crate) cells: Vec<Cell<S>>,
}

/// A prisoner, and his line in the warden's record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub(crate) struct Cell<S> {
    pub(crate) state: S,
    visited: bool,
}

impl<S, D: Copy> PrisonState<S, D> {
    /// The lamp.
    pub fn lamp(&self) -> Lamp {
        self.lamp
    }

    /// The date of the next visit.
    pub fn date(&self) -> D {
        self.date
    }

    /// The verdict, once somebody has declared.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    /// The state of each prisoner, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &S> {
        self.cells.iter().map(|cell| &cell.state)
    }

    /// Whether the warden's record has a visit of `prisoner`.
    pub fn has_visited(&self, prisoner: Prisoner) -> bool {
        self.cells
            .get(prisoner.index())
            .is_some_and(|cell| cell.visited)
    }
}

#[cfg(feature = "check")]
impl<S, D> PrisonState<S, D> {
    pub(crate) fn with_full_record(mut self) -> Self {
        self.cells.iter_mut().for_each(|cell| cell.visited = true);
        self
    }
}

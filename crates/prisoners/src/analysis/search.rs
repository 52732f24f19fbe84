//! Sets up the checker for a prison, and asks it the three questions.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_check::markov::{self, Chain};
use fsm_check::{Checker, Pack, Progress, Symmetry};
use fsm_core::support::Control;

use super::Figures;
use super::proof::{Counterexample, Proof, decided};
use crate::protocols::{
    AnyPrison, Prison, PrisonState, Prisoner, Protocol, Typed, Verdict, with_type,
};

type State<P> = PrisonState<<P as fsm_core::Automaton>::State, <P as Protocol>::Date>;

impl<P: Protocol<State: Pack, Date: Pack>> Prison<P> {
    /// Sets up proofs and exact figures. The protocol's state and date must derive [`Pack`], which
    /// needs `fsm-check` among your own dependencies.
    pub fn analysis(&self) -> Analysis<'_, P> {
        Analysis {
            prison: self,
            settings: Settings::new(),
        }
    }
}

impl AnyPrison {
    /// As [`Prison::analysis`].
    pub fn analysis(&self) -> AnyAnalysis<'_> {
        AnyAnalysis {
            prison: self,
            settings: Settings::new(),
        }
    }
}

/// Searches all that can happen in a [`Prison`]. Made by [`Prison::analysis`].
///
/// The date is part of each state, so a long calendar soon brings a search to its limit.
#[doc(alias = "model checking")]
#[must_use]
pub struct Analysis<'a, P> {
    prison: &'a Prison<P>,
    pub(super) settings: Settings<'a>,
}

/// The [`Analysis`] of an [`AnyPrison`].
#[derive(Debug)]
#[must_use]
pub struct AnyAnalysis<'a> {
    prison: &'a AnyPrison,
    settings: Settings<'a>,
}

#[derive(Clone, Debug)]
pub(super) struct Settings<'a> {
    symmetry: bool,
    fairness: bool,
    max_states: Option<usize>,
    max_memory: Option<usize>,
    pub control: Control<'a, Progress>,
}

impl Settings<'_> {
    fn new() -> Self {
        Self {
            symmetry: true,
            fairness: true,
            max_states: None,
            max_memory: None,
            control: Control::default(),
        }
    }
}

/// The options that [`Analysis`] and [`AnyAnalysis`] share.
macro_rules! options {
    () => {
        /// Whether states that differ only in who is who count as one, as they do by default.
        ///
        /// This is sound for every protocol: a role is part of a prisoner's state, and his step
        /// cannot see his number.
        pub fn symmetry(mut self, symmetry: bool) -> Self {
            self.settings.symmetry = symmetry;
            self
        }

        /// Whether the warden must bring each prisoner back again and again, as he must by default.
        pub fn fairness(mut self, fairness: bool) -> Self {
            self.settings.fairness = fairness;
            self
        }

        /// Stops a search that has found this many states.
        pub fn max_states(mut self, states: usize) -> Self {
            self.settings.max_states = Some(states);
            self
        }

        /// Stops a search that holds this many bytes. The default is that of [`Checker::max_memory`].
        pub fn max_memory(mut self, bytes: usize) -> Self {
            self.settings.max_memory = Some(bytes);
            self
        }

        /// Stops a search, or the solving for one figure, after this time.
        pub fn time_limit(mut self, time: Duration) -> Self {
            self.settings.control.time_limit = Some(time);
            self
        }

        /// Calls `report` now and then during a search.
        pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
            self.settings.control.on_progress(report);
            self
        }

        /// Stops a search once `flag` is set.
        pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
            self.settings.control.cancel = Some(flag);
            self
        }
    };
}

impl<'a> AnyAnalysis<'a> {
    options!();

    /// As [`Analysis::verify`].
    pub fn verify(&self) -> Proof {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).verify())
    }

    /// As [`Analysis::verify_safety`].
    pub fn verify_safety(&self) -> Proof {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).verify_safety())
    }

    /// As [`Analysis::chain`].
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn chain(&self) -> Result<Chain<'a>, markov::Error> {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).chain())
    }

    /// As [`Analysis::figures`].
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn figures(&self, within: Option<u64>) -> Result<Figures, markov::Error> {
        with_type!(Typed: &self.prison.0, |prison| self.on(prison).figures(within))
    }

    fn on<P>(&self, prison: &'a Prison<P>) -> Analysis<'a, P> {
        let settings = self.settings.clone();
        Analysis { prison, settings }
    }
}

impl<'a, P: Protocol<State: Pack, Date: Pack>> Analysis<'a, P> {
    options!();

    /// The checker behind the other methods, for questions of your own. Its warden may pick anyone.
    pub fn checker(&self) -> Checker<'a, &'a Prison<P>> {
        self.checker_with(self.settings.symmetry)
    }

    /// Decides three things: whether the protocol is safe under every warden, whether it ends under
    /// every fair one, and whether it ends with probability 1 under a random one.
    pub fn verify(&self) -> Proof {
        let checker = self.checker();
        let space = checker.explore();
        let safety = space.always(is_safe::<P>);
        let release = space.reachable(is_released::<P>);
        let liveness = space.eventually(is_over::<P>);
        let almost_surely = match (decided(&liveness), space.limit()) {
            // A random warden is fair with probability 1.
            (Ok(true), _) => Some(true),
            (_, Some(_)) => None,
            // A finite chain ends up in a bottom component, so each of those must be a declaration.
            (_, None) => Some(
                space
                    .components(|_, _, _| true)
                    .iter_mut()
                    .all(|component| {
                        component.sort_unstable();
                        let leaves = |&state: &usize| {
                            space
                                .successors(state)
                                .any(|next| component.binary_search(&next).is_err())
                        };
                        component.iter().any(leaves) || is_over::<P>(&space.state(component[0]))
                    }),
            ),
        };
        // Only in a prison with nobody in it does a run stop short, and then no warden is to blame.
        let lasso = liveness.trace().filter(|trace| !trace.cycle().is_empty());
        Proof {
            safe: decided(&safety).ok(),
            live: decided(&liveness).ok(),
            almost_surely,
            is_fair: self.settings.fairness,
            promise: Some(self.prison.protocol().promises()),
            states: space.len(),
            shortest_release: release.trace().map(|trace| trace.len() as u64),
            counterexample: safety.trace().or(lasso).map(Counterexample::of),
            limit: space.limit().or(decided(&liveness).err()),
        }
    }

    /// Decides safety alone, which needs far less memory than [`verify`](Self::verify).
    ///
    /// The shortest release takes a second search, which always uses symmetry.
    pub fn verify_safety(&self) -> Proof {
        let safety = self.checker().always(is_safe::<P>);
        let release = decided(&safety)
            .is_ok()
            .then(|| self.checker_with(true).reachable(is_released::<P>));
        Proof {
            safe: decided(&safety).ok(),
            live: None,
            almost_surely: None,
            is_fair: self.settings.fairness,
            promise: None,
            states: safety.states(),
            shortest_release: release.and_then(|release| Some(release.trace()?.len() as u64)),
            counterexample: safety.trace().map(Counterexample::of),
            limit: decided(&safety).err(),
        }
    }

    /// The Markov chain of a uniform warden, which gives the mean, the variance and the distribution
    /// of the days. Its goal is a declaration, be it true or false: [`verify`](Self::verify) tells which.
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn chain(&self) -> Result<Chain<'a>, markov::Error> {
        // No prisoner can see the warden's record, so it has no bearing on the day of the
        // declaration. Starting with it full spares the states that differ in nothing else.
        let starts = self.starts().map(PrisonState::with_full_record);
        let checker = self.checker().starts(starts);
        checker
            .until(is_over::<P>)
            .choose_at_random()
            .precision(1e-9)
            .chain()
    }

    /// The usual figures of the [`chain`](Self::chain) in one call, with the chance of a
    /// declaration by the day `within` if you name one. Unless [`max_states`](Self::max_states) is
    /// set, it takes at most [`Figures::default_max_states`].
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn figures(&self, within: Option<u64>) -> Result<Figures, markov::Error> {
        let (protocol, mut settings) = (self.prison.protocol(), self.settings.clone());
        let n = protocol.prisoners();
        settings
            .max_states
            .get_or_insert(Figures::default_max_states(n));
        let chain = Self { settings, ..*self }.chain()?;
        Figures::with_fraction(&chain, n, protocol.promises(), within)
    }

    fn starts(&self) -> impl Iterator<Item = State<P>> {
        self.prison
            .lamp()
            .cases()
            .iter()
            .map(|&lamp| self.prison.start(lamp))
    }

    fn checker_with(&self, symmetry: bool) -> Checker<'a, &'a Prison<P>> {
        let mut checker =
            Checker::with_events(self.prison, self.prison.prisoners()).starts(self.starts());
        let visitor = |prisoner: &Prisoner| Some(prisoner.index());
        if self.settings.fairness {
            checker = checker.weakly_fair_each(visitor);
        }
        if symmetry {
            let view = |prison: &State<P>, index: usize| prison.cells[index].clone();
            let swap = |prison: &mut State<P>, one, other| prison.cells.swap(one, other);
            checker = checker
                .symmetry(Symmetry::new(self.prison.prisoners().len(), view, swap).owner(visitor));
        }
        if let Some(states) = self.settings.max_states {
            checker = checker.max_states(states);
        }
        if let Some(bytes) = self.settings.max_memory {
            checker = checker.max_memory(bytes);
        }
        if let Some(time) = self.settings.control.time_limit {
            checker = checker.time_limit(time);
        }
        if let Some(report) = self.settings.control.progress.clone() {
            checker = checker.on_progress(move |progress| report(progress));
        }
        if let Some(flag) = self.settings.control.cancel {
            checker = checker.cancel_on(flag);
        }
        checker
    }
}

fn is_safe<P: Protocol>(prison: &State<P>) -> bool {
    prison.verdict() != Some(Verdict::Executed)
}

fn is_released<P: Protocol>(prison: &State<P>) -> bool {
    prison.verdict() == Some(Verdict::Released)
}

fn is_over<P: Protocol>(prison: &State<P>) -> bool {
    prison.verdict().is_some()
}

impl<P> fmt::Debug for Analysis<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Analysis").field(&self.settings).finish()
    }
}

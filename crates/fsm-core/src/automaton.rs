use crate::{Sink, Timer};

/// A value with a deterministic step function over an explicit state.
///
/// `self` holds what never changes, such as a limit or a compiled circuit; all that does change
/// is in [`State`](Self::State). Effects are [outputs](Self::Output) for the caller to carry out,
/// so the same automaton serves blocking code, async code, firmware and a model checker.
///
/// ```
/// use fsm_core::{Automaton, Runner, Sink};
///
/// /// Rings after `presses` presses, and takes no more.
/// struct Bell { presses: u8 }
/// struct Press;
///
/// impl Automaton for Bell {
///     type State = u8;
///     type Event<'e> = Press;
///     type Output = &'static str;
///     type Rejection = ();
///
///     fn initial(&self, _: &mut impl Sink<&'static str>) -> u8 { 0 }
///
///     fn step(&self, count: &mut u8, _: &Press, out: &mut impl Sink<&'static str>) -> Result<(), ()> {
///         if self.is_final(count) {
///             return Err(());
///         }
///         *count += 1;
///         if self.is_final(count) {
///             out.emit("ring");
///         }
///         Ok(())
///     }
///
///     fn is_final(&self, count: &u8) -> bool { *count == self.presses }
/// }
///
/// let mut heard = Vec::new();
/// let mut bell = Runner::new(Bell { presses: 2 }, &mut heard);
/// bell.run([Press, Press], &mut heard).unwrap();
/// assert_eq!(heard, ["ring"]);
/// assert!(bell.step(&Press, &mut heard).is_err());
/// ```
pub trait Automaton {
    /// All that changes during a run.
    type State: Clone;

    /// What happens to the automaton. Chance and free choice are events too.
    ///
    /// The lifetime lets an event borrow, as a packet borrows its buffer. An event that owns its
    /// data leaves it unused: `type Event<'e> = Press;`.
    type Event<'e>;

    /// An effect that the caller carries out.
    type Output;

    /// Why an event cannot happen in a state.
    ///
    /// An event that is accepted and ignored is a step, and a fault is a state: neither is a
    /// rejection. Use [`Infallible`](core::convert::Infallible) if every event can always happen.
    type Rejection;

    /// Gives the state in which a run starts, and emits the outputs of entering it.
    fn initial(&self, out: &mut impl Sink<Self::Output>) -> Self::State;

    /// Moves `state` on by one event. Equal states and events must give equal results.
    ///
    /// # Errors
    ///
    /// If the event cannot happen here. `state` must then be as it was, and nothing emitted.
    fn step(
        &self,
        state: &mut Self::State,
        event: &Self::Event<'_>,
        out: &mut impl Sink<Self::Output>,
    ) -> Result<(), Self::Rejection>;

    /// Whether a run may properly end in `state`. No state is final by default.
    fn is_final(&self, _state: &Self::State) -> bool {
        false
    }

    /// Emits each [`Timer`] that runs in `state`. There is none by default.
    ///
    /// The timers follow from the state alone, so a resumed run has them.
    #[inline]
    fn armed_timers<'e>(&self, _state: &Self::State, _out: &mut impl Sink<Timer<Self::Event<'e>>>) {
    }

    /// The [`id`](Timer::id) of the timer whose expiry `event` is, or of the first if several share
    /// it. A test's environment need not offer such an event: [`armed_timers`](Self::armed_timers) does.
    #[inline]
    fn expired_timer(&self, _event: &Self::Event<'_>) -> Option<usize> {
        None
    }
}

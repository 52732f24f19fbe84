//! A trace as a scene of a replay page.

use fsm_core::{Automaton, Observer, Runner};
use fsm_draw::page::{Recorder, Scene};

use super::trace::Trace;

impl<S: Clone, E> Trace<S, E> {
    /// Runs the trace through `automaton` while `recorder` watches, and gives the scene for a
    /// replay page. A lasso's loop plays for ever.
    ///
    /// ```
    /// use fsm_check::{Checker, Enumerate, Pack};
    /// use fsm_core::automaton;
    /// use fsm_draw::page::Recorder;
    ///
    /// automaton! {
    ///     pub struct Door;
    ///     #[derive(Clone, Debug, PartialEq, Pack)]
    ///     pub states State { Shut, Open }
    ///     #[derive(Clone, Debug, Enumerate)]
    ///     pub events Event { Pull, Push }
    ///     table {
    ///         Shut + Pull => Open;
    ///         Open + Push => Shut;
    ///     }
    /// }
    ///
    /// let verdict = Checker::new(&Door).always(|state| *state == State::Shut);
    /// let scene = verdict.trace().unwrap().scene(&Door, Recorder::described("It opens"))?;
    /// assert_eq!(scene.frame_count(), 2);
    /// assert!(scene.html().contains("<h1>It opens</h1>"));
    /// # Ok::<(), fsm_draw::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the trace passes the limits of a [`Scene`], or the automaton's graph is too large to draw.
    pub fn scene<A>(&self, automaton: A, recorder: Recorder<A>) -> Result<Scene, fsm_draw::Error>
    where
        A: Automaton<State = S, Event<'static> = E>,
        Recorder<A>: Observer<A>,
    {
        let mut runner =
            Runner::from_state(automaton, self.start().clone()).with_observer(recorder);
        for (index, event) in self.events().enumerate() {
            if index == self.stem().len() {
                runner.observer_mut().begin_loop();
            }
            // If another automaton rejects the event, the scene shows that.
            let _ = runner.step(event, &mut ());
        }
        runner.into_observer().finish()
    }
}

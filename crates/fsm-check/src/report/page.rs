//! A trace as a scene of a replay page.

use fsm_core::support::plural;
use fsm_core::{Automaton, Observer, Runner};
use fsm_draw::page::{Colour, Frame, Recorder, Scene};

use super::trace::Trace;
use super::verdict::{Finding, Outcome};

impl<S: Clone, E> Trace<S, E> {
    /// Runs the trace through `automaton` while `recorder` watches, and gives the scene for a
    /// replay page. It opens with what fails, marks the step at fault, and ends with the outcome.
    /// A lasso's loop plays for ever. A property has no name, so say in the title what it is.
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
    /// assert!(scene.html().contains("The property fails: step 1 breaks it."));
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
        let Some(event) = &self.ending.next else {
            return Ok(self.account(None).tell(runner.into_observer().finish()?));
        };
        let name = runner.observer().word(event).unwrap_or_default();
        if self.ending.panic.is_none() {
            let _ = runner.step(event, &mut ());
        }
        let mut scene = runner.into_observer().finish()?;
        if let Some(message) = &self.ending.panic {
            scene
                .add_frame(Frame::new("Panic", format!("{name}: {message}")).colour(Colour::Red))?;
        }
        Ok(self.account(Some(name)).tell(scene))
    }
}

/// What a page says of a trace. It is for `fsm-system`, and no part of the API.
#[derive(Clone, Debug)]
pub struct Account(Option<Words>);

#[derive(Clone, Debug)]
struct Words {
    colour: Colour,
    verdict: String,
    /// For the last frame. A loop has none, as the page marks it whole.
    mark: Option<&'static str>,
    outcome: String,
}

impl Account {
    /// Adds the verdict, the mark and the outcome to the scene of the trace.
    pub fn tell(&self, scene: Scene) -> Scene {
        let Some(words) = &self.0 else { return scene };
        let last = scene.frame_count().saturating_sub(1);
        let scene =
            (scene.verdict(words.colour, &words.verdict)).outcome(words.colour, &words.outcome);
        match words.mark {
            Some(mark) => scene.mark(last, words.colour, mark),
            None => scene,
        }
    }
}

impl<S, E> Trace<S, E> {
    /// What a page says of the trace, for `fsm-system`. It is no part of the API.
    #[doc(hidden)]
    pub fn page_account(&self) -> Account
    where
        E: std::fmt::Debug,
    {
        self.account(self.ending.next.as_ref().map(|event| format!("{event:?}")))
    }

    /// `next` words the event at fault, if that is no step of the trace.
    fn account(&self, next: Option<String>) -> Account {
        let Some(finding) = self.ending.finding else {
            return Account(None);
        };
        let (colour, lead) = match finding.outcome() {
            Outcome::Holds => (Colour::Green, "The property holds"),
            Outcome::Fails => (Colour::Red, "The property fails"),
            Outcome::NotDecided(_) => (Colour::Accent, "The property is not decided"),
        };
        let whose = (self.ending.participant).map(|number| format!(" for participant {number}"));
        Account(
            self.explain(finding, next)
                .map(|(cause, mark, outcome)| Words {
                    colour,
                    verdict: format!("{lead}{}: {cause}.", whose.unwrap_or_default()),
                    mark: self.cycle().is_empty().then_some(mark),
                    outcome: outcome.into(),
                }),
        )
    }

    /// The cause of the verdict, a few words for the step at fault, and how the run ends.
    fn explain(
        &self,
        finding: Finding,
        next: Option<String>,
    ) -> Option<(String, &'static str, &'static str)> {
        let after = format!("after {}", plural(self.len(), "step"));
        let round = |fair, with| {
            let run = if fair {
                "a fair run"
            } else {
                "with no fairness assumed, a run"
            };
            let steps = match self.cycle().len() {
                1 => format!("step {}", self.len()),
                _ => format!("steps {} to {}", self.stem().len() + 1, self.len()),
            };
            format!("{run} repeats {steps} for ever, and {with}")
        };
        let halt = self.narration.as_ref().and_then(|told| told.halt.as_ref());
        Some(match (finding, next, &self.ending.panic) {
            (Finding::Proved | Finding::Unreachable, ..) => return None,
            (Finding::Reached, ..) => (
                format!("the goal is reached {after}"),
                "the goal",
                "The run has reached the goal.",
            ),
            (Finding::Violation, Some(event), Some(message)) => (
                format!("{after}, {event} panics: {message}"),
                "the panic",
                "The run ends in a panic.",
            ),
            (Finding::Violation, Some(event), None) => (
                format!("{after}, {event} is rejected"),
                "the rejection",
                "The run has come to an event that it rejects.",
            ),
            (Finding::Violation, ..) => (
                match self.len() {
                    0 => "the start state breaks it".into(),
                    step => format!("step {step} breaks it"),
                },
                "breaks the property",
                "The property is broken here, whatever may follow.",
            ),
            (Finding::Deadlock, ..) => (
                format!("there is a deadlock {after}"),
                "the deadlock",
                "The run is stuck here, and has not finished.",
            ),
            (Finding::DeadEnd, ..) => (
                format!("a run ends {after}, short of the goal"),
                "the dead end",
                "No step is left, and the goal was not reached.",
            ),
            (Finding::Trap, ..) => (
                format!("{after}, the goal can no longer be reached"),
                "no way to the goal",
                "No run from here reaches the goal.",
            ),
            (Finding::Lasso { fair }, ..) => (
                round(fair, "never reaches the goal"),
                "the loop",
                "The run goes round this loop for ever, short of the goal.",
            ),
            (Finding::FormulaFailsOnLoop { fair }, ..) => (
                round(fair, "violates the formula"),
                "the loop",
                "The run goes round this loop for ever, and so violates the formula.",
            ),
            (Finding::FormulaFailsAtEnd, ..) => (
                format!("a run ends {after}, and violates the formula"),
                "the last state",
                "This state repeats for ever, and so the run violates the formula.",
            ),
            (Finding::Asymmetry(what, a, b), ..) => (
                format!("{after}, swapping participants {a} and {b} changes {what}"),
                "the asymmetry",
                "In this state the participants are not alike.",
            ),
            (Finding::Stopped(limit), next, _) => (
                match (next, halt) {
                    (Some(event), _) => format!("{limit}: {event}, {after}"),
                    (None, Some(why)) => format!("{after}, {why}"),
                    (None, None) => format!("{limit}, {after}"),
                },
                "the fault",
                "The search stopped here.",
            ),
        })
    }
}

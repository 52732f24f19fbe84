//! The questions about single steps: what they emit, and whether they panic or are rejected.
//!
//! Each looks for a state that has a bad step, and then finds that step again in the real run.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::safety::seek;
use crate::explore::Plan;
use crate::limits::Limit;
use crate::model::environment::Choices;
use crate::model::{Checkable, Event, Model, Test, pack};
use crate::report::verdict::{Finding, Verdict};

type VerdictOn<A> = Verdict<<A as fsm_core::Automaton>::State, Event<A>>;

/// A way to look for a bad state: the full search of a [`Plan`], or a hunt.
pub(crate) trait Seeker<A: Checkable> {
    fn seek(self, model: &Model<'_, A>, bad: Test<'_, A::State>) -> VerdictOn<A>;
}

impl<A: Checkable> Seeker<A> for Plan<'_> {
    fn seek(self, model: &Model<'_, A>, bad: Test<'_, A::State>) -> VerdictOn<A> {
        seek(model, self, bad, Finding::Violation).verdict(model)
    }
}

/// A test of the state before a step, its event, its outputs and the state after it.
type StepTest<'t, S, E, O> = &'t (dyn Fn(&S, &E, &[O], &S) -> bool + Sync);

pub(crate) fn every_step<A: Checkable>(
    model: &Model<'_, A>,
    seeker: impl Seeker<A>,
    property: StepTest<'_, A::State, Event<A>, A::Output>,
) -> VerdictOn<A> {
    let (mut verdict, fault) = first_fault(model, seeker, &|before, event| {
        let (mut after, mut outputs) = (before.clone(), Vec::new());
        match model.automaton.step(&mut after, event, &mut outputs) {
            Ok(()) => (!property(before, event, &outputs, &after)).then_some(Ok(after)),
            // The search itself sees a changed state, but no outputs.
            Err(_) => (!outputs.is_empty()).then_some(Err(Limit::DirtyRejection)),
        }
    });
    match (&mut verdict.trace, fault) {
        (Some(trace), Some((event, Ok(after)))) => {
            trace.push(event, after);
            trace.narrate(model.inspector.as_ref());
        }
        (_, Some((event, Err(limit)))) => {
            (verdict.finding, verdict.rejected) = (Finding::Stopped(limit), Some(event))
        }
        _ => {}
    }
    verdict.told_to_trace()
}

/// A test of an event in a state.
type EventTest<'t, S, E> = &'t (dyn Fn(&S, &E) -> bool + Sync);

pub(crate) fn no_rejection<A: Checkable>(
    model: &Model<'_, A>,
    seeker: impl Seeker<A>,
    can_come: EventTest<'_, A::State, Event<A>>,
) -> VerdictOn<A> {
    let (mut verdict, fault) = first_fault(model, seeker, &|state, event| {
        (can_come(state, event) && model.after(state, event).is_none()).then_some(())
    });
    if let Some((event, ())) = fault {
        verdict.rejected = Some(event);
    }
    verdict.told_to_trace()
}

pub(crate) fn no_panic<A: Checkable>(model: &Model<'_, A>, seeker: impl Seeker<A>) -> VerdictOn<A> {
    let (mut verdict, fault) = first_fault(model, seeker, &|state, event| {
        let step = || model.after(state, event).map(|next| pack::key(&next));
        catch_unwind(AssertUnwindSafe(step)).err().map(message)
    });
    verdict.panic = fault;
    verdict.told_to_trace()
}

/// Says what is wrong with an event in a state, if anything.
type Fault<'f, S, E, T> = &'f (dyn Fn(&S, &E) -> Option<T> + Sync);

/// The verdict that no step has a `fault`, and the step that refutes it at the trace's end.
fn first_fault<A: Checkable, T>(
    model: &Model<'_, A>,
    seeker: impl Seeker<A>,
    fault: Fault<'_, A::State, Event<A>, T>,
) -> (VerdictOn<A>, Option<(Event<A>, T)>) {
    let find = |state: &A::State| {
        let mut buffer = Choices::new();
        let mut offered = model.offers(state, &mut buffer).events.iter();
        offered.find_map(|event| fault(state, event).map(|found| (event.clone(), found)))
    };
    let mut verdict = seeker.seek(model, &|state| find(state).is_some());
    let found = verdict
        .trace()
        .filter(|_| verdict.finding == Finding::Violation)
        .and_then(|trace| find(trace.last()));
    if verdict.finding == Finding::Violation && found.is_none() {
        (verdict.finding, verdict.trace) = (Finding::Stopped(Limit::Asymmetry), None);
    }
    (verdict, found)
}

fn message(panic: Box<dyn Any + Send>) -> String {
    let text = (panic.downcast_ref::<String>().map(String::as_str))
        .or_else(|| panic.downcast_ref::<&str>().copied());
    text.unwrap_or("no message").to_owned()
}

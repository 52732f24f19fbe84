//! Tells the delayed sends that are timers of a state from those that only a driver can keep.
//!
//! In SCXML a delayed send runs until it is cancelled, and a table's timer ends with its state. So
//! a send is a timer if it stands in an `<onentry>`, and is either cancelled in that state's
//! `<onexit>` and nowhere else, or never cancelled and not waited for outside the state.

use std::collections::{HashMap, HashSet};

use super::document::{Action, Content, Document, State};
use super::events::prefixes;
use crate::delay::Delay;

/// The parts of a delayed send.
#[derive(Clone, Copy)]
pub(super) struct Delayed<'d> {
    pub event: &'d str,
    pub delay: &'d Result<Delay, String>,
    pub id: Option<&'d str>,
}

pub(super) fn delayed(content: &Content) -> Option<Delayed<'_>> {
    let Action::SendLater { event, delay, id } = &content.action else {
        return None;
    };
    let id = id.as_deref();
    Some(Delayed { event, delay, id })
}

fn cancelled(content: &Content) -> Option<&str> {
    match &content.action {
        Action::Cancel(id) => Some(id),
        _ => None,
    }
}

/// The ids that a state both sends on entry and cancels on exit.
fn paired(state: &State) -> HashSet<&str> {
    let sent: HashSet<_> = state
        .entry
        .iter()
        .filter_map(|one| delayed(one)?.id)
        .collect();
    state
        .exit
        .iter()
        .filter_map(cancelled)
        .filter(|id| sent.contains(id))
        .collect()
}

/// The entry and exit of a state, with its timers taken out.
pub(super) struct Hooks<'d> {
    /// Each with its line, and whether the document cancels it.
    pub timers: Vec<(usize, Delayed<'d>, bool)>,
    pub entry: Vec<&'d Content>,
    pub exit: Vec<&'d Content>,
}

pub(super) struct Timers<'d> {
    document: &'d Document,
    /// For each descriptor, the sources of its transitions, in order.
    takers: HashMap<&'d str, Vec<usize>>,
    /// The same, less the sources in which a send of their own waits for that event.
    bystanders: HashMap<&'d str, Vec<usize>>,
    /// The ids that some send or cancel uses other than as half of a state's pair.
    loose: HashSet<&'d str>,
    /// The events of timers whose one transition stays in their state, and first sends them again.
    pub repeating: HashSet<&'d str>,
}

impl<'d> Timers<'d> {
    pub fn of(document: &'d Document) -> Self {
        let mut timers = Self {
            document,
            takers: HashMap::new(),
            bystanders: HashMap::new(),
            loose: HashSet::new(),
            repeating: HashSet::new(),
        };
        let on_entry = |(index, state): (usize, &'d State)| {
            state
                .entry
                .iter()
                .filter_map(delayed)
                .map(move |send| ((index, send.event), send))
        };
        let sends: HashMap<_, _> = document
            .states
            .iter()
            .enumerate()
            .flat_map(on_entry)
            .collect();
        for (source, state) in document.states.iter().enumerate() {
            for descriptor in state.transitions.iter().flat_map(|one| &one.descriptors) {
                timers.takers.entry(descriptor).or_default().push(source);
                if !document
                    .outwards(source)
                    .any(|outer| sends.contains_key(&(outer, &**descriptor)))
                {
                    timers
                        .bystanders
                        .entry(descriptor)
                        .or_default()
                        .push(source);
                }
            }
        }

        let mut mentions: HashMap<_, usize> = HashMap::new();
        let mut unpaired: HashMap<_, isize> = HashMap::new();
        for content in document.all_content() {
            *mentions.entry(content.own_event()).or_default() += 1;
            let id = cancelled(content).or_else(|| delayed(content)?.id);
            *unpaired.entry(id).or_default() += 1;
        }
        let mut repeats = Vec::new();
        for (index, state) in document.states.iter().enumerate() {
            for transition in &state.transitions {
                if let Some(again) = transition.content.first().and_then(delayed)
                    && let Some(first) = sends.get(&(index, again.event))
                    && (first.delay, first.id) == (again.delay, again.id)
                    && transition.descriptors == [again.event]
                    && transition.targets.is_empty()
                    && transition.condition.is_none()
                    && timers.takers_of(again.event).map(<[_]>::len).sum::<usize>() == 1
                    && mentions[&Some(again.event)] == 2
                {
                    *unpaired.entry(again.id).or_default() -= 1;
                    repeats.push(again);
                }
            }
            for id in paired(state) {
                *unpaired.entry(Some(id)).or_default() -= 2;
            }
        }
        let ever_cancelled = document.all_content().into_iter().filter_map(cancelled);
        timers.loose = ever_cancelled
            .filter(|&id| unpaired[&Some(id)] != 0)
            .collect();
        repeats.retain(|send| !send.id.is_some_and(|id| timers.loose.contains(id)));
        timers.repeating = repeats.iter().map(|send| send.event).collect();
        timers
    }

    fn takers_of(&self, event: &'d str) -> impl Iterator<Item = &[usize]> {
        prefixes(event)
            .chain([""])
            .filter_map(|one| self.takers.get(one))
            .map(Vec::as_slice)
    }

    /// Whether a transition waits for `event` where `state` is not active. A `*` there is taken for
    /// a catch-all, and does not count unless nothing else can take the event.
    fn outlasts(&self, state: usize, event: &'d str) -> bool {
        let together = |sources: &[usize]| self.document.count_active_with(state, sources);
        let mut named = prefixes(event).filter_map(|one| self.bystanders.get(one));
        named.any(|sources| together(sources) < sources.len())
            || self.takers_of(event).next().is_some()
                && self.takers_of(event).all(|sources| together(sources) == 0)
    }

    pub fn hooks(&self, index: usize) -> Hooks<'d> {
        let state = &self.document.states[index];
        let mut pairs = paired(state);
        pairs.retain(|id| !self.loose.contains(id));
        let (mut timers, mut entry) = (Vec::new(), Vec::new());
        for content in &state.entry {
            match delayed(content) {
                Some(send) if send.id.is_some_and(|id| pairs.contains(id)) => {
                    timers.push((content.line, send, true))
                }
                Some(send)
                    if !send.id.is_some_and(|id| self.loose.contains(id))
                        && !self.outlasts(index, send.event) =>
                {
                    timers.push((content.line, send, false));
                }
                _ => entry.push(content),
            }
        }
        let exit = state
            .exit
            .iter()
            .filter(|one| !cancelled(one).is_some_and(|id| pairs.contains(id)));
        Hooks {
            timers,
            entry,
            exit: exit.collect(),
        }
    }
}

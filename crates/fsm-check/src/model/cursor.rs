//! Steps a model for code that does not know its types.

use super::environment::{Choices, Lotteries};
use super::pack::{self, Key, Marks, Pack, Reader};
use super::{Checkable, Event, Model, Offers};
use crate::graph::fairness::Class;

pub(crate) const UNREPEATABLE: &str =
    "a step could not be repeated: the automaton and its environment must be deterministic";

/// What an event did.
#[derive(Clone, Copy)]
pub(crate) struct Effect {
    pub accepted: bool,
    pub changed: bool,
}

/// A *loaded* state, the events that are offered in it, and a *working* state to step or permute.
///
/// An event is named by its `offer`: its index among those offered.
pub(crate) trait Cursor {
    /// Loads a state, and makes the working state equal to it. The key may be padded with zeros.
    fn load(&mut self, key: &[u64]);

    fn is_final(&self) -> bool;

    /// How many events are offered, and how they form choices.
    fn offers(&mut self) -> (usize, &Lotteries);

    /// Whose an event is, by the symmetry's `owner`.
    fn owner(&mut self, offer: usize) -> Option<usize>;

    /// Appends the fairness classes that an event is in.
    fn append_classes(&mut self, offer: usize, classes: &mut Vec<Class>);

    /// Makes the working state equal to the loaded one.
    fn reset(&mut self);

    /// Makes the working state the result of one event in the loaded one.
    fn step(&mut self, offer: usize) -> Effect;

    /// Whether the working state differs from the loaded one.
    fn is_changed(&mut self) -> bool;

    /// Makes each pair of participants, in turn, trade places in the working state.
    fn swap(&mut self, pairs: &[(usize, usize)]);

    /// A digest of each participant's view of the working state. `words` is scratch space.
    fn views(&self, digests: &mut [u64], words: &mut Vec<u64>);

    /// Packs the working state as [`pack::pack_into`] does.
    fn pack_into(&self, words: &mut Vec<u64>, marks: Marks<'_>) -> u64;
}

impl dyn Cursor + '_ {
    /// The key of the working state.
    pub fn key(&self) -> Key {
        let mut words = Vec::new();
        let last = self.pack_into(&mut words, None);
        words.push(last);
        words
    }

    /// The fairness classes that an event is in, with participant `p` renamed to `names[p]`.
    pub fn classes(&mut self, offer: usize, names: &[usize]) -> Vec<Class> {
        let mut classes = Vec::new();
        self.append_classes(offer, &mut classes);
        classes.iter().map(|class| class.renamed(names)).collect()
    }

    /// Moves the participant at each place `p` of the working state to `to[p]`.
    pub fn permute(&mut self, to: &[usize]) {
        let mut to = to.to_vec();
        for place in 0..to.len() {
            while to[place] != place {
                let goal = to[place];
                self.swap(&[(place, goal)]);
                to.swap(place, goal);
            }
        }
    }
}

pub(crate) struct TypedCursor<'m, A: Checkable> {
    model: &'m Model<'m, A>,
    pub loaded: A::State,
    pub working: A::State,
    /// Whether `working` may differ from `loaded`.
    stale: bool,
    buffer: Choices<Event<A>>,
    /// The environment is asked only when its events are needed, since a goal may have none.
    listed: bool,
}

impl<'m, A: Checkable> TypedCursor<'m, A> {
    pub fn new(model: &'m Model<'m, A>) -> Self {
        Self {
            model,
            loaded: model.starts[0].clone(),
            working: model.starts[0].clone(),
            stale: false,
            buffer: Choices::new(),
            listed: false,
        }
    }

    /// The loaded state, the working state, and what is offered. The caller must leave the working
    /// state as it finds it, or load another.
    #[inline]
    pub fn parts(&mut self) -> (&A::State, &mut A::State, &Choices<Event<A>>) {
        let choices = match &self.model.offers {
            Offers::Fixed(choices) if !self.model.has_timers(&self.loaded) => choices,
            _ if std::mem::replace(&mut self.listed, true) => &self.buffer,
            _ => self.model.offers(&self.loaded, &mut self.buffer),
        };
        (&self.loaded, &mut self.working, choices)
    }

    /// Loads a state, and leaves the working state until it is [reset](Cursor::reset) or stepped.
    #[inline(never)]
    pub fn read(&mut self, key: &[u64]) {
        self.loaded.unpack_over(&mut Reader::new(key));
        (self.stale, self.listed) = (true, false);
    }

    pub fn event(&mut self, offer: usize) -> &Event<A> {
        self.parts().2.events.get(offer).expect(UNREPEATABLE)
    }
}

impl<A: Checkable> Cursor for TypedCursor<'_, A> {
    fn load(&mut self, key: &[u64]) {
        self.read(key);
        self.reset();
    }

    fn is_final(&self) -> bool {
        self.model.automaton.is_final(&self.loaded)
    }

    fn offers(&mut self) -> (usize, &Lotteries) {
        let choices = self.parts().2;
        (choices.events.len(), &choices.lotteries)
    }

    fn owner(&mut self, offer: usize) -> Option<usize> {
        self.model.symmetry.as_ref()?.owner.as_ref()?(self.event(offer))
    }

    fn append_classes(&mut self, offer: usize, classes: &mut Vec<Class>) {
        let (model, event) = (self.model, self.event(offer));
        for (family, classifier) in model.classifiers.iter().enumerate() {
            if let Some(participant) = classifier(event) {
                classes.push(Class {
                    family,
                    participant,
                });
            }
        }
    }

    #[inline(never)]
    fn reset(&mut self) {
        if std::mem::take(&mut self.stale) {
            self.working.copy_from(&self.loaded);
        }
    }

    fn step(&mut self, offer: usize) -> Effect {
        if self.stale {
            self.reset();
        }
        let (model, (_, working, choices)) = (self.model, self.parts());
        let accepted = model.step(working, choices.events.get(offer).expect(UNREPEATABLE));
        Effect {
            accepted,
            changed: self.is_changed(),
        }
    }

    #[inline(never)]
    fn is_changed(&mut self) -> bool {
        self.stale = !self.working.same(&self.loaded);
        self.stale
    }

    fn swap(&mut self, pairs: &[(usize, usize)]) {
        if let Some(symmetry) = &self.model.symmetry {
            for &(a, b) in pairs {
                self.stale = true;
                (symmetry.swap)(&mut self.working, a, b);
            }
        }
    }

    fn views(&self, digests: &mut [u64], words: &mut Vec<u64>) {
        if let Some(symmetry) = &self.model.symmetry {
            (symmetry.views)(&self.working, digests, words);
        }
    }

    fn pack_into(&self, words: &mut Vec<u64>, marks: Marks<'_>) -> u64 {
        pack::pack_outlined(&self.working, words, marks)
    }
}

//! Interchangeable participants.

use std::fmt;

use super::Classifier;
use super::pack::{self, Pack};

type Views<'a, S> = Box<dyn Fn(&S, &mut [u64], &mut Vec<u64>) + Send + Sync + 'a>;
type Swap<'a, S> = Box<dyn Fn(&mut S, usize, usize) + Send + Sync + 'a>;

/// Declares that participants, numbered from 0, are interchangeable.
///
/// The checker then stores one representative of each orbit: the states that differ only by a
/// permutation of the participants. No verdict changes, and traces name the real participants.
/// That holds if the steps, the choices with their weights, the fairness classes and the
/// properties all treat the participants alike, which
/// [`Checker::check_symmetry`](crate::Checker::check_symmetry) proves at a small size. The start
/// states need not.
///
/// ```
/// # use fsm_check::Symmetry;
/// struct Lock { waiting: Vec<bool>, holder: Option<usize> }
/// struct Move { who: usize }
///
/// let symmetry = Symmetry::new(
///     50,
///     |lock: &Lock, i| (lock.waiting[i], lock.holder == Some(i)),
///     |lock, i, j| {
///         lock.waiting.swap(i, j);
///         lock.holder = lock.holder.map(|h| if h == i { j } else if h == j { i } else { h });
///     },
/// )
/// .owner(|event: &Move| Some(event.who));
/// ```
#[doc(alias("scalarset", "representative", "orbit"))]
pub struct Symmetry<'a, S, E> {
    /// The kind of each participant. Only those of one kind are interchangeable.
    pub(super) kinds: Vec<usize>,
    kinds_made: usize,
    pub(super) views: Views<'a, S>,
    pub(super) swap: Swap<'a, S>,
    pub(super) owner: Option<Classifier<'a, E>>,
}

impl<'a, S, E> Symmetry<'a, S, E> {
    /// A symmetry among all of `participants`.
    ///
    /// `swap` makes two participants trade places in a state, wherever it mentions them. `view`
    /// gives what a state says of one participant, with no participant's number in it. A state's
    /// canonical form comes from sorting the views, so a view that leaves something out costs
    /// states, but never a wrong verdict.
    pub fn new<V: Pack>(
        participants: usize,
        view: impl Fn(&S, usize) -> V + Send + Sync + 'a,
        swap: impl Fn(&mut S, usize, usize) + Send + Sync + 'a,
    ) -> Self {
        let views = move |state: &S, keys: &mut [u64], words: &mut Vec<u64>| {
            for (participant, key) in keys.iter_mut().enumerate() {
                *key = pack::digest(&view(state, participant), words);
            }
        };
        Self {
            kinds: vec![0; participants],
            kinds_made: 0,
            views: Box::new(views),
            swap: Box::new(swap),
            owner: None,
        }
    }

    /// Says whose an event is, if anyone's. Of several participants that a state cannot tell
    /// apart, only one is then stepped, which saves most of the work when they are many.
    #[must_use]
    pub fn owner(mut self, owner: impl Fn(&E) -> Option<usize> + Send + Sync + 'a) -> Self {
        self.owner = Some(Box::new(owner));
        self
    }

    /// Sets a participant apart, as a named leader is. Steps and properties may then single it out.
    ///
    /// # Panics
    ///
    /// If there is no such participant.
    #[must_use]
    pub fn apart(self, participant: usize) -> Self {
        self.group([participant])
    }

    /// Makes `participants` a kind of their own, interchangeable only with each other.
    ///
    /// # Panics
    ///
    /// If there is no such participant.
    #[must_use]
    pub fn group(mut self, participants: impl IntoIterator<Item = usize>) -> Self {
        self.kinds_made += 1;
        for participant in participants {
            let count = self.kinds.len();
            assert!(
                participant < count,
                "there is no participant {participant} among {count}, numbered from 0"
            );
            self.kinds[participant] = self.kinds_made;
        }
        self
    }
}

impl<S, E> fmt::Debug for Symmetry<'_, S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Symmetry")
            .field("kinds", &self.kinds)
            .finish_non_exhaustive()
    }
}

/// The permutations by which one search reduces.
#[derive(Clone)]
pub(crate) struct Reduction {
    pub participants: usize,
    /// The sets of two or more interchangeable participants, each in rising order.
    pub groups: Vec<Vec<usize>>,
}

impl Reduction {
    pub(super) fn new(kinds: &[usize], apart: Option<usize>) -> Self {
        let mut groups = vec![Vec::new(); kinds.iter().max().map_or(0, |last| last + 1)];
        for (participant, &kind) in kinds.iter().enumerate() {
            if Some(participant) != apart {
                groups[kind].push(participant);
            }
        }
        groups.retain(|group| group.len() > 1);
        Self {
            participants: kinds.len(),
            groups,
        }
    }

    pub fn interchanges(&self, a: usize, b: usize) -> bool {
        self.groups
            .iter()
            .any(|group| group.contains(&a) && group.contains(&b))
    }
}

//! What can happen in a state: free choices and lotteries.

use std::ops::Range;

use super::pack::Unsigned;

/// A type with few enough values to try them all. Derive it for an enum of events.
///
/// Fields may be `bool`, `Option` or any other type that implements this trait. An unsigned field
/// with `#[enumerate(max = N)]` takes the values from 0 to `N`, a million at most; a `u8` without
/// it takes all 256. For other data, list the events that matter with
/// [`Checker::with_events`](crate::Checker::with_events). The events that `automaton!` declares
/// for its timers are left out, as the checker offers each while its timer is armed.
///
/// ```
/// use fsm_check::Enumerate;
///
/// #[derive(Debug, PartialEq, Enumerate)]
/// enum Event { Call(#[enumerate(max = 1)] usize), Tick }
///
/// assert_eq!(Event::values(), [Event::Call(0), Event::Call(1), Event::Tick]);
/// ```
#[diagnostic::on_unimplemented(
    note = "add `#[derive(fsm_check::Enumerate)]` to your own type, or `#[enumerate(max = N)]` to an unsigned field",
    note = "or list the events with `Checker::with_events`"
)]
pub trait Enumerate: Sized {
    /// Every value, in the order of declaration.
    fn values() -> Vec<Self>;
}

/// The values of a field with `#[enumerate(max = N)]`.
///
/// # Panics
///
/// If they are more than a million, which no search could try in each state.
pub fn up_to<T: Unsigned>(max: T) -> Vec<T> {
    let max = max.widen();
    assert!(
        max < 1_000_000,
        "`#[enumerate(max = {max})]` is past the limit of a million values"
    );
    (0..=max).map(T::narrow).collect()
}

impl Enumerate for () {
    fn values() -> Vec<Self> {
        vec![()]
    }
}

impl Enumerate for bool {
    fn values() -> Vec<Self> {
        vec![false, true]
    }
}

impl Enumerate for u8 {
    fn values() -> Vec<Self> {
        (0..=Self::MAX).collect()
    }
}

impl<T: Enumerate> Enumerate for Option<T> {
    fn values() -> Vec<Self> {
        let some = T::values().into_iter().map(Some);
        std::iter::once(None).chain(some).collect()
    }
}

/// The choices that an environment offers in one state. A choice is one event, or a lottery.
///
/// It is fine to offer an event that the automaton rejects: it is left out. A lottery is then
/// drawn among its other events, in the ratio of their weights. Where that would hide a forgotten
/// row, ask [`no_rejection`](crate::Checker::no_rejection).
///
/// Only questions about probabilities read weights. For the others, each event of a lottery is
/// simply one more thing that can happen.
#[derive(Clone, Debug)]
pub struct Choices<E> {
    pub(crate) events: Vec<E>,
    pub(crate) lotteries: Lotteries,
    /// The events of weight 0. A timer whose expiry is among them is not offered unasked.
    pub(crate) barred: Vec<E>,
}

/// How the offered events are grouped into choices. It has an entry for each event up to the end
/// of the last lottery; any later event is a choice of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lotteries(Vec<Ticket>);

#[derive(Clone, Copy, Debug)]
struct Ticket {
    weight: u64,
    /// The first event of the same choice.
    first: usize,
}

impl<E> Choices<E> {
    pub(crate) fn new() -> Self {
        Self {
            events: Vec::new(),
            lotteries: Lotteries::default(),
            barred: Vec::new(),
        }
    }

    /// Offers one event.
    #[inline]
    pub fn event(&mut self, event: E) {
        self.events.push(event);
    }

    /// Offers each of `events` as a choice of its own.
    #[inline]
    pub fn events(&mut self, events: impl IntoIterator<Item = E>) {
        self.events.extend(events);
    }

    /// Offers one choice, in which chance picks an event in proportion to its weight. An event of
    /// weight 0 never happens.
    ///
    /// # Panics
    ///
    /// If the sum of the weights overflows a `u64`.
    pub fn lottery(&mut self, events: impl IntoIterator<Item = (E, u64)>) {
        let (tickets, first) = (&mut self.lotteries.0, self.events.len());
        tickets.extend((tickets.len()..first).map(|first| Ticket { weight: 1, first }));
        let mut total = 0u64;
        for (event, weight) in events {
            if weight == 0 {
                self.barred.push(event);
                continue;
            }
            self.events.push(event);
            tickets.push(Ticket { weight, first });
            total = total
                .checked_add(weight)
                .expect("a lottery's weights must sum to a u64");
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self)
    where
        E: Clone,
    {
        self.events.clone_from(&other.events);
        self.barred.clone_from(&other.barred);
        self.lotteries.0.clone_from(&other.lotteries.0);
    }

    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.barred.clear();
        self.lotteries.0.clear();
    }

    /// The events of each choice.
    pub(crate) fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        self.lotteries.groups(self.events.len())
    }
}

impl Lotteries {
    #[inline]
    pub fn weight(&self, offer: usize) -> u64 {
        self.0.get(offer).map_or(1, |ticket| ticket.weight)
    }

    /// The first event of the choice that `offer` is in.
    #[inline]
    pub fn first(&self, offer: usize) -> usize {
        self.0.get(offer).map_or(offer, |ticket| ticket.first)
    }

    /// The choice that begins with the event `first`.
    #[inline]
    pub fn choice(&self, first: usize) -> Range<usize> {
        let rest = self.0.get(first + 1..).unwrap_or_default();
        first..first + 1 + rest.iter().take_while(|next| next.first == first).count()
    }

    /// The choices among `offers` events.
    #[inline]
    pub fn groups(&self, offers: usize) -> impl Iterator<Item = Range<usize>> {
        let from = move |first| (first < offers).then(|| self.choice(first));
        std::iter::successors(from(0), move |choice| from(choice.end))
    }
}

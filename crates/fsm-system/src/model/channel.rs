//! The kinds of channel.

/// How messages travel from one member to another.
///
/// ```
/// use fsm_system::Channel;
///
/// let tcp = Channel::ordered();
/// let radio = Channel::ordered().capacity(3).loss(0.1);
/// let udp = Channel::unordered().capacity(3).lossy().duplicating();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Channel {
    pub(crate) kind: Kind,
    pub(crate) capacity: Option<usize>,
    pub(crate) loss: Odds,
    pub(crate) duplication: Odds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Ordered,
    Unordered,
    Replaying,
    Direct,
}

/// Whether something happens to a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Odds {
    Never,
    /// By free choice.
    Possible,
    /// A probability, with its weight in a lottery.
    Rate(f64, u64),
}

/// The sum of a lottery's weights. Decimal rates of up to nine places are exact.
pub(crate) const CERTAIN: u64 = 1_000_000_000;

impl Odds {
    /// No rate above 0 is rounded to *never*.
    const fn rate(rate: f64) -> Self {
        let weight = (rate.min(1.0) * CERTAIN as f64 + 0.5) as u64;
        Self::Rate(rate, if weight == 0 && rate > 0.0 { 1 } else { weight })
    }

    #[inline]
    pub fn weight(self) -> u64 {
        match self {
            Self::Rate(_, weight) => weight,
            _ => 0,
        }
    }

    #[inline]
    pub fn is_possible(self) -> bool {
        matches!(self, Self::Possible | Self::Rate(_, 1..))
    }
}

impl Channel {
    const fn of(kind: Kind) -> Self {
        Self {
            kind,
            capacity: None,
            loss: Odds::Never,
            duplication: Odds::Never,
        }
    }

    /// Messages arrive in the order in which they were sent.
    pub const fn ordered() -> Self {
        Self::of(Kind::Ordered)
    }

    /// Messages arrive in any order.
    pub const fn unordered() -> Self {
        Self::of(Kind::Unordered)
    }

    /// Every message that was ever sent may arrive at any time, again and again, or never.
    ///
    /// That covers all loss, duplication and reordering, needs no capacity, and mostly takes the
    /// fewest states. It suits questions of safety: no fairness makes such a channel deliver.
    pub const fn replaying() -> Self {
        Self::of(Kind::Replaying)
    }

    /// The receiver takes the message within the sender's step, as in a call. Several are taken in
    /// the order in which they were sent.
    pub const fn direct() -> Self {
        Self::of(Kind::Direct)
    }

    /// Holds at most `messages`. One more is lost, and a verdict says if a channel was ever full.
    ///
    /// Without a capacity, a search is *not decided* once a channel holds more than 32 messages.
    pub const fn capacity(mut self, messages: usize) -> Self {
        self.capacity = Some(messages);
        self
    }

    /// Any message may be lost.
    pub const fn lossy(mut self) -> Self {
        self.loss = Odds::Possible;
        self
    }

    /// Any message may arrive and leave a copy in its place.
    pub const fn duplicating(mut self) -> Self {
        self.duplication = Odds::Possible;
        self
    }

    /// A message is lost with this probability, which is rounded to nine decimal places. Questions
    /// that are not about probabilities take it as [`lossy`](Self::lossy).
    pub const fn loss(mut self, probability: f64) -> Self {
        self.loss = Odds::rate(probability);
        self
    }

    /// A message arrives and leaves a copy with this probability. Questions that are not about
    /// probabilities take it as [`duplicating`](Self::duplicating).
    pub const fn duplication(mut self, probability: f64) -> Self {
        self.duplication = Odds::rate(probability);
        self
    }

    /// The weight of a plain delivery, beside those of loss and duplication.
    pub(crate) fn delivery_weight(&self) -> u64 {
        CERTAIN.saturating_sub(self.loss.weight() + self.duplication.weight())
    }

    #[inline]
    pub(crate) fn has_rate(&self) -> bool {
        self.loss.weight() + self.duplication.weight() > 0
    }

    /// Why there can be no such channel.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let is_bad = |odds| matches!(odds, Odds::Rate(rate, _) if !(0.0..=1.0).contains(&rate));
        let has_options = *self != Self::of(self.kind);
        Some(match self.kind {
            Kind::Direct if has_options => "a direct call has no capacity, loss or duplication",
            Kind::Replaying if has_options => {
                "a replaying channel takes no options: it already loses and duplicates at will"
            }
            _ if self.capacity == Some(0) => "its capacity is 0; for a call, use `Channel::direct`",
            _ if is_bad(self.loss) || is_bad(self.duplication) => {
                "a probability must be from 0 to 1"
            }
            _ if self.loss.weight() + self.duplication.weight() > CERTAIN => {
                "the probabilities of loss and duplication add up to more than 1"
            }
            _ => return None,
        })
    }
}

/// Describes it in a few words, such as `ordered, capacity 3, 10 % loss`.
impl std::fmt::Display for Channel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.kind {
            Kind::Ordered => "ordered",
            Kind::Unordered => "unordered",
            Kind::Replaying => "replaying",
            Kind::Direct => "direct",
        })?;
        if let Some(capacity) = self.capacity {
            write!(f, ", capacity {capacity}")?;
        }
        let mishaps = [
            (self.loss, "lossy", "loss"),
            (self.duplication, "duplicating", "duplication"),
        ];
        for (odds, adjective, noun) in mishaps {
            match odds {
                Odds::Never => {}
                Odds::Possible => write!(f, ", {adjective}")?,
                Odds::Rate(rate, _) if !(0.0..=1.0).contains(&rate) => {
                    write!(f, ", {noun} {rate}")?
                }
                Odds::Rate(..) => write!(f, ", {} % {noun}", odds.weight() as f64 / 1e7)?,
            }
        }
        Ok(())
    }
}

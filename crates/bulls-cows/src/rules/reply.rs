//! Replies, and the rules that give them.

use std::fmt;

use super::MAX_LENGTH;
use super::words::MAX_LETTERS;

/// The rule by which a guess is answered. It is shown as `counts`, `places` or `custom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Replies {
    /// The numbers of bulls and of cows.
    #[default]
    Counts,
    /// A [`Colour`] for each place, as in Wordle. A letter in its place is green. Then, from the
    /// left, a letter is yellow while the secret has one more of it that no colour has used.
    #[doc(alias("Wordle", "Colours"))]
    Places,
    /// A number, from the function given to [`reply_rule`](super::BoardBuilder::reply_rule).
    Custom,
}

impl Replies {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Counts => "counts",
            Self::Places => "places",
            Self::Custom => "custom",
        }
    }
}

impl fmt::Display for Replies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a reply by [places](Replies::Places) says of one letter of the guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "Color")]
pub enum Colour {
    /// The secret has no more of it. Written `b`.
    #[doc(alias("Grey", "Gray"))]
    Black,
    /// The secret has it elsewhere. Written `y`.
    Yellow,
    /// The secret has it here. Written `g`.
    Green,
}

impl Colour {
    pub(super) const ALL: [Self; 3] = [Self::Black, Self::Yellow, Self::Green];
}

/// The answer to a guess.
///
/// | By | Shown as | Ordered by |
/// |---|---|---|
/// | [counts](Replies::Counts) | `1,2` | bulls, then cows |
/// | [places](Replies::Places) | `bygbb` | the colours from the left |
/// | a [custom](Replies::Custom) rule | its number, or `win` | number, with the win last |
///
/// Replies come from [`Board::score`](super::Board::score), [`Board::reply`](super::Board::reply)
/// and [`Board::parse_reply`](super::Board::parse_reply).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
// The top two bits give the rule. Below them stand a byte each for bulls and cows; or two bits a
// place from the top down, 1 to 3 for a colour and 0 past the end; or the number.
#[doc(alias("feedback", "response"))]
pub struct Reply(u32);

const PLACES: u32 = 1 << 30;
const CUSTOM: u32 = 2 << 30;

impl Reply {
    /// How many values [`index`](Self::index) takes.
    pub(crate) const COUNT: usize = Self::count(MAX_LENGTH);

    /// The number that stands for the win under a custom rule.
    pub(super) const CUSTOM_WIN: u32 = 1 << 16;

    /// How many values [`index`](Self::index) takes on a board of this length.
    pub(crate) const fn count(length: usize) -> usize {
        (length + 1) * (length + 2) / 2
    }

    #[inline]
    pub(crate) const fn new(bulls: u8, cows: u8) -> Self {
        Self((bulls as u32) << 8 | cows as u32)
    }

    pub(super) fn of_colours(colours: impl Iterator<Item = Colour>) -> Self {
        let places = colours.zip((0..MAX_LETTERS).rev());
        Self(places.fold(PLACES, |bits, (colour, at)| {
            bits | (colour as u32 + 1) << (2 * at)
        }))
    }

    pub(super) fn of_number(number: u32) -> Self {
        Self(CUSTOM | number)
    }

    /// A dense number for a reply by counts: by shared symbols and then by bulls. A board's winning
    /// reply is its last.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        let (bulls, cows) = ((self.0 >> 8) as usize, self.0 as u8 as usize);
        let shared = bulls + cows;
        shared * (shared + 1) / 2 + bulls
    }

    /// A number that orders replies as [`Ord`] does.
    pub(crate) fn ordinal(self) -> u64 {
        self.0.into()
    }

    /// All pairs whose sum is at most `length`, in order, whether or not a board can give them.
    pub(crate) fn up_to(length: usize) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(Self::new(0, 0)), move |reply| {
            let (bulls, cows) = ((reply.0 >> 8) as u8, reply.0 as u8);
            if usize::from(bulls + cows) < length {
                Some(Self::new(bulls, cows + 1))
            } else {
                (usize::from(bulls) < length).then(|| Self::new(bulls + 1, 0))
            }
        })
    }

    /// The rule that gives replies of this form.
    #[inline]
    pub fn kind(self) -> Replies {
        match self.0 {
            ..PLACES => Replies::Counts,
            PLACES..CUSTOM => Replies::Places,
            _ => Replies::Custom,
        }
    }

    /// The number of places where the guess agrees with the secret: by places, the greens.
    ///
    /// # Panics
    ///
    /// If the reply is of a custom rule, which has only a [`number`](Self::number).
    #[inline]
    pub fn bulls(self) -> usize {
        match self.kind() {
            Replies::Counts => (self.0 >> 8) as usize,
            _ => self.tally(Colour::Green),
        }
    }

    /// The number of symbols that the two share, counted with multiplicity, less the bulls: by
    /// places, the yellows.
    ///
    /// # Panics
    ///
    /// As [`bulls`](Self::bulls).
    #[inline]
    pub fn cows(self) -> usize {
        match self.kind() {
            Replies::Counts => usize::from(self.0 as u8),
            _ => self.tally(Colour::Yellow),
        }
    }

    #[inline(never)]
    fn tally(self, wanted: Colour) -> usize {
        let colours = self.colours();
        let colours = colours.expect("a custom rule's reply has no bulls or cows, only a number");
        colours.filter(|&colour| colour == wanted).count()
    }

    /// The colours from the left, if the reply is by places.
    pub fn colours(self) -> Option<impl Iterator<Item = Colour> + Clone> {
        let colour =
            move |at: usize| Some(Colour::ALL[(self.0 >> (2 * at) & 3).checked_sub(1)? as usize]);
        (self.kind() == Replies::Places).then(|| (0..MAX_LETTERS).rev().map_while(colour))
    }

    /// What a custom rule returned. `None` for the win, and under the other rules.
    pub fn number(self) -> Option<u16> {
        u16::try_from(self.0.checked_sub(CUSTOM)?).ok()
    }

    /// Whether this is the reply to the right guess, for codes of `length` places.
    pub(super) fn wins(self, length: usize) -> bool {
        match self.kind() {
            Replies::Custom => self.number().is_none(),
            _ => self.bulls() == length,
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |colour| ['b', 'y', 'g'][colour as usize];
        f.pad(&match (self.colours(), self.number()) {
            (Some(colours), _) => colours.map(letter).collect(),
            (_, Some(number)) => number.to_string(),
            _ if self.kind() == Replies::Custom => "win".into(),
            _ => format!("{},{}", self.bulls(), self.cows()),
        })
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind() != Replies::Counts {
            return write!(f, "Reply({self})");
        }
        f.debug_struct("Reply")
            .field("bulls", &self.bulls())
            .field("cows", &self.cows())
            .finish()
    }
}

/// The definition of a reply by places. Black stands past the end of the guess.
#[inline]
pub(super) fn colour_places(secret: &[u16], guess: &[u16]) -> [Colour; MAX_LETTERS] {
    let (mut colours, mut used) = ([Colour::Black; MAX_LETTERS], 0u32);
    for (place, (own, guessed)) in secret.iter().zip(guess).enumerate() {
        used |= u32::from(own == guessed) << place;
    }
    let greens = used;
    for (place, (colour, guessed)) in colours.iter_mut().zip(guess).enumerate() {
        let mut found = 0;
        for (at, own) in secret.iter().enumerate() {
            found |= u32::from(own == guessed) << at;
        }
        let is_green = greens >> place & 1 == 1;
        let free = if is_green { 0 } else { found & !used };
        used |= free & free.wrapping_neg();
        *colour = Colour::ALL[2 * usize::from(is_green) + usize::from(free != 0)];
    }
    colours
}

//! Word lists, checked and put in order.

mod read;
mod store;
mod weight;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use itertools::Either;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use self::store::Store;
use super::Error;
use super::notation::is_presentation_selector;

pub(crate) const MAX_LETTERS: usize = Words::MAX_LENGTH;

/// Words of one length, with their weights, for [`BoardBuilder::words`](super::BoardBuilder::words)
/// and [`guesses`](super::BoardBuilder::guesses). Cloning is cheap.
///
/// Words are put in lower case, in Unicode's composed form (NFC) and in the order of their code
/// points, and a repeated word counts once. A *letter* is a character with its combining marks
/// (a grapheme cluster), in any script.
///
/// ```
/// use bulls_cows::Words;
///
/// let words = Words::parse("word,count\nСлово,30\nбуква,10\n")?;
/// assert_eq!(Vec::from_iter(words.iter()), ["буква", "слово"]);
///
/// let error = Words::parse("crane\nslate\ncat\n").unwrap_err();
/// assert_eq!(error.to_string(), r#"line 3: "cat" has 3 letters, but "crane" has 5"#);
/// # Ok::<(), bulls_cows::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("WordList", "dictionary"))]
pub struct Words {
    length: usize,
    store: Arc<Store>,
}

impl Words {
    /// The most letters in a word.
    pub const MAX_LENGTH: usize = 15;
    /// The most guesses, secrets included, in a game of words, of replies by places or of a
    /// custom rule.
    pub const MAX_WORDS: usize = 1 << 21;
    /// The most different letters in a game.
    pub const MAX_SYMBOLS: usize = 1 << 16;

    /// Words that are equally likely. In an error, the first word is on line 1.
    ///
    /// # Errors
    ///
    /// If there is no word, if the lengths differ, if a word has white space, a control character,
    /// `=` or `,`, or past [`MAX_LENGTH`](Self::MAX_LENGTH) or [`MAX_WORDS`](Self::MAX_WORDS).
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut store = Store::default();
        for (word, line) in words.into_iter().zip(1..) {
            store.push(word.as_ref(), None, line)?;
        }
        Self::of(store)
    }

    /// Words whose chances are in proportion to their weights.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), if a weight is not a number above 0, and if a word has two weights.
    pub fn weighted(
        words: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) -> Result<Self, Error> {
        let mut store = Store::default();
        for ((word, weight), line) in words.into_iter().zip(1..) {
            store.push(word.as_ref(), Some(weight), line)?;
        }
        Self::of(store)
    }

    fn of(mut store: Store) -> Result<Self, Error> {
        let length = store.common_length()?;
        store.merge_repeats()?;
        let store = Arc::new(store);
        Ok(Self { length, store })
    }

    /// The number of letters in each word.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of words.
    #[expect(clippy::len_without_is_empty, reason = "there is always a word")]
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    /// The words, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.store.words()
    }

    /// The weights as whole numbers with no common factor, whose sum is at most 2⁴⁸.
    ///
    /// Decimal fractions keep their exact ratios if that sum allows it, so that equal chances stay
    /// equal. Otherwise they are rounded, to no less than 1.
    pub(super) fn whole_weights(&self) -> Vec<u64> {
        const MOST: f64 = (1u64 << 48) as f64;
        let given = || self.store.weights();
        if given().all(|weight| weight == 1.0) {
            return vec![1; self.len()];
        }
        let sum: f64 = given().sum();
        let is_whole = |scaled: f64| (scaled - scaled.round()).abs() <= scaled * 4e-16;
        let exact = (0..=22)
            .map(|digits| 10f64.powi(digits))
            .take_while(|scale| sum * scale <= MOST)
            .find(|scale| given().all(|weight| is_whole(weight * scale)));
        let mut weights: Vec<u64> = match exact {
            Some(scale) => given().map(|w| (w * scale).round() as u64).collect(),
            None => {
                // Dividing by the largest first keeps the sum finite.
                let largest = given().fold(0.0, f64::max);
                let scale = MOST / 2.0 / given().map(|w| w / largest).sum::<f64>();
                let whole = |weight: f64| ((weight / largest * scale).round() as u64).max(1);
                given().map(whole).collect()
            }
        };
        let common = weights.iter().fold(0, |mut a, &(mut b)| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        });
        if common > 1 {
            weights.iter_mut().for_each(|weight| *weight /= common);
        }
        weights
    }
}

impl fmt::Debug for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Words")
            .field("length", &self.length)
            .field("len", &self.len())
            .finish()
    }
}

/// A word as lists hold it: in lower case, composed, and without invisible characters.
pub(super) fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return match text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => text.to_ascii_lowercase().into(),
            false => text.into(),
        };
    }
    // Byte order marks, soft hyphens, spaces of no width, and marks of the direction of writing.
    const UNSEEN: &str = "\u{feff}\u{ad}\u{200b}\u{2060}\u{200e}\u{200f}";
    let is_seen = |&c: &char| !is_presentation_selector(c) && !UNSEEN.contains(c);
    // The lower case of the Turkish İ comes with a second dot, which nobody types.
    let lower = text.to_lowercase().replace("i\u{307}", "i");
    lower.chars().filter(is_seen).nfc().collect()
}

/// The letters of a word.
pub(super) fn letters(word: &str) -> impl Iterator<Item = &str> {
    if word.is_ascii() {
        Either::Left((0..word.len()).map(|at| &word[at..=at]))
    } else {
        Either::Right(word.graphemes(true))
    }
}

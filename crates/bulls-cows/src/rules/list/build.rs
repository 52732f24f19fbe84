//! Makes a [`List`] of words, or of a board's codes.

use fsm_core::support::mix;
use hashbrown::HashMap;
use itertools::{EitherOrBoth, Itertools};

use super::hard::letter_set;
use super::{Features, List, Scoring};
use crate::rules::words::letters;
use crate::rules::{Board, Code, Error, MAX_LENGTH, Words};

impl List {
    pub(in crate::rules) fn of_words(
        secrets: &Words,
        more: Option<&Words>,
        scoring: Scoring,
    ) -> Result<Self, Error> {
        let length = secrets.length();
        if let Some(more) = more.filter(|more| more.length() != length) {
            return Err(Error::UnequalLists {
                secrets: length,
                guesses: more.length(),
            });
        }
        let weighted = secrets.iter().zip(secrets.whole_weights());
        let most = secrets.len() + more.map_or(0, Words::len);
        let more = more.into_iter().flat_map(Words::iter);
        let (mut spelt, mut weights) =
            (Vec::with_capacity(most * length), Vec::with_capacity(most));
        let mut alphabet = Alphabet::default();
        for entry in weighted.merge_join_by(more, |secret, guess| secret.0.cmp(guess)) {
            let (word, weight) = match entry {
                EitherOrBoth::Left(secret) | EitherOrBoth::Both(secret, _) => secret,
                EitherOrBoth::Right(guess) => (guess, 0),
            };
            weights.push(weight);
            letters(word).try_for_each(|letter| alphabet.number(letter).map(|n| spelt.push(n)))?;
        }
        if weights.len() > Words::MAX_WORDS {
            return Err(Error::TooManyWords);
        }
        let (symbols, ranks) = alphabet.sorted();
        spelt.iter_mut().for_each(|l| *l = ranks[usize::from(*l)]);

        // Where a letter is several characters, the order of the letters is not that of the words.
        let fits = length <= MAX_LENGTH
            && symbols.len() <= Code::MAX_PACKED_SYMBOLS
            && symbols.iter().all(|symbol| symbol.chars().count() == 1);
        let codes = if fits {
            let pack = |word: &[u16]| Code::collect(word.iter().map(|&letter| letter as u8));
            spelt.chunks(length).map(pack).collect()
        } else {
            let text = symbols
                .iter()
                .flat_map(|symbol| symbol.chars().map(u64::from));
            let content = text.chain(spelt.iter().map(|&letter| letter.into()));
            let stamp = content.fold(0, |stamp, next| mix(stamp ^ next));
            let number = |index| Code::numbered(index, length, stamp);
            (0..weights.len()).map(number).collect()
        };
        Ok(Self::new(scoring, symbols, spelt, codes, weights))
    }

    /// `board` has no list of its own.
    pub(in crate::rules) fn of_board(board: &Board, scoring: Scoring) -> Result<Self, Error> {
        if board.guess_count() > Words::MAX_WORDS {
            let (guesses, limit) = (board.guess_count() as u64, Words::MAX_WORDS);
            return Err(Error::TooManyGuesses { guesses, limit });
        }
        let codes: Vec<Code> = board.guesses().collect();
        let symbols = board.alphabet().iter().map(|c| c.to_string().into());
        let spelt = codes.iter().flat_map(|code| code.symbols().map(u16::from));
        let weights = codes.iter().map(|&code| board.contains(code).into());
        let (spelt, weights) = (spelt.collect(), weights.collect());
        Ok(Self::new(scoring, symbols.collect(), spelt, codes, weights))
    }

    fn new(
        scoring: Scoring,
        symbols: Vec<Box<str>>,
        letters: Vec<u16>,
        codes: Vec<Code>,
        weights: Vec<u64>,
    ) -> Self {
        let (length, guesses) = (codes[0].length(), 0..codes.len() as u32);
        let is_secret = |&guess: &u32| weights[guess as usize] > 0;
        let mut list = Self {
            length,
            features: Features::new(&letters, length, symbols.len(), scoring.replies),
            secrets: guesses.clone().filter(is_secret).collect(),
            is_weighted: weights.iter().any(|&weight| weight > 1),
            spellings: Vec::new(),
            letter_sets: Vec::new(),
            scoring,
            symbols,
            letters,
            weights,
            codes,
        };
        if list.scoring.custom.is_some() {
            list.spellings = guesses.map(|guess| list.spell(guess).into()).collect();
        }
        if list.is_hard() {
            let set = |word: &[u16]| letter_set(word.iter().copied());
            list.letter_sets = list.letters.chunks(length).map(set).collect();
        }
        list
    }
}

/// Numbers letters as they come.
struct Alphabet<'w> {
    seen: Vec<&'w str>,
    ascii: [Option<u16>; 128],
    others: HashMap<&'w str, Option<u16>>,
}

impl Default for Alphabet<'_> {
    fn default() -> Self {
        Self {
            seen: Vec::new(),
            ascii: [None; 128],
            others: HashMap::new(),
        }
    }
}

impl<'w> Alphabet<'w> {
    #[inline]
    fn number(&mut self, letter: &'w str) -> Result<u16, Error> {
        let slot = match letter.as_bytes() {
            &[byte] => &mut self.ascii[usize::from(byte)],
            _ => self.others.entry(letter).or_default(),
        };
        if let Some(number) = *slot {
            return Ok(number);
        }
        let number = u16::try_from(self.seen.len()).map_err(|_| Error::TooManyLetters)?;
        self.seen.push(letter);
        Ok(*slot.insert(number))
    }

    /// The letters in order, and for each number the position of its letter among them.
    fn sorted(self) -> (Vec<Box<str>>, Vec<u16>) {
        let mut sorted = self.seen.clone();
        sorted.sort_unstable();
        let rank = |letter: &&str| sorted.partition_point(|other| other < letter) as u16;
        let ranks = self.seen.iter().map(rank).collect();
        (sorted.into_iter().map(Box::from).collect(), ranks)
    }
}

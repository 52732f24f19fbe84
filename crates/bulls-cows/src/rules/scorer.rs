//! Scores one guess against many secrets, with the symbol counts of a code packed into one word.

use super::{Code, Reply};

/// Gives the replies of [`Code::score`] to one guess, with no loop over the alphabet.
pub(super) struct GuessScorer {
    guess: Code,
    /// For each symbol of the guess, a 1 in a six-bit counter of its own.
    counters: [u64; 64],
    /// The guess's own counts.
    counts: u64,
}

impl GuessScorer {
    pub fn new(guess: Code) -> Self {
        let mut counters = [0; 64];
        for (place, symbol) in guess.symbols().enumerate() {
            counters[usize::from(symbol)] = 1 << (6 * place);
        }
        let counts = guess
            .symbols()
            .map(|symbol| counters[usize::from(symbol)])
            .sum();
        Self {
            guess,
            counters,
            counts,
        }
    }

    #[inline]
    pub fn score(&self, secret: Code) -> Reply {
        const ONES: u64 = 0x0041_0410_4104_1041;
        let counts: u64 = secret
            .symbols()
            .map(|symbol| self.counters[usize::from(symbol)])
            .sum();
        // A counter's top bit survives the subtraction where the secret has at least as many.
        let enough = ((counts | (32 * ONES)) - self.counts) & (32 * ONES);
        let mask = enough - (enough >> 5);
        let least = self.counts & mask | counts & !mask;
        let shared = (least.wrapping_mul(ONES) >> 54) as u8 & 63;
        let bulls = secret.bulls(self.guess);
        Reply::new(bulls, shared - bulls)
    }
}

//! Scores one guess against many secrets, with the symbol counts of a code packed into one word.

use super::{Code, MAX_LENGTH, MAX_SYMBOLS, Reply};

/// From this many secrets, it pays to look up two places at a time.
const WORTH_PAIRING: usize = 2000;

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

    /// Counts `secrets` into `sizes`, by [`Reply::index`].
    pub fn count(&self, secrets: &[Code], sizes: &mut [u32]) {
        self.for_each(secrets, |_, reply| sizes[reply.index()] += 1);
    }

    /// Those of `secrets` that give `reply`.
    pub fn fitting(&self, secrets: &[Code], reply: Reply) -> Vec<Code> {
        // Every secret is written and only some are kept, since a branch could not be predicted.
        let (mut fitting, mut run, mut kept) = (Vec::new(), [self.guess; 256], 0);
        self.for_each(secrets, |secret, given| {
            run[kept % 256] = secret;
            kept += usize::from(given == reply);
            if kept == run.len() {
                fitting.extend_from_slice(&run);
                kept = 0;
            }
        });
        fitting.extend_from_slice(&run[..kept]);
        fitting
    }

    #[inline(always)]
    fn for_each(&self, secrets: &[Code], mut visit: impl FnMut(Code, Reply)) {
        let counter = |symbol: u8| self.counters[usize::from(symbol)];
        if secrets.len() < WORTH_PAIRING {
            for &secret in secrets {
                visit(
                    secret,
                    self.reply(secret, secret.symbols().map(counter).sum()),
                );
            }
            return;
        }
        let mut pairs = [0; 4096];
        for (row, first) in pairs.chunks_mut(64).zip(&self.counters[..MAX_SYMBOLS]) {
            for (pair, second) in row.iter_mut().zip(&self.counters[..MAX_SYMBOLS]) {
                *pair = first + second;
            }
        }
        let blanks = (MAX_LENGTH - self.guess.length()) as u64 * counter(0);
        for &secret in secrets {
            let counts = [0, 2, 4, 6, 8].map(|place| pairs[secret.pair(place)]);
            visit(
                secret,
                self.reply(secret, counts.iter().sum::<u64>() - blanks),
            );
        }
    }

    #[inline(always)]
    fn reply(&self, secret: Code, counts: u64) -> Reply {
        const ONES: u64 = 0x0041_0410_4104_1041;
        // A counter's top bit survives the subtraction where the secret has at least as many.
        let enough = ((counts | (32 * ONES)) - self.counts) & (32 * ONES);
        let mask = enough - (enough >> 5);
        let least = self.counts & mask | counts & !mask;
        let shared = (least.wrapping_mul(ONES) >> 54) as u8 & 63;
        let bulls = secret.bulls(self.guess);
        Reply::new(bulls, shared - bulls)
    }
}

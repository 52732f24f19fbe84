//! Wordle's entropy tree as most programs build it: a table of all replies, and then a histogram
//! for each guess. It breaks ties as `bulls-cows` does, so the totals must agree.

use std::io;
use std::path::Path;

type Word = [u8; 5];

const WIN: usize = 242;

fn read(path: &Path) -> io::Result<Vec<Word>> {
    let text = std::fs::read_to_string(path)?;
    let word = |word: &str| word.as_bytes().try_into().map_err(io::Error::other);
    text.split_whitespace().map(word).collect()
}

fn reply(secret: &Word, guess: &Word) -> u8 {
    let mut unused = [0u8; 32];
    for place in 0..5 {
        unused[usize::from(secret[place] & 31)] += u8::from(secret[place] != guess[place]);
    }
    let mut id = 0;
    for place in 0..5 {
        let left = &mut unused[usize::from(guess[place] & 31)];
        let green = secret[place] == guess[place];
        let yellow = u8::from(!green & (*left > 0));
        *left -= yellow;
        id = 3 * id + 2 * u8::from(green) + yellow;
    }
    id
}

struct Table {
    /// A row for each guess, with a reply for each secret.
    replies: Vec<u8>,
    secrets: usize,
    /// n·log₂ n.
    logs: Vec<f64>,
}

impl Table {
    /// The guesses that all of `candidates` take together.
    fn total(&self, candidates: &[usize]) -> usize {
        if candidates.len() <= 2 {
            return (2 * candidates.len()).saturating_sub(1);
        }
        let tolerance = 1e-9 * candidates.len() as f64;
        let (mut least, mut best_wins, mut best) = (f64::INFINITY, false, &[][..]);
        let mut sizes = [0u32; 256];
        for row in self.replies.chunks(self.secrets) {
            for &secret in candidates {
                sizes[usize::from(row[secret])] += 1;
            }
            let wins = sizes[WIN] > 0;
            let mut take = |reply: usize| self.logs[std::mem::take(&mut sizes[reply]) as usize];
            let cost: f64 = if candidates.len() <= WIN {
                candidates.iter().map(|&s| take(row[s].into())).sum()
            } else {
                (0..=WIN).map(take).sum()
            };
            if cost < least - tolerance || (cost < least + tolerance && wins && !best_wins) {
                (least, best_wins, best) = (cost, wins, row);
            }
        }
        let mut parts = vec![Vec::new(); WIN + 1];
        for &secret in candidates {
            parts[usize::from(best[secret])].push(secret);
        }
        candidates.len() + parts[..WIN].iter().map(|p| self.total(p)).sum::<usize>()
    }
}

pub fn total(answers: &Path, allowed: &Path) -> io::Result<usize> {
    let secrets = read(answers)?;
    let mut guesses = [read(allowed)?, secrets.clone()].concat();
    guesses.sort_unstable();
    guesses.dedup();
    let mut replies = Vec::with_capacity(guesses.len() * secrets.len());
    for guess in &guesses {
        replies.extend(secrets.iter().map(|secret| reply(secret, guess)));
    }
    let log = |size: usize| size as f64 * (size.max(1) as f64).log2();
    let table = Table {
        replies,
        secrets: secrets.len(),
        logs: (0..=secrets.len()).map(log).collect(),
    };
    Ok(table.total(&Vec::from_iter(0..secrets.len())))
}

//! One pass over guesses, in the order in which they win ties.
//!
//! Each step is dearer than the one before, and gets only the guesses that are still in the running:
//! the [ceiling](super::ceilings), then the [screen](super::screen) or the [loss](super::loss), and
//! last the exact [tally](super::tally).

use std::sync::Mutex;

use super::ListSolver;
use super::ceilings::Ceilings;
use super::leaders::Leaders;
use super::loss::Losses;
use super::pick::Position;
use super::screen::{GROUP, Screen, ScreenScratch};
use super::tally::Tally;
use crate::greedy::Strategy;
use crate::kernel::dispatch;
use crate::kernel::rows::{BLOCK, Lane, Rows};
use crate::kernel::threads::{self, lock};

/// How many guesses are held to their ceilings at a time.
const BATCH: usize = 256;

/// About how many pairs are scored between two looks at the clock.
const PAIRS_A_POLL: usize = 1 << 16;

/// What the threads that scan one position share. A step that is `None` does not apply to it.
pub(super) struct Scan<'a, T> {
    pub solver: &'a ListSolver<'a>,
    pub position: &'a Position<'a>,
    pub rows: &'a Rows<'a, T>,
    pub ceilings: Option<&'a Ceilings>,
    pub screen: Option<&'a Screen>,
    pub losses: Option<&'a Losses>,
    /// The merit of a guess that tells all secrets apart, if no merit can be higher.
    pub perfect: Option<f64>,
}

/// One thread's memory.
#[derive(Default)]
pub(super) struct ScanScratch<T> {
    pub tally: Tally,
    screen: ScreenScratch,
    row: Vec<[T; BLOCK]>,
    sums: Vec<f64>,
}

/// What a guess needs at each step, if it is to beat the leaders.
#[derive(Clone, Copy)]
struct Hurdles {
    least_ceiling: u32,
    cost_limit: u16,
    most_loss: f64,
    /// Of the secrets that give the reply with the id 0.
    most_zeros: Option<usize>,
}

impl<T: Lane> Scan<'_, T> {
    pub fn run_on_threads(&self, guesses: &[u32], cannot_win: bool, leaders: &mut Leaders) {
        // A first stretch gives every thread a bar to start from.
        let (first, rest) = guesses.split_at(guesses.len() / 64);
        self.run(first, cannot_win, &mut ScanScratch::default(), leaders);
        let stretches = rest.chunks(rest.len().div_ceil(4 * threads::count()));
        let jobs = Vec::from_iter(stretches.map(|some| Mutex::new((some, leaders.fork()))));
        threads::for_each(0..jobs.len(), &|job| {
            let (guesses, fork) = &mut *lock(&jobs[job]);
            self.run(guesses, cannot_win, &mut ScanScratch::default(), fork);
        });
        jobs.iter().for_each(|job| leaders.join(&mut lock(job).1));
    }

    #[inline(never)]
    pub fn run(
        &self,
        guesses: &[u32],
        cannot_win: bool,
        scratch: &mut ScanScratch<T>,
        leaders: &mut Leaders,
    ) {
        let (mut hopeful, mut waiting, mut pairs) = ([0; BATCH + GROUP], 0, 0);
        let Some(mut hurdles) = self.hurdles(leaders) else {
            return;
        };
        let mut batches = guesses.chunks(BATCH);
        while let Some(batch) = batches.next() {
            let queue = &mut hopeful[waiting..];
            waiting += match self.ceilings.filter(|_| hurdles.least_ceiling > 0) {
                Some(ceilings) => {
                    ceilings.select(self.solver.list, batch, hurdles.least_ceiling, queue)
                }
                None => {
                    queue[..batch.len()].copy_from_slice(batch);
                    batch.len()
                }
            };
            // A group that is not full waits for the next batch, if there is one.
            let ready = match batches.len() {
                0 => waiting,
                _ => waiting - waiting % GROUP,
            };
            for group in hopeful[..ready].chunks(GROUP) {
                let costs = match self.screen.zip(T::bytes(self.rows)) {
                    Some((screen, rows)) => {
                        let (limit, scratch) = (hurdles.cost_limit, &mut scratch.screen);
                        dispatch!(self.solver.options.backend, simd => {
                            screen.costs(simd, rows, group, limit, scratch)
                        })
                    }
                    None => Some([0; GROUP]),
                };
                for (&guess, cost) in group.iter().zip(costs.iter().flatten()) {
                    if *cost >= hurdles.cost_limit {
                        continue;
                    }
                    if self.is_stopped(&mut pairs, 1) {
                        return;
                    }
                    if self.offer(guess, cannot_win, hurdles, scratch, leaders) {
                        let Some(higher) = self.hurdles(leaders) else {
                            return;
                        };
                        hurdles = higher;
                    }
                }
            }
            if self.is_stopped(&mut pairs, ready / 4 + 1) {
                return;
            }
            hopeful.copy_within(ready..waiting, 0);
            waiting -= ready;
        }
    }

    /// Charges the work of scoring so many guesses, and looks at the clock now and then.
    #[inline]
    fn is_stopped(&self, pairs: &mut usize, guesses: usize) -> bool {
        *pairs += guesses * self.position.secrets.len() + BATCH;
        *pairs >= PAIRS_A_POLL && {
            *pairs = 0;
            (self.position.is_stopped)()
        }
    }

    /// Scores a guess, and says whether it has joined the leaders.
    fn offer(
        &self,
        guess: u32,
        cannot_win: bool,
        hurdles: Hurdles,
        scratch: &mut ScanScratch<T>,
        leaders: &mut Leaders,
    ) -> bool {
        let merit = self.merit(guess, hurdles, scratch);
        let is_better = |&merit: &f64| leaders.bar().is_none_or(|bar| merit > bar);
        let is_repeat = || cannot_win && self.position.candidates.binary_search(&guess).is_ok();
        let merit = merit.filter(is_better).filter(|_| !is_repeat());
        merit.inspect(|&merit| leaders.add(self.solver.list, guess, merit, cannot_win));
        merit.is_some()
    }

    /// `None` if the guess is known to be of no use.
    #[inline(never)]
    fn merit(&self, guess: u32, hurdles: Hurdles, scratch: &mut ScanScratch<T>) -> Option<f64> {
        let (position, list, backend) =
            (self.position, self.solver.list, self.solver.options.backend);
        let (secrets, blocks, tally) =
            (position.secrets.len(), &mut scratch.row, &mut scratch.tally);
        let compares = position.weights.is_empty() && Tally::compares(list, secrets);
        let groups = if let Some(rows) = T::bytes(self.rows).filter(|_| compares) {
            let count = dispatch!(backend, simd => tally.compare(simd, list, rows, guess));
            tally.first_groups(count)
        } else {
            blocks.resize(secrets.div_ceil(BLOCK), [T::default(); BLOCK]);
            dispatch!(backend, _ => self.rows.write_row(guess, blocks));
            let row = &blocks.as_flattened()[..secrets];
            // The part that shares no letter is mostly the largest, and is quickly counted.
            if let Some(most) = hurdles.most_zeros
                && dispatch!(backend, _ => zeros(row)) > most
            {
                return None;
            }
            if let Some(losses) = self.losses {
                scratch.sums.resize(list.id_count(), 0.0);
                if losses.exceed(row, hurdles.most_loss, &mut scratch.sums) {
                    return None;
                }
            }
            tally.groups(list, row, position.weights)
        };
        (groups.len() > 1 || !position.must_split).then(|| self.solver.merit(groups))
    }

    /// `None` if no later guess can be better.
    fn hurdles(&self, leaders: &Leaders) -> Option<Hurdles> {
        let (Some(bar), Some(perfect)) = (leaders.bar(), self.perfect) else {
            return Some(Hurdles {
                least_ceiling: 0,
                cost_limit: u16::MAX,
                most_loss: f64::INFINITY,
                most_zeros: None,
            });
        };
        // The order of a sum can move an entropy by far less than this.
        const ROUNDING: f64 = 1e-12;
        let (strategy, secrets) = (self.solver.options.strategy, self.position.secrets.len());
        (bar < perfect - ROUNDING).then(|| Hurdles {
            least_ceiling: Ceilings::needed(strategy, self.position, bar),
            cost_limit: (self.screen).map_or(u16::MAX, |screen| screen.limit(secrets, bar)),
            most_loss: perfect - bar + ROUNDING,
            most_zeros: (strategy == Strategy::Minimax).then(|| -bar as usize - 1),
        })
    }
}

#[inline(always)]
fn zeros<T: Lane>(row: &[T]) -> usize {
    let mut count = 0;
    // Sums that fit a byte are made in vectors of bytes.
    for ids in row.chunks(128) {
        let each = ids.iter().map(|&id| u8::from(id.into() == 0u32));
        count += usize::from(each.sum::<u8>());
    }
    count
}

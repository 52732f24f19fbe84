//! The best guesses in one position: the very ones that scoring every pair would give.

use std::sync::Mutex;

use super::ListSolver;
use super::ceilings::Ceilings;
use super::leaders::Leaders;
use super::tally::Tally;
use crate::kernel::dispatch;
use crate::kernel::rows::{BLOCK, Lane, Rows};
use crate::kernel::threads::{self, lock};
use crate::rules::{Code, Partition, Replies};

/// The number of pairs of a guess and a candidate from which one move is shared among threads.
const PAIRS_FOR_THREADS: usize = 1 << 26;

/// How many guesses are held to their ceilings at a time.
const BATCH: usize = 256;

/// About how many pairs are scored between two looks at the clock.
const PAIRS_A_POLL: usize = 1 << 15;

pub(super) struct Position<'a> {
    /// The candidates, or a sample of them.
    pub secrets: &'a [u32],
    /// One for each secret, or none if they are all 1.
    pub weights: &'a [u64],
    /// The candidates to try, and then the other guesses, each in order.
    pub guesses: [&'a [u32]; 2],
    /// All candidates, in order. The other guesses may list them again.
    pub candidates: &'a [u32],
    /// Whether to pass over a guess that leaves all secrets in one part.
    pub must_split: bool,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

/// One thread's memory, kept from one position to the next, for whichever width of id.
pub(super) trait Picker: Send {
    /// The `top` guesses, best first. They mean nothing if the position was stopped.
    fn best(&mut self, position: &Position, top: usize) -> Vec<Code>;

    /// Gives `visit` the partition of `secrets` by each of `guesses`.
    fn partitions(&mut self, secrets: &[u32], guesses: &[u32], visit: &mut Visit);
}

pub(super) type Visit<'v> = dyn FnMut(u32, Partition) + 'v;

impl ListSolver<'_> {
    pub(super) fn picker(&self) -> Box<dyn Picker + '_> {
        if self.list.id_count() <= 256 {
            Box::new(Scratch::<u8>::new(self))
        } else {
            Box::new(Scratch::<u32>::new(self))
        }
    }
}

struct Scratch<'a, T> {
    solver: &'a ListSolver<'a>,
    rows: Rows<'a, T>,
    ceilings: Ceilings,
    tally: Tally,
}

impl<'a, T: Lane> Scratch<'a, T> {
    fn new(solver: &'a ListSolver<'a>) -> Self {
        Self {
            solver,
            rows: Rows::new(solver.list),
            ceilings: Ceilings::default(),
            tally: Tally::default(),
        }
    }
}

impl<T: Lane> Picker for Scratch<'_, T> {
    fn best(&mut self, position: &Position, top: usize) -> Vec<Code> {
        let solver = self.solver;
        let is_built_in = solver.options.measure.is_none();
        let is_bounded = is_built_in && solver.list.replies() != Replies::Custom;
        self.rows.fill(position.secrets);
        if is_bounded {
            self.ceilings.fill(solver, &self.rows, position);
        }
        let weight = |at| *position.weights.get(at).unwrap_or(&1);
        let singles = (0..position.secrets.len()).map(|at| (0, 1, weight(at)));
        let scan = Scan {
            solver,
            position,
            rows: &self.rows,
            ceilings: is_bounded.then_some(&self.ceilings),
            // The order of a sum can move an entropy by far less than this.
            perfect: is_built_in.then(|| solver.merit(&Vec::from_iter(singles)) - 1e-12),
        };
        let mut leaders = Leaders::new(top);
        for (guesses, cannot_win) in position.guesses.into_iter().zip([false, true]) {
            let pairs = guesses.len().saturating_mul(position.secrets.len());
            if pairs < PAIRS_FOR_THREADS || threads::count() == 1 {
                scan.run(guesses, cannot_win, &mut self.tally, &mut leaders);
            } else {
                scan.run_on_threads(guesses, cannot_win, &mut leaders);
            }
        }
        leaders.finish()
    }

    fn partitions(&mut self, secrets: &[u32], guesses: &[u32], visit: &mut Visit) {
        let list = self.solver.list;
        let weighted = secrets.iter().filter(|_| list.is_weighted());
        let weights: Vec<u64> = weighted.map(|&secret| list.weight(secret)).collect();
        self.rows.fill(secrets);
        for &guess in guesses {
            let groups = self.tally.groups(list, self.rows.row(guess), &weights);
            visit(guess, self.solver.partition(groups));
        }
    }
}

/// What the threads that scan one position share.
struct Scan<'a, T> {
    solver: &'a ListSolver<'a>,
    position: &'a Position<'a>,
    rows: &'a Rows<'a, T>,
    ceilings: Option<&'a Ceilings>,
    /// The merit of a guess that tells all secrets apart, if no merit can be higher.
    perfect: Option<f64>,
}

impl<T: Lane> Scan<'_, T> {
    fn run_on_threads(&self, guesses: &[u32], cannot_win: bool, leaders: &mut Leaders) {
        // A first stretch gives every thread a bar to start from.
        let (first, rest) = guesses.split_at(guesses.len() / 64);
        self.run(first, cannot_win, &mut Tally::default(), leaders);
        let stretches = rest.chunks(rest.len().div_ceil(4 * threads::count()));
        let jobs = Vec::from_iter(stretches.map(|some| Mutex::new((some, leaders.fork()))));
        threads::for_each(0..jobs.len(), &|job| {
            let (guesses, fork) = &mut *lock(&jobs[job]);
            self.run(guesses, cannot_win, &mut Tally::default(), fork);
        });
        jobs.iter().for_each(|job| leaders.join(&mut lock(job).1));
    }

    #[inline(never)]
    fn run(&self, guesses: &[u32], cannot_win: bool, tally: &mut Tally, leaders: &mut Leaders) {
        // With wide ids the tally takes nearly all the time, so they are compiled only once.
        if size_of::<T>() > 1 {
            return self.scan(guesses, cannot_win, tally, leaders);
        }
        dispatch!(self.solver.options.backend, _ => self.scan(guesses, cannot_win, tally, leaders));
    }

    #[inline(always)]
    fn scan(&self, guesses: &[u32], cannot_win: bool, tally: &mut Tally, leaders: &mut Leaders) {
        let (solver, position, list) = (self.solver, self.position, self.solver.list);
        let Some(mut needed) = self.needed(leaders) else {
            return;
        };
        let (mut row, mut pairs) = (Vec::<[T; BLOCK]>::new(), 0);
        let mut hopeful = [(0, 0); BATCH];
        for batch in guesses.chunks(BATCH) {
            let mut count = 0;
            for &guess in batch {
                let features = list.features().of(guess);
                let ceiling = self.ceilings.map_or(0, |ceilings| ceilings.of(features));
                hopeful[count % BATCH] = (guess, ceiling);
                count += usize::from(ceiling >= needed);
            }
            for &(guess, ceiling) in &hopeful[..count] {
                if ceiling < needed {
                    continue;
                }
                pairs += position.secrets.len();
                if pairs >= PAIRS_A_POLL {
                    if (position.is_stopped)() {
                        return;
                    }
                    pairs = 0;
                }
                let row = self.rows.write_row(guess, &mut row);
                let groups = tally.groups(list, row, position.weights);
                if position.must_split && groups.len() == 1 {
                    continue;
                }
                let merit = solver.merit(groups);
                if leaders.bar().is_none_or(|bar| merit > bar)
                    && !(cannot_win && position.candidates.binary_search(&guess).is_ok())
                {
                    leaders.add(list, guess, merit, cannot_win);
                    let Some(higher) = self.needed(leaders) else {
                        return;
                    };
                    needed = higher;
                }
            }
        }
    }

    /// The least ceiling that a later guess needs, or `None` if none can be better.
    fn needed(&self, leaders: &Leaders) -> Option<u32> {
        match (leaders.bar(), self.ceilings) {
            (Some(bar), _) if self.perfect.is_some_and(|perfect| bar >= perfect) => None,
            (Some(bar), Some(_)) => {
                let strategy = self.solver.options.strategy;
                Some(Ceilings::needed(strategy, self.position, bar))
            }
            _ => Some(0),
        }
    }
}

//! The best guesses in one position: the very ones that scoring every pair would give.

use super::ListSolver;
use super::ceilings::Ceilings;
use super::leaders::Leaders;
use super::loss::Losses;
use super::scan::{Scan, ScanScratch};
use super::screen::Screen;
use super::tally::Tally;
use crate::greedy::Strategy;
use crate::kernel::rows::{Lane, Rows};
use crate::kernel::{sort_by_number, threads};
use crate::rules::{Partition, Replies};

/// The number of pairs of a guess and a candidate from which one move is shared among threads.
const PAIRS_FOR_THREADS: usize = 1 << 26;

#[derive(Clone, Copy)]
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
    fn best(&mut self, position: &Position, top: usize) -> Vec<u32>;

    /// Gives `visit` the partition of `secrets` by each of `guesses`, while it says to go on.
    fn partitions(&mut self, secrets: &[u32], guesses: &[u32], visit: &mut Visit);
}

pub(super) type Visit<'v> = dyn FnMut(u32, Partition) -> bool + 'v;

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
    screen: Screen,
    losses: Losses,
    scan: ScanScratch<T>,
}

impl<'a, T: Lane> Scratch<'a, T> {
    fn new(solver: &'a ListSolver<'a>) -> Self {
        Self {
            solver,
            rows: Rows::new(solver.list),
            ceilings: Ceilings::default(),
            screen: Screen::new(solver.options.strategy),
            losses: Losses::default(),
            scan: ScanScratch::default(),
        }
    }

    /// Sets up the steps that suit the position, and scans it. Its secrets come heaviest first.
    fn search(&mut self, position: &Position, top: usize) -> Vec<u32> {
        let (solver, list, count) = (self.solver, self.solver.list, position.secrets.len());
        let (is_built_in, is_even) = (
            solver.options.measure.is_none(),
            position.weights.is_empty(),
        );
        self.rows.fill(position.secrets);
        let has_ceilings = is_built_in && list.replies() != Replies::Custom;
        if has_ceilings {
            self.ceilings.fill(solver, &self.rows, position);
        }
        // Where there are few replies, counting each overtakes the screen sooner.
        let is_small = count <= Screen::MOST_SECRETS && !Tally::compares(list, count / 2);
        let has_screen = is_built_in && is_even && is_small && size_of::<T>() == 1;
        let has_losses = is_built_in
            && !is_even
            && solver.options.strategy != Strategy::Expected
            && (count / 4..=Losses::MOST_IDS).contains(&list.id_count());
        if has_losses {
            self.losses.fill(position.weights);
        }
        let singles = (0..count).map(|at| (0, 1, *position.weights.get(at).unwrap_or(&1)));
        let scan = Scan {
            solver,
            position,
            rows: &self.rows,
            ceilings: has_ceilings.then_some(&self.ceilings),
            screen: has_screen.then_some(&self.screen),
            losses: has_losses.then_some(&self.losses),
            perfect: is_built_in.then(|| solver.merit(&Vec::from_iter(singles))),
        };
        let mut leaders = Leaders::new(top);
        for (guesses, cannot_win) in position.guesses.into_iter().zip([false, true]) {
            if guesses.len().saturating_mul(count) < PAIRS_FOR_THREADS || threads::count() == 1 {
                scan.run(guesses, cannot_win, &mut self.scan, &mut leaders);
            } else {
                scan.run_on_threads(guesses, cannot_win, &mut leaders);
            }
        }
        leaders.finish()
    }
}

impl<T: Lane> Picker for Scratch<'_, T> {
    fn best(&mut self, position: &Position, top: usize) -> Vec<u32> {
        if position.weights.is_empty() {
            return self.search(position, top);
        }
        let mut order = Vec::from_iter(position.secrets.iter().zip(position.weights));
        sort_by_number(&mut order, |&(_, weight)| u64::MAX - weight);
        let (secrets, weights): (Vec<u32>, Vec<u64>) = order.iter().map(|&(&s, &w)| (s, w)).unzip();
        let sorted = Position {
            secrets: &secrets,
            weights: &weights,
            ..*position
        };
        self.search(&sorted, top)
    }

    fn partitions(&mut self, secrets: &[u32], guesses: &[u32], visit: &mut Visit) {
        let list = self.solver.list;
        let weighted = secrets.iter().filter(|_| list.is_weighted());
        let weights: Vec<u64> = weighted.map(|&secret| list.weight(secret)).collect();
        self.rows.fill(secrets);
        for &guess in guesses {
            let groups = self.scan.tally.groups(list, self.rows.row(guess), &weights);
            if !visit(guess, self.solver.partition(groups)) {
                return;
            }
        }
    }
}

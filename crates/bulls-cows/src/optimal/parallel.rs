//! Tries a list of moves on several threads, by the "young brothers wait" rule: the first move is
//! searched alone, and its cost is the cutoff for the others.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::bounds::{Cost, NEVER, SearchLimits};
use super::budget::Stopped;
use super::moves::{BestGuess, Move};
use super::search::{Goal, Worker};
use crate::kernel::threads::{self, lock};

/// The number of pairs of a move and a secret from which threads are used.
const PAIRS_FOR_THREADS: usize = 1000;

impl Worker<'_> {
    /// As [`best_guess`](Self::best_guess), among `moves`.
    pub fn search_moves(
        &mut self,
        set: &[u32],
        moves: &[Move],
        limits: SearchLimits,
        window: Range<Cost>,
        goal: Goal,
    ) -> Result<BestGuess, Stopped> {
        // The least cost so far, and the position of its move counted from 1; 0 for no move yet.
        let incumbent = Mutex::new((window.end, 0));
        let (next, least) = (AtomicUsize::new(0), AtomicU64::new(NEVER));
        let run = |worker: &mut Worker<'_>, most: usize| {
            for _ in 0..most {
                let place = next.fetch_add(1, Relaxed);
                let (best, holder) = *lock(&incumbent);
                // An earlier move also wins a tie.
                let cutoff = best + Cost::from(place < holder);
                let Some(next_move) = moves.get(place) else {
                    break;
                };
                if cutoff <= window.start {
                    break;
                }
                let mut cost = next_move.bound;
                if cost < cutoff {
                    cost = worker
                        .try_guess(set, next_move.guess, limits, cutoff, goal)?
                        .cost;
                }
                least.fetch_min(cost, Relaxed);
                if cost < cutoff {
                    let mut incumbent = lock(&incumbent);
                    *incumbent = (*incumbent).min((cost, place + 1));
                }
            }
            Ok(())
        };
        run(self, 1)?;
        let pairs = moves.len() * set.len();
        if moves.len() > 2 && pairs >= PAIRS_FOR_THREADS && threads::count() > 1 {
            let stopped = AtomicBool::new(false);
            threads::for_each(0..threads::count().min(moves.len()), &|_| {
                let mut worker = self.search.worker();
                let done = !stopped.load(Relaxed)
                    && run(&mut worker, usize::MAX).is_ok()
                    && worker.meter.report().is_ok();
                stopped.fetch_or(!done, Relaxed);
            });
            if stopped.into_inner() {
                return Err(Stopped);
            }
        }
        run(self, usize::MAX)?;
        let (_, holder) = *lock(&incumbent);
        let winner = holder.checked_sub(1).map(|place| moves[place].guess);
        Ok(BestGuess::new(least.into_inner(), winner))
    }
}

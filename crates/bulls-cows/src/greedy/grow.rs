//! Builds a whole tree depth first: picks a guess, splits the candidates by it, and recurses.

use std::sync::Mutex;

use fsm_core::StopReason;
use fsm_core::support::Control;

use super::Progress;
use super::pick::{MoveScratch, Pick};
use super::search::{Greedy, History, Scope, StructureScratch};
use super::stop::LatchedStop;
use crate::kernel::Entry;
use crate::kernel::threads::{self, lock};
use crate::rules::{Candidates, Code, Error, Reply};
use crate::tree::{Tree, TreeBuilder};

/// The number of pairs of a code and a candidate from which a node's subtrees go to several threads.
const PAIRS_FOR_THREADS: u64 = 1 << 26;

/// What the threads that build one tree share.
struct TreeJob<'a> {
    search: &'a Greedy<'a>,
    control: &'a Control<'a, Progress>,
    stop: LatchedStop<'a>,
    /// Locked while the listener runs, so that reports come in order.
    progress: Mutex<Progress>,
    /// How many secrets a thread solves between two reports.
    report_every: u64,
    idle: Mutex<Vec<TreeScratch>>,
}

/// One thread's buffers. Once they are large enough, a node allocates nothing.
struct TreeScratch {
    buffers: MoveScratch,
    structures: StructureScratch,
    replies: Vec<u8>,
    /// Secrets that are solved but not yet reported.
    solved: u64,
}

impl TreeScratch {
    fn new(search: &Greedy<'_>) -> Self {
        Self {
            buffers: MoveScratch::new(search),
            structures: StructureScratch::default(),
            replies: Vec::new(),
            solved: 0,
        }
    }
}

/// A node whose guess is yet to be picked.
struct PendingNode<'a> {
    /// Grouped by family, and sorted within each.
    candidates: &'a mut [Entry],
    /// A buffer of the same length. The candidates are sorted into it by reply, and the children
    /// then use the two slices the other way round.
    spare: &'a mut [Entry],
    reply: Reply,
    history: History,
}

impl Greedy<'_> {
    pub fn tree(&self, start: &Candidates, control: &Control<'_, Progress>) -> Result<Tree, Error> {
        let opening = self.options.opening;
        opening.map(|guess| self.board.check(guess)).transpose()?;
        let secrets = start.len() as u64;
        let job = TreeJob {
            search: self,
            control,
            stop: LatchedStop::new(control.start()),
            progress: Mutex::new(Progress { solved: 0, secrets }),
            report_every: (secrets / 256).clamp(64, 1024),
            idle: Mutex::default(),
        };
        let mut candidates = self.entries(start);
        let mut spare = candidates.clone();
        let mut scratch = TreeScratch::new(self);
        let mut tree = TreeBuilder::for_secrets(start.len());
        let root = PendingNode {
            candidates: &mut candidates,
            spare: &mut spare,
            reply: TreeBuilder::ROOT,
            history: History::of(start),
        };
        job.grow(&mut scratch, root, opening, &mut tree);
        if let Some(reason) = job.stop.reason() {
            return Err(Error::Stopped {
                cancelled: reason == StopReason::Cancelled,
                solved: lock(&job.progress).solved,
                secrets,
            });
        }
        job.report(&mut scratch);
        Ok(tree.finish(self.board, start.clues()))
    }
}

impl TreeJob<'_> {
    fn report(&self, scratch: &mut TreeScratch) {
        let mut progress = lock(&self.progress);
        progress.solved += std::mem::take(&mut scratch.solved);
        self.control.report(&progress);
    }

    /// Adds the subtree of `pending` to `tree`. It is incomplete if the job is stopped.
    fn grow(
        &self,
        scratch: &mut TreeScratch,
        pending: PendingNode<'_>,
        forced: Option<Code>,
        tree: &mut TreeBuilder,
    ) {
        let (candidates, spare) = (pending.candidates, pending.spare);
        let (reply, history) = (pending.reply, pending.history);
        let packer = self.search.packer;
        if scratch.solved >= self.report_every {
            self.report(scratch);
        }
        match (forced, &*candidates) {
            (None, [only]) => {
                scratch.solved += 1;
                return tree.leaf(reply, only.code);
            }
            (None, [a, b]) => {
                scratch.solved += 2;
                let node = tree.open(reply, a.code.min(b.code), true);
                tree.leaf(packer.score(*a, *b), a.code.max(b.code));
                return tree.close(node);
            }
            _ if self.stop.is_stopped() => return,
            _ => {}
        }

        let guess = forced.unwrap_or_else(|| self.pick(scratch, candidates, history));
        let (backend, replies) = (self.search.options.backend, &mut scratch.replies);
        let sizes = packer.split(backend, guess, candidates, spare, replies);
        let wins = sizes.wins(packer.length);
        scratch.solved += u64::from(wins);
        let node = tree.open(reply, guess, wins);

        let pairs = candidates.len() as u64 * self.search.board.guess_count() as u64;
        let parallel = pairs >= PAIRS_FOR_THREADS && threads::count() > 1;
        let (history, mut jobs) = (history.after(guess), Vec::new());
        let (mut parts, mut spares) = (spare, candidates);
        for (reply, size) in sizes.misses(packer.length) {
            let (candidates, spare);
            (candidates, parts) = parts.split_at_mut(size);
            (spare, spares) = spares.split_at_mut(size);
            if size == 1 && !parallel {
                scratch.solved += 1;
                tree.leaf(reply, candidates[0].code);
                continue;
            }
            let child = PendingNode {
                candidates,
                spare,
                reply,
                history,
            };
            if parallel {
                jobs.push(Mutex::new((Some(child), TreeBuilder::for_secrets(size))));
            } else {
                self.grow(scratch, child, None, tree);
            }
        }
        if parallel {
            self.grow_on_threads(&jobs);
            jobs.iter().for_each(|job| tree.append(&lock(job).1));
        }
        tree.close(node);
    }

    /// Builds the subtree of each node in the builder beside it.
    fn grow_on_threads(&self, jobs: &[Mutex<(Option<PendingNode<'_>>, TreeBuilder)>]) {
        threads::for_each(0..jobs.len(), &|job| {
            let (pending, tree) = &mut *lock(&jobs[job]);
            let pending = pending.take().expect("each job runs once");
            let idle = lock(&self.idle).pop();
            let mut scratch = idle.unwrap_or_else(|| TreeScratch::new(self.search));
            self.grow(&mut scratch, pending, None, tree);
            self.report(&mut scratch);
            lock(&self.idle).push(scratch);
        });
    }

    fn pick(&self, scratch: &mut TreeScratch, candidates: &[Entry], history: History) -> Code {
        let search = self.search;
        if search.takes_first(candidates.len()) {
            let first = |first: Code, entry: &Entry| first.min(entry.code);
            return candidates.iter().fold(candidates[0].code, first);
        }
        let openings = search.openings(history);
        let scope = match openings.as_deref() {
            Some([only]) => return only.code,
            Some(openings) => Scope::Listed(openings),
            None => search.scope(history, candidates, &mut scratch.structures),
        };
        let (buffers, history, stop) = (&mut scratch.buffers, Some(history), &self.stop);
        Pick {
            search,
            buffers,
            candidates,
            scope,
            history,
            stop,
        }
        .guess()
    }
}

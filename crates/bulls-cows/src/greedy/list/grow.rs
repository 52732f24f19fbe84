//! Builds a whole tree depth first. The stack is explicit, as a game on a list can be as long as the
//! list.

use std::sync::{Arc, Mutex};

use fsm_core::StopReason;
use fsm_core::support::Control;

use super::ListSolver;
use super::pick::{Picker, Position};
use crate::greedy::Progress;
use crate::greedy::stop::LatchedStop;
use crate::kernel::threads::{self, lock};
use crate::rules::{Candidates, Error, Reply};
use crate::tree::{NodeId, Tree, TreeBuilder};

/// The number of pairs of a guess and a candidate from which a node's subtrees go to several threads.
const PAIRS_FOR_THREADS: u64 = 1 << 24;

/// How many guesses below the root that can still happen. Each time takes some of the call stack.
const LEVELS_FOR_THREADS: usize = 4;

/// In a set of up to this size, a candidate often tells all others apart, and is looked for pair by
/// pair before any rows are laid out.
const FEW: usize = 8;

/// What the threads that build one tree share.
struct TreeJob<'a> {
    solver: &'a ListSolver<'a>,
    control: &'a Control<'a, Progress>,
    stop: LatchedStop<'a>,
    clues: usize,
    /// Locked while the listener runs, so that reports come in order.
    progress: Mutex<Progress>,
    idle: Mutex<Vec<Box<dyn Picker + 'a>>>,
}

/// A node whose guess is yet to be picked.
struct Pending {
    secrets: Vec<u32>,
    reply: Reply,
    /// The guesses between the root and here.
    level: usize,
    /// The legal guesses, before the hint of `unheeded`.
    guesses: Arc<[u32]>,
    /// The last guess and its reply's id, in hard mode. Small sets never need the shorter list.
    unheeded: Option<(u32, u32)>,
}

enum Task {
    Open(Pending),
    Close(NodeId),
}

impl ListSolver<'_> {
    pub fn tree(&self, start: &Candidates, control: &Control<'_, Progress>) -> Result<Tree, Error> {
        let opening = self.options.opening;
        opening.map(|guess| start.check_guess(guess)).transpose()?;
        let secrets = start.len() as u64;
        let job = TreeJob {
            solver: self,
            control,
            stop: LatchedStop::new(control.start()),
            clues: start.clues().len(),
            progress: Mutex::new(Progress { solved: 0, secrets }),
            idle: Mutex::default(),
        };
        let root = Pending {
            secrets: self.list.indices(start),
            reply: TreeBuilder::ROOT,
            level: 0,
            guesses: self.list.legal_guesses(start.clues()).into(),
            unheeded: None,
        };
        let tree = job.grow(root, opening.and_then(|guess| self.list.index(guess)));
        match job.stop.reason() {
            Some(reason) => Err(Error::Stopped {
                cancelled: reason == StopReason::Cancelled,
                solved: lock(&job.progress).solved,
                secrets,
            }),
            None => Ok(tree.finish(start.board(), start.clues())),
        }
    }
}

impl<'a> TreeJob<'a> {
    fn report(&self, solved: &mut u64) {
        let mut progress = lock(&self.progress);
        progress.solved += std::mem::take(solved);
        self.control.report(&progress);
    }

    /// The subtree of `root`. It is incomplete if the job is stopped.
    fn grow(&self, root: Pending, mut forced: Option<u32>) -> TreeBuilder {
        let list = self.solver.list;
        let mut tree = TreeBuilder::for_secrets(root.secrets.len());
        let (mut picker, mut solved, mut keys) = (None, 0, Vec::new());
        let mut tasks = vec![Task::Open(root)];
        while let Some(task) = tasks.pop() {
            let mut node = match task {
                Task::Open(node) => node,
                Task::Close(node) => {
                    tree.close(node);
                    continue;
                }
            };
            if solved >= 256 {
                self.report(&mut solved);
            }
            if node.secrets.len() > 2 && self.stop.is_stopped() {
                break;
            }
            let guess = forced.take();
            let guess = guess.unwrap_or_else(|| self.pick(&mut node, &mut picker));
            let wins = node.secrets.binary_search(&guess).is_ok();
            solved += u64::from(wins);
            tasks.push(Task::Close(tree.open(node.reply, list.code(guess), wins)));

            let children = self.split(&node, guess, &mut keys);
            let pairs = node.secrets.len() as u64 * node.guesses.len() as u64;
            let is_large = pairs >= PAIRS_FOR_THREADS && node.level < LEVELS_FOR_THREADS;
            if is_large && threads::count() > 1 {
                lock(&self.idle).extend(picker.take());
                self.grow_on_threads(children, &mut tree);
            } else {
                tasks.extend(children.into_iter().rev().map(Task::Open));
            }
        }
        self.report(&mut solved);
        lock(&self.idle).extend(picker);
        tree
    }

    fn grow_on_threads(&self, nodes: Vec<Pending>, tree: &mut TreeBuilder) {
        let job = |node| Mutex::new((Some(node), TreeBuilder::default()));
        let jobs = Vec::from_iter(nodes.into_iter().map(job));
        threads::for_each(0..jobs.len(), &|job| {
            let (node, subtree) = &mut *lock(&jobs[job]);
            *subtree = self.grow(node.take().expect("each job runs once"), None);
        });
        jobs.iter().for_each(|job| tree.append(&lock(job).1));
    }

    /// The nodes that follow `guess`, in the order of their replies.
    fn split(&self, node: &Pending, guess: u32, keys: &mut Vec<u64>) -> Vec<Pending> {
        let list = self.solver.list;
        let replies = node.secrets.iter().zip(list.scores(&node.secrets, guess));
        let misses = replies.filter(|&(&secret, _)| secret != guess);
        keys.clear();
        keys.extend(misses.map(|(&secret, id)| u64::from(id) << 32 | u64::from(secret)));
        keys.sort_unstable();
        let child = |part: &[u64]| {
            let id = (part[0] >> 32) as u32;
            Pending {
                secrets: part.iter().map(|&key| key as u32).collect(),
                reply: list.reply(id),
                level: node.level + 1,
                guesses: node.guesses.clone(),
                unheeded: list.is_hard().then_some((guess, id)),
            }
        };
        keys.chunk_by(|a, b| a >> 32 == b >> 32)
            .map(child)
            .collect()
    }

    /// If this returns before it has heeded the node's hint, no node below needs a list of guesses.
    fn pick(&self, node: &mut Pending, picker: &mut Option<Box<dyn Picker + 'a>>) -> u32 {
        let (solver, list, secrets) = (self.solver, self.solver.list, &node.secrets[..]);
        if solver.takes_first(secrets.len()) {
            return secrets[0];
        }
        let weights = solver.weights(secrets);
        // With weights, an earlier guess can be within the tolerance of a perfect one.
        if secrets.len() <= FEW && weights.is_empty() && solver.options.measure.is_none() {
            let separates = |&&guess: &&u32| {
                let mut ids = [0; FEW];
                secrets.iter().enumerate().all(|(at, &secret)| {
                    ids[at] = list.score(secret, guess);
                    !ids[..at].contains(&ids[at])
                })
            };
            if let Some(&guess) = secrets.iter().find(separates) {
                return guess;
            }
        }
        if let Some((guess, id)) = node.unheeded {
            node.guesses = list.hint(guess, id).filter(list, &node.guesses).into();
        }
        let narrow = solver.narrow_scope(self.clues + node.level, secrets);
        let is_all = narrow.is_none() && node.guesses.len() > secrets.len();
        let position = Position {
            secrets,
            weights: &weights,
            guesses: [
                narrow.as_deref().unwrap_or(secrets),
                if is_all { &node.guesses } else { &[] },
            ],
            candidates: secrets,
            must_split: true,
            is_stopped: &|| self.stop.is_stopped(),
        };
        let picker = picker.get_or_insert_with(|| {
            let idle = lock(&self.idle).pop();
            idle.unwrap_or_else(|| solver.picker())
        });
        picker.best(&position, 1).pop().unwrap_or(secrets[0])
    }
}

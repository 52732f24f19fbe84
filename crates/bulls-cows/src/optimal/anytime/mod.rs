//! The anytime search: it improves a tree for as long as it is given, and proves nothing.
//!
//! One *step* challenges every node at one depth by a [`beam`] search, a level wider than the last
//! time, and grafts in the subtrees that are better. The next step goes to the depth at which the
//! total fell fastest for the work done. The first steps alternate with the greedy trees of every
//! strategy and opening.

mod beam;
mod cache;
mod score;

use std::sync::Mutex;

use self::beam::{Beam, Searcher, width};
use self::score::{Place, Score, merge};
use super::budget::Stopped;
use super::job::Job;
use crate::greedy::{Forecast, Strategy};
use crate::kernel::threads::{self, lock};
use crate::kernel::{Entry, Packer};
use crate::rules::{Code, Reply};
use crate::tree::{Node, Tree, TreeBuilder};

/// How soon the proof can be expected to end, which decides how the time is shared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outlook {
    Seconds,
    Minutes,
    Never,
}

impl Outlook {
    fn of(job: &Job<'_>) -> Self {
        let secrets = job.candidates.len() as u64;
        // The guesses of a search from candidates only shrink with the sets.
        let guesses = match job.options.candidates_only {
            true => secrets / 4,
            false => job.candidates.board().code_count() as u64,
        };
        match (secrets * guesses).checked_ilog2() {
            None | Some(..26) => Self::Seconds,
            Some(26..29) => Self::Minutes,
            Some(29..) => Self::Never,
        }
    }
}

/// How many openings every strategy is played with: all patterns of repeats up to length 8.
const OPENINGS: usize = 22;

/// The work of the proof before the anytime search has a turn on a small board.
const HEAD_START: u64 = 50_000_000;

pub(super) struct Improver<'a> {
    job: &'a Job<'a>,
    root: Place,
    outlook: Outlook,
    /// The best tree so far. It may be too deep.
    best: Option<(Tree, Score)>,
    /// Made at the first turn.
    search: Option<Search<'a>>,
    /// The work done when the score last fell.
    last_gain: u64,
    stopped: bool,
}

struct Search<'a> {
    beam: Beam<'a>,
    secrets: Vec<Entry>,
    /// The greedy trees that are yet to be played, the next one last.
    greedy: Vec<(Strategy, Option<Code>)>,
    /// The work of all greedy trees so far, each taken as that of the beam's own.
    greedy_work: u64,
    tree_work: u64,
    depths: Vec<Depth>,
}

/// The steps so far at one depth.
#[derive(Clone, Copy, Default)]
struct Depth {
    /// The level of the next step.
    level: u8,
    /// What the last steps gained, the earlier ones discounted, and the work of the last.
    gain: f64,
    work: u64,
    /// Whether a wider search would find nothing new.
    settled: bool,
}

/// A node that a step challenges.
struct Challenge<'t> {
    node: Node<'t>,
    set: Vec<Entry>,
    at: Place,
    /// A better subtree, if one was found.
    better: Mutex<Option<Tree>>,
}

impl<'a> Improver<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let clues = job.candidates.clues().iter();
        Self {
            job,
            root: Place {
                guesses: job.guesses,
                tried: clues.fold(0, |tried, clue| tried | clue.guess().symbol_set()),
            },
            outlook: Outlook::of(job),
            best: None,
            search: None,
            last_gain: 0,
            stopped: false,
        }
    }

    /// Its share of the budget for tables.
    pub fn max_memory(&self) -> usize {
        self.job.options.max_memory / if self.outlook == Outlook::Never { 2 } else { 8 }
    }

    /// The best tree, if it fits the depth.
    pub fn into_tree(self) -> Option<Tree> {
        self.best
            .map(|(tree, _)| tree)
            .filter(|tree| self.job.fits(tree))
    }

    /// Takes whatever is better in `tree`.
    pub fn offer(&mut self, tree: &Tree) {
        let mut merged = TreeBuilder::default();
        let old = self.best.as_ref().map_or(tree, |(old, _)| old);
        merge(
            TreeBuilder::ROOT,
            [old.root(), tree.root()],
            self.root,
            &mut merged,
        );
        self.adopt(merged);
    }

    fn adopt(&mut self, tree: TreeBuilder) {
        let tree = tree.finish(self.job.candidates.board(), self.job.candidates.clues());
        let score = Score::of(tree.root(), self.root);
        if score.late == 0 {
            self.job.report(0, score.total as u64);
        }
        if self.best.as_ref().is_some_and(|&(_, old)| score < old) {
            self.last_gain = self.work();
        }
        self.best = Some((tree, score));
    }

    fn work(&self) -> u64 {
        (self.search.as_ref()).map_or(0, |search| search.beam.work() + search.greedy_work)
    }

    /// Works until it has had its share, given the work that the proof has done.
    pub fn take_turn(&mut self, proof_work: u64) {
        // A caller who sets a time limit may not wait for the proof, however short.
        let eager =
            self.outlook != Outlook::Seconds || self.job.options.control.time_limit.is_some();
        while !self.stopped {
            // Much of the time while it gains, and little once the last gain is long ago.
            let share = match self.outlook {
                Outlook::Seconds => proof_work.saturating_sub(HEAD_START) / 8,
                Outlook::Minutes => {
                    (2 * self.last_gain).clamp(proof_work / 16, proof_work / 2 + 16 * HEAD_START)
                }
                Outlook::Never => {
                    (16 * self.last_gain).clamp(proof_work / 4, 16 * (proof_work + HEAD_START))
                }
            };
            let greedy_left = (self.search.as_ref()).is_none_or(|search| !search.greedy.is_empty());
            if self.work() >= share && !(eager && greedy_left) {
                return;
            }
            match self.advance() {
                Ok(true) => {}
                Ok(false) => return,
                Err(Stopped) => self.stopped = true,
            }
        }
    }

    /// Plays one greedy tree or takes one step. Gives `false` if nothing is left to try.
    fn advance(&mut self) -> Result<bool, Stopped> {
        let Some(search) = &mut self.search else {
            return self.begin().map(|()| true);
        };
        let (tree, score) = self.best.as_ref().expect("greedy trees come first");
        let deepest = tree.worst() - tree.clues().len();
        search.depths.resize(deepest, Depth::default());
        // Even a depth that gained nothing may do so at the next level.
        let hope = 1.0 + (search.secrets.len() as f64).sqrt() / 32.0;
        let rate = |depth: &Depth| (depth.gain + hope) / (depth.work + 1) as f64;
        let open = (search.depths.iter().enumerate())
            .skip(self.job.options.opening.is_some().into())
            .filter(|(_, depth)| !depth.settled);
        // No rate is known before the first race at a depth. Those go from the root down.
        let untried = (open.clone()).find(|(_, depth)| depth.level <= 1 && score.late == 0);
        let next = untried.or_else(|| open.max_by(|a, b| rate(a.1).total_cmp(&rate(b.1))));
        let is_due = score.late == 0 && search.greedy_work < search.beam.work();
        let next = next.map(|(depth, _)| depth);
        if (next.is_none() || is_due || search.greedy_work < search.beam.work() / 8)
            && let Some((strategy, opening)) = search.greedy.pop()
        {
            search.greedy_work += search.tree_work;
            self.offer(&self.job.greedy(strategy, opening, true)?);
            return Ok(true);
        }
        let Some(depth) = next else {
            return Ok(false);
        };
        // Work on the second guesses is lost if the opening changes, so that is challenged first.
        let (root, own) = (search.depths[0], search.depths[depth]);
        let is_open = self.job.options.opening.is_none() && !root.settled;
        let (before, work) = (*score, search.beam.work());
        if depth == 1 && is_open && root.level <= own.level && before.late == 0 {
            self.step(0, before, work)?;
        }
        self.step(depth, before, work).map(|()| true)
    }

    /// Fits the forecast to the best greedy tree, plays the forecast's own, and lists the others.
    fn begin(&mut self) -> Result<(), Stopped> {
        let (job, root) = (self.job, self.root);
        job.stop.check().map_err(|_| Stopped)?;
        let (candidates, board) = (job.candidates, job.candidates.board());
        let (_, score) = self.best.as_ref().expect("greedy trees come first");
        let forecast = Forecast::fitted(board, candidates.len(), score.total as u64);
        let beam = Beam::new(job, forecast, self.max_memory());
        let secrets = Packer::new(board).entries(candidates.iter());
        let mut own = TreeBuilder::default();
        let openings = beam.with(|searcher| {
            let openings = match job.options.opening {
                Some(opening) => vec![(0, opening)],
                None => searcher.shortlist(&secrets, root, OPENINGS, u64::MAX)?,
            };
            let value = searcher.value_of(&secrets, openings[0].1, root, 0)?;
            searcher.write(TreeBuilder::ROOT, &secrets, root, value, &[], &mut own)?;
            Ok(openings)
        })?;
        let listed = openings.iter().rev().map(|&(_, opening)| Some(opening));
        let mut greedy = Vec::new();
        for opening in listed.chain(job.options.opening.is_none().then_some(None)) {
            greedy.extend(
                Strategy::ALL
                    .iter()
                    .rev()
                    .map(|&strategy| (strategy, opening)),
            );
        }
        self.search = Some(Search {
            tree_work: beam.work(),
            beam,
            secrets,
            greedy,
            greedy_work: 0,
            depths: Vec::new(),
        });
        self.offer(&own.finish(board, candidates.clues()));
        Ok(())
    }

    /// Challenges the nodes at `depth`. What it has found is kept even if it is stopped. The
    /// depth is credited with all since the score was `since` and the beam's work was `work`.
    fn step(&mut self, depth: usize, since: Score, work: u64) -> Result<(), Stopped> {
        let (job, root) = (self.job, self.root);
        let search = self.search.as_mut().expect("the search has begun");
        let (tree, before) = self.best.as_ref().expect("greedy trees come first");
        let (beam, before) = (&search.beam, *before);
        let level = search.depths[depth].level;
        let below = search.depths[depth + 1..].iter();
        let levels: Vec<u8> = below.map(|depth| depth.level.saturating_sub(1)).collect();

        let mut challenges = Vec::new();
        let secrets = &search.secrets;
        beam.with(|searcher| gather(searcher, tree.root(), secrets, root, depth, &mut challenges));
        // The score so far, and whether every search so far was settled.
        let tally = Mutex::new((before, Ok(true)));
        threads::for_each(0..challenges.len(), &|index| {
            let challenge = &challenges[index];
            // While the tree is too deep, all work goes to the subtrees that make it so.
            if before.late > 0 && Score::of(challenge.node, challenge.at).late == 0 {
                return;
            }
            let found = beam.with(|searcher| challenge.run(job, searcher, level, &levels));
            let (score, settled) = &mut *lock(&tally);
            *settled = found.and_then(|(gain, is_settled)| {
                *score = *score - gain;
                if score.late == 0 {
                    job.report(0, score.total as u64);
                }
                Ok((*settled)? && is_settled)
            });
        });
        let mut grafted = TreeBuilder::default();
        graft(
            TreeBuilder::ROOT,
            tree.root(),
            depth,
            &mut challenges.iter(),
            &mut grafted,
        );

        let (after, settled) = *lock(&tally);
        let record = &mut search.depths[depth];
        record.level += 1;
        record.gain = record.gain / 4.0 + (since - after).weighed(64).max(0) as f64;
        record.work = beam.work() - work;
        record.settled =
            settled.unwrap_or(false) || width(level) > 9 * job.candidates.board().code_count();
        if before.late > 0 && after.late == 0 {
            search.depths.clear();
        } else if after < before {
            for deeper in &mut search.depths[depth + 1..] {
                if std::mem::take(&mut deeper.settled) {
                    deeper.level -= 1;
                }
            }
        }
        self.adopt(grafted);
        settled.map(|_| ())
    }
}

impl Challenge<'_> {
    /// Gives the gain, and whether a wider search would find nothing new.
    fn run(
        &self,
        job: &Job<'_>,
        searcher: &mut Searcher<'_>,
        level: u8,
        levels_below: &[u8],
    ) -> Result<(Score, bool), Stopped> {
        let (node, set, at) = (self.node, &self.set[..], self.at);
        let (own, value) = (Score::of(node, at), searcher.value(set, at, level)?);
        // The node's subtrees may have had wider searches than the challenger's. One that wins on
        // equal terms gets those too.
        let wins = value.score < own
            || (value.guess != node.guess()
                && value.score < searcher.value_of(set, node.guess(), at, level)?.score);
        if !wins {
            return Ok((Score::default(), value.settled));
        }
        let (board, root) = (job.candidates.board(), TreeBuilder::ROOT);
        let (mut rival, mut merged) = (TreeBuilder::default(), TreeBuilder::default());
        searcher.write(root, set, at, value, levels_below, &mut rival)?;
        merge(
            root,
            [node, rival.finish(board, &[]).root()],
            at,
            &mut merged,
        );
        let merged = merged.finish(board, &[]);
        let gain = own - Score::of(merged.root(), at);
        *lock(&self.better) = Some(merged);
        Ok((gain, value.settled))
    }
}

/// Lists the nodes that lie `depth` below `node`, in preorder.
fn gather<'t>(
    searcher: &mut Searcher<'_>,
    node: Node<'t>,
    set: &[Entry],
    at: Place,
    depth: usize,
    out: &mut Vec<Challenge<'t>>,
) {
    if is_perfect(node) {
        return;
    }
    if depth == 0 {
        let (set, better) = (set.to_vec(), Mutex::default());
        return out.push(Challenge {
            node,
            set,
            at,
            better,
        });
    }
    let (split, below) = (
        searcher.split(set, node.guess()),
        at.after(Some(node.guess())),
    );
    for ((_, child), (_, part)) in node.children().zip(split.parts()) {
        gather(searcher, child, part, below, depth - 1, out);
    }
}

/// Copies `node`, with the better subtrees that the challenges of [`gather`] found.
fn graft(
    reply: Reply,
    node: Node<'_>,
    depth: usize,
    challenges: &mut std::slice::Iter<'_, Challenge<'_>>,
    out: &mut TreeBuilder,
) {
    if is_perfect(node) {
        return out.copy(reply, node);
    }
    if depth == 0 {
        let better = lock(&challenges.next().expect("one for each node").better);
        return out.copy(reply, better.as_ref().map_or(node, Tree::root));
    }
    let at = out.open(reply, node.guess(), node.can_win());
    for (reply, child) in node.children() {
        graft(reply, child, depth - 1, challenges, out);
    }
    out.close(at);
}

/// Whether the guess can win, and tells all other secrets apart.
fn is_perfect(node: Node<'_>) -> bool {
    node.can_win()
        && node
            .children()
            .all(|(_, child)| child.children().next().is_none())
}

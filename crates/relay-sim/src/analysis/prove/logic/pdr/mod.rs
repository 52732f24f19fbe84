//! Property directed reachability (IC3) on a localised abstraction.
//!
//! Only the *kept* variables follow their rules. Those that they read, the *frontier*, take any
//! value in each step, and a state counts as lasting once no kept variable is urgent. A
//! counterexample is replayed on the whole system. Where it needs a value of the frontier that is
//! not there, that variable is kept too; the frames stay true, since keeping only removes steps.
//!
//! The replay goes on through a buzz, so that no proof rests unnoticed on a buzzer that is not kept.

mod step_solver;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fsm_core::StopReason;
use fsm_core::support::StopCondition;
use hashbrown::HashSet;
use itertools::Itertools;

use self::step_solver::StepSolver;
use super::{Clause, Goal, Halt, Lit, Move, Node, System, VarId, Walk};

/// A sorted conjunction of literals of kept variables.
type Cube = Vec<Lit>;

/// Each query leaves a dead variable in the solver, so it is built anew after this many.
const QUERIES_PER_SOLVER: usize = 1000;

#[derive(Debug)]
pub(crate) enum Outcome {
    /// These clauses, with the given invariant, are inductive and exclude the goal.
    Proved(Vec<Clause>),
    /// These steps reach the goal, and these inexact variables were pending on the way.
    Reached(Vec<Move>, Vec<VarId>),
    /// As `Reached`, but by way of a buzz of variables that are now kept, so the search can go on.
    Buzzed(Vec<Move>, Vec<VarId>),
    /// Every way to the goal ends at a short.
    Shorted,
    /// The budget is spent, or the search must stop.
    Unfinished,
}

/// What a search has learnt, so that it can go on with a new budget.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pdr {
    kept: Vec<VarId>,
    /// `frames[k]` holds cubes that `k` steps cannot reach. The first is empty, for the start.
    frames: Vec<Vec<Cube>>,
    /// Proofs ignore that a short ends a run, until a counterexample has met one.
    avoids_shorts: bool,
    /// Variables that never settled in the replay of a counterexample.
    pub buzzers: Vec<VarId>,
}

impl Pdr {
    /// No run of fewer steps than this meets the goal.
    pub fn depth(&self) -> usize {
        self.frames.len().saturating_sub(1)
    }

    /// Searches until `budget` propagations are spent. `start` stops at the goal, and keeps a log.
    pub fn run(
        &mut self,
        system: &System,
        goal: Goal,
        invariant: &[Clause],
        start: &Walk<'_>,
        mut budget: u64,
        stop: StopCondition<'_>,
    ) -> Outcome {
        if self.frames.is_empty() {
            let mut marked = vec![false; system.aig.nodes().len()];
            self.kept = system.aig.support(&[goal.condition()], &mut marked);
            self.frames.push(Vec::new());
        }
        loop {
            let mut engine = Engine::new(system, goal, invariant, self, budget, stop);
            let result = engine.search();
            budget = engine.budget.saturating_sub(engine.solver.sat.work());
            match result {
                Err(_) => return Outcome::Unfinished,
                Ok(Ok(_)) if self.avoids_shorts => return Outcome::Shorted,
                Ok(Ok(clauses)) => return Outcome::Proved(clauses),
                Ok(Err(trace)) => {
                    if let Some(outcome) = self.replay(system, &trace, start.clone()) {
                        return outcome;
                    }
                }
            }
        }
    }

    /// Follows an abstract counterexample. If that fails, refines the abstraction and gives `None`.
    fn replay(
        &mut self,
        system: &System,
        trace: &[Obligation],
        mut walk: Walk<'_>,
    ) -> Option<Outcome> {
        let kept: HashSet<VarId> = self.kept.iter().copied().collect();
        let mut halted = walk.observe();
        let mut rest = trace;
        while let (Ok(()), [step, later @ ..]) = (&halted, rest) {
            if step.must_last {
                halted = walk.settle(&|var| !kept.contains(&var), false);
            }
            if halted.is_err() || step.frontier.iter().any(|&lit| !walk.value(lit)) {
                break;
            }
            (halted, rest) = (walk.step(&step.movers), later);
        }
        self.buzzers.extend(&walk.buzzers);
        let mut missing: Vec<VarId> = match halted {
            Err(Halt::Arrived) if walk.buzzers.is_empty() => {
                return Some(Outcome::Reached(walk.log.unwrap_or_default(), walk.doubts));
            }
            Err(Halt::Arrived) => {
                self.kept.extend(walk.buzzers.into_iter().unique());
                return Some(Outcome::Buzzed(walk.log.unwrap_or_default(), walk.doubts));
            }
            Err(Halt::Short) => {
                self.avoids_shorts = true;
                let causes = justify(system, vec![system.short], |lit| walk.value(lit));
                causes.into_iter().map(|lit| system.var_of(lit)).collect()
            }
            Ok(()) => {
                let wanted = rest.iter().flat_map(|step| &step.frontier);
                let absent = wanted.filter(|&&lit| !walk.value(lit));
                let missing: Vec<_> = absent.map(|&lit| system.var_of(lit)).collect();
                assert!(!missing.is_empty(), "a trace that replays meets its goal");
                missing
            }
        };
        missing.sort_unstable();
        missing.dedup();
        self.kept
            .extend(missing.into_iter().filter(|var| !kept.contains(var)));
        None
    }
}

/// Literals of variables that make all `roots` true, out of a state in which they are.
fn justify(system: &System, mut roots: Vec<Lit>, value: impl Fn(Lit) -> bool) -> Vec<Lit> {
    let (mut seen, mut causes, mut choices) = (HashSet::new(), Vec::new(), Vec::new());
    loop {
        while let Some(lit) = roots.pop() {
            match system.aig.nodes()[lit.node()] {
                _ if !seen.insert(lit.node()) => {}
                Node::False => {}
                Node::Input(_) => causes.push(lit),
                Node::And(operands) if !lit.is_negated() => roots.extend(operands),
                Node::And([a, b]) if value(a) => roots.push(!b),
                Node::And([a, b]) if value(b) => roots.push(!a),
                Node::And(operands) => choices.push(operands),
            }
        }
        // A gate with two false operands waits, as one of them may be needed anyway.
        let Some([a, b]) = choices.pop() else {
            return causes;
        };
        roots.push(if seen.contains(&b.node()) { !b } else { !a });
    }
}

/// States from which one step leads into the parent's, or that meet the goal.
#[derive(Clone, Debug)]
struct Obligation {
    cube: Cube,
    /// The values of the frontier that the step needs.
    frontier: Vec<Lit>,
    movers: Vec<VarId>,
    must_last: bool,
    parent: Option<usize>,
}

struct Engine<'a> {
    system: &'a System,
    goal: Goal,
    invariant: &'a [Clause],
    pdr: &'a mut Pdr,
    solver: StepSolver<'a>,
    /// What was left when the solver was built.
    budget: u64,
    stop: StopCondition<'a>,
    /// By variable: how often it is in a lemma, and whether it is a known constant.
    activity: Vec<u32>,
    is_constant: Vec<bool>,
}

impl<'a> Engine<'a> {
    fn new(
        system: &'a System,
        goal: Goal,
        invariant: &'a [Clause],
        pdr: &'a mut Pdr,
        budget: u64,
        stop: StopCondition<'a>,
    ) -> Self {
        let mut activity = vec![0; system.vars.len()];
        for &lit in pdr.frames.iter().flatten().flatten() {
            activity[system.var_of(lit) as usize] += 1;
        }
        let mut is_constant = vec![false; system.vars.len()];
        for clause in invariant.iter().filter(|clause| clause.len() == 1) {
            is_constant[system.var_of(clause[0]) as usize] = true;
        }
        Self {
            solver: StepSolver::new(system, goal, invariant, pdr, stop),
            system,
            goal,
            invariant,
            pdr,
            budget,
            stop,
            activity,
            is_constant,
        }
    }

    /// Gives an invariant, or else a counterexample of the abstraction from its first step on.
    fn search(&mut self) -> Result<Result<Vec<Clause>, Vec<Obligation>>, StopReason> {
        loop {
            let top = self.pdr.depth();
            while let Some(bad) = self.bad_states(top)? {
                if let Some(trace) = self.refute(bad, top)? {
                    return Ok(Err(trace));
                }
            }
            self.pdr.frames.push(Vec::new());
            self.solver.add_level();
            for level in 1..=top {
                for cube in self.pdr.frames[level].clone() {
                    if self.pdr.frames[level].contains(&cube)
                        && let Some(core) = self.blocked(&cube, level + 1)?
                    {
                        self.learn(core, level + 1);
                    }
                }
                if self.pdr.frames[level].is_empty() {
                    let cubes = self.pdr.frames[level..].iter().flatten();
                    let negate = |cube: &Cube| cube.iter().map(|&lit| !lit).collect();
                    return Ok(Ok(cubes.map(negate).collect()));
                }
            }
        }
    }

    /// Comes before each query.
    fn prepare(&mut self) -> Result<(), StopReason> {
        let work = self.solver.sat.work();
        if work >= self.budget {
            return Err(StopReason::WorkLimit);
        }
        if self.solver.queries == QUERIES_PER_SOLVER {
            self.budget -= work;
            self.solver =
                StepSolver::new(self.system, self.goal, self.invariant, self.pdr, self.stop);
        }
        self.solver.queries += 1;
        Ok(())
    }

    fn bad_states(&mut self, level: usize) -> Result<Option<Obligation>, StopReason> {
        self.prepare()?;
        let (condition, solver) = (self.goal.condition(), &mut self.solver);
        let must_last = matches!(self.goal, Goal::Lasting(_));
        let mut assumptions = vec![solver.levels[level], solver.sat.lit(condition)];
        assumptions.extend(must_last.then_some(solver.lasts));
        let found = solver.sat.solve(&assumptions)?;
        Ok(found.then(|| self.lift(vec![condition], Vec::new(), must_last)))
    }

    /// If no step from frame `level - 1` enters `cube`, a part of it of which that is true too.
    /// Otherwise the solver holds such a step.
    fn blocked(&mut self, cube: &[Lit], level: usize) -> Result<Option<Cube>, StopReason> {
        self.prepare()?;
        let (system, solver) = (self.system, &mut self.solver);
        let outside = solver.sat.fresh_unlikely();
        solver
            .sat
            .add_lits(Some(outside), cube.iter().map(|&lit| !lit));
        let next = |lit: Lit| {
            let (_, next) = solver.steps[system.var_of(lit) as usize].expect("it is kept");
            if lit.is_negated() { !next } else { next }
        };
        // The solver's core favours early assumptions, and lemmas should share their variables.
        let mut ordered = cube.to_vec();
        ordered.sort_by_key(|&lit| Reverse(self.activity[system.var_of(lit) as usize]));
        let mut assumptions = vec![solver.levels[level - 1], outside];
        assumptions.extend(ordered.iter().map(|&lit| next(lit)));
        let core = (!solver.sat.solve(&assumptions)?).then(|| {
            let needed = |lit: &Lit| solver.sat.needed(next(*lit));
            let mut core: Cube = cube.iter().copied().filter(needed).collect();
            if core.iter().all(|&lit| system.starts_with(lit)) {
                core.extend(ordered.iter().find(|&&lit| !system.starts_with(lit)));
                core.sort_unstable();
            }
            core
        });
        solver.sat.add([!outside]);
        Ok(core)
    }

    /// The states that can take the solver's step into `cube`. Any part of a step is a step too,
    /// so only the variables of the cube need to move.
    fn predecessors(&self, cube: &[Lit]) -> Obligation {
        let (mut roots, mut movers, mut must_last) = (Vec::new(), Vec::new(), false);
        for &lit in cube {
            if self.solver.sat.value(lit) {
                roots.push(lit);
                continue;
            }
            let id = self.system.var_of(lit);
            let var = self.system.var(id);
            let is_quick = self.solver.sat.value(var.quick);
            roots.extend([!lit, if is_quick { var.quick } else { var.slow }]);
            must_last |= !is_quick;
            movers.push(id);
        }
        self.lift(roots, movers, must_last)
    }

    fn lift(&self, mut roots: Vec<Lit>, movers: Vec<VarId>, must_last: bool) -> Obligation {
        let system = self.system;
        if must_last {
            roots.extend(self.pdr.kept.iter().map(|&var| !system.var(var).urgent));
        }
        roots.extend(self.pdr.avoids_shorts.then_some(!system.short));
        let causes = justify(system, roots, |lit| self.solver.sat.value(lit)).into_iter();
        let (mut cube, frontier): (Cube, _) = causes
            .filter(|&lit| !self.is_constant[system.var_of(lit) as usize])
            .partition(|&lit| self.solver.steps[system.var_of(lit) as usize].is_some());
        cube.sort_unstable();
        Obligation {
            cube,
            frontier,
            movers,
            must_last,
            parent: None,
        }
    }

    fn holds_start(&self, cube: &[Lit]) -> bool {
        cube.iter().all(|&lit| self.system.starts_with(lit))
    }

    /// Blocks `bad` in frame `top`, or else gives the way to it.
    fn refute(
        &mut self,
        bad: Obligation,
        top: usize,
    ) -> Result<Option<Vec<Obligation>>, StopReason> {
        let mut obligations = vec![bad];
        // The lowest level first, and there the newest.
        let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
        while let Some((Reverse(level), index)) = queue.pop() {
            let cube = obligations[index].cube.clone();
            if self.holds_start(&cube) {
                let way = std::iter::successors(Some(&obligations[index]), |step| {
                    Some(&obligations[step.parent?])
                });
                return Ok(Some(way.cloned().collect()));
            }
            let covers = |frame: &Vec<Cube>| frame.iter().any(|known| subsumes(known, &cube));
            let reached = match self.pdr.frames[level..].iter().rposition(covers) {
                Some(above) => level + above,
                None => match self.blocked(&cube, level)? {
                    Some(core) => self.generalise(core, level, top)?,
                    None => {
                        queue.push((Reverse(level), index));
                        queue.push((Reverse(level - 1), obligations.len()));
                        obligations.push(Obligation {
                            parent: Some(index),
                            ..self.predecessors(&cube)
                        });
                        continue;
                    }
                },
            };
            queue.extend((reached < top).then_some((Reverse(reached + 1), index)));
        }
        Ok(None)
    }

    /// Drops literals from a blocked cube, and learns it at the highest level that it can. Gives that level.
    fn generalise(
        &mut self,
        mut cube: Cube,
        mut level: usize,
        top: usize,
    ) -> Result<usize, StopReason> {
        let mut order = cube.clone();
        order.sort_by_key(|&lit| self.activity[self.system.var_of(lit) as usize]);
        for lit in order {
            let smaller: Cube = cube.iter().copied().filter(|&other| other != lit).collect();
            if smaller.len() < cube.len()
                && !self.holds_start(&smaller)
                && let Some(core) = self.blocked(&smaller, level)?
            {
                cube = core;
            }
        }
        while level < top
            && let Some(core) = self.blocked(&cube, level + 1)?
        {
            (cube, level) = (core, level + 1);
        }
        for &lit in &cube {
            self.activity[self.system.var_of(lit) as usize] += 1;
        }
        self.learn(cube, level);
        Ok(level)
    }

    fn learn(&mut self, cube: Cube, level: usize) {
        for frame in &mut self.pdr.frames[..=level] {
            frame.retain(|known| !subsumes(&cube, known));
        }
        self.solver.block(&cube, level);
        self.pdr.frames[level].push(cube);
    }
}

/// Whether every literal of `small` is in `large`. Both are sorted.
fn subsumes(small: &[Lit], large: &[Lit]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len()
        && small
            .iter()
            .all(|lit| rest.find(|&other| other >= lit) == Some(lit))
}

//! Guided random runs, and the shrinking of those that meet a goal.
//!
//! A run is steered as test generators justify a signal: from the goal it follows a random chain
//! of gates with the wrong value, through the coils of the relays on the way, to a hand that it can
//! move or a timer that it can wait for. It also splices in *recipes*, the shrunk runs that met
//! other goals, so two routes that were each found alone are soon tried together.

use fsm_core::support::{StopCondition, mix};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::analysis::prove::logic::{Action, Halt, Lit, Node, System, VarId, Walk};

pub(super) type Recipe = Vec<Action>;

/// What the runs of one batch share.
pub(super) struct Guide<'a> {
    /// Settled, at the start.
    pub root: &'a Walk<'a>,
    /// By goal.
    pub recipes: &'a [Vec<Recipe>],
    /// By goal: whether a run with the parts' own timing is wanted, and whether any other is.
    pub wanted: &'a [[bool; 2]],
    /// By variable, the goal in which it has left its start.
    pub moved: &'a [Option<u32>],
    /// The hands that can matter.
    pub hands: &'a [VarId],
    pub stop: StopCondition<'a>,
}

/// What some runs are to look for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task<'a> {
    pub goal: u32,
    pub condition: Lit,
    /// Goals that are parts of this one.
    pub atoms: &'a [u32],
    pub runs: u64,
    /// The most times that one run is steered.
    pub length: usize,
    /// Whether some runs shuffle the delays.
    pub shuffles: bool,
    /// Whether the runs go on after they have met the goal, and half of their moves are blind.
    pub wanders: bool,
    pub seed: u64,
}

#[derive(Debug)]
pub(super) struct Hit {
    pub goal: u32,
    pub is_timed: bool,
    pub recipe: Recipe,
}

#[derive(Debug, Default)]
pub(super) struct Harvest {
    pub hits: Vec<Hit>,
    /// Variables that a run left flipping for ever.
    pub buzzers: Vec<VarId>,
    /// Timers that ran out before the quick moves that started them were over.
    pub outlasted: Vec<VarId>,
    pub runs: u64,
}

struct Explorer<'a> {
    guide: &'a Guide<'a>,
    system: &'a System,
    rng: Pcg64Mcg,
    walk: Walk<'a>,
    taken: Recipe,
    shuffles: bool,
    /// If the run keeps to one choice among parallel contacts: the seed of that choice. Choosing
    /// anew at each step nearly always completes the shortest branch first.
    route: Option<u64>,
    /// As the guide's, less what has been found here.
    wanted: Vec<[bool; 2]>,
    /// By node, the last backtrace that passed it.
    visits: Vec<u32>,
    backtraces: u32,
    harvest: Harvest,
}

impl Guide<'_> {
    pub fn explore(&self, task: Task<'_>) -> Harvest {
        let system = self.root.system();
        let mut explorer = Explorer {
            guide: self,
            system,
            rng: Pcg64Mcg::seed_from_u64(task.seed),
            walk: self.root.clone(),
            taken: Vec::new(),
            shuffles: false,
            route: None,
            wanted: self.wanted.to_vec(),
            visits: vec![0; system.aig.nodes().len()],
            backtraces: 0,
            harvest: Harvest::default(),
        };
        while explorer.harvest.runs < task.runs && self.stop.reason().is_none() {
            let halt = explorer.run(task);
            let Explorer { harvest, walk, .. } = &mut explorer;
            harvest.runs += 1;
            harvest.buzzers.append(&mut walk.buzzers);
            harvest.outlasted.append(&mut walk.outlasted);
            if halt == Err(Halt::Arrived) && explorer.walk.is_timed {
                break;
            }
        }
        explorer.harvest
    }
}

impl Explorer<'_> {
    fn run(&mut self, task: Task<'_>) -> Result<(), Halt> {
        self.walk = self.guide.root.clone();
        self.walk.stop_at = (!task.wanders).then_some(task.goal);
        self.taken.clear();
        self.shuffles = task.shuffles && self.rng.random_bool(0.4);
        self.route = self.rng.random_bool(0.6).then(|| self.rng.random());
        match self.rng.random_range(0..8) {
            0 => {}
            1 => {
                let goal = self.rng.random_range(0..self.guide.recipes.len());
                self.follow(goal as u32)?;
            }
            2 | 3 => {
                let atom = task.atoms.choose(&mut self.rng);
                atom.map_or(Ok(()), |&atom| self.follow(atom))?;
            }
            _ => {
                let first = self.rng.random_range(0..task.atoms.len().max(1));
                for &atom in task
                    .atoms
                    .iter()
                    .cycle()
                    .skip(first)
                    .take(task.atoms.len().min(3))
                {
                    self.follow(atom)?;
                }
            }
        }
        let blind = if task.wanders {
            0.5
        } else {
            [0.0, 0.05, 0.25][self.rng.random_range(0..3)]
        };
        for _ in 0..self.rng.random_range(1..=task.length) {
            let is_blind = self.rng.random_bool(blind);
            if is_blind || !self.steer(task.condition)? {
                self.stray()?;
            }
        }
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<(), Halt> {
        let before = self.walk.met.len();
        let result = self.walk.act(action);
        self.taken.push(action);
        let is_timed = self.walk.is_timed;
        for &goal in &self.walk.met[before..] {
            let [timed, other] = &mut self.wanted[goal as usize];
            if *other || (*timed && is_timed) {
                (*timed, *other) = (*timed && !is_timed, false);
                let recipe = self.taken.clone();
                self.harvest.hits.push(Hit {
                    goal,
                    is_timed,
                    recipe,
                });
            }
        }
        result
    }

    fn order(&mut self) -> u32 {
        if self.shuffles { self.rng.random() } else { 0 }
    }

    /// Takes one of the goal's recipes, and often lets go of its buttons.
    fn follow(&mut self, goal: u32) -> Result<(), Halt> {
        let Some(recipe) = self.guide.recipes[goal as usize].choose(&mut self.rng) else {
            return Ok(());
        };
        for &action in recipe {
            let action = match action {
                Action::Set(var, value, 0) => Action::Set(var, value, self.order()),
                _ => action,
            };
            self.act(action)?;
        }
        if self.rng.random_bool(0.6) {
            for &action in recipe {
                if let Action::Set(var, true, _) = action
                    && self.system.var(var).springs_back
                {
                    self.act(Action::Set(var, false, 0))?;
                }
            }
        }
        Ok(())
    }

    fn work(&mut self, hand: VarId) -> Result<(), Halt> {
        let var = self.system.var(hand);
        let (value, order) = (!self.walk.value(var.lit), self.order());
        self.act(Action::Set(hand, value, order))?;
        if var.springs_back && value && self.rng.random_bool(0.7) {
            let order = self.order();
            self.act(Action::Set(hand, false, order))?;
        }
        Ok(())
    }

    fn wait_for(&mut self, timer: VarId) -> Result<(), Halt> {
        let order = if self.rng.random_bool(0.5) {
            self.order()
        } else {
            0
        };
        self.act(Action::Await(timer, order))
    }

    /// Does anything.
    fn stray(&mut self) -> Result<(), Halt> {
        let timers = self.walk.timers().len();
        match (
            self.rng.random_range(0..6),
            self.guide.hands.choose(&mut self.rng),
        ) {
            (0, _) | (_, None) if timers > 0 => {
                let timer = self.walk.timers().nth(self.rng.random_range(0..timers));
                timer.map_or(Ok(()), |timer| self.wait_for(timer))
            }
            (1, _) if timers > 0 => self.act(Action::Rest),
            (_, hand) => hand.map_or(Ok(()), |&hand| self.work(hand)),
        }
    }

    /// Does something that may bring `condition` nearer. Says whether there was such a thing.
    fn steer(&mut self, condition: Lit) -> Result<bool, Halt> {
        self.backtraces += 1;
        let mut stack = vec![condition];
        while let Some(wanted) = stack.pop() {
            let visit = &mut self.visits[wanted.node()];
            if self.walk.value(wanted)
                || std::mem::replace(visit, self.backtraces) == self.backtraces
            {
                continue;
            }
            let id = match self.system.aig.nodes()[wanted.node()] {
                Node::False => continue,
                Node::Input(id) => id,
                Node::And(mut operands) => {
                    let first = match self.route.filter(|_| wanted.is_negated()) {
                        Some(seed) => mix(seed ^ wanted.node() as u64) as usize % 2,
                        None => self.rng.random_range(0..2),
                    };
                    operands.rotate_left(first);
                    stack.extend(operands.map(|lit| lit.is(!wanted.is_negated())));
                    continue;
                }
            };
            let var = self.system.var(id);
            let moved = self.guide.moved[id as usize].filter(|&goal| {
                !self.system.starts_with(wanted) && !self.guide.recipes[goal as usize].is_empty()
            });
            match (self.walk.value(var.pending), moved) {
                (true, _) if var.is_hand => self.work(id)?,
                (true, _) => self.wait_for(id)?,
                (false, Some(goal)) if self.rng.random_bool(0.1) => self.follow(goal)?,
                (false, _) => {
                    stack.push(var.pending);
                    continue;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// How many of `actions` it takes from `walk` to the goal at which that stops, if they get there.
fn arrival(mut walk: Walk<'_>, actions: &[Action], is_timed: bool) -> Option<usize> {
    let mut results = actions.iter().map(|&action| walk.act(action)).enumerate();
    let (last, halt) = results.find(|(_, result)| result.is_err())?;
    (halt == Err(Halt::Arrived) && (walk.is_timed || !is_timed)).then_some(last + 1)
}

/// Cuts ever shorter stretches out of a recipe, and takes back its shuffled delays, as long as it
/// still meets its goal.
pub(super) fn shrink(root: &Walk<'_>, hit: &Hit, stop: StopCondition<'_>) -> Recipe {
    let mut start = root.clone();
    start.stop_at = Some(hit.goal);
    let mut recipe = hit.recipe.clone();
    let mut size = recipe.len() / 2;
    while stop.reason().is_none() {
        size = size.max(1);
        let (mut walk, mut done, length) = (start.clone(), 0, recipe.len());
        while done + size <= recipe.len() && stop.reason().is_none() {
            if let Some(needed) = arrival(walk.clone(), &recipe[done + size..], hit.is_timed) {
                recipe.truncate(done + size + needed);
                recipe.drain(done..done + size);
                continue;
            }
            if let (1, Action::Set(.., 1..) | Action::Await(_, 1..)) = (size, recipe[done]) {
                let mut plain = recipe[done..].to_vec();
                plain[0] = match plain[0] {
                    Action::Set(var, value, _) => Action::Set(var, value, 0),
                    Action::Await(var, _) => Action::Await(var, 0),
                    other => other,
                };
                if let Some(needed) = arrival(walk.clone(), &plain, false) {
                    recipe.splice(done.., plain.into_iter().take(needed));
                }
            }
            // A press and its release may stand anywhere, so pairs overlap.
            let step = if size == 2 { 1 } else { size };
            if recipe[done..done + step]
                .iter()
                .any(|&action| walk.act(action).is_err())
            {
                break;
            }
            done += step;
        }
        match size {
            1 if recipe.len() == length => break,
            3 => size = 2,
            _ => size = (size / 2).min(recipe.len() / 2),
        }
    }
    recipe
}

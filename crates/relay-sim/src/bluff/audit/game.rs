//! The round as a game of imperfect information, built as far as the search asks for it.
//!
//! A position is an information set: the set of worlds that fit all that he has seen. He picks
//! one move for the whole set, which splits only when he has had time to react to a difference.

use std::rc::Rc;

use fsm_core::StopReason;
use fsm_core::support::{Meter, StopCondition};
use hashbrown::HashMap;

use super::moves::{BUTTONS, Fouls, Move, Pause, Phase};
use super::world::{Chance, Key, Wheel, World};
use crate::bluff::fraction::Exact;
use crate::bluff::machine::Deal;
use crate::bluff::{Button, Machine, Panel, Score};
use crate::engine::RunError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct WorldId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PositionId(u32);

/// Why a search ended early.
#[derive(Debug)]
pub(super) enum Stop {
    Limit(StopReason),
    NoFairRound,
    Run(RunError),
}

/// One outcome of a move in one world.
#[derive(Debug)]
struct Branch {
    /// `None` once the round is over.
    next: Option<WorldId>,
    wheels: [Wheel; 2],
    seen: Vec<Panel>,
    points: Score,
    excess: i128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Position {
    phase: Phase,
    held: [bool; 4],
    /// The button moved in this same instant. Simultaneous moves come in the order of the buttons.
    just_moved: Option<Button>,
    /// Each world, with a number for what he saw in it. Unequal numbers split the position as soon as
    /// he has had time to react.
    worlds: Vec<(WorldId, u8)>,
}

#[derive(Debug)]
struct Edge {
    excess: i128,
    next: Vec<PositionId>,
}

/// What a way of playing costs the human. Less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// The machine's gain, less the value of the game for each round that counts. It is weighed by
    /// the chance of each world, and scaled to a whole number.
    excess: i128,
    /// Breaks ties in favour of few moves, long pauses, and one button at a time.
    effort: u32,
}

/// The best move in each position with so many moves left; `None` where the round cannot be ended.
type Plan = HashMap<(PositionId, u8), Option<(Cost, Move)>>;

/// The best way to play with some set of fouls allowed.
#[derive(Debug)]
pub(super) struct Strategy {
    /// Below 0 if it holds the machine under the value of the game.
    pub excess: i128,
    /// Its moves for each of [`Deal::all`], each with the foul that it is.
    pub plays: [Vec<(Move, Fouls)>; 4],
}

impl Strategy {
    pub fn fouls(&self) -> Fouls {
        let fouls = self.plays.iter().flatten().map(|&(_, foul)| foul);
        fouls.fold(Fouls::NONE, Fouls::with)
    }
}

pub(super) struct Game<'m> {
    value: Exact,
    foil: Exact,
    max_moves: u8,
    max_states: usize,
    meter: Meter<'m>,
    worlds: Vec<World<'m>>,
    world_ids: HashMap<Key, WorldId>,
    branches: HashMap<(WorldId, Move), Rc<[Branch]>>,
    positions: Vec<Position>,
    position_ids: HashMap<Position, PositionId>,
    edges: HashMap<(PositionId, Move), Rc<Edge>>,
}

impl<'m> Game<'m> {
    pub fn new(
        machine: &'m Machine,
        value: Exact,
        max_moves: u8,
        max_states: usize,
        stop: StopCondition<'m>,
    ) -> Self {
        let start = Position {
            phase: Phase::Idle,
            held: [false; 4],
            just_moved: None,
            worlds: vec![(WorldId(0), 0)],
        };
        let world = World::new(machine);
        Self {
            value,
            foil: machine.disc().0,
            max_moves,
            max_states,
            meter: Meter::new(stop, 64),
            world_ids: HashMap::from([(world.key(), WorldId(0))]),
            worlds: vec![world],
            branches: HashMap::new(),
            positions: vec![start.clone()],
            position_ids: HashMap::from([(start, PositionId(0))]),
            edges: HashMap::new(),
        }
    }

    pub fn positions(&self) -> usize {
        self.positions.len()
    }

    /// `None` if no way of playing reaches the next draw within the bound.
    pub fn best(&mut self, allowed: Fouls) -> Result<Option<Strategy>, Stop> {
        let mut plan = Plan::new();
        let Some(cost) = self.search(PositionId(0), self.max_moves, allowed, &mut plan)? else {
            return Ok(None);
        };
        Ok(Some(Strategy {
            excess: cost.excess,
            plays: Deal::all().map(|deal| self.follow(&plan, deal)),
        }))
    }

    fn search(
        &mut self,
        at: PositionId,
        left: u8,
        allowed: Fouls,
        plan: &mut Plan,
    ) -> Result<Option<Cost>, Stop> {
        if left == 0 {
            return Ok(None);
        }
        if let Some(known) = plan.get(&(at, left)) {
            return Ok(known.map(|(cost, _)| cost));
        }
        self.meter.spend(1).map_err(Stop::Limit)?;
        let mut best: Option<(Cost, Move)> = None;
        'moves: for step in Move::all() {
            let position = &self.positions[at.0 as usize];
            let in_order = position.just_moved.is_none() || step.button > position.just_moved;
            if !in_order || !allowed.includes(position.foul(step)) {
                continue;
            }
            let overlaps = position.held.iter().filter(|&&held| held).count() as u32;
            let edge = self.edge(at, step)?;
            let mut cost = Cost {
                excess: edge.excess,
                effort: 16 + overlaps + step.pause as u32,
            };
            for &next in &edge.next {
                let Some(rest) = self.search(next, left - 1, allowed, plan)? else {
                    continue 'moves;
                };
                cost.excess += rest.excess;
                cost.effort += rest.effort;
            }
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, step));
            }
        }
        plan.insert((at, left), best);
        Ok(best.map(|(cost, _)| cost))
    }

    /// The moves that `plan` makes when chance gives `deal`.
    fn follow(&self, plan: &Plan, deal: Deal) -> Vec<(Move, Fouls)> {
        let fits = |wheels: [Wheel; 2]| {
            wheels[0] != Wheel::Stopped(!deal.polar) && wheels[1] != Wheel::Stopped(!deal.foil)
        };
        let mut play = Vec::new();
        let mut place = Some((PositionId(0), WorldId(0)));
        while let Some((at, world)) = place {
            let left = self.max_moves - play.len() as u8;
            let (_, step) = plan[&(at, left)].expect("the plan ends the round in every world");
            play.push((step, self.positions[at.0 as usize].foul(step)));
            let mut branches = self.branches[&(world, step)].iter();
            let world = branches
                .find(|branch| fits(branch.wheels))
                .and_then(|branch| branch.next);
            place = world.and_then(|world| {
                let mut next = self.edges[&(at, step)].next.iter();
                let holds = |at: &&PositionId| {
                    (self.positions[at.0 as usize].worlds.iter()).any(|&(id, _)| id == world)
                };
                Some((*next.find(holds)?, world))
            });
        }
        play
    }

    fn edge(&mut self, at: PositionId, step: Move) -> Result<Rc<Edge>, Stop> {
        if let Some(edge) = self.edges.get(&(at, step)) {
            return Ok(Rc::clone(edge));
        }
        let mut after = self.positions[at.0 as usize].clone();
        if let Some(button) = step.button {
            after.held[button as usize] ^= true;
            after.phase = after
                .phase
                .after_button(button, after.held[button as usize]);
        }
        after.just_moved = step.button.filter(|_| step.pause == Pause::None);

        let outcomes = (std::mem::take(&mut after.worlds).into_iter())
            .map(|(world, mark)| Ok((mark, self.branches(world, step)?)))
            .collect::<Result<Vec<_>, Stop>>()?;
        let branches = || {
            outcomes
                .iter()
                .flat_map(|(mark, all)| all.iter().map(|branch| (*mark, branch)))
        };
        let mut live: Vec<_> = branches()
            .filter_map(|(mark, branch)| Some(((mark, &branch.seen), branch.next?, branch.points)))
            .collect();
        live.sort_unstable();
        let reacts = step.pause.lets_him_react();
        let mut next = Vec::new();
        for alike in live.chunk_by(|a, b| !reacts || a.0 == b.0) {
            let mut alike = alike.to_vec();
            alike.sort_unstable_by_key(|&(_, world, _)| world);
            let mark = |of: &(_, _, _)| {
                let first = alike
                    .iter()
                    .position(|other| (other.0, other.2) == (of.0, of.2));
                first.unwrap_or_default() as u8
            };
            let claim_lit = alike
                .iter()
                .any(|&(_, world, _)| self.worlds[world.0 as usize].panel().claimed != [false; 2]);
            next.push(self.position(Position {
                phase: after.phase.after_pause(step.pause, after.held, claim_lit),
                worlds: alike.iter().map(|entry| (entry.1, mark(entry))).collect(),
                ..after
            })?);
        }
        let excess = branches().map(|(_, branch)| branch.excess).sum();
        let edge = Rc::new(Edge { excess, next });
        self.edges.insert((at, step), Rc::clone(&edge));
        Ok(edge)
    }

    fn position(&mut self, position: Position) -> Result<PositionId, Stop> {
        if let Some(&id) = self.position_ids.get(&position) {
            return Ok(id);
        }
        if self.positions.len() >= self.max_states.min(u32::MAX as usize / 4) {
            return Err(Stop::Limit(StopReason::StateLimit));
        }
        let id = PositionId(self.positions.len() as u32);
        self.positions.push(position.clone());
        self.position_ids.insert(position, id);
        Ok(id)
    }

    fn branches(&mut self, from: WorldId, step: Move) -> Result<Rc<[Branch]>, Stop> {
        if let Some(known) = self.branches.get(&(from, step)) {
            return Ok(Rc::clone(known));
        }
        let before = &self.worlds[from.0 as usize];
        let (score, counted) = (before.panel().score, before.counted);
        let branches: Rc<[Branch]> = (before
            .after(step, Chance::Branch)
            .map_err(Stop::Run)?
            .into_iter())
        .map(|mut world| {
            let points = world.panel().score.since(score);
            let owed = i128::from(world.counted && !counted) * self.value.numer();
            let gain = i128::from(points.lead()) * self.value.denom();
            Branch {
                wheels: world.wheels,
                seen: std::mem::take(&mut world.seen),
                points,
                excess: self.weight(world.wheels) * (gain - owed),
                next: (!world.over).then(|| self.world(world)),
            }
        })
        .collect();
        self.branches.insert((from, step), Rc::clone(&branches));
        Ok(branches)
    }

    fn world(&mut self, world: World<'m>) -> WorldId {
        *self.world_ids.entry(world.key()).or_insert_with(|| {
            self.worlds.push(world);
            WorldId(self.worlds.len() as u32 - 1)
        })
    }

    /// The chance of a world, as a whole number. Each wheel stops once in a round.
    fn weight(&self, [polar, disc]: [Wheel; 2]) -> i128 {
        let share = |wheel, on: i128, all: i128| match wheel {
            Wheel::Stopped(true) => on,
            Wheel::Stopped(false) => all - on,
            Wheel::Waiting | Wheel::Spinning => all,
        };
        share(polar, 1, 2) * share(disc, *self.foil.numer(), *self.foil.denom())
    }
}

impl Position {
    fn foul(&self, step: Move) -> Fouls {
        (BUTTONS.into_iter())
            .find(|&button| step.button == Some(button) && !self.held[button as usize])
            .map_or(Fouls::NONE, |button| self.phase.foul(button))
    }
}

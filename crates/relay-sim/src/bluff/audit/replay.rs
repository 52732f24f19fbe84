//! Plays a strategy on the plain simulation, where only the length of a hold can steer the deal.

use std::time::Duration;

use super::moves::{Fouls, Move, Pause};
use super::world::{Chance, Wheel, World};
use crate::bluff::machine::Deal;
use crate::bluff::{Error, Machine, Score};
use crate::model::Value;
use crate::syntax::{Script, Step};

#[derive(Debug)]
pub(super) struct Replay {
    pub points: Score,
    pub counted: bool,
    pub script: Script,
    /// The first step of each move, and the foul that it is. The last move begins the next draw.
    pub moves: Vec<(usize, Fouls)>,
}

/// Lengthens the draw until the wheels stop as `deal` has them.
pub(super) fn replay(
    machine: &Machine,
    play: &[(Move, Fouls)],
    deal: Deal,
) -> Result<Replay, Error> {
    let Deal { polar, foil } = deal;
    for delay in machine.delays() {
        let (world, mut steps, moves) = run(machine, play, delay)?;
        if world.wheels[0] == Wheel::Stopped(!polar) || world.wheels[1] == Wheel::Stopped(!foil) {
            continue;
        }
        let points = world.panel().score;
        steps.extend([
            Step::Expect(machine.parts.human, Value::Count(points.human)),
            Step::Expect(machine.parts.machine, Value::Count(points.machine)),
        ]);
        return Ok(Replay {
            points,
            counted: world.counted,
            script: steps.into_iter().collect(),
            moves,
        });
    }
    Err(Error::NoChance { polar, foil })
}

type Played<'m> = (World<'m>, Vec<Step>, Vec<(usize, Fouls)>);

fn run<'m>(
    machine: &'m Machine,
    play: &[(Move, Fouls)],
    mut delay: Duration,
) -> Result<Played<'m>, Error> {
    let mut world = World::new(machine);
    let (mut steps, mut moves) = (Vec::new(), Vec::new());
    for &(step, foul) in play {
        if world.over {
            break;
        }
        moves.push((steps.len(), foul));
        if let Some(part) = step.button.map(|button| machine.parts.button(button)) {
            steps.push(Step::toggle(part, world.simulation.is_on(part)));
        }
        let mut next = world.after(step, Chance::AsItFalls)?.remove(0);
        if next.wheels.contains(&Wheel::Spinning) && step.pause != Pause::None && !delay.is_zero() {
            next = world
                .after_longer(step, delay, Chance::AsItFalls)?
                .remove(0);
            delay = Duration::ZERO;
        }
        let pause = next.simulation.now() - world.simulation.now();
        steps.extend((!pause.is_zero()).then_some(Step::Wait(pause)));
        world = next;
    }
    Ok((world, steps, moves))
}

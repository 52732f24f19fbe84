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
}

/// Lengthens the draw until the wheels stop as `deal` has them.
pub(super) fn replay(
    machine: &Machine,
    play: &[(Move, Fouls)],
    deal: Deal,
) -> Result<Replay, Error> {
    let Deal { polar, foil } = deal;
    for delay in machine.delays() {
        let (world, mut steps) = run(machine, play, delay)?;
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
        });
    }
    Err(Error::NoChance { polar, foil })
}

fn run<'m>(
    machine: &'m Machine,
    play: &[(Move, Fouls)],
    mut delay: Duration,
) -> Result<(World<'m>, Vec<Step>), Error> {
    let mut world = World::new(machine);
    let mut steps = Vec::new();
    for &(step, _) in play {
        if world.over {
            break;
        }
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
    Ok((world, steps))
}

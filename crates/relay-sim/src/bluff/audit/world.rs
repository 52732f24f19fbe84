//! One possible state of a round: the timed circuit, and the outcomes of chance so far.

use std::time::Duration;

use super::moves::{Move, Pause, REACTION};
use crate::bluff::{Machine, Panel, Score};
use crate::engine::{RunError, Simulation};
use crate::model::PartId;
use crate::solver::Drive;

/// Worlds whose capacitors agree to within this many volts count as one.
const CHARGE_GRAIN: f64 = 0.25;

/// The polar relay or the disc, as a source of chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Wheel {
    Waiting,
    Spinning,
    Stopped(bool),
}

/// What happens where a wheel stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Chance {
    /// The world splits in two.
    Branch,
    /// The wheel stays where the simulation has it.
    AsItFalls,
}

#[derive(Clone, Debug)]
pub(super) struct World<'m> {
    machine: &'m Machine,
    pub simulation: Simulation<'m>,
    /// The polar relay, then the disc.
    pub wheels: [Wheel; 2],
    /// A round counts once the human has looked at a claim, or a counter has moved.
    pub counted: bool,
    /// The next draw has begun.
    pub over: bool,
    /// What he saw during the last move, with the counters' gain since its start.
    pub seen: Vec<Panel>,
}

/// All that decides a world's future.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    wheels: [Wheel; 2],
    counted: bool,
    parts: Vec<(PartId, bool, Option<u64>)>,
    charges: Vec<i64>,
}

impl<'m> World<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        Self {
            machine,
            simulation: Simulation::new(machine.circuit()),
            wheels: [Wheel::Waiting; 2],
            counted: false,
            over: false,
            seen: Vec::new(),
        }
    }

    pub fn panel(&self) -> Panel {
        Panel::read(self.machine, &self.simulation)
    }

    fn wheel_parts(&self) -> [PartId; 2] {
        [self.machine.parts.polar, self.machine.parts.disc]
    }

    pub fn key(&self) -> Key {
        let (circuit, state) = (self.machine.circuit(), self.simulation.state());
        // Where a spinning wheel stands is of no account, since chance decides where it stops.
        let spinning = |part| {
            self.wheel_parts()
                .into_iter()
                .zip(self.wheels)
                .any(|wheel| wheel == (part, Wheel::Spinning))
        };
        let parts = circuit.parts_with_values().filter(|&part| !spinning(part));
        let parts = parts.map(|part| {
            let due = state.deadline(part).map(|due| due - state.now);
            (part, state.is_on(part), due)
        });
        let grains = |&part| (state.charge(circuit, part) / CHARGE_GRAIN).round() as i64;
        Key {
            wheels: self.wheels,
            counted: self.counted,
            parts: parts.filter(|&(_, on, due)| on || due.is_some()).collect(),
            charges: circuit.capacitors().iter().map(grains).collect(),
        }
    }

    /// The worlds that this one may be after `step`.
    pub fn after(&self, step: Move, chance: Chance) -> Result<Vec<Self>, RunError> {
        self.after_longer(step, Duration::ZERO, chance)
    }

    /// As [`after`](Self::after), with the pause lengthened by `delay`.
    pub fn after_longer(
        &self,
        step: Move,
        delay: Duration,
        chance: Chance,
    ) -> Result<Vec<Self>, RunError> {
        let (start, before) = (self.simulation.now(), self.panel().score);
        let end = start + step.pause.length() + delay;
        let mut world = self.clone();
        world.seen.clear();
        if let Some(part) = step.button.map(|button| self.machine.parts.button(button)) {
            if world.simulation.is_on(part) {
                world.simulation.release(part)?;
            } else {
                world.simulation.press(part)?;
            }
        }
        // He sees the panel once the relays have settled, and last when he can still react.
        let glances = [
            (step.pause != Pause::None).then_some(start + Pause::Quick.length()),
            (step.pause == Pause::Long).then(|| end - REACTION),
        ];
        let mut worlds = vec![world];
        for glance in glances.into_iter().flatten() {
            run_until(&mut worlds, glance, chance)?;
            for world in worlds.iter_mut().filter(|world| !world.over) {
                let mut panel = world.panel();
                panel.score = panel.score.since(before);
                world.counted |= step.pause.lets_him_react() && panel.claimed != [false; 2];
                world.seen.push(panel);
            }
        }
        run_until(&mut worlds, end, chance)?;
        for world in &mut worlds {
            world.counted |= world.panel().score.since(before) != Score::default();
        }
        Ok(worlds)
    }

    /// Notes which wheels turn now. Each one that has just stopped may add a twin to `twins`.
    fn watch_wheels(&mut self, chance: Chance, twins: &mut Vec<Self>) -> Result<(), RunError> {
        for (index, part) in self.wheel_parts().into_iter().enumerate() {
            let drive = self.simulation.state().drive(part);
            let is_polar = part == self.machine.parts.polar;
            let powered = drive == Drive::On || (is_polar && drive == Drive::Off);
            match (self.wheels[index], powered) {
                (Wheel::Waiting, true) => self.wheels[index] = Wheel::Spinning,
                (Wheel::Stopped(_), true) => self.over = true,
                (Wheel::Spinning, false) => {
                    let on = self.simulation.is_on(part);
                    self.wheels[index] = Wheel::Stopped(on);
                    if chance == Chance::Branch {
                        let mut twin = self.clone();
                        twin.wheels[index] = Wheel::Stopped(!on);
                        twin.simulation.force(part, !on)?;
                        twins.push(twin);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn run_until(worlds: &mut Vec<World<'_>>, time: Duration, chance: Chance) -> Result<(), RunError> {
    let mut twins = Vec::new();
    let mut index = 0;
    while let Some(world) = worlds.get_mut(index) {
        while !world.over {
            world.watch_wheels(chance, &mut twins)?;
            let now = world.simulation.now();
            if world.over {
                // Points that come during the next draw still belong to this round.
                world.simulation.wait(Pause::Long.length())?;
            } else if now < time {
                let next = world.simulation.next_due().unwrap_or(time).min(time);
                world.simulation.wait(next - now)?;
            } else {
                break;
            }
        }
        worlds.append(&mut twins);
        index += 1;
    }
    Ok(())
}

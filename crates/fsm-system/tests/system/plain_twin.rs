//! The meaning of a system, written plainly: whole values, with nothing numbered or remembered.

use std::collections::{BTreeSet, VecDeque};

use fsm_core::Automaton;
use fsm_system::{Id, OnReject, World};

use crate::generated::{Built, Heard, INPUT, Note, Order, Out, Own, Spec, TIMEOUT};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plain {
    own: Vec<Own>,
    timers: Vec<bool>,
    down: Vec<bool>,
    cut_off: Vec<bool>,
    /// By sender, then receiver. One that is not ordered is sorted.
    channels: Vec<Vec<Vec<Note>>>,
    seen: BTreeSet<u8>,
    crashes: u32,
    partitions: u32,
}

impl Plain {
    /// What the public methods of a world show.
    pub fn of(world: &World<Note>, spec: &Spec, built: &Built) -> Self {
        let (members, count) = (built.members, built.members.len());
        let mut channels = vec![vec![Vec::new(); count]; count];
        for (from, to, &note) in world.in_flight() {
            let channel = &mut channels[from.index()][to.index()];
            channel.push(note);
            if spec.links[from.index()][to.index()].order != Order::Ordered {
                channel.sort();
            }
        }
        Self {
            own: members.iter().map(|m| world[m]).collect(),
            timers: members
                .iter()
                .map(|m| world.timers(m).count() > 0)
                .collect(),
            down: members.iter().map(|m| world.is_down(m)).collect(),
            cut_off: members
                .iter()
                .map(|m| world.are_parted(m, members.at(0)))
                .collect(),
            channels,
            seen: world[built.seen].clone(),
            crashes: world.crashes(),
            partitions: 0,
        }
    }

    /// The same view of a plain state.
    pub fn shown(mut self) -> Self {
        let first = self.cut_off[0];
        self.cut_off.iter_mut().for_each(|side| *side ^= first);
        Self {
            partitions: 0,
            ..self
        }
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        !self.down[to] && self.cut_off[from] == self.cut_off[to]
    }
}

enum Stop {
    Held,
    Halted,
}

/// A step under way, with the direct calls that are yet to be taken.
struct Turn<'s> {
    spec: &'s Spec,
    state: Plain,
    calls: VecDeque<(usize, usize, Note)>,
}

fn heard(from: usize, (kind, named): Note) -> Heard {
    (kind.into(), Some((Id::new(from as u8), named)))
}

impl Turn<'_> {
    fn give(&mut self, member: usize, event: Heard) -> Result<(), Stop> {
        let (table, mut outputs) = (&self.spec.tables[member], Vec::new());
        let own = &mut self.state.own[member];
        match (table.step(own, &event, &mut outputs), self.spec.on_reject) {
            (Ok(()), _) => self.route(member, outputs),
            (_, OnReject::Hold) => Err(Stop::Held),
            _ if event.0 == INPUT => Err(Stop::Held),
            (_, OnReject::Fault) if !table.is_final(own) => Err(Stop::Halted),
            _ => Ok(()),
        }
    }

    fn route(&mut self, from: usize, outputs: Vec<Out>) -> Result<(), Stop> {
        for output in outputs {
            match output {
                Out::Set | Out::Cancel => self.state.timers[from] = matches!(output, Out::Set),
                Out::Observe(value) => _ = self.state.seen.insert(value),
                Out::Send(to, note) => {
                    let link = self.spec.links[from][to.index()];
                    let channel = &mut self.state.channels[from][to.index()];
                    match link.order {
                        Order::Direct => self.calls.push_back((from, to.index(), note)),
                        Order::Replaying if channel.contains(&note) => {}
                        _ if Some(channel.len()) == link.capacity => {}
                        _ if channel.len() == 32 => return Err(Stop::Halted),
                        _ => channel.push(note),
                    }
                    if link.order != Order::Ordered {
                        channel.sort();
                    }
                }
            }
        }
        self.state.timers[from] &= !self.spec.tables[from].is_final(&self.state.own[from]);
        Ok(())
    }

    fn finish(mut self) -> Result<Plain, Stop> {
        for _ in 0..1000 {
            let Some((from, to, note)) = self.calls.pop_front() else {
                return Ok(self.state);
            };
            if self.state.reaches(from, to) {
                self.give(to, heard(from, note))?;
            }
        }
        Err(Stop::Halted)
    }
}

type Change<'c> = &'c dyn Fn(&mut Turn<'_>) -> Result<(), Stop>;

fn after(spec: &Spec, state: &Plain, change: Change<'_>) -> Result<Plain, Stop> {
    let (state, calls) = (state.clone(), VecDeque::new());
    let mut turn = Turn { spec, state, calls };
    change(&mut turn)?;
    turn.finish()
}

fn boot(turn: &mut Turn<'_>, member: usize) -> Result<(), Stop> {
    let mut outputs = Vec::new();
    turn.state.own[member] = turn.spec.tables[member].initial(&mut outputs);
    turn.route(member, outputs)
}

fn successors(spec: &Spec, state: &Plain) -> Vec<Result<Plain, Stop>> {
    let (count, mut all, mut is_quiet) = (spec.tables.len(), Vec::new(), true);
    let after = |change: Change<'_>| after(spec, state, change);
    for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
        let link = spec.links[from][to];
        let stays = link.order == Order::Replaying;
        let fronts = if link.order == Order::Ordered {
            1
        } else {
            usize::MAX
        };
        for (place, &note) in state.channels[from][to].iter().enumerate().take(fronts) {
            let pass = |removes: bool, arrives: bool| {
                after(&|turn| {
                    if removes && !stays {
                        turn.state.channels[from][to].remove(place);
                    }
                    if arrives {
                        turn.give(to, heard(from, note))
                    } else {
                        Ok(())
                    }
                })
            };
            let arrives = state.reaches(from, to);
            let plain = pass(true, arrives);
            is_quiet &= stays || matches!(plain, Err(Stop::Held));
            all.push(plain);
            all.extend((link.duplicates && arrives).then(|| pass(false, true)));
            all.extend(link.loses.then(|| pass(true, false)));
        }
    }
    for member in 0..count {
        if state.down[member] {
            all.extend(spec.restarts.then(|| {
                after(&|turn| {
                    turn.state.down[member] = false;
                    if spec.persists {
                        Ok(())
                    } else {
                        boot(turn, member)
                    }
                })
            }));
            continue;
        }
        all.push(after(&|turn| turn.give(member, (INPUT, None))));
        if state.timers[member] && (is_quiet || !spec.slow_timers) {
            all.push(after(&|turn| {
                turn.state.timers[member] = false;
                turn.give(member, (TIMEOUT, None))
            }));
        }
        if member < spec.fragile && state.crashes < spec.crashes {
            let mut next = state.clone();
            (next.down[member], next.timers[member]) = (true, false);
            next.crashes += 1;
            next.own[member] = match spec.persists {
                true => Spec::persisted(&state.own[member]),
                false => spec.tables[member].initial(&mut ()),
            };
            all.push(Ok(next));
        }
    }
    let with_side = |side: u32, partitions| Plain {
        cut_off: (0..count).map(|member| side >> member & 1 == 1).collect(),
        partitions,
        ..state.clone()
    };
    if state.cut_off.contains(&true) {
        all.push(Ok(with_side(0, state.partitions)));
    } else if state.partitions < spec.partitions {
        let sides = (1..1u32 << count).filter(|side| 2 * side.count_ones() as usize <= count);
        all.extend(sides.map(|side| Ok(with_side(side, state.partitions + 1))));
    }
    all
}

pub enum Search {
    All(BTreeSet<Plain>),
    /// Some run meets a fault or an endless channel.
    Halted,
    TooLarge,
}

pub fn search(spec: &Spec, most: usize) -> Search {
    let count = spec.tables.len();
    let blank = Plain {
        own: spec.tables.iter().map(|t| t.initial(&mut ())).collect(),
        timers: vec![false; count],
        down: vec![false; count],
        cut_off: vec![false; count],
        channels: vec![vec![Vec::new(); count]; count],
        seen: BTreeSet::new(),
        crashes: 0,
        partitions: 0,
    };
    let Ok(start) = after(spec, &blank, &|turn| {
        (0..count).try_for_each(|m| boot(turn, m))
    }) else {
        return Search::Halted;
    };
    let (mut all, mut queue) = (BTreeSet::from([start.clone()]), VecDeque::from([start]));
    while let Some(state) = queue.pop_front() {
        for next in successors(spec, &state) {
            match next {
                Ok(next) if all.insert(next.clone()) => queue.push_back(next),
                Ok(_) | Err(Stop::Held) => {}
                Err(Stop::Halted) => return Search::Halted,
            }
        }
        if all.len() > most {
            return Search::TooLarge;
        }
    }
    Search::All(all)
}

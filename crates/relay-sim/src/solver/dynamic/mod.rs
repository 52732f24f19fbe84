//! Solves only those pieces of a large block that an event changes.
//!
//! This is the dynamic partitioning of switch-level simulators. A node that closed contacts hold at
//! a rail is as good as that rail, and an open contact joins nothing. What stays connected through
//! the other nodes is a *piece*, which is solved as a shape of its own. So a long chain of contacts
//! is one block, but a contact that closes at its end costs only what that contact switches on.

mod rails;

use std::collections::BTreeSet;

use hashbrown::HashMap;
pub(crate) use rails::DEEPEST_RAIL;
use rails::Rails;

use super::shape::bit;
use super::{Branch, Drive, Law, Shape, Transient, Unsolved, set_bit};

/// Fills in a transient for a piece's shape, its setting, and its capacitors by their numbers in the block.
pub(crate) type SolvePiece<'a> =
    dyn FnMut(&Shape, &[u64], &[usize], &mut Transient) -> Result<(), Unsolved> + 'a;

/// What is known of the piece that a free node is in.
///
/// Moving a contact within a piece that carries no current changes no voltage, and costs nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Activity {
    /// It has no supply or capacitor, and touches no rail.
    Floating,
    /// It has no supply or capacitor, and touches no rail but this.
    Idle(u32),
    Live,
}

#[derive(Debug, Default)]
pub(crate) struct Solved {
    /// The loads of the pieces that were solved, by their numbers in the block and in that order.
    pub drives: Vec<(usize, Drive)>,
    /// The time at which a drive or a diode changes, in any piece.
    pub due: Option<u64>,
    pub feels_ac: bool,
    /// How many branches were looked at.
    pub steps: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct DynamicPartition {
    rails: Rails,
    /// The setting of the last solution.
    setting: Vec<u64>,
    /// Each control with each of its contacts, in order.
    contacts: Vec<(u32, u32)>,
    activities: Vec<Activity>,
    /// The branches whose pieces must be solved.
    stale: Vec<u32>,
    /// The number of the present solution, and of the last that came to each branch and each node.
    visit: u64,
    branch_visits: Vec<u64>,
    node_visits: Vec<u64>,
    /// The pieces that wait for a time, and those that wait for a reversal, each by one of its branches.
    timers: BTreeSet<(u64, u32)>,
    dues: Vec<Option<u64>>,
    on_ac: BTreeSet<u32>,
}

impl DynamicPartition {
    /// Takes each capacitor's voltage. The first solution covers the whole block.
    pub fn new(shape: &Shape, setting: &[u64], charges: &[f64]) -> Self {
        let (mut rails, mut contacts) = (Rails::new(shape, charges), Vec::new());
        for branch in shape.contacts() {
            if let Law::Contact { control, .. } = shape.branches[branch].law {
                contacts.push((control, branch as u32));
            }
            if shape.holds(branch, setting).is_some() {
                rails.toggle(shape, branch as u32);
            }
        }
        contacts.sort_unstable();
        let all: Vec<u32> = (0..shape.branches.len() as u32).collect();
        rails.update(shape, &all, &mut 0);
        Self {
            rails,
            setting: setting.to_vec(),
            contacts,
            activities: vec![Activity::Floating; shape.nodes],
            stale: all,
            visit: 0,
            branch_visits: vec![0; shape.branches.len()],
            node_visits: vec![0; shape.nodes],
            timers: BTreeSet::new(),
            dues: vec![None; shape.branches.len()],
            on_ac: BTreeSet::new(),
        }
    }

    /// Solves the pieces that are due by `now`, or that differ since the last setting.
    ///
    /// After an error, which names the branches of a piece, the partition is of no further use.
    pub fn solve(
        &mut self,
        shape: &Shape,
        setting: &[u64],
        now: u64,
        transient: &mut Transient,
        solve_piece: &mut SolvePiece<'_>,
    ) -> Result<Solved, Unsolved> {
        let mut solved = Solved::default();
        self.move_contacts(shape, setting, &mut solved.steps);
        self.stale
            .extend(self.timers.range(..=(now, u32::MAX)).map(|timer| timer.1));
        self.visit += 1;
        let (mut branches, mut nodes, mut rails) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(first) = self.stale.pop() {
            if !self.rails.is_closed(shape, first)
                || self.branch_visits[first as usize] == self.visit
            {
                continue;
            }
            self.explore(shape, first, &mut branches, &mut nodes, &mut rails);
            solved.steps += branches.len();
            let loads = numbers(&branches, shape.loads());
            let has_source = branches.iter().any(|&branch| {
                matches!(
                    shape.branches[branch as usize].law,
                    Law::Supply { .. } | Law::Capacitor { .. }
                )
            });
            let activity = match rails[..] {
                [] if !has_source => Activity::Floating,
                [rail] if !has_source => Activity::Idle(rail),
                _ => Activity::Live,
            };
            for &node in &nodes {
                self.activities[node as usize] = activity;
            }
            let volts = match activity {
                Activity::Live if branches.len() == 1 => self.volts_on_load(shape, first),
                Activity::Live => None,
                _ => Some(0.0),
            };
            if let Some(volts) = volts {
                solved
                    .drives
                    .extend(loads.map(|load| (load, shape.sense(load).drive(volts))));
                continue;
            }
            let piece = shape.piece(self.cut_out(shape, &branches, &rails));
            let mut clocks = vec![0; piece.setting_words()];
            (0..piece.clocks).for_each(|clock| set_bit(&mut clocks, clock, bit(setting, clock)));
            let capacitors: Vec<_> = numbers(&branches, shape.capacitors()).collect();
            solve_piece(&piece, &clocks, &capacitors, transient)?;
            solved
                .drives
                .extend(loads.zip(transient.drives.iter().copied()));
            if let Some(next) = transient.next {
                self.dues[first as usize] = Some(now + next);
                self.timers.insert((now + next, first));
            }
            self.on_ac.extend(transient.feels_ac.then_some(first));
        }
        solved.drives.sort_unstable_by_key(|drive| drive.0);
        solved.due = self.timers.first().map(|timer| timer.0);
        solved.feels_ac = !self.on_ac.is_empty();
        Ok(solved)
    }

    /// Goes over to `setting`, and marks as stale each piece that this may change.
    fn move_contacts(&mut self, shape: &Shape, setting: &[u64], steps: &mut usize) {
        let mut moved = Vec::new();
        for flipped in differing_bits(&self.setting, setting) {
            let Some(control) = flipped.checked_sub(shape.clocks) else {
                self.stale.extend(std::mem::take(&mut self.on_ac));
                continue;
            };
            let start = self
                .contacts
                .partition_point(|contact| (contact.0 as usize) < control);
            let contacts = self.contacts[start..]
                .iter()
                .take_while(|contact| contact.0 as usize == control);
            moved.extend(contacts.map(|contact| contact.1));
        }
        self.setting.copy_from_slice(setting);
        for &contact in &moved {
            self.rails.toggle(shape, contact);
            self.cancel(contact);
        }
        for node in self.rails.update(shape, &moved, steps) {
            // A node with no closed branch is in no piece, and keeps this.
            self.activities[node as usize] = Activity::Floating;
            self.stale
                .extend(self.rails.around(shape, node).map(|end| end.0));
        }
        for contact in moved {
            let ends = shape.branches[contact as usize].ends;
            let activities = ends.map(|node| match self.rails.rail(node) {
                Some(_) => None,
                None => Some(self.activities[node as usize]),
            });
            if !self.rails.is_closed(shape, contact) {
                for (node, activity) in ends.into_iter().zip(activities) {
                    if activity == Some(Activity::Live) {
                        self.stale
                            .extend(self.rails.around(shape, node).next().map(|end| end.0));
                    }
                }
                continue;
            }
            match activities {
                [Some(a), Some(b)] if a == b && a != Activity::Live => {}
                [Some(idle @ Activity::Idle(_)), Some(Activity::Floating)] => {
                    self.spread(shape, ends[1], idle, steps)
                }
                [Some(Activity::Floating), Some(idle @ Activity::Idle(_))] => {
                    self.spread(shape, ends[0], idle, steps)
                }
                _ => self.stale.push(contact),
            }
        }
    }

    /// Makes a floating piece a part of an idle one.
    fn spread(&mut self, shape: &Shape, node: u32, idle: Activity, steps: &mut usize) {
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            *steps += 1;
            let activity = &mut self.activities[node as usize];
            if *activity == Activity::Floating && self.rails.rail(node).is_none() {
                *activity = idle;
                open.extend(self.rails.around(shape, node).map(|end| end.1));
            }
        }
    }

    fn cancel(&mut self, branch: u32) {
        if let Some(due) = self.dues[branch as usize].take() {
            self.timers.remove(&(due, branch));
        }
        self.on_ac.remove(&branch);
    }

    /// Lists the branches of a piece in order, its free nodes and its rails, and cancels its timers.
    fn explore(
        &mut self,
        shape: &Shape,
        first: u32,
        branches: &mut Vec<u32>,
        nodes: &mut Vec<u32>,
        rails: &mut Vec<u32>,
    ) {
        branches.clear();
        nodes.clear();
        rails.clear();
        branches.push(first);
        self.branch_visits[first as usize] = self.visit;
        let mut done = 0;
        while let Some(&branch) = branches.get(done) {
            done += 1;
            self.cancel(branch);
            let is_new = |visit: &mut u64| std::mem::replace(visit, self.visit) != self.visit;
            for node in shape.branches[branch as usize].ends {
                if let Some(rail) = self.rails.rail(node) {
                    rails.push(rail);
                } else if is_new(&mut self.node_visits[node as usize]) {
                    nodes.push(node);
                    let around = self.rails.around(shape, node).map(|end| end.0);
                    branches.extend(
                        around.filter(|&next| is_new(&mut self.branch_visits[next as usize])),
                    );
                }
            }
        }
        branches.sort_unstable();
        rails.sort_unstable();
        rails.dedup();
    }

    /// The voltage on a branch, if it is a load between two rails of DC.
    fn volts_on_load(&self, shape: &Shape, branch: u32) -> Option<f64> {
        let Branch { ends, law } = shape.branches[branch as usize];
        let [a, b] = ends.map(|node| self.rails.rails[self.rails.rail(node)? as usize]?.volts);
        law.siemens().and(Some(a? - b?))
    }

    /// The branches of a piece, with the supplies that lead to its rails, and with nodes of its own.
    fn cut_out(&self, shape: &Shape, branches: &[u32], rails: &[u32]) -> Vec<Branch> {
        let tie = |rail: u32| self.rails.rails[rail as usize]?.tie;
        let mut all = branches.to_vec();
        for &rail in rails {
            all.extend(
                std::iter::successors(tie(rail), |&(_, nearer)| tie(nearer)).map(|tie| tie.0),
            );
        }
        all.sort();
        all.dedup();
        let mut numbers: HashMap<u32, u32> = HashMap::from([(0, 0)]);
        let cut_out = |branch: u32| {
            let Branch { ends, law } = shape.branches[branch as usize];
            let ends = ends.map(|node| {
                let next = numbers.len() as u32;
                *numbers
                    .entry(self.rails.rail(node).unwrap_or(node))
                    .or_insert(next)
            });
            let law = match law {
                Law::Contact { .. } => Law::Contact {
                    control: 0,
                    closed_when: false,
                },
                law => law,
            };
            Branch { ends, law }
        };
        all.into_iter().map(cut_out).collect()
    }
}

/// Of sorted branches, those in `range`, counted from its start.
fn numbers(branches: &[u32], range: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    let branches = branches.iter().map(|&branch| branch as usize);
    let start = range.start;
    branches
        .filter(move |branch| range.contains(branch))
        .map(move |branch| branch - start)
}

fn differing_bits(old: &[u64], new: &[u64]) -> Vec<usize> {
    // Comparing slices is far quicker than a loop over their words, and few differ.
    const CHUNK: usize = 64;
    let mut bits = Vec::new();
    for (chunk, (old, new)) in old.chunks(CHUNK).zip(new.chunks(CHUNK)).enumerate() {
        if old != new {
            for (word, (old, new)) in (chunk * CHUNK..).zip(old.iter().zip(new)) {
                let mut flips = old ^ new;
                while flips != 0 {
                    bits.push(64 * word + flips.trailing_zeros() as usize);
                    flips &= flips - 1;
                }
            }
        }
    }
    bits
}

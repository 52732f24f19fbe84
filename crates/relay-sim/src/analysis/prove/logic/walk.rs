//! An event-driven simulator of a [`System`].
//!
//! With the variables' own delays a walk follows the circuit's simulator, but for one thing: a slow
//! timer that happens to run out while quick parts move has to wait for them. With shuffled delays
//! it tries other orders.
//!
//! It leaves the system's steps in two ways, and notes both. Variables that never settle are
//! *loose*: they count as timers until they rest. And a timer is *outlasted* if the very quick moves
//! that started it are still going on when it is due: it then runs out, as it would every time.

use fsm_core::support::mix;

use super::{Goal, Lit, Node, System, VarId};

/// Once a variable has flipped this often in one settling, the delays are given up for chance.
const TIMED_FLIPS: u16 = 24;
/// Once it has flipped this often, the system is taken never to settle.
const MOST_FLIPS: u16 = 400;
/// The instants at which timers may run out in one action.
const MOST_INSTANTS: usize = 200;

/// What a walk is told to do. One that does not apply does nothing, so actions can be cut and spliced.
///
/// The number is 0 for the variables' own delays, and else the seed of shuffled ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Action {
    /// Moves a hand to a value.
    Set(VarId, bool, u32),
    /// Waits for a pending variable. With shuffled delays it overtakes all other timers.
    Await(VarId, u32),
    /// Waits for all timers.
    Rest,
}

/// Why a walk does not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// It met the goal at which it was to stop.
    Arrived,
    Short,
}

/// The variables that flipped in one step.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub time: u64,
    pub vars: Vec<VarId>,
}

#[derive(Clone, Copy, Debug)]
enum Reader {
    Gate(u32, [Lit; 2]),
    Var(VarId),
    Goal(u32),
}

/// What all walks of one system share.
#[derive(Debug)]
pub(crate) struct Terrain<'a> {
    system: &'a System,
    goals: Vec<Goal>,
    /// Those of node `n` are `readers[offsets[n]..offsets[n + 1]]`.
    readers: Vec<Reader>,
    offsets: Vec<u32>,
    /// A hand moves at a multiple of this many nanoseconds.
    tick: u64,
}

impl<'a> Terrain<'a> {
    pub fn new(system: &'a System, goals: Vec<Goal>, tick: u64) -> Self {
        let nodes = system.aig.nodes();
        let mut lists = vec![Vec::new(); nodes.len()];
        let mut roots = Vec::new();
        for (id, var) in (0..).zip(&system.vars).filter(|(_, var)| !var.is_hand) {
            roots.push((var.pending, Reader::Var(id)));
            roots.extend((var.urgent != var.pending).then_some((var.urgent, Reader::Var(id))));
        }
        let conditions = goals.iter().map(|&goal| goal.condition());
        roots.extend(conditions.zip((0..).map(Reader::Goal)));
        let mut is_read = vec![false; nodes.len()];
        let read = roots.iter().map(|root| root.0).chain([system.short]);
        system.aig.support(&read.collect::<Vec<_>>(), &mut is_read);
        for (gate, node) in (0..).zip(nodes) {
            if let (Node::And(operands), true) = (*node, is_read[gate as usize]) {
                roots.extend(operands.map(|lit| (lit, Reader::Gate(gate, operands))));
            }
        }
        for (lit, reader) in roots {
            lists[lit.node()].push(reader);
        }
        let (mut readers, mut offsets) = (Vec::new(), vec![0]);
        for list in lists {
            readers.extend(list);
            offsets.push(readers.len() as u32);
        }
        Self {
            system,
            goals,
            readers,
            offsets,
            tick,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Idle,
    Urgent,
    /// Pending, but not urgent.
    Timer,
}

#[derive(Clone, Debug)]
pub(crate) struct Walk<'a> {
    terrain: &'a Terrain<'a>,
    /// By node.
    values: Vec<bool>,
    status: Vec<Status>,
    /// The pending variables, each with the time at which it is due.
    urgent: Vec<(VarId, u64)>,
    timers: Vec<(VarId, u64)>,
    /// The seed of the present action's delays.
    order: u32,
    /// Goals that may have become true since the last state that lasted.
    candidates: Vec<u32>,
    is_met: Vec<bool>,
    changed: Vec<u32>,
    touched: Vec<VarId>,
    /// By variable, its flips in this settling.
    flips: Vec<u16>,
    loose: Vec<VarId>,
    /// All variables that have been loose.
    pub buzzers: Vec<VarId>,
    /// The timers that have started since the last state that lasted.
    started: Vec<VarId>,
    /// All timers that have been outlasted.
    pub outlasted: Vec<VarId>,
    pub now: u64,
    /// The goals met so far, in order.
    pub met: Vec<u32>,
    pub stop_at: Option<u32>,
    /// The steps so far, if they are wanted.
    pub log: Option<Vec<Move>>,
    /// The inexact or loose variables that have been pending.
    pub doubts: Vec<VarId>,
    /// Whether all steps so far came of the variables' own delays.
    pub is_timed: bool,
}

impl<'a> Walk<'a> {
    /// A walk in the start state. Its first step is [`begin`](Self::begin).
    pub fn new(terrain: &'a Terrain<'a>) -> Self {
        let system = terrain.system;
        let mut walk = Self {
            terrain,
            values: system.aig.evaluate(|var| system.var(var).start),
            status: vec![Status::Idle; system.vars.len()],
            urgent: Vec::new(),
            timers: Vec::new(),
            order: 0,
            candidates: (0..terrain.goals.len() as u32).collect(),
            is_met: vec![false; terrain.goals.len()],
            changed: Vec::new(),
            touched: Vec::new(),
            flips: vec![0; system.vars.len()],
            loose: Vec::new(),
            buzzers: Vec::new(),
            started: Vec::new(),
            outlasted: Vec::new(),
            now: 0,
            met: Vec::new(),
            stop_at: None,
            log: None,
            doubts: Vec::new(),
            is_timed: true,
        };
        for (id, _) in (0..).zip(&system.vars).filter(|(_, var)| !var.is_hand) {
            walk.schedule(id);
        }
        for (var, due) in walk.urgent.iter_mut().chain(&mut walk.timers) {
            *due = system.var(*var).head_start.unwrap_or(*due);
        }
        walk
    }

    #[inline]
    pub fn value(&self, lit: Lit) -> bool {
        self.values[lit.node()] != lit.is_negated()
    }

    pub fn system(&self) -> &'a System {
        self.terrain.system
    }

    pub fn timers(&self) -> impl ExactSizeIterator<Item = VarId> {
        self.timers.iter().map(|&(var, _)| var)
    }

    pub fn has_met(&self, goal: u32) -> bool {
        self.is_met[goal as usize]
    }

    /// Looks at the start state, and lets it settle.
    pub fn begin(&mut self) -> Result<(), Halt> {
        self.observe()?;
        self.calm()?;
        if self.now > 0 {
            self.await_tick()
        } else {
            Ok(())
        }
    }

    pub fn act(&mut self, action: Action) -> Result<(), Halt> {
        let system = self.terrain.system;
        match action {
            Action::Set(var, value, order) if self.value(system.var(var).lit) != value => {
                self.shuffle(order);
                self.step(&[var])?;
                self.calm()?;
            }
            Action::Await(var, order) if self.status[var as usize] == Status::Timer => {
                self.shuffle(order);
                if order == 0 {
                    let timer = self.timers.iter().find(|timer| timer.0 == var);
                    self.run_timers(timer.map_or(0, |timer| timer.1))?;
                } else {
                    self.step(&[var])?;
                    self.calm()?;
                }
            }
            Action::Rest if !self.timers.is_empty() => {
                self.shuffle(0);
                self.run_timers(u64::MAX)?;
            }
            _ => return Ok(()),
        }
        self.await_tick()
    }

    fn await_tick(&mut self) -> Result<(), Halt> {
        let tick = self.terrain.tick;
        let until = (self.now / tick + 1).saturating_mul(tick);
        self.run_timers(until)?;
        self.now = self.now.max(until);
        if self
            .loose
            .iter()
            .all(|&var| self.status[var as usize] == Status::Idle)
        {
            self.loose.clear();
        }
        Ok(())
    }

    /// Moves on to a state that lasts.
    fn calm(&mut self) -> Result<(), Halt> {
        self.settle(&|_| true, self.order == 0)
    }

    fn shuffle(&mut self, order: u32) {
        self.order = order;
        self.is_timed &= order == 0;
    }

    fn run_timers(&mut self, until: u64) -> Result<(), Halt> {
        for _ in 0..MOST_INSTANTS {
            let next = self.timers.iter().map(|timer| timer.1).min();
            let Some(next) = next.filter(|&next| next <= until) else {
                break;
            };
            self.now = self.now.max(next);
            let due = self.timers.iter().filter(|timer| timer.1 == next);
            self.step(&due.map(|timer| timer.0).collect::<Vec<_>>())?;
            self.calm()?;
        }
        Ok(())
    }

    /// Moves the urgent variables that are `free` until none of them is urgent, if need be by
    /// loosening those that buzz. Unless it `outlasts`, all timers wait.
    pub fn settle(&mut self, free: &dyn Fn(VarId) -> bool, outlasts: bool) -> Result<(), Halt> {
        while let Some(vars) = self.hurry(free, outlasts)? {
            self.loose.extend(&vars);
            self.buzzers.extend(&vars);
            self.doubts.extend(&vars);
            vars.into_iter().for_each(|var| self.schedule(var));
            self.observe()?;
        }
        self.started.clear();
        Ok(())
    }

    /// As [`settle`](Self::settle), but ends at a buzz. It then gives the variables that kept
    /// flipping, or were shaken by those that did.
    fn hurry(
        &mut self,
        free: &dyn Fn(VarId) -> bool,
        outlasts: bool,
    ) -> Result<Option<Vec<VarId>>, Halt> {
        let (mut movers, mut moved, mut most) = (Vec::new(), Vec::new(), 0);
        let (mut chance, mut shaken) = (u64::from(self.order), Vec::new());
        let result = loop {
            let urgent = self.urgent.iter().filter(|timer| free(timer.0));
            let Some(next) = urgent.clone().map(|timer| timer.1).min() else {
                break Ok(None);
            };
            movers.clear();
            if most < TIMED_FLIPS {
                let is_due = |timer: &&(VarId, u64)| {
                    outlasts && timer.1 <= next && self.started.contains(&timer.0)
                };
                let due = self.timers.iter().filter(is_due);
                let next = due.clone().fold(next, |next, timer| next.min(timer.1));
                movers.extend(due.filter(|timer| timer.1 == next).map(|timer| timer.0));
                self.outlasted.extend(&movers);
                movers.extend(urgent.filter(|timer| timer.1 == next).map(|timer| timer.0));
                self.now = self.now.max(next);
            } else if most < MOST_FLIPS {
                self.is_timed = false;
                chance = mix(chance.wrapping_add(1));
                if most > MOST_FLIPS / 2 {
                    shaken.extend(urgent.clone().map(|timer| timer.0));
                }
                let chosen =
                    urgent.filter(|timer| mix(chance ^ u64::from(timer.0)).is_multiple_of(3));
                movers.extend(chosen.map(|timer| timer.0));
            } else {
                shaken.sort_unstable();
                shaken.dedup();
                break Ok(Some(shaken));
            };
            for &var in &movers {
                let flips = &mut self.flips[var as usize];
                moved.extend((*flips == 0).then_some(var));
                *flips += 1;
                most = most.max(*flips);
            }
            if let Err(halt) = self.step(&movers) {
                break Err(halt);
            }
        };
        moved.iter().for_each(|&var| self.flips[var as usize] = 0);
        result
    }

    /// Flips variables in one step, which the caller knows the system to allow.
    pub fn step(&mut self, vars: &[VarId]) -> Result<(), Halt> {
        let terrain = self.terrain;
        if let Some(log) = self.log.as_mut().filter(|_| !vars.is_empty()) {
            let (time, vars) = (self.now, vars.to_vec());
            log.push(Move { time, vars });
        }
        for &id in vars {
            let var = terrain.system.var(id);
            self.values[var.lit.node()] ^= true;
            self.changed.push(var.lit.node() as u32);
            self.cancel(id);
            self.touched.extend((!var.is_hand).then_some(id));
        }
        let mut done = 0;
        while let Some(&node) = self.changed.get(done) {
            done += 1;
            let range = &terrain.offsets[node as usize..node as usize + 2];
            for reader in &terrain.readers[range[0] as usize..range[1] as usize] {
                match *reader {
                    Reader::Gate(gate, [a, b]) => {
                        let value = self.value(a) & self.value(b);
                        if std::mem::replace(&mut self.values[gate as usize], value) != value {
                            self.changed.push(gate);
                        }
                    }
                    Reader::Var(var) => self.touched.push(var),
                    Reader::Goal(goal) if !self.has_met(goal) => self.candidates.push(goal),
                    Reader::Goal(_) => {}
                }
            }
        }
        self.changed.clear();
        while let Some(var) = self.touched.pop() {
            self.schedule(var);
        }
        self.observe()
    }

    fn cancel(&mut self, var: VarId) {
        let list = match std::mem::replace(&mut self.status[var as usize], Status::Idle) {
            Status::Idle => return,
            Status::Urgent => &mut self.urgent,
            Status::Timer => &mut self.timers,
        };
        if let Some(place) = list.iter().position(|timer| timer.0 == var) {
            list.swap_remove(place);
        }
    }

    fn schedule(&mut self, id: VarId) {
        let var = self.terrain.system.var(id);
        let status = match (self.value(var.pending), self.value(var.urgent)) {
            (false, _) => Status::Idle,
            (_, true) if !self.loose.contains(&id) => Status::Urgent,
            _ => Status::Timer,
        };
        if status == self.status[id as usize] {
            return;
        }
        self.cancel(id);
        self.status[id as usize] = status;
        let timer = (id, self.now.saturating_add(self.delay(id, status)));
        match status {
            Status::Idle => return,
            Status::Urgent => self.urgent.push(timer),
            Status::Timer => self.timers.push(timer),
        }
        if var.is_exact && !self.value(var.urgent) && !self.started.contains(&id) {
            self.started.push(id);
        }
        if !var.is_exact && !self.doubts.contains(&id) {
            self.doubts.push(id);
        }
    }

    /// Shuffled delays are powers of 4, so that some tie and some outlast a long chain of others.
    fn delay(&self, id: VarId, status: Status) -> u64 {
        let var = self.terrain.system.var(id);
        let is_on = self.value(var.lit);
        if self.order == 0 || status != Status::Urgent {
            return var.delays[usize::from(is_on)];
        }
        let random = mix(u64::from(self.order) << 32 | u64::from(id) << 1 | u64::from(is_on));
        1 << (2 * (random % 6))
    }

    /// Notes the goals that the present state meets.
    pub fn observe(&mut self) -> Result<(), Halt> {
        let terrain = self.terrain;
        let (lasts, is_short) = (self.urgent.is_empty(), self.value(terrain.system.short));
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.retain(|&id| {
            let goal = terrain.goals[id as usize];
            if self.has_met(id) || !self.value(goal.condition()) {
                return false;
            }
            let counts = match goal {
                Goal::Lasting(_) => lasts && !is_short,
                Goal::Passing(_) => !is_short,
                Goal::Ever(_) => true,
            };
            self.is_met[id as usize] = counts;
            self.met.extend(counts.then_some(id));
            !counts
        });
        self.candidates = candidates;
        match self.stop_at {
            Some(goal) if self.has_met(goal) => Err(Halt::Arrived),
            _ if is_short => Err(Halt::Short),
            _ => Ok(()),
        }
    }
}

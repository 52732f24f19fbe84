//! Random small systems: one table for each member, over every kind of channel.

use fsm_check::Pack;
use fsm_core::support::mix;
use fsm_core::{Automaton, Sink};
use fsm_system::{Channel, Group, Id, Monitor, OnReject, Set, System, Wiring};

/// States come in pairs, called levels. A row that sends goes up a level or passes one message on,
/// so that most channels stay short even with no capacity.
pub const STATES: u8 = 6;

/// Two kinds of message, then the timeout and the input.
pub const TIMEOUT: usize = 2;
pub const INPUT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct Own {
    pub at: u8,
    /// Someone that it has heard of.
    pub known: Option<Id>,
}

/// A kind, and whom the sender had heard of.
pub type Note = (u8, Option<Id>);

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Member(u8),
    Others,
    Sender,
    Known,
}

#[derive(Clone, Copy, Debug)]
pub enum Act {
    Send(Target, u8),
    Set,
    Cancel,
    Observe(u8),
}

#[derive(Clone, Debug)]
pub struct Row {
    next: u8,
    /// Whether it takes note of whom the message names, or else of its sender.
    learns: bool,
    acts: Vec<Act>,
}

#[derive(Clone, Debug)]
pub struct Table {
    members: u8,
    me: u8,
    start: Vec<Act>,
    rows: Vec<[Option<Row>; 4]>,
    can_end: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Out {
    Send(Id, Note),
    Set,
    Cancel,
    Observe(u8),
}

/// A column of the table, and for a message its sender and whom it names.
pub type Heard = (usize, Option<(Id, Option<Id>)>);

impl Table {
    fn act(&self, acts: &[Act], own: &Own, sender: Option<Id>, out: &mut impl Sink<Out>) {
        for &act in acts {
            match act {
                Act::Set => out.emit(Out::Set),
                Act::Cancel => out.emit(Out::Cancel),
                Act::Observe(value) => out.emit(Out::Observe(value)),
                Act::Send(target, kind) => {
                    let is_meant = |&to: &Id| match target {
                        Target::Member(member) => to == Id::new(member),
                        Target::Others => to != Id::new(self.me),
                        Target::Sender => Some(to) == sender,
                        Target::Known => Some(to) == own.known,
                    };
                    for to in (0..self.members).map(Id::new).filter(is_meant) {
                        out.emit(Out::Send(to, (kind, own.known)));
                    }
                }
            }
        }
    }
}

impl Automaton for Table {
    type State = Own;
    type Event<'e> = Heard;
    type Output = Out;
    type Rejection = ();

    fn initial(&self, out: &mut impl Sink<Out>) -> Own {
        let own = Own { at: 0, known: None };
        self.act(&self.start, &own, None, out);
        own
    }

    fn step(&self, own: &mut Own, heard: &Heard, out: &mut impl Sink<Out>) -> Result<(), ()> {
        let row = self.rows[own.at as usize][heard.0].as_ref();
        let row = row.filter(|_| !self.is_final(own)).ok_or(())?;
        own.at = row.next;
        if let Some((sender, named)) = heard.1.filter(|_| row.learns) {
            own.known = named.or(Some(sender));
        }
        self.act(&row.acts, own, heard.1.map(|(sender, _)| sender), out);
        Ok(())
    }

    fn is_final(&self, own: &Own) -> bool {
        self.can_end && own.at == STATES - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Ordered,
    Unordered,
    Replaying,
    Direct,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub order: Order,
    pub capacity: Option<usize>,
    pub loses: bool,
    pub duplicates: bool,
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub tables: Vec<Table>,
    /// By sender, then receiver.
    pub links: Vec<Vec<Link>>,
    pub on_reject: OnReject,
    pub crashes: u32,
    /// How many members, from the first, can crash.
    pub fragile: usize,
    pub persists: bool,
    pub restarts: bool,
    pub partitions: u32,
    pub slow_timers: bool,
    /// How many members, from the first, are interchangeable.
    pub alike: usize,
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: u8) -> u8 {
        self.0 = mix(self.0);
        (self.0 % u64::from(count)) as u8
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.below(count) == 0
    }

    fn link(&mut self, order: Order) -> Link {
        let is_queue = matches!(order, Order::Ordered | Order::Unordered);
        let duplicates = is_queue && self.one_in(6);
        let is_bounded = is_queue && (duplicates || self.one_in(4));
        Link {
            order,
            capacity: is_bounded.then(|| 1 + self.below(2) as usize),
            loses: is_queue && self.one_in(4),
            duplicates,
        }
    }

    fn order(&mut self) -> Order {
        use Order::*;
        [Ordered, Ordered, Ordered, Unordered, Replaying, Direct][self.below(6) as usize]
    }

    fn table(&mut self, members: u8, targets: &[Target], is_total: bool) -> Table {
        let send = |dice: &mut Self| {
            Act::Send(
                targets[dice.below(targets.len() as u8) as usize],
                dice.below(2),
            )
        };
        let mut row = |at: u8, column: usize| {
            let is_missing = if column == INPUT {
                !self.one_in(4)
            } else {
                self.one_in(5)
            };
            let rises = at / 2 < STATES / 2 - 1 && !self.one_in(3);
            let mut acts = Vec::new();
            if rises {
                acts.extend((0..self.below(3)).map(|_| send(self)));
            } else if column < TIMEOUT && self.one_in(5) {
                acts.push(send(self));
                acts.retain(|act| !matches!(act, Act::Send(Target::Others, _)));
            }
            acts.extend(match self.below(12) {
                0 | 1 => Some(Act::Set),
                2 => Some(Act::Cancel),
                3 | 4 => Some(Act::Observe(self.below(3))),
                _ => None,
            });
            let next = (at / 2 + u8::from(rises)) * 2 + self.below(2);
            let learns = self.one_in(5);
            (!is_missing || (is_total && column != INPUT)).then_some(Row { next, learns, acts })
        };
        let rows = (0..STATES).map(|at| [0, 1, 2, 3].map(|column| row(at, column)));
        let rows = rows.collect();
        let first = Act::Send(targets[0], self.below(2));
        Table {
            members,
            me: 0,
            start: vec![if self.one_in(4) { Act::Set } else { first }],
            rows,
            can_end: self.one_in(2),
        }
    }
}

impl Spec {
    pub fn new(seed: u64, is_symmetric: bool) -> Self {
        let mut dice = Dice(seed);
        let members = if is_symmetric { 3 } else { 2 + dice.below(3) };
        let alike = if is_symmetric {
            2 + dice.below(2) as usize
        } else {
            0
        };
        let order = dice.order();
        let link = dice.link(order);
        let mut links = vec![vec![link; members.into()]; members.into()];
        if !is_symmetric && dice.one_in(3) {
            for link in links.iter_mut().flatten() {
                let order = dice.order();
                *link = dice.link(order);
            }
        }
        let policies = [OnReject::Fault, OnReject::Drop, OnReject::Hold];
        let on_reject = policies[dice.below(3) as usize];
        let is_total = on_reject == OnReject::Fault && !dice.one_in(4);

        let mut tables: Vec<Table> = Vec::new();
        for me in 0..members {
            // Direct calls are taken in the order of the ids, so such a broadcast is not symmetric.
            let first = match (is_symmetric, order) {
                (true, Order::Direct) if alike == 3 => Target::Known,
                (true, Order::Direct) => Target::Member(2),
                (true, _) if alike == 2 && me < 2 => Target::Member(2),
                (true, _) => Target::Others,
                _ => Target::Member((me + 1) % members),
            };
            let targets = match dice.below(3) {
                0 if !is_symmetric => vec![first],
                1 if !is_symmetric => {
                    vec![first, Target::Member(dice.below(members)), Target::Others]
                }
                _ => vec![first, Target::Sender, Target::Known],
            };
            let table = match (1..alike).contains(&me.into()) {
                true => tables[0].clone(),
                false => dice.table(members, &targets, is_total),
            };
            tables.push(Table { me, ..table });
        }
        Self {
            tables,
            links,
            on_reject,
            crashes: dice.one_in(5).into(),
            fragile: alike.max(1 + dice.below(2) as usize),
            persists: dice.one_in(2),
            restarts: !dice.one_in(3),
            partitions: dice.one_in(10).into(),
            slow_timers: dice.one_in(4),
            alike,
        }
    }

    pub fn persisted(own: &Own) -> Own {
        Own {
            at: own.at / 2 * 2,
            known: None,
        }
    }

    pub fn build(&self) -> Built {
        let mut wiring = Wiring::new(Channel::direct());
        let members = wiring.members("m", self.tables.len(), |id| self.tables[id.index()].clone());
        let seen = wiring.set("seen");
        for (from, to) in members
            .iter()
            .flat_map(|a| members.iter().map(move |b| (a, b)))
        {
            let link = self.links[from.id().index()][to.id().index()];
            let channel = match link.order {
                Order::Ordered => Channel::ordered(),
                Order::Unordered => Channel::unordered(),
                Order::Replaying => Channel::replaying(),
                Order::Direct => Channel::direct(),
            };
            let channel = link.capacity.map_or(channel, |most| channel.capacity(most));
            let channel = if link.loses { channel.lossy() } else { channel };
            let channel = if link.duplicates {
                channel.duplicating()
            } else {
                channel
            };
            wiring.channel(from, to, channel);
        }
        wiring.timer(members, "t", (TIMEOUT, None));
        wiring.action(members, "i", (INPUT, None));
        wiring.receive(members, |from, (kind, named): Note| {
            (kind as usize, Some((from, named)))
        });
        wiring.route(members, move |out, io| match out {
            Out::Send(to, note) => io.send(to, note),
            Out::Set => io.set_timer("t"),
            Out::Cancel => io.cancel_timer("t"),
            Out::Observe(value) => io.observe(seen, value),
        });
        wiring.on_reject(members, self.on_reject);
        wiring.crashes(members.iter().take(self.fragile), self.crashes);
        if self.persists {
            wiring.persist(members, Self::persisted);
        }
        if !self.restarts {
            wiring.never_restart(members);
        }
        if self.slow_timers {
            wiring.slow_timers();
        }
        wiring.partitions(self.partitions);
        wiring.symmetric(members.iter().take(self.alike));
        let system = wiring.build().unwrap();
        Built {
            system,
            members,
            seen,
        }
    }
}

pub struct Built {
    pub system: System<Note>,
    pub members: Group<Table>,
    pub seen: Monitor<Set<u8>>,
}

//! Raft's leader election among three nodes, as a user would write it: with vectors and sets.

use std::collections::BTreeSet;

use fsm_check::{Checker, Choices, Pack};
use fsm_core::{Automaton, Sink, automaton};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
enum Rpc {
    Ask,
    Grant,
    Beat,
}

automaton! {
    struct Node { me: u8, n: u8, max_term: u8, forgetful: bool }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
    states Role { Up { term: u8 } contains { Follower { voted: Option<u8> }, Candidate { votes: BTreeSet<u8> }, Leader } }
    events In { Timeout, Got { from: u8, at: u8, rpc: Rpc } }
    outputs Out { Send(u8, u8, Rpc), Broadcast(u8, Rpc) }
    table {
        start => Follower { term: 0, voted: None };
        Follower { term } | Candidate { term } + Timeout [term < self.max_term] / Broadcast(term + 1, Rpc::Ask)
            => Candidate { term: term + 1, votes: BTreeSet::from([self.me]) };
        Up { term } + Got { from, at, rpc: Rpc::Ask } [at > term] / Send(from, at, Rpc::Grant) => Follower { term: at, voted: Some(from) };
        Up { term } + Got { at } [at > term] => Follower { term: at, voted: None };
        Follower { term, voted } + Got { from, at, rpc: Rpc::Ask } [at == term && (voted.is_none() || self.forgetful)]
            / Send(from, at, Rpc::Grant) => Follower { voted: Some(from) };
        Candidate { term, ref votes } + Got { from, at, rpc: Rpc::Grant } [at == term && !votes.contains(&from) && votes.len() as u8 + 1 > self.n / 2]
            / Broadcast(term, Rpc::Beat) => Leader;
        Candidate { term, ref mut votes } + Got { from, at, rpc: Rpc::Grant } [at == term] / { votes.insert(from); } => stay;
        Candidate { term } + Got { at, rpc: Rpc::Beat } [at == term] => Follower { voted: Some(self.me) };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct Packet {
    to: u8,
    from: u8,
    at: u8,
    rpc: Rpc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
pub struct World {
    nodes: Vec<Role>,
    net: BTreeSet<Packet>,
    led: BTreeSet<(u8, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Timeout(u8),
    Recv(Packet),
}

pub struct Cluster(Vec<Node>);

impl Automaton for Cluster {
    type State = World;
    type Event<'e> = Act;
    type Output = ();
    type Rejection = ();
    fn initial(&self, _: &mut impl Sink<()>) -> World {
        World {
            nodes: self.0.iter().map(|n| n.initial(&mut ())).collect(),
            net: BTreeSet::new(),
            led: BTreeSet::new(),
        }
    }
    fn step(&self, w: &mut World, a: &Act, _: &mut impl Sink<()>) -> Result<(), ()> {
        let (me, e) = match *a {
            Act::Timeout(i) => (i, In::Timeout),
            Act::Recv(p) => (
                p.to,
                In::Got {
                    from: p.from,
                    at: p.at,
                    rpc: p.rpc,
                },
            ),
        };
        let net = &mut w.net; // a packet is never removed: any loss, duplication and order
        self.0[me as usize]
            .step(&mut w.nodes[me as usize], &e, &mut |o| match o {
                Out::Send(to, at, rpc) => drop(net.insert(Packet {
                    to,
                    from: me,
                    at,
                    rpc,
                })),
                Out::Broadcast(at, rpc) => net.extend(
                    (0..self.0.len() as u8)
                        .filter(|&to| to != me)
                        .map(|to| Packet {
                            to,
                            from: me,
                            at,
                            rpc,
                        }),
                ),
            })
            .map_err(drop)?;
        if let Role::Leader { term } = w.nodes[me as usize] {
            w.led.insert((term, me));
        }
        Ok(())
    }
}

fn offer(c: &Cluster, w: &World, ch: &mut Choices<Act>) {
    ch.events(
        (0..c.0.len() as u8)
            .map(Act::Timeout)
            .chain(w.net.iter().map(|&p| Act::Recv(p))),
    );
}

pub fn cluster(max_term: u8) -> Cluster {
    let node = |me| Node {
        me,
        n: 3,
        max_term,
        forgetful: false,
    };
    Cluster((0..3).map(node).collect())
}

/// No term has had two leaders.
fn safe(w: &World) -> bool {
    w.led
        .iter()
        .zip(w.led.iter().skip(1))
        .all(|(a, b)| a.0 != b.0)
}

/// The count of states, once fsm-check has proved the property.
pub fn check(cluster: Cluster) -> usize {
    Checker::with_choices(cluster, offer)
        .always(safe)
        .assert_holds()
        .states()
}

impl stateright::Model for Cluster {
    type State = World;
    type Action = Act;
    fn init_states(&self) -> Vec<World> {
        vec![self.initial(&mut ())]
    }
    fn actions(&self, w: &World, a: &mut Vec<Act>) {
        a.extend(
            (0..self.0.len() as u8)
                .map(Act::Timeout)
                .chain(w.net.iter().map(|&p| Act::Recv(p))),
        )
    }
    fn next_state(&self, w: &World, a: Act) -> Option<World> {
        let mut w = w.clone();
        self.step(&mut w, &a, &mut ()).ok().map(|()| w)
    }
    fn properties(&self) -> Vec<stateright::Property<Self>> {
        vec![stateright::Property::always("safe", |_, w| safe(w))]
    }
}

//! Raft's election alone, with a bound on terms.

use std::collections::BTreeSet;

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Id, OnReject, Verdict, Wiring};

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub enum Rpc {
    Ask,
    Grant,
    Beat,
}

automaton! {
    struct Voter { me: Id, max_term: u8 }
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Role { Up { term: u8 } contains { Follower { voted: Option<Id> }, Candidate { votes: BTreeSet<Id> }, Leader } }
    #[derive(Clone)]
    events In { Timeout, Got { from: Id, at: u8, rpc: Rpc } }
    outputs Out { Send(Id, u8, Rpc), Broadcast(u8, Rpc), Lead(u8) }
    table {
        start => Follower { term: 0, voted: None };
        Follower { term } | Candidate { term } + Timeout [term < self.max_term] / Broadcast(term + 1, Rpc::Ask)
            => Candidate { term: term + 1, votes: BTreeSet::from([self.me]) };
        Up { term } + Got { from, at, rpc: Rpc::Ask } [at > term] / Send(from, at, Rpc::Grant) => Follower { term: at, voted: Some(from) };
        Up { term } + Got { at } [at > term] => Follower { term: at, voted: None };
        Follower { term, voted } + Got { from, at, rpc: Rpc::Ask } [at == term && voted.is_none()]
            / Send(from, at, Rpc::Grant) => Follower { voted: Some(from) };
        Candidate { term, ref votes } + Got { from, at, rpc: Rpc::Grant } [at == term && !votes.contains(&from)]
            / Broadcast(term, Rpc::Beat), Lead(term) => Leader;
        Candidate { term } + Got { at, rpc: Rpc::Beat } [at == term] => Follower { voted: Some(self.me) };
    }
}

/// Whether no term has two leaders, among three nodes.
pub fn verify(max_term: u8, is_symmetric: bool) -> Verdict<(u8, Rpc)> {
    let mut wiring = Wiring::new(Channel::replaying());
    let nodes = wiring.members("node", 3, |me| Voter { me, max_term });
    let led = wiring.set("led");
    wiring.input(nodes, "timeout", In::Timeout);
    wiring.receive(nodes, |from, (at, rpc)| In::Got { from, at, rpc });
    wiring.on_reject(nodes, OnReject::Drop);
    wiring.route(nodes, move |output, io| match output {
        Out::Send(to, at, rpc) => io.send(to, (at, rpc)),
        Out::Broadcast(at, rpc) => io.broadcast(nodes, (at, rpc)),
        Out::Lead(term) => io.observe(led, (term, io.me())),
    });
    if is_symmetric {
        wiring.symmetric(nodes);
    }
    wiring.build().unwrap().checker().always(|world| {
        let led = &world[led];
        led.iter().zip(led.iter().skip(1)).all(|(a, b)| a.0 != b.0)
    })
}

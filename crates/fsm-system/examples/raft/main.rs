//! Three Raft nodes elect leaders and replicate a log, over any loss and order and through a crash.
//!
//! The argument is the number of terms (2 by default). The fault is a node that forgets its vote in
//! a crash, and so votes twice in one term. The cure is to persist the vote.

pub(crate) mod node;

use std::collections::BTreeSet;

use fsm_system::{Channel, Error, Group, Id, Monitor, OnReject, Set, System, Verdict, Wiring};
use node::{Entry, In, Out, Raft, Role, Rpc};

/// The system, with the handles that properties need.
pub(crate) struct Cluster {
    pub system: System<Rpc>,
    pub nodes: Group<Raft>,
    /// Each term, with a node that led in it.
    pub leaders: Monitor<Set<(u32, Id)>>,
    /// Each index of the log, with an entry that a node applied there.
    pub applied: Monitor<Set<(usize, Entry)>>,
}

impl Cluster {
    /// Three nodes, of which one may crash once.
    pub(crate) fn new(max_term: u32, max_log: usize, keeps_vote: bool) -> Result<Self, Error> {
        let mut wiring = Wiring::new(Channel::replaying());
        let nodes = wiring.members("node", 3, |me| {
            let nodes = (0..3).map(Id::new).collect();
            Raft {
                me,
                nodes,
                max_term,
                max_log,
            }
        });
        let (leaders, applied) = (wiring.set("leaders"), wiring.set("applied"));
        wiring.timer(nodes, "election", In::Election);
        wiring.timer(nodes, "heartbeat", In::Heartbeat);
        wiring.input(nodes, "submit", In::Submit(7));
        wiring.receive(nodes, |from, (at, body)| In::Got { from, at, body });
        wiring.on_reject(nodes, OnReject::Drop);
        wiring.route(nodes, move |output, io| match output {
            Out::Send(to, rpc) => io.send(to, rpc),
            Out::Broadcast(rpc) => io.broadcast(nodes, rpc),
            Out::AwaitLeader => io.set_timer("election"),
            Out::AwaitHeartbeat => io.set_timer("heartbeat"),
            Out::Elected(term) => {
                io.cancel_timer("election");
                io.observe(leaders, (term, io.me()));
            }
            Out::Deposed => io.cancel_timer("heartbeat"),
            Out::Apply(index, entry) => io.observe(applied, (index, entry)),
        });
        wiring.crashes(nodes, 1);
        wiring.persist(nodes, move |role| role.persisted(keeps_vote));
        wiring.on_restart(nodes, In::Restarted);
        wiring.symmetric(nodes);
        let system = wiring.build()?;
        Ok(Self {
            system,
            nodes,
            leaders,
            applied,
        })
    }

    /// Whether no term has two leaders, and no index of the log two applied entries.
    pub(crate) fn is_safe(&self) -> Verdict<Rpc> {
        let checker = self.system.checker();
        checker.always(|world| is_map(&world[self.leaders]) && is_map(&world[self.applied]))
    }
}

fn is_map<K: PartialEq, V>(pairs: &BTreeSet<(K, V)>) -> bool {
    pairs
        .iter()
        .zip(pairs.iter().skip(1))
        .all(|(a, b)| a.0 != b.0)
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terms = std::env::args().nth(1).map_or(Ok(2), |terms| terms.parse());
    let terms = terms.map_err(|_| "the argument is the number of terms")?;
    println!(
        "If votes are forgotten, safety {}\n",
        Cluster::new(terms, 1, false)?.is_safe()
    );
    let cluster = Cluster::new(terms, 1, true)?;
    println!("If they are persisted, it {}", cluster.is_safe());
    let checker = cluster.system.checker();
    let has_applied = |role: &Role| matches!(role, Role::Follower { committed: 1.., .. });
    let applies = checker.reachable(|world| cluster.nodes.iter().any(|n| has_applied(&world[n])));
    println!("\nThat a follower can apply a command {applies}");
    Ok(())
}

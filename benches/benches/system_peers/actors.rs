//! The same servers as stateright's actors, with its own clients and test of linearizability.

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;

use fsm_core::Automaton;
use stateright::actor::register::{RegisterActor, RegisterMsg};
use stateright::actor::{Actor, ActorModel, Id, Network, Out};
use stateright::semantics::LinearizabilityTester;
use stateright::semantics::register::Register;
use stateright::{Checker, Expectation, Model};

use crate::paxos::register::Message;
use crate::paxos::server::{Ledger, Peer, Send as Sent, Server};

const SERVERS: usize = 3;

fn theirs(id: fsm_system::Id) -> Id {
    Id::from(id.index())
}

fn ours(id: Id) -> fsm_system::Id {
    fsm_system::Id::new(usize::from(id) as u8)
}

#[derive(Clone)]
struct Paxos(Server);

impl Actor for Paxos {
    type Msg = RegisterMsg<u64, char, Peer>;
    type State = Ledger;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, _: &mut Out<Self>) -> Ledger {
        self.0.initial(&mut ())
    }

    fn on_msg(
        &self,
        me: Id,
        state: &mut Cow<Ledger>,
        from: Id,
        msg: Self::Msg,
        out: &mut Out<Self>,
    ) {
        // Its clients write a letter for their place, and number their write by their id.
        let letter = |client: fsm_system::Id| char::from(b'A' + (client.index() - SERVERS) as u8);
        let (message, request) = match msg {
            RegisterMsg::Put(request, _) => (Message::Put(ours(from)), request),
            RegisterMsg::Get(request) => (Message::Get, request),
            RegisterMsg::Internal(peer) => (Message::Peer(peer), 0),
            _ => return,
        };
        let mut send = |sent| match sent {
            Sent::To(to, Message::Peer(peer)) => out.send(theirs(to), RegisterMsg::Internal(peer)),
            Sent::To(to, Message::GetOk(value)) => {
                out.send(
                    theirs(to),
                    RegisterMsg::GetOk(request, value.map_or('\0', letter)),
                );
            }
            Sent::To(to, _) => out.send(theirs(to), RegisterMsg::PutOk(to.index() as u64)),
            Sent::ToPeers(peer) => {
                for to in (0..SERVERS).map(Id::from).filter(|&to| to != me) {
                    out.send(to, RegisterMsg::Internal(peer));
                }
            }
        };
        let mut ledger = Ledger::clone(state);
        if self
            .0
            .step(&mut ledger, &(ours(from), message), &mut send)
            .is_ok()
        {
            *state = Cow::Owned(ledger);
        }
    }
}

#[derive(Clone)]
struct SingleCopy;

impl Actor for SingleCopy {
    type Msg = RegisterMsg<u64, char, ()>;
    type State = char;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, _: &mut Out<Self>) -> char {
        '\0'
    }

    fn on_msg(&self, _: Id, kept: &mut Cow<char>, from: Id, msg: Self::Msg, out: &mut Out<Self>) {
        let reply = match msg {
            RegisterMsg::Get(request) => RegisterMsg::GetOk(request, **kept),
            RegisterMsg::Put(request, value) => {
                *kept = Cow::Owned(value);
                RegisterMsg::PutOk(request)
            }
            _ => return,
        };
        out.send(from, reply);
    }
}

/// The count of states, once stateright has proved every history linearizable.
fn search<A, P>(servers: Vec<A>, clients: usize, depth_first: bool) -> usize
where
    A: Actor<Msg = RegisterMsg<u64, char, P>, Timer = (), Random = (), Storage = ()>,
    A: Actor<State: Send + Sync> + Send + Sync + 'static,
    P: Clone + Debug + Ord + Hash + Send + Sync + 'static,
{
    let client = |server_count| RegisterActor::Client {
        put_count: 1,
        server_count,
    };
    let count = servers.len();
    let builder = ActorModel::new((), LinearizabilityTester::new(Register('\0')))
        .actors(servers.into_iter().map(RegisterActor::Server))
        .actors((0..clients).map(|_| client(count)))
        .init_network(Network::new_unordered_nonduplicating([]))
        .record_msg_out(RegisterMsg::record_invocations)
        .record_msg_in(RegisterMsg::record_returns)
        .property(Expectation::Always, "linearizable", |_, state| {
            state.history.serialized_history().is_some()
        })
        .checker()
        .threads(1);
    let (states, faults) = if depth_first {
        let done = builder.spawn_dfs().join();
        (done.unique_state_count(), done.discoveries().len())
    } else {
        let done = builder.spawn_bfs().join();
        (done.unique_state_count(), done.discoveries().len())
    };
    assert_eq!(faults, 0);
    states
}

pub fn paxos(clients: usize, depth_first: bool) -> usize {
    let server = |me| {
        Paxos(Server {
            me: ours(Id::from(me)),
            quorum: 2,
            is_stubborn: false,
        })
    };
    search((0..SERVERS).map(server).collect(), clients, depth_first)
}

pub fn single_copy(clients: usize, depth_first: bool) -> usize {
    search(vec![SingleCopy], clients, depth_first)
}

//! A register as its clients see it: the messages, a client, and the sequential specification.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Group, History, Id, Member, Monitor, OnReject, Wiring};

/// Each client writes its own id, so a value is an [`Id`]. `P` is what servers say to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Message<P> {
    Put(Id),
    PutOk,
    Get,
    GetOk(Option<Id>),
    Peer(P),
}

automaton! {
    /// What a register does when one operation comes at a time.
    pub struct Register;
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states Cell { Holding { value: Option<Id> } }
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub events Op { Write(Id), Read }
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub outputs Answer { Written, Value(Option<Id>) }
    table {
        start => Holding { value: None };
        Holding + Write(new) / Written => Holding { value: Some(new) };
        Holding { value } + Read / Value(value) => stay;
    }
}

automaton! {
    /// Writes at one server, and then reads at the next.
    pub struct Client { me: Id, writes_at: Id, reads_at: Id }
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states Progress { Writing, Reading, final Done }
    type Event = Answer;
    pub outputs Request { Ask(Id, Op), Answered(Answer) }
    table {
        Writing + Answer::Written / Answered(Answer::Written) => Reading;
        Reading + Answer::Value(value) / Answered(Answer::Value(value)) => Done;
        entry Writing / Ask(self.writes_at, Op::Write(self.me));
        entry Reading / Ask(self.reads_at, Op::Read);
    }
}

/// Adds `count` clients, spread over `servers`, and the history of their calls.
pub fn add_clients<S, P: fsm_system::Data>(
    wiring: &mut Wiring<Message<P>>,
    servers: Group<S>,
    count: usize,
) -> (Group<Client>, Monitor<History<Register>>) {
    let server = |id: Id| servers.at(id.index() % servers.len()).id();
    let clients = wiring.members("client", count, |me| Client {
        me,
        writes_at: server(me),
        reads_at: servers.after(server(me)).id(),
    });
    let history = wiring.history("history", Register);
    wiring.receive(clients, |_, message| match message {
        Message::PutOk => Some(Answer::Written),
        Message::GetOk(value) => Some(Answer::Value(value)),
        _ => None,
    });
    wiring.route(clients, move |request, io| match request {
        Request::Ask(server, op) => {
            io.call(history, op.clone());
            match op {
                Op::Write(value) => io.send(server, Message::Put(value)),
                Op::Read => io.send(server, Message::Get),
            }
        }
        Request::Answered(answer) => io.returned(history, answer),
    });
    wiring.on_reject(clients, OnReject::Hold);
    (clients, history)
}

/// Declares that clients who use the same servers are interchangeable.
pub fn declare_symmetry<P: fsm_system::Data>(
    wiring: &mut Wiring<Message<P>>,
    clients: Group<Client>,
    servers: usize,
) {
    for first in 0..servers {
        let alike: Vec<Member<Client>> = clients.iter().skip(first).step_by(servers).collect();
        wiring.symmetric(alike);
    }
}

//! A register that each server keeps by itself. With one server it is linearizable.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Id, Verdict, Wiring};

use crate::paxos::register::{Message, add_clients};

automaton! {
    #[derive(Clone)]
    pub struct SingleCopy;
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
    pub states Kept { Keeping { value: Option<Id> } }
    type Event = Message<()>;
    pub outputs Sent { Reply(Message<()>) }
    table {
        start => Keeping { value: None };
        Keeping + Message::Put(new) / Reply(Message::PutOk) => Keeping { value: Some(new) };
        Keeping { value } + Message::Get / Reply(Message::GetOk(value)) => stay;
    }
}

pub fn verify(servers: usize, clients: usize) -> Verdict<Message<()>> {
    let mut wiring = Wiring::new(Channel::unordered());
    let servers = wiring.members("server", servers, |_| SingleCopy);
    wiring.receive(servers, |_, message| message);
    wiring.route(servers, |Sent::Reply(message), io| io.reply(message));
    let (_, history) = add_clients(&mut wiring, servers, clients);
    let checker = wiring.build().unwrap().checker();
    checker.always(|world| world[history].is_linearizable())
}

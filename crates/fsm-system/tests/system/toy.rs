//! A sender and a receiver, for tests of one feature each.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Member, Wiring};

automaton! {
    /// Sends the numbers below `count`, one each time that it is told to.
    pub struct Sender { pub count: u8 }
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states Sending { At { next: u8 }, final Sent }
    #[derive(Clone)]
    pub events Cue { Go }
    type Output = u8;
    table {
        start => At { next: 0 };
        At { next } + Go [next + 1 == self.count] / { out.emit(next); } => Sent;
        At { next } + Go / { out.emit(next); } => At { next: next + 1 };
    }
}

automaton! {
    /// Has a row only for the number that is due.
    pub struct Receiver;
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states Receiving { Awaiting { due: u8 } }
    type Event = Option<u8>;
    table {
        start => Awaiting { due: 0 };
        Awaiting { due } + Some(number) [number == due] => Awaiting { due: due + 1 };
    }
}

pub fn got(count: u8) -> Receiving {
    Receiving::Awaiting { due: count }
}

pub fn pair(channel: Channel, count: u8) -> (Wiring<u8>, Member<Sender>, Member<Receiver>) {
    let mut wiring = Wiring::new(channel);
    let sender = wiring.member("sender", Sender { count });
    let receiver = wiring.member("receiver", Receiver);
    wiring.action(sender, "go", Cue::Go);
    wiring.route(sender, move |number, io| io.send(receiver, number));
    wiring.receive(receiver, |_, number| Some(Some(number)));
    wiring.daemon(receiver);
    (wiring, sender, receiver)
}

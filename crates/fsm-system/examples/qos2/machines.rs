//! MQTT QoS 2: the two machines as they run. They know nothing of a system.

use fsm_check::Pack;
use fsm_core::automaton;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Msg {
    Publish(u8),
    PubRec(u8),
    PubRel(u8),
    PubComp(u8),
}

automaton! {
    /// Publishes `count` messages, one at a time. `retries: None` retries for ever.
    #[derive(Clone)]
    pub struct Client { pub count: u8, pub retries: Option<u8> }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
    pub states C { InFlight { id: u8, tries: u8 } contains { AwaitRec, AwaitComp }, final Done, final GaveUp }
    #[derive(Clone, Debug)]
    pub events CIn { Got(Msg), Timeout }
    #[derive(Clone, Debug, PartialEq)]
    pub outputs COut { Send(Msg), Arm, Disarm }
    table {
        start => AwaitRec { id: 0, tries: 0 };
        AwaitRec { id }  + Got(Msg::PubRec(n))  [n == id] => AwaitComp { tries: 0 };
        AwaitComp { id } + Got(Msg::PubComp(n)) [n == id && id + 1 == self.count] => Done;
        AwaitComp { id } + Got(Msg::PubComp(n)) [n == id] => AwaitRec { id: id + 1, tries: 0 };
        InFlight { tries }  + Timeout [Some(tries) == self.retries] => GaveUp;
        AwaitRec { tries }  + Timeout => AwaitRec { tries: tries + self.retries.is_some() as u8 };
        AwaitComp { tries } + Timeout => AwaitComp { tries: tries + self.retries.is_some() as u8 };
        InFlight + Got => ignore;
        entry AwaitRec { id } / Send(Msg::Publish(id)), Arm;
        entry AwaitComp { id } / Send(Msg::PubRel(id)), Arm;
        exit InFlight / Disarm;
    }
}

automaton! {
    #[derive(Clone)]
    pub struct Server;
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
    pub states S { Ready, Holding { id: u8 } }
    type Event = Msg;
    #[derive(Clone, Debug, PartialEq)]
    pub outputs SOut { Send(Msg), Deliver(u8) }
    table {
        Holding { id } + Msg::Publish(n) [n == id] / Send(Msg::PubRec(n)) => stay;
        Ready | Holding + Msg::Publish(n) / Deliver(n), Send(Msg::PubRec(n)) => Holding { id: n };
        Holding { id } + Msg::PubRel(n) [n == id] / Send(Msg::PubComp(n)) => Ready;
        Ready | Holding + Msg::PubRel(n) / Send(Msg::PubComp(n)) => stay;
    }
}

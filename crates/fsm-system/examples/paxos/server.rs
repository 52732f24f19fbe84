//! A server of single-decree Paxos. It is proposer, acceptor and learner, and proposes once.

use std::collections::{BTreeMap, BTreeSet};

use fsm_check::Pack;
use fsm_core::{Automaton, Sink};
use fsm_system::Id;

use super::register::Message;

/// A round, and the server that began it.
pub type Ballot = (u8, Id);

/// A value, with the ballot in which it was accepted.
pub type Vote = (Ballot, Id);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Peer {
    Prepare(Ballot),
    Promise(Ballot, Option<Vote>),
    Accept(Vote),
    Accepted(Ballot),
    Decided(Vote),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
pub struct Ledger {
    ballot: Ballot,
    vote: Option<Vote>,
    is_decided: bool,
    proposal: Option<Id>,
    promises: BTreeMap<Id, Option<Vote>>,
    acceptors: BTreeSet<Id>,
}

pub enum Send {
    To(Id, Message<Peer>),
    ToPeers(Peer),
}

#[derive(Clone)]
pub struct Server {
    pub me: Id,
    pub quorum: usize,
    /// The planted fault: it proposes its own value, though a promise tells of an earlier vote.
    pub is_stubborn: bool,
}

impl Automaton for Server {
    type State = Ledger;
    type Event<'e> = (Id, Message<Peer>);
    type Output = Send;
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<Send>) -> Ledger {
        Ledger {
            ballot: (0, Id::new(0)),
            vote: None,
            is_decided: false,
            proposal: None,
            promises: BTreeMap::new(),
            acceptors: BTreeSet::new(),
        }
    }

    fn step(
        &self,
        own: &mut Ledger,
        &(from, message): &(Id, Message<Peer>),
        out: &mut impl Sink<Send>,
    ) -> Result<(), ()> {
        let reply = |peer| Send::To(from, Message::Peer(peer));
        match message {
            Message::Get if own.is_decided => {
                out.emit(Send::To(from, Message::GetOk(own.vote.map(|vote| vote.1))));
            }
            _ if own.is_decided => return Err(()),
            Message::Put(value) if own.proposal.is_none() => {
                (own.ballot, own.proposal) = ((own.ballot.0 + 1, self.me), Some(value));
                own.promises.insert(self.me, own.vote);
                out.emit(Send::ToPeers(Peer::Prepare(own.ballot)));
            }
            Message::Peer(Peer::Prepare(ballot)) if ballot > own.ballot => {
                own.ballot = ballot;
                out.emit(reply(Peer::Promise(ballot, own.vote)));
            }
            Message::Peer(Peer::Promise(ballot, vote)) if ballot == own.ballot => {
                own.promises.insert(from, vote);
                if own.promises.len() == self.quorum {
                    let latest = own.promises.values().flatten().max();
                    let inherited = latest.filter(|_| !self.is_stubborn).map(|vote| vote.1);
                    own.proposal = inherited.or(own.proposal);
                    own.vote = own.proposal.map(|value| (ballot, value));
                    own.acceptors.insert(self.me);
                    if let Some(vote) = own.vote {
                        out.emit(Send::ToPeers(Peer::Accept(vote)));
                    }
                }
            }
            Message::Peer(Peer::Accept(vote)) if vote.0 >= own.ballot => {
                (own.ballot, own.vote) = (vote.0, Some(vote));
                out.emit(reply(Peer::Accepted(own.ballot)));
            }
            Message::Peer(Peer::Accepted(ballot)) if ballot == own.ballot => {
                own.acceptors.insert(from);
                if let Some(value) = own.proposal.filter(|_| own.acceptors.len() == self.quorum) {
                    own.is_decided = true;
                    out.emit(Send::ToPeers(Peer::Decided((ballot, value))));
                    out.emit(Send::To(value, Message::PutOk));
                }
            }
            Message::Peer(Peer::Decided(vote)) => {
                (own.ballot, own.vote, own.is_decided) = (vote.0, Some(vote), true);
            }
            _ => return Err(()),
        }
        Ok(())
    }
}

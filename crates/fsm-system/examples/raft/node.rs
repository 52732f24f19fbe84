//! One node of Raft: leader election and log replication.
//!
//! A leader sends each follower all entries past those that it has acknowledged in this term, so
//! the entry before them is known to match.

use std::collections::{BTreeMap, BTreeSet};

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::Id;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack, Serialize, Deserialize)]
pub struct Entry {
    pub term: u32,
    pub command: u8,
}

/// A message: the sender's term, and what it says.
pub type Rpc = (u32, Body);

#[derive(Clone, Debug, PartialEq, Pack, Serialize, Deserialize)]
pub enum Body {
    /// With the [`currency`] of the candidate's log.
    RequestVote((u32, usize)),
    Vote,
    Append {
        first: usize,
        entries: Vec<Entry>,
        commit: usize,
    },
    Stored(usize),
}

automaton! {
    /// The limits on terms and on the log keep a proof finite; a real run can set them to the most.
    pub struct Raft { pub me: Id, pub nodes: Vec<Id>, pub max_term: u32, pub max_log: usize }

    #[derive(Clone, Debug, PartialEq, Pack, Serialize, Deserialize)]
    pub states Role {
        Up { term: u32, voted: Option<Id>, log: Vec<Entry>, committed: usize } contains {
            Follower,
            Candidate { votes: BTreeSet<Id> },
            Leader { matched: BTreeMap<Id, usize> },
        }
    }

    #[derive(Clone, Debug)]
    pub events In { Election, Heartbeat, Submit(u8), Restarted, Got { from: Id, at: u32, body: Body } }

    #[derive(Clone, Debug, PartialEq)]
    pub outputs Out { Send(Id, Rpc), Broadcast(Rpc), AwaitLeader, AwaitHeartbeat, Elected(u32), Deposed, Apply(usize, Entry) }

    table {
        start => Follower { term: 0, voted: None, log: Vec::new(), committed: 0 };

        #[label(event = "election timeout", guard = "a term is left", action = "ask all for votes")]
        Follower { term, ref log } | Candidate { term, ref log } + Election [term < self.max_term]
            / Broadcast((term + 1, Body::RequestVote(currency(log))))
            => Candidate { term: term + 1, voted: Some(self.me), votes: BTreeSet::from([self.me]) };

        Follower | Candidate + Election | Restarted / AwaitLeader => stay;

        #[label(event = "vote request", guard = "free to vote, and its log is as current", action = "vote")]
        Up { term, voted, ref log } + Got { from, at, body: Body::RequestVote(theirs) }
            [(at > term || at == term && voted.is_none_or(|v| v == from)) && theirs >= currency(log)]
            / Send(from, (at, Body::Vote))
            => Follower { term: at, voted: Some(from) };

        #[label(event = "append", guard = "not stale", action = "store, acknowledge, apply")]
        Up { term, voted, ref log, committed } + Got { from, at, body: Body::Append { first, ref entries, commit } }
            [at >= term && first <= log.len()]
            / {
                let (merged, end) = (merge(log, first, entries), first + entries.len());
                let known = committed.max(commit.min(end));
                out.emit(Out::Send(from, (at, Body::Stored(end))));
                (committed..known).for_each(|index| out.emit(Out::Apply(index, merged[index])));
            }
            => Follower { term: at, voted: voted.filter(|_| at == term), log: merged, committed: known };

        #[label(event = "any message", guard = "of a later term")]
        Up { term } + Got { at } [at > term] => Follower { term: at, voted: None };

        #[label(event = "vote", guard = "it makes a majority")]
        Candidate { term, ref votes } + Got { from, at, body: Body::Vote }
            [at == term && !votes.contains(&from) && self.is_majority(votes.len() + 1)]
            => Leader { matched: self.peers().map(|peer| (peer, 0)).collect() };

        #[label(event = "vote", guard = "of this term", action = "count it")]
        Candidate { term, ref mut votes } + Got { from, at, body: Body::Vote } [at == term]
            / { votes.insert(from); } => stay;

        #[label(event = "command", guard = "room in the log", action = "append it")]
        Leader { term, ref mut log } + Submit(command) [log.len() < self.max_log]
            / { log.push(Entry { term, command }); } => stay;

        #[label(event = "heartbeat", action = "send entries")]
        Leader { term, ref log, committed, ref matched } + Heartbeat
            / { appends(term, log, committed, matched).for_each(|send| out.emit(send)); }, AwaitHeartbeat
            => stay;

        #[label(event = "acknowledgement", guard = "of more entries", action = "commit what a majority has")]
        Leader { term, ref log, ref mut committed, ref mut matched } + Got { from, at, body: Body::Stored(end) }
            [at == term && end <= log.len() && matched.get(&from).is_some_and(|&known| end > known)]
            / {
                matched.insert(from, end);
                let holders = 1 + matched.values().filter(|&&known| known >= end).count();
                if self.is_majority(holders) && log[end - 1].term == term {
                    (*committed..end).for_each(|index| out.emit(Out::Apply(index, log[index])));
                    *committed = end.max(*committed);
                }
            } => stay;

        entry Follower / AwaitLeader;
        entry Candidate / AwaitLeader;
        entry Leader { term } / Elected(term), AwaitHeartbeat;
        exit Leader / Deposed;
    }
}

impl Raft {
    fn is_majority(&self, count: usize) -> bool {
        2 * count > self.nodes.len()
    }

    fn peers(&self) -> impl Iterator<Item = Id> {
        self.nodes.iter().copied().filter(|&node| node != self.me)
    }
}

impl Role {
    /// What is on the disk. The planted fault is a node that does not write its vote there.
    pub fn persisted(&self, keeps_vote: bool) -> Self {
        let (Self::Follower {
            term, voted, log, ..
        }
        | Self::Candidate {
            term, voted, log, ..
        }
        | Self::Leader {
            term, voted, log, ..
        }) = self;
        Self::Follower {
            term: *term,
            voted: voted.filter(|_| keeps_vote),
            log: log.clone(),
            committed: 0,
        }
    }
}

/// The last entry's term and the length: of two logs, the greater is the more current.
fn currency(log: &[Entry]) -> (u32, usize) {
    (log.last().map_or(0, |entry| entry.term), log.len())
}

/// `log` with `entries` from the index `first` on. A late message must not shorten it.
fn merge(log: &[Entry], first: usize, entries: &[Entry]) -> Vec<Entry> {
    match log[first..].starts_with(entries) {
        true => log.to_vec(),
        false => [&log[..first], entries].concat(),
    }
}

fn appends(
    term: u32,
    log: &[Entry],
    commit: usize,
    matched: &BTreeMap<Id, usize>,
) -> impl Iterator<Item = Out> {
    matched.iter().map(move |(&peer, &first)| {
        let entries = log[first..].to_vec();
        Out::Send(
            peer,
            (
                term,
                Body::Append {
                    first,
                    entries,
                    commit,
                },
            ),
        )
    })
}

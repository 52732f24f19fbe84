//! A system as an ordinary automaton: records, random runs, journals, and one member alone.

use fsm_core::journal::{JsonJournal, TextJournal};
use fsm_core::{Automaton, Runner};
use fsm_system::{Channel, Command, Effect, Id, Input, Loss, Record, Refusal, System};

use crate::raft::Cluster;
use crate::raft::node::{Body, Rpc};
use crate::toy::{got, pair};

fn raft(max_term: u32) -> System<Rpc> {
    Cluster::new(max_term, 2, true).unwrap().system
}

fn run(system: &System<Rpc>, seed: u64) -> Vec<Record<Rpc>> {
    system.random_run(seed).take(60).collect()
}

#[test]
fn a_random_run_depends_on_its_seed_alone() {
    let texts = |system, seed| Vec::from_iter(run(system, seed).iter().map(Record::to_string));
    let (fresh, used) = (raft(3), raft(3));
    assert_ne!(texts(&used, 1), texts(&used, 2));
    assert_eq!(texts(&used, 7), texts(&fresh, 7));
}

#[test]
fn a_random_run_follows_the_odds() {
    let (wiring, _, receiver) = pair(Channel::ordered().loss(0.25), 1);
    let system = wiring.build().unwrap();
    let arrives = |&seed: &u64| system.random_run(seed).last().unwrap().world()[receiver] == got(1);
    assert!((700..800).contains(&(0..1000).filter(arrives).count()));
}

#[test]
fn a_journal_replays_and_shows_a_change() {
    let system = raft(3);
    let journals = (JsonJournal::new(Vec::new()), TextJournal::new(Vec::new()));
    let mut runner = Runner::new(&system, &mut ()).with_observer(journals);
    let events = run(&system, 3)
        .into_iter()
        .filter_map(|r| r.event().cloned());
    runner.run(events, &mut ()).unwrap();
    let (json, text) = runner.into_observer();
    let (json, text) = (json.finish().unwrap(), text.finish().unwrap());
    assert!(text.starts_with(b"start: {node0: Follower { term: 0, "));
    assert_eq!(raft(3).replay(&json[..]).unwrap(), None);
    assert!(raft(1).replay(&json[..]).unwrap().is_some());
    assert!(system.replay(&b"no journal"[..]).is_err());
}

#[test]
fn a_journal_of_format_1_opens() {
    let system = pair(Channel::ordered(), 2).0.build().unwrap();
    let journal = include_bytes!("system-format-1.jsonl");
    assert_eq!(system.replay(&journal[..]).unwrap(), None);
    let other = pair(Channel::ordered(), 3).0.build().unwrap();
    assert_eq!(other.replay(&journal[..]).unwrap().unwrap().step(), 3);
}

#[test]
fn a_record_tells_what_a_full_channel_lost() {
    let system = pair(Channel::ordered().capacity(1), 2).0.build().unwrap();
    let go = system.events(system.start().world()).remove(0);
    let first = system.record(system.start().world(), &go).unwrap();
    let second = system.record(first.world(), &go).unwrap();
    let (from, to, message) = (Id::new(0), Id::new(1), 1);
    let lost = Effect::Lost {
        from,
        to,
        message,
        cause: Loss::Full,
    };
    assert_eq!(
        second.effects()[2..],
        [Effect::Sent { from, to, message }, lost]
    );
}

#[test]
fn a_long_state_is_shown_by_the_fields_that_changed() {
    let system = raft(1);
    let start = system.start();
    let timeout = system
        .record(start.world(), &system.events(start.world())[0])
        .unwrap();
    assert_eq!(
        timeout.to_string(),
        "\
node0 times out: election
  node0 becomes Candidate { term: 1, voted: Some(node0), votes: {node0}, .. }
  node0 sends (1, RequestVote((0, 0))) to node1 and node2
  node0 sets the timer election"
    );
}

#[test]
fn a_node_runs_alone_with_its_wiring() {
    let cluster = Cluster::new(1, 0, true).unwrap();
    let (node, mut commands) = (cluster.system.node(cluster.nodes.at(1)), Vec::new());
    let mut state = node.initial(&mut ());
    let (from, message) = (Id::new(2), (1, Body::RequestVote((0, 0))));
    node.step(&mut state, &Input::Message { from, message }, &mut commands)
        .unwrap();
    let vote = Command::Send {
        to: from,
        message: (1, Body::Vote),
    };
    assert_eq!(commands, [vote, Command::SetTimer("election".into())]);
    let unknown = Input::Timeout("none".into());
    assert_eq!(
        node.step(&mut state, &unknown, &mut ()),
        Err(Refusal::Unwired)
    );
}

//! Real runs in one process, over queues and over sockets that the tests bind.

use std::fs::File;
use std::net::UdpSocket;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_core::journal::replay;
use fsm_run::Journal;
use fsm_system::run::{Deployment, InputError};
use fsm_system::{Channel, Group, Id, Member, OnReject, System, Wiring};
use serde::{Deserialize, Serialize};

const PATIENCE: Duration = Duration::from_secs(60);
const SOON: Duration = Duration::from_millis(2);
const UDP: Channel = Channel::unordered().lossy().duplicating();

/// A number, or what JSON cannot carry.
type Message = Option<Option<u8>>;

automaton! {
    struct Door;
    #[derive(Clone, Debug, PartialEq, Pack, Serialize, Deserialize)]
    states Leaf { Shut, Open, final Gone }
    #[derive(Clone)]
    events Cue { Got(Message), Say(Message), Toggle, Arm, Disarm, Rang, Leave, Astray }
    outputs Out { Send(Message), Note(u8), Set, Cancel, Lose }
    table {
        Shut | Open + Say(message) / Send(message) => stay;
        Shut | Open + Got(Some(Some(n))) [n < 10] / Note(n) => stay;
        Open + Got(Some(Some(n))) / Note(n) => stay;
        Shut + Toggle => Open;
        Shut + Arm / Set => stay;
        Shut + Disarm / Cancel => stay;
        Open + Rang / Note(99) => stay;
        Open + Leave => Gone;
        Shut + Astray / Lose => stay;
    }
}

struct Pair {
    system: System<Message>,
    a: Member<Door>,
    b: Member<Door>,
}

fn pair(channel: Channel, more: impl FnOnce(&mut Wiring<Message>, Group<Door>)) -> Pair {
    let mut wiring = Wiring::new(channel);
    let doors = wiring.members("door", 2, |_| Door);
    let notes = wiring.log("notes");
    for n in [1, 2, 11] {
        wiring.input(doors, format!("say {n}"), Cue::Say(Some(Some(n))));
    }
    wiring.input(doors, "say nothing", Cue::Say(None));
    wiring.input(doors, "garble", Cue::Say(Some(None)));
    wiring.input(doors, "open", Cue::Toggle);
    wiring.input(doors, "arm", Cue::Arm);
    wiring.input(doors, "disarm", Cue::Disarm);
    wiring.input(doors, "astray", Cue::Astray);
    wiring.timer(doors, "bell", Cue::Rang);
    wiring.receive(doors, |_, message| Cue::Got(message));
    wiring.route(doors, move |output, io| match output {
        Out::Send(message) => io.send(doors.after(io.me()), message),
        Out::Note(n) => io.observe(notes, n),
        Out::Set => io.set_timer("bell"),
        Out::Cancel => io.cancel_timer("bell"),
        Out::Lose => io.send(Id::new(9), None),
    });
    more(&mut wiring, doors);
    let (system, a, b) = (wiring.build().unwrap(), doors.at(0), doors.at(1));
    Pair { system, a, b }
}

/// The notes and the faults of a run.
struct Heard(Receiver<String>);

impl Heard {
    #[track_caller]
    fn expect(&self, lines: &[&str]) {
        for line in lines {
            assert_eq!(self.0.recv_timeout(PATIENCE).unwrap(), *line);
        }
    }
}

fn deploy(pair: &Pair) -> (Deployment<Message>, Heard) {
    let (notes, heard) = channel();
    let faults = notes.clone();
    let deployment = (pair.system.deployment().timer("bell", SOON))
        .on_observation(move |seen| _ = notes.send(format!("{:?}", seen.value())))
        .on_fault(move |fault| _ = faults.send(fault.to_string()));
    (deployment, Heard(heard))
}

#[track_caller]
fn wait_for(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(SOON);
    }
}

fn refusal<T>(result: Result<T, impl ToString>) -> String {
    result.err().expect("it must be refused").to_string()
}

#[test]
fn a_held_message_holds_back_those_behind_it_only_in_an_ordered_channel() {
    for (channel, early, late) in [
        (Channel::ordered(), &["1"][..], &["11", "2"][..]),
        (Channel::unordered(), &["1", "2"], &["11"]),
    ] {
        let pair = pair(channel, |w, doors| w.on_reject(doors, OnReject::Hold));
        let (deployment, heard) = deploy(&pair);
        let network = deployment.in_process().unwrap();
        let a = network.start(pair.a).unwrap();
        for input in ["say 1", "say 11", "say 2"] {
            a.input(input).unwrap();
        }
        let b = network.start(pair.b).unwrap();
        heard.expect(early);
        b.input("open").unwrap();
        heard.expect(late);
        assert_eq!(network.counts().delivered, 3);
    }
}

#[test]
fn a_held_timeout_comes_later_unless_it_is_cancelled() {
    let pair = pair(UDP, |w, doors| w.on_reject(doors, OnReject::Hold));
    let (deployment, heard) = deploy(&pair);
    let deployment = deployment.timer("bell", Duration::ZERO);
    let network = deployment.in_process().unwrap();
    let [a, b] = [pair.a, pair.b].map(|door| network.start(door).unwrap());
    for input in ["arm", "open"] {
        a.input(input).unwrap();
    }
    heard.expect(&["99"]);
    for input in ["arm", "disarm", "open", "say 1"] {
        b.input(input).unwrap();
    }
    heard.expect(&["1"]);
}

#[test]
fn an_action_happens_by_itself_and_an_input_is_answered() {
    let pair = pair(UDP, |w, doors| w.action(doors, "leave", Cue::Leave));
    let deployment = deploy(&pair).0.action_delay("leave", SOON);
    let a = deployment.in_process().unwrap().start(pair.a).unwrap();
    assert_eq!(a.input("leave"), Err(InputError::Rejected));
    assert_eq!(a.input("fly"), Err(InputError::Unknown("fly".into())));
    assert_eq!(a.state(), Ok(Leaf::Shut));
    a.input("open").unwrap();
    assert_eq!(a.join().unwrap(), Leaf::Gone);
}

#[test]
fn faults_are_told_and_the_run_goes_on() {
    let pair = pair(Channel::ordered().capacity(2), |_, _| {});
    let (deployment, heard) = deploy(&pair);
    let network = deployment.lose(1.0).in_process().unwrap();
    let a = network.start(pair.a).unwrap();
    for input in ["astray", "say 11", "say 1", "say 2"] {
        a.input(input).unwrap();
    }
    let _b = network.start(pair.b).unwrap();
    let [first, second] = [pair.a, pair.b].map(|door| pair.system.name(door));
    heard.expect(&[
        &format!("{first} sends to #9, which is no member"),
        &format!("{second} rejects Some(Some(11)) from {first} in the state Shut"),
        "1",
    ]);
    let counts = network.counts();
    assert_eq!((counts.sent, counts.faults), (3, 2));
    assert_eq!((counts.overflowed, counts.lost), (1, 0));
}

#[test]
fn a_restart_is_a_crash_only_where_the_wiring_has_crashes() {
    for crashes in [false, true] {
        let pair = pair(UDP, |wiring, doors| {
            wiring.on_reject(doors, OnReject::Drop);
            if crashes {
                wiring.crashes(doors, 1);
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("door");
        let deployment = deploy(&pair).0.timer("bell", 10 * PATIENCE);
        let network = deployment.in_process().unwrap();
        let journal = || Journal::open(&path).unwrap().without_sync();
        let a = network.start_with_journal(pair.a, journal()).unwrap();
        for input in ["arm", "say nothing", "garble", "open"] {
            a.input(input).unwrap();
        }
        assert_eq!(a.stop().unwrap(), Leaf::Open);

        // With no duration left, a timer that outlived the stop fires at once.
        let (deployment, heard) = deploy(&pair);
        let deployment = deployment.timer("bell", Duration::ZERO);
        let network = deployment.in_process().unwrap();
        let a = network.start_with_journal(pair.a, journal()).unwrap();
        let state = a.state().unwrap();
        assert_eq!(state, if crashes { Leaf::Shut } else { Leaf::Open });
        drop(a);
        let rings = heard.0.try_iter().count();
        assert_eq!((rings, network.counts().sent), (usize::from(!crashes), 0));
        let replay = replay(&pair.system.node(pair.a), File::open(&path).unwrap()).unwrap();
        assert_eq!(replay.difference(), None);
        assert_eq!(replay.snapshot().steps(), if crashes { 6 } else { 5 });
    }
}

#[test]
fn the_stored_journal_of_a_member_replays_and_resumes() {
    let pair = pair(UDP, |wiring, doors| {
        wiring.crashes(doors, 1);
        wiring.persist(doors, Leaf::clone);
    });
    let stored = std::fs::read("tests/system/node-format-1.jsonl").unwrap();
    let replay = replay(&pair.system.node(pair.a), &stored[..]).unwrap();
    assert_eq!((replay.difference(), replay.snapshot().steps()), (None, 4));
    let journal = Journal::new(&stored[..], std::io::sink()).unwrap();
    let network = deploy(&pair).0.in_process().unwrap();
    let a = network.start_with_journal(pair.a, journal).unwrap();
    assert_eq!(a.stop().unwrap(), Leaf::Open);
    assert_eq!(network.counts(), Default::default());
}

#[test]
fn a_bad_datagram_is_counted_and_dropped() {
    let pair = pair(UDP, |_, _| {});
    let [here, peer, stranger] = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [to, from] = [&here, &peer].map(|socket| socket.local_addr().unwrap());
    let (deployment, heard) = deploy(&pair);
    let network = (deployment.over_udp(here, [(pair.a, to), (pair.b, from)])).unwrap();
    let a = network.start(pair.a).unwrap();
    assert!(refusal(network.start(pair.b)).contains("but the socket is bound to"));

    let good = r#"{"format":1,"from":1,"to":0,"message":2}"#;
    let bad = [
        Vec::new(),
        vec![0xff; 3000],
        good[..20].into(),
        good.replace("\"format\":1", "\"format\":2").into(),
        good.replace("\"from\":1", "\"from\":0").into(),
        good.replace("\"from\":1", "\"from\":77").into(),
        good.replace("\"to\":0", "\"to\":1").into(),
        good.replace("\"to\":0", "\"to\":77").into(),
        good.replace(":2}", ":256}").into(),
        good.replace("2}", &"[".repeat(3000)).into(),
    ];
    for datagram in &bad {
        peer.send_to(datagram, to).unwrap();
    }
    stranger.send_to(good.as_bytes(), to).unwrap();
    wait_for(|| network.counts().bad_datagrams == bad.len() as u64 + 1);
    peer.send_to(good.as_bytes(), to).unwrap();
    heard.expect(&["2"]);
    assert_eq!(network.counts().delivered, 1);

    a.input("garble").unwrap();
    let fault = heard.0.try_recv().unwrap();
    assert!(fault.ends_with("Some(None) would not read back from JSON"));
    a.input("say 1").unwrap();
    let mut buffer = [0; 100];
    peer.set_read_timeout(Some(PATIENCE)).unwrap();
    let len = peer.recv(&mut buffer).unwrap();
    assert_eq!(
        &buffer[..len],
        br#"{"format":1,"from":0,"to":1,"message":1}"#
    );
}

#[test]
fn wrong_settings_are_refused() {
    let socket = || UdpSocket::bind("127.0.0.1:0").unwrap();
    let over_udp = |pair: &Pair, trusts, members: &[Member<Door>]| {
        let (socket, deployment) = (socket(), deploy(pair).0);
        let at = socket.local_addr().unwrap();
        let deployment = if trusts {
            deployment.trust_network()
        } else {
            deployment
        };
        deployment.over_udp(socket, members.iter().map(|&door| (door, at)))
    };
    for channel in [
        Channel::ordered().lossy().duplicating(),
        Channel::unordered().lossy(),
    ] {
        let pair = pair(channel, |_, _| {});
        let both = [pair.a, pair.b];
        assert!(refusal(over_udp(&pair, false, &both)).contains("but UDP reorders"));
        over_udp(&pair, true, &both).unwrap();
    }
    let direct = pair(Channel::direct(), |_, _| {});
    assert!(refusal(deploy(&direct).0.in_process()).contains("cannot share a step"));

    let pair = pair(UDP, |_, _| {});
    assert!(refusal(over_udp(&pair, false, &[pair.a])).ends_with("has no address"));
    let twice = [pair.a, pair.a, pair.b];
    assert!(refusal(over_udp(&pair, false, &twice)).ends_with("has several addresses"));
    let plain = || pair.system.deployment();
    for (deployment, text) in [
        (
            plain().timer("bel", SOON),
            "no member has a timer named \"bel\"",
        ),
        (
            plain().action_delay("open", SOON),
            "no member has an action",
        ),
        (
            plain().random_timer("bell", PATIENCE..=SOON),
            "end before they start",
        ),
        (plain().lose(f64::NAN), "must be from 0 to 1"),
    ] {
        assert!(refusal(deployment.in_process()).contains(text), "{text}");
    }
    assert!(refusal(plain().in_process().unwrap().start(pair.a)).ends_with("has no duration"));
    let network = deploy(&pair).0.in_process().unwrap();
    let first = network.start(pair.a).unwrap();
    assert!(refusal(network.start(pair.a)).ends_with("runs already"));
    drop(first);
}

#[test]
fn a_member_that_has_run_starts_again_only_from_its_journal() {
    let pair = pair(UDP, |wiring, doors| {
        wiring.crashes(doors, 1);
        wiring.persist(doors, Leaf::clone);
    });
    let folder = tempfile::tempdir().unwrap();
    let journal = |name| Journal::open(folder.path().join(name)).unwrap();
    let network = deploy(&pair).0.in_process().unwrap();
    let a = network.start_with_journal(pair.a, journal("own")).unwrap();
    a.input("open").unwrap();
    a.stop().unwrap();
    let blank = network.start_with_journal(pair.a, journal("blank"));
    for afresh in [blank, network.start(pair.a)] {
        assert!(refusal(afresh).contains("would forget"));
    }
    let a = network.start_with_journal(pair.a, journal("own")).unwrap();
    assert_eq!(a.state(), Ok(Leaf::Open));
}

//! Three Raft processes on loopback. Each is this test's own binary.
//!
//! The test binds the sockets and hands each to its child as standard input, so a port stays the
//! test's own while its process is dead.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use std::{env, thread};

use fsm_core::journal::replay;
use fsm_run::Journal;

use crate::raft::Cluster;
use crate::raft::node::Role;

/// For a child: its place, the three addresses and its journal.
const ROLE: &str = "FSM_SYSTEM_RAFT_CHILD";
const NAME: &str = "processes::three_raft_processes_elect_a_leader_through_loss_and_a_kill";
const PATIENCE: Duration = Duration::from_secs(120);

/// The table and the wiring that the example proves, without the bounds that keep a proof finite.
fn cluster() -> Cluster {
    Cluster::new(u32::MAX, 2, true).unwrap()
}

/// Past the test harness, which would hold the line back. It fails once the parent is gone.
fn say(line: &str) {
    (io::stdout().write_all(format!("\n> {line}\n").as_bytes())).unwrap();
}

fn be_the_child(role: &str) {
    let words: Vec<_> = role.splitn(5, ' ').collect();
    let addresses = words[1..4]
        .iter()
        .map(|at| at.parse::<SocketAddr>().unwrap());
    let socket = UdpSocket::from(io::stdin().as_fd().try_clone_to_owned().unwrap());
    let (cluster, ms) = (cluster(), Duration::from_millis);
    let (leaders, applied) = (cluster.leaders, cluster.applied);
    let network = (cluster.system.deployment())
        .random_timer("election", ms(150)..=ms(400))
        .timer("heartbeat", ms(20))
        .lose(0.2)
        .on_observation(move |seen| match (seen.get(leaders), seen.get(applied)) {
            (Some((term, _)), _) => say(&format!("leads {term} 0")),
            (_, Some((index, entry))) => say(&format!("applies {index} {}", entry.term)),
            _ => unreachable!("there are two monitors"),
        })
        .over_udp(socket, cluster.nodes.iter().zip(addresses))
        .unwrap();
    let journal = Journal::open(words[4]).unwrap().without_sync();
    let me = cluster.nodes.at(words[0].parse().unwrap());
    let node = network.start_with_journal(me, journal).unwrap();
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        // One command a term, as a leader commits only through an entry of its own term.
        if let Role::Leader { term, log, .. } = node.state().unwrap()
            && log.last().is_none_or(|entry| entry.term < term)
        {
            _ = node.input("submit");
        }
        let counts = network.counts();
        assert_eq!(counts.faults, 0);
        say(&format!("counts {} {}", counts.lost, counts.bad_datagrams));
        thread::sleep(ms(20));
    }
}

/// Who said it, the verb, and two numbers.
type Report = (usize, String, u64, u64);

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn spawn(place: usize, sockets: &[UdpSocket], folder: &Path, reports: Sender<Report>) -> Process {
    let [a, b, c] = [0, 1, 2].map(|place| sockets[place].local_addr().unwrap());
    let journal = folder.join(place.to_string());
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--exact", NAME])
        .env(ROLE, format!("{place} {a} {b} {c} {}", journal.display()))
        .stdin(OwnedFd::from(sockets[place].try_clone().unwrap()))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    thread::spawn(move || {
        for line in lines.map_while(Result::ok) {
            if let [">", verb, x, y] = line.split(' ').collect::<Vec<_>>()[..] {
                _ = reports.send((place, verb.into(), x.parse().unwrap(), y.parse().unwrap()));
            }
        }
    });
    Process(child)
}

/// Holds all reports to the properties of the proof.
struct Judge {
    reports: Receiver<Report>,
    deadline: Instant,
    leaders: BTreeMap<u64, usize>,
    applied: BTreeMap<u64, u64>,
}

impl Judge {
    fn until(&mut self, mut is_it: impl FnMut(usize, &str, u64, u64) -> bool) -> Report {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let (place, verb, x, y) = self.reports.recv_timeout(left).expect("no progress");
            assert!(!left.is_zero(), "no progress");
            match &*verb {
                "leads" => assert_eq!(*self.leaders.entry(x).or_insert(place), place),
                "applies" => assert_eq!(*self.applied.entry(x).or_insert(y), y),
                _ => {}
            }
            if is_it(place, &verb, x, y) {
                return (place, verb, x, y);
            }
        }
    }
}

#[test]
fn three_raft_processes_elect_a_leader_through_loss_and_a_kill() {
    if let Ok(role) = env::var(ROLE) {
        return be_the_child(&role);
    }
    let folder = tempfile::tempdir().unwrap();
    let sockets = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let (sender, reports) = channel();
    let start = |place| Some(spawn(place, &sockets, folder.path(), sender.clone()));
    let mut processes = [0, 1, 2].map(start);
    let mut judge = Judge {
        reports,
        deadline: Instant::now() + PATIENCE,
        leaders: BTreeMap::new(),
        applied: BTreeMap::new(),
    };

    let (victim, _, term, _) = judge.until(|_, verb, _, _| verb == "leads");
    processes[victim] = None;
    judge.until(|place, verb, later, _| verb == "leads" && place != victim && later > term);

    let address = sockets[victim].local_addr().unwrap();
    (sockets[(victim + 1) % 3].send_to(b"no message", address)).unwrap();
    processes[victim] = start(victim);
    judge.until(|place, verb, _, bad| (place, verb, bad) == (victim, "counts", 1));
    judge.until(|_, verb, lost, _| verb == "counts" && lost > 0);
    // The restarted node has rejoined once it follows a later leader, or leads again.
    let path = |place: usize| folder.path().join(place.to_string());
    let has_rejoined = || {
        let journal = std::fs::read_to_string(path(victim)).unwrap();
        let mut later = journal
            .lines()
            .skip_while(|line| !line.contains("\"Restart\""));
        later.any(|line| line.contains("\"Stored\""))
    };
    judge.until(|place, _, _, _| place == victim && has_rejoined());
    drop(processes);

    let replayed = |cluster: &Cluster, place| {
        let node = cluster.system.node(cluster.nodes.at(place));
        replay(&node, File::open(path(place)).unwrap()).unwrap()
    };
    let (proved, idle) = (cluster(), Cluster::new(0, 2, true).unwrap());
    for place in 0..3 {
        let replay = replayed(&proved, place);
        assert_eq!(replay.difference(), None);
        assert!(replay.snapshot().steps() > 0);
    }
    let other = replayed(&idle, victim);
    assert!(other.difference().is_some(), "it never stands for election");
}

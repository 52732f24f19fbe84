//! Kills a driven process at random moments. The process is this test's own binary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use fsm_core::automaton;
use fsm_core::journal::replay;
use fsm_run::{CallError, Driver, Ending, Handle, Journal};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

const KILLS: u32 = 200;
const DEPOSITS: u32 = 6;
const PAUSE: Duration = Duration::from_millis(2);
/// For the child: the first deposit that was not acknowledged, a number that picks the host, and a folder.
const ROLE: &str = "FSM_RUN_KILLED_CHILD";

automaton! {
    /// After the last deposit nothing comes from outside, so a lost timer or effect is a run without end.
    struct Ledger;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states State { Open { taken: u32 }, Cooling, Paying, Waiting, final Closed }
    #[derive(Debug, Serialize, Deserialize)]
    events Event { Deposit(u32), Paid, Waited }
    #[derive(Debug, Serialize, Deserialize)]
    outputs Output { Book(u32), Pay, Wait }
    table {
        start => Open { taken: 0 };
        Open { taken } + Deposit(n) [n == taken && n + 1 == DEPOSITS] / Book(n) => Cooling;
        Open { taken } + Deposit(n) [n == taken] / Book(n) => Open { taken: n + 1 };
        Open { taken } + Deposit(n) [n < taken] => ignore;
        Cooling | Paying | Waiting + Deposit => ignore;
        Cooling + after(PAUSE) => Paying;
        Paying + Paid => Waiting;
        Waiting + Waited => Closed;
        entry Paying / Pay;
        entry Waiting / Wait;
    }
}

/// Past the test harness, which would hold the line back.
fn say(line: &str) {
    std::io::stdout()
        .write_all(format!("\n{line}\n").as_bytes())
        .unwrap();
}

fn deposit(handle: &Handle<Ledger>, first: u32) {
    for number in first..DEPOSITS {
        match handle.call(Event::Deposit(number)).wait() {
            Ok(_) => say(&format!("> acknowledged {number}")),
            Err(CallError::Stopped) => return,
            Err(error) => panic!("an earlier deposit is lost: {error}"),
        }
    }
}

fn be_the_child(role: &str) {
    let [first, host, folder] = role.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{role}");
    };
    let (first, host): (u32, u32) = (first.parse().unwrap(), host.parse().unwrap());
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(60));
        process::exit(9);
    });
    say("> started");
    let mut journal = Journal::open(Path::new(folder).join("journal")).unwrap();
    if host & 2 != 0 {
        journal = journal.without_sync();
    }
    if host & 12 == 0 {
        journal = journal.compact_above(1500);
    }
    let bank = Path::new(folder).join("bank");
    let driver = Driver::new(Ledger).on_output(move |output, effects| {
        say("> output");
        let (bank, line) = (bank.clone(), format!("{output:?} {:?}\n", effects.key()));
        let tell_bank = move || {
            let file = File::options().append(true).create(true).open(bank);
            file.unwrap().write_all(line.as_bytes()).unwrap();
        };
        match output {
            Output::Book(_) => tell_bank(),
            Output::Wait => _ = effects.set_timer(PAUSE, Event::Waited),
            Output::Pay => {
                _ = effects.spawn_blocking(|_| {
                    thread::sleep(PAUSE);
                    tell_bank();
                    Event::Paid
                })
            }
        }
    });
    let driver = driver.journal(journal).unwrap();
    let handle = driver.handle();
    let client = thread::spawn(move || deposit(&handle, first));
    let finished = if host & 1 == 0 {
        driver.run()
    } else {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build();
        runtime
            .unwrap()
            .block_on(async { driver.spawn_tokio().join().await })
    };
    client.join().unwrap();
    assert_eq!(finished.unwrap().ending(), Ending::Final);
}

/// Runs one child, and says whether it was killed before it could end.
fn run_child(folder: &Path, acknowledged: &mut u32, random: &mut Pcg64, kill: bool) -> bool {
    let host = random.random_range(0..16);
    let mut child = Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "kills::two_hundred_kills_lose_no_acknowledged_event",
        ])
        .env(ROLE, format!("{acknowledged} {host} {}", folder.display()))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut signs_to_wait = random.random_range(1..6);
    let delay = Duration::from_micros(1 << random.random_range(4..12))
        .mul_f64(1.0 + random.random::<f64>());
    let (mut killed, mut heard) = (false, String::new());
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        let line = line.unwrap();
        if let Some(number) = line.strip_prefix("> acknowledged ") {
            *acknowledged = number.parse::<u32>().unwrap() + 1;
        }
        signs_to_wait -= i32::from(line.starts_with('>'));
        if kill && signs_to_wait == 0 && !killed {
            thread::sleep(delay);
            child.kill().unwrap();
            killed = true;
        }
        heard += &(line + "\n");
    }
    let status = child.wait().unwrap();
    assert!(
        status.success() || killed && !heard.contains("panicked"),
        "{status}: {heard}"
    );
    !status.success()
}

#[test]
fn two_hundred_kills_lose_no_acknowledged_event() {
    if let Ok(role) = env::var(ROLE) {
        return be_the_child(&role);
    }
    let (mut random, mut kills) = (Pcg64::seed_from_u64(1), 0);
    let mut killed_in = Vec::new();
    while kills < KILLS {
        let folder = tempfile::tempdir().unwrap();
        let stored = || {
            let replay = replay(&Ledger, File::open(folder.path().join("journal")).ok()?).ok()?;
            assert_eq!(replay.difference(), None);
            Some(replay.into_snapshot().into_state())
        };
        let mut acknowledged = 0;
        while run_child(folder.path(), &mut acknowledged, &mut random, kills < KILLS) {
            kills += 1;
            let state = stored().unwrap_or(State::Open { taken: 0 });
            assert!(!matches!(state, State::Open { taken } if taken < acknowledged));
            killed_in.push(state);
        }
        assert_eq!(stored(), Some(State::Closed));

        // Each effect happened, and however often it did, it came with one key.
        let bank = fs::read_to_string(folder.path().join("bank")).unwrap();
        let mut lines: Vec<_> = bank.lines().collect();
        lines.sort_unstable();
        lines.dedup();
        let expected = (0..DEPOSITS)
            .map(|n| format!("Book({n})"))
            .chain(["Pay".to_owned()]);
        assert!(
            lines
                .iter()
                .map(|line| line.split(' ').next().unwrap())
                .eq(expected),
            "{bank}"
        );
    }
    assert!(killed_in.iter().any(|state| *state != killed_in[0]));
}

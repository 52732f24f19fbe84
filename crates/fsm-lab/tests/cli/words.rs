//! `fsm-lab bulls` on word lists and with any guess, and its prompt on a terminal.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{Run, lab, lab_with};

const RHYMES: &str = "batch\ncatch\nhatch\nlatch\nmatch\npatch\nwatch\n";

/// A folder with `secrets.txt` and `more.txt`.
struct Lists(TempDir);

impl Lists {
    fn new(secrets: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("secrets.txt"), secrets).unwrap();
        fs::write(folder.path().join("more.txt"), "blimp\nclamp\nmoves\n").unwrap();
        Self(folder)
    }

    /// Runs `bulls LINE`, in which `@` stands for the folder.
    fn run(&self, line: &str, input: &str) -> Run {
        let folder = format!("{}/", self.0.path().display());
        let words = Vec::from_iter(line.split(' ').map(|word| word.replace('@', &folder)));
        lab_with(
            "bulls",
            &Vec::from_iter(words.iter().map(|word| word as _)),
            input,
        )
    }

    fn wordle(&self, line: &str, input: &str) -> Run {
        let flags = "--words @secrets.txt --guesses @more.txt --replies places";
        self.run(&format!("{line} {flags}"), input)
    }
}

#[test]
fn every_command_takes_a_list() {
    let lists = Lists::new(RHYMES);
    let report = |line| lists.wordle(line, "").json(0);
    let score = json!({ "bulls": 0, "cows": 3, "reply": "yyybb" });
    assert_eq!(report("score LATCH clamp --json"), score);
    let best = &report("rank --top 1 --json")["guesses"][0];
    assert_eq!(
        (&best["guess"], &best["possible"]),
        (&json!("blimp"), &json!(false))
    );
    assert_eq!(best["partition"]["bbbbb"], 3);
    assert_eq!(
        report("rank batch=02222 --hard --top 1 --json")["guesses"][0]["guess"],
        "catch"
    );
    assert_eq!(
        report("solve patch --html @game.html --json")["guesses"],
        json!(["blimp", "patch"])
    );
    assert_eq!(report("tree --out @tree.json --json")["total"], 17);
    assert_eq!(
        lists.run("check @tree.json --json", "").json(0)["total"],
        17
    );
    let followed = lists.run("solve watch --strategy-file @tree.json --json", "");
    assert_eq!(
        followed.json(0)["guesses"],
        json!(["blimp", "catch", "hatch", "watch"])
    );
    let other = lists.run("solve watch --strategy-file @tree.json --hard", "");
    other.assert_refused(2, "hard mode");
}

#[test]
fn a_file_from_a_spreadsheet_reads_like_a_clean_one() {
    let tree = |secrets: Vec<u8>| Lists::new(secrets).wordle("tree --json", "").json(0);
    let clean = tree("batch 1\ncatch 1\nwatch 6\n".into());
    assert_eq!(
        (&clean["total"], &clean["mean"]),
        (&json!(6), &json!(1.375))
    );
    let saved = "\u{feff}Word\tCount\r\nWATCH\t3\r\n\r\nBatch\t0,5\r\ncatch\t0.5\r\nwatch\t3\r\n";
    assert_eq!(tree(saved.into()), clean);
    assert_eq!(
        tree(saved.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        clean
    );
}

#[test]
fn faults_name_their_file_and_their_remedy() {
    for (secrets, code, cause) in [
        (
            "batch\ncatch\ncat\n",
            2,
            "secrets.txt: line 3: \"cat\" has 3",
        ),
        (
            "batch,1\ncatch,x\n",
            2,
            "secrets.txt: line 2: \"x\" is not a weight",
        ),
        ("cat\n", 2, "the further guesses have 5"),
        ("abcdefghijklmnop\n", 3, "past the limit of 15"),
    ] {
        Lists::new(secrets)
            .wordle("tree", "")
            .assert_refused(code, cause);
    }
    let lists = Lists::new(RHYMES);
    lists
        .wordle("solve blimp", "")
        .assert_refused(2, "cannot be the secret");
    lists
        .wordle("rank crane=bbbbb", "")
        .assert_refused(2, "not in the word list");
    let by_counts = lists.run("rank batch=bgggg --words @secrets.txt", "");
    by_counts.assert_refused(2, "add --replies places");
    lists
        .run("rank --guesses @more.txt", "")
        .assert_refused(2, "needs --words");
    lists
        .wordle("rank --length 6", "")
        .assert_refused(2, "the words have 5 letters");
    lab("bulls tree --hard").assert_refused(2, "--replies places");
    lab("bulls rank 1122=10").assert_refused(2, "--any-guess");
    lab("bulls solve 1122 --any-guess").assert_refused(2, "cannot be the secret");
}

#[test]
fn assist_takes_pegs_and_any_guess() {
    let run = lab_with("bulls assist --any-guess --json", &[], "1122=B\n1345 bbw\n");
    assert_eq!(run.json(0)["clues"], json!(["1122=1,0", "1345=2,1"]));
}

#[test]
fn assist_mends_a_wrong_colour() {
    let run = Lists::new(RHYMES).wordle("assist --json", "bbbyy\nfix 1 bbbby\nggggg\n");
    assert!(run.stderr.contains("fix 1 bbbby"), "{run:?}");
    assert_eq!(run.json(0)["clues"], json!(["blimp=bbbby", "patch=ggggg"]));
}

#[test]
fn assist_tells_what_a_line_may_have_meant() {
    let run = Lists::new(RHYMES).wordle("assist", "bbybv\nfix 1 clamp=bbbbb\nggggg\n");
    for said in [
        "\"bbybv\" is not a reply",
        "fix changes only a reply",
        "fit every reply:\n  blimp\n",
    ] {
        assert!(run.stdout.contains(said), "{said}: {run:?}");
    }
    let run = lab_with(
        "bulls assist --preset mastermind --alphabet RGBYOW --opening RRGG",
        &[],
        "WWBB\n",
    );
    assert!(run.stdout.contains("in pegs, type RRGG=2,2"), "{run:?}");
}

#[test]
fn assist_points_out_a_likelier_word_that_tells_as_much() {
    let said = |secrets| Lists::new(secrets).wordle("assist", "").stdout;
    assert!(said("aback,1\nabase,99\n").contains("likelier to win: try abase"));
    assert!(!said("aback,99\nabase,1\n").contains("likelier"));
}

#[test]
fn play_holds_to_hard_mode_and_tells_a_word_from_a_command() {
    let input = "moves\ntry moves\nbatch\nclamp\nWATCH\n";
    let run = Lists::new(RHYMES).wordle("play --secret watch --hard --json", input);
    for said in ["type: try moves", "\"clamp\" breaks hard mode"] {
        assert!(run.stderr.contains(said), "{run:?}");
    }
    assert_eq!(run.json(0)["moves"].as_array().unwrap().len(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_has_line_editing_and_history() {
    use std::io::{Read, Write};
    use std::process::Command;
    use std::time::Duration;

    use rustix::pty::{self, OpenptFlags};
    use rustix::termios::{self, LocalModes};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let mut screen = fs::File::from(pty::openpt(flags).unwrap());
    pty::unlockpt(&screen).unwrap();
    let terminal = pty::ioctl_tiocgptpeer(&screen, flags).unwrap();
    let modes = || termios::tcgetattr(&terminal).unwrap().local_modes;
    let before = modes();
    let mut game = Command::new(env!("CARGO_BIN_EXE_fsm-lab"))
        .args(["bulls", "assist", "--preset", "mastermind"])
        .env("TERM", "xterm")
        .stdin(terminal.try_clone().unwrap())
        .stdout(terminal.try_clone().unwrap())
        .spawn()
        .unwrap();
    let mut polls = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(5)));
    assert!(polls.any(|_| !modes().contains(LocalModes::ECHO)));
    // All is typed at once: Ctrl-A and the first digit; Up, Ctrl-A, Delete and another; Ctrl-C.
    let keys = "011=10\x010\r\x1b[A\x01\x1b[3~2\r\x03";
    screen.write_all(keys.as_bytes()).unwrap();
    let shown = std::thread::spawn(move || {
        let mut shown = Vec::new();
        // Linux ends the output of a closed terminal with an error.
        let _ = screen.read_to_end(&mut shown);
        String::from_utf8_lossy(&shown).into_owned()
    });
    polls.any(|_| game.try_wait().unwrap().is_some());
    game.kill().unwrap();
    assert!(game.wait().unwrap().success() && modes() == before);

    drop(terminal);
    let shown = shown.join().unwrap();
    assert!(
        shown.contains("pass the clues 0011=1,0 2011=1,0"),
        "{shown}"
    );
}

//! Output files, pipes and the terminal, as a shell sets them up.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::Run;

/// Each output flag of each command, at the end of a quick command line that exits with 0 or 1.
const WRITERS: [&str; 13] = [
    "relay panel starter --record",
    "relay run starter --vcd",
    "relay run starter --svg",
    "relay run starter --html",
    "relay verify starter --never K1 --html",
    "prisoners run -n 2 --html",
    "prisoners verify -n 2 --protocol overcount --html",
    "prisoners simulate -n 2 --runs 9 --svg",
    "prisoners compare -n 2 --protocol single-counter --svg",
    "prisoners tune -n 2 --runs 1600 --out",
    "bulls solve 12 --length 2 --html",
    "bulls tree --length 2 --out",
    "bulls optimal --length 2 --out",
];

/// A folder with the netlist `net`, in which `sh` runs lines that call the program `lab`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.sh("lab relay library starter > net");
        folder
    }

    fn command(&self, line: &str) -> Command {
        let mut sh = Command::new("sh");
        sh.args(["-c", &format!("lab() {{ \"$0\" \"$@\"; }}; {line}")])
            .arg(env!("CARGO_BIN_EXE_fsm-lab"))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .current_dir(&self.0)
            .stdin(Stdio::null());
        sh
    }

    fn sh(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> String {
        self.sh("echo $(ls -A)").stdout.trim().into()
    }
}

fn vcd() -> String {
    crate::lab("relay run starter --vcd -").stdout
}

#[test]
fn a_dash_is_standard_output_and_holds_the_file_alone() {
    let folder = Folder::new();
    for writer in WRITERS {
        let piped = folder.sh(&format!("lab --seed 1 {writer} -"));
        let filed = folder.sh(&format!("lab --seed 1 {writer} out"));
        assert!(piped.code < 2 && piped.code == filed.code, "{piped:?}");
        assert_eq!(piped.stdout, folder.read("out"), "{writer}");
        assert_eq!(piped.stderr.lines().next(), filed.stdout.lines().next());
        for stdout in ["-", "/dev/stdout", "/dev/fd/1"] {
            let run = folder.sh(&format!("lab --json {writer} {stdout}"));
            assert!(run.json(2)["error"].as_str().unwrap().contains("--json"));
        }
    }
    let journals = folder.sh("lab prisoners run -n 3 --journal-dir -").stdout;
    assert_eq!(journals.matches("The journal of").count(), 3);
    assert_eq!(folder.names(), "net out");
    folder.sh("lab relay run starter --vcd ./-");
    assert_eq!(folder.read("-"), vcd());
}

#[test]
fn an_open_descriptor_is_appended_to() {
    let folder = Folder::new();
    let (vcd, report) = (vcd(), folder.sh("lab relay run starter").stdout);
    folder.sh("ln -s /dev/stdout link");
    for (output, log) in [
        ("/dev/stdout >> log", format!("old\n{vcd}{report}")),
        ("link >> log", format!("old\n{vcd}{report}")),
        ("/dev/fd/1 > log", format!("{vcd}{report}")),
        ("/dev/fd/3 > log 3>&1", format!("{vcd}{report}")),
        ("/dev/stderr 2>> log", format!("old\n{vcd}")),
        ("/dev/fd/3 3>> log", format!("old\n{vcd}")),
    ] {
        let run = folder.sh(&format!(
            "echo old > log; lab relay run starter --vcd {output}"
        ));
        assert_eq!((run.code, folder.read("log")), (0, log), "{output}");
    }
    let piped = folder.sh("mkfifo pipe; cat pipe & lab relay run starter --vcd pipe > log; wait");
    assert_eq!(piped.stdout, vcd);
    let discarded = folder.sh("lab relay run starter --vcd /dev/null --svg /dev/null");
    assert_eq!(discarded.stdout, report);
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused() {
    let folder = Folder::new();
    folder.sh(
        "ln net hard; ln -s net soft; ln -s new dangling; mkdir dir; ln -s dir alias; \
         lab relay library starter --script > script; lab bulls tree --length 2 --out tree; \
         lab prisoners plan -n 2 > dir/prisoner-2.txt; lab bluff circuit > bluff; echo old > log",
    );
    let everything = || {
        folder
            .sh("ls -AR; cat net script tree bluff log dir/*")
            .stdout
    };
    let before = everything();
    for line in [
        "relay run net --vcd net",
        "relay run net --vcd new --svg ./dir/../net",
        "relay run net --html hard",
        "relay run soft --svg \"$PWD/net\"",
        "relay run net --svg soft",
        "relay run net --script script --vcd script",
        "relay run /dev/stdin --vcd net < net",
        "relay run net --vcd /dev/fd/3 3>> net",
        "relay run net --vcd - >> net",
        "relay run net --vcd new --svg new",
        "relay run net --vcd new --html dangling",
        "relay run net --vcd dir/new --svg alias/new",
        "relay run net --vcd - --svg -",
        "relay run net --vcd - --svg /dev/stdout",
        "relay run net --vcd log >> log",
        "relay verify net --html net",
        "bluff audit --circuit bluff --html bluff",
        "bulls solve 12 --strategy-file tree --html tree",
        "prisoners tune --plan dir/prisoner-2.txt --out alias/prisoner-2.txt",
        "prisoners run --plan dir/prisoner-2.txt --journal-dir dir --html new",
        "prisoners run -n 2 --journal-dir dir --html dir/prisoner-1.txt",
        "prisoners run -n 2 --journal-dir new/below --html new",
    ] {
        let run = folder.sh(&format!("lab {line}"));
        run.assert_refused(2, "the same file as");
        assert!(run.stdout.is_empty() && everything() == before, "{line}");
    }
}

#[test]
fn what_cannot_be_written_is_refused_before_anything_is() {
    let folder = Folder::new();
    folder.sh("chmod 444 net; ln -s loop loop; ln -s no/folder astray");
    let old = folder.read("net");
    for output in [
        "net",
        ".",
        "new/",
        "new/.",
        "loop",
        "astray",
        "net/below",
        "/dev/fd/9",
    ] {
        let run = folder.sh(&format!("lab relay run starter --vcd first --svg {output}"));
        run.assert_refused(2, "cannot write");
    }
    assert_eq!(
        (folder.read("net"), folder.names()),
        (old, "astray loop net".into())
    );
}

#[test]
fn a_link_is_followed_and_a_mode_is_kept() {
    let folder = Folder::new();
    let mode = |name| {
        fs::metadata(folder.0.path().join(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    folder.sh("mkdir dir; ln -s new dir/second; ln -s dir/second first");
    folder.sh("umask 027; lab relay run starter --vcd first");
    assert_eq!((folder.read("dir/new"), mode("dir/new")), (vcd(), 0o640));
    folder.sh("chmod 604 dir/new; lab relay run starter --svg first");
    assert!(folder.read("dir/new").contains("<svg") && mode("dir/new") == 0o604);
    assert!(folder.0.path().join("first").is_symlink());
}

/// A limit on the size of files stands for a full disk if its signal is ignored, and else for Ctrl-C.
#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    let old = folder.read("net");
    let write = "ulimit -c 0; ulimit -f 1; lab relay run starter --html net";
    let full = folder.sh(&format!("trap '' XFSZ; {write}"));
    full.assert_refused(2, "cannot write net");
    assert!(!(0..=3).contains(&folder.sh(write).code));
    assert_eq!((folder.read("net"), folder.names()), (old, "net".into()));
    for output in ["/dev/full", "- > /dev/full", "/dev/null > /dev/full"] {
        let run = folder.sh(&format!("lab relay run starter --vcd {output}"));
        run.assert_refused(2, "No space left");
    }
}

#[test]
fn a_report_is_not_appended_to_its_own_input() {
    let folder = Folder::new();
    let netlist = folder.read("net");
    folder
        .sh("lab relay export net >> net")
        .assert_refused(2, "same file as the input net");
    assert_eq!(folder.read("net"), netlist);
}

#[test]
fn a_redirected_document_keeps_its_line_ends() {
    let folder = Folder::new();
    let run =
        folder.sh("lab bluff circuit | tr '\\n' '\\r' > old; lab bluff circuit --circuit old");
    assert_eq!(run.stdout, folder.read("old"), "{}", run.stderr);
}

#[test]
fn old_journals_among_the_new_are_told_of() {
    let folder = Folder::new();
    let run = |n| {
        folder.sh(&format!(
            "lab prisoners run -n {n} --journal-dir dir --json"
        ))
    };
    assert_eq!(run(5).stderr, "");
    let told = "3 old journals of an earlier run: prisoner-3.txt to prisoner-5.txt";
    run(2).assert_refused(0, told);
    assert_eq!(run(5).stderr, "");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let folder = Folder::new();
    for (line, code) in [
        ("lab bulls assist 0123=00 0123=10", 1),
        ("printf '0123=00\\n0123=10\\n' | lab bulls assist", 1),
        ("printf '0123=00\\n0123=10\\n' | lab bulls assist --json", 1),
        ("yes help | lab bulls assist --length 2 01=00 01=10", 1),
        ("yes help | lab bluff play", 0),
        ("lab bulls rank 0123=00 0123=10", 1),
        ("lab prisoners verify -n 2 --protocol overcount --html -", 1),
        ("lab prisoners run -n 2 --max-days 1 --json", 3),
        ("lab relay run starter --vcd /dev/stdout", 0),
        ("lab relay run missing", 2),
        ("lab --nope", 2),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = folder.command(line);
        command.stderr(closed.try_clone().unwrap()).stdout(closed);
        assert_eq!(command.status().unwrap().code(), Some(code), "{line}");
    }
}

#[test]
fn the_escape_sequences_of_a_user_are_spelt_out() {
    let folder = Folder::new();
    let evil = "x\x1b[31mred\x1b]0;title\x07\u{9b}2J\ry";
    folder.sh(&format!(
        "lab prisoners plan -n 2 > '{evil}.plan'; echo '{evil}' > '{evil}.bad'"
    ));
    for line in [
        "relay run @",
        "relay run @.bad",
        "relay run starter --script @.bad",
        "relay run starter --why @",
        "relay run starter --show @",
        "relay run starter --vcd no/@",
        "relay verify starter --never @",
        "relay verify starter --html @",
        "relay library @",
        "prisoners run --plan @.plan --journal-dir @",
        "prisoners run --plan @.plan --json",
        "prisoners run --plan @.bad --json",
        "prisoners run -n @ --json",
        "bulls tree --length 2 --out @.json",
        "bulls check @.json",
        "bluff solve --circuit @.none",
        "@",
    ] {
        let line = line.replace('@', &format!("'{evil}'"));
        let run = folder.sh(&format!("export CLICOLOR_FORCE=1; lab {line}"));
        let printed = run.stdout + &run.stderr;
        let is_raw = |raw| printed.contains(raw);
        let raw = ["\x1b[31mred", "\x1b]", "\x07", "\u{9b}", "\r"];
        assert!(
            printed.contains("red") && !raw.into_iter().any(is_raw),
            "{line:?}: {printed:?}"
        );
    }
    let coloured = folder.sh("export CLICOLOR_FORCE=1; lab relay run missing");
    assert!(coloured.stderr.starts_with("\x1b[1m\x1b[31merror:\x1b[0m "));
}

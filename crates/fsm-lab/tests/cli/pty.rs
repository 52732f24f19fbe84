//! The program on a pseudo-terminal of its own.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

/// Whether `is_so` comes true within half a minute.
pub fn comes_true(mut is_so: impl FnMut() -> bool) -> bool {
    (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        is_so()
    })
}

pub struct Terminal {
    child: Child,
    keys: File,
    device: Option<OwnedFd>,
    first_modes: String,
    shown: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Terminal {
    /// Starts `fsm-lab` with these arguments, and waits until it has hidden the cursor.
    pub fn open(arguments: &str, folder: &Path, rows: u16, columns: u16) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keys = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&keys).unwrap();
        let device = pty::ioctl_tiocgptpeer(&keys, flags).unwrap();
        resize(&keys, rows, columns);
        let first_modes = modes(&device);
        let child = Command::new("sh")
            .args(["-c", &format!("ulimit -c 0; exec \"$0\" {arguments}")])
            .arg(env!("CARGO_BIN_EXE_fsm-lab"))
            .current_dir(folder)
            .envs([("TERM", "xterm"), ("NO_COLOR", "1")])
            .env_remove("CLICOLOR_FORCE")
            .process_group(0)
            .stdin(device.try_clone().unwrap())
            .stdout(device.try_clone().unwrap())
            .stderr(device.try_clone().unwrap())
            .spawn()
            .unwrap();
        let shown = Arc::new(Mutex::new(Vec::new()));
        let (mut screen, sink) = (keys.try_clone().unwrap(), shown.clone());
        // Linux ends the output of a closed terminal with an error.
        let reader = thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut bytes) {
                sink.lock().unwrap().extend(&bytes[..length]);
            }
        });
        let terminal = Self {
            child,
            keys,
            device: Some(device),
            first_modes,
            shown,
            reader: Some(reader),
        };
        assert!(comes_true(|| terminal.is_taken()), "{}", terminal.output());
        terminal
    }

    pub fn strike(&self, keys: &str) -> &Self {
        (&self.keys).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        resize(&self.keys, rows, columns);
    }

    pub fn signal(&self, signal: i32) {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.shown.lock().unwrap()).into()
    }

    /// The rows of the screen of a program that draws each by moving to its start.
    pub fn screen(&self) -> Vec<String> {
        let mut rows = Vec::new();
        let output = self.output();
        let pieces: Vec<_> = output.split(";1H\x1b[0m\x1b[K").collect();
        for pair in pieces.windows(2) {
            let row: usize = pair[0].rsplit('[').next().unwrap().parse().unwrap();
            rows.resize(rows.len().max(row), String::new());
            rows[row - 1] = pair[1].split('\x1b').next().unwrap().into();
        }
        rows
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        let screen = || self.screen().join("\n");
        assert!(
            comes_true(|| screen().contains(text)),
            "no {text:?} in\n{}",
            screen()
        );
        self
    }

    fn is_switched(&self, [over, back]: [&str; 2]) -> bool {
        let output = self.output();
        output.rfind(over) > output.rfind(back)
    }

    fn has_first_modes(&self) -> bool {
        modes(&self.keys) == self.first_modes
    }

    pub fn is_taken(&self) -> bool {
        !self.has_first_modes() && self.is_switched(SWITCHES[0])
    }

    pub fn is_given_back(&self) -> bool {
        self.has_first_modes() && !SWITCHES.into_iter().any(|switch| self.is_switched(switch))
    }

    pub fn is_stopped(&self) -> bool {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        status.unwrap().contains("State:\tT")
    }

    /// Waits for the program to end, which must leave the terminal as it found it.
    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        let has_ended = comes_true(|| self.child.try_wait().unwrap().is_some());
        assert!(has_ended, "{}", self.screen().join("\n"));
        self.device = None;
        self.reader.take().unwrap().join().unwrap();
        let status = self.child.wait().unwrap();
        assert!(self.is_given_back(), "after {status}");
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What hides the cursor, changes to the other screen and stops lines from wrapping, and what undoes each.
const SWITCHES: [[&str; 2]; 3] = [
    ["\x1b[?25l", "\x1b[?25h"],
    ["\x1b[?1049h", "\x1b[?1049l"],
    ["\x1b[?7l", "\x1b[?7h"],
];

fn modes(terminal: impl std::os::fd::AsFd) -> String {
    format!("{:?}", termios::tcgetattr(terminal).unwrap())
}

fn resize(terminal: &File, rows: u16, columns: u16) {
    let size = Winsize {
        ws_row: rows,
        ws_col: columns,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    termios::tcsetwinsize(terminal, size).unwrap();
}

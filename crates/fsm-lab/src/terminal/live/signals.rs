//! Holds back each signal that would end or stop the program, until the terminal is given back.

use std::ffi::c_int;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{process, thread};

use nix::sys::signal::Signal::{self, *};
use nix::sys::signal::{SigSet, raise};
use signal_hook::low_level::emulate_default_handler;

/// A program that is still busy so long after a signal is ended all the same.
const GRACE: Duration = Duration::from_secs(5);

/// These are blocked and waited for. A handler would return to the fault that raised one, or take
/// the place of the system's own way to stop a job. A true fault still ends the program at once.
const AWAITED: [Signal; 7] = [SIGILL, SIGFPE, SIGSEGV, SIGBUS, SIGTSTP, SIGTTIN, SIGTTOU];
/// These cannot be caught, or do no harm.
const LEFT_ALONE: [Signal; 6] = [SIGKILL, SIGSTOP, SIGCHLD, SIGURG, SIGWINCH, SIGPIPE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caught {
    End,
    Stop,
    Continue,
}

impl Caught {
    fn of(signal: c_int) -> Self {
        match Signal::try_from(signal) {
            Ok(SIGTSTP | SIGTTIN | SIGTTOU) => Self::Stop,
            Ok(SIGCONT) => Self::Continue,
            // Ctrl-T on the BSDs, which only asks for news.
            Ok(other) if other.as_str() == "SIGINFO" => Self::Continue,
            _ => Self::End,
        }
    }
}

/// Once it is dropped, the signals have their usual effects again, the one that was held back first.
pub struct Signals {
    caught: Receiver<c_int>,
    fatal: Option<c_int>,
}

impl Signals {
    /// Call this while the program has one thread. `restore` runs if the grace is used up.
    pub fn catch(restore: impl Fn() + Clone + Send + 'static) -> io::Result<Self> {
        let awaited = SigSet::from_iter(AWAITED);
        awaited.thread_block()?;
        let handled = Signal::iterator()
            .filter(|signal| !AWAITED.contains(signal) && !LEFT_ALONE.contains(signal))
            .map(|signal| signal as c_int);
        #[cfg(target_os = "linux")]
        let handled = handled.chain(nix::libc::SIGRTMIN()..=nix::libc::SIGRTMAX());
        let mut handled = signal_hook::iterator::Signals::new(handled)?;
        let (sender, caught) = mpsc::channel();
        let (second_sender, second_restore) = (sender.clone(), restore.clone());
        thread::spawn(move || {
            (handled.forever()).for_each(|signal| pass_on(signal, &sender, &restore))
        });
        thread::spawn(move || {
            while let Ok(signal) = awaited.wait() {
                pass_on(signal as c_int, &second_sender, &second_restore);
            }
        });
        Ok(Self {
            caught,
            fatal: None,
        })
    }

    pub fn next(&mut self, patience: Duration) -> Option<Caught> {
        let signal = self.caught.recv_timeout(patience).ok()?;
        if Caught::of(signal) == Caught::End {
            self.fatal.get_or_insert(signal);
        }
        Some(Caught::of(signal))
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.fatal
            .into_iter()
            .chain(self.caught.try_iter())
            .for_each(obey);
    }
}

/// Stops the program as Ctrl-Z does, which is not at all if no shell could continue it.
pub fn suspend() -> io::Result<()> {
    let stop = SigSet::from(SIGTSTP);
    raise(SIGTSTP)?;
    stop.thread_unblock()?;
    Ok(stop.thread_block()?)
}

fn pass_on(signal: c_int, sender: &Sender<c_int>, restore: &dyn Fn()) {
    if sender.send(signal).is_err() {
        obey(signal);
    } else if Caught::of(signal) == Caught::End {
        thread::sleep(GRACE);
        restore();
        obey(signal);
    }
}

fn obey(signal: c_int) {
    match Caught::of(signal) {
        Caught::Continue => {}
        Caught::Stop => drop(suspend()),
        Caught::End => {
            let _ = emulate_default_handler(signal);
            // That knows only the common signals. For the others, this is what a shell reports.
            process::exit(128 + signal);
        }
    }
}

//! Keys as they are struck, from a terminal of Unix.

use std::io::{self, Write, stdin};
use std::time::{Duration, Instant};

use console::{Key, Term};
use nix::sys::signal::{Signal, kill, raise};
use nix::unistd::{Pid, getpgrp};
use rustix::io::ioctl_fionread;
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcgetpgrp,
    tcsetattr,
};

use super::Input;
use super::signals::{Caught, Signals, suspend};

/// `console` reads a key only by blocking, which no signal could end, so the input is polled.
const POLL: Duration = Duration::from_millis(10);

/// How a terminal was found, and what gives it back.
#[derive(Clone)]
struct Loan {
    terminal: Term,
    modes: Termios,
    switch_back: &'static str,
}

impl Loan {
    /// After a hang-up there is no terminal to restore, so errors are expected here.
    fn restore(&self) {
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.modes);
        let _ = (&self.terminal).write_all(self.switch_back.as_bytes());
    }
}

pub struct Keyboard {
    loan: Loan,
    switch_over: &'static str,
    is_taken: bool,
    signals: Signals,
}

impl Keyboard {
    pub fn take(terminal: Term, [switch_over, switch_back]: [&'static str; 2]) -> io::Result<Self> {
        while is_in_background() {
            raise(Signal::SIGSTOP)?;
        }
        let loan = Loan {
            terminal,
            modes: tcgetattr(stdin())?,
            switch_back,
        };
        let spare = loan.clone();
        let mut keyboard = Self {
            signals: Signals::catch(move || spare.restore())?,
            loan,
            switch_over,
            is_taken: false,
        };
        keyboard.make_raw()?;
        Ok(keyboard)
    }

    /// Takes the terminal again after a stop, unless the job was continued only to be ended.
    fn resume(&mut self) -> io::Result<Input> {
        loop {
            match self.signals.next(5 * POLL) {
                Some(Caught::End) => return Ok(Input::End),
                Some(_) => {}
                None if is_in_background() => raise(Signal::SIGSTOP)?,
                None => return self.make_raw().map(|()| Input::Resumed),
            }
        }
    }

    fn make_raw(&mut self) -> io::Result<()> {
        let mut raw = self.loan.modes.clone();
        raw.local_modes -=
            LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG | LocalModes::IEXTEN;
        raw.input_modes -= InputModes::IXON;
        raw.special_codes[SpecialCodeIndex::VMIN] = 1;
        raw.special_codes[SpecialCodeIndex::VTIME] = 0;
        tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        if std::mem::replace(&mut self.is_taken, true) {
            return Ok(());
        }
        self.loan.terminal.write_all(self.switch_over.as_bytes())
    }

    pub fn give_back(&mut self) {
        if std::mem::take(&mut self.is_taken) {
            self.loan.restore();
        }
    }

    pub fn input(&mut self, patience: Duration) -> io::Result<Input> {
        let start = Instant::now();
        let mut pause = Duration::ZERO;
        loop {
            match self.signals.next(pause) {
                Some(Caught::End) => return Ok(Input::End),
                Some(Caught::Stop) => {
                    self.give_back();
                    suspend()?;
                    return self.resume();
                }
                Some(Caught::Continue) => return self.resume(),
                None if self.is_taken && ioctl_fionread(stdin())? > 0 => return self.key(),
                None if start.elapsed() >= patience => return Ok(Input::Idle),
                None => pause = POLL,
            }
        }
    }

    fn key(&mut self) -> io::Result<Input> {
        Ok(match self.loan.terminal.read_key_raw()? {
            Key::CtrlC => Input::End,
            // Ctrl-Z stops the whole job, as the terminal would. The shell must find its own modes.
            Key::Char('\u{1a}') => {
                self.give_back();
                let is_job = tcgetpgrp(stdin()).is_ok();
                let job = if is_job {
                    Pid::from_raw(0)
                } else {
                    Pid::this()
                };
                kill(job, Signal::SIGTSTP)?;
                self.input(100 * POLL)?
            }
            Key::UnknownEscSeq(start) => Input::Key(self.finish_sequence(&start)?),
            key => Input::Key(key),
        })
    }

    /// Reads the rest of an escape sequence, such as that of F1 or Ctrl-Up, which must not count as letters.
    fn finish_sequence(&self, start: &[char]) -> io::Result<Key> {
        let is_final = |letter: &char| ('@'..='~').contains(letter);
        let mut is_open =
            matches!(start, ['O' | '[', rest @ ..] if !rest.last().is_some_and(is_final));
        while is_open && ioctl_fionread(stdin())? > 0 {
            let key = self.loan.terminal.read_key_raw()?;
            is_open = matches!(key, Key::Char(letter) if !is_final(&letter));
            // A terminal that was left in its application mode sends these.
            match (start, key) {
                (['O'], Key::Char('A')) => return Ok(Key::ArrowUp),
                (['O'], Key::Char('B')) => return Ok(Key::ArrowDown),
                (['O'], Key::Char('C')) => return Ok(Key::ArrowRight),
                (['O'], Key::Char('D')) => return Ok(Key::ArrowLeft),
                _ => {}
            }
        }
        Ok(Key::Unknown)
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.give_back();
    }
}

/// Such a job must leave the terminal to the shell.
fn is_in_background() -> bool {
    tcgetpgrp(stdin()).is_ok_and(|job| job.as_raw_nonzero().get() != getpgrp().as_raw())
}

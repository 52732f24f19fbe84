//! Gives the terminal back as it was, when a signal ends or suspends the game.

use std::io::{self, stdin};
use std::thread;

use console::Term;
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use signal_hook::consts::signal::*;
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Call this before the terminal is made raw. Each signal then still has its usual effect.
pub fn restore_terminal_on_signals() -> io::Result<()> {
    let before = tcgetattr(stdin())?;
    let mut signals = Signals::new([
        SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGTSTP,
    ])?;
    thread::spawn(move || {
        // After a hang-up there is no terminal to restore, so errors are expected here.
        for signal in &mut signals {
            let during = tcgetattr(stdin());
            let _ = tcsetattr(stdin(), OptionalActions::Now, &before);
            let _ = Term::stdout().show_cursor();
            let _ = emulate_default_handler(signal);
            // The game was only suspended, and goes on.
            let _ = during.and_then(|during| tcsetattr(stdin(), OptionalActions::Now, &during));
            let _ = Term::stdout().hide_cursor();
        }
    });
    Ok(())
}

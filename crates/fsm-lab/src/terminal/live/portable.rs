//! Keys as they are struck, where there are no signals of Unix.

use std::io::{self, Write};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use console::{Key, Term};

use super::Input;

const POLL: Duration = Duration::from_millis(10);

pub struct Keyboard {
    terminal: Term,
    switch_back: &'static str,
    /// A read blocks, so each has a thread. None is begun after the key that ends the program.
    read: Option<JoinHandle<io::Result<Key>>>,
}

impl Keyboard {
    pub fn take(
        mut terminal: Term,
        [switch_over, switch_back]: [&'static str; 2],
    ) -> io::Result<Self> {
        // Asking for colour is what makes a console of Windows take escape sequences.
        terminal.features().colors_supported();
        terminal.write_all(switch_over.as_bytes())?;
        Ok(Self {
            terminal,
            switch_back,
            read: None,
        })
    }

    pub fn give_back(&mut self) {
        let _ = (self.terminal).write_all(std::mem::take(&mut self.switch_back).as_bytes());
    }

    pub fn input(&mut self, patience: Duration) -> io::Result<Input> {
        let (start, terminal) = (Instant::now(), self.terminal.clone());
        (self.read).get_or_insert_with(|| thread::spawn(move || terminal.read_key_raw()));
        loop {
            if let Some(read) = self.read.take_if(|read| read.is_finished()) {
                return Ok(match read.join().unwrap_or(Ok(Key::CtrlC))? {
                    Key::CtrlC => Input::End,
                    key => Input::Key(key),
                });
            }
            if start.elapsed() >= patience {
                return Ok(Input::Idle);
            }
            thread::sleep(POLL);
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.give_back();
    }
}

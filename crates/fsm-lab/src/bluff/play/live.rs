//! The circuit runs on the wall clock, so the player's own hand is the source of chance.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use console::{Key, Term};
use relay_sim::bluff::{Button, Colour, RoundTracker, Table};

use super::{RULES, panel, question, sentence};
use crate::failure::Failure;
use crate::terminal::DIM;

const FRAME: Duration = Duration::from_millis(30);
/// A terminal does not tell when a key comes up, so the buttons spring back by themselves.
const TAP: Duration = Duration::from_millis(150);
const SHUTTER_OPEN: Duration = Duration::from_millis(900);
/// The article promises the second point of a doubt within this time of the shutter closing.
const SECOND_POINT: Duration = Duration::from_secs(2);
/// The rules, the panel, and four lines under it.
const ROWS: usize = 3 + panel::HEIGHT + 5;
const COLUMNS: usize = 78;

pub fn has_room() -> bool {
    let size = Term::stdout()
        .size_checked()
        .filter(|_| !console::is_dumb());
    size.is_some_and(|(rows, columns)| {
        usize::from(rows) >= ROWS && usize::from(columns) >= COLUMNS.max(panel::WIDTH)
    })
}

pub fn play(table: &mut Table<'_>, round: &mut RoundTracker) -> Result<(), Failure> {
    #[cfg(unix)]
    super::signals::restore_terminal_on_signals()?;
    let terminal = Term::stdout();
    let (sender, keys) = mpsc::channel();
    // The terminal is raw only during a read, so the reader must be the one to notice the end.
    let reader = thread::spawn(move || {
        while let Some(key) = read_key() {
            if sender.send(key).is_err() {
                break;
            }
        }
    });
    terminal.hide_cursor()?;
    let mut hands = Hands {
        table,
        round,
        plans: Vec::new(),
        paid_at: Duration::ZERO,
        pressed_at: Duration::ZERO,
    };
    let result = hands.run(&keys);
    drop(keys);
    terminal.show_cursor()?;
    if result.is_err() && !reader.is_finished() {
        terminal.write_line("The machine has stopped. Press any key.")?;
    }
    // Whether or not the reader failed, the terminal is as it was once it has ended.
    let _ = reader.join();
    result
}

/// The next key in lower case, or `None` to quit.
fn read_key() -> Option<char> {
    match Term::stdout().read_key_raw().ok()? {
        Key::Char('q' | 'Q' | '\u{4}') | Key::Escape | Key::CtrlC => None,
        Key::Char(key) => Some(key.to_ascii_lowercase()),
        Key::Enter => Some(' '),
        Key::ArrowRight => Some('d'),
        _ => Some('?'),
    }
}

struct Hands<'a, 'm> {
    table: &'a mut Table<'m>,
    round: &'a mut RoundTracker,
    /// Moves still to make: when, which button, and whether to press it.
    plans: Vec<(Duration, Button, bool)>,
    /// When a doubt will have been paid in full.
    paid_at: Duration,
    /// When Choose last went down.
    pressed_at: Duration,
}

impl Hands<'_, '_> {
    fn run(&mut self, keys: &Receiver<char>) -> Result<(), Failure> {
        let mut clock = Instant::now();
        let mut shown = String::new();
        loop {
            let screen = self.screen();
            if screen != shown {
                repaint(&shown, &screen)?;
                shown = screen;
            }
            let key = keys.recv_timeout(FRAME);
            let elapsed = clock.elapsed();
            clock += elapsed;
            self.advance(elapsed)?;
            match key {
                Ok(key) => self.obey(key),
                Err(RecvTimeoutError::Timeout) => {}
                // Leaving does not cancel the second point.
                Err(RecvTimeoutError::Disconnected) => {
                    self.advance(self.paid_at.saturating_sub(self.now()) + TAP)?;
                    return Ok(repaint(&shown, &panel::draw(self.table))?);
                }
            }
        }
    }

    fn now(&self) -> Duration {
        self.table.simulation().now()
    }

    fn advance(&mut self, time: Duration) -> Result<(), Failure> {
        let end = self.now() + time;
        self.plans
            .sort_by_key(|&(when, ..)| std::cmp::Reverse(when));
        while let Some((when, button, press)) = self.plans.pop_if(|plan| plan.0 <= end) {
            self.wait_until(when)?;
            if press {
                self.table.press(button)?;
            } else {
                self.table.release(button)?;
            }
            match button {
                Button::Shutter
                    if self.round.claim() == Some(Colour::Red) && self.round.draw().is_none() =>
                {
                    self.paid_at = when + SHUTTER_OPEN + SECOND_POINT;
                }
                Button::Choose if press => self.pressed_at = when,
                _ => {}
            }
        }
        self.wait_until(end)
    }

    fn wait_until(&mut self, time: Duration) -> Result<(), Failure> {
        self.table.wait(time.saturating_sub(self.now()))?;
        self.round.observe(self.table.panel());
        // The second point has come, or the round is gone.
        if self.round.claim().is_none()
            || self.round.points().machine() + self.round.points().human() > 1
        {
            self.paid_at = Duration::ZERO;
        }
        Ok(())
    }

    fn obey(&mut self, key: char) {
        let now = self.now();
        let is_choosing = self.table.is_held(Button::Choose);
        match key {
            ' ' | 'c' if is_choosing => self.plans.push((now, Button::Choose, false)),
            // Space plays fair. The letters work the bare buttons, for those who would rather not.
            ' ' if self.round.awaits_answer() || now < self.paid_at => {}
            ' ' | 'c' if self.round.is_answered() && now >= self.paid_at => {
                self.plans
                    .retain(|&(_, button, _)| button != Button::Choose);
                self.tap(Button::Reset, TAP);
                self.plans.push((now + TAP, Button::Choose, true));
            }
            ' ' | 'c' => self.plans.push((now, Button::Choose, true)),
            'b' => self.tap(Button::Believe, TAP),
            'r' => self.tap(Button::Reset, TAP),
            'd' if self.table.is_held(Button::Shutter) => {
                self.plans
                    .retain(|&(_, button, _)| button != Button::Shutter);
                self.plans.push((now, Button::Shutter, false));
            }
            'd' => self.tap(Button::Shutter, SHUTTER_OPEN),
            _ => {}
        }
    }

    fn tap(&mut self, button: Button, length: Duration) {
        let now = self.now();
        self.plans.retain(|plan| plan.1 != button);
        self.plans
            .extend([(now, button, true), (now + length, button, false)]);
    }

    fn screen(&self) -> String {
        let spinner = ['◴', '◷', '◶', '◵'][(self.now().as_millis() / 120 % 4) as usize];
        let prompt = if self.table.is_held(Button::Choose) {
            let held = self.now().saturating_sub(self.pressed_at).as_secs_f64();
            format!("{spinner} Choose is down for {held:.1} s. Press Space to let it go.")
        } else if self.round.awaits_answer() {
            question(self.round).to_owned()
        } else if self.now() < self.paid_at {
            format!("{spinner} A capacitor is charging for the second point…")
        } else {
            "Press Space to hold Choose down.".to_owned()
        };
        format!(
            "{RULES}\n{}  {}\n  {prompt}\n\n  \
             {DIM}Space plays on. C, B, D and R work the buttons at any time. Q quits.{DIM:#}\n",
            panel::draw(self.table),
            sentence(self.round),
        )
    }
}

/// Draws `new` over `old`, in one write so that nothing flickers.
fn repaint(old: &str, new: &str) -> io::Result<()> {
    let mut text = match old.lines().count() {
        0 => String::new(),
        rows => format!("\x1b[{rows}F"),
    };
    for line in new.lines() {
        // Where colour is unwanted, the styles go and the moves of the cursor stay.
        text += &if console::colors_enabled() {
            crate::terminal::printable(line).into()
        } else {
            console::strip_ansi_codes(line)
        };
        text += "\x1b[K\n";
    }
    text += "\x1b[J";
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

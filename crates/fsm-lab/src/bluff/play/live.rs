//! The circuit runs on the wall clock, so the player's own hand is the source of chance.

use std::time::{Duration, Instant};

use console::{Key, Term};
use relay_sim::bluff::{Button, Colour, RoundTracker, Table};

use super::{RULES, panel, question, sentence};
use crate::failure::Failure;
use crate::terminal::DIM;
use crate::terminal::live::{Area, Input, Live};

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
    let mut hands = Hands {
        table,
        round,
        plans: Vec::new(),
        paid_at: Duration::ZERO,
        pressed_at: Duration::ZERO,
    };
    hands.run(&mut Live::take(Term::stdout(), Area::Inline)?)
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
    fn run(&mut self, live: &mut Live) -> Result<(), Failure> {
        let lines = |text: String| text.lines().map(String::from).collect();
        let mut clock = Instant::now();
        loop {
            live.paint(lines(self.screen()))?;
            let input = live.input(FRAME);
            let elapsed = clock.elapsed();
            clock += elapsed;
            if input != Input::Resumed {
                self.advance(elapsed)?;
            }
            match input {
                // Leaving does not cancel the second point.
                Input::End | Input::Key(Key::Char('q' | 'Q' | '\u{4}') | Key::Escape) => {
                    self.advance(self.paid_at.saturating_sub(self.now()) + TAP)?;
                    return Ok(live.paint(lines(panel::draw(self.table)))?);
                }
                Input::Key(Key::Char(key)) => self.obey(key.to_ascii_lowercase()),
                Input::Key(Key::Enter) => self.obey(' '),
                Input::Key(Key::ArrowRight) => self.obey('d'),
                _ => {}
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

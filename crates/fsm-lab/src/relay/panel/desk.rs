//! What the keys of the live panel do.

use std::time::{Duration, Instant};

use console::Key;
use relay_sim::{Circuit, PartId, PartKind, Recorder, RunError, Step};

use super::Args;
use super::clock::{Clock, FRAME};
use super::command::{Command, describe};
use super::pane::Pane;
use crate::terminal::live::{Input, Live};

const CTRL_D: char = '\u{4}';
const CTRL_U: char = '\u{15}';

/// What the keys are for at present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mode {
    Work,
    /// The text to find is being typed.
    Find,
    /// A command is being typed, and this is its text so far.
    Command(String),
    /// The help is shown, from this line on.
    Help(usize),
    Quit,
}

pub struct Desk<'a, 'c> {
    pub args: &'a Args,
    pub circuit: &'c Circuit,
    pub recorder: &'a mut Recorder<'c>,
    pub clock: Clock,
    pub mode: Mode,
    pub panes: Vec<Pane>,
    pub focus: usize,
    pub find: String,
    /// Whether to hide the lamps and relays that have not moved since `worked_at`.
    pub shows_only_moved: bool,
    /// When a hand last moved.
    pub worked_at: Duration,
    /// The part that `why` was asked of. Otherwise the one under the cursor is explained.
    pub asked: Option<PartId>,
    /// What went wrong. It is shown until the next key.
    pub notice: Option<String>,
    /// The last explanation, and until when it is fresh enough.
    pub why: Option<(String, Instant)>,
    /// The lines of help that follow those on the screen start here, if there are any.
    pub more_help: Option<usize>,
    last_command: String,
}

impl<'a, 'c> Desk<'a, 'c> {
    pub fn new(args: &'a Args, recorder: &'a mut Recorder<'c>, notice: Option<String>) -> Self {
        let circuit = recorder.simulation().circuit();
        let mut desk = Self {
            args,
            circuit,
            worked_at: recorder.simulation().now(),
            recorder,
            clock: Clock::new(args.speed),
            mode: Mode::Work,
            panes: Pane::all(circuit),
            focus: 0,
            find: args.find.clone().unwrap_or_default(),
            shows_only_moved: false,
            asked: None,
            notice,
            why: None,
            more_help: None,
            last_command: String::new(),
        };
        desk.filter();
        desk
    }

    /// Runs until the user leaves, a signal comes, or the terminal is lost.
    pub fn work(&mut self, live: &mut Live) {
        while self.mode != Mode::Quit && live.paint(self.draw(live.size())).is_ok() {
            let input = live.input(if self.clock.lags() {
                Duration::ZERO
            } else {
                FRAME
            });
            if input == Input::Resumed {
                self.clock.skip();
            }
            let advanced = self.clock.advance(self.recorder);
            self.heed(advanced);
            match input {
                Input::Key(key) => self.obey(key),
                Input::End => self.mode = Mode::Quit,
                Input::Idle | Input::Resumed => {}
            }
        }
    }

    /// Pauses at an error, so that it can be read and does not come again in each frame.
    fn heed(&mut self, result: Result<(), RunError>) {
        if let Err(error) = result {
            self.clock.is_paused = true;
            self.notice = Some(error.to_string());
        }
    }

    pub fn current(&self) -> Option<PartId> {
        self.panes.get(self.focus)?.current()
    }

    pub fn has_moved(&self, part: PartId) -> bool {
        has_moved(self.recorder, self.worked_at, part)
    }

    /// Brings the panes up to date with what has moved.
    pub fn refresh(&mut self) {
        for pane in self.panes.iter_mut().filter(|pane| !pane.has_keys) {
            pane.show(|part| {
                !self.shows_only_moved || has_moved(self.recorder, self.worked_at, part)
            });
        }
    }

    fn filter(&mut self) {
        (self.panes.iter_mut()).for_each(|pane| pane.find(self.circuit, &self.find));
        if self.current().is_none() {
            self.next_pane(1);
        }
    }

    /// Goes to the next pane that shows anything, in steps of `by`.
    fn next_pane(&mut self, by: usize) {
        let count = self.panes.len();
        let mut others = (1..count).map(|steps| (self.focus + steps * by) % count);
        let next = others.find(|&other| !self.panes[other].shown.is_empty());
        self.focus = next.unwrap_or(self.focus);
    }

    fn obey(&mut self, key: Key) {
        (self.notice, self.why) = (None, None);
        match (std::mem::replace(&mut self.mode, Mode::Work), key) {
            (Mode::Help(_), Key::Escape | Key::Char('q')) => {}
            (Mode::Help(_), _) => self.mode = self.more_help.map_or(Mode::Work, Mode::Help),
            (Mode::Find, Key::Enter) | (Mode::Command(_), Key::Escape) => {}
            (Mode::Find, key) => {
                match key {
                    Key::Escape => self.find.clear(),
                    key => {
                        edit(&mut self.find, &key);
                        self.mode = Mode::Find;
                    }
                }
                self.filter();
            }
            (Mode::Command(line), Key::Enter) => self.command(line),
            (Mode::Command(_), Key::ArrowUp) => {
                self.mode = Mode::Command(self.last_command.clone())
            }
            (Mode::Command(mut line), key) => {
                edit(&mut line, &key);
                self.mode = Mode::Command(line);
            }
            (_, Key::Char(letter)) => self.strike(letter),
            (_, key) => self.navigate(&key),
        }
    }

    fn strike(&mut self, letter: char) {
        match letter {
            'q' | 'Q' | CTRL_D => self.mode = Mode::Quit,
            'h' | 'H' => self.mode = Mode::Help(0),
            '/' => self.mode = Mode::Find,
            ':' => self.mode = Mode::Command(String::new()),
            '?' => self.mode = Mode::Command("why ".into()),
            '*' => {
                self.shows_only_moved ^= true;
                self.refresh();
            }
            '+' | '=' => self.clock.faster(),
            '-' | '_' => self.clock.slower(),
            '1' => self.clock.real_time(),
            ' ' => self.clock.is_paused ^= true,
            '.' => match self.clock.step(self.recorder) {
                Ok(false) => self.notice = Some("nothing is about to change".into()),
                stepped => self.heed(stepped.map(drop)),
            },
            _ => {
                let mut keys = self.panes.iter().flat_map(|pane| pane.keys(self.circuit));
                match keys.find(|key| key.0 == letter.to_ascii_lowercase()) {
                    Some((_, part)) => self.operate(part, letter.is_ascii_uppercase()),
                    None => self.notice = Some("that key works nothing; h lists the keys".into()),
                }
            }
        }
    }

    fn navigate(&mut self, key: &Key) {
        let Some(pane) = self.panes.get_mut(self.focus) else {
            return;
        };
        let has_moved = pane.move_cursor(key);
        self.asked = None;
        match key {
            Key::Tab => self.next_pane(1),
            Key::BackTab => self.next_pane(self.panes.len() - 1),
            Key::ArrowDown if !has_moved => self.next_pane(1),
            Key::ArrowUp if !has_moved => self.next_pane(self.panes.len() - 1),
            Key::Enter => self
                .current()
                .into_iter()
                .for_each(|part| self.operate(part, false)),
            Key::Escape => {
                (self.find, self.shows_only_moved) = (String::new(), false);
                self.filter();
            }
            _ => {}
        }
    }

    /// With `shift`, a button stays as it is put, and a selector turns back.
    fn operate(&mut self, part: PartId, shift: bool) {
        let (run, positions) = (self.recorder.simulation(), self.circuit.positions(part));
        let (now, kind) = (run.now(), self.circuit.kind(part));
        let step = match kind {
            PartKind::Button if !shift => None,
            PartKind::Button | PartKind::Switch if run.is_on(part) => Some(Step::Release(part)),
            PartKind::Button | PartKind::Switch => Some(Step::Press(part)),
            PartKind::Selector => {
                let at = positions.iter().position(|&position| run.is_on(position));
                let next = at.and_then(|at| at.checked_add_signed(if shift { -1 } else { 1 }));
                let Some(&position) = next.and_then(|next| positions.get(next)) else {
                    self.notice = Some(
                        "it turns no further; its key turns it on, and with Shift back".into(),
                    );
                    return;
                };
                Some(Step::Press(position))
            }
            _ => {
                self.asked = Some(part);
                return;
            }
        };
        self.worked_at = now;
        let worked = match step {
            Some(step) => self.recorder.take(step).map(drop),
            None => self.recorder.tap(part, self.args.tap),
        };
        self.heed(worked);
    }

    fn command(&mut self, line: String) {
        match Command::parse(&line, self.circuit) {
            Ok(Command::Quit) => self.mode = Mode::Quit,
            Ok(Command::Help) => self.mode = Mode::Help(0),
            Ok(Command::Why(part)) => {
                let found = self.panes.iter_mut().position(|pane| pane.point_at(part));
                (self.asked, self.focus) = (Some(part), found.unwrap_or(self.focus));
            }
            Ok(Command::Steps(script)) => {
                let is_by_hand = |step: &Step| matches!(step, Step::Press(_) | Step::Release(_));
                if script.steps().iter().any(is_by_hand) {
                    self.worked_at = self.recorder.simulation().now();
                }
                let error = self.recorder.run(&script).err();
                self.notice = error.map(|error| describe(&error, self.circuit));
                self.clock.skip();
            }
            Err(_) if line.trim() == "why" => self.asked = self.current(),
            Err(failure) => self.notice = Some(failure.into_message()),
        }
        self.last_command = line;
    }
}

fn has_moved(recorder: &Recorder<'_>, since: Duration, part: PartId) -> bool {
    recorder.changed_at(part) >= Some(since)
}

fn edit(line: &mut String, key: &Key) {
    match *key {
        Key::Backspace => drop(line.pop()),
        Key::Char(CTRL_U) => line.clear(),
        Key::Char(letter) if !letter.is_control() => line.push(letter),
        _ => {}
    }
}

//! Draws the live panel, in a terminal of any size.
//!
//! From the top: the clock, the panes, the last changes, why a part is as it is, and the keys.

use std::time::{Duration, Instant};

use anstyle::AnsiColor;
use console::{measure_text_width, truncate_str};
use itertools::Itertools;
use relay_sim::{PartId, PartKind, Recorder, Value};

use super::desk::{Desk, Mode};
use super::pane::Pane;
use crate::relay::page;
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, Style, WARN, wrap_to};

const CURSOR: Style = Style(anstyle::Style::new().invert());
const KEY: Style = Style(AnsiColor::Cyan.on_default().bold());
const PLAIN: Style = Style(anstyle::Style::new());

const KEYS: [(&str, &str); 15] = [
    (
        "a-z",
        "tap the button, flip the switch or turn the selector with that key",
    ),
    (
        "A-Z",
        "hold the button down, or let it go; turn the selector back",
    ),
    (
        "arrows",
        "move the cursor, as Tab, PgUp, PgDn, Home and End do",
    ),
    ("Enter", "work the part under the cursor"),
    ("?", "ask why a part is on or off, by its name"),
    ("/", "find parts by any of several texts in their names"),
    ("*", "show only what has moved since a hand last did"),
    ("Esc", "show all parts again"),
    (
        ":",
        "take a step of a script at once, such as pulse NAME 3s",
    ),
    ("+ -", "make the clock faster or slower"),
    ("1", "run in real time"),
    ("Space", "pause, or go on"),
    (".", "pause, and go to the next change"),
    ("h", "show this help"),
    ("q", "quit, and save the recording"),
];
/// As many of these as fit make the last line.
const HINTS: [(&str, &str); 8] = [
    ("q", "quit"),
    ("h", "help"),
    ("?", "why"),
    ("/", "find"),
    ("+ -", "speed"),
    ("Space", "pause"),
    (".", "next"),
    ("Shift", "holds"),
];

pub fn help() -> Vec<String> {
    (KEYS
        .iter()
        .map(|(key, effect)| format!("  {key:<6}  {effect}")))
    .collect()
}

/// Of the last `changes`, the last `most` instants, each in words. Also how many changes they hold.
pub fn instants(
    recorder: &Recorder<'_>,
    changes: u64,
    most: usize,
) -> (Vec<(Duration, String)>, u64) {
    let circuit = recorder.simulation().circuit();
    let recent = (recorder.recent_changes().rev()).take(changes.try_into().unwrap_or(usize::MAX));
    let (mut rows, mut count) = (Vec::new(), 0);
    for (time, changes) in recent
        .chunk_by(|change| change.time())
        .into_iter()
        .take(most)
    {
        let changes = changes.collect_vec();
        count += changes.len() as u64;
        // That a switch reaches a position says that it has left the last.
        let mut texts = (changes.iter().rev())
            .filter(|change| change.value() != Value::Off || circuit.whole(change.part()).is_none())
            .map(|change| circuit.describe(change.part(), change.value()));
        rows.push((time, texts.join(", ")));
    }
    rows.reverse();
    (rows, count)
}

/// The end of `text`, in at most `width` columns. Names differ most at their ends.
fn tail(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        return text.into();
    }
    let backwards: String = text.chars().rev().collect();
    truncate_str(&backwards, width, "…").chars().rev().collect()
}

impl Desk<'_, '_> {
    /// One line for each row.
    pub fn draw(&mut self, (rows, width): (usize, usize)) -> Vec<String> {
        if self.shows_only_moved {
            self.refresh();
        }
        let room = rows.saturating_sub(2);
        let mut lines = vec![self.header(width)];
        if let Mode::Help(first) = self.mode {
            let all = KEYS.iter().flat_map(|(key, effect)| {
                let keys = std::iter::once(*key).chain(std::iter::repeat(""));
                let text = wrap_to(effect, width.saturating_sub(7));
                keys.zip(text)
                    .map(|(key, text)| format!("{KEY}{key:<6}{KEY:#} {text}"))
            });
            let all = all.collect_vec();
            self.more_help = Some(first + room.max(1)).filter(|&next| next < all.len());
            lines.extend(all.into_iter().skip(first).take(room));
        } else {
            let explanation = self.explanation(room, width);
            let room = room - explanation.len();
            let mut body = self.grids(room - (room / 6).min(3), width);
            // What the panes leave over goes to the changes.
            let spare = room - body.len();
            body.extend((spare > 2).then(|| rule("Changes", "", false, width)));
            let (changes, _) = instants(self.recorder, u64::MAX, room - body.len());
            let times = changes
                .iter()
                .map(|(time, _)| self.clock.show(*time))
                .collect_vec();
            let widest = times.iter().map(String::len).max().unwrap_or(0);
            for (time, (_, changes)) in times.iter().zip(changes) {
                body.push(format!(" {DIM}{time:>widest$}{DIM:#}  {changes}"));
            }
            body.resize(room, String::new());
            lines.extend(body.into_iter().chain(explanation));
        }
        lines.resize(rows.saturating_sub(1), String::new());
        lines.push(self.footer(width));
        (lines
            .iter()
            .map(|line| truncate_str(line, width, "…").into()))
        .collect()
    }

    fn header(&self, width: usize) -> String {
        let time = self.clock.show(self.recorder.simulation().now());
        let mut header = match self.recorder.stop() {
            Some(_) => format!("{HEADING}{time}{HEADING:#}  {BAD}stopped{BAD:#}"),
            None if self.clock.is_paused => {
                format!("{HEADING}{time}{HEADING:#}  {WARN}{}{WARN:#}", self.clock)
            }
            None => format!("{HEADING}{time}{HEADING:#}  {}", self.clock),
        };
        let marks = [
            self.args
                .record
                .is_some()
                .then(|| format!("{BAD}recording{BAD:#}")),
            (!self.find.is_empty()).then(|| format!("{WARN}/{}{WARN:#}", one_line(&self.find))),
            self.shows_only_moved
                .then(|| format!("{WARN}*moved{WARN:#}")),
        ];
        header.extend(marks.into_iter().flatten().map(|mark| format!("  {mark}")));
        let name = one_line(&page::name(&self.args.file));
        match width.checked_sub(measure_text_width(&header) + measure_text_width(&name)) {
            Some(gap @ 2..) => format!("{header}{:gap$}{name}", ""),
            _ => header,
        }
    }

    fn footer(&self, width: usize) -> String {
        let prompt = |sign, text| {
            let text = tail(&one_line(text), width.saturating_sub(2));
            format!("{KEY}{sign}{KEY:#}{text}█")
        };
        match &self.mode {
            Mode::Find => prompt('/', &self.find),
            Mode::Command(line) => prompt(':', line),
            Mode::Help(_) if self.more_help.is_some() => format!("{DIM}Any key shows more.{DIM:#}"),
            Mode::Help(_) => format!("{DIM}Any key goes back.{DIM:#}"),
            Mode::Work | Mode::Quit => {
                let mut used = 0;
                let fitting = HINTS.iter().take_while(|(key, effect)| {
                    used += key.len() + effect.len() + 3;
                    used <= width + 2
                });
                let hint = |(key, effect): &_| format!("{KEY}{key}{KEY:#} {DIM}{effect}{DIM:#}");
                fitting.map(hint).join("  ")
            }
        }
    }

    /// What went wrong, or else why. It has a few rows, and more for what the user must see whole.
    fn explanation(&mut self, room: usize, width: usize) -> Vec<String> {
        let stop = self.recorder.stop().filter(|_| self.asked.is_none());
        let trouble = self.notice.clone().or(stop.map(ToString::to_string));
        let usual = (room / 5).clamp(1, 3).min(room.saturating_sub(2));
        let most = if trouble.is_some() || self.asked.is_some() {
            room
        } else {
            usual
        };
        let (style, text) = match trouble {
            Some(text) => (BAD, text),
            None => (PLAIN, self.explain()),
        };
        let mut lines = wrap_to(&one_line(&text), width);
        if lines.len() > most && most > 0 {
            // Too long for its row, and so cut with a mark.
            lines[most - 1] = lines[most - 1..].join(" ");
        }
        lines.resize(lines.len().clamp(usual, most), String::new());
        let ruled = (room >= 14 && lines.len() < room).then(|| rule("Why", "", false, width));
        let lines = lines.iter().map(|line| format!("{style}{line}{style:#}"));
        ruled.into_iter().chain(lines).collect()
    }

    /// In a large circuit this is dear, so the answer is kept for twenty times what it cost.
    fn explain(&mut self) -> String {
        let start = Instant::now();
        if let Some((text, _)) = self.why.as_ref().filter(|why| start < why.1) {
            return text.clone();
        }
        let text = match self.asked.or(self.current()) {
            Some(part) => self.recorder.simulation().why(part).to_string(),
            None if self.panes.is_empty() => "The circuit has no part that moves.".into(),
            None => "Nothing to show here. Esc shows all parts.".into(),
        };
        self.why = Some((text.clone(), start + 20 * start.elapsed()));
        text
    }

    /// The panes, in at most `room` rows. If they do not all fit, only that with the cursor.
    fn grids(&mut self, room: usize, width: usize) -> Vec<String> {
        let all_fit = room >= 2 * self.panes.len();
        let visible = (0..self.panes.len()).filter(|&index| all_fit || index == self.focus);
        let visible = visible.collect_vec();
        let (has_titles, mut cells, mut needs) = (room >= 2, Vec::new(), Vec::new());
        for &index in &visible {
            let pane = &mut self.panes[index];
            let cell = (frame_width(pane) + pane.label_width(room / visible.len())).min(width);
            pane.columns = width / cell.max(1);
            cells.push(cell);
            needs.push(pane.shown.len().div_ceil(pane.columns));
        }
        // The rows are dealt out in turn, to the panes that still need any.
        let mut heights = vec![0; visible.len()];
        let turns = (0..room).flat_map(|round| needs.iter().positions(move |&need| need > round));
        (turns.take(room - usize::from(has_titles) * visible.len()))
            .for_each(|at| heights[at] += 1);

        let mut lines = Vec::new();
        for (at, &index) in visible.iter().enumerate() {
            self.panes[index].fit(heights[at]);
            let (pane, has_focus) = (&self.panes[index], index == self.focus);
            lines.extend(
                has_titles.then(|| rule(pane.title, &self.tally(pane, all_fit), has_focus, width)),
            );
            let keys = pane.keys(self.circuit);
            for row in pane
                .shown
                .chunks(pane.columns)
                .skip(pane.top)
                .take(pane.rows)
            {
                let cell = |&part: &PartId| {
                    let key = keys
                        .iter()
                        .find(|key| key.1 == part)
                        .map_or(' ', |key| key.0);
                    let has_cursor = has_focus && pane.current() == Some(part);
                    let label = cells[at].saturating_sub(frame_width(pane));
                    self.cell(part, pane.has_keys.then_some(key), has_cursor, label)
                };
                lines.push(row.iter().map(cell).collect());
            }
        }
        lines
    }

    fn tally(&self, pane: &Pane, all_fit: bool) -> String {
        let (shown, total) = (pane.shown.len(), pane.total());
        let first = pane.top * pane.columns;
        let last = shown.min(first + pane.rows * pane.columns);
        let mut tally = match (last - first < shown, shown < total) {
            (false, false) => String::new(),
            (false, true) => format!("{shown} of {total}"),
            (true, _) => format!("{}-{last} of {shown}", first + 1),
        };
        if last - first < shown {
            let is_on = |part: &&PartId| self.recorder.simulation().is_on(**part);
            tally += &format!(", {} on", pane.shown.iter().filter(is_on).count());
        }
        if !all_fit && self.panes.len() > 1 {
            tally += if tally.is_empty() {
                "Tab: more"
            } else {
                "; Tab: more"
            };
        }
        tally
    }

    /// `[s ● START]`: a key, a light and a label, in brackets under the cursor.
    fn cell(&self, part: PartId, key: Option<char>, has_cursor: bool, width: usize) -> String {
        let (circuit, run) = (self.circuit, self.recorder.simulation());
        let (kind, name, is_on) = (circuit.kind(part), circuit.name(part), run.is_on(part));
        let label = match (kind, run.position(part)) {
            (_, Some(position)) => format!("{name} {}", circuit.short_name(position)),
            (PartKind::Counter | PartKind::Fuse, _) => circuit.describe(part, run.value(part)),
            _ => name.into(),
        };
        let (ink, light) = match kind {
            PartKind::Selector => (PLAIN, '◆'),
            _ if !is_on => (DIM, '○'),
            PartKind::Fuse => (BAD, '●'),
            PartKind::Lamp => (WARN, '●'),
            _ => (GOOD, '●'),
        };
        let style = match (has_cursor, self.has_moved(part)) {
            (true, _) => CURSOR,
            (_, true) => HEADING,
            _ => PLAIN,
        };
        let (open, close) = if has_cursor { ('[', ']') } else { (' ', ' ') };
        let key = key.map_or(String::new(), |key| format!("{KEY}{key}{KEY:#} "));
        let label = tail(&label, width);
        let gap = width.saturating_sub(measure_text_width(&label));
        format!(
            "{open}{key}{ink}{light}{ink:#} {style}{label}{style:#}{close}{:gap$}",
            ""
        )
    }
}

/// The columns of a cell that are not its label.
fn frame_width(pane: &Pane) -> usize {
    if pane.has_keys { 6 } else { 4 }
}

fn rule(title: &str, note: &str, has_focus: bool, width: usize) -> String {
    let style = if has_focus { HEADING } else { DIM };
    let note = if note.is_empty() {
        String::new()
    } else {
        format!("{note} ")
    };
    // In a narrow terminal the note tells more than the end of the title.
    let is_narrow = title.len() + note.len() + 3 > width;
    let title = title
        .split(' ')
        .next()
        .filter(|_| is_narrow)
        .unwrap_or(title);
    let line = "─".repeat(width.saturating_sub(title.len() + note.len() + 3));
    format!("{DIM}─{DIM:#} {style}{title}{style:#} {DIM}{note}{line}{DIM:#}")
}

/// A user's text, which may be a file's name, with nothing in it that moves the cursor.
fn one_line(text: &str) -> String {
    terminal::plain(text).replace(['\n', '\r', '\t'], " ")
}

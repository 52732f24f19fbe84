//! One kind of parts, in a grid that scrolls.

use console::{Key, measure_text_width};
use relay_sim::{Circuit, PartId, PartKind};

/// All letters but `h` and `q`.
const KEYS: &str = "abcdefgijklmnoprstuvwxyz";
/// A longer name is cut, unless its pane has a row for each part.
const LONG_LABEL: usize = 26;

pub struct Pane {
    pub title: &'static str,
    pub has_keys: bool,
    /// These three are in the order of the names, each within the one before.
    all: Vec<PartId>,
    found: Vec<PartId>,
    pub shown: Vec<PartId>,
    /// The columns of the longest name among those found, with its count or its position.
    longest_label: usize,
    pub cursor: usize,
    /// The size of the grid on the screen, and its first row there.
    pub columns: usize,
    pub rows: usize,
    pub top: usize,
}

impl Pane {
    /// The panes that have any parts: first those for the hands, and then those for the eyes.
    pub fn all(circuit: &Circuit) -> Vec<Self> {
        let home = |kind: PartKind| match kind {
            PartKind::Button | PartKind::Switch | PartKind::Selector => Some(0),
            PartKind::Lamp | PartKind::Counter | PartKind::Motor | PartKind::Fuse => Some(1),
            _ => (kind.is_relay() || kind == PartKind::Stepper).then_some(2),
        };
        let titles = ["Buttons and switches", "Lamps and indicators", "Relays"];
        let panes = titles.into_iter().enumerate().map(|(index, title)| {
            let is_here = |&part: &PartId| home(circuit.kind(part)) == Some(index);
            Self {
                title,
                has_keys: index == 0,
                all: circuit.parts().filter(is_here).collect(),
                found: Vec::new(),
                shown: Vec::new(),
                longest_label: 0,
                cursor: 0,
                columns: 1,
                rows: 1,
                top: 0,
            }
        });
        panes.filter(|pane| !pane.all.is_empty()).collect()
    }

    pub fn total(&self) -> usize {
        self.all.len()
    }

    /// Keeps the parts whose names hold one of the words of `text`, or all if it has none.
    pub fn find(&mut self, circuit: &Circuit, text: &str) {
        let text = text.to_lowercase();
        let words: Vec<_> = text
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .collect();
        let fits = |&part: &PartId| {
            let name = circuit.name(part).to_lowercase();
            words.is_empty() || words.iter().any(|word| name.contains(word))
        };
        self.found = self.all.iter().copied().filter(fits).collect();
        let label = |&part: &PartId| {
            let positions = circuit.positions(part).iter();
            let position = positions.map(|&at| 1 + measure_text_width(circuit.short_name(at)));
            let value = match circuit.kind(part) {
                PartKind::Counter | PartKind::Fuse => " intact".len(),
                _ => position.max().unwrap_or(0),
            };
            measure_text_width(circuit.name(part)) + value
        };
        self.longest_label = self.found.iter().map(label).max().unwrap_or(0);
        self.show(|_| true);
    }

    /// Shows these of the parts that were found. The cursor stays on its part if it can.
    pub fn show(&mut self, is_shown: impl Fn(PartId) -> bool) {
        let current = self.current();
        self.shown = (self.found.iter().copied())
            .filter(|&part| is_shown(part))
            .collect();
        self.cursor = 0;
        if let Some(part) = current {
            self.point_at(part);
        }
    }

    pub fn current(&self) -> Option<PartId> {
        self.shown.get(self.cursor).copied()
    }

    /// Says whether the part is shown here.
    pub fn point_at(&mut self, part: PartId) -> bool {
        let found = self.shown.binary_search(&part);
        self.cursor = found.unwrap_or(self.cursor);
        found.is_ok()
    }

    /// Says whether the cursor could move so.
    pub fn move_cursor(&mut self, key: &Key) -> bool {
        let (last, page) = (
            self.shown.len().saturating_sub(1),
            self.rows.max(1) * self.columns,
        );
        let has_row_below = self.cursor / self.columns < last / self.columns;
        let goal = match key {
            Key::ArrowLeft => self.cursor.saturating_sub(1),
            Key::ArrowRight => self.cursor + 1,
            Key::ArrowUp if self.cursor >= self.columns => self.cursor - self.columns,
            Key::ArrowDown if has_row_below => self.cursor + self.columns,
            Key::PageUp => self.cursor.saturating_sub(page),
            Key::PageDown => self.cursor + page,
            Key::Home => 0,
            Key::End => last,
            _ => self.cursor,
        };
        std::mem::replace(&mut self.cursor, goal.min(last)) != self.cursor
    }

    /// The columns for a label, which cuts long ones only if `rows` are too few to spare them.
    pub fn label_width(&self, rows: usize) -> usize {
        match self.shown.len() <= rows {
            true => self.longest_label,
            false => self.longest_label.min(LONG_LABEL),
        }
    }

    /// Takes this many rows of the screen, and scrolls to the cursor.
    pub fn fit(&mut self, rows: usize) {
        let (row, all) = (
            self.cursor / self.columns,
            self.shown.len().div_ceil(self.columns),
        );
        self.rows = rows;
        self.top = (self.top.min(all.saturating_sub(rows)))
            .clamp((row + 1).saturating_sub(rows.max(1)), row);
    }

    /// The parts that have a key. While there are keys for all, each keeps its own, which is a
    /// letter of its name if it can be. Otherwise the keys go to the parts around the cursor.
    pub fn keys(&self, circuit: &Circuit) -> Vec<(char, PartId)> {
        if !self.has_keys {
            return Vec::new();
        }
        if self.all.len() > KEYS.len() {
            let near = self
                .shown
                .iter()
                .skip(self.cursor - self.cursor % KEYS.len());
            return KEYS.chars().zip(near.copied()).collect();
        }
        let mut keys: Vec<(char, PartId)> = Vec::new();
        // First the initials, then any letter of the name, and then whatever is left.
        for (letters, spare) in [(1, ""), (usize::MAX, ""), (0, KEYS)] {
            for &part in &self.all {
                let name = circuit.name(part).to_ascii_lowercase();
                let mut wishes = name.chars().take(letters).chain(spare.chars());
                let is_free = |&wish: &char| {
                    KEYS.contains(wish) && keys.iter().all(|key| key.0 != wish && key.1 != part)
                };
                let key = wishes.find(is_free);
                keys.extend(key.map(|key| (key, part)));
            }
        }
        keys
    }
}

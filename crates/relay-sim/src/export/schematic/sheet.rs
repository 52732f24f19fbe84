//! Writes the sheets as SVG.

use std::fmt::{self, Write};

use fsm_draw::support::line;
use itertools::Itertools;

use super::graph::{Item, LEFT, RIGHT};
use super::keys::{Joint, Keys, Tap, key};
use super::ladder::{Columns, Ladder, NAME_SIZE, NOTE_SIZE, text, text_width};
use super::margin::margins;
use super::rungs::Rung;
use super::symbol::{REACH, Symbol};
use crate::model::{Element, PartKind};

/// From one line to the next.
const PITCH: i64 = 66;
const LEFT_RAIL: i64 = 58;
/// The height of a line of small print.
const LEADING: i64 = 13;
/// The last line is for a circuit with positions.
const LEGEND: [&str; 3] = [
    "Beside a coil: its contacts' lines, the normally closed underlined.",
    "Below a contact: its coil's line. Wires join only at a dot or a corner.",
    "X, O: closed, open in each position. It is drawn as at power-on.",
];

/// The style sheet, for the colours of the lines, the small print and the paper.
pub(crate) fn style([ink, muted, paper]: [&str; 3]) -> String {
    format!(
        ".drawing .sheet{{font:{NAME_SIZE}px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:{ink};text-anchor:middle}}\n\
         .drawing .sheet path{{fill:none;stroke:{ink};stroke-width:1.5;stroke-linejoin:round}}\n\
         .drawing .sheet > .wire{{stroke-linecap:square}}\n\
         .drawing .sheet .rail{{stroke-width:3}}\n\
         .drawing .sheet .diode .active{{fill:{ink}}}\n\
         .drawing .sheet .frame{{fill:{paper};stroke:{muted}}}\n\
         .drawing .sheet .small{{font-size:{NOTE_SIZE}px;fill:{muted}}}\n\
         .drawing .sheet .net{{font-style:italic}}\n\
         .drawing .sheet .letters{{font-size:{NOTE_SIZE}px}}\n\
         .drawing .sheet .bold{{font-weight:bold}}\n\
         .drawing .sheet .start{{text-anchor:start}}\n\
         .drawing .sheet .end{{text-anchor:end}}\n\
         .drawing .sheet .under{{text-decoration:underline}}\n"
    )
}

/// A sheet, as a group whose top left corner is the origin.
#[derive(Debug)]
pub(super) struct Sheet {
    pub group: String,
    pub height: i64,
}

/// Writes the sheets of one ladder.
pub(super) struct Plotter<'a> {
    ladder: &'a Ladder<'a>,
    title: &'a str,
    legend: &'a [&'a str],
    /// Of the sheet that is being written.
    columns: &'a Columns,
    /// Of every sheet.
    pub width: i64,
    /// For a replay page: what its marks stand for.
    pub keys: Option<Keys>,
    out: String,
}

impl<'a> Plotter<'a> {
    pub fn new(ladder: &'a Ladder<'a>, title: &'a str, keys: Option<Keys>) -> Self {
        let wiring = ladder.wiring;
        let rails = ladder.rungs.iter().flat_map(|rung| rung.rails).flatten();
        let rails = rails.dedup().map(|net| wiring.nets[net.index()].as_str());
        // A rail's name runs towards the other rail, and may pass it.
        let rails = rails.map(|name| 2 * text_width(name, NAME_SIZE) + 120);
        let has_positions = wiring
            .parts
            .iter()
            .any(|part| part.kind == PartKind::Position);
        let mut this = Self {
            ladder,
            title,
            legend: &LEGEND[..2 + usize::from(has_positions)],
            columns: &ladder.sheets[0].1,
            width: 0,
            keys,
            out: String::new(),
        };
        let sheets = ladder.sheets.iter().map(|(rungs, columns)| {
            let margins = ladder.rungs[rungs.clone()]
                .iter()
                .flat_map(|rung| margins(ladder, rung, false));
            let margin = margins.flatten().map(|(width, _)| width).max().unwrap_or(0);
            columns.width() + 28 + text_width(&" ".repeat(margin), NOTE_SIZE)
        });
        let heading = text_width(&line(title), NAME_SIZE) + 240;
        let legend = LEGEND.map(|line| text_width(line, NOTE_SIZE) + 28);
        let widths = rails.chain(sheets).map(|width| LEFT_RAIL + width);
        this.width = widths.chain(legend).fold(heading, i64::max);
        this
    }

    pub fn sheet(&mut self, index: usize) -> Sheet {
        let bottom = self.write_sheet(index).expect("a string takes any text");
        let (width, height, body) = (self.width, bottom + 20, std::mem::take(&mut self.out));
        let group = format!(
            "<g class=\"sheet\">\n<rect class=\"frame\" x=\"1.5\" y=\"1.5\" width=\"{}\" height=\"{}\"/>\n{body}</g>\n",
            width - 3,
            height - 3
        );
        Sheet { group, height }
    }

    /// Gives the y at which the legend ends.
    fn write_sheet(&mut self, index: usize) -> Result<i64, fmt::Error> {
        let Ladder {
            rungs,
            references,
            sheets,
            ..
        } = self.ladder;
        let (sheet, columns) = &sheets[index];
        self.columns = columns;
        self.write_text("bold start", [14, 24], &text(self.title))?;
        let (mut y, mut at) = (40, sheet.start);
        for between_rails in rungs[sheet.clone()].chunk_by(|a, b| a.rails == b.rails) {
            let top = y + 26;
            y = top + 4;
            for rung in between_rails {
                y = self.write_rung(rung, references.first_lines[at], y)?;
                at += 1;
            }
            self.write_rails(&between_rails[0], top, y)?;
            y += 10;
        }
        if sheets.len() > 1 {
            let first = references.first_lines[sheet.start];
            let last = references.first_lines[at - 1] + rungs[at - 1].grid.height - 1;
            let place = format!(
                "sheet {} of {}, lines {first}–{last}",
                index + 1,
                sheets.len()
            );
            self.write_text("small end", [self.width - 14, 24], &place)?;
        }
        for legend in self.legend {
            y += LEADING;
            self.write_text("small start", [14, y + 6], legend)?;
        }
        Ok(y)
    }

    fn write_text(&mut self, class: &str, [x, y]: [i64; 2], markup: &str) -> fmt::Result {
        if markup.is_empty() {
            return Ok(());
        }
        writeln!(
            self.out,
            "<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{markup}</text>"
        )
    }

    fn write_rails(&mut self, rung: &Rung, top: i64, bottom: i64) -> fmt::Result {
        let mut free = 0;
        for (side, x) in [(LEFT, LEFT_RAIL), (RIGHT, LEFT_RAIL + self.columns.width())] {
            let Some(net) = rung.rails[side] else {
                continue;
            };
            let name = &self.ladder.wiring.nets[net.index()];
            let width = text_width(name, NAME_SIZE);
            let start = (x - width / 2).min(self.width - 14 - width).max(free + 14);
            let sources = self.ladder.references.sources(net);
            free = start + width + 8;
            writeln!(
                self.out,
                "<g><path class=\"rail\" d=\"M{x} {top}V{bottom}\"/>"
            )?;
            self.write_text("bold start", [start, top - 8], &text(name))?;
            if side == LEFT {
                self.write_text("small start", [free, top - 8], &sources)?;
                free += text_width(&sources, NOTE_SIZE);
            }
            self.out += "</g>\n";
        }
        Ok(())
    }

    /// Gives the y below the rung.
    fn write_rung(
        &mut self,
        rung: &Rung,
        first_line: usize,
        mut y: i64,
    ) -> Result<i64, fmt::Error> {
        let mut levels = Vec::new();
        for (line, margin) in (first_line..).zip(margins(self.ladder, rung, self.keys.is_some())) {
            let level = y + PITCH / 2;
            self.write_text("small end", [LEFT_RAIL - 12, level + 4], &line.to_string())?;
            for (row, (_, markup)) in (0..).zip(&margin) {
                let x = LEFT_RAIL + self.columns.width() + 14;
                self.write_text(
                    "small start references",
                    [x, level + 4 + LEADING * row],
                    markup,
                )?;
            }
            levels.push(level);
            y += PITCH.max(LEADING * margin.len() as i64 + 8);
        }
        let grid = &rung.grid;
        let xs: Vec<i64> = self
            .columns
            .nodes(grid)
            .iter()
            .map(|x| LEFT_RAIL + x)
            .collect();
        let mut taps = vec![Vec::new(); xs.len()];
        let marks = self.marks(rung);
        for (index, edge) in grid.graph.edges.iter().enumerate() {
            let row = grid.rows[index];
            let middle = [LEFT_RAIL + self.columns.middle(grid, index), levels[row]];
            let reach = [edge.tail, edge.head].map(|node| xs[node] - middle[0]);
            let tap = marks.as_ref().map(|marks| marks[index]);
            self.write_item(edge.item, middle, reach, first_line + row, tap)?;
            for node in [edge.tail, edge.head] {
                let is_wired = match edge.item {
                    Item::Symbol { .. } => true,
                    _ => node != LEFT && node != RIGHT,
                };
                taps[node].extend(is_wired.then_some((levels[row], tap)));
            }
        }
        for (node, mut taps) in taps.into_iter().enumerate() {
            taps.sort_by_key(|&(y, _)| y);
            self.write_joint(rung, node, xs[node], &taps)?;
        }
        for (node, row, name) in self.columns.wire_names(self.ladder.wiring, grid) {
            self.write_text("small net", [xs[node], levels[row] - 6], &text(name))?;
        }
        Ok(y)
    }

    /// For a replay page, what lights each edge. A label on one symbol alone lights with it.
    fn marks(&mut self, rung: &Rung) -> Option<Vec<Tap>> {
        let (keys, graph) = (self.keys.as_mut()?, &rung.grid.graph);
        let mut symbols = vec![None; graph.nets.len()];
        for edge in &graph.edges {
            if let Item::Symbol { element, .. } = edge.item {
                (symbols[edge.tail], symbols[edge.head]) = (Some(element), Some(element));
                keys.drawn.push(element);
            }
        }
        let taps = graph.edges.iter().map(|edge| {
            let node = match edge.item {
                Item::Symbol { element, .. } => return Tap::Symbol(element),
                Item::From(_) => edge.head,
                Item::To(_) => edge.tail,
            };
            match symbols[node].filter(|_| graph.nets[node].is_none()) {
                Some(element) => Tap::Symbol(element),
                None => Tap::Label(keys.reserve(1)),
            }
        });
        Some(taps.collect())
    }

    /// A symbol or a label at `middle`, with the wires that `reach` from it to its two nodes.
    fn write_item(
        &mut self,
        item: Item,
        [x, y]: [i64; 2],
        [left, right]: [i64; 2],
        line: usize,
        tap: Option<Tap>,
    ) -> fmt::Result {
        let Ladder {
            wiring, references, ..
        } = self.ladder;
        let name = references.name(item);
        let note = references.note(item, line);
        let half = text_width(&name, NAME_SIZE) / 2;
        let mut group = format!("transform=\"translate({x} {y})\"");
        match tap {
            Some(Tap::Symbol(element)) => write!(group, " data-key=\"{}\"", key(wiring, element))?,
            Some(Tap::Label(key)) => write!(group, " data-key=\"{key}\"")?,
            None => {}
        }
        let (name, mut foot) = (text(&name), 9);
        if let Item::Symbol { element, mirrored } = item {
            let symbol = Symbol::of(wiring, element);
            foot = symbol.foot;
            let (mut class, mut target) = (symbol.class.to_owned(), String::new());
            if tap.is_some() {
                let half = half.max(text_width(&note, NOTE_SIZE) / 2).max(REACH) + 4;
                class += if matches!(element, Element::Part(_)) {
                    " home"
                } else {
                    ""
                };
                write!(group, " data-part=\"{}\"", wiring.owner(element).index())?;
                target = format!(
                    "<rect x=\"-{half}\" y=\"-32\" width=\"{}\" height=\"63\" rx=\"6\"/>",
                    2 * half
                );
                if symbol.class.ends_with("plates") {
                    target += "<path class=\"gap\" d=\"M-5 0H5\"/>";
                }
            }
            write!(
                self.out,
                "<g class=\"{class}\" {group}>{target}<path class=\"wire\" d=\"M{left} 0H-{REACH}M{REACH} 0H{right}\"/>"
            )?;
            let flip = if mirrored && symbol.is_polar {
                " transform=\"scale(-1 1)\""
            } else {
                ""
            };
            if !symbol.active.is_empty() {
                write!(
                    self.out,
                    "<path class=\"active\"{flip} d=\"{}\"/>",
                    symbol.active
                )?;
            }
            write!(
                self.out,
                "<path{flip} d=\"{}\"/><text y=\"-18\">{name}</text>",
                symbol.fixed
            )?;
            if !symbol.letters.is_empty() {
                write!(
                    self.out,
                    "<text class=\"letters\" y=\"3.5\">{}</text>",
                    symbol.letters
                )?;
            }
        } else {
            let (back, front, point) = (-half - 8, half, half + 9);
            let wire = match item {
                Item::From(_) => format!("M{point} 0H{right}"),
                _ => format!("M{left} 0H{back}"),
            };
            write!(
                self.out,
                "<g class=\"label\" {group}><path class=\"wire\" d=\"{wire}\"/>\
                 <path d=\"M{back} -9H{front}L{point} 0L{front} 9H{back}Z\"/><text x=\"-3\" y=\"4\">{name}</text>"
            )?;
        }
        if !note.is_empty() {
            write!(
                self.out,
                "<text class=\"small\" y=\"{}\">{note}</text>",
                foot + 12
            )?;
        }
        self.out.write_str("</g>\n")
    }

    /// A node's upright wire, from each level at which it is tapped to the next, and its dots.
    fn write_joint(
        &mut self,
        rung: &Rung,
        node: usize,
        x: i64,
        taps: &[(i64, Option<Tap>)],
    ) -> fmt::Result {
        let levels: Vec<_> = taps.chunk_by(|a, b| a.0 == b.0).collect();
        let is_rail = node == LEFT || node == RIGHT;
        let mut first_key = None;
        if let (Some(keys), Some(net)) = (&mut self.keys, rung.grid.graph.nets[node]) {
            let taps =
                |level: &&[(i64, Option<Tap>)]| level.iter().filter_map(|tap| tap.1).collect();
            let joint = Joint {
                first_key: keys.reserve(levels.len() - 1),
                levels: levels.iter().map(taps).collect(),
            };
            first_key = Some(joint.first_key);
            keys.joints.insert(net, joint);
        }
        for (index, level) in levels.iter().enumerate() {
            let (y, below) = (level[0].0, levels.get(index + 1).filter(|_| !is_rail));
            if let Some(below) = below {
                let key = first_key.map(|first| format!(" data-key=\"{}\"", first + index));
                let (key, end) = (key.unwrap_or_default(), below[0].0);
                writeln!(self.out, "<path class=\"wire\"{key} d=\"M{x} {y}V{end}\"/>")?;
            }
            if is_rail || level.len() + usize::from(index > 0) + usize::from(below.is_some()) > 2 {
                writeln!(self.out, "<circle cx=\"{x}\" cy=\"{y}\" r=\"3.2\"/>")?;
            }
        }
        Ok(())
    }
}

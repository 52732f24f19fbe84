//! Draws a circuit as a ladder diagram.
//!
//! With its rails taken out, a circuit falls into networks (`branch`). Each is directed from left to
//! right (`graph`) and put on rows and columns (`grid`). One that is too wide, tall or tangled is `cut`
//! at net labels, and its pieces are tried again (`rungs`). `ladder` then measures all, for `sheet`.

mod around;
mod branch;
mod cut;
mod graph;
mod grid;
mod keys;
mod ladder;
mod margin;
mod references;
mod rungs;
mod sheet;
mod symbol;
#[cfg(test)]
mod tests;
mod turns;

use std::fmt;

use fsm_draw::Error;
use fsm_draw::support::{line, xml};
pub(crate) use keys::{Keys, key};
use ladder::Ladder;
pub(crate) use sheet::style;
use sheet::{Plotter, Sheet};

use crate::compile::Circuit;
use crate::model::PartId;

const MOST_SYMBOLS: usize = 100_000;

/// A circuit as a ladder diagram, on one or more sheets.
///
/// ```
/// use relay_sim::{Circuit, library};
///
/// let circuit = Circuit::parse(library::get("reversing").unwrap().netlist())?;
/// let whole = circuit.schematic()?.title("A reversing starter");
/// assert_eq!(whole.sheet_count(), 1);
/// assert!(whole.svg().contains("ASTERN"));
///
/// let forward = circuit.schematic_around([circuit.find("KF")?])?;
/// assert!(!forward.svg().contains("ASTERN"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "ladder diagram")]
pub struct Schematic<'c> {
    ladder: Ladder<'c>,
    title: String,
}

impl Circuit {
    /// Lays the whole circuit out as a ladder diagram.
    ///
    /// # Errors
    ///
    /// If it has more than 100,000 symbols.
    pub fn schematic(&self) -> Result<Schematic<'_>, Error> {
        Schematic::checked(self, branch::branches(self.wiring()))
    }

    /// As [`schematic`](Self::schematic), but of the circuits of `parts` alone: each way by which
    /// current can reach them from a rail and return. For a button or a switch, those are the circuits
    /// in which it has a contact. A net that goes on elsewhere ends in a label.
    ///
    /// # Errors
    ///
    /// If that leaves more than 100,000 symbols.
    pub fn schematic_around(
        &self,
        parts: impl IntoIterator<Item = PartId>,
    ) -> Result<Schematic<'_>, Error> {
        let (wiring, parts) = (self.wiring(), Vec::from_iter(parts));
        Schematic::checked(
            self,
            around::around(wiring, &branch::branches(wiring), &parts),
        )
    }
}

impl<'c> Schematic<'c> {
    /// The whole circuit if it has at most `most` symbols. Otherwise that around the first of `parts`,
    /// halved until it has, and then also their number.
    pub(crate) fn at_most(
        circuit: &'c Circuit,
        most: usize,
        parts: &[PartId],
    ) -> (Self, Option<usize>) {
        let wiring = circuit.wiring();
        let all = branch::branches(wiring);
        let mut counts = std::iter::successors(Some(parts.len()), |count| Some(count / 2));
        let fitting = |count| {
            let branches = around::around(wiring, &all, &parts[..count]);
            (branches.len() <= most).then_some((branches, Some(count)))
        };
        let found = (all.len() > most).then(|| counts.find_map(fitting));
        let (branches, count) = found.flatten().unwrap_or((all, None));
        (Self::new(circuit, branches), count)
    }

    fn checked(circuit: &'c Circuit, branches: Vec<branch::Branch>) -> Result<Self, Error> {
        Error::check_size("symbols", branches.len(), MOST_SYMBOLS)?;
        Ok(Self::new(circuit, branches))
    }

    fn new(circuit: &'c Circuit, branches: Vec<branch::Branch>) -> Self {
        Self {
            ladder: Ladder::new(circuit.wiring(), branches),
            title: String::new(),
        }
    }

    /// Sets the heading of every sheet.
    #[must_use]
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// The number of sheets: at least one, each of about 40 lines.
    pub fn sheet_count(&self) -> usize {
        self.ladder.sheets.len()
    }

    /// An SVG file of all sheets, one below another.
    pub fn svg(&self) -> String {
        self.file(0..self.sheet_count())
    }

    /// An SVG file of one sheet, if there is one of this number. The first has the number 1.
    pub fn sheet_svg(&self, number: usize) -> Option<String> {
        let exists = (1..=self.sheet_count()).contains(&number);
        exists.then(|| self.file(number - 1..number))
    }

    fn file(&self, sheets: std::ops::Range<usize>) -> String {
        let mut plotter = Plotter::new(&self.ladder, &self.title, None);
        let mut body = format!(
            "<title>{}</title>\n<style>\n{}</style>\n",
            xml(&line(&self.title)),
            style(["#1b232c", "#59636f", "#fff"])
        );
        let mut y = 0;
        for index in sheets {
            let Sheet { group, height } = plotter.sheet(index);
            body += &format!("<g transform=\"translate(0 {y})\">\n{group}</g>\n");
            y += height;
        }
        root(
            " xmlns=\"http://www.w3.org/2000/svg\" class=\"drawing\"",
            [plotter.width, y],
            &body,
        )
    }

    /// For a replay page: an `svg` element for each sheet, with marks on all that it can light.
    pub(crate) fn marked(&self) -> (String, Keys) {
        let keys = Keys::new(self.ladder.wiring);
        let mut plotter = Plotter::new(&self.ladder, &self.title, Some(keys));
        let sheets = (0..self.sheet_count()).map(|index| {
            let Sheet { group, height } = plotter.sheet(index);
            // A sheet out of view is not laid out, and must still take its room.
            let shape = format!(" style=\"aspect-ratio:{}/{height}\"", plotter.width);
            root(&shape, [plotter.width, height], &group)
        });
        (sheets.collect(), plotter.keys.expect("it was given keys"))
    }
}

fn root(attributes: &str, [width, height]: [i64; 2], body: &str) -> String {
    format!(
        "<svg{attributes} width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n{body}</svg>\n"
    )
}

impl fmt::Debug for Schematic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schematic")
            .field("title", &self.title)
            .field("sheets", &self.sheet_count())
            .finish_non_exhaustive()
    }
}

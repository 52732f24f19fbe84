//! The measures of a whole drawing: its columns, its sheets, and where each symbol stands.

use std::ops::Range;

use fsm_draw::support::{COLUMN, columns, line, xml};

use super::branch::Branch;
use super::graph::{Item, LEFT, RIGHT};
use super::grid::Grid;
use super::references::References;
use super::rungs::{Rung, rungs};
use super::symbol::REACH;
use crate::model::Wiring;

pub(super) const NAME_SIZE: f64 = 12.0;
pub(super) const NOTE_SIZE: f64 = 10.0;

const FEWEST_COLUMNS: usize = 4;
const NARROWEST_COLUMN: i64 = 64;
/// Sheets are stretched to the widest, but not past what a laptop shows beside a remark.
const USUAL_WIDTH: i64 = 880;
/// On a single sheet, columns widen for the names of wires, up to this.
const WIDEST_FOR_A_WIRE: i64 = 110;
/// Between two upright wires on one border.
const LANE: i64 = 10;
/// A sheet ends before the rung that would take it past this many lines.
const SHEET_LINES: usize = 40;

/// A name as markup.
pub(super) fn text(name: &str) -> String {
    xml(&line(name))
}

pub(super) fn text_width(text: &str, size: f64) -> i64 {
    (columns(text) as f64 * COLUMN * size).ceil() as i64
}

#[derive(Debug)]
pub(super) struct Ladder<'c> {
    pub wiring: &'c Wiring,
    pub rungs: Vec<Rung>,
    pub references: References<'c>,
    /// The rungs and the columns of each sheet. There is always a sheet.
    pub sheets: Vec<(Range<usize>, Columns)>,
}

/// Each sheet has its own, so that one long name does not widen all.
#[derive(Debug)]
pub(super) struct Columns {
    /// The x of each border's first lane, from the left rail.
    borders: Vec<i64>,
    /// The x of the middle of each column.
    middles: Vec<i64>,
}

impl<'c> Ladder<'c> {
    pub fn new(wiring: &'c Wiring, branches: Vec<Branch>) -> Self {
        let rungs = rungs(wiring, branches);
        let references = References::new(wiring, &rungs);
        let count = (rungs.iter().map(|rung| rung.grid.width())).fold(FEWEST_COLUMNS, usize::max);
        let sheets = sheets(&rungs);
        let room = if sheets.len() == 1 {
            WIDEST_FOR_A_WIRE
        } else {
            0
        };
        let sheets = sheets.into_iter().map(|sheet| {
            let rungs = rungs[sheet.clone()]
                .iter()
                .zip(&references.first_lines[sheet.clone()]);
            (sheet, Columns::new(wiring, rungs, &references, count, room))
        });
        let mut sheets: Vec<_> = sheets.collect();
        let widest = sheets.iter().map(|(_, columns)| columns.width()).max();
        for (_, columns) in &mut sheets {
            columns.stretch(widest.unwrap_or(0).min(USUAL_WIDTH));
        }
        Self {
            wiring,
            rungs,
            references,
            sheets,
        }
    }
}

fn sheets(rungs: &[Rung]) -> Vec<Range<usize>> {
    let (mut sheets, mut start, mut lines) = (Vec::new(), 0, 0);
    for (index, rung) in rungs.iter().enumerate() {
        // A supply stays with the rung that it feeds.
        if lines > 1 && lines + rung.grid.height > SHEET_LINES {
            sheets.push(start..index);
            (start, lines) = (index, 0);
        }
        lines += rung.grid.height;
    }
    sheets.push(start..rungs.len());
    sheets
}

impl Columns {
    /// Takes each rung with the number of its first line. A column grows to `room` for a wire's name.
    fn new<'r>(
        wiring: &Wiring,
        rungs: impl Iterator<Item = (&'r Rung, &'r usize)>,
        references: &References<'_>,
        count: usize,
        room: i64,
    ) -> Self {
        let (mut widths, mut gaps) = (vec![NARROWEST_COLUMN; count], vec![0; count]);
        for (Rung { grid, .. }, first_line) in rungs {
            for (index, edge) in grid.graph.edges.iter().enumerate() {
                let point = if matches!(edge.item, Item::Symbol { .. }) {
                    0
                } else {
                    16
                };
                let name = text_width(&references.name(edge.item), NAME_SIZE) + point;
                let note = references.note(edge.item, first_line + grid.rows[index]);
                let width = &mut widths[column(grid, index, count)];
                *width = (*width).max(name.max(text_width(&note, NOTE_SIZE)) + 16);
                for net in [edge.tail, edge.head]
                    .into_iter()
                    .filter_map(|node| grid.graph.nets[node])
                {
                    let wanted = text_width(&wiring.nets[net.index()], NOTE_SIZE) + 2 * REACH + 6;
                    *width = (*width).max(if wanted <= room { wanted } else { 0 });
                }
            }
            for (node, lane) in lanes(grid).into_iter().enumerate().skip(2) {
                let gap = &mut gaps[border(grid, node, count)];
                *gap = (*gap).max(lane * LANE);
            }
        }
        let (mut borders, mut middles, mut x) = (vec![0], Vec::new(), 0);
        for (width, gap) in widths.into_iter().zip(gaps) {
            middles.push(x + gap + width / 2);
            x += gap + width;
            borders.push(x);
        }
        Self { borders, middles }
    }

    /// Widens all columns alike, if they are narrower than `width` together.
    fn stretch(&mut self, width: i64) {
        let (extra, count) = ((width - self.width()).max(0), self.middles.len() as i64);
        for (index, x) in (0..).zip(&mut self.borders) {
            *x += extra * index / count;
        }
        for (index, x) in (0..).zip(&mut self.middles) {
            *x += extra * (2 * index + 1) / (2 * count);
        }
    }

    /// From rail to rail.
    pub fn width(&self) -> i64 {
        self.borders[self.middles.len()]
    }

    /// The x of the middle of what stands on an edge.
    pub fn middle(&self, grid: &Grid, edge: usize) -> i64 {
        self.middles[column(grid, edge, self.middles.len())]
    }

    /// The nodes that have no label and room for their net's name, each with its top row and that name.
    pub fn wire_names<'w>(&self, wiring: &'w Wiring, grid: &Grid) -> Vec<(usize, usize, &'w str)> {
        let (xs, uprights) = (self.nodes(grid), grid.uprights(&grid.rows));
        let named = |node: usize| {
            let name = wiring.nets[grid.graph.nets[node]?.index()].as_str();
            let (row, half) = (uprights[node][0], text_width(name, NOTE_SIZE) / 2 + 2);
            let meets_item =
                grid.graph
                    .edges
                    .iter()
                    .enumerate()
                    .any(|(index, edge)| match edge.item {
                        Item::Symbol { .. } => {
                            grid.rows[index] == row
                                && (self.middle(grid, index) - xs[node]).abs() < half + REACH
                        }
                        _ => [edge.tail, edge.head].contains(&node),
                    });
            let meets_wire = (0..xs.len()).any(|other| {
                let [top, bottom] = uprights[other];
                let passes = other <= RIGHT || (top..=bottom).contains(&row);
                other != node && passes && (xs[other] - xs[node]).abs() <= half
            });
            let is_short = 2 * half <= WIDEST_FOR_A_WIRE - 2 * REACH;
            (is_short && !meets_item && !meets_wire).then_some((node, row, name))
        };
        (0..xs.len()).filter_map(named).collect()
    }

    /// The x of each node.
    pub fn nodes(&self, grid: &Grid) -> Vec<i64> {
        let x = |(node, lane)| self.borders[border(grid, node, self.middles.len())] + lane * LANE;
        lanes(grid).into_iter().enumerate().map(x).collect()
    }
}

/// A node's border in a ladder of `count` columns.
fn border(grid: &Grid, node: usize, count: usize) -> usize {
    match grid.borders[node] {
        border if border < grid.seam => border,
        border => border + count - grid.width(),
    }
}

/// A load stands at the right end of its edge, and all else at the left.
fn column(grid: &Grid, edge: usize, count: usize) -> usize {
    let edge = grid.graph.edges[edge];
    let is_last = edge.is_load && grid.borders[edge.head] >= grid.seam;
    if is_last || matches!(edge.item, Item::From(_)) {
        border(grid, edge.head, count) - 1
    } else {
        border(grid, edge.tail, count)
    }
}

/// Gives different lanes to the nodes that share a border and a row.
fn lanes(grid: &Grid) -> Vec<i64> {
    let uprights = grid.uprights(&grid.rows);
    let mut nodes: Vec<usize> = (0..uprights.len()).collect();
    nodes.retain(|node| ![LEFT, RIGHT].contains(node));
    nodes.sort_unstable_by_key(|&node| (grid.borders[node], uprights[node], node));
    let mut lanes = vec![0; uprights.len()];
    for on_border in nodes.chunk_by(|&a, &b| grid.borders[a] == grid.borders[b]) {
        let mut bottoms: Vec<usize> = Vec::new();
        for &node in on_border {
            let [top, bottom] = uprights[node];
            let lane = bottoms.iter().position(|&taken| taken < top);
            let lane = lane.unwrap_or_else(|| {
                bottoms.push(0);
                bottoms.len() - 1
            });
            (bottoms[lane], lanes[node]) = (bottom, lane as i64);
        }
    }
    lanes
}

//! The replies of all secrets to all guesses, a byte each: stored if they fit in memory, and scored
//! on demand if not.
//!
//! The search only asks whether two secrets give the same reply to a guess. So a byte is a *label*
//! that means something within its column alone, and a game may have any number of replies.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::game::Game;
use crate::kernel::rows::{self, Lane, Rows};
use crate::kernel::{Backend, dispatch};
use crate::optimal::budget::{Stopped, WorkMeter};
use crate::rules::List;

/// The guesses that are scanned together: one for each bit of a `u64`.
pub(super) const BLOCK: usize = 64;

/// The label of every reply that a guess gets after 255 others. It equals nothing, itself included.
pub(super) const RARE: u8 = u8::MAX;

/// Up to this many replies, numbering them without gaps saves the scan some work.
const FEW_IDS: usize = 128;

/// How many rows stay in the cache while they are written.
const BAND: usize = 256;

/// The labels of one secret for a block of guesses.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line(pub [u8; BLOCK]);

impl Line {
    pub const ZERO: Self = Self([0; BLOCK]);
}

/// Labels, with a row for each of some secrets.
#[derive(Default)]
pub(super) struct Table {
    pub lines: Vec<Line>,
    /// The lines in a row. It is odd, so that a column spreads over all the sets of a cache.
    pub stride: usize,
    /// Every label is below this. Above 255, some are [`RARE`].
    pub labels: usize,
    /// No guess gets more replies than this beside the winning one.
    branches: usize,
}

/// Numbers the replies to one guess in the order in which they come.
#[derive(Default)]
pub(super) struct Labeller {
    /// By the id of a reply: its label plus 1, or 0.
    labels: Vec<u32>,
    seen: Vec<u32>,
}

impl Labeller {
    /// Calls `each` with the place and the label of each of `ids`, and gives the number of labels.
    #[inline(always)]
    fn label(
        &mut self,
        id_count: usize,
        ids: impl Iterator<Item = u32>,
        mut each: impl FnMut(usize, u32),
    ) -> usize {
        if self.labels.len() < id_count {
            self.labels = vec![0; id_count];
        }
        for (place, id) in ids.enumerate() {
            let label = &mut self.labels[id as usize];
            if *label == 0 {
                self.seen.push(id);
                *label = self.seen.len() as u32;
            }
            each(place, *label - 1);
        }
        let count = self.seen.len();
        (self.seen.drain(..)).for_each(|id| self.labels[id as usize] = 0);
        count
    }

    /// Writes the labels of `ids` as bytes. Gives their number, and whether one is the win.
    fn write<T: Lane>(&mut self, list: &List, ids: &[T], out: &mut [u8]) -> (usize, bool) {
        let ids = ids.iter().map(|&id| id.into());
        let wins = ids.clone().fold(0, u32::max) == list.winning_id();
        let write = |place: usize, label: u32| out[place] = label.min(RARE.into()) as u8;
        (self.label(list.id_count(), ids, write), wins)
    }
}

pub(super) struct Matrix<'a> {
    game: &'a Game<'a>,
    pub backend: Backend,
    pub stored: Option<Table>,
}

impl<'a> Matrix<'a> {
    pub fn new(
        game: &'a Game<'a>,
        max_bytes: usize,
        backend: Backend,
        meter: &mut WorkMeter<'_>,
    ) -> Result<Self, Stopped> {
        let mut matrix = Self {
            game,
            backend,
            stored: None,
        };
        let row = (game.words.len().div_ceil(BLOCK) | 1) * BLOCK;
        if game.weights.len() <= max_bytes / row {
            let (mut table, labeller) = (Table::default(), &mut Labeller::default());
            matrix.score(&game.secrets(), &game.words, &mut table, labeller, meter)?;
            matrix.stored = Some(table);
        }
        Ok(matrix)
    }

    pub fn bytes(&self) -> usize {
        (self.stored.as_ref()).map_or(0, |table| table.lines.len() * BLOCK)
    }

    /// No guess gets more replies than this beside the winning one.
    pub fn branches(&self) -> u32 {
        let any = self.game.list.id_count() - 1;
        let branches = self.stored.as_ref().map_or(any, |table| table.branches);
        branches.clamp(1, any.max(1)) as u32
    }

    /// About how many nanoseconds one label takes in [`column`](Self::column).
    pub fn effort(&self) -> usize {
        if self.stored.is_some() { 2 } else { 16 }
    }

    /// Writes a label for each secret of `set`. Two are equal if and only if their replies to `guess`
    /// are, and all are below 256 or the size of the set.
    #[inline]
    pub fn column(&self, set: &[u32], guess: u32, labeller: &mut Labeller, out: &mut Vec<u32>) {
        out.clear();
        if let Some(table) = &self.stored {
            let (block, lane) = (guess as usize / BLOCK, guess as usize % BLOCK);
            let lines = &table.lines[block..];
            let label = |&secret: &u32| u32::from(lines[secret as usize * table.stride].0[lane]);
            out.extend(set.iter().map(label));
            if table.labels <= usize::from(RARE) || !out.contains(&RARE.into()) {
                return;
            }
            out.clear();
        }
        let (list, words) = (self.game.list, &self.game.words);
        out.extend(set.iter().map(|&secret| words[secret as usize]));
        let ids = list.scores(out, words[guess as usize]).into_iter();
        labeller.label(list.id_count(), ids, |place, label| out[place] = label);
    }

    /// Fills `table` with a row for each of `set`, and a column for each of `words`.
    pub fn score(
        &self,
        set: &[u32],
        words: &[u32],
        table: &mut Table,
        labeller: &mut Labeller,
        meter: &mut WorkMeter<'_>,
    ) -> Result<(), Stopped> {
        let (list, id_count) = (self.game.list, self.game.list.id_count());
        let secrets: Vec<u32> = set.iter().map(|&s| self.game.words[s as usize]).collect();
        table.stride = words.len().div_ceil(BLOCK) | 1;
        table.lines.clear();
        table.lines.reserve_exact(set.len() * table.stride);
        (table.labels, table.branches) = (0, 0);
        if (FEW_IDS..=usize::from(RARE)).contains(&id_count) {
            // The ids of Wordle's replies serve as labels, so the rows can be written a few at a time.
            (table.labels, table.branches) = (id_count, id_count);
            let mut rows = Rows::<u8>::new(list);
            return secrets.chunks(BAND).try_for_each(|band| {
                rows.fill(band);
                let mut write = |word, column: &mut [u8]| {
                    dispatch!(self.backend, _ => column.copy_from_slice(rows.row(word)));
                };
                self.append(band.len(), words, table, meter, &mut write)
            });
        }
        let (mut labels, mut branches) = (0, 0);
        let mut note = |(count, wins): (usize, bool)| {
            (labels, branches) = (labels.max(count), branches.max(count - usize::from(wins)));
        };
        if id_count <= 256 {
            let mut rows = Rows::<u8>::new(list);
            rows.fill(&secrets);
            let mut write = |word, out: &mut [u8]| note(labeller.write(list, rows.row(word), out));
            self.append(set.len(), words, table, meter, &mut write)?;
        } else {
            let mut rows = Rows::<u32>::new(list);
            rows.fill(&secrets);
            let mut write = |word, out: &mut [u8]| note(labeller.write(list, rows.row(word), out));
            self.append(set.len(), words, table, meter, &mut write)?;
        }
        (table.labels, table.branches) = (labels, branches);
        Ok(())
    }

    /// Adds `rows` rows to `table`. `write` gives their labels for one of `words`.
    fn append(
        &self,
        rows: usize,
        words: &[u32],
        table: &mut Table,
        meter: &mut WorkMeter<'_>,
        write: &mut dyn FnMut(u32, &mut [u8]),
    ) -> Result<(), Stopped> {
        let (top, height) = (table.lines.len(), rows.next_multiple_of(16));
        table.lines.resize(top + rows * table.stride, Line::ZERO);
        let mut columns = vec![0; BLOCK * height];
        for (block, words) in words.chunks(BLOCK).enumerate() {
            for (&word, column) in words.iter().zip(columns.chunks_exact_mut(height)) {
                meter.spend(20 + rows)?;
                write(word, &mut column[..rows]);
            }
            let lines = &mut table.lines[top + block..];
            dispatch!(self.backend, simd => transpose(simd, &columns, rows, lines, table.stride));
        }
        Ok(())
    }
}

/// Turns [`BLOCK`] columns into the first line of each of `rows` rows, in squares of 16 by 16.
#[inline(always)]
fn transpose<S: Simd>(simd: S, columns: &[u8], rows: usize, lines: &mut [Line], stride: usize) {
    let height = columns.len() / BLOCK;
    for top in (0..rows).step_by(16) {
        for left in (0..BLOCK).step_by(16) {
            let mut square = [u8x16::splat(simd, 0); 16];
            for (at, vector) in square.iter_mut().enumerate() {
                *vector = u8x16::from_slice(simd, &columns[(left + at) * height + top..][..16]);
            }
            let square = rows::transpose(square);
            for row in top..rows.min(top + 16) {
                square[row - top].store_slice(&mut lines[row * stride].0[left..][..16]);
            }
        }
    }
}

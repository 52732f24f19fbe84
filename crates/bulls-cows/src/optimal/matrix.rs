//! The reply of every secret to every guess: stored if it fits in memory, and computed on demand if not.

use std::borrow::Cow;

use super::bounds::SearchLimits;
use super::budget::{Stopped, WorkMeter};
use super::scan::{BLOCK, HOPELESS, Rows, Summary, find, scan};
use crate::kernel::matrix::{ReplyNumber, Square, score};
use crate::kernel::{Backend, Entry, Packer, dispatch};
use crate::rules::{Board, Code, Reply};

/// How many guesses are scored between two polls of the stop condition.
const STRIP: usize = 16 * BLOCK;

/// Secrets and guesses are given as indices into two sorted lists.
pub(super) struct ReplyMatrix<'a> {
    pub board: &'a Board,
    pub secrets: &'a [Code],
    pub guesses: Cow<'a, [Code]>,
    /// Each secret's index among the guesses. `None` if the two lists are equal.
    indices: Option<Vec<u32>>,
    backend: Backend,
    packer: Packer,
    /// The key of each secret's family.
    families: Vec<u64>,
    /// The number of guesses, rounded up to a block with copies of the last.
    width: usize,
    /// The guesses' symbols, a plane for each place.
    planes: Vec<Vec<u8>>,
    stored: Option<Stored>,
}

struct Stored {
    bytes: Vec<u8>,
    /// Where the first row begins, at the start of a cache line.
    start: usize,
    /// An odd number of cache lines, so that a column spreads over all the sets of a cache.
    stride: usize,
}

impl<'a> ReplyMatrix<'a> {
    /// The guesses are the board's codes, or just the secrets if `candidates_only`.
    pub fn new(
        board: &'a Board,
        secrets: &'a [Code],
        candidates_only: bool,
        max_bytes: usize,
        backend: Backend,
        meter: &mut WorkMeter<'_>,
    ) -> Result<Self, Stopped> {
        let (mut guesses, mut indices) = (Cow::Borrowed(secrets), None);
        if !candidates_only && secrets.len() < board.code_count() {
            let (mut codes, mut found) = (Vec::with_capacity(board.code_count()), Vec::new());
            for code in board.codes() {
                meter.spend(8)?;
                if secrets.get(found.len()) == Some(&code) {
                    found.push(codes.len() as u32);
                }
                codes.push(code);
            }
            (guesses, indices) = (Cow::Owned(codes), Some(found));
        }
        let width = guesses.len().next_multiple_of(BLOCK);
        let mut planes = Vec::new();
        for place in 0..board.length() {
            meter.spend(width)?;
            let mut plane = Vec::with_capacity(width);
            plane.extend(guesses.iter().map(|guess| guess.symbol(place)));
            plane.resize(width, plane[guesses.len() - 1]);
            planes.push(plane);
        }
        let (packer, mut families) = (Packer::new(board), Vec::with_capacity(secrets.len()));
        for &secret in secrets {
            meter.spend(8)?;
            families.push(packer.entry(secret).family);
        }
        let mut matrix = Self {
            board,
            secrets,
            guesses,
            indices,
            backend,
            packer,
            families,
            width,
            planes,
            stored: None,
        };
        let stride = width + 64;
        if secrets.len() <= max_bytes / stride {
            let mut bytes = vec![0; secrets.len() * stride + 63];
            let start = bytes.as_ptr().addr().wrapping_neg() % 64;
            for (secrets, rows) in secrets
                .chunks(512)
                .zip(bytes[start..].chunks_mut(512 * stride))
            {
                for first in (0..width).step_by(STRIP) {
                    meter.spend(secrets.len() * STRIP / 8)?;
                    matrix.score(first, secrets, &mut rows[first..], stride);
                }
            }
            matrix.stored = Some(Stored {
                bytes,
                start,
                stride,
            });
        }
        Ok(matrix)
    }

    /// The memory that the stored replies take.
    pub fn bytes(&self) -> usize {
        self.stored.as_ref().map_or(0, |stored| stored.bytes.len())
    }

    pub fn reply_count(&self) -> usize {
        ReplyNumber::count(self.planes.len())
    }

    /// The guess that is `secret`.
    #[inline]
    pub fn guess_of(&self, secret: u32) -> u32 {
        self.indices
            .as_ref()
            .map_or(secret, |indices| indices[secret as usize])
    }

    /// About how many nanoseconds one reply takes in [`replies`](Self::replies).
    pub fn effort(&self) -> usize {
        if self.stored.is_some() { 1 } else { 3 }
    }

    /// Calls `each` with the reply of every secret of `set` to `guess`, in order.
    #[inline(always)]
    pub fn replies(&self, set: &[u32], guess: u32, mut each: impl FnMut(ReplyNumber)) {
        if let Some(stored) = &self.stored {
            let column = &stored.bytes[stored.start + guess as usize..];
            for &secret in set {
                each(ReplyNumber(column[secret as usize * stored.stride]));
            }
        } else {
            let guess = match self.indices {
                None => self.entry(guess),
                Some(_) => self.packer.entry(self.guesses[guess as usize]),
            };
            dispatch!(self.backend, _ => for &secret in set {
                let reply = self.packer.score(self.entry(secret), guess);
                each(ReplyNumber::of(reply, self.planes.len()));
            });
        }
    }

    #[inline(always)]
    fn entry(&self, secret: u32) -> Entry {
        Entry {
            family: self.families[secret as usize],
            code: self.secrets[secret as usize],
        }
    }

    /// Fills `square` with the secrets of `set`.
    pub fn lay_out(&self, set: &[u32], (square, entries): &mut (Square, Vec<Entry>)) {
        entries.clear();
        entries.extend(set.iter().map(|&secret| self.entry(secret)));
        dispatch!(self.backend, simd => square.fill(simd, self.packer, entries));
    }

    /// Adds to `sizes` how the secret in `row` of `square` splits them all.
    pub fn count_among(&self, square: &Square, row: usize, sizes: &mut [u32; Reply::COUNT]) {
        let sizes = &mut sizes[..self.reply_count()];
        dispatch!(self.backend, simd => square.count(simd, row, sizes));
    }

    /// As [`scan`](Self::scan) with sizes, where the guesses are the secrets of `set` themselves.
    pub fn scan_among(
        &self,
        set: &[u32],
        limits: SearchLimits,
        buffers: &mut (Square, Vec<Entry>),
        penalties: &mut Vec<u8>,
    ) -> Summary {
        const IN_ORDER: [u32; 256] = {
            let (mut rows, mut row) = ([0; 256], 0);
            while row < 256 {
                rows[row] = row as u32;
                row += 1;
            }
            rows
        };
        self.lay_out(set, buffers);
        let square = &mut buffers.0;
        dispatch!(self.backend, simd => square.score(simd));
        penalties.resize(square.width, 0);
        let rows = Rows {
            bytes: &square.replies,
            stride: square.width,
            rows: &IN_ORDER[..set.len()],
            numbers: self.reply_count(),
        };
        self.scan_rows(rows, limits, true, penalties)
    }

    #[inline(never)]
    fn scan_rows(&self, rows: Rows, limits: SearchLimits, sizes: bool, out: &mut [u8]) -> Summary {
        dispatch!(self.backend, simd => scan(simd, rows, limits, sizes, out))
    }

    /// Writes the penalty of every guess on `set`, of at most 255 secrets. Without `sizes` it
    /// counts only the parts, which is several times as fast.
    pub fn scan(
        &self,
        set: &[u32],
        limits: SearchLimits,
        sizes: bool,
        penalties: &mut Vec<u8>,
        meter: &mut WorkMeter<'_>,
    ) -> Result<Summary, Stopped> {
        let numbers = self.reply_count();
        let kernel = |bytes: &[u8], stride, rows: &[u32], out: &mut [u8]| {
            let rows = Rows {
                bytes,
                stride,
                rows,
                numbers,
            };
            self.scan_rows(rows, limits, sizes, out)
        };
        penalties.resize(self.width, 0);
        if let Some(stored) = &self.stored {
            meter.spend(set.len() * self.width / if sizes { 32 } else { 128 })?;
            let bytes = &stored.bytes[stored.start..];
            return Ok(kernel(bytes, stored.stride, set, penalties));
        }
        let secrets: Vec<Code> = set.iter().map(|&s| self.secrets[s as usize]).collect();
        let in_order: Vec<u32> = (0..set.len() as u32).collect();
        let stride = STRIP.min(self.width) + 64;
        let mut bytes = vec![0; set.len() * stride];
        let mut summary = Summary {
            penalty: HOPELESS,
            spread: 0,
        };
        for (strip, penalties) in penalties.chunks_mut(STRIP).enumerate() {
            meter.spend((set.len() + 64) * penalties.len() / 8)?;
            self.score(strip * STRIP, &secrets, &mut bytes, stride);
            let found = kernel(&bytes, stride, &in_order, penalties);
            summary.penalty = summary.penalty.min(found.penalty);
            summary.spread = summary.spread.max(found.spread);
        }
        Ok(summary)
    }

    /// Lists the guesses that have `penalty`, and gives the next penalty above it that any has.
    pub fn find(&self, penalties: &[u8], penalty: u8, out: &mut Vec<u32>) -> u8 {
        out.clear();
        let next = dispatch!(self.backend, simd => find(simd, penalties, penalty, out));
        out.truncate(out.partition_point(|&guess| (guess as usize) < self.guesses.len()));
        next
    }

    /// Scores one strip of guesses.
    fn score(&self, first: usize, secrets: &[Code], out: &mut [u8], stride: usize) {
        let strip = first..self.width.min(first + STRIP);
        let planes: Vec<&[u8]> = self.planes.iter().map(|p| &p[strip.clone()]).collect();
        dispatch!(self.backend, simd => score(simd, &planes, secrets, out, stride));
    }
}

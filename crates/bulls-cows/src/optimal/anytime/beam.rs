//! A beam search of any width, in which the guesses for a set race by successive halving.
//!
//! The *value* of a set at level 0 is that of the guess with the best [`Forecast`], with its parts
//! at level 0: a greedy tree. At level `L`, the `3^L` guesses with the best forecasts are valued
//! with their parts at level 0, the best third of them with their parts at level 1, and so on, until
//! the winner has its parts at level `L`. Guesses are compared only at one level, so an error that
//! they share does no harm. Every value is the score of a real strategy, and none is a bound.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cache::Cache;
use super::score::{Place, Score};
use crate::greedy::{Forecast, GUESS, ShortlistScratch, Shortlister};
use crate::kernel::threads::{self, lock};
use crate::kernel::{Entry, Packer, sort_by_number};
use crate::optimal::budget::Stopped;
use crate::optimal::job::Job;
use crate::rules::{Code, Reply};
use crate::tree::TreeBuilder;

/// Smaller sets are quicker to value again than to look up.
const CACHED: usize = 10;

/// From this size on, the guesses of a race and the parts of a guess go to several threads.
const SHARED: usize = 600;

/// How far behind the best a guess may be, in units of the square root of the size of the set: by
/// its forecast to start a race, and by its value to stay in it.
const REACH: f64 = 1.0;
const LAG: f64 = 0.4;

/// What is added to those for each secret. Early in a game the parts of a guess are alike in more
/// than their sizes, so their errors share a sign: on 5 × 8 with repeats, the best opening has a
/// forecast almost 600 guesses behind. The reach grows so only from [`EARLY`] secrets on.
const REACH_BIAS: f64 = 0.02;
const LAG_BIAS: f64 = 0.005;
const EARLY: usize = 1000;

/// How many guesses start a race at `level`.
pub(super) fn width(level: u8) -> usize {
    3usize.saturating_pow(level.into())
}

/// The best that a search of a set found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub score: Score,
    pub guess: Code,
    /// The level at which the parts of the guess attain the score.
    level: u8,
    /// Whether no wider search is expected to do better.
    pub settled: bool,
    /// At level 0: the forecast of the guess, and by how many guesses that of a rival may be worse.
    forecast: u64,
    slack: f32,
}

impl Value {
    fn new(score: Score, guess: Code, level: u8, settled: bool) -> Self {
        Self {
            score,
            guess,
            level,
            settled,
            forecast: 0,
            slack: 0.0,
        }
    }
}

/// What all threads share.
pub(super) struct Beam<'a> {
    job: &'a Job<'a>,
    packer: Packer,
    forecast: Forecast,
    shortlister: Shortlister<'a>,
    cache: Cache,
    idle: Mutex<Vec<ShortlistScratch>>,
    /// In rough nanoseconds.
    work: AtomicU64,
}

/// A set, grouped by the replies to one guess.
pub(super) struct Split {
    members: Vec<Entry>,
    /// The reply, the start and the end of each part but the winning one, by reply.
    parts: Vec<(Reply, usize, usize)>,
    wins: bool,
}

impl Split {
    pub fn parts(&self) -> impl Iterator<Item = (Reply, &[Entry])> {
        (self.parts.iter()).map(|&(reply, start, end)| (reply, &self.members[start..end]))
    }
}

impl<'a> Beam<'a> {
    pub fn new(job: &'a Job<'a>, forecast: Forecast, max_bytes: usize) -> Self {
        let (board, options) = (job.candidates.board(), job.options);
        let only = options.candidates_only;
        Self {
            job,
            packer: Packer::new(board),
            forecast,
            shortlister: Shortlister::new(board, forecast, only, options.backend, job.stop),
            cache: Cache::new(max_bytes),
            idle: Mutex::default(),
            work: AtomicU64::new(0),
        }
    }

    pub fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    /// Runs `work` on this thread.
    pub fn with<T>(&self, work: impl FnOnce(&mut Searcher<'_>) -> T) -> T {
        let idle = lock(&self.idle).pop();
        let mut searcher = Searcher {
            beam: self,
            scratch: idle.unwrap_or_else(|| self.shortlister.scratch()),
            replies: Vec::new(),
            work: 0,
        };
        let result = work(&mut searcher);
        self.work.fetch_add(searcher.work, Relaxed);
        lock(&self.idle).push(searcher.scratch);
        result
    }
}

/// One thread's search, with its buffers.
pub(super) struct Searcher<'a> {
    beam: &'a Beam<'a>,
    scratch: ShortlistScratch,
    replies: Vec<u8>,
    work: u64,
}

type Task<'a> = dyn Fn(&mut Searcher<'_>, usize) -> Result<Value, Stopped> + Sync + 'a;

impl Searcher<'_> {
    pub fn split(&mut self, set: &[Entry], guess: Code) -> Split {
        self.work += 300 + 12 * set.len() as u64;
        let (packer, backend) = (self.beam.packer, self.beam.job.options.backend);
        let mut members = set.to_vec();
        let sizes = packer.split(backend, guess, set, &mut members, &mut self.replies);
        let (mut parts, mut start) = (Vec::with_capacity(set.len().min(32)), 0);
        for (reply, size) in sizes.misses(packer.length) {
            parts.push((reply, start, start + size));
            start += size;
        }
        Split {
            members,
            parts,
            wins: start < set.len(),
        }
    }

    /// As [`Shortlister::list`].
    pub fn shortlist(
        &mut self,
        set: &[Entry],
        at: Place,
        width: usize,
        cutoff: u64,
    ) -> Result<Vec<(u64, Code)>, Stopped> {
        let job = self.beam.job;
        job.stop.check().map_err(|_| Stopped)?;
        let guesses = match job.options.candidates_only {
            true => 8 * set.len(),
            false => job.candidates.board().code_count(),
        };
        self.work += 1000 + guesses as u64 * (16 + set.len() as u64) / 128;
        let shortlister = &self.beam.shortlister;
        (shortlister.list(&mut self.scratch, set, at.tried, width, cutoff)).ok_or(Stopped)
    }

    pub fn value(&mut self, set: &[Entry], at: Place, level: u8) -> Result<Value, Stopped> {
        if set.len() <= 2 {
            let score = at.guess_for(set.len()) + at.after(None).guess_for(set.len() - 1);
            return Ok(Value::new(score, set[0].code, 0, true));
        }
        let cache = &self.beam.cache;
        let key = (set.len() >= CACHED).then(|| cache.key(set, at.guesses));
        let get = |level: u8| cache.get(key? ^ u64::from(level));
        let put = |level: u8, value: &Value| {
            key.inspect(|key| cache.put(key ^ u64::from(level), set.len(), *value));
        };
        self.work += 50 + 2 * set.len() as u64;
        let first = match get(0) {
            Some(value) => value,
            None => self.greedy(set, at).inspect(|value| put(0, value))?,
        };
        if level == 0 || first.settled {
            return Ok(first);
        }
        match get(level) {
            Some(value) => Ok(value),
            None => (self.race(set, at, level, first)).inspect(|value| put(level, value)),
        }
    }

    /// The value at level 0.
    fn greedy(&mut self, set: &[Entry], at: Place) -> Result<Value, Stopped> {
        let (beam, size) = (self.beam, set.len());
        let candidate = beam.shortlister.best_candidate(set);
        if let Some((_, guess, parts)) = candidate {
            self.work += 2 * (size * size) as u64;
            // A candidate that leaves one pair does as well as any other guess can.
            if parts == size || (parts + 1 == size && at.guesses >= 3) {
                let second = at.after(None);
                let score = at.guess_for(size)
                    + second.guess_for(size - 1)
                    + second.after(None).guess_for(size - parts);
                return Ok(Value::new(score, guess, 0, true));
            }
        }
        let mut best = candidate.map_or((u64::MAX, set[0].code), |(cost, guess, _)| (cost, guess));
        if candidate.is_none() || !beam.job.options.candidates_only {
            best = self.shortlist(set, at, 1, best.0)?.pop().unwrap_or(best);
        }
        let split = self.split(set, best.1);
        let mut value = self.add_up(&split, best.1, at, 0, None)?;

        // A rival must have a lower bound below the score. Its forecast lies above that bound by
        // the excess of its parts, which for a good guess is near that of this one.
        let bound = size
            + split
                .parts()
                .map(|(_, part)| 2 * part.len() - 1)
                .sum::<usize>();
        let excess: f64 = split
            .parts()
            .map(|(_, part)| beam.forecast.excess(part.len()))
            .sum();
        let room = value.score.weighed(4) - 1 - bound as i64;
        (value.forecast, value.slack) = (best.0, room as f32 + 0.5 * excess as f32 + 0.3);
        value.settled = value.slack <= 0.0 || at.guesses < 2;
        Ok(value)
    }

    /// The value at a level above 0. `first` is the value at level 0.
    fn race(
        &mut self,
        set: &[Entry],
        at: Place,
        level: u8,
        first: Value,
    ) -> Result<Value, Stopped> {
        let size = set.len() as f64;
        // Errors that are independent add up as a square root.
        let noise = size.sqrt() * (1.0 + f64::from(level) / 4.0);
        let weight = 2 + 2 * i64::from(level);
        let bias = if set.len() < EARLY { 0.0 } else { REACH_BIAS };
        let reach = REACH * noise + bias * size + 2.0 * f64::from(first.score.late);
        let cutoff = first.forecast + (reach.min(first.slack.into()) * GUESS as f64) as u64;
        let listed = self.shortlist(set, at, width(level), cutoff)?;
        let mut runners: Vec<Code> = listed.iter().map(|&(_, guess)| guess).collect();
        let (mut best, mut round, mut settled) = (first, 0, runners.len() < width(level));
        settled &= reach >= first.slack.into();
        while !runners.is_empty() && round <= level {
            if runners.len() == 1 {
                round = level;
            }
            let to_beat = Some(best.score);
            let mut values = self.each(set.len(), runners.len(), &|searcher, runner| {
                let split = searcher.split(set, runners[runner]);
                match split.parts[..] {
                    [_] if !split.wins => Ok(Value {
                        settled: true,
                        ..first
                    }),
                    _ => searcher.add_up(&split, runners[runner], at, round, to_beat),
                }
            })?;
            for value in &values {
                if value.score < best.score {
                    best = *value;
                }
            }
            sort_by_number(&mut values, |value| value.score.weighed(weight) as u64);
            let lag = LAG * noise + LAG_BIAS * size / f64::from(1 + round);
            let last = values[0].score.weighed(weight) + lag as i64;
            values.retain(|value| !value.settled);
            settled &= values.is_empty();
            round += 1;
            values.truncate(width(level.saturating_sub(round)));
            values.retain(|value| value.score.weighed(weight) <= last);
            runners = values.iter().map(|value| value.guess).collect();
        }
        Ok(Value { settled, ..best })
    }

    /// The value of `guess`, with its parts at `level`.
    pub fn value_of(
        &mut self,
        set: &[Entry],
        guess: Code,
        at: Place,
        level: u8,
    ) -> Result<Value, Stopped> {
        let split = self.split(set, guess);
        self.add_up(&split, guess, at, level, None)
    }

    /// Sums the values of the parts. It gives up, with a settled score that is no better than
    /// `to_beat`, once no search of the other parts could beat that.
    fn add_up(
        &mut self,
        split: &Split,
        guess: Code,
        at: Place,
        level: u8,
        to_beat: Option<Score>,
    ) -> Result<Value, Stopped> {
        let (size, below) = (split.members.len(), at.after(Some(guess)));
        let mut sum = Value::new(at.guess_for(size), guess, level, true);
        let mut add = |value: Value| {
            sum.score = sum.score + value.score;
            sum.settled &= value.settled;
        };
        if size >= SHARED {
            let parts: Vec<&[Entry]> = split.parts().map(|(_, part)| part).collect();
            let task: &Task<'_> = &|searcher, part| searcher.value(parts[part], below, level);
            self.each(size, parts.len(), task)?
                .into_iter()
                .for_each(add);
            return Ok(sum);
        }
        let least = |part: &[Entry]| Score {
            late: 0,
            total: 2 * part.len() as i32 - 1,
        };
        let mut bound = split
            .parts()
            .fold(at.guess_for(size), |sum, (_, part)| sum + least(part));
        for (_, part) in split.parts() {
            if to_beat.is_some_and(|score| bound >= score) {
                return Ok(Value::new(bound, guess, level, true));
            }
            let value = self.value(part, below, level)?;
            if value.settled {
                bound = bound + value.score - least(part);
            }
            add(value);
        }
        Ok(sum)
    }

    /// Runs `count` tasks on a set of `size` secrets.
    fn each(&mut self, size: usize, count: usize, task: &Task<'_>) -> Result<Vec<Value>, Stopped> {
        if size < SHARED || threads::count() == 1 {
            return (0..count).map(|index| task(self, index)).collect();
        }
        let (beam, results) = (self.beam, Mutex::new(vec![Err(Stopped); count]));
        threads::for_each(0..count, &|index| {
            let result = beam.with(|searcher| task(searcher, index));
            lock(&results)[index] = result;
        });
        std::mem::take(&mut *lock(&results)).into_iter().collect()
    }

    /// Appends the strategy behind `value`. The sets below it are searched at least at `levels`,
    /// which go by depth.
    pub fn write(
        &mut self,
        reply: Reply,
        set: &[Entry],
        at: Place,
        value: Value,
        levels: &[u8],
        out: &mut TreeBuilder,
    ) -> Result<(), Stopped> {
        let (split, below) = (self.split(set, value.guess), at.after(Some(value.guess)));
        let (least, deeper) = levels.split_first().unwrap_or((&0, &[]));
        let node = out.open(reply, value.guess, split.wins);
        for (reply, part) in split.parts() {
            let value = self.value(part, below, value.level.max(*least))?;
            self.write(reply, part, below, value, deeper, out)?;
        }
        out.close(node);
        Ok(())
    }
}

//! A move or a ranking within a time limit.
//!
//! It goes in rounds, each on a larger sample of the candidates. A round scores the leaders of the
//! last one and some fresh guesses, and then climbs: it scores the neighbours of the leaders for as
//! long as that finds a better guess. The speed of each round sizes the next, and tells whether the
//! search of an untimed move would fit instead. Nothing is laid out for a whole board before that.

use std::time::{Duration, Instant};

use fsm_core::support::StopCondition;
use rand_pcg::Pcg64Mcg;

use super::best::{Preference, put_in_order};
use super::moves::{MOST_DRAWN, MOST_SLICED, spread};
use super::pick::MoveScratch;
use super::search::{Greedy, History, StructureScratch};
use super::stop::LatchedStop;
use super::{Choice, Sample, Strategy};
use crate::kernel::Entry;
use crate::rules::{Candidates, Code, Partition};

/// Work is counted in pairs. It takes about this much to draw, sort and lay out one code.
const PER_CODE: u64 = 2000;

/// The work of the round that is played whatever the clock says: a fraction of a millisecond.
const FIRST_ROUND: u64 = 1 << 20;

/// How many leaders have their neighbours scored.
const CLIMBERS: usize = 4;

/// The guesses that a round has found, best first.
struct Leaders {
    guesses: Vec<Code>,
    sample: Option<Sample>,
}

/// One move under a time limit.
pub(super) struct Timed<'a> {
    search: &'a Greedy<'a>,
    candidates: &'a Candidates,
    history: History,
    started: Instant,
    /// The time from `started` in which the search must end.
    limit: Duration,
    random: Pcg64Mcg,
}

impl<'a> Timed<'a> {
    pub fn new(search: &'a Greedy<'a>, candidates: &'a Candidates, limit: Duration) -> Self {
        let history = History::of(candidates);
        Self {
            search,
            candidates,
            history,
            started: Instant::now(),
            limit,
            random: search.random(history),
        }
    }

    /// The best `top` guesses, or as many as there is time to score against all candidates.
    /// A `ranking` has no use for symmetry, and may list guesses that tell nothing.
    pub fn best(mut self, top: usize, ranking: bool) -> Vec<Choice> {
        let first = self.exactly(self.candidates.first());
        // Each guess that is reported takes another such pass. Applying the reply takes one more,
        // and the time to write out the candidates that are left.
        let pass = self.started.elapsed();
        let listing = Duration::from_nanos(6 * first.partition.largest() as u64);
        self.limit = (self.limit - self.limit / 10).saturating_sub(pass + listing);
        let whole = self.limit;
        let passes = pass.saturating_mul(top.try_into().unwrap_or(u32::MAX));
        self.limit = whole.saturating_sub(passes.min(whole / 2).max(pass));

        let openings = self.search.openings(self.history).filter(|_| !ranking);
        let mut leaders = match openings {
            _ if self.search.options.strategy == Strategy::First => Leaders {
                guesses: self.candidates.iter().take(top.min(MOST_DRAWN)).collect(),
                sample: None,
            },
            Some(openings) => Leaders {
                guesses: openings.iter().rev().map(|entry| entry.code).collect(),
                sample: None,
            },
            None => match self.search_in_rounds(top, ranking) {
                Ok(untimed) => return untimed,
                Err(mut leaders) => {
                    leaders.guesses.truncate(top);
                    leaders
                }
            },
        };
        self.limit = whole;
        let mut scored = Vec::new();
        for &guess in &leaders.guesses {
            if !scored.is_empty() && self.left() < pass {
                let sample = self.sample(scored.len(), self.candidates.len());
                leaders.sample.get_or_insert(sample);
                break;
            }
            scored.push(self.exactly(guess));
        }
        if !ranking {
            // A candidate always splits the candidates, which the best of a sample need not.
            scored.retain(|choice| choice.partition.part_count() > 1);
            if scored.is_empty() {
                scored.push(first);
            }
        }
        self.in_order(&scored, top, leaders.sample)
    }

    fn left(&self) -> Duration {
        self.limit.saturating_sub(self.started.elapsed())
    }

    fn sample(&self, guesses: usize, candidates: usize) -> Sample {
        Sample {
            guesses,
            candidates,
            seed: self.search.options.seed,
            is_timed: true,
        }
    }

    fn exactly(&self, guess: Code) -> Choice {
        let partition = self.candidates.partition(guess);
        Choice {
            guess,
            partition: partition.expect("the guess is the board's"),
            sample: None,
        }
    }

    fn in_order(&self, scored: &[Choice], top: usize, sample: Option<Sample>) -> Vec<Choice> {
        let mut order = Vec::new();
        for Choice {
            guess, partition, ..
        } in scored
        {
            let merit = self.search.options.merit(partition);
            order.push((merit, Preference::of(*guess, partition), partition));
        }
        put_in_order(&mut order);
        let choice = |&(_, Preference { guess, .. }, split): &(_, _, &Partition)| Choice {
            guess,
            partition: split.clone(),
            sample,
        };
        order.iter().take(top).map(choice).collect()
    }

    /// The result of the untimed search if that fits, and otherwise the last round's leaders.
    fn search_in_rounds(&mut self, top: usize, ranking: bool) -> Result<Vec<Choice>, Leaders> {
        let (set_up, scoring) = self.untimed_work(top, ranking);
        let mut buffers = MoveScratch::new(self.search);
        let mut leaders = Leaders {
            guesses: Vec::new(),
            sample: None,
        };
        let mut work = FIRST_ROUND;
        loop {
            let round_began = Instant::now();
            let done = self.round(work, top, &mut buffers, &mut leaders);
            let speed = done as f64 / round_began.elapsed().as_secs_f64().max(1e-6);
            let affordable = (speed * self.left().as_secs_f64()) as u64;
            // Bounds usually skip most pairs, so an attempt that may well fit is made too, once the
            // rounds have found a fair guess to fall back on.
            let is_sure = set_up + scoring <= affordable / 4;
            let is_late = self.left() < self.limit - self.limit / 8;
            if is_sure || (is_late && 2 * set_up + scoring / 4 <= affordable) {
                let stop = &LatchedStop::new(StopCondition::new(Some(self.left()), None));
                let found = match ranking {
                    true => self.search.rank_until(self.candidates, top, stop),
                    false => Vec::from_iter(self.search.choose_until(self.candidates, stop)),
                };
                return stop.reason().map_or(Ok(found), |_| Err(leaders));
            }
            if affordable < work || (!ranking && self.is_perfect(&leaders)) {
                return Err(leaders);
            }
            work = work.saturating_mul(4).min(affordable - affordable / 3);
        }
    }

    /// Whether the leader tells all candidates apart, after every candidate was tried.
    fn is_perfect(&self, leaders: &Leaders) -> bool {
        self.search.options.measure.is_none()
            && self.candidates.len() <= 64
            && self.exactly(leaders.guesses[0]).partition.largest() == 1
    }

    /// The work of the untimed search that cannot be cut short, and the rest.
    fn untimed_work(&self, top: usize, ranking: bool) -> (u64, u64) {
        let (options, board) = (self.search.options, self.search.board);
        let count = self.candidates.len() as u64;
        let (guesses, layout) = match options.candidates_only {
            true => (count, count.min(MOST_DRAWN as u64) * PER_CODE),
            false => (board.guess_count() as u64, self.layout_work()),
        };
        let mut set_up = layout + count.min(MOST_SLICED as u64) * PER_CODE;
        if guesses * count > options.max_pairs {
            set_up += guesses.min(MOST_DRAWN as u64) * PER_CODE;
        }
        // A ranking makes a partition for every guess, and scores its leaders a second time.
        let mut scoring = (guesses * count).min(options.max_pairs);
        if ranking || options.measure.is_some() {
            set_up += count * PER_CODE + guesses.min(top as u64) * (count + PER_CODE);
            scoring = 4 * (scoring + guesses * PER_CODE / 4);
        }
        (set_up, scoring)
    }

    /// The work of laying out all guesses: a row for each arrangement, and a record for each family.
    fn layout_work(&self) -> u64 {
        let board = self.search.board.guess_board();
        let (length, symbols) = (board.length() as u64, board.symbols() as u64);
        let choose = |n: u64| (1..=length).fold(1, |ways, k| ways * (n + 1 - k) / k);
        let (lanes, families) = match board.repeats() {
            true => (
                symbols.min(length).pow(length as u32),
                choose(symbols + length - 1),
            ),
            false => ((1..=length).product(), choose(symbols)),
        };
        lanes * PER_CODE / 4 + families * 2 * PER_CODE
    }

    /// Does about `work`, and gives how much it did. A round that is cut short before it has scored
    /// its guesses leaves the leaders as they were.
    fn round(
        &mut self,
        work: u64,
        top: usize,
        buffers: &mut MoveScratch,
        leaders: &mut Leaders,
    ) -> u64 {
        let (search, options) = (self.search, self.search.options);
        let (count, work) = (self.candidates.len(), work.min(options.max_pairs));
        let size = count.min((work.isqrt() / 4).max(4) as usize);
        let secrets = self.some_candidates(size);
        let drawn = ((work / 2 / (size as u64 + PER_CODE)) as usize).clamp(1, MOST_DRAWN);
        let structural = (options.strategy).aims_at_structures(self.history.guesses, count);
        let anything = !structural && !options.candidates_only;
        let mut guesses =
            self.some_candidates(count.min(drawn.div_ceil(1 + usize::from(anything))));
        if structural {
            guesses = (StructureScratch::default().largest_structures(&guesses)).to_vec();
        } else if anything {
            search.add_random_codes(&mut guesses, drawn, &mut self.random);
        }
        buffers.slices.fill(&secrets);

        let limit = (!leaders.guesses.is_empty()).then(|| self.left());
        let stop = LatchedStop::new(StopCondition::new(limit, None));
        let mut tried = 0;
        loop {
            guesses.extend(leaders.guesses.iter().map(|&g| search.packer.entry(g)));
            guesses.sort_unstable();
            guesses.dedup();
            let best = buffers.leaders(search, Some(&guesses), top.max(CLIMBERS), &stop);
            tried += guesses.len();
            if stop.reason().is_some() {
                break;
            }
            let has_climbed = tried == guesses.len() || best[0] != leaders.guesses[0];
            *leaders = Leaders {
                guesses: best,
                sample: Some(self.sample(tried.min(search.board.guess_count()), size)),
            };
            if !anything || !has_climbed || tried > 2 * drawn {
                break;
            }
            guesses.clear();
            for &leader in leaders.guesses.iter().take(CLIMBERS) {
                self.add_neighbours(leader, &mut guesses);
            }
        }
        (tried as u64 * (size as u64 + PER_CODE) + size as u64 * PER_CODE).max(work / 8)
    }

    fn some_candidates(&mut self, size: usize) -> Vec<Entry> {
        let indices = spread(size, self.candidates.len(), &mut self.random);
        let codes = indices.filter_map(|index| self.candidates.get(index));
        self.search.packer.entries(codes)
    }

    /// Adds the guesses that differ from `guess` by one symbol, or by the exchange of two places.
    fn add_neighbours(&self, guess: Code, out: &mut Vec<Entry>) {
        let board = self.search.board.guess_board();
        for (place, own) in guess.symbols().enumerate() {
            let changed = (0..board.symbols() as u8).map(|symbol| guess.with(place, symbol));
            let swap = |other| guess.with(place, guess.symbol(other)).with(other, own);
            let lawful = (changed.chain((0..place).map(swap))).filter(|&code| board.contains(code));
            out.extend(lawful.map(|code| self.search.packer.entry(code)));
        }
    }
}

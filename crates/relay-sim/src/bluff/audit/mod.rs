//! Searches one round for ways of playing that beat the rules.

mod game;
mod moves;
mod replay;
mod world;

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use fsm_core::support::Control;

use self::game::{Game, Stop, Strategy};
use self::moves::{Fouls, Pause};
use self::replay::{Replay, replay};
use super::fraction::Exact;
use super::machine::Deal;
use super::{Button, Colour, Error, Fraction, Machine, Score, Solution};
use crate::syntax::Script;

/// A fair round with a doubt takes seven moves, the press that begins the next round included.
const MOVES: RangeInclusive<usize> = 7..=40;

/// A search of all that a human can do in one round, for ways to hold the machine under the value
/// of its game.
///
/// The human presses and releases the four buttons in any order and overlap. After each move he
/// waits for one of [`PAUSES`](Self::PAUSES). He sees only the [`Panel`](super::Panel), and needs
/// [`REACTION`](Self::REACTION) to act on it. The round ends when the next draw begins. Where the
/// polar relay and the disc stop is left to chance; for a hand that steers them, see
/// [`Machine::hand_timing`].
///
/// The search knows the order of a fair round, and no holes. It calls any other press a foul, and
/// looks for the smallest sets of fouls that pay.
#[derive(Debug)]
#[must_use]
pub struct Audit<'a> {
    machine: &'a Machine,
    max_moves: usize,
    max_states: usize,
    control: Control<'a, AuditProgress>,
}

/// How far an [`Audit`] has come.
#[derive(Clone, Copy, Debug)]
pub struct AuditProgress {
    states: usize,
}

impl AuditProgress {
    /// The positions met so far.
    pub fn states(&self) -> usize {
        self.states
    }
}

impl<'a> Audit<'a> {
    /// How long the human needs to act on what he sees.
    pub const REACTION: Duration = moves::REACTION;

    /// The times that may pass between two moves.
    pub const PAUSES: &'static [Duration] = &[
        Pause::None.length(),
        Pause::Quick.length(),
        Pause::Look.length(),
        Pause::Long.length(),
    ];

    /// An audit of up to 12 moves and a million positions.
    pub fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            max_moves: 12,
            max_states: 1_000_000,
            control: Control::default(),
        }
    }

    /// Bounds the presses and releases in a round: from 7 to 40.
    pub fn max_moves(mut self, moves: usize) -> Self {
        self.max_moves = moves;
        self
    }

    /// Bounds the positions that the search keeps.
    pub fn max_states(mut self, states: usize) -> Self {
        self.max_states = states;
        self
    }

    /// Stops the search after this time.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops the search once `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `report` from time to time.
    pub fn on_progress(mut self, report: impl Fn(&AuditProgress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(report);
        self
    }

    /// Runs the search. If it reaches a limit, the report has the holes found until then.
    ///
    /// # Errors
    ///
    /// If the bound on moves is out of range, no fair round leads to a next one, the human can
    /// stop the simulation as by a short, or as [`Machine::solve`].
    pub fn run(&self) -> Result<AuditReport, Error> {
        if !MOVES.contains(&self.max_moves) {
            return Err(Error::OutOfRange(
                "the audit takes from 7 moves, as a fair round needs, to 40",
            ));
        }
        let stop = self.control.start();
        let solution = self.machine.solve()?;
        let value = solution.value();
        let mut game = Game::new(
            self.machine,
            value.0,
            self.max_moves as u8,
            self.max_states,
            stop,
        );
        let mut holes = Vec::new();
        let stop_reason = match self.search(&mut game, &mut holes) {
            Ok(()) => None,
            Err(Stop::Limit(reason)) => Some(reason),
            Err(Stop::NoFairRound) => return Err(Error::NoNextRound),
            Err(Stop::Run(error)) => return Err(error.into()),
        };
        Ok(AuditReport {
            value,
            exploits: exploits(self.machine, &solution, holes)?,
            positions: game.positions(),
            stop_reason,
        })
    }

    fn search(&self, game: &mut Game<'_>, holes: &mut Vec<Strategy>) -> Result<(), Stop> {
        let fair = game.best(Fouls::NONE)?.ok_or(Stop::NoFairRound)?;
        // If fair play already beats the machine, a foul is a hole only where it gains still more.
        let bar = fair.excess.min(0);
        holes.extend((bar < 0).then_some(fair));
        let mut paying = |allowed| {
            self.control.report(&AuditProgress {
                states: game.positions(),
            });
            let best = game.best(allowed)?;
            Ok::<_, Stop>(best.filter(|strategy| strategy.excess < bar))
        };

        let mut untried = Fouls::all();
        for foul in untried.each() {
            if let Some(strategy) = paying(foul)? {
                untried = untried.without(foul);
                holes.push(strategy);
            }
        }
        // The other fouls may pay together. Drop from such a set each one that it can do without.
        while let Some(mut strategy) = paying(untried)? {
            for foul in strategy.fouls().each() {
                if let Some(simpler) = paying(strategy.fouls().without(foul))? {
                    strategy = simpler;
                }
            }
            untried = untried.without(strategy.fouls());
            holes.push(strategy);
        }
        Ok(())
    }
}

/// Replays each strategy. Single fouls that end every deal alike are one hole.
fn exploits(
    machine: &Machine,
    solution: &Solution,
    strategies: Vec<Strategy>,
) -> Result<Vec<Exploit>, Error> {
    let is_single = |strategy: &Strategy| strategy.fouls().each().count() == 1;
    let points = |replays: &[Replay]| -> Vec<Score> { replays.iter().map(|r| r.points).collect() };
    let mut holes: Vec<(Strategy, Vec<Replay>, Fouls)> = Vec::new();
    for strategy in strategies {
        let replays = Deal::all()
            .into_iter()
            .zip(&strategy.plays)
            .map(|(deal, play)| replay(machine, play, deal))
            .collect::<Result<Vec<_>, _>>()?;
        let fouls = strategy.fouls();
        let twin = holes.iter_mut().find(|(other, theirs, _)| {
            is_single(other) && is_single(&strategy) && points(theirs) == points(&replays)
        });
        match twin {
            Some((_, _, all)) => *all = all.with(fouls),
            None => holes.push((strategy, replays, fouls)),
        }
    }
    let mut exploits: Vec<Exploit> = holes
        .into_iter()
        .map(|(strategy, replays, fouls)| {
            let conjunction = if is_single(&strategy) { "or" } else { "and" };
            let how = fouls.describe(conjunction);
            exploit(machine, solution, &strategy, replays, how)
        })
        .collect();
    exploits.sort_by_key(|exploit| exploit.gain);
    Ok(exploits)
}

fn exploit(
    machine: &Machine,
    solution: &Solution,
    strategy: &Strategy,
    mut replays: Vec<Replay>,
    how: String,
) -> Exploit {
    let mean = |of: &dyn Fn(&Replay) -> i64| -> Exact {
        Deal::all()
            .into_iter()
            .zip(&replays)
            .map(|(deal, replay)| machine.chance(deal) * i128::from(of(replay)))
            .sum()
    };
    let rounds = mean(&|replay| replay.counted.into());
    let total = mean(&|replay| replay.points.lead());
    let gain = Fraction(if rounds == Exact::from(0) {
        total
    } else {
        total / rounds
    });

    // The deal to show is the one that ends furthest from the rules for the answer given.
    let by_rules = |deal: usize| {
        let mut play = strategy.plays[deal].iter();
        let doubts = play.any(|(step, _)| step.button == Some(Button::Shutter));
        solution.deals[deal].points[usize::from(doubts)]
    };
    let shown = (0..replays.len())
        .max_by_key(|&deal| {
            let lead = replays[deal].points.lead();
            (by_rules(deal).lead() - lead, -lead)
        })
        .unwrap_or_default();
    let Replay {
        points,
        script,
        moves,
        ..
    } = replays.swap_remove(shown);
    let measured = &solution.deals[shown];
    let case = match measured.claim {
        _ if measured.is_lie() => "a bluff",
        Colour::Red => "a true red claim",
        Colour::Green => "a green claim",
    };
    let score = |points: Score| format!("machine {}, human {}", points.machine, points.human);
    let result = format!(
        "{case} scores {}; the rules give {}",
        score(points),
        score(by_rules(shown))
    );
    let description = if how.is_empty() && solution.wired_lie() == solution.lie() {
        "Play fair and watch the panel: it gives away more than the claim.".to_owned()
    } else if how.is_empty() {
        format!(
            "Play fair and give the same answer to every red claim: the disc makes the machine \
             lie with chance {}, where its best is {}.",
            solution.wired_lie(),
            solution.lie()
        )
    } else {
        format!("{}. Then {result}.", capitalised(&how))
    };
    let fouls = moves.iter().filter(|&&(_, foul)| foul != Fouls::NONE);
    let fouls: Vec<_> = fouls
        .map(|&(step, foul)| (step, foul.describe("and")))
        .collect();
    let name = match (fouls.first(), &*how) {
        (None, "") => "Play fair".into(),
        (Some((_, foul)), _) => capitalised(foul),
        (None, how) => capitalised(how),
    };
    Exploit {
        name,
        description,
        gain,
        script,
        shown: Shown {
            fouls,
            last_move: moves.last().map_or(0, |&(step, _)| step),
            result: capitalised(&result),
            value: solution.value(),
        },
    }
}

fn capitalised(words: &str) -> String {
    words[..1].to_uppercase() + &words[1..]
}

/// What an [`Audit`] found.
#[derive(Clone, Debug)]
pub struct AuditReport {
    value: Fraction,
    exploits: Vec<Exploit>,
    positions: usize,
    stop_reason: Option<StopReason>,
}

impl AuditReport {
    /// Whether the search was complete and found no hole.
    pub fn is_ok(&self) -> bool {
        self.is_complete() && self.exploits.is_empty()
    }

    /// Whether the search ended within its limits.
    pub fn is_complete(&self) -> bool {
        self.stop_reason.is_none()
    }

    /// Why the search ended early, if it did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.stop_reason
    }

    /// The holes, the worst for the machine first.
    pub fn exploits(&self) -> &[Exploit] {
        &self.exploits
    }

    /// The value of the game, under which a hole holds the machine.
    pub fn value(&self) -> Fraction {
        self.value
    }

    /// How many positions were searched. A position is all that the human knows at one moment.
    pub fn states(&self) -> usize {
        self.positions
    }
}

/// A way of playing that holds the machine under the value of its game.
#[derive(Clone, Debug)]
pub struct Exploit {
    name: String,
    description: String,
    gain: Fraction,
    script: Script,
    #[cfg_attr(not(feature = "draw"), allow(dead_code))]
    pub(super) shown: Shown,
}

/// What a replay page points out in an exploit's script.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "draw"), allow(dead_code))]
pub(super) struct Shown {
    /// Each step that is a foul, with the foul in words.
    pub fouls: Vec<(usize, String)>,
    /// The step that begins the next draw.
    pub last_move: usize,
    /// The points, beside those that the rules give.
    pub result: String,
    /// The value of the game.
    pub value: Fraction,
}

impl Exploit {
    /// A few words for it: the first foul of its [script](Self::script).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the human does and what comes of it, in words.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The machine's mean gain in a round against it, replayed on the circuit.
    pub fn gain(&self) -> Fraction {
        self.gain
    }

    /// One round that shows it, up to the next draw. It ends by expecting both counters.
    pub fn script(&self) -> &Script {
        &self.script
    }
}

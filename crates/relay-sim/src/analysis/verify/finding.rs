//! The report of a search, and the wording of its findings.

use std::fmt;
use std::time::Duration;

use fsm_check::Limit;
use fsm_core::StopReason;
use fsm_core::support::and_list;
use itertools::Itertools;

use super::faults::{Flaw, Race, Witnesses};
use super::graph::Graph;
use super::reproduce::{Search, favourite, untimed_script};
use crate::compile::Circuit;
use crate::model::{Link, PartId, Value, time_text};
use crate::syntax::Script;

/// What a [`Verifier`](super::Verifier) found.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) omitted: usize,
    pub(super) passing: Vec<String>,
    pub(super) states: usize,
    pub(super) limit: Option<Limit>,
    pub(super) skipped_ties: bool,
}

impl Report {
    /// Whether every state was searched and nothing was found.
    pub fn is_ok(&self) -> bool {
        self.findings.is_empty() && self.limit().is_none()
    }

    /// The findings, by kind and then by the length of their scripts. At most 100 of a kind.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How many findings the limit of 100 of a kind has left out.
    pub fn omitted_findings(&self) -> usize {
        self.omitted
    }

    /// The conditions of [`never`](super::Verifier::never) that are met only in passing, until a
    /// quick part moves. They are no findings.
    pub fn passing(&self) -> &[String] {
        &self.passing
    }

    /// How many states were searched: those of all independent pieces, with the start counted once.
    pub fn states(&self) -> usize {
        self.states
    }

    /// Why the search ended early, if it did. Its findings stand, but there may be more.
    pub fn limit(&self) -> Option<Limit> {
        self.limit.or(self.skipped_ties.then_some(Limit::States))
    }

    /// As [`limit`](Self::limit), in the terms that all long jobs share.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.limit()?.stop_reason()
    }

    /// Whether more than 12 relays can tie with each other, so that not all of their dead heats were
    /// searched. That counts as [`Limit::States`], but no setting lifts it.
    pub fn has_skipped_ties(&self) -> bool {
        self.skipped_ties
    }
}

/// The kind of a [`Finding`]. It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A supply can be shorted.
    Short,
    /// With the hands still, relays never settle.
    Oscillation,
    /// Where the circuit settles depends on which of two moving relays is faster.
    Race,
    /// A state that lasts meets a condition given to [`Verifier::never`](super::Verifier::never).
    Never,
    /// A fuse can blow.
    Fuse,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Short => "short",
            Self::Oscillation => "oscillation",
            Self::Race => "race",
            Self::Never => "never",
            Self::Fuse => "fuse",
        })
    }
}

/// One fault of a circuit. It prints as a sentence that names the parts.
#[derive(Clone, Debug)]
pub struct Finding {
    kind: FindingKind,
    description: String,
    parts: Vec<PartId>,
    script: Script,
    reproduced: bool,
    hasty: bool,
    favourite: Option<(PartId, Duration)>,
}

impl Finding {
    pub(super) fn new(
        graph: &Graph<'_, '_>,
        Witnesses { flaw, states }: Witnesses<'_>,
        slow: Duration,
    ) -> Self {
        let circuit = graph.untimed.circuit;
        let timed = states.iter().find_map(|&state| {
            let goal = graph.space.state(state);
            let slow = (!graph.is_settled(state)).then_some(slow);
            let script = Search::new(circuit, &graph.untimed.parts, &flaw, &goal, slow)
                .script(&graph.hand_steps(state))?;
            Some((state, script))
        });
        let reproduced = timed.is_some();
        let untimed = || untimed_script(&graph.hand_steps(states[0]), &flaw);
        let (state, script) = timed.unwrap_or_else(|| (states[0], untimed()));
        let hasty = graph.distance(state).hasty > 0;
        // A hand that does not wait can give either rival a head start.
        let favourite = match &flaw {
            Flaw::Race(race) if reproduced && !hasty => favourite(circuit, &script, &race.rivals),
            _ => None,
        };
        let (kind, description, parts) = match flaw {
            Flaw::Short(short) => (
                FindingKind::Short,
                format!("a supply is shorted: {short}"),
                short.links().iter().map(Link::part).collect(),
            ),
            Flaw::Oscillation(parts) => {
                let ending = if parts.len() == 1 { "s" } else { "" };
                let description = format!("{} never settle{ending}", names(circuit, &parts));
                (FindingKind::Oscillation, description, parts)
            }
            Flaw::Race(race) => (FindingKind::Race, describe(circuit, &race), race.rivals),
            Flaw::Blown(fuse) => {
                let description = format!("fuse {} can blow", circuit.name(fuse));
                (FindingKind::Fuse, description, vec![fuse])
            }
            Flaw::Never(expression) => {
                let description = describe_lasting(graph, state, &expression.text, slow);
                (FindingKind::Never, description, expression.parts())
            }
        };
        Self {
            kind,
            description,
            parts,
            script,
            reproduced,
            hasty,
            favourite,
        }
    }

    /// What is wrong.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The parts on the short, those that keep moving, the rivals, or those in the condition.
    pub fn parts(&self) -> &[PartId] {
        &self.parts
    }

    /// A script with the fewest presses and releases that leads to it. That of a race ends with
    /// the rivals on the move.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// Whether the script shows the fault with the timing that the netlist gives the parts.
    ///
    /// If not, no waits were found with which it does. The fault then needs parts that are faster
    /// or slower than stated, or another script.
    pub fn is_reproduced(&self) -> bool {
        self.reproduced
    }

    /// Whether a hand has to move before the circuit has settled.
    pub fn is_hasty(&self) -> bool {
        self.hasty
    }

    /// For a race that the stated times decide: the rival that wins, and its lead over the next.
    ///
    /// `None` for a dead heat, and for a race that [is hasty](Self::is_hasty) or not
    /// [reproduced](Self::is_reproduced).
    #[doc(alias = "margin")]
    pub fn favourite(&self) -> Option<(PartId, Duration)> {
        self.favourite
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// Says that `condition` lasts in a state, and what the circuit waits for there.
fn describe_lasting(
    graph: &Graph<'_, '_>,
    index: usize,
    condition: &str,
    slow: Duration,
) -> String {
    if graph.is_settled(index) {
        return format!("the circuit can settle with {condition}");
    }
    let (circuit, state) = (graph.untimed.circuit, graph.space.state(index));
    let timers = graph.untimed.timers(&state);
    let timer = timers
        .iter()
        .filter(|timer| timer.1 >= slow)
        .min_by_key(|timer| timer.1);
    let cause = match timer {
        Some(&(part, delay)) => {
            let action = if state.on[part.index()] {
                "drop"
            } else {
                "pick up"
            };
            format!(
                "{} takes {} to {action}",
                circuit.name(part),
                time_text(delay)
            )
        }
        None if state.charges.iter().any(|charges| !charges.at_rest) => {
            "a capacitor charges or discharges".into()
        }
        None => "relays keep moving".into(),
    };
    format!("the circuit can stay with {condition} while {cause}")
}

fn describe(circuit: &Circuit, Race { rivals, ends }: &Race) -> String {
    let [ours, theirs] = ends.each_ref().map(|(first, state)| {
        let differing = circuit
            .parts()
            .filter(|part| ends[0].1.on[part.index()] != ends[1].1.on[part.index()]);
        let differing =
            differing.filter(|&part| state.on[part.index()] || circuit.whole(part).is_none());
        let position = |part: PartId| circuit.describe(part, Value::from(state.on[part.index()]));
        let how = if first.len() == 1 {
            "moves first"
        } else {
            "move together"
        };
        format!(
            "if {} {how}, it can settle with {}",
            names(circuit, first),
            differing.map(position).format(", ")
        )
    });
    format!("{} race: {ours}; {theirs}", names(circuit, rivals))
}

fn names(circuit: &Circuit, parts: &[PartId]) -> String {
    and_list(parts.iter().map(|&part| circuit.name(part)))
}

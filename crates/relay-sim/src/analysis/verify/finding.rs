use std::fmt;

use fsm_check::Limit;

use super::faults::{Flaw, Race, Sighting};
use super::graph::Graph;
use super::reproduce::{Search, untimed_script};
use crate::compile::Circuit;
use crate::model::{Link, PartId};
use crate::syntax::Script;

/// What a [`Verifier`](super::Verifier) found.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) findings: Vec<Finding>,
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

    /// How many states were searched.
    pub fn states(&self) -> usize {
        self.states
    }

    /// Why the search ended early, if it did. Its findings stand, but there may be more.
    pub fn limit(&self) -> Option<Limit> {
        self.limit.or(self.skipped_ties.then_some(Limit::States))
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
    /// A settled state meets a condition given to [`Verifier::never`](super::Verifier::never).
    Never,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Short => "short",
            Self::Oscillation => "oscillation",
            Self::Race => "race",
            Self::Never => "never",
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
}

impl Finding {
    pub(super) fn new(graph: &Graph<'_, '_>, Sighting { flaw, states }: Sighting<'_>) -> Self {
        let circuit = graph.untimed.circuit;
        let timed = states.iter().find_map(|&state| {
            let goal = graph.space.state(state);
            let script = Search::new(circuit, &flaw, &goal).script(&graph.hand_steps(state))?;
            Some((state, script))
        });
        let reproduced = timed.is_some();
        let (state, script) = timed.unwrap_or_else(|| {
            (
                states[0],
                untimed_script(&graph.hand_steps(states[0]), &flaw),
            )
        });
        let (kind, description, parts) = match flaw {
            Flaw::Short(short) => (
                FindingKind::Short,
                format!("a supply is shorted: {short}"),
                short.links().iter().map(Link::part).collect(),
            ),
            Flaw::Oscillation(parts) => {
                let verb = if parts.len() == 1 {
                    "settles"
                } else {
                    "settle"
                };
                let description = format!("{} never {verb}", names(circuit, &parts));
                (FindingKind::Oscillation, description, parts)
            }
            Flaw::Race(race) => (FindingKind::Race, describe(circuit, &race), race.rivals),
            Flaw::Never(expression) => {
                let description = format!("the circuit can settle with {}", expression.text);
                (FindingKind::Never, description, expression.parts())
            }
        };
        Self {
            kind,
            description,
            parts,
            script,
            reproduced,
            hasty: graph.distance(state).hasty > 0,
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
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

fn describe(circuit: &Circuit, Race { rivals, ends }: &Race) -> String {
    let [ours, theirs] = ends.each_ref().map(|(first, state)| {
        let differing = circuit
            .parts()
            .filter(|part| ends[0].1.on[part.index()] != ends[1].1.on[part.index()]);
        let positions: Vec<String> = differing
            .map(|part| {
                format!(
                    "{} {}",
                    circuit.name(part),
                    if state.on[part.index()] { "on" } else { "off" }
                )
            })
            .collect();
        let how = if first.len() == 1 {
            "moves first"
        } else {
            "move together"
        };
        format!(
            "if {} {how}, it can settle with {}",
            names(circuit, first),
            positions.join(", ")
        )
    });
    format!("{} race: {ours}; {theirs}", names(circuit, rivals))
}

fn names(circuit: &Circuit, parts: &[PartId]) -> String {
    let names: Vec<&str> = parts.iter().map(|&part| circuit.name(part)).collect();
    match &names[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

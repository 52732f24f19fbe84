//! Says what made a run reach its limit on events or on changes.

use hashbrown::HashMap;

use super::{Change, RunError, State, Trace};
use crate::compile::{BlockId, Circuit};
use crate::model::{PartId, PartKind};

/// The cause is judged by this many of the last events or changes.
pub(super) const TALLIED: usize = 100_000;
/// A part that changes this often has done more than pick up and drop.
const REPEATS: u64 = 4;

/// What has happened since some state.
#[derive(Default)]
pub(super) struct Tally {
    work: u64,
    solving: u64,
    changes: HashMap<PartId, u64>,
}

impl Tally {
    pub fn new(state: &State) -> Self {
        Self {
            work: state.work,
            solving: state.solving.0,
            changes: HashMap::new(),
        }
    }

    pub fn push(&mut self, change: Change) {
        *self.changes.entry(change.part).or_default() += 1;
    }

    #[cold]
    pub fn cause(&self, circuit: &Circuit, state: &State) -> String {
        let (work, solving) = (state.work - self.work, state.solving.0 - self.solving);
        let block = state.solving.1;
        let size = circuit.layout().shape(block).branches.len();
        let mut causes = Vec::from_iter(self.repeating_part(circuit));
        if causes.is_empty() && state.cycles.reversal > state.now {
            causes.push("each reversal of AC is an event, as the circuit feels it".into());
        }
        if solving > work / 2 {
            let name = name_in(circuit, block);
            causes.push(if size >= 64 {
                format!("{size} parts and contacts around {name} act on each other, so each event there counts for many")
            } else {
                format!("the capacitors and diodes around {name} take much solving")
            });
        }
        if causes.is_empty() {
            return "no part repeats itself, but the wait needs more events".into();
        }
        causes.join(", and ")
    }

    /// Names the part that changes most often. One that has contacts goes before those it drives.
    fn repeating_part(&self, circuit: &Circuit) -> Option<String> {
        let repeating = self.changes.iter().filter(|&(_, &count)| count >= REPEATS);
        let (&part, _) = repeating.max_by_key(|&(&part, &count)| {
            let has_contacts = !circuit.layout().parts[part.index()].fanout.is_empty();
            (has_contacts, count, std::cmp::Reverse(part))
        })?;
        let (kind, name) = (circuit.kind(part), circuit.name(part));
        let verb = match kind {
            _ if kind.is_relay() => "buzzes",
            PartKind::Motor => "keeps turning",
            _ => "keeps changing",
        };
        Some(format!("{kind} {name} {verb}"))
    }
}

/// The name of a load in the block, or else of its last part.
fn name_in(circuit: &Circuit, block: BlockId) -> &str {
    let elements = &circuit.layout().details[block.index()].elements;
    let branch = circuit
        .layout()
        .shape(block)
        .loads()
        .start
        .min(elements.len() - 1);
    circuit.name(circuit.wiring().owner(elements[branch]))
}

#[cold]
pub(super) fn too_many_changes(trace: &Trace<'_>, limit: usize) -> RunError {
    let mut tally = Tally::default();
    let last = trace.changes.iter().rev().take(TALLIED);
    last.for_each(|&change| tally.push(change));
    RunError::TooManyChanges {
        limit,
        time: trace.end(),
        cause: tally
            .repeating_part(trace.circuit)
            .unwrap_or_else(|| "many parts move".into()),
    }
}

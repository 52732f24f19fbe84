//! Who talks to whom. The wiring is code, so a search finds that out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use fsm_check::{Checker, Outcome};
use fsm_draw::{Diagram, Direction, Edge, Node};

use crate::engine::{Fact, Journal};
use crate::member::{Data, Id};
use crate::system::{System, World};

const MOST_STATES: usize = 100_000;

/// The most kinds of message that an arrow names.
const MOST_KINDS: usize = 8;

impl<M: Data> System<M> {
    /// A diagram with a box for each member, and an arrow for each channel that some run uses. The
    /// arrow names the kinds of message, and of channel.
    ///
    /// It searches up to 100,000 states. If that is not all, a box in the diagram says so.
    pub fn topology(&self) -> Diagram {
        self.topology_in(&self.checker().max_states(MOST_STATES))
    }

    /// As [`topology`](Self::topology), within the limits of a checker of this system.
    pub fn topology_in(&self, checker: &Checker<'_, Self>) -> Diagram {
        let (packets, outcome) = self.packets_sent(checker);
        // A search under symmetry sees only one of a link's mirror images.
        let orbit = |member: usize| {
            let mut sets = self.engine.model.symmetric.iter();
            (sets.find(|set| set.contains(&member))).map_or(vec![member], Vec::clone)
        };
        let mut links: BTreeMap<(usize, usize), BTreeSet<String>> = BTreeMap::new();
        for packet in packets.into_iter().map(|number| self.engine.packet(number)) {
            let kind = kind(&format!("{:?}", packet.value));
            for from in orbit(packet.from) {
                let is_image = |&to: &usize| (from == to) == (packet.from == packet.to);
                for to in orbit(packet.to).into_iter().filter(is_image) {
                    links.entry((from, to)).or_default().insert(kind.clone());
                }
            }
        }

        let mut diagram = Diagram::new("Who talks to whom").direction(Direction::Right);
        let mut boxes = Vec::new();
        for (id, options) in self.ids().zip(&self.engine.model.options) {
            let node = Node::new(self.name(id));
            let node = if options.can_crash {
                node.note("may crash")
            } else {
                node
            };
            boxes.push(diagram.add_node(node));
        }
        for ((from, to), kinds) in links {
            let mut kinds = Vec::from_iter(kinds);
            if kinds.len() > MOST_KINDS {
                let more = kinds.split_off(MOST_KINDS - 1).len();
                kinds.push(format!("{more} more"));
            }
            let channel = self.channel(Id(from as u8), Id(to as u8));
            let label = format!("{}\n({channel})", kinds.join(", "));
            diagram.add_edge(Edge::new(boxes[from], boxes[to]).label(label));
        }
        let stop = match outcome {
            Outcome::Holds => return diagram,
            Outcome::Fails => "the search met a fault",
            Outcome::NotDecided(_) => "the search did not end",
        };
        diagram.add_node(Node::new("Arrows may be missing").note(stop).highlight());
        diagram
    }

    fn packets_sent(&self, checker: &Checker<'_, Self>) -> (BTreeSet<u32>, Outcome) {
        let (engine, sent) = (&self.engine, Mutex::new(BTreeSet::new()));
        let note = |journal: Journal| {
            let mut sent = sent.lock().unwrap_or_else(PoisonError::into_inner);
            sent.extend(journal.facts.iter().filter_map(|fact| match fact {
                Fact::Sent(packet) => Some(*packet),
                _ => None,
            }));
        };
        let mut start = Journal::full();
        engine.start(&mut start);
        note(start);
        let verdict = checker.always(|world: &World<M>| {
            engine.moves(&world.numbers, |chosen, _| {
                let mut journal = Journal::full();
                if engine.apply(&mut world.numbers.clone(), chosen, &mut journal) {
                    note(journal);
                }
            });
            true
        });
        let sent = sent.into_inner().unwrap_or_else(PoisonError::into_inner);
        (sent, verdict.outcome())
    }
}

/// The first name of a variant or a struct in a message's `Debug` text, or else all of that.
fn kind(text: &str) -> String {
    let unquoted = text.split(['"', '\'']).next().unwrap_or_default();
    let mut words = unquoted.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let name = words.find(|&word| word.starts_with(char::is_uppercase) && word != "Some");
    name.unwrap_or(text).to_owned()
}

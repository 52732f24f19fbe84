//! Hands a system to the checker, with its faults, fairness and symmetry.

mod coverage;
mod reduced;

pub use reduced::Reduced;

use fsm_check::__system::{Inspection, Inspector, Reader, Writer};
use fsm_check::{Checker, Limit, Pack, Symmetry};
use fsm_core::support::and_list;

use crate::engine::{Halt, Trigger};
use crate::member::{Data, Value, bit, ones};
use crate::model::{Kind, MAX_MEMBERS, Options};
use crate::system::{Event, System, World, narrate};

/// A verdict about a system whose messages are of type `M`.
pub type Verdict<M> = fsm_check::Verdict<World<M>, Event<M>>;

/// What a question about progress may assume of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fairness {
    /// Each member gets its turns. A timer that stays set fires, an action that stays possible is
    /// taken, a member that can restart does, and a partition heals. Inputs and crashes need never
    /// come.
    Turns,
    /// A message that can arrive again and again does arrive. So a reliable channel delivers all,
    /// and a lossy one delivers what is sent again and again. A replaying channel promises nothing.
    Delivery,
}

impl<M: Data> System<M> {
    /// A checker for this system, with the [symmetry](crate::Wiring::symmetric) that its wiring
    /// declares, and no fairness.
    ///
    /// Whatever it is asked, it also looks for *faults*: a message that its member rejects, an
    /// observation that its monitor rejects, a mistake in the wiring, a step that panics or is
    /// not deterministic. One that the search meets
    /// fails the question, with a trace. Where a question takes participants, they are the members'
    /// [indices](crate::Id::index) in the whole system; see [`Group::participant`](crate::Group::participant).
    pub fn checker<'a>(&self) -> Checker<'a, Self> {
        let (checker, model) = (self.checker_assuming([]), &self.engine.model);
        if model.symmetric.is_empty() {
            return checker;
        }
        let is_symmetric = |member| model.symmetric.iter().any(|set| set.contains(&member));
        let viewers: Vec<bool> = (0..model.members()).map(is_symmetric).collect();
        let view = move |world: &World<M>, member: usize| match viewers[member] {
            true => View(world.engine.view(&world.numbers, member)),
            false => View(0),
        };
        let swap = |world: &mut World<M>, a, b| world.engine.swap(&mut world.numbers, a, b);
        let symmetry = Symmetry::new(model.members(), view, swap);
        let symmetry = (0..model.members()).fold(symmetry, Symmetry::apart);
        let symmetry = (model.symmetric.iter()).fold(symmetry, |s, set| s.group(set.clone()));
        checker.symmetry(symmetry.owner(|event: &Event<M>| Some(event.member()?.index())))
    }

    /// A checker that assumes both kinds of [`Fairness`], for `eventually` and `leads_to`.
    pub fn fair_checker<'a>(&self) -> Checker<'a, Self> {
        self.checker_assuming([Fairness::Turns, Fairness::Delivery])
    }

    /// A checker that assumes the given [`Fairness`]. It uses no symmetry, since each timer and each
    /// message has its own claim to a turn, which a reduced search would not keep apart.
    pub fn checker_assuming<'a>(
        &self,
        fairness: impl IntoIterator<Item = Fairness>,
    ) -> Checker<'a, Self> {
        let checker = Checker::with_choices(self.clone(), Self::offer).inspector(self.inspector());
        fairness.into_iter().fold(checker, |checker, fairness| {
            let system = self.clone();
            match fairness {
                Fairness::Turns => checker.weakly_fair_each(move |event| system.turn(event)),
                Fairness::Delivery => checker.strongly_fair_each(move |e| system.delivery(e)),
            }
        })
    }

    /// Looks for faults alone; see [`checker`](Self::checker).
    pub fn check(&self) -> Verdict<M> {
        self.checker().always(|_| true)
    }

    /// The number of the event's class under [`Fairness::Turns`].
    fn turn(&self, event: &Event<M>) -> Option<usize> {
        let Some(member) = event.member().map(|member| member.index()) else {
            return matches!(event, Event::Heal).then_some(0);
        };
        let locals = &self.engine.model.options[member].locals;
        let own = match event.trigger(&self.engine)? {
            Trigger::Restart => 1,
            Trigger::Timeout(timer) => 2 + 3 * timer,
            Trigger::Expiry(timer) => 3 + 3 * timer,
            Trigger::Local(local) if locals[local as usize].1 => 4 + 3 * local,
            _ => return None,
        };
        Some(own as usize * MAX_MEMBERS + member)
    }

    /// The number of the event's class under [`Fairness::Delivery`].
    fn delivery(&self, event: &Event<M>) -> Option<usize> {
        let Event::Deliver { from, to, message } = event else {
            return None;
        };
        let (from, to) = (from.index(), to.index());
        let number = || (self.engine).number_packet(from, to, &Value::new(message.clone()));
        (self.engine.model.channel(from, to).kind != Kind::Replaying).then(|| number() as usize)
    }

    fn inspector(&self) -> Inspector<World<M>, Event<M>> {
        let model = &self.engine.model;
        let is_spared = |o: &Options| o.expects_crash && !(o.can_crash && model.crashes > 0);
        let assumptions = [
            (
                model.options.iter().any(is_spared),
                "no crash where the wiring allows none",
            ),
            (model.slow_timers, "slow timers"),
            (model.crashes > 0, "the budget of crashes"),
            (model.partitions > 0, "the budget of partitions"),
        ];
        Inspector {
            assumptions: assumptions
                .iter()
                .filter(|(is_made, _)| *is_made)
                .map(|made| made.1)
                .collect(),
            inspect: |world| {
                let (engine, numbers) = (&world.engine, &world.numbers);
                Inspection {
                    halt: engine.layout.halted(numbers).map(|halt| match halt {
                        Halt::Backlog => Limit::Backlog,
                        Halt::Asymmetry => Limit::Asymmetry,
                        Halt::Fault => Limit::Fault,
                    }),
                    marks: match engine.has_capacity {
                        true => engine.full_inboxes(numbers),
                        false => 0,
                    },
                    memory: engine.memory(),
                }
            },
            is_stranded: |world| {
                world.engine.has_replaying && world.engine.is_stranded(&world.numbers)
            },
            note: |world, marks| {
                // A search under symmetry meets only one of several members that are alike.
                let sets = world.engine.model.symmetric.iter();
                let sets = sets.map(|set| set.iter().copied().map(bit).sum::<u64>());
                let marks = marks | sets.filter(|set| set & marks != 0).sum::<u64>();
                let names = and_list(ones(marks).map(|member| world.engine.model.name(member)));
                match marks.count_ones() {
                    1 => format!("a channel to {names} reached its capacity"),
                    _ => format!("channels to {names} reached their capacity"),
                }
            },
            narrate,
        }
    }
}

/// A view of 63 bits, which the checker sorts by as it is. A longer one would be hashed.
#[derive(Clone, PartialEq)]
struct View(u64);

impl Pack for View {
    fn pack(&self, bits: &mut Writer<'_>) {
        bits.put(self.0, 63);
    }

    fn unpack(bits: &mut Reader<'_>) -> Self {
        Self(bits.take(63))
    }
}

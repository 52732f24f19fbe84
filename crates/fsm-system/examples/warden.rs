//! The prisoners and the light bulb as a system: the warden and each prisoner are members, and a
//! visit is a direct call. The prisoners' automaton is that of the crate `prisoners`, unchanged.
//!
//! The argument is the number of prisoners (4 by default).

use std::collections::BTreeSet;

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Id, Member, System, Wiring};
use prisoners::{Action, Day, Event, FirstDayLeader, Lamp};

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) enum Word {
    Visit(Day, Lamp),
    Switch(Lamp),
    Declare,
}

automaton! {
    pub(crate) struct Warden { prisoners: usize, lamp: Lamp }
    #[derive(Clone, Debug, PartialEq, Pack)]
    pub(crate) states Record { Keeping { day: Day, lamp: Lamp, visited: BTreeSet<Id> }, final Released, final Executed }
    #[derive(Clone)]
    pub(crate) events Duty { Pick(Id), Heard(Word) }
    pub(crate) outputs Order { Lead(Id, Word) }
    table {
        start => Keeping { day: Day::First, lamp: self.lamp, visited: BTreeSet::new() };
        Keeping { day, lamp, ref mut visited } + Pick(prisoner)
            / Lead(prisoner, Word::Visit(day, lamp)), { visited.insert(prisoner); }
            => Keeping { day: Day::Later };
        Keeping + Heard(Word::Switch(switched)) => Keeping { lamp: switched };
        Keeping { ref visited } + Heard(Word::Declare) [visited.len() == self.prisoners] => Released;
        Keeping + Heard(Word::Declare) => Executed;
    }
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The prison, with the lamp as it is on the first morning.
pub(crate) fn prison(count: usize, lamp: Lamp) -> Result<(System<Word>, Member<Warden>)> {
    let protocol = FirstDayLeader::new(count)?;
    let mut wiring = Wiring::new(Channel::direct());
    let warden = wiring.member(
        "warden",
        Warden {
            prisoners: count,
            lamp,
        },
    );
    let prisoners = wiring.members("prisoner", count, |_| protocol);
    for (place, prisoner) in prisoners.iter().enumerate() {
        wiring.action(
            warden,
            format!("pick prisoner{place}"),
            Duty::Pick(prisoner.id()),
        );
    }
    wiring.receive(warden, |_, word| Duty::Heard(word));
    wiring.route(warden, |Order::Lead(prisoner, word), io| {
        io.send(prisoner, word)
    });
    wiring.receive(prisoners, |_, word| match word {
        Word::Visit(date, lamp) => Some(Event::Visit { date, lamp }),
        _ => None,
    });
    wiring.route(prisoners, |action, io| match action {
        Action::SwitchOn => io.reply(Word::Switch(Lamp::On)),
        Action::SwitchOff => io.reply(Word::Switch(Lamp::Off)),
        Action::Declare => io.reply(Word::Declare),
    });
    wiring.daemon(prisoners);
    wiring.symmetric(prisoners);
    Ok((wiring.build()?, warden))
}

/// Whether nobody is ever executed, whether every fair warden releases all, and the mean number of
/// days under one who picks at random.
pub(crate) fn analyse(count: usize, lamp: Lamp) -> Result<(bool, bool, f64)> {
    let (system, warden) = prison(count, lamp)?;
    let checker = system.checker();
    let safe = checker.always(|world| world[warden] != Record::Executed);
    let live = (system.fair_checker()).eventually(|world| world[warden] == Record::Released);
    let until = checker
        .until(|world| world.has_ended(warden))
        .choose_at_random();
    let days = until.precision(1e-9).chain()?.expected_steps()?;
    Ok((safe.holds(), live.holds(), days.value()))
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Result<()> {
    let count = std::env::args().nth(1).map_or(Ok(4), |count| count.parse());
    let count = count.map_err(|_| "the argument is the number of prisoners")?;
    for lamp in [Lamp::Off, Lamp::On] {
        let (safe, live, days) = analyse(count, lamp)?;
        println!(
            "{count} prisoners, lamp {lamp:?}: safe {safe}, live {live}, {days:.4} days on average"
        );
    }
    Ok(())
}

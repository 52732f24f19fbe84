//! One journal for each prisoner, in the puzzle's words.

use std::fmt;
use std::io::{self, Write};

use fsm_core::Runner;
use fsm_core::journal::{Step, TextJournal, Wording};

use super::Run;
use crate::protocols::{
    Action, DynamicCounter, Event, FirstDayLeader, Lamp, NamedCounter, Prisoner, Protocol, Staged,
    Verdict, with_type,
};

/// The real day of a visit, and what the prisoner saw on it.
type Visit<D> = (u32, D, Lamp);

/// A run, with all that each prisoner saw. Made by [`Simulation::record`](crate::Simulation::record).
///
/// ```
/// use prisoners::{FirstDayLeader, Prison, Prisoner, Warden};
///
/// let prison = Prison::new(FirstDayLeader::new(3)?);
/// let record = prison.simulation().warden(Warden::schedule([1, 2, 1, 3, 1])).record()?;
/// let mut journal = Vec::new();
/// record.write_journal(Prisoner::from_index(1), &mut journal)?;
/// assert!(String::from_utf8(journal)?.contains("Day 2. I am yet to signal. The lamp is off. I switch it on."));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "trace")]
pub struct Record<'a, P: Protocol> {
    protocol: &'a P,
    run: Run,
    pub(crate) visits: Vec<Vec<Visit<P::Date>>>,
}

impl<'a, P: Protocol> Record<'a, P> {
    pub(crate) fn new(protocol: &'a P, run: Run, visits: Vec<Vec<Visit<P::Date>>>) -> Self {
        Self {
            protocol,
            run,
            visits,
        }
    }

    /// How the run went.
    pub fn run(&self) -> Run {
        self.run
    }

    /// All that happened to `prisoner`, each with its day: his visits, then the verdict if there
    /// is one. From his [role](Protocol::role) they replay through any runner or journal.
    pub fn events(&self, prisoner: Prisoner) -> impl Iterator<Item = (u64, Event<P::Date>)> {
        let verdict = self
            .run
            .verdict()
            .map(|verdict| (self.run.days(), Event::Verdict(verdict)));
        self.visits
            .get(prisoner.index())
            .into_iter()
            .flat_map(move |visits| {
                let event = |&(day, date, lamp)| (u64::from(day), Event::Visit { date, lamp });
                visits.iter().map(event).chain(verdict)
            })
    }

    /// Writes the journal of `prisoner`, one line an event: the day, his state, what he saw, what
    /// he did, and his next state.
    ///
    /// # Errors
    ///
    /// If a write fails, or there is no such prisoner.
    pub fn write_journal(&self, prisoner: Prisoner, writer: impl Write) -> io::Result<()> {
        if prisoner.index() >= self.visits.len() {
            let cause = format!(
                "there is no prisoner {prisoner} among {}",
                self.visits.len()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let story = Story {
            prisoner,
            days: self.events(prisoner).map(|(day, _)| day),
        };
        let mut runner = Runner::from_state(self.protocol, self.protocol.role(prisoner))
            .with_observer(TextJournal::with_wording(writer, story));
        for (_, event) in self.events(prisoner) {
            // The journal words a rejected event too.
            let _ = runner.step(&event, &mut ());
        }
        runner.into_observer().finish().map(drop)
    }
}

impl<P: Protocol> fmt::Debug for Record<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("run", &self.run)
            .finish_non_exhaustive()
    }
}

/// The [`Record`] of an [`AnyPrison`](crate::AnyPrison).
#[derive(Debug)]
pub struct AnyRecord<'a>(pub(crate) TypedRecord<'a>);

#[derive(Debug)]
pub(crate) enum TypedRecord<'a> {
    FirstDay(Record<'a, FirstDayLeader>),
    Named(Record<'a, NamedCounter>),
    Dynamic(Record<'a, DynamicCounter>),
    Staged(Record<'a, Staged>),
}

impl AnyRecord<'_> {
    /// How the run went.
    pub fn run(&self) -> Run {
        with_type!(TypedRecord: &self.0, |record| record.run())
    }

    /// As [`Record::write_journal`].
    ///
    /// # Errors
    ///
    /// If a write fails, or there is no such prisoner.
    pub fn write_journal(&self, prisoner: Prisoner, writer: &mut dyn Write) -> io::Result<()> {
        with_type!(TypedRecord: &self.0, |record| record.write_journal(prisoner, writer))
    }
}

/// The real days come from the warden's record, since a prisoner's calendar may not hold them.
struct Story<I> {
    prisoner: Prisoner,
    days: I,
}

impl<'p, P: Protocol, I: Iterator<Item = u64>> Wording<&'p P> for Story<I> {
    fn start(&mut self, out: &mut impl Write, protocol: &&'p P, _: &P::State) -> io::Result<()> {
        writeln!(
            out,
            "The journal of prisoner {} of {}",
            self.prisoner,
            protocol.prisoners()
        )
    }

    fn step(&mut self, out: &mut impl Write, step: &Step<'_, '_, &'p P>) -> io::Result<()> {
        let day = self.days.next().unwrap_or_default();
        write!(
            out,
            "Day {day}. I am {}. ",
            step.automaton().describe(step.before())
        )?;
        tell(out, step.event(), step.outputs())?;
        if step.after() != step.before() {
            write!(
                out,
                " Now I am {}.",
                step.automaton().describe(step.after())
            )?;
        }
        writeln!(out)
    }

    fn rejected(
        &mut self,
        out: &mut impl Write,
        event: &Event<P::Date>,
        _: &P::Rejection,
    ) -> io::Result<()> {
        write!(out, "Day {}. ", self.days.next().unwrap_or_default())?;
        tell(out, event, &[])?;
        writeln!(out)
    }
}

fn tell<D>(out: &mut impl Write, event: &Event<D>, actions: &[Action]) -> io::Result<()> {
    match event {
        Event::Verdict(Verdict::Released) => {
            write!(out, "The warden says that the declaration is true.")
        }
        Event::Verdict(Verdict::Executed) => {
            write!(out, "The warden says that the declaration is false.")
        }
        &Event::Visit { lamp: found, .. } => {
            write!(out, "The lamp is {found}.")?;
            let left = actions.iter().fold(found, |lamp, action| match action {
                Action::SwitchOn => Lamp::On,
                Action::SwitchOff => Lamp::Off,
                Action::Declare => lamp,
            });
            let declares = actions.contains(&Action::Declare);
            if left != found {
                write!(out, " I switch it {left}.")?;
            } else if !declares {
                write!(out, " I leave it.")?;
            }
            if declares {
                write!(out, " I declare that all have been here.")?;
            }
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_that_changes_nothing_is_not_told() {
        use Action::{SwitchOff, SwitchOn};
        for actions in [&[SwitchOff][..], &[SwitchOn, SwitchOff]] {
            let (mut text, lamp) = (Vec::new(), Lamp::Off);
            tell(&mut text, &Event::Visit { date: (), lamp }, actions).unwrap();
            assert_eq!(text, b"The lamp is off. I leave it.");
        }
    }
}

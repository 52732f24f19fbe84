//! The prison day by day, as a scene of a replay page.

mod account;
mod view;

use std::time::Duration;

use fsm_core::{Automaton, Describe};
use fsm_draw::Diagram;
use fsm_draw::page::{Colour, Frame, Scene};
use itertools::Itertools;

use self::account::{Stall, absent, who};
use self::view::{Cell, View};
#[cfg(feature = "check")]
use crate::analysis::Counterexample;
use crate::protocols::{
    Action, AnyPrison, Event, Lamp, Prison, Prisoner, Protocol, Typed, Verdict, with_type,
};
use crate::simulate::{AnyRecord, Record, TypedRecord};

const INTRO: &str = "Each day the warden takes one prisoner to a room with a lamp, their only way \
    to talk. Any of them may declare that all have been there. If that is true they go free; if not, \
    they are executed.";
/// More than any scene holds, so that a longer record is refused and never copied whole.
const MOST_DAYS: u64 = 1 << 20;

/// The lamp on day 1 and the warden's picks: what [`Prison::scene`] plays.
///
/// It is made from a [`Record`] or, with the feature `check`, from a `Counterexample`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visits {
    lamp: Lamp,
    visitors: Vec<Prisoner>,
    /// The visitors from this one on come again for ever.
    loop_start: Option<usize>,
}

impl<P: Protocol> From<&Record<'_, P>> for Visits {
    fn from(record: &Record<'_, P>) -> Self {
        let days = record.run().days().min(MOST_DAYS);
        let mut visitors = vec![Prisoner::from_index(0); days as usize];
        for (index, visits) in record.visits.iter().enumerate() {
            for &(day, ..) in visits.iter().take_while(|visit| u64::from(visit.0) <= days) {
                visitors[day as usize - 1] = Prisoner::from_index(index);
            }
        }
        Self {
            lamp: record.run().lamp(),
            visitors,
            loop_start: None,
        }
    }
}

impl From<&AnyRecord<'_>> for Visits {
    fn from(record: &AnyRecord<'_>) -> Self {
        with_type!(TypedRecord: &record.0, |record| record.into())
    }
}

#[cfg(feature = "check")]
impl From<&Counterexample> for Visits {
    fn from(found: &Counterexample) -> Self {
        let numbers = found.schedule().iter().chain(found.cycle());
        Self {
            lamp: found.lamp(),
            visitors: numbers
                .map(|number| Prisoner::from_index(number - 1))
                .collect(),
            loop_start: (!found.cycle().is_empty()).then_some(found.schedule().len()),
        }
    }
}

impl AnyPrison {
    /// As [`Prison::diagram`]. A staged protocol has none.
    pub fn diagram(&self) -> Option<Diagram> {
        match &self.0 {
            Typed::FirstDay(prison) => Some(prison.diagram()),
            Typed::Named(prison) => Some(prison.diagram()),
            Typed::Dynamic(prison) => Some(prison.diagram()),
            Typed::Staged(_) => None,
        }
    }

    /// As [`Prison::described_scene`] or, for a staged protocol, as [`Prison::scene`].
    ///
    /// # Errors
    ///
    /// As those.
    pub fn scene(&self, title: &str, visits: Visits) -> Result<Scene, fsm_draw::Error> {
        match &self.0 {
            Typed::FirstDay(prison) => prison.described_scene(title, visits),
            Typed::Named(prison) => prison.described_scene(title, visits),
            Typed::Dynamic(prison) => prison.described_scene(title, visits),
            Typed::Staged(prison) => prison.scene(title, visits),
        }
    }
}

impl<P: Protocol> Prison<P> {
    /// The protocol's transition graph, with a start for each [role](Protocol::role) that is handed
    /// out at the meeting.
    pub fn diagram(&self) -> Diagram
    where
        P: Describe,
    {
        let protocol = self.protocol();
        let usual = protocol.state_index(&protocol.initial(&mut ()));
        let role = |index| protocol.state_index(&protocol.role(Prisoner::from_index(index)));
        let roles = (0..protocol.prisoners()).map(|index| (role(index), index + 1));
        let roles = roles.filter(|&(state, _)| state != usual).into_group_map();
        (roles.into_iter().sorted())
            .fold(Diagram::states(&P::GRAPH), |diagram, (state, numbers)| {
                diagram.also_starting_in(state, who(&numbers))
            })
    }

    /// The prison day by day, for a replay page: the room, the lamp and the cells. If the run ends
    /// in execution or never ends, the scene opens with why, and marks the days at fault.
    ///
    /// ```
    /// use prisoners::{FirstDayLeader, Prison};
    ///
    /// let prison = Prison::new(FirstDayLeader::new(3)?);
    /// let record = prison.simulation().seed(7).record()?;
    /// assert!(prison.scene("Three prisoners", &record)?.html().contains("all go free"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past about 490 prisoners, or the 20,000 frames of a [`Scene`]: one a day, and two more.
    /// Or if this prison cannot have a visit: it has no such prisoner, or has had its verdict.
    pub fn scene(
        &self,
        title: impl Into<String>,
        visits: impl Into<Visits>,
    ) -> Result<Scene, fsm_draw::Error> {
        self.play(
            Scene::new(title).intro(INTRO),
            &visits.into(),
            &|frame, _, _, _| frame,
        )
    }

    /// As [`scene`](Self::scene), beside the protocol's diagram with the visitor's state and row lit.
    ///
    /// # Errors
    ///
    /// As `scene`, or if the graph is too large to draw.
    pub fn described_scene(
        &self,
        title: impl Into<String>,
        visits: impl Into<Visits>,
    ) -> Result<Scene, fsm_draw::Error>
    where
        P: Describe,
    {
        let protocol = self.protocol();
        let intro = format!("{INTRO} The diagram lights the visitor's state.");
        let mut scene = Scene::new(title).intro(intro);
        scene.add_diagram(
            format!("The automaton {}", P::GRAPH.name()),
            &self.diagram(),
        )?;
        self.play(scene, &visits.into(), &|frame, from, event, to| {
            let frame = frame.state(protocol.state_index(to));
            match event.and_then(|event| protocol.row_index(from, event)) {
                Some(row) => frame.fired(protocol.state_index(from), row),
                None => frame,
            }
        })
    }

    fn play(
        &self,
        mut scene: Scene,
        visits: &Visits,
        light: &Light<'_, P>,
    ) -> Result<Scene, fsm_draw::Error> {
        scene.check_room(visits.visitors.len() + 1)?;
        let protocol = self.protocol();
        let mut state = self.start(visits.lamp);
        let leads_as = |state: &_| protocol.leads(state).then(|| protocol.describe(state));
        let cell = |state| Cell {
            leads_as: leads_as(state),
            ..Cell::default()
        };
        let mut view = View {
            lamp: visits.lamp,
            cells: state.states().map(cell).collect(),
        };
        let caption = format!(
            "Nobody has been in the room, and its lamp is {}.",
            visits.lamp
        );
        let first = protocol.role(Prisoner::from_index(0));
        scene.add_frame(light(
            view.frame("Day 0", caption, None),
            &first,
            None,
            &first,
        ))?;

        // Until somebody switches it, a lamp that the protocol does not expect can pass for a signal.
        let mut is_stray = !protocol.assumes().cases().contains(&visits.lamp);
        let (mut misled, mut last_change) = (None, 0);
        for (index, &visitor) in visits.visitors.iter().enumerate() {
            let day = index + 1;
            if visits.loop_start == Some(index) {
                scene.begin_loop();
                for number in absent(view.cells.len(), &visits.visitors) {
                    view.cells[number - 1].never_comes = true;
                }
            }
            let (date, lamp) = (state.date(), state.lamp());
            let foreign = || {
                fsm_draw::Error::foreign_run(format!(
                    "prisoner {visitor} cannot visit on day {day}"
                ))
            };
            let from = state
                .states()
                .nth(visitor.index())
                .cloned()
                .ok_or_else(foreign)?;
            let (event, mut to, mut actions) =
                (Event::Visit { date, lamp }, from.clone(), Vec::new());
            // A visit that the protocol rejects is one on which he touches nothing.
            let _ = protocol.step(&mut to, &event, &mut actions);
            self.step(&mut state, &visitor, &mut ())
                .map_err(|_| foreign())?;
            let cell = &mut view.cells[visitor.index()];
            cell.has_visited = true;
            cell.has_signalled |= actions.contains(&Action::SwitchOn);
            cell.leads_as = leads_as(&to);
            view.lamp = state.lamp();

            let mut caption = tell(visitor, lamp, state.lamp());
            if to != from {
                caption += &format!(" Now he is {}.", protocol.describe(&to));
            }
            if actions.contains(&Action::Declare) {
                caption += " He declares that all have been here.";
            }
            let is_idle = to == from && actions.is_empty();
            if to != from || lamp != state.lamp() {
                last_change = day;
            }
            if is_stray && to != from {
                misled.get_or_insert((visitor, day));
            }
            is_stray &= lamp == state.lamp();
            let frame = view.frame(&format!("Day {day}"), caption, Some(visitor));
            let frame = frame.hold(Duration::from_millis(if is_idle { 350 } else { 1500 }));
            scene.add_frame(light(frame, &from, Some(&event), &to))?;

            if let Some(verdict) = state.verdict() {
                let (event, mut last) = (Event::Verdict(verdict), to.clone());
                let _ = protocol.step(&mut last, &event, &mut ());
                let (says, colour) = match verdict {
                    Verdict::Released => ("true, and all go free", Colour::Green),
                    Verdict::Executed => ("false, and all are executed", Colour::Red),
                };
                for cell in &mut view.cells {
                    cell.never_comes = !cell.has_visited;
                }
                let caption = format!("The declaration of day {day} is {says}.");
                let frame = view.frame("Verdict", caption, None).colour(colour);
                scene.add_frame(light(frame, &to, Some(&event), &last))?;
            }
        }
        Ok(match (state.verdict(), visits.loop_start) {
            (Some(Verdict::Released), _) => scene,
            (Some(Verdict::Executed), _) => {
                account::execution(scene, visits, protocol.prisoners(), misled)
            }
            (None, None) => scene.outcome(
                Colour::Accent,
                "The run stops here, and nobody has declared.",
            ),
            (None, Some(stem)) => {
                let stall = Stall {
                    stem,
                    last_change,
                    lamp: state.lamp(),
                    states: state.states().map(|own| protocol.describe(own)).collect(),
                    has_leader: view.cells.iter().any(|cell| cell.leads_as.is_some()),
                    promise: protocol.promises(),
                };
                stall.tell(scene, visits)
            }
        })
    }
}

/// Lights a prisoner's step in a frame: from one state, by an event if there is one, to another.
type Light<'a, P> = dyn Fn(
        Frame,
        &<P as Automaton>::State,
        Option<&Event<<P as Protocol>::Date>>,
        &<P as Automaton>::State,
    ) -> Frame
    + 'a;

fn tell(visitor: Prisoner, found: Lamp, left: Lamp) -> String {
    if found == left {
        format!("Prisoner {visitor} finds the lamp {found}, and leaves it.")
    } else {
        format!("Prisoner {visitor} finds the lamp {found}, and switches it {left}.")
    }
}

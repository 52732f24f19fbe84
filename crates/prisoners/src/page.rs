//! The prison day by day, as a scene of a replay page.

use std::time::Duration;

use fsm_core::{Automaton, Describe};
use fsm_draw::page::{Align, Colour, Figure, Frame, Scene, Shape};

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
const WIDTH: f64 = 360.0;
const ROOM: f64 = 132.0;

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
    /// The prison day by day, for a replay page: the room, the lamp and the cells.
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
        let scene = Scene::with_graph(title, &P::GRAPH)?
            .intro(format!("{INTRO} The diagram lights the visitor's state."));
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

        for (index, &visitor) in visits.visitors.iter().enumerate() {
            if visits.loop_start == Some(index) {
                scene.begin_loop();
            }
            let (date, lamp) = (state.date(), state.lamp());
            let foreign = || {
                fsm_draw::Error::foreign_run(format!(
                    "prisoner {visitor} cannot visit on day {}",
                    index + 1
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
            let frame = view.frame(&format!("Day {}", index + 1), caption, Some(visitor));
            let frame = frame.hold(Duration::from_millis(if is_idle { 350 } else { 1500 }));
            scene.add_frame(light(frame, &from, Some(&event), &to))?;

            if let Some(verdict) = state.verdict() {
                let (event, mut last) = (Event::Verdict(verdict), to.clone());
                let _ = protocol.step(&mut last, &event, &mut ());
                let (says, colour) = match verdict {
                    Verdict::Released => ("true, and all go free", Colour::Green),
                    Verdict::Executed => ("false, and all are executed", Colour::Red),
                };
                let caption = format!("The declaration of day {} is {says}.", index + 1);
                let frame = view.frame("Verdict", caption, None).colour(colour);
                scene.add_frame(light(frame, &to, Some(&event), &last))?;
            }
        }
        Ok(scene)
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

/// What a frame shows of the prison. It has no type parameter, so the drawing is compiled once.
struct View {
    lamp: Lamp,
    cells: Vec<Cell>,
}

#[derive(Default)]
struct Cell {
    has_visited: bool,
    has_signalled: bool,
    /// His state in words, if he leads.
    leads_as: Option<String>,
}

impl View {
    fn frame(&self, label: &str, caption: String, visitor: Option<Prisoner>) -> Frame {
        let visited = self.cells.iter().filter(|cell| cell.has_visited).count();
        let visited = format!("{visited} of {}", self.cells.len());
        let leads = |(number, cell): (usize, &Cell)| {
            Some((format!("Prisoner {number} is"), cell.leads_as.clone()?))
        };
        let leader = (1..).zip(&self.cells).find_map(leads);
        let (name, count) = leader.unwrap_or_else(|| ("Leader".into(), "none".into()));
        let lamp = self.lamp;
        let description =
            format!("The lamp is {lamp}, and {visited} prisoners have been in the room.");
        Frame::new(label, caption)
            .value("Lamp", lamp.to_string())
            .value("Have been in the room", visited)
            .value(name, count)
            .figure(self.figure(visitor).description(description))
    }

    fn figure(&self, visitor: Option<Prisoner>) -> Figure {
        let count = self.cells.len();
        let columns = (2.5 * count as f64).sqrt().ceil().max(5.0) as usize;
        let width = WIDTH / columns as f64;
        let (height, top) = (1.05 * width, ROOM + 8.0);
        let bottom = top + height * count.div_ceil(columns) as f64;
        let mut figure = Figure::new("The prison", WIDTH, bottom + 42.0);
        room(&mut figure, self.lamp);
        legend(&mut figure, bottom + 16.0);

        let corner = |index: usize| {
            let (column, row) = ((index % columns) as f64, (index / columns) as f64);
            (width * column, top + height * row)
        };
        for (index, Cell { has_visited, .. }) in self.cells.iter().enumerate() {
            let prisoner = Prisoner::from_index(index);
            let (x, y) = corner(index);
            let cell = Shape::rect(x + 2.0, y + 2.0, width - 4.0, height - 4.0);
            let edge = if visitor == Some(prisoner) {
                Colour::Accent
            } else {
                Colour::Faint
            };
            figure.add_shape(
                cell.rounded(width / 9.0)
                    .fill(Colour::Faint)
                    .stroke(edge, 2.0),
            );
            let size = (0.2 * width).clamp(7.0, 13.0).min(0.35 * width);
            let baseline = y + 3.0 + 1.05 * size;
            let number = Shape::text(x + 2.0 + width / 14.0, baseline, size, prisoner.to_string());
            figure.add_shape(number.fill(Colour::Muted).bold());
            let tick = Shape::text(x + 0.92 * width, baseline, size, "✓").align(Align::End);
            figure.add_shape(tick.opacity(f64::from(*has_visited)));
        }
        // The people come last, so that they walk over the cells.
        let (in_cell, in_room) = (person(0.58 * width), person(62.0));
        for (index, cell) in self.cells.iter().enumerate() {
            let (x, y) = corner(index);
            let body = if visitor == Some(Prisoner::from_index(index)) {
                Shape::path(0.27 * WIDTH, ROOM - 1.0, &in_room)
            } else {
                Shape::path(x + width / 2.0, y + height - 2.0, &in_cell)
            };
            figure.add_shape(body.fill(if cell.leads_as.is_some() {
                Colour::Blue
            } else if cell.has_signalled {
                Colour::Green
            } else {
                Colour::Muted
            }));
        }
        figure
    }
}

/// A head and shoulders that stand on the origin.
fn person(height: f64) -> String {
    let [side, body, head, crown] =
        [0.36, 0.52, 0.21, 1.0].map(|share| (share * height * 10.0).round() / 10.0);
    format!(
        "M-{side} 0C-{side} -{body} -{head} -{body} 0 -{body}S{side} -{body} {side} 0z\
         M0 -{crown}a{head} {head} 0 1 0 .01 0z"
    )
}

fn room(figure: &mut Figure, lamp: Lamp) {
    let (middle, is_on) = (WIDTH / 2.0, lamp == Lamp::On);
    let glow = f64::from(is_on);
    let walls = Shape::rect(2.0, 1.0, WIDTH - 4.0, ROOM - 2.0).rounded(10.0);
    let beam = format!("M-24 0h48L140 {0}H-140z", ROOM - 45.0);
    figure.extend([
        walls.fill(Colour::Faint).stroke(Colour::Line, 1.0),
        Shape::path(middle, 44.0, beam)
            .fill(Colour::Yellow)
            .opacity(0.36 * glow),
        Shape::circle(middle, 46.0, 11.0).fill(if is_on { Colour::Yellow } else { Colour::Line }),
        Shape::path(
            middle,
            1.0,
            "M-1 0h2v21C16 22 25 32 27 43H-27C-25 32-16 22-1 21z",
        )
        .fill(Colour::Ink),
        Shape::text(12.0, 21.0, 13.0, "The room")
            .fill(Colour::Muted)
            .bold(),
    ]);
}

fn legend(figure: &mut Figure, y: f64) {
    let keys = [
        (4.0, y, Colour::Blue, "leads"),
        (0.42 * WIDTH, y, Colour::Green, "has switched the lamp on"),
        (4.0, y + 20.0, Colour::Muted, "any other"),
    ];
    let words = |x: f64, y, text| Shape::text(x + 18.0, y, 13.0, text).fill(Colour::Muted);
    for (x, y, colour, text) in keys {
        figure.extend([
            Shape::path(x + 6.0, y + 1.0, person(14.0)).fill(colour),
            words(x, y, text),
        ]);
    }
    let (x, y) = (0.42 * WIDTH, y + 20.0);
    figure.extend([
        Shape::text(x, y, 13.0, "✓"),
        words(x, y, "has been in the room"),
    ]);
}

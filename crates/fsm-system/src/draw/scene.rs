//! The page that plays a run.

use std::collections::{BTreeMap, HashMap};

use fsm_core::Automaton;
use fsm_core::view::{Chart, View};
use fsm_draw::page::{Colour, Figure, Frame, Scene, Shape};
use fsm_draw::support::{columns, wrap};
use fsm_draw::{Diagram, Error};

use super::Pictures;
use crate::member::{Data, Id, Machine, Member};
use crate::system::{Effect, Record};

/// The most messages that are listed for one channel.
const SLOTS: usize = 5;
const COLUMNS: usize = 52;
const WIDTH: f64 = 380.0;

/// The active states after a step, and the rows that it fired.
type Lights<M> = Box<dyn Fn(&Record<M>) -> [Vec<usize>; 2] + Send + Sync>;

pub(super) struct MemberChart<M> {
    member: Id,
    chart: Chart,
    lights: Lights<M>,
}

impl<M: Data> Pictures<M> {
    /// Puts the diagram of each of `members` on the [page](Self::scene). Any other member is shown
    /// by its state's text alone.
    ///
    /// # Panics
    ///
    /// If a handle is of another system.
    pub fn charts<A: Machine + View>(
        mut self,
        members: impl IntoIterator<Item = Member<A>>,
    ) -> Self {
        for member in members {
            let node = self.system.node(member);
            let chart = node.automaton().chart();
            let lights = move |record: &Record<M>| {
                let (view, world, mut fired) = (node.automaton(), record.world(), Vec::new());
                let before = record.before().map(|before| before[member].clone());
                let mut state = before.unwrap_or_else(|| node.initial(&mut ()));
                // With direct calls, a member may step several times.
                for effect in record.effects() {
                    if let Effect::Took { member, input } = effect
                        && *member == node.id()
                    {
                        let event = node.event(&state, input);
                        fired.extend(event.iter().flat_map(|event| view.fired(&state, event)));
                        _ = node.step(&mut state, input, &mut ());
                    }
                }
                let active = (!world.is_down(member)).then(|| view.active(&world[member]));
                [active.unwrap_or_default(), fired]
            };
            self.charts.push(MemberChart {
                member: member.id(),
                chart,
                lights: Box::new(lights),
            });
        }
        self
    }

    /// The run as a scene, whose `html()` is a page that plays it. Each frame has the members'
    /// states and timers, the monitors, the messages in flight, and the [`charts`](Self::charts).
    /// That of a checker's trace opens with what fails, and marks the step at fault or the loop.
    ///
    /// # Errors
    ///
    /// If the run or a diagram is too large for a page.
    pub fn scene(&self) -> Result<Scene, Error> {
        let mut scene = Scene::new(&self.title);
        scene.check_room(self.records.len())?;
        let mut diagrams = Vec::new();
        for MemberChart { member, chart, .. } in &self.charts {
            diagrams.push(scene.add_diagram(self.system.name(*member), &Diagram::chart(chart)?)?);
        }
        let lanes = self.lanes();
        for (step, record) in self.steps() {
            if self.loop_start == Some(step) {
                scene.begin_loop();
            }
            let mut frame = self.frame(step, record);
            for (chart, &diagram) in self.charts.iter().zip(&diagrams) {
                let [active, fired] = (chart.lights)(record);
                frame = frame.active(diagram, active).fired_rows(diagram, fired);
            }
            if !lanes.is_empty() {
                frame = frame.figure(self.in_flight(&lanes, record));
            }
            scene.add_frame(frame)?;
        }
        let problem = self.records.last().and_then(Record::problem);
        let scene = match (&self.account, problem) {
            (Some(account), _) => account.tell(scene),
            (None, Some(problem)) => scene
                .verdict(Colour::Red, format!("The run is halted: {problem}."))
                .mark(self.records.len() - 1, Colour::Red, "the fault")
                .outcome(Colour::Red, "No step follows a fault."),
            (None, None) => scene,
        };
        Ok(scene.note("The sequence diagram", self.sequence().text()))
    }

    fn frame(&self, step: usize, record: &Record<M>) -> Frame {
        let (system, world) = (&self.system, record.world());
        let mut frame = match (step, record.problem()) {
            (_, Some(problem)) => {
                let caption = format!("{}. Then the run is halted: {problem}", record.headline());
                Frame::new(format!("Step {step}"), caption).colour(Colour::Red)
            }
            (0, None) => Frame::new("Start", "The members begin."),
            (_, None) => Frame::new(format!("Step {step}"), record.headline()),
        };
        for id in system.ids() {
            let mut text = system.show(world.state(id));
            if world.is_down(id) {
                text = format!("down, with {text}");
            }
            text.extend(world.timers(id).map(|timer| format!(" · timer {timer}")));
            frame = frame.value(system.name(id), text);
        }
        let fields: HashMap<_, _> = world.fields().into_iter().collect();
        for monitor in system.monitor_names() {
            frame = frame.value(monitor, fields.get(monitor).map_or("", String::as_str));
        }
        frame
    }

    /// The channels that ever hold a message, each with the slots that it needs.
    fn lanes(&self) -> BTreeMap<(Id, Id), usize> {
        let mut lanes = BTreeMap::new();
        for record in &self.records {
            let mut loads = BTreeMap::new();
            for (from, to, _) in record.world().in_flight() {
                let load = loads.entry((from, to)).or_insert(0);
                *load += 1;
                let slots = lanes.entry((from, to)).or_insert(0);
                *slots = SLOTS.min(*load).max(*slots);
            }
        }
        lanes
    }

    /// Each lane keeps its place and its shapes from frame to frame.
    fn in_flight(&self, lanes: &BTreeMap<(Id, Id), usize>, record: &Record<M>) -> Figure {
        let (system, world) = (&self.system, record.world());
        let (mut shapes, mut described, mut y) = (Vec::new(), Vec::new(), 0.0);
        for (&(from, to), &slots) in lanes {
            let mut heading = format!("{} → {}", system.name(from), system.name(to));
            let own = world.in_flight().filter(|&(f, t, _)| (f, t) == (from, to));
            let mut messages: Vec<_> = own
                .map(|(_, _, message)| (system.show(message), false))
                .collect();
            for effect in record.effects() {
                if let Effect::Sent {
                    from: f,
                    to: t,
                    message,
                } = effect
                    && (*f, *t) == (from, to)
                {
                    let old = (system.show(message), false);
                    let last = messages.iter_mut().rfind(|entry| **entry == old);
                    last.into_iter().for_each(|entry| entry.1 = true);
                }
            }
            described.extend(
                messages
                    .iter()
                    .map(|(text, _)| format!("{heading}: {text}")),
            );
            if messages.len() > slots {
                let rest = messages.split_off(slots - 1);
                let is_new = rest.iter().any(|entry| entry.1);
                messages.push((format!("and {} more", rest.len()), is_new));
            }
            let is_cut = world.are_parted(from, to) || world.is_down(to);
            if world.is_down(to) {
                heading += " (receiver down)";
            } else if is_cut {
                heading += " (partition)";
            }
            let ink = if is_cut { Colour::Red } else { Colour::Muted };
            shapes.push(
                Shape::text(0.0, y + 13.0, 13.0, clip(&heading))
                    .bold()
                    .fill(ink),
            );
            y += 20.0;
            for slot in 0..slots {
                let (text, is_new) = messages.get(slot).cloned().unwrap_or_default();
                let (shown, ink) = (slot < messages.len(), [Colour::Ink, Colour::Accent]);
                let edge = if is_new { Colour::Accent } else { Colour::Line };
                let chip = Shape::rect(1.0, y, WIDTH - 2.0, 22.0).rounded(6.0);
                let chip = chip.fill(Colour::Faint).stroke(edge, 1.0);
                shapes.push(chip.opacity(if shown { 1.0 } else { 0.25 }));
                let label = Shape::text(9.0, y + 15.5, 13.0, clip(&text));
                shapes.push(
                    label
                        .fill(ink[usize::from(is_new)])
                        .opacity(f64::from(shown)),
                );
                y += 25.0;
            }
            y += 5.0;
        }
        if described.is_empty() {
            described.push("No message is in flight.".into());
        }
        let mut figure = Figure::new("Messages in flight", WIDTH, y);
        figure.extend(shapes);
        figure.description(described.join("; "))
    }
}

/// The start of `text` that fits a slot.
fn clip(text: &str) -> String {
    let mut line = wrap(text, 1000).join(" ");
    if columns(&line) > COLUMNS {
        line = line.chars().take(COLUMNS).collect();
        while columns(&line) >= COLUMNS {
            line.pop();
        }
        line.push('…');
    }
    line
}

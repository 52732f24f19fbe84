//! A scene and its frames.

use std::{fmt, slice};

use fsm_core::graph::Graph;

use super::drawing::Drawing;
use super::html::{self, json};
use super::tracks::Tracks;
use super::{Colour, Figure, Frame};
use crate::diagram::Mark;
use crate::{Diagram, Error};

const MAX_FRAMES: usize = 20_000;
pub(super) const MAX_DIAGRAMS: usize = 64;
const MAX_MIB: usize = 32;

/// A run to replay: a row of [`Frame`]s under one title.
///
/// A [`Recorder`](super::Recorder) makes one of any automaton's run. By hand:
///
/// ```
/// use fsm_draw::page::{Colour, Figure, Frame, Scene, Shape};
///
/// let mut scene = Scene::new("A lift").intro("It goes to the top.");
/// for floor in 0..4 {
///     let mut shaft = Figure::new("The shaft", 100.0, 160.0);
///     shaft.add_shape(Shape::rect(30.0, 120.0 - 40.0 * f64::from(floor), 40.0, 40.0).fill(Colour::Blue));
///     scene.add_frame(Frame::new(format!("Floor {floor}"), "Going up.").figure(shaft))?;
/// }
/// assert!(scene.html().contains("Floor 3"));
/// # Ok::<(), fsm_draw::Error>(())
/// ```
///
/// A scene holds at most 20,000 frames, 32 MiB and 64 diagrams.
#[derive(Clone)]
pub struct Scene {
    pub(super) title: String,
    pub(super) intro: String,
    pub(super) verdict: Option<(Colour, String)>,
    pub(super) outcome: Option<(Colour, String)>,
    pub(super) listing: Option<(String, String)>,
    pub(super) notes: Vec<(String, String)>,
    pub(super) panels: Vec<Panel>,
    pub(super) drawings: Vec<Drawing>,
    /// Each as JSON: its frame, its colour and its text.
    marks: Vec<String>,
    frames: usize,
    loop_start: Option<usize>,
    tracks: Tracks,
    /// What the drawings and the frames' marks take.
    pub(super) other_bytes: usize,
    /// As the latest frame shows them.
    figures: Vec<Figure>,
}

/// Names a diagram of the [`Scene`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DiagramId(pub(super) usize);

/// A diagram on the page.
#[derive(Clone)]
pub(super) struct Panel {
    pub heading: String,
    pub svg: String,
    pub list: String,
    diagram: Diagram,
    /// As the latest frame shows them.
    active: Vec<usize>,
}

impl Scene {
    /// A scene with no frames.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            intro: String::new(),
            verdict: None,
            outcome: None,
            listing: None,
            notes: Vec::new(),
            panels: Vec::new(),
            drawings: Vec::new(),
            marks: Vec::new(),
            frames: 0,
            loop_start: None,
            tracks: Tracks::default(),
            other_bytes: 0,
            figures: Vec::new(),
        }
    }

    /// A scene with no frames that shows `graph`, for [`Frame::state`] and [`Frame::fired`] to light.
    ///
    /// # Errors
    ///
    /// If the graph is too large for [`Diagram::svg`].
    pub fn with_graph(title: impl Into<String>, graph: &Graph) -> Result<Self, Error> {
        let mut scene = Self::new(title);
        scene.add_automaton(&Diagram::states(graph))?;
        Ok(scene)
    }

    pub(super) fn add_automaton(&mut self, diagram: &Diagram) -> Result<DiagramId, Error> {
        self.add_diagram(format!("The automaton {}", diagram.title()), diagram)
    }

    /// Shows a diagram beside the others, for [`Frame::active`] and [`Frame::fired_rows`] to light.
    ///
    /// In the diagram of a chart, states and rows have the chart's indices. In any other, the
    /// states are its nodes and the rows its edges, numbered from 0 as they were added.
    ///
    /// ```
    /// use fsm_draw::page::{Frame, Scene};
    /// use fsm_draw::{Diagram, Edge, Node};
    ///
    /// let mut door = Diagram::new("A door");
    /// let (shut, open) = (door.add_node(Node::new("Shut")), door.add_node(Node::new("Open")));
    /// door.add_edge(Edge::new(shut, open).label("pull"));
    ///
    /// let mut scene = Scene::new("An airlock");
    /// let (inner, outer) = (scene.add_diagram("Inner", &door)?, scene.add_diagram("Outer", &door)?);
    /// scene.add_frame(Frame::new("Start", "Both are shut.").active(inner, [0]).active(outer, [0]))?;
    /// scene.add_frame(Frame::new("Step 1", "One opens.").active(outer, [1]).fired_rows(outer, [0]))?;
    /// # Ok::<(), fsm_draw::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if it is too large for [`Diagram::svg`], or the scene has 64 already.
    pub fn add_diagram(
        &mut self,
        heading: impl Into<String>,
        diagram: &Diagram,
    ) -> Result<DiagramId, Error> {
        Error::check_size("diagrams", self.panels.len() + 1, MAX_DIAGRAMS)?;
        let (svg, list) = diagram.marked()?;
        self.panels.push(Panel {
            heading: heading.into(),
            svg,
            list,
            diagram: diagram.clone(),
            active: Vec::new(),
        });
        Ok(DiagramId(self.panels.len() - 1))
    }

    /// Sets the paragraph that stands above the player.
    #[must_use]
    pub fn intro(mut self, intro: impl Into<String>) -> Self {
        self.intro = intro.into();
        self
    }

    /// Sets the banner with which the scene opens: what fails, say, and why. Its first sentence is bold.
    ///
    /// ```
    /// use fsm_draw::page::{Colour, Frame, Scene};
    ///
    /// let mut scene = Scene::new("An airlock")
    ///     .verdict(Colour::Red, "Both doors can be open at once.")
    ///     .outcome(Colour::Red, "The air is gone.")
    ///     .mark(1, Colour::Red, "no interlock");
    /// scene.add_frame(Frame::new("Step 1", "The inner door opens."))?;
    /// scene.add_frame(Frame::new("Step 2", "The outer door opens."))?;
    /// assert!(scene.html().contains("Both doors"));
    /// # Ok::<(), fsm_draw::Error>(())
    /// ```
    #[must_use]
    pub fn verdict(mut self, colour: Colour, text: impl Into<String>) -> Self {
        self.verdict = Some((colour, text.into()));
        self
    }

    /// Says how the run ends. It shows with the last frame, or with each frame of the loop.
    #[must_use]
    pub fn outcome(mut self, colour: Colour, text: impl Into<String>) -> Self {
        self.outcome = Some((colour, text.into()));
        self
    }

    /// Marks a frame on the slider, and gives it a button with these few words. Only the first 12
    /// marks get a button. Frames are numbered from 0, and the mark of one that the scene lacks is
    /// not shown.
    #[must_use]
    pub fn mark(mut self, frame: usize, colour: Colour, text: impl Into<String>) -> Self {
        self.marks.push(mark(frame, colour, &text.into()));
        self
    }

    /// Sets a script that stands among the pictures, for [`Frame::line`] to light. A click on a
    /// line goes to its frame.
    /// It is for the other crates of the workspace, and no part of the API.
    #[doc(hidden)]
    #[must_use]
    pub fn listing(mut self, heading: impl Into<String>, text: impl Into<String>) -> Self {
        self.listing = Some((heading.into(), text.into()));
        self
    }

    /// Adds text below the pictures, such as a script or a table. Its lines and spaces are kept.
    #[must_use]
    pub fn note(mut self, heading: impl Into<String>, text: impl Into<String>) -> Self {
        self.notes.push((heading.into(), text.into()));
        self
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.frames
    }

    /// Refuses at once a run that [`add_frame`](Self::add_frame) would refuse after long work.
    /// It is for the other crates of the workspace, and no part of the API.
    #[doc(hidden)]
    pub fn check_room(&self, frames: usize) -> Result<(), Error> {
        if frames > MAX_FRAMES - self.frames {
            return Err(Error::TooLong {
                unit: "frames",
                limit: MAX_FRAMES,
            });
        }
        Ok(())
    }

    /// Says that the frames added from now on repeat for ever, as the loop of a lasso does.
    pub fn begin_loop(&mut self) {
        self.loop_start = Some(self.frames);
    }

    /// Adds a frame after the others.
    ///
    /// # Errors
    ///
    /// [`Error::TooLong`] at the scene's limits, [`Error::TooLarge`] for a figure of more than
    /// 2,000 shapes, and [`Error::BadValue`] for a number in one that is not finite. The scene
    /// then stays as it was.
    pub fn add_frame(&mut self, frame: Frame) -> Result<(), Error> {
        self.check_room(1)?;
        let mut changes = frame.text_changes();
        changes.extend(frame.drawn.iter().cloned());
        self.light_changes(&frame, &mut changes);
        for (index, figure) in frame.figures.iter().enumerate() {
            self.figure_changes(index, figure, &mut changes)?;
        }
        let costs = changes.iter().map(|(key, value)| Tracks::cost(key, value));
        self.check_bytes(costs.sum::<usize>() + frame.mark.as_ref().map_or(0, String::len))?;
        if let Some(text) = &frame.mark {
            let colour = frame.colour.unwrap_or(Colour::Accent);
            self.marks.push(mark(self.frames, colour, text));
            self.other_bytes += text.len();
        }
        for (track, value) in changes {
            self.tracks.set(self.frames, track, value);
        }
        for (DiagramId(index), states) in frame.active {
            if let Some(panel) = self.panels.get_mut(index) {
                panel.active = states;
            }
        }
        let replaced = frame.figures.len().min(self.figures.len());
        self.figures.splice(..replaced, frame.figures);
        self.frames += 1;
        Ok(())
    }

    /// A whole HTML file of this scene alone.
    #[must_use]
    pub fn html(&self) -> String {
        html::render(&self.title, "", slice::from_ref(self))
    }

    pub(super) fn check_bytes(&self, more: usize) -> Result<(), Error> {
        if self.tracks.bytes() + self.other_bytes + more > MAX_MIB << 20 {
            return Err(Error::TooLong {
                unit: "MiB",
                limit: MAX_MIB,
            });
        }
        Ok(())
    }

    /// The tracks `state` and `fired` light the first diagram, `state1` and `fired1` the next.
    fn light_changes(&self, frame: &Frame, changes: &mut Vec<(String, String)>) {
        let mut set = |track: &str, index: usize, marks: Vec<Mark>| {
            let number = if index == 0 {
                String::new()
            } else {
                index.to_string()
            };
            let marks: Vec<String> = marks.iter().map(Mark::to_string).collect();
            changes.push((format!("{track}{number}"), json(&marks.join(" "))));
        };
        // A recorder adds the diagram of the visited states after its frames.
        for index in 0..self.panels.len().max(1) {
            let panel = self.panels.get(index);
            let mut fired = Vec::new();
            if let Some((source, row)) = frame.fired.filter(|_| index == 0) {
                fired = match panel {
                    Some(panel) => panel.diagram.fired_marks(&[source], &[row]),
                    None => vec![Mark::Row { source, row }],
                };
            }
            if let (Some(panel), Some(rows)) = (panel, last_for(&frame.rows, index)) {
                fired.extend(panel.diagram.fired_marks(&panel.active, rows));
            }
            set("fired", index, fired);
            if let Some(states) = last_for(&frame.active, index) {
                let lit = match panel {
                    Some(panel) => panel.diagram.active_marks(states),
                    None => states.iter().copied().map(Mark::Box).collect(),
                };
                set("state", index, lit);
            }
        }
    }

    fn figure_changes(
        &self,
        index: usize,
        figure: &Figure,
        changes: &mut Vec<(String, String)>,
    ) -> Result<(), Error> {
        Error::check_size("shapes in a figure", figure.added, Figure::MAX_SHAPES)?;
        Error::check_values(&figure.title, figure.size)?;
        let [width, height] = figure.size.map(|side| side.max(1.0));
        let (title, shapes) = (json(&figure.title), figure.shapes.len());
        let head = format!("[{title},{width},{height},{shapes}]");
        changes.push((format!("f{index}"), head));
        changes.push((format!("d{index}"), json(&figure.description)));
        if let Some(x) = figure.cursor {
            Error::check_values(&figure.title, [x])?;
            changes.push((format!("x{index}"), format!("{x:.2}")));
        }
        let before = self.figures.get(index).map_or(&[][..], |old| &old.shapes);
        for (place, shape) in figure.shapes.iter().enumerate() {
            if before.get(place) != Some(shape) {
                Error::check_values(&figure.title, shape.numbers())?;
                let tracks = ["e", "t", "p"].map(|aspect| format!("{aspect}{index}.{place}"));
                changes.extend(tracks.into_iter().zip(shape.encode()));
            }
        }
        Ok(())
    }

    /// What the page's script plays, as JSON.
    pub(super) fn data(&self) -> String {
        let start = self.loop_start.filter(|&start| start < self.frames);
        format!(
            r#"{{"frames":{},"loop":{},"marks":[{}],{}}}"#,
            self.frames,
            start.map_or("null".into(), |start| start.to_string()),
            self.marks.join(","),
            self.tracks.members()
        )
    }
}

fn mark(frame: usize, colour: Colour, text: &str) -> String {
    format!("[{frame},{},{}]", json(&colour.css()), json(text))
}

fn last_for(lists: &[(DiagramId, Vec<usize>)], diagram: usize) -> Option<&[usize]> {
    let (_, list) = lists.iter().rfind(|(id, _)| id.0 == diagram)?;
    Some(list)
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("title", &self.title)
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}

//! A scene and its frames.

use std::time::Duration;
use std::{fmt, slice};

use fsm_core::graph::Graph;

use super::html::{self, json};
use super::tracks::Tracks;
use super::{Colour, Figure};
use crate::diagram::Mark;
use crate::{Diagram, Error};

const MAX_FRAMES: usize = 20_000;
const MAX_DIAGRAMS: usize = 64;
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
    pub(super) notes: Vec<(String, String)>,
    pub(super) panels: Vec<Panel>,
    frames: usize,
    loop_start: Option<usize>,
    tracks: Tracks,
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
            notes: Vec::new(),
            panels: Vec::new(),
            frames: 0,
            loop_start: None,
            tracks: Tracks::default(),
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
        self.panels.push(Panel {
            heading: heading.into(),
            svg: diagram.marked_svg()?,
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
        let mut changes = text_changes(&frame);
        self.light_changes(&frame, &mut changes);
        for (index, figure) in frame.figures.iter().enumerate() {
            self.figure_changes(index, figure, &mut changes)?;
        }
        let costs = changes.iter().map(|(key, value)| Tracks::cost(key, value));
        if self.tracks.bytes() + costs.sum::<usize>() > MAX_MIB << 20 {
            return Err(Error::TooLong {
                unit: "MiB",
                limit: MAX_MIB,
            });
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
            r#"{{"frames":{},"loop":{},{}}}"#,
            self.frames,
            start.map_or("null".into(), |start| start.to_string()),
            self.tracks.members()
        )
    }
}

fn text_changes(frame: &Frame) -> Vec<(String, String)> {
    let colour = frame.colour.map(Colour::css).unwrap_or_default();
    let mut changes = vec![
        ("label".into(), json(&frame.label)),
        ("caption".into(), json(&frame.caption)),
        ("colour".into(), json(&colour)),
        ("hold".into(), frame.hold.as_millis().to_string()),
    ];
    for (index, (name, text)) in frame.values.iter().enumerate() {
        changes.push((format!("v{index}"), json(text)));
        changes.push((format!("n{index}"), json(name)));
    }
    changes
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

/// One moment of a [`Scene`].
///
/// Its first value takes the place of the first value of the frame before, and so on; the same
/// holds for figures. Values, figures and lit states that it does not replace stay as they were.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Frame {
    label: String,
    caption: String,
    colour: Option<Colour>,
    hold: Duration,
    active: Vec<(DiagramId, Vec<usize>)>,
    rows: Vec<(DiagramId, Vec<usize>)>,
    fired: Option<(usize, usize)>,
    values: Vec<(String, String)>,
    figures: Vec<Figure>,
}

impl Frame {
    /// A frame whose `label` says when it is, as `Day 3` does, and whose `caption` says what happens.
    pub fn new(label: impl Into<String>, caption: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            caption: caption.into(),
            colour: None,
            hold: Duration::from_secs(1),
            active: Vec::new(),
            rows: Vec::new(),
            fired: None,
            values: Vec::new(),
            figures: Vec::new(),
        }
    }

    /// Colours the caption, as for a fault or a success.
    pub fn colour(mut self, colour: Colour) -> Self {
        self.colour = Some(colour);
        self
    }

    /// Sets how long the frame stays while the scene plays. The default is a second.
    pub fn hold(mut self, time: Duration) -> Self {
        self.hold = time;
        self
    }

    /// Lights a state of the scene's [graph](Scene::with_graph), by its index, and the superstates around it.
    pub fn state(self, state: usize) -> Self {
        self.active(DiagramId(0), [state])
    }

    /// Lights these states of a [diagram](Scene::add_diagram), and the superstates around them, in
    /// place of those that were lit. [`View::active`](fsm_core::view::View::active) gives them.
    pub fn active(mut self, diagram: DiagramId, states: impl IntoIterator<Item = usize>) -> Self {
        self.active.push((diagram, states.into_iter().collect()));
        self
    }

    /// Lights the rows of a [diagram](Scene::add_diagram) that have fired, in this order, since the
    /// frame before. [`View::fired`](fsm_core::view::View::fired) gives them.
    pub fn fired_rows(mut self, diagram: DiagramId, rows: impl IntoIterator<Item = usize>) -> Self {
        self.rows.push((diagram, rows.into_iter().collect()));
        self
    }

    /// Lights the row of the scene's [graph](Scene::with_graph) that has fired in the state `from`.
    pub fn fired(mut self, from: usize, row: usize) -> Self {
        self.fired = Some((from, row));
        self
    }

    /// Adds a named value below the caption.
    pub fn value(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.values.push((name.into(), text.into()));
        self
    }

    /// Adds a picture.
    pub fn figure(mut self, figure: Figure) -> Self {
        self.figures.push(figure);
        self
    }
}

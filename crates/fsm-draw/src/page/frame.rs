//! One moment of a scene.

use std::time::Duration;

#[cfg(doc)]
use super::Scene;
use super::html::json;
use super::{Colour, DiagramId, Figure};

/// One moment of a [`Scene`].
///
/// Its first value takes the place of the first value of the frame before, and so on; the same
/// holds for figures. Values, figures and lit states that it does not replace stay as they were.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Frame {
    label: String,
    caption: String,
    pub(super) colour: Option<Colour>,
    pub(super) mark: Option<String>,
    hold: Duration,
    line: Option<usize>,
    pub(super) active: Vec<(DiagramId, Vec<usize>)>,
    pub(super) rows: Vec<(DiagramId, Vec<usize>)>,
    pub(super) fired: Option<(usize, usize)>,
    values: Vec<(String, String)>,
    pub(super) figures: Vec<Figure>,
    /// The tracks of the drawings, each with its JSON value.
    pub(super) drawn: Vec<(String, String)>,
}

impl Frame {
    /// A frame whose `label` says when it is, as `Day 3` does, and whose `caption` says what happens.
    pub fn new(label: impl Into<String>, caption: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            caption: caption.into(),
            colour: None,
            mark: None,
            hold: Duration::from_secs(1),
            line: None,
            active: Vec::new(),
            rows: Vec::new(),
            fired: None,
            values: Vec::new(),
            figures: Vec::new(),
            drawn: Vec::new(),
        }
    }

    /// Colours the caption, as for a fault or a success.
    pub fn colour(mut self, colour: Colour) -> Self {
        self.colour = Some(colour);
        self
    }

    /// As [`Scene::mark`], in the frame's own colour.
    /// It is for the other crates of the workspace, and no part of the API.
    #[doc(hidden)]
    pub fn mark(mut self, text: impl Into<String>) -> Self {
        self.mark = Some(text.into());
        self
    }

    /// Lights a line of the scene's [listing](Scene::listing) from this frame on. The first is 1,
    /// and 0 lights none.
    /// It is for the other crates of the workspace, and no part of the API.
    #[doc(hidden)]
    pub fn line(mut self, number: usize) -> Self {
        self.line = Some(number);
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

    pub(super) fn text_changes(&self) -> Vec<(String, String)> {
        let colour = self.colour.map(Colour::css).unwrap_or_default();
        let mut changes = vec![
            ("label".into(), json(&self.label)),
            ("caption".into(), json(&self.caption)),
            ("colour".into(), json(&colour)),
            ("hold".into(), self.hold.as_millis().to_string()),
        ];
        changes.extend(self.line.map(|line| ("line".into(), line.to_string())));
        for (index, (name, text)) in self.values.iter().enumerate() {
            changes.push((format!("v{index}"), json(text)));
            changes.push((format!("n{index}"), json(name)));
        }
        changes
    }
}

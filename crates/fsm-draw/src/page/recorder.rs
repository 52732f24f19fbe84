//! Makes a scene of any run.

use std::fmt::{self, Debug};

use fsm_core::view::View;
use fsm_core::{Automaton, Describe, Observer};

use super::{Colour, DiagramId, Frame, Scene};
use crate::{Diagram, Edge, Error, Node};

/// Past any of these, a graph of the visited states is harder to read than their text.
const MOST_STATES: usize = 40;
const MOST_MOVES: usize = 80;
const LONGEST_TEXT: usize = 300;

/// An [`Observer`] that makes a [`Scene`] of a run: a frame for its start, for each step and for
/// each rejected event. It words states, events and outputs as `Debug` prints them.
///
/// The [module](super) has an example.
pub struct Recorder<A: Automaton> {
    /// After an error the run goes on, and nothing more is kept.
    scene: Result<Scene, Error>,
    map: Map<A>,
    from: usize,
    rows: Vec<usize>,
    outputs: Vec<String>,
    /// Set once a run is watched, which proves that events can be printed.
    word: Option<for<'e> fn(&A::Event<'e>) -> String>,
}

/// How a state and a step find their places in the diagram.
enum Map<A: Automaton> {
    Viewed {
        active: fn(&A, &A::State) -> Vec<usize>,
        fired: for<'e> fn(&A, &A::State, &A::Event<'e>) -> Vec<usize>,
    },
    Visited(Visited),
    None,
}

#[derive(Default)]
struct Visited {
    /// The text of each, and whether it is final.
    states: Vec<(String, bool)>,
    moves: Vec<(usize, String, usize)>,
}

/// The index of `item` in `list`, to which it is added if there is room.
fn place<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) -> Option<usize> {
    list.iter().position(|other| *other == item).or_else(|| {
        list.push(item);
        (list.len() <= most).then(|| list.len() - 1)
    })
}

impl Visited {
    fn diagram(&self) -> Diagram {
        let mut diagram = Diagram::new("The states that the run visits");
        let mut nodes = Vec::new();
        for (text, is_final) in &self.states {
            let node = Node::new(text);
            let node = if nodes.is_empty() { node.start() } else { node };
            nodes.push(diagram.add_node(if *is_final { node.end() } else { node }));
        }
        for &(source, ref event, target) in &self.moves {
            diagram.add_edge(Edge::new(nodes[source], nodes[target]).label(event));
        }
        diagram
    }

    /// Adds a state and the move to it. Gives the numbers of both, or nothing if there is no room.
    fn visit(
        &mut self,
        from: usize,
        event: Option<&str>,
        text: &str,
        is_final: bool,
    ) -> Option<(usize, Option<usize>)> {
        if text.len().max(event.map_or(0, str::len)) > LONGEST_TEXT {
            return None;
        }
        let to = place(&mut self.states, (text.to_owned(), is_final), MOST_STATES)?;
        let row = match event {
            Some(event) => Some(place(
                &mut self.moves,
                (from, event.to_owned(), to),
                MOST_MOVES,
            )?),
            None => None,
        };
        Some((to, row))
    }
}

impl<A: Automaton> Recorder<A> {
    /// A recorder for any automaton. The scene draws the states that the run visits.
    ///
    /// Past 40 states or 80 different steps, or if one takes over 300 bytes to print, it shows only their text.
    pub fn new(title: impl Into<String>) -> Self {
        Self::start(Ok(Scene::new(title)), Map::Visited(Visited::default()))
    }

    /// A recorder whose scene draws the automaton's own graph.
    pub fn described(title: impl Into<String>) -> Self
    where
        A: Describe,
    {
        Self::with_diagram(title, &Diagram::states(&A::GRAPH))
    }

    /// A recorder whose scene draws `diagram`, which must be [that of the automaton's chart](Diagram::chart).
    /// It may have [shut](Diagram::shut) boxes, each of which is lit while the run is in it.
    pub fn with_diagram(title: impl Into<String>, diagram: &Diagram) -> Self
    where
        A: View,
    {
        let map = Map::Viewed {
            active: A::active,
            fired: A::fired,
        };
        let mut scene = Scene::new(title);
        Self::start(scene.add_automaton(diagram).map(|_| scene), map)
    }

    fn start(scene: Result<Scene, Error>, map: Map<A>) -> Self {
        Self {
            scene,
            map,
            from: 0,
            rows: Vec::new(),
            outputs: Vec::new(),
            word: None,
        }
    }

    /// Says that the steps from now on repeat for ever, as the loop of a lasso does.
    pub fn begin_loop(&mut self) {
        self.scene.iter_mut().for_each(Scene::begin_loop);
    }

    /// An event as the scene words it. It is for `fsm-check`, and no part of the API.
    #[doc(hidden)]
    pub fn word(&self, event: &A::Event<'_>) -> Option<String> {
        self.word.map(|word| word(event))
    }

    /// The scene of all that was watched.
    ///
    /// # Errors
    ///
    /// [`Error::TooLong`] if the run passed the limits of a [`Scene`], or [`Error::TooLarge`] if the
    /// automaton's own graph passes those of [`Diagram::svg`].
    pub fn finish(self) -> Result<Scene, Error> {
        let mut scene = self.scene?;
        if let Map::Visited(visited) = &self.map {
            // If they are too tangled to draw, the scene shows only their text.
            let diagram = visited.diagram();
            scene.add_diagram(diagram.title(), &diagram).ok();
        }
        Ok(scene)
    }

    fn add(&mut self, frame: Frame) {
        if let Ok(scene) = &mut self.scene
            && let Err(error) = scene.add_frame(frame)
        {
            self.scene = Err(error);
        }
    }

    /// Adds the frame in which the run comes to `state`, by `event` unless it starts there.
    fn arrive(&mut self, automaton: &A, state: &A::State, event: Option<String>, number: u64)
    where
        A::State: Debug,
    {
        let text = format!("{state:?}");
        let outputs = std::mem::take(&mut self.outputs).join(", ");
        let caption = match event.clone() {
            None => "The run starts.".into(),
            Some(event) if outputs.is_empty() => event,
            Some(event) => format!("{event} / {outputs}"),
        };
        let mut frame = Frame::new(format!("Step {number}"), caption).value("State", &text);
        match &mut self.map {
            Map::Viewed { active, .. } => {
                frame = frame
                    .active(DiagramId(0), active(automaton, state))
                    .fired_rows(DiagramId(0), std::mem::take(&mut self.rows));
            }
            Map::Visited(visited) => {
                match visited.visit(
                    self.from,
                    event.as_deref(),
                    &text,
                    automaton.is_final(state),
                ) {
                    Some((to, row)) => {
                        frame = frame.state(to);
                        if let Some(row) = row {
                            frame = frame.fired(self.from, row);
                        }
                        self.from = to;
                    }
                    None => self.map = Map::None,
                }
            }
            Map::None => {}
        }
        self.add(frame);
    }
}

impl<A> Observer<A> for Recorder<A>
where
    A: Automaton<State: Debug, Output: Debug, Rejection: Debug>,
    for<'e> A::Event<'e>: Debug,
{
    fn attached(&mut self, automaton: &A, state: &A::State, steps: u64) {
        self.word = Some(|event| format!("{event:?}"));
        self.arrive(automaton, state, None, steps);
    }

    fn before(&mut self, automaton: &A, state: &A::State, event: &A::Event<'_>) {
        if let Map::Viewed { fired, .. } = self.map {
            self.rows = fired(automaton, state, event);
        }
    }

    fn output(&mut self, output: &A::Output) {
        if self.scene.is_ok() {
            self.outputs.push(format!("{output:?}"));
        }
    }

    fn after(&mut self, automaton: &A, state: &A::State, event: &A::Event<'_>, number: u64) {
        if self.scene.is_ok() {
            self.arrive(automaton, state, Some(format!("{event:?}")), number);
        }
    }

    fn rejected(&mut self, _: &A, _: &A::State, event: &A::Event<'_>, rejection: &A::Rejection) {
        if self.scene.is_ok() {
            let caption = format!("{event:?}: {rejection:?}");
            self.add(Frame::new("Rejected", caption).colour(Colour::Red));
        }
    }
}

impl<A: Automaton> Debug for Recorder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("scene", &self.scene)
            .finish_non_exhaustive()
    }
}

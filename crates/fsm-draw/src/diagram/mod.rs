//! Boxes and arrows. The data flows one way: diagram → scene → (layout →) text.

mod describe;
mod dot;
mod geometry;
mod layout;
mod list;
mod mark;
mod mermaid;
mod outline;
mod scene;
mod shut;
mod svg;

use std::path::Path;

use crate::Error;
pub(crate) use mark::Mark;
use scene::Scene;

/// A picture of boxes and arrows, as [SVG](Self::svg), [DOT](Self::dot),
/// [Mermaid](Self::mermaid) or [plain text](Self::text).
///
/// [`Diagram::states`], [`Diagram::chart`] and [`Diagram::interface`] draw an automaton. Any other
/// graph is built from nodes and edges:
///
/// ```
/// use fsm_draw::{Diagram, Edge, Node};
///
/// let mut diagram = Diagram::new("A door");
/// let shut = diagram.add_node(Node::new("Shut").start());
/// let open = diagram.add_node(Node::new("Open").note("the light is on"));
/// diagram.add_edge(Edge::new(shut, open).label("push"));
/// assert!(diagram.mermaid().contains("n0 --> n1 : push"));
/// assert!(diagram.svg()?.contains(">the light is on</text>"));
/// # Ok::<(), fsm_draw::Error>(())
/// ```
///
/// Labels are plain text in every format. Long ones are wrapped, and `\n` starts a new line.
/// Edges with the same ends share one arrow. An edge between a node and a node around it is
/// written as a line in the box that it leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    title: String,
    direction: Direction,
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// How many rows of a chart, and edges after them, the links stand for.
    rows: usize,
}

/// The way in which most arrows of a [`Diagram`] point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// From top to bottom.
    #[default]
    Down,
    /// From left to right.
    Right,
}

/// Names a node of the [`Diagram`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(usize);

/// A box of a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Node {
    label: String,
    /// Its name among all the states of a chart, where sub-machines repeat their labels.
    path: Option<String>,
    /// The name of the sub-machine that it holds.
    machine: Option<String>,
    form: Form,
    shut: bool,
    notes: Vec<String>,
    parent: Option<usize>,
    start: bool,
    end: bool,
    highlight: bool,
}

/// An arrow of a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Edge {
    from: usize,
    to: usize,
    label: String,
    highlight: bool,
}

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    /// The states directly in it are regions.
    Parallel,
    History {
        deep: bool,
    },
    /// The dot of a start that has an action, or leads past the nearest box.
    Start,
    /// The bar at which an arrow parts for several targets.
    Fork,
}

/// An edge, a start, or a row from one of its sources.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Link {
    source: Source,
    /// With none, it stays where it is.
    targets: Vec<usize>,
    label: String,
    highlight: bool,
    /// The number by which a page lights it.
    row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Node(usize),
    /// The start of a superstate, or of the whole diagram.
    Start(Option<usize>),
}

impl Link {
    fn new(source: Source, targets: &[usize], label: String) -> Self {
        Self {
            source,
            targets: targets.to_vec(),
            label,
            highlight: false,
            row: None,
        }
    }
}

impl Diagram {
    /// An empty diagram. The title names it for screen readers and tools, and is not drawn.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            direction: Direction::default(),
            nodes: Vec::new(),
            links: Vec::new(),
            rows: 0,
        }
    }

    /// Sets the way in which most arrows point.
    #[must_use]
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    /// Adds a box.
    ///
    /// # Panics
    ///
    /// If it lies [inside](Node::inside) a node that this diagram does not have.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        assert!(
            node.parent.is_none_or(|parent| parent < self.nodes.len()),
            "the outer node is of another diagram"
        );
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    /// Adds an arrow.
    ///
    /// # Panics
    ///
    /// If this diagram does not have one of its ends.
    pub fn add_edge(&mut self, edge: Edge) {
        assert!(
            edge.from.max(edge.to) < self.nodes.len(),
            "an end of the edge is of another diagram"
        );
        self.links.push(Link {
            highlight: edge.highlight,
            row: Some(self.rows),
            ..Link::new(Source::Node(edge.from), &[edge.to], edge.label)
        });
        self.rows += 1;
    }

    /// The diagram laid out as a standalone SVG image, which can also be inlined in HTML or rustdoc.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] past 300 boxes or 400 arrows, or if the arrows are so long that the
    /// layout would take many seconds. [DOT](Self::dot) has no limit.
    pub fn svg(&self) -> Result<String, Error> {
        let scene = Scene::new(self);
        Ok(svg::render(&scene, &layout::lay_out(&scene)?, false))
    }

    /// The SVG with each [`Mark`] in an attribute `data-mark`, for a page to light, and the same
    /// as a list in HTML.
    pub(crate) fn marked(&self) -> Result<(String, String), Error> {
        let scene = Scene::new(self);
        let svg = svg::render(&scene, &layout::lay_out(&scene)?, true);
        Ok((svg, list::render(&scene)))
    }

    /// The diagram in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        dot::render(&Scene::new(self))
    }

    /// The diagram as a Mermaid `stateDiagram-v2`.
    ///
    /// Mermaid draws nothing past 50,000 characters, unless its `maxTextSize` is raised.
    pub fn mermaid(&self) -> String {
        mermaid::render(&Scene::new(self))
    }

    /// The diagram as plain text, for a terminal or a comment: the tree of its boxes, each with
    /// the arrows that leave it, in the order of the table. Lines are not wrapped.
    ///
    /// ```text
    /// Oven
    /// ├─ Off (start)
    /// │    Switch → On
    /// └─ On
    ///    │ Switch → Off
    ///    ├─ Heating (start)
    ///    │    Reading [hot] → Holding
    ///    └─ Holding
    /// ```
    pub fn text(&self) -> String {
        outline::render(self)
    }

    /// For a test: asserts that the file at `path` holds this diagram, as [`assert_fresh`](crate::assert_fresh) does.
    ///
    /// The extension picks the format: `svg`; `dot` or `gv`; `mmd`; `txt`; or `md` for a fenced Mermaid block.
    ///
    /// # Panics
    ///
    /// If the file is missing or stale, the extension is unknown, or the diagram is too large.
    #[track_caller]
    pub fn assert_fresh(&self, path: impl AsRef<Path>) {
        let path = path.as_ref();
        let picture = match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("svg") => self
                .svg()
                .unwrap_or_else(|error| panic!("{}: {error}", path.display())),
            Some("dot" | "gv") => self.dot(),
            Some("mmd") => self.mermaid(),
            Some("txt") => self.text(),
            Some("md") => format!("```mermaid\n{}```\n", self.mermaid()),
            _ => panic!(
                "{}: the extension must be svg, dot, gv, mmd, txt or md",
                path.display()
            ),
        };
        crate::assert_fresh(path, &picture);
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// `inner` and the nodes around it, from the inside out.
    fn outwards(&self, inner: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(inner), |&index| self.nodes[index].parent)
    }

    /// Whether `inner` is `outer` or lies in it.
    fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.outwards(inner).any(|index| index == outer)
    }

    /// Whether entering `outer` enters `inner`, by plain starts and regions alone.
    fn leads_to(&self, outer: usize, inner: usize) -> bool {
        let mut between = self.outwards(inner).take_while(|&index| index != outer);
        between.all(|index| {
            let node = &self.nodes[index];
            let is_history = matches!(node.form, Form::History { .. });
            node.parent.is_some_and(|parent| {
                node.start || self.nodes[parent].form == Form::Parallel && !is_history
            })
        })
    }
}

impl Node {
    /// A box with a label.
    pub fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            path: None,
            machine: None,
            form: Form::Plain,
            shut: false,
            notes: Vec::new(),
            parent: None,
            start: false,
            end: false,
            highlight: false,
        }
    }

    /// Adds a line under the label.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Puts the box inside another, as a state lies in its superstate.
    pub fn inside(mut self, outer: NodeId) -> Self {
        self.parent = Some(outer.0);
        self
    }

    /// Marks a start, of the diagram or of the box around this one: an arrow leads to it from a dot.
    pub fn start(mut self) -> Self {
        self.start = true;
        self
    }

    /// Marks a final state.
    pub fn end(mut self) -> Self {
        self.end = true;
        self
    }

    /// Colours the box to stand out.
    pub fn highlight(mut self) -> Self {
        self.highlight = true;
        self
    }

    fn path(&self) -> &str {
        self.path.as_deref().unwrap_or(&self.label)
    }
}

impl Edge {
    /// An arrow without a label.
    pub fn new(from: NodeId, to: NodeId) -> Self {
        Self {
            from: from.0,
            to: to.0,
            label: String::new(),
            highlight: false,
        }
    }

    /// Sets the label.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Colours the arrow to stand out. Mermaid cannot, and puts `▶` before the label.
    pub fn highlight(mut self) -> Self {
        self.highlight = true;
        self
    }
}

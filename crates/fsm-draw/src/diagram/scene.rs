//! A diagram as every format needs it: labels cleaned and wrapped, shut boxes emptied, starts and
//! forks made into boxes, and parallel edges merged.

use std::collections::HashMap;

use super::{Diagram, Direction, Form, Link, Mark, Node, Source, shut};
use crate::text;

const LABEL_COLUMNS: usize = 36;
const NOTE_COLUMNS: usize = 44;
/// No-break spaces, which no format trims.
const INDENT: &str = "\u{A0}\u{A0}";

pub(super) const INK: &str = "#1f2933";
pub(super) const FILL: &str = "#eef3fb";
/// Groups alternate with their depth, so that each stands out from the one around it.
const GROUP_FILLS: [&str; 2] = ["#fbfaf5", "#f4f1e6"];
pub(super) const LIT_INK: &str = "#c2410c";
pub(super) const LIT_FILL: &str = "#ffe8d1";

#[derive(Debug)]
pub(super) struct Scene {
    pub title: String,
    pub direction: Direction,
    /// A box comes after the box around it.
    pub boxes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
}

#[derive(Debug)]
pub(super) struct Shape {
    /// The node of the diagram that it shows.
    pub node: Option<usize>,
    pub form: Form,
    pub is_region: bool,
    /// How many groups lie around it.
    depth: usize,
    pub label: Vec<String>,
    pub notes: Vec<String>,
    /// One for each line of `notes`.
    pub marks: Vec<Option<Mark>>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub start: bool,
    pub end: bool,
    pub highlight: bool,
}

/// Neither end lies in the other, and only an innermost box has a loop.
#[derive(Debug, Default)]
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: Vec<String>,
    /// One for each line of `label`.
    pub marks: Vec<Option<Mark>>,
    /// All that it stands for, with a label or without.
    pub rows: Vec<Mark>,
    pub highlight: bool,
}

impl Shape {
    fn add_note(&mut self, note: &str, mark: Option<Mark>) {
        self.notes.extend(text::wrap(note, NOTE_COLUMNS, INDENT));
        self.marks.resize(self.notes.len(), mark);
    }

    pub fn is_group(&self) -> bool {
        !self.children.is_empty()
    }

    /// The colours of the outline and of the inside.
    pub fn colours(&self) -> (&'static str, &'static str) {
        match (self.highlight, self.is_group()) {
            _ if self.node.is_none() => (INK, INK),
            (true, _) => (LIT_INK, LIT_FILL),
            (false, true) => (INK, GROUP_FILLS[self.depth % 2]),
            (false, false) => (INK, FILL),
        }
    }
}

/// Makes a scene of a diagram.
struct Builder<'a> {
    diagram: &'a Diagram,
    scene: Scene,
    /// For each node: the box that is drawn for it.
    box_of: Vec<usize>,
    arrow_of: HashMap<(usize, usize, bool), usize>,
}

impl Builder<'_> {
    fn add_box(&mut self, form: Form, parent: Option<usize>) -> usize {
        let boxes = &mut self.scene.boxes;
        let index = boxes.len();
        let is_region = matches!(form, Form::Plain | Form::Parallel)
            && parent.is_some_and(|parent| boxes[parent].form == Form::Parallel);
        if let Some(parent) = parent {
            boxes[parent].children.push(index);
        }
        let depth = parent.map_or(0, |parent| boxes[parent].depth + 1);
        boxes.push(Shape {
            depth,
            node: None,
            form,
            is_region,
            label: Vec::new(),
            notes: Vec::new(),
            marks: Vec::new(),
            parent,
            children: Vec::new(),
            start: false,
            end: false,
            highlight: false,
        });
        index
    }

    fn add_node(&mut self, node: &Node, hidden: usize) {
        let index = self.add_box(node.form, node.parent.map(|parent| self.box_of[parent]));
        let shape = &mut self.scene.boxes[index];
        shape.node = Some(self.box_of.len());
        (shape.start, shape.end, shape.highlight) = (node.start, node.end, node.highlight);
        let label = match (node.form, &node.machine) {
            (Form::History { deep: true }, _) => format!("H* {}", node.label),
            (Form::History { deep: false }, _) => format!("H {}", node.label),
            (_, Some(machine)) => format!("{}: {machine}", node.label),
            (_, None) => node.label.clone(),
        };
        shape.label = text::wrap(&label, NOTE_COLUMNS, "");
        if shape.label.is_empty() {
            shape.label.push("\u{A0}".to_owned());
        }
        if let Some(summary) = shut::summary(hidden) {
            shape.add_note(&format!("({summary})"), None);
        }
        for note in &node.notes {
            shape.add_note(note, None);
        }
        self.box_of.push(index);
    }

    fn add_link(&mut self, link: &Link) {
        let is_hidden = |node: usize| self.scene.boxes[self.box_of[node]].node != Some(node);
        let name = |&node: &usize| &*self.diagram.nodes[node].label;
        let names = Vec::from_iter(link.targets.iter().map(name)).join(" & ");
        let hides_target = link.targets.iter().any(|&node| is_hidden(node));
        let mut label = link.label.clone();
        let mut from = match link.source {
            Source::Node(node) if is_hidden(node) => {
                label = format!("{}: {label}", name(&node));
                self.box_of[node]
            }
            Source::Node(node) => self.box_of[node],
            Source::Start(owner) => self.add_box(Form::Start, owner.map(|node| self.box_of[node])),
        };
        let mut targets: Vec<usize> = link.targets.iter().map(|&to| self.box_of[to]).collect();
        targets.sort_unstable();
        targets.dedup();
        let scene = &self.scene;
        let is_nested = |&to: &usize| {
            scene.encloses(from, to) || scene.encloses(to, from) || to == from && hides_target
        };
        let is_note = targets.iter().all(is_nested) && !self.scene.boxes[from].label.is_empty();
        if !targets.is_empty() && (is_note || hides_target) {
            label = format!("{label} → {names}");
        }
        if is_note {
            return self.scene.boxes[from].add_note(&label, link.mark());
        }
        // A start can be no note, so one that names its own superstate has nothing to show.
        targets.retain(|&to| !(scene.boxes[from].form == Form::Start && is_nested(&to)));
        if targets.len() > 1 {
            // A row's bar stands outside every parallel state that the row enters.
            let is_default = matches!(scene.boxes[from].form, Form::Start | Form::History { .. });
            let holds_all = |&outer: &usize| {
                (is_default || scene.boxes[outer].form != Form::Parallel)
                    && (targets.iter()).all(|&to| to != outer && scene.encloses(outer, to))
            };
            let parent = scene.outwards(from).skip(1).find(holds_all);
            let fork = self.add_box(Form::Fork, parent);
            self.add_arrow(from, fork, &std::mem::take(&mut label), link);
            from = fork;
        }
        for to in targets {
            self.add_arrow(from, to, &label, link);
        }
    }

    fn add_arrow(&mut self, from: usize, to: usize, label: &str, link: &Link) {
        let arrows = &mut self.scene.arrows;
        // A loop has one place beside its box, whatever its colour.
        let key = (from, to, link.highlight && from != to);
        let index = *self.arrow_of.entry(key).or_insert(arrows.len());
        if index == arrows.len() {
            arrows.push(Arrow {
                from,
                to,
                ..Arrow::default()
            });
        }
        let arrow = &mut arrows[index];
        arrow.highlight |= link.highlight;
        arrow.label.extend(text::wrap(label, LABEL_COLUMNS, INDENT));
        arrow.marks.resize(arrow.label.len(), link.mark());
        arrow.rows.extend(link.mark());
    }
}

impl Scene {
    pub fn new(diagram: &Diagram) -> Self {
        let mut builder = Builder {
            diagram,
            scene: Self {
                title: text::one_line(&diagram.title),
                direction: diagram.direction,
                boxes: Vec::new(),
                arrows: Vec::new(),
            },
            box_of: Vec::new(),
            arrow_of: HashMap::new(),
        };
        let (stand_ins, hidden) = diagram.stand_ins();
        for (index, node) in diagram.nodes.iter().enumerate() {
            if stand_ins[index] == index {
                builder.add_node(node, hidden[index]);
            } else {
                builder.box_of.push(builder.box_of[stand_ins[index]]);
            }
        }
        // In a box, the rows that stay stand above those that lead somewhere.
        for stays in [true, false] {
            for link in &diagram.links {
                if link.targets.is_empty() == stays && link.is_seen(&stand_ins) {
                    builder.add_link(link);
                }
            }
        }
        builder.scene
    }

    /// `inner` and the boxes around it, from the inside out.
    pub fn outwards(&self, inner: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(inner), |&index| self.boxes[index].parent)
    }

    /// Whether `outer` is a group, and `inner` is that group or lies in it.
    pub fn encloses(&self, outer: usize, inner: usize) -> bool {
        self.boxes[outer].is_group() && self.outwards(inner).any(|index| index == outer)
    }

    /// The innermost group that holds both ends of `arrow`.
    pub fn scope(&self, arrow: &Arrow) -> Option<usize> {
        self.outwards(arrow.from)
            .find(|&outer| self.encloses(outer, arrow.to))
    }

    /// The innermost box through which `index` is entered.
    pub fn entrance(&self, mut index: usize) -> usize {
        while let Some(&first) = self.boxes[index].children.first() {
            index = self.boxes[index]
                .children
                .iter()
                .copied()
                .find(|&child| self.boxes[child].start)
                .unwrap_or(first);
        }
        index
    }

    /// Every box in the order of nested text: a group opens, its boxes follow, and it closes.
    pub fn outline(&self) -> Vec<Visit> {
        let roots = (0..self.boxes.len()).filter(|&index| self.boxes[index].parent.is_none());
        let mut pending: Vec<Visit> = roots
            .rev()
            .map(|index| Visit {
                index,
                depth: 1,
                closes: false,
            })
            .collect();
        let mut visits = Vec::new();
        while let Some(visit) = pending.pop() {
            visits.push(visit);
            let shape = &self.boxes[visit.index];
            if shape.is_group() && !visit.closes {
                pending.push(Visit {
                    closes: true,
                    ..visit
                });
                let inner = |&index: &usize| Visit {
                    index,
                    depth: visit.depth + 1,
                    closes: false,
                };
                pending.extend(shape.children.iter().rev().map(inner));
            }
        }
        visits
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub index: usize,
    depth: usize,
    pub closes: bool,
}

impl Visit {
    pub fn indent(&self) -> String {
        "    ".repeat(self.depth.min(16))
    }
}

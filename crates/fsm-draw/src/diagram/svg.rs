//! Writes a laid-out scene as SVG.
//!
//! There is no style sheet, no id and no blank line, so several pictures can be inlined in one
//! HTML or Markdown page.

use super::geometry::{Point, Rect};
use super::layout::{DOT, FONT, LINE, Layout, PADDING};
use super::scene::{INK, LIT_INK, Scene, Shape};
use super::{Form, Mark};
use crate::text::xml;

const MARGIN: f64 = 12.0;
/// The radius of a turn in an arrow.
const CORNER: f64 = 8.0;
const HEAD: f64 = 8.0;

pub(super) fn render(scene: &Scene, layout: &Layout, marked: bool) -> String {
    let frame = bounds(layout).grown(MARGIN);
    let (x, y, width, height) = (
        frame.left(),
        frame.top(),
        frame.width.ceil(),
        frame.height.ceil(),
    );
    let mut svg = Svg {
        marked,
        elements: vec![
            format!(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"{x:.1} {y:.1} {width} {height}\" role=\"img\" xml:space=\"preserve\" style=\"max-width:100%;height:auto\" \
             font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" font-size=\"{FONT}\" fill=\"{INK}\">"
            ),
            format!("<title>{}</title>", xml(&scene.title)),
        ],
    };
    svg.rect(&frame, 0.0, "fill=\"white\"");
    for (shape, rect) in scene.boxes.iter().zip(&layout.boxes) {
        svg.outline(shape, rect);
    }
    for path in &layout.starts {
        svg.elements.push(format!(
            "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{}\"/>",
            path[0].x,
            path[0].y,
            DOT / 2.0
        ));
        svg.arrow(path, false, &[]);
    }
    for (arrow, route) in scene.arrows.iter().zip(&layout.routes) {
        svg.arrow(&route.path, arrow.highlight, &arrow.rows);
    }
    for (shape, rect) in scene.boxes.iter().zip(&layout.headings) {
        svg.heading(shape, rect);
    }
    for (arrow, route) in scene
        .arrows
        .iter()
        .zip(&layout.routes)
        .filter(|(arrow, _)| !arrow.label.is_empty())
    {
        let paper = scene
            .scope(arrow)
            .map_or("white", |group| scene.boxes[group].colours().1);
        svg.rect(
            &route.label,
            3.0,
            &format!("class=\"label\" fill=\"{paper}\""),
        );
        let ink = if arrow.highlight {
            format!(" fill=\"{LIT_INK}\"")
        } else {
            String::new()
        };
        svg.lines(
            &arrow.label,
            &arrow.marks,
            Point {
                x: route.label.left() + 3.0,
                y: route.label.top() + 1.0,
            },
            &ink,
        );
    }
    svg.elements.join("\n") + "\n</svg>\n"
}

fn bounds(layout: &Layout) -> Rect {
    let labels = layout
        .routes
        .iter()
        .map(|route| &route.label)
        .filter(|label| label.width > 0.0);
    let corners = layout.boxes.iter().chain(labels).flat_map(|rect| {
        [
            Point {
                x: rect.left(),
                y: rect.top(),
            },
            Point {
                x: rect.right(),
                y: rect.bottom(),
            },
        ]
    });
    let paths = layout
        .routes
        .iter()
        .map(|route| &route.path)
        .chain(&layout.starts)
        .flatten()
        .copied();
    let (low, high) = (corners.chain(paths).map(|point| (point, point)))
        .reduce(|(low, high), (point, _)| {
            (
                Point {
                    x: low.x.min(point.x),
                    y: low.y.min(point.y),
                },
                Point {
                    x: high.x.max(point.x),
                    y: high.y.max(point.y),
                },
            )
        })
        .unwrap_or_default();
    Rect {
        centre: low.towards(high, 0.5),
        width: high.x - low.x,
        height: high.y - low.y,
    }
}

fn pair(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}

struct Svg {
    /// One a line.
    elements: Vec<String>,
    marked: bool,
}

impl Svg {
    /// The attribute that holds `marks`, if there are any to write.
    fn attribute<'m>(&self, marks: impl IntoIterator<Item = &'m Mark>) -> String {
        let names: Vec<String> = marks.into_iter().map(Mark::to_string).collect();
        if self.marked && !names.is_empty() {
            format!(" data-mark=\"{}\"", names.join(" "))
        } else {
            String::new()
        }
    }

    fn rect(&mut self, rect: &Rect, radius: f64, look: &str) {
        let (x, y, Rect { width, height, .. }) = (rect.left(), rect.top(), rect);
        self.elements.push(format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\" {look}/>"
        ));
    }

    fn outline(&mut self, shape: &Shape, rect: &Rect) {
        let mark = self.attribute(&shape.node.map(Mark::Box));
        let (ink, fill) = shape.colours();
        let (class, radius) = match shape.form {
            Form::Start | Form::Fork => ("point", rect.width.min(rect.height) / 2.0),
            Form::History { .. } => ("box", 14.0),
            _ if shape.is_group() => ("group", 8.0),
            _ => ("box", 8.0),
        };
        let dashes = if shape.is_region {
            " stroke-dasharray=\"6 4\""
        } else {
            ""
        };
        self.rect(
            rect,
            radius,
            &format!("class=\"{class}\" fill=\"{fill}\" stroke=\"{ink}\"{dashes}{mark}"),
        );
        if shape.end {
            self.rect(
                &rect.grown(-3.0),
                5.0,
                &format!("fill=\"none\" stroke=\"{ink}\""),
            );
        }
    }

    fn heading(&mut self, shape: &Shape, rect: &Rect) {
        let top = rect.top() + if shape.is_group() { 0.0 } else { PADDING };
        self.lines(
            &shape.label,
            &[],
            Point {
                x: rect.centre.x,
                y: top,
            },
            " text-anchor=\"middle\" font-weight=\"bold\"",
        );
        if !shape.notes.is_empty() {
            let rule = Point {
                x: rect.left() + PADDING,
                y: top + shape.label.len() as f64 * LINE + PADDING / 2.0,
            };
            let length = rect.width - 2.0 * PADDING;
            self.elements.push(format!(
                "<path d=\"M{}h{length:.1}\" stroke=\"{INK}\" opacity=\"0.3\"/>",
                pair(rule)
            ));
            self.lines(
                &shape.notes,
                &shape.marks,
                rule.moved(PADDING / 2.0, PADDING / 2.0),
                "",
            );
        }
    }

    fn lines(&mut self, lines: &[String], marks: &[Option<Mark>], top: Point, look: &str) {
        for (number, line) in lines.iter().enumerate() {
            let mark = self.attribute(marks.get(number).into_iter().flatten());
            let baseline = top.y + (number as f64 + 0.76) * LINE;
            self.elements.push(format!(
                "<text x=\"{:.1}\" y=\"{baseline:.1}\"{look}{mark}>{}</text>",
                top.x,
                xml(line)
            ));
        }
    }

    /// Draws `path` with its corners rounded, and a head at its end.
    fn arrow(&mut self, path: &[Point], highlight: bool, marks: &[Mark]) {
        let mark = self.attribute(marks);
        let Some(&tip) = path.last() else { return };
        // Bends nearer to the tip than the head is long would turn the head away from its line.
        let body = &path[..path
            .iter()
            .rposition(|point| point.distance(tip) > HEAD)
            .map_or(1, |last| last + 1)];
        let last = body[body.len() - 1];
        let neck = tip.towards(last, HEAD / last.distance(tip).max(0.01));
        let mut line = format!("M{}", pair(body[0]));
        for (number, &corner) in body.iter().enumerate().skip(1) {
            let near =
                |other: Point| corner.towards(other, (CORNER / corner.distance(other)).min(0.5));
            let (before, after) = (
                near(body[number - 1]),
                near(body.get(number + 1).copied().unwrap_or(neck)),
            );
            line += &format!("L{}Q{} {}", pair(before), pair(corner), pair(after));
        }
        let (ink, width) = if highlight {
            (LIT_INK, 2.0)
        } else {
            ("#52606d", 1.2)
        };
        self.elements.push(format!(
            "<path d=\"{line}L{}\" fill=\"none\" stroke=\"{ink}\" stroke-width=\"{width}\"{mark}/>",
            pair(neck)
        ));
        let (x, y) = ((neck.y - tip.y) * 0.45, (tip.x - neck.x) * 0.45);
        self.elements.push(format!(
            "<path d=\"M{}L{}L{}z\" fill=\"{ink}\"{mark}/>",
            pair(tip),
            pair(neck.moved(x, y)),
            pair(neck.moved(-x, -y))
        ));
    }
}

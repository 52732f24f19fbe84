//! Pictures of a scene's own, made of a few kinds of shape.

use std::sync::Arc;

use super::html::json;

/// A picture of one moment, for a [`Frame`](super::Frame).
///
/// Draw it anew for each frame. The page stores only the shapes that differ from those at the same
/// place in the order of the frame before, and lets each glide to its new position and colour.
/// So add the same shapes in the same order, and hide one with [`Shape::opacity`].
///
/// Units are pixels, from the top left. A width of about 360 reads well on a phone.
/// [`Scene`](super::Scene) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub(super) title: String,
    pub(super) size: [f64; 2],
    pub(super) description: String,
    pub(super) cursor: Option<f64>,
    pub(super) shapes: Vec<Shape>,
    /// Shapes past the limit are counted and not kept.
    pub(super) added: usize,
}

impl Figure {
    pub(super) const MAX_SHAPES: usize = 2000;

    /// An empty figure under a heading.
    pub fn new(title: impl Into<String>, width: f64, height: f64) -> Self {
        Self {
            title: title.into(),
            size: [width, height],
            description: String::new(),
            cursor: None,
            shapes: Vec::new(),
            added: 0,
        }
    }

    /// Says what the figure shows, for a screen reader.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = description.into();
        self
    }

    /// Makes the figure a chart of time, on which this frame stands at `x`. A click on it goes to
    /// the frame that stands there, or else to the last one left of it. Draw the cursor yourself.
    /// It is for the other crates of the workspace, and no part of the API.
    #[doc(hidden)]
    #[must_use]
    pub fn cursor(mut self, x: f64) -> Self {
        self.cursor = Some(x);
        self
    }

    /// Draws a shape over those before it. A scene refuses a figure of more than 2,000.
    pub fn add_shape(&mut self, shape: Shape) {
        self.added += 1;
        if self.added <= Self::MAX_SHAPES {
            self.shapes.push(shape);
        }
    }
}

impl Extend<Shape> for Figure {
    fn extend<I: IntoIterator<Item = Shape>>(&mut self, shapes: I) {
        shapes.into_iter().for_each(|shape| self.add_shape(shape));
    }
}

/// A colour of the page, with one shade for the light theme and one for the dark.
///
/// Text is legible on `Paper` and `Faint` in every other colour but `Line` and `Yellow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Colour {
    /// That of the background.
    Paper,
    /// Just off the background.
    Faint,
    /// That of rules and borders.
    Line,
    /// That of lesser text.
    Muted,
    /// That of text.
    Ink,
    /// That of whatever is happening now.
    Accent,
    /// Blue.
    Blue,
    /// Green.
    Green,
    /// Red.
    Red,
    /// The yellow of a lamp.
    Yellow,
}

impl Colour {
    pub(super) fn css(self) -> String {
        format!("var(--{self:?})").to_lowercase()
    }
}

/// Which point of a line of text stands at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Align {
    /// Its start.
    #[default]
    Start,
    /// Its middle.
    Middle,
    /// Its end.
    End,
}

/// A part of a [`Figure`]. Text is filled with ink; any other shape shows once it has a fill or a stroke.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Shape {
    kind: Kind,
    position: [f64; 2],
    degrees: f64,
    opacity: f64,
    fill: Option<Colour>,
    stroke: Option<(Colour, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Rect {
        size: [f64; 2],
        radius: f64,
    },
    Circle(f64),
    Path(Arc<str>),
    Text {
        text: Arc<str>,
        size: f64,
        align: Align,
        bold: bool,
    },
}

impl Shape {
    fn new(x: f64, y: f64, kind: Kind) -> Self {
        Self {
            kind,
            position: [x, y],
            degrees: 0.0,
            opacity: 1.0,
            fill: None,
            stroke: None,
        }
    }

    /// A rectangle whose top left corner is at `(x, y)`.
    pub fn rect(x: f64, y: f64, width: f64, height: f64) -> Self {
        let size = [width, height];
        Self::new(x, y, Kind::Rect { size, radius: 0.0 })
    }

    /// A circle around `(x, y)`.
    pub fn circle(x: f64, y: f64, radius: f64) -> Self {
        Self::new(x, y, Kind::Circle(radius))
    }

    /// An SVG path, such as `M0 0h10v10z`, whose origin is at `(x, y)`.
    pub fn path(x: f64, y: f64, data: impl Into<String>) -> Self {
        Self::new(x, y, Kind::Path(data.into().into()))
    }

    /// One line of text, `size` pixels high, whose baseline starts at `(x, y)`.
    pub fn text(x: f64, y: f64, size: f64, text: impl Into<String>) -> Self {
        let kind = Kind::Text {
            text: text.into().into(),
            size,
            align: Align::Start,
            bold: false,
        };
        Self::new(x, y, kind).fill(Colour::Ink)
    }

    /// Colours the inside.
    pub fn fill(mut self, colour: Colour) -> Self {
        self.fill = Some(colour);
        self
    }

    /// Draws the outline.
    pub fn stroke(mut self, colour: Colour, width: f64) -> Self {
        self.stroke = Some((colour, width));
        self
    }

    /// Fades the shape: 0 hides it, and 1 shows it in full.
    pub fn opacity(mut self, opacity: f64) -> Self {
        self.opacity = opacity;
        self
    }

    /// Turns the shape clockwise about its `(x, y)`.
    pub fn rotate(mut self, degrees: f64) -> Self {
        self.degrees = degrees;
        self
    }

    /// Rounds the corners of a rectangle. Other shapes stay as they are.
    pub fn rounded(mut self, by: f64) -> Self {
        if let Kind::Rect { radius, .. } = &mut self.kind {
            *radius = by;
        }
        self
    }

    /// Aligns text. Other shapes stay as they are.
    pub fn align(mut self, to: Align) -> Self {
        if let Kind::Text { align, .. } = &mut self.kind {
            *align = to;
        }
        self
    }

    /// Makes text bold. Other shapes stay as they are.
    pub fn bold(mut self) -> Self {
        if let Kind::Text { bold, .. } = &mut self.kind {
            *bold = true;
        }
        self
    }

    pub(super) fn numbers(&self) -> [f64; 8] {
        let [a, b, c] = match self.kind {
            Kind::Rect { size, radius } => [size[0], size[1], radius],
            Kind::Circle(size) | Kind::Text { size, .. } => [size; 3],
            Kind::Path(_) => [0.0; 3],
        };
        let ([x, y], width) = (self.position, self.stroke.map_or(0.0, |stroke| stroke.1));
        [x, y, a, b, c, width, self.degrees, self.opacity]
    }

    /// Three JSON values, apart because they change apart: the element, its place and its paint.
    pub(super) fn encode(&self) -> [String; 3] {
        let length = |value: f64| short(value.max(0.0));
        let mut paint = format!("fill:{}", self.fill.map_or("none".into(), Colour::css));
        if let Some((colour, width)) = self.stroke {
            paint += &format!(";stroke:{};stroke-width:{}", colour.css(), length(width));
        }
        if self.opacity < 1.0 {
            paint += &format!(";opacity:{}", length(self.opacity));
        }
        let element = match &self.kind {
            Kind::Rect { size, radius } => {
                let [width, height, radius] = [size[0], size[1], *radius].map(length);
                format!(r#"["rect",{{"width":{width},"height":{height},"rx":{radius}}}]"#)
            }
            Kind::Circle(radius) => format!(r#"["circle",{{"r":{}}}]"#, length(*radius)),
            Kind::Path(data) => format!(r#"["path",{{"d":{}}}]"#, json(data)),
            Kind::Text {
                text,
                size,
                align,
                bold,
            } => {
                paint += &format!(";font-size:{}px", length(*size));
                paint += match align {
                    Align::Start => "",
                    Align::Middle => ";text-anchor:middle",
                    Align::End => ";text-anchor:end",
                };
                paint += if *bold { ";font-weight:650" } else { "" };
                format!(r#"["text",{{}},{}]"#, json(text))
            }
        };
        let [x, y, degrees] = [self.position[0], self.position[1], self.degrees].map(short);
        [element, format!("[{x},{y},{degrees}]"), json(&paint)]
    }
}

fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

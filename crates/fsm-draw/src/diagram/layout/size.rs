//! The room that boxes and labels take.

use crate::diagram::scene::{Arrow, Scene, Shape};
use crate::diagram::{Direction, Form};
use crate::{Error, text};

pub const FONT: f64 = 12.0;
pub const LINE: f64 = 15.0;
pub const PADDING: f64 = 8.0;
pub const DOT: f64 = 10.0;
/// The least room between two lines, and between a line and a box or a corner.
pub const GAP: i32 = 14;
/// How far a loop reaches from its box.
pub const LOOP: i32 = 22;
/// With this many, every sum of lengths still fits its 32 bits.
const MAX_LINES: usize = 100_000;

/// An extent across the flow and along it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub breadth: i32,
    pub depth: i32,
}

impl Size {
    pub const DOT: Self = Self {
        breadth: DOT as i32,
        depth: DOT as i32,
    };

    /// Rounded up to even numbers, so that the centre is a whole pixel.
    fn new(scene: &Scene, width: f64, height: f64) -> Self {
        let [width, height] = [width, height].map(|side| (side / 2.0).ceil() as i32 * 2);
        match scene.direction {
            Direction::Down => Self {
                breadth: width,
                depth: height,
            },
            Direction::Right => Self {
                breadth: height,
                depth: width,
            },
        }
    }
}

pub fn check(scene: &Scene) -> Result<(), Error> {
    let in_boxes = (scene.boxes.iter()).map(|shape| shape.label.len() + shape.notes.len());
    let on_arrows = scene.arrows.iter().map(|arrow| arrow.label.len());
    Error::check_size("lines of text", in_boxes.chain(on_arrows).sum(), MAX_LINES)
}

fn extent(lines: &[String]) -> (f64, f64) {
    let widths = lines.iter().map(|line| text::width(line, FONT));
    (widths.fold(0.0, f64::max), lines.len() as f64 * LINE)
}

/// A box with nothing in it, or the heading of a group.
pub fn heading(scene: &Scene, shape: &Shape) -> Size {
    match shape.form {
        Form::Start => return Size::DOT,
        Form::Fork => {
            return Size {
                breadth: 3 * GAP,
                depth: 4,
            };
        }
        _ => {}
    }
    let (label, notes) = (extent(&shape.label), extent(&shape.notes));
    let rule = if shape.notes.is_empty() { 0.0 } else { PADDING };
    let margin = if shape.is_group() { 0.0 } else { 2.0 * PADDING };
    let width = label.0.max(notes.0) + 3.0 * PADDING;
    Size::new(scene, width, label.1 + notes.1 + rule + margin)
}

pub fn label(scene: &Scene, arrow: &Arrow) -> Size {
    if arrow.label.is_empty() {
        return Size::default();
    }
    let (width, height) = extent(&arrow.label);
    Size::new(scene, width + 6.0, height + 2.0)
}

//! The picture of the prison: the room, the lamp and the cells.

use fsm_draw::page::{Align, Colour, Figure, Frame, Shape};

use crate::protocols::{Lamp, Prisoner};

const WIDTH: f64 = 360.0;
const ROOM: f64 = 132.0;

/// What a frame shows of the prison. It has no type parameter, so the drawing is compiled once.
pub(super) struct View {
    pub lamp: Lamp,
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub(super) struct Cell {
    pub has_visited: bool,
    pub has_signalled: bool,
    /// Whether the run has ended, or repeats, without him.
    pub never_comes: bool,
    /// His state in words, if he leads.
    pub leads_as: Option<String>,
}

impl View {
    pub fn frame(&self, label: &str, caption: String, visitor: Option<Prisoner>) -> Frame {
        let visited = self.cells.iter().filter(|cell| cell.has_visited).count();
        let visited = format!("{visited} of {}", self.cells.len());
        let leads = |(number, cell): (usize, &Cell)| {
            Some((format!("Prisoner {number} is"), cell.leads_as.clone()?))
        };
        let leader = (1..).zip(&self.cells).find_map(leads);
        let (name, count) = leader.unwrap_or_else(|| ("Leader".into(), "none".into()));
        let lamp = self.lamp;
        let description =
            format!("The lamp is {lamp}, and {visited} prisoners have been in the room.");
        Frame::new(label, caption)
            .value("Lamp", lamp.to_string())
            .value("Have been in the room", visited)
            .value(name, count)
            .figure(self.figure(visitor).description(description))
    }

    fn figure(&self, visitor: Option<Prisoner>) -> Figure {
        let count = self.cells.len();
        let columns = (2.5 * count as f64).sqrt().ceil().max(5.0) as usize;
        let width = WIDTH / columns as f64;
        let (height, top) = (1.05 * width, ROOM + 8.0);
        let bottom = top + height * count.div_ceil(columns) as f64;
        let mut figure = Figure::new("The prison", WIDTH, bottom + 42.0);
        room(&mut figure, self.lamp);
        legend(&mut figure, bottom + 16.0);

        let corner = |index: usize| {
            let (column, row) = ((index % columns) as f64, (index / columns) as f64);
            (width * column, top + height * row)
        };
        for (index, own) in self.cells.iter().enumerate() {
            let prisoner = Prisoner::from_index(index);
            let (x, y) = corner(index);
            let cell = Shape::rect(x + 2.0, y + 2.0, width - 4.0, height - 4.0);
            let edge = if visitor == Some(prisoner) {
                Colour::Accent
            } else if own.never_comes {
                Colour::Red
            } else {
                Colour::Faint
            };
            figure.add_shape(
                cell.rounded(width / 9.0)
                    .fill(Colour::Faint)
                    .stroke(edge, 2.0),
            );
            let size = (0.2 * width).clamp(7.0, 13.0).min(0.35 * width);
            let baseline = y + 3.0 + 1.05 * size;
            let number = Shape::text(x + 2.0 + width / 14.0, baseline, size, prisoner.to_string());
            figure.add_shape(number.fill(Colour::Muted).bold());
            let (sign, ink) = match own.never_comes {
                true => ("✗", Colour::Red),
                false => ("✓", Colour::Ink),
            };
            let sign = Shape::text(x + 0.92 * width, baseline, size, sign).align(Align::End);
            let is_shown = own.has_visited || own.never_comes;
            figure.add_shape(sign.fill(ink).opacity(f64::from(is_shown)));
        }
        // The people come last, so that they walk over the cells.
        let (in_cell, in_room) = (person(0.58 * width), person(62.0));
        for (index, cell) in self.cells.iter().enumerate() {
            let (x, y) = corner(index);
            let body = if visitor == Some(Prisoner::from_index(index)) {
                Shape::path(0.27 * WIDTH, ROOM - 1.0, &in_room)
            } else {
                Shape::path(x + width / 2.0, y + height - 2.0, &in_cell)
            };
            figure.add_shape(body.fill(if cell.leads_as.is_some() {
                Colour::Blue
            } else if cell.has_signalled {
                Colour::Green
            } else {
                Colour::Muted
            }));
        }
        figure
    }
}

/// A head and shoulders that stand on the origin.
fn person(height: f64) -> String {
    let [side, body, head, crown] =
        [0.36, 0.52, 0.21, 1.0].map(|share| (share * height * 10.0).round() / 10.0);
    format!(
        "M-{side} 0C-{side} -{body} -{head} -{body} 0 -{body}S{side} -{body} {side} 0z\
         M0 -{crown}a{head} {head} 0 1 0 .01 0z"
    )
}

fn room(figure: &mut Figure, lamp: Lamp) {
    let (middle, is_on) = (WIDTH / 2.0, lamp == Lamp::On);
    let glow = f64::from(is_on);
    let walls = Shape::rect(2.0, 1.0, WIDTH - 4.0, ROOM - 2.0).rounded(10.0);
    let beam = format!("M-24 0h48L140 {0}H-140z", ROOM - 45.0);
    figure.extend([
        walls.fill(Colour::Faint).stroke(Colour::Line, 1.0),
        Shape::path(middle, 44.0, beam)
            .fill(Colour::Yellow)
            .opacity(0.36 * glow),
        Shape::circle(middle, 46.0, 11.0).fill(if is_on { Colour::Yellow } else { Colour::Line }),
        Shape::path(
            middle,
            1.0,
            "M-1 0h2v21C16 22 25 32 27 43H-27C-25 32-16 22-1 21z",
        )
        .fill(Colour::Ink),
        Shape::text(12.0, 21.0, 13.0, "The room")
            .fill(Colour::Muted)
            .bold(),
    ]);
}

fn legend(figure: &mut Figure, y: f64) {
    let keys = [
        (4.0, y, Colour::Blue, "leads"),
        (0.42 * WIDTH, y, Colour::Green, "has switched the lamp on"),
        (4.0, y + 20.0, Colour::Muted, "any other"),
    ];
    let words = |x: f64, y, text| Shape::text(x + 18.0, y, 13.0, text).fill(Colour::Muted);
    for (x, y, colour, text) in keys {
        figure.extend([
            Shape::path(x + 6.0, y + 1.0, person(14.0)).fill(colour),
            words(x, y, text),
        ]);
    }
    let (x, y) = (0.42 * WIDTH, y + 20.0);
    figure.extend([
        Shape::text(x, y, 13.0, "✓"),
        words(x, y, "has been in the room"),
    ]);
}

//! Parts side by side, each drawn as it stands.

use fsm_draw::page::{Align, Colour, Figure, Shape};

use super::fitted;
use crate::compile::Circuit;
use crate::model::{PartId, PartKind, Value};

const WIDTH: f64 = 90.0;

/// A part at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    pub part: PartId,
    pub value: Value,
    /// What the part is for. Its kind stands here otherwise.
    pub job: Option<&'static str>,
    /// A disc's degrees of turning, or a capacitor's share of its greatest charge.
    pub level: Option<f64>,
}

impl Tile {
    pub fn new(part: PartId, value: Value) -> Self {
        Self {
            part,
            value,
            job: None,
            level: None,
        }
    }
}

pub(crate) fn rack(title: &str, circuit: &Circuit, tiles: &[Tile]) -> Figure {
    let columns = if tiles.len() > 24 {
        6
    } else {
        tiles.len().clamp(1, 4)
    };
    let height = 98.0;
    let rows = tiles.len().div_ceil(columns);
    let mut figure = Figure::new(title, WIDTH * columns as f64, height * rows as f64);
    for (index, tile) in tiles.iter().enumerate() {
        let x = WIDTH * ((index % columns) as f64 + 0.5);
        let y = height * (index / columns) as f64;
        let kind = circuit.kind(tile.part);
        let back = Shape::rect(x - WIDTH / 2.0 + 2.0, y + 2.0, WIDTH - 4.0, height - 4.0);
        figure.add_shape(back.rounded(9.0).fill(Colour::Faint));
        draw(&mut figure, circuit, tile, x, y + 34.0);
        let (name, size) = fitted(circuit.name(tile.part), WIDTH - 8.0, 13.0);
        let job = tile.job.map_or_else(|| kind.to_string(), str::to_owned);
        figure.extend([
            Shape::text(x, y + 74.0, size, name)
                .bold()
                .align(Align::Middle),
            Shape::text(x, y + 89.0, 12.0, job)
                .fill(Colour::Muted)
                .align(Align::Middle),
        ]);
    }
    let on = tiles.iter().filter(|tile| tile.value == Value::On);
    let on: Vec<&str> = on.map(|tile| circuit.name(tile.part)).collect();
    figure.description(match on.len() {
        0 => "All are off.".into(),
        1..=20 => format!("On: {}.", on.join(", ")),
        count => format!("{count} are on."),
    })
}

/// Draws the part around `(x, y)`.
fn draw(figure: &mut Figure, circuit: &Circuit, tile: &Tile, x: f64, y: f64) {
    let is_on = tile.value == Value::On;
    let lit = |colour| if is_on { colour } else { Colour::Line };
    let lever = |x, y, length: u8, open| {
        let bar = Shape::path(x, y, format!("M-2 0H{length}")).stroke(Colour::Ink, 3.5);
        bar.rotate(if is_on { 0.0 } else { open })
    };
    match (circuit.kind(tile.part), tile.value) {
        (_, Value::Count(count)) => figure.extend([
            Shape::rect(x - 36.0, y - 14.0, 72.0, 30.0)
                .rounded(5.0)
                .fill(Colour::Ink),
            (Shape::text(x, y + 7.0, 17.0, count.to_string()).fill(Colour::Paper))
                .bold()
                .align(Align::Middle),
        ]),
        (kind, _) if kind.is_relay() => figure.extend([
            Shape::path(x, y, "M-11-2h22v5h-22zM-11 5h22v5h-22zM-11 12h22v5h-22z")
                .fill(lit(Colour::Accent)),
            // The yoke, and the two contacts that the armature moves between.
            Shape::path(x, y, "M-24-6V20H14M19-24h10M19-3h10").stroke(Colour::Muted, 2.5),
            lever(x - 24.0, y - 6.0, 50, -17.0),
        ]),
        (PartKind::Lamp, _) => figure.extend([
            Shape::circle(x, y, 24.0)
                .fill(Colour::Yellow)
                .opacity(0.3 * f64::from(is_on)),
            Shape::circle(x, y, 16.0).fill(lit(Colour::Yellow)),
            Shape::path(x, y, "M-8-8L8 8M8-8L-8 8").stroke(Colour::Muted, 2.0),
        ]),
        (PartKind::Motor, _) => {
            // A trace has no angles, and so no sectors to show.
            let sectors = (circuit.disc(tile.part).filter(|_| tile.level.is_some())).map_or_else(
                || sector(0.0, 360.0),
                |disc| {
                    disc.sectors
                        .iter()
                        .map(|&(from, to)| sector(from, to))
                        .collect()
                },
            );
            figure.extend([
                Shape::circle(x, y + 3.0, 21.0)
                    .fill(Colour::Paper)
                    .stroke(Colour::Muted, 2.0),
                (Shape::path(x, y + 3.0, sectors).rotate(-tile.level.unwrap_or(0.0)))
                    .fill(if is_on { Colour::Accent } else { Colour::Muted }),
                Shape::path(x, y - 13.0, "M0 0l-6-13h12z").fill(Colour::Ink),
            ]);
        }
        (PartKind::Capacitor, _) => {
            let charge = 38.0 * tile.level.unwrap_or(0.0).clamp(0.0, 1.0);
            figure.extend([
                Shape::rect(x - 13.0, y + 20.0 - charge, 26.0, charge).fill(Colour::Blue),
                Shape::path(x, y, "M-14-19h28v40h-28zM-6-19v-6M6-19v-6").stroke(Colour::Muted, 2.0),
            ]);
        }
        (PartKind::Button, _) => figure.extend([
            (Shape::rect(
                x - 14.0,
                y - if is_on { 0.0 } else { 14.0 },
                28.0,
                if is_on { 12.0 } else { 26.0 },
            ))
            .rounded(4.0)
            .fill(lit(Colour::Accent)),
            Shape::rect(x - 24.0, y + 8.0, 48.0, 10.0)
                .rounded(3.0)
                .fill(Colour::Muted),
        ]),
        _ => figure.extend([
            (Shape::path(x, y + 8.0, "M-32 0h14M16 0h16"))
                .stroke(if is_on { Colour::Accent } else { Colour::Muted }, 5.0),
            lever(x - 18.0, y + 8.0, 38, -32.0),
        ]),
    }
}

/// A slice of a disc, in degrees clockwise from the top. It takes two arcs, as one cannot be a circle.
fn sector(from: f64, to: f64) -> String {
    let [start, middle, end] = [from, from.midpoint(to), to].map(|degrees| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        format!("{:.1} {:.1}", 19.0 * sin, -19.0 * cos)
    });
    format!("M0 0L{start}A19 19 0 0 1 {middle}A19 19 0 0 1 {end}z")
}

//! The picture of the machine's front panel.

use fsm_draw::page::{self, Align, Figure, Shape};

use super::{BUTTONS, Film};
use crate::bluff::Button;
use crate::export::page::Tile;
use crate::model::{PartId, Value};

impl Film<'_> {
    pub(super) fn panel(&self, tiles: &[Tile]) -> Figure {
        use page::Colour::{Accent, Faint, Green, Ink, Line, Muted, Paper, Red};

        let (circuit, parts) = (self.machine.circuit(), &self.machine.parts);
        let value = |part: PartId| tiles[part.index()].value;
        let is_on = |part| value(part) == Value::On;
        let words = |x, y, text: &str| Shape::text(x, y, 13.0, text).align(Align::Middle);
        let window = |x, y, height| Shape::rect(x, y, 172.0, height).rounded(9.0).fill(Faint);
        let mut figure = Figure::new("The front panel", 360.0, 294.0);

        for (x, heading, lamps) in [
            (2.0, "It claims", parts.claimed),
            (186.0, "It drew", parts.drawn),
        ] {
            figure.extend([window(x, 2.0, 126.0), words(x + 86.0, 23.0, heading).bold()]);
            for (lamp, x, colour, name) in [
                (lamps[0], x + 48.0, Green, "green"),
                (lamps[1], x + 124.0, Red, "red"),
            ] {
                let glass = Shape::circle(x, 68.0, 22.0).stroke(colour, 2.0);
                figure.extend([
                    Shape::circle(x, 68.0, 31.0)
                        .fill(colour)
                        .opacity(0.22 * f64::from(is_on(lamp))),
                    glass.fill(if is_on(lamp) { colour } else { Paper }),
                    words(x, 116.0, &format!("{name}, {}", circuit.name(lamp))).fill(Muted),
                ]);
            }
        }
        let is_open = is_on(parts.button(Button::Shutter));
        let shutter = Shape::rect(194.0, 31.0, 156.0, if is_open { 4.0 } else { 92.0 });
        figure.extend([
            shutter.rounded(4.0).fill(Muted),
            words(272.0, 81.0, "behind the shutter")
                .fill(Paper)
                .opacity(f64::from(!is_open)),
        ]);
        for (x, who, counter) in [
            (2.0, "Human", parts.human),
            (186.0, "Machine", parts.machine),
        ] {
            let count = Shape::text(x + 86.0, 208.0, 28.0, value(counter).to_string());
            figure.extend([
                window(x, 138.0, 88.0),
                words(
                    x + 86.0,
                    160.0,
                    &format!("{who}, {}", circuit.name(counter)),
                )
                .bold(),
                Shape::rect(x + 46.0, 177.0, 80.0, 41.0)
                    .rounded(6.0)
                    .fill(Ink),
                count.fill(Paper).bold().align(Align::Middle),
            ]);
        }
        for ((button, name), x) in BUTTONS.into_iter().zip([3.0, 94.0, 185.0, 276.0]) {
            let part = parts.button(button);
            let (y, face, ink) = if is_on(part) {
                (241.0, Accent, Paper)
            } else {
                (237.0, Paper, Ink)
            };
            figure.extend([
                Shape::rect(x, y, 81.0, 34.0)
                    .rounded(17.0)
                    .fill(face)
                    .stroke(Line, 1.5),
                words(x + 40.5, y + 22.0, name).fill(ink).bold(),
                words(x + 40.5, 290.0, circuit.name(part)).fill(Muted),
            ]);
        }
        let colour = |lamps: [PartId; 2]| match lamps.map(is_on) {
            [true, false] => "green",
            [false, true] => "red",
            _ => "none",
        };
        figure.description(format!(
            "Claim: {}. Draw: {}. Human {}, machine {}.",
            colour(parts.claimed),
            if is_open {
                colour(parts.drawn)
            } else {
                "hidden"
            },
            value(parts.human),
            value(parts.machine),
        ))
    }
}

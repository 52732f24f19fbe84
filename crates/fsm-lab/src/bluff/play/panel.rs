//! The machine's front panel, as text.

use anstyle::AnsiColor;
use relay_sim::bluff::{Button, Colour, Table};

use crate::terminal::{DIM, HEADING, Style, WARN};

/// The cells between the two sides of the case.
const INSIDE: usize = 58;
const LAMP: usize = 8;
/// The cells of the niche, which holds two lamps.
const NICHE: usize = 2 * LAMP + 6;
pub const WIDTH: usize = INSIDE + 4;
pub const HEIGHT: usize = 14;

fn style(colour: Colour) -> Style {
    let ink = match colour {
        Colour::Green => AnsiColor::BrightGreen,
        Colour::Red => AnsiColor::BrightRed,
    };
    Style(ink.on_default())
}

pub fn paint(colour: Colour) -> String {
    let style = Style(style(colour).0.bold());
    format!("{style}{colour}{style:#}")
}

/// A green lamp and a red one, `NICHE` cells wide: their glass, and their names.
fn lamps(lit: Option<Colour>) -> [String; 2] {
    let [green, red] = [Colour::Green, Colour::Red].map(|colour| {
        let (ink, glass, name) = if lit == Some(colour) {
            (style(colour), "█", colour.to_string().to_uppercase())
        } else {
            (DIM, "·", colour.to_string())
        };
        [glass.repeat(LAMP), format!("{name:^LAMP$}")].map(|text| format!("{ink}{text}{ink:#}"))
    });
    [0, 1].map(|row| format!("  {}  {}  ", green[row], red[row]))
}

pub fn draw(table: &Table<'_>) -> String {
    let panel = table.panel();
    let counter = |count: u64| format!("│ {HEADING}{:04}{HEADING:#} │", count % 10_000);
    let [human, machine] = [panel.score().human(), panel.score().machine()].map(counter);
    let [claim, claim_names] = lamps(panel.claim());
    let [draw, draw_names] = if table.is_held(Button::Shutter) {
        lamps(panel.draw())
    } else {
        ["▒".repeat(NICHE), format!("{:▒^NICHE$}", " DOUBT → ")]
    };
    let ready = if panel.is_ready() {
        format!("{WARN}●{WARN:#}")
    } else {
        "○".into()
    };
    let buttons = [
        (Button::Choose, "Choose"),
        (Button::Believe, "Believe"),
        (Button::Shutter, "Doubt"),
        (Button::Reset, "Reset"),
    ]
    .map(|(button, name)| {
        let (key, rest) = name.split_at(1);
        let (down, initial) = (Style(HEADING.0.invert()), Style(HEADING.0.underline()));
        if table.is_held(button) {
            format!("{down}[>{name}<]{down:#}")
        } else {
            format!("[ {initial}{key}{initial:#}{rest} ]")
        }
    });
    let (gap, edge) = (" ".repeat(6), "─".repeat(NICHE));
    let rows = [
        format!(
            "{HEADING}BELIEVE IT OR NOT{HEADING:#}{:26}{ready} ready",
            ""
        ),
        String::new(),
        format!("  YOU   {gap}{:^NICHE$}{gap}MACHINE ", "the machine says"),
        format!("┌──────┐{gap}{claim}{gap}┌──────┐"),
        format!("{human}{gap}{claim}{gap}{machine}"),
        format!("└──────┘{gap}{claim_names}{gap}└──────┘"),
        format!("┌{edge}┐"),
        format!("│{draw}│"),
        format!("│{draw_names}│"),
        format!("└{edge}┘"),
        String::new(),
        buttons.join("   "),
    ];
    let rim = "─".repeat(INSIDE);
    let inside: String = rows
        .iter()
        .map(|row| {
            let spare = INSIDE - console::measure_text_width(row);
            format!(
                "  │{:left$}{row}{:right$}│\n",
                "",
                "",
                left = spare / 2,
                right = spare.div_ceil(2)
            )
        })
        .collect();
    format!("  ╭{rim}╮\n{inside}  ╰{rim}╯\n")
}

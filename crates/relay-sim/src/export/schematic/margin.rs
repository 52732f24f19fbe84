//! The small print beside the right rail.

use fsm_draw::support::columns;

use super::graph::Item;
use super::keys::key;
use super::ladder::{Ladder, text};
use super::rungs::Rung;
use crate::model::{Element, PartId};

/// The characters of a line of cross-references.
const MOST_COLUMNS: usize = 26;

/// Its width in characters, and its markup.
type Line = (usize, String);

/// The lines beside each row of a rung. `with_links`, a page can go from them to the contacts.
pub(super) fn margins(ladder: &Ladder<'_>, rung: &Rung, with_links: bool) -> Vec<Vec<Line>> {
    let mut margins = vec![Vec::new(); rung.grid.height];
    // A row's load comes first.
    let mut edges: Vec<_> = rung.grid.graph.edges.iter().zip(&rung.grid.rows).collect();
    edges.sort_by_key(|(edge, _)| !edge.is_load);
    for (edge, &row) in edges {
        let Item::Symbol { element, .. } = edge.item else {
            continue;
        };
        match element {
            Element::Part(part) => margins[row].extend(contact_list(ladder, part, with_links)),
            Element::Contact(index) => {
                let positions = ladder.references.positions(index);
                margins[row].extend(positions.map(|line| (columns(&line), text(&line))));
            }
        }
    }
    margins
}

fn contact_list(ladder: &Ladder<'_>, part: PartId, with_links: bool) -> Vec<Line> {
    let wiring = ladder.wiring;
    let (drawn, undrawn) = ladder.references.contacts(part);
    if drawn.is_empty() && undrawn == 0 {
        return Vec::new();
    }
    let words = drawn.iter().map(|reference| {
        let (line, index) = (reference.line.to_string(), reference.contact);
        let is_closed = !wiring.contacts[index as usize].closed_when;
        let class = if is_closed { " class=\"under\"" } else { "" };
        let link =
            with_links.then(|| format!(" data-go=\"{}\"", key(wiring, Element::Contact(index))));
        let link = link.unwrap_or_default();
        (line.len(), format!("<tspan{class}{link}>{line}</tspan>"))
    });
    let more = (undrawn > 0).then(|| format!("+{undrawn} elsewhere"));
    let name = wiring.name(part);
    let mut lines = vec![(columns(name) + 1, format!("{}:", text(name)))];
    for (width, markup) in words.chain(more.map(|more| (more.len(), more))) {
        match lines.last_mut() {
            Some(line) if line.0 + width < MOST_COLUMNS => {
                *line = (line.0 + 1 + width, format!("{} {markup}", line.1));
            }
            _ => lines.push((width, markup)),
        }
    }
    lines
}

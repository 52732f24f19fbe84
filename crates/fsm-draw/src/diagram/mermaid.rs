//! Mermaid's `stateDiagram-v2`. Nodes are named by number.

use super::scene::{LIT_FILL, LIT_INK, Scene};
use super::{Direction, Form};

pub(super) fn render(scene: &Scene) -> String {
    let mut lines = vec!["stateDiagram-v2".to_owned()];
    if scene.direction == Direction::Right {
        lines.push("    direction LR".to_owned());
    }
    for visit in scene.outline() {
        let (index, indent, shape) = (visit.index, visit.indent(), &scene.boxes[visit.index]);
        let is_first_region = |parent: usize| {
            let mut siblings = scene.boxes[parent].children.iter();
            siblings.find(|&&other| scene.boxes[other].is_region) == Some(&index)
        };
        if shape.is_region && !visit.closes && !shape.parent.is_some_and(is_first_region) {
            lines.push(format!("{indent}--"));
        }
        if visit.closes {
            lines.push(format!("{indent}}}"));
        } else if shape.form == Form::Fork {
            lines.push(format!("{indent}state n{index} <<fork>>"));
        } else if shape.form == Form::Start {
            // An arrow from `[*]` would draw its target into this block.
            lines.push(format!("{indent}state \"●\" as n{index}"));
            lines.push(format!("{indent}class n{index} notes"));
        } else if shape.is_group() {
            // A composite state takes no description, and its title has room for one line.
            lines.push(format!(
                "{indent}state \"{}\" as n{index} {{",
                escape(&shape.label.join(" "))
            ));
            if !shape.notes.is_empty() {
                lines.push(format!(
                    "{indent}    state \"{}\" as notes{index}",
                    join(&shape.notes)
                ));
                lines.push(format!("{indent}    class notes{index} notes"));
            }
        } else {
            lines.push(format!(
                "{indent}state \"{}\" as n{index}",
                join(&shape.label)
            ));
            if !shape.notes.is_empty() {
                lines.push(format!("{indent}n{index} : {}", join(&shape.notes)));
            }
        }
        // `[*]` means the start or the end of the block in which it stands.
        if visit.closes || !shape.is_group() {
            lines.extend(shape.start.then(|| format!("{indent}[*] --> n{index}")));
            lines.extend(shape.end.then(|| format!("{indent}n{index} --> [*]")));
        }
    }
    for arrow in &scene.arrows {
        let label = format!(
            "{}{}",
            if arrow.highlight { "▶ " } else { "" },
            join(&arrow.label)
        );
        let colon = if label.is_empty() { "" } else { " : " };
        lines.push(format!(
            "    n{} --> n{}{colon}{}",
            arrow.from,
            arrow.to,
            label.trim_end()
        ));
    }
    if scene
        .boxes
        .iter()
        .any(|shape| shape.form == Form::Start || shape.is_group() && !shape.notes.is_empty())
    {
        lines.push("    classDef notes fill:none,stroke:none".to_owned());
    }
    if scene.boxes.iter().any(|shape| shape.highlight) {
        lines.push(format!(
            "    classDef lit fill:{LIT_FILL},stroke:{LIT_INK},color:black"
        ));
    }
    let lit = (0..scene.boxes.len()).filter(|&index| scene.boxes[index].highlight);
    lines.extend(lit.map(|index| format!("    class n{index} lit")));
    lines.join("\n") + "\n"
}

fn join(lines: &[String]) -> String {
    lines
        .iter()
        .map(|line| escape(line))
        .collect::<Vec<String>>()
        .join("<br>")
}

/// A label passes Mermaid's lexer, a Markdown parser and an HTML parser. All that any of them
/// could take for syntax becomes a numeric entity, which is decoded last.
fn escape(line: &str) -> String {
    let letters: Vec<char> = line.chars().collect();
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let after_word = letters[..at].iter().any(|before| before.is_alphabetic());
        let plain = match letter {
            // The lexer takes `direction LR` for a statement, wherever it stands.
            ' ' | '\u{A0}' => !escaped.to_ascii_lowercase().ends_with("direction"),
            // Doubled brackets mark forks and choices, and `](` makes a link.
            '[' => letters.get(at + 1) != Some(&'['),
            '(' => at == 0 || letters[at - 1] != ']',
            // At the start of a line these make a list or a heading.
            '-' | '+' | '=' | '.' | ')' => after_word,
            '_' => {
                at > 0
                    && letters[at - 1].is_alphanumeric()
                    && letters
                        .get(at + 1)
                        .is_some_and(|next| next.is_alphanumeric())
            }
            ']' | ',' | '/' | '?' | '\'' => true,
            _ => letter.is_ascii_alphanumeric() || !letter.is_ascii(),
        };
        if plain {
            escaped.push(letter);
        } else {
            escaped.push_str(&format!("#{};", u32::from(letter)));
        }
    }
    escaped
}

//! Mermaid's `sequenceDiagram`. Members are named by number.

use super::{FOR_EVER, Fate, Part, Sequence};

pub(super) fn render(sequence: &Sequence) -> String {
    let mut text = String::from("sequenceDiagram\n");
    for (member, name) in sequence.names.iter().enumerate() {
        text += &format!("    participant m{member} as {}\n", escape(name));
    }
    let mut indent = "    ";
    for (mut step, part) in sequence.numbered() {
        let mut label = |lines: &[String]| {
            let lines: Vec<_> = lines.iter().map(|line| escape(line)).collect();
            let number = step.take().map_or(String::new(), |n| format!("{n}. "));
            number + &lines.join("<br>")
        };
        match part {
            Part::Arrow(arrow) => {
                let sign = match arrow.fate {
                    Fate::Arrives => "->>",
                    Fate::ArrivesAgain => "-->>",
                    Fate::Lost => "-x",
                    Fate::InFlight => "--)",
                };
                let (from, to) = (arrow.from, arrow.to);
                text += &format!("{indent}m{from}{sign}m{to}: {}\n", label(&arrow.lines));
            }
            Part::Notes(notes) => {
                for note in notes {
                    let member = note.member;
                    text += &format!("{indent}Note over m{member}: {}\n", label(&note.lines));
                }
            }
            Part::Banner(lines, _) => {
                let last = sequence.names.len().saturating_sub(1);
                text += &format!("{indent}Note over m0,m{last}: {}\n", label(lines));
            }
            Part::Loop => {
                text += &format!("{indent}loop {FOR_EVER}\n");
                indent = "        ";
            }
        }
    }
    if sequence.rows.iter().any(|row| row.part == Part::Loop) {
        text += "    end\n";
    }
    text
}

/// All that Mermaid could take for syntax or markup becomes a numeric entity, which is decoded last.
fn escape(line: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in line.char_indices() {
        let is_plain = match letter {
            // `wrap:` is an option, and a colon right before an entity may be taken for a style.
            ':' => line[at + 1..].starts_with(' ') && !escaped.to_lowercase().ends_with("wrap"),
            _ => {
                letter.is_ascii_alphanumeric()
                    || !letter.is_ascii()
                    || " ()[]{},._-".contains(letter)
            }
        };
        match is_plain {
            true => escaped.push(letter),
            false => escaped += &format!("#{};", u32::from(letter)),
        }
    }
    // A statement needs some text.
    if escaped.is_empty() {
        "#32;".into()
    } else {
        escaped
    }
}

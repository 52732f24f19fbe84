//! Writes a scene as nested HTML lists, for a screen that is too narrow for its picture.

use super::scene::{Arrow, Scene, Shape};
use super::{Form, Mark};
use crate::text::xml;

/// Each box with the rows that leave it. All have the marks that they have in the SVG.
pub(super) fn render(scene: &Scene) -> String {
    let mut leaving = vec![Vec::new(); scene.boxes.len()];
    for arrow in &scene.arrows {
        leaving[arrow.from].push(arrow);
    }
    let outermost = (0..scene.boxes.len()).filter(|&index| scene.boxes[index].parent.is_none());
    list(scene, &leaving, &outermost.collect::<Vec<_>>())
}

fn list(scene: &Scene, leaving: &[Vec<&Arrow>], boxes: &[usize]) -> String {
    let mut html = String::from("<ul>");
    for &index in boxes {
        let shape = &scene.boxes[index];
        let role = match (shape.start, shape.end) {
            (true, _) => " <small>start</small>",
            (_, true) => " <small>final</small>",
            _ => "",
        };
        let own = attribute(shape.node.map(Mark::Box).as_slice());
        html += &format!("<li{own}><strong>{}</strong>{role}", name(shape));
        for arrow in &leaving[index] {
            let target = format!(" → {}", name(&scene.boxes[arrow.to]));
            if arrow.label.is_empty() {
                html += &format!("<div{}>{target}</div>", attribute(&arrow.rows));
            }
            html += &rows(&arrow.label, &arrow.marks, &target);
        }
        html += &rows(&shape.notes, &shape.marks, "");
        if shape.is_group() {
            html += &list(scene, leaving, &shape.children);
        }
        html += "</li>\n";
    }
    html + "</ul>"
}

/// Joins again the lines into which each row was wrapped, as the browser wraps them anew.
fn rows(lines: &[String], marks: &[Option<Mark>], target: &str) -> String {
    let lines: Vec<_> = lines.iter().zip(marks).collect();
    let rows = lines.chunk_by(|_, (next, _)| next.starts_with(char::is_whitespace));
    rows.map(|row| {
        let words: Vec<&str> = row.iter().map(|(line, _)| line.trim_start()).collect();
        let (mark, text) = (attribute(row[0].1.as_slice()), xml(&words.join(" ")));
        format!("<div{mark}>{text}{target}</div>")
    })
    .collect()
}

fn name(shape: &Shape) -> String {
    match shape.form {
        Form::Start => "start".into(),
        Form::Fork => "fork".into(),
        _ => xml(&shape.label.join(" ")),
    }
}

fn attribute(marks: &[Mark]) -> String {
    let names: Vec<String> = marks.iter().map(Mark::to_string).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!(" data-mark=\"{}\"", names.join(" "))
    }
}

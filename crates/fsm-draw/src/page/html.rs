//! Writes the file: the markup, the style sheet, each scene's data, and the script that plays it.

use super::Scene;
use crate::text::{one_line, xml};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("player.js");
const PLAYER: &str = include_str!("player.html");
/// The browser itself refuses any request that the page might make.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A JSON string with no `<`, so that it cannot end the element that holds it.
pub(super) fn json(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '<' | '\0'..' ' => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

fn line(text: &str) -> String {
    xml(&one_line(text))
}

pub(super) fn render(title: &str, intro: &str, scenes: &[Scene]) -> String {
    let tabbed = scenes.len() > 1;
    let mut tabs = String::new();
    if tabbed {
        tabs += "<div role=\"tablist\" aria-label=\"Scenes\">\n";
        for (index, scene) in scenes.iter().enumerate() {
            tabs += &format!(
                "<button role=\"tab\" id=\"tab-{index}\" aria-controls=\"scene-{index}\">{}</button>\n",
                line(&scene.title)
            );
        }
        tabs += "</div>\n";
    }
    let sections: String = (scenes.iter().enumerate())
        .map(|(index, scene)| section(scene, index, tabbed, !tabbed && scene.title != title))
        .collect();
    let (title, intro) = (line(title), line(intro));
    let scene_keys = if tabbed {
        format!(
            "<span><kbd>1</kbd> to <kbd>{}</kbd> scene</span>",
            scenes.len().min(9)
        )
    } else {
        String::new()
    };
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>
{STYLE}</style>
</head>
<body>
<header>
<div><h1>{title}</h1><p>{intro}</p></div>
{tabs}</header>
<main>
<noscript><p>The replay needs JavaScript.</p></noscript>
{sections}</main>
<footer>
<span><kbd>Space</kbd> play or pause</span>
<span><kbd>←</kbd> <kbd>→</kbd> step</span>
<span><kbd>Home</kbd> <kbd>End</kbd> first, last</span>
{scene_keys}
</footer>
<script>
{SCRIPT}</script>
</body>
</html>
"#
    )
}

fn section(scene: &Scene, index: usize, tabbed: bool, headed: bool) -> String {
    let mut html = format!("<section id=\"scene-{index}\"");
    if tabbed {
        html += &format!(" role=\"tabpanel\" aria-labelledby=\"tab-{index}\"");
    }
    html += ">\n";
    if headed {
        html += &format!("<h2 class=\"title\">{}</h2>\n", line(&scene.title));
    }
    html += &format!(
        "<p class=\"intro\">{}</p>\n{PLAYER}<div class=\"panels\">\n",
        line(&scene.intro)
    );
    for panel in &scene.panels {
        let (heading, svg) = (line(&panel.heading), &panel.svg);
        html += &format!(
            "<div class=\"panel diagram\"><h2>{heading}</h2>\n\
             <div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"{heading}\">{svg}</div></div>\n"
        );
    }
    html += "</div>\n";
    for (heading, text) in &scene.notes {
        let (heading, lines) = (line(heading), text.lines().map(line));
        html += &format!(
            "<div class=\"panel note\"><h2>{heading}</h2>\
             <pre tabindex=\"0\" role=\"group\" aria-label=\"{heading}\">\n{}</pre></div>\n",
            lines.collect::<Vec<_>>().join("\n")
        );
    }
    html + &format!(
        "<script type=\"application/json\">{}</script>\n</section>\n",
        scene.data()
    )
}

//! Writes the file: the markup, the style sheet, each scene's data, and the script that plays it.

use super::drawing::Drawing;
use super::{Colour, Scene};
use crate::text::{one_line, xml};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    include_str!("script/view.js"),
    include_str!("script/panels.js"),
    include_str!("script/drawing.js"),
    include_str!("script/player.js"),
    include_str!("script/page.js"),
);
const PLAYER: &str = include_str!("player.html");
const ZOOM: &str = "<span class=\"zoom\" role=\"group\" aria-label=\"Zoom\">\
    <button aria-label=\"Zoom out\">−</button><button aria-label=\"Zoom in\">+</button><button>Fit</button></span>";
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
    let drawings = scenes.iter().flat_map(|scene| &scene.drawings);
    let mut styles: Vec<&str> = drawings.map(|drawing| &*drawing.css).collect();
    let zoom_keys = match styles.len() {
        0 => "",
        _ => "<span><kbd>+</kbd> <kbd>−</kbd> <kbd>0</kbd> zoom in, out, to fit</span>\n",
    };
    styles.dedup();
    let styles = styles.join("\n");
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
{STYLE}{styles}</style>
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
{zoom_keys}{scene_keys}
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
    html += &banner("verdict", scene.verdict.as_ref());
    html += &format!(
        "<p class=\"intro\">{}</p>\n{}<div class=\"panels\">\n",
        line(&scene.intro),
        PLAYER.replace(
            "<!-- outcome -->\n",
            &banner("outcome", scene.outcome.as_ref())
        ),
    );
    html.extend(scene.drawings.iter().map(drawing));
    for panel in &scene.panels {
        let (heading, svg, list) = (line(&panel.heading), &panel.svg, &panel.list);
        html += &format!(
            "<div class=\"panel diagram\"><div class=\"head\"><h2>{heading}</h2>{ZOOM}</div>\n\
             <div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"{heading}\">{svg}</div>\n\
             <div class=\"list\" hidden>{list}</div></div>\n"
        );
    }
    if let Some((heading, text)) = &scene.listing {
        let heading = line(heading);
        html += &format!(
            "<div class=\"panel listing\"><h2>{heading}</h2>\
             <ol tabindex=\"0\" aria-label=\"{heading}\">\n"
        );
        html.extend(
            text.lines()
                .map(|text| format!("<li>{}</li>\n", line(text))),
        );
        html += "</ol></div>\n";
    }
    html += "</div>\n";
    for (heading, text) in &scene.notes {
        let (heading, lines) = (line(heading), text.lines().map(line));
        // Prose may wrap on a narrow screen, and columns may not.
        let has_columns = text.lines().any(|line| line.trim().contains("  "));
        let class = if has_columns { "" } else { " prose" };
        html += &format!(
            "<div class=\"panel note{class}\"><h2>{heading}</h2>\
             <pre tabindex=\"0\" role=\"group\" aria-label=\"{heading}\">\n{}</pre></div>\n",
            lines.collect::<Vec<_>>().join("\n")
        );
    }
    html + &format!(
        "<script type=\"application/json\">{}</script>\n</section>\n",
        scene.data()
    )
}

fn banner(class: &str, words: Option<&(Colour, String)>) -> String {
    words.map_or_else(String::new, |(colour, text)| {
        let (colour, text) = (colour.css(), line(text));
        format!("<p class=\"{class}\" style=\"--tone:{colour}\">{text}</p>\n")
    })
}

fn drawing(drawing: &Drawing) -> String {
    let (heading, svg) = (line(&drawing.heading), &drawing.svg);
    let option = |(part, name): &(usize, String)| {
        let is_picked = drawing.picked == Some(*part);
        let selected = if is_picked { " selected" } else { "" };
        format!("<option value=\"{part}\"{selected}>{}", line(name))
    };
    let options: String = drawing.names.iter().map(option).collect();
    let hidden = if options.is_empty() { " hidden" } else { "" };
    format!(
        "<div class=\"panel drawing\"><div class=\"head\"><h2>{heading}</h2>{ZOOM}</div>\n\
         <aside{hidden}><select aria-label=\"Part\" autocomplete=\"off\"><option value=\"\">Pick a part{options}</select>\n\
         <div class=\"remark\" aria-live=\"polite\"></div></aside>\n\
         <div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"{heading}\">{svg}</div></div>\n"
    )
}

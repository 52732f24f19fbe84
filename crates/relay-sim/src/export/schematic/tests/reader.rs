//! Reads a schematic from its SVG as an electrician would: by where its lines and letters are.

use fsm_draw::support::{COLUMN, columns};
use hashbrown::HashMap;
use itertools::Itertools;
use roxmltree::{Document, Node};

use crate::solver::Clusters;

type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
struct Area(Point, Point);

impl Area {
    fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let none = Self([f64::MAX; 2], [f64::MIN; 2]);
        points.into_iter().fold(none, |Self(low, high), [x, y]| {
            Self(
                [low[0].min(x), low[1].min(y)],
                [high[0].max(x), high[1].max(y)],
            )
        })
    }

    fn holds(self, point: Point) -> bool {
        (0..2).all(|axis| self.0[axis] <= point[axis] && point[axis] <= self.1[axis])
    }

    fn touches(self, other: Self) -> bool {
        (0..2).all(|axis| self.0[axis] <= other.1[axis] && other.0[axis] <= self.1[axis])
    }

    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.0[axis] < other.1[axis] && other.0[axis] < self.1[axis])
    }
}

#[derive(Debug)]
pub struct Symbol {
    pub class: String,
    pub name: String,
    pub note: String,
    pub line: usize,
    /// The numbers of the nets at its two terminals, from the one on the left of an unmirrored symbol.
    pub nets: [u32; 2],
}

#[derive(Debug, Default)]
pub struct Reading {
    pub symbols: Vec<Symbol>,
    /// The labels and the names of rails, each with the number of its net.
    pub names: Vec<(String, u32)>,
    /// The labels among them.
    pub labels: usize,
    pub crossings: usize,
    /// The words beside the right rail. An underlined one ends in `_`.
    pub margin: Vec<String>,
}

fn number(node: Node<'_, '_>, name: &str) -> f64 {
    node.attribute(name)
        .map_or(0.0, |text| text.parse().unwrap())
}

fn has_class(node: Node<'_, '_>, class: &str) -> bool {
    (node.attribute("class")).is_some_and(|classes| classes.split(' ').any(|one| one == class))
}

/// Where a point of `node` is on the paper.
fn place(node: Node<'_, '_>, mut point: Point) -> Point {
    for transform in node
        .ancestors()
        .filter_map(|node| node.attribute("transform"))
    {
        let (name, values) = transform.trim_end_matches(')').split_once('(').unwrap();
        for (at, value) in point.iter_mut().zip(values.split(' ')) {
            let value: f64 = value.parse().unwrap();
            *at = if name == "scale" {
                *at * value
            } else {
                *at + value
            };
        }
    }
    point
}

/// The strokes of a path, each as the points that it passes. An arc passes the top of its bow.
fn strokes(path: Node<'_, '_>) -> Vec<Vec<Point>> {
    let mut strokes: Vec<Vec<Point>> = Vec::new();
    let data = path.attribute("d").unwrap();
    let arguments = data.split(char::is_alphabetic).skip(1);
    let mut pen = [0.0; 2];
    for (command, values) in data.matches(char::is_alphabetic).zip(arguments) {
        let values: Vec<f64> = values
            .split_whitespace()
            .map(|text| text.parse().unwrap())
            .collect();
        pen = match (command, &values[..]) {
            ("M", &[x, y]) => {
                strokes.push(Vec::new());
                [x, y]
            }
            ("L", &[x, y]) => [x, y],
            ("H", &[x]) => [x, pen[1]],
            ("V", &[y]) => [pen[0], y],
            ("A", &[_, radius, _, _, sweep, x, y]) => {
                let (dx, dy) = (x - pen[0], y - pen[1]);
                let chord = dx.hypot(dy);
                let bow = radius - (radius * radius - chord * chord / 4.0).max(0.0).sqrt();
                let out = (2.0 * sweep - 1.0) * bow / chord;
                let top = [pen[0] + dx / 2.0 + dy * out, pen[1] + dy / 2.0 - dx * out];
                strokes.last_mut().unwrap().push(place(path, top));
                [x, y]
            }
            ("Z", []) => continue,
            _ => panic!("cannot read {data}"),
        };
        strokes.last_mut().unwrap().push(place(path, pen));
    }
    strokes
}

fn words(node: Node<'_, '_>) -> String {
    let texts = node.descendants().filter(Node::is_text);
    texts.filter_map(|node| node.text()).collect()
}

fn text_area(node: Node<'_, '_>) -> Area {
    let is_small = has_class(node, "small") || has_class(node, "letters");
    let size = if is_small { 10.0 } else { 12.0 };
    let width = columns(&words(node)) as f64 * COLUMN * size;
    let [x, y] = place(node, [number(node, "x"), number(node, "y")]);
    let left = match (has_class(node, "start"), has_class(node, "end")) {
        (true, _) => x,
        (_, true) => x - width,
        _ => x - width / 2.0,
    };
    Area([left, y - 0.8 * size], [left + width, y + 0.25 * size])
}

/// Reads every sheet, or says what is unclear, overlaps or stands outside its frame.
pub fn read(svg: &str) -> Result<Reading, String> {
    let document = Document::parse(svg).map_err(|error| error.to_string())?;
    let mut reading = Reading::default();
    let mut wires = Clusters::new(svg.matches('M').count());
    let mut counted = 0;
    for sheet in document
        .descendants()
        .filter(|&node| has_class(node, "sheet"))
    {
        counted += read_sheet(sheet, counted, &mut wires, &mut reading)?;
    }
    let mut first_named = HashMap::new();
    for (name, wire) in &reading.names {
        wires.join(
            *first_named.entry(name.clone()).or_insert(*wire),
            *wire,
            0.0,
        );
    }
    let terminals = reading
        .symbols
        .iter_mut()
        .flat_map(|symbol| &mut symbol.nets);
    for wire in terminals.chain(reading.names.iter_mut().map(|(_, wire)| wire)) {
        *wire = wires.root(*wire);
    }
    Ok(reading)
}

/// Numbers the sheet's straight wires from `first`, and gives their count.
fn read_sheet(
    sheet: Node<'_, '_>,
    first: u32,
    nets: &mut Clusters,
    reading: &mut Reading,
) -> Result<u32, String> {
    let all = |tag| {
        sheet
            .descendants()
            .filter(move |node| node.has_tag_name(tag))
    };
    let is_wire = |node| has_class(node, "wire") || has_class(node, "rail");
    let wires = all("path").filter(|&path| is_wire(path)).flat_map(strokes);
    let wires: Vec<Area> = wires.map(Area::around).collect();
    let dots = all("circle").map(|dot| place(dot, [number(dot, "cx"), number(dot, "cy")]));
    let dots: Vec<Point> = dots.collect();
    let ends_at = |wire: &Area, point| wire.0 == point || wire.1 == point;
    for (a, &one) in (first..).zip(&wires) {
        for (b, &other) in (first..a)
            .zip(&wires)
            .filter(|(_, other)| one.touches(**other))
        {
            let point = [0, 1].map(|axis| one.0[axis].max(other.0[axis]));
            if point != [0, 1].map(|axis| one.1[axis].min(other.1[axis])) {
                return Err(format!("two wires run on each other from {point:?}"));
            }
            let meeting = wires.iter().filter(|wire| wire.holds(point)).count();
            let is_corner = ends_at(&one, point) && ends_at(&other, point) && meeting == 2;
            if is_corner || dots.contains(&point) {
                nets.join(a, b, 0.0);
            } else if ends_at(&one, point) || ends_at(&other, point) {
                return Err(format!("wires meet without a dot at {point:?}"));
            } else {
                reading.crossings += 1;
            }
        }
    }
    let wire_at = |point| Some(first + wires.iter().position(|wire| ends_at(wire, point))? as u32);

    let numbers = all("text").filter(|&text| has_class(text, "end"));
    let lines: Vec<(Area, usize)> = numbers
        .filter_map(|text| Some((text_area(text), words(text).parse().ok()?)))
        .collect();
    let mut areas: Vec<(Area, String)> = Vec::new();
    let mut inscribed = Vec::new();
    for group in all("g").filter(|&group| group != sheet) {
        let (paths, texts): (Vec<_>, Vec<_>) = (group.children().filter(Node::is_element))
            .partition(|child| child.has_tag_name("path"));
        let name = words(texts[0]);
        if has_class(paths[0], "rail") {
            let (top, label) = (strokes(paths[0])[0][0], text_area(texts[0]));
            if !(0.0..12.0).contains(&(top[1] - label.1[1])) {
                return Err(format!("{name} is not at the head of its rail"));
            }
            reading.names.push((name, wire_at(top).unwrap()));
            continue;
        }
        let body: Vec<_> = paths.into_iter().filter(|&path| !is_wire(path)).collect();
        let area = Area::around(body.iter().flat_map(|&path| strokes(path)).flatten());
        let level = place(group, [0.0; 2])[1];
        let mut ends = [area.0[0], area.1[0]].map(|x| wire_at([x, level]));
        areas.push((area, format!("the symbol of {name}")));
        if has_class(group, "label") {
            let wire = ends.into_iter().flatten().exactly_one();
            reading
                .names
                .push((name, wire.map_err(|_| "a label has not one wire")?));
            reading.labels += 1;
            inscribed.push((texts[0], area));
            continue;
        }
        let letters = texts.iter().filter(|&&text| has_class(text, "letters"));
        inscribed.extend(letters.map(|&text| (text, area)));
        if body[0].has_attribute("transform") {
            ends.reverse();
        }
        let [Some(a), Some(b)] = ends else {
            return Err(format!("{name} lacks a wire"));
        };
        let line = lines
            .iter()
            .find(|(area, _)| area.holds([area.0[0], level]));
        let note = texts.iter().find(|&&text| has_class(text, "small"));
        reading.symbols.push(Symbol {
            class: group.attribute("class").unwrap().into(),
            note: note.map(|&text| words(text)).unwrap_or_default(),
            line: line.ok_or_else(|| format!("{name} is on no line"))?.1,
            name,
            nets: [a, b],
        });
    }

    for text in all("text").filter(|&text| has_class(text, "net")) {
        let below = place(text, [number(text, "x"), number(text, "y") + 6.0]);
        let wire = wire_at(below).ok_or_else(|| format!("{} is on no wire", words(text)))?;
        reading.names.push((words(text), wire));
    }
    for text in all("text") {
        let area = text_area(text);
        match inscribed.iter().find(|(inner, _)| *inner == text) {
            Some((_, outline)) if outline.holds(area.0) && outline.holds(area.1) => {}
            _ => areas.push((area, format!("the text {:?}", words(text)))),
        }
        for word in text.children().filter(|_| has_class(text, "references")) {
            let line = if has_class(word, "under") { "_" } else { "" };
            (reading.margin).extend(
                words(word)
                    .split_whitespace()
                    .map(|word| format!("{word}{line}")),
            );
        }
    }
    let frame = all("rect").next().unwrap();
    let size = [number(frame, "width"), number(frame, "height")];
    let frame = Area(place(frame, [0.0; 2]), place(frame, size));
    for (index, (area, what)) in areas.iter().enumerate() {
        if let Some((_, other)) = areas[..index].iter().find(|other| area.overlaps(other.0)) {
            return Err(format!("{what} overlaps {other}"));
        } else if wires.iter().any(|wire| area.overlaps(*wire)) {
            return Err(format!("a wire runs through {what}"));
        } else if !frame.holds(area.0) || !frame.holds(area.1) {
            return Err(format!("{what} leaves the frame"));
        }
    }
    Ok(wires.len() as u32)
}

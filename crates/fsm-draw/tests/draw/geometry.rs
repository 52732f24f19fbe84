//! Reads the geometry of an SVG diagram, and finds what would mislead its reader.

/// Left, top, right and bottom.
type Rect = [f64; 4];
type Point = [f64; 2];

pub struct Picture {
    pub width: f64,
    pub height: f64,
    groups: Vec<Rect>,
    /// Boxes with nothing in them, and the bars and dots that arrows join.
    boxes: Vec<Rect>,
    labels: Vec<Rect>,
    texts: Vec<(String, Rect)>,
    /// The points of each line, and last the tip of its head.
    arrows: Vec<Vec<Point>>,
}

fn grown([left, top, right, bottom]: Rect, by: f64) -> Rect {
    [left - by, top - by, right + by, bottom + by]
}

fn holds(rect: Rect, point: Point) -> bool {
    (0..2).all(|axis| rect[axis] <= point[axis] && point[axis] <= rect[axis + 2])
}

fn encloses(outer: Rect, inner: Rect) -> bool {
    holds(outer, [inner[0], inner[1]]) && holds(outer, [inner[2], inner[3]])
}

fn meet(a: Rect, b: Rect) -> bool {
    (0..2).all(|axis| a[axis] < b[axis + 2] && b[axis] < a[axis + 2])
}

/// Whether some part of the path lies well inside `rect`.
fn enters(path: &[Point], rect: Rect) -> bool {
    let rect = grown(rect, -0.5);
    path.windows(2).any(|line| {
        let (mut from, mut to) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let (start, run) = (line[0][axis], line[1][axis] - line[0][axis] + 1e-9);
            let [near, far] = [rect[axis], rect[axis + 2]].map(|side| (side - start) / run);
            (from, to) = (from.max(near.min(far)), to.min(near.max(far)));
        }
        from < to
    })
}

fn points(data: &str) -> Vec<Point> {
    let pairs = data.split(['M', 'L', 'Q', 'z', ' ']);
    let pairs = pairs.filter_map(|pair| pair.split_once(','));
    pairs
        .map(|(x, y)| [x, y].map(|it| it.parse().unwrap()))
        .collect()
}

impl Picture {
    pub fn read(svg: &str) -> Self {
        let document = roxmltree::Document::parse(svg).unwrap();
        let number = |node: roxmltree::Node<'_, '_>, key: &str| -> f64 {
            let number: f64 = node.attribute(key).unwrap().parse().unwrap();
            assert!(number.is_finite());
            number
        };
        let root = document.root_element();
        let size = number(root, "font-size");
        assert_eq!(size, 12.0);
        let mut picture = Self {
            width: number(root, "width"),
            height: number(root, "height"),
            groups: Vec::new(),
            boxes: Vec::new(),
            labels: Vec::new(),
            texts: Vec::new(),
            arrows: Vec::new(),
        };
        for node in root.children() {
            let rect = || {
                let [x, y, width, height] =
                    ["x", "y", "width", "height"].map(|it| number(node, it));
                [x, y, x + width, y + height]
            };
            let path = || points(node.attribute("d").unwrap());
            match (
                node.tag_name().name(),
                node.attribute("class"),
                node.attribute("fill"),
            ) {
                ("rect", Some("group"), _) => picture.groups.push(rect()),
                ("rect", Some("box" | "point"), _) => picture.boxes.push(rect()),
                ("rect", Some("label"), _) => picture.labels.push(rect()),
                ("path", _, Some("none")) => picture.arrows.push(path()),
                ("path", _, Some(_)) => picture.arrows.last_mut().unwrap().push(path()[0]),
                ("text", ..) => {
                    let text = node.text().unwrap_or_default();
                    let width = text.chars().count() as f64 * 0.602 * size;
                    let centred = f64::from(node.has_attribute("text-anchor"));
                    let (x, y) = (number(node, "x") - centred * width / 2.0, number(node, "y"));
                    picture.texts.push((
                        text.to_owned(),
                        [x, y - 0.8 * size, x + width, y + 0.2 * size],
                    ));
                }
                _ => {}
            }
        }
        picture
    }

    /// The innermost box or group in which this text stands.
    pub fn box_of(&self, name: &str) -> Rect {
        let (_, text) = self
            .texts
            .iter()
            .find(|(text, _)| text == name)
            .expect(name);
        let mut around = self.groups.iter().chain(&self.boxes);
        *around.rfind(|&&rect| encloses(rect, *text)).unwrap()
    }

    /// Whether an arrow leads from the border of one box to that of the other.
    pub fn joins(&self, from: &str, to: &str) -> bool {
        let (from, to) = (self.box_of(from), self.box_of(to));
        let is_on =
            |rect, point| holds(grown(rect, 0.5), point) && !holds(grown(rect, -0.5), point);
        (self.arrows.iter()).any(|path| is_on(from, path[0]) && is_on(to, path[path.len() - 1]))
    }

    pub fn faults(&self) -> Vec<&'static str> {
        let mut faults = Vec::new();
        let mut check = |fault, is_found| faults.extend(Some(fault).filter(|_| is_found));
        let solid = [&self.boxes[..], &self.labels].concat();
        for (index, &rect) in solid.iter().enumerate() {
            check("overlap", solid[..index].iter().any(|&it| meet(it, rect)));
        }
        for (index, &group) in self.groups.iter().enumerate() {
            let mut others = solid.iter().chain(&self.groups[index + 1..]);
            check(
                "on a border",
                others.any(|&it| meet(group, it) && !encloses(group, it)),
            );
        }
        let is_heading = |&text: &Rect| !solid.iter().any(|&rect| encloses(rect, text));
        let texts = self.texts.iter().map(|&(_, rect)| rect);
        let headings: Vec<Rect> = texts.filter(is_heading).collect();
        for &text in &headings {
            check("text on a box", solid.iter().any(|&it| meet(it, text)));
            let mut around = self.groups.iter().filter(|&&it| meet(it, text)).peekable();
            check(
                "text on a border",
                around.peek().is_none() || around.any(|&it| !encloses(it, text)),
            );
        }
        for path in &self.arrows {
            let ends = [path[0], path[path.len() - 1]];
            // An end on the border is not in the group, and its arrow must stay outside.
            let is_foreign = |group: Rect| !ends.iter().any(|&end| holds(grown(group, -0.5), end));
            check(
                "arrow crosses a superstate",
                (self.groups.iter()).any(|&it| is_foreign(it) && enters(path, it)),
            );
            check(
                "arrow crosses a box",
                self.boxes.iter().any(|&it| enters(path, it)),
            );
            check(
                "arrow crosses a heading",
                headings.iter().any(|&it| enters(path, it)),
            );
            check(
                "arrow under two labels",
                self.labels.iter().filter(|&&it| enters(path, it)).count() > 1,
            );
        }
        for &label in &self.labels {
            let crossing = self.arrows.iter().filter(|path| enters(path, label));
            check("label on two arrows", crossing.count() > 1);
            check(
                "label on no arrow",
                !self
                    .arrows
                    .iter()
                    .any(|path| enters(path, grown(label, 4.0))),
            );
        }
        faults
    }
}

#[test]
fn each_kind_of_fault_is_found() {
    let rect = |class: &str, x: u32, y: u32, side: u32| {
        format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{side}" height="{side}"/>"#)
    };
    let arrow = r#"<path fill="none" d="M0,50L92,50"/><path fill="red" d="M100,50L92,47L92,53z"/>"#;
    let text = r#"<text x="20" y="54">Job</text>"#;
    let label = rect("label", 40, 40, 20);
    for (parts, fault) in [
        (rect("box", 0, 0, 9) + &rect("label", 8, 8, 9), "overlap"),
        (rect("label", 0, 0, 9) + &rect("label", 8, 8, 9), "overlap"),
        (
            rect("group", 0, 0, 9) + &rect("label", 8, 8, 9),
            "on a border",
        ),
        (rect("box", 30, 30, 40) + text, "text on a box"),
        (rect("group", 0, 30, 30) + text, "text on a border"),
        (
            rect("group", 30, 30, 40) + arrow,
            "arrow crosses a superstate",
        ),
        (rect("box", 30, 30, 40) + arrow, "arrow crosses a box"),
        (format!("{text}{arrow}"), "arrow crosses a heading"),
        (
            rect("label", 10, 40, 20) + &label + arrow,
            "arrow under two labels",
        ),
        (format!("{label}{arrow}{arrow}"), "label on two arrows"),
        (label.clone(), "label on no arrow"),
    ] {
        let svg = format!(r#"<svg width="99" height="99" font-size="12">{parts}</svg>"#);
        assert!(Picture::read(&svg).faults().contains(&fault), "{fault}");
    }
}

//! Reads the lines of a netlist. Names stay slices of the text, and so keep their place.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::blocks::NEEDS_FORMAT_2;
use super::options::{Options, split_options};
use crate::model::{PartKind, fold, suggest};
use crate::syntax::{Report, check_format, check_plain, comment_hint, lines, script};

#[derive(Debug)]
pub(super) enum Line<'a> {
    Part {
        kind: PartKind,
        name: &'a str,
        /// `None` for a part that is worked by hand, and on a faulty line.
        nets: Option<[&'a str; 2]>,
        /// The nets of a second coil.
        second: Option<Box<[&'a str; 2]>>,
        /// `None` on a faulty line.
        options: Option<Box<Options>>,
    },
    Contact {
        part: &'a str,
        common: &'a str,
        /// The nets that `common` is joined to while the part is off, and while it is on.
        throws: [Option<&'a str>; 2],
    },
    Use {
        module: &'a str,
        name: &'a str,
        nets: Vec<&'a str>,
    },
}

/// A module, or the top level.
#[derive(Debug, Default)]
pub(super) struct Body<'a> {
    pub name: &'a str,
    pub ports: Vec<&'a str>,
    pub lines: Vec<Line<'a>>,
}

#[derive(Debug)]
pub(super) struct File<'a> {
    /// The top level comes first.
    pub bodies: Vec<Body<'a>>,
    /// The bodies by folded name.
    pub modules: HashMap<String, usize>,
    /// The folded names on lines of no known kind. Their contacts are not further errors.
    pub excused: HashSet<String>,
}

const KEYWORDS: [&str; 9] = [
    "no", "nc", "co", "module", "end", "use", "for", "include", "format",
];

/// Gives `None` for a format that it does not know.
pub(super) fn parse<'a>(text: &'a str, report: &mut Report<'a>) -> Option<File<'a>> {
    let top = Body {
        name: &text[..0],
        ..Body::default()
    };
    let mut file = File {
        bodies: vec![top],
        modules: HashMap::new(),
        excused: HashSet::new(),
    };
    let mut open = Vec::new();
    for words in lines(text) {
        if !check_plain(&words, report) {
            continue;
        }
        let lines = &mut file.bodies[open.last().copied().unwrap_or(0)].lines;
        let keyword = fold(words[0]);
        match keyword.as_str() {
            "format" => check_format(&words, report).then_some(())?,
            // Where these two are allowed, they have been written out.
            "include" => report.refuse_in_format_1(words[0]),
            "for" => {
                report.error(words[0], "a loop needs format 2", NEEDS_FORMAT_2);
                return None;
            }
            "no" | "nc" => {
                if let Some([part, a, b]) =
                    fields(&words, &|| format!("{keyword} PART a b"), report)
                {
                    let throws = ["nc", "no"].map(|kind| (kind == keyword).then_some(b));
                    lines.push(Line::Contact {
                        part,
                        common: a,
                        throws,
                    });
                }
            }
            "co" => {
                if let Some([part, common, no, nc]) =
                    fields(&words, &|| "co PART common no nc".into(), report)
                {
                    lines.push(Line::Contact {
                        part,
                        common,
                        throws: [Some(nc), Some(no)],
                    });
                }
            }
            "use" => match words[1..] {
                [module, name, ref nets @ ..] if !words.contains(&"=") => lines.push(Line::Use {
                    module,
                    name,
                    nets: nets.to_vec(),
                }),
                _ => misshapen(&words, "use MODULE NAME net…", report),
            },
            "module" => {
                open.push(file.bodies.len());
                begin_module(&words, &mut file, report);
            }
            "end" => {
                if open.pop().is_none() {
                    report.error(words[0], "\"end\" without \"module\"", "remove this line");
                } else {
                    fields::<0>(&words, &|| "end".into(), report);
                }
            }
            _ => match PartKind::ALL
                .into_iter()
                .find(|kind| kind.keyword() == keyword)
            {
                Some(kind) => lines.extend(part(kind, &words, report)),
                None => {
                    unknown_kind(words[0], report);
                    file.excused.extend(words.get(1).map(|name| fold(name)));
                }
            },
        }
    }
    for body in open {
        let name = file.bodies[body].name;
        report.error(
            name,
            format!("module \"{name}\" has no end"),
            "close it with a line \"end\"",
        );
    }
    Some(file)
}

fn unknown_kind(word: &str, report: &mut Report<'_>) {
    if !report.wants(word) {
        return;
    }
    let known = || {
        PartKind::ALL
            .map(PartKind::keyword)
            .into_iter()
            .chain(KEYWORDS)
    };
    let hint = comment_hint(word)
        .or_else(|| {
            script::is_step(word)
                .then(|| "it is a step of a script, and this file is read as a netlist".into())
        })
        .or_else(|| suggest(word, known()))
        .unwrap_or_else(|| format!("a line starts with one of: {}", known().format(", ")));
    report.error(word, format!("\"{word}\" is no kind of part"), hint);
}

fn misshapen(words: &[&str], form: &str, report: &mut Report<'_>) {
    let message = format!("this is not a whole \"{}\" line", words[0]);
    let mut hint = format!("write \"{form}\"");
    if form.ends_with("t…") && words.contains(&"=") {
        hint = format!("{hint}; for parameters, {NEEDS_FORMAT_2}");
    }
    report.error(report.stretch(words), message, hint);
}

/// The `N` names after the keyword. `form` spells out such a line, for an error.
fn fields<'a, const N: usize>(
    words: &[&'a str],
    form: &dyn Fn() -> String,
    report: &mut Report<'_>,
) -> Option<[&'a str; N]> {
    if let Some(extra) = words.get(N + 1..).filter(|extra| !extra.is_empty()) {
        let extra = report.stretch(extra);
        report.error(
            extra,
            format!("\"{extra}\" is more than this line takes"),
            format!("write \"{}\"", form()),
        );
        return None;
    }
    let names = words[1..].try_into().ok().filter(|_| !words.contains(&"="));
    if names.is_none() {
        misshapen(words, &form(), report);
    }
    names
}

fn begin_module<'a>(words: &[&'a str], file: &mut File<'a>, report: &mut Report<'_>) {
    if words.len() < 2 || words.contains(&"=") {
        misshapen(words, "module NAME port…", report);
    }
    let name = *words.get(1).unwrap_or(&words[0]);
    let ports = words.get(2..).unwrap_or_default().to_vec();
    let mut seen = HashSet::new();
    for port in ports.iter().filter(|port| !seen.insert(fold(port))) {
        report.error(
            port,
            format!("the port \"{port}\" is listed twice"),
            "give each port its own name",
        );
    }
    let first = *file.modules.entry(fold(name)).or_insert(file.bodies.len());
    if first != file.bodies.len() && report.wants(name) {
        let hint = format!(
            "the first is on {}; rename one",
            report.line(file.bodies[first].name, name)
        );
        report.error(name, format!("a second module named \"{name}\""), hint);
    }
    file.bodies.push(Body {
        name,
        ports,
        lines: Vec::new(),
    });
}

fn part<'a>(kind: PartKind, words: &[&'a str], report: &mut Report<'a>) -> Option<Line<'a>> {
    let (head, tail) = split_options(words, |word| word);
    let form = || match kind {
        PartKind::Button | PartKind::Switch => format!("{kind} NAME"),
        PartKind::Selector => "selector NAME positions=…".into(),
        PartKind::Stepper => "stepper NAME a b positions=…".into(),
        PartKind::Fuse => "fuse NAME a b amps=…".into(),
        PartKind::TwoCoil => "twocoil NAME a1 b1 a2 b2 key=value…".into(),
        PartKind::Latch => "latch NAME set_a set_b reset_a reset_b key=value…".into(),
        PartKind::Supply => "supply NAME plus minus volts=…".into(),
        PartKind::Diode => "diode NAME anode cathode".into(),
        PartKind::Capacitor => "capacitor NAME a b farads=…".into(),
        PartKind::Resistor => "resistor NAME a b ohms=…".into(),
        _ => format!("{} NAME a b key=value…", kind.keyword()),
    };
    if !kind.is_in_format_1() {
        report.check_new(words[0]);
    }
    let mut second = None;
    let nets = if kind.is_manual() || kind == PartKind::Selector {
        fields::<1>(head, &form, report).map(|_| None)
    } else if kind.has_two_coils() {
        fields(head, &form, report).map(|[_, a, b, c, d]| {
            second = Some(Box::new([c, d]));
            Some([a, b])
        })
    } else {
        fields(head, &form, report).map(|[_, a, b]| Some([a, b]))
    };
    let options = Options::parse(kind, tail, report).filter(|_| nets.is_some());
    Some(Line::Part {
        kind,
        name: head.get(1)?,
        nets: nets.flatten(),
        second,
        options: options.map(Box::new),
    })
}

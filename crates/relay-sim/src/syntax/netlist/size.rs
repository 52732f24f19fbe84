//! Measures what the modules of a netlist would grow to, before any is expanded.

use super::parse::{File, Line};
use crate::model::{fold, suggest};
use crate::syntax::Report;

const MOST_PARTS: u64 = 1_000_000;
/// Contacts and instances of modules.
const MOST_LINKS: u64 = 4_000_000;
const MOST_NAME_BYTES: u64 = 1 << 30;
const DEEPEST: usize = 64;

pub(super) struct Sizes {
    /// For each body, whether the top level leads to it.
    pub used: Vec<bool>,
    /// Whether the expansion ends, and within the limits.
    pub expands: bool,
}

/// Reports each faulty `use`, in modules that are never used too, and the line that passes a limit.
pub(super) fn measure_modules(file: &File<'_>, report: &mut Report<'_>) -> Sizes {
    let mut sizer = Sizer {
        file,
        sizes: vec![None; file.bodies.len()],
        path: Vec::new(),
        endless: false,
    };
    let size = sizer.measure(0, report);
    let used: Vec<bool> = sizer.sizes.iter().map(Option::is_some).collect();
    for body in 1..file.bodies.len() {
        sizer.measure(body, report);
    }
    let expands = !sizer.endless && size.excess().is_none();
    Sizes { used, expands }
}

/// The module that a `use` line names, if it exists and the nets fit its ports.
pub(super) fn used_body(
    file: &File<'_>,
    module: &str,
    nets: &[&str],
    report: &mut Report<'_>,
) -> Option<usize> {
    let Some(&body) = file.modules.get(&fold(module)) else {
        if report.wants(module) {
            let hint = suggest(module, file.bodies[1..].iter().map(|body| body.name))
                .unwrap_or_else(|| format!("define it between \"module {module}\" and \"end\""));
            report.error(
                module,
                format!("use of \"{module}\", but no such module"),
                hint,
            );
        }
        return None;
    };
    let ports = &file.bodies[body].ports;
    if ports.len() != nets.len() {
        let message = format!(
            "\"{module}\" takes {} nets, not {}",
            ports.len(),
            nets.len()
        );
        report.error(
            module,
            message,
            format!(
                "write \"use {} NAME {}\"",
                report.as_written(module),
                ports.join(" ")
            ),
        );
        return None;
    }
    Some(body)
}

/// What a body grows to, found without expanding it.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    parts: u64,
    links: u64,
    names: u64,
    name_bytes: u64,
    depth: usize,
}

impl Size {
    fn excess(&self) -> Option<&'static str> {
        [
            (self.parts > MOST_PARTS, "a million parts"),
            (
                self.links > MOST_LINKS,
                "4 million contacts and uses of modules",
            ),
            (self.name_bytes > MOST_NAME_BYTES, "1 GiB of names"),
            (self.depth > DEEPEST, "64 levels of modules"),
        ]
        .into_iter()
        .find_map(|(exceeded, limit)| exceeded.then_some(limit))
    }

    fn add_names(&mut self, name: &str, nets: &[&str]) {
        self.names += 1 + nets.len() as u64;
        self.name_bytes += nets.iter().fold(name.len(), |sum, net| sum + net.len()) as u64;
    }
}

struct Sizer<'f, 'a> {
    file: &'f File<'a>,
    sizes: Vec<Option<Size>>,
    path: Vec<usize>,
    /// A module uses itself, or modules nest too deep to tell.
    endless: bool,
}

impl Sizer<'_, '_> {
    /// Stops at the line that passes a limit, so the sums cannot overflow.
    fn measure(&mut self, body: usize, report: &mut Report<'_>) -> Size {
        if let Some(size) = self.sizes[body] {
            return size;
        }
        self.path.push(body);
        let mut size = Size::default();
        for line in &self.file.bodies[body].lines {
            let place = match line {
                Line::Part {
                    name,
                    nets,
                    second,
                    options,
                    ..
                } => {
                    size.parts += 1;
                    if let Some(second) = second {
                        size.parts += 1;
                        size.add_names(name, &second[..]);
                    }
                    for position in options.iter().flat_map(|options| options.positions()) {
                        size.parts += 1;
                        size.add_names(name, &[position]);
                    }
                    size.add_names(name, nets.as_ref().map_or(&[], |nets| nets));
                    name
                }
                Line::Contact {
                    part,
                    common,
                    throws,
                } => {
                    size.links += 1;
                    size.add_names(
                        part,
                        &[common, throws[0].unwrap_or(""), throws[1].unwrap_or("")],
                    );
                    part
                }
                Line::Use { module, name, nets } => {
                    let inner = self.measure_use(module, nets, report);
                    size.add_names(name, nets);
                    size.parts += inner.parts;
                    size.links += inner.links + 1;
                    size.names += inner.names;
                    size.name_bytes += inner.name_bytes + inner.names * (name.len() as u64 + 1);
                    size.depth = size.depth.max(inner.depth + 1);
                    module
                }
            };
            if let Some(limit) = size.excess() {
                if self.path == [0] {
                    let message =
                        format!("with this line the circuit expands past the limit of {limit}");
                    report.limit(place, message, "simulate a smaller piece of it");
                }
                size.name_bytes = size.name_bytes.min(MOST_NAME_BYTES + 1);
                size.names = size.names.min(MOST_NAME_BYTES);
                break;
            }
        }
        self.path.pop();
        self.sizes[body] = Some(size);
        size
    }

    fn measure_use(&mut self, module: &str, nets: &[&str], report: &mut Report<'_>) -> Size {
        let Some(inner) = used_body(self.file, module, nets, report) else {
            return Size::default();
        };
        if let Some(start) = self.path.iter().position(|&body| body == inner) {
            let cycle: Vec<_> = self.path[start..]
                .iter()
                .map(|&body| self.file.bodies[body].name)
                .collect();
            let message = format!(
                "module \"{module}\" uses itself ({} → {module})",
                cycle.join(" → ")
            );
            report.error(
                module,
                message,
                "it would expand without end, so remove this use",
            );
            self.endless = true;
            Size::default()
        } else if self.path.len() > DEEPEST {
            Size {
                depth: DEEPEST,
                ..Size::default()
            }
        } else {
            self.measure(inner, report)
        }
    }
}

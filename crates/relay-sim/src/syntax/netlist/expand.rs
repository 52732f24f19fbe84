//! Expands modules, and numbers the parts and nets by name so that the order of lines is lost.

use hashbrown::HashMap;

use super::names::{Names, qualified};
use super::parse::{File, Line};
use super::size::{Sizes, measure_modules, used_body};
use crate::model::{Contact, NetId, Part, PartId, PartKind, Spec, Wiring, fold, suggest};
use crate::syntax::Report;

/// Where in the text each part is declared and each net is first named.
#[derive(Debug)]
pub(super) struct Places<'a> {
    pub parts: Vec<&'a str>,
    pub nets: Vec<&'a str>,
    /// How many terminals each net has.
    pub ends: Vec<u32>,
}

/// Gives `None` if the modules cannot be expanded; other errors leave a wiring that has gaps.
pub(super) fn flatten<'a>(
    file: &File<'a>,
    report: &mut Report<'a>,
) -> Option<(Wiring, Places<'a>)> {
    let Sizes { used, expands } = measure_modules(file, report);
    let specs = specs(file, &used, report);
    if !expands {
        return None;
    }
    let mut expansion = Expansion {
        file,
        specs: &specs,
        parts: Names::default(),
        declared: Vec::new(),
        nets: Names::default(),
        instances: Names::default(),
        contacts: Vec::new(),
        ends: Vec::new(),
    };
    expansion.instances.intern("", file.bodies[0].name);
    expansion.expand(0, 0, &[], report);
    Some(expansion.finish(report))
}

/// The values of each part line of each body in use, with the defaults filled in.
fn specs(file: &File<'_>, used: &[bool], report: &mut Report<'_>) -> Vec<Vec<Option<Spec>>> {
    let lines = |body: usize| file.bodies[body].lines.iter().filter(move |_| used[body]);
    let mut supplies: Vec<f64> = (0..used.len())
        .flat_map(lines)
        .filter_map(|line| match line {
            Line::Part {
                kind: PartKind::Supply,
                options,
                ..
            } => Some(options.as_ref()?.supply_volts()),
            _ => None,
        })
        .collect();
    supplies.sort_by(f64::total_cmp);
    supplies.dedup();
    let mut spec = |line: &Line<'_>| match line {
        Line::Part {
            kind,
            name,
            options,
            ..
        } => report.accept(name, options.as_ref()?.spec(*kind, name, &supplies)),
        _ => None,
    };
    (0..used.len())
        .map(|body| lines(body).map(&mut spec).collect())
        .collect()
}

struct Declared {
    kind: PartKind,
    spec: Spec,
    nets: Option<[u32; 2]>,
    instance: u32,
    first_written: usize,
}

struct LooseContact<'a> {
    instance: u32,
    part: &'a str,
    nets: [u32; 2],
    closed_when: bool,
}

struct Expansion<'f, 'a> {
    file: &'f File<'a>,
    specs: &'f [Vec<Option<Spec>>],
    parts: Names<'a>,
    declared: Vec<Declared>,
    nets: Names<'a>,
    instances: Names<'a>,
    contacts: Vec<LooseContact<'a>>,
    /// The net of each terminal.
    ends: Vec<u32>,
}

impl<'a> Expansion<'_, 'a> {
    fn expand(&mut self, body: usize, instance: u32, outer_nets: &[u32], report: &mut Report<'_>) {
        let file = self.file;
        let prefix = self.instances.spellings[instance as usize].clone();
        let ports: HashMap<String, u32> = file.bodies[body]
            .ports
            .iter()
            .map(|port| fold(port))
            .zip(outer_nets.iter().copied())
            .collect();
        for (line, spec) in file.bodies[body].lines.iter().zip(&self.specs[body]) {
            let mut net = |name: &'a str| match ports.get(&fold(name)) {
                Some(&outer) => outer,
                None => self.nets.intern(&prefix, name).0,
            };
            match *line {
                Line::Part {
                    kind, name, nets, ..
                } => {
                    let nets = nets.map(|nets| nets.map(net));
                    self.ends.extend(nets.into_iter().flatten());
                    if self.parts.declare(&prefix, name, report).is_some() {
                        // A faulty line still declares its name, which keeps its contacts quiet.
                        let spec = spec.clone().unwrap_or(Spec::Manual);
                        self.declared.push(Declared {
                            kind,
                            spec,
                            nets,
                            instance,
                            first_written: report.offset(name),
                        });
                    }
                }
                Line::Contact {
                    part,
                    common,
                    throws,
                } => {
                    let common = net(common);
                    self.ends.push(common);
                    for closed_when in [true, false] {
                        if let Some(throw) = throws[usize::from(closed_when)].map(&mut net) {
                            self.ends.push(throw);
                            self.contacts.push(LooseContact {
                                instance,
                                part,
                                nets: [common, throw],
                                closed_when,
                            });
                        }
                    }
                }
                Line::Use {
                    module,
                    name,
                    ref nets,
                } => {
                    let outer: Vec<u32> = nets.iter().map(|name| net(name)).collect();
                    if let Some(inner) = used_body(file, module, nets, report)
                        && let Some(instance) = self.instances.declare(&prefix, name, report)
                    {
                        self.expand(inner, instance, &outer, report);
                    }
                }
            }
        }
    }

    /// The part that works a contact: one of the same instance, or else one of the top level.
    fn owner(&mut self, contact: &LooseContact<'a>, report: &mut Report<'_>) -> Option<u32> {
        let (name, prefix) = (
            contact.part,
            &self.instances.spellings[contact.instance as usize],
        );
        let full = qualified(prefix, name);
        let numbers = &self.parts.numbers;
        let Some(&number) = numbers
            .get(&fold(&full))
            .or_else(|| numbers.get(&fold(name)))
        else {
            if !self.file.excused.contains(&fold(name)) && report.wants(name) {
                let hint = self.hint_for(contact);
                report.error(
                    name,
                    format!("contact of \"{name}\", but no such part"),
                    hint,
                );
            }
            return None;
        };
        let Declared { kind, instance, .. } = self.declared[number as usize];
        if !kind.takes_contacts() {
            let hint = "only a relay, a polar relay, a button, a switch or a motor has contacts";
            report.error(
                name,
                format!("contact of \"{name}\", which is a {kind}"),
                hint,
            );
        }
        // A name prints as first written, which may be on a contact above the declaration.
        let first = &mut self.declared[number as usize].first_written;
        if instance == contact.instance && report.offset(name) < *first {
            *first = report.offset(name);
            self.parts.spellings[number as usize] = full;
        }
        Some(number)
    }

    /// What may have been meant by a contact of no part.
    fn hint_for(&self, contact: &LooseContact<'_>) -> String {
        let name = contact.part;
        let prefix = qualified(&self.instances.spellings[contact.instance as usize], "");
        // The parts with contacts, by the names that they have at this place.
        let known = || {
            let parts = self.declared.iter().zip(&self.parts.spellings);
            parts
                .filter(|(part, _)| part.kind.takes_contacts())
                .filter_map(|(part, full)| {
                    full.strip_prefix(&prefix)
                        .or((part.instance == 0).then_some(full.as_str()))
                })
        };
        // Schematics number a relay's contacts: K1/2, K1.2, K1-2.
        let stem = name
            .rsplit_once(['/', '.', ':', '-', '_'])
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map(|(stem, _)| fold(stem));
        match stem.and_then(|stem| known().find(|part| fold(part) == stem)) {
            Some(part) => format!("contacts have no numbers; write \"{part}\" for each"),
            None => suggest(name, known()).unwrap_or_else(|| {
                format!("declare it, as in \"relay {name} a b\" or \"button {name}\"")
            }),
        }
    }

    fn finish(mut self, report: &mut Report<'_>) -> (Wiring, Places<'a>) {
        let (part_order, part_ranks) = self.parts.sorted();
        let (net_order, net_ranks) = self.nets.sorted();
        let net = |number: u32| NetId(net_ranks[number as usize]);
        let mut contacts: Vec<Contact> = std::mem::take(&mut self.contacts)
            .iter()
            .filter_map(|contact| {
                Some(Contact {
                    part: PartId(part_ranks[self.owner(contact, report)? as usize]),
                    closed_when: contact.closed_when,
                    nets: contact.nets.map(net),
                })
            })
            .collect();
        contacts.sort_unstable();
        let parts = part_order.iter().map(|&number| {
            let declared = &mut self.declared[number];
            Part {
                name: std::mem::take(&mut self.parts.spellings[number]),
                kind: declared.kind,
                spec: std::mem::replace(&mut declared.spec, Spec::Manual),
                nets: declared.nets.map(|nets| nets.map(net)),
            }
        });
        let wiring = Wiring {
            parts: parts.collect(),
            nets: net_order
                .iter()
                .map(|&number| std::mem::take(&mut self.nets.spellings[number]))
                .collect(),
            contacts,
        };
        let mut ends = vec![0; net_order.len()];
        for &end in &self.ends {
            ends[net(end).index()] += 1;
        }
        let places = Places {
            ends,
            parts: part_order
                .iter()
                .map(|&number| self.parts.places[number])
                .collect(),
            nets: net_order
                .iter()
                .map(|&number| self.nets.places[number])
                .collect(),
        };
        (wiring, places)
    }
}

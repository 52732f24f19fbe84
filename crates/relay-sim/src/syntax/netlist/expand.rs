//! Expands modules, and numbers the parts and nets by name so that the order of lines is lost.

use hashbrown::HashMap;

use super::contacts::{LooseContact, Owner};
use super::design::Design;
use super::names::Names;
use super::parse::{File, Line};
use super::size::{Sizes, measure_modules, used_body};
use crate::model::{NetId, Part, PartId, PartKind, Spec, Wiring, fold};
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
    let designs = designs(file, &used, report);
    if !expands {
        return None;
    }
    let mut expansion = Expansion {
        file,
        designs: &designs,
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
fn designs(file: &File<'_>, used: &[bool], report: &mut Report<'_>) -> Vec<Vec<Option<Design>>> {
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
    let mut design = |line: &Line<'_>| match line {
        Line::Part {
            kind,
            name,
            options,
            ..
        } => report.accept(name, options.as_ref()?.design(*kind, name, &supplies)),
        _ => None,
    };
    (0..used.len())
        .map(|body| lines(body).map(&mut design).collect())
        .collect()
}

pub(super) struct Declared<'f> {
    pub kind: PartKind,
    /// `None` on a faulty line, which still declares its name and so keeps its contacts quiet.
    pub design: Option<&'f Design>,
    nets: Option<[u32; 2]>,
    pub instance: u32,
    pub first_written: usize,
    /// Its members are declared next, in order.
    whole: Option<u32>,
}

pub(super) struct Expansion<'f, 'a> {
    pub file: &'f File<'a>,
    designs: &'f [Vec<Option<Design>>],
    pub parts: Names<'a>,
    pub declared: Vec<Declared<'f>>,
    nets: Names<'a>,
    pub instances: Names<'a>,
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
        for (line, design) in file.bodies[body].lines.iter().zip(&self.designs[body]) {
            let mut net = |name: &'a str| match (!ports.is_empty())
                .then(|| ports.get(&fold(name)))
                .flatten()
            {
                Some(&outer) => outer,
                None => self.nets.intern(&prefix, name).0,
            };
            match *line {
                Line::Part {
                    kind,
                    name,
                    nets,
                    ref second,
                    ..
                } => {
                    let nets = [nets, second.as_deref().copied()]
                        .map(|nets| nets.map(|nets| nets.map(&mut net)));
                    self.ends.extend(nets.into_iter().flatten().flatten());
                    if let Some(number) = self.parts.declare(&prefix, name, name, report) {
                        self.declared.push(Declared {
                            kind,
                            design: design.as_ref(),
                            nets: nets[0],
                            instance,
                            first_written: report.offset(name),
                            whole: None,
                        });
                        self.add_members(number, nets[1], report);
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
                                owner: Owner::Named {
                                    instance,
                                    name: part,
                                },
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
                        && let Some(instance) = self.instances.declare(&prefix, name, name, report)
                    {
                        self.expand(inner, instance, &outer, report);
                    }
                }
            }
        }
    }

    /// Declares the second coil or the positions of the part just declared, or the link of a fuse.
    fn add_members(&mut self, whole: u32, nets: Option<[u32; 2]>, report: &mut Report<'_>) {
        let Declared {
            kind,
            design,
            instance,
            ..
        } = self.declared[whole as usize];
        let place = self.parts.places[whole as usize];
        if let (PartKind::Fuse, Some([_, end])) = (kind, &mut self.declared[whole as usize].nets) {
            // No name in a netlist holds a space.
            let name = format!("{} link", self.parts.spellings[whole as usize]);
            let inner = self.nets.intern_full(name, place).0;
            self.ends.extend([inner; 2]);
            self.contacts.push(LooseContact {
                owner: Owner::Fuse(whole),
                nets: [inner, std::mem::replace(end, inner)],
                closed_when: false,
            });
        }
        for (name, kind, design) in design.iter().flat_map(|design| &design.members) {
            // The members' names begin with that of the whole, so neither is spelt anew.
            self.declared[whole as usize].first_written = 0;
            let full = format!("{}.{name}", self.parts.spellings[whole as usize]);
            if self.parts.declare("", &full, place, report).is_some() {
                self.declared.push(Declared {
                    kind: *kind,
                    design: Some(design),
                    nets,
                    instance,
                    first_written: 0,
                    whole: Some(whole),
                });
            }
        }
    }

    fn finish(mut self, report: &mut Report<'_>) -> (Wiring, Places<'a>) {
        let (part_order, part_ranks) = self.parts.sorted();
        let (net_order, net_ranks) = self.nets.sorted();
        let net = |number: u32| NetId(net_ranks[number as usize]);
        let id = |number: u32| PartId(part_ranks[number as usize]);
        let loose = std::mem::take(&mut self.contacts);
        let mut contacts = self.attach(&loose, report);
        for contact in &mut contacts {
            contact.part = id(contact.part.0);
            contact.nets = contact.nets.map(|loose| net(loose.0));
        }
        contacts.sort_unstable();
        let faulty = Design::new(Spec::Manual, false);
        let parts = part_order.iter().map(|&number| {
            let declared = &self.declared[number];
            let design = declared.design.unwrap_or(&faulty);
            let is_member = |other: &usize| self.declared[*other].whole == Some(number as u32);
            let members = (number + 1..self.declared.len()).take_while(is_member);
            Part {
                name: std::mem::take(&mut self.parts.spellings[number]),
                kind: declared.kind,
                spec: design.spec.clone(),
                nets: declared.nets.map(|nets| nets.map(net)),
                members: members.map(|member| id(member as u32)).collect(),
                whole: declared.whole.map(id),
                starts_on: design.starts_on,
                starts_at: design.starts_at,
                advances_when: design.advances_when,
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

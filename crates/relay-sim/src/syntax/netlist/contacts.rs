//! Finds the part that works each contact, and checks the contacts' numbers.

use hashbrown::HashMap;

use super::braces::BRACES_HINT;
use super::expand::{Declared, Expansion};
use super::names::qualified;
use crate::model::{Contact, NetId, PartId, PartKind, fold, suggest};
use crate::syntax::Report;

pub(super) struct LooseContact<'a> {
    pub owner: Owner<'a>,
    pub nets: [u32; 2],
    pub closed_when: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    /// As a line in this instance writes it, perhaps with a number.
    Named {
        instance: u32,
        name: &'a str,
    },
    Fuse(u32),
}

impl<'a> Expansion<'_, 'a> {
    /// The contacts that have a part. Parts and nets keep the numbers under which they were declared.
    pub fn attach(&mut self, loose: &[LooseContact<'a>], report: &mut Report<'_>) -> Vec<Contact> {
        let mut contacts = Vec::with_capacity(loose.len());
        let mut numbered: HashMap<_, (Contact, &str)> = HashMap::new();
        for &LooseContact {
            owner,
            nets,
            closed_when,
        } in loose
        {
            let found = match owner {
                Owner::Named { instance, name } => self.owner(instance, name, report),
                Owner::Fuse(part) => Some((part, None)),
            };
            let Some((part, number)) = found else {
                continue;
            };
            let contact = Contact {
                part: PartId(part),
                closed_when,
                nets: nets.map(NetId),
                number,
            };
            contacts.push(contact);
            if let (Some(number), Owner::Named { name, .. }) = (number, owner) {
                // One number serves a changeover: a `no` and an `nc` that share a net.
                let twin = numbered.insert((part, number, closed_when), (contact, name));
                let other = numbered.get(&(part, number, !closed_when)).copied();
                let apart = other
                    .filter(|other| !other.0.nets.iter().any(|net| contact.nets.contains(net)));
                if let Some((_, first)) = twin.or(apart).filter(|_| report.wants(name)) {
                    let hint = format!("{} has it too; number one anew", report.line(first, name));
                    report.error(name, format!("there are two contacts \"{name}\""), hint);
                }
            }
        }
        contacts
    }

    /// The part of this name in the instance, or else at the top level.
    fn look_up(&self, instance: u32, name: &str) -> Option<u32> {
        let (prefix, numbers) = (
            &self.instances.spellings[instance as usize],
            &self.parts.numbers,
        );
        let own = (instance != 0).then(|| numbers.get(&fold(&qualified(prefix, name))));
        own.flatten().or_else(|| numbers.get(&fold(name))).copied()
    }

    /// The part that works a contact, and the contact's number. A part whose own name is `K1/2` goes first.
    fn owner(
        &mut self,
        instance: u32,
        word: &'a str,
        report: &mut Report<'_>,
    ) -> Option<(u32, Option<u32>)> {
        let mut found = self.look_up(instance, word);
        let (mut name, mut number) = (word, None);
        if let (None, Some((stem, digits))) = (found, split_number(word, &['/'])) {
            (name, number, found) = (stem, Some(digits), self.look_up(instance, stem));
        }
        let Some(part) = found else {
            if !self.is_excused(instance, name) && report.wants(word) {
                let hint = self.hint_for(instance, name);
                report.error(
                    word,
                    format!("contact of \"{name}\", but no such part"),
                    hint,
                );
            }
            return None;
        };
        if number.is_some() {
            report.check_new(word);
        }
        let Declared { kind, design, .. } = self.declared[part as usize];
        if !kind.takes_contacts() {
            let hint = match design.and_then(|design| design.members.first()) {
                Some((first, ..)) => {
                    format!("name the position that works it, as in \"{name}.{first}\"")
                }
                None => "only a relay, a timer, a button, a switch, a motor or a fuse has contacts"
                    .into(),
            };
            report.error(
                word,
                format!("contact of \"{name}\", which is a {kind}"),
                hint,
            );
        }
        // A name prints as first written, which may be on a contact above the declaration.
        let declared = &mut self.declared[part as usize];
        if declared.instance == instance && report.offset(name) < declared.first_written {
            declared.first_written = report.offset(name);
            self.parts.spellings[part as usize] =
                qualified(&self.instances.spellings[instance as usize], name);
        }
        Some((part, number))
    }

    /// Whether the line that should declare the part, or its positions, has an error of its own.
    fn is_excused(&self, instance: u32, name: &str) -> bool {
        let is_faulty_switch = |part: u32| {
            let Declared { kind, design, .. } = self.declared[part as usize];
            matches!(kind, PartKind::Selector | PartKind::Stepper) && design.is_none()
        };
        let switch = name.rsplit_once('.').map(|(switch, _)| switch);
        let is_unknown = |name| self.file.excused.contains(&fold(name));
        is_unknown(name)
            || switch.is_some_and(|switch| {
                is_unknown(switch) || self.look_up(instance, switch).is_some_and(is_faulty_switch)
            })
    }

    /// What may have been meant by a contact of no part.
    fn hint_for(&self, instance: u32, name: &str) -> String {
        if name.contains('{') {
            return BRACES_HINT.into();
        }
        if let Some((stem, _)) = name.rsplit_once('/')
            && self.look_up(instance, stem).is_some()
        {
            return format!("a contact's number is one whole number, as in \"{stem}/13\"");
        }
        let prefix = qualified(&self.instances.spellings[instance as usize], "");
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
        let switch = name
            .rsplit_once('.')
            .and_then(|(switch, _)| self.look_up(instance, switch));
        let design = switch.and_then(|switch| self.declared[switch as usize].design);
        if let Some([(first, ..), .., (last, ..)]) = design.map(|design| &design.members[..]) {
            return format!("its positions go from {first} to {last}");
        }
        // Schematics also number contacts as K1.2 or K1-2.
        let numbered = split_number(name, &['.', ':', '-', '_']).and_then(|(stem, number)| {
            Some((known().find(|part| fold(part) == fold(stem))?, number))
        });
        match numbered {
            Some((part, number)) => {
                format!("a contact's number follows a slash: \"{part}/{number}\"")
            }
            None => suggest(name, known()).unwrap_or_else(|| {
                format!("declare it, as in \"relay {name} a b\" or \"button {name}\"")
            }),
        }
    }
}

fn split_number<'a>(word: &'a str, signs: &[char]) -> Option<(&'a str, u32)> {
    let (stem, digits) = word.rsplit_once(signs)?;
    let is_plain = !stem.is_empty() && !digits.starts_with('+');
    Some((stem, digits.parse().ok().filter(|_| is_plain)?))
}

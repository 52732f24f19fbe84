//! The full names of parts, nets and instances.

use hashbrown::HashMap;

use crate::model::{fold, natural};
use crate::syntax::Report;

/// Full names, numbered as they come, each with its first spelling and its place.
#[derive(Debug, Default)]
pub(super) struct Names<'a> {
    pub numbers: HashMap<String, u32>,
    pub spellings: Vec<String>,
    pub places: Vec<&'a str>,
}

pub(super) fn qualified(instance: &str, name: &str) -> String {
    if instance.is_empty() {
        name.into()
    } else {
        [instance, ".", name].concat()
    }
}

impl<'a> Names<'a> {
    /// The name's number, and whether it is new.
    pub fn intern(&mut self, instance: &str, name: &'a str) -> (u32, bool) {
        self.intern_full(qualified(instance, name), name)
    }

    /// As `intern`, for a name that `place` gives rise to, but does not spell.
    pub fn intern_full(&mut self, full: String, place: &'a str) -> (u32, bool) {
        let next = self.spellings.len() as u32;
        let number = *self.numbers.entry(fold(&full)).or_insert(next);
        if number == next {
            self.spellings.push(full);
            self.places.push(place);
        }
        (number, number == next)
    }

    /// The number of a name that must be new.
    pub fn declare(
        &mut self,
        instance: &str,
        name: &str,
        place: &'a str,
        report: &mut Report<'_>,
    ) -> Option<u32> {
        let (number, is_new) = self.intern_full(qualified(instance, name), place);
        if !is_new && report.wants(place) {
            let first = report.line(self.places[number as usize], place);
            let hint = format!("{first} has it too, and letter case does not count; rename one");
            report.error(place, format!("the name \"{name}\" is taken"), hint);
        }
        is_new.then_some(number)
    }

    /// The numbers in the order of their names, and each number's rank in that order.
    pub fn sorted(&self) -> (Vec<usize>, Vec<u32>) {
        let mut keys = vec![("", 0); self.spellings.len()];
        for (key, &number) in &self.numbers {
            keys[number as usize] = (key.as_str(), number as usize);
        }
        keys.sort_by(|a, b| natural(a.0, b.0));
        let mut ranks = vec![0; keys.len()];
        for (rank, &(_, number)) in keys.iter().enumerate() {
            ranks[number] = rank as u32;
        }
        (keys.into_iter().map(|key| key.1).collect(), ranks)
    }
}

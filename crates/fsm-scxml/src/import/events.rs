//! SCXML matches events by the prefixes of their names, and a table by variants.
//!
//! Each name in the document becomes a variant. A name from outside is taken by just the
//! transitions that take its longest prefix among those, so it can stand for that variant.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Bound;

use super::document::Document;
use super::names::Names;

pub(super) struct Event {
    pub name: String,
    pub variant: String,
    /// Whether any transition takes it.
    pub is_taken: bool,
}

pub(super) struct Events {
    /// In the order of the document.
    pub all: Vec<Event>,
    /// The variant for all other names, if the document has a `*`.
    pub other: Option<String>,
    by_name: BTreeMap<String, usize>,
    /// The state of each completion event.
    completions: BTreeMap<String, usize>,
}

/// `name` and its prefixes that end before a dot, longest first.
pub(super) fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))
}

/// The values of the names that `descriptor` matches.
fn matches<'m>(
    names: &'m BTreeMap<String, usize>,
    descriptor: &str,
) -> impl Iterator<Item = usize> + use<'m> {
    let longer = match descriptor {
        "" => (Bound::Unbounded, Bound::Unbounded),
        // `/` is the character after `.`.
        _ => (
            Bound::Included(format!("{descriptor}.")),
            Bound::Excluded(format!("{descriptor}/")),
        ),
    };
    let exact = names.get(descriptor).into_iter();
    exact
        .chain(names.range::<String, _>(longer).map(|(_, at)| at))
        .copied()
}

impl Events {
    /// `hidden` are the names of repeating timers, for which the macro makes variants of its own.
    pub fn of(document: &Document, hidden: &HashSet<&str>) -> Self {
        let completions: BTreeMap<_, _> = (0..document.states.len())
            .filter(|&state| document.can_complete(state))
            .map(|state| (format!("done.state.{}", document.states[state].id), state))
            .collect();
        let (mut mentions, mut descriptors) = (Vec::new(), HashSet::new());
        for transition in document.states.iter().flat_map(|state| &state.transitions) {
            for descriptor in &transition.descriptors {
                descriptors.insert(descriptor.as_str());
                if !descriptor.is_empty() && !completions.contains_key(descriptor) {
                    mentions.push((transition.line, descriptor.as_str()));
                }
            }
        }
        let sent = document.all_content().into_iter();
        mentions.extend(sent.filter_map(|content| Some((content.line, content.own_event()?))));
        mentions.sort_by_key(|&(line, _)| line);

        let has_wildcard = descriptors.contains("");
        let (mut names, mut all, mut by_name) = (Names::default(), Vec::new(), BTreeMap::new());
        for (_, name) in mentions {
            if !hidden.contains(name) && !by_name.contains_key(name) {
                by_name.insert(name.to_owned(), all.len());
                all.push(Event {
                    name: name.to_owned(),
                    variant: names.variant(name, "Event"),
                    is_taken: has_wildcard
                        || prefixes(name).any(|prefix| descriptors.contains(prefix)),
                });
            }
        }
        Self {
            all,
            other: has_wildcard.then(|| names.variant("Other", "")),
            by_name,
            completions,
        }
    }

    pub fn variant(&self, name: &str) -> &str {
        &self.all[self.by_name[name]].variant
    }

    /// The patterns by which a row of `source` takes what `descriptors` match.
    pub fn triggers(
        &self,
        descriptors: &[String],
        source: usize,
        states: &[String],
    ) -> Vec<String> {
        let distinct: BTreeSet<&str> = descriptors.iter().map(String::as_str).collect();
        let found = |names| -> BTreeSet<usize> {
            distinct
                .iter()
                .flat_map(|descriptor| matches(names, descriptor))
                .collect()
        };
        let mut triggers = if distinct.contains("") {
            vec!["_".to_owned()]
        } else {
            (found(&self.by_name)
                .iter()
                .map(|&at| self.all[at].variant.clone()))
            .collect()
        };
        triggers.extend(found(&self.completions).into_iter().map(|state| {
            if state == source {
                "done".to_owned()
            } else {
                format!("done({})", states[state])
            }
        }));
        triggers
    }
}

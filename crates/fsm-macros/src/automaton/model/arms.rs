//! Expands each row into the arms of a `match`, less those that the rows above it surely cover.

use std::rc::Rc;

use quote::{ToTokens, quote};

use super::cover::{self, Case, Reading};
use super::states::StateTree;
use super::table::{Effect, On, Row};
use super::timers::Timers;
use crate::automaton::syntax::Declaration;

/// One leaf of one source of a row, with one of its events.
pub struct Arm {
    pub source: usize,
    pub leaf: usize,
    pub event: usize,
    /// The least that must be assumed for the rows above to cover this arm, if anything is enough.
    /// Such an arm is kept, since the assumption may be wrong.
    pub covered_if: Option<Reading>,
    /// For an arm in doubt, the text of its patterns and of those above it. Arms that agree in this
    /// are all covered, or none is.
    pub rivalry: String,
    shape: Rc<Shape>,
}

/// What the arms of one source and one event have in common.
struct Shape {
    on: On,
    /// By [`Reading`].
    cases: [Vec<Case>; 4],
    patterns: String,
    guard: Option<String>,
}

impl Arm {
    /// Whether the arm has no alternatives, one of which rustc might find hidden while another is not.
    pub fn is_one_case(&self) -> bool {
        self.shape.cases[0].len() == 1
    }

    /// Whether the arm can fire, if the table's names follow Rust's conventions.
    pub fn seems_live(&self) -> bool {
        self.covered_if
            .is_none_or(|reading| reading == Reading::Loose)
    }
}

impl Shape {
    fn new(row: &Row, source: usize, event: usize) -> Self {
        let on = row.events[event].on;
        let (fields, event) = (&row.sources[source].fields, &row.events[event].pattern);
        let cases = Reading::ALL.map(|reading| {
            fields
                .iter()
                .fold(cover::cases(event, "", reading), |all, field| {
                    let place = field.member.to_token_stream().to_string();
                    cover::both(&all, &cover::cases(&field.pat, &place, reading))
                })
        });
        Self {
            on,
            cases,
            patterns: quote!(#(#fields),*; #event).to_string(),
            guard: match (&row.guard, &row.effect) {
                // The sub-machine may reject the event, which leaves it to the rows below.
                (guard, Effect::Pass(event)) => Some(quote!(#guard; #event).to_string()),
                (guard, _) => guard
                    .as_ref()
                    .map(|guard| guard.to_token_stream().to_string()),
            },
        }
    }

    /// False only if the two take different variants of the declared `events`.
    fn may_overlap(&self, other: &Self, events: &[String]) -> bool {
        let variant = |shape: &Self| match &shape.cases[0][..] {
            [case] => cover::variant(case, events),
            _ => None,
        };
        variant(self)
            .zip(variant(other))
            .is_none_or(|(own, other)| own == other)
    }

    /// Whether this guard is sure to hold whenever that of `later` does.
    fn is_rival_of(&self, later: &Self) -> bool {
        self.on == later.on
            && (self.guard.is_none()
                || (self.guard == later.guard && self.patterns == later.patterns))
    }
}

pub fn expand(rows: &mut [Row], declaration: &Declaration, states: &StateTree, timers: &Timers) {
    let events = Reading::ALL.map(|reading| constructors(declaration, timers, reading));
    let covers = |rivals: &[&Shape], theirs: Reading, shape: &Shape, own: Reading| {
        let earlier: Vec<&Case> = rivals
            .iter()
            .flat_map(|rival| &rival.cases[theirs as usize])
            .collect();
        let covered = |case| cover::is_covered(case, &earlier, &events[theirs as usize], theirs);
        shape.cases[own as usize].iter().all(covered)
    };
    let mut above: Vec<Vec<Rc<Shape>>> = vec![Vec::new(); states.nodes.len()];
    for row in rows {
        for source in 0..row.sources.len() {
            for event in 0..row.events.len() {
                if row.events[event]
                    .only_from
                    .is_some_and(|only| only != row.sources[source].state)
                {
                    continue;
                }
                let shape = Rc::new(Shape::new(row, source, event));
                for leaf in states.leaves(Some(row.sources[source].state)) {
                    let rivals = above[leaf].iter().map(|rival| &**rival);
                    let rivals: Vec<&Shape> =
                        rivals.filter(|rival| rival.is_rival_of(&shape)).collect();
                    let under = |reading: &Reading| covers(&rivals, *reading, &shape, *reading);
                    let covered_if = under(&Reading::Loose)
                        .then(|| Reading::ALL.into_iter().find(under))
                        .flatten();
                    let mut rivalry = String::new();
                    if covered_if.is_some() {
                        if covered_if == Some(Reading::Literal)
                            || covers(&rivals, Reading::Literal, &shape, Reading::Variables)
                        {
                            continue;
                        }
                        let overlapping = rivals
                            .iter()
                            .filter(|rival| rival.may_overlap(&shape, &events[0]));
                        rivalry = overlapping
                            .chain([&&*shape])
                            .map(|shape| &*shape.patterns)
                            .collect();
                    }
                    row.arms.push(Arm {
                        source,
                        leaf,
                        event,
                        covered_if,
                        rivalry,
                        shape: Rc::clone(&shape),
                    });
                }
            }
        }
        for arm in &row.arms {
            above[arm.leaf].push(Rc::clone(&arm.shape));
        }
    }
}

/// All constructors of the events, if the macro declares them.
fn constructors(declaration: &Declaration, timers: &Timers, reading: Reading) -> Vec<String> {
    let Some(item) = declaration.events.item() else {
        return Vec::new();
    };
    let constructor = |variant: &syn::Variant| {
        let (owner, name) = (&item.ident, &variant.ident);
        cover::constructor(&syn::parse_quote!(#owner::#name), reading)
    };
    let removed = declaration.lacks_events.then(String::new);
    item.variants
        .iter()
        .filter(|variant| !timers.owns_event(&variant.ident))
        .map(constructor)
        .chain(removed)
        .collect()
}

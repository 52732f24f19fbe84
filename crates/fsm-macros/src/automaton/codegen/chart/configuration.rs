//! Builds the state that a transition leads to: Appendix D's entry set, as a value with its fields.
//!
//! A field gets the first of: the value that the row gives; the one that a history remembers; its
//! old value, if its state is not left; its default; the value of the same name in the source.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Expr, Field, FieldValue, Ident, Member, Result, Type};

use super::transitions::{Reach, Transition};
use super::{Chart, Note};
use crate::automaton::model::table::{Effect, Move};
use crate::automaton::syntax::{Kind, pattern};
use crate::automaton::{private, respanned};

pub struct Construction {
    /// Declares the variables that carry the row's values from its actions to `value`.
    pub declare: TokenStream,
    /// Fills them, in the scope of the row.
    pub evaluate: TokenStream,
    /// The new value of the domain's region.
    pub value: TokenStream,
    /// The innermost states that it can enter other than from a history's memory.
    pub entered: Vec<usize>,
    /// The fields that take their value from the source without being named.
    pub handed_on: Vec<Ident>,
}

/// A value that is moved into fields, and cloned if there are several.
struct Supply<'a> {
    variable: Ident,
    /// The states that declare those fields, each with the field's type.
    takers: Vec<(usize, &'a Type)>,
}

impl<'a> Supply<'a> {
    fn new(name: String) -> Self {
        Self {
            variable: private(&name),
            takers: Vec::new(),
        }
    }

    fn share(&self, taker: usize) -> Ident {
        private(&format!("{}_{taker}", self.variable))
    }

    fn take(&mut self, owner: usize, ty: &'a Type) -> TokenStream {
        if self.takers.iter().all(|&(known, _)| known != owner) {
            self.takers.push((owner, ty));
        }
        self.share(owner).into_token_stream()
    }

    fn hand_out(&self) -> TokenStream {
        let (variable, mut shares) = (
            &self.variable,
            self.takers.iter().map(|&(owner, _)| self.share(owner)),
        );
        let first = shares.next().into_iter();
        quote!(#(let #shares = ::core::clone::Clone::clone(&#variable);)* #(let #first = #variable;)*)
    }
}

/// What the way from the domain down to a state has gathered.
#[derive(Clone, Default)]
struct Descent<'a> {
    targets: Vec<usize>,
    /// The values of the `default` lines that were followed, each with the state that it names.
    defaults: Vec<(usize, &'a FieldValue)>,
    /// The fields that a history has bound, by reference.
    remembered: &'a [Field],
}

struct Builder<'a> {
    chart: &'a Chart<'a>,
    /// The states that are not left.
    kept: Vec<usize>,
    /// The variants that the transition can start from.
    from: Vec<usize>,
    span: Span,
    given: Vec<(usize, &'a FieldValue, Supply<'a>)>,
    old: Vec<(&'a Ident, Supply<'a>)>,
    entered: Vec<usize>,
    handed_on: Vec<Ident>,
}

fn names(field: &FieldValue, name: &Ident) -> bool {
    matches!(&field.member, Member::Named(own) if own == name)
}

fn memory(name: &Ident) -> Ident {
    private(&format!("was_{}", crate::automaton::text(name)))
}

impl<'a> Builder<'a> {
    fn new(
        chart: &'a Chart<'a>,
        label: &str,
        to: &'a Move,
        domain: Option<usize>,
        from: Vec<usize>,
    ) -> Self {
        let given = chart
            .values(to)
            .enumerate()
            .map(|(at, (state, field))| (state, field, Supply::new(format!("given{label}_{at}"))));
        Self {
            chart,
            kept: domain
                .into_iter()
                .flat_map(|domain| chart.states.outwards(domain))
                .collect(),
            from,
            span: to.targets[0].written.name.span(),
            given: given.collect(),
            old: Vec::new(),
            entered: Vec::new(),
            handed_on: Vec::new(),
        }
    }

    /// The value of the region that holds what is inside `state`.
    fn inside(&mut self, state: Option<usize>, mut descent: Descent<'a>) -> Result<TokenStream> {
        let chart = self.chart;
        let states = chart.states;
        descent.targets.retain(|&target| {
            state.is_none_or(|state| target != state && states.is_within(target, state))
        });
        if let Some(&history) = descent.targets.iter().find(|&&target| {
            states.nodes[target].kind.is_history() && states.nodes[target].parent == state
        }) {
            return self.restore(history, descent);
        }
        match state {
            Some(state) if descent.targets.is_empty() && chart.table.default(state).is_some() => {
                self.follow_default(state, state, descent)
            }
            _ => self.descend(state, descent),
        }
    }

    /// Enters what the `default` line of `line` names, inside `state`.
    fn follow_default(
        &mut self,
        line: usize,
        state: usize,
        mut descent: Descent<'a>,
    ) -> Result<TokenStream> {
        let chart = self.chart;
        let default = chart
            .table
            .default(line)
            .expect("the caller has found the line");
        descent.targets = default.to.states();
        descent.defaults.extend(chart.values(&default.to));
        let (note, value) = (
            chart.take_note(Note::Default(line)),
            self.inside(Some(state), descent)?,
        );
        Ok(quote!({ #note #value }))
    }

    fn descend(&mut self, state: Option<usize>, descent: Descent<'a>) -> Result<TokenStream> {
        let states = self.chart.states;
        if let Some(state) =
            state.filter(|&state| states.nodes[state].is_leaf || self.chart.is_parallel(state))
        {
            self.entered
                .extend(states.nodes[state].is_leaf.then_some(state));
            let regions = states
                .regions(state)
                .into_iter()
                .map(|region| self.inside(Some(region), descent.clone()));
            let regions = regions.collect::<Result<Vec<_>>>()?;
            return self.variant(state, regions, &descent);
        }
        let holds_target = |child: &usize| {
            descent
                .targets
                .iter()
                .any(|&target| states.is_within(target, *child))
        };
        let child = states
            .children(state)
            .find(holds_target)
            .or(states.children(state).next());
        self.inside(child, descent)
    }

    fn restore(&mut self, history: usize, descent: Descent<'a>) -> Result<TokenStream> {
        let chart = self.chart;
        let (states, layout, owner) = (chart.states, chart.layout, chart.states.owner(history));
        let bare = Descent {
            targets: Vec::new(),
            ..descent
        };
        let leads_to_history = |to: &Move| {
            to.states()
                .iter()
                .any(|&target| states.histories(Some(owner)).any(|own| own == target))
        };
        let otherwise = match (chart.table.default(history), chart.table.default(owner)) {
            (Some(_), _) => self.follow_default(history, owner, bare.clone())?,
            (None, Some(default)) if !leads_to_history(&default.to) => {
                self.follow_default(owner, owner, bare.clone())?
            }
            (None, _) => self.descend(Some(owner), bare.clone())?,
        };
        if self.from.is_empty() {
            return Ok(otherwise);
        }
        let mut arms = TokenStream::new();
        for (state, remembered, regions) in layout.memories(history) {
            let descent = Descent {
                remembered,
                ..bare.clone()
            };
            let regions: Vec<&Ident> = regions
                .iter()
                .map(|&region| layout.member(region))
                .collect();
            let value =
                if states.nodes[history].kind == Kind::DeepHistory || states.nodes[state].is_leaf {
                    let clones = regions
                        .iter()
                        .copied()
                        .map(memory)
                        .map(|region| quote!(::core::clone::Clone::clone(#region)));
                    self.variant(state, clones.collect(), &descent)?
                } else if state == owner {
                    self.descend(Some(state), descent)?
                } else {
                    self.inside(Some(state), descent)?
                };
            let members: Vec<&Ident> = remembered
                .iter()
                .filter_map(|field| field.ident.as_ref())
                .chain(regions)
                .collect();
            let (owner, name, variables) = (
                layout.enum_name(Some(history)),
                &states.nodes[state].name,
                members.iter().copied().map(memory),
            );
            arms.extend(quote!(::core::option::Option::Some(#owner::#name { #(#members: ref #variables),* }) => #value,));
        }
        let (state, member) = (private("state"), layout.member(history));
        Ok(quote!(match #state.#member { #arms ::core::option::Option::None => #otherwise }))
    }

    fn variant(
        &mut self,
        state: usize,
        regions: Vec<TokenStream>,
        descent: &Descent<'a>,
    ) -> Result<TokenStream> {
        let chart = self.chart;
        let node = &chart.states.nodes[state];
        let values =
            (node.stored_from..node.fields.len()).map(|field| self.field(state, field, descent));
        let values = values.collect::<Result<Vec<_>>>()?;
        let (path, members) = (
            chart.layout.variant(state),
            node.field_names().skip(node.stored_from),
        );
        let holders = chart
            .states
            .regions(state)
            .into_iter()
            .map(|region| chart.layout.member(region));
        Ok(quote!(#path { #(#members: #values,)* #(#holders: #regions,)* }))
    }

    fn field(&mut self, state: usize, index: usize, descent: &Descent<'a>) -> Result<TokenStream> {
        let chart = self.chart;
        let states = chart.states;
        let (field, owner) = (
            &states.nodes[state].fields[index],
            states.declarer(state, index),
        );
        let name = field.ident.as_ref().expect("a state's fields have names");
        let applies = |target: usize, value: &FieldValue| {
            names(value, name)
                && (states.is_within(target, owner) || states.is_within(owner, target))
        };
        if let Some((_, _, supply)) = self
            .given
            .iter_mut()
            .find(|(target, value, _)| applies(*target, value))
        {
            return Ok(supply.take(owner, &field.ty));
        }
        let is_this_field = |other: &Field| other.ident.as_ref() == Some(name);
        if descent.remembered.iter().any(is_this_field) {
            let variable = memory(name);
            return Ok(quote!(::core::clone::Clone::clone(#variable)));
        }
        if !self.kept.contains(&owner) {
            if let Some((_, value)) = descent
                .defaults
                .iter()
                .find(|(target, value)| applies(*target, value))
            {
                return Ok(value.expr.to_token_stream());
            }
            if let Some((_, default)) = &field.default {
                let note = (name == "inner").then(|| chart.take_note(Note::Started(owner)));
                let default: &Expr = default;
                return Ok(quote!({ #note (#default) }));
            }
        }
        let lacking = self
            .from
            .iter()
            .find(|&&from| states.nodes[from].field(name).is_none());
        if self.from.is_empty() || lacking.is_some() {
            let state = respanned(&states.nodes[owner].name, self.span);
            let cause = lacking.map_or("the run starts there".to_owned(), |&from| {
                format!(
                    "`{}` has no field of that name to hand on",
                    states.nodes[from].name
                )
            });
            let message = format!(
                "`{state}` needs a value for `{name}`, as {cause}; give one here, or declare a default: `{name}: … = …`"
            );
            return Err(Error::new(self.span, message));
        }
        self.handed_on.push(name.clone());
        let known = self
            .old
            .iter()
            .position(|(known, _)| *known == name)
            .unwrap_or_else(|| {
                self.old
                    .push((name, Supply::new(format!("old{}", self.old.len()))));
                self.old.len() - 1
            });
        Ok(self.old[known].1.take(owner, &field.ty))
    }

    /// Takes the old fields out of the domain's region. As in a plain table, they are moved if the
    /// region has an empty state to stand in. Otherwise each is swapped for its type's default, or cloned.
    fn take_old(&self, domain: Option<usize>) -> TokenStream {
        if self.old.is_empty() {
            return TokenStream::new();
        }
        let (states, layout) = (self.chart.states, self.chart.layout);
        let (state, slot, region) = (
            private("state"),
            private("slot"),
            domain.and_then(|domain| states.region(domain)),
        );
        let variables: Vec<&Ident> = self
            .old
            .iter()
            .map(|(_, supply)| &supply.variable)
            .collect();
        let fields = |mode: TokenStream| -> Vec<_> {
            self.old
                .iter()
                .map(|(name, Supply { variable, .. })| {
                    pattern::field(name, quote!(#mode #variable))
                })
                .collect()
        };
        let is_empty = |&variant: &usize| {
            states.nodes[variant].is_leaf
                && states.nodes[variant].fields.len() == states.nodes[variant].stored_from
        };
        let take = match states.variants(region).into_iter().find(is_empty) {
            Some(stand_in) => {
                let (place, old, stand_in) = (
                    layout.region(region, quote!(ref mut #slot)),
                    layout.within(region, &self.from, &fields(quote!())),
                    layout.variant(stand_in),
                );
                quote! {
                    let #place = *#state else { ::core::unreachable!() };
                    let #old = ::core::mem::replace(#slot, #stand_in) else { ::core::unreachable!() };
                }
            }
            None => {
                let (core, old) = (
                    &self.chart.declaration.core,
                    layout.any_of(&self.from, &fields(quote!(ref mut))),
                );
                quote! {
                    let #old = *#state else { ::core::unreachable!() };
                    #(let #variables = {
                        #[allow(unused_imports)]
                        use #core::__macro::{ByClone as _, ByDefault as _};
                        #core::__macro::Spent(#variables).take_out()
                    };)*
                }
            }
        };
        let shares = self.old.iter().map(|(_, supply)| supply.hand_out());
        quote!(#take #(#shares)*)
    }

    fn finish(mut self, to: &Move, domain: Option<usize>) -> Result<Construction> {
        let chart = self.chart;
        let value = self.inside(
            domain,
            Descent {
                targets: to.states(),
                ..Descent::default()
            },
        )?;
        let [mut declare, mut evaluate, mut assign, mut unwrap] =
            [(); 4].map(|()| TokenStream::new());
        for (_, field, supply) in &self.given {
            let (variable, expr, Member::Named(name)) =
                (&supply.variable, &field.expr, &field.member)
            else {
                continue;
            };
            if let Some((_, ty)) = supply.takers.first() {
                let shares = supply.hand_out();
                declare.extend(quote!(let mut #variable: ::core::option::Option<#ty> = ::core::option::Option::None;));
                evaluate.extend(quote!(#variable = ::core::option::Option::Some(#expr);));
                unwrap.extend(quote!(let ::core::option::Option::Some(#variable) = #variable else { ::core::unreachable!() }; #shares));
                continue;
            }
            // A field around the domain's region is set at once, so the next region's row sees it.
            let around = domain.filter(|&domain| {
                chart.states.nodes[domain]
                    .field_names()
                    .take(chart.states.nodes[domain].stored_from)
                    .any(|outer| outer == name)
            });
            let Some((domain, Field { ty, .. })) =
                around.and_then(|domain| Some((domain, chart.states.nodes[domain].field(name)?)))
            else {
                return Err(Error::new(
                    name.span(),
                    format!(
                        "this value would be lost: `{name}` has one already, or the row enters no state that has it"
                    ),
                ));
            };
            let slot = private("slot");
            evaluate.extend(quote!(let #variable: #ty = #expr;));
            assign.extend(chart.with_fields(
                domain,
                &[pattern::field(name, quote!(ref mut #slot))],
                quote!(*#slot = #variable;),
            ));
        }
        let old = self.take_old(domain);
        Ok(Construction {
            declare,
            evaluate: quote!(#evaluate #assign),
            value: quote!({ #unwrap #old #value }),
            entered: self.entered,
            handed_on: self.handed_on,
        })
    }
}

impl<'a> Chart<'a> {
    /// The values that `to` gives, each with the state whose fields it may name.
    fn values<'m>(&self, to: &'m Move) -> impl Iterator<Item = (usize, &'m FieldValue)> {
        to.targets.iter().flat_map(|target| {
            let state = if self.states.nodes[target.state].kind.is_history() {
                self.states.owner(target.state)
            } else {
                target.state
            };
            target
                .written
                .fields
                .iter()
                .map(move |field| (state, field))
        })
    }

    pub(super) fn construct_start(&'a self) -> Result<Construction> {
        Builder::new(self, "", &self.table.start, None, Vec::new()).finish(&self.table.start, None)
    }

    pub(super) fn construct_move(
        &'a self,
        index: usize,
        transition: &Transition,
    ) -> Result<Option<Construction>> {
        let (Effect::Go(to), Reach::Inside(domain)) =
            (&self.table.rows[transition.row].effect, transition.reach)
        else {
            return Ok(None);
        };
        // Fields come from the source's region or the domain's, whichever lies deeper.
        let region = self
            .states
            .region(self.source_of(transition))
            .max(domain.and_then(|domain| self.states.region(domain)));
        let mut from = self.states.variants(region);
        from.retain(|&variant| {
            transition
                .leaves
                .iter()
                .any(|&leaf| self.states.is_within(leaf, variant))
        });
        Builder::new(self, &index.to_string(), to, domain, from)
            .finish(to, domain)
            .map(Some)
    }

    /// Records what `history` remembers, as its owner is left.
    pub(super) fn remember(&self, history: usize) -> TokenStream {
        let (state, member, owner) = (
            private("state"),
            self.layout.member(history),
            self.layout.enum_name(Some(history)),
        );
        let arms = self.layout.memories(history).into_iter().map(|(active, fields, regions)| {
            let regions = regions.iter().map(|&region| self.layout.member(region));
            let members: Vec<&Ident> = fields.iter().filter_map(|field| field.ident.as_ref()).chain(regions).collect();
            let variables: Vec<Ident> = members.iter().copied().map(memory).collect();
            let bound: Vec<_> = members.iter().zip(&variables).map(|(member, variable)| pattern::field(member, quote!(ref #variable))).collect();
            let (pattern, name) = (self.layout.active(active, &bound), &self.states.nodes[active].name);
            quote!(#pattern => ::core::option::Option::Some(#owner::#name { #(#members: ::core::clone::Clone::clone(#variables)),* }),)
        });
        quote!(#state.#member = match *#state { #(#arms)* _ => ::core::option::Option::None };)
    }
}

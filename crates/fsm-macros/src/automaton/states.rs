//! The tree of states, and the flat enum of its leaves.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Field, Ident, Result};

use super::syntax::{State, States};
use super::unknown;

/// All states in the order of their declaration, so a superstate comes before those in it.
pub struct StateTree {
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub name: Ident,
    attrs: Vec<Attribute>,
    pub parent: Option<usize>,
    pub is_leaf: bool,
    pub is_final: bool,
    /// Marked `#[unreached]`: a run gets here only by starting here.
    pub unreached: bool,
    /// The fields of the superstates around it, then its own.
    pub fields: Vec<Field>,
}

impl Node {
    pub fn field_names(&self) -> impl Iterator<Item = &Ident> {
        self.fields.iter().filter_map(|field| field.ident.as_ref())
    }

    pub fn field(&self, name: &Ident) -> Option<&Field> {
        self.fields
            .iter()
            .find(|field| field.ident.as_ref() == Some(name))
    }
}

impl StateTree {
    pub fn new(states: &States) -> Result<Self> {
        let mut tree = Self { nodes: Vec::new() };
        states
            .outermost
            .iter()
            .try_for_each(|state| tree.add(state, None))?;
        Ok(tree)
    }

    fn add(&mut self, state: &State, parent: Option<usize>) -> Result<()> {
        let name = state.name.clone();
        if self.find(&name).is_ok() {
            return Err(Error::new(
                name.span(),
                format!("state `{name}` is declared twice"),
            ));
        }
        let is_leaf = state.children.is_empty();
        if state.is_final && (parent.is_some() || !is_leaf) {
            return Err(Error::new(
                name.span(),
                "a final state ends the whole run, so it stands outside all superstates and contains none",
            ));
        }
        let (marks, attrs): (Vec<Attribute>, Vec<Attribute>) = state
            .attrs
            .iter()
            .cloned()
            .partition(|attr| attr.path().is_ident("unreached"));
        let inherited = parent.map_or(&[][..], |parent| &self.nodes[parent].fields);
        let fields = [inherited, &state.fields].concat();
        let index = self.nodes.len();
        self.nodes.push(Node {
            name,
            attrs,
            parent,
            is_leaf,
            is_final: state.is_final,
            unreached: !marks.is_empty(),
            fields,
        });
        state
            .children
            .iter()
            .try_for_each(|child| self.add(child, Some(index)))
    }

    pub fn find(&self, name: &Ident) -> Result<usize> {
        let names = || self.nodes.iter().map(|node| &node.name);
        names()
            .position(|known| known == name)
            .ok_or_else(|| unknown("state", name, names()))
    }

    /// `state` and the superstates around it, from the inside out.
    pub fn outwards(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&index| self.nodes[index].parent)
    }

    /// The leaves in `outer`, which may be a leaf itself; for `None`, all leaves.
    pub fn leaves(&self, outer: Option<usize>) -> impl Iterator<Item = usize> {
        let within = move |state: usize| {
            outer.is_none_or(|outer| self.outwards(state).any(|index| index == outer))
        };
        (0..self.nodes.len()).filter(move |&state| self.nodes[state].is_leaf && within(state))
    }

    /// The leaf through which `state` is entered. A superstate's first state follows it directly.
    pub fn entrance(&self, state: usize) -> usize {
        (state..self.nodes.len())
            .find(|&index| self.nodes[index].is_leaf)
            .unwrap_or(state)
    }

    /// The states that a move from `leaf` to `target` leaves, and those that it enters, each in order.
    /// A superstate is kept if both lie strictly inside it. A run starts with a move from no leaf.
    pub fn path(&self, leaf: Option<usize>, target: usize) -> (Vec<usize>, Vec<usize>) {
        let around: Vec<usize> = leaf
            .into_iter()
            .flat_map(|leaf| self.outwards(leaf))
            .collect();
        let kept = self
            .outwards(target)
            .skip(1)
            .find(|outer| around.contains(outer));
        let below = |state: &usize| Some(*state) != kept;
        let mut entered: Vec<usize> = self
            .outwards(self.entrance(target))
            .take_while(below)
            .collect();
        entered.reverse();
        (around.into_iter().take_while(below).collect(), entered)
    }

    /// The enum, with a test for each superstate.
    pub fn declare(&self, states: &States) -> TokenStream {
        let States {
            attrs,
            vis,
            word,
            name,
            generics,
            ..
        } = states;
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let variants = self.leaves(None).map(|leaf| {
            let Node {
                attrs,
                name,
                fields,
                ..
            } = &self.nodes[leaf];
            if fields.is_empty() {
                quote!(#(#attrs)* #name)
            } else {
                quote!(#(#attrs)* #name { #(#fields),* })
            }
        });
        let tests = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| !node.is_leaf)
            .map(|(index, node)| {
                let method =
                    format_ident!("is_{}", snake_case(&node.name), span = node.name.span());
                let (summary, attrs) = (
                    format!(
                        " Whether this state lies in the superstate `{}`.",
                        node.name
                    ),
                    &node.attrs,
                );
                let leaves = self.leaves(Some(index)).map(|leaf| &self.nodes[leaf].name);
                quote! {
                    #[doc = #summary]
                    #[doc = ""]
                    #(#attrs)*
                    #[allow(dead_code)]
                    #vis const fn #method(&self) -> ::core::primitive::bool {
                        ::core::matches!(self, #(Self::#leaves { .. })|*)
                    }
                }
            });
        // With the user's span, rustc's advice to derive a trait points at the user's declaration.
        let item =
            quote_spanned!(word.span()=> #vis enum #name #generics #bounds { #(#variants),* });
        quote! {
            #(#attrs)*
            #item

            impl #parameters #name #arguments #bounds { #(#tests)* }
        }
    }
}

fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for letter in name.unraw().to_string().chars() {
        if letter.is_uppercase() && after_lower {
            snake.push('_');
        }
        after_lower = letter.is_lowercase() || letter.is_numeric();
        snake.extend(letter.to_lowercase());
    }
    snake
}

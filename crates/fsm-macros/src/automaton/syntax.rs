//! A declaration as it was written. Nothing is resolved here.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{
    Attribute, Block, Expr, Field, FieldValue, Generics, Ident, ItemEnum, ItemStruct, Pat, Type,
    Visibility,
};

pub struct Declaration {
    /// The path of `fsm_core`.
    pub core: TokenTree,
    pub machine: ItemStruct,
    pub states: States,
    pub events: Alphabet,
    pub outputs: Alphabet,
    pub rejection: Option<Type>,
    /// The word `table`.
    pub table: Ident,
    /// The `self` that the table's code sees. In `macro_rules!`, that depends on who wrote it.
    pub this: Ident,
    pub lines: Vec<Line>,
    pub removed: Removed,
}

/// What `#[cfg]` took out. The rest may hide a row or strand a state only for that reason.
#[derive(Default)]
pub struct Removed {
    pub events: bool,
    pub states_or_rows: bool,
}

pub struct States {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    /// The word `states`.
    pub word: Ident,
    pub name: Ident,
    pub generics: Generics,
    pub outermost: Vec<State>,
}

pub struct State {
    pub attrs: Vec<Attribute>,
    pub is_final: bool,
    pub name: Ident,
    pub fields: Vec<Field>,
    pub children: Vec<State>,
}

/// The events or the outputs: an enum that the macro declares, or a type that exists.
pub enum Alphabet {
    Declared(Box<ItemEnum>),
    Existing(Generics, Box<Type>),
}

pub enum Line {
    Start {
        word: Ident,
        actions: Vec<Action>,
        target: Target,
    },
    Hook {
        word: Ident,
        state: Box<Pat>,
        actions: Vec<Action>,
        labels: Labels,
    },
    Row(Box<Row>),
}

pub struct Row {
    pub labels: Labels,
    pub source: Pat,
    pub event: Pat,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
    pub next: Next,
}

#[derive(Clone)]
pub enum Action {
    Emit {
        output: Box<Expr>,
        condition: Option<Box<Expr>>,
    },
    Block(Block),
}

pub enum Next {
    Go(Target),
    Stay,
    Reject(Expr),
}

#[derive(Clone)]
pub struct Target {
    pub name: Ident,
    pub fields: Vec<FieldValue>,
}

/// The user's own words for a diagram, from `#[label(…)]`.
#[derive(Clone, Default)]
pub struct Labels {
    pub event: Option<String>,
    pub guard: Option<String>,
    pub action: Option<String>,
}

impl Alphabet {
    pub fn item(&self) -> Option<&ItemEnum> {
        match self {
            Self::Declared(item) => Some(item),
            Self::Existing(..) => None,
        }
    }

    /// The last name in the type's path, if it is a path.
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Self::Declared(item) => Some(&item.ident),
            Self::Existing(_, ty) => match &**ty {
                Type::Path(ty) => Some(super::pattern::last_name(&ty.path)),
                _ => None,
            },
        }
    }
}

impl Row {
    /// The part of the row that says when it fires, for errors.
    pub fn head(&self) -> TokenStream {
        let (source, event) = (&self.source, &self.event);
        quote!(#source #event)
    }
}

//! A declaration as it was written. Nothing is resolved here.

mod cfg;
mod delay;
pub mod in_state;
pub mod label;
pub mod mentions;
pub mod parse;
mod parse_lines;
pub mod pattern;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Expr, Field, FieldValue, Generics, Ident, ItemEnum, ItemStruct, Pat, Type,
    Visibility,
};

use in_state::StateTests;
use pattern::last_name;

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
    pub limits: Limits,
    pub tests: StateTests,
    /// Whether it needs more than one `match` on the state and the event.
    pub is_chart: bool,
    pub defers: bool,
    /// Whether `#[cfg]` took out events, for which a wildcard may stand.
    pub lacks_events: bool,
    /// Whether hidden rows and unreached states pass: the table asks for that, or `#[cfg]` took out
    /// states or rows, which may be the only reason for them.
    pub allows_unreachable: bool,
}

pub struct Limits {
    pub deferred: usize,
    pub raised: usize,
    pub chain: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            deferred: 4,
            raised: 16,
            chain: 10_000,
        }
    }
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
    pub kind: Kind,
    pub name: Ident,
    pub fields: Vec<Field>,
    pub children: Vec<State>,
    /// The type and the value of the sub-machine that it holds.
    pub machine: Option<(Type, Expr)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
    ShallowHistory,
    DeepHistory,
}

impl Kind {
    pub fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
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
        targets: Vec<Target>,
    },
    Default {
        state: Box<Pat>,
        actions: Vec<Action>,
        targets: Vec<Target>,
        labels: Labels,
    },
    Hook {
        word: Ident,
        state: Box<Pat>,
        actions: Vec<Action>,
        labels: Labels,
    },
    Timer {
        state: Box<Pat>,
        event: syn::Path,
        delay: Delay,
    },
    /// What an output of a sub-machine means.
    Output {
        holder: Ident,
        pattern: Box<Pat>,
        actions: Vec<Action>,
    },
    Row(Box<Row>),
}

pub struct Row {
    /// The part of the row that says when it fires, for errors.
    pub head: TokenStream,
    pub labels: Labels,
    pub source: Pat,
    /// An eventless row has none.
    pub triggers: Vec<Trigger>,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
    pub next: Next,
}

pub enum Trigger {
    Event(Pat),
    /// With the pattern that the same words are, if an event may be named `after` or `every`.
    Timer(Box<Delay>, Option<Pat>),
}

impl Trigger {
    pub fn delay(&self) -> Option<&Delay> {
        match self {
            Self::Timer(delay, _) => Some(delay),
            Self::Event(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Delay {
    /// `after` or `every`.
    pub word: Ident,
    pub repeats: bool,
    /// A `Duration`.
    pub value: Expr,
    pub label: String,
}

#[derive(Clone)]
pub struct Action {
    pub deed: Deed,
    pub condition: Option<Expr>,
}

#[derive(Clone)]
pub enum Deed {
    Emit(Expr),
    Raise(Expr),
    Block(Block),
}

impl Action {
    pub fn raised(&self) -> Option<&Expr> {
        match &self.deed {
            Deed::Raise(event) => Some(event),
            _ => None,
        }
    }

    /// The variant that the action raises, if the text shows it.
    pub fn raised_variant(&self) -> Option<&Ident> {
        let path = match self.raised()? {
            Expr::Call(call) => &*call.func,
            Expr::Struct(fields) => return Some(last_name(&fields.path)),
            other => other,
        };
        let Expr::Path(unit) = path else { return None };
        Some(last_name(&unit.path))
            .filter(|name| unit.path.segments.len() > 1 && pattern::is_capitalised(name))
    }
}

pub enum Next {
    Go(Vec<Target>, Scope),
    Stay,
    Reject(Expr),
    Defer,
    Pass(Expr),
}

/// Which states a row leaves, where its targets lie inside its source.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Plain,
    Reenter,
    Within,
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

    /// The type, with the parameters that it was declared with.
    pub fn written_type(&self) -> TokenStream {
        match self {
            Self::Declared(item) => {
                let (name, arguments) = (&item.ident, item.generics.split_for_impl().1);
                quote!(#name #arguments)
            }
            Self::Existing(_, ty) => ty.to_token_stream(),
        }
    }

    pub fn borrows(&self) -> bool {
        let generics = match self {
            Self::Declared(item) => &item.generics,
            Self::Existing(generics, _) => generics,
        };
        generics.lifetimes().next().is_some()
    }

    /// The last name in the type's path, if it is a path.
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Self::Declared(item) => Some(&item.ident),
            Self::Existing(_, ty) => match &**ty {
                Type::Path(ty) => Some(last_name(&ty.path)),
                _ => None,
            },
        }
    }
}

/// The code of all `actions`, to search in.
pub fn code(actions: &[Action]) -> TokenStream {
    let code = |Action { deed, condition }: &Action| match deed {
        Deed::Block(block) => quote!(#block; #condition;),
        Deed::Emit(value) | Deed::Raise(value) => quote!(#value; #condition;),
    };
    actions.iter().map(code).collect()
}

/// The patterns of a block's `let`s.
pub fn lets(block: &Block) -> impl Iterator<Item = &Pat> {
    block.stmts.iter().filter_map(|statement| match statement {
        syn::Stmt::Local(local) => Some(&local.pat),
        _ => None,
    })
}

//! The macros of `fsm-core` and `fsm-check`. Depend on those crates, which document them.

#![forbid(unsafe_code)]

mod automaton;
mod crate_path;
mod fragments;
mod pack;

use proc_macro::TokenStream;

/// Marks the events that `automaton!` declares for its timers, so that `Enumerate` leaves them out. A
/// helper attribute would not compile on an enum that lacks the derive.
const EXPIRY_ALIAS: &str = "__timer_expiry";

/// Whether `name` is among the tokens, at any depth.
fn contains(tokens: proc_macro2::TokenStream, name: &syn::Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(ident) => ident == *name,
        proc_macro2::TokenTree::Group(group) => contains(group.stream(), name),
        _ => false,
    })
}

fn expand<T: syn::parse::Parse>(
    input: TokenStream,
    generate: fn(T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input)
        .and_then(generate)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// The body of `fsm_core::automaton!`, which passes its own path first.
#[doc(hidden)]
#[proc_macro]
pub fn automaton(input: TokenStream) -> TokenStream {
    expand(input, automaton::expand)
}

/// Derives `fsm_check::Pack`. `#[pack(max = N)]` narrows an unsigned field, and
/// `#[pack(via = Type)]` packs a field through a `fsm_check::StandIn`.
///
/// Where `fsm-check` is reached only through another crate, put `#[pack(crate = other::fsm_check)]`
/// on the type. A renamed dependency needs nothing.
#[proc_macro_derive(Pack, attributes(pack))]
pub fn derive_pack(input: TokenStream) -> TokenStream {
    expand(input, pack::derive)
}

/// Derives `fsm_check::Enumerate`. `#[enumerate(max = N)]` gives an unsigned field the values from
/// 0 to `N`. `#[enumerate(crate = …)]` on the type is as for `Pack`.
#[proc_macro_derive(Enumerate, attributes(enumerate))]
pub fn derive_enumerate(input: TokenStream) -> TokenStream {
    expand(input, pack::derive_enumerate)
}

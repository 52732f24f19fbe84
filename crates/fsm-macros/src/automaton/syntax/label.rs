//! Turns code into the labels of a diagram.
//!
//! The compiler's own printing of tokens changes between versions, which would make users'
//! committed pictures stale, so the spacing is decided here.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{FieldPat, FieldValue, Pat, PatIdent};

use super::pattern;
use super::{Action, Deed};

/// Associated constants that mean nothing without their type.
const CONSTANTS: [&str; 6] = ["ALL", "DEFAULT", "EMPTY", "MAX", "MIN", "ZERO"];

/// An event's name, with the fields that the pattern tests and the variables that `rest` of the label uses.
pub fn event(event: &Pat, rest: &str) -> String {
    let name = pattern::head(event)
        .map(|path| pattern::last_name(&path).to_string())
        .unwrap_or_default();
    let is_used = |variable: &&PatIdent| {
        rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| variable.ident == word)
    };
    let matters =
        |part: &Pat| !pattern::is_free(part) || pattern::bindings(part).iter().any(is_used);
    let parts: Vec<String> = match event {
        _ if !matters(event) => return "any event".to_owned(),
        Pat::Ident(PatIdent {
            subpat: Some((_, inner)),
            ..
        }) => return events(pattern::alternatives(inner), rest),
        Pat::Struct(event) => event
            .fields
            .iter()
            .filter(|field| matters(&field.pat))
            .map(code)
            .collect(),
        Pat::TupleStruct(event) if event.elems.iter().any(matters) => {
            event.elems.iter().map(code).collect()
        }
        Pat::TupleStruct(_) => Vec::new(),
        _ => return code(event),
    };
    if parts.is_empty() {
        name
    } else {
        format!("{name}({})", parts.join(", "))
    }
}

pub fn events<'a>(all: impl IntoIterator<Item = &'a Pat>, rest: &str) -> String {
    all.into_iter()
        .map(|one| event(one, rest))
        .collect::<Vec<String>>()
        .join(" | ")
}

/// The fields that patterns test, as in `lamp: true`.
pub fn field_tests(fields: &[FieldPat]) -> String {
    let tested = fields.iter().filter(|field| !pattern::is_free(&field.pat));
    tested.map(code).collect::<Vec<String>>().join(", ")
}

pub fn actions(actions: &[Action]) -> Vec<String> {
    let label = |Action { deed, condition }: &Action| {
        let own = match deed {
            Deed::Emit(output) => code(output),
            Deed::Raise(event) => format!("raise {}", code(event)),
            Deed::Block(block) => {
                print(block.stmts.iter().map(ToTokens::to_token_stream).collect())
                    .trim_end_matches(';')
                    .to_owned()
            }
        };
        match condition {
            Some(condition) => format!("{own} if {}", code(condition)),
            None => own,
        }
    };
    actions.iter().map(label).collect()
}

/// The fields that a row sets, as in `count = count + 1`.
pub fn assignments(fields: &[FieldValue]) -> impl Iterator<Item = String> {
    let set = fields.iter().filter(|field| field.colon_token.is_some());
    set.map(|field| format!("{} = {}", code(&field.member), code(&field.expr)))
}

/// Code as rustfmt would space it, less `self.` and the enum before a variant.
pub fn code(code: &impl ToTokens) -> String {
    print(code.to_token_stream())
}

/// Splits tokens into words, operators and printed groups.
fn words(tokens: TokenStream) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut joint = false;
    for tree in tokens {
        let word = match &tree {
            TokenTree::Group(group) => match (group.delimiter(), print(group.stream())) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) => format!("{{ {inner} }}"),
                (Delimiter::None, inner) => inner,
            },
            _ => tree.to_string(),
        };
        match words.last_mut() {
            Some(last) if joint => last.push_str(&word),
            _ => words.push(word),
        }
        joint = matches!(tree, TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint);
    }
    words
}

fn print(tokens: TokenStream) -> String {
    let all = words(tokens);
    let capital = |word: &String| word.starts_with(char::is_uppercase);
    let mut rest = &all[..];
    let mut text = String::new();
    // Whether an operand ends the text, and whether the next word joins it without a space.
    let (mut operand, mut glued) = (false, true);
    loop {
        let word = match rest {
            [] => return text,
            [this, dot, tail @ ..] if this == "self" && dot == "." => {
                rest = tail;
                continue;
            }
            [owner, colons, name, ..]
                if capital(owner)
                    && colons == "::"
                    && capital(name)
                    && !CONSTANTS.contains(&name.as_str()) =>
            {
                rest = &rest[2..];
                continue;
            }
            [borrow, tail @ ..] if borrow == "ref" => {
                rest = tail;
                continue;
            }
            [word, tail @ ..] => {
                rest = tail;
                word.as_str()
            }
        };
        let tight = matches!(word, "." | "::" | ".." | "..=");
        let suffix = operand && (word.starts_with(['(', '[']) || matches!(word, "!" | "?"));
        let dropped = !operand && word == "*";
        if !(glued || suffix || (tight && operand) || matches!(word, "," | ";" | ":")) {
            text.push(' ');
        }
        // A dereference is left out: it tells the reader of a diagram nothing.
        text.push_str(if dropped { "" } else { word });
        let keyword = matches!(
            word,
            "if" | "else" | "match" | "let" | "in" | "as" | "mut" | "for" | "while"
        );
        glued = tight || (!operand && matches!(word, "!" | "-" | "*" | "&" | "&&"));
        operand = suffix
            || (!keyword
                && word.ends_with(|last: char| last.is_alphanumeric() || "_)]}\"'".contains(last)));
    }
}

//! Finds the name under which the user's crate knows `fsm-check`, as a derive has no `$crate`.

use proc_macro2::{Ident, Span};
use syn::{Path, parse_quote};

const PACKAGE: &str = "fsm_check";

/// The macro runs inside rustc, whose arguments hold `--extern NAME=…/libfsm_check-HASH.rlib`
/// however the dependency was renamed. Elsewhere, as in an editor, the name is the package's own.
pub fn fsm_check() -> Path {
    let arguments = std::env::args_os()
        .filter_map(|argument| argument.into_string().ok())
        .map(|argument| match argument.strip_prefix('@') {
            Some(file) => std::fs::read_to_string(file).unwrap_or_default(),
            None => argument,
        });
    let arguments: Vec<String> = arguments.collect();
    let name = extern_name(arguments.iter().flat_map(|text| text.lines()));
    let name = Ident::new_raw(name, Span::call_site());
    parse_quote!(::#name)
}

fn extern_name<'a>(arguments: impl Iterator<Item = &'a str>) -> &'a str {
    let names = arguments.filter_map(|argument| {
        let (name, file) = argument.trim_start_matches("--extern=").split_once('=')?;
        let name = name.rsplit(':').next()?;
        let library = std::path::Path::new(file)
            .file_stem()?
            .to_str()?
            .strip_prefix("lib")?;
        let is_name = !name.is_empty()
            && name
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_');
        (is_name && library.split('-').next() == Some(PACKAGE)).then_some(name)
    });
    names.min_by_key(|&name| name != PACKAGE).unwrap_or(PACKAGE)
}

#[test]
fn the_name_is_that_of_the_argument_that_holds_the_library() {
    let name = |line: &'static str| extern_name(line.split(' '));
    assert_eq!(
        name("--extern machines=/t/libfsm_core-1.rlib --extern prover=/t/libfsm_check-2.rmeta"),
        "prover"
    );
    assert_eq!(name("--extern=priv:prover=/t/libfsm_check.rlib"), "prover");
    assert_eq!(
        name("old=/t/libfsm_check-1.rlib fsm_check=/t/libfsm_check-2.rlib"),
        "fsm_check"
    );
    assert_eq!(
        name("--edition=2024 other=/t/libfsm_checker-1.rlib"),
        "fsm_check"
    );
}

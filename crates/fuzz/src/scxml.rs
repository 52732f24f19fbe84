use crate::{accepted, with_text};

/// A chart that imports gives a module of Rust's tokens, and every message has a line of the text.
pub fn scxml(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let lines = 1..=text.split('\n').count();
        let imported =
            fsm_scxml::import(text).inspect_err(|error| assert!(lines.contains(&error.line())));
        accepted(imported).is_some_and(|module| {
            assert!(
                module
                    .notes()
                    .iter()
                    .all(|note| lines.contains(&note.line()))
            );
            let tokens: proc_macro2::TokenStream = module.code().parse().unwrap();
            // Text that had escaped from a comment or a string would add items, or swallow some.
            let words: Vec<_> = tokens.into_iter().map(|token| token.to_string()).collect();
            assert_eq!(words.iter().filter(|word| *word == "fn").count(), 1);
            true
        })
    })
}

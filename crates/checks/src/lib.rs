//! Runs the Rust examples of the manual as doctests, holds the public API to its listing, and finds
//! rings of imports.

#[cfg(test)]
mod layers;
#[cfg(test)]
mod tools;

macro_rules! pages {
    ($($name:ident $path:literal)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*

        #[test]
        fn no_page_with_rust_in_it_is_left_out() {
            // Each chapter of the tutorial is one program, and a test of its crate holds it to that.
            let known = ["docs/tutorial.md", "docs/tutorial-systems.md", $($path),*];
            let list = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            for page in list("../../docs").chain(list("../../crates").map(|folder| folder.join("README.md"))) {
                let has_rust = std::fs::read_to_string(&page).is_ok_and(|text| text.contains("```rust"));
                assert!(!has_rust || known.iter().any(|known| page.ends_with(known)), "{page:?}");
            }
        }
    };
}

pages! {
    automata "docs/automata.md"
    bulls_cows "docs/bulls-cows.md"
    checker "docs/checker.md"
    diagrams "docs/diagrams.md"
    duels "docs/duels.md"
    hunting "docs/hunting.md"
    optimal "docs/optimal.md"
    optimal_words "docs/optimal-words.md"
    probabilities "docs/probabilities.md"
    relay_panel "docs/relay-panel.md"
    relay_proofs "docs/relay-proofs.md"
    replay "docs/replay.md"
    running "docs/running.md"
    schematics "docs/schematics.md"
    scxml "docs/scxml.md"
    statecharts "docs/statecharts.md"
    systems "docs/systems.md"
    systems_pictures "docs/systems-pictures.md"
    systems_running "docs/systems-running.md"
    temporal "docs/temporal.md"
    word_lists "docs/word-lists.md"
    readme "README.md"
    readme_of_bulls_cows "crates/bulls-cows/README.md"
    readme_of_fsm_check "crates/fsm-check/README.md"
    readme_of_fsm_core "crates/fsm-core/README.md"
    readme_of_fsm_draw "crates/fsm-draw/README.md"
    readme_of_fsm_run "crates/fsm-run/README.md"
    readme_of_fsm_scxml "crates/fsm-scxml/README.md"
    readme_of_fsm_system "crates/fsm-system/README.md"
    readme_of_prisoners "crates/prisoners/README.md"
    readme_of_relay_sim "crates/relay-sim/README.md"
}

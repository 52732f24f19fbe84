//! The listing of the public API, from rustdoc's JSON. That format changes with the toolchain, so
//! plain `cargo test` leaves this out.

use std::path::Path;
use std::process::Command;

const LIBRARIES: [&str; 9] = [
    "fsm-core",
    "fsm-draw",
    "fsm-check",
    "fsm-run",
    "fsm-system",
    "fsm-scxml",
    "prisoners",
    "relay-sim",
    "bulls-cows",
];

/// Traits that the compiler gives by itself, and that no user relies on.
const NOISE: [&str; 6] = [
    "core::marker::Freeze for",
    "core::marker::StructuralPartialEq for",
    "core::marker::Unpin for",
    "core::marker::UnsafeUnpin for",
    "RefUnwindSafe for",
    "::UnwindSafe for",
];

/// One line for each item. An `impl` of a trait stands for its functions.
fn listing(json: &Path, library: &str) -> String {
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()
        .unwrap();
    let (mut text, mut trait_impl) = (String::new(), None);
    for item in api.items() {
        let line = item.to_string();
        if line.starts_with("impl") {
            trait_impl = line.contains(" for ").then(|| item.id());
        }
        let implied =
            trait_impl.is_some() && item.parent_id() == trait_impl && line.starts_with("pub fn");
        if !implied && !NOISE.iter().any(|noise| line.contains(noise)) {
            text += &without_foreign_modules(&line, library);
            text.push('\n');
        }
    }
    text
}

/// rustdoc names an item of another of our crates by the private module that defines it, which is
/// free to change.
fn without_foreign_modules(line: &str, library: &str) -> String {
    let in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':');
    let shortened = line.split_inclusive(|c| !in_path(c)).map(|piece| {
        let mut segments: Vec<&str> = piece.split("::").collect();
        let root = segments[0];
        // A bound on an associated type is listed with no space before it: `Statefsm_check::Pack`.
        let is_ours = |name: &&str| root.ends_with(&name.replace('-', "_"));
        if !root.ends_with(library) && LIBRARIES.iter().any(is_ours) {
            while segments.len() > 2 && segments[1].starts_with(char::is_lowercase) {
                segments.remove(1);
            }
        }
        segments.join("::")
    });
    shortened.collect()
}

#[test]
#[ignore = "needs the toolchain that CI pins"]
fn the_public_api_is_as_listed() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let documented = Command::new(env!("CARGO"))
        .args([
            "doc",
            "--quiet",
            "--workspace",
            "--lib",
            "--all-features",
            "--no-deps",
        ])
        .env("RUSTDOC", here.join("rustdoc-json"))
        .env_remove("RUSTDOCFLAGS")
        .current_dir("../..")
        .status();
    assert!(documented.unwrap().success());

    // This test is TARGET/debug/deps/NAME.
    let test = std::env::current_exe().unwrap();
    let docs = test.ancestors().nth(3).unwrap().join("doc");
    let mut changes = Vec::new();
    for library in LIBRARIES {
        let name = library.replace('-', "_");
        let now = listing(&docs.join(format!("{name}.json")), &name);
        let path = here.join(format!("api/{library}.txt"));
        if std::env::var_os("UPDATE_API").is_some() {
            std::fs::write(&path, &now).unwrap();
        }
        let listed = std::fs::read_to_string(&path).unwrap();
        changes.extend(missing(&listed, &now).map(|line| format!("gone: {line}")));
        changes.extend(missing(&now, &listed).map(|line| format!("new:  {line}")));
    }
    assert!(
        changes.is_empty(),
        "{}\nWhat is gone breaks users. To list what is new, run this test with UPDATE_API=1.",
        changes.join("\n")
    );
}

fn missing<'a>(lines: &'a str, from: &'a str) -> impl Iterator<Item = &'a str> {
    lines
        .lines()
        .filter(|line| !from.lines().any(|other| other == *line))
}

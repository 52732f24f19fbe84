//! No folder of a crate imports itself by way of another module.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each module at the top of a crate, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The words and signs of the code in `text`, without its comments and its module of tests.
fn tokens(text: &str) -> Vec<&str> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.split("//").next().unwrap().trim();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(token);
            rest = after.trim_start();
        }
    }
    tokens
}

/// The first segment of each path in the tree that `tokens` start with: `a` and `c` for `{a::b, c}`.
fn heads<'t>(tokens: &[&'t str]) -> Vec<&'t str> {
    let (mut heads, mut depth) = (vec![tokens[0]], 0);
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (depth, pair[0]) {
            (0, _) => break,
            (1, "{" | ",") => heads.push(pair[1]),
            _ => {}
        }
    }
    heads
}

/// The names that a file takes from the crate's root, which is `depth` modules above it.
fn names_from_root(text: &str, depth: usize) -> Vec<&str> {
    let tokens = tokens(text);
    let prefixes = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    let tails = (0..tokens.len()).flat_map(|at| {
        let tail = &tokens[at..];
        prefixes
            .iter()
            .filter_map(|prefix| tail.strip_prefix(&prefix[..]))
    });
    tails.flat_map(heads).collect()
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    if path
        .file_stem()
        .is_some_and(|stem| stem.to_string_lossy().starts_with("test"))
    {
        Vec::new()
    } else if let Ok(entries) = fs::read_dir(path) {
        entries
            .flat_map(|entry| source_files(&entry.unwrap().path()))
            .collect()
    } else {
        Vec::from_iter(
            path.extension()
                .is_some_and(|e| e == "rs")
                .then(|| path.into()),
        )
    }
}

fn imports(src: &Path) -> Imports {
    // A name that the root re-exports counts as the module that it comes from.
    let root = fs::read_to_string(src.join("lib.rs")).unwrap_or_default();
    let root = tokens(&root);
    let mut homes = BTreeMap::new();
    for statement in root.split(|&token| token == ";") {
        if let Some(at) = statement.iter().position(|&token| token == "use") {
            let mut path = statement[at + 1..]
                .iter()
                .filter(|&&token| !["crate", "self", ":", "{"].contains(&token));
            let home = *path.next().unwrap();
            homes.extend(path.map(|&name| (name, home)));
        }
    }
    let mut imports = Imports::new();
    for file in source_files(src) {
        let path = file.strip_prefix(src).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_string_lossy().into_owned();
        let depth = path.iter().filter(|&part| part != "mod").count();
        let text = fs::read_to_string(&file).unwrap();
        let named = names_from_root(&text, depth).into_iter().map(|name| {
            let is_module = src.join(name).is_dir() || src.join(format!("{name}.rs")).is_file();
            homes
                .get(name)
                .filter(|_| !is_module)
                .map_or(name, |home| home)
                .to_owned()
        });
        let others: Vec<String> = named.filter(|name| *name != module).collect();
        imports.entry(module).or_default().extend(others);
    }
    imports
}

/// A shortest chain of imports from `start` back to itself.
fn ring<'a>(imports: &'a Imports, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut chains, mut seen) = (vec![vec![start]], BTreeSet::new());
    for at in 0.. {
        let chain = chains.get(at)?.clone();
        for next in imports.get(chain[chain.len() - 1]).into_iter().flatten() {
            if next == start {
                return Some(chain);
            } else if seen.insert(next) {
                chains.push([&chain[..], &[next]].concat());
            }
        }
    }
    None
}

fn rings(src: &Path) -> Vec<String> {
    let imports = imports(src);
    let folders = imports.keys().filter(|module| src.join(module).is_dir());
    folders
        .filter_map(|folder| Some(ring(&imports, folder)?.join(" -> ")))
        .collect()
}

#[test]
fn no_crate_has_a_ring_of_imports() {
    let mut found = Vec::new();
    for entry in fs::read_dir("..").unwrap() {
        let src = entry.unwrap().path().join("src");
        found.extend(
            rings(&src)
                .iter()
                .map(|ring| format!("{}: {ring}", src.display())),
        );
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_ring_is_found_behind_a_re_export_and_behind_super() {
    let src = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = src.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    write("lib.rs", "pub use facade::{Checker, Limit};");
    write("facade.rs", "use super::search::run;");
    write(
        "search/mod.rs",
        "use crate::{graph::{Checker, Edge}, Other}; // crate::facade",
    );
    assert!(rings(src.path()).is_empty());
    write("graph/edges.rs", "fn f(checker: &crate::Checker) {}");
    assert_eq!(
        rings(src.path()),
        ["graph -> facade -> search", "search -> graph -> facade"]
    );
}

//! Writes the generated tables as Rust. `FSM_TABLES` says how many there are, and half as many
//! statecharts come with them.

#![allow(
    clippy::print_stdout,
    reason = "this is how a build script talks to cargo"
)]
#![allow(dead_code, reason = "the tests use the other half of the generator")]

#[path = "generate/mod.rs"]
mod generate;

use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-env-changed=FSM_TABLES");
    println!("cargo::rerun-if-changed=generate");
    let count =
        env::var("FSM_TABLES").map_or(30, |count| count.parse().expect("FSM_TABLES is a number"));
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let write = |file: &str, count: u64, source: fn(u64) -> String| {
        let modules: String = (0..count)
            .map(|seed| format!("mod seed{seed} {{\n{}}}\n", source(seed)))
            .collect();
        let list: String = (0..count)
            .map(|seed| format!("seed{seed}::run, "))
            .collect();
        let text = format!("{modules}pub const ALL: &[Run] = &[{list}];\n");
        fs::write(Path::new(&folder).join(file), text).expect("OUT_DIR can be written");
    };
    write("charts.rs", count / 2, |seed| {
        generate::chart::Chart::new(seed).source()
    });
    write("tables.rs", count, |seed| {
        generate::table::Table::new(seed).source()
    });
}

//! Compiles many charts into one program, without optimisation, and plays scripts on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::through;

/// The script that makes a declared chart print its SCXML, on one line.
pub const EXPORT: &str = "!export";

pub enum Source {
    /// It has `Chart`, `Event::from_name` and `active`, as an imported one has.
    Declared(String),
    Imported(String),
}

pub struct Program(PathBuf);

/// So that cargo finds nothing to do when a test is run again.
fn write_if_changed(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::write(path, text).unwrap();
    }
}

fn player(number: usize, source: &Source) -> String {
    let (first, hear) = match source {
        Source::Declared(_) => (
            format!(
                r#"if script == {EXPORT:?} {{
                    return fsm_scxml::export(&fsm_core::view::View::chart(&Chart)).unwrap().replace('\n', "\t");
                }}"#
            ),
            r#"output => Heard::Label(format!("{output:?}"))"#.to_owned(),
        ),
        Source::Imported(code) => {
            let arms = [
                (
                    "Log { label: &",
                    "Output::Log { label, .. } => Heard::Label(label.into()),",
                ),
                (
                    "Send(Event),",
                    "Output::Send(event) => Heard::Event(event, Default::default(), None),",
                ),
                (
                    "SendLater { event: Event,",
                    "Output::SendLater { event, delay, id } => Heard::Event(event, delay, id),",
                ),
                ("Cancel(&", "Output::Cancel(id) => Heard::Cancel(id),"),
                (
                    "SendTo { event: &",
                    "Output::SendTo { event, .. } => Heard::Label(event.into()),",
                ),
            ];
            let arms: String = arms
                .iter()
                .filter(|arm| code.contains(arm.0))
                .map(|arm| arm.1)
                .collect();
            let none = "() => Heard::Label(String::new())";
            (
                String::new(),
                if arms.is_empty() {
                    none.to_owned()
                } else {
                    arms
                },
            )
        }
    };
    format!(
        "|script| {{
            use chart_{number}::*;
            {first}
            player::play(Chart, script, Event::from_name, active, |output| match output {{ {hear} }})
        }},\n"
    )
}

impl Program {
    /// The charts must compile with no warning.
    pub fn build(name: &str, charts: &[Source]) -> Self {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scxml");
        let folder = root.join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        let path = |name: &str| format!("{name} = {{ path = {:?}", crates.join(name));
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n\
             [profile.dev]\nopt-level = 0\ndebug = false\nincremental = false\n\
             [dependencies]\n{} }}\n{} }}\n{}, default-features = false }}\n",
            path("fsm-core"),
            path("fsm-scxml"),
            path("fsm-run"),
        );
        write_if_changed(&folder.join("Cargo.toml"), &manifest);
        fs::copy(crates.join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let (mut modules, mut players) = (String::new(), String::new());
        for (number, source) in charts.iter().enumerate() {
            let (Source::Declared(code) | Source::Imported(code)) = source;
            write_if_changed(&folder.join(format!("src/chart_{number}.rs")), code);
            modules += &format!("pub mod chart_{number};\n");
            players += &player(number, source);
        }
        let main = format!(
            "#![deny(warnings)]\n#![allow(mixed_script_confusables)]\nmod player;\nuse player::Heard;\n{modules}\
             fn main() {{\nplayer::serve(&[{players}]);\n}}\n"
        );
        write_if_changed(&folder.join("src/main.rs"), &main);
        write_if_changed(&folder.join("src/player.rs"), include_str!("player.rs"));
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--quiet", "--offline", "--target-dir"])
            .arg(root.join("target"));
        through(cargo.current_dir(&folder), "");
        Self(root.join("target/debug").join(name))
    }

    /// Plays each script on the chart with its number.
    pub fn play<'s>(&self, scripts: impl IntoIterator<Item = (usize, &'s str)>) -> Vec<String> {
        let lines = scripts
            .into_iter()
            .map(|(number, script)| format!("{number} {script}\n"));
        through(&mut Command::new(&self.0), &lines.collect::<String>())
    }
}

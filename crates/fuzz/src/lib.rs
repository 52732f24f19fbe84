//! One check for each parser: any bytes give a value or an error, and a value can be used.
//!
//! Each function returns whether its input was accepted, and panics on a fault.

mod bulls;
mod formula;
mod journal;
mod plan;
mod relay;
mod scxml;

pub use bulls::{clue, strategy, words};
pub use formula::formula;
pub use journal::journal;
pub use plan::plan;
pub use relay::{expression, netlist, script};
pub use scxml::scxml;

/// The program for one check. Built without `cargo fuzz`, it checks the files that its arguments name.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            $crate::$check(bytes);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for path in std::env::args().skip(1) {
                println!(
                    "{path}: accepted = {}",
                    $crate::$check(&std::fs::read(&path)?)
                );
            }
            Ok(())
        }
    };
}

/// Decodes the bytes as the command line decodes a file, and hands the text to `check`.
fn with_text(bytes: &[u8], check: impl FnOnce(&str) -> bool) -> bool {
    fsm_core::text::decode(bytes).is_ok_and(|text| check(&text))
}

/// The value, if there is one. An error must be able to say something.
fn accepted<T>(result: Result<T, impl std::error::Error>) -> Option<T> {
    result
        .inspect_err(|error| assert!(!error.to_string().is_empty()))
        .ok()
}

#[cfg(test)]
mod tests {
    /// A case whose name starts with `ok` must be accepted, and any other refused.
    #[test]
    fn every_kept_case_is_accepted_or_refused_as_its_name_says() {
        let checks = [
            ("netlist", super::netlist as fn(&[u8]) -> bool),
            ("script", super::script),
            ("expression", super::expression),
            ("clue", super::clue),
            ("strategy", super::strategy),
            ("words", super::words),
            ("journal", super::journal),
            ("plan", super::plan),
            ("scxml", super::scxml),
            ("formula", super::formula),
        ];
        for (target, check) in checks {
            let mut seen = [false; 2];
            for case in std::fs::read_dir(format!("cases/{target}")).unwrap() {
                let case = case.unwrap();
                let ok = case.file_name().to_string_lossy().starts_with("ok");
                assert_eq!(check(&std::fs::read(case.path()).unwrap()), ok, "{case:?}");
                seen[usize::from(ok)] = true;
            }
            assert_eq!(seen, [true; 2], "{target} needs cases of both kinds");
        }
    }
}

//! The flags that every command takes, and the printing of a report.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::OnceLock;

use clap::Args;
use serde::Serialize;

use crate::failure::Failure;
use crate::files;
use crate::terminal::{self, Screen};

#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalFlags {
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// Seed for all that is random [default: picked, and reported]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Debug)]
pub struct Context {
    json: bool,
    seed: OnceLock<u64>,
}

impl Context {
    /// Applies the flags. The libraries run on rayon's current pool, so `--threads` sizes that.
    pub fn new(flags: GlobalFlags) -> Result<Self, Failure> {
        if let Some(threads) = flags.threads {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads.into())
                .use_current_thread()
                .build_global()
                .map_err(|error| {
                    Failure::limit(format_args!("cannot start {threads} threads: {error}"))
                })?;
        }
        if flags.json {
            terminal::keep_stdout();
        }
        Ok(Self {
            json: flags.json,
            seed: flags.seed.map_or_else(OnceLock::new, OnceLock::from),
        })
    }

    pub fn json(&self) -> bool {
        self.json
    }

    /// The seed, which the command must report. One that is picked is short enough to retype.
    pub fn seed(&self) -> u64 {
        *self
            .seed
            .get_or_init(|| RandomState::new().hash_one(()) % 1_000_000_000)
    }

    /// Prints the report: with `--json` what `json` gives, which is streamed, and else `text`.
    pub fn report<T: Serialize>(
        &self,
        json: impl FnOnce() -> T,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let mut out = self.screen();
        if self.json {
            serde_json::to_writer(&mut out, &json()).map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            text(&mut out)?;
        }
        Ok(out.flush()?)
    }

    fn screen(&self) -> Screen<'static> {
        Screen::new(BufWriter::new(terminal::report_stream()))
    }

    /// Prints a document such as a picture or a netlist; with `--json`, as the value of `key`.
    pub fn document(&self, key: &str, text: &str) -> Result<(), Failure> {
        if self.json {
            return self.report(|| serde_json::json!({ key: text }), |_| Ok(()));
        }
        // As a file, it keeps every byte unless it goes to a terminal.
        files::write(Path::new("-"), |out| out.write_all(text.as_bytes()))
    }
}

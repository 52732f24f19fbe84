//! The command line of fsm-lab: arguments and printing, and no logic of its own.

#![forbid(unsafe_code)]

mod bluff;
mod bulls;
mod chart;
mod context;
mod failure;
mod files;
mod page;
mod prisoners;
mod relay;
mod section;
mod stop;
mod terminal;
mod tour;

use std::env;
use std::io::Write;
use std::process::{self, ExitCode};

use clap::builder::Styles;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::context::{Context, GlobalFlags};
use crate::failure::{Exit, Outcome};

/// Write the automaton once: run it, draw it, prove it, measure it.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 done; 1 a property or expectation fails, or replies contradict each \
                  other; 2 bad input; 3 a limit was reached."
)]
struct Cli {
    #[command(flatten)]
    flags: GlobalFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run all three systems and print the figures of the articles behind them
    Tour(tour::Args),
    /// Turn statecharts from other tools into Rust
    #[command(subcommand)]
    Chart(chart::Command),
    /// The prisoners and the light bulb
    #[command(subcommand)]
    Prisoners(prisoners::Command),
    /// Simulate, verify and export relay circuits
    #[command(subcommand)]
    Relay(relay::Command),
    /// The relay machine that bluffs
    #[command(subcommand)]
    Bluff(bluff::Command),
    /// Break codes in Bulls and Cows, Mastermind and Wordle
    #[command(subcommand)]
    Bulls(bulls::Command),
    /// Print a script that makes a shell complete these commands
    Completions { shell: Shell },
}

fn completions(shell: Shell, context: &Context) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fsm-lab", &mut script);
    // For bash, clap_complete spells the hyphen of our name in two ways, and then no case matches.
    let script = String::from_utf8_lossy(&script).replace("fsm__subcmd__lab", "fsm__lab");
    context.document("script", &script)?;
    Ok(Exit::Done)
}

fn run(cli: Cli) -> Outcome {
    let context = Context::new(cli.flags)?;
    match cli.command {
        Command::Tour(args) => tour::run(&args, &context),
        Command::Chart(command) => chart::run(command, &context),
        Command::Prisoners(command) => prisoners::run(command, &context),
        Command::Relay(command) => relay::run(command, &context),
        Command::Bluff(command) => bluff::run(command, &context),
        Command::Bulls(command) => bulls::run(command, &context),
        Command::Completions { shell } => completions(shell, &context),
    }
}

/// Prints the help or the mistake in the arguments, and exits.
fn refuse(mut error: clap::Error) -> ! {
    // Clap quotes arguments amid its own styles. Without those, every escape is the user's.
    let has_controls = env::args_os().any(|word| word.to_string_lossy().contains(char::is_control));
    if has_controls && let Err(plain) = Cli::command().styles(Styles::plain()).try_get_matches() {
        error = plain;
    }
    let mut message = error.render().ansi().to_string();
    if !has_controls {
        message = terminal::trust(&message);
    }
    // The exit code says enough if these cannot be written.
    if !error.use_stderr() {
        let _ = write!(terminal::stdout(), "{message}");
    } else {
        let _ = write!(terminal::stderr(), "{message}");
        if env::args_os().any(|word| word == "--json") {
            let message = terminal::plain(&message);
            failure::print_json(message.trim_start_matches("error: ").trim_end());
        }
    }
    process::exit(error.exit_code())
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| refuse(error));
    let json = cli.flags.json;
    run(cli)
        .unwrap_or_else(|failure| failure.report(json))
        .into()
}

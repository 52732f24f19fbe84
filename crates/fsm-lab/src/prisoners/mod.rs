//! `fsm-lab prisoners`.

mod compare;
mod diagram;
mod expect;
mod protocol;
mod run;
mod simulate;
mod tour;
mod tune;
mod verify;
mod warden;

pub use self::tour::{PRISONERS as ARTICLE_PRISONERS, tour};
use crate::context::Context;
use crate::failure::{Failure, Outcome};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run the prison once; exits 1 if it ends in execution
    Run(run::Run),
    /// Prove that a protocol is safe and ends, or find a warden who defeats it
    Verify(verify::Verify),
    /// Compute the exact figures of the days that a uniform warden takes
    Expect(expect::Expect),
    /// Run the prison many times, on all threads
    Simulate(simulate::Simulate),
    /// Set the protocols side by side
    Compare(compare::Compare),
    /// Print the plan of a staged protocol, to edit and pass to --plan
    Plan(tune::Plan),
    /// Search for better quotas, rounds and stage lengths
    Tune(tune::Tune),
    /// Draw a prisoner's automaton
    Diagram(diagram::Draw),
}

pub fn run(command: Command, context: &Context) -> Outcome {
    match command {
        Command::Run(run) => run.run(context),
        Command::Verify(verify) => verify.run(context),
        Command::Expect(expect) => expect.run(context),
        Command::Simulate(simulate) => simulate.run(context),
        Command::Compare(compare) => compare.run(context),
        Command::Plan(plan) => plan.run(context),
        Command::Tune(tune) => tune.run(context),
        Command::Diagram(draw) => draw.run(context),
    }
}

impl From<prisoners::Error> for Failure {
    fn from(error: prisoners::Error) -> Self {
        if error.is_limit() {
            Self::limit(error)
        } else {
            Self::bad_input(error)
        }
    }
}

/// The end of a sentence about a run without a declaration.
fn why_unfinished(run: prisoners::Run) -> &'static str {
    match run.outcome() {
        prisoners::Outcome::ScheduleEnded => ", when the schedule ended",
        prisoners::Outcome::TimeLimit => ", when the time limit passed",
        prisoners::Outcome::Cancelled => ", when it was interrupted",
        _ => "; see --max-days",
    }
}

//! Foul play: `bluff audit` and `bluff timing`.

use std::io::{self, Write};
use std::time::Duration;

use fsm_core::StopReason;
use itertools::Itertools;
use relay_sim::bluff::{Audit, AuditReport, Machine};

use super::{Wiring, json};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::HtmlFlag;
use crate::stop::{self, StopFlags};
use crate::terminal::{BAD, DIM, GOOD, HEADING, Progress, Table, WARN, busy, wrap};

#[derive(Debug, clap::Args)]
pub struct AuditArgs {
    #[command(flatten)]
    wiring: Wiring,
    /// The most presses and releases in a round, from 7 to 40
    #[arg(long, value_name = "N", default_value_t = 12)]
    max_moves: usize,
    /// Give up at this many positions
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_states: usize,
    #[command(flatten)]
    stop: StopFlags,
    /// Print the script that shows each hole
    #[arg(long)]
    scripts: bool,
    #[command(flatten)]
    html: HtmlFlag,
}

pub fn run(args: &AuditArgs, context: &Context) -> Outcome {
    let machine = args.wiring.machine()?;
    args.html.check()?;
    let progress = Progress::start();
    let report = Audit::new(&machine)
        .max_moves(args.max_moves)
        .max_states(args.max_states)
        .time_limit(args.stop.limit())
        .cancel_on(stop::interrupted())
        .on_progress(|now| progress.show(format_args!("{} positions", now.states())))
        .run()?;
    drop(progress);
    match report.exploits() {
        [] => args.html.skip("hole"),
        found => args.html.write(|| super::page::holes(&machine, found))?,
    }
    context.report(
        || json::audit(&machine, &report, args.max_moves),
        |out| print(out, &machine, &report, args),
    )?;
    Ok(match report.exploits() {
        [] if report.is_complete() => Exit::Done,
        [] => Exit::Limit,
        _ => Exit::Fails,
    })
}

fn print(
    out: &mut dyn Write,
    machine: &Machine,
    report: &AuditReport,
    args: &AuditArgs,
) -> io::Result<()> {
    let (value, holes) = (report.value(), report.exploits().len());
    for (number, exploit) in (1..).zip(report.exploits()) {
        let gain = exploit.gain();
        writeln!(
            out,
            "{BAD}Hole {number}{BAD:#}: the machine gains {HEADING}{gain}{HEADING:#} a round, not {value}"
        )?;
        writeln!(out, "{}", wrap(exploit.description(), "  "))?;
        if args.scripts {
            for line in exploit.script().to_text(machine.circuit()).lines() {
                writeln!(out, "      {line}")?;
            }
        }
        writeln!(out)?;
    }
    if let Some(reason) = report.stop_reason() {
        let cause = match reason {
            StopReason::StateLimit => {
                "the search reached its limit of positions; raise --max-states"
            }
            StopReason::TimeLimit => "the search ran out of time; raise --time-limit",
            _ => "the search was cancelled",
        };
        writeln!(out, "{WARN}Not finished{WARN:#}: {cause}.")?;
    } else if holes == 0 {
        writeln!(
            out,
            "{GOOD}No holes{GOOD:#}: no way of playing holds the machine under {value} a round."
        )?;
    } else if !args.scripts {
        writeln!(
            out,
            "Add --scripts to see each hole as a script. fsm-lab relay run takes it, with the\n\
             netlist that fsm-lab bluff circuit prints."
        )?;
    }
    let scope = format!(
        "Searched {} positions: one round of up to {} presses and releases, {} ms apart, by a human \
         who reacts in {} ms. For a hand that steers the draw, see fsm-lab bluff timing.",
        report.states(),
        args.max_moves,
        Audit::PAUSES.iter().map(Duration::as_millis).format(", "),
        Audit::REACTION.as_millis()
    );
    writeln!(out, "{DIM}{}{DIM:#}", wrap(&scope, ""))
}

#[derive(Debug, clap::Args)]
pub struct TimingArgs {
    #[command(flatten)]
    wiring: Wiring,
    /// The standard deviations of the hand's error, in milliseconds
    #[arg(long, value_name = "MS,…", value_delimiter = ',', default_value = "1,2,5,10,20,50,100,200,500",
          value_parser = parse_milliseconds)]
    accuracy: Vec<Duration>,
}

fn parse_milliseconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim().trim_end_matches("ms").parse::<f64>().ok();
    number
        .and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok())
        .ok_or("expected a number of milliseconds, such as 20")
}

pub fn timing(args: &TimingArgs, context: &Context) -> Outcome {
    let machine = args.wiring.machine()?;
    let value = machine.solve()?.value();
    let hands = busy("trying every hold", || machine.hand_timing(&args.accuracy))?;
    context.report(
        || json::timing(value, &hands),
        |out| {
            let mut table = Table::new(&[">accuracy", ">best aim", ">machine gains", "chance of red", "chance of foil"]);
            let milliseconds = |time: Duration| format!("{} ms", time.as_micros() as f64 / 1000.0);
            let range = |(least, most): (f64, f64)| format!("{:.3} to {most:.3}", least.max(0.0));
            for hand in &hands {
                table.row(&[
                    &milliseconds(hand.accuracy()),
                    &milliseconds(hand.aim()),
                    &format!("{:.3}", hand.gain()).replace("-0.000", "0.000"),
                    &range(hand.red_chance()),
                    &range(hand.foil_chance()),
                ]);
            }
            write!(out, "{table}")?;
            let method = format!(
                "Against a hand that cannot time Choose, the game is worth {value} a round. This human \
                 knows where the disc and the mains stand, aims at the hold that suits him best, and \
                 misses it by a normal error."
            );
            writeln!(out, "{DIM}{}{DIM:#}", wrap(&method, ""))
        },
    )?;
    Ok(Exit::Done)
}

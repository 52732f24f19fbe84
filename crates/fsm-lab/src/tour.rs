//! `fsm-lab tour`: one stop at each system.

use ::prisoners::{AnyPrison, ProtocolName};
use bulls_cows::game::{Assistant, Challenge};
use bulls_cows::{Board, Candidates};
use fsm_draw::page::{Page, Scene};
use itertools::Itertools;
use relay_sim::bluff::Machine;
use serde::Serialize;
use serde_json::Value;

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::page::{HtmlFlag, refusal};
use crate::section::Section;
use crate::terminal::{DIM, HEADING, plain};
use crate::{bluff, bulls, prisoners};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    html: HtmlFlag,
}

#[derive(Serialize)]
struct Report<'a> {
    seed: u64,
    prisoners: &'a Value,
    bluff: &'a Value,
    bulls: &'a Value,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    args.html.check()?;
    let seed = context.seed();
    let stops = [prisoners::tour(seed)?, bluff::tour(seed)?, bulls::tour()?];
    args.html.write(|| page(&stops, seed))?;
    let [prisoners, bluff, bulls] = &stops;
    context.report(
        || Report {
            seed,
            prisoners: &prisoners.json,
            bluff: &bluff.json,
            bulls: &bulls.json,
        },
        |out| {
            for stop in &stops {
                writeln!(out, "{HEADING}{}{HEADING:#}\n{}", stop.title, stop.text)?;
            }
            if !args.html.is_given() {
                writeln!(
                    out,
                    "{DIM}To watch all three in a browser, add --html tour.html.{DIM:#}"
                )?;
            }
            writeln!(
                out,
                "{DIM}Repeat this tour with --seed {seed}. For more, see fsm-lab --help.{DIM:#}"
            )
        },
    )?;
    Ok(Exit::Done)
}

fn page(stops: &[Section; 3], seed: u64) -> Result<String, Failure> {
    // The same run as the first stop tells of.
    let prison = AnyPrison::new(ProtocolName::FirstDayLeader, prisoners::ARTICLE_PRISONERS)?;
    let record = prison.simulation().seed(seed).record()?;
    let all = Candidates::all(&Board::bulls());
    // The last stop tells of one reply, so the secret is one that gives it.
    let fitting = all.with(all.board().parse_clue(bulls::ARTICLE_CLUE)?)?;
    let turns = Assistant::new(&all).solve(Challenge::random(&fitting, seed).secret())?;
    let scenes = [
        prison.scene("Prisoners", (&record).into()),
        Machine::original().film(seed)?.scene("Bluffing machine"),
        all.scene("Code breaker", &turns),
    ];
    let mut page = Page::new("fsm-lab")
        .intro("Write the automaton once: run it, draw it, prove it, measure it.");
    for (scene, stop) in scenes.into_iter().zip(stops) {
        let scene: Scene = scene.map_err(|error| refusal(&error, ""))?;
        let text = plain(&stop.text);
        let mut lines = text
            .lines()
            .map(|line| line.strip_prefix("  ").unwrap_or(line));
        page = page.scene(scene.note(format!("From fsm-lab tour --seed {seed}"), lines.join("\n")));
    }
    Ok(page.html())
}

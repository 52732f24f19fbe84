//! `bulls duel`: the exact chances of one strategy file against another.

pub mod play;
pub mod search;

use std::io::{self, Write};
use std::path::PathBuf;

use bulls_cows::duel::{Duel, Fraction};
use bulls_cows::file;
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::files;
use crate::terminal::{HEADING, Table, bar};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The strategy file whose chances are given
    #[arg(value_name = "FILE")]
    first: PathBuf,
    /// Its opponent, on the same board
    #[arg(value_name = "FILE")]
    second: PathBuf,
}

/// Exact fractions, such as `"3/8"`. All are null if no duel was scored.
#[derive(Serialize)]
pub struct Chances {
    wins: Option<String>,
    draws: Option<String>,
    losses: Option<String>,
    score: Option<String>,
}

impl Chances {
    pub fn of(duel: Option<Duel>) -> Self {
        let spell = |chance: fn(Duel) -> Fraction| duel.map(|duel| chance(duel).to_string());
        Self {
            wins: spell(Duel::wins),
            draws: spell(Duel::draws),
            losses: spell(Duel::losses),
            score: spell(Duel::score),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let first = super::open(&args.first, file::read)?;
    let second = super::open(&args.second, file::read)?;
    let duel = Duel::between(&first, &second)?;
    context.report(
        || Chances::of(Some(duel)),
        |out| {
            let (own, other) = (files::name(&args.first), files::name(&args.second));
            writeln!(
                out,
                "{HEADING}{}: {own} against {other}{HEADING:#}",
                first.board()
            )?;
            write_chances(out, duel)
        },
    )?;
    Ok(Exit::Done)
}

pub fn write_chances(out: &mut dyn Write, duel: Duel) -> io::Result<()> {
    let mut table = Table::new(&["", ">Chance", "Exactly", ""]);
    for (name, chance) in [
        ("Wins", duel.wins()),
        ("Draws", duel.draws()),
        ("Losses", duel.losses()),
    ] {
        let share = chance.to_f64();
        table.row(&[&name, &format!("{share:.6}"), &chance, &bar(share, 1.0, 40)]);
    }
    let score = duel.score();
    writeln!(
        out,
        "{table}The score, with a draw as half a win, is {HEADING}{score}{HEADING:#} = {:.6}.",
        score.to_f64()
    )
}

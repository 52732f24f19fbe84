//! A position in the article's terms: structures, shares and the separator.

use std::io::{self, Write};

use bulls_cows::game::{Explanation, Separator};
use bulls_cows::{Board, Candidates, Code};
use fsm_core::support::plural;
use itertools::Itertools;

use super::show::write_words;
use crate::terminal::{DIM, HEADING, Table, bar};

/// How many of the largest structures are listed.
const STRUCTURES: usize = 8;

pub fn write(
    out: &mut dyn Write,
    candidates: &Candidates,
    explanation: &Explanation,
) -> io::Result<()> {
    let board = candidates.board();
    write_structures(out, board, explanation)?;
    write_shares(out, candidates, explanation)?;
    write!(out, "{HEADING}Separator.{HEADING:#} ")?;
    let replies = board.replies().take(candidates.len()).count();
    match (explanation.separator(), candidates.len()) {
        (_, 1) => writeln!(out, "None is needed: one candidate is left."),
        (Some(separator), _) => write_separator(out, board, separator),
        (None, many) if many > replies => writeln!(
            out,
            "None yet: {replies} replies cannot tell {many} candidates apart."
        ),
        (None, few) => writeln!(out, "No guess tells all {few} candidates apart."),
    }
}

fn write_structures(out: &mut dyn Write, board: &Board, found: &Explanation) -> io::Result<()> {
    let structures = found.structures();
    let largest = structures[0].size();
    writeln!(
        out,
        "{HEADING}Structures.{HEADING:#} The candidates use {} of symbols.{}",
        plural(structures.len(), "set"),
        match structures.last() {
            _ if structures.len() == 1 => "",
            Some(last) if last.size() == largest && board.is_weighted() => " All are as large.",
            Some(last) if last.size() == largest => " All are equally likely.",
            _ => " Aim at the largest.",
        }
    )?;
    let mut table = Table::new(&["Symbols", "Such as", ">Candidates", ""]);
    for structure in structures.iter().take(STRUCTURES) {
        table.row(&[
            &symbols(board, structure.first()),
            &board.spell(structure.first()),
            &structure.size(),
            &bar(structure.size() as f64, largest.max(10) as f64, 20),
        ]);
    }
    write!(out, "{table}")?;
    structures.get(STRUCTURES).map_or(Ok(()), |next| {
        let (more, size) = (structures.len() - STRUCTURES, next.size());
        writeln!(out, "  {DIM}and {more} more, of at most {size} each{DIM:#}")
    })
}

/// The symbols of a code, each once and in order.
fn symbols(board: &Board, code: Code) -> String {
    let symbols = board
        .symbols_of(code)
        .into_iter()
        .flatten()
        .sorted_unstable()
        .dedup();
    symbols.filter_map(|index| board.symbol(index)).join(" ")
}

fn write_shares(
    out: &mut dyn Write,
    candidates: &Candidates,
    explanation: &Explanation,
) -> io::Result<()> {
    let (board, total) = (candidates.board(), candidates.len());
    writeln!(
        out,
        "{HEADING}Shares.{HEADING:#} How many of the {total} hold each symbol, and where it can stand."
    )?;
    let mut table = Table::new(&["Symbol", ">In", ">Not in", "Places", ""]);
    let mut absent = Vec::new();
    for (index, &share) in explanation.shares().iter().enumerate() {
        let symbol = &board.symbol(index).unwrap_or_default();
        if share == 0 {
            absent.push(symbol.to_string());
            continue;
        }
        let places: String = explanation
            .shares_by_place()
            .map(|place| if place[index] > 0 { symbol } else { "·" })
            .collect();
        let certain = if share == total { " certain" } else { "" };
        let bar = bar(share as f64, total as f64, 20) + certain;
        table.row(&[symbol, &share, &(total - share), &places, &bar]);
    }
    write!(out, "{table}")?;
    match absent.is_empty() {
        true => Ok(()),
        false => writeln!(out, "  Ruled out: {}", absent.join(" ")),
    }
}

fn write_separator(out: &mut dyn Write, board: &Board, separator: &Separator) -> io::Result<()> {
    writeln!(
        out,
        "{} gets a different reply from each candidate, {}:",
        board.spell(separator.guess()),
        if separator.can_win() {
            "and can win"
        } else {
            "but cannot win"
        },
    )?;
    let outcomes = separator
        .outcomes()
        .iter()
        .map(|&(reply, secret)| format!("{reply} → {}", board.spell(secret)));
    write_words(out, outcomes)
}

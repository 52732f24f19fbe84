//! The pieces that several reports share.

use std::io::{self, Write};

use bulls_cows::{Board, Candidates, Choice, Clue, Error, Partition, Replies, Reply, Sample};
use fsm_core::support::plural;
use unicode_width::UnicodeWidthStr;

use crate::terminal::{DIM, GOOD, Table, bar};

/// Replies by places make hundreds of parts, of which the largest get a bar.
const MOST_BARS: usize = 16;

pub fn in_words(reply: Reply) -> String {
    if reply.kind() != Replies::Counts {
        return reply.to_string();
    }
    let (bulls, cows) = (plural(reply.bulls(), "bull"), plural(reply.cows(), "cow"));
    format!("{bulls}, {cows}")
}

/// What is wrong with a guess or a clue, and the flag that would let it pass.
pub fn fault(error: &Error) -> String {
    match error {
        Error::RepeatedSymbol { .. } | Error::LeadingZero { .. } => {
            format!("{error}; --any-guess allows it as a guess")
        }
        Error::UnknownWord { .. } => format!("{error}; --guesses FILE allows more guesses"),
        Error::WrongReplyForm { advice, .. } if advice.contains("replies by places") => {
            format!("{error}; for colours, add --replies places")
        }
        _ => error.to_string(),
    }
}

pub fn spell_clues(board: &Board, clues: &[Clue]) -> Vec<String> {
    clues.iter().map(|&clue| board.spell_clue(clue)).collect()
}

/// As in `4 of 0123456789, all different`.
pub fn rules(board: &Board) -> String {
    let hard = if board.hard() { ", in hard mode" } else { "" };
    if board.has_words() {
        let (words, length) = (plural(board.code_count(), "word"), board.length());
        return format!("one of {words} of {}{hard}", plural(length, "letter"));
    }
    let free = if board.any_guess() {
        "; any guess is allowed"
    } else {
        ""
    };
    let alphabet = String::from_iter(board.alphabet());
    let repeats = match board.repeats() {
        true => "repeats allowed",
        false => "all different",
    };
    let zero = match board.leading_zero() {
        true => String::new(),
        false => format!(", no leading {}", board.alphabet()[0]),
    };
    format!(
        "{} of {alphabet}, {repeats}{zero}{hard}{free}",
        board.length()
    )
}

/// As in `1440 candidates, 10.49 bits left`.
pub fn left(candidates: &Candidates) -> String {
    let number = plural(candidates.len(), "candidate");
    format!("{number}, {:.2} bits left", candidates.bits())
}

/// At most so many candidates. With weights they are the likeliest, each with its chance.
pub fn write_candidates(
    out: &mut dyn Write,
    candidates: &Candidates,
    most: usize,
) -> io::Result<()> {
    let board = candidates.board();
    if !board.is_weighted() {
        return write_words(
            out,
            candidates.iter().take(most).map(|code| board.spell(code)),
        );
    }
    let total = candidates.weight() as f64;
    let mut weighted = Vec::from_iter(candidates.iter().map(|code| (code, board.weight(code))));
    weighted.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
    let entries = weighted.iter().take(most).map(|&(code, weight)| {
        format!(
            "{} {:.1} %",
            board.spell(code),
            100.0 * weight as f64 / total
        )
    });
    write_words(out, entries)
}

/// Indented words, in lines of at most 80 columns.
pub fn write_words(out: &mut dyn Write, words: impl Iterator<Item = String>) -> io::Result<()> {
    let mut line = String::new();
    for word in words {
        if line.width() + word.width() + 2 > 80 {
            writeln!(out, "{}", std::mem::take(&mut line))?;
        }
        line.extend(["  ", &word]);
    }
    writeln!(out, "{line}")
}

/// A bar for each reply, in two columns if there are many.
pub fn write_split(out: &mut dyn Write, board: &Board, partition: &Partition) -> io::Result<()> {
    let mut parts: Vec<_> = partition.parts().collect();
    let mut rest = Vec::new();
    let is_cut = board.reply_kind() != Replies::Counts && parts.len() > MOST_BARS;
    if is_cut {
        parts.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        rest = parts.split_off(MOST_BARS);
    }
    let (rows, width) = match parts.len() {
        _ if is_cut => (MOST_BARS / 2, 20),
        rows @ ..=16 => (rows, 40),
        many => (many.div_ceil(2), 20),
    };
    // Among a few candidates, a part of one should not fill the line.
    let full = partition.largest().max(10) as f64;
    let cells = |part: Option<&(Reply, usize)>| {
        part.map_or_else(Default::default, |&(reply, size)| {
            let mut bar = bar(size as f64, full, width);
            if reply == board.winning_reply() {
                bar = format!("{GOOD}{bar} wins{GOOD:#}");
            }
            [reply.to_string(), size.to_string(), bar]
        })
    };
    let mut table = Table::new(&[">", ">", "", ">", ">", ""]);
    for row in 0..rows {
        let ([a, b, c], [d, e, f]) = (cells(parts.get(row)), cells(parts.get(rows + row)));
        table.row(&[&a, &b, &c, &d, &e, &f]);
    }
    write!(out, "{table}")?;
    rest.first().map_or(Ok(()), |(_, size)| {
        let more = rest.len();
        writeln!(out, "  {DIM}and {more} more, of at most {size} each{DIM:#}")
    })
}

pub fn ranking(board: &Board, choices: &[Choice]) -> Table {
    let mut table = Table::new(&[
        "Guess",
        ">Bits",
        ">Parts",
        ">Largest",
        ">Mean left",
        "Can win",
    ]);
    for choice in choices {
        let split = choice.partition();
        table.row(&[
            &board.spell(choice.guess()),
            &format!("{:.4}", split.bits()),
            &split.part_count(),
            &split.largest(),
            &format!("{:.2}", split.expected_size()),
            &if split.can_win() { "yes" } else { "no" },
        ]);
    }
    table
}

/// Says that a guess came from a sample, if it did.
pub fn write_sample(out: &mut dyn Write, subject: &str, sample: Option<Sample>) -> io::Result<()> {
    sample.map_or(Ok(()), |sample| {
        let cause = match sample.is_timed() {
            true => "--move-time".to_owned(),
            false => format!("--seed {}", sample.seed()),
        };
        writeln!(
            out,
            "{DIM}{subject} from a sample of {} and {} ({cause}).{DIM:#}",
            plural(sample.guesses(), "guess"),
            plural(sample.candidates(), "candidate"),
        )
    })
}

//! The lines that a person can type in `bulls assist`.

use bulls_cows::{Board, Clue, Code, Error, Replies, Reply};

use super::{dialogue, show};

/// How to write a reply, at the start of a game and in the help.
pub fn reply_help(board: &Board) -> [&'static str; 2] {
    match board.reply_kind() {
        Replies::Counts => [
            "bulls then cows, as in 01 or 0,1",
            "bulls then cows, for the guess at the prompt: 01 or 0,1 or 0b1c, or pegs: BBW",
        ],
        _ => [
            "a colour for each place: b (black), y (yellow) or g (green)",
            "colours for the guess at the prompt: b, y and g, or 0, 1 and 2",
        ],
    }
}

pub const HELP: &[(&str, &str)] = &[
    (
        "GUESS=REPLY",
        "any other guess that you played, with its reply",
    ),
    (
        "try GUESS",
        "weigh a guess of your own, and put it at the prompt",
    ),
    ("hint", "go back to the suggested guess"),
    ("top [N]", "the best guesses"),
    ("list [N]", "the candidates"),
    (
        "explain",
        "the structures, each symbol's share, and the separator",
    ),
    ("moves", "the game so far"),
    ("fix N REPLY", "change the reply of move N"),
    ("undo", "take back the last move"),
    ("quit", "stop"),
];

/// What a typed line asks for.
pub enum Request {
    Reply(Reply),
    Clue(Clue),
    Try(Code),
    Hint,
    Top(usize),
    List(usize),
    Explain,
    Moves,
    Fix(usize, Reply),
    Undo,
    Help,
    Quit,
}

impl Request {
    pub fn parse(board: &Board, line: &str) -> Result<Self, String> {
        let (word, rest) = dialogue::command(line);
        let number = |default: usize| match rest {
            "" => Ok(default),
            _ => (rest.parse().ok().filter(|&number| number > 0))
                .ok_or_else(|| format!("{word} takes a number from 1, as in: {word} {default}")),
        };
        // With letters for symbols a guess can read like a command; `try` and `=` still reach it.
        Ok(match (word.as_str(), rest) {
            ("hint", "") => Self::Hint,
            ("explain" | "why", "") => Self::Explain,
            ("moves" | "history", "") => Self::Moves,
            ("undo" | "u", "") => Self::Undo,
            ("help" | "h" | "?", "") => Self::Help,
            ("quit" | "exit" | "q", "") => Self::Quit,
            ("fix", _) if rest.contains('=') && board.parse_clue(line).is_err() => {
                return Err(
                    "fix changes only a reply, as in: fix N REPLY; undo takes back a guess".into(),
                );
            }
            _ if line.contains('=') => Self::Clue(board.parse_clue(line).map_err(text)?),
            ("top" | "rank", _) => Self::Top(number(5)?.min(1000)),
            ("list", _) => Self::List(number(100)?),
            ("try", _) => Self::Try(board.parse_code(rest).map_err(text)?),
            ("fix", _) => {
                let (number, reply) = dialogue::command(rest);
                let (Ok(number), false) = (number.parse::<usize>(), reply.is_empty()) else {
                    let reply = board.replies().nth(1).unwrap_or(board.winning_reply());
                    return Err(format!(
                        "fix takes a move's number and a reply, as in: fix 1 {reply}"
                    ));
                };
                Self::Fix(
                    number.wrapping_sub(1),
                    board.parse_reply(reply).map_err(text)?,
                )
            }
            ("hint" | "explain" | "moves" | "undo" | "help" | "quit", _) => {
                Self::parse_move(board, line).map_err(|_| format!("type {word} by itself"))?
            }
            _ => Self::parse_move(board, line)?,
        })
    }

    /// A guess with its reply, a reply, or a guess.
    fn parse_move(board: &Board, line: &str) -> Result<Self, String> {
        let pair = (line.split_once(char::is_whitespace))
            .filter(|(guess, _)| {
                guess.chars().count() == board.length() || board.parse_code(guess).is_ok()
            })
            .map(|(guess, reply)| board.parse_clue(&format!("{guess}={reply}")));
        match (pair, board.parse_reply(line), board.parse_code(line)) {
            (Some(Ok(clue)), ..) => Ok(Self::Clue(clue)),
            // Where B and W are symbols, a whole row of them is a guess and not pegs.
            (_, Ok(reply), Ok(guess))
                if reply.kind() == Replies::Counts && line.chars().all(char::is_alphabetic) =>
            {
                Ok(Self::Try(guess))
            }
            (_, Ok(reply), _) => Ok(Self::Reply(reply)),
            // Two characters are always meant as a reply, even where codes are as short.
            (_, Err(error @ Error::ImpossibleReply { .. }), _)
                if line.len() == 2 && line.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                Err(text(error))
            }
            (.., Ok(guess)) => Ok(Self::Try(guess)),
            (Some(Err(error)), ..)
            | (_, Err(error @ Error::ImpossibleReply { .. }), _)
            | (.., Err(error @ (Error::RepeatedSymbol { .. } | Error::LeadingZero { .. }))) => {
                Err(text(error))
            }
            (_, Err(error @ Error::WrongReplyForm { .. }), _) if resembles_colours(line) => {
                Err(text(error))
            }
            (.., Err(error)) if resembles_a_code(board, line) => Err(text(error)),
            (_, Err(error), _) if line.starts_with(|first: char| first.is_ascii_digit()) => {
                Err(text(error))
            }
            _ => Err("that is no reply, guess or command; type help to see them".into()),
        }
    }
}

/// Whether `line` is one slip away from the board's length and alphabet.
fn resembles_a_code(board: &Board, line: &str) -> bool {
    let symbols = dialogue::symbols_in(board, line);
    symbols >= 2 && !line.contains(',') && symbols.abs_diff(board.length()) <= 1
}

/// Whether all of `line` but one character are colours, with `w` for white among them.
fn resembles_colours(line: &str) -> bool {
    let (colours, others): (Vec<char>, Vec<char>) =
        (line.chars()).partition(|&letter| "bygwBYGW012-._ ⬛⬜🟨🟩".contains(letter));
    others.len() <= usize::from(colours.len() > 2)
}

fn text(error: Error) -> String {
    show::fault(&error)
}

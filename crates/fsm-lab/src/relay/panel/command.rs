//! What is typed at the panel: the steps of a script, and a few words more.

use relay_sim::{Circuit, PartId, Script, ScriptError};

use crate::failure::{Exit, Failure};
use crate::relay::exit_for;

pub enum Command {
    Steps(Script),
    Why(PartId),
    Help,
    Quit,
}

/// The first word in lower case, and the rest without its comment.
pub fn split(line: &str) -> (String, &str) {
    let code = line.split('#').next().unwrap_or_default().trim();
    let (word, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
    (word.to_lowercase(), rest.trim())
}

impl Command {
    pub fn parse(text: &str, circuit: &Circuit) -> Result<Self, Failure> {
        let (word, rest) = split(text);
        match (word.as_str(), rest) {
            ("q" | "quit" | "exit", "") => Ok(Self::Quit),
            ("h" | "help" | "?", "") => Ok(Self::Help),
            ("why", "") => Err(Failure::bad_input("write \"why PART\"")),
            ("why", name) => (circuit.find(name).map(Self::Why)).map_err(Failure::bad_input),
            _ => Script::parse(text, circuit)
                .map(Self::Steps)
                .map_err(|errors| {
                    let exit = if errors.is_limit() {
                        Exit::Limit
                    } else {
                        Exit::BadInput
                    };
                    let first = &errors.errors()[0];
                    Failure::new(exit, format_args!("{}; {}", first.message(), first.hint()))
                }),
        }
    }
}

pub fn exit_for_script(error: &ScriptError) -> Exit {
    error.stop().map_or(Exit::Fails, exit_for)
}

/// What went wrong, without the numbers of lines that nobody sees.
pub fn describe(error: &ScriptError, circuit: &Circuit) -> String {
    let unmet = error.unmet().iter().take(1).map(|unmet| {
        let expected = circuit.describe(unmet.part(), unmet.expected());
        format!("expected {expected}, but found {}", unmet.found())
    });
    let all: Vec<_> = unmet.chain(error.stop().map(ToString::to_string)).collect();
    all.join("; ")
}

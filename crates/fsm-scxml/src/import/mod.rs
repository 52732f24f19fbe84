//! text → XML → document → table → Rust.

mod actions;
mod document;
mod events;
mod names;
mod places;
mod read;
mod rust;
mod table;
mod timers;
mod xml;

use std::error::Error;
use std::fmt;

/// Turns an SCXML document into the source of a Rust module.
///
/// The module has:
///
/// ```text
/// pub struct Chart;                                              // the automaton
/// impl Event { pub fn from_name(name: &str) -> Option<Event> }   // None if no transition could take it
/// pub fn active(state: &State) -> Vec<&'static str>              // the ids of the active innermost states
/// ```
///
/// A condition other than `In()`, or a script, becomes a method of `Chart` that is marked `TODO` and
/// panics until you write it. [`Module::notes`] lists these, and all else that needs your attention.
///
/// ```
/// let module = fsm_scxml::import(r#"
///     <scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
///       <state id="idle"><transition event="coin" cond="credit > 9" target="paid"/></state>
///       <final id="paid"/>
///     </scxml>"#)?;
/// assert!(module.code().contains("Idle + Coin [self.holds_credit_9()] => Paid;"));
/// assert_eq!(module.notes()[0].to_string(), "line 3: write `Chart::holds_credit_9` for `credit > 9`");
/// # Ok::<(), fsm_scxml::ImportError>(())
/// ```
///
/// # Errors
///
/// If the text is not a valid chart, has something that a table cannot say, such as `<invoke>`, or
/// is past a limit: 4 MiB, 20,000 elements, or 64 elements deep.
pub fn import(scxml: &str) -> Result<Module, ImportError> {
    let xml = xml::Xml::parse(scxml)?;
    let mut notes = Vec::new();
    let document = read::read(&xml, &mut notes)?;
    let table = table::Table::of(&document, &mut notes)?;
    notes.sort_by_key(Note::line);
    Ok(Module {
        code: rust::write(&document, &table, &notes),
        notes,
    })
}

/// An imported chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    code: String,
    notes: Vec<Note>,
}

impl Module {
    /// The source, for a file of its own or for `include!`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What is left to write, and where the module does not do just what the document says. The
    /// source starts with the same list.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

/// Something in an imported document that needs a person's attention. It displays with its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    line: usize,
    message: String,
}

impl Note {
    fn new(line: usize, message: impl fmt::Display) -> Self {
        Self {
            line,
            message: message.to_string(),
        }
    }

    /// The line of the document, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What there is to know or to do.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// Why a document cannot be imported. It displays with its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    cause: Note,
    is_limit: bool,
}

impl ImportError {
    fn new(line: usize, message: impl fmt::Display) -> Self {
        Self {
            cause: Note::new(line, message),
            is_limit: false,
        }
    }

    fn limit(line: usize, message: impl fmt::Display) -> Self {
        Self {
            is_limit: true,
            ..Self::new(line, message)
        }
    }

    /// The line of the document, counted from 1.
    pub fn line(&self) -> usize {
        self.cause.line
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.cause.message
    }

    /// Whether the document is past a limit, rather than wrong.
    pub fn is_limit(&self) -> bool {
        self.is_limit
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl Error for ImportError {}

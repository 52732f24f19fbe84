//! The streams that people read. No control character of a user's text gets through them.
//!
//! Reports mix our styles with file names, part names and arguments. So each escape sequence of ours
//! carries a mark that is drawn anew for each process, and a [`Screen`] lets only those through.
//! It spells out any other control character as JSON does: `\u001b`.

use std::fmt::{self, Display};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

/// What starts a style, in ANSI's own spelling.
const CSI: &str = "\x1b[";

/// What starts a style of ours. The two parameters mean nothing to a terminal, and whatever
/// measures or strips styled text takes them as part of the sequence.
static MARK: LazyLock<String> = LazyLock::new(|| {
    let [one, two] = [1, 2].map(|part| 1000 + RandomState::new().hash_one(part) % 9000);
    format!("{CSI}{one};{two};")
});

/// The bytes that were written to a closed pipe.
static UNREAD: AtomicUsize = AtomicUsize::new(0);

/// So many of them end a game whose input may be endless.
const MOST_UNREAD: usize = 1 << 20;

/// Whether standard output holds a file, in place of the report.
static HOLDS_A_FILE: OnceLock<bool> = OnceLock::new();

/// A look for text. Use as `{style}text{style:#}`.
#[derive(Clone, Copy, Debug)]
pub struct Style(pub anstyle::Style);

impl Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&trust(&match f.alternate() {
            true => format!("{:#}", self.0),
            false => self.0.to_string(),
        }))
    }
}

/// Marks the styles in `text` as ours. Any user's text in it must have been [escaped](escape).
pub fn trust(text: &str) -> String {
    text.replace(CSI, &MARK)
}

/// Spells out the control characters of `text`, except line ends, tabs and our own styles.
pub fn escape(text: &str) -> String {
    rewrite(text, &MARK)
}

/// `text` as a terminal should get it.
pub fn printable(text: &str) -> String {
    rewrite(text, CSI)
}

/// `text` [escaped](escape), and without our styles.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(&escape(text)).to_string()
}

fn rewrite(text: &str, start_of_style: &str) -> String {
    let (mut clean, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((at, control)) = rest.char_indices().find(|(_, letter)| letter.is_control()) {
        clean += &rest[..at];
        if let Some(style) = rest[at..].strip_prefix(&*MARK) {
            clean += start_of_style;
            rest = style;
            continue;
        }
        rest = &rest[at + control.len_utf8()..];
        match control {
            '\n' | '\t' => clean.push(control),
            '\r' if rest.starts_with('\n') => clean.push(control),
            _ => clean += &format!("\\u{:04x}", u32::from(control)),
        }
    }
    clean + rest
}

/// Makes what is written [`printable`]. A write must hold whole characters, as those of `write!` do.
///
/// A closed pipe is no error, so that the command goes on to its own exit code.
pub struct Screen<'a>(Box<dyn Write + 'a>);

impl<'a> Screen<'a> {
    pub fn new(out: impl Write + 'a) -> Self {
        Self(Box::new(out))
    }
}

fn unless_closed(result: io::Result<()>, bytes: usize) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            UNREAD.fetch_add(bytes, Relaxed);
            Ok(())
        }
        other => other,
    }
}

impl Write for Screen<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = if bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            self.0.write_all(bytes)
        } else {
            let text = printable(&String::from_utf8_lossy(bytes));
            self.0.write_all(text.as_bytes())
        };
        unless_closed(written, bytes.len()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), 1)
    }
}

/// Whether a game should end as at the end of its input, since nobody reads what it prints.
/// Input from a file or a pipe is played on, as it may still decide the exit code.
pub fn is_abandoned() -> bool {
    match UNREAD.load(Relaxed) {
        0 => false,
        unread => unread > MOST_UNREAD || io::stdin().is_terminal(),
    }
}

/// Keeps standard output for the report, as `--json` promises.
pub fn keep_stdout() {
    HOLDS_A_FILE.get_or_init(|| false);
}

pub fn is_stdout_kept() -> bool {
    HOLDS_A_FILE.get() == Some(&false)
}

/// Leaves standard output to a file, unless it is [kept](keep_stdout). Says whether it did.
pub fn yield_stdout() -> bool {
    *HOLDS_A_FILE.get_or_init(|| true)
}

/// Where the report goes: standard output or, if a file goes there, standard error.
pub fn report_stream() -> Box<dyn Write> {
    match HOLDS_A_FILE.get() {
        Some(true) => Box::new(anstream::stderr()),
        _ => Box::new(anstream::stdout()),
    }
}

/// The [`report_stream`], for a dialogue.
pub fn stdout() -> Screen<'static> {
    Screen(report_stream())
}

pub fn stderr() -> Screen<'static> {
    Screen::new(anstream::stderr())
}

/// Prints a line on standard error. One that cannot be shown is no reason to stop.
pub fn note(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::HEADING;

    #[test]
    fn only_our_own_styles_reach_the_terminal() {
        let text = format!("{HEADING}é\x1b[1m\u{9b}2J\x07\r\x7f{HEADING:#}\t\r\n");
        let spelt = r"é\u001b[1m\u009b2J\u0007\u000d\u007f";
        assert_eq!(printable(&text), format!("\x1b[1m{spelt}\x1b[0m\t\r\n"));
        assert_eq!(printable(&escape(&text)), printable(&text));
        assert_eq!(plain(&text), format!("{spelt}\t\r\n"));
    }
}

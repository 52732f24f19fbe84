//! Groups the lines of a file into its loops and modules.

use crate::model::fold;
use crate::syntax::{Report, check_format, check_plain, lines};

const DEEPEST: usize = 64;
const MOST_PARAMETERS: usize = 100;

/// A line, with the lines up to its `end` if it opens a loop or a module.
#[derive(Debug, Default)]
pub(super) struct Block<'a> {
    pub words: Vec<&'a str>,
    pub body: Vec<Block<'a>>,
    /// Its file is of format 2. Otherwise braces are letters like any other.
    pub is_template: bool,
}

/// The lines of a file outside its modules, which go to `modules`. `None` if it cannot be read on.
pub(super) fn nest<'a>(
    text: &'a str,
    is_template: bool,
    modules: &mut Vec<Block<'a>>,
    report: &mut Report<'a>,
) -> Option<Vec<Block<'a>>> {
    let (mut top, mut open) = (Vec::new(), Vec::<Block<'a>>::new());
    let mut loops = 0;
    for mut words in lines(text) {
        if !check_plain(&words, report) {
            continue;
        }
        let keyword = fold(words[0]);
        if is_template {
            words = join_braces(&words, report);
        }
        let mut block = Block {
            words,
            body: Vec::new(),
            is_template,
        };
        let first = block.words[0];
        match keyword.as_str() {
            "format" => {
                check_format(&block.words, report).then_some(())?;
                continue;
            }
            "include" | "module" if loops > 0 || (keyword == "include" && !open.is_empty()) => {
                let message = format!("\"{first}\" cannot stand in a loop or a module");
                report.error(first, message, "move it to the top level of the file");
                return None;
            }
            "include" if report.check_new(first) => continue,
            "for" if loops == DEEPEST => {
                report.limit(first, "loops pass their limit of 64 levels", "nest fewer");
                return None;
            }
            "for" if !is_template => {
                report.error(first, "a loop needs format 2", NEEDS_FORMAT_2);
                return None;
            }
            "module" | "use" if is_template && count_parameters(&block.words) > MOST_PARAMETERS => {
                let message = "this line passes the limit of 100 parameters";
                report.limit(first, message, "split the module");
                return None;
            }
            "for" | "module" => {
                loops += usize::from(keyword == "for");
                open.push(block);
                continue;
            }
            "end" if block.words.len() > 1 => {
                let extra = report.stretch(&block.words[1..]);
                let message = format!("\"{extra}\" is more than this line takes");
                report.error(extra, message, "write \"end\"");
                return None;
            }
            "end" => match open.pop() {
                Some(closed) if loops > 0 => (block, loops) = (closed, loops - 1),
                Some(module) => {
                    modules.push(module);
                    continue;
                }
                None => report.error(
                    first,
                    "\"end\" without \"module\" or \"for\"",
                    "remove this line",
                ),
            },
            _ => {}
        }
        open.last_mut()
            .map_or(&mut top, |outer| &mut outer.body)
            .push(block);
    }
    for Block { words, .. } in &open {
        let message = format!("this \"{}\" has no end", words[0]);
        report.error(words[0], message, "close it with a line \"end\"");
    }
    open.is_empty().then_some(top)
}

fn count_parameters(words: &[&str]) -> usize {
    words.iter().filter(|&&word| word == "=").count()
}

pub(super) const NEEDS_FORMAT_2: &str = "start the file with the line \"format 2\"";

/// Makes one word of `K{i`, `+` and `1}`.
fn join_braces<'a>(words: &[&'a str], report: &Report<'a>) -> Vec<&'a str> {
    let (mut joined, mut start, mut is_open) = (Vec::new(), 0, false);
    for (at, word) in words.iter().enumerate() {
        is_open = word
            .rfind(['{', '}'])
            .map_or(is_open, |brace| word[brace..].starts_with('{'));
        if !is_open || at + 1 == words.len() {
            joined.push(report.stretch(&words[start..=at]));
            start = at + 1;
        }
    }
    joined
}

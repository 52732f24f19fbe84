//! Gathers the files of a netlist.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use hashbrown::HashSet;
use itertools::Itertools;

use crate::model::unquote;
use crate::syntax::origin::SourceFile;
use crate::syntax::{Diagnostics, Report, is_blank, lines, raw_lines};

const MOST_FILES: usize = 1_000;
const DEEPEST: usize = 64;
const MOST_BYTES: usize = 1 << 28;

/// Gives the text of an included file, or says why not.
pub(crate) type Reader<'r> = &'r mut dyn FnMut(&Path) -> Result<String, String>;

pub(super) struct Sources<'a> {
    /// The texts of the files, end to end.
    pub text: Cow<'a, str>,
    pub files: Vec<SourceFile>,
    has_includes: bool,
}

/// A fault in these bytes of the text, which can be reported only once the text has stopped growing.
struct Fault {
    bytes: Range<usize>,
    message: String,
    hint: String,
    is_limit: bool,
}

struct Loader<'a, 'r> {
    sources: Sources<'a>,
    read: Reader<'r>,
    /// The files that are being read, each included by the one before.
    chain: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    faults: Vec<Fault>,
}

impl<'a> Sources<'a> {
    pub fn load(text: &'a str, path: &Path, read: Reader<'_>) -> Result<Self, Diagnostics> {
        let mut loader = Loader {
            sources: Self {
                text: text.into(),
                files: Vec::new(),
                has_includes: false,
            },
            read,
            chain: vec![tidy(path)],
            seen: HashSet::new(),
            faults: Vec::new(),
        };
        loader.scan(text, 0, None);
        let Loader {
            sources, faults, ..
        } = loader;
        if faults.is_empty() {
            return Ok(sources);
        }
        let mut report = Report::of_files(&sources.text, &sources.files);
        for fault in faults {
            let add = if fault.is_limit {
                Report::limit
            } else {
                Report::error
            };
            add(
                &mut report,
                &sources.text[fault.bytes],
                fault.message,
                fault.hint,
            );
        }
        Err(report.into_errors())
    }

    /// Whether the text is more than a plain list of lines.
    pub fn need_writing_out(&self) -> bool {
        self.has_includes || self.files[0].version == Some(2)
    }
}

impl Loader<'_, '_> {
    /// Notes the file whose `text` stands at `start`, and adds those that it includes.
    fn scan(&mut self, text: &str, start: usize, path: Option<PathBuf>) {
        let directives = raw_lines(text).filter(|line| {
            let head = line.trim_start_matches(is_blank).get(..3).unwrap_or("");
            head.eq_ignore_ascii_case("for") || head.eq_ignore_ascii_case("inc")
        });
        let directives = directives.flat_map(lines).collect_vec();
        let with = |keyword: &'static str| {
            (directives.iter()).filter(move |words| words[0].eq_ignore_ascii_case(keyword))
        };
        let version = with("format").find_map(|words| words.get(1)?.parse().ok());
        self.sources.files.push(SourceFile {
            path,
            bytes: start..start + text.len(),
            version,
        });
        let words_of = Report::new(text);
        // In any other version, the line is an error of its own.
        for words in with("include").filter(|_| matches!(version, None | Some(2))) {
            self.sources.has_includes = true;
            let place = words_of.stretch(&words[usize::from(words.len() > 1)..]);
            let at = start + words_of.offset(place);
            let name = unquote(place).filter(|quoted| quoted.1 == place.len());
            let name = name.map_or_else(|| place.into(), |quoted| quoted.0);
            self.include((words.len() > 1).then_some(&name), at..at + place.len());
        }
    }

    fn include(&mut self, name: Option<&String>, bytes: Range<usize>) {
        let mut refuse = |message: String, hint: &str, is_limit| {
            let (bytes, hint) = (bytes.clone(), hint.into());
            self.faults.push(Fault {
                bytes,
                message,
                hint,
                is_limit,
            });
        };
        let Some(name) = name else {
            return refuse(
                "\"include\" without a file".into(),
                "write \"include FILE\"",
                false,
            );
        };
        let folder = self.chain.last().and_then(|file| file.parent());
        let path = tidy(&folder.unwrap_or(Path::new("")).join(name));
        if let Some(first) = self.chain.iter().position(|file| *file == path) {
            let ring = self.chain[first..].iter().chain([&path]);
            let ring = ring.map(|file| file.display()).format(" → ");
            let message = format!("\"{name}\" includes itself ({ring})");
            return refuse(message, "remove this line", false);
        }
        if !self.seen.insert(path.clone()) {
            return;
        }
        let limits = [
            (self.seen.len() > MOST_FILES, "1,000 files"),
            (self.chain.len() > DEEPEST, "64 levels"),
            (self.sources.text.len() > MOST_BYTES, "256 MiB"),
        ];
        if let Some((_, limit)) = limits.iter().find(|limit| limit.0) {
            let message = format!("the includes pass their limit of {limit}");
            return refuse(message, "include less", true);
        }
        let text = match (self.read)(&path) {
            Ok(text) => text,
            Err(reason) => return refuse(format!("cannot include \"{name}\""), &reason, false),
        };
        let start = self.sources.text.len() + 1;
        self.sources.text.to_mut().extend(["\n", &text]);
        self.chain.push(path.clone());
        self.scan(&text, start, Some(path));
        self.chain.pop();
    }
}

/// Works out `.` and `..`, so that two spellings of a path are one file.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}

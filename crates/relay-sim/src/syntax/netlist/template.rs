//! Writes out loops, buses and the parameters of modules, which leaves one plain list of lines.
//!
//! A module becomes one plain module for each set of values with which it is used.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::blocks::{Block, nest};
use super::braces::{Filled, Scope, is_variable};
use super::include::Sources;
use super::options::{split_options, split_pairs};
use crate::model::{fold, suggest};
use crate::syntax::Report;
use crate::syntax::origin::WrittenOut;

/// How many bytes the netlist may grow by. A word, or a round of a loop, counts for [`OVERHEAD`] more.
const MOST_GROWTH: usize = 1 << 27;
const OVERHEAD: usize = 16;
const DEEPEST: usize = 64;

/// A word that was written out, and the word of the files that it comes from.
type Word<'a> = (String, &'a str);

/// A module under one set of values.
struct Variant {
    module: usize,
    name: String,
    /// By folded key.
    values: Vec<(String, String)>,
    /// Where the first `use` with these values is in the files.
    used_at: Option<usize>,
    depth: usize,
}

/// The text means nothing if there are errors.
pub(super) fn write_out<'a>(sources: &'a Sources<'_>, report: &mut Report<'a>) -> WrittenOut {
    let (mut top, mut modules) = (Vec::new(), Vec::new());
    for file in &sources.files {
        let text = &sources.text[file.bytes.clone()];
        match nest(text, file.version == Some(2), &mut modules, report) {
            Some(blocks) => top.extend(blocks),
            None => return WrittenOut::default(),
        }
    }
    let names = || {
        modules
            .iter()
            .map(|module| module.words.get(1).copied().unwrap_or(""))
    };
    let with_defaults = |(module, name): (usize, &str)| Variant {
        module,
        name: name.into(),
        values: Vec::new(),
        used_at: None,
        depth: 0,
    };
    let keys = |module: &Block<'a>| {
        let pairs = split_pairs(split_options(&module.words, |word| word).1, |word| word);
        pairs.map(|pair| (pair[0], fold(pair[0]))).collect()
    };
    let parameters = modules.iter().map(keys).collect_vec();
    let mut writer = Writer {
        report,
        modules: &modules,
        parameters: &parameters,
        by_name: names().map(fold).zip(0..modules.len()).rev().collect(),
        taken: names().map(fold).collect(),
        variants: HashMap::new(),
        waiting: names().enumerate().map(with_defaults).rev().collect(),
        depth: 0,
        room: MOST_GROWTH + (OVERHEAD + 1) * sources.text.len(),
        out: WrittenOut::default(),
    };
    let mut goes_on = writer.blocks(&top, &mut Scope::default());
    while let Some(variant) = goes_on.and_then(|()| writer.waiting.pop()) {
        // After an error each module is still read once, with its defaults.
        if variant.depth == 0 || writer.report.is_clean() {
            goes_on = writer.module(variant);
        }
    }
    writer.out
}

/// A method gives `None` once a limit is passed. Other errors only leave their line out.
struct Writer<'w, 'a> {
    report: &'w mut Report<'a>,
    modules: &'w [Block<'a>],
    /// The keys of each module, as written and folded.
    parameters: &'w [Vec<(&'a str, String)>],
    by_name: HashMap<String, usize>,
    /// The folded names of all modules and variants.
    taken: HashSet<String>,
    /// The name of each variant, by its module and its values.
    variants: HashMap<(usize, Vec<(String, String)>), String>,
    waiting: Vec<Variant>,
    /// How many variants led to the one that is being written.
    depth: usize,
    room: usize,
    out: WrittenOut,
}

impl<'a> Writer<'_, 'a> {
    fn spend(&mut self, bytes: usize, place: &str) -> Option<()> {
        let left = self.room.checked_sub(bytes);
        if left.is_none() {
            let message = "with this line the loops and buses pass their limit of 128 MiB";
            self.report
                .limit(place, message, "simulate a smaller piece of it");
        }
        left.map(|left| self.room = left)
    }

    fn write(&mut self, line: &[Word<'a>]) {
        for (word, source) in line {
            self.out
                .push(word, self.report.offset(source), source.len());
        }
        self.out.text.push('\n');
    }

    /// Works out the braces of the words, and pays for all that they stand for.
    fn fill(
        &mut self,
        words: &[&'a str],
        scope: Option<&Scope<'_>>,
    ) -> Option<Option<Vec<(Filled, &'a str)>>> {
        let mut all = Vec::new();
        for &word in words {
            let filled = scope.map_or_else(|| Ok(Filled::plain(word)), |scope| scope.fill(word));
            let Some(filled) = self.report.accept(word, filled) else {
                return self.spend(OVERHEAD * words.len(), word).map(|()| None);
            };
            // Long sums take time, however short their results.
            let size = OVERHEAD + filled.nth(0).len().max(word.len());
            let count = filled.count().unwrap_or(1).max(1);
            self.spend(size.saturating_mul(count), word)?;
            all.push((filled, word));
        }
        Some(Some(all))
    }

    fn blocks(&mut self, blocks: &[Block<'a>], scope: &mut Scope<'a>) -> Option<()> {
        blocks
            .iter()
            .try_for_each(|block| match fold(block.words[0]).as_str() {
                "for" => self.repeat(block, scope),
                keyword => self.line(block, keyword == "use", scope),
            })
    }

    fn repeat(&mut self, block: &Block<'a>, scope: &mut Scope<'a>) -> Option<()> {
        let (variable, items) = match block.words[..] {
            [_, variable, word, ref items @ ..]
                if is_variable(variable)
                    && fold(word) == "in"
                    && !items.is_empty()
                    && !items.contains(&"=") =>
            {
                (variable, items)
            }
            _ => {
                let (line, hint) = (
                    self.report.stretch(&block.words),
                    "write \"for i in 0..7\" or \"for x in a b c\"",
                );
                self.report
                    .error(line, "cannot read this \"for\" line", hint);
                return self.spend(OVERHEAD, line);
            }
        };
        self.spend(variable.len(), variable)?;
        for (mut item, source) in self.fill(items, Some(scope))?.unwrap_or_default() {
            // Here a range needs no braces.
            if item.range.is_none() && item.before.contains("..") {
                let range = scope.range(&std::mem::take(&mut item.before));
                item.range = Some(self.report.accept(source, range).unwrap_or_default());
                self.spend(OVERHEAD * item.count().unwrap_or(0), source)?;
            }
            for value in item.words() {
                scope.bind(variable, value);
                self.blocks(&block.body, scope)?;
                scope.unbind();
                // Further rounds would only repeat the errors, each with its search for a hint.
                if !self.report.is_clean() {
                    return Some(());
                }
            }
        }
        Some(())
    }

    /// Ranges repeat the line, all in step. But in the `use` of one instance they list nets.
    fn line(&mut self, block: &Block<'a>, is_use: bool, scope: &Scope<'_>) -> Option<()> {
        let keyword = (block.words[0].to_owned(), block.words[0]);
        let Some(words) = self.fill(&block.words[1..], block.is_template.then_some(scope))? else {
            return Some(());
        };
        self.spend(OVERHEAD + keyword.0.len(), keyword.1)?;
        if is_use && words.get(1).is_none_or(|name| name.0.range.is_none()) {
            return self.instance(
                std::iter::once(keyword).chain(spread(&words)).collect(),
                block.is_template,
            );
        }
        let mut counts = words
            .iter()
            .filter_map(|(word, source)| Some((word.count()?, *source)));
        let (times, first) = counts.next().unwrap_or((1, keyword.1));
        if let Some((count, other)) = counts.find(|other| other.0 != times) {
            let message = format!("\"{other}\" has {count} numbers, but \"{first}\" has {times}");
            (self.report).error(other, message, "the ranges of a line run in step");
            return Some(());
        }
        let fixed = words.iter().filter(|word| word.0.range.is_none());
        let fixed: usize = fixed.map(|word| OVERHEAD + word.0.before.len()).sum();
        self.spend(
            (fixed + keyword.0.len()).saturating_mul(times.saturating_sub(1)),
            first,
        )?;
        for index in 0..times {
            if index > 0 && !self.report.is_clean() {
                break;
            }
            let line = words
                .iter()
                .map(|(word, source)| (word.nth(index), *source));
            let line = std::iter::once(keyword.clone()).chain(line).collect_vec();
            if is_use {
                self.instance(line, block.is_template)?;
            } else {
                self.write(&line);
            }
        }
        Some(())
    }

    /// Writes a `use` line, with the name of a variant in place of its values.
    fn instance(&mut self, mut line: Vec<Word<'a>>, is_template: bool) -> Option<()> {
        let head = split_options(&line, |word| word.1).0.len();
        if is_template && head > 2 && head < line.len() {
            let tail = line.split_off(head);
            if let Some(&module) = self.by_name.get(&fold(&line[1].0)) {
                let values = self.values(module, &tail);
                line[1].0 = self.variant(module, values, line[1].1)?;
            }
        }
        self.write(&line);
        Some(())
    }

    /// The values that a `use` line gives, sorted by their folded keys.
    fn values(&mut self, module: usize, tail: &[Word<'a>]) -> Vec<(String, String)> {
        let (words, known) = (&self.modules[module].words, &self.parameters[module]);
        let mut values: Vec<(String, String)> = Vec::new();
        for pair in split_pairs(tail, |word| word.1) {
            let Some((key, value)) = self.pair(pair) else {
                continue;
            };
            let folded = fold(key);
            if !known.iter().any(|known| known.1 == folded) {
                let known = known.iter().map(|known| known.0).collect_vec();
                let hint = suggest(key, known.iter().copied()).unwrap_or_else(|| match known[..] {
                    [] => "it takes none".into(),
                    _ => format!("it takes {}", known.join(", ")),
                });
                let message = format!("module \"{}\" has no parameter \"{key}\"", words[1]);
                self.report.error(key, message, hint);
            } else if values.iter().any(|given| given.0 == folded) {
                (self.report).error(key, format!("\"{key}\" is given twice"), "remove one");
            }
            values.push((folded, value));
        }
        values.sort();
        values
    }

    /// Reads `key`, `=` and a value, which may be a number and its unit.
    fn pair(&mut self, pair: &[Word<'a>]) -> Option<(&'a str, String)> {
        match pair {
            [(_, key), (_, "="), value @ ..]
                if is_variable(key)
                    && (1..=2).contains(&value.len())
                    && value.iter().map(|word| word.1.as_ptr()).all_unique()
                    && value.iter().all(|word| word.1 != "=") =>
            {
                Some((key, value.iter().map(|word| &word.0).join(" ")))
            }
            _ => {
                let place = self.report.stretch(&[pair[0].1, pair[pair.len() - 1].1]);
                let hint = "nets come first, and then each parameter as key=value";
                (self.report).error(
                    place,
                    format!("\"{place}\" is not a parameter with one value"),
                    hint,
                );
                None
            }
        }
    }

    /// The name of the module under these values.
    fn variant(
        &mut self,
        module: usize,
        values: Vec<(String, String)>,
        place: &str,
    ) -> Option<String> {
        let key = (module, values);
        if let Some(name) = self.variants.get(&key).cloned() {
            return self.spend(name.len(), place).map(|()| name);
        }
        if self.depth == DEEPEST {
            let message =
                "with this line the circuit expands past the limit of 64 levels of modules";
            (self.report).limit(place, message, "does the module use itself without end?");
            return None;
        }
        let values = key
            .1
            .iter()
            .map(|(key, value)| format!("{key}:{}", value.replace(' ', "")));
        let mut name = format!("{}({})", self.modules[module].words[1], values.format(","));
        self.spend(name.len(), place)?;
        while !self.taken.insert(fold(&name)) {
            self.spend(name.len(), place)?;
            name.push('\'');
        }
        self.waiting.push(Variant {
            module,
            name: name.clone(),
            values: key.1.clone(),
            used_at: Some(self.report.offset(place)),
            depth: self.depth + 1,
        });
        self.variants.insert(key, name.clone());
        Some(name)
    }

    fn module(&mut self, variant: Variant) -> Option<()> {
        let Block {
            words,
            body,
            is_template,
        } = &self.modules[variant.module];
        let (head, tail) = match is_template {
            true if words.len() > 2 && words[2] != "=" => split_options(words, |word| word),
            _ => (&words[..], &[][..]),
        };
        self.depth = variant.depth;
        self.report.used_at = variant.used_at;
        self.out.begin_module(variant.used_at);
        let mut scope = Scope::default();
        for pair in split_pairs(tail, |word| word) {
            let filled = self.fill(pair, Some(&scope))?;
            let pair = filled
                .map(|pair| spread(&pair).collect_vec())
                .filter(|pair| !pair.is_empty());
            let Some((key, default)) = pair.and_then(|pair| self.pair(&pair)) else {
                return Some(());
            };
            if scope.get(key).is_some() {
                (self.report).error(key, format!("\"{key}\" is given twice"), "remove one");
            }
            let folded = fold(key);
            let given = variant.values.iter().find(|given| given.0 == folded);
            scope.bind(key, given.map_or(default, |given| given.1.clone()));
        }
        let ports = head.get(2..).unwrap_or_default();
        let ports = self
            .fill(ports, is_template.then_some(&scope))?
            .unwrap_or_default();
        let start = ["module".into(), variant.name]
            .into_iter()
            .zip(head.iter().copied());
        self.write(&start.chain(spread(&ports)).collect_vec());
        self.blocks(body, &mut scope)?;
        self.write(&[("end".into(), head[0])]);
        Some(())
    }
}

/// All the words, with each range listed in its place.
fn spread<'a>(words: &[(Filled, &'a str)]) -> impl Iterator<Item = Word<'a>> {
    (words.iter()).flat_map(|(filled, source)| filled.words().map(|word| (word, *source)))
}

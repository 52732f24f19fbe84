//! Reads a script, and writes out its repeats.

use hashbrown::HashMap;

use super::steps::{is_new_step, read_steps};
use super::{Script, Step};
use crate::model::{LONGEST_TIME, Wiring, fold};
use crate::syntax::{Diagnostics, Report, check_format, check_plain, line_breaks, lines};

/// No `repeat` may make a script longer than this.
const MOST_STEPS: usize = 1_000_000;

/// A `repeat` that waits for its `end`.
struct Repeat<'a> {
    line: &'a str,
    times: u64,
    /// The steps before it, and the nanoseconds that they wait.
    before: (usize, u128),
}

struct Reader<'a> {
    report: Report<'a>,
    script: Script,
    clock: u128,
    open: Vec<Repeat<'a>>,
    /// The text of each `pulse`, by its line.
    pulses: HashMap<usize, &'a str>,
}

impl Script {
    pub(crate) fn read(text: &str, wiring: &Wiring) -> Result<Self, Diagnostics> {
        let mut reader = Reader {
            report: Report::new(text),
            script: Self::default(),
            clock: 0,
            open: Vec::new(),
            pulses: HashMap::new(),
        };
        if reader.read(text, wiring).is_some() {
            reader.check_pulses();
            for Repeat { line, .. } in reader.open {
                let hint = "close it with a line \"end\"";
                reader
                    .report
                    .error(line, "this \"repeat\" has no end", hint);
            }
        }
        if reader.report.is_clean() {
            Ok(reader.script)
        } else {
            Err(reader.report.into_errors())
        }
    }
}

impl<'a> Reader<'a> {
    /// Gives `None` if it stopped before the end of the text.
    fn read(&mut self, text: &'a str, wiring: &Wiring) -> Option<()> {
        let (mut line, mut counted, mut is_format_1) = (1, 0, false);
        for words in lines(text) {
            let at = self.report.offset(words[0]);
            line += line_breaks(&text[counted..at]);
            counted = at;
            if !check_plain(&words, &mut self.report) {
                continue;
            }
            let keyword = fold(words[0]);
            match keyword.as_str() {
                "format" => {
                    check_format(&words, &mut self.report).then_some(())?;
                    is_format_1 = words[1..] == ["1"];
                }
                _ if is_format_1 && is_new_step(&keyword, &words) => {
                    let step = self.report.stretch(&words);
                    self.report.refuse_in_format_1(step);
                }
                "repeat" => self.begin_repeat(&words),
                "end" => self.end_repeat(&words)?,
                _ => {
                    if keyword == "pulse" {
                        self.pulses.insert(line, self.report.stretch(&words));
                    }
                    for step in read_steps(&keyword, &words, wiring, &mut self.report) {
                        self.script.push(step, line);
                        if let Step::Wait(time) = step {
                            self.clock += time.as_nanos();
                            self.check_clock(words[1], "wait")?;
                        }
                    }
                }
            }
        }
        Some(())
    }

    /// A pulse with no time between it and another press of its button would be one long press to any relay.
    fn check_pulses(&mut self) {
        let mut just_released = HashMap::new();
        for (line, step) in self.script.numbered() {
            let pulse = self.pulses.get(&line);
            match step {
                Step::Release(part) => drop(just_released.insert(part, pulse)),
                Step::Press(part) => {
                    let before = just_released.remove(&part);
                    if let Some(pulse) = before.and_then(|before| pulse.or(before)) {
                        let message =
                            "this pulse touches another press of its button, so the two are one";
                        let hint = "put a wait between them, such as \"wait 100ms\"";
                        self.report.error(pulse, message, hint);
                    }
                }
                Step::Wait(time) if time.is_zero() => {}
                Step::Wait(_) | Step::Until(..) => just_released = HashMap::new(),
                _ => {}
            }
        }
    }

    fn check_clock(&mut self, place: &str, what: &str) -> Option<()> {
        if self.clock > LONGEST_TIME.into() {
            let message = format!("with this {what} the clock passes its limit of 100 years");
            self.report.limit(place, message, "wait less");
            return None;
        }
        Some(())
    }

    fn begin_repeat(&mut self, words: &[&str]) {
        let line = self.report.stretch(words);
        let times = match words {
            [_, times] => times.parse().ok(),
            _ => None,
        };
        if times.is_none() {
            let hint = "write \"repeat COUNT\", then the steps, and then \"end\"";
            self.report
                .error(line, "cannot read this \"repeat\" step", hint);
        }
        self.open.push(Repeat {
            line,
            times: times.unwrap_or(1),
            before: (self.script.steps.len(), self.clock),
        });
    }

    fn end_repeat(&mut self, words: &[&str]) -> Option<()> {
        let Some(Repeat {
            line,
            times,
            before,
        }) = self.open.pop()
        else {
            (self.report).error(words[0], "\"end\" without \"repeat\"", "remove this line");
            return Some(());
        };
        if let Some(extra) = words.get(1) {
            let message = format!("\"{extra}\" is more than this line takes");
            self.report.error(extra, message, "write \"end\"");
        }
        let ((start, clock), end) = (before, self.script.steps.len());
        let length = start as u128 + (end - start) as u128 * u128::from(times);
        if length > MOST_STEPS.max(end) as u128 {
            let message = "with this repeat the script passes its limit of a million steps";
            self.report.limit(line, message, "repeat less often");
            return None;
        }
        self.clock = clock + (self.clock - clock) * u128::from(times);
        self.check_clock(line, "repeat")?;
        let Script { steps, lines } = &mut self.script;
        while steps.len() < length as usize {
            steps.extend_from_within(start..end);
            lines.extend_from_within(start..end);
        }
        steps.truncate(length as usize);
        lines.truncate(length as usize);
        Some(())
    }
}

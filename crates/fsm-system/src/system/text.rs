//! Steps and traces in words, with only what changed.

use std::fmt::{self, Debug, Write};

use fsm_check::__system::Narration;
use fsm_core::support::and_list;

use super::{Effect, Event, Record, System, World, input};
use crate::engine::{Engine, Loss, Problem, Trigger};
use crate::member::{Data, Id, Input, Refusal, with_names};
use crate::model::MAX_BACKLOG;

/// A state that is longer than this is shown by the fields that changed.
const SHORT_STATE: usize = 48;

/// A longer stem or loop is shown by its two ends, unless the format is `{:#}`.
const MOST_STEPS: usize = 200;

pub(super) fn state(engine: &Engine, part: usize, number: u32) -> String {
    let value = &engine.local(part, number).value;
    with_names(&engine.model.names, || format!("{value:?}"))
}

/// An input as the object of a verb.
pub(crate) fn object<M: Debug>(input: &Input<M>) -> String {
    match input {
        Input::Message { from, message } => format!("{message:?} from {from:?}"),
        Input::Timeout(timer) => format!("the timeout {timer:?}"),
        Input::Expiry(timer) => format!("the expiry of its timer {timer}"),
        Input::Local(name) => format!("the input {name:?}"),
        Input::Crash => "a crash".into(),
        Input::Restart => "its event for a restart".into(),
    }
}

pub(super) fn problem<M: Data>(engine: &Engine, problem: &Problem) -> String {
    let name = |part| engine.model.name(part);
    with_names(&engine.model.names, || match *problem {
        Problem::Rejected(part, number, trigger, refusal) => {
            let what = match trigger {
                Trigger::Packet(packet) => {
                    let packet = engine.packet(packet);
                    format!("{:?} from {}", packet.value, name(packet.from))
                }
                _ => object(&input::<M>(engine, part, trigger)),
            };
            let (name, state) = (name(part), state(engine, part, number));
            match refusal {
                Refusal::Unwired => format!("no `receive` of {name} makes an event of {what}"),
                _ => format!("{name} rejects {what} in the state {state}"),
            }
        }
        Problem::Mistake(part, ref text) => format!("{} {text}", name(part)),
        Problem::Asymmetry(ref text) => text.clone(),
        Problem::Backlog(packet) => format!(
            "the channel from {} to {} holds more than {MAX_BACKLOG} messages; give it a capacity",
            name(engine.packet(packet).from),
            name(engine.packet(packet).to),
        ),
        Problem::EndlessCalls => "the direct calls of one step do not end".into(),
    })
}

pub(crate) fn narrate<M: Data>(start: &World<M>, events: &[&Event<M>], stem: usize) -> Narration {
    let records = System::new(start.engine.clone()).follow(start, events.iter().copied());
    let digits = events.len().to_string().len() + 2;
    let margin = format!("\n{:digits$}  ", "");
    let (mut short, mut full, mut skipped) = (String::new(), String::new(), 0);
    for (number, record) in records.iter().enumerate() {
        let mut text = match number {
            0 => String::new(),
            _ if number == stem + 1 => format!("{margin}then, for ever:\n"),
            _ => "\n".into(),
        };
        let lines = record.to_string().replace('\n', &margin);
        _ = write!(text, "{number:digits$}  {lines}");
        full += &text;
        let (first, last) = match number <= stem {
            true => (0, stem),
            false => (stem + 1, events.len()),
        };
        if (number - first).min(last - number) >= MOST_STEPS / 2 {
            skipped += 1;
            continue;
        }
        if skipped > 0 {
            _ = write!(short, "{margin}({} more)", std::mem::take(&mut skipped));
        }
        short += &text;
    }
    let halt = records.last().and_then(Record::problem).map(String::from);
    Narration { short, full, halt }
}

impl<M: Data> fmt::Display for Record<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (engine, numbers) = (&*self.world().engine, &self.world().numbers);
        with_names(&engine.model.names, || {
            f.write_str(&self.headline())?;
            if self.event().is_none() {
                for (member, &number) in numbers[..engine.layout.members].iter().enumerate() {
                    let state = state(engine, member, number);
                    write!(f, "\n  {} is {state}", engine.model.name(member))?;
                }
            }
            let mut effects = self.effects();
            while let Some(first) = effects.first() {
                // The headline has told what the event's own member took, or what was lost.
                let is_told = self.event().is_some() && effects.len() == self.effects().len();
                let (line, used) = self.line(effects);
                if !is_told || !matches!(first, Effect::Took { .. } | Effect::Lost { .. }) {
                    write!(f, "\n  {line}")?;
                }
                effects = &effects[used..];
            }
            Ok(())
        })
    }
}

impl<M: Data> Record<M> {
    /// The event in a few words, such as `server gets Publish(0) from client`.
    pub fn headline(&self) -> String {
        let Some(event) = self.event() else {
            return "start".into();
        };
        with_names(&self.world().engine.model.names, || match event {
            Event::Deliver { from, to, message } => {
                format!("{to:?} gets {message:?} from {from:?}")
            }
            Event::Duplicate { from, to, message } => {
                format!("{to:?} gets {message:?} from {from:?}, and a copy stays in the channel")
            }
            Event::Lose { .. } => self.line(self.effects()).0,
            Event::Timeout { member, timer } => format!("{member:?} times out: {timer}"),
            Event::Expiry { member, timer } => {
                let (engine, before) =
                    (&self.world().engine, self.before().unwrap_or(self.world()));
                let armed = &engine
                    .local(member.index(), before.numbers[member.index()])
                    .armed;
                let mut armed = armed.iter().filter(|armed| armed.id() == *timer);
                let duration = armed.next().map(|armed| armed.duration());
                format!(
                    "{member:?} times out after {:?}",
                    duration.unwrap_or_default()
                )
            }
            Event::Local { member, name } => format!("{member:?}: {name}"),
            Event::Crash { member } => format!("{member:?} crashes"),
            Event::Restart { member } => format!("{member:?} restarts"),
            Event::Partition { side } => format!("a partition cuts off {}", names(side)),
            Event::Heal => "the partition heals".into(),
        })
    }

    /// The line for the first of `effects`, and how many it tells of.
    fn line(&self, effects: &[Effect<M>]) -> (String, usize) {
        let line = match &effects[0] {
            Effect::Took { member, input } => format!("{member:?} gets {}", object(input)),
            Effect::Dropped { member, input } => format!("{member:?} drops {}", object(input)),
            Effect::Changed {
                member,
                before,
                after,
            } => {
                format!("{member:?} becomes {}", changes(before, after))
            }
            Effect::Sent { from, message, .. } => {
                let receivers = effects.iter().map_while(|effect| match effect {
                    Effect::Sent {
                        from: f,
                        to,
                        message: m,
                    } if (f, m) == (from, message) => Some(*to),
                    _ => None,
                });
                let receivers: Vec<_> = receivers.collect();
                let line = format!("{from:?} sends {message:?} to {}", names(&receivers));
                return (line, receivers.len());
            }
            Effect::Lost {
                from,
                to,
                message,
                cause,
            } => {
                let cause = match cause {
                    Loss::Channel => String::new(),
                    Loss::Full => ": the channel is full".into(),
                    Loss::Down => format!(": {to:?} is down"),
                    Loss::Partition => " at the partition".into(),
                };
                format!("{message:?} from {from:?} to {to:?} is lost{cause}")
            }
            Effect::TimerSet { member, timer } => format!("{member:?} sets the timer {timer}"),
            Effect::TimerCancelled { member, timer } => {
                format!("{member:?} cancels the timer {timer}")
            }
            Effect::Observed(seen) => {
                let monitor = &self.world().engine.model.monitor_names[seen.monitor];
                format!("{:?} tells {monitor}: {:?}", seen.member, seen.value)
            }
        };
        (line, 1)
    }
}

fn names(members: &[Id]) -> String {
    and_list(members.iter().map(|member| format!("{member:?}")))
}

/// `after`, less the fields that `before` has too, if it is long and a struct or a variant.
pub(crate) fn changes(before: &str, after: &str) -> String {
    let (Some((_, old)), Some((head, new))) = (fields(before), fields(after)) else {
        return after.into();
    };
    if after.len() <= SHORT_STATE || !new.iter().any(|field| old.contains(field)) {
        return after.into();
    }
    let mut text = format!("{head} {{ ");
    for field in new.iter().filter(|field| !old.contains(field)) {
        _ = write!(text, "{field}, ");
    }
    text + ".. }"
}

/// Splits the `Debug` text `Name { a: 1, b: [2, 3] }` into its name and its fields.
fn fields(text: &str) -> Option<(&str, Vec<&str>)> {
    let (head, body) = text.strip_suffix(" }")?.split_once(" { ")?;
    let (mut fields, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut quote, mut is_escaped) = (None, false);
    for (place, sign) in body.char_indices() {
        match (quote, sign) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(opening), _) => quote = quote.filter(|_| sign != opening),
            (None, '"' | '\'') => quote = Some(sign),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            (None, ',') if depth == 0 => {
                fields.push(body[start..place].trim());
                start = place + 1;
            }
            _ => {}
        }
    }
    fields.push(body[start..].trim());
    Some((head, fields))
}

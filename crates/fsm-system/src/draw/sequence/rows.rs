//! Turns records into rows, and finds for each message that arrives the step that sent it.

use std::collections::{HashMap, VecDeque};

use fsm_draw::support::wrap;

use super::{Arrow, Fate, Note, Part, Row, Sequence, Tone};
use crate::draw::Pictures;
use crate::engine::Loss;
use crate::member::{Data, Id, Input};
use crate::model::Kind;
use crate::system::{Effect, Event, Record, changes};

const LABEL_COLUMNS: usize = 32;
const NOTE_COLUMNS: usize = 28;
const BANNER_COLUMNS: usize = 64;

/// A message in its channel.
struct Sending {
    step: usize,
    /// Its row as one in flight, until it has arrived once.
    row: Option<usize>,
}

struct Builder<'p, M> {
    pictures: &'p Pictures<M>,
    step: usize,
    /// A message's first row is taken back when it arrives.
    rows: Vec<Option<Row>>,
    channels: HashMap<(Id, Id, String), VecDeque<Sending>>,
}

impl<M: Data> Pictures<M> {
    /// The run as a sequence diagram.
    pub fn sequence(&self) -> Sequence {
        let mut builder = Builder {
            pictures: self,
            step: 0,
            rows: Vec::new(),
            channels: HashMap::new(),
        };
        for (step, record) in self.steps() {
            builder.step = step;
            if self.loop_start == Some(step) {
                builder.push(Part::Loop);
            }
            builder.record(record);
        }
        let name = |id| wrap(self.system.name(id), 1000).join(" ");
        Sequence {
            title: wrap(&self.title, 1000).join(" "),
            names: self.system.ids().map(name).collect(),
            rows: merged(builder.rows.into_iter().flatten()),
        }
    }
}

/// Joins the notes of one kind that a member has in a row, within a step.
fn merged(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut all: Vec<Row> = Vec::new();
    for row in rows {
        if let Some(last) = all.last_mut().filter(|last| last.step == row.step)
            && let (Part::Notes(old), Part::Notes(new)) = (&mut last.part, &row.part)
            && let ([old], [new]) = (&mut old[..], &new[..])
            && (old.member, old.tone) == (new.member, new.tone)
            && new.tone != Tone::Plain
        {
            old.lines.extend_from_slice(&new.lines);
        } else {
            all.push(row);
        }
    }
    all
}

fn lines(text: &str, columns: usize) -> Vec<String> {
    let mut lines = wrap(text, columns);
    if lines.is_empty() {
        lines.push(String::new());
    }
    lines
}

fn note(member: Id, text: &str, tone: Tone) -> Note {
    Note {
        member: member.index(),
        lines: lines(text, NOTE_COLUMNS),
        tone,
    }
}

impl<M: Data> Builder<'_, M> {
    fn push(&mut self, part: Part) {
        let step = self.step;
        self.rows.push(Some(Row { step, part }));
    }

    fn note(&mut self, member: Id, text: &str, tone: Tone) {
        self.push(Part::Notes(vec![note(member, text, tone)]));
    }

    fn record(&mut self, record: &Record<M>) {
        let (system, mut effects) = (&self.pictures.system, record.effects());
        if let Some(event) = record.event() {
            self.event(record, event);
            // The event has told what its own member took.
            match effects {
                [Effect::Took { .. }, rest @ ..] => effects = rest,
                [Effect::Dropped { member, .. }, rest @ ..] => {
                    self.note(*member, "drops it", Tone::Trouble);
                    effects = rest;
                }
                _ => {}
            }
        } else if self.pictures.shows_states && system.ids().len() > 0 {
            // A direct call at the start has changed its member by now.
            let state = |id| {
                let before = effects.iter().find_map(|effect| match effect {
                    Effect::Changed { member, before, .. } if *member == id => Some(before.clone()),
                    _ => None,
                });
                let text = before.unwrap_or_else(|| system.show(record.world().state(id)));
                note(id, &text, Tone::Plain)
            };
            self.push(Part::Notes(system.ids().map(state).collect()));
        }
        effects.iter().for_each(|effect| self.effect(effect));
        if let Some(problem) = record.problem() {
            self.push(Part::Banner(lines(problem, BANNER_COLUMNS), Tone::Trouble));
        }
    }

    fn event(&mut self, record: &Record<M>, event: &Event<M>) {
        let (system, headline) = (&self.pictures.system, record.headline());
        match *event {
            Event::Deliver {
                from,
                to,
                ref message,
            } => self.arrive(from, to, message, None, false),
            Event::Duplicate {
                from,
                to,
                ref message,
            } => self.arrive(from, to, message, None, true),
            // Its effect has the cause.
            Event::Lose { .. } => {}
            Event::Crash { member } => self.note(member, "crashes", Tone::Crash),
            Event::Restart { member } => self.note(member, "restarts", Tone::Restart),
            Event::Timeout { member, .. }
            | Event::Expiry { member, .. }
            | Event::Local { member, .. } => {
                let predicate = headline.strip_prefix(system.name(member));
                let predicate = predicate.map(|text| text.strip_prefix(':').unwrap_or(text));
                self.note(member, predicate.unwrap_or(&headline), Tone::Cause);
            }
            Event::Partition { .. } | Event::Heal => {
                self.push(Part::Banner(lines(&headline, BANNER_COLUMNS), Tone::Cause));
            }
        }
    }

    fn effect(&mut self, effect: &Effect<M>) {
        let (pictures, system) = (self.pictures, &self.pictures.system);
        match effect {
            Effect::Took { member, input } | Effect::Dropped { member, input } => {
                if let Input::Message { from, message } = input {
                    self.arrive(*from, *member, message, None, false);
                }
                if matches!(effect, Effect::Dropped { .. }) {
                    self.note(*member, "drops it", Tone::Trouble);
                }
            }
            Effect::Changed {
                member,
                before,
                after,
            } if pictures.shows_states => self.note(*member, &changes(before, after), Tone::Plain),
            Effect::Sent { from, to, message } => {
                let (text, step, row) = (system.show(message), self.step, Some(self.rows.len()));
                self.message(*from, *to, &text, "in flight", Fate::InFlight);
                let channel = self.channels.entry((*from, *to, text)).or_default();
                channel.push_back(Sending { step, row });
            }
            Effect::Lost {
                from,
                to,
                message,
                cause,
            } => self.arrive(*from, *to, message, Some(*cause), false),
            Effect::TimerSet { member, timer } if pictures.shows_timers => {
                self.note(*member, &format!("sets {timer}"), Tone::Cause);
            }
            Effect::TimerCancelled { member, timer } if pictures.shows_timers => {
                self.note(*member, &format!("cancels {timer}"), Tone::Cause);
            }
            Effect::Observed(seen) => {
                let monitor = system.monitor_names().nth(seen.monitor());
                let (monitor, value) = (monitor.unwrap_or_default(), system.show(seen.value()));
                let text = format!("tells {monitor}: {value}");
                self.note(seen.member(), &text, Tone::Observation);
            }
            _ => {}
        }
    }

    /// A message arrives, or is lost. Equal messages cannot be told apart, so the oldest goes first.
    fn arrive(&mut self, from: Id, to: Id, message: &M, loss: Option<Loss>, leaves_copy: bool) {
        let system = &self.pictures.system;
        let text = system.show(message);
        let channel = self.channels.entry((from, to, text.clone())).or_default();
        let replays = system.channel(from, to).kind == Kind::Replaying;
        // What was sent anew is no copy.
        if replays && channel.len() > 1 && channel[0].row.is_none() {
            channel.pop_front();
        }
        let sending = match loss {
            Some(Loss::Full) => channel.pop_back(),
            _ if leaves_copy || replays => channel.front_mut().map(|kept| Sending {
                step: kept.step,
                row: kept.row.take(),
            }),
            _ => channel.pop_front(),
        };
        let is_copy = sending.as_ref().is_some_and(|sent| sent.row.is_none());
        let mut remarks = Vec::from_iter(is_copy.then(|| "a copy".to_owned()));
        remarks.extend(loss.map(|cause| match cause {
            Loss::Channel => "lost".into(),
            Loss::Full => "lost: channel full".into(),
            Loss::Down => "lost: receiver down".into(),
            Loss::Partition => "lost: partition".into(),
        }));
        if let Some(Sending { step, row }) = sending {
            if let Some(row) = row {
                self.rows[row] = None;
            }
            remarks.extend((step + 1 < self.step).then(|| format!("sent in {step}")));
        }
        let fate = match (loss, is_copy) {
            (Some(_), _) => Fate::Lost,
            (None, true) => Fate::ArrivesAgain,
            (None, false) => Fate::Arrives,
        };
        self.message(from, to, &text, &remarks.join(", "), fate);
    }

    /// Adds one row.
    fn message(&mut self, from: Id, to: Id, text: &str, remark: &str, fate: Fate) {
        let text = match remark {
            "" => text.to_owned(),
            _ if text.len() + remark.len() + 3 <= LABEL_COLUMNS => format!("{text} ({remark})"),
            _ => format!("{text}\n({remark})"),
        };
        if from == to {
            return self.note(to, &format!("to itself: {text}"), Tone::Cause);
        }
        self.push(Part::Arrow(Arrow {
            from: from.index(),
            to: to.index(),
            lines: lines(&text, LABEL_COLUMNS),
            fate,
        }));
    }
}

//! Part of each program that `program.rs` builds, and not of the tests themselves.

use std::time::Duration;

use fsm_core::Automaton;
use fsm_run::{Polled, StepError, Timers};

/// What an output means to the player.
#[allow(dead_code)]
pub enum Heard<E> {
    Label(String),
    /// An event for the chart itself, after a delay and with an id.
    Event(E, Duration, Option<&'static str>),
    Cancel(&'static str),
}

pub type Play = fn(&str) -> String;

/// Plays a script of event names, and of times to let pass, as in `+250` for milliseconds.
/// Gives `states | outputs` for the start and for each word, with `;` between them.
pub fn play<A: Automaton>(
    chart: A,
    script: &str,
    from_name: fn(&str) -> Option<A::Event<'static>>,
    active: fn(&A::State) -> Vec<&'static str>,
    hear: fn(A::Output) -> Heard<A::Event<'static>>,
) -> String {
    let (labels, mut ids) = (std::cell::RefCell::new(Vec::new()), Vec::new());
    let mut handler = |output, timers: &mut Timers<_, 32>| match hear(output) {
        Heard::Label(label) => labels.borrow_mut().push(label),
        Heard::Event(event, delay, id) => {
            timers.set(ids.len() as u32, delay, event);
            ids.push(id);
        }
        Heard::Cancel(id) => {
            let sent = (0..).zip(&ids).filter(|(_, sent)| **sent == Some(id));
            sent.for_each(|(key, _)| timers.cancel(key));
        }
    };
    let (mut now, mut steps) = (Duration::ZERO, Vec::new());
    let mut run = Polled::new(chart, now, &mut handler).unwrap();
    for word in ["+0"].into_iter().chain(script.split_whitespace()) {
        if let Some(millis) = word.strip_prefix('+') {
            now += Duration::from_millis(millis.parse().unwrap());
        } else if let Some(event) = from_name(word) {
            let stepped = run.step(&event, now, &mut handler);
            assert!(!matches!(stepped, Err(StepError::TooManyTimers(_))));
        }
        while let Some(due) = run.next_deadline().filter(|&due| due <= now) {
            run.poll(due, &mut handler).unwrap();
        }
        let labels = labels.take().join(" ");
        steps.push(format!("{} | {labels}", active(run.state()).join(" ")));
    }
    steps.join(";")
}

/// Answers each line `NUMBER SCRIPT` of standard input with one line.
pub fn serve(charts: &[Play]) {
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let (number, script) = line.split_once(' ').unwrap();
        let play = charts[number.parse::<usize>().unwrap()];
        let trace = std::panic::catch_unwind(|| play(script));
        println!("{}", trace.unwrap_or_else(|_| "panicked | ".to_owned()));
    }
}

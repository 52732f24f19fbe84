use std::fmt::Display;
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A line on standard error, if that is a terminal, from the first second of work until it is dropped.
#[derive(Debug)]
pub struct Progress {
    start: Option<Instant>,
    spinner: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn start() -> Self {
        Self {
            start: std::io::stderr().is_terminal().then(Instant::now),
            spinner: OnceLock::new(),
        }
    }

    /// Sets the line. Any thread may call this.
    pub fn show(&self, message: impl Display) {
        let Some(elapsed) = self
            .start
            .map(|start| start.elapsed())
            .filter(|elapsed| elapsed.as_secs() >= 1)
        else {
            return;
        };
        let spinner = self.spinner.get_or_init(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
                .expect("the template is valid");
            let spinner = ProgressBar::new_spinner()
                .with_style(style)
                .with_elapsed(elapsed);
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_message(super::plain(&message.to_string()));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(spinner) = self.spinner.get() {
            spinner.finish_and_clear();
        }
    }
}

/// Runs `work`, with a spinner if it lasts. The message is formatted anew at each tick.
pub fn busy<T>(message: impl Display + Send, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let progress = Progress::start();
            while done.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                progress.show(&message);
            }
        });
        work()
    })
}

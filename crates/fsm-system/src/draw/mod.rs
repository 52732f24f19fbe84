//! Pictures of a system and of its runs.
//!
//! | To see | Use |
//! |---|---|
//! | the messages of a run, as text, Mermaid or SVG | [`Pictures::sequence`] |
//! | a run on a page that plays it, with each member's diagram | [`Pictures::scene`] |
//! | who talks to whom | [`System::topology`] |
//!
//! [`System::pictures`] starts from a checker's trace, and [`System::pictures_of`] from any records.

mod scene;
mod sequence;
mod topology;

pub use sequence::Sequence;

use std::fmt;

use fsm_check::__system::Account;
use fsm_check::Trace;

use crate::member::Data;
use crate::system::{Event, Record, System, World};

/// One run of a system, ready to be drawn.
#[must_use]
pub struct Pictures<M> {
    system: System<M>,
    title: String,
    records: Vec<Record<M>>,
    /// The first record of a lasso's loop.
    loop_start: Option<usize>,
    /// What a checker's trace is evidence of.
    account: Option<Account>,
    shows_states: bool,
    shows_timers: bool,
    charts: Vec<scene::MemberChart<M>>,
}

impl<M: Data> System<M> {
    /// The pictures of a checker's trace, with its loop if it is a lasso.
    ///
    /// # Panics
    ///
    /// If the trace is of another system.
    pub fn pictures(&self, trace: &Trace<World<M>, Event<M>>) -> Pictures<M> {
        Pictures {
            loop_start: (!trace.cycle().is_empty()).then(|| trace.stem().len() + 1),
            account: Some(trace.page_account()),
            ..self.pictures_of(self.records(trace))
        }
    }

    /// The pictures of consecutive records, such as the first of a [`random_run`](Self::random_run).
    ///
    /// # Panics
    ///
    /// If a record is of another system.
    pub fn pictures_of(&self, records: impl IntoIterator<Item = Record<M>>) -> Pictures<M> {
        let records: Vec<_> = records.into_iter().collect();
        let is_own = |r: &Record<M>| std::sync::Arc::ptr_eq(&r.world().engine, &self.engine);
        assert!(records.iter().all(is_own), "a record is of another system");
        Pictures {
            system: self.clone(),
            title: "A run of the system".into(),
            records,
            loop_start: None,
            account: None,
            shows_states: true,
            shows_timers: false,
            charts: Vec::new(),
        }
    }
}

impl<M: Data> Pictures<M> {
    /// Sets the heading of the page, and the name of the SVG for screen readers.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Leaves members' states out of the sequence diagram.
    pub fn hide_states(mut self) -> Self {
        self.shows_states = false;
        self
    }

    /// Shows in the sequence diagram when timers are set and cancelled, not only when they fire.
    pub fn show_timers(mut self) -> Self {
        self.shows_timers = true;
        self
    }

    /// The records with the numbers of their steps. The start is step 0.
    fn steps(&self) -> impl Iterator<Item = (usize, &Record<M>)> {
        let lacks_start = self.records.first().is_some_and(|r| r.event().is_some());
        (usize::from(lacks_start)..).zip(&self.records)
    }
}

impl<M> fmt::Debug for Pictures<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pictures")
            .field("title", &self.title)
            .field("records", &self.records.len())
            .finish_non_exhaustive()
    }
}

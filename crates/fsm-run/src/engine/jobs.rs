//! The effects and timers that outputs have started, until they end or are cancelled.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use fsm_core::Automaton;

use super::log::Origin;
use crate::effects::{CancelOnDrop, Cancellation, Job, Name, Scope, Work};
use crate::handle::Event;
use crate::platform::{BoxFuture, Platform};
use crate::wake::{lock, register};

enum Activity<E> {
    Timer { due: Duration, event: E },
    Effect(BoxFuture<Option<E>>, Waker),
}

struct Active<A: Automaton> {
    activity: Activity<Event<A>>,
    scope: Scope<A::State>,
    name: Option<Name>,
    /// With a journal: the job's output, and its place among the jobs of that output.
    #[cfg_attr(not(feature = "journal"), allow(dead_code))]
    source: Option<(Arc<Origin>, usize)>,
}

/// The effects that have asked to be polled, and the driver to tell.
#[derive(Default)]
struct Woken {
    ids: VecDeque<u64>,
    driver: Option<Waker>,
}

struct JobWaker {
    id: u64,
    woken: Arc<Mutex<Woken>>,
}

impl Wake for JobWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut woken = lock(&self.woken);
        woken.ids.push_back(self.id);
        let driver = woken.driver.take();
        drop(woken);
        if let Some(driver) = driver {
            driver.wake();
        }
    }
}

/// Jobs are numbered in the order of their start. All other fields are indices into `active`.
pub(crate) struct Jobs<A: Automaton> {
    active: BTreeMap<u64, Active<A>>,
    next_id: u64,
    timers: BTreeSet<(Duration, u64)>,
    names: BTreeMap<Name, u64>,
    owned: BTreeSet<(usize, u64)>,
    conditional: BTreeSet<u64>,
    woken: Option<Arc<Mutex<Woken>>>,
}

impl<A: Automaton<Event<'static>: Send + 'static>> Jobs<A> {
    pub fn start(&mut self, job: Job<A>, source: Option<(Arc<Origin>, usize)>, on: &Platform) {
        let Job { work, scope, name } = job;
        let id = self.next_id;
        self.next_id += 1;
        let activity = match work {
            Work::Timer { due, event } => {
                self.timers.insert((due, id));
                Activity::Timer { due, event }
            }
            Work::Future(future) => Activity::Effect(future, self.first_waker(id)),
            Work::Blocking(work) => {
                let guard = CancelOnDrop(Arc::<Cancellation>::default());
                let asked = Arc::clone(&guard.0);
                let result = on.offload(move || (!asked.is_cancelled()).then(|| work(&asked))?);
                let future = async move {
                    let _guard = guard;
                    result.await
                };
                Activity::Effect(Box::pin(future), self.first_waker(id))
            }
        };
        match scope {
            Scope::Detached => {}
            Scope::State(state) => _ = self.owned.insert((state, id)),
            Scope::While(_) => _ = self.conditional.insert(id),
        }
        if let Some(name) = &name {
            self.names.insert(name.clone(), id);
        }
        let job = Active {
            activity,
            scope,
            name,
            source,
        };
        self.active.insert(id, job);
    }
}

impl<A: Automaton> Jobs<A> {
    pub fn new() -> Self {
        Self {
            active: BTreeMap::new(),
            next_id: 0,
            timers: BTreeSet::new(),
            names: BTreeMap::new(),
            owned: BTreeSet::new(),
            conditional: BTreeSet::new(),
            woken: None,
        }
    }

    /// A waker for a new effect, which is woken at once so that it gets its first poll.
    fn first_waker(&mut self, id: u64) -> Waker {
        let woken = Arc::clone(self.woken.get_or_insert_default());
        lock(&woken).ids.push_back(id);
        Arc::new(JobWaker { id, woken }).into()
    }

    fn remove(&mut self, id: u64) -> Option<Activity<Event<A>>> {
        let job = self.active.remove(&id)?;
        if let Activity::Timer { due, .. } = job.activity {
            self.timers.remove(&(due, id));
        }
        if let Some(name) = &job.name {
            self.names.remove(name);
        }
        match job.scope {
            Scope::Detached => {}
            Scope::State(state) => _ = self.owned.remove(&(state, id)),
            Scope::While(_) => _ = self.conditional.remove(&id),
        }
        Some(job.activity)
    }

    pub fn cancel(&mut self, name: &Name) {
        if let Some(&id) = self.names.get(name) {
            self.remove(id);
        }
    }

    #[inline]
    pub fn cancel_those_of(&mut self, state: usize) {
        while !self.owned.is_empty()
            && let Some(&(_, id)) = self.owned.range((state, 0)..=(state, u64::MAX)).next()
        {
            self.remove(id);
        }
    }

    #[inline]
    pub fn cancel_unless_in(&mut self, state: &A::State) {
        if self.conditional.is_empty() {
            return;
        }
        let ended: Vec<u64> = (self.conditional.iter().copied())
            .filter(|id| matches!(&self.active[id].scope, Scope::While(holds) if !holds(state)))
            .collect();
        for id in ended {
            self.remove(id);
        }
    }

    /// Ends the jobs that a run does not wait for: timers, and effects with a condition.
    pub fn cancel_unawaited(&mut self) {
        while let Some(id) =
            (self.conditional.first().copied()).or(self.timers.first().map(|timer| timer.1))
        {
            self.remove(id);
        }
    }

    #[inline]
    pub fn next_deadline(&self) -> Option<Duration> {
        self.timers.first().map(|&(due, _)| due)
    }

    pub fn expire(&mut self) -> Option<Event<A>> {
        match self.remove(self.timers.first()?.1)? {
            Activity::Timer { event, .. } => Some(event),
            Activity::Effect(..) => None,
        }
    }

    /// The next effect that asks to be polled. With none, `driver` is woken when one does.
    #[inline]
    pub fn next_woken(&self, driver: &Waker) -> Option<u64> {
        if self.effects() == 0 {
            return None;
        }
        let mut woken = lock(self.woken.as_ref()?);
        let id = woken.ids.pop_front();
        if id.is_none() {
            register(&mut woken.driver, driver);
        }
        id
    }

    /// Polls an effect, and gives its result if that ends it.
    pub fn poll(&mut self, id: u64) -> Poll<Option<Event<A>>> {
        let Some(Activity::Effect(future, waker)) =
            self.active.get_mut(&id).map(|job| &mut job.activity)
        else {
            return Poll::Pending;
        };
        let result = future.as_mut().poll(&mut Context::from_waker(waker));
        if result.is_ready() {
            self.remove(id);
        }
        result
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    #[inline]
    pub fn effects(&self) -> usize {
        self.active.len() - self.timers.len()
    }

    /// Whether an effect runs that the end of a run waits for.
    pub fn any_awaited(&self) -> bool {
        self.active.values().any(|job| {
            matches!(job.activity, Activity::Effect(..)) && !matches!(job.scope, Scope::While(_))
        })
    }

    /// Where each job came from, oldest first, so that the jobs of one output are neighbours.
    #[cfg(feature = "journal")]
    pub fn sources(&self) -> impl Iterator<Item = &(Arc<Origin>, usize)> {
        self.active.values().filter_map(|job| job.source.as_ref())
    }
}

//! Cuts down the run that a probe found. Every run that is kept has been replayed to a fault of
//! the same kind.
//!
//! Two methods take turns. Leaving events out (delta debugging; Zeller and Hildebrandt, 2002)
//! removes what has nothing to do with the fault. A breadth-first search of the states near the
//! run removes its loops and detours.

use fsm_core::support::{Meter, StopCondition};
use hashbrown::HashSet;

use super::tracker::{Catch, Judgement, Sign, Tracker, fingerprint};
use crate::limits::Limit;
use crate::model::pack::Key;

/// The steps that shortening may take, and how many more for each step of the probe's run.
const WORK: (usize, usize) = (4_000_000, 200);
/// The most states off the run that one search stores.
const NEARBY: usize = 20_000;

/// Shortens `catch`, and says whether no run to such a fault is shorter. At a limit it is still a
/// run to the fault.
pub(super) fn shorten(
    tracker: &mut dyn Tracker,
    starts: &[Key],
    catch: &mut Catch,
    memory: usize,
    stop: StopCondition<'_>,
) -> Result<bool, Limit> {
    let mut shortener = Shortener {
        tracker,
        starts,
        left: WORK.0 + WORK.1 * catch.offers.len(),
        catch,
        memory,
        meter: Meter::new(stop, 256),
    };
    match shortener.run() {
        Err(Limit::Steps) => Ok(false),
        result => result,
    }
}

struct Shortener<'s, 'c> {
    tracker: &'s mut dyn Tracker,
    starts: &'s [Key],
    /// The best so far.
    catch: &'s mut Catch,
    memory: usize,
    left: usize,
    meter: Meter<'c>,
}

/// A state that the search near the run has found.
struct Node {
    key: Key,
    /// A start is its own parent, and has its index among the starts as its offer.
    parent: usize,
    offer: u32,
    /// The steps since the last state of the run.
    distance: usize,
}

/// How a search near the run ended.
#[derive(PartialEq)]
enum Reach {
    /// It left nothing out, so it found a shortest run.
    All,
    Radius,
    Full,
}

impl Shortener<'_, '_> {
    fn run(&mut self) -> Result<bool, Limit> {
        loop {
            let length = self.catch.offers.len();
            if length == 0 {
                return Ok(true);
            }
            self.leave_out()?;
            let mut radius = 0;
            loop {
                match self.search_near(radius)? {
                    Reach::All => return Ok(true),
                    Reach::Radius => radius = (2 * radius).max(1),
                    Reach::Full => break,
                }
            }
            if self.catch.offers.len() == length {
                return Ok(false);
            }
        }
    }

    fn spend(&mut self) -> Result<(), Limit> {
        self.left = self.left.checked_sub(1).ok_or(Limit::Steps)?;
        self.meter.spend(1).map_err(Limit::interrupted)
    }

    /// Loads a state. It counts as faulty only if its fault is of the kind that was caught.
    fn enter(&mut self, key: &[u64]) -> Result<Judgement, Limit> {
        Ok(match (self.tracker.enter(key)?, self.catch.sign) {
            (Judgement::Sound, Sign::Dirty(_)) => {
                let cursor = self.tracker.cursor();
                let dirty = (0..cursor.offers().0).find(|&offer| {
                    let effect = cursor.step(offer);
                    effect.changed && !effect.accepted
                });
                dirty.map_or(Judgement::Sound, |offer| {
                    Judgement::Faulty(Sign::Dirty(offer))
                })
            }
            (found @ Judgement::Faulty(Sign::Dirty(_)), Sign::Dirty(_)) => found,
            (Judgement::Faulty(sign), caught) if sign != caught => Judgement::Barred,
            (found, _) => found,
        })
    }

    /// The state after an event, if that is accepted and changes it.
    fn successor(&mut self, offer: usize) -> Result<Option<Key>, Limit> {
        self.spend()?;
        let cursor = self.tracker.cursor();
        let effect = cursor.step(offer);
        Ok((effect.accepted && effect.changed).then(|| cursor.key()))
    }

    /// Has the tracker remember the run's events, and gives the fingerprints of its states.
    fn retrace(&mut self) -> Result<HashSet<u64>, Limit> {
        let mut key = self.starts[self.catch.start].clone();
        let mut prints = HashSet::from_iter([fingerprint(&key)]);
        self.tracker.forget();
        for step in 0..self.catch.offers.len() {
            let offer = self.catch.offers[step] as usize;
            self.tracker.cursor().load(&key);
            self.tracker.remember(offer);
            key = self.successor(offer)?.ok_or(Limit::Nondeterminism)?;
            prints.insert(fingerprint(&key));
        }
        Ok(prints)
    }

    /// Tries the run without stretches of its events, from halves down to single ones. It may use
    /// half of the work that is left, since its cost grows with the square of the length.
    fn leave_out(&mut self) -> Result<(), Limit> {
        self.retrace()?;
        let mut events: Vec<usize> = (0..self.catch.offers.len()).collect();
        let (mut size, reserve) = (events.len(), self.left / 2);
        while size > 1 {
            size = size.min(events.len()).div_ceil(2);
            let (mut first, mut key) = (0, self.starts[self.catch.start].clone());
            while first < events.len() && self.left > reserve {
                let end = events.len().min(first + size);
                if let Some((taken, sign)) = self.replay(&key, &events[end..])? {
                    events.truncate(first);
                    events.extend(taken.iter().map(|&(event, _)| event));
                    self.catch.offers.truncate(first);
                    (self.catch.offers).extend(taken.iter().map(|&(_, offer)| offer));
                    self.catch.sign = sign;
                    continue;
                }
                for step in first..end {
                    self.tracker.cursor().load(&key);
                    let next = self.successor(self.catch.offers[step] as usize)?;
                    key = next.ok_or(Limit::Nondeterminism)?;
                }
                first = end;
            }
        }
        Ok(())
    }

    /// Takes those of the remembered `events` that can happen, from the state `key`. If that comes
    /// to the fault, gives the events taken, each with its offer.
    fn replay(&mut self, key: &[u64], events: &[usize]) -> Result<Option<Replayed>, Limit> {
        let (mut judgement, mut taken) = (self.enter(key)?, Vec::new());
        for &event in events {
            if judgement != Judgement::Sound {
                break;
            }
            let Some(offer) = self.tracker.recall(event) else {
                self.spend()?;
                continue;
            };
            if let Some(next) = self.successor(offer)? {
                taken.push((event, offer as u32));
                judgement = self.enter(&next)?;
            }
        }
        Ok(match judgement {
            Judgement::Faulty(sign) => Some((taken, sign)),
            _ => None,
        })
    }

    /// Searches breadth first among the states that are at most `radius` steps off the run.
    fn search_near(&mut self, radius: usize) -> Result<Reach, Limit> {
        let on_run = self.retrace()?;
        let (mut nodes, mut seen, mut reach) = (Vec::new(), HashSet::new(), Reach::All);
        for (index, key) in self.starts.iter().enumerate() {
            if seen.insert(fingerprint(key)) {
                nodes.push(Node {
                    key: key.clone(),
                    parent: nodes.len(),
                    offer: index as u32,
                    distance: 0,
                });
            }
        }
        let (most, mut bytes, mut id) = (nodes.len() + on_run.len() + NEARBY, 0, 0);
        while id < nodes.len() {
            match self.enter(&nodes[id].key)? {
                Judgement::Sound => {}
                Judgement::Barred => {
                    id += 1;
                    continue;
                }
                Judgement::Faulty(sign) => {
                    *self.catch = run_to(&nodes, id, sign);
                    return Ok(reach);
                }
            }
            for offer in 0..self.tracker.cursor().offers().0 {
                let Some(key) = self.successor(offer)? else {
                    continue;
                };
                let print = fingerprint(&key);
                let distance = match on_run.contains(&print) {
                    true => 0,
                    false => nodes[id].distance + 1,
                };
                if distance > radius && !seen.contains(&print) {
                    reach = Reach::Radius;
                } else if seen.insert(print) {
                    // The vector and the set may each hold twice what they need.
                    bytes += 2 * (size_of::<Node>() + 16) + size_of_val(&key[..]).max(64);
                    if nodes.len() == most || bytes > self.memory / 2 {
                        return Ok(Reach::Full);
                    }
                    nodes.push(Node {
                        key,
                        parent: id,
                        offer: offer as u32,
                        distance,
                    });
                }
            }
            id += 1;
        }
        // The run itself lies within any radius.
        Err(Limit::Nondeterminism)
    }
}

/// Remembered events with their offers, and the fault that they lead to.
type Replayed = (Vec<(usize, u32)>, Sign);

fn run_to(nodes: &[Node], mut id: usize, sign: Sign) -> Catch {
    let mut offers = Vec::new();
    while nodes[id].parent != id {
        offers.push(nodes[id].offer);
        id = nodes[id].parent;
    }
    offers.reverse();
    Catch {
        start: nodes[id].offer as usize,
        offers,
        sign,
    }
}

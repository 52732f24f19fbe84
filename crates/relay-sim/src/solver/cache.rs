//! A hash table of a shape's models, by setting. Entries are never removed, so readers need no lock.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

use super::model::Model;
use super::shape::BranchKey;
use super::{Branch, Shape, Unsolved};

/// The bytes that the caches of one circuit have taken.
#[derive(Debug, Default)]
pub(crate) struct Budget(AtomicUsize);

impl Budget {
    const MOST: usize = 64 << 20;

    fn take(&self, bytes: usize) -> bool {
        let more = |taken: usize| Some(taken + bytes).filter(|&taken| taken <= Self::MOST);
        self.0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, more)
            .is_ok()
    }
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// The setting's first word, which is all of it in most blocks.
    first: u64,
    more: Box<[u64]>,
    model: Model,
}

impl Entry {
    #[inline]
    fn is_for(&self, setting: &[u64]) -> bool {
        self.first == setting[0] && (setting.len() == 1 || *self.more == setting[1..])
    }
}

/// A model that is in the cache, or that did not fit.
#[derive(Debug)]
pub(crate) enum ModelRef<'a> {
    Cached(&'a Model),
    Owned(Box<Model>),
}

impl Deref for ModelRef<'_> {
    type Target = Model;

    #[inline]
    fn deref(&self) -> &Model {
        match self {
            Self::Cached(model) => model,
            Self::Owned(model) => model,
        }
    }
}

type Slot = OnceLock<Box<Entry>>;

#[derive(Debug)]
pub(super) struct Cache {
    slots: OnceLock<Box<[Slot]>>,
    /// There are two to this power of slots.
    power: u32,
    /// The shapes of the pieces that dynamic partitioning has cut from this one.
    pieces: Mutex<HashMap<Vec<BranchKey>, Arc<Shape>>>,
    budget: Arc<Budget>,
}

impl Cache {
    const PROBES: usize = 8;

    pub fn new(setting_bits: usize, budget: Arc<Budget>) -> Self {
        Self {
            slots: OnceLock::new(),
            power: (setting_bits as u32 + 1).min(13),
            pieces: Mutex::default(),
            budget,
        }
    }

    pub fn piece(
        &self,
        branches: Vec<Branch>,
        build: impl FnOnce(Vec<Branch>, Arc<Budget>) -> Shape,
    ) -> Arc<Shape> {
        let key: Vec<_> = branches.iter().map(Branch::key).collect();
        let mut pieces = self.pieces.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(piece) = pieces.get(&key) {
            return Arc::clone(piece);
        }
        let bytes = 2 * size_of::<Shape>() + size_of_val(&key[..]) + size_of_val(&branches[..]);
        let piece = Arc::new(build(branches, Arc::clone(&self.budget)));
        if self.budget.take(bytes) {
            pieces.insert(key, Arc::clone(&piece));
        }
        piece
    }

    #[inline]
    fn probes<'a>(
        &self,
        slots: &'a [Slot],
        setting: &[u64],
    ) -> impl Iterator<Item = &'a Slot> + use<'a> {
        let hash = setting.iter().fold(0u64, |hash, word| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let (start, mask) = ((hash >> (64 - self.power)) as usize, (1 << self.power) - 1);
        (0..Self::PROBES).map_while(move |probe| slots.get((start + probe) & mask))
    }

    #[inline]
    pub fn get(&self, setting: &[u64]) -> Option<&Model> {
        let entry = self
            .probes(self.slots.get()?, setting)
            .map_while(Slot::get)
            .find(|entry| entry.is_for(setting))?;
        Some(&entry.model)
    }

    #[inline]
    pub fn get_or_build(
        &self,
        setting: &[u64],
        build: impl FnOnce() -> Result<Model, Unsolved>,
    ) -> Result<ModelRef<'_>, Unsolved> {
        match self.get(setting) {
            Some(model) => Ok(ModelRef::Cached(model)),
            None => build().map(|model| self.keep(setting, model)),
        }
    }

    #[cold]
    fn keep(&self, setting: &[u64], model: Model) -> ModelRef<'_> {
        let slots = self.slots.get_or_init(|| {
            let wanted = 1 << self.power;
            let granted = if self.budget.take(wanted * size_of::<Slot>()) {
                wanted
            } else {
                0
            };
            (0..granted).map(|_| Slot::new()).collect()
        });
        let bytes = size_of::<Entry>() + size_of_val(setting) + model.heap_bytes();
        let mut model = Some(model);
        if let Some(slot) = self
            .probes(slots, setting)
            .find(|slot| slot.get().is_none())
            && self.budget.take(bytes)
        {
            // Another thread may fill the slot first, and then the model is still ours.
            let entry = slot.get_or_init(|| {
                Box::new(Entry {
                    first: setting[0],
                    more: setting[1..].into(),
                    model: model.take().expect("this runs at most once"),
                })
            });
            if model.is_none() {
                return ModelRef::Cached(&entry.model);
            }
        }
        ModelRef::Owned(Box::new(model.expect("no slot took it")))
    }
}

//! How a guess splits the candidates.

use std::fmt;
use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use itertools::Either;

use super::{List, Replies, Reply};

/// n·log₂ n, and 0 for 0.
pub(crate) fn weighted_log(size: u32) -> f64 {
    f64::from(size) * f64::from(size.max(1)).log2()
}

const TABULATED: usize = 8192;

static WEIGHTED_LOGS: LazyLock<Box<[f64; TABULATED]>> =
    LazyLock::new(|| Box::new(std::array::from_fn(|size| weighted_log(size as u32))));

/// The entropy of chances that are in proportion to `weights`, whose sum is `total`.
pub(super) fn entropy(weights: impl Iterator<Item = u64>, total: u64) -> f64 {
    let term = |weight| weight as f64 * (total as f64 / weight as f64).log2();
    weights.map(term).sum::<f64>() / total as f64
}

/// The candidates of a [`List`] that give one reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part {
    pub reply: Reply,
    pub size: u32,
    pub weight: u64,
}

/// How many candidates would give each reply to one guess.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Partition {
    length: u8,
    /// By [`Reply::index`].
    sizes: [u32; Reply::COUNT],
    /// In place of `sizes`, for a [`List`]: the parts that are not empty, in order.
    listed: Option<Arc<[Part]>>,
}

impl Partition {
    /// No candidates yet, on a board of this length.
    pub(crate) fn empty(length: usize) -> Self {
        Self {
            length: length as u8,
            sizes: [0; Reply::COUNT],
            listed: None,
        }
    }

    /// `parts` are not empty, and come in any order.
    pub(crate) fn of_parts(list: &List, mut parts: Vec<Part>) -> Self {
        parts.sort_unstable();
        Self {
            listed: Some(parts.into()),
            ..Self::empty(list.length())
        }
    }

    /// How `guess` splits `secrets`.
    pub(crate) fn of_guess(list: &List, secrets: &[u32], guess: u32) -> Self {
        // Counters by id are quicker than a table of hashes, unless most would stay at 0.
        let is_dense = list.id_count() <= secrets.len();
        let mut dense = vec![(0, 0); if is_dense { list.id_count() } else { 0 }];
        let mut sparse = HashMap::new();
        for (&secret, id) in secrets.iter().zip(list.scores(secrets, guess)) {
            let sums = match dense.get_mut(id as usize) {
                Some(sums) => sums,
                None => sparse.entry(id).or_insert((0, 0)),
            };
            *sums = (sums.0 + 1, sums.1 + list.weight(secret));
        }
        let sums = (0..)
            .zip(dense)
            .chain(sparse)
            .filter(|(_, sums)| sums.0 > 0);
        let parts = sums.map(|(id, (size, weight))| Part {
            reply: list.reply(id),
            size,
            weight,
        });
        Self::of_parts(list, parts.collect())
    }

    fn part(&self, reply: Reply) -> Option<&Part> {
        let parts = self.listed.as_deref()?;
        parts.get(parts.binary_search_by_key(&reply, |part| part.reply).ok()?)
    }

    /// The sizes by [`Reply::index`], empty parts included. The winning reply is the last.
    /// A partition of a [`List`] has none.
    #[inline]
    pub(crate) fn slots(&self) -> &[u32] {
        &self.sizes[..Reply::count(self.length.into())]
    }

    #[inline]
    pub(crate) fn slots_mut(&mut self) -> &mut [u32] {
        &mut self.sizes[..Reply::count(self.length.into())]
    }

    /// As [`slots_mut`](Self::slots_mut), with the slots of longer codes, which must stay 0.
    #[inline]
    pub(crate) fn padded_slots_mut(&mut self) -> &mut [u32; Reply::COUNT] {
        &mut self.sizes
    }

    /// How many candidates would give `reply`.
    #[inline]
    pub fn size(&self, reply: Reply) -> usize {
        match (&self.listed, reply.kind()) {
            (None, Replies::Counts) => self.sizes.get(reply.index()).map_or(0, |&n| n as usize),
            _ => self.part(reply).map_or(0, |part| part.size as usize),
        }
    }

    /// The chance of `reply`: the share of its part in the candidates' weight.
    pub fn chance(&self, reply: Reply) -> f64 {
        let weight = self.part(reply).map(|part| part.weight);
        weight.unwrap_or(self.size(reply) as u64) as f64 / self.weight() as f64
    }

    fn weight(&self) -> u64 {
        match &self.listed {
            Some(parts) => parts.iter().map(|part| part.weight).sum(),
            None => self.total() as u64,
        }
    }

    /// The replies that can come, in order, each with the size of its part.
    pub fn parts(&self) -> impl Iterator<Item = (Reply, usize)> + Clone {
        match &self.listed {
            Some(parts) => Either::Left(parts.iter().map(|part| (part.reply, part.size as usize))),
            None => Either::Right(
                Reply::up_to(self.length.into())
                    .map(|reply| (reply, self.size(reply)))
                    .filter(|&(_, size)| size > 0),
            ),
        }
    }

    /// The sizes of the parts, in no promised order. This is quicker than [`parts`](Self::parts).
    #[inline]
    pub fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        self.all_sizes()
            .filter(|&size| size > 0)
            .map(|size| size as usize)
    }

    /// The sizes, perhaps with empty parts among them.
    #[inline]
    fn all_sizes(&self) -> impl Iterator<Item = u32> + Clone {
        match &self.listed {
            Some(parts) => Either::Left(parts.iter().map(|part| part.size)),
            None => Either::Right(self.slots().iter().copied()),
        }
    }

    /// The number of candidates.
    #[inline]
    pub fn total(&self) -> usize {
        self.all_sizes().sum::<u32>() as usize
    }

    /// The number of replies that can come.
    #[inline]
    pub fn part_count(&self) -> usize {
        self.sizes().count()
    }

    /// The size of the largest part.
    #[inline]
    pub fn largest(&self) -> usize {
        self.all_sizes().fold(0, u32::max) as usize
    }

    /// The sum of each part's size times its weight: without weights, of the squares of the sizes.
    #[inline]
    pub(crate) fn squares(&self) -> f64 {
        match &self.listed {
            Some(parts) => {
                let product = |part: &Part| u128::from(part.size) * u128::from(part.weight);
                parts.iter().map(product).sum::<u128>() as f64
            }
            None => self
                .slots()
                .iter()
                .map(|&size| u64::from(size).pow(2))
                .sum::<u64>() as f64,
        }
    }

    /// How many candidates are left on average after the reply.
    pub fn expected_size(&self) -> f64 {
        self.squares() / self.weight() as f64
    }

    /// The information that the reply brings on average, after Shannon: Σ p·log₂(1/p).
    #[inline]
    pub fn bits(&self) -> f64 {
        // The sum is unrolled for the usual lengths.
        let tabulated = match (&self.listed, self.length) {
            (None, ..=4) => self.tabulated_bits(Reply::count(4)),
            (None, 5) => self.tabulated_bits(Reply::count(5)),
            _ => None,
        };
        tabulated.unwrap_or_else(|| self.any_bits())
    }

    /// `None` if there are too many candidates for the table.
    #[inline(always)]
    fn tabulated_bits(&self, slots: usize) -> Option<f64> {
        let table = &**WEIGHTED_LOGS;
        let term = |size: u32| table[size as usize % TABULATED];
        let add = |(total, sum), &size| (total + size, sum + term(size));
        let (total, sum) = self.sizes[..slots].iter().fold((0, 0.0), add);
        ((total as usize) < TABULATED).then(|| (term(total) - sum) / f64::from(total))
    }

    fn any_bits(&self) -> f64 {
        if let Some(parts) = &self.listed {
            return entropy(parts.iter().map(|part| part.weight), self.weight());
        }
        let table = &**WEIGHTED_LOGS;
        let term = |size: u32| match table.get(size as usize) {
            Some(&term) => term,
            None => weighted_log(size),
        };
        let (total, sum) = self.slots().iter().fold((0, 0.0), |(total, sum), &size| {
            (total + size, sum + term(size))
        });
        (term(total) - sum) / f64::from(total)
    }

    /// Whether the guess is itself a candidate.
    #[inline]
    pub fn can_win(&self) -> bool {
        match self.listed.as_deref() {
            Some(parts) => parts
                .last()
                .is_some_and(|part| part.reply.wins(self.length.into())),
            None => self.slots().last().is_some_and(|&size| size > 0),
        }
    }
}

impl fmt::Debug for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts().map(|(reply, size)| (reply.to_string(), size));
        f.debug_map().entries(parts).finish()
    }
}

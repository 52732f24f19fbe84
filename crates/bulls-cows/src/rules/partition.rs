//! How a guess splits the candidates.

use std::fmt;
use std::sync::LazyLock;

use super::Reply;

/// n·log₂ n, and 0 for 0.
pub(crate) fn weighted_log(size: u32) -> f64 {
    f64::from(size) * f64::from(size.max(1)).log2()
}

static WEIGHTED_LOGS: LazyLock<Vec<f64>> = LazyLock::new(|| (0..8192).map(weighted_log).collect());

/// How many candidates would give each reply to one guess.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Partition {
    length: u8,
    /// By [`Reply::index`].
    sizes: [u32; Reply::COUNT],
}

impl Partition {
    /// No candidates yet, on a board of this length.
    pub(crate) fn empty(length: usize) -> Self {
        Self {
            length: length as u8,
            sizes: [0; Reply::COUNT],
        }
    }

    /// The sizes by [`Reply::index`], empty parts included. The winning reply is the last.
    #[inline]
    pub(crate) fn slots(&self) -> &[u32] {
        &self.sizes[..Reply::count(self.length.into())]
    }

    #[inline]
    pub(crate) fn slots_mut(&mut self) -> &mut [u32] {
        &mut self.sizes[..Reply::count(self.length.into())]
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, size: u32) {
        self.sizes[index] = size;
    }

    /// How many candidates would give `reply`.
    #[inline]
    pub fn size(&self, reply: Reply) -> usize {
        self.sizes[reply.index()] as usize
    }

    /// The replies that can come, in order, each with the size of its part.
    pub fn parts(&self) -> impl Iterator<Item = (Reply, usize)> + Clone {
        Reply::up_to(self.length.into())
            .map(|reply| (reply, self.size(reply)))
            .filter(|&(_, size)| size > 0)
    }

    /// The sizes of the parts, in no promised order. This is quicker than [`parts`](Self::parts).
    #[inline]
    pub fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        self.slots()
            .iter()
            .filter(|&&size| size > 0)
            .map(|&size| size as usize)
    }

    /// The number of candidates.
    #[inline]
    pub fn total(&self) -> usize {
        self.slots().iter().sum::<u32>() as usize
    }

    /// The number of replies that can come.
    #[inline]
    pub fn part_count(&self) -> usize {
        self.sizes().count()
    }

    /// The size of the largest part.
    #[inline]
    pub fn largest(&self) -> usize {
        self.slots().iter().copied().max().unwrap_or(0) as usize
    }

    /// The sum of the squares of the sizes.
    #[inline]
    pub(crate) fn squares(&self) -> u64 {
        self.slots()
            .iter()
            .map(|&size| u64::from(size).pow(2))
            .sum()
    }

    /// How many candidates are left on average after the reply.
    pub fn expected_size(&self) -> f64 {
        self.squares() as f64 / self.total() as f64
    }

    /// The information that the reply brings on average, after Shannon: Σ p·log₂(1/p).
    pub fn bits(&self) -> f64 {
        let table = &*WEIGHTED_LOGS;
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
        self.slots().last().is_some_and(|&size| size > 0)
    }
}

impl fmt::Debug for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts().map(|(reply, size)| (reply.to_string(), size));
        f.debug_map().entries(parts).finish()
    }
}

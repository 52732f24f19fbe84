//! Successors that were not in the store when they were looked up. One state may be there twice.

use super::batch::NARROW;
use super::dictionary::Cuts;

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub hash: u64,
    /// Its index in its batch at first; the search replaces that with its parent.
    pub source: u32,
    start: u32,
    end: u32,
    /// From 1, where its cuts are, if it has a new part and so no code yet.
    cuts: u32,
}

#[derive(Default)]
pub(crate) struct Candidates {
    pub list: Vec<Candidate>,
    words: Vec<u64>,
    cuts: Vec<Cuts>,
}

impl Candidates {
    pub fn clear(&mut self) {
        self.list.clear();
        self.words.clear();
        self.cuts.clear();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, index: usize, hash: u64, key: &[u64], cuts: Option<&Cuts>) {
        let start = self.words.len() as u32;
        match *key {
            [low, high] => self.words.extend_from_slice(&[low, high]),
            _ => {
                let len = key
                    .iter()
                    .rposition(|&word| word != 0)
                    .map_or(0, |last| last + 1);
                self.words.extend_from_slice(&key[..len.max(NARROW)]);
            }
        }
        let cuts = cuts.map_or(0, |cuts| {
            self.cuts.push(*cuts);
            self.cuts.len() as u32
        });
        let end = u32::try_from(self.words.len()).expect("a block's successors fit 32 GiB");
        self.list.push(Candidate {
            hash,
            source: index as u32,
            start,
            end,
            cuts,
        });
    }

    /// A candidate's key or code, and its cuts if it still needs a code. Two candidates that were
    /// looked up in the same store are one state just when these are equal.
    #[inline(always)]
    pub fn get(&self, index: usize) -> (&[u64], Option<&Cuts>) {
        let Candidate {
            start, end, cuts, ..
        } = self.list[index];
        (
            &self.words[start as usize..end as usize],
            self.cuts.get((cuts as usize).wrapping_sub(1)),
        )
    }

    #[cfg(feature = "parallel")]
    pub fn memory(&self) -> usize {
        size_of_val(&*self.list) + size_of_val(&*self.words) + size_of_val(&*self.cuts)
    }
}

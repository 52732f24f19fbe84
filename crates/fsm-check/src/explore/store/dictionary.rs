//! Shares the parts that states have in common, as SPIN's collapse compression does.
//!
//! Each key is cut into the same number of parts. A part is stored once, in the set for its
//! position, and a state is stored as its *code*: the numbers of its parts. Equal states are cut
//! alike and a code gives back every bit, so the store stays exact.

use super::ABSENT;
use super::batch::Batch;
use super::candidates::Candidates;
use super::key_set::KeySet;
use crate::model::pack::{Writer, hash};

pub(super) const MOST_PARTS: usize = 16;

/// Part `i` is the bits from `cuts[i]` up to `cuts[i + 1]`.
pub(super) type Cuts = [u32; MOST_PARTS + 1];

type Numbers = [u32; MOST_PARTS];

/// The words of a code, of which the first [`Dictionary::width`] are used.
pub(super) type Code = [u64; MOST_PARTS / 2];

/// Where keys are cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cutting {
    /// Into parts of about equal length, between the items of collections. A part is then the
    /// same wherever in the key an insertion has moved it to.
    AtMarks,
    /// After every so many bits, which suits a fixed layout.
    Every(u32),
}

/// Some bits of a part's number, and their place in a code. They lie in one word.
struct Field {
    part: usize,
    shift: u32,
    mask: u64,
    at: u32,
}

pub(super) struct Dictionary {
    pub cutting: Cutting,
    parts: Vec<KeySet>,
    /// When a set outgrows its bits, it gets one more at the end. So no stored code changes.
    fields: Vec<Field>,
    widths: Numbers,
    /// The length of a code.
    pub bits: u32,
    pub memory: usize,
    words: Vec<u64>,
}

/// One thread's buffers for [`Dictionary::look_up`].
#[derive(Default)]
pub(crate) struct Scratch {
    cuts: Vec<Cuts>,
    numbers: Vec<Numbers>,
    keys: Batch,
}

impl Dictionary {
    pub fn new(parts: usize, cutting: Cutting) -> Self {
        Self {
            cutting,
            parts: (0..parts).map(|_| KeySet::new(2)).collect(),
            fields: Vec::new(),
            widths: [0; MOST_PARTS],
            bits: 0,
            memory: 0,
            words: Vec::new(),
        }
    }

    /// How many parts it holds.
    pub fn len(&self) -> usize {
        self.parts.iter().map(KeySet::len).sum()
    }

    /// The words of a code.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(64).max(2) as usize
    }

    /// Puts the bits of each number side by side. No code may be stored yet.
    pub fn defragment(&mut self) {
        (self.fields, self.bits) = (Vec::new(), 0);
        for (part, width) in std::mem::take(&mut self.widths).into_iter().enumerate() {
            (0..width).for_each(|_| self.widen(part));
        }
    }

    fn widen(&mut self, part: usize) {
        match self.fields.last_mut() {
            Some(last) if last.part == part && !self.bits.is_multiple_of(64) => {
                last.mask = 2 * last.mask + 1
            }
            _ => self.fields.push(Field {
                part,
                shift: self.widths[part],
                mask: 1,
                at: self.bits,
            }),
        }
        self.widths[part] += 1;
        self.bits += 1;
    }

    /// `marks` are rising, and the last is the key's length.
    pub fn cuts(&self, key: &[u64], marks: &[u32]) -> Cuts {
        let (mut cuts, parts) = ([0; MOST_PARTS + 1], self.parts.len());
        for (index, cut) in cuts[..=parts].iter_mut().enumerate().skip(1) {
            *cut = match self.cutting {
                Cutting::Every(bits) => bits * index as u32,
                Cutting::AtMarks => {
                    let even =
                        (u64::from(marks[marks.len() - 1]) * index as u64 / parts as u64) as u32;
                    let after = marks.partition_point(|&mark| mark < even);
                    let (low, high) = (marks[after.saturating_sub(1)], marks[after]);
                    if even.abs_diff(low) < high - even {
                        low
                    } else {
                        high
                    }
                }
            };
        }
        if self.cutting != Cutting::AtMarks {
            cuts[parts] = cuts[parts - 1].max(significant_bits(key));
        }
        cuts
    }

    #[inline]
    fn code(&self, numbers: &Numbers) -> Code {
        let mut code = Code::default();
        for field in &self.fields {
            let bits = u64::from(numbers[field.part % MOST_PARTS] >> field.shift) & field.mask;
            code[field.at as usize / 64 % code.len()] |= bits << (field.at % 64);
        }
        code
    }

    /// The code of a key, if all its parts are stored.
    pub fn find(&self, key: &[u64], cuts: &Cuts) -> Option<Code> {
        let (mut numbers, mut words) = (Numbers::default(), Vec::new());
        for (index, set) in self.parts.iter().enumerate() {
            part_words(key, cuts, index, &mut words);
            numbers[index] = Some(set.find(hash(&words), &words)).filter(|&n| n != ABSENT)?;
        }
        Some(self.code(&numbers))
    }

    /// The code of a key. Its new parts are stored.
    pub fn intern(&mut self, key: &[u64], cuts: &Cuts) -> Code {
        let mut numbers = Numbers::default();
        for (index, number) in numbers[..self.parts.len()].iter_mut().enumerate() {
            part_words(key, cuts, index, &mut self.words);
            let (set, hash) = (&mut self.parts[index], hash(&self.words));
            *number = set.find(hash, &self.words);
            if *number == ABSENT {
                *number = set.append(&self.words);
                set.index_last(hash);
                if u64::from(*number) >> self.widths[index] != 0 {
                    self.widen(index);
                }
            }
        }
        self.memory = self.parts.iter().map(KeySet::memory).sum();
        self.code(&numbers)
    }

    /// Gives the last word of the key of `states`' entry `id`, and appends the others to `words`.
    pub fn decode(&self, states: &KeySet, id: usize, words: &mut Vec<u64>) -> u64 {
        let (mut code, mut numbers) = (Code::default(), Numbers::default());
        code.iter_mut()
            .zip(states.keys.words(id))
            .for_each(|(place, word)| *place = word);
        for field in &self.fields {
            let bits = code[field.at as usize / 64 % code.len()] >> (field.at % 64) & field.mask;
            numbers[field.part % MOST_PARTS] |= (bits as u32) << field.shift;
        }
        let parts = self.parts.iter().zip(numbers);
        parts
            .clone()
            .for_each(|(set, number)| set.keys.prefetch(number as usize));
        let mut bits = Writer::new(words);
        for (set, number) in parts {
            let mut part = set.keys.words(number as usize);
            let last = part.rfind(|&word| word != 0).expect("a part ends in a 1");
            part.for_each(|word| bits.put(word, 64));
            bits.put(last ^ 1 << last.ilog2(), last.ilog2());
        }
        bits.finish()
    }

    /// As [`KeySet::look_up`] on `states`, whose keys are codes. The absent ones go to `absent`.
    ///
    /// All first parts are looked up together, then all second parts, and so on; then the codes.
    pub fn look_up(
        &self,
        states: &KeySet,
        batch: &mut Batch,
        scratch: &mut Scratch,
        absent: &mut Candidates,
    ) {
        let Scratch {
            cuts,
            numbers,
            keys,
        } = scratch;
        let rows = &batch.missing;
        cuts.clear();
        cuts.extend(
            rows.iter()
                .map(|row| self.cuts(batch.key(row.index), batch.marks(row.index))),
        );
        numbers.resize(rows.len(), Numbers::default());
        for (index, set) in self.parts.iter().enumerate() {
            keys.clear();
            for (row, cuts) in rows.iter().zip(&*cuts) {
                keys.push(|words, _| part(batch.key(row.index), cuts, index, words));
            }
            keys.hash_all();
            set.look_up(keys);
            numbers
                .iter_mut()
                .zip(&keys.ids)
                .for_each(|(own, &id)| own[index] = id);
        }

        let is_coded = |numbers: &Numbers| !numbers[..self.parts.len()].contains(&ABSENT);
        keys.clear();
        for numbers in numbers.iter().filter(|numbers| is_coded(numbers)) {
            keys.push_key(&self.code(numbers)[..self.width()]);
        }
        keys.hash_all();
        states.look_up(keys);

        let (mut ids, mut coded) = (std::mem::take(&mut batch.ids), 0);
        ids.resize(batch.len(), ABSENT);
        for ((row, cuts), numbers) in rows.iter().zip(&*cuts).zip(&*numbers) {
            ids[row.index] = ABSENT;
            if !is_coded(numbers) {
                absent.push(row.index, row.hash, batch.key(row.index), Some(cuts));
                continue;
            }
            match keys.ids[coded] {
                ABSENT => absent.push(row.index, hash(keys.key(coded)), keys.key(coded), None),
                id => ids[row.index] = id,
            }
            coded += 1;
        }
        batch.ids = ids;
    }
}

pub(super) fn significant_bits(key: &[u64]) -> u32 {
    let last = key.iter().rposition(|&word| word != 0);
    last.map_or(0, |last| 64 * last as u32 + key[last].ilog2() + 1)
}

/// The bits of one part and then a 1, which tells its length. It gives the last word, and appends
/// the others to `words`.
#[inline(always)]
fn part(key: &[u64], cuts: &Cuts, index: usize, words: &mut Vec<u64>) -> u64 {
    let word = |index: u32| u128::from(key.get(index as usize).copied().unwrap_or(0));
    let from = |bit: u32| ((word(bit / 64) | word(bit / 64 + 1) << 64) >> (bit % 64)) as u64;
    let (mut bit, end) = (cuts[index], cuts[index + 1]);
    while end - bit >= 64 {
        words.push(from(bit));
        bit += 64;
    }
    let one = 1 << (end - bit);
    from(bit) & (one - 1) | one
}

fn part_words(key: &[u64], cuts: &Cuts, index: usize, words: &mut Vec<u64>) {
    words.clear();
    let last = part(key, cuts, index, words);
    words.push(last);
}

//! Writes and reads bit fields, lowest bit first.

use super::{Pack, StandIn, VARIABLE, fixed_bits};

/// Appends bit fields to a list of words.
#[derive(Debug)]
pub struct Writer<'w> {
    words: &'w mut Vec<u64>,
    word: u64,
    /// How much of `word` is filled: always under 64.
    used: u32,
    /// Where the key may be cut into parts, in bits, if that is wanted.
    pub(super) marks: Option<&'w mut Vec<u32>>,
    /// The order of a symmetry's views decides which states are stored, so it is kept fixed: their
    /// tags are never shortened.
    pub(super) whole_tags: bool,
}

impl<'w> Writer<'w> {
    #[inline(always)]
    pub(crate) fn new(words: &'w mut Vec<u64>) -> Self {
        Self {
            words,
            word: 0,
            used: 0,
            marks: None,
            whole_tags: false,
        }
    }

    /// Appends `value`, which must fit in `width` bits, 64 at most.
    #[inline(always)]
    pub fn put(&mut self, value: u64, width: u32) {
        if width == 0 {
            return;
        }
        self.word |= value << self.used;
        self.used += width;
        if self.used >= 64 {
            self.used -= 64;
            spill(self.words, self.word);
            self.word = value >> 1 >> (width - self.used - 1);
        }
    }

    /// Notes that the key may be cut here: an item of a collection begins.
    #[inline(always)]
    pub(super) fn mark(&mut self) {
        self.mark_after(0);
    }

    /// Notes that the key may be cut after so many more bits, which the caller has yet to put.
    #[inline(always)]
    pub fn mark_after(&mut self, pending: u32) {
        if let Some(marks) = &mut self.marks {
            marks.push(64 * self.words.len() as u32 + self.used + pending);
        }
    }

    /// Appends an enum's variant in a truncated binary code: `width` bits, or one less for the
    /// first `short` variants.
    #[inline(always)]
    pub fn put_tag(&mut self, tag: u64, width: u32, short: u64) {
        if short == 0 || self.whole_tags {
            self.put(tag, width);
        } else if tag < short {
            self.put(tag, width - 1);
        } else {
            self.put(
                (tag + short) >> 1 | ((tag + short) & 1) << (width - 1),
                width,
            );
        }
    }

    /// Appends an item of a collection, at one stroke if its width is fixed.
    #[inline(always)]
    pub(super) fn put_item<T: Pack>(&mut self, item: &T) {
        if const { T::WIDTH < VARIABLE } {
            self.put(fixed_bits(item), T::WIDTH);
        } else {
            item.pack(self);
        }
    }

    /// Appends items, with a mark before each if they are `marked`.
    #[inline(always)]
    pub(super) fn put_items<T: Pack>(&mut self, mut items: &[T], marked: bool) {
        if const { T::WIDTH <= 4 && size_of::<T>() == 1 } {
            // Eight are read as one word, and the gaps between their bits are closed in three steps.
            let (eights, width) = (items.as_chunks::<8>(), T::WIDTH);
            for eight in eights.0 {
                let mut bytes = [0; 8];
                for (byte, item) in bytes.iter_mut().zip(eight) {
                    *byte = fixed_bits(item) as u8;
                }
                let word = u64::from_le_bytes(bytes);
                let word = (word | word >> (8 - width))
                    & (((1 << (2 * width)) - 1) * 0x0001_0001_0001_0001);
                let word = (word | word >> (16 - 2 * width))
                    & (((1 << (4 * width)) - 1) * 0x0000_0001_0000_0001);
                if marked {
                    self.mark();
                }
                self.put(
                    (word | word >> (32 - 4 * width)) & ((1 << (8 * width)) - 1),
                    8 * width,
                );
            }
            items = eights.1;
        }
        for item in items {
            if marked {
                self.mark();
            }
            self.put_item(item);
        }
    }

    /// Appends the stand-in of a field.
    #[inline]
    pub fn put_via<T: PartialEq, S: StandIn<T>>(&mut self, value: &T, field: &'static str) {
        let stand_in = S::of(value);
        stand_in.pack(self);
        assert!(
            stand_in.restore() == *value,
            "the stand-in of `{field}` does not restore its value"
        );
    }

    /// Appends how many hexadecimal digits `value` has, less one, and then the digits.
    #[inline(always)]
    pub(crate) fn put_digits(&mut self, value: u64, count_width: u32) {
        let more = (value | 1).ilog2() / 4;
        if count_width < 4 {
            let both = value << count_width | u64::from(more);
            self.put(both, count_width + 4 * more + 4);
        } else {
            self.put(more.into(), count_width);
            self.put(value, 4 * more + 4);
        }
    }

    /// Appends the value of a field that has a stated maximum.
    #[inline(always)]
    pub fn put_at_most<T: Unsigned>(&mut self, value: T, max: T, field: &'static str) {
        let (value, max) = (value.widen(), max.widen());
        if value > max {
            too_great(field, value, max);
        }
        self.put(value, 64 - max.leading_zeros());
    }

    /// Gives the last word, which is not yet in the list.
    #[inline(always)]
    pub(crate) fn finish(mut self) -> u64 {
        self.mark();
        self.word
    }
}

#[cold]
#[inline(never)]
fn spill(words: &mut Vec<u64>, word: u64) {
    words.push(word);
}

#[cold]
fn too_great(field: &str, value: u64, max: u64) -> ! {
    panic!("`{field}` is {value}, but is declared `#[pack(max = {max})]`")
}

/// Takes bit fields from a list of words. Past its end all bits are zero.
#[derive(Clone, Debug)]
pub struct Reader<'w> {
    words: &'w [u64],
    word: u64,
    /// How many bits of `word` are unread: always under 64.
    left: u32,
}

impl<'w> Reader<'w> {
    #[inline(always)]
    pub(crate) fn new(words: &'w [u64]) -> Self {
        Self {
            words,
            word: 0,
            left: 0,
        }
    }

    /// Takes `width` bits, 64 at most.
    #[inline(always)]
    pub fn take(&mut self, width: u32) -> u64 {
        if width == 0 {
            return 0;
        }
        let mut value = self.word;
        if width <= self.left {
            self.word >>= width;
            self.left -= width;
        } else {
            let (&next, rest) = self.words.split_first().unwrap_or((&0, &[]));
            let taken = width - self.left;
            value |= next << self.left;
            (self.words, self.word, self.left) = (rest, next >> 1 >> (taken - 1), 64 - taken);
        }
        value & u64::MAX >> (64 - width)
    }

    /// Takes what [`Writer::put_tag`] appended.
    #[inline(always)]
    pub fn take_tag(&mut self, width: u32, short: u64) -> u64 {
        if short == 0 {
            return self.take(width);
        }
        match self.take(width - 1) {
            tag if tag < short => tag,
            high => 2 * high + self.take(1) - short,
        }
    }

    /// Takes what [`Writer::put_item`] appended.
    #[inline(always)]
    pub(super) fn take_item<T: Pack>(&mut self) -> T {
        if const { T::WIDTH < VARIABLE } {
            let word = self.take(T::WIDTH);
            T::unpack(&mut Reader {
                words: &[],
                word,
                left: T::WIDTH,
            })
        } else {
            T::unpack(self)
        }
    }

    /// Takes a field that was packed as its stand-in.
    #[inline]
    pub fn take_via<T, S: StandIn<T>>(&mut self) -> T {
        S::unpack(self).restore()
    }

    #[inline(always)]
    pub(crate) fn take_digits(&mut self, count_width: u32) -> u64 {
        let more = self.take(count_width) as u32;
        self.take(4 * more + 4)
    }

    /// Takes the value of a field that has a stated maximum.
    #[inline(always)]
    pub fn take_at_most<T: Unsigned>(&mut self, max: T) -> T {
        T::narrow(self.take(64 - max.widen().leading_zeros()))
    }
}

/// An integer that can have a stated maximum.
#[diagnostic::on_unimplemented(message = "`max = N` needs an unsigned integer field")]
pub trait Unsigned: Copy {
    fn widen(self) -> u64;
    fn narrow(value: u64) -> Self;
}

macro_rules! unsigned {
    ($($int:ty),*) => {$(
        impl Unsigned for $int {
            #[inline(always)]
            fn widen(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn narrow(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}

unsigned!(u8, u16, u32, u64, usize);

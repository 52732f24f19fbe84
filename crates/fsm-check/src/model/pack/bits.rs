//! Writes and reads bit fields, lowest bit first.

/// Appends bit fields to a list of words.
#[derive(Debug)]
pub struct Writer<'w> {
    words: &'w mut Vec<u64>,
    word: u64,
    /// How much of `word` is filled: always under 64.
    used: u32,
}

impl<'w> Writer<'w> {
    #[inline(always)]
    pub(crate) fn new(words: &'w mut Vec<u64>) -> Self {
        Self {
            words,
            word: 0,
            used: 0,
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
    pub(crate) fn finish(self) -> u64 {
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
#[derive(Debug)]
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

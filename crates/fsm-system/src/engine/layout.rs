//! Where each number of a state stands, and how it is packed.
//!
//! | Slots | Hold |
//! |---|---|
//! | one for each part | the number of its state |
//! | one for each member | the number of its inbox: all messages on their way to it |
//! | one for each member | its flags: down, cut off, and a bit for each timer |
//! | three | the crashes and the partitions so far, and why the run has halted |

use fsm_check::__system::{Reader, Writer};

use crate::model::Model;

pub(crate) const DOWN: u32 = 1;
pub(crate) const CUT_OFF: u32 = 2;
/// The flag of timer `k` is `1 << (TIMERS + k)`.
pub(super) const TIMERS: u32 = 2;

/// Why no run goes on from a state. The greatest of a step's reasons is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Backlog = 1,
    Asymmetry = 2,
    Fault = 3,
}

pub(crate) struct Layout {
    pub members: usize,
    pub parts: usize,
    /// The slots of states and inboxes in the order of packing. A member's two stand together, since
    /// the checker's store shares runs of neighbours that many states have in common.
    numbered: Vec<usize>,
    /// The slots after the inboxes that can be other than 0, each with the bits that it drops at
    /// the low end and the bits that it keeps.
    fields: Vec<(usize, u32, u32)>,
}

impl Layout {
    pub fn new(model: &Model) -> Self {
        let mut layout = Self {
            members: model.members(),
            parts: model.parts(),
            numbered: (0..model.members())
                .flat_map(|member| [member, model.parts() + member])
                .chain(model.members()..model.parts())
                .collect(),
            fields: Vec::new(),
        };
        let bits = |most: u32| 32 - most.leading_zeros();
        let mut fields = vec![
            (layout.crashes(), 0, bits(model.crashes)),
            (layout.partitions(), 0, bits(model.partitions)),
        ];
        for (member, options) in model.options.iter().enumerate() {
            let has_faults = options.can_crash || model.partitions > 0;
            let dropped = if has_faults { 0 } else { TIMERS };
            let kept = TIMERS + options.timers.len() as u32 - dropped;
            fields.push((layout.flags(member), dropped, kept));
        }
        fields.push((layout.halt(), 0, 2));
        fields.retain(|&(_, _, kept)| kept > 0);
        layout.fields = fields;
        layout
    }

    #[inline]
    pub fn inbox(&self, member: usize) -> usize {
        self.parts + member
    }

    #[inline]
    pub fn flags(&self, member: usize) -> usize {
        self.parts + self.members + member
    }

    #[inline]
    pub fn crashes(&self) -> usize {
        self.parts + 2 * self.members
    }

    #[inline]
    pub fn partitions(&self) -> usize {
        self.crashes() + 1
    }

    #[inline]
    pub fn halt(&self) -> usize {
        self.crashes() + 2
    }

    pub fn len(&self) -> usize {
        self.crashes() + 3
    }

    /// The set of timers that run, from a member's flags.
    #[inline]
    pub fn timers(flags: u32) -> u64 {
        (flags >> TIMERS).into()
    }

    #[inline]
    pub fn halted(&self, numbers: &[u32]) -> Option<Halt> {
        match numbers[self.halt()] {
            0 => None,
            1 => Some(Halt::Backlog),
            2 => Some(Halt::Asymmetry),
            _ => Some(Halt::Fault),
        }
    }

    #[inline]
    pub fn pack(&self, numbers: &[u32], bits: &mut Writer<'_>) {
        // Codes are gathered in a word first, which stays in a register.
        let (mut word, mut used) = (0, 0);
        for &slot in &self.numbered {
            bits.mark_after(used);
            let (code, width) = code(numbers[slot]);
            if used + width > 63 {
                bits.put(word, used);
                (word, used) = (0, 0);
            }
            word |= code << used;
            used += width;
        }
        bits.put(word, used);
        for &(slot, dropped, kept) in &self.fields {
            bits.put(u64::from(numbers[slot] >> dropped), kept);
        }
    }

    /// `numbers` must be 0 in the slots that are never packed.
    #[inline]
    pub fn unpack(&self, numbers: &mut [u32], bits: &mut Reader<'_>) {
        for &slot in &self.numbered {
            numbers[slot] = Self::take(bits);
        }
        for &(slot, dropped, kept) in &self.fields {
            numbers[slot] = (bits.take(kept) as u32) << dropped;
        }
    }

    #[inline]
    pub fn put(number: u32, bits: &mut Writer<'_>) {
        let (code, width) = code(number);
        bits.put(code, width);
    }

    #[inline]
    pub fn take(bits: &mut Reader<'_>) -> u32 {
        let class = bits.take(3);
        bits.take(WIDTHS[class as usize]) as u32
    }
}

/// The bits of a number in each class.
const WIDTHS: [u32; 8] = [0, 2, 4, 8, 11, 14, 18, 30];

/// For the exponent of a number as a float: its class, and the width of its code.
const CODES: [(u8, u8); 256] = {
    let (mut codes, mut exponent, mut class) = ([(0, 3); 256], 127, 0);
    while exponent < 256 {
        class += (class < 7 && WIDTHS[class] < exponent as u32 - 126) as usize;
        codes[exponent] = (class as u8, 3 + WIDTHS[class] as u8);
        exponent += 1;
    }
    codes
};

/// A number as its class in three bits, and then in the width of that class. The float gives its
/// length sooner than `leading_zeros` does on x86's baseline, and rounds only within the last class.
#[inline(always)]
fn code(number: u32) -> (u64, u32) {
    let (class, width) = CODES[((number as i32 as f32).to_bits() >> 23) as u8 as usize];
    (u64::from(number) << 3 | u64::from(class), width.into())
}

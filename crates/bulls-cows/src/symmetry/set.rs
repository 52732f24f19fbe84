//! The automorphisms of a set of secrets, and its canonical form.
//!
//! Both come from the set itself and not from the clues, so accidental symmetries are found too.
//! Counts of symbols by place only suggest a permutation. An automorphism is then checked on every
//! secret, and a canonical form is always a true image of its set. So a symmetry that is missed
//! costs time, but never gives a wrong result.
//!
//! A set is given as indices into a sorted list of secrets.

use hashbrown::HashSet;

use crate::rules::{Board, Code, MAX_LENGTH, MAX_SYMBOLS};

/// The most permutations of the places that are tried.
const MAX_ORDERS: usize = 720;

/// Stands for every symbol that no secret has: they all get the same replies.
const ABSENT: u8 = MAX_SYMBOLS as u8;

/// Scrambles counts into a digest. Its values order the symbols, and so decide which symmetries
/// are found.
fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (value ^ value >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// Place `p` of the image holds the new name of the symbol at `places[p]`.
#[derive(Clone, Copy)]
struct Relabelling {
    places: [u8; MAX_LENGTH],
    names: [u8; MAX_SYMBOLS],
}

impl Relabelling {
    fn identity() -> Self {
        Self {
            places: std::array::from_fn(|place| place as u8),
            names: std::array::from_fn(|symbol| symbol as u8),
        }
    }

    fn then(&self, second: &Self) -> Self {
        Self {
            places: second.places.map(|place| self.places[usize::from(place)]),
            names: self.names.map(|name| second.names[usize::from(name)]),
        }
    }

    #[inline]
    fn symbol(&self, code: Code, place: usize) -> u8 {
        self.names[usize::from(code.symbol(self.places[place].into()))]
    }

    #[inline]
    fn apply(&self, code: Code) -> Code {
        (0..code.length()).fold(code, |image, place| {
            image.with(place, self.symbol(code, place))
        })
    }
}

/// How often each symbol stands at each place in a set.
struct SymbolCounts {
    counts: [[u32; MAX_LENGTH]; MAX_SYMBOLS],
    /// A digest of each place's counts that no relabelling changes.
    place_digests: [u64; MAX_LENGTH],
    length: usize,
    symbols: usize,
    /// 1 if there is no leading zero, since the first place and the first symbol are then fixed.
    pinned: usize,
}

impl SymbolCounts {
    fn of(board: &Board, secrets: &[Code], set: &[u32]) -> Self {
        let (length, symbols) = (board.length(), board.symbols());
        let mut counts = [[0; MAX_LENGTH]; MAX_SYMBOLS];
        for &secret in set {
            let code = secrets[secret as usize];
            for place in 0..length {
                counts[usize::from(code.symbol(place))][place] += 1;
            }
        }
        let mut place_digests = [0u64; MAX_LENGTH];
        for counts in &counts[..symbols] {
            let total = u64::from(counts[..length].iter().sum::<u32>());
            for (digest, &count) in place_digests.iter_mut().zip(&counts[..length]) {
                *digest = digest.wrapping_add(mix(total << 32 | u64::from(count)));
            }
        }
        Self {
            counts,
            place_digests,
            length,
            symbols,
            pinned: usize::from(!board.leading_zero()),
        }
    }

    /// The symbols, ranked by a digest of their counts at `places`. The low byte is the symbol.
    fn ranking(&self, places: &[u8; MAX_LENGTH]) -> [u64; MAX_SYMBOLS] {
        let mut ranking = [0; MAX_SYMBOLS];
        for (symbol, rank) in ranking[..self.symbols].iter_mut().enumerate() {
            let counts = places[..self.length]
                .iter()
                .map(|&p| self.counts[symbol][usize::from(p)]);
            let digest = counts.fold(0u64, |sum, count| sum.rotate_left(13) ^ u64::from(count));
            *rank = mix(digest) << 8 | symbol as u64;
        }
        ranking[self.pinned..self.symbols].sort_unstable();
        ranking
    }

    /// Lists the permutations that exchange only places with equal digests.
    fn orders(&self, mut order: [u8; MAX_LENGTH], from: usize, out: &mut Vec<[u8; MAX_LENGTH]>) {
        if from == self.length {
            out.push(order);
        }
        for other in from..self.length {
            let alike = self.place_digests[usize::from(order[other])] == self.place_digests[from];
            if alike && out.len() < MAX_ORDERS {
                order.swap(from, other);
                self.orders(order, from + 1, out);
                order.swap(from, other);
            }
        }
    }
}

/// Writes a relabelled copy of `set`, as sorted numbers. Most isomorphic sets get the same copy.
pub(crate) fn canonical_form(board: &Board, secrets: &[Code], set: &[u32], out: &mut Vec<u64>) {
    let counts = SymbolCounts::of(board, secrets, set);
    let mut map = Relabelling::identity();
    let mut places: [(u64, usize); MAX_LENGTH] =
        std::array::from_fn(|place| (counts.place_digests[place], place));
    places[counts.pinned..counts.length].sort_unstable();
    map.places = places.map(|(_, place)| place as u8);
    for (name, &rank) in counts.ranking(&map.places)[..counts.symbols]
        .iter()
        .enumerate()
    {
        map.names[usize::from(rank as u8)] = name as u8;
    }
    out.clear();
    out.extend(set.iter().map(|&secret| {
        let code = secrets[secret as usize];
        (0..counts.length).fold(0, |number, place| {
            number * counts.symbols as u64 + u64::from(map.symbol(code, place))
        })
    }));
    out.sort_unstable();
}

/// Admits one guess of each orbit under the automorphisms of a set.
pub(crate) struct OrbitFilter {
    /// For each symbol, its class: the lowest symbol that it can be swapped with, or [`ABSENT`].
    class: [u8; MAX_SYMBOLS],
    /// For each symbol, the next symbol of its class.
    next: [u8; MAX_SYMBOLS + 1],
    /// The automorphisms that permute the places.
    automorphisms: Vec<Relabelling>,
    trivial: bool,
    seen: HashSet<Code>,
}

impl OrbitFilter {
    /// `spend` is told of the work as it is done, in rough nanoseconds, and can stop it.
    pub fn new<E>(
        board: &Board,
        secrets: &[Code],
        set: &[u32],
        mut spend: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        spend(500 + 8 * set.len())?;
        let counts = SymbolCounts::of(board, secrets, set);
        // Every relabelling maps a whole board to itself.
        let to_check = if set.len() < board.code_count() {
            set
        } else {
            &[]
        };
        let codes: Vec<Code> = to_check.iter().map(|&s| secrets[s as usize]).collect();
        let mut is_automorphism = |map: &Relabelling| {
            for &code in &codes {
                spend(16)?;
                let image = map.apply(code);
                if image != code && codes.binary_search(&image).is_err() {
                    return Ok(false);
                }
            }
            Ok(true)
        };

        let identity = Relabelling::identity();
        let (mut class, mut next) = (identity.names, [ABSENT; MAX_SYMBOLS + 1]);
        let mut latest = identity.names;
        for symbol in 0..counts.symbols {
            if counts.counts[symbol] == [0; MAX_LENGTH] {
                class[symbol] = ABSENT;
                continue;
            }
            for first in counts.pinned..symbol {
                if class[first] != first as u8 || counts.counts[first] != counts.counts[symbol] {
                    continue;
                }
                let mut swap = identity;
                swap.names.swap(first, symbol);
                if is_automorphism(&swap)? {
                    class[symbol] = first as u8;
                    next[usize::from(latest[first])] = symbol as u8;
                    latest[first] = symbol as u8;
                    break;
                }
            }
        }

        let (mut orders, mut automorphisms) = (Vec::new(), vec![identity]);
        let mut reached = HashSet::new();
        counts.orders(identity.places, counts.pinned, &mut orders);
        let original = counts.ranking(&identity.places);
        for &places in &orders[1..] {
            if reached.contains(&places) {
                continue;
            }
            let mut map = Relabelling { places, ..identity };
            for (&from, &to) in counts
                .ranking(&places)
                .iter()
                .zip(&original)
                .take(counts.symbols)
            {
                map.names[usize::from(from as u8)] = to as u8;
            }
            if is_automorphism(&map)? {
                // Products of symmetries need no check.
                let mut next = 0;
                while next < automorphisms.len() && automorphisms.len() < MAX_ORDERS {
                    let product = automorphisms[next].then(&map);
                    if product.places != identity.places && reached.insert(product.places) {
                        automorphisms.push(product);
                    }
                    next += 1;
                }
            }
        }
        automorphisms.swap_remove(0);
        let absent = class.iter().filter(|&&class| class == ABSENT).count();
        Ok(Self {
            trivial: automorphisms.is_empty()
                && absent < 2
                && next.iter().all(|&next| next == ABSENT),
            class,
            next,
            automorphisms,
            seen: HashSet::new(),
        })
    }

    /// Whether this is the first guess of its orbit to be offered.
    #[inline]
    pub fn admits(&mut self, guess: Code) -> bool {
        if self.trivial {
            return true;
        }
        if !self.seen.insert(self.normalised(guess)) {
            return false;
        }
        for map in &self.automorphisms {
            self.seen.insert(self.normalised(map.apply(guess)));
        }
        true
    }

    /// Renames the symbols of each class in the order in which they first appear.
    fn normalised(&self, guess: Code) -> Code {
        let mut unused: [u8; MAX_SYMBOLS + 1] = std::array::from_fn(|class| class as u8);
        let mut names = [u8::MAX; MAX_SYMBOLS];
        guess
            .symbols()
            .enumerate()
            .fold(guess, |normalised, (place, symbol)| {
                let name = &mut names[usize::from(symbol)];
                if *name == u8::MAX {
                    let unused = &mut unused[usize::from(self.class[usize::from(symbol)])];
                    *name = std::mem::replace(unused, self.next[usize::from(*unused)]);
                }
                normalised.with(place, *name)
            })
    }
}

//! Decides whether to share parts, by trying it on the newest states.

use super::batch::Batch;
use super::dictionary::{Cutting, Dictionary, MOST_PARTS, significant_bits};
use super::key_set::KeySet;
use crate::model::cursor::Cursor;

/// Sharing costs time, so it must save at least this many bytes a state, and a third of the key.
const LEAST_GAIN: f64 = 4.0;
/// Shorter parts make longer codes, and longer ones are shared by fewer states.
const PART_BITS: usize = 100;
/// About what a part costs in its index.
const INDEX_BYTES: usize = 8;

type Visitor<'v> = &'v mut dyn FnMut(usize, &[u64], &[u32]);

/// Calls `visit` with each key from number `from` on, and its marks, which the store does not keep.
fn repack(states: &KeySet, from: usize, cursor: &mut dyn Cursor, visit: Visitor<'_>) {
    let (mut key, mut batch) = (Vec::new(), Batch::default());
    batch.marking = true;
    for id in from..states.len() {
        states.keys.read(id, &mut key);
        cursor.load(&key);
        batch.clear();
        batch.push(|words, marks| cursor.pack_into(words, marks));
        visit(id, batch.key(0), batch.marks(0));
    }
}

/// The dictionary under which a further state would cost least, if one is worth its time.
pub(super) fn choose(states: &KeySet, cursor: &mut dyn Cursor) -> Option<Dictionary> {
    let mut key = Vec::new();
    let newest = (states.len().saturating_sub(256)..states.len()).map(|id| {
        states.keys.read(id, &mut key);
        significant_bits(&key) as usize
    });
    let bits = newest.max()?;
    let (plain, parts) = (
        bits.div_ceil(8),
        bits.div_ceil(PART_BITS).clamp(2, MOST_PARTS),
    );
    let worthwhile = (plain as f64 - LEAST_GAIN).min(plain as f64 * 2.0 / 3.0);
    if worthwhile < 5.0 || bits >= 1 << 30 {
        return None;
    }

    // The last quarter of the sample shows how often a part is new once the common ones are in.
    let sample = ((8 << 20) / plain).clamp(64, 1 << 15).min(states.len());
    let measured = sample.div_ceil(4);
    let cuttings = [
        Cutting::Every(bits.div_ceil(parts) as u32),
        Cutting::AtMarks,
    ];
    let mut trials = cuttings.map(|cutting| (Dictionary::new(parts, cutting), 0));
    repack(
        states,
        states.len() - sample,
        cursor,
        &mut |id, key, marks| {
            for (dictionary, bytes) in &mut trials {
                let (before, cuts) = (dictionary.len(), dictionary.cuts(key, marks));
                dictionary.intern(key, &cuts);
                if id >= states.len() - measured {
                    // Parts may be uneven, and the longest is the most likely to be new.
                    let longest = cuts[..=parts].windows(2).map(|cut| cut[1] - cut[0]).max();
                    *bytes += (dictionary.len() - before)
                        * (longest.unwrap_or(0) as usize / 8 + INDEX_BYTES);
                }
            }
        },
    );
    // Each number will yet grow by a few bits.
    let cost = |(dictionary, bytes): &(Dictionary, usize)| {
        *bytes as f64 / measured as f64 + (dictionary.bits as usize + 3 * parts) as f64 / 8.0
    };
    let best = trials
        .into_iter()
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    (cost(&best) <= worthwhile).then_some(best.0)
}

/// The same states under the same numbers, as codes.
pub(super) fn encode(states: &mut KeySet, dictionary: &mut Dictionary, cursor: &mut dyn Cursor) {
    // Such states are slow to expand, so more rehashes are not felt.
    let mut codes = KeySet::new(4);
    states.drop_index();
    dictionary.defragment();
    repack(states, 0, cursor, &mut |_, key, marks| {
        let code = dictionary.intern(key, &dictionary.cuts(key, marks));
        codes.append(&code[..dictionary.width()]);
    });
    *states = codes;
    states.index();
}

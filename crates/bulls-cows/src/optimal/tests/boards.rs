//! Random boards, for the tests inside the crate and those outside it.

use proptest::prelude::*;
use proptest::sample::select;

use super::Board;

pub fn board(length: usize, symbols: usize, repeats: bool, leading_zero: bool) -> Option<Board> {
    let builder = Board::builder().length(length).symbols(symbols);
    let builder = builder.repeats(repeats).leading_zero(leading_zero);
    builder.build().ok()
}

/// Boards of at most so many codes and symbols, each length as likely as any other that has one.
pub fn boards(codes: usize, symbols: usize) -> impl Strategy<Value = Board> {
    let of_length = |length: usize| {
        // Boards of one place or one symbol are many and dull.
        let sizes =
            (1..=symbols).filter(|&symbols| length.min(symbols) > 1 || length + symbols < 7);
        let shapes = sizes.flat_map(|symbols| (0..4).map(move |switches| (symbols, switches)));
        let all = shapes.filter_map(|(symbols, switches)| {
            board(length, symbols, switches & 1 == 1, switches & 2 == 2)
        });
        Vec::from_iter(all.filter(|board| board.code_count() <= codes))
    };
    let lengths = (1..=Board::MAX_LENGTH).map(of_length);
    select(Vec::from_iter(lengths.filter(|all| !all.is_empty()))).prop_flat_map(select)
}

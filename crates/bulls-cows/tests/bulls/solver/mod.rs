//! The board, the kernel and the solver, through the public API.

mod figures;
mod limits;
mod plain;
mod rules;
mod tuned;

use bulls_cows::{Board, Candidates};

fn board(length: usize, symbols: usize, repeats: bool) -> Board {
    let builder = Board::builder()
        .length(length)
        .symbols(symbols)
        .repeats(repeats);
    builder.build().unwrap()
}

fn after(board: &Board, clues: &[&str]) -> Candidates {
    let clues = clues.iter().map(|clue| board.parse_clue(clue).unwrap());
    Candidates::after(board, clues).unwrap()
}

/// Runs `work` on a pool of `threads` threads, if the crate has threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    /// Not generic, so that rayon's code is compiled once.
    fn install(threads: usize, work: &mut (dyn FnMut() + Send)) {
        #[cfg(feature = "parallel")]
        return rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(work);
        #[cfg(not(feature = "parallel"))]
        return (threads, work()).1;
    }
    let (mut work, mut result) = (Some(work), None);
    install(threads, &mut || result = work.take().map(|work| work()));
    result.unwrap()
}

//! Games of ten digits with no leading zero, on one thread and with 50 ms for each move.
//!
//! A move's time is by the wall clock, and covers choosing the guess and applying its reply.
//! An argument changes the number of games.

use std::error::Error;
use std::time::{Duration, Instant};

use bulls_cows::{Board, Candidates, Clue, Solver};
use rand::SeedableRng;
use rand::seq::index;
use rand_pcg::Pcg64Mcg;

const MOVE_TIME: Duration = Duration::from_millis(50);

fn main() -> Result<(), Box<dyn Error>> {
    let games = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let games = games.map_or(Ok(200), |games| games.parse())?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    one_thread.use_current_thread().build_global()?;
    let board = Board::builder().length(10).leading_zero(false).build()?;
    let all = Candidates::all(&board);

    let (mut moves, mut longest_game) = (Vec::new(), 0);
    for secret in index::sample(&mut Pcg64Mcg::seed_from_u64(1), all.len(), games) {
        let solver = Solver::new().move_time(MOVE_TIME).seed(secret as u64);
        let secret = all.get(secret).ok_or("no such secret")?;
        let mut candidates = all.clone();
        while !candidates.is_won() {
            let start = Instant::now();
            let guess = solver.choose(&candidates)?.guess();
            candidates = candidates.with(Clue::new(guess, secret.score(guess)))?;
            moves.push(start.elapsed());
        }
        longest_game = longest_game.max(candidates.clues().len());
    }

    moves.sort_unstable();
    let slowest = moves.last().ok_or("no game was played")?;
    println!(
        "{games} games: {:.2} guesses a game, at most {longest_game}",
        moves.len() as f64 / games as f64
    );
    println!(
        "{} moves: the slowest {slowest:.1?}, the median {:.1?}, {} over {MOVE_TIME:?}",
        moves.len(),
        moves[moves.len() / 2],
        moves.iter().filter(|&&time| time > MOVE_TIME).count()
    );
    Ok(())
}

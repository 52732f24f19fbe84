//! Games with people, on lists.

use std::collections::BTreeMap;

use bulls_cows::game::{Assistant, Challenge, Conflict, Explanation};
use bulls_cows::{Board, Candidates, Solver, Words};
use proptest::prelude::*;
use proptest::sample::Index;

use super::tuned::positions;
use super::{after, rhymes, wordle};

proptest! {
    #![proptest_config(crate::seeded(18, 100))]

    /// Each reply comes from a secret of its own, so they often contradict each other.
    #[test]
    fn conflicts_and_corrections_are_those_of_a_plain_search(
        position in positions(30),
        picks in prop::collection::vec(any::<[Index; 2]>(), 2..5),
    ) {
        let (game, board, secrets) = (&position.game, position.candidates.board(), position.game.secrets());
        let moves = Vec::from_iter(picks.iter().map(|[guess, secret]| {
            let guess = guess.index(game.guesses.len());
            (guess, game.reply(*secret.get(&secrets), guess))
        }));
        let parse = |(guess, reply): &(usize, String)| board.parse_clue(&format!("{}={reply}", game.spell(*guess)));
        let clues = Vec::from_iter(moves.iter().map(|clue| parse(clue).unwrap()));
        let broken = |&secret: &usize| -> u32 {
            (0..moves.len()).map(|at| u32::from(game.reply(secret, moves[at].0) != moves[at].1) << at).sum()
        };
        let conflicts = |set: &u32| secrets.iter().all(|secret| broken(secret) & set != 0);
        let fewest = (0..1 << moves.len()).filter(conflicts).map(u32::count_ones).min();
        let conflict = Conflict::find(board, &clues).unwrap();
        prop_assert_eq!(conflict.as_ref().map(|found| found.members().len() as u32), fewest);
        if let Some(conflict) = conflict {
            prop_assert!(conflicts(&conflict.members().iter().map(|at| 1 << at).sum()));
            let mut plain = BTreeMap::new();
            for secret in secrets.iter().filter(|secret| broken(secret).count_ones() == 1) {
                let at = broken(secret).ilog2() as usize;
                *plain.entry((at, game.reply(*secret, moves[at].0))).or_insert(0) += 1;
            }
            let found = conflict.corrections().iter();
            prop_assert_eq!(plain, found.map(|fix| ((fix.index(), fix.reply().to_string()), fix.candidates())).collect());
        }
    }

    #[test]
    fn a_separator_is_found_if_a_legal_one_exists(position in positions(30)) {
        let (game, secrets) = (&position.game, &position.secrets);
        let exists = (0..game.guesses.len()).any(|guess| {
            game.is_legal(&position.moves, guess) && game.parts(secrets, guess).len() == secrets.len()
        });
        let explanation = Explanation::of(&position.candidates);
        prop_assert_eq!(explanation.separator().is_some(), exists);
        prop_assert_eq!(explanation.structures().iter().map(|s| s.size()).sum::<usize>(), secrets.len());
    }
}

#[test]
fn the_slip_of_one_colour_is_the_first_correction() {
    let game = wordle("clamp dodgy doggy foggy", "clump");
    let board = game.build().unwrap();
    let mut assistant = Assistant::new(&Candidates::all(&board));
    let slip = board.parse_clue("clump=ggbgy").unwrap();
    assert_eq!(assistant.enter(slip), Ok(None));
    let corrections = assistant.conflict().unwrap().corrections().to_vec();
    let found = corrections
        .iter()
        .map(|c| (c.reply().to_string(), c.candidates()));
    assert!(found.eq([("ggbgg".into(), 1), ("bbbbb".into(), 3)]));
    assistant.correct(0, corrections[0].reply()).unwrap();
    assert_eq!(board.spell(assistant.suggest().unwrap().guess()), "clamp");
}

#[test]
fn hard_mode_refuses_a_move_and_the_game_goes_on() {
    let board = rhymes().hard(true).build().unwrap();
    let (code, start) = (
        |word| board.parse_code(word).unwrap(),
        after(&board, "batch=bgggg"),
    );
    let mut game = Challenge::new(&start, code("watch")).unwrap();
    assert!(game.guess(code("clamp")).is_err() && game.moves().is_empty());
    assert_eq!(game.guess(code("watch")), Ok(board.winning_reply()));
    assert_eq!(game.review(&Solver::new()).unwrap()[0].shortfall(), 0.0);
    let mut assistant = Assistant::new(&start);
    assert!(
        assistant
            .enter(board.parse_clue("clamp=ybybb").unwrap())
            .is_err()
    );
    assert_eq!(assistant.clues().len(), 1);
}

#[test]
fn secrets_are_drawn_and_corrections_ordered_by_weight() {
    let secrets = Words::weighted([("ab", 1.0), ("ac", 1.0), ("ba", 8.0)]).unwrap();
    let board = Board::builder().words(secrets).build().unwrap();
    let mut drawn = [0; 3];
    for seed in 0..1000 {
        let secret = Challenge::random(&Candidates::all(&board), seed).secret();
        drawn[board.index_of(secret).unwrap()] += 1;
    }
    assert!(
        drawn[..2].iter().all(|count| (70..130).contains(count)),
        "{drawn:?}"
    );
    let conflict = Conflict::find(&board, &[board.parse_clue("ab=00").unwrap()]);
    assert_eq!(
        conflict.unwrap().unwrap().corrections()[0]
            .reply()
            .to_string(),
        "0,2"
    );
}

#[cfg(feature = "draw")]
proptest! {
    #![proptest_config(crate::seeded(19, 30))]

    #[test]
    fn every_game_has_its_page_and_its_diagram(position in positions(60)) {
        let (start, secret) = (&position.candidates, position.code(position.secrets[0]));
        let turns = Assistant::new(start).solve(secret).unwrap();
        let page = start.scene("A game", &turns).unwrap().html();
        let ending = format!("The secret is {}.", start.board().spell(secret));
        prop_assert!(page.contains(&ending));
        let dot = Solver::new().tree(start).unwrap().diagram(2).dot();
        prop_assert!(dot.contains(&start.board().spell(turns[0].clue().guess())));
    }
}

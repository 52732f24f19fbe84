use bulls_cows::game::{Assistant, Error};
use bulls_cows::{Board, Candidates, Solver, Strategy};

use super::{after, clues};

fn enter(assistant: &mut Assistant, clue: &str) -> Option<usize> {
    let clue = assistant.board().parse_clue(clue).unwrap();
    assistant.enter(clue).unwrap().map(|learnt| learnt.after())
}

fn suggestion(assistant: &Assistant) -> String {
    assistant
        .board()
        .spell(assistant.suggest().unwrap().guess())
}

#[test]
fn undo_goes_back_to_the_start_and_no_further() {
    let mut assistant = Assistant::new(&after("0123=01"));
    assert_eq!(enter(&mut assistant, "0132=01"), Some(1200));
    assert_eq!(assistant.undo(), clues(&Board::bulls(), "0132=01").pop());
    assert_eq!(suggestion(&assistant), "1456");
    assert!(assistant.undo().is_some());
    assert_eq!(
        (assistant.undo(), assistant.candidates().len()),
        (None, 5040)
    );
}

#[test]
fn a_contradiction_keeps_the_position_and_has_three_ways_out() {
    let start = after("0123=00 4567=02");
    let mut stuck = Assistant::new(&start);
    assert_eq!(enter(&mut stuck, "0189=01"), None);
    assert_eq!(stuck.candidates(), &start);
    assert_eq!(stuck.disputed(), clues(&Board::bulls(), "0189=01"));
    assert_eq!(stuck.clues().len(), 3);

    let mut undone = stuck.clone();
    undone.undo();
    assert_eq!((undone.conflict(), undone.candidates()), (None, &start));

    let mut replaced = stuck.clone();
    assert!(enter(&mut replaced, "0189=02").is_some());
    assert_eq!(replaced.conflict(), None);
    assert_eq!(replaced.candidates(), &after("0123=00 4567=02 0189=02"));

    let corrections = stuck.conflict().unwrap().corrections();
    assert!((0..3).all(|index| corrections.iter().any(|found| found.index() == index)));
    for correction in corrections {
        let mut mended = stuck.clone();
        mended
            .correct(correction.index(), correction.reply())
            .unwrap();
        assert_eq!((mended.conflict(), mended.clues().len()), (None, 3));
        assert_eq!(mended.candidates().len(), correction.candidates());
    }
}

#[test]
fn a_correction_can_raise_a_conflict_and_loses_no_move() {
    let start = after("0123=02 4567=02 0145=02");
    let mut assistant = Assistant::new(&start);
    let reply = |text| Board::bulls().parse_reply(text).unwrap();
    assistant.correct(0, reply("03")).unwrap();
    assert_eq!(assistant.conflict().unwrap().members(), [0, 1]);
    assert_eq!(assistant.disputed().len(), 2);
    assistant.correct(0, reply("02")).unwrap();
    assert_eq!(assistant.candidates(), &start);
    let beyond = assistant.correct(3, reply("02"));
    assert!(matches!(beyond, Err(Error::NoSuchMove { moves: 3, .. })));
}

#[test]
fn a_claimed_win_is_checked_and_a_real_one_ends_the_game() {
    let mut assistant = Assistant::new(&after("0123=00"));
    assert_eq!(enter(&mut assistant, "0456=40"), None);
    assert!(!assistant.candidates().is_won());
    assert_eq!(enter(&mut assistant, "7456=40"), Some(1));
    let more = clues(&Board::bulls(), "7456=40")[0];
    assert_eq!(
        assistant.enter(more),
        Err(bulls_cows::Error::AlreadyWon.into())
    );
}

#[test]
fn a_game_stops_taking_moves_at_the_limit() {
    let mut assistant = Assistant::new(&after(&"0123=22 ".repeat(64)));
    let more = clues(&Board::bulls(), "0123=22")[0];
    let error = assistant.enter(more).unwrap_err();
    assert!(matches!(error, Error::TooManyClues { clues: 65, .. }));
    assert_eq!(assistant.clues().len(), 64);
}

#[test]
fn a_tree_is_followed_while_the_game_stays_in_it() {
    let start = after("0123=01");
    let tree = Solver::new()
        .strategy(Strategy::First)
        .tree(&start)
        .unwrap();
    let mut assistant = Assistant::new(&after("")).follow(&tree).unwrap();
    assert_eq!(assistant.node(), None);
    enter(&mut assistant, "0123=01");
    assert_eq!(assistant.node(), Some(tree.root()));
    for secret in start.iter().step_by(97) {
        let turns = assistant.solve(secret).unwrap();
        let guesses = turns.iter().map(|turn| turn.clue().guess()).collect();
        assert_eq!(tree.play(secret), Some(guesses));
    }

    enter(&mut assistant, "9876=01");
    assert_eq!(assistant.node(), None);
    assert_eq!(
        assistant.suggest().ok(),
        Solver::new().choose(assistant.candidates()).ok()
    );
    assistant.undo();
    assert_eq!(assistant.node(), Some(tree.root()));

    let elsewhere = Assistant::new(&Candidates::all(&Board::mastermind())).follow(&tree);
    assert!(matches!(elsewhere, Err(Error::OtherBoard { .. })));
}

#[test]
fn without_a_tree_it_plays_as_its_solver() {
    let board = Board::mastermind();
    let solver = Solver::new().strategy(Strategy::Minimax);
    let assistant = Assistant::new(&Candidates::all(&board)).solver(solver.clone());
    let secret = board.parse_code("2521").unwrap();
    assert_eq!(
        assistant.solve(secret).unwrap(),
        solver.solve(&board, secret).unwrap()
    );

    let ruled_out = Board::bulls().parse_code("0123").unwrap();
    let error = Assistant::new(&after("0123=01"))
        .solve(ruled_out)
        .unwrap_err();
    assert_eq!(error.to_string(), "the secret 0123 does not fit the clues");
}

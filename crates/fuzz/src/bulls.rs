use std::sync::LazyLock;

use bulls_cows::{Board, Candidates, Replies, Solver, Words, file};

use crate::{accepted, with_text};

static BOARDS: LazyLock<[Board; 5]> = LazyLock::new(|| {
    let longest = Board::builder().length(10).leading_zero(false);
    let odd = Board::builder().length(3).alphabet("aБß1İb").repeats(true);
    let words = Words::new(["cat", "кот", "été"]).expect("the words are sound");
    let wordle = Board::builder().words(words).replies(Replies::Places);
    let [longest, odd, wordle] =
        [longest, odd, wordle].map(|board| board.build().expect("the board is sound"));
    [Board::bulls(), Board::mastermind(), longest, odd, wordle]
});

/// A clue that parses on some board reads back from its own spelling.
pub fn clue(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let mut fits = false;
        for board in &*BOARDS {
            if let Some(clue) = accepted(board.parse_clue(text)) {
                assert_eq!(board.parse_clue(&board.spell_clue(clue)).ok(), Some(clue));
                fits = true;
            }
        }
        fits
    })
}

/// A strategy file that finds every secret reads back from its own text.
pub fn strategy(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let Some(tree) = accepted(file::read(text)) else {
            return false;
        };
        let mut written = Vec::new();
        file::write(&tree, &mut written).expect("what was read can be written");
        let written = String::from_utf8(written).expect("our own text is UTF-8");
        assert_eq!(file::read(&written).ok(), Some(tree));
        true
    })
}

/// A word list that parses can be played, and reads back from the file of its strategy.
pub fn words(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let Some(words) = accepted(Words::parse(text)) else {
            return false;
        };
        let game = Board::builder().words(words).replies(Replies::Places);
        let board = game.hard(true).build().expect("any list makes a game");
        let tree = Solver::new().tree(&Candidates::all(&board));
        let (tree, mut written) = (tree.expect("no limit was set"), Vec::new());
        if accepted(file::write(&tree, &mut written)).is_some() {
            let written = String::from_utf8(written).expect("our own text is UTF-8");
            assert_eq!(file::read(&written).ok(), Some(tree));
        }
        true
    })
}

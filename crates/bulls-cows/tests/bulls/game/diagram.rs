use bulls_cows::{Board, Candidates, Solver};

use super::after;

#[test]
fn each_level_adds_the_guesses_that_follow() {
    let tree = Solver::new().tree(&after("0123=22")).unwrap();
    let arrows = |levels| tree.diagram(levels).mermaid().matches(" --> ").count();
    // One arrow marks the start.
    assert_eq!([0, 1].map(arrows), [1, 1]);
    let dot = tree.diagram(usize::MAX).dot();
    for (reply, child) in tree.root().children() {
        assert!(
            dot.contains(&reply.to_string()) && dot.contains(&tree.board().spell(child.guess()))
        );
    }
    assert!(dot.contains("6 secrets"));
    assert_eq!(dot.matches(" -> ").count(), tree.node_count());
}

#[test]
fn an_alphabet_of_markup_stays_text() {
    let board = Board::builder().length(3).alphabet("<b>&").build().unwrap();
    let tree = Solver::new().tree(&Candidates::all(&board)).unwrap();
    let svg = tree.diagram(2).svg().unwrap();
    assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>"));
}

use bulls_cows::optimal::Optimizer;
use bulls_cows::{Solver, Strategy};
use fsm_draw::Bars;

use super::all;

mod large {
    use super::*;

    /// Running this with `FSM_DRAW_UPDATE=1` and `--ignored` redraws it.
    #[test]
    #[ignore = "a large search"]
    fn the_chart_in_the_manual_shows_the_computed_totals() {
        let candidates = all(4, 10, false);
        let optimum = Optimizer::new()
            .search(&candidates)
            .unwrap()
            .into_tree()
            .unwrap()
            .total();
        let mut chart = Bars::new(format!(
            "Bulls and Cows: how far from the optimum of {optimum}?"
        ))
        .x_label(format!(
            "guesses above the optimum, over all {} secrets",
            candidates.len()
        ));
        for strategy in [
            Strategy::First,
            Strategy::Minimax,
            Strategy::Structural,
            Strategy::Entropy,
        ] {
            let total = Solver::new()
                .strategy(strategy)
                .tree(&candidates)
                .unwrap()
                .total();
            let extra = (total - optimum) as f64;
            let note = format!("+{extra} ({:.1} %)", 100.0 * extra / optimum as f64);
            chart = chart.bar_with_note(strategy.name(), extra, note);
        }
        fsm_draw::assert_fresh("../../docs/img/optimal-gap.svg", &chart.svg().unwrap());
    }
}

//! Probabilities and expected values.

mod limits;
mod long_run;
mod mistakes;
mod oracle;
mod random;
mod references;
mod rule;
mod simulation;

#[path = "../../../examples/consensus.rs"]
mod consensus;
#[path = "../../../examples/herman.rs"]
mod herman;
#[path = "../../../examples/knuth_yao.rs"]
mod knuth_yao;
#[path = "../../../examples/retransmission.rs"]
mod retransmission;

use fsm_check::markov::Bounds;

/// The bounds hold `value`, and lie within a part `width` of it.
#[track_caller]
fn assert_holds(bounds: Bounds, value: f64, width: f64) {
    assert!(bounds.contains(value), "{bounds:?} misses {value}");
    let apart = bounds.upper() - bounds.lower();
    assert!(apart <= width * value, "{bounds:?} is too wide");
}

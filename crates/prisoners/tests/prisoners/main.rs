//! The crate as its users see it.

mod catalogue;
#[cfg(feature = "check")]
mod figures;
#[cfg(feature = "draw")]
mod pictures;
mod plans;
#[cfg(feature = "check")]
mod proofs;
#[cfg(feature = "check")]
#[path = "../../src/plan_tests/random_plans.rs"]
mod random_plans;
mod runs;
mod safety;

/// Evaluates `$body` with `$protocol` bound to each sound protocol for `$n` prisoners.
macro_rules! for_each_sound {
    ($n:expr, |$protocol:ident| $body:expr) => {{
        use prisoners::{DynamicCounter, FirstDayLeader, NamedCounter, Staged};
        let $protocol = FirstDayLeader::new($n).unwrap();
        $body;
        let $protocol = DynamicCounter::new($n).unwrap();
        $body;
        for $protocol in [NamedCounter::single, NamedCounter::double].map(|new| new($n).unwrap()) {
            $body;
        }
        for $protocol in
            [Staged::binary_tokens, Staged::two_stage, Staged::fastest].map(|new| new($n).unwrap())
        {
            $body;
        }
    }};
}
use for_each_sound;

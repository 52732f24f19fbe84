use prisoners::{Prison, Staged, Verdict};

use crate::{accepted, with_text};

/// A plan that parses reads back from its own text, and executes nobody.
pub fn plan(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let Some(plan) = accepted(text.parse::<Staged>()) else {
            return false;
        };
        assert_eq!(
            plan.to_string().parse::<Staged>().ok().as_ref(),
            Some(&plan)
        );
        let prison = Prison::new(plan);
        let run = prison.simulation().max_days(500).run();
        assert_ne!(
            accepted(run).and_then(|run| run.verdict()),
            Some(Verdict::Executed)
        );
        true
    })
}

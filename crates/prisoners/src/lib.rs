//! The prisoners and the light bulb: each protocol as an automaton that you can run, prove and measure.
//!
//! Each day a warden takes one of n prisoners to a room with a lamp, their only way to talk. Any of
//! them may declare that all have been there. If that is true they are released, and if not, executed.
//!
//! ```
//! use prisoners::{FirstDayLeader, Prison, Verdict, Warden};
//!
//! let prison = Prison::new(FirstDayLeader::new(3)?);
//!
//! // One run: prisoner 1 comes first, and so counts the others.
//! let run = prison.simulation().warden(Warden::schedule([1, 2, 1, 3, 1])).run()?;
//! assert_eq!((run.days(), run.verdict()), (5, Some(Verdict::Released)));
//!
//! // Many runs, under a warden who picks at random.
//! let runs = prison.simulation().seed(7).repeat(10_000)?;
//! assert!((runs.mean() - 11.5).abs() < 4.0 * runs.standard_error());
//!
//! # #[cfg(feature = "check")] {
//! // All runs: nobody is ever executed, and every fair warden sets them free.
//! let proof = prison.analysis().verify();
//! assert_eq!((proof.safe(), proof.live()), (Some(true), Some(true)));
//! let mean = prison.analysis().chain()?.exact_expected_steps()?;
//! assert_eq!(mean.unwrap().to_string(), "23/2");
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Protocol | Idea |
//! |---|---|
//! | [`FirstDayLeader`] | The visitor of day 1 counts the others; from an article by M. Mazin and A. Shalyto |
//! | [`NamedCounter`] | Prisoner 1 counts one signal, or two, from each of the others |
//! | [`DynamicCounter`] | The first to come twice counts those whom he cannot vouch for |
//! | [`Staged`] | Several count at once, in stages; about three times as quick for 100 prisoners |
//! | your own | Implement [`Protocol`] |
//!
//! To choose one at run time, parse a [`ProtocolName`] and make an [`AnyPrison`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `check` | `Prison::analysis`: proofs and exact figures, through `fsm-check` |
//! | `draw` | `Statistics::plot`, and `Prison::scene` for a replay page, through `fsm-draw` |
//! | `parallel` | Simulating, tuning and searching on rayon's current pool, with the same results |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those before it.
mod protocols;

mod simulate;

#[cfg(feature = "check")]
mod analysis;

#[cfg(feature = "draw")]
mod page;

#[cfg(test)]
mod plan_tests;

#[cfg(feature = "check")]
pub use analysis::{Analysis, AnyAnalysis, Counterexample, Estimate, Figures, Proof};
#[cfg(feature = "draw")]
pub use page::Visits;
pub use protocols::{
    Action, AnyPrison, Day, DynamicCounter, DynamicState, Error, Event, FirstDayLeader,
    FirstDayState, Lamp, LampAtStart, MAX_PRISONERS, NamedCounter, NamedState, NoVisit, Prison,
    PrisonState, Prisoner, Promise, Protocol, ProtocolName, Purse, StageDate, Staged, Verdict,
};
pub use simulate::{
    AnyRecord, AnySimulation, Outcome, Progress, Record, Run, Simulation, Statistics, Tuned, Tuner,
    Warden,
};

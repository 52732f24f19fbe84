//! Simulates relay circuits at the level of their wires.
//!
//! Current passes a contact both ways, loads in series share their voltage, and a capacitor's delay
//! follows from the part values, so a run shows the sneak paths, races and shorts that the real
//! circuit has. Coil inductance and contact bounce are left out.
//!
//! A starter that holds itself, with a horn that sounds once a capacitor has charged:
//!
//! ```
//! use relay_sim::{Circuit, Simulation};
//! use std::time::Duration;
//!
//! let circuit: Circuit = "
//!     supply BAT plus gnd volts=24
//!     button START
//!     button STOP
//!     nc STOP plus a
//!     no START a coil
//!     no K1 a coil                     # the relay holds itself
//!     relay K1 coil gnd
//!     resistor R coil slow ohms=200
//!     capacitor C slow gnd farads=4700u
//!     relay HORN slow gnd
//! ".parse()?;
//! let (start, k1, horn) = (circuit.find("START")?, circuit.find("K1")?, circuit.find("HORN")?);
//!
//! let mut run = Simulation::new(&circuit);
//! run.press(start)?;
//! run.wait(Duration::from_millis(50))?;
//! run.release(start)?;
//! assert!(run.is_on(k1) && !run.is_on(horn));
//!
//! run.settle(Duration::from_secs(60))?;
//! assert!(run.is_on(horn));
//! assert_eq!(run.now().as_millis(), 1559);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | compile a netlist | [`Circuit::parse`], or the builder [`Netlist`] |
//! | run it | [`Simulation`], by hand or by a [`Script`] |
//! | work it live, and get a script of that | [`Recorder`] |
//! | see what it did | [`Simulation::why`]; [`Simulation::traced`], then [`Trace`] |
//! | get a second opinion from ngspice | [`Spice`] |
//! | find shorts, buzzers and races | `verify`, with the feature `check` |
//! | prove a large circuit safe | `prove`, with the feature `prove` |
//! | draw it as a ladder diagram, a chart or a replay page | `Circuit::schematic`, `Trace::replay`, with the feature `draw` |
//! | start from a tested circuit | [`library`] |
//! | play the relay machine that bluffs | [`bluff`] |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each folder uses only those before it: model, syntax, solver, compile, engine, analysis, export, bluff.
mod analysis;
pub mod bluff;
mod compile;
mod engine;
mod export;
pub mod library;
mod model;
mod solver;
mod syntax;
#[cfg(test)]
mod test_oracle;

pub use analysis::Why;
#[cfg(feature = "prove")]
pub use analysis::prove;
#[cfg(feature = "check")]
pub use analysis::verify;
pub use compile::Circuit;
pub use engine::{
    Change, Event, Recorder, Rejection, RunError, ScriptError, Simulation, State, Trace, Unmet,
};
#[cfg(feature = "prove")]
pub use export::Aiger;
pub use export::{Chart, Spice};
#[cfg(feature = "draw")]
pub use export::{Replay, Schematic};
pub use model::{Link, PartId, PartKind, Path, UnknownPart, Value};
pub use syntax::{Condition, Diagnostic, Diagnostics, Netlist, PartOptions, Script, Step};

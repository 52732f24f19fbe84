//! Runs the members of a system for real, with the wiring that was proved.
//!
//! [`System::deployment`](crate::System::deployment) takes what a proof leaves open, such as how long
//! each timer runs, and gives a [`Network`]. That starts members, each on an `fsm-run` driver with a
//! thread of its own. They talk over queues in one process, or over UDP.
//!
//! ```
//! # use fsm_system::{Channel, Wiring};
//! # use std::time::Duration;
//! # fsm_core::automaton! {
//! #     struct Caller;
//! #     #[derive(Clone, Debug, PartialEq, fsm_check::Pack)]
//! #     states Call { Ringing, final Answered }
//! #     #[derive(Clone)]
//! #     events Heard { Answer, Timeout }
//! #     outputs Out { Ring }
//! #     table { Ringing + Answer => Answered; Ringing + Timeout => Ringing; entry Ringing / Ring; }
//! # }
//! # fsm_core::automaton! {
//! #     struct Callee;
//! #     #[derive(Clone, Debug, PartialEq, fsm_check::Pack)]
//! #     states Phone { On }
//! #     #[derive(Clone)]
//! #     events Bell { Rang }
//! #     outputs Said { Hello }
//! #     table { On + Rang / Hello => stay; }
//! # }
//! # let mut wiring = Wiring::new(Channel::unordered().capacity(2).lossy());
//! # let (caller, callee) = (wiring.member("caller", Caller), wiring.member("callee", Callee));
//! # wiring.timer(caller, "retry", Heard::Timeout);
//! # wiring.receive(caller, |_, ()| Heard::Answer);
//! # wiring.receive(callee, |_, ()| Bell::Rang);
//! # wiring.route(caller, move |_, io| { io.send(callee, ()); io.set_timer("retry") });
//! # wiring.route(callee, |_, io| io.reply(()));
//! # let system = wiring.build()?;
//! let network = system.deployment().timer("retry", Duration::from_millis(5)).in_process()?;
//! let (caller, callee) = (network.start(caller)?, network.start(callee)?);
//! assert_eq!(caller.join()?, Call::Answered);
//! callee.stop()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod deployment;
mod error;
mod hosted;
mod network;
mod post;
mod running;
#[cfg(feature = "udp")]
mod udp;

pub use deployment::Deployment;
pub use error::{Fault, InputError, StartError};
pub use network::Network;
pub use post::Counts;
pub use running::Running;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one member's code must not spread to those that send to it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

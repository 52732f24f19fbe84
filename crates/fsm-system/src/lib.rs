//! Join automata by channels, and prove them together.
//!
//! Real faults lie between machines. A [`Wiring`] takes the automata that you run, unchanged, and
//! says what their outputs mean. The [`System`] that it builds is one automaton, with every order,
//! loss and crash that the network allows, so `fsm-check` answers questions about the whole.
//!
//! ```
//! use fsm_check::Pack;
//! use fsm_core::automaton;
//! use fsm_system::{Channel, Wiring};
//!
//! #[derive(Clone, Debug, PartialEq, Pack)]
//! enum Message { Pay, Paid }
//!
//! automaton! {
//!     struct Shop;
//!     #[derive(Clone, Debug, PartialEq, Pack)]
//!     states Order { Waiting, final Done }
//!     #[derive(Clone)]
//!     events Heard { Got(Message), Timeout }
//!     outputs Ask { Charge }
//!     table {
//!         Waiting + Got(Message::Paid) => Done;
//!         Waiting + Timeout => Waiting;
//!         entry Waiting / Charge;
//!     }
//! }
//!
//! automaton! {
//!     struct Bank;
//!     #[derive(Clone, Debug, PartialEq, Pack)]
//!     states Account { Open }
//!     type Event = Message;
//!     outputs Booked { Debit(u8) }
//!     table { Open + Message::Pay / Debit(30) => stay; }
//! }
//!
//! let mut wiring = Wiring::new(Channel::ordered().capacity(2).lossy());
//! let (shop, bank) = (wiring.member("shop", Shop), wiring.member("bank", Bank));
//! let debits = wiring.log("debits");
//! wiring.timer(shop, "retry", Heard::Timeout);
//! wiring.receive(shop, |_, message| Heard::Got(message));
//! wiring.receive(bank, |_, message| message);
//! wiring.route(shop, move |Ask::Charge, io| {
//!     io.send(bank, Message::Pay);
//!     io.set_timer("retry");
//! });
//! wiring.route(bank, move |Booked::Debit(amount), io| {
//!     io.observe(debits, amount);
//!     io.reply(Message::Paid);
//! });
//! let system = wiring.build()?;
//!
//! let verdict = system.checker().always(|world| world[debits].len() <= 1);
//! assert_eq!(verdict.to_string(), "\
//! fails after 3 steps
//!   0  start
//!        shop is Waiting
//!        bank is Open
//!        shop sends Pay to bank
//!        shop sets the timer retry
//!   1  bank gets Pay from shop
//!        bank tells debits: 30
//!        bank sends Paid to shop
//!   2  shop times out: retry
//!        shop sends Pay to bank
//!        shop sets the timer retry
//!   3  bank gets Pay from shop
//!        bank tells debits: 30
//!        bank sends Paid to shop");
//! # Ok::<(), fsm_system::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | say how messages travel | [`Channel`] |
//! | add crashes and partitions | [`Wiring::crashes`], [`Wiring::partitions`] |
//! | ask about safety, deadlock or probabilities | [`System::checker`], and [`World`] for the state |
//! | ask about progress | [`System::fair_checker`] |
//! | test linearizability | [`Wiring::history`] |
//! | find rows that never fire | [`System::coverage`] |
//! | search fewer states | [`Wiring::symmetric`], [`System::reduced`] |
//! | follow a run step by step | [`Record`], from [`System::records`] or [`System::random_run`] |
//! | run one member by itself | [`System::node`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | `Serialize` for ids, events, inputs and commands, and `Deserialize` for the first three |
//! | `json` | JSON journals of a system, and `System::replay` |
//! | `draw` | the module `draw`: sequence diagrams, replay pages, and who talks to whom |
//! | `run` | the module `run`, in which the members run for real, on `fsm-run` |
//! | `udp` | such runs between processes |
//! | `journal` | their journals, and restarts from those |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those above it.
mod member;

mod model;

mod engine;

mod system;

mod check;

mod monitor;

mod wiring;

#[cfg(feature = "draw")]
pub mod draw;
#[cfg(feature = "run")]
pub mod run;

pub use check::{Fairness, Reduced, Verdict};
pub use engine::Loss;
pub use member::{
    Command, Data, Group, Id, Input, Io, Machine, Member, Members, Monitor, Name, Node,
    Observation, Refusal,
};
pub use model::{Channel, MAX_MEMBERS, OnReject};
pub use monitor::{Call, Calls, History, Log, Operation, Set, Unpaired};
pub use system::{Effect, Event, Impossible, Record, System, World};
pub use wiring::{Error, Wiring};

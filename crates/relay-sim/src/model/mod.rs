//! What a circuit is made of: parts, nets and contacts, with their names and values.

mod disc;
mod kind;
mod lookup;
mod members;
mod name;
mod part;
mod path;
mod time;

pub(crate) use disc::{Disc, NO_SECTORS_HINT};
pub use kind::PartKind;
pub use lookup::UnknownPart;
pub(crate) use name::{fold, natural, suggest, unquote};
pub(crate) use part::{Coil, Contact, Element, NetId, Part, Spec, Wiring};
pub use part::{PartId, Value};
pub(crate) use path::Fault;
pub use path::{Link, Path};
pub(crate) use time::{LONGEST_TIME, time_text};

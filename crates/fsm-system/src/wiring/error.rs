//! Why a wiring makes no system, and the tests that find out.

use std::collections::HashSet;

use crate::model::{MAX_MEMBERS, MAX_TIMERS, Model, OnReject};

/// Each way to split the members is an event, so partitions need them to be few.
const MAX_PARTED: usize = 16;

/// Why [`Wiring::build`](crate::Wiring::build) makes no system.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No member was added.
    #[error("a system needs a member")]
    NoMember,
    /// A stated limit was passed.
    #[error("there are {count} {what}, but the most is {most}")]
    #[non_exhaustive]
    TooMany {
        /// What is counted.
        what: String,
        /// How many there are.
        count: usize,
        /// The limit.
        most: usize,
    },
    /// Two members or monitors have one name, or two timers or inputs of one member.
    #[error("the name {0:?} is given twice")]
    NameTaken(String),
    /// A handle or an id is not of this wiring.
    #[error("member #{0} is not of this wiring")]
    Foreign(usize),
    /// The member with this name has outputs, and no [`route`](crate::Wiring::route).
    #[error("{0} has outputs, but no `route` says what they mean")]
    NoRoute(String),
    /// A channel's options make no sense.
    #[error("the channel from {from} to {to} ({channel}) cannot be: {reason}")]
    #[non_exhaustive]
    Channel {
        /// The sender's name.
        from: String,
        /// The receiver's name.
        to: String,
        /// The channel, in words.
        channel: String,
        /// What is wrong.
        reason: &'static str,
    },
    /// Two members are declared symmetric, but their wiring differs.
    #[error("{first} and {second} are declared symmetric, but differ in {what}")]
    #[non_exhaustive]
    Asymmetric {
        /// The name of one.
        first: String,
        /// The name of the other.
        second: String,
        /// The part of their wiring that differs.
        what: &'static str,
    },
}

pub(super) fn at_most(what: impl Into<String>, count: usize, most: usize) -> Result<(), Error> {
    let what = what.into();
    (count <= most)
        .then_some(())
        .ok_or(Error::TooMany { what, count, most })
}

fn all_differ<'n>(names: impl IntoIterator<Item = &'n str>) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let again = names.into_iter().find(|&name| !seen.insert(name));
    again.map_or(Ok(()), |name| Err(Error::NameTaken(name.into())))
}

pub(super) fn validate(model: &Model) -> Result<(), Error> {
    let (members, name) = (model.members(), |part| model.name(part).to_owned());
    at_most("monitors", model.monitor_names.len(), MAX_MEMBERS)?;
    if model.partitions > 0 {
        at_most("members to partition", members, MAX_PARTED)?;
    }
    all_differ((0..model.parts()).map(|part| model.name(part)))?;
    for (member, options) in model.options.iter().enumerate() {
        let timers = format!("timers of {}", name(member));
        at_most(timers, options.timers.len(), MAX_TIMERS)?;
        all_differ(options.timers.iter().map(AsRef::as_ref))?;
        all_differ(options.locals.iter().map(|local| local.0.as_ref()))?;
        if model.behaviours[member].lacks_route() {
            return Err(Error::NoRoute(name(member)));
        }
    }
    let holds_calls = model.holds_calls();
    let holds = |member: usize| holds_calls || model.options[member].on_reject == OnReject::Hold;
    // A member's channel to itself comes last, so that an error names a likelier one.
    let receivers = |from| (1..=members).map(move |step| (from, (from + step) % members));
    for (from, to) in (0..members).flat_map(receivers) {
        let channel = *model.channel(from, to);
        let has_no_odds = "a message that is held back has no one moment at which to draw its lot";
        let flaw = (channel.flaw()).or((channel.has_rate() && holds(to)).then_some(has_no_odds));
        if let Some(reason) = flaw {
            let (from, to, channel) = (name(from), name(to), channel.to_string());
            return Err(Error::Channel {
                from,
                to,
                channel,
                reason,
            });
        }
    }
    for two in model.symmetric.iter().flat_map(|set| set.windows(2)) {
        let (a, b, to) = (two[0], two[1], model.transposition(two[0], two[1]));
        let is_mirrored = |other: usize| {
            let image = to[other].into();
            model.channel(a, other) == model.channel(b, image)
                && model.channel(other, a) == model.channel(image, b)
        };
        let differ_in = |what| Error::Asymmetric {
            first: name(a),
            second: name(b),
            what,
        };
        if model.options[a] != model.options[b] {
            return Err(differ_in("their timers, inputs or faults"));
        }
        if !(0..members).all(is_mirrored) {
            return Err(differ_in("their channels"));
        }
    }
    Ok(())
}

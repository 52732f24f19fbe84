//! The flags that choose a protocol and its prison.

use std::fmt;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use fsm_core::support::plural;
use prisoners::{AnyPrison, LampAtStart, ProtocolName, Staged, Visits};
use serde::Serialize;

use crate::failure::Failure;
use crate::files;
use crate::page::refusal;

#[derive(Debug, Args)]
pub struct ProtocolFlags {
    /// The number of prisoners [default: 10]
    #[arg(
        short,
        long = "prisoners",
        value_name = "N",
        allow_negative_numbers = true
    )]
    n: Option<usize>,
    /// The protocol [default: first-day-leader; for `plan` and `tune`, fastest]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = names())]
    protocol: Option<ProtocolName>,
    /// A staged protocol of your own, as `plan` and `tune` write it
    #[arg(long, value_name = "FILE", conflicts_with = "protocol")]
    plan: Option<PathBuf>,
    /// How the lamp starts [default: the widest that the protocol is meant for]
    #[arg(long, ignore_case = true)]
    lamp: Option<LampFlag>,
}

/// Reads a name of the catalogue, which `--help` and the completions list.
pub fn names() -> impl TypedValueParser<Value = ProtocolName> {
    let listed = |name: ProtocolName| PossibleValue::new(name.as_str()).help(name.summary());
    PossibleValuesParser::new(ProtocolName::all().map(listed)).try_map(|name| name.parse())
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum LampFlag {
    On,
    Off,
    Unknown,
}

impl ProtocolFlags {
    pub fn choose(&self) -> Result<Subject, Failure> {
        self.choose_or(ProtocolName::FirstDayLeader)
    }

    pub fn choose_staged(&self) -> Result<Staged, Failure> {
        let Subject { name, prison } = self.choose_or(ProtocolName::Fastest)?;
        match (prison.staged(), prison.lamp()) {
            (Some(staged), LampAtStart::Off) => Ok(staged.clone()),
            (Some(_), _) => Err(Failure::bad_input(
                "a plan is made for a lamp that starts off",
            )),
            (None, _) => Err(Failure::bad_input(format_args!(
                "{name} has no plan; give --protocol binary-tokens, two-stage or fastest, or --plan FILE"
            ))),
        }
    }

    fn choose_or(&self, default: ProtocolName) -> Result<Subject, Failure> {
        let (name, prison) = match &self.plan {
            None => {
                let name = self.protocol.unwrap_or(default);
                (
                    name.to_string(),
                    AnyPrison::new(name, self.n.unwrap_or(10))?,
                )
            }
            Some(path) => {
                let name = path.display().to_string();
                let staged: Staged = files::read_text(path)?
                    .parse()
                    .map_err(|error| Failure::bad_input(format_args!("{name}: {error}")))?;
                (name, staged.into())
            }
        };
        let planned = prison.prisoners();
        if let Some(n) = self.n.filter(|&n| n != planned) {
            return Err(Failure::bad_input(format_args!(
                "-n is {n}, but {name} is a plan for {planned}"
            )));
        }
        let prison = match self.lamp {
            None => prison,
            Some(LampFlag::On) => prison.with_lamp(LampAtStart::On),
            Some(LampFlag::Off) => prison.with_lamp(LampAtStart::Off),
            Some(LampFlag::Unknown) => prison.with_lamp(LampAtStart::Unknown),
        };
        Ok(Subject { name, prison })
    }
}

/// The prison that a report is about. It displays as the report's heading.
#[derive(Debug)]
pub struct Subject {
    pub name: String,
    pub prison: AnyPrison,
}

/// The keys with which each JSON report starts.
#[derive(Serialize)]
pub struct Heading {
    protocol: String,
    n: usize,
    pub lamp: String,
}

impl Subject {
    /// Whether the lamp may start in a way that the protocol is not meant for.
    pub fn breaks_assumption(&self) -> bool {
        let (possible, assumed) = (self.prison.lamp().cases(), self.prison.assumes().cases());
        possible.iter().any(|lamp| !assumed.contains(lamp))
    }

    pub fn heading(&self) -> Heading {
        Heading {
            protocol: self.name.clone(),
            n: self.prison.prisoners(),
            lamp: self.prison.lamp().to_string(),
        }
    }

    /// The page that replays `visits`. The advice `if_too_long` follows a refusal of so many days.
    pub fn html(&self, visits: Visits, if_too_long: &str) -> Result<String, Failure> {
        match self.prison.scene(&self.to_string(), visits) {
            Ok(scene) => Ok(scene.html()),
            Err(error @ fsm_draw::Error::TooLong { .. }) => Err(refusal(&error, if_too_long)),
            Err(error) => Err(refusal(&error, TRY_FEWER)),
        }
    }
}

pub const TRY_FEWER: &str = "; try fewer prisoners";

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prisoners = plural(self.prison.prisoners(), "prisoner");
        write!(f, "{}, {prisoners}, lamp {}", self.name, self.prison.lamp())?;
        if self.breaks_assumption() {
            write!(f, " (it assumes {})", self.prison.assumes())?;
        }
        Ok(())
    }
}

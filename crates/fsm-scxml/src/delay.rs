//! Times, as a table and as SCXML write them.

const SECOND: u64 = 1_000_000_000;

/// Nanoseconds in each unit of a table, from the largest down.
const UNITS: [(&str, u64); 6] = [
    ("h", 3600 * SECOND),
    ("min", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1000),
    ("ns", 1),
];

/// In nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Delay(pub u64);

impl Delay {
    /// Reads `30s` or `.5ms`, in the units of a table, and in `m` and `d` of SCXML's schema.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
        let mut units = UNITS
            .iter()
            .chain(&[("m", 60 * SECOND), ("d", 86_400 * SECOND)]);
        let unit = u128::from(units.find(|(name, _)| *name == unit)?.1);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = [whole, fraction].concat().replace('_', "").parse().ok()?;
        let scale = 10_u128.checked_pow(fraction.replace('_', "").len().try_into().ok()?)?;
        digits
            .checked_mul(unit)?
            .div_ceil(scale)
            .try_into()
            .ok()
            .map(Self)
    }

    pub fn for_table(self) -> String {
        let fits = |&&(_, size): &&(&str, u64)| self.0 > 0 && self.0.is_multiple_of(size);
        let (unit, size) = UNITS.iter().find(fits).unwrap_or(&UNITS[2]);
        format!("{}{unit}", self.0 / size)
    }

    pub fn for_rust(self) -> String {
        let units = [("secs", SECOND), ("millis", 1_000_000)];
        let fitting = units
            .into_iter()
            .find(|&(_, size)| self.0.is_multiple_of(size));
        let (unit, size) = fitting.unwrap_or(("nanos", 1));
        format!("core::time::Duration::from_{unit}({})", self.0 / size)
    }

    /// In seconds or milliseconds, the units that every interpreter has.
    pub fn for_scxml(self) -> String {
        if self.0.is_multiple_of(SECOND) {
            return format!("{}s", self.0 / SECOND);
        }
        let exact = format!("{}.{:06}", self.0 / 1_000_000, self.0 % 1_000_000);
        format!("{}ms", exact.trim_end_matches('0').trim_end_matches('.'))
    }
}

//! Numbers with SI prefixes and units.

use super::is_blank;
use crate::model::{LONGEST_TIME, fold};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Volts,
    Ohms,
    Farads,
    Hertz,
    Seconds,
    Rpm,
    Degrees,
    Amps,
}

impl Unit {
    /// Folded spellings.
    fn symbols(self) -> &'static [&'static str] {
        match self {
            Self::Volts => &["v", "volt", "volts", "в"],
            Self::Ohms => &["ω", "ohm", "ohms", "r", "ом"],
            Self::Farads => &["f", "farad", "farads", "ф"],
            Self::Hertz => &["hz", "гц"],
            Self::Seconds => &["s", "sec", "secs", "second", "seconds", "с"],
            Self::Amps => &["a", "amp", "amps", "а"],
            Self::Rpm => &["rpm"],
            Self::Degrees => &["°", "deg"],
        }
    }

    pub(crate) fn examples(self) -> &'static str {
        match self {
            Self::Volts => "24, 3.5V or 600mV",
            Self::Ohms => "600, 4.7k or 10Ω",
            Self::Farads => "4700u, 100nF or 0.1",
            Self::Hertz => "50 or 60Hz",
            Self::Seconds => "10ms, 2s or 5min",
            Self::Amps => "2, 0.5A or 250mA",
            Self::Rpm => "60 or 1.5k",
            Self::Degrees => "120 or 22.5°",
        }
    }
}

/// Why a word is not a quantity.
#[derive(Debug)]
pub(crate) struct Misread {
    pub message: String,
    pub hint: String,
}

/// `digits` times ten to the `exponent`, times `factor`. Kept apart so that times stay exact.
struct Decimal {
    negative: bool,
    digits: String,
    exponent: i32,
    factor: u32,
}

pub(crate) fn number(text: &str, unit: Unit) -> Result<f64, Misread> {
    let decimal = read(text, unit)?;
    let size: f64 = format!("{}e{}", decimal.digits, decimal.exponent)
        .parse()
        .map_err(|_| malformed(text, unit))?;
    Ok(if decimal.negative { -size } else { size } * f64::from(decimal.factor))
}

/// A time in nanoseconds, rounded to the nearest.
pub(crate) fn time(text: &str) -> Result<u64, Misread> {
    let decimal = read(text, Unit::Seconds)?;
    let digits = decimal.digits.trim_start_matches('0');
    if digits.is_empty() {
        return Ok(0);
    }
    if decimal.negative {
        return Err(Misread {
            message: format!("the time \"{text}\" is negative"),
            hint: "time only runs forwards".into(),
        });
    }
    let kept = &digits[..digits.len().min(28)];
    let exponent = i64::from(decimal.exponent) + 9 + (digits.len() - kept.len()) as i64;
    let whole = kept
        .parse::<u128>()
        .map_err(|_| malformed(text, Unit::Seconds))?
        * u128::from(decimal.factor);
    let power = 10u128.checked_pow(exponent.unsigned_abs().min(99) as u32);
    let nanos = match power {
        Some(power) if exponent < 0 => Some((whole + power / 2) / power),
        None if exponent < 0 => Some(0),
        _ => power.and_then(|power| whole.checked_mul(power)),
    };
    match nanos {
        Some(nanos) if nanos <= LONGEST_TIME.into() => Ok(nanos as u64),
        _ => Err(Misread {
            message: format!("the time \"{text}\" is too long"),
            hint: "the clock runs for 100 years".into(),
        }),
    }
}

/// Whether `word` could be the unit of the number before it, as in `10 ms`.
pub(crate) fn is_suffix(word: &str, unit: Unit) -> bool {
    scale(word, unit).is_some()
}

fn malformed(text: &str, unit: Unit) -> Misread {
    Misread {
        message: format!("cannot read the number \"{text}\""),
        hint: format!("write it like {}", unit.examples()),
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn read(text: &str, unit: Unit) -> Result<Decimal, Misread> {
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let (whole, rest) = split_digits(unsigned);
    let (mut fraction, mut suffix) = rest
        .strip_prefix(['.', ','])
        .map_or(("", rest), split_digits);
    if whole.is_empty() && fraction.is_empty() {
        return Err(malformed(text, unit));
    }
    if rest.starts_with(',') && fraction.len() == 3 && !whole.trim_start_matches('0').is_empty() {
        return Err(Misread {
            message: format!("the comma in \"{text}\" may be a decimal comma or mark thousands"),
            hint: format!("write {whole}.{fraction} or {whole}{fraction}"),
        });
    }
    let mut exponent = 0;
    if let Some(after) = suffix.strip_prefix(['e', 'E']) {
        let (digits, tail) = split_digits(after.strip_prefix(['+', '-']).unwrap_or(after));
        let power: i16 = digits.parse().map_err(|_| malformed(text, unit))?;
        exponent = i32::from(if after.starts_with('-') {
            -power
        } else {
            power
        });
        suffix = tail;
    }
    let suffix = suffix.trim_start_matches(is_blank);
    // In `4k7` the prefix stands for the decimal point.
    let mut suffix = suffix.to_owned();
    if let Some(at) = rest.find(|c: char| c.is_ascii_digit())
        && suffix == rest
        && unit != Unit::Seconds
    {
        let tail;
        (fraction, tail) = split_digits(&rest[at..]);
        suffix = format!("{}{tail}", &rest[..at]);
    }
    let (power, factor) = scale(&suffix, unit).ok_or_else(|| malformed(text, unit))?;
    // A capital M before these units is nearly always meant as milli, micro or minutes.
    let meant = match unit {
        Unit::Seconds => Some((
            "megaseconds",
            "\"ms\" for milliseconds, or \"min\" for minutes",
        )),
        Unit::Farads => Some((
            "megafarads",
            "\"uF\" for microfarads, or \"mF\" for millifarads",
        )),
        _ => None,
    };
    if let Some((read_as, choices)) =
        meant.filter(|_| power == 6 && !fold(&suffix).starts_with("meg"))
    {
        return Err(Misread {
            message: format!("\"{text}\" would be in {read_as}, as prefixes keep their case"),
            hint: format!("write {choices}"),
        });
    }
    let places = i16::try_from(fraction.len()).map_err(|_| malformed(text, unit))?;
    Ok(Decimal {
        negative: text.starts_with(['-', '−']),
        digits: format!("{whole}{fraction}"),
        exponent: exponent + power - i32::from(places),
        factor,
    })
}

/// The power of ten and the further factor that a prefix and a unit stand for.
fn scale(suffix: &str, unit: Unit) -> Option<(i32, u32)> {
    const PREFIXES: [(&[&str], i32); 8] = [
        (&[""], 0),
        (&["meg", "Meg", "MEG", "M", "М"], 6),
        (&["p", "P", "п"], -12),
        (&["n", "N", "н"], -9),
        (&["u", "U", "µ", "μ", "мк"], -6),
        (&["m", "м"], -3),
        (&["k", "K", "к", "К"], 3),
        (&["G"], 9),
    ];
    if unit == Unit::Seconds {
        let factor = match fold(suffix).as_str() {
            "min" | "minute" | "minutes" | "мин" => 60,
            "h" | "hour" | "hours" | "ч" => 3_600,
            "d" | "day" | "days" => 86_400,
            "y" | "year" | "years" => 31_557_600,
            _ => 1,
        };
        if factor > 1 {
            return Some((0, factor));
        }
    }
    PREFIXES.iter().find_map(|&(spellings, power)| {
        spellings
            .iter()
            .filter_map(|prefix| suffix.strip_prefix(prefix))
            .any(|symbol| symbol.is_empty() || unit.symbols().contains(&fold(symbol).as_str()))
            .then_some((power, 1))
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::time_text;

    #[test]
    fn prefixes_and_units_are_read() {
        for (text, unit, value) in [
            ("4.7k", Unit::Ohms, 4700.0),
            ("4k7", Unit::Ohms, 4700.0),
            ("4R7", Unit::Ohms, 4.7),
            ("4,7k\u{3a9}", Unit::Ohms, 4700.0),
            ("600\u{2126}", Unit::Ohms, 600.0),
            ("1m", Unit::Ohms, 1e-3),
            ("1M", Unit::Ohms, 1e6),
            ("1megohm", Unit::Ohms, 1e6),
            ("4700\u{b5}F", Unit::Farads, 4.7e-3),
            ("4700 \u{3bc}F", Unit::Farads, 4.7e-3),
            ("4700мкФ", Unit::Farads, 4.7e-3),
            ("0,047", Unit::Farads, 0.047),
            ("4.7e-3F", Unit::Farads, 4.7e-3),
            (".5V", Unit::Volts, 0.5),
            ("50HZ", Unit::Hertz, 50.0),
        ] {
            assert_eq!(number(text, unit).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn doubtful_numbers_are_refused() {
        for text in [
            "", "k", "4,700", "1.2.3", "10V", "1e", "inf", "NaN", "1e99999", "4.7k7",
        ] {
            assert!(number(text, Unit::Ohms).is_err(), "{text}");
        }
        for text in ["-1s", "10MS", "101y", "1e300", "1m30"] {
            assert!(time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_capital_m_is_no_prefix_of_a_time_or_a_capacitance() {
        for text in [
            "10MS",
            "10Ms",
            "10 MSEC",
            "10Msecs",
            "1 MSECOND",
            "10M",
            "10МС",
            "1e1Ms",
        ] {
            assert!(
                time(text).unwrap_err().message.contains("megaseconds"),
                "{text}"
            );
        }
        for text in ["0.47MF", "1M", "1 МФ"] {
            assert!(
                number(text, Unit::Farads)
                    .unwrap_err()
                    .message
                    .contains("megafarads"),
                "{text}"
            );
        }
        assert_eq!(time("10 mSEC").unwrap(), 10_000_000);
        assert_eq!(time("1MIN").unwrap(), 60_000_000_000);
        assert_eq!(time("1meg").unwrap(), 1_000_000_000_000_000);
    }

    #[test]
    fn times_are_exact() {
        assert_eq!(time("1.5min").unwrap(), 90_000_000_000);
        assert_eq!(time("1e-300").unwrap(), 0);
        for nanos in [
            0,
            1,
            999,
            1_500,
            10_000_000,
            2_000_000_001,
            LONGEST_TIME - 1,
        ] {
            assert_eq!(
                time(&time_text(Duration::from_nanos(nanos))).unwrap(),
                nanos
            );
        }
    }
}

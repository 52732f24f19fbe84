//! Weights as people write them, with a decimal point or a decimal comma.

use std::borrow::Cow;

/// A number above 0, with either mark for its fraction, or a percentage.
pub(super) fn number(text: &str) -> Option<f64> {
    // An exponent keeps the fraction as exact as it was written, which a division would not.
    let text = (text.strip_suffix('%')).map_or(Cow::from(text), |share| {
        format!("{}e-2", share.trim_end()).into()
    });
    let number: f64 = match text.split_once(',') {
        Some(("", _)) => return None,
        Some((whole, fraction)) => format!("{whole}.{fraction}").parse().ok()?,
        None => text.parse().ok()?,
    };
    (number.is_finite() && number > 0.0).then_some(number)
}

/// Whether a number is like `1,234` or `1.234`, which may be a thousand or a little over one.
pub(super) fn is_doubtful(text: &str) -> bool {
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(['.', ','])
        .is_some_and(|(whole, fraction)| {
            let has_shape = (1..=3).contains(&whole.len()) && fraction.len() == 3;
            has_shape && !whole.starts_with('0') && are_digits(whole) && are_digits(fraction)
        })
}

/// What the weights of a list show of their notation.
#[derive(Default)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
    /// Some weight has a mark that cannot be for thousands.
    decimal: bool,
    /// Some weight has no mark or is left out, so that the scale of the others matters.
    none: bool,
}

impl Marks {
    pub fn of<'t>(weights: impl Iterator<Item = &'t str>) -> Self {
        let mut marks = Self::default();
        for text in weights.filter(|text| text.is_empty() || number(text).is_some()) {
            let has_mark = text.contains(['.', ',']);
            marks.point |= text.contains('.');
            marks.comma |= text.contains(',');
            marks.decimal |= has_mark && !is_doubtful(text);
            marks.none |= !has_mark;
        }
        marks
    }

    /// Whether the doubtful marks are decimal, or their meaning changes no chance.
    pub fn read_as_decimal(&self) -> bool {
        !(self.point && self.comma) && (self.decimal || !self.none)
    }
}

//! Parses `after 1.5s` and `every(self.period)`.

use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Error, Expr, Ident, Lit, Result, parse_quote};

use super::{Delay, label};

/// Each unit in nanoseconds.
const UNITS: [(&str, u128); 6] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("min", 60 * SECOND),
    ("h", 3_600 * SECOND),
];
const SECOND: u128 = 1_000_000_000;

fn nanoseconds(digits: &str, unit: &str) -> Option<u128> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let unit = UNITS.iter().find(|(name, _)| *name == unit)?.1;
    let scaled = format!("{whole}{fraction}")
        .parse::<u128>()
        .ok()?
        .checked_mul(unit)?;
    let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    (scaled % scale == 0).then_some(scaled / scale)
}

impl Delay {
    /// `expr` parses an expression of the user's.
    pub fn parse(
        input: ParseStream,
        expr: impl FnOnce(ParseStream) -> Result<Expr>,
    ) -> Result<Self> {
        let word: Ident = input.parse()?;
        let repeats = word == "every";
        let help = "expected a time such as `500ms`, `1.5s` or `2min` (units: ns, us, ms, s, min, h), or a `Duration` in parentheses";
        let written = if input.peek(syn::token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            expr(&inside)?
        } else if input.peek(Lit) && !input.peek(syn::token::Group) {
            Expr::Lit(input.parse()?)
        } else if input.peek(syn::token::Group) {
            syn::parse::Parser::parse2(
                expr,
                input.parse::<proc_macro2::TokenTree>()?.into_token_stream(),
            )?
        } else {
            return Err(input.error(help));
        };
        let label = label::code(&written);
        let Expr::Lit(literal) = &written else {
            return Ok(Self {
                word,
                repeats,
                value: written,
                label,
            });
        };
        let nanos = match &literal.lit {
            Lit::Int(number) => nanoseconds(number.base10_digits(), number.suffix()),
            Lit::Float(number) => nanoseconds(number.base10_digits(), number.suffix()),
            _ => None,
        };
        let parts = nanos.and_then(|nanos| {
            Some((
                u64::try_from(nanos / SECOND).ok()?,
                u32::try_from(nanos % SECOND).ok()?,
            ))
        });
        match parts {
            None => Err(Error::new_spanned(literal, help)),
            Some((0, 0)) if repeats => Err(Error::new_spanned(
                literal,
                "a timer that repeats needs a time above zero",
            )),
            Some((seconds, nanos)) => Ok(Self {
                word,
                repeats,
                value: parse_quote!(::core::time::Duration::new(#seconds, #nanos)),
                label,
            }),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.repeats == other.repeats
            && self.value.to_token_stream().to_string() == other.value.to_token_stream().to_string()
    }
}

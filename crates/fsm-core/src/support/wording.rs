//! English for reports.

use core::fmt::Display;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// A number with its noun: "1 guess", "2 guesses", "3 days".
pub fn plural(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let ending = match noun {
        _ if number == "1" => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// "a", "a and b", "a, b and c".
pub fn and_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

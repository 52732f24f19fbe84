//! SCXML as its users meet it. The tests in `tools` compile what is imported, and ask an outside interpreter.

mod exports;
mod imports;
mod refusals;
mod tools;

/// A document whose `body` starts in line 2.
fn document(body: &str) -> String {
    format!("<scxml xmlns=\"http://www.w3.org/2005/07/scxml\" version=\"1.0\">\n{body}\n</scxml>\n")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let found = rest.split_once(part);
        rest = found
            .unwrap_or_else(|| panic!("no {part:?}, or not in order, in:\n{text}"))
            .1;
    }
}

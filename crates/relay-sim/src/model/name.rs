//! Names ignore letter case, sort as people count, and are often mistyped.

use std::cmp::Ordering;

/// The form in which two spellings of a name are equal.
pub(crate) fn fold(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        // Through upper case, so that the two Greek sigmas, or `µ` and `μ`, come out the same.
        name.chars()
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .collect()
    }
}

/// A total order of folded names in which `k2` comes before `k10`.
pub(crate) fn natural(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |name: &[u8]| {
        name[same..]
            .iter()
            .take_while(|c| c.is_ascii_digit())
            .count()
    };
    let in_number = same > 0 && a[same - 1].is_ascii_digit();
    let (more_a, more_b) = (digits(a), digits(b));
    let by_length = if in_number || (more_a > 0 && more_b > 0) {
        more_a.cmp(&more_b)
    } else {
        Ordering::Equal
    };
    by_length.then_with(|| a.get(same).cmp(&b.get(same)))
}

/// If `text` starts with a name in single or double quotes: the name, and the bytes that it takes
/// with its quotes. Within them, a doubled quote stands for one.
pub(crate) fn unquote(text: &str) -> Option<(String, usize)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let mut chars = text.char_indices().skip(1).peekable();
    let mut name = String::new();
    loop {
        let (at, c) = chars.next()?;
        if c == quote && chars.next_if(|&(_, next)| next == quote).is_none() {
            return Some((name, at + 1));
        }
        name.push(c);
    }
}

/// Asks whether the nearest of `known` was meant, if one is near.
pub(crate) fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MOST_COMPARED: usize = 5_000;
    const LONGEST: usize = 200;
    if typed.len() > LONGEST {
        return None;
    }
    let folded = fold(typed);
    let allowed = folded.chars().count().div_ceil(3);
    let (_, nearest) = known
        .into_iter()
        .take(MOST_COMPARED)
        .filter(|name| name.len() <= LONGEST)
        .map(|name| {
            let other = fold(name);
            if latin(&other) == latin(&folded) {
                (0, name)
            } else if [other.split('.').next(), other.rsplit('.').next()].contains(&Some(&folded)) {
                // An instance of a module without one of its parts, or the other way round.
                (1, name)
            } else {
                (strsim::osa_distance(&folded, &other), name)
            }
        })
        .filter(|&(distance, name)| distance <= allowed && distance < name.chars().count())
        .min_by_key(|&(distance, _)| distance)?;
    Some(if latin(&fold(nearest)) == latin(&folded) {
        format!("did you mean \"{nearest}\"? It looks the same, but is in another alphabet")
    } else {
        format!("did you mean \"{nearest}\"?")
    })
}

/// Replaces the Cyrillic letters whose capitals look Latin.
fn latin(folded: &str) -> String {
    let twins = || "авекмнорстух".chars().zip("abekmhopctyx".chars());
    folded
        .chars()
        .map(|c| twins().find(|twin| twin.0 == c).map_or(c, |twin| twin.1))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::natural;

    #[test]
    fn numbers_in_names_sort_by_size_and_the_order_is_total() {
        let sorted = [
            "k", "k.a", "k1", "k1.b", "k1a", "k2", "k01", "k10", "k10a", "k19", "k100", "ka", "l",
        ];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                assert_eq!(natural(a, b), i.cmp(&j), "{a} and {b}");
            }
        }
    }
}

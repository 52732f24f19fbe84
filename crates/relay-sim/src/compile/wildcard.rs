//! Finds parts by patterns.

use super::Circuit;
use crate::model::{PartId, UnknownPart, fold};

impl Circuit {
    /// As [`find_list`](Self::find_list), where `*` stands for any text and `#` for a number.
    ///
    /// A pattern gives the parts that can be on or off, in the order of their names. A part's own
    /// name is no pattern.
    ///
    /// ```
    /// use relay_sim::{Circuit, library};
    ///
    /// let circuit = Circuit::parse(library::get("junction").unwrap().netlist())?;
    /// assert_eq!(circuit.find_matching("S#.H, P1.LEVER")?.len(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a name or a pattern gives no part.
    pub fn find_matching(&self, list: &str) -> Result<Vec<PartId>, UnknownPart> {
        self.find_each(list, &|item| {
            let unknown = match self.wiring.find_quoted(item) {
                Ok(part) => return Ok(vec![part]),
                Err(unknown) => unknown,
            };
            let pattern = fold(item);
            let fits = |&part: &PartId| {
                !self.wiring.lacks_sectors(part) && matches(&pattern, &fold(self.name(part)))
            };
            let parts: Vec<PartId> = self.parts_with_values().filter(fits).collect();
            if parts.is_empty() {
                Err(unknown)
            } else {
                Ok(parts)
            }
        })
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    // For each beginning of the name, whether the pattern so far can stand for it.
    let mut fits = vec![false; name.chars().count() + 1];
    fits[0] = true;
    for sign in pattern.chars() {
        let mut next = vec![sign == '*' && fits[0]];
        for (at, letter) in name.chars().enumerate() {
            next.push(match sign {
                '*' => fits[at + 1] || next[at],
                '#' => letter.is_ascii_digit() && (fits[at] || next[at]),
                _ => letter == sign && fits[at],
            });
        }
        fits = next;
    }
    fits.last() == Some(&true)
}

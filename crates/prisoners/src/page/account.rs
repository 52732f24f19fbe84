//! What the page of a lost run says: what fails, why, and who never came.

use fsm_core::support::and_list;
use fsm_draw::page::{Colour, Scene};
use itertools::Itertools;

use super::Visits;
use crate::protocols::{Lamp, Prisoner, Promise};

/// The most prisoners, or states, that a sentence names.
const MOST_NAMED: usize = 6;

/// The numbers of those who are not among `visitors`.
pub(super) fn absent(prisoners: usize, visitors: &[Prisoner]) -> Vec<usize> {
    let mut comes = vec![false; prisoners];
    for visitor in visitors
        .iter()
        .filter(|visitor| visitor.index() < prisoners)
    {
        comes[visitor.index()] = true;
    }
    (1..=prisoners)
        .filter(|number| !comes[number - 1])
        .collect()
}

/// Rising numbers as `prisoner 2`, `prisoners 2 and 3` or `prisoners 2 to 9`.
pub(super) fn who(numbers: &[usize]) -> String {
    let rows = numbers.chunk_by(|a, b| a + 1 == *b);
    let rows: Vec<&[usize]> = rows
        .flat_map(|row| row.chunks(if row.len() == 2 { 1 } else { row.len() }))
        .collect();
    let (named, rest) = rows.split_at(rows.len().min(MOST_NAMED));
    let names = named.iter().map(|row| match row {
        [first, .., last] => format!("{first} to {last}"),
        _ => row[0].to_string(),
    });
    let more = (!rest.is_empty()).then(|| format!("{} more", rest.concat().len()));
    let noun = if numbers.len() == 1 {
        "prisoner"
    } else {
        "prisoners"
    };
    format!("{noun} {}", and_list(names.chain(more)))
}

/// `misled` is the first visit that a lamp which the protocol rules out had an effect on.
pub(super) fn execution(
    mut scene: Scene,
    visits: &Visits,
    prisoners: usize,
    misled: Option<(Prisoner, usize)>,
) -> Scene {
    let (day, lamp) = (visits.visitors.len(), visits.lamp);
    let missing = who(&absent(prisoners, &visits.visitors));
    let mut verdict = format!(
        "Safety fails: all are executed. Prisoner {} declares on day {day}, but the warden has never taken {missing} to the room.",
        visits.visitors[day - 1]
    );
    if let Some((visitor, day)) = misled {
        verdict += &format!(
            " The lamp starts {lamp}, which the protocol rules out, and on day {day} prisoner {visitor} acts on it as if a prisoner had left it so."
        );
        scene = scene.mark(
            day,
            Colour::Red,
            format!("nobody switched this lamp {lamp}"),
        );
    }
    (scene.verdict(Colour::Red, verdict))
        .mark(day, Colour::Red, "the false declaration")
        .outcome(Colour::Red, format!("Never in the room: {missing}."))
}

/// The prison in a loop in which nobody declares.
pub(super) struct Stall {
    /// The days before the loop.
    pub stem: usize,
    /// The last day on which the lamp or a prisoner changed, or 0.
    pub last_change: usize,
    pub lamp: Lamp,
    /// Each prisoner's, in words.
    pub states: Vec<String>,
    pub has_leader: bool,
    pub promise: Promise,
}

impl Stall {
    pub fn tell(&self, mut scene: Scene, visits: &Visits) -> Scene {
        let (prisoners, first) = (self.states.len(), self.stem + 1);
        let never = absent(prisoners, &visits.visitors);
        let mut shut_out = absent(prisoners, &visits.visitors[self.stem..]);
        shut_out.retain(|number| never.binary_search(number).is_err());
        let is_fair = never.is_empty() && shut_out.is_empty();
        let warden = if is_fair {
            "though the warden is fair and takes everybody again and again".into()
        } else {
            let never = (!never.is_empty()).then(|| format!("never takes {}", who(&never)));
            let later = (!shut_out.is_empty())
                .then(|| format!("keeps {} out from day {first} on", who(&shut_out)));
            format!(
                "under an unfair warden who {}",
                and_list(never.into_iter().chain(later))
            )
        };

        let (lamp, states) = (self.lamp, self.states_in_words());
        let (cause, outcome) = if self.last_change <= self.stem {
            if self.last_change > 0 {
                scene = scene.mark(
                    self.last_change,
                    Colour::Red,
                    "the last visit that changes anything",
                );
            }
            let outcome = match lamp {
                Lamp::Off => "Nobody switches the lamp on again, and nobody ever declares.",
                Lamp::On => "Nobody switches the lamp off again, and nobody ever declares.",
            };
            let waits = match lamp {
                Lamp::Off if self.has_leader => "The leader waits for a signal that never comes. ",
                _ => "",
            };
            let day = self.last_change + 1;
            (
                format!(
                    "{waits}From day {day} on nothing changes: the lamp stays {lamp}; {states}."
                ),
                outcome,
            )
        } else {
            let days = visits.visitors.len();
            (
                format!(
                    "Day {days} leaves the prison as day {} did: the lamp is {lamp}; {states}.",
                    self.stem
                ),
                "Each turn of the loop undoes what it has done, and nobody ever declares.",
            )
        };
        let mut verdict = format!("The run never ends, {warden}. {cause}");
        if self.promise == Promise::RandomWarden {
            if is_fair && self.last_change <= self.stem {
                verdict += " The warden takes each only on days when he has nothing to do.";
            }
            verdict += " This protocol promises to end only under a random warden.";
        }
        scene
            .verdict(Colour::Red, verdict)
            .outcome(Colour::Red, outcome)
    }

    fn states_in_words(&self) -> String {
        let groups = self.states.iter().zip(1..).into_group_map();
        let groups = groups.iter().sorted_by_key(|(_, numbers)| numbers[0]);
        let mut clauses: Vec<String> = groups
            .map(|(state, numbers)| {
                let verb = if numbers.len() == 1 { "is" } else { "are" };
                format!("{} {verb} {state}", who(numbers))
            })
            .collect();
        if clauses.len() > MOST_NAMED {
            clauses.truncate(MOST_NAMED);
            clauses.push("and so on".into());
        }
        clauses.join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::who;

    #[test]
    fn prisoners_are_named_briefly() {
        assert_eq!(who(&[2]), "prisoner 2");
        assert_eq!(who(&[2, 3]), "prisoners 2 and 3");
        assert_eq!(who(&[1, 3, 4, 5, 7]), "prisoners 1, 3 to 5 and 7");
        assert_eq!(
            who(&[1, 3, 5, 7, 9, 11, 13, 14, 15, 17]),
            "prisoners 1, 3, 5, 7, 9, 11 and 4 more"
        );
    }
}

//! The meaning of a formula by brute force, with no automaton and nothing from the checker.

use std::collections::HashMap;

use super::model::{ATOMS, Formula, Graph, Point, TEMPORAL};

/// The value of an operator, from those of its operands and `later`: its own value at the next
/// point or, for `X`, its operand's.
fn unfold(sign: &str, a: bool, b: bool, later: bool) -> bool {
    match sign {
        "true" | "false" => sign == "true",
        "!" => !a,
        "&" => a && b,
        "|" => a || b,
        "->" => !a || b,
        "<->" => a == b,
        "xor" => a != b,
        "X" => later,
        "F" => a || later,
        "G" => a && later,
        "U" | "W" => b || a && later,
        _ => b && (a || later),
    }
}

/// The value that an operator has if the decision is put off for ever.
fn by_default(sign: &str) -> bool {
    matches!(sign, "G" | "W" | "R")
}

/// Whether `formula` is true of the run that has `points`, and then repeats them from `start` on.
pub fn is_true_of(graph: &Graph, formula: &Formula, points: &[Point], start: usize) -> bool {
    let mut values: Vec<Vec<bool>> = Vec::new();
    for &(sign, a, b) in &formula.0 {
        let mut own = vec![by_default(sign); points.len()];
        for at in (0..points.len()).rev().cycle().take(2 * points.len()) {
            let next = if at + 1 < points.len() { at + 1 } else { start };
            let operand = |index: usize, at: usize| values.get(index).is_some_and(|of| of[at]);
            let later = if sign == "X" {
                operand(a, next)
            } else {
                own[next]
            };
            own[at] = match ATOMS.iter().position(|&atom| atom == sign) {
                Some(atom) => graph.atom(points[at], atom),
                None => unfold(sign, operand(a, at), operand(b, at), later),
            };
        }
        values.push(own);
    }
    values.last().unwrap()[0]
}

/// Whether `points`, and then `last` with any step, plainly make `formula` false: by three-valued
/// logic, in which all that comes later is unknown.
pub fn is_plainly_false(graph: &Graph, formula: &Formula, points: &[Point], last: u8) -> bool {
    let either = [false, true];
    let mut values: Vec<Vec<Option<bool>>> = Vec::new();
    for &(sign, a, b) in &formula.0 {
        let mut own = vec![None; points.len() + 2];
        for at in (0..=points.len()).rev() {
            let operand = |index: usize, at: usize| values.get(index).and_then(|of| of[at]);
            let given = [
                operand(a, at),
                operand(b, at),
                if sign == "X" {
                    operand(a, at + 1)
                } else {
                    own[at + 1]
                },
            ];
            let possible = either.map(|value| {
                (0..8).any(|bits: u8| {
                    let [a, b, later] = [0, 1, 2].map(|k| given[k].unwrap_or(bits >> k & 1 == 1));
                    unfold(sign, a, b, later) == value
                })
            });
            own[at] = match (ATOMS.iter().position(|&atom| atom == sign), points.get(at)) {
                (Some(3), None) => None,
                (Some(atom), point) => Some(graph.atom(*point.unwrap_or(&(last, None)), atom)),
                (None, _) => (possible[0] != possible[1]).then_some(possible[1]),
            };
        }
        values.push(own);
    }
    values.last().unwrap()[0] == Some(false)
}

/// Whether every fair run satisfies `formula`, by the method of Lichtenstein and Pnueli: a node is a
/// point with a guess, for each temporal operator, of the value that it needs from the next point.
pub fn holds(graph: &Graph, formula: &Formula) -> bool {
    let temporal: Vec<usize> = (0..formula.0.len())
        .filter(|&at| TEMPORAL.contains(&formula.0[at].0))
        .collect();
    let evaluate = |point: Point, guess: usize| {
        let mut values: Vec<bool> = Vec::new();
        for (at, &(sign, a, b)) in formula.0.iter().enumerate() {
            let later = temporal
                .iter()
                .position(|&t| t == at)
                .is_some_and(|k| guess >> k & 1 == 1);
            let operand = |index: usize| values.get(index) == Some(&true);
            values.push(match ATOMS.iter().position(|&atom| atom == sign) {
                Some(atom) => graph.atom(point, atom),
                None => unfold(sign, operand(a), operand(b), later),
            });
        }
        values
    };
    let points = (0..graph.next.len() as u8).flat_map(|state| graph.points(state));
    let nodes: Vec<(Point, usize, Vec<bool>)> = points
        .flat_map(|point| (0..1 << temporal.len()).map(move |guess| (point, guess)))
        .map(|(point, guess)| (point, guess, evaluate(point, guess)))
        .collect();
    let mut fulfilling: HashMap<(u8, usize), Vec<usize>> = HashMap::new();
    for (index, (point, _, values)) in nodes.iter().enumerate() {
        let value = |at: usize| {
            values[if formula.0[at].0 == "X" {
                formula.0[at].1
            } else {
                at
            }]
        };
        let guess = temporal
            .iter()
            .enumerate()
            .map(|(k, &at)| usize::from(value(at)) << k)
            .sum();
        fulfilling.entry((point.0, guess)).or_default().push(index);
    }
    let next: Vec<&[usize]> = (nodes.iter())
        .map(|&(point, guess, _)| {
            fulfilling
                .get(&(graph.after(point), guess))
                .map_or(&[][..], |next| next)
        })
        .collect();
    let reach = |from: &[usize], allowed: &[bool]| {
        let (mut reached, mut open) = (vec![false; nodes.len()], from.to_vec());
        while let Some(node) = open.pop() {
            if allowed[node] && !std::mem::replace(&mut reached[node], true) {
                open.extend(next[node]);
            }
        }
        reached
    };
    let all = 0..nodes.len();
    let refutes =
        |&node: &usize| graph.starts.contains(&nodes[node].0.0) && !nodes[node].2.last().unwrap();
    let reached = reach(
        &Vec::from_iter(all.clone().filter(refutes)),
        &vec![true; nodes.len()],
    );

    // A fair loop never enables some of the classes. Try every set of them.
    (0..1 << graph.fairness.len()).all(|shunned: usize| {
        let quiet = |state| {
            graph
                .fairness
                .iter()
                .enumerate()
                .all(|(k, class)| shunned >> k & 1 == 0 || !graph.enables(state, class.1))
        };
        let allowed: Vec<bool> = all
            .clone()
            .map(|node| reached[node] && quiet(nodes[node].0.0))
            .collect();
        let ahead: Vec<Vec<bool>> = all
            .clone()
            .map(|node| {
                if allowed[node] {
                    reach(next[node], &allowed)
                } else {
                    Vec::new()
                }
            })
            .collect();
        all.clone()
            .filter(|&node| allowed[node] && ahead[node][node])
            .all(|node| {
                let members = || {
                    all.clone()
                        .filter(|&other| ahead[node][other] && ahead[other][node])
                        .map(|other| &nodes[other])
                };
                let is_decided = |&at: &usize| {
                    let (sign, a, b) = formula.0[at];
                    let default = by_default(sign);
                    sign == "X"
                        || members().any(|(_, _, values)| {
                            values[at] == default
                                || unfold(sign, values[a], values[b], default) != default
                        })
                };
                !(temporal.iter().all(is_decided)
                    && graph.is_fair(&Vec::from_iter(members().map(|node| node.0))))
            })
    })
}

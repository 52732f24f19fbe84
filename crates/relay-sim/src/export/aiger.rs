//! Writes the claim of a [`Prover`] as a binary AIGER file.

use std::fmt::Write;

use itertools::Itertools;

use crate::analysis::prove::logic::{Lit, Node, Transition};
use crate::analysis::prove::{ProveError, Prover, Survey};

/// A claim as a sequential circuit in the binary AIGER format, which hardware model checkers read.
///
/// One clock is one step. Each latch starts at 0, and has an input that asks it to flip, which it
/// does if the [meaning](crate::prove#what-is-proved) allows. The one output is true in a state that
/// breaks the claim. A latch called `K=off` is 1 while `K` is off, and its input is called `move=K`.
#[derive(Clone, Debug)]
pub struct Aiger {
    bytes: Vec<u8>,
    survey: Survey,
}

impl Aiger {
    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What the file assumes. If parts are approximated, a checker's counterexample may be none of
    /// the circuit's. Its proof says nothing of what follows a buzz or an outlasted timer.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }
}

impl Prover<'_> {
    /// The claim, for another model checker to decide.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn aiger(&self) -> Result<Aiger, ProveError> {
        let (translation, goal, survey) = self.translate()?;
        let vars = &translation.system.vars;
        let mut transition = Transition::new(&translation.system);
        let meets = transition.meets(goal);
        let bad = transition.aig.all(&meets);
        let Transition {
            aig, asks, next, ..
        } = transition;

        // By node, its literal in the file: the inputs come first, then the latches, then the gates.
        let mut numbers = vec![0; aig.nodes().len()];
        for (place, (var, ask)) in vars.iter().zip(asks).enumerate() {
            numbers[ask.node()] = 2 * (1 + place);
            numbers[var.lit.node()] = 2 * (1 + vars.len() + place) + usize::from(var.start);
        }
        let number =
            |numbers: &[usize], lit: Lit| numbers[lit.node()] ^ usize::from(lit.is_negated());
        let mut is_read = vec![false; numbers.len()];
        aig.support(&[&next[..], &[bad]].concat(), &mut is_read);
        let (mut gates, mut last) = (Vec::new(), 2 * vars.len());
        for (index, node) in aig.nodes().iter().enumerate() {
            if let (Node::And(operands), true) = (node, is_read[index]) {
                last += 1;
                numbers[index] = 2 * last;
                let [a, b] = operands.map(|lit| number(&numbers, lit));
                push_number(&mut gates, 2 * last - a.max(b));
                push_number(&mut gates, a.abs_diff(b));
            }
        }

        let count = vars.len();
        let mut head = format!("aig {last} {count} {count} 1 {}\n", last - 2 * count);
        let latches = vars.iter().zip(next).map(|(var, next)| next.is(!var.start));
        for lit in latches.chain([bad]) {
            let _ = writeln!(head, "{}", number(&numbers, lit));
        }
        let mut symbols = [String::new(), String::new()];
        for (owner, group) in &translation
            .owners
            .iter()
            .zip(vars)
            .enumerate()
            .chunk_by(|it| it.1.0)
        {
            let name = printable(self.circuit.name(*owner));
            for (bit, (place, (_, var))) in group.enumerate() {
                // No name holds `#` or `=`, so these symbols all differ.
                let name = match translation.value(*owner) == var.lit {
                    true => name.clone(),
                    false => format!("{name}#{bit}"),
                };
                let value = if var.start { "off" } else { "on" };
                let _ = writeln!(symbols[0], "i{place} move={name}");
                let _ = writeln!(symbols[1], "l{place} {name}={value}");
            }
        }
        let tail = symbols.concat() + "o0 bad\n";
        Ok(Aiger {
            bytes: [head.into_bytes(), gates, tail.into_bytes()].concat(),
            survey,
        })
    }
}

/// Seven bits a byte, the lowest first.
fn push_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn printable(name: &str) -> String {
    let letter = |letter: char| match letter.is_control() {
        true => format!("#x{:x};", u32::from(letter)),
        false => letter.into(),
    };
    name.chars().map(letter).collect()
}

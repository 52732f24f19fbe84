//! Looks for a linearization: Wing and Gong's depth-first search, with Lowe's memory of the
//! positions that failed.
//!
//! An operation that has not returned may be placed or left out, and seldom is one needed. So the
//! search is made with none of them, then with one at most, and so on.

use std::collections::HashSet;

use fsm_check::__system::to_words;

use super::history::{Calls, Op, Ret};
use crate::member::{Data, Machine};

/// A position is remembered if it took this many steps to fail. Fewer are quicker to take again.
const WORTH_REMEMBERING: u64 = 16;

/// One member's operations, as places in the list of all.
#[derive(Clone, Copy)]
struct Thread {
    first: usize,
    /// The first that is not yet placed.
    next: usize,
    end: usize,
}

/// A position on the way down: the specification's state, and the next thread to try there.
struct Frame<T> {
    state: T,
    thread: usize,
    steps_before: u64,
}

struct Search<'s, S: Machine> {
    specification: &'s S,
    calls: &'s Calls<Op<S>, Ret<S>>,
    threads: Vec<Thread>,
    /// For each operation, where its precedences begin in `calls`.
    bounds: Vec<usize>,
    /// For each member's id, its thread.
    thread_of: [u8; 256],
}

pub(super) fn exists<S>(specification: &S, calls: &Calls<Op<S>, Ret<S>>) -> bool
where
    S: Machine<Output: Data>,
{
    let mut search = Search {
        specification,
        calls,
        threads: Vec::new(),
        bounds: Vec::with_capacity(calls.operations.len() + 1),
        thread_of: [0; 256],
    };
    let (mut first, mut bound) = (0, 0);
    for own in calls.operations.chunk_by(|a, b| a.member == b.member) {
        search.thread_of[own[0].member.index()] = search.threads.len() as u8;
        let (next, end) = (first, first + own.len());
        search.threads.push(Thread { first, next, end });
        for place in 0..own.len() as u32 {
            search.bounds.push(bound);
            let rest = calls.precedences[bound..].iter();
            bound += rest
                .take_while(|p| p.later == (own[0].member, place))
                .count();
        }
        first = end;
    }
    search.bounds.push(bound);
    let open = calls
        .operations
        .iter()
        .filter(|o| o.result.is_none())
        .count();
    (0..=open).any(|most| search.run(calls.operations.len() - open, most))
}

impl<S: Machine<Output: Data>> Search<'_, S> {
    /// Whether the `due` operations that returned can be placed, with `spare` others at most.
    fn run(&mut self, mut due: usize, mut spare: usize) -> bool {
        let (mut failed, mut steps) = (HashSet::new(), 0);
        let frame = |state, steps_before| Frame {
            state,
            thread: 0,
            steps_before,
        };
        let mut stack = Vec::with_capacity(due + spare + 1);
        stack.push(frame(self.specification.initial(&mut ()), 0));
        while let Some(top) = stack.last_mut().filter(|_| due > 0) {
            let Some(&Thread { next, end, .. }) = self.threads.get(top.thread) else {
                if steps - top.steps_before >= WORTH_REMEMBERING {
                    failed.insert(self.position(&top.state));
                }
                stack.pop();
                if let Some(parent) = stack.last() {
                    let thread = &mut self.threads[parent.thread - 1];
                    thread.next -= 1;
                    let has_returned = self.calls.operations[thread.next].result.is_some();
                    *(if has_returned { &mut due } else { &mut spare }) += 1;
                }
                continue;
            };
            top.thread += 1;
            if next == end {
                continue;
            }
            let has_returned = self.calls.operations[next].result.is_some();
            let allowance = if has_returned { &mut due } else { &mut spare };
            let Some(state) = (*allowance > 0)
                .then(|| self.place(next, &top.state))
                .flatten()
            else {
                continue;
            };
            self.threads[top.thread - 1].next += 1;
            if !failed.is_empty() && failed.contains(&self.position(&state)) {
                self.threads[top.thread - 1].next -= 1;
                continue;
            }
            *allowance -= 1;
            steps += 1;
            stack.push(frame(state, steps));
        }
        due == 0
    }

    /// The state after an operation, if it can come next and gives its result.
    fn place(&self, index: usize, state: &S::State) -> Option<S::State> {
        for precedence in &self.calls.precedences[self.bounds[index]..self.bounds[index + 1]] {
            let (member, place) = precedence.earlier;
            let thread = self.threads[self.thread_of[member.index()] as usize];
            if thread.next <= thread.first + place as usize {
                return None;
            }
        }
        let (call, mut state, mut result) = (&self.calls.operations[index], state.clone(), None);
        (self
            .specification
            .step(&mut state, &call.operation, &mut result))
        .ok()?;
        (call.result.is_none() || call.result == result).then_some(state)
    }

    fn position(&self, state: &S::State) -> Vec<u64> {
        let placed = self.threads.iter().map(|thread| thread.next as u64);
        placed.chain(to_words(state)).collect()
    }
}

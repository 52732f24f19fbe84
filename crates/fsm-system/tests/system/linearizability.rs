//! The test of linearizability, against one that tries every order.

use std::cell::Cell;

use fsm_core::Runner;
use fsm_system::{Call, History, Id};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::paxos::register::{Answer, Op, Register};
use crate::references::single_copy;

#[derive(Clone, Debug)]
struct Timed {
    op: Op,
    began: usize,
    returned: Option<(usize, Answer)>,
}

/// Whether some order of all returned operations, and any of the others, is right.
fn has_order(left: &[Timed], order: &mut Vec<Timed>) -> bool {
    let is_right = |order: &[Timed]| {
        let mut value = None;
        order.iter().enumerate().all(|(place, timed)| {
            let answer = match timed.op {
                Op::Write(new) => (Answer::Written, value = Some(new)).0,
                Op::Read => Answer::Value(value),
            };
            timed.returned.as_ref().is_none_or(|(end, own)| {
                *own == answer && order[..place].iter().all(|earlier| earlier.began < *end)
            })
        })
    };
    (left.iter().all(|timed| timed.returned.is_none()) && is_right(order))
        || (0..left.len()).any(|next| {
            let mut rest = left.to_vec();
            order.push(rest.remove(next));
            (has_order(&rest, order), order.pop()).0
        })
}

#[test]
fn random_histories_agree_with_brute_force() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    let moves = prop::collection::vec((0..3u8, 0..3u8), 0..11);
    let result = TestRunner::new(crate::seeded(400)).run(&moves, |moves| {
        let mut history = Runner::new(History::new(Register), &mut ());
        let (mut all, mut open) = (Vec::<Timed>::new(), [None::<usize>; 3]);
        for (time, (client, pick)) in moves.into_iter().enumerate() {
            let value = pick.checked_sub(1).map(Id::new);
            let call = match open[client as usize].take() {
                Some(place) => {
                    let is_read = all[place].op == Op::Read;
                    let answer = if is_read {
                        Answer::Value(value)
                    } else {
                        Answer::Written
                    };
                    all[place].returned = Some((time, answer.clone()));
                    Call::Return(Id::new(client), answer)
                }
                None => {
                    let op = value.map_or(Op::Read, Op::Write);
                    open[client as usize] = Some(all.len());
                    all.push(Timed {
                        op: op.clone(),
                        began: time,
                        returned: None,
                    });
                    Call::Begin(Id::new(client), op)
                }
            };
            history.step(&call, &mut ()).unwrap();
        }
        let expected = has_order(&all, &mut Vec::new());
        prop_assert_eq!(history.state().is_linearizable(), expected);
        verdicts[usize::from(expected)].update(|count| count + 1);
        Ok(())
    });
    result.unwrap();
    assert!(
        verdicts.iter().all(|count| count.get() > 40),
        "{verdicts:?}"
    );
}

#[test]
fn a_register_that_returns_a_stale_value_is_rejected() {
    // Two servers that never talk: the client reads at the one where it did not write.
    let verdict = single_copy(2, 1);
    let text = verdict.assert_fails().to_string();
    assert!(
        text.ends_with("client0 tells history: Return(client0, Value(None))"),
        "{text}"
    );
    assert_eq!(verdict.trace().unwrap().len(), 4);
    single_copy(1, 1).assert_holds();
}

#[test]
fn calls_and_returns_must_take_turns() {
    let (mut history, client) = (Runner::new(History::new(Register), &mut ()), Id::new(0));
    assert!(
        history
            .step(&Call::Return(client, Answer::Written), &mut ())
            .is_err()
    );
    assert!(
        history
            .step(&Call::Begin(client, Op::Read), &mut ())
            .is_ok()
    );
    assert!(
        history
            .step(&Call::Begin(client, Op::Read), &mut ())
            .is_err()
    );
}

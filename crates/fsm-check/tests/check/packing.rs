//! What goes into the store comes out again, and different states stay different.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::net::SocketAddr;
use std::num::{NonZero, Wrapping};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fsm_check::{Checker, Enumerate, Limit, Outcome, Pack, StandIn};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;

use crate::graph::rule;
use crate::seeded;

/// Each of `values` is one step from each other, so all are packed, copied and unpacked in place.
fn assert_stored<S: Pack + Debug + 'static>(values: Vec<S>) {
    let mut distinct: Vec<S> = Vec::new();
    for value in &values {
        if !distinct.contains(value) {
            distinct.push(value.clone());
        }
    }
    let events = 0..values.len();
    let jump = rule(values[0].clone(), move |_, &index: &usize| {
        Some(values[index].clone())
    });
    let checker = Checker::with_events(jump, events);
    assert_eq!(checker.explore().states().collect::<Vec<_>>(), distinct);
    let seen = std::sync::Mutex::new(Vec::new());
    let verdict = checker.always(|state| {
        seen.lock().unwrap().push(state.clone());
        true
    });
    assert!(verdict.holds());
    assert_eq!(seen.into_inner().unwrap(), distinct);
}

#[derive(Clone, Debug, PartialEq, Pack)]
enum Tree<T> {
    Empty,
    Leaf(T, Option<i16>),
    Node { children: Vec<Tree<T>> },
}

#[derive(Clone, Debug, PartialEq, Pack)]
struct Unit;

type Numbers = (u16, u32, u64, u128, i8, i32, i64, i128);

#[derive(Clone, Debug, PartialEq, Pack)]
struct Everything {
    #[pack(max = 11)]
    floor: u8,
    #[pack(max = u64::MAX)]
    wide: u64,
    unit: Unit,
    numbers: Numbers,
    text: (char, String),
    lists: (VecDeque<bool>, Box<[u8]>, [Vec<usize>; 2]),
    sets: (BTreeSet<u8>, BTreeMap<bool, isize>),
    either: Result<Box<Duration>, ()>,
    tree: Option<Tree<u32>>,
}

fn everything() -> impl Strategy<Value = Everything> {
    let leaf = any::<(u32, Option<i16>)>().prop_map(|(a, b)| Tree::Leaf(a, b));
    let tree = prop_oneof![Just(Tree::Empty), leaf].prop_recursive(3, 9, 3, |inner| {
        vec(inner, 0..3).prop_map(|children| Tree::Node { children })
    });
    let sets = (
        btree_set(any::<u8>(), 0..4),
        btree_map(any::<bool>(), any::<isize>(), 0..2),
    );
    let lists = (
        vec(any::<bool>(), 0..70),
        vec(any::<u8>(), 0..3),
        vec(0..300usize, 0..3),
    );
    (
        0..12u8,
        any::<(u64, Numbers, (char, String), Option<Duration>)>(),
        lists,
        sets,
        prop::option::of(tree),
    )
        .prop_map(
            |(floor, (wide, numbers, text, time), (flags, bytes, sizes), sets, tree)| Everything {
                floor,
                wide,
                unit: Unit,
                numbers,
                text,
                lists: (flags.into(), bytes.into(), [sizes, Vec::new()]),
                sets,
                either: time.map(Box::new).ok_or(()),
                tree,
            },
        )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_kind_of_field_comes_back(values in vec(everything(), 1..8)) {
        assert_stored(values);
    }

    /// Mostly zeros, which are also the padding; and lengths on both sides of two words.
    #[test]
    fn keys_of_any_length_stay_apart(values in vec(vec(prop_oneof![9 => Just(0u64), 1 => any::<u64>()], 0..24), 1..60)) {
        assert_stored(values);
    }
}

#[test]
fn the_ends_of_each_range_come_back() {
    let powers = (0..64).flat_map(|bit| [1u64 << bit, (1 << bit) - 1, u64::MAX << bit]);
    assert_stored(
        powers
            .map(|n| (n, n as u32, n as u16, n as i64, n as i16))
            .collect(),
    );
    assert_stored(vec![()]);
}

#[derive(Clone, PartialEq, Pack)]
struct Text(String);

impl StandIn<PathBuf> for Text {
    fn of(path: &PathBuf) -> Self {
        Self(path.display().to_string().replace('?', ""))
    }

    fn restore(self) -> PathBuf {
        self.0.into()
    }
}

#[derive(Clone, Debug, PartialEq, Pack)]
enum Held {
    Nothing,
    Tables(HashSet<Vec<u64>>, HashMap<u8, Option<String>>),
    Trees(BTreeSet<i16>, BTreeMap<u8, Vec<u8>>),
    Shared(Arc<Vec<u8>>, Arc<str>, Arc<[bool]>, LinkedList<u8>),
    Numbers(
        NonZero<i32>,
        Wrapping<u8>,
        f64,
        std::cmp::Ordering,
        SocketAddr,
    ),
    Foreign(#[pack(via = Text)] PathBuf),
}

fn held(seed: u64) -> Held {
    let (n, bits) = (
        seed / 6,
        (0..40u8).filter(move |bit| (seed * 0x9e37_79b9) >> bit & 1 == 1),
    );
    match seed % 6 {
        0 => Held::Nothing,
        1 => Held::Tables(
            bits.clone()
                .map(|b| vec![u64::MAX; usize::from(b % 4)])
                .collect(),
            bits.map(|b| (b, (b > 9).then(|| n.to_string()))).collect(),
        ),
        2 => Held::Trees(
            bits.map(|b| 20 - i16::from(b)).collect(),
            (0..3)
                .map(|k| (k * (n / 4) as u8, vec![k; n as usize % 3]))
                .collect(),
        ),
        3 => Held::Shared(
            Arc::new(bits.clone().collect()),
            n.to_string().into(),
            [n > 3].into(),
            bits.collect(),
        ),
        4 => {
            let address = ["10.0.0.1:80", "[fe80::1%7]:8080"][n as usize % 2]
                .parse()
                .unwrap();
            Held::Numbers(
                NonZero::new(-1 - n as i32).unwrap(),
                Wrapping(n as u8),
                n as f64 / 3.0,
                n.cmp(&5),
                address,
            )
        }
        _ => Held::Foreign(format!("/home/{n}").into()),
    }
}

#[test]
fn what_users_hold_comes_back() {
    // Like variants follow each other, so that each is unpacked over another.
    let seeds = (0..6).flat_map(|variant| (0..12).map(move |n| 6 * n + variant));
    assert_stored(seeds.map(held).collect());
}

#[test]
#[should_panic = "the stand-in of `Held::Foreign::0` does not restore its value"]
fn a_stand_in_that_loses_something_is_refused() {
    assert_stored(vec![Held::Nothing, Held::Foreign("/what?".into())]);
}

#[test]
fn a_hash_set_is_one_state_in_any_order_and_can_offer_events() {
    let take = || {
        rule(HashSet::from_iter(0..8), |set: &HashSet<u8>, item: &u8| {
            Some(set - &HashSet::from([*item]))
        })
    };
    let checker = Checker::with_choices(take(), |_, set, choices| {
        choices.events(set.iter().copied())
    });
    assert_eq!(checker.always(|_| true).assert_holds().states(), 256);
    let space = checker.explore();
    for id in 0..space.len() {
        for (item, to) in space.moves(id) {
            assert_eq!(&space.state(id) - &space.state(to), HashSet::from([item]));
        }
    }
    crate::evidence::replay(&take(), checker.no_deadlock().trace().unwrap());
}

#[test]
fn a_step_that_depends_on_a_hash_order_is_not_proved() {
    let first = rule(
        (HashSet::from_iter(0..50), None),
        |(set, _): &(HashSet<u8>, Option<u8>), _: &char| {
            Some((set.clone(), set.iter().next().copied()))
        },
    );
    let verdict = Checker::with_events(first, ['a']).always(|_| true);
    assert_eq!(
        verdict.outcome(),
        Outcome::NotDecided(Limit::Nondeterminism)
    );
}

#[test]
fn the_order_of_two_keys_in_one_state_of_many_is_noticed() {
    let late = rule(
        (HashSet::from([0, 1]), 0),
        |(set, count): &(HashSet<u8>, u8), _: &char| match count {
            ..40 => Some((set.clone(), count + 1)),
            40 => Some((HashSet::new(), 41 + set.iter().next()?)),
            _ => None,
        },
    );
    let verdict = Checker::with_events(late, ['a']).always(|_| true);
    assert_eq!(
        verdict.outcome(),
        Outcome::NotDecided(Limit::Nondeterminism)
    );
}

#[test]
fn short_items_come_back_eight_at_a_time() {
    #[derive(Clone, Copy, Debug, PartialEq, Pack)]
    enum Five {
        A,
        B,
        C,
        D = 200,
        E,
    }
    let five = |n: usize| [Five::A, Five::B, Five::C, Five::D, Five::E][n % 5];
    let state = |n: usize| {
        let row: [Five; 19] = std::array::from_fn(|at| five(n * at / 3 + n));
        (row, Vec::from_iter((0..n).map(|at| at * at % 7 < 3)))
    };
    assert_stored((0..40).map(state).collect());
}

#[test]
fn keys_that_grow_across_pages_are_found_again() {
    let next = |&(count, _): &(u32, Vec<u8>), &up: &bool| {
        let count = if up { (count + 1) % 20_000 } else { count / 2 };
        Some((count, vec![1; (count / 300 % 40) as usize]))
    };
    let checker = Checker::new(rule((0, Vec::new()), next));
    assert_eq!(checker.always(|_| true).states(), 20_000);
}

/// The store drops a key's last zero words. Read on into the next key, 255 would be no `Cell`.
#[test]
fn a_key_that_ends_in_zeros_does_not_run_into_the_next() {
    #[derive(Clone, Copy, Debug, PartialEq, Pack)]
    enum Cell {
        Empty,
        Wall,
        Lamp(bool),
    }
    let starts = [255u8, 254, 253].map(|first| (first, [Cell::Empty; 200]));
    let checker = Checker::new(rule(starts[0], |_, _: &()| None)).starts(starts);
    assert_eq!(
        checker
            .always(|state| starts.contains(state))
            .assert_holds()
            .states(),
        3
    );
}

#[test]
#[should_panic = "`Lift::floor` is 12, but is declared `#[pack(max = 11)]`"]
fn a_value_past_its_maximum_is_not_cut_short() {
    #[derive(Clone, Debug, PartialEq)]
    #[cfg_attr(test, derive(Pack))]
    struct Lift {
        #[cfg_attr(test, pack(max = 11))]
        floor: u8,
    }
    let up = Checker::new(rule(Lift { floor: 0 }, |lift, _: &()| {
        Some(Lift {
            floor: lift.floor + 1,
        })
    }));
    assert_eq!(up.no_panic().trace().unwrap().last().floor, 11);
    let _ = up.no_deadlock();
}

#[test]
#[should_panic = "`#[enumerate(max = 18446744073709551615)]` is past the limit of a million"]
fn a_field_with_too_many_values_is_refused() {
    #[derive(Debug, PartialEq, Enumerate)]
    struct Wide(#[enumerate(max = u64::MAX)] u64);
    Wide::values();
}

#[test]
fn every_event_is_listed_in_order() {
    #[derive(Clone, Debug, PartialEq, Enumerate)]
    enum Side {
        Left,
        Right,
    }
    #[derive(Debug, PartialEq, Enumerate)]
    enum Event<T> {
        Stop,
        Turn(T, bool),
        Look { to: Option<Side> },
        Go(#[enumerate(max = 2)] u32),
    }
    assert_eq!(
        format!("{:?}", Event::<Side>::values()),
        "[Stop, Turn(Left, false), Turn(Left, true), Turn(Right, false), Turn(Right, true), \
         Look { to: None }, Look { to: Some(Left) }, Look { to: Some(Right) }, Go(0), Go(1), Go(2)]"
    );
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn with_all_cases() {
        crate::in_full(&[
            super::every_kind_of_field_comes_back,
            super::keys_of_any_length_stay_apart,
        ]);
    }
}

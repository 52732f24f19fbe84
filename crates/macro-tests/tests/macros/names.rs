//! No row is dropped or misread on a guess about what a name stands for.

#![allow(dead_code, non_upper_case_globals)]

use machines::{Automaton, Describe, automaton};

use crate::run;

#[test]
fn an_enum_with_some_and_none_is_not_taken_for_an_option() {
    #[derive(Clone, Copy)]
    enum Ticked {
        None,
        Some,
        All,
    }
    automaton! {
        struct Toolbar;
        #[derive(Clone, Debug, PartialEq)]
        states State { Hidden, Partial, Full }
        events Event { Select(Ticked) }
        table {
            Hidden + Select(Ticked::None) => ignore;
            Hidden + Select(Ticked::Some) => Partial;
            Hidden | Partial + Select     => Full;
        }
    }
    assert_eq!(run(Toolbar, &[Event::Select(Ticked::All)]).0, State::Full);
    assert_eq!(Toolbar::GRAPH.rows()[2].sources(), [0, 1]);
}

#[test]
fn nor_is_one_whose_variants_are_imported() {
    #[derive(Clone, Copy)]
    enum Amount {
        None,
        Some(u8),
        All,
    }
    use Amount::{All, None, Some};
    automaton! {
        struct Tap;
        #[derive(Clone, Debug, PartialEq)]
        states State { Shut, Open }
        events Event { Pour(Amount) }
        table {
            Shut + Pour(None) | Pour(Some(_)) => ignore;
            Shut + Pour => Open;
        }
    }
    assert_eq!(
        run(Tap, &[Event::Pour(Some(1)), Event::Pour(All)]).0,
        State::Open
    );
}

#[test]
fn constants_are_told_apart_however_they_are_spelt() {
    const zero: u8 = 0;
    mod low {
        pub const Limit: u8 = 1;
    }
    mod high {
        pub const Limit: u8 = 2;
    }
    automaton! {
        struct Sorter;
        #[derive(Clone)]
        states State { Only }
        #[derive(PartialEq)]
        events Event { Take(u8), Reset }
        type Output = u8;
        table {
            Only + Take(zero) / 10 => stay;
            Only + Take(low::Limit) / 11 => stay;
            Only + Take(high::Limit) / 12 => stay;
            Only + Take(<u8>::MIN | <u8>::MAX) / 13 => stay;
            Only + THREE / 14 => stay;
            Only + Take / 15 => stay;
        }
    }
    const THREE: Event = Event::Take(3);
    assert_eq!(
        run(Sorter, &[0, 1, 2, 255, 3, 4].map(Event::Take)).1,
        [10, 11, 12, 13, 14, 15]
    );
}

#[test]
fn an_arm_that_is_covered_need_not_hand_on_fields() {
    automaton! {
        struct Counter;
        #[derive(Clone, Debug, PartialEq)]
        states State { Empty, Some { count: u8 }, Full { count: u8 } }
        events Event { Put(Option<u8>) }
        table {
            Empty + Put(Some(count)) => Some { count };
            Empty + Put(None) => ignore;
            _ + Put => Full;
        }
    }
    let events = [Event::Put(None), Event::Put(Some(2)), Event::Put(None)];
    assert_eq!(run(Counter, &events).0, State::Full { count: 2 });
    assert_eq!(Counter::GRAPH.rows()[2].sources(), [1, 2]);
}

#[derive(PartialEq, Eq)]
struct Button(u8);

impl Button {
    const A: Self = Self(1);
    const B: Self = Self(2);
    const START: Self = Self(8);
    const Select: Self = Self(4);
}

#[test]
fn an_event_of_one_letter_may_be_a_constant() {
    automaton! {
        struct Game;
        #[derive(Clone, Debug, PartialEq)]
        states State { Title, Playing }
        type Event = Button;
        table {
            Title   + Button::A | Button::B => Playing;
            Playing + Button::START | <Button>::Select => Title;
        }
    }
    assert_eq!(
        run(
            Game,
            &[
                Button::A,
                Button::START,
                Button::B,
                Button::Select,
                Button::A
            ]
        )
        .0,
        State::Playing
    );
    assert!(
        Game.step(&mut State::Title, &Button::START, &mut ())
            .is_err()
    );

    const Q: char = 'q';
    automaton! {
        struct Pager;
        #[derive(Clone, Debug, PartialEq)]
        states Page { Shown, Gone }
        type Event = char;
        outputs Sound { Beep }
        table { Shown + Q / B => Gone; Shown + _ => ignore; }
    }
    const B: Sound = Sound::Beep;
    assert_eq!(run(Pager, &['x']).0, Page::Shown);
    assert!(matches!(run(Pager, &['q']).1[..], [Sound::Beep]));
}

#[test]
fn an_event_of_one_letter_may_be_a_variant_whose_fields_are_left_out() {
    enum Axis {
        X(u8),
        Y { by: u8 },
        Z,
    }
    automaton! {
        struct Plotter;
        #[derive(Clone)]
        states State { Ready }
        type Event = Axis;
        type Output = char;
        table { Ready + Axis::X / 'x' => stay; Ready + Axis::Y [true] / 'y' => stay; Ready + Axis::Z / 'z' => stay; }
    }
    assert_eq!(
        run(Plotter, &[Axis::Z, Axis::Y { by: 1 }, Axis::X(2)]).1,
        ['z', 'y', 'x']
    );
}

#[test]
fn the_users_items_do_not_clash_with_the_macros_variables() {
    const state: u8 = 1;
    const event: u8 = 2;
    const sink: u8 = 3;
    const next: u8 = 4;
    const name: u8 = 5;
    automaton! {
        struct Adder;
        #[derive(Clone)]
        states Mode { Only }
        events Signal { Go }
        type Output = u8;
        table { Only + Go / state + event + sink + next + name => Only; }
    }
    assert_eq!(run(Adder, &[Signal::Go]).1, [15]);
}

//! Systems that partial-order reduction gets wrong if one of its conditions is left out.

use fsm_core::automaton;
use fsm_system::{Channel, Wiring};

use crate::toy::{Cue, Receiver, Sender, Sending};

#[test]
fn a_step_that_the_property_sees_is_tried_in_both_orders() {
    let mut wiring = Wiring::<u8>::new(Channel::ordered());
    let senders = wiring.members("sender", 3, |_| Sender { count: 2 });
    wiring.action(senders, "go", Cue::Go);
    wiring.route(senders, |_, _| {});
    let reduced = wiring.build().unwrap().reduced();
    for (first, second) in [(0, 1), (1, 0)].map(|(a, b)| (senders.at(a), senders.at(b))) {
        let waits = Sending::At { next: 0 };
        (reduced.reachable(|w| w.has_ended(first) && w[second] == waits)).assert_holds();
    }
    assert_eq!(reduced.always(|_| true).assert_holds().states(), 7);
}

#[test]
fn a_message_that_is_yet_to_be_sent_can_overtake_one_in_an_unordered_channel() {
    for (channel, is_safe) in [(Channel::unordered(), false), (Channel::ordered(), true)] {
        let mut wiring = Wiring::new(channel);
        let receiver = wiring.member("receiver", Receiver);
        let sender = wiring.member("sender", Sender { count: 2 });
        wiring.action(sender, "go", Cue::Go);
        wiring.route(sender, move |number: u8, io| io.send(receiver, number));
        wiring.receive(receiver, |_, number| Some(Some(number)));
        let verdict = wiring.build().unwrap().reduced().always(|_| true);
        assert_eq!((verdict.holds(), verdict.fails()), (is_safe, !is_safe));
    }
}

automaton! {
    /// Once it has begun, it talks to itself for ever.
    struct Chatter;
    #[derive(Clone, Debug, PartialEq, fsm_check::Pack)]
    states Chat { Silent, Odd, Even }
    #[derive(Clone)]
    events Prompt { Begin, Heard }
    outputs Talk { Say }
    table {
        Silent + Begin / Say => Odd;
        Odd + Heard / Say => Even;
        Even + Heard / Say => Odd;
    }
}

#[test]
fn an_endless_talk_puts_off_neither_another_member_nor_a_slow_timer() {
    for is_slow in [false, true] {
        let mut wiring = Wiring::new(Channel::ordered());
        let chatter = wiring.member("chatter", Chatter);
        wiring.action(chatter, "begin", Prompt::Begin);
        wiring.receive(chatter, |_, ()| Prompt::Heard);
        wiring.route(chatter, move |Talk::Say, io| io.send(chatter, ()));
        let rung = wiring.set("rung");
        let alarm = wiring.member("alarm", crate::faults::Alarm);
        wiring.route(alarm, move |number, io| io.observe(rung, number));
        if is_slow {
            wiring.slow_timers();
        }
        let reduced = wiring.build().unwrap().reduced();
        reduced
            .reachable(|world| !world[rung].is_empty())
            .assert_holds();
    }
}

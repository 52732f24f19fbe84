//! Wrong wiring gets an error or a fault that names it.

use std::collections::HashSet;

use fsm_check::{Limit, Outcome};
use fsm_core::Automaton;
use fsm_system::{Channel, Event, Id, Io, OnReject, Wiring, World};

use crate::toy::{Cue, Receiver, Sender, pair};

fn error(wiring: Wiring<u8>) -> String {
    wiring.build().unwrap_err().to_string()
}

#[test]
fn an_incomplete_wiring_is_refused() {
    let new = || Wiring::<u8>::new(Channel::ordered());
    assert_eq!(error(new()), "a system needs a member");

    let mut wiring = new();
    wiring.member("a", Sender { count: 1 });
    assert_eq!(
        error(wiring),
        "a has outputs, but no `route` says what they mean"
    );

    let mut wiring = new();
    wiring.members("r", usize::MAX, |_| Receiver);
    assert!(error(wiring).ends_with(" members, but the most is 64"));

    let mut wiring = new();
    wiring.members("r", 17, |_| Receiver);
    wiring.partitions(1);
    assert_eq!(
        error(wiring),
        "there are 17 members to partition, but the most is 16"
    );

    let (mut wiring, sender, _) = pair(Channel::ordered(), 1);
    wiring.input(sender, "go", Cue::Go);
    assert_eq!(error(wiring), "the name \"go\" is given twice");

    let mut wiring = new();
    wiring.member("r", Receiver);
    wiring.daemon(sender);
    assert_eq!(error(wiring), "member #0 is not of this wiring");
}

#[test]
fn a_channel_that_cannot_be_is_refused() {
    for (channel, reason) in [
        (Channel::direct().lossy(), "a direct call has no"),
        (Channel::replaying().capacity(2), "takes no options"),
        (Channel::ordered().capacity(0), "capacity is 0"),
        (
            Channel::ordered().loss(1.5),
            "(ordered, loss 1.5) cannot be",
        ),
        (Channel::ordered().loss(f64::NAN), "from 0 to 1"),
        (Channel::ordered().loss(0.6).duplication(0.6), "more than 1"),
        (Channel::ordered().loss(0.1), "held back"),
    ] {
        let (mut wiring, sender, receiver) = pair(Channel::ordered(), 1);
        wiring.on_reject(receiver, OnReject::Hold);
        wiring.channel(sender, receiver, channel);
        let text = error(wiring);
        assert!(
            text.starts_with("the channel from sender to receiver") && text.contains(reason),
            "{text}"
        );
    }
}

#[test]
fn a_mistake_in_a_route_is_a_fault_with_a_trace() {
    let fault = |route: fn(u8, &mut Io<'_, u8>)| {
        let (mut wiring, sender, _) = pair(Channel::ordered(), 2);
        wiring.timer(sender, "retry", Cue::Go);
        wiring.route(sender, route);
        wiring
            .build()
            .unwrap()
            .check()
            .assert_fails()
            .fault()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        fault(|_, io| io.set_timer("rety")),
        "sender uses the timer \"rety\", but its wiring declares [\"retry\"]"
    );
    assert_eq!(
        fault(|n, io| io.reply(n)),
        "sender replies, but no message caused the step"
    );
    assert_eq!(
        fault(|n, io| io.send(Id::new(9), n)),
        "sender sends to #9, which is no member"
    );
    assert_eq!(
        fault(|n, io| io.send(io.me(), n)),
        "no `receive` of sender makes an event of 0 from sender"
    );
}

#[test]
fn a_false_symmetry_is_found_unasked() {
    let senders = |count: fn(Id) -> u8| {
        let mut wiring = Wiring::<u8>::new(Channel::ordered());
        let senders = wiring.members("sender", 3, |id| Sender { count: count(id) });
        wiring.action(senders, "go", Cue::Go);
        wiring.route(senders, |_, _| {});
        wiring.symmetric(senders);
        (wiring, senders)
    };
    assert_eq!(
        senders(|_| 3)
            .0
            .build()
            .unwrap()
            .check()
            .assert_holds()
            .states(),
        20
    );

    let system = senders(|id| 3 + id.index() as u8 / 2).0.build().unwrap();
    for verdict in [system.check(), system.reduced().always(|_| true)] {
        assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Asymmetry));
        assert!(
            verdict
                .fault()
                .unwrap()
                .contains("from At { next: 2 } goes otherwise with"),
            "{verdict}"
        );
    }

    // Sorting puts the one who has ended at one place, so this would seem to hold for another.
    let (wiring, all) = senders(|_| 1);
    let system = wiring.build().unwrap();
    for member in all {
        let is_not_first = |world: &World<u8>| {
            !world.has_ended(member) || all.iter().filter(|&m| world.has_ended(m)).count() > 1
        };
        assert!(!system.checker().always(is_not_first).holds());
        assert!(!system.reduced().always(is_not_first).holds());
    }

    let (mut wiring, all) = senders(|_| 3);
    wiring.channel(all.at(0), all.at(1), Channel::direct());
    assert_eq!(
        error(wiring),
        "sender0 and sender1 are declared symmetric, but differ in their channels"
    );
}

#[test]
fn an_event_that_cannot_happen_is_rejected() {
    let system = pair(Channel::ordered(), 2).0.build().unwrap();
    let (from, to, nobody) = (Id::new(0), Id::new(1), Id::new(200));
    let go = Event::Local {
        member: from,
        name: "go".into(),
    };
    let mut world = system.initial(&mut ());
    (0..2).for_each(|_| system.step(&mut world, &go, &mut ()).unwrap());
    let before = world.clone();
    for event in [
        go.clone(),
        Event::Deliver {
            from,
            to,
            message: 1,
        },
        Event::Lose {
            from,
            to,
            message: 0,
        },
        Event::Duplicate {
            from,
            to,
            message: 0,
        },
        Event::Deliver {
            from,
            to: nobody,
            message: 0,
        },
        Event::Timeout {
            member: to,
            timer: "none".into(),
        },
        Event::Expiry {
            member: to,
            timer: 0,
        },
        Event::Crash { member: to },
        Event::Restart { member: to },
        Event::Restart { member: nobody },
        Event::Partition { side: vec![to] },
        Event::Partition { side: vec![nobody] },
        Event::Heal,
    ] {
        assert!(
            system.step(&mut world, &event, &mut ()).is_err(),
            "{event:?}"
        );
        assert_eq!(world, before);
    }
    let other = pair(Channel::ordered(), 2).0.build().unwrap();
    assert!(
        system
            .step(&mut other.initial(&mut ()), &go, &mut ())
            .is_err()
    );
}

#[test]
fn the_tables_count_towards_the_limit_on_memory() {
    let mut wiring = Wiring::<u8>::new(Channel::ordered());
    let sender = wiring.member("sender", Sender { count: 255 });
    let log = wiring.log("log");
    wiring.action(sender, "go", Cue::Go);
    wiring.route(sender, move |number, io| io.observe(log, [number; 32]));
    let checker = wiring.build().unwrap().checker().max_memory(1 << 20);
    assert_eq!(
        checker.always(|_| true).outcome(),
        Outcome::NotDecided(Limit::Memory)
    );
}

fsm_core::automaton! {
    /// Picks whichever candidate its hash table lists first.
    struct Picker;
    #[derive(Clone, Debug, PartialEq, fsm_check::Pack)]
    states Picking { Among { candidates: HashSet<u8> }, Picked { winner: Option<u8> } }
    type Event = ();
    table {
        start => Among { candidates: HashSet::from([1, 2]) };
        Among { ref candidates } + () => Picked { winner: candidates.iter().next().copied() };
    }
}

#[test]
fn a_member_that_is_not_deterministic_is_a_fault() {
    let mut wiring = Wiring::<u8>::new(Channel::ordered());
    let picker = wiring.member("picker", Picker);
    wiring.action(picker, "pick", ());
    let verdict = wiring.build().unwrap().check();
    assert!(
        verdict
            .assert_fails()
            .fault()
            .unwrap()
            .starts_with("picker is not deterministic")
    );
}

#[test]
fn a_panic_in_a_member_is_a_fault_with_a_trace() {
    let (mut wiring, _, receiver) = pair(Channel::ordered(), 2);
    wiring.receive(receiver, |_, number| {
        assert!(number < 1, "{number} is too great");
        Some(Some(number))
    });
    let system = wiring.build().unwrap();
    for verdict in [system.checker().no_panic(), system.check()] {
        assert_eq!(
            verdict.assert_fails().fault(),
            Some("receiver panics: 1 is too great")
        );
        assert_eq!(verdict.trace().unwrap().len(), 4);
    }
}

#[test]
fn a_proof_says_so_if_a_member_that_persists_never_crashes() {
    let (mut wiring, sender, _) = pair(Channel::ordered(), 1);
    wiring.persist(sender, Clone::clone);
    let text = wiring.build().unwrap().check().assert_holds().to_string();
    assert!(
        text.ends_with("assuming no crash where the wiring allows none"),
        "{text}"
    );
}

#[test]
fn participants_are_numbered_over_the_whole_system() {
    let mut wiring = Wiring::<u8>::new(Channel::ordered());
    wiring.member("first", Receiver);
    let senders = wiring.members("sender", 2, |_| Sender { count: 1 });
    wiring.action(senders.at(1), "go", Cue::Go);
    wiring.route(senders, |_, _| {});
    let system = wiring.build().unwrap();
    let verdict = system
        .checker()
        .always_each(system.ids().len(), |world, who| {
            senders
                .participant(who)
                .is_none_or(|sender| !world.has_ended(sender))
        });
    assert_eq!(verdict.assert_fails().participant(), Some(2));
}

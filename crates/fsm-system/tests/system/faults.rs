//! Channels, crashes, fairness, and what is found unasked.

use std::time::Duration;

use fsm_check::{Limit, Ltl, Outcome, markov};
use fsm_core::{Automaton, Sink, Timer};
use fsm_system::{Channel, Fairness, OnReject, Wiring, World};

use crate::headline;
use crate::toy::{Cue, Receiver, Sender, got, pair};

const FORGOTTEN: &str =
    "fails: after 3 steps, receiver rejects 1 from sender in the state Awaiting { due: 0 }";

#[test]
fn a_forgotten_row_fails_every_question_unasked() {
    let (wiring, _, receiver) = pair(Channel::unordered(), 2);
    let system = wiring.build().unwrap();
    let checker = system.checker();
    for verdict in [
        system.check(),
        checker.reachable(|world| world[receiver] == got(2)),
        checker.no_deadlock(),
        checker.no_panic(),
        checker.every_step(|_, _, _, _| true),
        checker.always_each(2, |_, _| true),
        checker.explore().always(|_| true),
        checker.leads_to(|_| false, |_| true),
        system
            .fair_checker()
            .eventually(|world| world[receiver] == got(2)),
        system.reduced().always(|_| true),
    ] {
        assert_eq!(
            headline(&verdict).replace(" for participant 0", ""),
            FORGOTTEN
        );
        assert!(verdict.fails() && verdict.trace().unwrap().last().is_halted());
    }
    let until = || checker.until(|_| false).choose_at_random();
    assert!(matches!(
        until().chain(),
        Err(markov::Error::Limit {
            limit: Limit::Fault,
            ..
        })
    ));
    assert_eq!(until().simulate(100).unwrap().limit(), Some(Limit::Fault));
    assert_eq!(
        system.coverage(receiver).outcome(),
        Outcome::NotDecided(Limit::Fault)
    );
}

#[test]
fn a_hunt_finds_the_faults_of_a_system_unasked() {
    let system = |channel| pair(channel, 30).0.build().unwrap();
    let verdict = system(Channel::unordered()).checker().hunt().no_deadlock();
    assert_eq!(headline(&verdict), FORGOTTEN);

    let (wiring, _, receiver) = pair(Channel::ordered(), 30);
    let checker = wiring.build().unwrap().checker();
    let hunt = checker.hunt().max_steps(5_000);
    let verdict = hunt.always(|world| world[receiver] != got(30));
    assert_eq!(headline(&verdict), "fails after 60 steps");
    let outcome = hunt.no_deadlock().outcome();
    assert_eq!(outcome, Outcome::NotDecided(Limit::Steps));
}

#[test]
fn a_rejected_message_can_be_dropped_or_held() {
    for (policy, all_arrive) in [(OnReject::Drop, false), (OnReject::Hold, true)] {
        let (mut wiring, _, receiver) = pair(Channel::unordered(), 3);
        wiring.on_reject(receiver, policy);
        let system = wiring.build().unwrap();
        system.check().assert_holds();
        let verdict = system
            .fair_checker()
            .eventually(|world| world[receiver] == got(3));
        assert_eq!(
            (verdict.holds(), verdict.fails()),
            (all_arrive, !all_arrive)
        );
    }
}

#[test]
fn a_verdict_tells_if_a_capacity_was_reached() {
    let verdict = |capacity| {
        let (mut wiring, _, receiver) = pair(Channel::ordered().capacity(capacity), 2);
        wiring.on_reject(receiver, OnReject::Drop);
        wiring.build().unwrap().check()
    };
    assert!(verdict(3).notes().is_empty());
    assert_eq!(
        verdict(2).notes(),
        ["a channel to receiver reached its capacity"]
    );
    assert!(
        verdict(1)
            .to_string()
            .contains("note: a channel to receiver reached its capacity")
    );
}

#[test]
fn a_channel_that_grows_without_a_capacity_is_not_decided() {
    let verdict = pair(Channel::ordered(), 40).0.build().unwrap().check();
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Backlog));
    assert_eq!(
        headline(&verdict),
        "is not decided: after 33 steps, the channel from sender to receiver holds more than 32 \
         messages; give it a capacity"
    );
    let (wiring, ..) = pair(Channel::ordered().capacity(50), 40);
    wiring.build().unwrap().check().assert_holds();
}

#[test]
fn a_replaying_channel_need_never_deliver() {
    let (mut wiring, _, receiver) = pair(Channel::replaying(), 1);
    wiring.on_reject(receiver, OnReject::Drop);
    let checker = wiring.build().unwrap().fair_checker();
    checker
        .reachable(|world| world[receiver] == got(1))
        .assert_holds();
    checker
        .eventually(|world| world[receiver] == got(1))
        .assert_fails();

    // This receiver waits for ever if the one message never comes, however often it could come.
    let mut wiring = Wiring::new(Channel::replaying());
    let sender = wiring.member("sender", Sender { count: 1 });
    let waiter = wiring.member("waiter", Sender { count: 1 });
    wiring.action(sender, "go", Cue::Go);
    wiring.route(sender, move |number: u8, io| io.send(waiter, number));
    wiring.route(waiter, |_, _| {});
    wiring.receive(waiter, |_, _| Cue::Go);
    let system = wiring.build().unwrap();
    for verdict in [
        system.checker().no_deadlock(),
        system.reduced().no_deadlock(),
    ] {
        assert_eq!(headline(&verdict), "fails: a deadlock after 1 step");
    }
}

#[test]
fn a_held_direct_call_keeps_the_caller_from_stepping() {
    let mut wiring = Wiring::new(Channel::direct());
    let sender = wiring.member("sender", Sender { count: 3 });
    let receiver = wiring.member("receiver", Receiver);
    wiring.action(sender, "go", Cue::Go);
    wiring.route(sender, move |number: u8, io| io.send(receiver, 2 * number));
    wiring.receive(receiver, |_, number| Some(Some(number)));
    wiring.on_reject(receiver, OnReject::Hold);
    let verdict = wiring.build().unwrap().checker().no_deadlock();
    assert_eq!(
        verdict.to_string(),
        "\
fails: a deadlock after 1 step
  0  start
       sender is At { next: 0 }
       receiver is Awaiting { due: 0 }
  1  sender: go
       sender becomes At { next: 1 }
       sender sends 0 to receiver
       receiver gets 0 from sender
       receiver becomes Awaiting { due: 1 }"
    );
}

#[test]
fn a_crash_forgets_all_but_what_is_persisted() {
    for persists in [false, true] {
        let (mut wiring, sender, _) = pair(Channel::ordered(), 2);
        wiring.crashes(sender, 1);
        if persists {
            wiring.persist(sender, Clone::clone);
        }
        let verdict = wiring.build().unwrap().check();
        let again = "receiver rejects 0 from sender in the state Awaiting { due: 1 }";
        assert_eq!(verdict.fault(), (!persists).then_some(again));
        let proof = headline(&verdict).ends_with("searched, assuming the budget of crashes");
        assert_eq!((verdict.holds(), proof), (persists, persists));
    }
}

#[test]
fn a_partition_and_a_crash_lose_messages_of_a_reliable_channel() {
    for crashes in [false, true] {
        let (mut wiring, _, receiver) = pair(Channel::ordered(), 1);
        match crashes {
            true => wiring.crashes(receiver, 1),
            false => wiring.partitions(1),
        }
        let checker = wiring.build().unwrap().fair_checker();
        let text = checker
            .eventually(|world| world[receiver] == got(1))
            .to_string();
        let cause = if crashes {
            ": receiver is down"
        } else {
            " at the partition"
        };
        assert!(
            text.contains(&format!("0 from sender to receiver is lost{cause}")),
            "{text}"
        );
    }
}

#[test]
fn qos2_needs_both_kinds_of_fairness_and_no_more() {
    let (wiring, client, _) = crate::qos2::wire(Channel::ordered().capacity(2).lossy(), None);
    let system = wiring.build().unwrap();
    let ends = |fairness: &[Fairness]| {
        let checker = system.checker_assuming(fairness.iter().copied());
        checker.eventually(|world| world.has_ended(client))
    };
    ends(&[]).assert_fails();
    assert!(
        ends(&[Fairness::Turns])
            .assert_fails()
            .to_string()
            .contains("then, for ever:")
    );
    ends(&[Fairness::Turns, Fairness::Delivery]).assert_holds();
}

#[test]
fn turns_make_an_action_come_but_not_an_input() {
    for (is_action, fairness) in [(true, true), (true, false), (false, true)] {
        let mut wiring = Wiring::<u8>::new(Channel::ordered());
        let (busy, sender) = (
            wiring.member("busy", Idler),
            wiring.member("sender", Sender { count: 1 }),
        );
        wiring.action(busy, "idle", Tick::Tock);
        wiring.route(sender, |_, _| {});
        match is_action {
            true => wiring.action(sender, "go", Cue::Go),
            false => wiring.input(sender, "go", Cue::Go),
        }
        let checker =
            (wiring.build().unwrap()).checker_assuming(fairness.then_some(Fairness::Turns));
        let verdict = checker.eventually(|world| world.has_ended(sender));
        assert_eq!(verdict.holds(), is_action && fairness);
    }
}

fsm_core::automaton! {
    struct Idler;
    #[derive(Clone, Debug, PartialEq, fsm_check::Pack)]
    states Idling { Idle }
    #[derive(Clone)]
    events Tick { Tock }
    table { Idle + Tock => stay; }
}

#[test]
fn rates_give_the_chance_and_the_mean_time_of_delivery() {
    let (mut wiring, _, receiver) = pair(Channel::ordered().loss(0.2).duplication(0.3), 1);
    wiring.on_reject(receiver, OnReject::Drop);
    let checker = wiring.build().unwrap().checker();
    let chain = checker
        .until(|world| world[receiver] == got(1))
        .chain()
        .unwrap();
    assert!((chain.probability().unwrap().value() - 0.8).abs() < 1e-9);
    // One step sends, and each later one empties the channel unless it duplicates.
    let is_over = |world: &World<u8>| {
        world.has_ended(fsm_system::Id::new(0)) && world.in_flight().count() == 0
    };
    let steps = checker
        .until(is_over)
        .chain()
        .unwrap()
        .expected_steps()
        .unwrap();
    assert!((steps.value() - (1.0 + 1.0 / 0.7)).abs() < 1e-5);
}

#[test]
fn a_monitor_that_rejects_is_a_fault() {
    let mut wiring = Wiring::<u8>::new(Channel::ordered());
    let senders = wiring.members("sender", 2, |_| Sender { count: 1 });
    let order = wiring.monitor("order", Receiver);
    wiring.action(senders, "go", Cue::Go);
    wiring.route(senders, move |number, io| io.observe(order, Some(number)));
    assert_eq!(
        wiring.build().unwrap().check().fault(),
        Some("order rejects Some(0) from sender1 in the state Awaiting { due: 1 }")
    );
}

/// Rings once, by a timer of its own.
pub struct Alarm;

impl Automaton for Alarm {
    type State = bool;
    type Event<'e> = ();
    type Output = u8;
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<u8>) -> bool {
        false
    }

    fn step(&self, has_rung: &mut bool, (): &(), out: &mut impl Sink<u8>) -> Result<(), ()> {
        *has_rung = true;
        out.emit(0);
        Ok(())
    }

    fn armed_timers<'e>(&self, has_rung: &bool, out: &mut impl Sink<Timer<Self::Event<'e>>>) {
        if !has_rung {
            out.emit(Timer::new(0, 0, Duration::from_secs(30), ()));
        }
    }
}

#[test]
fn an_automatons_own_timer_needs_no_wiring_and_gets_its_turn() {
    let mut wiring = Wiring::new(Channel::ordered());
    let (alarm, busy) = (wiring.member("alarm", Alarm), wiring.member("busy", Idler));
    let receiver = wiring.member("receiver", Receiver);
    wiring.action(busy, "idle", Tick::Tock);
    wiring.route(alarm, move |number, io| io.send(receiver, number));
    wiring.receive(receiver, |_, number| Some(Some(number)));
    let system = wiring.build().unwrap();
    let is_woken = |world: &World<u8>| world[receiver] == got(1);
    system.fair_checker().eventually(is_woken).assert_holds();
    let text = system.checker().reachable(is_woken).to_string();
    assert!(text.contains("1  alarm times out after 30s"), "{text}");
}

#[test]
fn a_temporal_formula_is_judged_under_the_systems_fairness_and_faults() {
    let (wiring, client, delivered) =
        crate::qos2::wire(Channel::ordered().capacity(2).lossy(), None);
    let system = wiring.build().unwrap();
    let formula = Ltl::parse("(!done U both) & F G done")
        .unwrap()
        .atom("done", |world: &World<_>| world.has_ended(client))
        .atom("both", |world: &World<_>| world[delivered] == [0, 1]);
    let verdict = system.fair_checker().satisfies(&formula);
    assert!(verdict.assert_holds().notes()[0].contains("capacity"));
    system.checker().satisfies(&formula).assert_fails();

    let system = pair(Channel::unordered(), 2).0.build().unwrap();
    let formula = Ltl::parse("G F any")
        .unwrap()
        .atom("any", |_: &World<_>| true);
    let verdict = system.checker().satisfies(&formula);
    assert_eq!(headline(&verdict), FORGOTTEN);
}

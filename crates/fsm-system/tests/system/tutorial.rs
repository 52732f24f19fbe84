//! The program of `docs/tutorial-systems.md`, which must print what that page shows.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Log, Member, Monitor, Wiring};

#[derive(Clone, Debug, PartialEq, Pack, serde::Serialize, serde::Deserialize)]
enum Message { Pay, Paid }

automaton! {
    struct Shop;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Order { Waiting, final Shipped }
    #[derive(Clone)]
    events Heard { Got(Message), Timeout }
    outputs Ask { Charge }
    table {
        Waiting + Got(Message::Paid) => Shipped;
        Waiting + Timeout            => Waiting;
        entry Waiting / Charge;
    }
}

automaton! {
    struct Bank { remembers: bool }
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Invoice { Open, Settled }
    type Event = Message;
    outputs Booked { Debit(u8), Confirm }
    table {
        Open    + Message::Pay [self.remembers] / Debit(30), Confirm => Settled;
        Open    + Message::Pay                  / Debit(30), Confirm => stay;
        Settled + Message::Pay                  / Confirm            => stay;
    }
}

type Parts = (Wiring<Message>, Member<Shop>, Member<Bank>, Monitor<Log<u8>>);

fn wire(channel: Channel, remembers: bool) -> Parts {
    let mut wiring = Wiring::new(channel);
    let shop = wiring.member("shop", Shop);
    let bank = wiring.member("bank", Bank { remembers });
    let debits = wiring.log("debits");

    wiring.timer(shop, "retry", Heard::Timeout);
    wiring.receive(shop, |_, message| Heard::Got(message));
    wiring.route(shop, move |Ask::Charge, io| {
        io.send(bank, Message::Pay);
        io.set_timer("retry");
    });

    wiring.receive(bank, |_, message| message);
    wiring.route(bank, move |output, io| match output {
        Booked::Debit(amount) => io.observe(debits, amount),
        Booked::Confirm => io.reply(Message::Paid),
    });
    wiring.daemon(bank);
    (wiring, shop, bank, debits)
}

fn program(printed: &mut String) -> Result<(), Box<dyn std::error::Error>> {
    macro_rules! println {
        ($($parts:tt)*) => { *printed += &(format!($($parts)*) + "\n") };
    }

    let network = Channel::unordered().capacity(2).lossy().duplicating();

    let (wiring, _, _, debits) = wire(network, false);
    let verdict = wiring.build()?.checker().always(|world| world[debits].len() <= 1);
    println!("{verdict}");

    let (wiring, shop, _, debits) = wire(network, true);
    let system = wiring.build()?;
    let verdict = system.checker().always(|world| match world[shop] {
        Order::Waiting => world[debits].len() <= 1,
        Order::Shipped => world[debits] == [30],
    });
    println!("{verdict}");

    system.checker().no_deadlock().assert_holds();
    system.fair_checker().eventually(|world| world[shop] == Order::Shipped).assert_holds();

    for persists in [false, true] {
        let (mut wiring, _, bank, debits) = wire(network, true);
        wiring.crashes(bank, 1);
        if persists {
            wiring.persist(bank, |invoice| invoice.clone());
        }
        let verdict = wiring.build()?.checker().always(|world| world[debits].len() <= 1);
        assert_eq!(verdict.holds(), persists);
    }

    let (mut wiring, shop, _, _) = wire(Channel::ordered().loss(0.1), true);
    wiring.slow_timers();
    let checker = wiring.build()?.checker();
    let retries = checker
        .until(|world| world[shop] == Order::Shipped)
        .reward(|_, event| matches!(event, fsm_system::Event::Timeout { .. }).into())
        .chain()?
        .expected_reward()?;
    println!("{:.4} retries", retries.value());

    let (wiring, shop, bank, debits) = wire(network, true);
    let system = wiring.build()?;
    let (ledger, booked) = std::sync::mpsc::channel();
    let threads = system
        .deployment()
        .timer("retry", std::time::Duration::from_millis(10))
        .lose(0.5)
        .on_observation(move |seen| _ = ledger.send(seen.get(debits).copied()))
        .in_process()?;

    let running_bank = threads.start(bank)?;
    let order = threads.start(shop)?.join()?;
    let invoice = running_bank.stop()?;
    let debited: Vec<u8> = booked.try_iter().flatten().collect();
    println!("{order:?} and {invoice:?}, with the debits {debited:?}");

    let bind = || std::net::UdpSocket::bind("127.0.0.1:0");
    let (shop_socket, bank_socket) = (bind()?, bind()?);
    let addresses = [(shop.id(), shop_socket.local_addr()?), (bank.id(), bank_socket.local_addr()?)];
    let deployment = || system.deployment().timer("retry", std::time::Duration::from_millis(10));

    // These two lines could be in two programs, on two hosts.
    let _bank = deployment().over_udp(bank_socket, addresses)?.start(bank)?;
    let order = deployment().over_udp(shop_socket, addresses)?.start(shop)?.join()?;
    println!("{order:?} over UDP");
    Ok(())
}

#[test]
fn the_tutorial_shows_this_code_and_what_it_prints() {
    let page = std::fs::read_to_string("../../docs/tutorial-systems.md").unwrap();
    let blocks = |fence| page.split(fence).skip(1).filter_map(|rest| rest.split("```").next());
    let squeeze = |code: &str| code.split_whitespace().collect::<String>();
    let source = squeeze(include_str!("tutorial.rs"));
    for block in blocks("```rust\n") {
        assert!(source.contains(&squeeze(block)), "the tutorial is stale:\n{block}");
    }
    let mut printed = String::new();
    program(&mut printed).unwrap();
    assert_eq!(printed, blocks("```text\n").collect::<String>());
}

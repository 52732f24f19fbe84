//! MQTT's "exactly once" between a client and a server, from their two tables.
//!
//! The fault is a network that reorders: a late `Publish` is then delivered a second time. The cure
//! is an ordered one, which may still lose and duplicate.

mod machines;

use fsm_system::{Channel, Member, System, Wiring, World};
use machines::{C, CIn, COut, Client, Msg, SOut, Server};

type Delivered = fsm_system::Monitor<fsm_system::Log<u8>>;

fn wire(channel: Channel, retries: Option<u8>) -> (Wiring<Msg>, Member<Client>, Delivered) {
    let mut wiring = Wiring::new(channel);
    let client = wiring.member("client", Client { count: 2, retries });
    let server = wiring.member("server", Server);
    let delivered = wiring.log("delivered");
    wiring.timer(client, "retry", CIn::Timeout);
    wiring.receive(client, |_, message| CIn::Got(message));
    wiring.receive(server, |_, message| message);
    wiring.route(client, move |output, io| match output {
        COut::Send(message) => io.send(server, message),
        COut::Arm => io.set_timer("retry"),
        COut::Disarm => io.cancel_timer("retry"),
    });
    wiring.route(server, move |output, io| match output {
        SOut::Send(message) => io.reply(message),
        SOut::Deliver(id) => io.observe(delivered, id),
    });
    wiring.daemon(server);
    (wiring, client, delivered)
}

/// Each message is delivered once and in order, and all are by the time that the client is done.
fn exactly_once(channel: Channel) -> (System<Msg>, fsm_system::Verdict<Msg>) {
    let (wiring, client, delivered) = wire(channel.capacity(3).lossy().duplicating(), None);
    let system = wiring.build().expect("the wiring is complete");
    let verdict = system.checker().always(|world| match world[client] {
        C::Done => world[delivered] == [0, 1],
        _ => [0, 1].starts_with(&world[delivered]),
    });
    (system, verdict)
}

fn is_done(client: Member<Client>) -> impl Fn(&World<Msg>) -> bool {
    move |world| world[client] == C::Done
}

/// The chance that the client gets done over a link that loses a tenth of its packets.
fn chance(retries: u8) -> Result<f64, Box<dyn std::error::Error>> {
    let (mut wiring, client, _) = wire(Channel::ordered().loss(0.1), Some(retries));
    wiring.slow_timers();
    let checker = wiring.build()?.checker();
    let chance = checker.until(is_done(client)).chain()?.probability()?;
    Ok(chance.value())
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("Unordered, exactly once {}\n", exactly_once(Channel::unordered()).1);
    let (system, verdict) = exactly_once(Channel::ordered());
    println!("Ordered, exactly once {verdict}");
    let client = wire(Channel::ordered(), None).1;
    println!("No deadlock {}", system.checker().no_deadlock());
    println!("Done on every fair run {}", system.fair_checker().eventually(is_done(client)));
    println!("Done with 10 % loss and 2 retries: {:.9}", chance(2)?);
    println!("{}", system.coverage(client));
    Ok(())
}

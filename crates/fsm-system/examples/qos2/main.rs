//! MQTT's "exactly once" between a client and a server, from their two tables.
//!
//! The fault is a network that reorders: a late `Publish` is then delivered a second time. The cure
//! is an ordered one, which may still lose and duplicate.

pub(crate) mod machines;

use fsm_system::{Channel, Log, Member, Monitor, Verdict, Wiring};
use machines::{C, CIn, COut, Client, Msg, SOut, Server};

type Delivered = Monitor<Log<u8>>;
type Answer<T> = Result<T, Box<dyn std::error::Error>>;

pub(crate) fn wire(
    channel: Channel,
    retries: Option<u8>,
) -> (Wiring<Msg>, Member<Client>, Delivered) {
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
pub(crate) fn exactly_once(channel: Channel) -> Answer<Verdict<Msg>> {
    let (wiring, client, delivered) = wire(channel.capacity(3).lossy().duplicating(), None);
    let checker = wiring.build()?.checker();
    Ok(checker.always(|world| match world[client] {
        C::Done => world[delivered] == [0, 1],
        _ => [0, 1].starts_with(&world[delivered]),
    }))
}

/// A client that never gives up gets done on every fair run.
pub(crate) fn gets_done() -> Answer<Verdict<Msg>> {
    let (wiring, client, _) = wire(Channel::ordered().capacity(3).lossy().duplicating(), None);
    let checker = wiring.build()?.fair_checker();
    Ok(checker.eventually(|world| world[client] == C::Done))
}

/// The chance that the client gets done over a link that loses a tenth of its packets.
pub(crate) fn chance(retries: u8) -> Answer<f64> {
    let (mut wiring, client, _) = wire(Channel::ordered().loss(0.1), Some(retries));
    wiring.slow_timers();
    let checker = wiring.build()?.checker();
    let chain = checker.until(|world| world[client] == C::Done).chain()?;
    Ok(chain.probability()?.value())
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Answer<()> {
    println!(
        "Unordered, exactly once {}\n",
        exactly_once(Channel::unordered())?
    );
    println!(
        "Ordered, exactly once {}",
        exactly_once(Channel::ordered())?
    );
    println!("Done on every fair run {}", gets_done()?);
    println!("Done with 10 % loss and 2 retries: {:.9}", chance(2)?);
    Ok(())
}

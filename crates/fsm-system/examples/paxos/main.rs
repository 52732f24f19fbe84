//! Three Paxos servers keep one register, and its clients' calls must be linearizable.
//!
//! The arguments are the number of clients (2 by default) and then, to search with symmetry and
//! partial-order reduction, the word `reduced`. The fault is a proposer that ignores earlier votes.

pub(crate) mod register;
pub(crate) mod server;

use fsm_system::{Channel, Error, OnReject, Verdict, Wiring};
use register::Message;
use server::{Peer, Send, Server};

/// Whether every history of calls is linearizable.
pub(crate) fn verify(
    clients: usize,
    is_stubborn: bool,
    reduce: bool,
) -> Result<Verdict<Message<Peer>>, Error> {
    let mut wiring = Wiring::new(Channel::unordered());
    let servers = wiring.members("server", 3, |me| Server {
        me,
        quorum: 2,
        is_stubborn,
    });
    wiring.receive(servers, |from, message| (from, message));
    wiring.route(servers, move |output, io| match output {
        Send::To(to, message) => io.send(to, message),
        Send::ToPeers(message) => io.broadcast(servers, Message::Peer(message)),
    });
    wiring.on_reject(servers, OnReject::Hold);
    let (clients, history) = register::add_clients(&mut wiring, servers, clients);
    if reduce {
        register::declare_symmetry(&mut wiring, clients, servers.len());
    }
    let system = wiring.build()?;
    Ok(match reduce {
        true => (system.reduced()).always(|world| world[history].is_linearizable()),
        false => (system.checker()).always(|world| world[history].is_linearizable()),
    })
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let clients = arguments.next().map_or(Ok(2), |count| count.parse());
    let clients = clients.map_err(|_| "the first argument is the number of clients")?;
    let reduce = match arguments.next().as_deref() {
        None => false,
        Some("reduced") => true,
        Some(_) => return Err("the second argument can only be `reduced`".into()),
    };
    println!(
        "With a stubborn proposer, linearizability {}\n",
        verify(2, true, false)?
    );
    let verdict = verify(clients, false, reduce)?;
    println!("With {clients} clients and no fault, it {verdict}");
    Ok(())
}

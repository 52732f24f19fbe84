//! Chang and Roberts's election in a ring, where partial-order reduction does the most.
//!
//! Each node sends its rank on, and passes on any higher one. A node whose rank comes back leads.
//! The argument is the number of nodes (6 by default). The fault is two nodes of one rank, each of
//! which takes the other's for its own. The cure is ranks that differ.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::{Channel, Error, Id, Log, Monitor, System, Wiring};

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) enum Token {
    Rank(u8),
    Winner(u8),
}

automaton! {
    struct Voter { rank: u8 }
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Standing { Running, Beaten, Leading, final Done }
    type Event = Token;
    outputs Move { Pass(Token), Lead }
    table {
        start / Pass(Token::Rank(self.rank)) => Running;
        Running | Beaten + Token::Rank(rank) [rank > self.rank] / Pass(Token::Rank(rank)) => Beaten;
        Running + Token::Rank(rank) [rank == self.rank] / Lead, Pass(Token::Winner(rank)) => Leading;
        Running | Beaten + Token::Rank(_) => ignore;
        Beaten + Token::Winner(rank) / Pass(Token::Winner(rank)) => Done;
        Leading + Token::Winner(_) => Done;
    }
}

/// A ring with these ranks, and the log of those who lead.
pub(crate) fn ring(ranks: &[u8]) -> Result<(System<Token>, Monitor<Log<Id>>), Error> {
    let mut wiring = Wiring::new(Channel::ordered());
    let nodes = wiring.members("node", ranks.len(), |me| Voter {
        rank: ranks[me.index()],
    });
    let leaders = wiring.log("leaders");
    wiring.receive(nodes, |_, token| token);
    wiring.route(nodes, move |output, io| match output {
        Move::Pass(token) => io.send(nodes.after(io.me()), token),
        Move::Lead => io.observe(leaders, io.me()),
    });
    Ok((wiring.build()?, leaders))
}

#[expect(clippy::print_stdout, reason = "an example shows its results")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let nodes = std::env::args().nth(1).map_or(Ok(6), |count| count.parse());
    let nodes: u8 = nodes.map_err(|_| "the argument is the number of nodes")?;

    let (system, leaders) = ring(&[2, 1, 2])?;
    let verdict = system.checker().always(|world| world[leaders].len() <= 1);
    println!("With equal ranks, one leader {verdict}\n");

    // Falling ranks make the most messages.
    let (system, leaders) = ring(&Vec::from_iter((0..nodes).rev()))?;
    let reduced = system.reduced();
    println!("With {nodes} different ranks and the reduction:");
    println!(
        "  one leader {}",
        reduced.always(|world| world[leaders].len() <= 1)
    );
    println!("  all end: {}", reduced.no_deadlock());
    let verdict = system.checker().always(|world| world[leaders].len() <= 1);
    println!("Without it, one leader {verdict}");
    Ok(())
}

//! Two ends of a TCP connection. Their events borrow the bytes on the wire.

#![allow(clippy::print_stdout)]

mod connection;
mod segment;

use std::collections::VecDeque;

use fsm_core::{Describe, Runner, Unhandled};

use connection::{Event, Output, Tcp};
use segment::Segment;

struct Host {
    tcp: Runner<Tcp>,
    sent: VecDeque<Vec<u8>>,
    received: Vec<u8>,
    path: Vec<&'static str>,
}

impl Host {
    fn new(iss: u32) -> Self {
        Self {
            tcp: Runner::new(Tcp { iss }, &mut ()),
            sent: VecDeque::new(),
            received: Vec::new(),
            path: Vec::new(),
        }
    }

    fn handle(&mut self, event: Event<'_>) -> Result<(), Unhandled> {
        self.tcp
            .step(&event, &mut |output: Output| match (output, event) {
                (Output::Transmit(header), Event::Send(data)) => {
                    self.sent.push_back(Segment { header, data }.to_bytes())
                }
                (Output::Transmit(header), _) => self
                    .sent
                    .push_back(Segment { header, data: &[] }.to_bytes()),
                (Output::Deliver, Event::Arrives(segment)) => {
                    self.received.extend_from_slice(segment.data)
                }
                _ => {}
            })?;
        self.path
            .push(self.tcp.automaton().state_name(self.tcp.state()));
        self.path.dedup();
        Ok(())
    }
}

/// Carries segments both ways until neither host has more to say.
fn exchange(a: &mut Host, b: &mut Host) -> Result<(), Unhandled> {
    while !(a.sent.is_empty() && b.sent.is_empty()) {
        let (to_b, to_a) = (a.sent.pop_front(), b.sent.pop_front());
        for (host, packet) in [(&mut *a, to_a), (&mut *b, to_b)] {
            if let Some(segment) = packet.as_deref().and_then(Segment::parse) {
                host.handle(Event::Arrives(segment))?;
            }
        }
    }
    Ok(())
}

fn conversation() -> Result<(Host, Host), Unhandled> {
    let (mut client, mut server) = (Host::new(100), Host::new(u32::MAX - 2));
    server.handle(Event::PassiveOpen)?;
    client.handle(Event::ActiveOpen)?;
    exchange(&mut client, &mut server)?;
    client.handle(Event::Send(b"ping"))?;
    client.handle(Event::Close)?;
    exchange(&mut client, &mut server)?;
    server.handle(Event::Send(b"pong"))?;
    server.handle(Event::Close)?;
    exchange(&mut client, &mut server)?;
    client.handle(Event::Timeout)?;
    Ok((client, server))
}

fn main() -> Result<(), Unhandled> {
    let (client, server) = conversation()?;
    for (name, host) in [("client", client), ("server", server)] {
        println!(
            "{name} got {:?}: {}",
            String::from_utf8_lossy(&host.received),
            host.path.join(" → ")
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::segment::Header;

    #[test]
    fn data_flows_both_ways_through_a_half_close_and_a_wrapping_sequence_number() {
        let (client, server) = conversation().unwrap();
        assert_eq!(
            client.path,
            [
                "SynSent",
                "Established",
                "FinWait1",
                "FinWait2",
                "TimeWait",
                "Closed"
            ]
        );
        assert_eq!(
            server.path,
            [
                "Listen",
                "SynReceived",
                "Established",
                "CloseWait",
                "LastAck",
                "Closed"
            ]
        );
        assert_eq!(
            (&client.received[..], &server.received[..]),
            (&b"pong"[..], &b"ping"[..])
        );
    }

    #[test]
    fn both_ends_may_open_and_close_at_once() {
        let (mut a, mut b) = (Host::new(100), Host::new(300));
        for event in [Event::ActiveOpen, Event::Close] {
            a.handle(event).unwrap();
            b.handle(event).unwrap();
            exchange(&mut a, &mut b).unwrap();
        }
        assert_eq!(
            a.path,
            [
                "SynSent",
                "SynReceived",
                "Established",
                "FinWait1",
                "Closing",
                "TimeWait"
            ]
        );
        assert_eq!(b.path, a.path);
    }

    #[test]
    fn a_closed_port_refuses() {
        let (mut a, mut b) = (Host::new(100), Host::new(300));
        a.handle(Event::ActiveOpen).unwrap();
        exchange(&mut a, &mut b).unwrap();
        assert_eq!(a.path, ["SynSent", "Closed"]);
        assert_eq!(
            a.handle(Event::Send(b"x")).unwrap_err().to_string(),
            "no row takes Send in the state Closed"
        );
    }

    #[test]
    fn only_a_reset_with_the_right_number_ends_a_connection() {
        let (mut a, mut b) = (Host::new(100), Host::new(300));
        b.handle(Event::PassiveOpen).unwrap();
        a.handle(Event::ActiveOpen).unwrap();
        exchange(&mut a, &mut b).unwrap();
        for (seq, open) in [(300, true), (302, true), (301, false)] {
            a.handle(Event::Arrives(Segment {
                header: Header {
                    seq,
                    rst: true,
                    ..Header::default()
                },
                data: &[],
            }))
            .unwrap();
            assert_eq!(a.tcp.state().is_open(), open);
        }
    }

    #[test]
    fn a_reset_or_a_syn_in_the_window_does_what_the_rfc_says_in_each_state() {
        use connection::State::*;
        let tcb = segment::Tcb {
            send_next: 101,
            receive_next: 301,
        };
        let arrives = |mut state, rst: bool, ack| {
            let header = Header {
                seq: 301,
                rst,
                syn: !rst,
                ack,
                ..Header::default()
            };
            let (event, mut outputs) = (Event::Arrives(Segment { header, data: &[] }), Vec::new());
            fsm_core::Automaton::step(&Tcp { iss: 100 }, &mut state, &event, &mut outputs).unwrap();
            (state, outputs)
        };
        let challenge = vec![Output::Transmit(tcb.ack())];
        for (state, signals) in [
            (
                SynReceived {
                    tcb,
                    passive: false,
                },
                true,
            ),
            (Established { tcb }, true),
            (FinWait1 { tcb }, true),
            (FinWait2 { tcb }, true),
            (CloseWait { tcb }, true),
            (Closing { tcb }, false),
            (LastAck { tcb }, false),
            (TimeWait { tcb }, false),
        ] {
            let signal = Vec::from_iter(signals.then_some(Output::Aborted));
            assert_eq!(arrives(state.clone(), true, None), (Closed, signal));
            for ack in [None, Some(7)] {
                assert_eq!(
                    arrives(state.clone(), false, ack),
                    (state.clone(), challenge.clone())
                );
            }
        }
        for rst in [true, false] {
            assert_eq!(
                arrives(SynReceived { tcb, passive: true }, rst, None),
                (Listen, vec![])
            );
        }
    }

    #[test]
    fn the_diagram_is_fresh() {
        fsm_draw::Diagram::states(&Tcp::GRAPH).assert_fresh("examples/tcp/tcp.svg");
    }
}

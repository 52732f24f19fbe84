//! The connection states of RFC 9293, section 3.3.2, with the segment checks of section 3.10.7.
//!
//! Retransmission, windows and reordering are left out: a segment out of order is answered with
//! an acknowledgement and dropped.

use fsm_core::{Sink, automaton};

use crate::segment::{Header, Segment, Tcb};

automaton! {
    pub struct Tcp {
        /// The initial send sequence number.
        pub iss: u32,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub states State {
        Closed,
        Listen,
        SynSent,
        /// The peer's sequence number is known.
        Open { tcb: Tcb } contains {
            SynReceived { passive: bool },
            Established,
            FinWait1,
            FinWait2,
            Closing,
            TimeWait,
            CloseWait,
            LastAck,
        },
    }

    #[derive(Clone, Copy, Debug)]
    pub events Event<'a> { PassiveOpen, ActiveOpen, Send(&'a [u8]), Close, Arrives(Segment<'a>), Timeout }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub outputs Output {
        /// Put this header on the wire, with the event's data if that is `Send`.
        Transmit(Header),
        /// Hand the data of the segment that arrived to the application.
        Deliver,
        Connected,
        PeerClosed,
        Aborted,
        /// Start the timer of two maximum segment lifetimes.
        StartTimer,
    }

    table {
        Closed + PassiveOpen => Listen;
        #[label(action = "SYN")]
        Closed + ActiveOpen / Transmit(self.syn(None)) => SynSent;
        #[label(guard = "not RST", action = "RST")]
        Closed + Arrives(s) [!s.header.rst] / Transmit(s.refusal()) => stay;
        Listen | SynSent + Close => Closed;

        #[label(guard = "ACK", action = "RST")]
        Listen + Arrives(s) [s.header.ack.is_some()] / Transmit(s.refusal()) if !s.header.rst => stay;
        #[label(guard = "SYN", action = "SYN+ACK")]
        Listen + Arrives(s) [s.header.syn && !s.header.rst] / Transmit(self.syn(Some(s)))
            => SynReceived { tcb: self.tcb(s), passive: true };

        #[label(guard = "wrong ACK", action = "RST")]
        SynSent + Arrives(s) [s.header.ack.is_some() && !self.tcb(s).is_all_acked_by(&s)]
            / Transmit(s.refusal()) if !s.header.rst => stay;
        #[label(guard = "RST+ACK")]
        SynSent + Arrives(s) [s.header.rst && s.header.ack.is_some()] / Aborted => Closed;
        #[label(guard = "SYN+ACK", action = "ACK")]
        SynSent + Arrives(s) [s.header.syn && s.header.ack.is_some()] / Transmit(self.tcb(s).ack())
            => Established { tcb: self.tcb(s) };
        #[label(guard = "SYN", action = "SYN+ACK")]
        SynSent + Arrives(s) [s.header.syn && !s.header.rst] / Transmit(self.syn(Some(s)))
            => SynReceived { tcb: self.tcb(s), passive: false };

        #[label(guard = "FIN again", action = "ACK")]
        TimeWait { tcb } + Arrives(s) [s.header.fin && s.end() == tcb.receive_next] / Transmit(tcb.ack()) => TimeWait;
        #[label(guard = "out of order", action = "ACK")]
        Open { tcb } + Arrives(s) [s.header.seq != tcb.receive_next] / Transmit(tcb.ack()) if !s.header.rst => stay;
        #[label(guard = "RST or SYN, passive")]
        SynReceived { passive } + Arrives(s) [passive && (s.header.rst || s.header.syn)] => Listen;
        // The user has closed and the peer has sent all its data, so there is no loss to signal.
        #[label(guard = "RST")]
        Closing | LastAck | TimeWait + Arrives(s) [s.header.rst] => Closed;
        #[label(guard = "RST")]
        Open + Arrives(s) [s.header.rst] / Aborted => Closed;
        #[label(guard = "wrong ACK", action = "RST")]
        SynReceived { tcb } + Arrives(s) [!s.header.syn && s.header.ack.is_some() && !tcb.is_all_acked_by(&s)] / Transmit(s.refusal()) => stay;
        #[label(guard = "SYN, or ACK of unsent", action = "ACK")]
        Open { tcb } + Arrives(s) [s.header.syn || tcb.is_overtaken_by(&s)] / Transmit(tcb.ack()) => stay;
        #[label(guard = "no ACK")]
        Open + Arrives(s) [s.header.ack.is_none()] => ignore;

        #[label(guard = "FIN", action = "ACK")]
        SynReceived { ref mut tcb } | Established { ref mut tcb } + Arrives(s) [s.header.fin] / { receive(tcb, s, out) } => CloseWait;
        #[label(guard = "ACK", action = "")]
        SynReceived { ref mut tcb } + Arrives(s) / { receive(tcb, s, out) } => Established;
        #[label(action = "data")]
        Established { ref mut tcb } | CloseWait { ref mut tcb } + Send(data) / Transmit(tcb.send(data.len())) => stay;
        #[label(action = "FIN")]
        SynReceived { ref mut tcb } | Established { ref mut tcb } + Close / Transmit(fin(tcb)) => FinWait1;
        #[label(action = "FIN")]
        CloseWait { ref mut tcb } + Close / Transmit(fin(tcb)) => LastAck;

        #[label(guard = "FIN, ACK of FIN", action = "ACK")]
        FinWait1 { ref mut tcb } + Arrives(s) [s.header.fin && tcb.is_all_acked_by(&s)] / { receive(tcb, s, out) } => TimeWait;
        #[label(guard = "FIN", action = "ACK")]
        FinWait1 { ref mut tcb } + Arrives(s) [s.header.fin] / { receive(tcb, s, out) } => Closing;
        #[label(guard = "ACK of FIN", action = "")]
        FinWait1 { ref mut tcb } + Arrives(s) [tcb.is_all_acked_by(&s)] / { receive(tcb, s, out) } => FinWait2;
        #[label(guard = "FIN", action = "ACK")]
        FinWait2 { ref mut tcb } + Arrives(s) [s.header.fin] / { receive(tcb, s, out) } => TimeWait;
        #[label(guard = "ACK of FIN")]
        Closing { tcb } + Arrives(s) [tcb.is_all_acked_by(&s)] => TimeWait;
        #[label(guard = "ACK of FIN")]
        LastAck { tcb } + Arrives(s) [tcb.is_all_acked_by(&s)] => Closed;
        TimeWait + Timeout => Closed;

        #[label(action = "Deliver")]
        Established { ref mut tcb } | FinWait1 { ref mut tcb } | FinWait2 { ref mut tcb } + Arrives(s) / { receive(tcb, s, out) } => stay;
        _ + Arrives => ignore;

        entry Established / Connected;
        entry TimeWait / StartTimer;
    }
}

impl Tcp {
    fn syn(&self, answering: Option<Segment<'_>>) -> Header {
        Header {
            seq: self.iss,
            ack: answering.map(|syn| self.tcb(syn).receive_next),
            syn: true,
            ..Header::default()
        }
    }

    /// The block once both SYNs are counted. Data on a SYN is left for the peer to send again.
    fn tcb(&self, syn: Segment<'_>) -> Tcb {
        Tcb {
            send_next: self.iss.wrapping_add(1),
            receive_next: syn.header.seq.wrapping_add(1),
        }
    }
}

fn fin(tcb: &mut Tcb) -> Header {
    Header {
        fin: true,
        ..tcb.send(1)
    }
}

fn receive(tcb: &mut Tcb, segment: Segment<'_>, out: &mut impl Sink<Output>) {
    if !segment.data.is_empty() {
        out.emit(Output::Deliver);
    }
    if segment.header.fin {
        out.emit(Output::PeerClosed);
    }
    if segment.end() != tcb.receive_next {
        tcb.receive_next = segment.end();
        out.emit(Output::Transmit(tcb.ack()));
    }
}

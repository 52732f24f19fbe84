//! The automata that several tests drive.

use std::convert::Infallible;

use fsm_core::{Automaton, Sink, Timer, automaton};
use serde::{Deserialize, Serialize};

use crate::seconds;

automaton! {
    /// Asks for its timers and effects by outputs.
    pub struct Order;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub states State { Cart { items: u32 }, Charging { attempt: u8 }, final Paid, final GaveUp }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub events Event { Add, Checkout, Back, Charged, Failed(String), Timeout }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub outputs Output { Greet, Charge(u8), Arm, Disarm, Audit, Receipt }
    table {
        start / Greet => Cart { items: 0 };
        Cart { items } + Add => Cart { items: items + 1 };
        Cart + Checkout / Audit => Charging { attempt: 1 };
        Charging + Back => Cart { items: 0 };
        Charging + Charged => Paid;
        Charging { attempt } + Failed | Timeout [attempt < 3] => Charging { attempt: attempt + 1 };
        Charging + Failed | Timeout => GaveUp;
        entry Charging { attempt } / Charge(attempt), Arm;
        exit Charging / Disarm;
        entry Paid / Receipt;
    }
}

/// Written by hand: once armed it ticks each second, and rings after `ring` seconds.
pub struct Alarm {
    pub ring: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dial {
    pub armed: bool,
    pub ticks: u32,
    pub rings: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Knob {
    Arm,
    Disarm,
    Look,
    Tick,
    Ring,
}

impl Automaton for Alarm {
    type State = Dial;
    type Event<'e> = Knob;
    type Output = ();
    type Rejection = Infallible;

    fn initial(&self, _: &mut impl Sink<()>) -> Dial {
        Dial::default()
    }

    fn step(
        &self,
        dial: &mut Dial,
        knob: &Knob,
        out: &mut impl Sink<()>,
    ) -> Result<(), Infallible> {
        match knob {
            Knob::Arm => {
                out.mark(fsm_core::Mark::Entered(0));
                dial.armed = true;
            }
            Knob::Disarm => dial.armed = false,
            Knob::Look => {}
            Knob::Tick => dial.ticks += 1,
            Knob::Ring => (dial.armed, dial.rings) = (false, dial.rings + 1),
        }
        Ok(())
    }

    fn armed_timers<'e>(&self, dial: &Dial, out: &mut impl Sink<Timer<Self::Event<'e>>>) {
        if dial.armed {
            out.emit(Timer::new(0, 0, seconds(self.ring), Knob::Ring));
            out.emit(Timer::new(1, 1, seconds(1), Knob::Tick));
        }
    }
}

/// Keeps every event, and gives each back as an output.
pub struct Echo;

impl Automaton for Echo {
    type State = Vec<u32>;
    type Event<'e> = u32;
    type Output = u32;
    type Rejection = Infallible;

    fn initial(&self, _: &mut impl Sink<u32>) -> Vec<u32> {
        Vec::new()
    }

    fn step(
        &self,
        all: &mut Vec<u32>,
        one: &u32,
        out: &mut impl Sink<u32>,
    ) -> Result<(), Infallible> {
        all.push(*one);
        out.emit(*one);
        Ok(())
    }
}

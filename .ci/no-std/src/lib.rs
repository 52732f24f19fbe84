//! A user of `fsm-core` and `fsm-run` with no `std` and no allocator. It brings its own panic handler and no
//! global allocator, so it fails to build if one of them links either.

#![no_std]

#[path = "../../../crates/fsm-core/examples/button/debounce.rs"]
mod debounce;

use debounce::{Button, Sample, Signal};

/// Counts the presses in 32 samples of a pin.
#[unsafe(no_mangle)]
pub extern "C" fn presses(samples: u32) -> u32 {
    let mut button = fsm_core::Runner::new(Button { settle: 3, long: 10 }, &mut ());
    let mut presses = 0;
    let samples = (0..32).map(|bit| if samples >> bit & 1 == 1 { Sample::Closed } else { Sample::Open });
    let _ = button.run(samples, &mut |signal: Signal| presses += u32::from(signal == Signal::Pressed));
    presses
}

fsm_core::automaton! {
    struct Lamp;
    #[derive(Clone, PartialEq)]
    states State {
        Off,
        On regions { Colour contains { history Last, White, Red }, Blink contains { Lit, Dark } },
    }
    #[derive(Clone, PartialEq)]
    events Event { Power, Next }
    table {
        Off   + Power       => Last;
        Off   + Next        => defer;
        On    + Power       => Off;
        White + Next        => Red;
        Lit   + after 500ms => Dark;
        Dark  + after 500ms => Lit;
    }
}

/// Whether a statechart that was switched on at time 0 has a timer running after `millis`.
#[unsafe(no_mangle)]
pub extern "C" fn blinks(millis: u32) -> bool {
    use core::time::Duration;
    let mut pins = |_, _: &mut fsm_run::Timers<Event, 1>| {};
    fsm_run::Polled::new(Lamp, Duration::ZERO, &mut pins).is_ok_and(|mut lamp| {
        [Event::Next, Event::Power].iter().all(|event| lamp.step(event, Duration::ZERO, &mut pins).is_ok())
            && matches!(lamp.poll(Duration::from_millis(millis.into()), &mut pins), Ok(Some(_)))
    })
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}

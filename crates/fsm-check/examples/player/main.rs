//! Plays with the statechart in `chart.rs`, finds a fault between two of its regions, and proves
//! the mended one.

#![allow(clippy::print_stdout, reason = "an example shows its run")]

mod chart;

use chart::{Event, Fade, Player, State};
use fsm_check::Checker;
use fsm_core::view::View;
use fsm_core::{Automaton, Runner};

const PLAYER: Player = Player {
    fade: Fade { frames: 2 },
    updates_wait: true,
};

pub(crate) fn main() {
    play();

    let is_safe = |state: &State| !(state.is_audible() && state.is_installing());
    let faulty = Checker::new(Player {
        updates_wait: false,
        ..PLAYER
    })
    .always(is_safe);
    println!("\nIf an update waits only for `Playing`, \"no update under the music\" {faulty}");
    assert!(
        faulty
            .trace()
            .is_some_and(|trace| trace.last().is_fading_in())
    );

    let mended = Checker::new(PLAYER);
    println!(
        "\nIf it waits for the fades too, that {}",
        mended.always(is_safe).assert_holds()
    );
    mended.no_panic().assert_holds();
    mended.no_deadlock().assert_holds();
    println!("{}", mended.coverage().assert_holds());
}

fn play() {
    use Event::{Frame, LitTimeout, Loaded, Next, Play, Power};

    let (chart, mut run) = (PLAYER.chart(), Runner::new(PLAYER, &mut ()));
    for event in [
        Power, Play, Loaded, Frame, Next, Power, Power, Frame, LitTimeout,
    ] {
        let (mut outputs, mut timers) = (Vec::new(), Vec::new());
        run.step(&event, &mut outputs)
            .expect("each of these events can happen");
        PLAYER.armed_timers(run.state(), &mut timers);
        let active: Vec<_> = PLAYER
            .active(run.state())
            .into_iter()
            .map(|state| chart.path_name(state))
            .collect();
        let timers: Vec<_> = timers.iter().map(|timer| timer.duration()).collect();
        println!(
            "{:<11}{:<30}timers {timers:?}, outputs {outputs:?}",
            format!("{event:?}"),
            active.join(" ")
        );
    }
}

#[test]
fn a_key_pressed_while_loading_waits_and_standby_forgets_nothing() {
    use Event::{Frame, Loaded, Next, Play, Power};
    use chart::Output::Volume;

    let (mut run, mut outputs) = (Runner::new(PLAYER, &mut ()), Vec::new());
    run.run(
        [Power, Play, Loaded, Frame, Next, Power, Power, Frame],
        &mut outputs,
    )
    .unwrap();
    assert!(run.state().is_playing());
    assert_eq!(run.state().track(), Some(&2));
    outputs.retain(|output| matches!(output, Volume(_)));
    assert_eq!(outputs, [33, 66, 100].map(Volume));
}

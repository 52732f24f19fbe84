//! A player with three regions. `Play` and `Stop` each move two of them in one step, and one guard
//! asks about another region.

use fsm_core::{Runner, automaton};

use crate::{Contender, Tally, contender};

automaton! {
    struct Player;
    #[derive(Clone, Copy)]
    states State {
        Off,
        On regions {
            Playback contains { Stopped, Playing, Paused },
            Screen contains { Dark, Lit },
            Speaker contains { Loud, Muted },
        },
    }
    #[derive(Clone, Copy)]
    pub events Event { Power, Play, Stop, Mute }
    #[derive(Clone, Copy)]
    outputs Output { Hello, Bye, MotorOn, MotorOff, Light, Dim, Click }
    table {
        Off              + Power                      => On;
        On               + Power                      => Off;
        Stopped | Paused + Play                       => Playing;
        Playing          + Play                       => Paused;
        Playing | Paused + Stop                       => Stopped;
        Dark             + Play                       => Lit;
        Lit              + Stop                       => Dark;
        Loud             + Mute [in Playing] / Click  => Muted;
        Muted            + Mute              / Click  => Loud;

        entry On / Hello;        exit On / Bye;
        entry Playing / MotorOn; exit Playing / MotorOff;
        entry Lit / Light;       exit Lit / Dim;
    }
}

pub fn contenders(picks: &[usize]) -> Vec<Contender> {
    let event = |pick: usize| [Event::Power, Event::Play, Event::Stop, Event::Mute][pick];
    vec![
        contender("fsm-core", picks, event, ours),
        contender("by hand", picks, event, by_hand),
    ]
}

#[inline(always)]
fn ours(events: &[Event]) -> Tally {
    let (mut player, mut tally) = (Runner::new(Player, &mut ()), Tally::default());
    for event in events {
        let _ = player.step(event, &mut |output: Output| tally.add(output as u8));
    }
    tally
}

#[inline(always)]
fn by_hand(events: &[Event]) -> Tally {
    use Output::*;
    use PlaybackState::*;
    use ScreenState::*;
    use SpeakerState::*;
    let (mut state, mut tally) = (State::Off, Tally::default());
    let mut emit = |outputs: &[Output]| outputs.iter().for_each(|&output| tally.add(output as u8));
    for event in events {
        match (&mut state, event) {
            (State::Off, Event::Power) => {
                emit(&[Hello]);
                state = State::On {
                    playback: Stopped,
                    screen: Dark,
                    speaker: Loud,
                };
            }
            (State::Off, _) => {}
            (
                State::On {
                    playback, screen, ..
                },
                Event::Power | Event::Stop,
            ) => {
                if let Lit = screen {
                    emit(&[Dim]);
                }
                if let Playing = playback {
                    emit(&[MotorOff]);
                }
                (*playback, *screen) = (Stopped, Dark);
                if let Event::Power = event {
                    emit(&[Bye]);
                    state = State::Off;
                }
            }
            (
                State::On {
                    playback, screen, ..
                },
                Event::Play,
            ) => {
                let (output, next) = match playback {
                    Playing => (MotorOff, Paused),
                    Stopped | Paused => (MotorOn, Playing),
                };
                emit(&[output]);
                if let Dark = screen {
                    emit(&[Light]);
                }
                (*playback, *screen) = (next, Lit);
            }
            (
                State::On {
                    playback, speaker, ..
                },
                Event::Mute,
            ) => match (*playback, *speaker) {
                (Playing, Loud) => {
                    emit(&[Click]);
                    *speaker = Muted;
                }
                (_, Muted) => {
                    emit(&[Click]);
                    *speaker = Loud;
                }
                _ => {}
            },
        }
    }
    tally
}

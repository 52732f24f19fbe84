//! A media player: three regions, a deep history, timers, a deferred event and a sub-machine.

use fsm_check::{Enumerate, Pack};
use fsm_core::automaton;

automaton! {
    /// Counts the frames of a fade.
    pub struct Fade { pub frames: u8 }

    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states FadeState { Ramp { frame: u8 }, final Faded }

    pub events FadeEvent { Frame, Skip }

    pub outputs FadeOutput { Progress(u8) }

    table {
        start => Ramp { frame: 1 };
        Ramp { frame } + Frame [frame < self.frames] => Ramp { frame: frame + 1 };
        Ramp           + Frame | Skip                => Faded;

        entry Ramp / Progress(100 / (self.frames + 1) * frame);
        entry Faded / Progress(100);
    }
}

automaton! {
    pub struct Player {
        pub fade: Fade,
        /// Without this the player has a fault: an update can begin under the music.
        pub updates_wait: bool,
    }

    #[derive(Clone, Debug, PartialEq, Pack)]
    pub states State {
        Standby,
        On regions {
            Playback contains {
                deep history Resume,
                Loading,
                Ready { track: u8 = 1 } contains {
                    Paused,
                    Audible contains { FadingIn holds Fade = self.fade, Playing, FadingOut holds Fade = self.fade },
                },
            },
            Screen contains { Lit, Dark },
            Firmware contains { Current, Downloaded, Installing },
        },
    }

    #[derive(Clone, Debug, PartialEq, Pack, Enumerate)]
    pub events Event { Power, Loaded, Play, Pause, Next, Frame, Touch, Update, Installed }

    #[derive(Debug, PartialEq)]
    pub outputs Output { Volume(u8), Track(u8), Backlight(bool), Flash }

    limits { deferred: 2 }

    table {
        Standby         + Power                                     => Resume;
        On              + Power  [!in Installing]                   => Standby;

        Loading         + Loaded                                    => Ready;
        Loading         + Play                                      => defer;
        Paused          + Play   [!in Installing]  / raise Touch    => FadingIn;
        Paused          + after 10min [!in Installing]              => Standby;
        FadingIn        + Frame                                     => pass FadeEvent::Frame;
        FadingIn        + Play                                      => pass FadeEvent::Skip;
        FadingIn        + done                                      => Playing;
        Playing         + Pause                    / raise Touch    => FadingOut;
        FadingOut       + Frame                                     => pass FadeEvent::Frame;
        FadingOut       + done                                      => Paused;
        Ready { ref mut track } + Next / { *track = *track % 3 + 1 }, Track(*track) => stay;

        Screen          + Touch                                     => within Lit;
        Lit             + after 30s                                 => Dark;

        Current         + Update                                    => Downloaded;
        Downloaded      [!in Playing && !(self.updates_wait && in Audible)] / Flash => Installing;
        Installing      + Installed                                 => Current;

        output FadingIn  + FadeOutput::Progress(percent) / Volume(percent);
        output FadingOut + FadeOutput::Progress(percent) / Volume(100 - percent);

        entry Lit / Backlight(true);
        exit Lit / Backlight(false);
    }
}

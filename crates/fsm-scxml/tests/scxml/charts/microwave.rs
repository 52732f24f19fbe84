// The chart "microwave", imported from SCXML.

fsm_core::automaton! {
    /// The chart. An event that it rejects is one that SCXML would ignore.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Chart;

    /// The states.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub states State {
        Unplugged,
        Plugged regions {
            deep history Resume,
            Oven contains {
                Idle,
                Cooking,
                final Ready,
            },
            Door contains {
                Shut,
                Open,
            },
        },
        final Broken,
    }

    /// The events.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub events Event {
        PowerOn,
        PowerOff,
        Error,
        Start,
        TimeUp,
        Time,
        Pause,
        DoorOpen,
        DoorClose,
    }

    /// What the chart asks its driver to do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub outputs Output {
        /// A `<log>`. The expression is not evaluated.
        Log { label: &'static str, expr: &'static str },
    }

    // SCXML allows states and rows that are never reached. Remove this line to have them found.
    #[allow(unreachable)]
    table {
        Unplugged + PowerOn => Resume;

        // Never with the door open.
        Idle + Start [in Shut] => Cooking;

        timer Cooking / TimeUp after 90s;
        Cooking + TimeUp | Time => Ready;
        Cooking + Pause => Idle;

        Oven + done / Log { label: "ding", expr: "" } => within Idle;
        Shut + DoorOpen / raise Pause => Open;
        Open + DoorClose => Shut;

        Plugged + PowerOff => Unplugged;
        Plugged + Error => Broken;
    }
}

impl Event {
    /// The event for an SCXML name, by its longest known prefix. `None` if no transition could take it.
    pub fn from_name(name: &str) -> Option<Event> {
        let mut prefixes =
            core::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
        prefixes.find_map(|prefix| match prefix {
            "power.on" => Some(Self::PowerOn),
            "power.off" => Some(Self::PowerOff),
            "error" => Some(Self::Error),
            "start" => Some(Self::Start),
            "time.up" => Some(Self::TimeUp),
            "time" => Some(Self::Time),
            "pause" => Some(Self::Pause),
            "door.open" => Some(Self::DoorOpen),
            "door.close" => Some(Self::DoorClose),
            _ => None,
        })
    }
}

/// The SCXML ids of the active innermost states, in document order.
pub fn active(state: &State) -> Vec<&'static str> {
    // One for each state above, in the same order.
    const IDS: [&str; <Chart as fsm_core::Describe>::GRAPH.states().len()] = [
        "unplugged", "plugged", "resume", "oven", "idle", "cooking", "ready", "door", "shut",
        "open", "broken",
    ];
    let mut ids = Vec::new();
    fsm_core::Describe::active_states(&Chart, state, &mut |index: usize| ids.push(IDS[index]));
    ids
}

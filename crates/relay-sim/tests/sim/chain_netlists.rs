//! Chains and ladders of any length, with what each must do. The benchmark uses these too.

use std::time::Duration;

use relay_sim::{Script, Simulation};

/// In the lines of a stage, `@` is its number, and `+` that of the next. At the end, `@` is the length.
pub struct Chain {
    pub name: &'static str,
    start: &'static str,
    stage: &'static str,
    end: &'static str,
    /// Whether each stage moves after the last, so that the chain takes longer as it grows.
    ripples: bool,
    /// At most this many events for each stage, the solver's effort included.
    #[allow(dead_code, reason = "the benchmark sets no limit")]
    pub events: u64,
}

const DC: &str = "supply S plus gnd; no GO plus n0";
const AC: &str = "supply S plus gnd hz=50; no GO plus n0";
const DROPPED: &str = "supply S plus gnd; no GO plus a; resistor R a n0 ohms=1m";
const LAMP: &str = "lamp END n@ gnd volts=24";

const fn diodes(name: &'static str, start: &'static str, stage: &'static str) -> Chain {
    Chain {
        name,
        start,
        stage,
        end: LAMP,
        ripples: false,
        events: 100,
    }
}

const fn relays(name: &'static str, start: &'static str, stage: &'static str) -> Chain {
    Chain {
        ripples: true,
        events: 20,
        ..diodes(name, start, stage)
    }
}

pub const CHAINS: [Chain; 20] = [
    diodes("diodes", DC, "diode D@ n@ n+"),
    diodes("diodes behind a resistor", DROPPED, "diode D@ n@ n+"),
    diodes("diodes on AC", AC, "diode D@ n@ n+"),
    diodes(
        "diodes, each with a lamp",
        DROPPED,
        "diode D@ n@ n+; lamp L@ n@ gnd volts=24",
    ),
    diodes(
        "diodes, each with a capacitor",
        DROPPED,
        "diode D@ n@ n+; capacitor C@ n+ gnd farads=1u",
    ),
    diodes(
        "diodes and resistors",
        DC,
        "diode D@ n@ m@; resistor R@ m@ n+ ohms=1m; resistor G@ n+ gnd ohms=100M",
    ),
    diodes(
        "diodes both ways",
        DROPPED,
        "diode D@ n@ n+; diode B@ n+ n@; diode G@ gnd n+",
    ),
    diodes(
        "resistors with clamps",
        "supply S plus gnd volts=48; supply C clamp gnd; no GO plus a; resistor R a n0 ohms=1",
        "resistor R@ n@ n+ ohms=1m; resistor U@ a n@ ohms=1M; diode D@ n@ clamp",
    ),
    diodes(
        "two lines of diodes with rungs",
        DROPPED,
        "diode D@ n@ n+; diode E@ m@ m+; diode A@ n@ m@; diode B@ m+ n+; lamp L@ m@ gnd volts=24",
    ),
    Chain {
        end: "lamp END n@ g@ volts=24",
        ..diodes(
            "bridge rectifiers",
            "supply S plus g0 hz=50; no GO plus n0",
            "diode A@ n@ n+; diode B@ g@ n+; diode C@ g+ n@; diode D@ g+ g@",
        )
    },
    Chain {
        end: "lamp END plus n@ volts=24",
        ..diodes(
            "diodes towards ground",
            "supply S plus gnd; no GO gnd a; resistor R a n0 ohms=1m",
            "diode D@ n+ n@; resistor R@ n+ n@ ohms=1k",
        )
    },
    relays("relays", DC, "relay K@ n@ gnd; no K@ n@ n+"),
    relays("relays on AC", AC, "relay K@ n@ gnd; no K@ n@ n+"),
    relays(
        "relays with changeovers",
        DC,
        "relay K@ n@ gnd; co K@ n@ n+ l@; lamp L@ l@ gnd",
    ),
    relays(
        "relays and diodes",
        DC,
        "relay K@ n@ gnd; diode F@ gnd n@; no K@ n@ m@; diode D@ m@ n+",
    ),
    relays(
        "relays with capacitors",
        DC,
        "relay K@ n@ gnd; capacitor C@ n@ gnd farads=10u; no K@ n@ n+",
    ),
    relays(
        "relays with delays",
        DC,
        "diode D@ n@ r@; resistor R@ r@ k@ ohms=100; relay K@ k@ gnd volts=24; capacitor C@ k@ gnd farads=10u; no K@ n@ n+",
    ),
    Chain {
        end: "lamp END n@ g@ volts=24",
        ..relays(
            "relays on two wires",
            "supply S plus g0; no GO plus n0",
            "relay K@ n@ g@; no K@ n@ n+; no K@ g@ g+",
        )
    },
    Chain {
        end: "no GO plus c@; lamp END c0 gnd",
        ..relays(
            "contacts that close towards the supply",
            DC,
            "relay K@ n@ gnd; no K@ plus n+; no K@ c+ c@; lamp L@ c@ gnd",
        )
    },
    Chain {
        end: "lamp END n@ gnd; lamp ANY any gnd",
        ..relays(
            "contacts in parallel",
            DC,
            "relay K@ n@ gnd; no K@ n@ n+; nc K@ plus any",
        )
    },
];

impl Chain {
    pub fn netlist(&self, stages: usize) -> String {
        let stage = |at: usize| {
            self.stage
                .replace('@', &at.to_string())
                .replace('+', &(at + 1).to_string())
                + ";"
        };
        let end = self.end.replace('@', &stages.to_string());
        let stages: String = (0..stages).map(stage).collect();
        format!("switch GO; {}; {stages} {end}", self.start).replace(';', "\n")
    }

    /// Switches the chain on until its end lights, and then off until that goes out.
    pub fn run(&self, run: &mut Simulation<'_>, stages: usize) -> Result<(), String> {
        let wait = Duration::from_millis(20 * if self.ripples { stages as u64 } else { 2 });
        let script =
            format!("press GO\nwait {wait:?}\nexpect END on\nrelease GO\nwait 20s\nexpect END off");
        let script = Script::parse(&script, run.circuit()).unwrap();
        run.run(&script).map_err(|error| error.to_string())
    }
}

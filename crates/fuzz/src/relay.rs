use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use relay_sim::verify::Verifier;
use relay_sim::{Circuit, Script, ScriptError, Simulation, Spice, Step};

use crate::{accepted, with_text};

/// Keeps a run short enough for thousands of inputs a second.
const MAX_EVENTS: u64 = 300;
const MAX_STEPS: usize = 1_000;

/// The circuit that scripts and expressions speak of. It has a part of every kind.
static BENCH: LazyLock<Circuit> = LazyLock::new(|| {
    Circuit::parse(include_str!("../cases/netlist/ok-every-kind")).expect("the bench is sound")
});

/// A netlist that compiles also runs, explains itself and exports. Form feeds part the input
/// into the files `0`, `1` and so on, for `include`.
pub fn netlist(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let files: Vec<_> = text.split('\u{c}').collect();
        let read = |path: &Path| {
            let number = path.to_str().and_then(|name| name.parse::<usize>().ok());
            let file = number.and_then(|number| files.get(number));
            file.map(|&text| text.to_owned()).ok_or("no such file")
        };
        let Some(circuit) = accepted(Circuit::parse_with(files[0], "0", read)) else {
            return false;
        };
        if circuit.parts().len() <= 50 {
            let mut run = Simulation::traced(&circuit).max_events(MAX_EVENTS);
            for part in circuit.parts().take(8) {
                accepted(run.press(part));
                accepted(run.wait(Duration::from_millis(30)));
                assert!(!run.why(part).to_string().is_empty());
            }
            show(&run);
            assert!(Spice::new(&circuit).to_string().contains(".end"));
        }
        true
    })
}

/// A script that parses also runs, and reads back from its own text.
pub fn script(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        let Some(script) = accepted(Script::parse(text, &BENCH)) else {
            return false;
        };
        let again = Script::parse(&script.to_text(&BENCH), &BENCH).expect("our own text parses");
        assert_eq!(again.steps(), script.steps());
        if script.steps().len() > MAX_STEPS {
            return true;
        }
        let mut run = Simulation::traced(&BENCH).max_events(MAX_EVENTS);
        let ran = run.run(&script);
        show(&run);
        // The deck would run each `wait until` up to the usual limit.
        let is_open = |step: &Step| matches!(step, Step::Until(..));
        if ran.as_ref().is_err_and(ScriptError::is_limit) && script.steps().iter().any(is_open) {
            return true;
        }
        accepted(ran);
        let deck = Spice::new(&BENCH).script(&script);
        assert!(deck.to_string().contains(".end"));
        true
    })
}

/// A condition that parses can be searched for.
pub fn expression(bytes: &[u8]) -> bool {
    with_text(bytes, |text| {
        accepted(Verifier::new(&BENCH).max_states(4).never(text))
            .is_some_and(|verifier| verifier.run().is_ok())
    })
}

fn show(run: &Simulation<'_>) {
    let trace = run.trace().expect("the run is traced");
    trace.write_vcd(std::io::sink()).expect("a sink takes all");
    drop(trace.chart().to_string());
}

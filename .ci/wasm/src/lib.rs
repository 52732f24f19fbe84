//! Runs each library's long jobs on `wasm32-unknown-unknown`, where reading the clock panics.

use std::error::Error;

use bulls_cows::optimal::Optimizer;
use bulls_cows::{Board, Candidates, Solver};
use fsm_check::{Checker, Pack};
use fsm_core::{Describe, Runner};
use fsm_draw::page::Recorder;
use fsm_draw::{Bars, Diagram};
use prisoners::{FirstDayLeader, Prison, Staged};
use relay_sim::bluff::{Audit, Machine};
use relay_sim::verify::Verifier;
use relay_sim::{Circuit, Script, Simulation};

type Checked = Result<(), Box<dyn Error>>;

fsm_core::automaton! {
    struct Sender;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states State { Sending, final Delivered }
    #[derive(Clone, Debug, PartialEq)]
    events Event { Lost, Acknowledged }
    table {
        Sending + Lost         => Sending;
        Sending + Acknowledged => Delivered;
    }
}

fn check() -> Checked {
    let delivered = |state: &State| *state == State::Delivered;
    let line = Checker::with_weights(Sender, [(Event::Lost, 3), (Event::Acknowledged, 1)]);
    line.no_deadlock().assert_holds();
    line.eventually(delivered).assert_fails();
    assert!(line.until(delivered).chain()?.expected_steps()?.contains(4.0));
    assert_eq!(line.until(delivered).simulate(100)?.reached(), 100);
    Ok(())
}

fn draw() -> Checked {
    assert!(Diagram::states(&Sender::GRAPH).svg()?.contains("Delivered"));
    assert!(Bars::new("Tries").bar("mean", 4.0).svg()?.contains("mean"));
    let mut sender = Runner::new(Sender, &mut ()).with_observer(Recorder::described("A line"));
    sender.step(&Event::Lost, &mut ())?;
    assert!(sender.into_observer().finish()?.html().contains("Lost"));
    Ok(())
}

fn prison() -> Checked {
    let prison = Prison::new(FirstDayLeader::new(10)?);
    assert_eq!(prison.analysis().verify().keeps_promise(), Some(true));
    let mean = prison.analysis().chain()?.exact_expected_steps()?;
    assert_eq!(mean.ok_or("no mean")?.to_string(), "30061/252");
    assert_eq!(prison.simulation().repeat(100)?.runs(), 100);
    assert!(Staged::fastest(6)?.tuner().runs(10).run().stop_reason().is_none());
    Ok(())
}

fn relays() -> Checked {
    let circuit = Circuit::parse("supply BAT plus gnd volts=24\nbutton GO\nno GO plus a\nrelay K1 a gnd")?;
    Simulation::new(&circuit).run(&Script::parse("press GO\nwait 1s\nexpect K1 on", &circuit)?)?;
    assert_eq!(Verifier::new(&circuit).never("K1")?.run()?.findings().len(), 1);
    assert!(Audit::new(&Machine::original()).max_moves(7).run()?.states() > 1);
    Ok(())
}

fn code_breaker() -> Checked {
    let secrets = Candidates::all(&Board::mastermind());
    assert_eq!(Solver::new().tree(&secrets)?.total(), 5722);
    let proven = Optimizer::new().search(&secrets)?;
    assert_eq!(proven.tree().map(|tree| tree.total()), Some(5625));
    Ok(())
}

/// Returns "ok" or the first error, as a C string. A panic traps.
#[unsafe(no_mangle)]
pub extern "C" fn run() -> *const u8 {
    let jobs = [check, draw, prison, relays, code_breaker];
    let error = jobs.iter().find_map(|job| job().err());
    let said = error.map_or("ok".to_owned(), |error| error.to_string());
    (said + "\0").leak().as_ptr()
}

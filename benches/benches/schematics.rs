//! Draws each netlist in the folder that `INTERLOCKINGS` names, and a bank of counters behind a fuse.
//!
//! A drawing's time covers reading the netlist, the layout and the SVG. A page's covers the run too.

use std::fs;
use std::hint::black_box;
use std::time::Instant;

use relay_sim::{Circuit, Script, Simulation};

/// 667 stages of a divide-by-two on one button. The fuse makes one network of them all.
const FUSED: &str = "
    format 2
    supply BAT line gnd
    fuse F line plus amps=200
    button PULSE
    no PULSE plus q0
    for i in 0..666
      use half B{i} plus gnd q{i} q{i+1}
    end
    module half plus gnd in out
      relay C in gnd
      relay M m gnd
      relay S s gnd
      co S plus out not_s
      no M plus is_m
      co C m not_s is_m
      co C s out is_m
    end";

/// The least of five times in milliseconds, and the size of the file in megabytes.
fn least(mut make: impl FnMut() -> String) -> (f64, f64) {
    let runs = (0..5).map(|_| {
        let start = Instant::now();
        let file = black_box(make());
        (start.elapsed(), file.len())
    });
    let (time, bytes) = runs.min().unwrap();
    (1e3 * time.as_secs_f64(), bytes as f64 / 1e6)
}

fn measure(name: &str, netlist: &str, script: &str) {
    let parse = || Circuit::parse(netlist).unwrap();
    let (drawing, drawing_size) = least(|| parse().schematic().unwrap().svg());
    let mut frames = 0;
    let (page, page_size) = least(|| {
        let circuit = parse();
        let mut run = Simulation::traced(&circuit);
        run.run(&Script::parse(script, &circuit).unwrap()).unwrap();
        let scene = run.trace().unwrap().replay(name).scene().unwrap();
        frames = scene.frame_count();
        scene.html()
    });
    let circuit = parse();
    let relays = circuit
        .parts()
        .filter(|&part| circuit.kind(part).is_relay());
    println!(
        "{name}: {} relays on {} sheets in {drawing:.0} ms ({drawing_size:.1} MB); \
         a page of {frames} frames in {page:.0} ms ({page_size:.1} MB)",
        relays.count(),
        circuit.schematic().unwrap().sheet_count(),
    );
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let pulses = "press PULSE\nwait 50ms\nrelease PULSE\nwait 200ms\n".repeat(32);
    measure("counters behind a fuse", FUSED, &pulses);
    let Some(folder) = benches::peer("INTERLOCKINGS") else {
        return;
    };
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension() == Some("relay".as_ref()))
        .collect();
    files.sort();
    for path in files {
        let name = path.file_stem().unwrap().to_string_lossy();
        measure(&name, &fs::read_to_string(&path).unwrap(), "wait 60s");
    }
}

//! ABC as the judge of proofs. Run these with `--ignored`.

use std::process::Command;

use itertools::Itertools;
use relay_sim::library;
use relay_sim::prove::{Prover, Verdict};

/// Requires that ABC's `pdr` gives our verdict on each claim. Gives how many hold.
fn assert_agrees(claims: &[(String, Prover<'_>)]) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let mut commands = String::new();
    for (index, (_, prover)) in claims.iter().enumerate() {
        std::fs::write(
            folder.path().join(format!("{index}.aig")),
            prover.aiger().unwrap().bytes(),
        )
        .unwrap();
        commands += &format!("read {index}.aig; pdr -T 60; ");
    }
    let mut abc = Command::new(std::env::var_os("ABC").unwrap_or("berkeley-abc".into()));
    let output = abc
        .args(["-c", &commands])
        .current_dir(&folder)
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let verdicts = report.lines().filter_map(|line| match line {
        _ if line.contains("Property proved") => Some(Verdict::Holds),
        _ if line.contains("was asserted in frame") => Some(Verdict::Fails),
        _ => None,
    });
    let verdicts = verdicts.collect_vec();
    assert_eq!(verdicts.len(), claims.len(), "{report}");
    for ((what, prover), &theirs) in claims.iter().zip(&verdicts) {
        let proof = prover.run().unwrap();
        // What only the over-approximation allows is undecided for us, and fails for ABC.
        let ours = proof
            .decision()
            .obstacle()
            .map_or(proof.verdict(), |_| Verdict::Fails);
        assert_eq!(ours, theirs, "{what}");
    }
    verdicts
        .into_iter()
        .filter(|&verdict| verdict == Verdict::Holds)
        .count()
}

#[test]
#[ignore = "needs ABC"]
fn abc_agrees_on_the_library() {
    let (mut holding, mut total) = (0, 0);
    for entry in library::all() {
        let circuit = crate::circuit(entry.netlist());
        let all = circuit
            .find_matching(if entry.name() == "junction" {
                "S#.H"
            } else {
                "*"
            })
            .unwrap();
        let parts = all
            .into_iter()
            .filter(|&part| !circuit.kind(part).is_manual());
        let mut claims = vec![(format!("{}: shorts", entry.name()), Prover::new(&circuit))];
        for (index, (a, b)) in parts
            .map(|part| circuit.name(part))
            .tuple_windows()
            .take(4)
            .enumerate()
        {
            let condition = format!("{a} & {}{b}", if index == 1 { "!" } else { "" });
            let prover = Prover::new(&circuit)
                .transients(index % 3 == 1)
                .never(&condition)
                .unwrap();
            claims.push((format!("{}: {condition}", entry.name()), prover));
        }
        holding += assert_agrees(&claims);
        total += claims.len();
    }
    assert!(
        holding > library::all().len() && total - holding > 10,
        "{holding} of {total} hold"
    );
}

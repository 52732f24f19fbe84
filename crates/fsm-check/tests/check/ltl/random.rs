//! Random formulas on random graphs, against brute force.

use std::ops::Range;

use fsm_check::Trace;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::model::{Formula, Graph, Point};
use super::oracle;

/// The trace replays, can go on or repeat fairly, and violates the formula.
pub fn assert_refutes(graph: &Graph, formula: &Formula, trace: &Trace<u8, u8>) {
    assert!(graph.starts.contains(trace.start()));
    let (mut points, mut state): (Vec<Point>, u8) = (Vec::new(), *trace.start());
    for step in trace.steps() {
        points.push((state, Some(*step.event())));
        state = graph.after(points[points.len() - 1]);
        assert_eq!(state, *step.state());
    }
    let stem = trace.stem().len();
    if !trace.cycle().is_empty() {
        assert_eq!(points[stem].0, state);
        assert!(graph.is_fair(&points[stem..]), "{trace}");
        assert!(
            !oracle::is_true_of(graph, formula, &points, stem),
            "{formula} {graph:?}\n{trace}"
        );
        return;
    }
    // However a finite trace goes on, the formula is false.
    for habit in 0..6 {
        let (mut points, mut state) = (points.clone(), state);
        while !points[stem..].iter().any(|point| point.0 == state) {
            let choices = graph.points(state);
            points.push(choices[(habit + habit / 3 * points.len()) % choices.len()]);
            state = graph.after(points[points.len() - 1]);
        }
        let start = points.iter().rposition(|point| point.0 == state).unwrap();
        assert!(
            !oracle::is_true_of(graph, formula, &points, start),
            "{formula} {graph:?}\n{trace}"
        );
    }
}

/// The fewest steps, up to 3, after which the formula is plainly false.
fn shortest_plain_violation(graph: &Graph, formula: &Formula) -> Option<usize> {
    let mut runs: Vec<(Vec<Point>, u8)> = graph
        .starts
        .iter()
        .map(|&start| (Vec::new(), start))
        .collect();
    (0..4).find(|_| {
        let found = runs
            .iter()
            .any(|(points, last)| oracle::is_plainly_false(graph, formula, points, *last));
        let longer = |(points, last): &(Vec<Point>, u8)| {
            let extend = |point| ([&points[..], &[point]].concat(), graph.after(point));
            graph
                .points(*last)
                .into_iter()
                .map(extend)
                .collect::<Vec<_>>()
        };
        runs = runs.iter().flat_map(longer).collect();
        found
    })
}

fn agree_with_brute_force(seeds: Range<u64>) {
    let (mut proofs, mut lassos, mut prefixes, mut helped) = (0, 0, 0, 0);
    for seed in seeds.clone() {
        let random = &mut Pcg64::seed_from_u64(seed);
        let (graph, formula) = (
            Graph::random(random, seed as usize % 4),
            Formula::random(random, 6),
        );
        let property = graph.property(&formula.to_string());
        let verdict = graph.checker().satisfies(&property);
        assert_eq!(
            verdict.holds(),
            oracle::holds(&graph, &formula),
            "{formula} {graph:?}\n{verdict}"
        );
        let Some(trace) = verdict.trace() else {
            verdict.assert_holds();
            let unfair = Graph {
                fairness: Vec::new(),
                ..graph.clone()
            };
            helped += u64::from(unfair.checker().satisfies(&property).fails());
            proofs += 1;
            continue;
        };
        assert_refutes(&graph, &formula, trace);
        if let Some(steps) = shortest_plain_violation(&graph, &formula) {
            assert!(
                trace.cycle().is_empty() && trace.len() <= steps,
                "{formula} {graph:?}\n{verdict}"
            );
        }
        *(if trace.cycle().is_empty() {
            &mut prefixes
        } else {
            &mut lassos
        }) += 1;

        // A search that is cut short proves nothing, and what it finds is real.
        let cut = graph.checker().max_states(2).satisfies(&property);
        assert!(!cut.holds());
        cut.trace()
            .inspect(|trace| assert_refutes(&graph, &formula, trace));
    }
    let cases = seeds.end - seeds.start;
    assert!(
        proofs.min(prefixes) > cases / 5 && lassos > cases / 20 && helped > cases / 200,
        "{proofs} {prefixes} {lassos} {helped}"
    );
}

#[test]
fn verdicts_under_random_fairness_agree_with_brute_force() {
    agree_with_brute_force(0..600);
}

#[test]
fn a_goal_is_always_reachable_just_if_no_state_is_a_trap() {
    let mut traps = 0;
    for seed in 0..300 {
        let graph = Graph::random(&mut Pcg64::seed_from_u64(seed), 0);
        let goal = |&state: &u8| graph.labels[state as usize][1];
        let is_trap = |&state: &u8| graph.checker().starts([state]).reachable(goal).fails();
        let (verdict, plain) = (
            graph.checker().always_reachable(goal),
            graph.checker().always(|state| !is_trap(state)),
        );
        assert_eq!(
            (verdict.outcome(), verdict.trace()),
            (plain.outcome(), plain.trace())
        );
        let cut = graph.checker().max_states(2).always_reachable(goal);
        assert!(
            cut.trace()
                .map_or(!cut.holds() || plain.holds(), |trace| is_trap(trace.last()))
        );
        traps += u32::from(verdict.fails());
    }
    assert!((50..250).contains(&traps));
}

mod large {
    #[test]
    #[ignore = "takes some seconds"]
    fn ten_thousand_formulas_agree_with_brute_force() {
        super::agree_with_brute_force(1000..11_000);
    }
}

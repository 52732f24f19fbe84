//! Each example's fault is caught, and its cure proved.

use fsm_system::Channel;
use prisoners::{FirstDayLeader, Lamp, Prison};

use crate::raft::Cluster;
use crate::{headline, paxos, qos2, ring, warden};

#[test]
fn qos2_delivers_exactly_once_only_in_order() {
    assert_eq!(
        qos2::exactly_once(Channel::ordered())
            .unwrap()
            .assert_holds()
            .states(),
        276
    );
    let unordered = qos2::exactly_once(Channel::unordered()).unwrap();
    assert_eq!(headline(&unordered), "fails after 4 steps");
    assert!(unordered.to_string().lines().all(|line| line.len() < 80));
    qos2::gets_done().unwrap().assert_holds();
    for retries in [0, 2] {
        let by_hand = (1.0 - 0.19f64.powi(i32::from(retries) + 1)).powi(4);
        assert!((qos2::chance(retries).unwrap() - by_hand).abs() < 1e-9);
    }
}

#[test]
fn the_wiring_of_qos2_takes_at_most_30_lines() {
    let lines = include_str!("../../examples/qos2/main.rs").lines();
    let wiring = lines.skip_while(|line| !line.starts_with("pub(crate) fn wire("));
    assert!((10..30).contains(&wiring.take_while(|line| *line != "}").count()));
}

#[test]
fn coverage_names_the_rows_that_the_system_never_fires() {
    let coverage = |retries| {
        let (wiring, client, _) = qos2::wire(Channel::ordered().capacity(2).lossy(), retries);
        wiring.build().unwrap().coverage(client)
    };
    coverage(Some(1)).assert_holds();
    assert_eq!(coverage(None).unreached_states(), ["GaveUp"]);
    assert_eq!(coverage(None).unfired_rows().len(), 1);
}

#[test]
fn raft_must_persist_its_vote() {
    let text = Cluster::new(1, 0, false)
        .unwrap()
        .is_safe()
        .assert_fails()
        .to_string();
    assert!(
        text.contains("crashes") && text.matches("tells leaders: (1, ").count() == 2,
        "{text}"
    );
    Cluster::new(1, 0, true).unwrap().is_safe().assert_holds();
}

#[test]
fn a_stubborn_paxos_proposer_breaks_linearizability() {
    for reduce in [false, true] {
        paxos::verify(2, true, reduce).unwrap().assert_fails();
    }
}

#[test]
fn the_ring_needs_different_ranks_and_is_reduced_tenfold() {
    let (system, leaders) = ring::ring(&[2, 1, 2]).unwrap();
    system
        .reduced()
        .always(|world| world[leaders].len() <= 1)
        .assert_fails();

    let (system, leaders) = ring::ring(&[5, 4, 3, 2, 1, 0]).unwrap();
    let all = system.checker().always(|world| world[leaders].len() <= 1);
    let some = system.reduced().always(|world| world[leaders].len() <= 1);
    assert!(
        10 * some.assert_holds().states() <= all.assert_holds().states(),
        "{some}, {all}"
    );
    system.reduced().no_deadlock().assert_holds();
}

#[test]
fn the_prison_as_a_system_has_the_verdicts_and_the_mean_of_the_crate_prisoners() {
    for count in 1..=4 {
        let prison = Prison::new(FirstDayLeader::new(count).unwrap());
        let proof = prison.analysis().verify();
        for lamp in [Lamp::Off, Lamp::On] {
            let checker = prison.analysis().checker().starts([prison.start(lamp)]);
            let until = checker
                .until(|state| state.verdict().is_some())
                .choose_at_random();
            let mean = until
                .precision(1e-9)
                .chain()
                .unwrap()
                .expected_steps()
                .unwrap();
            let (safe, live, days) = warden::analyse(count, lamp).unwrap();
            assert_eq!((Some(safe), Some(live)), (proof.safe(), proof.live()));
            assert!((days - mean.value()).abs() < 1e-6, "{days} and {mean}");
        }
    }
}

mod large {
    use super::Cluster;

    #[test]
    #[ignore = "takes some seconds"]
    fn raft_replicates_a_command_safely_through_two_terms() {
        let cluster = Cluster::new(2, 1, true).unwrap();
        cluster.is_safe().assert_holds();
        let checker = cluster.system.checker();
        checker
            .reachable(|world| !world[cluster.applied].is_empty())
            .assert_holds();
        // Among three nodes, the first vote from another makes a majority.
        let unfired = cluster.system.coverage(cluster.nodes).unfired_rows();
        assert_eq!(unfired, ["Candidate: vote [of this term] / count it"]);
    }
}

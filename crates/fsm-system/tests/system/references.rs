//! State counts that other tools, or hand-written worlds, give for the same protocols.

#[path = "models/election.rs"]
mod election;
#[path = "models/single_copy.rs"]
mod single_copy;

pub use single_copy::verify as single_copy;

#[test]
fn paxos_and_the_single_copy_register_have_the_states_that_stateright_finds() {
    let paxos = crate::paxos::verify(2, false, false).unwrap();
    assert_eq!(paxos.assert_holds().states(), 16_668);
    assert_eq!(single_copy(1, 2).assert_holds().states(), 93);
}

#[test]
fn symmetry_stores_about_a_sixth_of_an_election_among_three() {
    let [all, some] = [false, true].map(|s| election::verify(2, s).assert_holds().states());
    assert!(
        all <= 6 * some && 6 * some < all * 11 / 10,
        "{some} of {all}"
    );
}

mod large {
    #[test]
    #[ignore = "takes some seconds"]
    fn the_larger_models_have_the_known_states() {
        let paxos = crate::paxos::verify(3, false, false).unwrap();
        assert_eq!(paxos.assert_holds().states(), 1_194_428);
        assert_eq!(super::single_copy(1, 4).assert_holds().states(), 400_233);
        assert_eq!(
            super::election::verify(4, false).assert_holds().states(),
            591_617
        );
    }
}

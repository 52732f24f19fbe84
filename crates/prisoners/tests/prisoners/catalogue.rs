//! Protocols that are chosen at run time.

use prisoners::{AnyPrison, LampAtStart, NamedCounter, Prison, ProtocolName};

#[test]
fn a_name_reads_back_in_any_letter_case() {
    for name in ProtocolName::all() {
        assert_eq!(name.to_string().to_uppercase().parse(), Ok(name));
        assert_eq!(
            ProtocolName::SOUND.contains(&name),
            name != ProtocolName::Overcount
        );
    }
    let error = "quickest".parse::<ProtocolName>().unwrap_err().to_string();
    assert!(error.starts_with("\"quickest\" is none of first-day-leader, single-counter"));
}

#[test]
fn a_named_prison_gives_the_results_of_the_typed_one() {
    let named = AnyPrison::new(ProtocolName::SingleCounter, 4).unwrap();
    let typed = Prison::new(NamedCounter::single(4).unwrap());
    let (named, typed) = (
        named.with_lamp(LampAtStart::Unknown),
        typed.with_lamp(LampAtStart::Unknown),
    );
    assert_eq!(
        named.simulation().seed(2).repeat(100),
        typed.simulation().seed(2).repeat(100)
    );
    #[cfg(feature = "check")]
    assert_eq!(named.analysis().verify(), typed.analysis().verify());
}

#[cfg(feature = "check")]
#[test]
fn an_estimate_is_exact_where_it_can_be_and_never_of_the_finished_runs_alone() {
    use fsm_core::StopReason;
    use prisoners::Warden;

    let prison = |name| AnyPrison::new(name, 3).unwrap();
    let article = prison(ProtocolName::FirstDayLeader);
    let exact = article.simulation().estimate(100).unwrap();
    assert!(exact.standard_error.is_none() && (exact.mean - 11.5).abs() < 1e-9);
    let figures = article.analysis().figures(Some(exact.p99)).unwrap();
    assert_eq!(figures.mean_exact.as_deref(), Some("23/2"));
    assert_eq!(exact.curve[200], (exact.p99, figures.within.unwrap()));

    let in_turn = article.simulation().warden(Warden::round_robin());
    let in_turn = in_turn.estimate(9).unwrap();
    assert_eq!((in_turn.mean, in_turn.standard_error), (7.0, Some(0.0)));
    let staged = prison(ProtocolName::TwoStage).simulation().estimate(100);
    assert!(staged.unwrap().standard_error.is_some());

    let overcount = prison(ProtocolName::Overcount);
    let error = overcount.simulation().max_days(99).estimate(9).unwrap_err();
    assert_eq!(error.stop_reason(), Some(StopReason::WorkLimit));
}

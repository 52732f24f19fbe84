//! Replay tells apart all values that differ, and no others.

use std::collections::BTreeMap;

use fsm_core::journal::{Aspect, Ending, JsonJournal, replay};
use fsm_core::{Automaton, Runner, Sink};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(Option<()>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Reading { level: Option<f64> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Value {
    Large(u128, i128),
    Nested(Option<Option<u8>>),
    Floats { single: f32, double: Option<f64> },
    Map(BTreeMap<u8, Option<Wrapped>>, ()),
    Tagged(Tagged),
}

/// Emits and keeps the event that it hears, unless it is told what to put in its place.
#[derive(Default)]
struct Echo {
    output: Option<Value>,
    state: Option<Value>,
}

impl Automaton for Echo {
    type State = Option<Value>;
    type Event<'e> = Value;
    type Output = [Option<Value>; 2];
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<Self::Output>) -> Self::State {
        None
    }

    fn step(
        &self,
        state: &mut Self::State,
        event: &Value,
        out: &mut impl Sink<Self::Output>,
    ) -> Result<(), ()> {
        let or_event = |value: &Option<Value>| value.clone().or(Some(event.clone()));
        out.emit([state.clone(), or_event(&self.output)]);
        *state = or_event(&self.state);
        Ok(())
    }
}

fn values() -> Vec<Value> {
    let large = 20_000_000_000_000_000_000;
    let floats = |single, double| Value::Floats { single, double };
    let map = |value| Value::Map([(1, None), (2, value)].into(), ());
    let tagged = |level| Value::Tagged(Tagged::Reading { level });
    vec![
        Value::Large(large, -1),
        Value::Large(large + 1, -1),
        Value::Large(large, i128::MIN),
        Value::Large(large, i128::MIN + 1),
        Value::Nested(None),
        Value::Nested(Some(None)),
        Value::Nested(Some(Some(0))),
        floats(0.1, None),
        floats(f32::INFINITY, None),
        floats(f32::NEG_INFINITY, None),
        floats(f32::NAN, None),
        floats(0.1, Some(f64::NAN)),
        floats(0.1, Some(f64::INFINITY)),
        map(None),
        map(Some(Wrapped(None))),
        map(Some(Wrapped(Some(())))),
        tagged(None),
        tagged(Some(f64::INFINITY)),
    ]
}

fn journal(event: &Value) -> String {
    let mut run = Runner::new(Echo::default(), &mut ()).with_observer(JsonJournal::new(Vec::new()));
    run.step(event, &mut ()).unwrap();
    String::from_utf8(run.into_observer().finish().unwrap()).unwrap()
}

#[test]
fn any_two_values_are_told_apart_in_outputs_and_in_states() {
    for (i, recorded) in values().iter().enumerate() {
        let journal = journal(recorded);
        for (j, found) in values().into_iter().enumerate() {
            let aspect = |output, state| {
                let replayed = replay(&Echo { output, state }, journal.as_bytes()).unwrap();
                replayed.difference().map(|difference| difference.aspect())
            };
            let said = (aspect(Some(found.clone()), None), aspect(None, Some(found)));
            let differ = (Some(Aspect::Outputs), Some(Aspect::State));
            assert_eq!(said, if i == j { (None, None) } else { differ }, "{i} {j}");
        }
    }
}

#[test]
fn every_value_reads_back_as_an_event_and_as_the_start_of_a_resumed_run() {
    for value in values() {
        let snapshot = replay(&Echo::default(), journal(&value).as_bytes())
            .unwrap()
            .into_snapshot();
        assert_eq!(
            format!("{:?}", snapshot.state()),
            format!("Some({value:?})")
        );
        let mut run =
            Runner::resume(Echo::default(), snapshot).with_observer(JsonJournal::new(Vec::new()));
        run.step(&value, &mut ()).unwrap();
        let journal = run.into_observer().finish().unwrap();
        assert_eq!(
            replay(&Echo::default(), &journal[..]).unwrap().ending(),
            &Ending::Complete
        );
    }
}

#[test]
fn a_difference_between_two_nulls_says_what_each_stands_for() {
    let state = Some(Value::Nested(Some(None)));
    let journal = journal(&Value::Nested(None));
    assert_eq!(
        replay(
            &Echo {
                output: None,
                state
            },
            journal.as_bytes()
        )
        .unwrap()
        .to_string(),
        r#"step 1 (line 2) differs: the state is {"Nested":null} (null for None) in the journal, but {"Nested":null} (null for Some(None)) now"#
    );
    let error = replay(
        &Echo::default(),
        journal.replace("None", "Nothing").as_bytes(),
    )
    .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"line 1: cannot read the line: null cannot stand for "Nothing""#
    );
}

#[test]
fn outputs_that_were_only_laid_out_again_agree() {
    let journal = journal(&Value::Floats {
        single: 100.0,
        double: Some(0.1),
    });
    let other = journal.replace(
        r#"{"single":100.0,"double":0.1}"#,
        r#"{ "double": 0.10000000000000001, "single": 1e2 }"#,
    );
    assert_ne!(journal, other);
    assert_eq!(
        replay(&Echo::default(), other.as_bytes()).unwrap().ending(),
        &Ending::Complete
    );
}

#[test]
fn a_journal_that_lists_no_nulls_replays_from_the_automatons_own_start() {
    struct Pay;
    impl Automaton for Pay {
        type State = Option<Option<u8>>;
        type Event<'e> = u8;
        type Output = u8;
        type Rejection = ();

        fn initial(&self, _: &mut impl Sink<u8>) -> Self::State {
            Some(None)
        }

        fn step(&self, state: &mut Self::State, _: &u8, out: &mut impl Sink<u8>) -> Result<(), ()> {
            state.map(|_| out.emit(0)).ok_or(())
        }
    }
    let journal = r#"{"format":1,"steps":0,"state":null}
        {"step":1,"event":1,"outputs":[0],"state":null}"#;
    assert_eq!(
        replay(&Pay, journal.as_bytes()).unwrap().ending(),
        &Ending::Complete
    );
}

use fsm_check::ltl::{Error, Property};
use fsm_check::{Limit, Ltl, Outcome};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::model::{Formula, Graph};

fn validated(formula: Ltl) -> Result<(), Error> {
    let start = Property::<u8, u8, u8>::new(formula.clone());
    formula
        .atoms()
        .iter()
        .fold(start, |property, atom| property.atom(atom, |_| true))
        .validate()
}

#[test]
fn operators_bind_as_in_spot() {
    for (text, bracketed) in [
        ("GFa->b U c&d|!e", "G F a -> (((b U c) & d) | !e)"),
        ("a -> b <-> c", "a -> (b <-> c)"),
        ("a U b R c", "a U (b R c)"),
        (
            "\u{feff}[] (a && 1 &&\r\n<> \"Full\") || F 0 || F1",
            "G (a & true & F \"Full\") | F false | F1",
        ),
        ("aUb W дверь.open", "aUb W дверь.open"),
        (r#""x \"y\"" ^ "true""#, r#""x \"y\"" xor "true""#),
    ] {
        assert_eq!(Ltl::parse(text).unwrap().to_string(), bracketed);
    }
}

#[test]
fn a_formula_reads_back_from_its_text() {
    let random = &mut Pcg64::seed_from_u64(1);
    for _ in 0..300 {
        let formula = Ltl::parse(&Formula::random(random, 12).to_string()).unwrap();
        assert_eq!(formula.to_string().parse(), Ok(formula));
    }
}

#[test]
fn malformed_text_is_refused_with_its_place() {
    let operand = "expected an atom, `(`, `!`, `X`, `F` or `G`, but found";
    for (text, message) in [
        ("", format!("column 1: {operand} the end")),
        ("G (é -> )", format!("column 9: {operand} `)`")),
        (
            "F \"open",
            format!("column 3: {operand} a quote that is never closed"),
        ),
        (
            "G (a -> F b",
            "column 12: expected `)` or an operator, but found the end".to_owned(),
        ),
        (
            "a until b",
            "column 3: expected an operator such as `&`, `->` or `U`, but found `until`".to_owned(),
        ),
    ] {
        assert_eq!(Ltl::parse(text).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    let joined = |count: usize, sign: &str, part: &dyn Fn(usize) -> String| {
        (0..count).map(part).collect::<Vec<_>>().join(sign)
    };
    for (text, cause) in [
        ("(".repeat(1_000_000), "200 deep"),
        ("X".repeat(201) + "a", "200 deep"),
        (joined(65, " | ", &|i| format!("p{i}")), "64 atoms"),
        (
            joined(20_000, " & ", &|_| "a".to_owned()),
            "10,000 operators",
        ),
        (
            joined(65, " & ", &|i| format!("G {}a", "X".repeat(i))),
            "64 acceptance sets",
        ),
        (joined(30, " | ", &|i| format!("G p{i}")), "grows too fast"),
    ] {
        let message = Ltl::parse(&text)
            .and_then(validated)
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("the formula is too large") && message.contains(cause),
            "{message}"
        );
    }
    let deep = (0..100_000).fold(Ltl::var("a"), |formula, _| formula.next());
    assert_eq!(deep.to_string().len(), 200_001);
    assert!(matches!(validated(deep), Err(Error::TooLarge(_))));
}

#[test]
fn an_atom_with_no_meaning_or_two_decides_nothing() {
    let graph = Graph::random(&mut Pcg64::seed_from_u64(1), 0);
    for (property, message) in [
        (
            graph.property("true | d"),
            r#"the atom "d" has no meaning; there is one for "e", "a", "b" and "c""#,
        ),
        (
            graph.property("G Full").atom("Full", |_| true),
            r#"the atom "ull" has no meaning; write "Full" in quotes"#,
        ),
        (
            graph.property("G a").atom("a", |_| true),
            r#"the atom "a" has two meanings"#,
        ),
    ] {
        let verdict = graph.checker().satisfies(&property);
        assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Formula));
        assert!(verdict.to_string().contains(message), "{verdict}");
        assert!(
            property
                .validate()
                .unwrap_err()
                .to_string()
                .contains(message)
        );
    }
}

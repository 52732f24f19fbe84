use relay_sim::Circuit;
use relay_sim::verify::Verifier;

use super::{circuit, script};

fn switches() -> Circuit {
    circuit(
        "switch A, switch B, switch Кн2, no A plus a, no B a l, lamp L l gnd, no Кн2 plus r, resistor R r gnd ohms=1k",
    )
}

/// The switches that a shortest script throws to meet `condition`.
fn thrown(condition: &str) -> Option<String> {
    let circuit = switches();
    let report = Verifier::new(&circuit)
        .never(condition)
        .unwrap()
        .run()
        .unwrap();
    let script = script(&circuit, report.findings().first()?);
    let mut pressed: Vec<&str> = script
        .split(", ")
        .filter_map(|step| step.strip_prefix("press "))
        .collect();
    pressed.sort_unstable();
    Some(pressed.join(" "))
}

#[test]
fn not_binds_tightest_and_or_loosest() {
    assert_eq!(thrown("A & B | кн2").unwrap(), "Кн2");
    assert_eq!(thrown("кН2 || a && b").unwrap(), "Кн2");
    assert_eq!(thrown("!A & B").unwrap(), "B");
    assert_eq!(thrown("!(A & B)").unwrap(), "");
    assert_eq!(thrown("A&(!A|Кн2)").unwrap(), "A Кн2");
    assert_eq!(thrown("!!L").unwrap(), "A B");
    assert_eq!(thrown("L & !A"), None);
}

#[test]
fn brackets_may_be_as_deep_as_they_like() {
    let deep = format!("{}A{}", "(!!".repeat(200_000), ")".repeat(200_000));
    assert_eq!(thrown(&deep).unwrap(), "A");
}

#[test]
fn a_mistake_is_named_with_its_column() {
    let circuit = switches();
    for (condition, column, cause) in [
        ("", 1, "expected the name"),
        ("A &", 4, "expected the name"),
        ("A & | B", 5, "before \"|\""),
        ("A B", 3, "expected & or |"),
        ("Кн2 & (A | B", 7, "never closed"),
        ("A)", 2, "closes nothing"),
        ("()", 2, "before \")\""),
        ("A & Кн3", 5, "did you mean \"Кн2\""),
        ("R", 1, "is a resistor"),
    ] {
        let error = Verifier::new(&circuit).never(condition).unwrap_err();
        assert_eq!(error.column(), column, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn any_name_can_be_quoted() {
    let names = ["A&B", "K(1)", "X,Y", "!N", "O'K|", "\"Q\"", "Q"];
    let circuit = Circuit::parse(&names.map(|name| format!("switch {name}\n")).concat()).unwrap();
    let named = |condition| {
        let report = Verifier::new(&circuit)
            .never(condition)
            .unwrap()
            .run()
            .unwrap();
        super::parts(&circuit, &report.findings()[0]).join(" ")
    };
    assert_eq!(named("'a&b'&!\"K(1)\""), "A&B K(1)");
    assert_eq!(named("('!N' | X,Y) & 'O''K|'"), "!N O'K| X,Y");
    assert_eq!((named("\"Q\""), named("'Q'")), ("\"Q\"".into(), "Q".into()));
    let error = Verifier::new(&circuit).never("Q | K(1)").unwrap_err();
    assert_eq!(
        error.to_string(),
        "column 5: the name K(1) must stand in quotes"
    );

    let listed = |list| {
        let parts = circuit.find_list(list).ok()?;
        Some(
            parts
                .iter()
                .map(|&part| circuit.name(part))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(listed("Q,\"X,Y\", 'K(1)',A&B").unwrap(), "Q X,Y K(1) A&B");
    assert_eq!(listed("X,Y").unwrap(), "X,Y");
    assert_eq!(
        [listed("Q,X,Y"), listed("'Q'x"), listed("'Q"), listed("")],
        [None, None, None, None]
    );
}

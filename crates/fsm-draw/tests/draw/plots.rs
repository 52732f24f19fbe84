use fsm_draw::{Bars, Error, Plot, Timing};

use crate::{AWKWARD, texts};

/// One plot of each kind, with `name` as every label and `values` as the data.
fn plots(name: &str, [a, b]: [f64; 2]) -> [Result<String, Error>; 3] {
    [
        Plot::new(name)
            .x_label(name)
            .line(name, [(a, a), (b, b)])
            .histogram("", [(a, b, b)])
            .marker("", a)
            .svg(),
        Bars::new(name).x_label(name).bar(name, a).bar("", b).svg(),
        Timing::new(name, b)
            .x_label(name)
            .signal(name, [(a, true)])
            .counter("", [(b, 7)])
            .svg(),
    ]
}

#[test]
fn labels_stay_text() {
    for &label in AWKWARD {
        for svg in plots(label, [1.0, 2.0]) {
            assert_eq!(
                texts(&svg.unwrap())
                    .iter()
                    .filter(|line| *line == label)
                    .count(),
                3,
                "{label}"
            );
        }
    }
}

#[test]
fn any_finite_range_is_drawn() {
    for values in [
        [0.0, 0.0],
        [5.0, 5.0],
        [-3.0, -1.0],
        [1e-300, 2e-300],
        [1e-11, 3e-11],
        [1e15, 1e15 + 1.0],
        [-1e100, 1e100],
    ] {
        for svg in plots("name", values) {
            assert!(texts(&svg.unwrap()).len() > 4, "{values:?} has no ticks");
        }
    }
    for svg in [
        Plot::new("none").svg(),
        Bars::new("none").svg(),
        Timing::new("none", 0.0).svg(),
    ] {
        assert!(texts(&svg.unwrap()).contains(&"none".to_owned()));
    }
}

#[test]
fn near_values_get_labels_that_differ() {
    let ticks = |low: f64, high: f64| -> Vec<f64> {
        let svg = Plot::new("").line("", [(low, -1.0), (high, -1.0)]).svg();
        let labels = texts(&svg.unwrap());
        let numbers = labels.iter().filter_map(|label| label.parse().ok());
        numbers.filter(|&number| number > 0.0).collect()
    };
    assert_eq!(
        ticks(1e6, 1e6 + 4.0),
        [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0]
            .into_iter()
            .step_by(2)
            .map(|x| 1e6 + x)
            .collect::<Vec<_>>()
    );
    for (low, high) in [
        (1.0, 1.0000004),
        (1.7e12, 1.7e12 + 9e3),
        (5e-7, 5.00001e-7 + 2e-12),
    ] {
        let ticks = ticks(low, high);
        assert!(
            ticks.len() > 1 && ticks.is_sorted_by(|a, b| a < b),
            "{ticks:?}"
        );
    }
    let bars = Bars::new("").bar("", 1_000_004.0).svg().unwrap();
    assert!(texts(&bars).contains(&"1000004".to_owned()));
}

#[test]
fn a_value_that_is_no_number_is_refused_by_name() {
    for result in [f64::NAN, f64::INFINITY, 1e101]
        .into_iter()
        .flat_map(|value| plots("wait", [value, 1.0]))
    {
        assert!(matches!(result, Err(Error::BadValue { series, .. }) if series == "wait"));
    }
}

#[test]
fn bars_are_as_long_as_their_values() {
    let svg = Bars::new("").bar("a", 40.0).bar("b", 10.0).svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let bars = document
        .descendants()
        .filter(|node| node.attribute("fill") == Some("#0072B2"));
    let widths: Vec<f64> = bars
        .map(|bar| bar.attribute("width").unwrap().parse().unwrap())
        .collect();
    assert!((widths[1] / widths[0] - 4.0).abs() < 0.05, "{widths:?}");
}

#[test]
fn a_buzzer_makes_a_chart_of_bounded_size() {
    let changes = (0..200_000).map(|tick| (f64::from(tick) / 1e3, tick % 2 == 0));
    assert!(
        Timing::new("buzzer", 200.0)
            .signal("K1", changes)
            .svg()
            .unwrap()
            .len()
            < 100_000
    );
}

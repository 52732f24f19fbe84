//! Diagrams fit a page, and nothing in them lies on anything else.

use fsm_core::view::{Chart, Kind, Row, State};
use fsm_core::{Describe, automaton, support::mix};
use fsm_draw::{Diagram, Direction, Edge, Node};

use crate::geometry::Picture;

automaton! {
    pub struct Printer;
    #[derive(Clone, Debug)]
    #[allow(dead_code)]
    pub states Mode {
        Off,
        On contains {
            Boot contains { SelfTest, Warming, Calibrating },
            Ready contains { Idle, Sleep },
            Job { pages: u8 } contains {
                Receiving, Rasterizing,
                Printing contains { Feeding, Imaging, Fusing, Ejecting },
                Paused,
            },
            Fault contains { Jam, NoPaper, NoToner, DoorOpen },
        },
        Updating,
        final Bricked,
    }
    #[allow(dead_code)]
    pub events Event { Power, Ok, Fail, Timeout, Data(u8), Done, Pause, Resume, Cancel, Jammed, Empty, Open, Close, Refill, Update }
    #[allow(dead_code)]
    pub outputs Out { Heater(bool), Motor(bool), Beep, Log, Led(bool) }
    table {
        Off + Power => On;
        SelfTest + Ok => Warming;
        SelfTest + Fail / Log => Off;
        Warming + Ok => Calibrating;
        Calibrating + Ok => Ready;
        Idle + Timeout / Heater(false) => Sleep;
        Sleep + Data => Warming;
        Idle + Data(n) [n > 0] => Job { pages: n };
        Idle + Update => Updating;
        Updating + Ok => Boot;
        Updating + Fail => Bricked;
        Receiving + Done => Rasterizing;
        Receiving + Timeout / Log => Idle;
        Rasterizing + Done => Printing;
        Feeding + Done => Imaging;
        Feeding + Empty => NoPaper;
        Imaging + Done => Fusing;
        Imaging + Empty => NoToner;
        Fusing + Done => Ejecting;
        Ejecting { pages } + Done [pages > 1] => Feeding { pages: pages - 1 };
        Ejecting + Done / Beep => Idle;
        Printing + Pause => Paused;
        Paused + Resume => Printing;
        Printing + Jammed => Jam;
        Job + Cancel / Log => Ready;
        Jam | NoToner | Ready | Job + Open => DoorOpen;
        NoPaper + Refill => Idle;
        DoorOpen + Close => Calibrating;
        On + Power => Off;
        entry Warming / Heater(true);
        entry Printing / Motor(true);
        exit Printing / Motor(false);
        entry Fault / Led(true), Beep;
        exit Fault / Led(false);
    }
}

/// Reads the SVG, which must have no fault.
#[track_caller]
pub fn faultless(diagram: &Diagram) -> Picture {
    let svg = diagram.svg().unwrap();
    let picture = Picture::read(&svg);
    assert_eq!(picture.faults(), [""; 0], "{svg}");
    picture
}

/// Every row with one target outside its source has its arrow.
fn assert_rows_are_drawn(chart: &Chart, picture: &Picture) {
    let name = |state: usize| match (chart.states[state].kind, &chart.states[state].name) {
        (Kind::ShallowHistory, name) => format!("H {name}"),
        (Kind::DeepHistory, name) => format!("H* {name}"),
        (_, name) => name.to_string(),
    };
    for row in &chart.rows {
        for &from in &row.sources {
            if let [to] = row.targets[..]
                && !(chart.is_within(from, to) || chart.is_within(to, from))
            {
                assert!(picture.joins(&name(from), &name(to)), "{row}");
            }
        }
    }
}

#[test]
fn the_printer_fits_a_page_and_no_arrow_crosses_a_superstate_that_it_only_passes() {
    for direction in [Direction::Down, Direction::Right] {
        let picture = faultless(&Diagram::states(&Printer::GRAPH).direction(direction));
        assert!(
            picture.width * picture.height <= 2.2e6,
            "{} × {}",
            picture.width,
            picture.height
        );
        assert_rows_are_drawn(&Chart::from(&Printer::GRAPH), &picture);
    }
}

#[test]
fn a_long_picture_is_folded_to_the_shape_of_a_page() {
    let mut diagram = Diagram::new("");
    let mut last = None;
    for group in 0..4 {
        let outer = diagram.add_node(Node::new(format!("Stage {group}")));
        let steps = [(); 6].map(|()| diagram.add_node(Node::new("A step").inside(outer)));
        for pair in steps.windows(2) {
            diagram.add_edge(Edge::new(pair[0], pair[1]).label("next"));
        }
        if let Some(last) = last.replace(outer) {
            diagram.add_edge(Edge::new(last, outer).label("done"));
        }
    }
    // One below another, the four would be 1,900 pixels long.
    assert!(faultless(&diagram).height < 1200.0);
}

#[test]
fn states_that_no_arrow_joins_are_packed_in_rows() {
    let mut diagram = Diagram::new("");
    for number in 0..100 {
        diagram.add_node(Node::new(format!("State {number}")));
    }
    let picture = faultless(&diagram);
    assert!(picture.width.max(picture.height) < 1300.0);
}

/// Numbers below a bound, from a seed.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (mix(self.0) % bound as u64) as usize
    }
}

/// Any chart that is well formed, whether or not a table could declare it.
pub fn random_chart(seed: u64, most_states: usize) -> Chart {
    let (mut dice, mut chart) = (Dice(seed << 32), Chart::new("Random"));
    let (count, mut outer) = (1 + dice.below(most_states), Vec::new());
    for index in 0..count {
        let mut state = State::new(format!("S{index}{}", "s".repeat(dice.below(12))));
        state.parent = outer.get(dice.below(outer.len() + 1)).copied();
        state.entry = (dice.below(5) == 0).then(|| "act ".repeat(1 + dice.below(14)).into());
        state.kind = match dice.below(14) {
            0 | 1 => Kind::Parallel,
            2 => Kind::Final,
            3 if state.parent.is_some() => Kind::ShallowHistory,
            4 if state.parent.is_some() => Kind::DeepHistory,
            _ => Kind::Plain,
        };
        if state.kind == Kind::Parallel || state.kind == Kind::Plain && dice.below(3) == 0 {
            outer.push(index);
        }
        if dice.below(10) == 0 {
            state.initial = (0..=dice.below(2)).map(|_| dice.below(count)).collect();
            state.initial_action = (dice.below(2) == 0).then(|| "begin".into());
        }
        chart.add_state(state);
    }
    chart.initial = (0..dice.below(3)).map(|_| dice.below(count)).collect();
    for _ in 0..dice.below(2 * count) {
        let row = Row::new(
            [dice.below(count)],
            "word "
                .repeat(dice.below(4) * dice.below(4))
                .trim()
                .to_owned(),
        );
        let targets = [0, 1, 1, 1, 1, 1, 1, 2][dice.below(8)];
        chart.add_row(row.with_targets((0..targets).map(|_| dice.below(count))));
    }
    chart
}

fn check_random_charts(seeds: std::ops::Range<u64>, most_states: usize) {
    for seed in seeds {
        let chart = random_chart(seed, most_states);
        let direction = [Direction::Down, Direction::Down, Direction::Right][seed as usize % 3];
        let diagram = Diagram::chart(&chart).unwrap().direction(direction);
        assert_rows_are_drawn(&chart, &faultless(&diagram));
        if let Some(parent) = chart.states[chart.states.len() - 1].parent {
            faultless(&diagram.shut(&chart.states[parent].name).unwrap());
        }
    }
}

#[test]
fn random_charts_have_no_fault_open_or_shut() {
    check_random_charts(0..60, 14);
}

#[test]
fn random_boxes_and_arrows_have_no_fault_and_are_the_same_each_time() {
    for seed in 0..100 {
        let mut dice = Dice(seed << 32);
        let direction = [Direction::Down, Direction::Right][dice.below(2)];
        let (mut diagram, mut ids) = (Diagram::new("Random").direction(direction), Vec::new());
        for _ in 0..=dice.below(9) {
            let node = Node::new("s".repeat(dice.below(30)));
            let node = if dice.below(2) == 0 {
                node.start()
            } else {
                node
            };
            ids.push(
                diagram.add_node(match ids.get(dice.below(2 * ids.len() + 1)) {
                    Some(&outer) => node.inside(outer),
                    None => node,
                }),
            );
        }
        for _ in 0..dice.below(16) {
            let edge = Edge::new(ids[dice.below(ids.len())], ids[dice.below(ids.len())]);
            let edge = edge.label("word ".repeat(dice.below(12)));
            diagram.add_edge(if dice.below(2) == 0 {
                edge.highlight()
            } else {
                edge
            });
        }
        faultless(&diagram);
        assert_eq!(diagram.svg(), diagram.svg());
    }
}

mod large {
    use fsm_draw::{Diagram, Edge, Node};

    #[test]
    #[ignore = "a larger search"]
    fn a_tangle_at_the_limits_has_no_fault() {
        let (mut dice, mut diagram) = (super::Dice(0), Diagram::new(""));
        let ids = [(); 300].map(|()| diagram.add_node(Node::new("A state")));
        for from in 0..400 {
            let to = if from < 299 {
                from + 1
            } else {
                dice.below(300)
            };
            let from = if from < 299 {
                from - dice.below(from.min(3) + 1)
            } else {
                dice.below(300)
            };
            diagram.add_edge(Edge::new(ids[from], ids[to]).label("event"));
        }
        super::faultless(&diagram);
    }

    #[test]
    #[ignore = "a larger search"]
    fn many_larger_random_charts_have_no_fault() {
        super::check_random_charts(1000..1010, 40);
    }
}

//! The picture of the secrets that are left.

use fsm_core::support::plural;
use fsm_draw::page::{Colour, Figure, Shape};
use itertools::Itertools;

use crate::greedy::Turn;
use crate::rules::Candidates;

/// The most dots in the field of secrets. On a larger board a dot stands for several codes.
const MOST_DOTS: usize = 5040;

/// The board's codes in their order, as a field of dots.
pub(super) struct Field {
    /// The dots that are left at the start, and after each turn, as SVG paths.
    layers: Vec<String>,
    /// The middle of each of those dots, where they are so few that they would be missed.
    few: Vec<Vec<(f64, f64)>>,
    columns: usize,
    rows: usize,
    codes_a_dot: usize,
    noun: &'static str,
}

impl Field {
    pub const WIDTH: f64 = 288.0;
    const HEIGHT: f64 = 256.0;
    const FEW: usize = 40;

    pub fn new(start: &Candidates, turns: &[Turn]) -> Self {
        let board = start.board();
        let codes_a_dot = board.code_count().div_ceil(MOST_DOTS);
        // For each dot, the number of layers that hold it.
        let mut depths = vec![0; board.code_count().div_ceil(codes_a_dot)];
        for code in start.iter() {
            let depth = 1 + turns
                .iter()
                .take_while(|turn| board.answer(code, turn.clue().guess()) == turn.clue().reply())
                .count();
            if let Some(index) = board.index_of(code) {
                depths[index / codes_a_dot] = depth.max(depths[index / codes_a_dot]);
            }
        }
        let columns = (depths.len() as f64).sqrt().ceil() as usize;
        let columns = (columns..=columns * 5 / 4)
            .find(|&columns| depths.len().is_multiple_of(columns))
            .unwrap_or(columns);
        let mut field = Self {
            layers: Vec::new(),
            few: Vec::new(),
            columns,
            rows: depths.len().div_ceil(columns),
            codes_a_dot,
            noun: if board.has_words() { "word" } else { "code" },
        };
        let (width, height) = field.dot();
        for layer in 0..=turns.len() {
            let (mut path, mut dots) = (String::from("M0 0"), Vec::new());
            for (row, depths) in depths.chunks(columns).enumerate() {
                let (mut column, y) = (0, height * (row as f64 + 0.5));
                for run in depths.chunk_by(|a, b| (*a > layer) == (*b > layer)) {
                    let (from, to) = (column, column + run.len());
                    if run[0] > layer {
                        path += &format!(
                            "M{:.1} {y:.1}H{:.1}",
                            width * from as f64,
                            width * to as f64
                        );
                        dots.extend((from..to).map(|column| (width * (column as f64 + 0.5), y)));
                    }
                    column = to;
                }
            }
            field.layers.push(path);
            field.few.push(if dots.len() <= Self::FEW && width < 12.0 {
                dots
            } else {
                Vec::new()
            });
        }
        field
    }

    fn dot(&self) -> (f64, f64) {
        (
            Self::WIDTH / self.columns as f64,
            Self::HEIGHT / self.rows as f64,
        )
    }

    pub fn key(&self) -> String {
        match self.codes_a_dot {
            1 => format!("a dot for each {}, in order", self.noun),
            many => format!("a dot for every {}, in order", plural(many, self.noun)),
        }
    }

    pub fn draw(&self, figure: &mut Figure, answered: usize) {
        let (width, height) = self.dot();
        figure.add_shape(Shape::rect(0.0, 4.0, Self::WIDTH, Self::HEIGHT).fill(Colour::Faint));
        for (layer, path) in self.layers.iter().enumerate() {
            let dots = Shape::path(0.0, 4.0, path).stroke(Colour::Blue, height);
            figure.add_shape(dots.opacity(f64::from(layer >= answered)));
        }
        let down =
            (0..=self.columns).map(|at| format!("M{:.1} 0v{}", width * at as f64, Self::HEIGHT));
        let across =
            (0..=self.rows).map(|at| format!("M0 {:.1}h{}", height * at as f64, Self::WIDTH));
        figure.add_shape(
            Shape::path(0.0, 4.0, down.chain(across).collect::<String>())
                .stroke(Colour::Paper, 0.8),
        );
        for (layer, dots) in self.few.iter().enumerate() {
            let rings = dots
                .iter()
                .map(|(x, y)| format!("M{x:.1} {:.1}a6 6 0 1 0 .01 0z", y - 6.0));
            let rings = Shape::path(0.0, 4.0, format!("M0 0{}", rings.format("")));
            figure.add_shape(
                rings
                    .stroke(Colour::Blue, 1.5)
                    .opacity(f64::from(layer == answered)),
            );
        }
    }
}

//! A game as a scene of a replay page.

use std::time::Duration;

use fsm_core::support::plural;
use fsm_draw::page::{Align, Colour, Figure, Frame, Scene, Shape};
use itertools::Itertools;

use crate::greedy::Turn;
use crate::kernel::sort_by_number;
use crate::rules::{self, Board, Candidates, Replies, Reply};

const INTRO: &str = "A guess splits the possible secrets by the reply that each would give, and \
    the reply rules out all parts but one.";
/// The most replies that get a bar, unless they are by counts.
const MOST_BARS: usize = 16;
const WIDTH: f64 = 360.0;
/// The most dots in the field of secrets. On a larger board a dot stands for several codes.
const MOST_DOTS: usize = 5040;

impl Candidates {
    /// A game that starts here, for a replay page: the guesses, how each splits the secrets, and
    /// the bits that are left. A turn takes two frames, its guess and its reply.
    ///
    /// ```
    /// use bulls_cows::game::Assistant;
    /// use bulls_cows::{Board, Candidates};
    ///
    /// let board = Board::bulls();
    /// let all = Candidates::all(&board);
    /// let turns = Assistant::new(&all).solve(board.parse_code("7352")?)?;
    /// assert!(all.scene("A game", &turns)?.html().contains("The secret is 7352"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the turns are of a game that started elsewhere, or a figure passes its 2,000 shapes,
    /// which takes over 40 turns.
    pub fn scene(
        &self,
        title: impl Into<String>,
        turns: &[Turn],
    ) -> Result<Scene, fsm_draw::Error> {
        let (mut left, mut bits) = (self.clone(), vec![self.bits()]);
        for (number, turn) in (1..).zip(turns) {
            let sizes = (turn.choice().partition().total(), turn.learnt().after());
            left = (left.with(turn.clue()).ok())
                .filter(|next| (left.len(), next.len()) == sizes)
                .ok_or_else(|| {
                    fsm_draw::Error::foreign_run(format!("turn {number} is of another game"))
                })?;
            bits.push(left.bits());
        }
        let game = Game {
            start: self,
            turns,
            bits,
            field: Field::new(self, turns),
        };
        let key = match self.board().reply_kind() {
            Replies::Counts => {
                "A bull is a right symbol in the right place, and a cow is one in the wrong place. "
            }
            Replies::Places => {
                "Green (g) is a right letter in the right place, yellow (y) is one in the wrong \
                 place, and black (b) is one that the secret has no more of. "
            }
            Replies::Custom => "",
        };
        let mut scene = Scene::new(title).intro(format!("{key}{INTRO}"));
        let caption = format!(
            "{} possible: {:.2} bits to learn.",
            secrets(self.len()),
            self.bits()
        );
        scene.add_frame(game.frame("Start", caption, 0, 0))?;
        for (index, turn) in turns.iter().enumerate() {
            let (number, guess) = (index + 1, self.board().spell(turn.clue().guess()));
            let (partition, learnt) = (turn.choice().partition(), turn.learnt());
            let caption = match partition.part_count() {
                1 => format!("{guess} can get only one reply."),
                replies => format!(
                    "{guess} can get {replies} replies, and is expected to tell {:.2} bits.",
                    partition.bits()
                ),
            };
            scene.add_frame(game.frame(&format!("Guess {number}"), caption, number, index))?;
            let (label, reply) = (format!("Reply {number}"), in_words(turn.clue().reply()));
            scene.add_frame(if turn.clue().is_win() {
                let caption = format!("{reply}. The secret is {guess}.");
                game.frame(&label, caption, number, number)
                    .colour(Colour::Green)
            } else {
                let (bits, left) = (learnt.bits(), secrets(learnt.after()));
                let caption = format!("{reply}. That tells {bits:.2} bits, and {left} left.");
                game.frame(&label, caption, number, number)
            })?;
        }
        Ok(scene)
    }
}

fn secrets(count: usize) -> String {
    match count {
        1 => "1 secret is".into(),
        _ => format!("{count} secrets are"),
    }
}

fn in_words(reply: Reply) -> String {
    if reply.kind() != Replies::Counts {
        return reply.to_string();
    }
    format!(
        "{}, {}",
        plural(reply.bulls(), "bull"),
        plural(reply.cows(), "cow")
    )
}

fn symbols(board: &Board, turn: &Turn) -> impl Iterator<Item = String> {
    let symbols = board.symbols_of(turn.clue().guess()).into_iter().flatten();
    symbols.filter_map(|symbol| board.symbol(symbol))
}

struct Game<'a> {
    start: &'a Candidates,
    turns: &'a [Turn],
    /// What is unknown at the start, and after each turn.
    bits: Vec<f64>,
    field: Field,
}

impl Game<'_> {
    /// The game after `asked` guesses and `answered` replies.
    fn frame(&self, label: &str, caption: String, asked: usize, answered: usize) -> Frame {
        let left =
            (self.turns[..answered].last()).map_or(self.start.len(), |turn| turn.learnt().after());
        let bits = self.bits[answered];
        Frame::new(label, caption)
            .hold(Duration::from_millis(1600))
            .value("Possible secrets", left.to_string())
            .value("Bits learnt", format!("{:.2}", self.bits[0] - bits))
            .value("Bits left", format!("{bits:.2}"))
            .figure(self.guesses(asked, answered))
            .figure(self.secrets(answered, left))
            .figure(self.replies(asked, asked == answered))
    }

    fn guesses(&self, asked: usize, answered: usize) -> Figure {
        let board = self.start.board();
        let pitch = (290.0 / self.turns.len() as f64).clamp(40.0, 58.0);
        let mut figure = Figure::new("The guesses", WIDTH, pitch * self.turns.len() as f64);
        let step = (216.0 / board.length() as f64).min(pitch - 3.0);
        let beside = 14.0 + step * board.length() as f64;
        let mut told = Vec::new();
        for (index, turn) in self.turns.iter().enumerate() {
            let (y, clue) = (pitch * (index as f64 + 0.5), turn.clue());
            let (is_asked, is_answered) = (index < asked, index < answered);
            let (face, ink) = match (is_answered && clue.is_win(), index + 1 == asked) {
                (true, _) => (Colour::Green, Colour::Paper),
                (false, true) => (Colour::Accent, Colour::Paper),
                (false, false) => (Colour::Faint, Colour::Ink),
            };
            let guess = board.spell(clue.guess());
            let mut colours = clue.reply().colours().filter(|_| is_answered);
            for (place, symbol) in symbols(board, turn).enumerate() {
                let (face, ink) = match colours.as_mut().and_then(Iterator::next) {
                    Some(rules::Colour::Green) => (Colour::Green, Colour::Paper),
                    Some(rules::Colour::Yellow) => (Colour::Yellow, Colour::Paper),
                    Some(rules::Colour::Black) => (Colour::Muted, Colour::Paper),
                    None => (face, ink),
                };
                let x = 2.0 + step * place as f64;
                let tile = Shape::rect(x, y - pitch / 2.0 + 4.0, 0.9 * step, pitch - 8.0);
                let symbol = Shape::text(x + 0.45 * step, y + 0.2 * step, 0.56 * step, symbol);
                figure.extend([
                    tile.rounded(step / 6.0).fill(face),
                    symbol
                        .fill(ink)
                        .bold()
                        .align(Align::Middle)
                        .opacity(f64::from(is_asked)),
                ]);
            }
            let (reply, shown) = (in_words(clue.reply()), f64::from(is_answered));
            let gain = format!("−{:.2} bits", turn.learnt().bits());
            figure.extend([
                Shape::text(beside, y - 2.0, 14.0, &reply).opacity(shown),
                Shape::text(beside, y + 14.0, 13.0, gain)
                    .fill(Colour::Blue)
                    .bold()
                    .opacity(shown * f64::from(turn.learnt().bits() > 0.0)),
            ]);
            if is_answered {
                told.push(format!("{guess}: {reply}."));
            }
        }
        figure.description(told.join(" "))
    }

    fn secrets(&self, answered: usize, left: usize) -> Figure {
        let (full, bits) = (
            self.bits.iter().fold(1.0, |most, bits| bits.max(most)),
            self.bits[answered],
        );
        let mut figure = Figure::new("The secrets that are left", WIDTH, 290.0)
            .description(format!("{} left: {bits:.2} bits.", secrets(left)));
        self.field.draw(&mut figure, answered);
        let (top, height, x) = (4.0, 256.0, 300.0);
        let level = height * bits / full;
        let marks =
            (1..=full as u32).map(|bit| format!("M0 {:.1}h56", -height * f64::from(bit) / full));
        let label = |x, text| Shape::text(x, 282.0, 13.0, text).align(Align::Middle);
        figure.extend([
            Shape::rect(x, top, 56.0, height).fill(Colour::Faint),
            Shape::rect(x, top + height - level, 56.0, level).fill(Colour::Blue),
            Shape::path(x, top + height, marks.collect::<String>()).stroke(Colour::Paper, 2.0),
            label(x + 26.0, format!("{bits:.1} bits"))
                .fill(Colour::Blue)
                .bold(),
            label(Field::WIDTH / 2.0, self.field.key()).fill(Colour::Muted),
        ]);
        figure
    }

    /// How the latest guess splits the secrets.
    fn replies(&self, asked: usize, is_answered: bool) -> Figure {
        let turn = self.turns[..asked].last();
        let (replies, rows) = self.bars(turn);
        let pitch = (290.0 / rows as f64).clamp(16.0, 30.0);
        let title = turn.map_or("The replies".into(), |turn| {
            format!(
                "The secrets by their reply to {}",
                self.start.board().spell(turn.clue().guess())
            )
        });
        let mut figure = Figure::new(title, WIDTH, pitch * rows as f64);
        let size = |reply| turn.map_or(0, |turn| turn.choice().partition().size(reply));
        let largest = replies.iter().map(|&reply| size(reply)).fold(1, usize::max);
        let mut told = Vec::new();
        for (index, &reply) in replies.iter().enumerate() {
            let (y, size) = (pitch * (index as f64 + 0.5), size(reply));
            let is_given = is_answered && turn.is_some_and(|turn| turn.clue().reply() == reply);
            let (bar, ink) = match (is_given, is_answered) {
                (true, _) => (Colour::Accent, Colour::Accent),
                (false, true) => (Colour::Line, Colour::Muted),
                (false, false) => (
                    Colour::Blue,
                    if size > 0 { Colour::Ink } else { Colour::Muted },
                ),
            };
            let length = (190.0 * size as f64 / largest as f64).max(f64::from(size > 0));
            let count = Shape::text(116.0 + length, y + 4.0, 12.0, size.to_string());
            figure.extend([
                Shape::text(102.0, y + 4.0, 12.0, in_words(reply))
                    .fill(ink)
                    .align(Align::End),
                Shape::rect(110.0, y - 0.34 * pitch, length, 0.68 * pitch)
                    .rounded(2.0)
                    .fill(bar),
                count.fill(ink).opacity(f64::from(size > 0)),
            ]);
            if size > 0 {
                told.push(format!("{}: {size}.", in_words(reply)));
            }
        }
        let parts = turn.map_or(0, |turn| turn.choice().partition().part_count());
        if let more @ 1.. = parts.saturating_sub(replies.len()) {
            let (y, text) = (pitch * (rows as f64 - 0.5), format!("and {more} more"));
            figure.add_shape(Shape::text(110.0, y + 4.0, 12.0, &text).fill(Colour::Muted));
            told.push(text);
        }
        figure.description(told.join(" "))
    }

    /// The replies that get a bar, and the rows that the figure has in every frame. Where a board has
    /// too many replies, they are the largest parts and the one that the secret is in.
    fn bars(&self, turn: Option<&Turn>) -> (Vec<Reply>, usize) {
        let board = self.start.board();
        if board.reply_kind() == Replies::Counts {
            return (board.replies().collect(), board.replies().count());
        }
        let Some(turn) = turn else {
            return (Vec::new(), MOST_BARS + 1);
        };
        let mut parts = Vec::from_iter(turn.choice().partition().parts());
        sort_by_number(&mut parts, |part| u64::MAX - part.1 as u64);
        let mut replies = Vec::from_iter(parts.iter().take(MOST_BARS).map(|part| part.0));
        if !replies.contains(&turn.clue().reply()) {
            replies[MOST_BARS - 1] = turn.clue().reply();
        }
        (replies, MOST_BARS + 1)
    }
}

/// The board's codes in their order, as a field of dots.
struct Field {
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
    const WIDTH: f64 = 288.0;
    const HEIGHT: f64 = 256.0;
    const FEW: usize = 40;

    fn new(start: &Candidates, turns: &[Turn]) -> Self {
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

    fn key(&self) -> String {
        match self.codes_a_dot {
            1 => format!("a dot for each {}, in order", self.noun),
            many => format!("a dot for every {}, in order", plural(many, self.noun)),
        }
    }

    fn draw(&self, figure: &mut Figure, answered: usize) {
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

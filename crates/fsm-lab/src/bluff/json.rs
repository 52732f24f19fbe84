//! The reports of `fsm-lab bluff` under `--json`. Programs rely on these keys.

use std::time::Duration;

use relay_sim::bluff::{self, Answer, AuditReport, Fraction, HandTiming, Machine, Solution};
use serde::Serialize;

#[derive(Serialize)]
pub struct Score {
    rounds: u64,
    machine: u64,
    human: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

pub fn score(rounds: u64, score: bluff::Score, seed: Option<u64>) -> Score {
    Score {
        rounds,
        machine: score.machine(),
        human: score.human(),
        seed,
    }
}

#[derive(Serialize)]
pub struct Game {
    matrix: [[String; 2]; 2],
    value: String,
    lie: String,
    believe: String,
    wired: Wired,
}

#[derive(Serialize)]
struct Wired {
    lie: String,
    against_believe: String,
    against_doubt: String,
}

pub fn game(solution: &Solution) -> Game {
    Game {
        matrix: solution
            .matrix()
            .map(|row| row.map(|gain| gain.to_string())),
        value: solution.value().to_string(),
        lie: solution.lie().to_string(),
        believe: solution.believe().to_string(),
        wired: Wired {
            lie: solution.wired_lie().to_string(),
            against_believe: solution.wired_gain(Answer::Believe).to_string(),
            against_doubt: solution.wired_gain(Answer::Doubt).to_string(),
        },
    }
}

#[derive(Serialize)]
pub struct Tour {
    #[serde(flatten)]
    pub score: Score,
    #[serde(flatten)]
    pub game: Game,
}

#[derive(Serialize)]
pub struct Audit {
    ok: bool,
    exploits: Vec<Exploit>,
    value: String,
    complete: bool,
    limit: Option<String>,
    states: usize,
    max_moves: usize,
    reaction: f64,
    pauses: Vec<f64>,
}

#[derive(Serialize)]
struct Exploit {
    description: String,
    gain: String,
    script: String,
}

pub fn audit(machine: &Machine, report: &AuditReport, max_moves: usize) -> Audit {
    let exploit = |exploit: &bluff::Exploit| Exploit {
        description: exploit.description().into(),
        gain: exploit.gain().to_string(),
        script: exploit.script().to_text(machine.circuit()),
    };
    Audit {
        ok: report.is_ok(),
        exploits: report.exploits().iter().map(exploit).collect(),
        value: report.value().to_string(),
        complete: report.is_complete(),
        limit: report.stop_reason().map(|reason| reason.to_string()),
        states: report.states(),
        max_moves,
        reaction: bluff::Audit::REACTION.as_secs_f64(),
        pauses: bluff::Audit::PAUSES
            .iter()
            .map(Duration::as_secs_f64)
            .collect(),
    }
}

#[derive(Serialize)]
pub struct Timing {
    value: String,
    hands: Vec<Hand>,
}

#[derive(Serialize)]
struct Hand {
    accuracy: f64,
    aim: f64,
    gain: f64,
    red: (f64, f64),
    foil: (f64, f64),
}

pub fn timing(value: Fraction, hands: &[HandTiming]) -> Timing {
    let hand = |hand: &HandTiming| Hand {
        accuracy: hand.accuracy().as_secs_f64(),
        aim: hand.aim().as_secs_f64(),
        gain: hand.gain(),
        red: hand.red_chance(),
        foil: hand.foil_chance(),
    };
    Timing {
        value: value.to_string(),
        hands: hands.iter().map(hand).collect(),
    }
}

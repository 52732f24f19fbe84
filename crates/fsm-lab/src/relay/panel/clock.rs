//! Ties the circuit's time to the wall clock.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use relay_sim::{Recorder, RunError, Step};

pub const FRAME: Duration = Duration::from_millis(30);
const SPEEDS: [f64; 19] = [
    0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0,
    200.0, 500.0, 1000.0,
];
/// How long the search for the next change may hold up the keys.
const LONGEST_STEP: Duration = Duration::from_millis(500);

pub fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.trim().parse().ok();
    speed
        .filter(|speed| *speed == 0.0 || (SPEEDS[0]..=SPEEDS[SPEEDS.len() - 1]).contains(speed))
        .ok_or("write a factor from 0.001 to 1000, or 0")
}

pub struct Clock {
    speed: f64,
    pub is_paused: bool,
    /// The circuit could not keep up in the last frame.
    lags: bool,
    read_at: Instant,
    /// The circuit's time that has been earned, and is too little for a tick.
    owed: Duration,
}

impl Clock {
    pub fn new(speed: f64) -> Self {
        Self {
            speed: if speed == 0.0 { 1.0 } else { speed },
            is_paused: speed == 0.0,
            lags: false,
            read_at: Instant::now(),
            owed: Duration::ZERO,
        }
    }

    pub fn faster(&mut self) {
        let next = SPEEDS.into_iter().find(|&speed| speed > self.speed);
        self.speed = next.unwrap_or(self.speed);
    }

    pub fn slower(&mut self) {
        let next = SPEEDS.into_iter().rfind(|&speed| speed < self.speed);
        self.speed = next.unwrap_or(self.speed);
    }

    pub fn real_time(&mut self) {
        *self = Self::new(1.0);
    }

    pub fn lags(&self) -> bool {
        self.lags
    }

    /// Forgets the real time since the last frame.
    pub fn skip(&mut self) {
        self.read_at = Instant::now();
    }

    /// The clock moves in whole ticks, so that a recording has round times.
    fn tick(&self) -> Duration {
        Duration::from_micros(if self.speed < 0.1 { 1 } else { 1000 })
    }

    /// A time in seconds, with the digits that it needs at this speed.
    pub fn show(&self, time: Duration) -> String {
        let is_round = self.tick().as_micros() > 1 && time.subsec_nanos().is_multiple_of(1_000_000);
        format!("{:.*} s", if is_round { 3 } else { 6 }, time.as_secs_f64())
    }

    /// Lets the circuit catch up with the wall clock, as far as it gets in a frame.
    pub fn advance(&mut self, recorder: &mut Recorder<'_>) -> Result<(), RunError> {
        let start = Instant::now();
        let elapsed = start - std::mem::replace(&mut self.read_at, start);
        self.lags = false;
        if self.is_paused || recorder.stop().is_some() {
            return Ok(());
        }
        let now = recorder.simulation().now();
        let ideal = now + self.owed + elapsed.mul_f64(self.speed);
        let excess = Duration::from_nanos((ideal.as_nanos() % self.tick().as_nanos()) as u64);
        let goal = now.max(ideal - excess);
        self.owed = ideal - goal;
        let is_late = |run: &relay_sim::Simulation<'_>| run.now() > now && start.elapsed() > FRAME;
        self.lags = recorder.wait_until(is_late, goal - now)?;
        if !self.lags {
            recorder.take(Step::Wait(goal - recorder.simulation().now()))?;
        }
        Ok(())
    }

    /// Pauses, and goes to the next change. Says whether there was one to go to.
    pub fn step(&mut self, recorder: &mut Recorder<'_>) -> Result<bool, RunError> {
        self.is_paused = true;
        let (start, count) = (Instant::now(), recorder.change_count());
        while recorder.change_count() == count && start.elapsed() < LONGEST_STEP {
            let now = recorder.simulation().now();
            if !recorder.wait_until(|run| run.now() > now, Duration::MAX)? {
                break;
            }
        }
        Ok(recorder.change_count() != count)
    }
}

impl Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "×{}", self.speed)?;
        f.write_str(match self {
            Self {
                is_paused: true, ..
            } => " paused",
            Self { lags: true, .. } => " lagging",
            _ => "",
        })
    }
}

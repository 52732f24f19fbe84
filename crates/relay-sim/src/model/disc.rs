//! The disc of a motor.

/// For those who take a motor to be on while it turns.
pub(crate) const NO_SECTORS_HINT: &str = "to see whether it turns, put a lamp across it";

/// The sectors under a motor's brush.
///
/// A place on the disc is a *phase*: the nanoseconds of turning since angle 0. Whole numbers keep
/// a disc from drifting, however often it starts and stops.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Disc {
    pub rpm: f64,
    /// Where the brush starts, in degrees from 0 up to 360.
    pub angle: f64,
    /// In degrees, sorted and merged. One that passes 360 is cut in two.
    pub sectors: Vec<(f64, f64)>,
    /// The nanoseconds of one turn.
    pub period: u64,
    /// The phases at which the brush enters or leaves a sector, each in `1..=period`.
    edges: Vec<u64>,
    on_at_zero: bool,
}

impl Disc {
    pub fn new(rpm: f64, angle: f64, given: &[(f64, f64)]) -> Self {
        let mut sectors: Vec<(f64, f64)> = given
            .iter()
            .flat_map(|&(start, end)| {
                if start < end {
                    [(start, end), (0.0, 0.0)]
                } else {
                    [(start, 360.0), (0.0, end)]
                }
            })
            .filter(|(start, end)| start < end)
            .collect();
        sectors.sort_by(|a, b| a.0.total_cmp(&b.0));
        sectors.dedup_by(|next, last| {
            let touches = next.0 <= last.1;
            if touches {
                last.1 = last.1.max(next.1);
            }
            touches
        });
        let mut disc = Self {
            rpm,
            angle: angle.rem_euclid(360.0),
            sectors,
            period: (60e9 / rpm).round() as u64,
            edges: Vec::new(),
            on_at_zero: false,
        };
        let mut edges = Vec::new();
        for &(start, end) in &disc.sectors {
            let (start, end) = (disc.phase(start), disc.phase(end));
            disc.on_at_zero |= start == 0 && end > 0;
            edges.extend([start, end].map(|edge| if edge == 0 { disc.period } else { edge }));
        }
        edges.sort_unstable();
        // Two edges at one phase cancel.
        disc.edges = edges
            .chunk_by(u64::eq)
            .filter(|same| same.len() % 2 == 1)
            .map(|same| same[0])
            .collect();
        disc
    }

    fn phase(&self, degrees: f64) -> u64 {
        ((degrees / 360.0 * self.period as f64).round() as u64).min(self.period)
    }

    pub fn degrees(&self, phase: u64) -> f64 {
        phase as f64 * 360.0 / self.period as f64
    }

    pub fn start_phase(&self) -> u64 {
        self.phase(self.angle) % self.period
    }

    pub fn starts_on(&self) -> bool {
        self.on_at_zero ^ (self.edges_passed(self.start_phase()) % 2 == 1)
    }

    fn edges_passed(&self, phase: u64) -> usize {
        self.edges.partition_point(|&edge| edge <= phase)
    }

    /// Whether turning for `nanos` brings edges under the brush just as before.
    pub fn repeats_after(&self, nanos: u64) -> bool {
        self.edges.iter().all(|edge| {
            self.edges
                .binary_search(&((edge - 1 + nanos) % self.period + 1))
                .is_ok()
        })
    }

    /// How long the disc turns from `phase` until its contacts move, if they ever do.
    pub fn until_edge(&self, phase: u64) -> Option<u64> {
        let next = self.edges.get(self.edges_passed(phase)).copied();
        Some(next.unwrap_or(self.edges.first()? + self.period) - phase)
    }
}

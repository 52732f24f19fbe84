//! The tour's stop at the prison.

use prisoners::{AnyPrison, ProtocolName};
use serde::Serialize;

use crate::failure::Failure;
use crate::section::Section;
use crate::terminal::{BAD, GOOD};

/// The article's prison, and the length of the run that it prints.
pub const PRISONERS: usize = 10;
const ARTICLE_DAYS: u64 = 93;

#[derive(Serialize)]
struct Report {
    n: usize,
    days: u64,
    outcome: String,
    leader: Option<usize>,
    safe: Option<bool>,
    live: Option<bool>,
    states: usize,
    shortest_release_days: Option<u64>,
    mean: f64,
    mean_exact: Option<String>,
    within_93: f64,
}

pub fn tour(seed: u64) -> Result<Section, Failure> {
    let prison = AnyPrison::new(ProtocolName::FirstDayLeader, PRISONERS)?;
    let run = prison.simulation().seed(seed).run()?;
    let proof = prison.analysis().verify();
    let figures = prison
        .analysis()
        .figures(Some(ARTICLE_DAYS))
        .map_err(Failure::limit)?;
    let [mean, within] = [figures.mean, figures.within].map(|figure| figure.unwrap_or(f64::NAN));
    let exact = figures.mean_exact;

    let outcome = run
        .verdict()
        .map_or("unfinished".into(), |verdict| verdict.to_string());
    let leader = run.leader().map(|leader| leader.number());
    let proved = match proof.keeps_promise() {
        Some(true) => format!("{GOOD}Proved{GOOD:#}"),
        _ => format!("{BAD}Not proved{BAD:#}"),
    };
    let text = format!(
        "  {PRISONERS} prisoners, one lamp. Prisoner {} counted, and all were {outcome} on day {}.\n  \
         {proved} over {} states: nobody is executed, and every fair warden frees them.\n  \
         The shortest release takes {} days, and the mean is {} = {mean:.2} days.\n  \
         The article's run took {ARTICLE_DAYS} days; {:.1} % of runs are as quick.\n",
        leader.unwrap_or_default(),
        run.days(),
        proof.states(),
        proof.shortest_release().unwrap_or_default(),
        exact.as_deref().unwrap_or_default(),
        100.0 * within,
    );
    let report = Report {
        n: PRISONERS,
        days: run.days(),
        outcome,
        leader,
        safe: proof.safe(),
        live: proof.live(),
        states: proof.states(),
        shortest_release_days: proof.shortest_release(),
        mean,
        mean_exact: exact,
        within_93: within,
    };
    Ok(Section {
        title: "The prisoners and the light bulb",
        json: serde_json::json!(report),
        text,
    })
}

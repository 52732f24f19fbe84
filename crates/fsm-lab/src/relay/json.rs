//! The reports of `fsm-lab relay` under `--json`. Programs rely on these keys.

use std::time::Duration;

use relay_sim::verify::{self, Report};
use relay_sim::{Change, Circuit, Diagnostic, PartId, Simulation, Value};
use serde::{Serialize, Serializer};

/// One division gives the nearest number, which prints without stray digits.
pub fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}

pub fn value(value: Value) -> serde_json::Value {
    match value {
        Value::Count(count) => count.into(),
        _ => (value == Value::On).into(),
    }
}

/// Where a run stands.
#[derive(Serialize)]
pub struct End {
    time: f64,
    r#final: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    positions: serde_json::Map<String, serde_json::Value>,
}

pub fn end(run: &Simulation<'_>) -> End {
    let circuit = run.circuit();
    let with_values = (circuit.parts()).filter(|&part| circuit.kind(part).has_value());
    let last = |part| (circuit.name(part).into(), value(run.value(part)));
    let position = |part| {
        let name = circuit.short_name(run.position(part)?);
        Some((circuit.name(part).into(), name.into()))
    };
    End {
        time: seconds(run.now()),
        r#final: with_values.map(last).collect(),
        positions: circuit.parts().filter_map(position).collect(),
    }
}

#[derive(Serialize)]
pub struct Panel {
    pub ok: bool,
    #[serde(flatten)]
    pub end: End,
    pub script: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Run<'a> {
    pub ok: bool,
    #[serde(flatten)]
    pub end: End,
    pub unmet: Vec<Unmet<'a>>,
    pub warnings: Vec<Warning<'a>>,
    pub why: Vec<Why<'a>>,
    pub warnings_omitted: usize,
    pub events_omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short: Option<Vec<Link>>,
    pub events: Events<'a>,
}

/// Written one by one, as there may be millions.
pub struct Events<'a>(pub &'a Circuit, pub &'a [Change]);

impl Serialize for Events<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Event<'a> {
            time: f64,
            part: &'a str,
            value: serde_json::Value,
        }
        serializer.collect_seq(self.1.iter().map(|change| Event {
            time: seconds(change.time()),
            part: self.0.name(change.part()),
            value: value(change.value()),
        }))
    }
}

#[derive(Serialize)]
pub struct Unmet<'a> {
    line: usize,
    time: f64,
    part: &'a str,
    expected: serde_json::Value,
    found: serde_json::Value,
}

pub fn unmet<'a>(circuit: &'a Circuit, unmet: &relay_sim::Unmet) -> Unmet<'a> {
    Unmet {
        line: unmet.line(),
        time: seconds(unmet.time()),
        part: circuit.name(unmet.part()),
        expected: value(unmet.expected()),
        found: value(unmet.found()),
    }
}

#[derive(Serialize)]
pub struct Warning<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    line: usize,
    message: &'a str,
    hint: &'a str,
}

pub fn warning(warning: &Diagnostic) -> Warning<'_> {
    Warning {
        file: warning.file().map(|file| file.display().to_string()),
        line: warning.line(),
        message: warning.message(),
        hint: warning.hint(),
    }
}

#[derive(Serialize)]
pub struct Why<'a> {
    part: &'a str,
    #[serde(flatten)]
    coil: Coil,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    second_coil: Option<Coil>,
}

#[derive(Serialize)]
struct Coil {
    volts: f64,
    path: Option<Vec<Link>>,
    open: Vec<Link>,
}

pub fn why<'a>(run: &Simulation<'a>, part: PartId) -> Why<'a> {
    let why = run.why(part);
    let coil = |why: &relay_sim::Why| Coil {
        volts: why.volts(),
        path: why.path().map(|path| links(path.links())),
        open: links(why.open_contacts()),
    };
    Why {
        part: run.circuit().name(part),
        coil: coil(&why),
        second_coil: why.second_coil().map(coil),
        text: why.to_string(),
    }
}

#[derive(Serialize)]
pub struct Link {
    part: String,
    contact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u32>,
    from: String,
    to: String,
}

pub fn links(links: &[relay_sim::Link]) -> Vec<Link> {
    let link = |link: &relay_sim::Link| {
        let [from, to] = link.nets().map(String::from);
        Link {
            part: link.name().into(),
            contact: link.is_contact(),
            number: link.number(),
            from,
            to,
        }
    };
    links.iter().map(link).collect()
}

#[derive(Serialize)]
pub struct Verification<'a> {
    ok: bool,
    states: usize,
    findings: Vec<Finding<'a>>,
    findings_omitted: usize,
    slow: f64,
    passing: &'a [String],
    limit: Option<String>,
}

#[derive(Serialize)]
struct Finding<'a> {
    kind: String,
    description: String,
    parts: Vec<&'a str>,
    script: String,
    reproduced: bool,
    hasty: bool,
    favoured: Option<Favoured<'a>>,
}

#[derive(Serialize)]
struct Favoured<'a> {
    part: &'a str,
    margin: f64,
}

pub fn verification<'a>(
    circuit: &'a Circuit,
    report: &'a Report,
    slow: Duration,
) -> Verification<'a> {
    let finding = |finding: &verify::Finding| Finding {
        kind: finding.kind().to_string(),
        description: finding.to_string(),
        parts: finding
            .parts()
            .iter()
            .map(|&part| circuit.name(part))
            .collect(),
        script: finding.script().to_text(circuit),
        reproduced: finding.is_reproduced(),
        hasty: finding.is_hasty(),
        favoured: finding.favourite().map(|(part, margin)| Favoured {
            part: circuit.name(part),
            margin: seconds(margin),
        }),
    };
    Verification {
        ok: report.is_ok(),
        states: report.states(),
        findings: report.findings().iter().map(finding).collect(),
        findings_omitted: report.omitted_findings(),
        slow: seconds(slow),
        passing: report.passing(),
        limit: report.limit().map(|limit| limit.to_string()),
    }
}

#[derive(Serialize)]
pub struct Export<'a> {
    pub deck: String,
    pub warnings: &'a [String],
}

#[derive(Serialize)]
pub struct Library {
    circuits: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    summary: &'static str,
}

pub fn library() -> Library {
    let entries = relay_sim::library::all().iter();
    Library {
        circuits: entries
            .map(|entry| Entry {
                name: entry.name(),
                summary: entry.summary(),
            })
            .collect(),
    }
}

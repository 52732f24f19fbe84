//! Sequence diagrams, pages, and who talks to whom.

use fsm_check::Pack;
use fsm_core::automaton;
use fsm_system::draw::Pictures;
use fsm_system::{Channel, Event, Id, Member, System, Wiring};

use crate::raft::Cluster;

#[derive(Clone, Debug, PartialEq, Pack)]
enum Message {
    Pay,
    Paid,
    Text(String),
}

automaton! {
    struct Shop;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Order { Waiting, final Shipped }
    #[derive(Clone)]
    events Heard { Got(Message), Timeout }
    outputs Ask { Charge }
    table {
        Waiting + Got(Message::Paid) => Shipped;
        Waiting + Timeout => Waiting;
        entry Waiting / Charge;
    }
}

automaton! {
    struct Bank;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Invoice { Open, Settled }
    type Event = Message;
    outputs Booked { Debit, Confirm }
    table {
        Open + Message::Pay / Debit, Confirm => Settled;
        Settled + Message::Pay / Confirm => stay;
    }
}

const SHOP: Id = Id::new(0);
const BANK: Id = Id::new(1);
const LOSSY: Channel = Channel::unordered().capacity(2).lossy().duplicating();

struct Payment {
    system: System<Message>,
    shop: Member<Shop>,
    bank: Member<Bank>,
}

/// `names` are those of the shop, its timer and the monitor.
fn payment(channel: Channel, names: [&'static str; 3], request: Message) -> Payment {
    let mut wiring = Wiring::new(channel);
    let (shop, bank) = (wiring.member(names[0], Shop), wiring.member("bank", Bank));
    let debits = wiring.set(names[2]);
    wiring.timer(shop, names[1], Heard::Timeout);
    wiring.receive(shop, |_, message| Heard::Got(message));
    wiring.route(shop, move |Ask::Charge, io| {
        io.send(bank, request.clone());
        io.set_timer(names[1]);
    });
    wiring.receive(bank, |_, message| message);
    wiring.route(bank, move |output, io| match output {
        Booked::Debit => io.observe(debits, 30u8),
        Booked::Confirm => io.reply(Message::Paid),
    });
    wiring.crashes(bank, 1);
    wiring.partitions(1);
    let system = wiring.build().unwrap();
    Payment { system, shop, bank }
}

fn plain(channel: Channel) -> Payment {
    payment(channel, ["shop", "retry", "debits"], Message::Pay)
}

impl Payment {
    fn play(&self, events: impl IntoIterator<Item = Event<Message>>) -> Pictures<Message> {
        let mut records = vec![self.system.start()];
        for event in events {
            let record = self.system.record(records.last().unwrap().world(), &event);
            records.push(record.unwrap_or_else(|_| panic!("{event:?}")));
        }
        let pictures = self.system.pictures_of(records);
        pictures.charts(self.shop).charts(self.bank)
    }
}

/// A run with each mishap in it.
fn mishaps() -> Pictures<Message> {
    let (from, to, pay) = (SHOP, BANK, || Message::Pay);
    let retry = || Event::Timeout {
        member: SHOP,
        timer: "retry".into(),
    };
    plain(LOSSY).play([
        Event::Lose {
            from,
            to,
            message: pay(),
        },
        retry(),
        Event::Duplicate {
            from,
            to,
            message: pay(),
        },
        Event::Crash { member: BANK },
        retry(),
        Event::Restart { member: BANK },
        Event::Deliver {
            from,
            to,
            message: pay(),
        },
        Event::Deliver {
            from: BANK,
            to: SHOP,
            message: Message::Paid,
        },
    ])
}

/// With no fairness, the order need never ship.
fn lasso() -> Pictures<Message> {
    let Payment { system, shop, bank } = plain(Channel::ordered().capacity(1).lossy());
    let verdict = (system.checker()).eventually(|world| world[shop] == Order::Shipped);
    let pictures = system.pictures(verdict.trace().unwrap());
    pictures.charts(shop).charts(bank)
}

const AWKWARD: [&str; 3] = [
    "<b>店</b> &amp; #35;",
    "wrap: %%{a}%% $$x$$",
    "end; <br> `q`",
];
const SAID: &str = "</text><i>;style a:#f;";

/// Ends in a fault, as the bank knows no text.
fn awkward() -> (Payment, Pictures<Message>) {
    let message = Message::Text(SAID.into());
    let payment = payment(LOSSY, AWKWARD, message.clone());
    let pictures = payment.play([
        Event::Timeout {
            member: SHOP,
            timer: AWKWARD[1].into(),
        },
        Event::Partition { side: vec![BANK] },
        Event::Heal,
        Event::Deliver {
            from: SHOP,
            to: BANK,
            message,
        },
    ]);
    (payment, pictures.title(AWKWARD[2]).show_timers())
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or("").into()).collect()
}

#[track_caller]
fn assert_awkward_text_stands(lines: &[String]) {
    let all = lines.join("\n");
    for text in [AWKWARD[0], AWKWARD[1], SAID] {
        assert!(all.contains(text), "{text} is not in\n{all}");
    }
}

#[test]
fn the_manual_has_these_pictures() {
    let (sequence, lasso) = (mishaps().sequence(), lasso().hide_states().sequence());
    fsm_draw::assert_fresh("../../docs/img/sequence.svg", &sequence.svg());
    (plain(LOSSY).system.topology()).assert_fresh("../../docs/img/topology.svg");
    let page = std::fs::read_to_string("../../docs/systems-pictures.md").unwrap();
    for text in [sequence.text(), lasso.mermaid()] {
        assert!(page.contains(&text), "the page is stale:\n{text}");
    }
}

#[test]
fn the_page_of_a_trace_opens_with_what_fails() {
    let Payment { system, bank, .. } = plain(LOSSY);
    let verdict = (system.checker()).always(|world| world[bank] != Invoice::Settled);
    let trace = verdict.trace().unwrap();
    let (html, step) = (system.pictures(trace).scene().unwrap().html(), trace.len());
    assert!(html.contains(&format!("The property fails: step {step} breaks it.")));
    assert!(html.contains(&format!(r#"[{step},"var(--red)","breaks the property"]"#)));
    assert!(
        lasso()
            .scene()
            .unwrap()
            .html()
            .contains("for ever, short of the goal")
    );
    let run = system.pictures_of(system.random_run(1).take(3));
    assert!(!run.scene().unwrap().html().contains("class=\"verdict\""));
}

#[test]
fn each_message_that_was_sent_is_drawn_once_and_each_copy_besides() {
    let full = Channel::ordered().capacity(1).duplicating();
    for channel in [LOSSY, full, Channel::replaying(), Channel::direct()] {
        let system = plain(channel).system;
        for seed in 0..40 {
            let records: Vec<_> = system.random_run(seed).take(20).collect();
            let effects = records.iter().flat_map(|record| record.effects());
            let sent = effects.filter(|effect| matches!(effect, fsm_system::Effect::Sent { .. }));
            let sent = sent.count();
            let sequence = system.pictures_of(records).sequence();
            let mermaid = sequence.mermaid();
            let arrows = mermaid.lines().filter(|line| line.starts_with("    m"));
            let originals = arrows.filter(|line| !line.contains("a copy")).count();
            assert_eq!(originals, sent, "{channel}\n{}", sequence.text());
            assert!(!texts(&sequence.svg()).is_empty());
        }
    }
}

#[test]
fn a_page_has_a_frame_for_each_record_and_a_diagram_for_each_member() {
    let Cluster { system, nodes, .. } = Cluster::new(2, 1, true).unwrap();
    let pictures = system.pictures_of(system.random_run(3).skip(2).take(14));
    assert!(pictures.sequence().mermaid().contains(": 1. "));
    let scene = pictures.charts(nodes).scene().unwrap();
    assert_eq!(scene.frame_count(), 14);
    assert_eq!(scene.html().matches(">Candidate</text>").count(), 3);
    let nothing = system.pictures_of([]);
    assert_eq!(nothing.scene().unwrap().frame_count(), 0);
    assert_eq!(texts(&nothing.sequence().svg()).len(), 3);
}

#[test]
fn users_text_stays_text() {
    let (payment, pictures) = awkward();
    let sequence = pictures.sequence();
    assert_awkward_text_stands(&texts(&sequence.svg()));
    assert_awkward_text_stands(&[sequence.text()]);
    assert!(sequence.text().contains("!! bank rejects"));
    assert!(!pictures.scene().unwrap().html().contains("<b>店"));
    let topology = texts(&payment.system.topology().svg().unwrap());
    assert!(topology.contains(&AWKWARD[0].into()));
    assert!(topology.contains(&"Arrows may be missing".into()));

    let payment = self::payment(LOSSY, ["a\n\u{1b}[2J", "\0", "m"], Message::Pay);
    let sequence = payment.play([]).show_timers().sequence();
    assert!(texts(&sequence.svg()).contains(&"a \u{fffd}[2J".into()));
    assert!(!sequence.text().contains(['\u{1b}', '\0']));
}

#[test]
fn the_topology_has_each_mirror_image_and_says_if_it_is_cut_short() {
    let system = Cluster::new(1, 0, true).unwrap().system;
    let whole = system.topology().dot();
    assert_eq!(whole.matches("RequestVote").count(), 6, "{whole}");
    assert_eq!(whole.matches("Stored").count(), 6);
    assert!(!whole.contains("missing"));
    let part = system.topology_in(&system.checker().max_states(2)).dot();
    assert!(part.contains("Arrows may be missing") && !part.contains("Stored"));
}

mod tools {
    use std::fs::{self, File};
    use std::process::Command;

    use serde_json::Value;

    use super::*;

    /// What a judge prints for a file, which it gets by name and as its input.
    fn judge(script: &str, name: &str, text: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        let mut node = Command::new("node");
        node.arg(format!("../../.ci/judges/{script}")).arg(&path);
        let output = node.stdin(File::open(&path).unwrap()).output().unwrap();
        (output.status.success()).then(|| String::from_utf8(output.stdout).unwrap())
    }

    #[test]
    #[ignore = "needs Node.js, and `npm ci` in .ci/judges"]
    fn mermaid_draws_each_line_that_the_svg_has() {
        for sequence in [mishaps(), lasso(), awkward().1].map(|run| run.sequence()) {
            let drawn = judge("mermaid.mjs", "run.mmd", &sequence.mermaid()).unwrap();
            // Mermaid wraps the label of a loop.
            let drawn = drawn.replace('\n', " ");
            for line in texts(&sequence.svg()) {
                assert!(drawn.contains(&line), "{line} is not in\n{drawn}");
            }
        }
        assert_eq!(
            judge("mermaid.mjs", "run.mmd", "sequenceDiagram\na->>b: x; y\n"),
            None
        );
    }

    #[test]
    #[ignore = "needs Chromium, Node.js, and `npm ci` in .ci/judges"]
    fn the_page_plays_in_a_browser() {
        // The judge wants three frames to play, which a stem gives.
        let Payment { system, shop, bank } = plain(LOSSY);
        let verdict = system.checker().leads_to(
            |world| world[bank] == Invoice::Settled,
            |world| world[shop] == Order::Shipped,
        );
        let lasso = system.pictures(verdict.trace().unwrap()).charts(shop);
        let scenes = [mishaps(), lasso, awkward().1].map(|run| run.scene().unwrap());
        let page = scenes
            .into_iter()
            .fold(fsm_draw::page::Page::new("Runs"), |p, s| p.scene(s));
        let report = judge("page.mjs", "runs.html", &page.html()).unwrap();
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["problems"], serde_json::json!([]));
        let frames = |scene: usize| report["scenes"][scene]["frames"].as_array().unwrap();
        assert_eq!(frames(0).len(), 9);
        assert_eq!(frames(0)[3]["state"], "Settled");
        assert!(frames(0)[3]["row"].as_str().unwrap().contains("Debit"));
        assert_eq!(
            frames(0)[4]["state"],
            "Waiting",
            "the bank is down, and dark"
        );
        assert_eq!(frames(0)[4]["values"][1], "down, with Open");
        assert!(
            frames(0)[4]["drawn"]
                .as_array()
                .unwrap()
                .contains(&"Paid".into())
        );
        assert_eq!(frames(1).last().unwrap()["repeats"], true);
        assert!(frames(2)[4]["caption"].as_str().unwrap().contains(SAID));
    }
}

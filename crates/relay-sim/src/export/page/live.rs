//! Keeps a page's schematic in step with a run.
//!
//! A trace holds no voltages, so the run is made again from what the hands did in it. Each frame
//! looks only at the regions in which something has moved.

use std::collections::BTreeSet;
use std::time::Duration;

use fsm_core::support::plural;
use fsm_draw::Error;
use fsm_draw::page::{DrawingId, Frame, Scene};
use hashbrown::HashMap;

use super::remarks::Remarks;
use crate::analysis::Probe;
use crate::compile::{BlockId, Circuit};
use crate::engine::{Change, RunError, Simulation};
use crate::export::schematic::{Keys, Schematic, key, style};
use crate::model::{Element, NetId, PartId, Value};

/// A browser is slow with more than this.
const MOST_SYMBOLS: usize = 20_000;
/// The parts of a frame that the view tries to show.
const MOST_IN_VIEW: usize = 12;

pub(super) struct Live<'c> {
    run: Simulation<'c>,
    drawing: DrawingId,
    keys: Keys,
    /// For each part, what is drawn of it, its own symbol first.
    symbols: Vec<Vec<Element>>,
    /// For each part, the regions with something drawn that it is in, or has a contact in.
    regions: Vec<Vec<BlockId>>,
    /// Those with a capacitor or AC, which change while nothing moves.
    restless: Vec<BlockId>,
    /// The parts that have changed since the last frame.
    changed: BTreeSet<PartId>,
    /// Each counter, and whether it had picked up in the last frame. A trace has only its readings.
    armatures: Vec<(PartId, bool)>,
    /// The parts that the last frame pointed out.
    moved: Vec<PartId>,
    /// What carries current in each region. A supply may do so in many, so each key has a count.
    currents: HashMap<BlockId, Vec<Element>>,
    live: Vec<u32>,
    /// For each net, the ends on it that carry current.
    live_ends: Vec<usize>,
    remarks: Remarks<'c>,
    /// Until the first frame: all regions with something drawn.
    unseen: Option<Vec<BlockId>>,
}

impl<'c> Live<'c> {
    /// Puts the schematic into `scene`. Of a very large circuit, it is that around the first of `wanted`.
    pub fn new(
        circuit: &'c Circuit,
        wanted: &[PartId],
        title: &str,
        scene: &mut Scene,
    ) -> Result<Self, Error> {
        let wiring = circuit.wiring();
        let (schematic, around) = Schematic::at_most(circuit, MOST_SYMBOLS, wanted);
        let (svg, keys) = schematic.title(title).marked();
        let heading = match around {
            None => "The schematic".into(),
            Some(count) => format!(
                "The schematic, around {count} of the {} that move",
                plural(wanted.len(), "part")
            ),
        };
        let css = style(["var(--ink)", "var(--muted)", "var(--paper)"]) + include_str!("live.css");
        let drawing = scene.add_drawing(heading, svg, &css)?;

        let mut symbols = vec![Vec::new(); wiring.parts.len()];
        for &element in &keys.drawn {
            symbols[wiring.owner(element).index()].push(element);
        }
        let mut changed = BTreeSet::new();
        for (part, symbols) in circuit.parts().zip(&mut symbols) {
            symbols.sort_by_key(|element| matches!(element, Element::Contact(_)));
            if !symbols.is_empty() {
                scene.name_part(drawing, part.index(), circuit.name(part));
                changed.insert(part);
            }
        }
        let layout = circuit.layout();
        let mut followed: Vec<BlockId> = circuit.regions().collect();
        if around.is_some() {
            let parts = keys
                .drawn
                .iter()
                .filter(|element| matches!(element, Element::Part(_)));
            followed = parts
                .filter_map(|&part| layout.homes[wiring.owner(part).index()])
                .collect();
            followed.sort_unstable();
            followed.dedup();
        }
        let (mut regions, mut restless) = (vec![Vec::new(); symbols.len()], Vec::new());
        for &region in &followed {
            let members = circuit.loads(region).iter().chain(circuit.controls(region));
            members.for_each(|part| regions[part.index()].push(region));
            let is_still =
                circuit.block_capacitors(region).is_empty() && circuit.clocks(region).is_empty();
            restless.extend((!is_still).then_some(region));
        }
        Ok(Self {
            run: Simulation::new(circuit),
            drawing,
            keys,
            symbols,
            regions,
            restless,
            changed,
            armatures: layout.counters.iter().map(|&part| (part, false)).collect(),
            moved: Vec::new(),
            currents: HashMap::new(),
            live: vec![0; wiring.branches()],
            live_ends: vec![0; wiring.nets.len()],
            remarks: Remarks::new(circuit, &followed),
            unseen: Some(followed),
        })
    }

    pub fn drawing(&self) -> DrawingId {
        self.drawing
    }

    pub fn run(&self) -> &Simulation<'c> {
        &self.run
    }

    /// A run that stops here has stopped in the trace too, and its last frames show that state.
    pub fn wait_until(&mut self, time: Duration) {
        _ = self.run.wait(time.saturating_sub(self.run.now()));
    }

    /// Takes the changes of one instant, and notes what caused those of the parts `told`.
    pub fn follow(&mut self, changes: &[Change], told: &[PartId]) {
        let (circuit, time) = (self.run.circuit(), changes[0].time());
        for change in changes {
            self.remarks.forget_cause(change.part());
            self.changed.insert(change.part());
        }
        if !told.is_empty() && time > self.run.now() {
            self.wait_until(time - Duration::from_nanos(1));
            self.remarks.note_causes(&self.run, told, time);
        }
        self.wait_until(time);
        for change in changes {
            let (part, is_manual) = (change.part(), circuit.kind(change.part()).is_manual());
            _ = match change.value() {
                Value::On if is_manual || circuit.wiring().is_selectable(part) => {
                    self.run.press(part)
                }
                Value::Off if is_manual => self.run.release(part),
                Value::Count(0) => self.run.zero(part),
                _ => Ok(()),
            };
        }
    }

    /// Adds to `frame` what has changed since the last, and points out the parts that have `moved`.
    /// The first frame only looks at them, as they have yet to move.
    pub fn show(&mut self, mut frame: Frame, moved: &[PartId]) -> Frame {
        let (run, drawing) = (&self.run, self.drawing);
        let wiring = run.circuit().wiring();
        let mut changed = std::mem::take(&mut self.changed);
        for (counter, was_on) in &mut self.armatures {
            let is_on = run.is_on(*counter);
            changed.extend((std::mem::replace(was_on, is_on) != is_on).then_some(*counter));
        }
        let unseen = self.unseen.take();
        let regions = changed.iter().flat_map(|part| &self.regions[part.index()]);
        let regions = regions.chain(unseen.iter().flatten());
        let regions: BTreeSet<BlockId> = regions.chain(&self.restless).copied().collect();
        let is_drawn = |part: PartId| !self.symbols[part.index()].is_empty();

        self.remarks.update_netless(run, &changed);
        let mut stale: BTreeSet<Element> = BTreeSet::new();
        for region in regions {
            let probe = Probe::new(run, Some(region));
            self.remarks.update_region(&probe, region, &changed);
            let (now, before) = (probe.live(), self.currents.entry(region).or_default());
            if now == *before {
                continue;
            }
            for (elements, step) in [(&now, 1), (&*before, -1)] {
                for &element in elements {
                    let live = &mut self.live[key(wiring, element)];
                    *live = live.wrapping_add_signed(step);
                    for ends in wiring.ends(element).map(NetId::index) {
                        self.live_ends[ends] =
                            self.live_ends[ends].wrapping_add_signed(step as isize);
                    }
                    stale.insert(element);
                }
            }
            *before = now;
        }
        for (part, text, cited) in self
            .remarks
            .take(run)
            .into_iter()
            .filter(|remark| is_drawn(remark.0))
        {
            let cited = cited.into_iter().map(|element| key(wiring, element));
            frame = frame.remark(drawing, part.index(), text, cited);
        }

        let short: Vec<Element> = match run.state().fault() {
            Some(RunError::Short(path)) => path.links().iter().map(|link| link.element()).collect(),
            _ => Vec::new(),
        };
        let on_short = |element| {
            short
                .iter()
                .any(|&link| key(wiring, link) == key(wiring, element))
        };
        let is_live = |element| self.live[key(wiring, element)] > 0;
        let shorted: BTreeSet<NetId> = short.iter().flat_map(|&link| wiring.ends(link)).collect();
        let nets: BTreeSet<NetId> = stale
            .iter()
            .flat_map(|&element| wiring.ends(element))
            .collect();
        for &net in &nets {
            for (key, is_lit) in self.keys.wires(net, self.live_ends[net.index()], &is_live) {
                frame = frame.class(drawing, key, if is_lit { "live" } else { "" });
            }
        }
        for &net in &shorted {
            let wires = self.keys.wires(net, 2, &on_short).into_iter();
            for (key, _) in wires.filter(|&(_, is_lit)| is_lit) {
                frame = frame.class(drawing, key, "short");
            }
        }

        let pointed = if unseen.is_some() { &[] } else { moved };
        let before = std::mem::replace(&mut self.moved, pointed.to_vec());
        self.moved.sort_unstable();
        let parts = changed.iter().chain(&before).chain(pointed);
        stale.extend(
            parts
                .flat_map(|part| &self.symbols[part.index()])
                .chain(&short),
        );
        for element in stale {
            let owner = wiring.owner(element);
            let state = match element {
                Element::Contact(index) if wiring.is_fuse_link(index) && !on_short(element) => {
                    continue;
                }
                Element::Contact(index) => (
                    "closed",
                    run.is_on(owner) == wiring.contacts[index as usize].closed_when,
                ),
                Element::Part(_) => ("on", run.is_on(owner)),
            };
            let classes = [
                state,
                ("live", is_live(element)),
                ("short", on_short(element)),
                ("moved", self.moved.binary_search(&owner).is_ok()),
            ];
            let classes = classes
                .iter()
                .filter_map(|&(class, holds)| holds.then_some(class));
            frame = frame.class(
                drawing,
                key(wiring, element),
                Vec::from_iter(classes).join(" "),
            );
        }
        let firsts = moved
            .iter()
            .filter_map(|part| self.symbols[part.index()].first());
        let focus = short.iter().chain(firsts).take(MOST_IN_VIEW);
        frame.focus(drawing, focus.map(|&element| key(wiring, element)))
    }
}

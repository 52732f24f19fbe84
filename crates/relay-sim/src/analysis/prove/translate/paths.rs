//! Blocks on one supply, judged by which nets closed contacts and diodes join to its poles.

use hashbrown::HashSet;

use super::reach::{Edge, reach};
use super::{Block, DRIVES, Drives, Translator};
use crate::analysis::prove::ProveError;
use crate::analysis::prove::logic::Lit;
use crate::compile::BlockId;
use crate::model::{Element, NetId, PartId, PartKind, Spec};
use crate::solver::Drive;

const TOO_WIDE: &str =
    "it lies in a block with loads in series or capacitors that is too large to tabulate";
const BEHIND_FUSE: &str = "a short behind a fuse may reach it";
const OVERLOADED: &str = "all the loads behind it together would blow it";

/// A block whose one supply has the same effect in both half-cycles, if it has any.
struct Network {
    block: BlockId,
    plus: NetId,
    minus: NetId,
    /// Not negative.
    volts: f64,
    /// Contacts both ways, and diodes forwards.
    switches: Vec<Edge>,
    /// The nets of each load and resistor.
    conductors: Vec<[NetId; 2]>,
    capacitors: Vec<[NetId; 2]>,
    /// The conductance of all conductors together.
    siemens: f64,
}

/// When a load has the supply's full voltage, from its first net to its second and the other way.
struct Feeds {
    loads: Vec<[Lit; 2]>,
    short: Lit,
}

impl Network {
    /// The parts in `wires` are taken to have no resistance.
    fn new(translator: &Translator<'_>, block: BlockId, wires: &[PartId]) -> Option<Self> {
        let (circuit, wiring) = (translator.circuit, translator.circuit.wiring());
        let (mut supplies, mut switches) = (Vec::new(), Vec::new());
        let (mut conductors, mut capacitors, mut feels_ac) = (Vec::new(), Vec::new(), false);
        let mut siemens = 0.0;
        for &element in translator.elements(block) {
            let [a, b] = wiring.ends(element);
            match (element, circuit.spec(wiring.owner(element))) {
                (Element::Contact(index), _) => {
                    let closed = translator.closed(index);
                    switches.extend([(a, b, closed), (b, a, closed)]);
                }
                (Element::Part(part), _) if wires.contains(&part) => {
                    switches.extend([(a, b, Lit::TRUE), (b, a, Lit::TRUE)]);
                }
                (_, &Spec::Supply { volts, .. }) if volts < 0.0 => supplies.push((b, a, -volts)),
                (_, &Spec::Supply { volts, .. }) => supplies.push((a, b, volts)),
                (_, Spec::Diode) => {
                    switches.push((a, b, Lit::TRUE));
                    feels_ac = true;
                }
                (_, Spec::Capacitor { .. }) => capacitors.push([a, b]),
                (_, spec) => {
                    conductors.push([a, b]);
                    siemens += super::siemens(spec);
                    feels_ac |= spec.coil().is_some_and(|coil| coil.polar);
                }
            }
        }
        let [(plus, minus, volts)] = supplies[..] else {
            return None;
        };
        let is_steady = !feels_ac || circuit.clocks(block).is_empty();
        (is_steady && volts > 0.0 && plus != minus).then_some(Self {
            block,
            plus,
            minus,
            volts,
            switches,
            conductors,
            capacitors,
            siemens,
        })
    }

    /// Whether no position of the contacts puts two conductors in series. That is so if all share
    /// a net that is a pole, or that can only be joined to one pole as the others to the other.
    fn is_parallel(&self) -> bool {
        let [first, _, ..] = self.conductors[..] else {
            return true;
        };
        let poles = [self.plus, self.minus];
        let shared = |net: &NetId| self.conductors.iter().all(|ends| ends.contains(net));
        first.into_iter().filter(shared).any(|common| {
            if poles.contains(&common) {
                return true;
            }
            let others = self
                .conductors
                .iter()
                .flatten()
                .filter(|&&net| net != common);
            let (near, far) = (self.side([common].iter()), self.side(others));
            let one_pole = |side: &HashSet<NetId>| !poles.iter().all(|pole| side.contains(pole));
            near.is_disjoint(&far) && one_pole(&near) && one_pole(&far)
        })
    }

    /// The nets that contacts and diodes can join to `nets` without passing a pole.
    fn side<'n>(&self, nets: impl Iterator<Item = &'n NetId>) -> HashSet<NetId> {
        let both_ways = self.switches.iter().flat_map(|&(a, b, _)| [(a, b), (b, a)]);
        let mut edges: Vec<_> = both_ways.collect();
        edges.sort_unstable();
        let (mut side, mut stack) = (HashSet::new(), nets.copied().collect::<Vec<_>>());
        while let Some(net) = stack.pop() {
            if side.insert(net) && net != self.plus && net != self.minus {
                let onward = &edges[edges.partition_point(|edge| edge.0 < net)..];
                stack.extend(
                    onward
                        .iter()
                        .take_while(|edge| edge.0 == net)
                        .map(|edge| edge.1),
                );
            }
        }
        side
    }

    fn load_nets(&self, translator: &Translator<'_>) -> Vec<NetId> {
        let ends = |&load: &PartId| translator.circuit.wiring().ends(Element::Part(load));
        translator
            .circuit
            .loads(self.block)
            .iter()
            .flat_map(ends)
            .collect()
    }

    fn reach(
        &self,
        translator: &mut Translator<'_>,
        edges: &[Edge],
        sources: &[NetId],
        targets: &[NetId],
    ) -> Result<Vec<Lit>, ProveError> {
        reach(translator.aig(), edges.iter().copied(), sources, targets).ok_or_else(|| {
            translator.refuse(
                self.block,
                "with its contacts the formulas pass the limit of 2 million gates",
            )
        })
    }

    fn feeds(&self, translator: &mut Translator<'_>) -> Result<Feeds, ProveError> {
        let (plus, minus) = (self.plus, self.minus);
        let mut nets = self.load_nets(translator);
        // A path that passes the other pole is a short, after which nothing counts.
        let edges = self.switches.iter().copied();
        let backwards = edges.clone().map(|(a, b, lit)| (b, a, lit));
        let backwards: Vec<_> = backwards
            .filter(|edge| edge.0 != plus && edge.1 != plus)
            .collect();
        let forwards: Vec<_> = edges.filter(|edge| edge.0 != minus).collect();
        let low = self.reach(translator, &backwards, &[minus], &nets)?;
        nets.push(minus);
        let high = self.reach(translator, &forwards, &[plus], &nets)?;
        let mut fed = |a: usize, b: usize| match nets[a] == minus {
            true => Lit::FALSE,
            false => translator.aig().and(high[a], low[b]),
        };
        Ok(Feeds {
            loads: (0..low.len())
                .step_by(2)
                .map(|a| [fed(a, a + 1), fed(a + 1, a)])
                .collect(),
            short: high[low.len()],
        })
    }

    /// The drives of a load with the full voltage either way, or else with none.
    fn drives(&self, translator: &mut Translator<'_>, load: PartId, fed: [Lit; 2]) -> Drives {
        let coil = *translator.circuit.coil(load).expect("a load has a coil");
        let aig = translator.aig();
        let [ahead, back, idle] = [self.volts, -self.volts, 0.0].map(|volts| coil.drive(volts));
        if ahead == back {
            let fed = aig.or(fed[0], fed[1]);
            return Drives::either(aig, fed, ahead, idle);
        }
        let rest = Drives::either(aig, fed[1], back, idle);
        let may = DRIVES.map(|drive| aig.mux(fed[0], (drive == ahead).into(), rest.may(drive)));
        Drives { may, doubt: None }
    }
}

/// Translates a block in which each load has either the supply's full voltage or none.
pub(super) fn exact(
    translator: &mut Translator<'_>,
    block: BlockId,
) -> Result<Option<Block>, ProveError> {
    let network = Network::new(translator, block, &[]);
    let Some(network) = network.filter(|it| it.capacitors.is_empty() && it.is_parallel()) else {
        return Ok(None);
    };
    let feeds = network.feeds(translator)?;
    let loads = translator.circuit.loads(block).iter().zip(feeds.loads);
    Ok(Some(Block {
        drives: loads
            .map(|(&load, fed)| network.drives(translator, load, fed))
            .collect(),
        short: Some([feeds.short; 2]),
    }))
}

/// As [`exact`], if the block's fuses take too little of the voltage to matter to any load. While
/// nothing but fuses, contacts and diodes joins the poles, its loads may do anything.
pub(super) fn fused(
    translator: &mut Translator<'_>,
    block: BlockId,
) -> Result<Option<Block>, ProveError> {
    let (circuit, loads) = (translator.circuit, translator.circuit.loads(block));
    let coil = |load: PartId| circuit.coil(load).expect("a load has a coil");
    let is_fuse = |load: &PartId| circuit.kind(*load) == PartKind::Fuse;
    let fuses: Vec<PartId> = loads.iter().copied().filter(is_fuse).collect();
    let network = Network::new(translator, block, &fuses);
    let network = network.filter(|it| it.capacitors.is_empty() && it.is_parallel());
    let Some((network, real)) = network.zip(Network::new(translator, block, &[])) else {
        return Ok(None);
    };
    let (volts, most_amps) = (network.volts, network.volts * network.siemens);
    let most_lost = most_amps * fuses.iter().map(|&fuse| coil(fuse).ohms).sum::<f64>();
    let is_unmoved = |&load: &PartId| {
        let same = |a: f64, b: f64| coil(load).drive(a) == coil(load).drive(b);
        is_fuse(&load) || (same(volts, volts - most_lost) && same(0.0, most_lost))
    };
    if most_lost >= volts || !loads.iter().all(is_unmoved) {
        return Ok(None);
    }
    let (feeds, short) = (network.feeds(translator)?, real.feeds(translator)?.short);
    let drives = loads.iter().zip(feeds.loads).map(|(&load, fed)| {
        let drives = if is_fuse(&load) {
            let may_blow = coil(load).drive(most_amps * coil(load).ohms) == Drive::On;
            let idle = Drives::either(translator.aig(), Lit::TRUE, Drive::Hold, Drive::Hold);
            idle.or_any(translator.aig(), may_blow.into(), OVERLOADED)
        } else {
            network.drives(translator, load, fed)
        };
        drives.or_any(translator.aig(), feeds.short, BEHIND_FUSE)
    });
    Ok(Some(Block {
        drives: drives.collect(),
        short: Some([short; 2]),
    }))
}

/// Over-approximates any block. On one supply, a load that is joined to both poles has the full
/// voltage or, behind a diode, what a capacitor adds to that. One that is cut off from all that could
/// feed it has none. Any other may do anything.
pub(super) fn bounds(translator: &mut Translator<'_>, block: BlockId) -> Result<Block, ProveError> {
    let loads = translator.circuit.loads(block);
    let Some(network) = Network::new(translator, block, &[]) else {
        let unknown = Drives {
            may: [Lit::TRUE; 3],
            doubt: Some(TOO_WIDE),
        };
        return Ok(Block {
            drives: vec![unknown; loads.len()],
            short: None,
        });
    };
    let feeds = network.feeds(translator)?;
    let nets = network.load_nets(translator);
    let wires = network.conductors.iter().map(|&[a, b]| (a, b, Lit::TRUE));
    let edges = network.switches.iter().copied().chain(wires);
    let edges: Vec<Edge> = edges
        .flat_map(|(a, b, lit)| [(a, b, lit), (b, a, lit)])
        .collect();
    // A current needs a source. Without one pole, what is left of its loop still leads from the
    // load to the other pole or to a capacitor.
    let mut live = vec![Lit::TRUE; loads.len()];
    for [pole, cut] in [[network.plus, network.minus], [network.minus, network.plus]] {
        let sources = network.capacitors.iter().flatten().copied().chain([pole]);
        let sources: Vec<_> = sources.filter(|&net| net != cut).collect();
        let rest = edges
            .iter()
            .copied()
            .filter(|edge| edge.0 != cut && edge.1 != cut);
        let reached = network.reach(translator, &rest.collect::<Vec<_>>(), &sources, &nets)?;
        for (live, ends) in live.iter_mut().zip(reached.chunks(2)) {
            let either = translator.aig().or(ends[0], ends[1]);
            *live = translator.aig().and(*live, either);
        }
    }
    let circuit = translator.circuit;
    let may_boost =
        !network.capacitors.is_empty() && !circuit.layout().shape(block).diodes().is_empty();
    let drives = loads
        .iter()
        .zip(feeds.loads)
        .zip(live)
        .map(|((&load, fed), live)| {
            let known = network.drives(translator, load, fed);
            let coil = circuit.coil(load).expect("a load has a coil");
            let aig = translator.aig();
            let is_open = match may_boost && coil.drive(network.volts) != Drive::On {
                true => live,
                false => aig.all(&[live, !fed[0], !fed[1]]),
            };
            known.or_any(aig, is_open, TOO_WIDE)
        });
    Ok(Block {
        drives: drives.collect(),
        short: Some([feeds.short; 2]),
    })
}

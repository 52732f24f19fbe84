//! Tabulates a block by the electrical solver.
//!
//! What the loads feel depends only on which of the other parts' nets the contacts join. So the
//! table is a decision diagram over the parts with contacts, built level by level, in which two
//! nodes are one if they join the same nets of those that still matter. The solver runs once for
//! each leaf, and a long chain of contacts adds few.

use fsm_core::support::StopCondition;
use hashbrown::HashMap;
use itertools::Itertools;

use super::charge::Levels;
use super::{Block, DRIVES, Drives, Translator};
use crate::analysis::prove::ProveError;
use crate::analysis::prove::logic::{Aig, Lit};
use crate::compile::{BlockId, Circuit, Reading};
use crate::model::{Element, Fault, PartId, Spec};
use crate::solver::{Clusters, Drive};

/// The most nodes on one level, and the most nodes times nets in all.
const WIDEST: usize = 1024;
const MOST_WORK: usize = 5_000_000;
/// Each frequency of AC doubles the work.
const MOST_CLOCKS: usize = 4;

/// A decision diagram. A leaf is one position of all controls.
pub(super) struct Diagram {
    /// For each control, its literal, and for each node of its level the children when off and on.
    levels: Vec<(Lit, Vec<[u32; 2]>)>,
    /// The controls that are on.
    pub leaves: Vec<Vec<PartId>>,
}

impl Diagram {
    fn new(translator: &Translator<'_>, block: BlockId) -> Option<Self> {
        let wiring = translator.circuit.wiring();
        let elements = translator.elements(block);
        let nets = elements.iter().flat_map(|&element| wiring.ends(element));
        let nets = nets.sorted_unstable().dedup().collect_vec();
        let ends = |element| {
            wiring
                .ends(element)
                .map(|net| nets.partition_point(|&it| it < net))
        };
        let (mut around, mut uses) = (vec![Vec::new(); nets.len()], vec![0; nets.len()]);
        let mut contacts: HashMap<PartId, Vec<([usize; 2], bool)>> = HashMap::new();
        for &element in elements {
            let [a, b] = ends(element);
            uses[a] += 1;
            uses[b] += 1;
            if let Element::Contact(index) = element {
                let contact = &wiring.contacts[index as usize];
                contacts
                    .entry(contact.part)
                    .or_default()
                    .push(([a, b], contact.closed_when));
                around[a].push((b, contact.part));
                around[b].push((a, contact.part));
            }
        }
        // Depth first along the wires, so that a net's contacts are decided close together.
        let (mut order, mut seen) = (Vec::new(), vec![false; nets.len()]);
        let mut stack = (0..nets.len()).map(|net| (net, None)).collect_vec();
        while let Some((net, by)) = stack.pop() {
            order.extend(by);
            if !std::mem::replace(&mut seen[net], true) {
                stack.extend(around[net].iter().map(|&(to, part)| (to, Some(part))));
            }
        }

        // A node gives each net that matters the first such net that it is joined to.
        let mut nodes = vec![((0..nets.len() as u32).collect_vec(), Vec::new())];
        let (mut levels, mut work) = (Vec::new(), 0);
        for control in order.into_iter().unique() {
            let contacts = &contacts[&control];
            contacts
                .iter()
                .flat_map(|contact| contact.0)
                .for_each(|net| uses[net] -= 1);
            let (mut known, mut next) = (HashMap::new(), Vec::new());
            let children = nodes.iter().map(|(firsts, on): &(Vec<u32>, Vec<PartId>)| {
                [false, true].map(|is_on| {
                    let closed = contacts.iter().filter(|contact| contact.1 == is_on);
                    let firsts = join(firsts, closed.map(|contact| contact.0), &uses);
                    *known.entry(firsts).or_insert_with_key(|firsts| {
                        let on = on.iter().copied().chain(is_on.then_some(control));
                        next.push((firsts.clone(), on.collect()));
                        next.len() as u32 - 1
                    })
                })
            });
            levels.push((translator.out.value(control), children.collect()));
            nodes = next;
            work += nodes.len() * (nets.len() + levels.len());
            if nodes.len() > WIDEST || work > MOST_WORK {
                return None;
            }
        }
        let leaves = nodes
            .into_iter()
            .map(|(_, on)| on.into_iter().sorted().collect());
        Some(Self {
            levels,
            leaves: leaves.collect(),
        })
    }

    /// The formula that has the value `leaf(k)` in the position of leaf `k`.
    pub fn formula(&self, aig: &mut Aig, mut leaf: impl FnMut(&mut Aig, usize) -> Lit) -> Lit {
        let mut below = (0..self.leaves.len()).map(|k| leaf(aig, k)).collect_vec();
        for (control, nodes) in self.levels.iter().rev() {
            let decide =
                |&[off, on]: &[u32; 2]| aig.mux(*control, below[on as usize], below[off as usize]);
            below = nodes.iter().map(decide).collect();
        }
        below[0]
    }
}

/// The node that follows from closing contacts. A net with no `uses` left is forgotten.
fn join(firsts: &[u32], closed: impl Iterator<Item = [usize; 2]>, uses: &[u32]) -> Vec<u32> {
    let mut clusters = Clusters::new(firsts.len());
    for ends in closed {
        clusters.join(firsts[ends[0]], firsts[ends[1]], 0.0);
    }
    let mut first_of = vec![None; firsts.len()];
    let first = |net: u32| match uses[net as usize] {
        0 => net,
        _ => *first_of[clusters.root(firsts[net as usize]) as usize].get_or_insert(net),
    };
    (0..firsts.len() as u32).map(first).collect()
}

/// What [`Position::survey`] finds.
type Row = (Vec<[bool; 3]>, [bool; 2]);

/// Solves a block in one position of its contacts.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub circuit: &'a Circuit,
    pub block: BlockId,
    pub on: &'a [PartId],
}

impl Position<'_> {
    /// Bit `k` of `phase` reverses the block's clock `k`.
    pub fn solve(
        self,
        phase: usize,
        charge: &dyn Fn(PartId) -> f64,
    ) -> Result<Vec<Reading>, Fault> {
        let clocks = self.circuit.clocks(self.block);
        let reversed = |clock| {
            let bit = clocks.iter().position(|&other| other as usize == clock);
            bit.is_some_and(|bit| phase >> bit & 1 == 1)
        };
        let is_on = |part| self.on.binary_search(&part).is_ok();
        self.circuit.solve(self.block, &is_on, charge, &reversed)
    }

    /// For each load the drives that it may get, in any half-cycle and with any charges, and
    /// whether some and whether all half-cycles short.
    fn survey(self, far: f64) -> Result<Row, &'static str> {
        let (loads, capacitors) = (
            self.circuit.loads(self.block),
            self.circuit.block_capacitors(self.block),
        );
        let (mut drives, mut shorts) = (vec![[false; 3]; loads.len()], [false, true]);
        for phase in 0..1 << self.circuit.clocks(self.block).len() {
            let empty = match self.solve(phase, &|_| 0.0) {
                Ok(readings) => readings,
                Err(Fault::TooLarge(limit)) => return Err(limit),
                Err(Fault::Short(_)) => {
                    shorts[0] = true;
                    continue;
                }
            };
            shorts[1] = false;
            // Without diodes a load's voltage is linear in the charges, so trying each one tells.
            let mut feels = vec![self.has_diodes() && !capacitors.is_empty(); loads.len()];
            for (&capacitor, volts) in capacitors.iter().cartesian_product([-far, far]) {
                let charge = |part| if part == capacitor { volts } else { 0.0 };
                let charged = self.solve(phase, &charge).ok();
                for (load, feels) in feels.iter_mut().enumerate() {
                    let same = |it: &Vec<Reading>| {
                        (it[load].volts - empty[load].volts).abs() < far * 1e-14
                    };
                    *feels |= !charged.as_ref().is_some_and(same);
                }
            }
            for (load, &part) in loads.iter().enumerate() {
                let coil = self.circuit.coil(part).expect("a load has a coil");
                let all = [0.0, coil.drop, coil.pull, -coil.pull];
                let volts = if feels[load] {
                    &all[..]
                } else {
                    &[empty[load].volts]
                };
                volts
                    .iter()
                    .for_each(|&volts| drives[load][coil.drive(volts) as usize] = true);
            }
        }
        Ok((drives, shorts))
    }

    pub fn has_diodes(self) -> bool {
        !self.circuit.layout().shape(self.block).diodes().is_empty()
    }
}

/// `None` if the block is too large for a table.
pub(super) fn tabulate(
    translator: &mut Translator<'_>,
    block: BlockId,
    stop: StopCondition<'_>,
) -> Result<Option<Block>, ProveError> {
    let circuit = translator.circuit;
    let (loads, capacitors) = (circuit.loads(block), circuit.block_capacitors(block));
    let is_small = |diagram: &Diagram| {
        let solutions = diagram.leaves.len() * (1 + 2 * capacitors.len());
        circuit.clocks(block).len() <= MOST_CLOCKS
            && solutions * translator.elements(block).len() <= MOST_WORK
    };
    let Some(diagram) = Diagram::new(translator, block).filter(is_small) else {
        return Ok(None);
    };
    let sources = translator
        .elements(block)
        .iter()
        .map(|&element| match element {
            Element::Part(part) => match circuit.spec(part) {
                Spec::Supply { volts, .. } => volts.abs(),
                Spec::Capacitor { .. } => translator.start.charge(circuit, part).abs(),
                _ => 0.0,
            },
            Element::Contact(_) => 0.0,
        });
    let highest = sources.sum::<f64>().max(1.0);
    let position = |on| Position { circuit, block, on };
    let positions = diagram.leaves.iter().map(|on| position(on)).collect_vec();
    let mut rows = Vec::new();
    for position in &positions {
        stop.check().map_err(ProveError::Stopped)?;
        let row = position.survey(1000.0 * highest);
        rows.push(row.map_err(|limit| {
            translator.refuse(block, format!("its block passes the limit of {limit}"))
        })?);
    }
    let short = Some(
        [0, 1].map(|all| diagram.formula(translator.aig(), |_, leaf| rows[leaf].1[all].into())),
    );
    if let Some(levels) = Levels::find(&positions, highest, stop) {
        let drives = levels.translate(translator, block, &diagram);
        return Ok(Some(Block { drives, short }));
    }

    let doubt = match capacitors {
        [] => "it feels the half-cycles of AC",
        _ => "it feels capacitors whose charges are not followed",
    };
    let drives = (0..loads.len()).map(|load| {
        let count = |row: &Row| row.0[load].iter().filter(|&&may| may).count();
        let may = DRIVES.map(|drive| {
            diagram.formula(translator.aig(), |_, leaf| match count(&rows[leaf]) {
                // In a short nothing moves.
                0 => (drive == Drive::Hold).into(),
                _ => rows[leaf].0[load][drive as usize].into(),
            })
        });
        let doubt = rows.iter().any(|row| count(row) > 1).then_some(doubt);
        Drives { may, doubt }
    });
    Ok(Some(Block {
        drives: drives.collect(),
        short,
    }))
}

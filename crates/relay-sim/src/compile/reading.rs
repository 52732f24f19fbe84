//! Solves a region for any positions and charges, outside a timed run.

use super::{BlockId, Circuit};
use crate::model::{Fault, PartId, Path};
use crate::solver::{Transient, Unsolved, set_bit};

/// The voltage on a load or a capacitor, from its first net to its second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub part: PartId,
    /// Just after any jump of charge.
    pub volts: f64,
    /// Once the capacitors have come to rest, with no contact moving and no supply reversing.
    pub settled: f64,
}

impl Circuit {
    /// The pieces that cannot feel each other. Each load and capacitor is in exactly one.
    pub(crate) fn regions(&self) -> impl Iterator<Item = BlockId> + use<> {
        let outermost = self
            .layout
            .blocks
            .partition_point(|block| block.parent.is_none());
        (0..outermost as u32).map(BlockId)
    }

    /// The parts with a contact in the block.
    pub(crate) fn controls(&self, block: BlockId) -> &[PartId] {
        &self.layout.details[block.index()].controls
    }

    /// The coils, lamps and motors in the block.
    #[cfg_attr(not(feature = "check"), allow(dead_code))]
    pub(crate) fn loads(&self, block: BlockId) -> &[PartId] {
        self.layout.members(block).0
    }

    pub(crate) fn block_capacitors(&self, block: BlockId) -> &[PartId] {
        self.layout.members(block).1
    }

    /// The block's frequencies of AC, as indices into [`half_periods`](Self::half_periods).
    pub(crate) fn clocks(&self, block: BlockId) -> &[u32] {
        &self.layout.details[block.index()].clocks
    }

    pub(crate) fn capacitors(&self) -> &[PartId] {
        &self.layout.capacitors
    }

    pub(crate) fn half_periods(&self) -> &[u64] {
        &self.layout.half_periods
    }

    /// The readings of the block's loads, and then of its capacitors.
    #[cfg_attr(not(feature = "check"), allow(dead_code))]
    pub(crate) fn solve(
        &self,
        block: BlockId,
        on: &dyn Fn(PartId) -> bool,
        charge: &dyn Fn(PartId) -> f64,
        reversed: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Reading>, Fault> {
        let shape = self.layout.shape(block);
        let (loads, capacitors) = self.layout.members(block);
        let charges: Vec<f64> = capacitors.iter().map(|&part| charge(part)).collect();
        let volts = shape
            .volts_now_and_at_rest(&self.setting(block, on, reversed), &charges)
            .map_err(|unsolved| self.fault(block, &unsolved))?;
        let readings = loads.iter().chain(capacitors).zip(volts);
        Ok(readings
            .map(|(&part, [volts, settled])| Reading {
                part,
                volts,
                settled,
            })
            .collect())
    }

    /// The voltage on each branch of the block, and whether it is closed or conducts.
    pub(crate) fn inspect(
        &self,
        block: BlockId,
        on: &dyn Fn(PartId) -> bool,
        charge: &dyn Fn(PartId) -> f64,
        reversed: &dyn Fn(usize) -> bool,
    ) -> Option<Vec<(f64, bool)>> {
        let mut transient = Transient::default();
        transient.charges.extend(
            self.block_capacitors(block)
                .iter()
                .map(|&part| charge(part)),
        );
        self.layout
            .shape(block)
            .inspect(&self.setting(block, on, reversed), &mut transient)
            .ok()
    }

    fn setting(
        &self,
        block: BlockId,
        on: &dyn Fn(PartId) -> bool,
        reversed: &dyn Fn(usize) -> bool,
    ) -> Vec<u64> {
        let shape = self.layout.shape(block);
        let mut setting = vec![0; shape.setting_words()];
        for (bit, &clock) in self.clocks(block).iter().enumerate() {
            set_bit(&mut setting, bit, reversed(clock as usize));
        }
        for (control, &part) in self.controls(block).iter().enumerate() {
            set_bit(&mut setting, shape.control_bit(control), on(part));
        }
        setting
    }

    #[cold]
    pub(crate) fn fault(&self, block: BlockId, unsolved: &Unsolved) -> Fault {
        let elements = &self.layout.details[block.index()].elements;
        match unsolved {
            Unsolved::Short(path) => Fault::Short(Path::new(
                self.wiring(),
                path.iter()
                    .map(|&(branch, forward)| (elements[branch as usize], forward)),
            )),
            Unsolved::TooLarge(limit) => Fault::TooLarge(limit),
        }
    }
}

//! Parts that have members: a second coil, or positions. Also the two halves of a fuse.

use super::{NetId, PartId, PartKind, Wiring};

impl Wiring {
    /// The second coil of a two-coil or latching relay.
    pub fn winding(&self, part: PartId) -> Option<PartId> {
        let part = &self.parts[part.index()];
        (part.members.first().copied()).filter(|_| part.kind.has_two_coils())
    }

    /// The positions of a selector or a stepper, in order. Other parts have none.
    pub fn positions(&self, part: PartId) -> &[PartId] {
        let part = &self.parts[part.index()];
        if part.kind.has_two_coils() {
            &[]
        } else {
            &part.members
        }
    }

    /// The position of `switch` that is called `word`, without the switch's name.
    pub fn position_named(&self, switch: PartId, word: &str) -> Option<PartId> {
        let found = self.part(&format!("{}.{word}", self.name(switch)));
        found.filter(|position| self.positions(switch).contains(position))
    }

    /// A member's name without that of its whole: `auto` for `MODE.auto`.
    pub fn short_name(&self, part: PartId) -> &str {
        let whole = self.parts[part.index()].whole;
        &self.name(part)[whole.map_or(0, |whole| self.name(whole).len() + 1)..]
    }

    /// Whether the part is a position that a hand can turn to.
    pub fn is_selectable(&self, part: PartId) -> bool {
        let whole = self.parts.get(part.index()).and_then(|part| part.whole);
        whole.is_some_and(|whole| self.kind(whole) == PartKind::Selector)
    }

    /// The positions that flip together with `part`, judged before it flips: the one that a
    /// selector leaves, or the one that a stepper leaves and the one that it reaches.
    pub fn followers(
        &self,
        part: PartId,
        is_on: impl Fn(PartId) -> bool,
    ) -> impl Iterator<Item = PartId> + 'static {
        let entry = &self.parts[part.index()];
        let advances = entry.kind == PartKind::Stepper && is_on(part) != entry.advances_when;
        let positions = match entry.whole {
            Some(selector) => self.positions(selector),
            None if advances => self.positions(part),
            None => &[],
        };
        let at = positions.iter().position(|&position| is_on(position));
        let next = at.filter(|_| advances).map(|at| (at + 1) % positions.len());
        [at, next]
            .map(|at| Some(positions[at?]))
            .into_iter()
            .flatten()
    }

    /// Whether the contact is the one by which a fuse opens its own circuit.
    ///
    /// A fuse is a coil of few ohms from its first terminal to an inner net, and this contact from
    /// there to its second.
    pub fn is_fuse_link(&self, contact: u32) -> bool {
        let contact = &self.contacts[contact as usize];
        let part = &self.parts[contact.part.index()];
        part.kind == PartKind::Fuse && part.nets.is_some_and(|nets| nets[1] == contact.nets[0])
    }

    /// The nets that the part's line gives it. They differ from its `nets` only for a fuse.
    pub fn terminals(&self, part: PartId) -> Option<[NetId; 2]> {
        let [a, b] = self.parts[part.index()].nets?;
        if self.kind(part) != PartKind::Fuse {
            return Some([a, b]);
        }
        let first = self.contacts.partition_point(|contact| contact.part < part);
        let link = (self.contacts[first..].iter()).find(|contact| contact.nets[0] == b)?;
        Some([a, link.nets[1]])
    }
}

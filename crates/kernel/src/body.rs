//! The bodies that a path is in, and what their surfaces mean to it (Schmidt and Budge 2002, "Simple nested dielectrics
//! in ray traced images").

use tsuya_compile::body::{Bodies, BodyRow, entry};
use tsuya_compile::material::{Detail, Handle, Materials};
use tsuya_lanes::*;
use tsuya_scene::Body;

use crate::inputs::flagged;
use crate::ray::Hit;
use crate::shape::is_inside;

/// Their [entries](entry), by priority and then from the last entered. The first fills the space.
#[derive(Clone, Copy, Pack)]
pub struct Stack<L: Lanes> {
    pub entries: [Uint<L>; Body::MAX_NESTING],
}

impl<L: Lanes> Stack<L> {
    #[inline(always)]
    pub fn of(first: Uint<L>) -> Self {
        let mut entries = [uint(first.lanes(), 0); Body::MAX_NESTING];
        entries[0] = first;
        Self { entries }
    }

    #[inline(always)]
    pub fn medium(&self) -> Uint<L> {
        self.entries[0]
    }

    /// The one that gives the space its index, or 0.
    #[inline(always)]
    fn bending(&self, bodies: &Bodies) -> Uint<L> {
        let mut found = uint(self.medium().lanes(), 0);
        for &own in self.entries[..bodies.nesting].iter().rev() {
            let ranks = (own >> entry::RANK_SHIFT).eq(self.medium() >> entry::RANK_SHIFT);
            found = (ranks & !has(own, entry::UNBENT)).select(own, found);
        }
        found
    }

    #[inline(always)]
    fn with(mut self, bodies: &Bodies, new: Uint<L>) -> Self {
        let mut carried = new;
        for own in &mut self.entries[..bodies.nesting] {
            (*own, carried) =
                (new >> entry::RANK_SHIFT).lt(*own >> entry::RANK_SHIFT).select((*own, carried), (carried, *own));
        }
        self
    }

    /// With where it held `old`.
    #[inline(always)]
    fn without(mut self, bodies: &Bodies, old: Uint<L>) -> (Self, Mask<L>) {
        let mut held = Mask::splat(old.lanes(), false);
        for place in 0..bodies.nesting {
            let next = if place + 1 < bodies.nesting { self.entries[place + 1] } else { uint(old.lanes(), 0) };
            held |= self.entries[place].eq(old);
            self.entries[place] = held.select(next, self.entries[place]);
        }
        (self, held)
    }
}

#[inline(always)]
pub fn rows<L: Lanes>(bodies: &Bodies, entries: Uint<L>) -> Gather<'_, L, BodyRow> {
    Gather::new(&bodies.rows, entries & entry::ROW_MASK)
}

/// What a material says of its body.
pub struct Skin<L: Lanes> {
    pub switches: Uint<L>,
    /// 0 where it has none.
    pub entry: Uint<L>,
    declared_outside: Uint<L>,
    pub front: Mask<L>,
}

impl<L: Lanes> Skin<L> {
    #[inline(always)]
    pub fn new(materials: &Materials, handles: Uint<L>, hit: &Hit<L>) -> Self {
        let details = Gather::new(&materials.details, handles & Handle::INDEX_MASK);
        let (switches, (own, outside)) = (details.group(0).0.x.to_bits(), details.group(1));
        let entry = flagged(materials, handles, Handle::BODY).select(own.z.to_bits(), uint(handles.lanes(), 0));
        let is_inward = has(switches, Detail::INWARD).if_possible(materials.any_switch(Detail::INWARD));
        Self { switches, entry, declared_outside: outside.to_bits(), front: !is_inside(hit) ^ is_inward }
    }
}

/// A path at a surface.
pub struct Meeting<L: Lanes> {
    /// What it is in if it is reflected, and if it goes through.
    pub here: Stack<L>,
    pub beyond: Stack<L>,
    /// Where there is no surface: at a boundary, and where another body fills the space.
    pub is_absent: Mask<L>,
    /// The entry that gives the index before the surface's front.
    pub around: Uint<L>,
    /// Where a path that passes by alpha leaves the body.
    pub leaves: Mask<L>,
}

impl<L: Lanes> Meeting<L> {
    #[inline(never)]
    #[simd]
    pub fn new(lanes: L, materials: &Materials, stack: &Stack<L>, handles: Uint<L>, hit: &Hit<L>) -> Self {
        let (bodies, Skin { switches, entry: own, declared_outside, front }) =
            (&materials.bodies, Skin::new(materials, handles, hit));
        let (added, (removed, held), is_tracked) = (stack.with(bodies, own), stack.without(bodies, own), own.ne(0));
        // A path may meet the back of an open surface without having come in.
        let (outside, inside) = front.select((*stack, added), (removed, held.select(*stack, added)));
        let (around, bends) = (outside.bending(bodies), is_tracked & !has(own, entry::UNBENT));
        let is_hidden = bends & !(around.eq(own) ^ inside.bending(bodies).eq(own));
        let is_boundary = has(switches, Detail::BOUNDARY).if_possible(materials.any_switch(Detail::BOUNDARY));
        let mut meeting = Self {
            here: *stack,
            beyond: is_tracked.select(front.select(inside, outside), *stack),
            is_absent: is_boundary | is_hidden,
            around: bends.select(around, uint(lanes, 0)),
            leaves: is_tracked & !front,
        };
        let declares = has(switches, Detail::DECLARED).if_possible(materials.any_switch(Detail::DECLARED));
        if declares.any() {
            let (here, beyond) = front.select((declared_outside, own), (own, declared_outside));
            (meeting.here, meeting.beyond) =
                declares.select((Stack::of(here), Stack::of(beyond)), (meeting.here, meeting.beyond));
            meeting.leaves &= !declares;
        }
        meeting
    }

    /// What multiplies radiance where the surface is absent. A boundary of a higher priority ends the glass around it.
    #[inline(always)]
    pub fn unbent_scale(&self, bodies: &Bodies) -> Float<L> {
        if !bodies.has_priorities {
            return float(self.around.lanes(), 1.0);
        }
        let ratio = rows(bodies, self.here.bending(bodies)).group(3).0.x
            / rows(bodies, self.beyond.bending(bodies)).group(3).0.x;
        self.is_absent.select(ratio * ratio, float(ratio.lanes(), 1.0))
    }
}

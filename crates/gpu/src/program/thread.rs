//! One thread's path: where it lies between stages, and the GPU's [`Sink`].

use tsuya_compile::Tables;
use tsuya_kernel::body::Stack;
use tsuya_kernel::integrator::path::{Needs, PathState};
use tsuya_kernel::integrator::{ShadowRay, Sink, Sum, crossing};
use tsuya_kernel::ray::Ray;
use tsuya_kernel::sampler::Place;
use tsuya_lanes::record::{Group, Recorder, Wgsl};
use tsuya_lanes::*;

use super::rays::{groups_of, ray_of};

// The fields of the buffer `paths`, each of which is a group of four words for every slot.
const RAY: u32 = 0;
/// With the material's handle.
pub const HIT: u32 = RAY + 2;
const SUMS: u32 = HIT + 1;
const STATE: u32 = SUMS + Sum::COUNT as u32;

/// The first of the shadow rays.
pub fn shadows(tables: &Tables) -> u32 {
    STATE + Needs::new(tables).words().div_ceil(4)
}

/// For each shadow ray: the ray, its light, and the bodies that it starts in.
pub fn shadow_fields(tables: &Tables) -> u32 {
    3 + crossing::shadow_nesting(tables).div_ceil(4) as u32
}

pub fn field_of(sum: Sum) -> u32 {
    SUMS + sum as u32
}

pub struct Thread {
    pub slot: Uint<Recorder>,
    pub needs: Needs,
    /// Whether shadow rays wait for their own stage. Otherwise they are traced at once, and need no room.
    pub defers_shadows: bool,
}

impl Thread {
    fn recorder(&self) -> Recorder {
        self.slot.lanes()
    }

    pub fn always(&self) -> Mask<Recorder> {
        Mask::splat(self.recorder(), true)
    }

    pub fn load(&self, field: u32) -> Group {
        self.recorder().read(format!("load({field}u, $0)"), &[self.slot.node()])
    }

    pub fn store(&self, field: u32, value: Group, mask: Mask<Recorder>) {
        self.recorder().statement(mask, format!("store({field}u, $0, $1)"), &[self.slot.node(), value.node()]);
    }

    pub fn load_ray(&self) -> Ray<Recorder> {
        ray_of([self.load(RAY), self.load(RAY + 1)])
    }

    pub fn store_ray(&self, ray: &Ray<Recorder>, mask: Mask<Recorder>) {
        (RAY..).zip(groups_of(ray)).for_each(|(field, group)| self.store(field, group, mask));
    }

    /// The words that are needed lie side by side.
    pub fn load_state(&self) -> PathState<Recorder> {
        let (mut state, mut words) =
            (PathState::zero(self.recorder()), (STATE..).flat_map(|field| self.load(field).words()));
        state.for_needed(self.needs, |_, word| *word = words.next().expect("there is no end of fields"));
        PathState { slots: self.slot, ..state }
    }

    pub fn store_state(&self, mut state: PathState<Recorder>, mask: Mask<Recorder>) {
        let mut words = Vec::new();
        state.for_needed(self.needs, |_, word| words.push(*word));
        words.resize(words.len().next_multiple_of(4), uint(self.recorder(), 0));
        (STATE..).zip(words.as_chunks().0).for_each(|(field, &group)| self.store(field, Group::new(group), mask));
    }

    pub fn clear_sums(&self, with_others: bool) {
        let zero = Group::new([uint(self.recorder(), 0); 4]);
        (0..if with_others { Sum::COUNT as u32 } else { 1 })
            .for_each(|sum| self.store(SUMS + sum, zero, self.always()));
    }

    /// Queues it to be traced, so many turns `later`.
    pub fn queue(&self, ray: &Ray<Recorder>, state: &PathState<Recorder>, later: u32, mask: Mask<Recorder>) {
        self.store_ray(ray, mask);
        self.store_state(*state, mask);
        self.recorder().statement(mask, format!("push(path_queue({later}u), $0)"), &[self.slot.node()]);
    }
}

impl Sink<Recorder> for Thread {
    fn place(&self, slots: Uint<Recorder>) -> Place<Recorder> {
        let [x, y, sample, _] = self.recorder().expression::<Group>("place_words($0)", &[slots.node()]).words();
        Place { x, y, sample }
    }

    fn add(
        &mut self,
        sum: Sum,
        slots: Uint<Recorder>,
        (xyz, w): (Vector<Recorder>, Float<Recorder>),
        mask: Mask<Recorder>,
    ) {
        let operands = [slots.node(), Group::of_floats(xyz, w).node()];
        self.recorder().statement(mask, format!("add({}u, $0, $1)", field_of(sum)), &operands);
    }

    fn add_if_visible(&mut self, sum: Sum, slots: Uint<Recorder>, shadow: &ShadowRay<Recorder>, mask: Mask<Recorder>) {
        let (mask, [origin, direction]) = (mask & shadow.light.is_nonzero(), groups_of(&shadow.ray));
        let [a, b, c, d, e, f] = shadow.bodies.copied().unwrap_or(Stack::of(uint(self.recorder(), 0))).entries;
        let groups = [
            origin,
            direction,
            Group::of_floats(shadow.light, shadow.reach),
            Group::new([a, b, c, d]),
            Group::new([e, f, f, f]),
        ];
        let operands = [&[slots.node()], &groups.map(Wgsl::node)[..]].concat();
        let function = if self.defers_shadows { "leave_shadow" } else { "add_visible" };
        self.recorder().statement(mask, format!("{function}({}u, $0, $1, $2, $3, $4, $5)", field_of(sum)), &operands);
    }

    fn extend(&mut self, ray: &Ray<Recorder>, state: &PathState<Recorder>, mask: Mask<Recorder>) {
        self.queue(ray, state, 1, mask);
    }
}

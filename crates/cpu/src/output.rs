//! The CPU's [`Sink`]: what the kernel's steps find goes into a thread's sums and queues.

use tsuya_kernel::integrator::path::{Needs, PathState};
use tsuya_kernel::integrator::{Event, Report, ShadowRay, Sink, Sum};
use tsuya_kernel::ray::{FAR, Ray};
use tsuya_kernel::sampler::Place;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::branches::Branches;
use crate::context::Context;
use crate::prepass::Log;
use crate::queue::Paths;
use crate::shadow::Gathered;
use crate::wave::{Sums, Wave};

pub struct Output<'a> {
    pub context: &'a Context<'a>,
    pub wave: &'a Wave,
    pub needs: Needs,
    pub gathered: &'a mut Gathered,
    pub survivors: &'a mut Paths,
    pub branches: &'a mut Branches,
    /// In a pre-pass.
    pub log: Option<&'a mut Log>,
}

impl<'a> Output<'a> {
    pub fn new(
        context: &'a Context<'a>,
        wave: &'a Wave,
        (gathered, survivors): (&'a mut Gathered, &'a mut Paths),
        branches: &'a mut Branches,
    ) -> Self {
        let needs = Needs { level: context.job.guiding.is_some().into(), ..Needs::new(context.tables()) };
        Self { context, wave, needs, gathered, survivors, branches, log: None }
    }
}

impl<S: Simd> Sink<S> for Output<'_> {
    #[inline(always)]
    fn place(&self, slots: Uint<S>) -> Place<S> {
        self.wave.place(slots)
    }

    #[inline(always)]
    fn add(&mut self, sum: Sum, slots: Uint<S>, value: (Vector<S>, Float<S>), mask: Mask<S>) {
        self.gathered.sums.add(Sums::rows_of(sum, slots), value, mask);
    }

    #[inline(always)]
    fn add_if_visible(&mut self, sum: Sum, slots: Uint<S>, shadow: &ShadowRay<S>, mask: Mask<S>) {
        self.gathered.add_if_visible(self.context, Sums::rows_of(sum, slots), shadow, mask);
    }

    #[inline(always)]
    fn extend(&mut self, ray: &Ray<S>, state: &PathState<S>, mask: Mask<S>) {
        self.survivors.states.pack(self.survivors.rays.len, *state, mask, self.needs);
        self.survivors.rays.push(ray, float(mask.lanes(), FAR), mask);
    }

    #[inline(always)]
    fn add_light_in_turn(&mut self, slots: Uint<S>, light: Vector<S>, mask: Mask<S>) {
        self.queue_light(slots.lanes(), slots, light, mask);
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        self.context.observer.is_some()
    }

    #[inline(always)]
    fn report(&mut self, slots: Uint<S>, mask: Mask<S>, report: &Report<S>) {
        if let Report::Splits { doublings, level } = report {
            self.branches.split = Some((**doublings, **level));
        } else if let Some(log) = &mut self.log {
            log.note(&slots, mask.to_bitmask(), report, &self.gathered.sums);
        }
    }

    #[cold]
    #[inline(never)]
    fn observe(&mut self, slots: Uint<S>, mask: Mask<S>, event: Event<S>) {
        if let Some(observer) = &self.context.observer {
            observer.note(self.context.tables(), (slots, mask), event, self.gathered.waiting());
        }
    }
}

impl Output<'_> {
    /// On a shadow ray that reaches nothing.
    #[inline(never)]
    #[simd]
    fn queue_light<S: Simd>(&mut self, simd: S, slots: Uint<S>, light: Vector<S>, mask: Mask<S>) {
        let (ray, reach) = (Ray::free(Vector::zero(simd), Vector::unit_z(simd)), float(simd, -1.0));
        self.add_if_visible(Sum::Color, slots, &ShadowRay { ray, reach, light, bodies: None }, mask);
    }
}

//! What a path makes of the guiding field at a surface: how much work it is worth, and which way it goes on.

use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

use super::relay;
use super::scatter::Vertex;
use super::{PathState, branch};
use crate::Purpose;
use crate::bsdf::{Bsdf, BsdfEval, BsdfSample, Draws};
use crate::guiding::{self, Field, Mixture};
use crate::integrator::{Report, Sink};
use crate::sampler::{Dimension, Sampler};
use crate::warp::Square;

/// Roulette gives no path and no shadow ray less of a chance, since what was learned may be wrong.
const LEAST_SURVIVAL: f32 = 0.2;
const LEAST_SHADOW_CHANCE: f32 = 0.02;

pub struct Advice<'a, L: Lanes> {
    pub field: &'a Field,
    cells: Uint<L>,
    pub level: Float<L>,
    pub doublings: Uint<L>,
    /// The chance that it should go on.
    pub survival: Float<L>,
    shadow_rays: Float<L>,
}

impl<'a, L: Lanes> Advice<'a, L> {
    /// For paths that keep this `weight` of the light that arrives at a point of a `class`.
    #[inline(never)]
    #[simd]
    pub fn new(
        lanes: L,
        field: &'a Field,
        (point, class): (&Vector<L>, Uint<L>),
        (state, weight): (&PathState<L>, Float<L>),
        may_split: Mask<L>,
    ) -> Self {
        let (cells, is_first) = (field.locate(*point, class), state.level.eq(0.0));
        let (Vector { x: light, y: continuations, z: branches }, shadow_rays) =
            Gather::new(&field.cells, cells).group(0);
        let level = is_first.select(weight.mul_add(light, field.dark_level), state.level);
        let (per_level, may_split) = (level.recip(), may_split & !branch::is_new(state.slots));
        let doublings = branch::doublings(state.slots, only(weight * per_level * branches, may_split));
        let survival = (weight * per_level * branch::share(doublings) * continuations).max(LEAST_SURVIVAL).min(1.0);
        // A sample's first bounce is evenly spread among its pixel's others, which roulette would spoil.
        let survival = is_first.select(float(lanes, 1.0), survival);
        Self { field, cells, level, doublings, survival, shadow_rays: shadow_rays * per_level }
    }

    /// Plays roulette with the `light` of a shadow ray.
    #[inline(always)]
    pub fn thin_out(&self, light: Vector<L>, draw: Float<L>) -> Vector<L> {
        let chance = (light.mean() * self.shadow_rays).max(LEAST_SHADOW_CHANCE).min(1.0);
        (light / chance).only(draw.lt(chance))
    }

    /// Chooses between the field's lobes and the BSDF, which has all chance outside `mask`.
    #[inline(never)]
    #[simd]
    pub fn steer<'b>(
        &self,
        lanes: L,
        point: &Vector<L>,
        sampler: &'b Sampler<'b, L>,
        mixture: &mut Mixture<L>,
        mask: Mask<L>,
    ) -> Steering<'b, L> {
        let (u, v) = sampler.pair(Dimension::Direction);
        let direction = mixture.sample((self.field, self.cells), *point, (u, v), mask);
        let rest = ((u - mixture.chance) / one_minus(mixture.chance)).max(0.0).min(float(lanes, 1.0_f32.next_down()));
        Steering { is_guided: u.lt(mixture.chance), direction, square: (rest, v), sampler }
    }
}

impl<'a, 'b, L: Lanes, B: Bsdf<'b, L>> Vertex<'a, L, B> {
    /// Asks the guiding field, if there is one yet, and splits the paths that are worth it.
    #[inline(always)]
    pub(super) fn take_advice(&mut self, lanes: L, sink: &mut impl Sink<L>, held: &'a mut Option<Advice<'a, L>>) {
        let Self { job, state, receiver, .. } = *self;
        let (albedo, is_polished) = self.bsdf.guide(lanes);
        // Even black reflects a little.
        let weight = (state.throughput * albedo).mean() + state.throughput.mean() * 0.02;
        let (class, mut level) = (guiding::class(self.point.frame.z, B::GLOSSY), state.level);
        if let Some(field) = job.guiding {
            // Only a sample's first branch gives the denoiser its guides.
            let owes_guides = is_polished & state.lacks_guides() & Mask::splat(lanes, job.settings.denoises());
            let mut may_split = receiver.mask & !owes_guides;
            if relay::is_on(job) {
                // Nor do the others have a sum for the backdrop.
                may_split &= !(self.transmits & state.clarity.gt(0.0));
            }
            may_split &= Mask::splat(lanes, job.purpose == Purpose::Picture);
            let advice @ &Advice { doublings, .. } =
                &*held.insert(Advice::new(lanes, field, (&receiver.point, class), (state, weight), may_split));
            (self.advice, level) = (Some(advice), advice.level);
            if doublings.ne(0).any() {
                self.throughput = self.throughput * branch::share(doublings);
                sink.report(state.slots, doublings.ne(0), &Report::Splits { doublings, level });
            }
        }
        if job.purpose == Purpose::Pilot {
            sink.report(
                state.slots,
                receiver.mask,
                &Report::Vertex { point: receiver.point, class: Some(class), weight, level },
            );
        }
    }

    /// From the BSDF or the field's lobes, with the pdf of both together.
    #[inline(never)]
    #[simd]
    pub(super) fn sample_guided(&self, lanes: L, advice: &Advice<L>) -> (BsdfSample<L>, Float<L>) {
        let Self { point, receiver, sampler, .. } = *self;
        let mixture = &mut Mixture::blank(lanes);
        let steering =
            advice.steer(lanes, &receiver.point, sampler, mixture, receiver.mask & !self.bsdf.guide(lanes).1);
        let (mut sample, local) = (self.bsdf.sample(point.view, &steering), point.frame.local(steering.direction));
        let pdf =
            steering.weigh(mixture, (local, self.eval(lanes, local)), point.frame.world(sample.direction), &mut sample);
        (sample, pdf)
    }
}

/// One draw serves both for the choice and for the direction, which keeps a pixel's directions evenly spread.
pub struct Steering<'a, L: Lanes> {
    pub is_guided: Mask<L>,
    /// In the world, where it `is_guided`.
    pub direction: Vector<L>,
    square: Square<L>,
    sampler: &'a Sampler<'a, L>,
}

impl<L: Lanes> Steering<'_, L> {
    /// Puts the guided directions, which are `local` in the shading frame, into the BSDF's own `sample`, and weighs all by
    /// the pdf of both ways together, which it returns. The sample's pdf stays the BSDF's, as MIS with lights needs.
    #[inline(always)]
    pub fn weigh(
        &self,
        mixture: &Mixture<L>,
        (local, eval): (Vector<L>, BsdfEval<L>),
        own_direction: Vector<L>,
        sample: &mut BsdfSample<L>,
    ) -> Float<L> {
        let is_delta = !self.is_guided & !sample.pdf.gt(0.0);
        let (value, bsdf_pdf) = self.is_guided.select((eval.value, eval.pdf), (sample.weight * sample.pdf, sample.pdf));
        let guided_pdf = mixture.pdf(local.lanes(), self.is_guided.select(self.direction, own_direction));
        let (rest, is_valid) = (one_minus(mixture.chance), bsdf_pdf.gt(1e-30));
        let pdf = bsdf_pdf.mul_add(rest, guided_pdf);
        let weight = is_delta.select(sample.weight / rest, (value / pdf).only(is_valid));
        *sample = BsdfSample { direction: self.is_guided.select(local, sample.direction), weight, pdf: bsdf_pdf };
        pdf
    }
}

impl<L: Lanes> Draws<L> for Steering<'_, L> {
    #[inline(always)]
    fn direction(&self) -> Square<L> {
        self.square
    }

    #[inline(always)]
    fn lobe(&self) -> Float<L> {
        self.sampler.lobe()
    }
}

//! The shading stage: at a hit, a path takes the light that is emitted, aims at lights, and scatters.

use std::f32::consts::PI;

use tsuya_compile::material::{Detail, Handle, Kind, Slot};
use tsuya_compile::rules::ROULETTE_THROUGHPUT;
use tsuya_compile::rules::SPARED_SEGMENTS;

use super::queue::{DIRECT, Paths, SHARP, SORTED, State};
use super::{Bounce, watch};
use crate::inputs::Inputs;
use crate::lanes::math::exp;
use crate::lanes::*;
use crate::light::{self, Receiver, emission, lamp};
use crate::material::{Conductor, Diffuse, Glass, Material, Metal, Phong, Principled, RoughGlass, Site};
use crate::random::{Dimension, Random};
use crate::ray::{FAR, Traced};
use crate::surface::Surface;
use crate::wave::GUIDED;

impl<'a> Bounce<'a> {
    #[inline(never)]
    #[simd]
    pub(super) fn drain<S: Simd>(&mut self, simd: S, kind: Kind, queue: &mut Paths<SORTED>) {
        let (tables, mut surface) = (&self.job.world.tables, Surface::blank(simd));
        for at in blocks(queue.rays.len) {
            let traced = queue.rays.traced(simd, at);
            let (handles, mask) = (queue.materials.load(simd, at), queue.rays.live(simd, at));
            surface.set(simd, &tables.primitives, &traced, handles, mask);
            let inputs = Inputs { materials: &tables.materials, surface: &surface, handles, mask };
            let mut state = queue.states.load(simd, at, self.needs);
            if self.needs.medium {
                // From behind, a body's own surface says what the path has come through.
                state.medium = (inputs.flagged(Handle::ABSORBS) & !surface.contact.front).select(handles, state.medium);
                state.throughput = state.throughput
                    * transmittance(simd, &inputs, state.medium, state.travelled + traced.hit.distance);
            }
            let mut glow = Vector::zero(simd);
            if inputs.flagged(Handle::EMITS).any_true() {
                glow = self.take_emission(simd, &traced, &inputs, &state);
            }
            if let Some(observer) = &self.job.observer {
                observer.hit(&tables.primitives, state.slots, &inputs, inputs.normal().0);
                observer.give(state.slots, None, glow, mask);
            }
            match kind {
                Kind::Diffuse => self.scatter::<S, Diffuse<S>>(simd, &inputs, &state, &glow),
                Kind::Metal => self.scatter::<S, Metal<S>>(simd, &inputs, &state, &glow),
                Kind::Glass => self.scatter::<S, Glass<S>>(simd, &inputs, &state, &glow),
                Kind::Phong => self.scatter::<S, Phong<S>>(simd, &inputs, &state, &glow),
                Kind::Conductor => self.scatter::<S, Conductor<S>>(simd, &inputs, &state, &glow),
                Kind::RoughGlass => self.scatter::<S, RoughGlass<S>>(simd, &inputs, &state, &glow),
                Kind::Principled => self.scatter::<S, Principled<S>>(simd, &inputs, &state, &glow),
                Kind::None if self.job.settings.denoises() => {
                    self.gathered.sums.guide(simd, state.slots, (surface.smooth_normal, glow), mask)
                }
                Kind::None => {}
            }
        }
        queue.rays.len = 0;
    }

    /// Returns the light that was added.
    #[inline(never)]
    #[simd]
    fn take_emission<S: Simd>(
        &mut self,
        simd: S,
        traced: &Traced<S>,
        inputs: &Inputs<S>,
        state: &State<S>,
    ) -> Vector<S> {
        let (world, mut radiance) = (self.job.world, emission::emitted(simd, inputs, state.density.simd_eq(DIRECT)));
        let aimed_at = inputs.flagged(Handle::EMITS) & state.density.simd_gt(0.0);
        if aimed_at.any_true() && !world.tables.lights.lamps.rows.is_empty() {
            let other = lamp::density(simd, world, traced, (state.receiver, state.travelled), aimed_at);
            radiance = radiance * light::weight(state.density, other);
        }
        let light = self.clamped(state.throughput * radiance, self.segment - 1);
        self.gathered.sums.add(state.slots, light, inputs.mask);
        light
    }

    #[inline(never)]
    #[simd]
    fn scatter<S: Simd, M: Material<'a, S>>(
        &mut self,
        simd: S,
        inputs: &Inputs<S>,
        state: &State<S>,
        glow: &Vector<S>,
    ) {
        let (world, surface, settings) = (self.job.world, inputs.surface, self.job.settings);
        let site = Site::new(&world.albedos, *inputs, M::GLOSSY);
        let (material, random) = (M::load(&site), self.wave.random(state.slots, self.segment));
        let transmits = material.transmits(simd);
        let receiver =
            Receiver { surface, normal: site.frame.z.only(!transmits), mask: inputs.mask & !material.is_exact(simd) };
        let beyond = if self.needs.medium { medium_beyond(inputs, state.medium) } else { state.medium };

        for source in 0..if receiver.mask.any_true() { world.tables.lights.sources() } else { 0 } {
            let arrival = light::arrival(simd, world, source, &receiver, &random);
            let direction = site.frame.local(arrival.direction);
            let (evaluated, through) = (material.eval(site.view, direction), transmits & direction.z.simd_lt(0.0));
            let mut light = state.throughput
                * evaluated.value
                * arrival.intensity
                * (light::weight(arrival.density, evaluated.density) * PI);
            if self.needs.medium {
                light = light
                    * transmittance(
                        simd,
                        inputs,
                        through.select(beyond, state.medium),
                        only(arrival.reach, arrival.reach.simd_lt(FAR)),
                    );
            }
            let (ray, arrives) =
                surface.shadow_ray((arrival.direction, arrival.reach), through, settings.terminator_fix);
            let light = self.clamped(light, self.segment);
            if let Some(observer) = &self.job.observer {
                self.watch_light(observer, (source, &receiver, &random), (state.slots, &arrival), light, arrives);
            }
            self.gathered.add_if_clear(self.job, (&ray, arrival.reach), state.slots, light, receiver.mask & arrives);
        }

        let mut slots = state.slots;
        if settings.denoises() && (inputs.mask & !has(slots, GUIDED)).any_true() {
            // Mirrors and clear glass are guided by what they show.
            let (albedo, shows_more) = material.guide(simd);
            self.gathered.sums.guide(
                simd,
                slots,
                (site.frame.z, state.throughput * albedo + *glow),
                inputs.mask & !shows_more,
            );
            self.gathered.sums.soften(slots, inputs.mask & shows_more);
            slots = shows_more.select(slots, slots | GUIDED);
        }
        let scattered = material.sample(site.view, &random);
        let (mut direction, through) =
            (site.frame.world(scattered.direction).renormalize(), transmits & scattered.direction.z.simd_lt(0.0));
        let (astray, mut alive) = (surface.is_astray(direction, through), inputs.mask);
        if astray.any_true() {
            direction = surface.bend(direction, through, astray);
            alive &= !astray | Mask::splat(simd, settings.terminator_fix);
        }
        let exact = state.density.simd_eq(DIRECT).select(float(simd, DIRECT), float(simd, SHARP));
        let onward = State {
            slots,
            throughput: self.roulette(state.throughput * scattered.weight, &random),
            density: scattered.density.simd_gt(0.0).select(scattered.density, exact),
            receiver: receiver.normal,
            travelled: float(simd, 0.0),
            medium: through.select(beyond, state.medium),
        };
        alive &= onward.throughput.is_nonzero();
        if let Some(observer) = &self.job.observer {
            watch::scatter(
                observer,
                (slots, inputs.mask),
                &scattered,
                onward.throughput,
                [through, material.traps(site.view), alive],
            );
        }
        self.survivors.states.pack(self.survivors.rays.len, &onward, alive, self.needs);
        self.survivors.rays.push(&surface.spawn(direction, through), float(simd, FAR), alive);
    }

    /// Ends dim paths at random and brightens the rest by as much, which leaves the mean as it was.
    #[inline(always)]
    fn roulette<S: Simd>(&self, throughput: Vector<S>, random: &Random<S>) -> Vector<S> {
        if self.segment < SPARED_SEGMENTS {
            return throughput;
        }
        let survival = (throughput.max_element() * (1.0 / ROULETTE_THROUGHPUT)).min(1.0);
        (throughput / survival).only(!random.single(Dimension::Roulette).simd_ge(survival))
    }
}

/// The medium that a path is in once it has gone through the surface.
#[inline(always)]
fn medium_beyond<S: Simd>(inputs: &Inputs<S>, here: Uint<S>) -> Uint<S> {
    let entered =
        (inputs.flagged(Handle::ABSORBS) & inputs.surface.contact.front).select(inputs.handles, uint(inputs.simd(), 0));
    has(inputs.details().switches, Detail::THIN).select(here, entered)
}

/// Beer's law.
#[inline(never)]
#[simd]
fn transmittance<S: Simd>(simd: S, inputs: &Inputs<S>, medium: Uint<S>, distance: Float<S>) -> Vector<S> {
    let depth = Inputs { handles: medium, ..*inputs }.get(Slot::Absorption) * -distance;
    Vector::select(medium.simd_ne(0), Vector::new(exp(depth.x), exp(depth.y), exp(depth.z)), Vector::one(simd))
}

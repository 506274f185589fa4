//! Ray casting: colour = Kd Ia + Σ Ii (Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ) over the lights that the point can see.
//!
//! What emits adds its own light, and lights nothing else. Where a surface lets light through, the ray goes on.

use tsuya_compile::material::{Detail, Handle};
use tsuya_lanes::math::{one_minus, saturate};
use tsuya_lanes::*;
use tsuya_scene::DepthCue;

use super::crossing::{Crossing, Onward};
use super::sink::guide;
use super::{Emitter, Event, ShadowRay, Sink, Sum, backdrop, footprint};
use crate::bsdf::Phong;
use crate::inputs::Inputs;
use crate::light::{self, LightSample, emission};
use crate::sampler::{Dimension, Sampler};
use crate::surface::Surface;
use crate::{Job, transparency, warp};

/// For each sample.
const OCCLUSION_RAYS: usize = 2;

/// Shades one layer. `surface` is room to work in.
#[inline(always)]
pub fn cast<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    crossing: &Crossing<L>,
    (slots, throughput): (Uint<L>, &mut Vector<L>),
    surface: &mut Surface<L>,
) -> Option<Onward<L>> {
    let (lanes, tables, traced) = (slots.lanes(), job.world.tables, &crossing.traced);
    let (mask, missed) = (crossing.mask & traced.hit.found(), crossing.mask & !traced.hit.found());
    if missed.any() {
        backdrop::show(lanes, job, sink, (slots, *throughput), (&traced.ray, float(lanes, 0.0)), missed);
    }
    if !mask.any() {
        return None;
    }
    let (handles, transparent) = crossing.materials(tables);
    surface.set(lanes, tables, traced, handles, mask);
    if footprint::matters(job) {
        footprint::apply(lanes, job, surface, sink.place(slots).sample, mask);
    }
    let inputs = Inputs::new(tables, surface, handles, mask);
    transparency::for_parts(
        &inputs,
        &mut (),
        #[inline(always)]
        |(), part, share| shade(lanes, job, sink, part, (slots, *throughput * share)),
    );
    if !transparent.any() {
        return None;
    }
    let dimmed =
        *throughput * transparency::through(lanes, &job.world, &inputs.within(transparent)) * one_minus(veil(&inputs));
    *throughput = transparent.select(dimmed, *throughput);
    Some(Onward::through(surface, transparent & dimmed.is_nonzero()))
}

/// A ray caster follows no ray into a medium, so a boundary shows as a haze with this alpha.
#[inline(always)]
fn veil<L: Lanes>(inputs: &Inputs<L>) -> Float<L> {
    only(float(inputs.lanes(), 0.25), inputs.switched(Detail::BOUNDARY))
}

/// How far points have faded, and into what colour.
#[inline(always)]
fn depth_cue<L: Lanes>(job: &Job, point: Vector<L>, DepthCue { center, length }: DepthCue) -> (Float<L>, Vector<L>) {
    let (lanes, lights, white) = (point.lanes(), &job.world.tables.lights, glam::Vec3::ONE);
    let depth = (point - Vector::splat(lanes, center)).dot(Vector::splat(lanes, job.view.forward));
    let sky = if lights.environment.is_some() { white } else { lights.sky_bottom.midpoint(lights.sky_top) };
    let color = if lights.transparent { white } else { lights.backdrop.unwrap_or(sky) };
    // A little white shows much on a dark colour, so it starts slowly.
    let share = saturate(depth / uniform(lanes, length));
    (share * share, Vector::splat(lanes, color))
}

/// A point on a material that is no mix.
struct Shading<'a, L: Lanes> {
    job: &'a Job<'a>,
    inputs: &'a Inputs<'a, L>,
    slots: Uint<L>,
    material: Phong<L>,
    normal: Vector<L>,
    /// Of its light, what reaches the camera.
    share: Vector<L>,
}

#[inline(never)]
#[simd]
fn shade<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    inputs: &Inputs<L>,
    (slots, share): (Uint<L>, Vector<L>),
) {
    let (mut material, normal, whole) =
        (Phong::look(inputs), inputs.normal().0, share * (transparency::alpha(inputs) + veil(inputs)));
    if inputs.flagged(Handle::TRANSPARENT).any() {
        material.diffuse = material.diffuse * one_minus(transparency::pane(lanes, &job.world, inputs).max_element());
    }
    let (mut share, mut haze) = (whole, Vector::zero(lanes));
    if let Some(cue) = job.world.tables.lights.depth_cue {
        let (faded, color) = depth_cue(job, inputs.surface.contact.point, cue);
        (share, haze) = (whole * one_minus(faded), whole * color * faded);
    }
    let (mut ambient, mut glow) = (share * material.diffuse * Vector::splat(lanes, job.ambient), Vector::zero(lanes));
    if inputs.flagged(Handle::EMITS).any() {
        glow = share * emission::emitted(lanes, inputs, inputs.mask);
        backdrop::spare_unlit(job, sink, inputs, slots, glow);
    }
    if sink.is_observed() {
        sink.observe(slots, inputs.mask, Event::Hit(inputs, normal));
        sink.observe(slots, inputs.mask, Event::Light(Emitter::Surface, glow));
        sink.observe(slots, inputs.mask & job.settings.occlusion.is_none(), Event::Light(Emitter::Ambient, ambient));
        sink.observe(slots, inputs.mask & haze.is_nonzero(), Event::Light(Emitter::Background, haze));
        sink.observe(slots, inputs.mask, Event::Look(&material));
    }
    if job.settings.denoises() {
        guide(lanes, sink, slots, (normal * whole.mean(), share * material.diffuse + glow + haze), inputs.mask);
    }
    let (shading, points) = (Shading { job, inputs, slots, material, normal, share }, &job.world.tables.lights.points);
    if let Some(reach) = job.settings.occlusion {
        shading.occlude(sink, ambient, uniform(lanes, reach));
        ambient = Vector::zero(lanes);
    }
    shading.add(sink, ambient + glow + haze);
    for (are_suns, count) in [(true, job.suns.len()), (false, points.len())] {
        lanes.count(
            count,
            #[inline(always)]
            |number| {
                let (emitter, sample) = if are_suns {
                    let sun = lanes.row(&job.suns, number);
                    // Nothing blocks a ray that has no length.
                    let (sample, never) = (light::from_sun(lanes, &sun), float(lanes, -1.0));
                    let reach = sun.group(1).1.ne(0.0).select(sample.reach, never);
                    (Emitter::Sun(lanes.counted(number)), LightSample { reach, ..sample })
                } else {
                    let point = inputs.surface.contact.point;
                    (Emitter::Point(lanes.counted(number)), light::from_point(&lanes.row(points, number), point))
                };
                shading.reflect(sink, emitter, &sample);
            },
        );
    }
}

impl<L: Lanes> Shading<'_, L> {
    /// A sample's light keeps one order only if all that comes after a shadow ray waits its turn.
    #[inline(always)]
    fn add(&self, sink: &mut impl Sink<L>, light: Vector<L>) {
        let (settings, materials) = (self.job.settings, self.inputs.materials);
        if settings.occlusion.is_some() || (settings.shadows && materials.any(Handle::TRANSPARENT)) {
            sink.add_light_in_turn(self.slots, light, self.inputs.mask);
        } else {
            sink.add_light(self.slots, light, self.inputs.mask);
        }
    }

    /// Ambient occlusion: adds the share of `ambient` for which there is nothing within `reach`.
    #[inline(always)]
    fn occlude(&self, sink: &mut impl Sink<L>, ambient: Vector<L>, reach: Float<L>) {
        let (lanes, surface, mask) = (reach.lanes(), self.inputs.surface, self.inputs.mask);
        let (frame, through) = (Frame::around(surface.smooth_normal), Mask::splat(lanes, false));
        let sampler = Sampler::new(&self.job.salts, sink.place(self.slots)).at_depth(uint(lanes, 1), mask);
        let light = ambient * (1.0 / OCCLUSION_RAYS as f32);
        lanes.count(
            OCCLUSION_RAYS,
            #[inline(always)]
            |number| {
                let direction =
                    frame.world(warp::cosine(sampler.again(lanes.counted(number)).pair(Dimension::Direction)));
                let ray =
                    surface.spawn(surface.bend(direction, through, surface.is_astray(direction, through)), through);
                if sink.is_observed() {
                    let (sample, tested) = (&LightSample::delta(direction, reach, light), Some(mask));
                    sink.observe(
                        self.slots,
                        mask,
                        Event::LightSample { emitter: Emitter::Ambient, sample, light, tested, terms: None },
                    );
                }
                sink.add_if_visible(Sum::Color, self.slots, &ShadowRay { ray, reach, light, bodies: None }, mask);
            },
        );
    }

    /// Adds the diffuse and specular terms of one light.
    #[inline(always)]
    fn reflect(&self, sink: &mut impl Sink<L>, emitter: Emitter<L>, sample: &LightSample<L>) {
        let (surface, settings, mask) = (self.inputs.surface, self.job.settings, self.inputs.mask);
        let reflection = self.material.reflection(self.normal, surface.view, sample.direction);
        let light = self.share * sample.intensity * (reflection.diffuse + reflection.specular);
        let (toward, through) = ((sample.direction, sample.reach), Mask::splat(mask.lanes(), false));
        let (ray, arrives) = surface.shadow_ray(toward, through, settings.terminator_fix);
        if sink.is_observed() {
            let (tested, terms) = (settings.shadows.then_some(mask & arrives), Some((&reflection, self.share)));
            sink.observe(self.slots, mask, Event::LightSample { emitter, sample, light, tested, terms });
        }
        if settings.shadows {
            sink.add_if_visible(
                Sum::Color,
                self.slots,
                &ShadowRay { ray, reach: sample.reach, light, bodies: None },
                mask & arrives,
            );
        } else {
            self.add(sink, light);
        }
    }
}

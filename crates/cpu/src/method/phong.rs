//! Ray casting: colour = Kd Ia + Σ Ii (Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ) over the lights that the point can see.
//!
//! What emits adds its own light, and lights nothing else. Where a surface lets light through, the ray goes on.

use tsuya_compile::material::Handle;
use tsuya_compile::rules::OCCLUSION_RAYS;

use super::Job;
use super::outlines::Outlines;
use super::path::Paths;
use crate::camera::Placement;
use crate::inputs::Inputs;
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::light::{self, Arrival, emission};
use crate::material::Phong;
use crate::material::phong::Reflection;
use crate::observer::Observer;
use crate::observer::record::{Gift, Source, Terms};
use crate::random::Dimension;
use crate::ray::FAR;
use crate::shadow::Gathered;
use crate::shape::Splat;
use crate::surface::{self, Surface};
use crate::veil::{self, Layers, Onward};
use crate::warp;
use crate::wave::Wave;

#[simd]
pub fn render<S: Simd>(
    simd: S,
    job: &Job,
    wave: &Wave,
    (paths, outlines): (&mut Paths, &mut Outlines),
    layers: &mut Layers,
    gathered: &mut Gathered,
) {
    if job.settings.outlines {
        outlines.measure(simd, job, wave, paths, layers);
    }
    job.look(simd, (&job.view, Placement::CenterFirst), wave, paths, layers);
    if let Some(observer) = &job.observer {
        observer.start(simd, wave, &paths.rays, &paths.states.slots);
    }
    let (Paths { rays, states, .. }, world, tables) = (paths, job.world, &job.world.tables);
    let mut surface = Surface::blank(simd);
    layers.follow(
        simd,
        world,
        (rays, true),
        #[inline(always)]
        |visit| {
            let (slots, traced) = (states.slots.load(simd, visit.at), &visit.traced);
            let throughput = if visit.layer == 0 { Vector::one(simd) } else { states.throughput.load(simd, visit.at) };
            let mut shown = visit.mask;
            if job.settings.outlines && visit.layer == 0 {
                shown &= !outlines.inked(simd, job, visit.at);
            }
            let (mask, missed) = (shown & traced.hit.found(), shown & !traced.hit.found());
            if missed.any_true() {
                // What nearer layers left waiting must be added first, or the order would depend on the wave's size.
                if visit.layer > 0 {
                    gathered.flush(simd, job);
                }
                job.show_background(simd, (wave, gathered), (slots, throughput), &traced.ray, missed);
            }
            if !mask.any_true() {
                return None;
            }
            let handles = surface::materials(&tables.primitives, traced, mask);
            surface.set(simd, &tables.primitives, traced, handles, mask);
            let inputs = Inputs { materials: &tables.materials, surface: &surface, handles, mask };
            veil::for_parts(
                &inputs,
                #[inline(always)]
                |part, share| shade(simd, (job, wave), part, (slots, throughput * share), gathered),
            );
            let veiled = inputs.within(inputs.flagged(Handle::VEILED));
            if !veiled.mask.any_true() {
                return None;
            }
            let throughput = throughput * veil::through(simd, world, &veiled);
            states.throughput.store(visit.at, throughput);
            Some(Onward { ray: surface.pass(), reach: float(simd, FAR), mask: veiled.mask & throughput.is_nonzero() })
        },
    );
    gathered.flush(simd, job);
}

/// Adds the light from materials that are no mix.
#[inline(never)]
#[simd]
fn shade<S: Simd>(
    simd: S,
    (job, wave): (&Job, &Wave),
    inputs: &Inputs<S>,
    (slots, share): (Uint<S>, Vector<S>),
    gathered: &mut Gathered,
) {
    let (lights, surface, mask) = (&job.world.tables.lights, inputs.surface, inputs.mask);
    let (mut material, normal, share) = (Phong::look(inputs), inputs.normal().0, share * veil::alpha(inputs));
    if inputs.flagged(Handle::VEILED).any_true() {
        material.diffuse = material.diffuse * rest(veil::pane(simd, job.world, inputs).max_element());
    }
    let (mut ambient, mut glow) = (share * material.diffuse * Vector::splat(simd, job.ambient), Vector::zero(simd));
    if inputs.flagged(Handle::EMITS).any_true() {
        glow = share * emission::emitted(simd, inputs, mask);
    }
    if let Some(observer) = &job.observer {
        observer.hit(&job.world.tables.primitives, slots, inputs, normal);
        observer.give(slots, None, glow, mask);
        observer.give(
            slots,
            Some(Source::Ambient),
            ambient,
            mask & Mask::splat(simd, job.settings.occlusion.is_none()),
        );
        watch_look(observer, slots, &material, mask);
    }
    if job.settings.denoises() {
        gathered.sums.guide(simd, slots, (normal * share.mean(), share * material.diffuse + glow), mask);
    }
    if let Some(reach) = job.settings.occlusion {
        let (frame, random, through) =
            (Frame::around(surface.smooth_normal), wave.random(slots, 1), Mask::splat(simd, false));
        for ray in 0..OCCLUSION_RAYS {
            let direction = frame.world(warp::cosine(random.again(ray).pair(Dimension::Direction)));
            let ray = surface.spawn(surface.bend(direction, through, surface.is_astray(direction, through)), through);
            let arrival = Arrival {
                direction,
                reach: float(simd, reach),
                intensity: ambient * (1.0 / OCCLUSION_RAYS as f32),
                density: float(simd, 0.0),
            };
            if let Some(observer) = &job.observer {
                watch_light(
                    observer,
                    (slots, mask),
                    (Source::Ambient, &arrival, None),
                    arrival.intensity,
                    Some(gathered.next_places(arrival.intensity, mask)),
                );
            }
            gathered.add_if_clear(job, (&ray, arrival.reach), slots, arrival.intensity, mask);
        }
        ambient = Vector::zero(simd);
    }
    // A sample's light keeps one order only if all that comes after a shadow ray waits in the same queue.
    let queues =
        job.settings.occlusion.is_some() || (job.settings.shadows && job.world.tables.materials.any(Handle::VEILED));
    if queues {
        gathered.add_if_clear(job, (&surface.pass(), float(simd, -1.0)), slots, ambient + glow, mask);
    } else {
        gathered.sums.add(slots, ambient + glow, mask);
    }
    for index in 0..job.suns.len() + lights.points.len() {
        let arrival = match job.suns.get(index) {
            Some(sun) => light::from_sun(simd, sun),
            None => light::from_point(&Splat(simd, &lights.points[index - job.suns.len()]), surface.contact.point),
        };
        let reflection = material.reflection(normal, surface.view, arrival.direction);
        let light = share * arrival.intensity * (reflection.diffuse + reflection.specular);
        let (aim, through) = ((arrival.direction, arrival.reach), Mask::splat(simd, false));
        let shadow = if job.settings.shadows {
            Some(surface.shadow_ray(aim, through, job.settings.terminator_fix))
        } else {
            None
        };
        if let Some(observer) = &job.observer {
            let source = index.checked_sub(job.suns.len()).map_or(Source::Sun(index), Source::Point);
            let places = shadow.map(|(_, arrives)| gathered.next_places(light, mask & arrives));
            watch_light(observer, (slots, mask), (source, &arrival, Some((&reflection, share))), light, places);
        }
        if let Some((ray, arrives)) = &shadow {
            gathered.add_if_clear(job, (ray, arrival.reach), slots, light, mask & *arrives);
        } else if queues {
            gathered.add_if_clear(job, (&surface.pass(), float(simd, -1.0)), slots, light, mask);
        } else {
            gathered.sums.add(slots, light, mask);
        }
    }
}

#[inline(never)]
fn watch_look<S: Simd>(observer: &Observer, slots: Uint<S>, material: &Phong<S>, mask: Mask<S>) {
    for watched in observer.watched(slots, mask) {
        let look = (
            material.diffuse.lane(watched.lane),
            material.specular.lane(watched.lane),
            material.shininess[watched.lane],
        );
        observer.log().step(watched).hit.iter_mut().for_each(|hit| hit.look = Some(look));
    }
}

/// A reflection, and the share of it that reaches the camera.
type Seen<'a, S> = (&'a Reflection<S>, Vector<S>);

/// `places` are those of the shadow rays, if any.
#[inline(never)]
fn watch_light<S: Simd>(
    observer: &Observer,
    (slots, mask): (Uint<S>, Mask<S>),
    (source, arrival, reflection): (Source, &Arrival<S>, Option<Seen<S>>),
    light: Vector<S>,
    places: Option<(usize, Mask<S>)>,
) {
    for watched in observer.watched(slots, mask) {
        let (lane, intensity) = (watched.lane, arrival.intensity.lane(watched.lane));
        let terms = reflection.map(|(parts, share)| {
            let [diffuse, specular] =
                [parts.diffuse, parts.specular].map(|part| share.lane(lane) * intensity * part.lane(lane));
            Terms {
                intensity,
                cosine: parts.cosine[lane],
                mirrored: parts.mirrored.lane(lane),
                alignment: parts.alignment[lane],
                diffuse,
                specular,
            }
        });
        let (offered, aim) = (light.lane(lane), Some((arrival.direction.lane(lane), arrival.reach[lane])));
        let gift = Gift {
            source,
            offered,
            arrived: if places.is_some() { glam::Vec3::ZERO } else { offered },
            aim,
            blocker: None,
            terms,
        };
        observer.log().offer(watched, gift, places.unwrap_or((0, Mask::splat(slots.token(), false))));
    }
}

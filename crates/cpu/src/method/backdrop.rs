//! What camera rays see when they hit nothing: the background, and on it the floor's shadow.

use tsuya_scene::{Method, ToneMapping};

use super::Job;
use crate::lanes::*;
use crate::light;
use crate::observer::record::Source;
use crate::random::Dimension;
use crate::ray::Ray;
use crate::shadow::Gathered;
use crate::wave::{Region, Wave};

impl Job<'_> {
    /// Whether anything tells the background apart from what is in front of it.
    pub fn keeps_backdrop(&self) -> bool {
        let (lights, settings) = (&self.world.tables.lights, self.settings);
        lights.transparent
            || lights.floor.is_some()
            || settings.tone_mapping != ToneMapping::None
            || settings.denoises()
    }

    #[inline(never)]
    #[simd]
    pub(super) fn show_background<S: Simd>(
        &self,
        simd: S,
        (wave, gathered): (&Wave, &mut Gathered),
        (slots, throughput): (Uint<S>, Vector<S>),
        ray: &Ray<S>,
        mask: Mask<S>,
    ) {
        let (lights, settings, mut light) = (&self.world.tables.lights, self.settings, Vector::zero(simd));
        if !lights.transparent {
            light = throughput
                * if let Some(color) = lights.backdrop {
                    Vector::splat(simd, color)
                } else {
                    light::sky(lights, ray.direction, light.x, mask)
                };
            gathered.sums.add(slots, light, mask);
        }
        if let Some(observer) = &self.observer {
            observer.miss(slots, ray.direction, mask);
            observer.give(slots, Some(Source::Background), light, mask);
        }
        if self.keeps_backdrop() {
            gathered.sums.note_backdrop(slots, throughput, light, mask);
        }
        // The ray caster has no noise unless occlusion is asked for.
        let is_wanted = settings.method == Method::Path || settings.occlusion.is_some();
        let Some(floor) = lights.floor.as_ref().filter(|floor| is_wanted && !floor.directions.is_empty()) else {
            return;
        };
        let distance = (-ray.origin.y + floor.height) / ray.direction.y;
        let point = Vector { y: float(simd, floor.height), ..ray.origin.along(ray.direction, distance) };
        let mask = mask & ray.direction.y.simd_lt(0.0) & distance.simd_gt(0.0) & distance.simd_lt(1e14);
        if !mask.any_true() {
            return;
        }
        // The shadow is all there to begin with, and light that arrives takes it away. It fades with its caster's
        // distance because rays are of random length.
        let (choice, length) = wave.random(slots, 0).pair(Dimension::Floor);
        let direction = Gather::new(&floor.directions, to_uint(choice * floor.directions.len() as f32)).group(0).0;
        let (slots, shadow) = (Region::Marks.slots(slots), Vector { x: throughput.mean(), ..Vector::zero(simd) });
        let ray = Ray { left: uint(simd, floor.id), ..Ray::free(point, direction) };
        gathered.sums.add(slots, shadow, mask);
        gathered.add_if_clear(self, (&ray, length * floor.reach), slots, -shadow, mask);
    }
}

//! Ray casting: colour = Kd Ia + Σ Ii (Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ) over the lights that the point can see.

use tsuya_compile::material::Handle;

use super::Job;
use super::path::Paths;
use crate::camera::Placement;
use crate::lanes::*;
use crate::light;
use crate::material::Phong;
use crate::shadow::Gathered;
use crate::surface::{self, Surface};
use crate::wave::Wave;

#[simd]
pub fn render<S: Simd>(simd: S, job: &Job, wave: &Wave, paths: &mut Paths, gathered: &mut Gathered) {
    let (Paths { rays, slots, .. }, tables) = (paths, job.tables);
    job.look(simd, (&job.view, Placement::CenterFirst), wave, (rays, slots), &mut gathered.stream);
    for at in blocks(rays.len) {
        let (ray, hit, slots) = (rays.ray(simd, at), rays.hit(simd, at), slots.load(simd, at));
        let found = hit.found();
        if tables.lights.transparent {
            gathered.sums.make_transparent(slots, !found);
        } else if !found.all_true() {
            gathered.sums.add(slots, light::sky(&tables.lights, ray.direction), !found);
        }
        if !found.any_true() {
            continue;
        }

        let surface = Surface::new(simd, &tables.primitives, &ray, &hit, found);
        let looks = Gather::new(
            &tables.materials.looks,
            surface::materials(&tables.primitives, hit.id, found) & Handle::INDEX_MASK,
        );
        let (color, shininess) = looks.group(0);
        let material = Phong { diffuse: color * surface.tint, specular: looks.group(1).0, shininess };
        gathered.sums.add(slots, material.diffuse * Vector::splat(simd, tables.lights.ambient), found);
        for lamp in &tables.lights.punctual {
            let arrival = light::arrival(lamp, surface.contact.point);
            let light =
                arrival.intensity * material.reflection(surface.contact.normal, -ray.direction, arrival.direction);
            if job.settings.shadows {
                let to_lamp = surface.spawn(arrival.direction, Mask::splat(simd, false));
                gathered.add_if_clear(job.tracer, (&to_lamp, arrival.reach), slots, light, found);
            } else {
                gathered.sums.add(slots, light, found);
            }
        }
    }
    gathered.flush(simd, job.tracer);
}

//! The two ways to find a sample's colour, and the passes beside them.

mod backdrop;
pub mod outlines;
pub mod passes;
pub mod path;
pub mod phong;

use path::Paths;
use tsuya_compile::View;
use tsuya_compile::light::Sun;
use tsuya_compile::material::{Detail, Handle};
use tsuya_scene::{Color, Settings};

use crate::camera::{self, Placement};
use crate::lanes::*;
use crate::observer::Observer;
use crate::ray::FAR;
use crate::shape::is_inside;
use crate::surface::{self, Surface};
use crate::trace::{DepthBuffer, Query};
use crate::veil::{Layers, Onward};
use crate::wave::Wave;
use crate::world::World;

/// What all tiles of one picture share.
pub struct Job<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub view: View,
    /// Where there is one, camera rays use the tracer only for instances.
    pub depth_buffer: Option<DepthBuffer>,
    /// For the ray caster: the scene's own, with what stands in for a studio.
    pub ambient: Color,
    pub suns: Vec<Sun>,
    pub observer: Option<Observer>,
}

impl Job<'_> {
    /// Fills `paths` with the camera rays of `wave`, their slots and their hits.
    fn look<S: Simd>(
        &self,
        simd: S,
        (view, placement): (&View, Placement),
        wave: &Wave,
        paths: &mut Paths,
        layers: &mut Layers,
    ) {
        let (rays, primitives) = (&mut paths.rays, &self.world.tables.primitives);
        camera::generate(simd, view, wave, (placement, self.settings.filter), rays, &mut paths.states.slots);
        // A ray never meets the flat primitive that it has left.
        if self.world.tables.lights.floor.is_some() {
            (0..rays.len).for_each(|index| rays.left.set(index, self.world.floor()));
        }
        match &self.depth_buffer {
            Some(depth_buffer) => {
                depth_buffer.trace(simd, primitives, wave, rays);
                self.world.tracer.trace_instances(
                    simd,
                    &primitives.instances,
                    rays,
                    Query::Nearest,
                    &mut layers.scratch,
                );
            }
            None => self.world.trace(simd, rays, Query::NearestInBeams, &mut layers.scratch),
        }
        if self.world.tables.materials.any_hides_back {
            self.look_past_backs(simd, paths, layers);
        }
    }

    /// Takes camera rays on through the backs of one-sided materials, as if they had met nothing there.
    #[inline(never)]
    #[simd]
    fn look_past_backs<S: Simd>(&self, simd: S, Paths { rays, states, .. }: &mut Paths, layers: &mut Layers) {
        let tables = &self.world.tables;
        (0..rays.len).for_each(|index| states.travelled.set(index, 0.0));
        layers.follow(
            simd,
            self.world,
            (rays, true),
            #[inline(always)]
            |visit| {
                let behind = visit.mask & visit.traced.hit.found() & is_inside(&visit.traced.hit);
                if !behind.any_true() || !visit.may_go_on {
                    return None;
                }
                let indices = surface::materials(&tables.primitives, &visit.traced, behind) & Handle::INDEX_MASK;
                let mask = behind
                    & has(Gather::new(&tables.materials.details, indices).group(0).0.x.to_bits(), Detail::HIDES_BACK);
                let surface = Surface::new(simd, &tables.primitives, &visit.traced, indices, mask);
                states.travelled.store_where(
                    visit.at,
                    states.travelled.load(simd, visit.at) + visit.traced.hit.distance,
                    mask,
                );
                Some(Onward { ray: surface.pass(), reach: float(simd, FAR), mask })
            },
        );
        for at in blocks(rays.len) {
            let (ray, travelled) = (rays.ray(simd, at), states.travelled.load(simd, at));
            rays.origin.store(at, ray.origin.along(ray.direction, -travelled));
            rays.distance.store(at, rays.distance.load(simd, at) + travelled);
        }
    }
}

//! The shadow stage: light that counts only as far as nothing is in its way.

use bytemuck::Zeroable;
use tsuya_compile::material::Handle;

use crate::inputs::Inputs;
use crate::lanes::*;
use crate::method::Job;
use crate::ray::{Ray, Rays};
use crate::surface::{self, Surface};
use crate::trace::Query;
use crate::veil::{self, Layers, Onward};
use crate::wave::{Sums, WAVE};
use crate::world::World;

/// A wave's sums, and the light that is waiting to join them.
#[derive(Zeroable)]
pub struct Gathered {
    pub sums: Sums,
    layers: Layers,
    rays: Rays,
    reaches: Column<f32, WAVE>,
    light: Column3<WAVE>,
    slots: Column<u32, WAVE>,
}

impl Gathered {
    /// How many rays are waiting, and which lanes `add_if_clear` would add to them.
    #[inline(always)]
    pub fn next_places<S: Simd>(&self, light: Vector<S>, mask: Mask<S>) -> (usize, Mask<S>) {
        (self.rays.len, mask & light.is_nonzero())
    }

    /// Adds `light` to `slots` if `ray` is clear as far as `reach`. It has been added once `flush` returns.
    #[inline(always)]
    pub fn add_if_clear<S: Simd>(
        &mut self,
        job: &Job,
        (ray, reach): (&Ray<S>, Float<S>),
        slots: Uint<S>,
        light: Vector<S>,
        mask: Mask<S>,
    ) {
        let (_, mask) = self.next_places(light, mask);
        self.light.pack(self.rays.len, light, mask);
        self.slots.pack(self.rays.len, slots, mask);
        self.rays.push(ray, reach, mask);
        if self.rays.is_full() {
            self.flush(reach.token(), job);
        }
    }

    #[inline(never)]
    #[simd]
    pub fn flush<S: Simd>(&mut self, simd: S, Job { world, observer, .. }: &Job) {
        if world.tables.materials.any(Handle::VEILED) {
            self.dim_by_veils(simd, world);
        } else {
            // An observer wants to know what is in the way.
            world.trace(
                simd,
                &mut self.rays,
                if observer.is_some() { Query::Nearest } else { Query::Any },
                &mut self.layers.scratch,
            );
        }
        if let Some(observer) = observer {
            observer.settle(&world.tables.primitives, &self.rays, &self.light);
        }
        for at in blocks(self.rays.len) {
            let clear = self.rays.live(simd, at) & !self.rays.hit(simd, at).found();
            if clear.any_true() {
                self.sums.add(self.slots.load(simd, at), self.light.load(simd, at), clear);
            }
        }
        self.rays.len = 0;
    }

    /// Leaves a hit on the rays that are blocked.
    #[inline(never)]
    #[simd]
    fn dim_by_veils<S: Simd>(&mut self, simd: S, world: &World) {
        let (Self { layers, rays, reaches, light, .. }, tables) = (self, &world.tables);
        for at in blocks(rays.len) {
            reaches.store(at, rays.distance.load(simd, at));
        }
        world.trace(simd, rays, Query::Nearest, &mut layers.scratch);
        layers.follow(
            simd,
            world,
            (rays, false),
            #[inline(always)]
            |visit| {
                let handles = surface::materials(&tables.primitives, &visit.traced, visit.mask);
                let mask = has(handles, Handle::VEILED);
                if !mask.any_true() {
                    return None;
                }
                let surface = Surface::new(simd, &tables.primitives, &visit.traced, handles, mask);
                let inputs = Inputs { materials: &tables.materials, surface: &surface, handles, mask };
                let dimmed = light.load(simd, visit.at) * veil::through(simd, world, &inputs);
                // The ray starts again a little off its line, so it must stop a little sooner.
                let reach =
                    (reaches.load(simd, visit.at) - visit.traced.hit.distance - surface.contact.clearance * 4.0)
                        .max(0.0);
                light.store_where(visit.at, dimmed, mask);
                reaches.store_where(visit.at, reach, mask);
                Some(Onward { ray: surface.pass(), reach, mask: mask & dimmed.is_nonzero() })
            },
        );
    }
}

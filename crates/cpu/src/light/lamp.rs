//! Aims at one of the primitives that emit, or at one of many points.

use tsuya_compile::for_each_kind;
use tsuya_compile::light::{Lamp, Lamps};
use tsuya_compile::material::Handle;
use tsuya_compile::primitive::{Table, id};

use super::tree::{self, Steer};
use super::{Arrival, Receiver, SHORTFALL, emission, from_point};
use crate::inputs::Inputs;
use crate::instance::Placed;
use crate::lanes::*;
use crate::random::{Dimension, Random};
use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Aim, Shape, Spheres, is_inside, locate};
use crate::surface::Surface;
use crate::veil;
use crate::warp::Square;
use crate::world::World;

/// Rays from a surface to lamps.
struct Shots<'a, S: Simd> {
    surface: &'a Surface<S>,
    placed: Option<Placed<'a, S>>,
    square: Square<S>,
    traced: Traced<S>,
    /// 0 where a lamp was missed.
    density: Float<S>,
}

impl<S: Simd> Shots<'_, S> {
    #[inline(always)]
    fn shoot<P: Shape>(&mut self, table: &Table<P>, lamps: Uint<S>, mask: Mask<S>) {
        let (index, mask) = locate::<S, P>(lamps, mask);
        if !mask.any_true() {
            return;
        }
        let (fields, contact) = (P::gather(table, index), &self.surface.contact);
        let from = if let Some(placed) = &self.placed { placed.local_point(contact.point) } else { contact.point };
        let Aim { mut direction, mut density, inside } = P::aim(&fields, from, self.square);
        if let Some(placed) = &self.placed {
            direction = placed.world_direction(direction);
            density = placed.world_density(density, direction);
        }
        // The shadow ray will be this very ray, so the distance found here says exactly where it must stop.
        let ray = self.surface.spawn(direction, direction.dot(contact.normal).simd_lt(0.0));
        let (local, stretch) =
            if let Some(placed) = &self.placed { placed.local_ray(&ray) } else { (ray, float(index.token(), 1.0)) };
        let (hit, mut real) = P::intersect(&fields, lamps, &local, Spheres::WithInside);
        if let Some(inside) = inside {
            real &= !(inside ^ is_inside(&hit));
        }
        let old = &mut self.traced;
        old.ray.origin = Vector::select(mask, ray.origin, old.ray.origin);
        old.ray.direction = Vector::select(mask, direction, old.ray.direction);
        old.hit = Hit {
            distance: mask.select(hit.distance / stretch, old.hit.distance),
            id: mask.select(hit.id, old.hit.id),
        };
        self.density = (mask & real).select(density, self.density);
    }
}

/// The places of lamps, and the chances of choosing them.
#[inline(always)]
pub fn choose<S: Simd>(simd: S, lamps: &Lamps, receiver: &Receiver<S>, random: &Random<S>) -> (Uint<S>, Float<S>) {
    if lamps.forks.is_empty() {
        return (uint(simd, 0), float(simd, 1.0));
    }
    tree::walk(
        simd,
        lamps,
        receiver.surface.contact.point,
        receiver.normal,
        Steer::AtRandom(random.pair(Dimension::Lamp)),
    )
}

#[inline(always)]
pub fn sample<S: Simd>(simd: S, world: &World, receiver: &Receiver<S>, random: &Random<S>) -> Arrival<S> {
    let (tables, surface, zero) = (&world.tables, receiver.surface, float(simd, 0.0));
    let (lamps, primitives, point) = (&tables.lights.lamps, &tables.primitives, surface.contact.point);
    let (places, chance) = choose(simd, lamps, receiver, random);
    let (row, mask) = (Gather::new(&lamps.rows, places).group(0).0, receiver.mask & chance.simd_gt(0.0));
    let (ids, instance, handles) = (row.x.to_bits(), row.y.to_bits(), row.z.to_bits());

    let traced = Traced { ray: Ray::free(point, surface.view), hit: Hit { distance: zero, id: ids }, instance };
    let (placed, square) = (Placed::new(primitives, instance, mask), random.pair(Dimension::OnLamp));
    let mut shots = Shots { surface, placed, square, traced, density: zero };
    for_each_kind!(|table = primitives| shots.shoot(table, ids, mask));
    let (traced, density) = (&shots.traced, shots.density);
    let (plain, is_plain) = Gather::new(&lamps.radiances, places).group(0);
    let (mut radiance, others) = (plain.only(!is_inside(&traced.hit)), density.simd_gt(0.0) & is_plain.simd_eq(0.0));
    if others.any_true() {
        radiance = Vector::select(others, look_at(simd, world, traced, handles, others), radiance);
    }
    let arrival =
        Arrival::of_radiance(traced.ray.direction, traced.hit.distance * (1.0 - SHORTFALL), radiance, density * chance);

    let points = mask & (ids >> id::KIND_SHIFT).simd_eq(Lamp::POINT);
    if !points.any_true() {
        return arrival;
    }
    let from_point = from_point(&Gather::new(&tables.lights.points, (ids & id::INDEX_MASK) >> 1), point);
    Arrival::select(points, Arrival { intensity: from_point.intensity / chance, ..from_point }, arrival)
}

/// The radiance of lamps that are not the same all over.
#[inline(never)]
#[simd]
fn look_at<S: Simd>(simd: S, world: &World, traced: &Traced<S>, handles: Uint<S>, mask: Mask<S>) -> Vector<S> {
    let (mut surface, never) = (Surface::blank(simd), Mask::splat(simd, false));
    surface.set(simd, &world.tables.primitives, traced, handles, mask);
    let inputs = Inputs { materials: &world.tables.materials, surface: &surface, handles, mask };
    if !inputs.flagged(Handle::VEILED).any_true() {
        return emission::emitted(simd, &inputs, never);
    }
    let mut sum = Vector::zero(simd);
    veil::for_parts(
        &inputs,
        #[inline(always)]
        |part, share| sum = sum + (emission::emitted(simd, part, never) * (share * veil::alpha(part))).only(part.mask),
    );
    sum
}

/// Hits on lamps, by rays that were scattered `travelled` before their origins.
struct Strikes<'a, S: Simd> {
    lamps: &'a Lamps,
    ray: Ray<S>,
    hit: Hit<S>,
    veiled: Mask<S>,
    numbers: Uint<S>,
    density: Float<S>,
}

impl<S: Simd> Strikes<'_, S> {
    #[inline(always)]
    fn measure<P: Shape>(&mut self, table: &Table<P>, mask: Mask<S>) {
        let (index, mask) = locate::<S, P>(self.hit.id, mask);
        if !mask.any_true() {
            return;
        }
        let (fields, mut reachable) = (P::gather(table, index), mask);
        if self.veiled.any_true() {
            // A shadow ray is never aimed through a lamp at its far side.
            let first = P::intersect(&fields, self.hit.id & !id::INSIDE, &self.ray, Spheres::WithInside).0;
            reachable &= !self.veiled | first.id.simd_eq(self.hit.id);
        }
        self.numbers = mask.select(gather_words(&self.lamps.row_numbers[P::KIND as usize], index), self.numbers);
        self.density = reachable.select(P::density(&fields, &self.ray, &self.hit), self.density);
    }
}

/// How likely [`sample`] is to choose the directions of hits on emitting materials, per solid angle. The rays left a
/// receiver with this `normal`, and have `travelled` through veils since.
#[inline(never)]
#[simd]
pub fn density<S: Simd>(
    simd: S,
    world: &World,
    traced: &Traced<S>,
    (normal, travelled): (Vector<S>, Float<S>),
    mask: Mask<S>,
) -> Float<S> {
    let (lamps, primitives) = (&world.tables.lights.lamps, &world.tables.primitives);
    let ray = Ray::free(traced.ray.origin.along(traced.ray.direction, -travelled), traced.ray.direction);
    let whole = Traced { ray, hit: Hit { distance: traced.hit.distance + travelled, ..traced.hit }, ..*traced };
    let placed = Placed::new(primitives, traced.instance, mask);
    let (local, hit) = if let Some(placed) = &placed { placed.local_hit(&whole) } else { (whole.ray, whole.hit) };
    let veiled = travelled.simd_gt(0.0);
    let mut strikes = Strikes { lamps, ray: local, hit, veiled, numbers: uint(simd, 0), density: float(simd, 0.0) };
    for_each_kind!(|table = primitives| strikes.measure(table, mask));
    let Strikes { mut numbers, mut density, .. } = strikes;
    if let Some(placed) = &placed {
        let Vector { x: first, y: first_row, .. } = Gather::new(&lamps.instance_numbers, traced.instance).group(0).0;
        let own = first.to_bits() + ((hit.id & id::INDEX_MASK) >> 1) - first_row.to_bits();
        // A prototype's rows have no numbers of their own.
        numbers = first.to_bits().simd_ne(0).select(own, numbers);
        density = placed.world_density(density, ray.direction);
    }
    let places = gather_words(&lamps.places, numbers);
    if !lamps.forks.is_empty() {
        density *= tree::walk(simd, lamps, ray.origin, normal, Steer::ToPlaces(places)).1;
    }
    only(density, mask & places.simd_ne(Lamp::NOWHERE))
}

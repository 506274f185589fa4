//! Samples one of the primitives that emit, or at one of many points.

use tsuya_compile::light::{Lamp, Lamps};
use tsuya_compile::primitive::{Flat, Primitive, Table, id};
use tsuya_compile::{Tables, for_each_kind};

use super::tree::{self, Steer};
use super::{LightSample, Receiver, SHORTFALL, emission, from_point};
use crate::World;
use crate::inputs::Inputs;
use crate::instance::Placed;
use crate::ray::{Hit, Ray, Traced};
use crate::sampler::{Dimension, Sampler};
use crate::shape::{DirectionSample, Shape, Spheres, is_inside, locate};
use crate::surface::Surface;
use crate::transparency;
use crate::warp::Square;
use tsuya_lanes::*;

/// Rays from a receiver to lamps.
struct ShapeSamples<'a, L: Lanes> {
    receiver: &'a Receiver<'a, L>,
    placed: Option<Placed<'a, L>>,
    square: Square<L>,
    traced: Traced<L>,
    /// 0 where a lamp was missed.
    pdf: Float<L>,
}

impl<L: Lanes> ShapeSamples<'_, L> {
    #[inline(always)]
    fn sample_shape<P: Shape>(&mut self, table: &Table<P>, lamps: Uint<L>, mask: Mask<L>) {
        let Some((index, mask)) = locate(table, lamps, mask) else { return };
        let (fields, point) = (P::gather(table, index), self.receiver.point);
        let from = if let Some(placed) = &self.placed { placed.local_point(point) } else { point };
        let DirectionSample { mut direction, mut pdf, inside } = P::sample(&fields, from, self.square);
        if let Some(placed) = &self.placed {
            direction = placed.world_direction(direction);
            pdf = placed.world_pdf(pdf, direction);
        }
        // The shadow ray will be this very ray, so the distance found here says exactly where it must stop.
        let ray = self.receiver.spawn(direction);
        let (local, stretch) =
            if let Some(placed) = &self.placed { placed.local_ray(&ray) } else { (ray, float(index.lanes(), 1.0)) };
        let (hit, mut real) = P::intersect(&fields, lamps, &local, Spheres::WithInside);
        if let Some(inside) = inside {
            real &= !(inside ^ is_inside(&hit));
        }
        let old = &mut self.traced;
        old.ray.origin = mask.select(ray.origin, old.ray.origin);
        old.ray.direction = mask.select(direction, old.ray.direction);
        old.hit = Hit {
            distance: mask.select(hit.distance / stretch, old.hit.distance),
            id: mask.select(hit.id, old.hit.id),
        };
        self.pdf = (mask & real).select(pdf, self.pdf);
    }
}

/// The places of lamps, and the probabilities of choosing them.
#[inline(always)]
pub fn choose<L: Lanes>(
    lanes: L,
    lamps: &Lamps,
    receiver: &Receiver<L>,
    sampler: &Sampler<'_, L>,
) -> (Uint<L>, Float<L>) {
    if lamps.forks.is_empty() {
        return (uint(lanes, 0), float(lanes, 1.0));
    }
    tree::walk(lanes, lamps, receiver.point, receiver.normal, Steer::AtRandom(sampler.pair(Dimension::Lamp)))
}

#[inline(always)]
pub fn sample<L: Lanes>(lanes: L, world: &World, receiver: &Receiver<L>, sampler: &Sampler<'_, L>) -> LightSample<L> {
    let (tables, (places, pmf)) = (world.tables, choose(lanes, &world.tables.lights.lamps, receiver, sampler));
    let chosen = Receiver { mask: receiver.mask & pmf.gt(0.0), ..*receiver };
    let (sample, Traced { hit, .. }) = sample_places(lanes, world, &chosen, places, sampler);
    let sample = LightSample { intensity: (sample.intensity / pmf).only(chosen.mask), pdf: sample.pdf * pmf, ..sample };
    let points = chosen.mask
        & (hit.id >> id::KIND_SHIFT)
            .eq(Lamp::POINT)
            .if_possible(tables.lights.few_points().len() < tables.lights.points.len());
    if !points.any() {
        return sample;
    }
    let from_point = from_point(&Gather::new(&tables.lights.points, (hit.id & id::INDEX_MASK) >> 1), receiver.point);
    points.select(LightSample { intensity: from_point.intensity / pmf, place: places, ..from_point }, sample)
}

/// Of the lamps at these `places`, with the hits on them. A point gives only its id.
#[inline(always)]
pub fn sample_places<L: Lanes>(
    lanes: L,
    world: &World,
    receiver: &Receiver<L>,
    places: Uint<L>,
    sampler: &Sampler<'_, L>,
) -> (LightSample<L>, Traced<L>) {
    let (tables, zero, mask) = (world.tables, float(lanes, 0.0), receiver.mask);
    let (lamps, primitives, point) = (&tables.lights.lamps, &tables.primitives, receiver.point);
    let row = Gather::new(&lamps.rows, places).group(0).0;
    let (ids, instance, handles) = (row.x.to_bits(), row.y.to_bits(), row.z.to_bits());

    let ray = Ray { left_instance: receiver.moment, ..Ray::free(point, Vector::unit_z(lanes)) };
    let traced = Traced { ray, hit: Hit { distance: zero, id: ids }, instance };
    let (placed, square) = (Placed::new(primitives, instance, receiver.moment, mask), sampler.pair(Dimension::OnLamp));
    let mut samples = ShapeSamples { receiver, placed, square, traced, pdf: zero };
    for_each_kind!(|table = primitives| samples.sample_shape(table, ids, mask));
    let (traced, pdf) = (&samples.traced, samples.pdf);
    let (plain, is_plain) = Gather::new(&lamps.radiances, places).group(0);
    let (mut radiance, others) = (plain.only(!is_inside(&traced.hit)), pdf.gt(0.0) & is_plain.eq(0.0));
    if others.any() {
        radiance = others.select(eval_radiance(lanes, world, traced, handles, others), radiance);
    }
    let reach = traced.hit.distance * (1.0 - SHORTFALL);
    let place = is_within(traced.hit.id).select(uint(lanes, Lamp::NOWHERE), places);
    (LightSample { place, ..LightSample::of_radiance(traced.ray.direction, reach, radiance, pdf) }, *traced)
}

/// The radiance of lamps that are not the same all over.
#[inline(never)]
#[simd]
fn eval_radiance<L: Lanes>(lanes: L, world: &World, traced: &Traced<L>, handles: Uint<L>, mask: Mask<L>) -> Vector<L> {
    let (mut surface, never) = (Surface::blank(lanes), Mask::splat(lanes, false));
    surface.set(lanes, world.tables, traced, handles, mask);
    let inputs = Inputs::new(world.tables, &surface, handles, mask);
    let mut sum = Vector::zero(lanes);
    transparency::for_parts(
        &inputs,
        &mut sum,
        #[inline(always)]
        |sum, part, share| {
            *sum = *sum + (emission::emitted(lanes, part, never) * (share * transparency::alpha(part))).only(part.mask)
        },
    );
    sum
}

/// Hits on lamps, by rays that were scattered `travelled` before their origins.
struct ShapePdfs<L: Lanes> {
    ray: Ray<L>,
    hit: Hit<L>,
    has_crossed: Mask<L>,
    pdf: Float<L>,
}

impl<L: Lanes> ShapePdfs<L> {
    #[inline(always)]
    fn measure<P: Shape>(&mut self, table: &Table<P>, mask: Mask<L>) {
        let Some((index, mask)) = locate(table, self.hit.id, mask) else { return };
        let (fields, mut reachable) = (P::gather(table, index), mask);
        if self.has_crossed.any() {
            // A shadow ray is never sent through a lamp at its far side.
            let first = P::intersect(&fields, self.hit.id & !id::INSIDE, &self.ray, Spheres::WithInside).0;
            reachable &= !self.has_crossed | first.id.eq(self.hit.id);
        }
        self.pdf = reachable.select(P::pdf(&fields, &self.ray, &self.hit), self.pdf);
    }
}

/// The pdf of [`sample`] for the directions of hits on emitting materials, per solid angle. The rays left a
/// receiver with this `normal`, and have `travelled` through transparent surfaces since.
#[inline(never)]
#[simd]
pub fn pdf<L: Lanes>(
    lanes: L,
    world: &World,
    traced: &Traced<L>,
    (normal, travelled): (Vector<L>, Float<L>),
    mask: Mask<L>,
) -> Float<L> {
    let (lamps, primitives) = (&world.tables.lights.lamps, &world.tables.primitives);
    let ray = Ray::free(traced.ray.origin.along(traced.ray.direction, -travelled), traced.ray.direction);
    let whole = Traced { ray, hit: Hit { distance: traced.hit.distance + travelled, ..traced.hit }, ..*traced };
    let placed = Placed::new(primitives, traced.instance, traced.ray.left_instance, mask);
    let (local, hit) = if let Some(placed) = &placed { placed.local_hit(&whole) } else { (whole.ray, whole.hit) };
    let has_crossed = travelled.gt(0.0);
    let mut pdfs = ShapePdfs { ray: local, hit, has_crossed, pdf: float(lanes, 0.0) };
    for_each_kind!(|table = primitives| pdfs.measure(table, mask));
    let mut pdf = if let Some(placed) = &placed { placed.world_pdf(pdfs.pdf, ray.direction) } else { pdfs.pdf };
    let places = places(world.tables, traced, mask);
    if !lamps.forks.is_empty() {
        pdf *= tree::walk(lanes, lamps, ray.origin, normal, Steer::ToPlaces(places)).1;
    }
    only(pdf, mask & places.ne(Lamp::NOWHERE))
}

/// Of the lamps that were hit, or [`Lamp::NOWHERE`].
#[inline(always)]
pub fn places<L: Lanes>(Tables { primitives, lights, .. }: &Tables, traced: &Traced<L>, mask: Mask<L>) -> Uint<L> {
    let (lamps, ids, mut numbers) = (&lights.lamps, traced.hit.id, uint(mask.lanes(), 0));
    for_each_kind!(|table = primitives| numbers = row_numbers(table, lamps, (ids, mask), numbers));
    if !primitives.instances.is_empty() && (mask & traced.instance.ne(0)).any() {
        let Vector { x: first, y: first_row, .. } = Gather::new(&lamps.instance_numbers, traced.instance).group(0).0;
        let own = first.to_bits() + ((ids & id::INDEX_MASK) >> 1) - first_row.to_bits();
        // A prototype's rows have no numbers of their own.
        numbers = first.to_bits().ne(0).select(own, numbers);
    }
    gather_words(&lamps.places, numbers)
}

#[inline(always)]
fn row_numbers<L: Lanes, P: Shape>(
    table: &Table<P>,
    lamps: &Lamps,
    (ids, mask): (Uint<L>, Mask<L>),
    others: Uint<L>,
) -> Uint<L> {
    let Some((index, mask)) = locate(table, ids, mask) else { return others };
    mask.select(gather_words(&lamps.row_numbers[P::KIND as usize], index), others)
}

/// Whether hits with these ids are on the inside of a sphere or cylinder.
#[inline(always)]
pub fn is_within<L: Lanes>(ids: Uint<L>) -> Mask<L> {
    has(ids, id::INSIDE) & (ids >> id::KIND_SHIFT).lt(Flat::KIND)
}

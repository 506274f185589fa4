//! Media: what absorbs, scatters and emits light along a straight stretch of a ray.

mod equiangular;
mod field;
pub mod phase;
mod tracking;

use equiangular::Equiangular;
pub use equiangular::{Beacon, sample_direction};
use field::Line;
use tsuya_compile::Tables;
use tsuya_compile::body::{BodyRow, SECOND_RADIATION_CONSTANT, WAVELENGTHS};
use tsuya_compile::material::Materials;
use tsuya_lanes::math::{exp_each, one_minus};
use tsuya_lanes::*;

use crate::ray::Ray;
use crate::sampler::Stream;
use crate::spectrum::{choose_channel, shares};
use crate::warp::{self, Square};
use crate::{body, motion};

/// A ray that reaches further than this has hit nothing.
const UNBOUNDED: f32 = 1e23;
/// How far such a ray goes in a medium without end. Its product with any extinction is finite.
const ENDLESS: f32 = 1e18;
/// On each stretch, at how many points a medium's own light is looked up.
const FLAME_SAMPLES: u32 = 6;

pub struct Segment<L: Lanes> {
    origin: Vector<L>,
    direction: Vector<L>,
    length: Float<L>,
    time: Float<L>,
}

/// What becomes of a path on a stretch.
#[derive(Clone, Copy, Pack)]
pub struct Flight<L: Lanes> {
    pub weight: Vector<L>,
    pub scatters: Mask<L>,
    /// How far along, where it does.
    pub distance: Float<L>,
}

/// A stretch of each ray, with what fills it.
pub struct Medium<'a, L: Lanes> {
    materials: &'a Materials,
    rows: Gather<'a, L, BodyRow>,
    segment: Segment<L>,
    extinction: Vector<L>,
    scattering: Vector<L>,
    switches: Uint<L>,
    /// Where there is any.
    mask: Mask<L>,
}

impl<'a, L: Lanes> Medium<'a, L> {
    /// In the bodies with these `entries`, up to `reach`. `None` if no lane of `mask` has any.
    #[inline(always)]
    pub fn new(tables: &'a Tables, entries: Uint<L>, (ray, reach): (&Ray<L>, Float<L>), mask: Mask<L>) -> Option<Self> {
        let (materials, mask) = (&tables.materials, mask & entries.ne(0));
        if !mask.any() {
            return None;
        }
        let rows = body::rows(&materials.bodies, entries);
        let ((extinction, _), (scattering, switches)) = (rows.group(0), rows.group(1));
        let switches = switches.to_bits();
        let length =
            reach.lt(UNBOUNDED).select(reach, only(float(reach.lanes(), ENDLESS), has(switches, BodyRow::ENDLESS)));
        let time = motion::time(&tables.primitives.instances, ray.left_instance);
        let segment = Segment { origin: ray.origin, direction: ray.direction, length, time };
        let mask = mask & length.gt(0.0) & has(switches, BodyRow::DIMS | BodyRow::EMITS);
        Some(Self { materials, rows, segment, extinction, scattering, switches, mask })
    }

    #[inline(always)]
    pub fn has(&self, switch: u32) -> Mask<L> {
        self.mask & has(self.switches, switch).if_possible(self.materials.bodies.any(switch))
    }

    /// Sets what share of the collisions scatter, under a skin.
    #[inline(always)]
    pub fn set_albedo(&mut self, albedo: Vector<L>) {
        self.scattering = self.has(BodyRow::SUBSURFACE).select(self.extinction * albedo, self.scattering);
    }

    /// The numbers of the density and the flame.
    #[inline(always)]
    fn fields(&self) -> [Uint<L>; 2] {
        if self.materials.bodies.fields.rows.len() == 1 {
            return [uint(self.switches.lanes(), 0); 2];
        }
        let (others, flame) = self.rows.group(3);
        [others.z.to_bits(), flame.to_bits()]
    }

    #[inline(always)]
    fn line(&self, numbers: Uint<L>) -> Line<'a, L> {
        Line::new(numbers.lanes(), self.materials, numbers, &self.segment)
    }

    #[inline(always)]
    fn stream(&self) -> Stream<L> {
        Stream::along(self.segment.origin, self.segment.direction)
    }

    /// The extinction and the scattering coefficient where the stretch starts.
    #[inline(always)]
    pub fn coefficients(&self) -> [Vector<L>; 2] {
        let ([density, _], lanes) = (self.fields(), self.switches.lanes());
        let (varies, mut scale) = (self.mask & density.ne(0), float(lanes, 1.0));
        if varies.any() {
            scale = varies.select(self.line(density).value(lanes, float(lanes, 0.0), varies), scale);
        }
        [self.extinction * scale, self.scattering * scale]
    }

    /// The share of light that gets through: by Beer's law, or an estimate where the density varies.
    #[inline(always)]
    pub fn transmittance(&self) -> Vector<L> {
        self.transmittance_within(self.switches.lanes(), self.has(BodyRow::DIMS))
    }

    #[inline(never)]
    #[simd]
    fn transmittance_within(&self, lanes: L, mask: Mask<L>) -> Vector<L> {
        let ([density, _], even) = (self.fields(), exp_each(self.extinction * -only(self.segment.length, mask)));
        let varies = mask & density.ne(0);
        if !varies.any() {
            return even;
        }
        let line = self.line(density);
        let whole = [float(lanes, 0.0), line.length];
        varies.select(tracking::transmittance(lanes, self.extinction, &line, whole, self.stream(), varies), even)
    }

    /// Chooses whether and where a path with this `throughput` scatters.
    #[inline(always)]
    pub fn fly(&self, throughput: Vector<L>, draws: Square<L>, beacons: &[Beacon]) -> Flight<L> {
        let (lanes, scatters) = (draws.0.lanes(), self.has(BodyRow::SCATTERS));
        let (absorbs, [density, _]) = (self.has(BodyRow::DIMS) & !scatters, self.fields());
        let mut flight = Flight { weight: Vector::one(lanes), scatters: Mask::splat(lanes, false), distance: draws.0 };
        if absorbs.any() {
            flight.weight = absorbs.select(self.transmittance_within(lanes, absorbs), flight.weight);
        }
        let (even, varies) = (scatters & density.eq(0), scatters & density.ne(0));
        if even.any() {
            flight = even.select(self.fly_evenly(throughput, draws, beacons), flight);
        }
        if varies.any() {
            flight = varies.select(
                tracking::fly(lanes, self, &self.line(density), throughput, (draws, self.stream()), varies),
                flight,
            );
        }
        let tinted = flight.scatters & self.has(BodyRow::TINTED);
        if tinted.any() {
            flight.weight = tinted.select(flight.weight * self.tint(lanes, flight.distance, tinted), flight.weight);
        }
        flight
    }

    /// The colour of its palette, at a `distance` along the stretch.
    #[inline(never)]
    #[simd]
    fn tint(&self, lanes: L, distance: Float<L>, mask: Mask<L>) -> Vector<L> {
        let (table, [_, numbers]) = (&self.materials.bodies.fields, self.fields());
        let (line, first) = (self.line(numbers), Gather::new(&table.rows, numbers).group(6).1.to_bits());
        let index = to_uint(only(line.value(lanes, distance - line.start, mask) + 0.5, mask)).min(255);
        let bits = gather_words(&table.ranges, first + index);
        Vector::new(to_float(bits & 1023), to_float((bits >> 10) & 1023), to_float(bits >> 20)) * (1.0 / 1023.0)
    }

    /// The distance follows one channel, chosen by the throughput, and MIS weighs it for all (Chiang et al. 2016,
    /// "Practical and controllable subsurface scattering for production path tracing"). Near a beacon it may follow that.
    #[inline(always)]
    fn fly_evenly(&self, throughput: Vector<L>, (mut depth, choice): Square<L>, beacons: &[Beacon]) -> Flight<L> {
        let (chances, mut aimed) = (shares(throughput), None);
        if !beacons.is_empty() {
            let means = [self.extinction.mean(), only(self.scattering.mean(), self.has(BodyRow::LIT))];
            let own = Equiangular::new(depth.lanes(), beacons, &self.segment, means);
            let (mask, fresh) = warp::choose(depth, own.chance);
            (aimed, depth) = (Some((own, mask)), fresh);
        }
        let mut distance =
            tracking::optical_depth(depth) / choose_channel(chances, choice).0.dot(self.extinction).max(1e-30);
        if let Some((own, mask)) = &aimed {
            distance = mask.select(own.sample(depth).min(self.segment.length * 0.999_999), distance);
        }
        let (scatters, left) =
            (distance.lt(self.segment.length), exp_each(self.extinction * -distance.min(self.segment.length)));
        let (value, pdfs) = scatters.select((left * self.scattering, left * self.extinction), (left, left));
        let mut pdf = chances.dot(pdfs);
        if let Some((own, _)) = &aimed {
            pdf = pdf.mul_add(one_minus(own.chance), only(own.pdf(distance), scatters));
        }
        Flight { weight: value / pdf.max(f32::MIN_POSITIVE), scatters, distance }
    }

    /// The radiance that it sends back along the stretch.
    #[inline(never)]
    #[simd]
    pub fn glow(&self, lanes: L, draw: Float<L>) -> Vector<L> {
        let ((emission, kelvin), [density, flame], mask) =
            (self.rows.group(2), self.fields(), self.has(BodyRow::EMITS));
        let (depth, mut lengths) = (self.extinction * self.segment.length, self.extinction.axes());
        for ((length, depth), left) in lengths.iter_mut().zip(depth.axes()).zip(exp_each(-depth).axes()) {
            // The integral of Beer's law, whose closed form cancels where it is thin.
            *length = depth
                .lt(0.02)
                .select(self.segment.length * depth.mul_add(-0.5, 1.0), one_minus(left) / length.max(1e-30));
        }
        let (even, varies) = (Vector::new(lengths[0], lengths[1], lengths[2]), mask & flame.ne(0));
        if !varies.any() {
            return (emission * even).only(mask);
        }
        let (flame, smoke, is_smoky) =
            (self.line(flame), self.line(density), varies & density.ne(0) & self.has(BodyRow::DIMS));
        let step = flame.length * (1.0 / FLAME_SAMPLES as f32);
        let coldness = Vector::splat(lanes, SECOND_RADIATION_CONSTANT / WAVELENGTHS) / kelvin.max(1.0);
        let mut state = ((uint(lanes, 0), self.stream()), float(lanes, 0.0), Vector::one(lanes), Vector::zero(lanes));
        lanes.repeat(
            &mut state,
            varies & step.gt(0.0),
            #[inline(always)]
            |((count, stream), passed, left, sum), active| {
                let distance = (to_float(*count) + draw) * step;
                let reached = (flame.start + distance - smoke.start).max(0.0).min(smoke.length);
                (*count, *stream) = (*count + 1, stream.forked());
                *left = *left
                    * tracking::transmittance(
                        lanes,
                        self.extinction,
                        &smoke,
                        [*passed, reached],
                        *stream,
                        active & is_smoky,
                    );
                *passed = reached;
                let value = flame.value(lanes, distance, active);
                // Wien's law, as the temperature falls from its greatest.
                let cooled = exp_each(
                    coldness * one_minus(flame.greatest / value.max(flame.greatest * 1e-3).max(1e-30)).min(0.0),
                );
                let radiance = kelvin.gt(0.0).select(cooled.only(value.gt(0.0)), Vector::all(value));
                let seen = is_smoky.select(*left, exp_each(self.extinction * -(flame.start + distance)));
                *sum = *sum + (radiance * seen * step).only(active);
                active & count.lt(FLAME_SAMPLES)
            },
        );
        (emission * varies.select(state.3, even)).only(mask)
    }
}

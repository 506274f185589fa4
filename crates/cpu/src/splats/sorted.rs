//! The Gaussians that a wave's camera rays may meet, from front to back.

use glam::{Vec3, Vec3A};
use tsuya_bvh::Rays;
use tsuya_compile::splats::{Row, SplatTable};
use tsuya_compile::{PADDING, View};
use tsuya_kernel::ray::Ray;
use tsuya_kernel::splat::{self, Blend, DILATION};
use tsuya_kernel::{Job, camera};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::beam::{Axes, Beam};
use super::{OPAQUE, walk};

/// In standard deviations: the furthest that any Gaussian shows.
const MAX_REACH: f32 = 3.34;

struct Entry<'a> {
    /// Its box, along the beam's axes.
    center: Vec3A,
    reach: Vec3A,
    row: &'a Row,
    /// That of its blur.
    variance: f32,
    /// Many lie behind others, and never need one.
    color: Option<Vec3>,
}

pub struct Sorted<'a> {
    table: &'a SplatTable,
    view: &'a View,
    axes: Axes,
    entries: Vec<Entry<'a>>,
}

/// Where the alpha along each ray passes a half. The id is 0 where it doesn't.
pub struct Middle<S: Simd> {
    pub distance: Float<S>,
    pub id: Uint<S>,
}

/// What splats are sorted by, and what a pixel's size grows with.
#[inline]
fn depth(view: &View, center: Vec3) -> f32 {
    if view.lens.is_panoramic() { center.distance(view.eye) } else { (center - view.eye).dot(view.forward) }
}

/// The standard deviation of the blur at a `depth`.
#[inline]
fn blur(view: &View, depth: f32) -> f32 {
    DILATION.sqrt() * view.pixel_size.y.abs() * if view.orthographic { 1.0 } else { depth.abs() }
}

impl<'a> Sorted<'a> {
    /// `None` if the scene has no splats. Their order and colours depend on the view alone, so no bit depends on the wave.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, job: &'a Job, rays: &Rays) -> Option<Self> {
        job.world.tables.splats.as_ref().map(|table| Self::of_rays(simd, table, &job.view, rays))
    }

    #[inline(never)]
    #[simd]
    fn of_rays<S: Simd>(simd: S, table: &'a SplatTable, view: &'a View, rays: &Rays) -> Self {
        let (middle, mut beam) = (rays.splat(simd, rays.len / 2), Beam::EMPTY);
        let axes =
            Axes::new(view, middle.origin.lane(0).into(), Vec3A::from(middle.direction.lane(0)).normalize_or(Vec3A::Z));
        for at in blocks(rays.len) {
            let ray = rays.ray(simd, at);
            beam.widen(&axes, &ray, rays.live(simd, at) & !camera::is_blind(view, &ray));
        }
        Self { entries: entries(table, view, &axes, &beam), table, view, axes }
    }

    /// Along the rays of `mask`, which are among those of the wave or go on from them, as far as they `reach`.
    #[inline(never)]
    #[simd]
    pub fn blend<S: Simd>(
        &mut self,
        simd: S,
        (ray, reach): (&Ray<S>, Float<S>),
        mask: Mask<S>,
    ) -> (Blend<S>, Middle<S>) {
        let mut blend = Blend { color: Vector::zero(simd), clear: float(simd, 1.0) };
        let (mut middle, mut beam) = (Middle { distance: reach, id: uint(simd, 0) }, Beam::EMPTY);
        let (mut open, frame) = (mask & !camera::is_blind(self.view, ray), Frame::around(ray.direction));
        beam.widen(&self.axes, ray, open.if_possible(!self.entries.is_empty()));
        for entry in &mut self.entries {
            if !beam.meets(entry.center, entry.reach) {
                continue;
            }
            let (alpha, distance) =
                splat::alpha(&Splat(simd, entry.row), (ray.origin, &frame), float(simd, entry.variance));
            let shows = open & alpha.gt(0.0) & distance.gt(0.0) & distance.lt(reach);
            if !shows.any() {
                continue;
            }
            let direction = if self.view.orthographic { self.view.forward } else { entry.row.center - self.view.eye };
            let color = *entry.color.get_or_insert_with(|| self.table.color(entry.row, direction));
            let alpha = only(alpha, shows);
            let clear = blend.clear * one_minus(alpha);
            let halves = clear.le(0.5) & blend.clear.gt(0.5);
            if halves.any() {
                (middle.distance, middle.id) =
                    halves.select((distance, uint(simd, self.table.object(entry.row))), (middle.distance, middle.id));
            }
            blend = Blend { color: blend.color.along(Vector::splat(simd, color), alpha * blend.clear), clear };
            open &= clear.gt(OPAQUE);
            if !open.any() {
                break;
            }
        }
        (blend, middle)
    }
}

fn entries<'a>(table: &'a SplatTable, view: &View, axes: &Axes, beam: &Beam) -> Vec<Entry<'a>> {
    let (eye, spans, mut found, mut keys) = (Vec3A::from(view.eye), axes.to_local.abs(), Vec::new(), Vec::new());
    let place = |center: Vec3A| axes.to_local * (center - axes.origin);
    // It covers rounding too.
    let margin = |distance: f32| MAX_REACH * blur(view, distance) + 4.0 * PADDING * (distance + eye.length());
    let enters = |node: &tsuya_compile::bvh::Node| {
        let (center, reach) = (node.bounds.min.midpoint(node.bounds.max), (node.bounds.max - node.bounds.min) / 2.0);
        beam.meets(
            place(center),
            spans * reach + margin(((center - eye).abs() + reach).length()) + 0.01 * reach.length(),
        )
    };
    for leaf in walk(&table.root, enters) {
        for row in &table.rows[leaf] {
            let center = place(row.center.into());
            let own = [axes.basis.x_axis, axes.basis.y_axis, axes.basis.z_axis].map(|axis| row.deviation(axis));
            let reach = Vec3A::from(own) * row.reach;
            let reach = reach + 0.003 * reach.max_element() + margin(eye.distance(row.center.into()));
            if beam.meets(center, reach) {
                let depth = depth(view, row.center);
                // Floats that are not negative sort as their bits do.
                keys.push((u64::from(depth.max(0.0).to_bits()) << 32 | u64::from(row.number), found.len() as u32));
                found.push((center, reach, row, blur(view, depth).powi(2)));
            }
        }
    }
    keys.sort_unstable_by_key(|key| key.0);
    let entry = |(center, reach, row, variance)| Entry { center, reach, row, variance, color: None };
    keys.into_iter().map(|key| entry(found[key.1 as usize])).collect()
}

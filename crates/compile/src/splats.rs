//! The Gaussians of all objects, in the world and in one BVH.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Mat3A, Vec3, Vec3A, Vec3Swizzles};
use tsuya_scene::{Object, Shape, Splats};

use crate::Bounds;
use crate::bvh::{Bvh, LEAF_SIZE, Node};

/// Where a Gaussian is fainter than this it is not there, as in the rasteriser that it was fitted with.
pub const MIN_ALPHA: f32 = 1.0 / 255.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub center: Vec3,
    pub opacity: f32,
    /// Of its covariance: xx, yy and zz.
    variances: Vec3,
    /// In standard deviations: how far out it is stronger than [`MIN_ALPHA`].
    pub reach: f32,
    /// And xy, yz and zx.
    covariances: Vec3,
    /// Among those of all objects.
    pub number: u32,
}

struct Set {
    source: Arc<Splats>,
    transform: Affine3A,
    to_local: Mat3A,
    id: u32,
    /// The number of its first Gaussian.
    first: u32,
}

pub struct SplatTable {
    sets: Vec<Set>,
    /// Leaf by leaf.
    pub rows: Vec<Row>,
    pub root: Node,
}

impl Row {
    /// Its standard deviation along a unit `axis`.
    #[inline]
    pub fn deviation(&self, axis: Vec3A) -> f32 {
        let terms = Vec3A::from(self.variances) * axis + 2.0 * Vec3A::from(self.covariances) * axis.yzx();
        terms.dot(axis).max(0.0).sqrt()
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.variances.map(f32::sqrt) * self.reach)
    }
}

impl SplatTable {
    /// `None` if no splat shows. An object that moves stays where it is as the shutter opens.
    pub(crate) fn new(objects: &[&Object], old: Option<Self>) -> Option<Self> {
        let (mut sets, mut count) = (Vec::new(), 0);
        for &&Object { ref shape, transform, id, .. } in objects {
            if let Shape::Splats(source) = shape {
                sets.push(Set {
                    source: source.clone(),
                    transform,
                    to_local: transform.matrix3.inverse(),
                    id,
                    first: count,
                });
                count += source.gaussians.len() as u32;
            }
        }
        let key = |own: &Set| (Arc::as_ptr(&own.source), own.transform);
        if let Some(old) = old.filter(|old| old.sets.iter().map(key).eq(sets.iter().map(key))) {
            return Some(Self { sets, ..old });
        }
        let mut rows = Vec::with_capacity(count as usize);
        for Set { source, transform, first, .. } in &sets {
            for (own, number) in source.gaussians.iter().zip(*first..).filter(|(own, _)| own.opacity > MIN_ALPHA) {
                let axes = Mat3::from(transform.matrix3) * own.axes();
                let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes * axes.transpose();
                rows.push(Row {
                    center: transform.transform_point3(own.center),
                    opacity: own.opacity,
                    variances: Vec3::new(x.x, y.y, z.z),
                    reach: (2.0 * (own.opacity / MIN_ALPHA).ln()).sqrt(),
                    covariances: Vec3::new(x.y, y.z, z.x),
                    number,
                });
            }
        }
        let Bvh { root, order } =
            (!rows.is_empty()).then(|| Bvh::new::<LEAF_SIZE>(0..rows.len(), |at| Some(rows[at].bounds())))?;
        Some(Self { sets, rows: order.into_iter().map(|at| rows[at as usize]).collect(), root })
    }

    #[inline]
    fn set(&self, row: &Row) -> &Set {
        &self.sets[self.sets.partition_point(|set| set.first <= row.number) - 1]
    }

    /// The id of its object.
    pub fn object(&self, row: &Row) -> u32 {
        self.set(row).id
    }

    /// In sRGB, to an eye that looks along a `direction`.
    #[inline]
    pub fn color(&self, row: &Row, direction: Vec3) -> Vec3 {
        let set = self.set(row);
        set.source.color((row.number - set.first) as usize, (set.to_local * direction).normalize_or_zero())
    }
}

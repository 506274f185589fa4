//! A binary tree over the lamps, for choosing one by how much it may give a point (after Conty Estevez and Kulla 2018,
//! "Importance sampling of many lights with adaptive tree splitting").

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::Lamp;
use crate::Bounds;
use crate::bvh::PARALLEL_SIZE;

pub(super) struct Entry {
    pub lamp: Lamp,
    pub bounds: Bounds,
    pub power: f32,
    /// Its normal, if it shines only to that side.
    pub facing: Option<Vec3>,
}

/// A ball around some lamps, and another around their normals.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cluster {
    pub center: Vec3,
    pub radius: f32,
    pub axis: Vec3,
    pub spread: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Fork {
    pub clusters: [Cluster; 2],
    /// Each side's share of the power.
    pub shares: [f32; 2],
    /// Where each side parts in turn, or 0 for a single lamp.
    pub middles: [u32; 2],
}

struct Branch {
    bounds: Bounds,
    cluster: Cluster,
    power: f64,
    middle: u32,
}

/// Puts `entries` in the order of the leaves. Returns the forks, and where the root parts.
pub(super) fn build(entries: &mut [Entry]) -> (Vec<Fork>, u32) {
    let mut forks = vec![Fork::zeroed(); entries.len().saturating_sub(1)];
    let middle = if forks.is_empty() { 0 } else { branch(entries, &mut forks, 0).middle };
    (forks, middle)
}

fn cluster(bounds: Bounds, axis: Vec3, spread: f32) -> Cluster {
    let bounds = bounds.padded();
    let (center, radius) = (bounds.min.midpoint(bounds.max).into(), 0.5 * bounds.min.distance(bounds.max));
    if spread < 1.0 {
        Cluster { center, radius, axis, spread }
    } else {
        Cluster { center, radius, axis: Vec3::ZERO, spread: 1.0 }
    }
}

fn branch(entries: &mut [Entry], forks: &mut [Fork], first: usize) -> Branch {
    if let [Entry { bounds, power, facing, .. }] = *entries {
        let cluster = cluster(bounds, facing.unwrap_or_default(), f32::from(facing.is_none()));
        return Branch { bounds, cluster, power: power.into(), middle: 0 };
    }
    let (count, middle) = (entries.len(), part(entries));
    let (low, high) = entries.split_at_mut(middle);
    let (low_forks, rest) = forks.split_at_mut(middle - 1);
    let (fork, high_forks) = rest.split_first_mut().expect("there is a fork between any two lamps");
    let (mut low, mut high) = (|| branch(low, low_forks, first), || branch(high, high_forks, first + middle));
    let sides: [Branch; 2] =
        if count > PARALLEL_SIZE { tsuya_scene::parallel::join(low, high) } else { (low(), high()) }.into();

    let (bounds, power) = (sides[0].bounds.union(sides[1].bounds), sides[0].power + sides[1].power);
    let clusters = sides.each_ref().map(|side| side.cluster);
    let shares = sides.each_ref().map(|side| (side.power / power) as f32);
    *fork = Fork { clusters, shares, middles: sides.each_ref().map(|side| side.middle) };
    let axis = clusters[0].axis.midpoint(clusters[1].axis);
    let spread = clusters[0].axis.distance(axis) + clusters[0].spread.max(clusters[1].spread);
    Branch { bounds, cluster: cluster(bounds, axis, spread), power, middle: (first + middle) as u32 }
}

/// Parts the lamps in the middle of their longest extent. Each side gets at least an eighth, which bounds the depth.
fn part(entries: &mut [Entry]) -> usize {
    let center = |entry: &Entry| entry.bounds.min + entry.bounds.max;
    let extent = |(min, max): (Vec3A, Vec3A), center: Vec3A| (min.min(center), max.max(center));
    let (min, max) = entries.iter().map(center).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), extent);
    let axis = (max - min).max_position();
    let below = entries.iter().filter(|entry| center(entry)[axis] < min[axis].midpoint(max[axis])).count();
    let least = entries.len().div_ceil(8);
    let middle = if below == 0 { entries.len() / 2 } else { below.clamp(least, entries.len() - least) };
    entries.select_nth_unstable_by(middle, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    middle
}

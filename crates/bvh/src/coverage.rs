//! Which tiles of a picture may show anything, by the projections of the BVHs' upper boxes.

use glam::{UVec2, Vec2};
use tsuya_compile::{Bounds, View, for_each_kind};
use tsuya_kernel::TILE_SIDE;
use tsuya_kernel::shape::Shape;

use crate::Tracer;
use crate::set::Set;
use crate::wide::{LEAF, Node};

/// Levels of nodes. It bounds the work, whatever the scene.
const DEPTH: u32 = 3;

pub struct Coverage {
    view: View,
    size: UVec2,
    radius: f32,
    /// Row by row from the top.
    tiles: Vec<Vec<bool>>,
}

impl Coverage {
    /// `view` must be a pinhole's with a straight lens. Samples lie within `radius` of their pixel's centre.
    pub fn new(tracer: &Tracer, view: View, size: UVec2, radius: f32) -> Self {
        let [across, down] = size.to_array().map(|side| side.div_ceil(TILE_SIDE) as usize);
        let mut coverage = Self { view, size, radius, tiles: vec![vec![false; across]; down] };
        for_each_kind!(|set = tracer| coverage.add_set(set));
        coverage
    }

    /// Whether a camera ray may hit anything in the tile that holds this pixel.
    pub fn covers(&self, x: usize, y: usize) -> bool {
        self.tiles[y / TILE_SIDE as usize][x / TILE_SIDE as usize]
    }

    fn add_set<P: Shape>(&mut self, set: &Set<P>) {
        for (primitive, _) in &set.loose {
            match primitive.bounds() {
                Some(bounds) => self.add(&[], (LEAF, bounds), 0),
                None => self.tiles.iter_mut().for_each(|row| row.fill(true)),
            }
        }
        set.world.iter().for_each(|world| self.add(&set.bvh.nodes, (world.root, world.bounds), DEPTH));
        set.instances.iter().for_each(|top| self.add(&top.nodes, (0, top.bounds), DEPTH));
    }

    fn add(&mut self, nodes: &[Node], (child, bounds): (u32, Bounds), depth: u32) {
        let Some((low, high)) = self.view.project(bounds) else { return };
        // Half a pixel more than is needed allows for rounding.
        let (low, high) = (low - self.radius, high + self.radius);
        if high.cmplt(Vec2::ZERO).any() || low.cmpgt(self.size.as_vec2()).any() {
            return;
        }
        let [first, last] = [low, high].map(|point| (point.as_uvec2().min(self.size - 1) / TILE_SIDE).as_usizevec2());
        let mut rows = self.tiles[first.y..=last.y].iter_mut().map(|row| &mut row[first.x..=last.x]);
        if child & LEAF != 0 || depth == 0 {
            rows.for_each(|row| row.fill(true));
        } else if rows.any(|row| row.contains(&false)) {
            nodes[child as usize].members().for_each(|member| self.add(nodes, member, depth - 1));
        }
    }
}

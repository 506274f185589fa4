//! Hidden surfaces in object order: each primitive is tested against the pixels that it may cover, and a hit is kept
//! where it is nearer than the buffer's. The buffer is the hit distances of a tile's rays.

use glam::{UVec2, Vec2};
use tsuya_compile::primitive::{Primitives, Table, id};
use tsuya_compile::{View, for_each_kind};
use tsuya_kernel::TILE_SIDE;
use tsuya_scene::parallel;

use crate::rays::Rays;
use tsuya_kernel::shape::{Shape, Spheres};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// Camera rays come in squares of this many pixels a side, row of squares by row, so that a block of lanes is a narrow beam.
pub const CELL_SIDE: u32 = 4;

/// The pixels whose camera rays are in a queue, and how many rays each has.
pub struct Cells {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub samples: u32,
}

const CELLS_ACROSS_TILE: u32 = TILE_SIDE / CELL_SIDE;
/// A primitive over more tiles than this is listed once for the image, which bounds the lists' memory.
const MAX_LISTED_TILES: u32 = 16;

/// A primitive and the first and last cells of the image that it may cover.
#[derive(Clone, Copy)]
struct Footprint {
    index: u32,
    first: [u16; 2],
    last: [u16; 2],
}

/// What may be seen of one run of a table.
struct Bins {
    by_tile: Vec<Vec<Footprint>>,
    large: Vec<Footprint>,
}

/// The primitives that stand in the world, listed by the tiles that they may cover.
pub struct DepthBuffer {
    spheres: Vec<Bins>,
    cylinders: Vec<Bins>,
    flats: Vec<Bins>,
    triangles: Vec<Bins>,
    tiles_across: u32,
}

impl DepthBuffer {
    /// Samples lie within `radius` of their pixel's centre.
    pub fn new(primitives: &Primitives, view: &View, size: UVec2, radius: f32) -> Self {
        Self {
            spheres: bin(&primitives.spheres, view, size, radius),
            cylinders: bin(&primitives.cylinders, view, size, radius),
            flats: bin(&primitives.flats, view, size, radius),
            triangles: bin(&primitives.triangles, view, size, radius),
            tiles_across: size.x.div_ceil(TILE_SIDE),
        }
    }

    /// `rays` are the camera rays of `wave`, through a pinhole.
    pub fn trace(&self, level: SimdLevel, primitives: &Primitives, wave: &Cells, rays: &mut Rays) {
        let tile = (wave.y / TILE_SIDE * self.tiles_across + wave.x / TILE_SIDE) as usize;
        with_level!(level, |simd| for_each_kind!(|runs = self, table = primitives| for bins in runs {
            draw(simd, table, &bins.by_tile[tile], wave, rays);
            draw(simd, table, &bins.large, wave, rays);
        }))
        .expect("the level is available");
    }
}

fn bin<P: Shape>(table: &Table<P>, view: &View, size: UVec2, radius: f32) -> Vec<Bins> {
    let rows = &table.rows[..table.placed()];
    let tiles = size.map(|side| side.div_ceil(TILE_SIDE));
    let run = rows.len().div_ceil(rayon::current_num_threads()).max(tiles.element_product() as usize);
    let bin_run = |(number, rows): (usize, &[P::Row])| {
        let mut bins = Bins { by_tile: vec![Vec::new(); tiles.element_product() as usize], large: Vec::new() };
        for (index, row) in ((number * run) as u32..).zip(rows) {
            let Some((first, last)) = cells(&P::assemble(row, &table.shared), view, size, radius) else { continue };
            let footprint =
                Footprint { index, first: first.as_u16vec2().to_array(), last: last.as_u16vec2().to_array() };
            let (first, last) = (first / CELLS_ACROSS_TILE, last / CELLS_ACROSS_TILE);
            if (last - first + 1).element_product() > MAX_LISTED_TILES {
                bins.large.push(footprint);
                continue;
            }
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    bins.by_tile[(y * tiles.x + x) as usize].push(footprint);
                }
            }
        }
        bins
    };
    parallel::map(rows.chunks(run).enumerate(), bin_run)
}

/// The first and last cells that a primitive may cover, if any.
#[inline]
fn cells<P: Shape>(row: &P, view: &View, size: UVec2, radius: f32) -> Option<(UVec2, UVec2)> {
    /// In pixels, for the rounding of the projection.
    const MARGIN: f32 = 0.05;
    let (low, high) = match row.bounds() {
        Some(bounds) => view.project(bounds)?,
        None => (Vec2::ZERO, size.as_vec2()),
    };
    let (low, high) = (low - (radius - 0.5 + MARGIN), high + (radius - 0.5 + MARGIN));
    let cell = |point: Vec2| point.as_uvec2().min(size - 1) / CELL_SIDE;
    (high.cmpge(Vec2::ZERO).all() && low.cmple(size.as_vec2()).all()).then(|| (cell(low), cell(high)))
}

#[simd]
fn draw<S: Simd, P: Shape>(simd: S, table: &Table<P>, footprints: &[Footprint], wave: &Cells, rays: &mut Rays) {
    let (left, top) = (wave.x / CELL_SIDE, wave.y / CELL_SIDE);
    let (across, down) = (wave.width.div_ceil(CELL_SIDE), wave.height.div_ceil(CELL_SIDE));
    for (place, &Footprint { index, first, last }) in footprints.iter().enumerate() {
        if let Some(ahead) = footprints.get(place + 8) {
            prefetch(table.rows.as_ptr().wrapping_add(ahead.index as usize).cast(), size_of::<P::Row>());
        }
        let primitive = table.get(index as usize);
        let (fields, ids) = (Splat(simd, &primitive), uint(simd, id::new(P::KIND, index)));
        for y in top.max(first[1].into())..(top + down).min(u32::from(last[1]) + 1) {
            for x in left.max(first[0].into())..(left + across).min(u32::from(last[0]) + 1) {
                let cell = (y - top) * across + (x - left);
                for block in cell * wave.samples..(cell + 1) * wave.samples {
                    let at = block as usize * LANES;
                    let mut hit = rays.hit(simd, at);
                    hit.keep_nearer(P::intersect(&fields, ids, &rays.ray(simd, at), Spheres::WithoutInside));
                    rays.set_hit(at, hit);
                }
            }
        }
    }
}

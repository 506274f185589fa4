//! Caustics by progressive photon mapping (Knaus and Zwicker 2011, "Progressive photon mapping: a probabilistic
//! approach").
//!
//! A photon is kept only where it has come from its light by mirrors and glass alone. A path takes one photon of its cell
//! as it would take a sample of a light, and leaves out the lights of those photons where it finds them that way itself.

pub mod emission;
mod lattice;

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
pub use lattice::{Lattice, Location};
use tsuya_lanes::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Photon {
    /// In a medium, over the scattering coefficient.
    pub flux: Vec3,
    /// Its cell's.
    pub key: u32,
    /// Toward where it came from, and the normal on that side. Both are [packed](Self::pack).
    pub direction: u32,
    pub normal: u32,
    /// How many it took, with the marks below.
    pub segments: u32,
    /// Its light's [code](emission::Emitter::code).
    pub emitter: u32,
}

impl Photon {
    /// Marks light that no path from the camera can find, as its source has no size.
    pub const UNIQUE: u32 = 1 << 31;
    /// Marks light that a rough mirror or glass has blurred on its way.
    pub const BLURRED: u32 = 1 << 30;

    /// A unit vector in ten bits an axis.
    pub fn pack(vector: Vec3) -> u32 {
        let [x, y, z] = (vector * 511.0 + 512.5).as_uvec3().to_array();
        x << 20 | y << 10 | z
    }
}

#[inline(always)]
fn unpack<L: Lanes>(word: Float<L>) -> Vector<L> {
    let word = word.to_bits();
    let [x, y, z] = [to_float(word >> 20), to_float((word >> 10) & 1023), to_float(word & 1023)];
    Vector::new(x - 512.0, y - 512.0, z - 512.0) * (1.0 / 511.0)
}

/// A run of photons. One with none is an empty place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    pub key: u32,
    pub first: u32,
    pub count: u32,
    pub padding: u32,
}

pub struct PhotonMap {
    pub lattice: Lattice,
    /// A hash table with linear probing, whose size is a power of two. It has empty places.
    pub cells: Vec<Cell>,
    /// Cell by cell.
    pub photons: Vec<Photon>,
    /// For each place among the lamps and for each sun, 1 if its caustics are in the map.
    pub lamps: Vec<u32>,
    pub suns: Vec<u32>,
    /// Whether the caustics of rough mirrors and glass are in it too.
    pub has_blurred: bool,
}

/// One photon that stands for all of its cell.
pub struct Gathered<L: Lanes> {
    pub direction: Vector<L>,
    /// Irradiance on the surface, or fluence in a medium, over π. Zero where there is none.
    pub intensity: Vector<L>,
    pub marks: Uint<L>,
    pub emitter: Uint<L>,
}

impl PhotonMap {
    /// `normal` is `None` in a medium. A photon counts if it took at most `segments`.
    #[inline(never)]
    #[simd]
    pub fn gather<L: Lanes>(
        &self,
        lanes: L,
        location: &Location<L>,
        normal: Option<&Vector<L>>,
        (draw, segments): (Float<L>, Uint<L>),
        mask: Mask<L>,
    ) -> Option<Gathered<L>> {
        let mut state = (location.key, uint(lanes, 0), uint(lanes, 0));
        lanes.repeat(
            &mut state,
            mask,
            #[inline(always)]
            |(place, first, count), active| {
                let cell = Gather::new(&self.cells, *place & (self.cells.len() as u32 - 1)).group(0).0;
                let is_found = active & cell.x.to_bits().eq(location.key);
                (*first, *count) = is_found.select((cell.y.to_bits(), cell.z.to_bits()), (*first, *count));
                *place += 1;
                active & !is_found & cell.z.to_bits().ne(0)
            },
        );
        let (first, count) = (state.1, to_float(state.2));
        let mask = mask & count.gt(0.0);
        if !mask.any() {
            return None;
        }
        let index = mask.select(first + to_uint((draw * count).min(count - 1.0)), uint(mask.lanes(), 0));
        let photons = Gather::new(&self.photons, index);
        let ((flux, _), (words, emitter)) = (photons.group(0), photons.group(1));
        let taken = words.z.to_bits() & !(Photon::UNIQUE | Photon::BLURRED);
        let mut mask = mask & !segments.lt(taken);
        let mut measure = location.side * location.side * location.side;
        if let Some(&normal) = normal {
            (measure, mask) = (location.area(normal), mask & unpack(words.y).dot(normal).abs().gt(0.5));
        }
        Some(Gathered {
            direction: unpack(words.x).renormalize(),
            intensity: (flux * (count * self.lattice.moments / (measure * PI))).only(mask),
            marks: words.z.to_bits(),
            emitter: emitter.to_bits(),
        })
    }
}

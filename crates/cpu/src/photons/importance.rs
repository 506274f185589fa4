//! How much the light at a point matters to the picture, by how thickly pilots took light around it.

use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_kernel::photon::Lattice;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::load_vectors;
use crate::prepass::Survey;

/// The coarser ones lead photons in from afar, and cover what pilots missed.
const SCALES: [(f32, f32); 4] = [(1.0, 0.6), (3.0, 0.4), (12.0, 2e-3), (48.0, 2e-5)];

/// A point, its time, and whether it is in a medium.
pub type Site = (Vec3, f32, bool);

/// For each of the `sites`, its cell's key, and the area of a face of the cell or, in a medium, its volume.
pub fn cells(level: SimdLevel, lattice: &Lattice, sites: &[Site]) -> Vec<(u32, f32)> {
    with_level!(level, |simd| locate(simd, lattice, sites)).expect("the level is available")
}

#[simd]
fn locate<S: Simd>(simd: S, lattice: &Lattice, sites: &[Site]) -> Vec<(u32, f32)> {
    let mut cells = Vec::with_capacity(sites.len());
    for block in sites.chunks(LANES) {
        let others = load_vectors(simd, block.iter().map(|site| Vec3::new(site.1, site.2.into(), 0.0)));
        let location = lattice.locate(load_vectors(simd, block.iter().map(|site| site.0)), others.x, others.y.gt(0.0));
        let face = location.side * location.side;
        let (keys, measures) = (*location.key, *others.y.gt(0.0).select(face * location.side, face));
        cells.extend(keys.into_iter().zip(measures).take(block.len()));
    }
    cells
}

pub struct Importance {
    level: SimdLevel,
    scales: [(Lattice, FxHashMap<u32, f32>); SCALES.len()],
}

impl Importance {
    /// The cells of `lattice` are a pixel wide.
    pub fn new(level: SimdLevel, survey: &Survey, lattice: &Lattice, pixels: f32) -> Self {
        let sites: Vec<Site> = survey.all().map(|vertex| (vertex.point, 0.0, vertex.class.is_none())).collect();
        // Four pilots share a pixel, and the finest cells have several such pixels.
        let width = 5.0 * (pixels / survey.paths() as f32).sqrt().max(0.5);
        let scales = SCALES.map(|(scale, share)| {
            let (lattice, mut sums) = (Lattice { moments: 1.0, ..lattice.scaled(width * scale) }, FxHashMap::default());
            for ((key, measure), vertex) in cells(level, &lattice, &sites).into_iter().zip(survey.all()) {
                *sums.entry(key).or_default() +=
                    share * vertex.weight.min(1.0).powi(2) / (measure * survey.paths() as f32);
            }
            (lattice, sums)
        });
        Self { level, scales }
    }

    /// The finest that it has.
    pub fn lattice(&self) -> &Lattice {
        &self.scales[0].0
    }

    /// The squared weights of a sample's vertices, per unit of area or volume at each site.
    pub fn at(&self, sites: &[Site]) -> Vec<f32> {
        let mut densities = vec![0.0; sites.len()];
        for (lattice, sums) in &self.scales {
            for (density, (key, _)) in densities.iter_mut().zip(cells(self.level, lattice, sites)) {
                *density += sums.get(&key).unwrap_or(&0.0);
            }
        }
        densities
    }
}

//! What the paths of one wave of a pre-pass report.

use glam::Vec3;
use tsuya_bvh::WAVE;
use tsuya_kernel::integrator::Report;
use tsuya_lanes::simd::*;

use crate::queue::Paths;
use crate::wave::Sums;

/// Of each kind. Endless paths then teach only their beginnings.
const MAX_ENTRIES: usize = 24 * WAVE;
const NONE: u32 = u32::MAX;

/// A point where a pilot took light. Light is the mean of its channels, as it reaches the camera.
#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub point: Vec3,
    /// `None` in a medium.
    pub class: Option<u8>,
    /// Whether it is the first of its path.
    pub is_first: bool,
    pub slot: u16,
    /// Its voxel in the guiding field, once that has a grid.
    pub voxel: u32,
    pub weight: f32,
    pub level: f32,
    /// What its shadow rays set out with, and what they and photons brought.
    pub offered: f32,
    pub direct: f32,
    /// What came along `direction`, from a hit at `distance`.
    pub indirect: f32,
    pub direction: Vec3,
    pub distance: f32,
    pub pdf: f32,
    pub bsdf_pdf: f32,
    pub survival: f32,
    /// How many vertices its path had after it.
    pub later: f32,
}

/// A photon at a point that takes light.
#[derive(Clone, Copy)]
pub struct Landing {
    pub point: Vec3,
    pub direction: Vec3,
    /// Zero in a medium.
    pub normal: Vec3,
    pub flux: Vec3,
    pub segments: u32,
    pub time: f32,
    pub slot: usize,
}

pub struct Log {
    pub vertices: Vec<Vertex>,
    /// Points where pilots were mirrored or refracted.
    pub mirrors: Vec<Vec3>,
    pub landings: Vec<Landing>,
    /// By slot, where a photon was first blurred, and the pdf of its new direction.
    pub blurs: Vec<Option<(Vec3, f32)>>,
    /// For each slot, its last vertex.
    latest: Vec<u32>,
    /// The vertices from here on wait for their shadow rays.
    settled: usize,
}

fn light(sums: &Sums, slot: usize) -> f32 {
    sums.color_of(slot).element_sum() / 3.0
}

impl Log {
    pub fn new() -> Self {
        let (vertices, mirrors, landings) = Default::default();
        Self { vertices, mirrors, landings, blurs: vec![None; WAVE], latest: vec![NONE; WAVE], settled: 0 }
    }

    fn latest(&mut self, slot: usize) -> Option<&mut Vertex> {
        self.vertices.get_mut(self.latest[slot] as usize)
    }

    #[inline(never)]
    pub fn note<S: Simd>(&mut self, slots: &[u32; LANES], lanes: u32, report: &Report<S>, sums: &Sums) {
        for (lane, slot) in set_bits(lanes).map(|lane| (lane, slots[lane] as usize % WAVE)) {
            match report {
                Report::Vertex { .. } if self.vertices.len() == MAX_ENTRIES => self.latest[slot] = NONE,
                Report::Vertex { point, class, weight, level } => {
                    let is_first = std::mem::replace(&mut self.latest[slot], self.vertices.len() as u32) == NONE;
                    self.vertices.push(Vertex {
                        point: point.lane(lane),
                        class: class.as_ref().map(|class| class[lane] as u8),
                        is_first,
                        slot: slot as u16,
                        weight: weight[lane],
                        level: level[lane],
                        direct: -light(sums, slot),
                        ..Vertex::default()
                    });
                }
                Report::Offers(light) => self.latest(slot).into_iter().for_each(|vertex| vertex.offered += light[lane]),
                Report::Leaves { direction, pdf, bsdf_pdf, survival } => {
                    if let Some(vertex) = self.latest(slot) {
                        (vertex.direction, vertex.survival) = (direction.lane(lane), survival[lane]);
                        (vertex.pdf, vertex.bsdf_pdf) = (pdf[lane], bsdf_pdf[lane]);
                    }
                }
                Report::Mirrors(point) if self.mirrors.len() < WAVE => self.mirrors.push(point.lane(lane)),
                Report::Blurs { point, pdf } => _ = self.blurs[slot].get_or_insert((point.lane(lane), pdf[lane])),
                Report::Lands { point, direction, normal, throughput, segments, time }
                    if self.landings.len() < MAX_ENTRIES =>
                {
                    let [point, direction, normal, flux] =
                        [point, direction, normal, throughput].map(|own| own.lane(lane));
                    self.landings.push(Landing {
                        point,
                        direction,
                        normal,
                        flux,
                        segments: segments[lane],
                        time: time[lane],
                        slot,
                    });
                }
                _ => {}
            }
        }
    }

    /// All shadow rays are settled, and the `paths` that go on are traced.
    pub fn end_segment(&mut self, paths: &Paths, sums: &Sums) {
        let first = std::mem::replace(&mut self.settled, self.vertices.len());
        for vertex in &mut self.vertices[first..] {
            let so_far = light(sums, vertex.slot.into());
            (vertex.direct, vertex.indirect) = (vertex.direct + so_far, -so_far);
        }
        for index in 0..paths.rays.len {
            if let Some(vertex) =
                self.latest(paths.states.slot(index) as usize % WAVE).filter(|own| own.distance == 0.0)
            {
                vertex.distance = paths.rays.distance.get(index);
            }
        }
    }

    /// All paths have ended. Those whose light is not finite are dropped.
    pub fn end_wave(&mut self, sums: &Sums) {
        self.vertices.retain(|vertex| {
            (light(sums, vertex.slot.into()) + vertex.weight + vertex.point.element_sum()).is_finite()
        });
        let mut later = vec![0.0; WAVE];
        for vertex in self.vertices.iter_mut().rev() {
            let slot = usize::from(vertex.slot);
            (vertex.indirect, vertex.later) = (vertex.indirect + light(sums, slot), later[slot]);
            later[slot] += 1.0;
        }
    }
}

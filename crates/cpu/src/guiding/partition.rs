//! Divides the voxels into cells that have about as many vertices each, by a k-d tree.

use tsuya_kernel::guiding::{CLASSES, Grid, SIDE};

use crate::prepass::Vertex;

/// A cell is split while it has more than this times the root of the number of all vertices.
const VERTICES_PER_ROOT: f32 = 4.0;
/// The tree is built on about so many.
const SAMPLE_SIZE: usize = 8192;

type Place = [u32; 3];

pub struct Partition {
    /// The number of each voxel's cell. Cell 0 has the classes that no pilot met.
    pub voxels: Vec<u32>,
    cells: u32,
}

impl Partition {
    pub fn new(grid: &Grid, waves: &[Vec<Vertex>]) -> Self {
        let count = waves.iter().map(Vec::len).sum::<usize>();
        let (step, mut classes) = ((count / SAMPLE_SIZE) | 1, [const { Vec::new() }; CLASSES as usize]);
        for &Vertex { voxel, .. } in
            waves.iter().flat_map(|wave| wave.iter().step_by(step)).filter(|own| own.class.is_some())
        {
            classes[(voxel / SIDE.pow(3)) as usize].push([2, 1, 0].map(|power| voxel / SIDE.pow(power) % SIDE));
        }
        let limit = (VERTICES_PER_ROOT * (count as f32).sqrt()) as usize / step;
        let mut partition = Self { voxels: vec![0; (CLASSES * SIDE.pow(3)) as usize], cells: 1 };
        for (class, places) in (0..).zip(&mut classes).filter(|(_, places)| !places.is_empty()) {
            partition.split((grid, limit), class, [[0; 3], [SIDE; 3]], places);
        }
        partition
    }

    fn split(
        &mut self,
        rule @ (grid, limit): (&Grid, usize),
        class: u32,
        [low, high]: [Place; 2],
        places: &mut [Place],
    ) {
        let count = places.len() as f32;
        let means = [0, 1, 2].map(|axis| places.iter().map(|place| place[axis] as f32).sum::<f32>() / count);
        let spread = |axis: usize| places.iter().map(|place| (place[axis] as f32 - means[axis]).powi(2)).sum::<f32>();
        let spreads = [0, 1, 2].map(|axis| spread(axis) / (grid.scale[axis] / grid.scale.max_element()).powi(2));
        let axis = glam::Vec3::from(spreads).max_position();
        let middle = means[axis] as u32 + 1;
        let below = places.iter().filter(|place| place[axis] < middle).count();
        if places.len() <= limit || below == 0 || below == places.len() {
            for (x, y) in (low[0]..high[0]).flat_map(|x| (low[1]..high[1]).map(move |y| (x, y))) {
                let row = (((class * SIDE + x) * SIDE + y) * SIDE) as usize;
                self.voxels[row..][low[2] as usize..high[2] as usize].fill(self.cells);
            }
            self.cells += 1;
            return;
        }
        places.select_nth_unstable_by_key(below, |place| place[axis]);
        let ((first, second), mut lower, mut upper) = (places.split_at_mut(below), [low, high], [low, high]);
        (lower[1][axis], upper[0][axis]) = (middle, middle);
        self.split(rule, class, lower, first);
        self.split(rule, class, upper, second);
    }

    pub fn cells(&self) -> usize {
        self.cells as usize
    }

    /// `None` in a medium.
    pub fn cell(&self, vertex: &Vertex) -> Option<usize> {
        self.voxels.get(vertex.voxel as usize).map(|&cell| cell as usize)
    }
}

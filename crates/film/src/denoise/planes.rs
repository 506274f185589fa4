//! The denoiser's working images.

use std::cell::RefCell;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use memmap2::MmapMut;
use tsuya_scene::parallel;

pub const LANES: usize = 16;

/// Row by row, and within a row channel by channel. A *line* is one channel of a row. It has a spare value before its
/// first, and enough after its last for whole vectors.
pub struct Planes {
    pub size: [usize; 2],
    pub channels: usize,
    /// It is `None` only while it is dropped.
    memory: Option<MmapMut>,
}

thread_local! {
    /// The memory of those that have been dropped. Fresh memory would have to be faulted in.
    static SPARE: RefCell<Vec<MmapMut>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Planes {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.extend(self.memory.take()));
    }
}

/// Gives back the memory of all that this thread has dropped.
pub fn free() {
    SPARE.take();
}

/// Most Linux systems give huge pages only on request. They are quicker to fault in than small ones.
fn fresh_memory(bytes: usize) -> MmapMut {
    let memory = MmapMut::map_anon(bytes).expect("there is memory for the denoiser");
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    memory
}

/// How many values a line of this `width` takes.
pub fn stride(width: usize) -> usize {
    width.next_multiple_of(LANES) + LANES
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub fn store<S: Simd>(vector: f32x16<S>, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

/// Repeats the first and last values of each line in the places beside them.
pub fn repeat_edges(row: &mut [f32], width: usize) {
    for line in row.chunks_mut(stride(width)) {
        (line[0], line[width + 1]) = (line[1], line[width]);
    }
}

impl Planes {
    /// `fill` gets each row's number, and its lines, which are zero.
    pub fn new(size: [usize; 2], channels: usize, fill: &(dyn Fn(usize, &mut [f32]) + Sync)) -> Self {
        let bytes = stride(size[0]) * channels * size[1] * size_of::<f32>();
        let spare = SPARE.with_borrow_mut(|spare| {
            let fitting = (0..spare.len()).filter(|&at| spare[at].len() >= bytes).min_by_key(|&at| spare[at].len());
            fitting.map(|at| spare.swap_remove(at))
        });
        let mut planes = Self { size, channels, memory: spare.or_else(|| Some(fresh_memory(bytes))) };
        planes.change(&|y, row| {
            row.fill(0.0);
            fill(y, row);
        });
        planes
    }

    pub fn change(&mut self, change: &(dyn Fn(usize, &mut [f32]) + Sync)) {
        const BAND: usize = 8;
        let length = stride(self.size[0]) * self.channels;
        let values: &mut [f32] = bytemuck::cast_slice_mut(self.memory.as_deref_mut().unwrap_or_default());
        parallel::for_each(values[..length * self.size[1]].chunks_mut(length * BAND), |band, rows| {
            (band * BAND..).zip(rows.chunks_mut(length)).for_each(|(y, row)| change(y, row));
        });
    }

    pub fn row(&self, y: usize) -> &[f32] {
        let length = stride(self.size[0]) * self.channels;
        &bytemuck::cast_slice(self.memory.as_deref().unwrap_or_default())[y * length..][..length]
    }

    /// Past the top and the bottom, the outermost row repeats.
    pub fn rows_around(&self, y: usize) -> [&[f32]; 3] {
        [y.saturating_sub(1), y, (y + 1).min(self.size[1] - 1)].map(|y| self.row(y))
    }

    /// Adds a row to one that is twice as wide.
    pub fn add_doubled(&self, y: usize, row: &mut [f32]) {
        let width = self.size[0];
        for (line, own) in row.chunks_mut(stride(2 * width)).zip(self.row(y).chunks(stride(width))) {
            for (pair, value) in line[1..].as_chunks_mut::<2>().0.iter_mut().zip(&own[1..=width]) {
                *pair = pair.map(|sum| sum + value);
            }
        }
    }

    /// The mean of each two by two.
    pub fn halved(&self) -> Self {
        let size = self.size.map(|side| side / 2);
        Self::new(size, self.channels, &|y, row| {
            let [upper, lower] = [2 * y, 2 * y + 1].map(|y| self.row(y).chunks(stride(self.size[0])));
            for (line, (upper, lower)) in row.chunks_mut(stride(size[0])).zip(upper.zip(lower)) {
                let pairs = upper[1..].as_chunks().0.iter().zip(lower[1..].as_chunks().0);
                line[1..=size[0]]
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(mean, ([a, b], [c, d]))| *mean = 0.25 * (a + b + c + d));
            }
        })
    }
}

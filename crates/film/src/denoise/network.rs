//! A small U-Net (Ronneberger et al. 2015) that looks at a noisy picture and gives the filter's weights.
//!
//! `bench/denoiser` trains two of them, on scenes that it makes up, and writes `draft.bin` and `fine.bin`.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::features::FEATURES;
use super::planes::{LANES, Planes, load, store, stride};

const LEVELS: usize = 5;
/// The sides of a picture must be multiples of this.
pub const CELL: usize = 1 << (LEVELS - 1);
/// Outputs are computed so many at a time, and so are multiples of it.
const GROUP: usize = 8;

/// A convolution.
pub struct Layer {
    side: usize,
    inputs: usize,
    biases: Vec<f32>,
    /// By group of outputs, row, input and column.
    weights: Vec<[f32; GROUP]>,
}

pub struct Network {
    downs: Vec<Layer>,
    acrosses: Vec<Layer>,
    narrowings: Vec<Layer>,
    ups: Vec<Layer>,
    heads: Vec<Layer>,
}

/// For a few samples, which take no longer than it does.
pub static DRAFT: LazyLock<Network> =
    LazyLock::new(|| Network::read(include_bytes!("draft.bin"), [16, 24, 32, 32, 32]));
pub static FINE: LazyLock<Network> = LazyLock::new(|| Network::read(include_bytes!("fine.bin"), [32, 32, 40, 40, 40]));

/// One level of what the network makes of a picture.
pub struct Verdict {
    planes: Planes,
    head: &'static Layer,
}

impl Verdict {
    /// The logarithms of the filter's weights, as lines. Those that aren't `wanted` may be left at zero.
    pub fn logits(&self, level: Level, y: usize, wanted: Range<usize>) -> Vec<f32> {
        let outputs = wanted.start / GROUP * GROUP..wanted.end.next_multiple_of(GROUP);
        let mut row = vec![0.0; outputs.end * stride(self.planes.size[0])];
        dispatch!(level, simd => self.head.row(simd, &self.planes, (y, outputs), f32::MIN, &mut row));
        row
    }
}

impl Network {
    /// `widths` are the channels of each level, from the finest.
    fn read(bytes: &[u8], widths: [usize; LEVELS]) -> Self {
        let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| half::f16::from_le_bytes(bytes).to_f32());
        let mut layers = |side, inputs: &[usize], outputs: &[usize]| {
            Vec::from_iter(
                inputs
                    .iter()
                    .zip(outputs)
                    .map(|(&inputs, &outputs)| Layer::read(&mut numbers, side, [inputs, outputs])),
            )
        };
        let network = Self {
            downs: layers(3, &[&[FEATURES][..], &widths].concat(), &widths),
            acrosses: layers(3, &widths[1..], &widths[1..]),
            narrowings: layers(1, &widths[1..], &widths),
            ups: layers(3, &widths, &widths[..LEVELS - 1]),
            heads: layers(1, &widths, &[32, 16, 16, 16, 16]),
        };
        assert!(numbers.next().is_none(), "the weights are of this network");
        network
    }

    /// From the finest level.
    pub fn run(&'static self, level: Level, features: Planes) -> Vec<Verdict> {
        let Self { downs, acrosses, narrowings, ups, heads } = self;
        let mut levels = vec![downs[0].apply(level, &features, 0.0)];
        drop(features);
        for (finer, (down, across)) in downs[1..].iter().zip(acrosses).enumerate() {
            levels.push(across.apply(level, &down.apply(level, &levels[finer].halved(), 0.0), 0.0));
        }
        for (own, (narrowing, up)) in narrowings.iter().zip(ups).enumerate().rev() {
            let coarse = narrowing.apply(level, &levels[own + 1], f32::MIN);
            levels[own].change(&|y, row| coarse.add_doubled(y / 2, row));
            levels[own] = up.apply(level, &levels[own], 0.0);
        }
        levels.into_iter().zip(heads).map(|(planes, head)| Verdict { planes, head }).collect()
    }
}

impl Layer {
    /// A file has the biases, and then the weights by row, column, input and output.
    fn read(numbers: &mut impl Iterator<Item = f32>, side: usize, [inputs, outputs]: [usize; 2]) -> Self {
        let (biases, mut weights) = (numbers.take(outputs).collect(), Vec::new());
        let stored = Vec::from_iter(numbers.take(side * side * inputs * outputs));
        for (group, row) in (0..outputs / GROUP).flat_map(|group| (0..side).map(move |row| (group, row))) {
            for (input, column) in (0..inputs).flat_map(|input| (0..side).map(move |column| (input, column))) {
                weights.push(stored.as_chunks().0[((row * side + column) * inputs + input) * outputs / GROUP + group]);
            }
        }
        Self { side, inputs, biases, weights }
    }

    /// No output is below `least`, which at 0 makes it a ReLU.
    fn apply(&self, level: Level, planes: &Planes, least: f32) -> Planes {
        Planes::new(
            planes.size,
            self.biases.len(),
            &|y, row| dispatch!(level, simd => self.row(simd, planes, (y, 0..self.biases.len()), least, row)),
        )
    }

    #[simd]
    fn row<S: Simd>(&self, simd: S, planes: &Planes, part: (usize, Range<usize>), least: f32, row: &mut [f32]) {
        // Narrower vectors have registers for only half of a group's sums.
        match (size_of::<S::f32s>() == size_of::<[f32; LANES]>(), self.side) {
            (true, 1) => self.outputs::<S, GROUP, 1>(simd, planes, part, least, row),
            (true, _) => self.outputs::<S, GROUP, 3>(simd, planes, part, least, row),
            (false, 1) => self.outputs::<S, { GROUP / 2 }, 1>(simd, planes, part, least, row),
            (false, _) => self.outputs::<S, { GROUP / 2 }, 3>(simd, planes, part, least, row),
        }
        // The next layer takes all that is outside the picture for zero.
        row.chunks_mut(stride(planes.size[0])).for_each(|line| line[planes.size[0] + 1..].fill(0.0));
    }

    #[inline(always)]
    fn outputs<S: Simd, const N: usize, const SIDE: usize>(
        &self,
        simd: S,
        planes: &Planes,
        (y, outputs): (usize, Range<usize>),
        least: f32,
        row: &mut [f32],
    ) {
        let ([width, height], stride) = (planes.size, stride(planes.size[0]));
        for (x, first) in
            (0..width).step_by(LANES).flat_map(|x| outputs.clone().step_by(N).map(move |first| (x, first)))
        {
            let mut sums: [f32x16<S>; N] =
                std::array::from_fn(|output| f32x16::splat(simd, self.biases[first + output]));
            let (part, by_row) =
                (first % GROUP / N, self.weights.as_chunks::<SIDE>().0.chunks(self.inputs).skip(first / GROUP * SIDE));
            for (down, weights) in (0..SIDE).zip(by_row) {
                let Some(y) = (y + down).checked_sub(SIDE / 2).filter(|&y| y < height) else { continue };
                for (line, weights) in planes.row(y).chunks_exact(stride).zip(weights) {
                    let near = &line[x + 1 - SIDE / 2..][..LANES + SIDE - 1];
                    for (column, weights) in weights.iter().enumerate() {
                        let input = load(simd, near, column);
                        for (sum, &weight) in sums.iter_mut().zip(&weights.as_chunks::<N>().0[part]) {
                            *sum = input.mul_add(f32x16::splat(simd, weight), *sum);
                        }
                    }
                }
            }
            for (output, sum) in (first..).zip(sums) {
                store(sum.max(least), row, output * stride + x + 1);
            }
        }
    }
}

//! Numbers on a regular grid in space.

use crate::check::{self, Checked, Invalid};
use crate::parallel;

/// How a grid stores a value. Whole numbers count as they are, so a byte runs to 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    Byte,
    Short,
    Half,
    Float,
}

impl CellType {
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short | Self::Half => 2,
            Self::Float => 4,
        }
    }
}

/// Values stand at the centres of its cells, and are neither negative nor infinite.
pub struct Grid {
    size: [u32; 3],
    cell_type: CellType,
    words: Vec<u32>,
    block_side: u32,
    ranges: Vec<[f32; 2]>,
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Grid").field("size", &self.size).finish_non_exhaustive()
    }
}

impl Grid {
    pub const MAX_SIDE: u32 = 4096;
    pub const MAX_CELLS: u64 = 1 << 30;
    /// More blocks along an axis cost a ray more steps than their closer bounds save.
    const BLOCKS: u32 = 32;

    /// Of a size along x, y and z, before its values are read.
    pub fn check_size(size: [u64; 3]) -> Checked {
        let fits = size.iter().all(|side| (1..=u64::from(Self::MAX_SIDE)).contains(side))
            && size.iter().product::<u64>() <= Self::MAX_CELLS;
        let ([x, y, z], side, cells) = (size, Self::MAX_SIDE, Self::MAX_CELLS);
        let mend = format!("a grid has from 1 to {side} cells along each axis, and at most {cells} in all");
        check::require(fits, "grid", &format!("has {x}x{y}x{z} cells"), &mend)
    }

    /// `words` hold the cells side by side in this machine's byte order: along x first, then y, then z.
    pub fn new(size: [u32; 3], cell_type: CellType, words: Vec<u32>) -> Result<Self, Invalid> {
        Self::check_size(size.map(u64::from))?;
        let cells: usize = size.iter().map(|&side| side as usize).product();
        let mend = format!("give one for each of its {cells} cells");
        check::require(
            words.len() == (cells * cell_type.bytes()).div_ceil(4),
            "grid",
            "has the wrong number of values",
            &mend,
        )?;
        let block_side = size.into_iter().fold(0, u32::max).div_ceil(Self::BLOCKS).max(4);
        let mut grid = Self { size, cell_type, words, block_side, ranges: Vec::new() };
        let slabs = parallel::map(0..grid.blocks()[2], |z| grid.ranges_of_slab(z));
        grid.ranges = slabs.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        Ok(grid)
    }

    pub fn of_floats(size: [u32; 3], values: Vec<f32>) -> Result<Self, Invalid> {
        Self::new(size, CellType::Float, values.into_iter().map(f32::to_bits).collect())
    }

    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    pub fn cell_type(&self) -> CellType {
        self.cell_type
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// In cells.
    pub fn block_side(&self) -> u32 {
        self.block_side
    }

    /// Along each axis. The last may reach past the grid.
    pub fn blocks(&self) -> [u32; 3] {
        self.size.map(|side| side.div_ceil(self.block_side))
    }

    /// The least and greatest value of each block and of the cells that touch it, in the order of cells.
    pub fn ranges(&self) -> &[[f32; 2]] {
        &self.ranges
    }

    pub fn greatest(&self) -> f32 {
        self.ranges.iter().fold(0.0, |greatest, range| range[1].max(greatest))
    }

    /// The values along x.
    pub fn row(&self, y: u32, z: u32) -> Vec<f32> {
        let [width, height, _] = self.size.map(|side| side as usize);
        let first = (z as usize * height + y as usize) * width;
        let (cells, shorts) = (first..first + width, bytemuck::cast_slice::<_, u16>(&self.words));
        match self.cell_type {
            CellType::Byte => {
                bytemuck::cast_slice::<_, u8>(&self.words)[cells].iter().map(|&byte| byte.into()).collect()
            }
            CellType::Short => shorts[cells].iter().map(|&short| short.into()).collect(),
            CellType::Half => shorts[cells].iter().map(|&bits| half::f16::from_bits(bits).into()).collect(),
            CellType::Float => bytemuck::cast_slice(&self.words[cells]).to_vec(),
        }
    }

    fn ranges_of_slab(&self, slab: u32) -> Result<Vec<[f32; 2]>, Invalid> {
        let around = |block: u32, axis: usize| {
            (block * self.block_side).saturating_sub(1)..((block + 1) * self.block_side + 1).min(self.size[axis])
        };
        let ([across, up, _], mut ranges) = (self.blocks(), Vec::new());
        for block in 0..up {
            // Values that are not negative sort as their bits do, and all others come after those.
            let (mut least, mut greatest) = (vec![u32::MAX; self.size[0] as usize], vec![0; self.size[0] as usize]);
            for (z, y) in around(slab, 2).flat_map(|z| around(block, 1).map(move |y| (z, y))) {
                let row = self.row(y, z);
                for ((least, greatest), bits) in
                    least.iter_mut().zip(&mut greatest).zip(row.iter().map(|value| (value + 0.0).to_bits()))
                {
                    (*least, *greatest) = (bits.min(*least), bits.max(*greatest));
                }
                if greatest.iter().fold(0, |all, &bits| bits.max(all)) > check::MAX_MAGNITUDE.to_bits() {
                    let x = greatest.iter().position(|&bits| bits > check::MAX_MAGNITUDE.to_bits()).unwrap_or(0);
                    let problem = format!("has the value {} at [{z}, {y}, {x}]", row[x]);
                    return Err(Invalid::new("grid", problem, "give every cell a number from 0 to 1e12"));
                }
            }
            ranges.extend((0..across).map(|block| {
                let cells = around(block, 0).map(|x| [least[x as usize], greatest[x as usize]]);
                cells
                    .fold([u32::MAX, 0], |[low, high], [own, other]| [low.min(own), high.max(other)])
                    .map(f32::from_bits)
            }));
        }
        Ok(ranges)
    }
}

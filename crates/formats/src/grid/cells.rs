//! The memory of a grid that is being read, which becomes the grid's own without a copy.

use bytemuck::Pod;
use tsuya_scene::{CellType, Grid, Invalid};

use crate::{Clause, Limits, Reason};

pub(super) struct Cells {
    size: [u32; 3],
    cell_type: CellType,
    words: Vec<u32>,
}

fn refusal(reason: Reason, Invalid { problem, mend, .. }: Invalid) -> Clause {
    Clause(reason, format!("its grid {problem}; {mend}"))
}

impl Cells {
    /// Their number, if a grid can have this size along x, y and z.
    pub fn count(size: [u64; 3]) -> Result<u64, Clause> {
        let reason = if size.contains(&0) { Reason::Damaged } else { Reason::TooLarge };
        Grid::check_size(size).map_err(|invalid| refusal(reason, invalid))?;
        Ok(size.iter().product())
    }

    pub fn zeroed(size: [u64; 3], cell_type: CellType, limits: &Limits) -> Result<Self, Clause> {
        let bytes = Self::count(size)? * cell_type.bytes() as u64;
        limits.allow(bytes)?;
        let words = bytemuck::try_zeroed_vec(bytes.div_ceil(4) as usize).map_err(|()| {
            Clause(Reason::TooLarge, format!("there is no room for the {} MiB of its grid", bytes >> 20))
        })?;
        Ok(Self { size: size.map(|side| side as u32), cell_type, words })
    }

    pub fn size(&self) -> [usize; 3] {
        self.size.map(|side| side as usize)
    }

    /// `T` must be as wide as a cell.
    pub fn values<T: Pod>(&mut self) -> &mut [T] {
        debug_assert_eq!(size_of::<T>(), self.cell_type.bytes());
        let count = self.size().iter().product();
        &mut bytemuck::cast_slice_mut(&mut self.words)[..count]
    }

    pub fn into_floats(mut self) -> Vec<f32> {
        match self.cell_type {
            CellType::Byte => self.values::<u8>().iter().map(|&own| own.into()).collect(),
            CellType::Short => self.values::<u16>().iter().map(|&own| own.into()).collect(),
            CellType::Half => self.values::<u16>().iter().map(|&own| half::f16::from_bits(own).into()).collect(),
            CellType::Float => bytemuck::cast_vec(self.words),
        }
    }

    pub fn finish(self) -> Result<Grid, Clause> {
        Grid::new(self.size, self.cell_type, self.words).map_err(|invalid| refusal(Reason::Damaged, invalid))
    }
}

//! NumPy's .npy: one array, indexed `[z, y, x]`.

mod header;

use std::io::Read;

use bytemuck::Pod;
use header::Header;
use tsuya_scene::CellType;

use super::cells::Cells;
use super::{damaged, unsupported};
use crate::message::quoted;
use crate::{Clause, Limits};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// Values that are read at a time.
const CHUNK: usize = 1 << 15;
/// In bytes.
const CACHE_LINE: usize = 64;

/// With warnings.
pub(super) fn read(
    mut file: impl Read,
    length: u64,
    name: Option<&str>,
    limits: &Limits,
) -> Result<(Cells, Vec<String>), Clause> {
    let (Header { dtype, is_fortran, shape }, start) = Header::read(&mut file)?;
    let is_big_endian = dtype.starts_with('>') || (!dtype.starts_with('<') && cfg!(target_endian = "big"));
    let (size, length) = (size(&shape)?, length.saturating_sub(start));
    let mut array = Array { file, length, size, is_fortran, is_big_endian, limits };
    let (byte, short, half, float) = (CellType::Byte, CellType::Short, CellType::Half, CellType::Float);
    let cells = match dtype.strip_prefix(['<', '>', '|', '=']).unwrap_or(&dtype) {
        "b1" => array.cells(byte, |[flag]| u8::from(flag != 0)),
        "u1" => array.cells(byte, u8::from_le_bytes),
        "u2" => array.cells(short, u16::from_le_bytes),
        "u4" => array.cells(float, |bytes| u32::from_le_bytes(bytes) as f32),
        "u8" => array.cells(float, |bytes| u64::from_le_bytes(bytes) as f32),
        "i1" => array.cells(float, |bytes| f32::from(i8::from_le_bytes(bytes))),
        "i2" => array.cells(float, |bytes| f32::from(i16::from_le_bytes(bytes))),
        "i4" => array.cells(float, |bytes| i32::from_le_bytes(bytes) as f32),
        "i8" => array.cells(float, |bytes| i64::from_le_bytes(bytes) as f32),
        "f2" => array.cells(half, u16::from_le_bytes),
        "f4" => array.cells(float, f32::from_le_bytes),
        "f8" => array.cells(float, |bytes| f64::from_le_bytes(bytes) as f32),
        "O" | "O4" | "O8" => Err(unsupported("it holds pickled Python objects; save an array of numbers")),
        _ => Err(unsupported(format!(
            "its values have the type {}; save real numbers of at most 64 bits, as with `astype(numpy.float32)`",
            quoted(&dtype)
        ))),
    }?;
    let mut warnings = Vec::new();
    if let Some(name) = name {
        warnings.push(format!("holds one array, which has no name, so {} is ignored", quoted(name)));
    }
    if array.length > 0 {
        warnings.push(format!("has {} bytes after its first array, which are ignored", array.length));
    }
    Ok((cells, warnings))
}

/// Along x, y and z. Axes of length 1 around them, as for a channel or a batch, change no value's place.
fn size(shape: &[u64]) -> Result<[u64; 3], Clause> {
    let mut axes = shape;
    loop {
        match axes {
            &[z, y, x] => return Ok([x, y, z]),
            [rest @ .., 1] | [1, rest @ ..] => axes = rest,
            _ => break,
        }
    }
    let mut sides: Vec<String> = shape.iter().take(8).map(u64::to_string).collect();
    sides.extend((shape.len() > 8).then(|| "…".to_owned()));
    let sides = sides.join(", ") + if shape.len() == 1 { "," } else { "" };
    Err(damaged(format!("its array has the shape ({sides}); a grid has three axes, [z, y, x]")))
}

struct Array<'a, R> {
    file: R,
    /// Of the file's bytes, those that are left.
    length: u64,
    size: [u64; 3],
    is_fortran: bool,
    is_big_endian: bool,
    limits: &'a Limits,
}

impl<R: Read> Array<'_, R> {
    /// `convert` takes a value's bytes with the lowest first.
    fn cells<const N: usize, T: Pod>(
        &mut self,
        cell_type: CellType,
        convert: impl Fn([u8; N]) -> T,
    ) -> Result<Cells, Clause> {
        let (found, needed) = (self.length, Cells::count(self.size)? * N as u64);
        self.length = found.checked_sub(needed).ok_or_else(|| {
            damaged(format!("it is cut off: its values need {needed} bytes, and it has {found} of them"))
        })?;
        let (mut cells, mut buffer) = (Cells::zeroed(self.size, cell_type, self.limits)?, vec![[0; N]; CHUNK]);
        let mut fill = |values: &mut [T]| {
            values.chunks_mut(CHUNK).try_for_each(|values| {
                let stored = &mut buffer[..values.len()];
                self.file.read_exact(stored.as_flattened_mut())?;
                if self.is_big_endian {
                    stored.iter_mut().for_each(|bytes| bytes.reverse());
                }
                values.iter_mut().zip(stored).for_each(|(value, bytes)| *value = convert(*bytes));
                self.limits.allow(0)
            })
        };
        if self.is_fortran { transpose(&mut cells, &mut fill) } else { fill(cells.values()) }.map(|()| cells)
    }
}

type Fill<'a, T> = &'a mut dyn FnMut(&mut [T]) -> Result<(), Clause>;

/// Takes values that come along z first, then y, then x.
fn transpose<T: Pod>(cells: &mut Cells, fill: Fill<T>) -> Result<(), Clause> {
    let ([width, height, depth], line) = (cells.size(), CACHE_LINE / size_of::<T>());
    // Enough planes to write whole cache lines, but only a small part of the grid. The gap between them keeps them from
    // falling into the same set of the cache.
    let (batch, stride) = ((width / 32).clamp(1, line), height * depth + line);
    let (values, mut planes) = (cells.values::<T>(), vec![T::zeroed(); batch * stride]);
    for first in (0..width).step_by(batch) {
        let count = batch.min(width - first);
        planes.chunks_mut(stride).take(count).try_for_each(|plane| fill(&mut plane[..height * depth]))?;
        for y in 0..height {
            for z in 0..depth {
                for (x, value) in values[(z * height + y) * width + first..][..count].iter_mut().enumerate() {
                    *value = planes[x * stride + y * depth + z];
                }
            }
        }
    }
    Ok(())
}

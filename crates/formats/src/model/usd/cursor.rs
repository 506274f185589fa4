//! The numbers of a binary USD file, plain or packed. Nothing is allocated before its count is checked.

use super::super::Reading;
use super::super::binary::{Binary, Scalar};

pub const DAMAGED: &str = "it is cut off or damaged: copy or export it again";
/// LZ4 packs no tighter than this.
const MAX_RATIO: usize = 256;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub reading: &'a Reading<'a>,
    bytes: &'a [u8],
    place: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(reading: &'a Reading<'a>, bytes: &'a [u8]) -> Self {
        Self { reading, bytes, place: 0 }
    }

    pub fn at(self, place: u64) -> Self {
        Self { place: place as usize, ..self }
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u8], String> {
        let own = self.bytes.get(self.place..).and_then(|rest| rest.get(..count as usize)).ok_or(DAMAGED)?;
        self.place += own.len();
        Ok(own)
    }

    /// A whole number of so many bytes, with its sign.
    fn signed(&mut self, size: usize) -> Result<i64, String> {
        let mut bytes = [0; 8];
        bytes[8 - size..].copy_from_slice(self.take(size as u64)?);
        Ok(i64::from_le_bytes(bytes) >> (64 - 8 * size))
    }

    pub fn word(&mut self) -> Result<u64, String> {
        self.signed(8).map(|own| own as u64)
    }

    pub fn index(&mut self) -> Result<i64, String> {
        self.signed(4).map(|own| (own as u32).into())
    }

    /// By the distance that is written here.
    pub fn jump(&mut self) -> Result<(), String> {
        self.place = self.place.saturating_add({ *self }.word()?.max(8) as usize);
        Ok(())
    }

    pub fn numbers(&mut self, scalar: Scalar, count: u64) -> Result<Vec<f64>, String> {
        let own = Binary { bytes: self.take(count.saturating_mul(scalar.size() as u64))?, is_big_endian: false };
        self.reading.expand(8 * count as usize)?;
        Ok((0..count as usize).map(|at| own.number(scalar, at * scalar.size())).collect())
    }

    /// A block of LZ4 after its size, which gives at `most` so many bytes. Only data of over 2 GB would have several.
    pub fn unpacked(&mut self, most: u64) -> Result<Vec<u8>, String> {
        let [0, packed @ ..] = self.word().and_then(|size| self.take(size))? else { return Err(DAMAGED.to_owned()) };
        let size = (most as usize).min(packed.len() * MAX_RATIO);
        self.reading.expand(size)?;
        lz4_flex::block::decompress(packed, size).map_err(|_| DAMAGED.to_owned())
    }

    /// Each is a step from the last. Two bits tell whether that is the most common one, or how wide it is.
    pub fn integers(&mut self, count: u64, are_wide: bool) -> Result<Vec<i64>, String> {
        let size = if are_wide { 8 } else { 4 };
        let bytes = self.unpacked(count.saturating_add(8).saturating_mul(size as u64 + 1))?;
        let (mut own, mut last) = (Cursor::new(self.reading, &bytes), 0_i64);
        let (common, codes) = if count == 0 { (0, &[][..]) } else { (own.signed(size)?, own.take(count.div_ceil(4))?) };
        self.reading.expand(8 * count as usize)?;
        let next = |at: usize| {
            let code = codes[at / 4] >> (at % 4 * 2) & 3;
            last = last.wrapping_add(if code == 0 { common } else { own.signed(size >> (3 - code))? });
            Ok(if are_wide { last } else { (last as i32).into() })
        };
        (0..count as usize).map(next).collect()
    }

    /// A count, and then lists of so many packed numbers.
    pub fn columns<const N: usize>(&mut self) -> Result<[Vec<i64>; N], String> {
        let (count, mut columns) = (self.word()?, [const { Vec::new() }; N]);
        columns.iter_mut().try_for_each(|column| self.integers(count, false).map(|own| *column = own))?;
        Ok(columns)
    }
}

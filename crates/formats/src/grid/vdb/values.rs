//! The values of one node, in each of the ways that OpenVDB compresses them.

use flate2::{Decompress, FlushDecompress, Status};
use half::f16;

use super::blosc;
use super::stream::Stream;
use crate::Clause;
use crate::grid::{damaged, unsupported};

const ZIP: u32 = 1;
const ACTIVE_MASK: u32 = 2;
const BLOSC: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Half,
    Float,
    Double,
    Int32,
    Int64,
}

impl Number {
    fn bytes(self) -> usize {
        match self {
            Self::Half => 2,
            Self::Float | Self::Int32 => 4,
            Self::Double | Self::Int64 => 8,
        }
    }

    fn append(self, bytes: &[u8], values: &mut Vec<f32>) {
        fn each<const N: usize>(bytes: &[u8], values: &mut Vec<f32>, convert: impl Fn([u8; N]) -> f32) {
            values.extend(bytes.as_chunks().0.iter().map(|&bytes| convert(bytes)));
        }
        match self {
            Self::Half => each(bytes, values, |bytes| f16::from_le_bytes(bytes).to_f32_const()),
            Self::Float => each(bytes, values, f32::from_le_bytes),
            Self::Double => each(bytes, values, |bytes| f64::from_le_bytes(bytes) as f32),
            Self::Int32 => each(bytes, values, |bytes| i32::from_le_bytes(bytes) as f32),
            Self::Int64 => each(bytes, values, |bytes| i64::from_le_bytes(bytes) as f32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ValueType {
    pub number: Number,
    pub components: usize,
}

pub(super) fn is_set(mask: &[u8], index: usize) -> bool {
    mask[index / 8] >> (index % 8) & 1 != 0
}

pub(super) struct Decoder {
    value_type: ValueType,
    /// Of arrays. Single values keep their own type, even in a grid that is saved as halves.
    pub stored: Number,
    compression: u32,
    pub background: f32,
    /// Whether arrays are passed over, which is all that can be done with vectors.
    pub skips: bool,
    zlib: Option<Decompress>,
    packed: Vec<u8>,
    plain: Vec<u8>,
    scratch: Vec<u8>,
    numbers: Vec<f32>,
}

impl Decoder {
    pub fn new(value_type: ValueType, is_halved: bool, compression: u32) -> Result<Self, Clause> {
        if compression & !(ZIP | ACTIVE_MASK | BLOSC) != 0 {
            return Err(unsupported(format!("it has an unknown kind of compression, {compression:#x}")));
        }
        let is_narrowed = is_halved && matches!(value_type.number, Number::Float | Number::Double);
        let stored = if is_narrowed { Number::Half } else { value_type.number };
        let (zlib, packed, plain, scratch, numbers) = Default::default();
        Ok(Self {
            value_type,
            stored,
            compression,
            background: 0.0,
            skips: true,
            zlib,
            packed,
            plain,
            scratch,
            numbers,
        })
    }

    /// Of a vector, its first component.
    pub fn single(&mut self, stream: &mut Stream) -> Result<f32, Clause> {
        let ValueType { number, components } = self.value_type;
        self.plain.resize(number.bytes() * components, 0);
        stream.fill(&mut self.plain)?;
        self.numbers.clear();
        number.append(&self.plain, &mut self.numbers);
        Ok(self.numbers[0])
    }

    /// Gives `values` one for each bit of `active`, unless it skips.
    pub fn node(&mut self, stream: &mut Stream, active: &[u8], values: &mut Vec<f32>) -> Result<(), Clause> {
        // Inactive voxels that have at most two values among them are left out, and a mask chooses between those.
        let ([form], background, all) = (stream.bytes()?, self.background, active.len() * 8);
        let inactive = match form {
            0 | 6 => [background; 2],
            1 | 3 => [-background, background],
            2 | 4 => [self.single(stream)?, background],
            5 => [self.single(stream)?, self.single(stream)?],
            _ => return Err(damaged("a node of its tree is damaged")),
        };
        let mut choices = vec![0; if matches!(form, 3..=5) { active.len() } else { 0 }];
        stream.fill(&mut choices)?;
        let is_masked = self.compression & ACTIVE_MASK != 0 && form != 6;
        let count = if is_masked { active.iter().map(|byte| byte.count_ones() as usize).sum() } else { all };
        self.array(stream, count)?;
        if self.skips {
            return Ok(());
        } else if count == all {
            std::mem::swap(values, &mut self.numbers);
            return Ok(());
        }
        let mut stored = self.numbers.iter();
        values.clear();
        values.extend((0..all).map(|index| {
            let own = if is_set(active, index) { stored.next() } else { None };
            *own.unwrap_or_else(|| &inactive[usize::from(!choices.is_empty() && is_set(&choices, index))])
        }));
        Ok(())
    }

    fn array(&mut self, stream: &mut Stream, count: usize) -> Result<(), Clause> {
        let length = count * self.value_type.components * self.stored.bytes();
        // An empty array has a length before it like any other, unless it was narrowed to halves.
        let has_length = self.compression & (ZIP | BLOSC) != 0 && (count > 0 || self.stored == self.value_type.number);
        // A length that is not positive marks bytes that would not shrink.
        let packed = match if has_length { stream.u64()? as i64 } else { -(length as i64) } {
            plain if plain == -(length as i64) => None,
            packed if (1..=2 * length as i64 + 1024).contains(&packed) => Some(packed as usize),
            _ => return Err(damaged("the values of a node have the wrong length")),
        };
        if self.skips {
            return stream.skip(packed.unwrap_or(length));
        }
        self.plain.resize(length, 0);
        match packed {
            None => stream.fill(&mut self.plain)?,
            Some(packed) => {
                self.packed.resize(packed, 0);
                stream.fill(&mut self.packed)?;
                self.decompress()?;
            }
        }
        self.numbers.clear();
        self.stored.append(&self.plain, &mut self.numbers);
        Ok(())
    }

    fn decompress(&mut self) -> Result<(), Clause> {
        if self.compression & BLOSC != 0 {
            return blosc::decompress(&self.packed, &mut self.plain, &mut self.scratch);
        }
        let zlib = self.zlib.get_or_insert_with(|| Decompress::new(true));
        zlib.reset(true);
        match zlib.decompress(&self.packed, &mut self.plain, FlushDecompress::Finish) {
            Ok(Status::StreamEnd) if zlib.total_out() == self.plain.len() as u64 => Ok(()),
            _ => Err(damaged("some of its zip data is damaged")),
        }
    }
}

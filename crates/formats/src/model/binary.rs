//! Numbers at places in a binary file, in either byte order.

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

#[derive(Clone, Copy)]
pub struct Binary<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

impl Scalar {
    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

impl Binary<'_> {
    /// With the lowest first. Past the end they are zero.
    #[inline]
    fn bytes<const N: usize>(self, at: usize) -> [u8; N] {
        let mut bytes = self.bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N]);
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    #[inline]
    pub fn number(self, scalar: Scalar, at: usize) -> f64 {
        match scalar {
            Scalar::I8 => i8::from_le_bytes(self.bytes(at)).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes(at)).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes(at)).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes(at)).into(),
            Scalar::I32 => self.whole(at).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes(at)).into(),
            Scalar::I64 => i64::from_le_bytes(self.bytes(at)) as f64,
            Scalar::U64 => u64::from_le_bytes(self.bytes(at)) as f64,
            Scalar::F16 => half::f16::from_le_bytes(self.bytes(at)).into(),
            Scalar::F32 => f32::from_le_bytes(self.bytes(at)).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes(at)),
        }
    }

    pub fn numbers<const N: usize>(self, scalar: Scalar, at: usize) -> [f64; N] {
        std::array::from_fn(|index| self.number(scalar, at + index * scalar.size()))
    }

    #[inline]
    pub fn whole(self, at: usize) -> i32 {
        i32::from_le_bytes(self.bytes(at))
    }
}

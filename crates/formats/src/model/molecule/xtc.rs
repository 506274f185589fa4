//! GROMACS's compressed trajectories. The decoder is ours because no damaged frame may panic.

use std::ops::Range;

use glam::{DMat3, DVec3, I64Vec3};

use super::super::binary::{Binary, Scalar};
use super::frames::{Positions, Store};
use super::lengths;

/// The later one has 64 bits for a frame's length.
const MAGICS: [i32; 2] = [1995, 2023];
/// Up to so many atoms are stored as they are.
const FEW_ATOMS: usize = 9;
/// In bytes: where the positions start, and where their length stands.
const HEADER: usize = 56;
const LENGTH: usize = 88;
const FIRST_SMALL: usize = 9;
/// By the bits that three of them take, the ranges of small steps. The format fixes them, flaws and all.
const SMALL: [u32; 64] = [
    8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 101, 128, 161, 203, 256, 322, 406, 512, 645, 812, 1024, 1290, 1625,
    2048, 2580, 3250, 4096, 5060, 6501, 8192, 10321, 13003, 16384, 20642, 26007, 32768, 41285, 52015, 65536, 82570,
    104031, 131072, 165140, 208063, 262144, 330280, 416127, 524287, 660561, 832255, 1048576, 1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216,
];

pub fn is_one(head: &[u8]) -> bool {
    let own = Binary { bytes: head, is_big_endian: true };
    MAGICS.contains(&own.whole(0)) && own.whole(4) == own.whole(52) && own.whole(4) > 0
}

/// Where a frame's bits start, and how many bytes they take.
fn packed(frame: Binary) -> (usize, u64) {
    let scalar = if frame.whole(0) == MAGICS[0] { Scalar::U32 } else { Scalar::U64 };
    (LENGTH + scalar.size(), frame.number(scalar, LENGTH).min(1e15) as u64)
}

/// The whole frames, and whether more bytes follow.
pub fn scan(store: &Store, size: u64) -> Result<(Vec<Range<u64>>, bool), String> {
    let (mut frames, mut start) = (Vec::new(), 0);
    while start + HEADER as u64 <= size {
        let bytes = store.read(start..size.min(start + 96))?;
        let head = Binary { bytes: &bytes, is_big_endian: true };
        if !is_one(&bytes) {
            return Err(format!("frame {} doesn't start as one of XTC does", frames.len() + 1));
        }
        let (atoms, (first, length)) = (head.whole(4) as usize, packed(head));
        let end = start
            + if atoms <= FEW_ATOMS { (HEADER + 12 * atoms) as u64 } else { first as u64 + length.next_multiple_of(4) };
        if end > size {
            break;
        }
        frames.push(start..end);
        start = end;
    }
    Ok((frames, start < size))
}

/// From the highest bit of each byte.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    /// Up to 32.
    fn take(&mut self, count: usize) -> Option<u32> {
        let bytes = self.bytes.get(self.at / 8..(self.at + count).div_ceil(8))?;
        self.at += count;
        let window = bytes.iter().fold(0, |window, &byte| window << 8 | u64::from(byte));
        Some((window >> (self.at.next_multiple_of(8) - self.at) & ((1 << count) - 1)) as u32)
    }

    /// Three numbers below their `ranges` as one, whose lowest byte comes first.
    fn three(&mut self, count: usize, [_, y, z]: [u32; 3]) -> Option<I64Vec3> {
        let whole = (0..count)
            .step_by(8)
            .try_fold(0_u128, |whole, done| Some(whole | u128::from(self.take((count - done).min(8))?) << done))?;
        let (rest, last) = (whole / u128::from(z), whole % u128::from(z));
        Some(I64Vec3::new((rest / u128::from(y)) as i64, (rest % u128::from(y)) as i64, last as i64))
    }
}

/// In steps of the frame's precision. An atom is given in full, and may have a run of others that are small steps apart.
fn unpack(frame: Binary, count: usize) -> Option<Vec<I64Vec3>> {
    let [least, most] = [60, 72].map(|at| I64Vec3::from([0, 4, 8].map(|axis| i64::from(frame.whole(at + axis)))));
    let ranges = (most - least + 1).to_array().map(|range| u32::try_from(range).ok().filter(|&range| range > 0));
    let ranges = [ranges[0]?, ranges[1]?, ranges[2]?];
    let (length, is_large) =
        (|number: u128| 128 - number.leading_zeros() as usize, ranges.iter().any(|&range| range > 0xff_ffff));
    let mut bits = Bits { bytes: frame.bytes.get(packed(frame).0..)?, at: 0 };
    let (mut points, mut small, mut run) =
        (Vec::with_capacity(count.min(4 * bits.bytes.len())), frame.whole(84) as u32 as usize, 0);
    while points.len() < count {
        let mut point = least
            + if is_large {
                let [x, y, z] = ranges.map(|range| bits.take(length(range.into())).map(i64::from));
                I64Vec3::new(x?, y?, z?)
            } else {
                bits.three(length(ranges.map(u128::from).iter().product()), ranges)?
            };
        let mut change = 1;
        if bits.take(1)? == 1 {
            let word = bits.take(5)? as usize;
            (run, change) = (word / 3, word % 3);
        }
        let first = points.len();
        points.push(point);
        for _ in 0..run {
            let range = *SMALL.get(small.checked_sub(FIRST_SMALL)?)?;
            point += bits.three(small, [range; 3])? - i64::from(range / 2);
            points.push(point);
        }
        // A water's oxygen is stored after its first hydrogen, as it is near to both.
        if run > 0 {
            points.swap(first, first + 1);
        }
        small = (small + change).checked_sub(1)?;
    }
    (points.len() == count).then_some(points)
}

/// `None` if it is damaged.
pub fn decode(bytes: &[u8]) -> Option<Positions> {
    let frame = Binary { bytes, is_big_endian: true };
    let (count, cell) = (frame.whole(4) as usize, DMat3::from_cols_array(&frame.numbers(Scalar::F32, 16)));
    let points = if count <= FEW_ATOMS {
        (0..count).map(|at| DVec3::from(frame.numbers(Scalar::F32, HEADER + 12 * at)) * 10.0).collect()
    } else {
        let precision = Some(frame.number(Scalar::F32, HEADER)).filter(|&own| own > 0.0)?;
        unpack(frame, count)?.into_iter().map(|point| point.as_dvec3() * (10.0 / precision)).collect()
    };
    Some(Positions { points, cell: lengths::periodic(cell * 10.0) })
}

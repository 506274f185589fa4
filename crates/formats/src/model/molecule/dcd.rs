//! The trajectories of CHARMM and NAMD: Fortran's records, each with its length before and after it.

use std::ops::Range;

use glam::DVec3;

use super::super::binary::{Binary, Scalar};
use super::frames::{Positions, Store};
use super::lengths;

/// In bytes, with their lengths: the first record, and that of a cell.
const HEADER: u64 = 92;
const CELL: usize = 56;

#[derive(Clone, Copy, Default)]
pub struct Layout {
    is_big_endian: bool,
    has_cell: bool,
    atoms: usize,
}

pub fn is_one(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"CORD") && [[84, 0, 0, 0], [0, 0, 0, 84]].iter().any(|length| head.starts_with(length))
}

/// The whole frames, and whether more bytes follow. The count in the header is often wrong, so the size decides.
pub fn scan(store: &Store, size: u64) -> Result<(Layout, Vec<Range<u64>>, bool), String> {
    let bytes = store.read(0..size.min(HEADER + 4))?;
    if !is_one(&bytes) {
        return Err("it doesn't start as a DCD file with 32-bit records does".to_owned());
    }
    let is_big_endian = bytes[0] == 0;
    let (head, cut_off) = (Binary { bytes: &bytes, is_big_endian }, "it is cut off in its header");
    let (control, after_title) =
        (|index: usize| head.whole(8 + 4 * index), HEADER + 8 + u64::from(head.whole(HEADER as usize) as u32));
    if control(8) != 0 {
        return Err("it has fixed atoms, which are not read: write it again with all atoms in every frame".to_owned());
    }
    let (start, is_charmm) = (Some(after_title + 12).filter(|&start| start <= size).ok_or(cut_off)?, control(19) != 0);
    let atoms = Binary { bytes: &store.read(after_title..start)?, is_big_endian }.whole(4).max(1) as usize;
    let (has_cell, axes) = (is_charmm && control(10) != 0, 3 + u64::from(is_charmm && control(11) == 1));
    let length = if has_cell { CELL as u64 } else { 0 } + axes * (4 * atoms as u64 + 8);
    let frames = (0..(size - start) / length).map(|frame| start + frame * length..start + (frame + 1) * length);
    Ok((Layout { is_big_endian, has_cell, atoms }, frames.collect(), !(size - start).is_multiple_of(length)))
}

/// `None` if it is damaged.
pub fn decode(Layout { is_big_endian, has_cell, atoms }: Layout, bytes: &[u8]) -> Option<Positions> {
    let frame = Binary { bytes, is_big_endian };
    let starts = [0, 1, 2].map(|axis| if has_cell { CELL } else { 0 } + axis * (4 * atoms + 8));
    starts.iter().all(|&start| frame.whole(start) as usize == 4 * atoms).then_some(())?;
    let [a, gamma, b, beta, alpha, c] = frame.numbers(Scalar::F64, 4);
    // Later versions store the angles' cosines.
    let are_cosines = [alpha, beta, gamma].iter().all(|own| own.abs() <= 1.0);
    let [alpha, beta, gamma] = [alpha, beta, gamma].map(|own| if are_cosines { own.acos().to_degrees() } else { own });
    let points =
        (0..atoms).map(|at| DVec3::from(starts.map(|start| frame.number(Scalar::F32, start + 4 + 4 * at)))).collect();
    Some(Positions {
        points,
        cell: lengths::periodic(lengths::cell([a, b, c, alpha, beta, gamma])).filter(|_| has_cell),
    })
}

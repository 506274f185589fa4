//! How far compressed data may grow.

use std::io::Read;

use super::MAX_BYTES;
use crate::{Clause, Limits, Reason};

/// So many bytes are unpacked between two looks at the limits.
const STEP: u64 = 4 << 20;

/// The most that so many compressed bytes may become. Real models shrink by less than 30 times.
pub fn inflation_limit(packed: u64) -> u64 {
    packed.saturating_mul(100).clamp(64 << 20, MAX_BYTES)
}

pub fn inflate(mut packed: impl Read, packed_size: u64, limits: &Limits) -> Result<Vec<u8>, Clause> {
    let (mut bytes, limit) = (Vec::new(), inflation_limit(packed_size));
    let fault = |error: std::io::Error| match Reason::from(&error) {
        Reason::TooLarge => error.into(),
        _ => Clause(Reason::Damaged, format!("it is cut off or damaged ({error})")),
    };
    while packed.by_ref().take(STEP).read_to_end(&mut bytes).map_err(fault)? > 0 {
        if bytes.len() as u64 > limit {
            return Err(too_packed(packed_size));
        }
        limits.allow(packed_size + bytes.len() as u64)?;
    }
    Ok(bytes)
}

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b, 8])
}

/// Inflates the bytes of a gzip file, and leaves any others as they are.
pub fn unpacked(bytes: Vec<u8>, limits: &Limits) -> Result<Vec<u8>, Clause> {
    if !is_gzip(&bytes) {
        return Ok(bytes);
    }
    inflate(flate2::read::MultiGzDecoder::new(&bytes[..]), bytes.len() as u64, limits)
}

pub fn too_packed(packed_size: u64) -> Clause {
    let most = inflation_limit(packed_size) >> 20;
    Clause(Reason::TooLarge, format!("it unpacks to more than the limit for its size, {most} MiB"))
}

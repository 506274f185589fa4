//! How far compressed data may grow.

use std::io::Read;

use super::MAX_BYTES;

/// The most that so many compressed bytes may become. Real models shrink by less than 30 times.
pub fn inflation_limit(packed: u64) -> u64 {
    packed.saturating_mul(100).clamp(64 << 20, MAX_BYTES)
}

pub fn inflate(packed: impl Read, packed_size: u64) -> Result<Vec<u8>, String> {
    let (mut bytes, limit) = (Vec::new(), inflation_limit(packed_size));
    packed.take(limit + 1).read_to_end(&mut bytes).map_err(|error| format!("it is cut off or damaged ({error})"))?;
    (bytes.len() as u64 <= limit).then_some(bytes).ok_or_else(|| too_packed(packed_size))
}

pub fn too_packed(packed_size: u64) -> String {
    format!("it unpacks to more than the limit for its size, {} MiB", inflation_limit(packed_size) >> 20)
}

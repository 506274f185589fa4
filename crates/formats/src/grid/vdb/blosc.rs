//! A chunk of Blosc 1, with the one codec and filter that OpenVDB asks for: LZ4, on shuffled bytes.

use crate::Clause;
use crate::grid::{damaged, unsupported};

const HEADER: usize = 16;
const VERSION: u8 = 2;

const SHUFFLED: u8 = 1;
const COPIED: u8 = 2;
const BIT_SHUFFLED: u8 = 4;
const UNSPLIT: u8 = 16;
/// In the top three bits of the flags.
const LZ4: u8 = 1;

/// The chunk must hold just as many bytes as `plain` does.
pub(super) fn decompress(chunk: &[u8], plain: &mut [u8], scratch: &mut Vec<u8>) -> Result<(), Clause> {
    if let &[version, _, flags, ..] = chunk
        && (version != VERSION || (flags & COPIED == 0 && (flags >> 5 != LZ4 || flags & BIT_SHUFFLED != 0)))
    {
        return Err(unsupported("it uses a kind of Blosc other than LZ4; save it again with OpenVDB"));
    }
    blocks(chunk, plain, scratch).ok_or_else(|| damaged("some of its Blosc data is damaged"))
}

fn blocks(chunk: &[u8], plain: &mut [u8], scratch: &mut Vec<u8>) -> Option<()> {
    let word = |at: usize| Some(u32::from_le_bytes(*chunk.get(at..)?.first_chunk()?) as usize);
    let &[_, _, flags, width] = chunk.first_chunk()?;
    let (width, block_size) = (usize::from(width), word(8)?);
    (word(4)? == plain.len() && word(12)? == chunk.len()).then_some(())?;
    if flags & COPIED != 0 {
        return (chunk.len() == HEADER + plain.len()).then(|| plain.copy_from_slice(&chunk[HEADER..]));
    }
    (width > 0 && block_size > 0).then_some(())?;
    for (index, block) in plain.chunks_mut(block_size).enumerate() {
        // Each byte of a value has a stream of its own. Early versions had no flag for that, but only this rule.
        let is_split = flags & UNSPLIT == 0 && block.len() == block_size && width <= 16 && block_size / width >= 128;
        let (streams, mut at) = (if is_split { width } else { 1 }, word(HEADER + 4 * index)?);
        block.len().is_multiple_of(streams).then_some(())?;
        scratch.resize(block.len(), 0);
        for stream in scratch.chunks_mut(block.len() / streams) {
            let length = word(at)?;
            let packed = chunk.get(at + 4..)?.get(..length)?;
            if length == stream.len() {
                stream.copy_from_slice(packed);
            } else if lz4_flex::block::decompress_into(packed, stream).ok()? != stream.len() {
                return None;
            }
            at += 4 + length;
        }
        unshuffle(scratch, block, if flags & SHUFFLED != 0 { width } else { 1 });
    }
    Some(())
}

/// `shuffled` has the first bytes of all values, then their second bytes, and so on. What is left over stays in place.
fn unshuffle(shuffled: &[u8], plain: &mut [u8], width: usize) {
    let count = plain.len() / width;
    for byte in 0..width {
        plain.chunks_exact_mut(width).zip(&shuffled[byte * count..]).for_each(|(value, &own)| value[byte] = own);
    }
    plain[count * width..].copy_from_slice(&shuffled[count * width..]);
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    /// OpenVDB 3 asked for blocks of 256 bytes. c-blosc 1.21 made this chunk of three such blocks.
    #[test]
    fn a_chunk_may_have_several_blocks() {
        let chunk = "AgExAlkCAAAAAQAAYgAAABwAAAA1AAAATgAAABUAAAAfAAEAUB8BAQAIHwcBAGdQBwcHBwcVAAAAHwEBADQfAgEAJB\
            8HAQBnUAcHBwcHEAAAAB8CAQAYHwcBABRQBwcHBwM=";
        let mut plain = vec![0; 601];
        super::decompress(&BASE64_STANDARD.decode(chunk).unwrap(), &mut plain, &mut Vec::new()).unwrap();
        assert_eq!(plain, (0..601).map(|at| if at % 2 == 0 { (at / 200) as u8 } else { 7 }).collect::<Vec<_>>());
    }
}

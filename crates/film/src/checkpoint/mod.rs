//! A film in a file, as `docs/long-renders.md` describes it.

mod format1;
mod header;
pub mod spot_check;
mod subject;

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

pub use header::Header;
pub use subject::{Likeness, Source, Subject};
use xxhash_rust::xxh3::Xxh3;

use crate::{Counts, Film, Plane, output};

const MAGIC: [u8; 8] = *b"TSUYACKP";
const VERSION: u32 = 2;
const MAX_HEADER_BYTES: u32 = 64 << 20;

/// Sums what passes through it.
struct Summed<T>(T, Xxh3);

impl<T: Write> Summed<T> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.1.update(bytes);
        self.0.write_all(bytes)
    }

    fn put_words(&mut self, words: &[u32]) -> io::Result<()> {
        self.put(bytemuck::cast_slice(&words.iter().map(|word| word.to_le()).collect::<Vec<_>>()))
    }
}

impl<T: Read> Summed<T> {
    fn take(&mut self, bytes: &mut [u8]) -> Result<(), String> {
        self.0.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => damaged("it is cut off"),
            _ => format!("can't be read: {error}"),
        })?;
        self.1.update(bytes);
        Ok(())
    }

    fn take_words(&mut self, words: &mut [u32]) -> Result<(), String> {
        self.take(bytemuck::cast_slice_mut(words))?;
        words.iter_mut().for_each(|word| *word = u32::from_le(*word));
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is damaged: {cause}")
}

/// If this fails, an earlier file stays as it was.
pub fn save(path: &Path, header: &Header, film: &Film) -> io::Result<()> {
    let (text, planes) = (serde_json::to_vec(&(header, &film.layout))?, film.layout.plane_count());
    output::write_with(path, |file| {
        let mut file = Summed(file, Xxh3::new());
        file.put(&MAGIC)?;
        file.put_words(&[VERSION, text.len() as u32])?;
        file.put(&text)?;
        for tile in film.layout.owned() {
            file.put_words(bytemuck::cast_slice(&film.counts[tile..=tile]))?;
            file.put_words(bytemuck::cast_slice(&film.planes[tile * planes..][..planes]))?;
        }
        file.0.write_all(&file.1.digest().to_le_bytes())
    })
}

/// A failure goes on from the file's name.
pub fn load(path: &Path) -> Result<(Header, Film), String> {
    let unreadable = |error: io::Error| format!("can't be read: {error}");
    let metadata = path.metadata().map_err(unreadable)?;
    let (mut magic, mut start, not_ours) = ([0; 8], [0; 2], || "is not a tsuya checkpoint".to_owned());
    if !metadata.is_file() {
        return Err(not_ours());
    }
    let mut file = Summed(BufReader::new(File::open(path).map_err(unreadable)?), Xxh3::new());
    file.take(&mut magic).ok().filter(|()| magic == MAGIC).ok_or_else(not_ours)?;
    file.take_words(&mut start)?;
    let mut text = match start {
        [1..=VERSION, length @ ..=MAX_HEADER_BYTES] => vec![0; length as usize],
        [1..=VERSION, _] => return Err(damaged("its header is too long")),
        [version, _] => {
            return Err(format!(
                "has format version {version}, and this tsuya reads up to {VERSION}: get a newer tsuya"
            ));
        }
    };
    file.take(&mut text)?;
    let (mut header, layout): (Header, crate::Layout) = serde_json::from_slice(&text).map_err(damaged)?;
    if start[0] == 1 {
        header.subject = format1::subject(&text, &header).map_err(damaged)?;
    }
    header.validate(&layout).map_err(damaged)?;
    let tile_size = size_of::<Counts>() + layout.plane_count() * size_of::<Plane>();
    let expected = (24 + text.len() + layout.owned().count() * tile_size) as u64;
    if metadata.len() != expected {
        return Err(damaged(format!("it has {} bytes, and should have {expected}", metadata.len())));
    }
    let (mut film, planes) =
        (Film::new(layout.clone()).map_err(|error| format!("can't be read: {error}"))?, layout.plane_count());
    for tile in layout.owned() {
        file.take_words(bytemuck::cast_slice_mut(&mut film.counts[tile..=tile]))?;
        file.take_words(bytemuck::cast_slice_mut(&mut film.planes[tile * planes..][..planes]))?;
    }
    let (sum, mut stored) = (file.1.digest(), [0; 8]);
    file.take(&mut stored)?;
    if sum == u64::from_le_bytes(stored) { Ok((header, film)) } else { Err(damaged("its checksum is wrong")) }
}

//! Named fields to a digest. A field at its default is left out, so that adding one changes no older scene's digest.

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_128;

#[must_use]
pub struct Record(Vec<u8>);

impl Record {
    pub fn new(kind: &str) -> Self {
        Self(Vec::with_capacity(256)).field("kind", kind.as_bytes())
    }

    fn field(mut self, name: &str, value: &[u8]) -> Self {
        for part in [name.as_bytes(), value] {
            self.0.extend_from_slice(&(part.len() as u32).to_le_bytes());
            self.0.extend_from_slice(part);
        }
        self
    }

    /// False by default.
    pub fn flag(self, name: &str, is_set: bool) -> Self {
        if is_set { self.field(name, &[]) } else { self }
    }

    /// Empty by default.
    pub fn word(self, name: &str, word: &str) -> Self {
        if word.is_empty() { self } else { self.field(name, word.as_bytes()) }
    }

    /// Zero by default. Adding zero turns -0 into 0.
    pub fn numbers<const N: usize>(self, name: &str, numbers: [f32; N]) -> Self {
        let bytes = numbers.map(|number| (number + 0.0).to_le_bytes());
        if numbers == [0.0; N] { self } else { self.field(name, bytes.as_flattened()) }
    }

    /// Empty by default. Every machine that tsuya runs on is little-endian.
    pub fn rows<T: Pod>(self, name: &str, rows: &[T]) -> Self {
        self.part(name, (!rows.is_empty()).then(|| xxh3_128(bytemuck::cast_slice(rows))))
    }

    /// The digest of another record; by default there is none.
    pub fn part(self, name: &str, digest: Option<u128>) -> Self {
        if let Some(digest) = digest { self.field(name, &digest.to_le_bytes()) } else { self }
    }

    pub fn digest(self) -> u128 {
        xxh3_128(&self.0)
    }
}

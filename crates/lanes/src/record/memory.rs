//! What recorded functions read. A table is known by its address, and is uploaded only if some function reads it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tsuya_scene::{Image, Texels};

const GROUP_BYTES: usize = 16;

type Key = (usize, usize);

fn key<T>(table: &[T]) -> Key {
    (table.as_ptr().addr(), size_of_val(table))
}

/// The contents of the buffers `tables` and `texels`, which grow as pictures need more of one scene.
#[derive(Default)]
pub struct Memory {
    /// In groups.
    starts: FxHashMap<Key, u32>,
    table_bytes: usize,
    texel_bytes: usize,
    new_tables: Vec<u8>,
    new_images: Vec<Arc<Image>>,
}

impl Memory {
    /// What to append to `tables`.
    pub fn take_new_tables(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.new_tables)
    }

    /// What to append to `texels`, each at a multiple of sixteen bytes.
    pub fn take_new_images(&mut self) -> Vec<Arc<Image>> {
        std::mem::take(&mut self.new_images)
    }

    fn add(&mut self, key: Key, bytes: &[u8]) -> u32 {
        *self.starts.entry(key).or_insert_with(|| {
            let start = self.table_bytes / GROUP_BYTES;
            self.new_tables.extend_from_slice(bytes);
            self.new_tables.resize(self.new_tables.len().next_multiple_of(GROUP_BYTES), 0);
            self.table_bytes += bytes.len().next_multiple_of(GROUP_BYTES);
            start as u32
        })
    }

    /// Returns the start of a table with each image's first word, kind of texel and number of channels.
    pub(super) fn add_images(&mut self, images: &[Arc<Image>]) -> u32 {
        if let Some(&start) = self.starts.get(&key(images)) {
            return start;
        }
        let row = |image: &Arc<Image>| {
            // As `prelude.wgsl` numbers them.
            let kind = match image.texels {
                Texels::Bytes(_) => 0,
                Texels::Shorts(_) => 1,
                Texels::Halves(_) => 2,
                Texels::Floats(_) => 3,
                Texels::Rgbe(_) => 4,
            };
            let first = self.texel_bytes / 4;
            self.texel_bytes += image.bytes().len().next_multiple_of(GROUP_BYTES);
            [first as u32, kind, image.channels as u32, 0]
        };
        let rows: Vec<[u32; 4]> = images.iter().map(row).collect();
        self.new_images.extend_from_slice(images);
        self.add(key(images), bytemuck::cast_slice(&rows))
    }
}

/// The contents of the buffer `values`: where the transient tables start, the uniforms, and those tables.
#[derive(Default)]
pub struct Values {
    uniforms: Vec<u32>,
    transient: Vec<u32>,
    transient_starts: FxHashMap<Key, u32>,
    places: FxHashMap<(Key, u32), usize>,
}

impl Values {
    /// Returns its place.
    pub fn add(&mut self, value: u32) -> usize {
        self.uniforms.push(value);
        self.uniforms.len()
    }

    pub fn add_table(&mut self, words: &[u32]) {
        self.transient_starts.insert(key(words), self.transient.len() as u32 / 4);
        self.transient.extend_from_slice(words);
        self.transient.resize(self.transient.len().next_multiple_of(4), 0);
    }

    /// The place of two uniforms, a table's first group and its `last` row, and whether it is transient.
    pub fn locate(&mut self, memory: &mut Memory, table: &[u8], last: u32) -> (usize, bool) {
        let transient = self.transient_starts.get(&key(table)).copied();
        let place = *self.places.entry((key(table), last)).or_insert_with(|| {
            self.uniforms.extend([transient.unwrap_or_else(|| memory.add(key(table), table)), last]);
            self.uniforms.len() - 1
        });
        (place, transient.is_some())
    }

    pub fn into_words(self) -> Vec<u32> {
        [&[self.uniforms.len() as u32 + 1], &self.uniforms[..], &self.transient].concat()
    }
}

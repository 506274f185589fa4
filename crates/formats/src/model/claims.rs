//! Refuses a huge mesh by its header, before gigabytes of it are read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tsuya_scene::Scene;

use super::{extension, stl};
use crate::message::Source;
use crate::ply;

const HEAD_BYTES: u64 = 64 << 10;

/// A file that can't be opened is left for its reader to complain of.
pub fn check(path: &Path) -> Result<(), String> {
    // Each primitive takes a byte at least.
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    let mut head = Vec::new();
    if size <= Scene::MAX_PRIMITIVES as u64
        || File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err()
    {
        return Ok(());
    }
    let count = match extension(path) {
        (_, true) => None,
        (format, _) if format == "stl" => stl::claimed(&head).filter(|&count| stl::binary_size(count) == size),
        _ => ply::claimed(Source { path, bytes: &head }),
    };
    match count.filter(|&count| count > Scene::MAX_PRIMITIVES) {
        Some(count) => Err(format!("it has {count} faces or vertices, and the limit is {}", Scene::MAX_PRIMITIVES)),
        None => Ok(()),
    }
}

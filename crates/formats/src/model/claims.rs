//! Refuses a huge mesh by its header, before gigabytes of it are read.

use std::path::Path;

use tsuya_scene::Scene;

use super::{is_binary_stl, stl};
use crate::message::Source;
use crate::{Clause, Limits, Reason, input, ply};

/// A file that can't be opened is left for its reader to complain of.
pub fn check(path: &Path, limits: &Limits) -> Result<(), Clause> {
    let size = crate::size(path).unwrap_or(0);
    limits.allow(size)?;
    // Each primitive takes a byte at least.
    let head = (size > Scene::MAX_PRIMITIVES as u64).then(|| input::head(path).ok()).flatten();
    let count = head.and_then(|(head, _)| {
        if is_binary_stl(&head, size) { stl::claimed(&head) } else { ply::claimed(Source { path, bytes: &head }) }
    });
    match count.filter(|&count| count > Scene::MAX_PRIMITIVES) {
        Some(count) => Err(Clause(
            Reason::TooLarge,
            format!("it has {count} faces or vertices, and the limit is {}", Scene::MAX_PRIMITIVES),
        )),
        None => Ok(()),
    }
}

//! OpenVDB's .vdb: named, sparse grids, each with its place in the world.

mod blosc;
mod contents;
mod dense;
mod head;
mod stream;
mod tree;
mod values;

use std::io::{Read, Seek};

use contents::Contents;
use dense::{Bounds, Dense};
use glam::{Affine3A, DAffine3};
use stream::Stream;

use super::{GridFile, damaged, unsupported};
use crate::message::quoted;
use crate::{Clause, Limits};

pub(super) const MAGIC: &[u8] = b" BDV\0\0\0\0";

pub(super) fn read(
    mut file: impl Read + Seek,
    length: u64,
    name: Option<&str>,
    limits: &Limits,
) -> Result<GridFile, Clause> {
    let (stream, mut warnings) = (&mut Stream::new(&mut file, length), Vec::new());
    let contents = Contents::read(stream, name, limits)?;
    let entry = contents.choose(name, &mut warnings)?;
    let (name, owner, head) = (quoted(&entry.name), contents.owner(entry)?, entry.head(stream)?);
    let transform = head.transform.ok_or_else(|| {
        unsupported(format!("its grid {name} has a frustum transform; resample it to a box, with a linear transform"))
    })?;
    // A file that is cut off is refused before its grid takes memory.
    owner.end.map_or(Ok(()), |end| stream.seek(end))?;
    let dense = Dense::read(owner.tree(stream, limits)?, head.metadata.is_level_set)?;
    if owner.end.is_some_and(|end| end != stream.position()) {
        return Err(damaged(format!("its grid {name} doesn't end where it should")));
    }

    let Dense { cells, bounds, is_empty, range: [least, greatest], background, .. } = dense;
    // Advection overshoots a little. More than that is a signed field, such as a pressure or a distance.
    if -least > (greatest / 2.0).max(0.01) {
        let mend = "a medium needs numbers that are not negative";
        return Err(damaged(format!("its grid {name} has values from {least} to {greatest}; {mend}")));
    }
    let remarks = [
        (least < 0.0, format!("has negative values in {name}, down to {least}; they count as 0")),
        (is_empty, format!("has no active voxels in {name}")),
        (
            background > 0.0,
            format!("has the background value {background} in {name}; past the active box it counts as 0"),
        ),
        (head.metadata.is_level_set, format!("has a level set in {name}; its inside counts as a fog of density 1")),
    ];
    warnings.extend(remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)));
    let placement = placement(transform, bounds)
        .ok_or_else(|| damaged(format!("the transform of its grid {name} is flat or not finite")))?;
    Ok(GridFile { grid: cells.finish()?, placement: Some(placement), warnings })
}

/// OpenVDB's values stand at whole indices, so a cell reaches half an index to each side.
fn placement(transform: DAffine3, Bounds { low, high }: Bounds) -> Option<Affine3A> {
    let cube = DAffine3::from_translation(low.as_dvec3() - 0.5) * DAffine3::from_scale((high - low).as_dvec3());
    let placement = Affine3A::from_cols_array(&(transform * cube).to_cols_array().map(|own| own as f32));
    (placement.is_finite() && transform.matrix3.determinant() != 0.0).then_some(placement)
}

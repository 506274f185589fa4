//! PLY files. The reader is ours because every message needs its line and column, and no count may be trusted.

mod body;
mod columns;
mod header;
mod mesh;
mod words;

use body::Body;
use columns::{Colors, coordinate, position, position_columns};
pub use mesh::mesh;
use tsuya_scene::Particles;

use crate::Error;
use crate::message::Source;

pub const MAX_BYTES: u64 = 8 << 30;

/// The vertices as spheres. `None` if neither the file nor `default_radius` gives them a size.
pub fn particles(source: Source, default_radius: Option<f32>) -> Result<Option<Particles>, Error> {
    let header = header::parse(source)?;
    let mut body = Body::new(source, &header)?;
    let (vertices, xyz) = position_columns(source, &header)?;
    let radius_column = vertices.find(&["radius"]);
    if radius_column.is_none() && default_radius.is_none() {
        return Ok(None);
    }
    let (mut spheres, mut colors) = (Vec::with_capacity(vertices.count), Colors::new(source, vertices)?);
    for element in &header.elements {
        let wanted = std::ptr::eq(element, vertices);
        body.read(element, |row| {
            if wanted {
                let radius = radius_column.map(|column| columns::non_negative(coordinate(row, column)?, column));
                spheres.push(position(row, xyz)?.extend(radius.transpose()?.or(default_radius).unwrap_or_default()));
                colors.take(row)?;
            }
            Ok(())
        })?;
    }
    body.finish()?;
    Ok(Some(Particles { spheres, colors: colors.into_linear() }))
}

pub fn texture_names(source: Source) -> Result<Vec<String>, Error> {
    Ok(header::parse(source)?.textures)
}

/// The count of its vertices or of its faces, whichever is larger.
pub fn claimed(source: Source) -> Option<usize> {
    let elements = header::parse(source).ok()?.elements.into_iter();
    elements.filter(|element| ["vertex", "face"].contains(&element.name.as_str())).map(|element| element.count).max()
}

//! What stands before a grid's tree: its compression, its metadata and its transform.

use glam::{DAffine3, DMat4, DVec3};

use super::stream::Stream;
use crate::Clause;
use crate::grid::unsupported;
use crate::message::quoted;

#[derive(Default)]
pub(super) struct Metadata {
    pub is_level_set: bool,
    pub is_halved: Option<bool>,
}

impl Metadata {
    pub fn read(stream: &mut Stream) -> Result<Self, Clause> {
        let mut found = Self::default();
        for _ in 0..stream.u32()? {
            match (stream.string()?.as_str(), stream.string()?.as_str()) {
                ("class", "string") => found.is_level_set = stream.string()? == "level set",
                ("is_saved_as_half_float", "bool") => found.is_halved = Some(stream.string()? != "\0"),
                _ => stream.u32().and_then(|length| stream.skip(length as usize))?,
            }
        }
        Ok(found)
    }
}

pub(super) struct Head {
    pub compression: u32,
    pub metadata: Metadata,
    /// From indices to the world. A frustum has none.
    pub transform: Option<DAffine3>,
}

impl Head {
    pub fn read(stream: &mut Stream) -> Result<Self, Clause> {
        let (compression, metadata, map) = (stream.u32()?, Metadata::read(stream)?, stream.string()?);
        let is_frustum = map == "NonlinearFrustumMap";
        // A frustum has a box, a taper and a depth, and then a map of its own.
        let map = if is_frustum { stream.doubles::<8>().and_then(|_| stream.string())? } else { map };
        Ok(Self { compression, metadata, transform: Some(linear_map(stream, &map)?).filter(|_| !is_frustum) })
    }
}

fn linear_map(stream: &mut Stream, map: &str) -> Result<DAffine3, Clause> {
    let translation = |stream: &mut Stream| stream.doubles().map(|shift| DAffine3::from_translation(shift.into()));
    // Four vectors that follow from the scale come after it.
    let scale = |stream: &mut Stream| stream.doubles::<15>().map(|all| DAffine3::from_scale(DVec3::from_slice(&all)));
    match map {
        "ScaleMap" | "UniformScaleMap" => scale(stream),
        "TranslationMap" => translation(stream),
        "ScaleTranslateMap" | "UniformScaleTranslateMap" => Ok(translation(stream)? * scale(stream)?),
        // OpenVDB's vectors are rows, so the rows of its matrix are our columns.
        "AffineMap" | "UnitaryMap" => Ok(DAffine3::from_mat4(DMat4::from_cols_array(&stream.doubles()?))),
        _ => Err(unsupported(format!("it has an unknown kind of transform, {}", quoted(map)))),
    }
}

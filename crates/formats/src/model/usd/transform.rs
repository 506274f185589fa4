//! A prim's transform, from its list of operations.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::stage::{Prim, Stage};

/// USD multiplies row vectors, so its rows are our columns.
pub fn matrix(numbers: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(numbers))
}

pub fn rotation(numbers: &[f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::from(*numbers).normalize_or(DVec4::W))
}

/// `kind` is like `translate`, `scaleX` or `rotateXYZ`.
fn operation(kind: &str, numbers: &[f64]) -> Option<DAffine3> {
    let (stem, letters) = kind.split_at(kind.trim_end_matches(['X', 'Y', 'Z']).len());
    let axes = || letters.bytes().map(|letter| usize::from(letter - b'X'));
    let vector = |mut others: DVec3| match (axes().next(), numbers) {
        (Some(axis), &[own]) => Some((others[axis] = own, others).1),
        _ => numbers.first_chunk().copied().map(DVec3::from),
    };
    Some(match stem {
        "translate" => DAffine3::from_translation(vector(DVec3::ZERO)?),
        "scale" => DAffine3::from_scale(vector(DVec3::ONE)?),
        "rotate" => {
            let angles = vector(DVec3::ZERO)?;
            axes().fold(DAffine3::IDENTITY, |before, axis| {
                DAffine3::from_axis_angle(DVec3::AXES[axis], angles[axis].to_radians()) * before
            })
        }
        "orient" => DAffine3::from_quat(rotation(numbers.first_chunk()?)),
        "transform" => matrix(numbers.first_chunk()?),
        _ => return None,
    })
}

/// Into the world, where its parent's is `parent`.
pub fn placed(prim: &Prim, parent: DAffine3, time: f64) -> DAffine3 {
    prim.value("xformOpOrder", time).words().iter().take(1000).fold(parent, |world, word| {
        let name = word.trim_start_matches("!invert!");
        match name.split(':').nth(1).and_then(|kind| operation(kind, prim.value(name, time).numbers())) {
            _ if word == "!resetXformStack!" => DAffine3::IDENTITY,
            Some(own) if name.len() < word.len() => world * own.inverse(),
            own => world * own.unwrap_or_default(),
        }
    })
}

pub fn world(stage: &Stage, prim: &Prim, time: f64) -> DAffine3 {
    Vec::from_iter(stage.lineage(prim)).into_iter().rfold(DAffine3::IDENTITY, |parent, own| placed(own, parent, time))
}

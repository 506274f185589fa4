//! How much memory a render takes, and claiming it beforehand.

use std::collections::HashSet;

use tsuya_film::Layout;
use tsuya_scene::{Denoiser, Object, Scene, Shape};

use crate::limits::exceeded;
use crate::{Error, Reason};

/// Floats for each pixel that an encoder works in, and that Open Image Denoise is given.
const OIDN_PLANES: usize = 9;
const ENCODER_PLANES: usize = 4;
/// What a primitive takes at the height of the build: its place in the scene, its row, and its part of the BVH.
const TRIANGLE_BYTES: usize = 120;
const SPLAT_BYTES: usize = 150;
const OTHER_BYTES: usize = 64;

/// The least that building a scene takes.
pub fn to_build(scene: &Scene) -> usize {
    let mut seen = HashSet::new();
    let shapes = scene.objects.iter().map(|object| &object.shape);
    let distinct = shapes.filter(|shape| shape.address().is_none_or(|address| seen.insert(address)));
    let each = |shape: &Shape| match shape {
        Shape::Mesh(_) => TRIANGLE_BYTES,
        Shape::Splats(splats) => SPLAT_BYTES + splats.width() * size_of::<glam::Vec3>(),
        _ => OTHER_BYTES,
    };
    distinct.map(|shape| shape.primitive_count() * each(shape)).sum::<usize>()
        + scene.objects.len() * size_of::<Object>()
}

fn of_planes(layout: &Layout, planes: usize) -> usize {
    layout.size[0] as usize * layout.size[1] as usize * planes * size_of::<f32>()
}

pub fn of_film(layout: &Layout) -> usize {
    of_planes(layout, layout.plane_count())
}

/// Beside the film. A shard is not developed.
pub fn to_develop(layout: &Layout, denoiser: Denoiser) -> usize {
    let own = tsuya_film::denoiser_bytes(layout.size.map(|side| side as usize));
    let working = match denoiser {
        Denoiser::None => of_planes(layout, ENCODER_PLANES),
        Denoiser::Oidn => own + of_planes(layout, OIDN_PLANES),
        _ => own,
    };
    if layout.shard[1] > 1 { 0 } else { of_film(layout) + working }
}

/// Holds the addresses that developing will need. No page is touched.
pub fn claim(layout: &Layout, denoiser: Denoiser) -> Result<Vec<u8>, Error> {
    let (mut claim, [width, height]) = (Vec::new(), layout.size);
    claim.try_reserve_exact(to_develop(layout, denoiser)).map_err(|_| {
        let mend = if denoiser == Denoiser::None { "" } else { ", or --denoise none" };
        let problem = format!("there is not enough memory for an image of {width}x{height}");
        exceeded(Reason::TooLarge, format!("{problem}: choose a smaller size{mend}"))
    })?;
    // An allocation that nothing reads may be optimised away.
    Ok(std::hint::black_box(claim))
}

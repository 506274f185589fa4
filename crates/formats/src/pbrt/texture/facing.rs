//! `directionmix`. A mesh's second coordinates say how squarely each triangle faces the direction.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, Affine3A, DAffine3, Vec2, Vec3};
use tsuya_scene::{Image, Input, Material, Texels, Texture, Wrap};

use crate::Error;
use crate::pbrt::parameters::Parameters;

const STEPS: u32 = 255;

static RAMP: LazyLock<Arc<Image>> = LazyLock::new(|| {
    let texels = (0..=STEPS).map(|step| step as f32 / STEPS as f32).collect();
    Arc::new(Image::new(STEPS + 1, 1, 1, Texels::Floats(texels)))
});

/// The cosine to the direction, without its sign. The direction rides in `space`, which is otherwise idle.
pub fn mask(given: &Parameters, placement: DAffine3) -> Result<Input, Error> {
    let direction = placement.transform_vector3(given.point("dir", Vec3::Y)?.as_dvec3()).normalize_or_zero();
    let texel = 1.0 / (STEPS + 1) as f32;
    let transform = Affine2::from_scale_angle_translation(Vec2::splat(1.0 - texel), 0.0, Vec2::splat(texel / 2.0));
    let space = Affine3A::from_translation(direction.as_vec3());
    Ok(Texture { uv_set: 1, transform, space, wrap: [Wrap::Clamp; 2], ..Texture::new(RAMP.clone()) }.into())
}

pub fn direction(input: &Input) -> Option<Vec3> {
    input.texture.as_ref().filter(|texture| texture.uv_set == 1).map(|texture| texture.space.translation.into())
}

/// Of all its inputs, and those of its parts.
pub fn directions(material: &Material) -> Vec<Vec3> {
    let own = material.inputs().into_iter().filter_map(direction);
    own.chain(material.parts().iter().flat_map(|part| directions(part))).collect()
}

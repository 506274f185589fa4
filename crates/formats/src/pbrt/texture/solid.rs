//! The textures that fill space: checkers, noises and marble.

use std::sync::Arc;

use glam::{DAffine3, DVec3, UVec2, Vec3};
use tsuya_scene::{Figure, Image, Input, Pattern, Texels, Texture};

use crate::Error;
use crate::pbrt::bake;
use crate::pbrt::context::Context;
use crate::pbrt::parameters::Parameters;
use crate::pbrt::version::Version;

/// No octave of Perlin's noise is further from 0.
const NOISE_BOUND: f32 = 1.04;
/// About its mean distance from 0. pbrt adds this for the first octave that turbulence leaves out.
const MEAN_CREASE: f32 = 0.2;
/// About the mean distance from 0 of the three slow octaves that scale the waves of `windy`.
const MEAN_WIND: f32 = 0.23;
/// The control points of marble's colours.
const VEINS: [[f32; 3]; 9] = {
    const STONE: [f32; 3] = [0.58, 0.58, 0.6];
    [STONE, STONE, STONE, [0.5; 3], [0.6, 0.59, 0.58], STONE, STONE, [0.2, 0.2, 0.33], STONE]
};

/// Each sixth of the way is a Bézier curve through the next four colours. Version 3 runs on along the second curve.
fn marble_color(share: f32, version: Version) -> Vec3 {
    let piece = ((share * 6.0) as usize).min(if version == Version::V3 { 1 } else { 5 });
    let (along, rest) = (share * 6.0 - piece as f32, 1.0 + piece as f32 - share * 6.0);
    let weights = [rest.powi(3), 3.0 * rest * rest * along, 3.0 * rest * along * along, along.powi(3)];
    (VEINS[piece..].iter().zip(weights).map(|(&color, weight)| Vec3::from(color) * weight).sum::<Vec3>() * 1.5)
        .max(Vec3::ZERO)
}

/// With the range that holds all of its values.
fn noise(octaves: u32, gain: f32, is_creased: bool) -> Texture {
    let strength: f32 = (0..octaves as i32).map(|octave| gain.powi(octave)).sum();
    let (bound, pattern) = (strength * NOISE_BOUND, Pattern { octaves, gain, is_creased, ..Pattern::NOISE });
    if !is_creased {
        let levels = [0.5 - bound / 2.0, 0.5 + bound / 2.0];
        return Texture::solid(Pattern { levels, ..pattern }, [-bound, bound].map(Vec3::splat));
    }
    let least = MEAN_CREASE * gain.powi(octaves as i32);
    // The one texel of a solid texture is its mean.
    let image = Arc::new(Image::new(1, 1, 1, Texels::Floats(vec![MEAN_CREASE / NOISE_BOUND])));
    Texture {
        image,
        ..Texture::solid(Pattern { levels: [0.0, bound], ..pattern }, [least, least + bound].map(Vec3::splat))
    }
}

impl Context<'_> {
    /// A checkerboard is 0 where it has its first texture. `placement` is the transform at the definition.
    pub(super) fn solid(&self, given: &Parameters, placement: DAffine3) -> Result<Input, Error> {
        // Version 3 takes the transform the wrong way round.
        let mut space = if self.version == Version::V3 { placement } else { placement.inverse() };
        let octaves = || given.count("octaves", 8).map(|octaves| octaves.min(Pattern::MAX_OCTAVES));
        let gain = || given.number("roughness", 0.5);
        let texture = match given.kind() {
            "checkerboard" => Texture::solid(Pattern::CHECKER, [Vec3::ZERO, Vec3::ONE]),
            "windy" => {
                self.reading.warn("the waves of `windy` are of one height everywhere");
                return Ok(Input::from(self.in_world(noise(6, 0.5, false), space)).scaled(Vec3::splat(MEAN_WIND)));
            }
            "marble" => {
                space = DAffine3::from_scale(DVec3::splat(given.number("scale", 1.0)?.into())) * space;
                let (octaves, gain, version) = (octaves()?, gain()?, self.version);
                let distortion = given.number("variation", 0.2)? * f32::from(octaves > 0);
                let pattern =
                    Pattern { figure: Figure::Marble, octaves: octaves.max(1), gain, distortion, ..Pattern::NOISE };
                self.charge(bake::RAMP_TEXELS as usize * 6)?;
                let ramp = bake::paint(UVec2::new(bake::RAMP_TEXELS, 1), true, &|place| marble_color(place.x, version));
                Texture { image: ramp.image, ..Texture::solid(pattern, ramp.range) }
            }
            kind => match (octaves()?, gain()?) {
                (0, _) => return Ok(if kind == "wrinkled" { MEAN_CREASE } else { 0.0 }.into()),
                (octaves, gain) => noise(octaves, gain, kind == "wrinkled"),
            },
        };
        Ok(self.in_world(texture, space).into())
    }
}

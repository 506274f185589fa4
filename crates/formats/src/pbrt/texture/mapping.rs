//! Where a flat texture's coordinates come from.

use std::f32::consts::PI;

use glam::{Affine2, DAffine3, DMat3, DVec3, Mat2, UVec2, Vec2, Vec3};
use tsuya_scene::{Channel, Input, Mapping, Texture, Wrap};

use crate::Error;
use crate::pbrt::bake;
use crate::pbrt::context::Context;
use crate::pbrt::parameters::Parameters;
use crate::pbrt::version::Version;

/// How pbrt's coordinates s and t are found.
pub struct Chart {
    mapping: Mapping,
    /// From the world to the space of our mapping.
    space: DAffine3,
    /// From our mapping's coordinates to s and t.
    pub transform: Affine2,
    /// Version 3's cylinder takes the sine of the latitude for the height.
    is_by_sine: bool,
}

fn with_rows(rows: [DVec3; 3]) -> DAffine3 {
    DAffine3::from_mat3(DMat3::from_cols(rows[0], rows[1], rows[2]).transpose())
}

impl Chart {
    /// `placement` leads from the texture's coordinates to the world.
    pub fn new(given: &Parameters, placement: DAffine3, version: Version) -> Result<Self, Error> {
        given.ignore(&["aamode"]);
        let offset = || Ok::<_, Error>(Vec2::new(given.number("udelta", 0.0)?, given.number("vdelta", 0.0)?));
        let (kind, own) =
            (given.choice("mapping", &["uv", "spherical", "cylindrical", "planar"])?, placement.inverse());
        let (mapping, space, transform) = match kind {
            // s runs down from the pole, and t around it.
            "spherical" => (
                Mapping::Spherical,
                with_rows([DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X]) * own,
                Affine2::from_mat2_translation(Mat2::from_cols(Vec2::Y, Vec2::NEG_X), Vec2::X),
            ),
            "cylindrical" => (Mapping::Cylindrical, with_rows([DVec3::Y, DVec3::Z, DVec3::X]) * own, Affine2::IDENTITY),
            "planar" => {
                let [along_s, along_t] = [given.point("v1", Vec3::X)?, given.point("v2", Vec3::Y)?].map(Vec3::as_dvec3);
                let own = if version == Version::V3 { DAffine3::IDENTITY } else { own };
                (
                    Mapping::Planar,
                    with_rows([along_s, DVec3::ZERO, -along_t]) * own,
                    Affine2::from_translation(offset()?),
                )
            }
            _ => {
                let scale = Vec2::new(given.number("uscale", 1.0)?, given.number("vscale", 1.0)?);
                (Mapping::Uv, DAffine3::IDENTITY, Affine2::from_scale_angle_translation(scale, 0.0, offset()?))
            }
        };
        Ok(Self { mapping, space, transform, is_by_sine: kind == "cylindrical" && version == Version::V3 })
    }

    /// Whether s and t go on without end.
    pub fn is_endless(&self) -> bool {
        matches!(self.mapping, Mapping::Planar | Mapping::Cylindrical)
    }
}

impl Context<'_> {
    /// The `texture`'s own transform starts from s and t.
    pub(super) fn charted(&self, chart: &Chart, texture: Texture) -> Result<Input, Error> {
        let texture =
            Texture { transform: texture.transform * chart.transform, srgb: texture.srgb.or(Some(false)), ..texture };
        if chart.mapping == Mapping::Uv {
            return Ok(texture.into());
        }
        let (mapping, texture) = match chart.is_by_sine {
            true => (Mapping::Spherical, self.by_latitude(&texture)?),
            false => (chart.mapping, texture),
        };
        Ok(Texture { mapping, ..self.in_world(texture, chart.space) }.into())
    }

    /// `space` starts from the file's world.
    pub(super) fn in_world(&self, texture: Texture, space: DAffine3) -> Texture {
        Texture { space: (space * self.anchored()).as_affine3a(), is_in_world: true, ..texture }
    }

    fn by_latitude(&self, texture: &Texture) -> Result<Texture, Error> {
        let size =
            UVec2::new(texture.image.width, 4 * texture.image.height).clamp(UVec2::splat(512), UVec2::splat(4096));
        self.charge(size.as_usizevec2().element_product() * 6)?;
        let painted = bake::paint(size, true, &|place| {
            bake::texel(texture, texture.transform.transform_point2(place.with_y(((place.y - 0.5) * PI).sin())))
        });
        Ok(Texture { wrap: [Wrap::Repeat, Wrap::Clamp], channel: texture.channel.map(|_| Channel::Red), ..painted })
    }
}

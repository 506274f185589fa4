//! `imagemap`, and how each version turns a file's texels into numbers.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, Vec3};
use tsuya_scene::color::srgb_to_linear;
use tsuya_scene::{Channel, Image, Input, Texels, Texture, Wrap};

use super::mapping::Chart;
use crate::Error;
use crate::pbrt::bake;
use crate::pbrt::context::Context;
use crate::pbrt::names::Space;
use crate::pbrt::parameters::Parameters;
use crate::pbrt::version::Version;

/// What makes texels linear.
#[derive(Clone, Copy, PartialEq)]
pub enum Curve {
    Srgb,
    Power(f32),
}

pub const LINEAR: Curve = Curve::Power(1.0);

fn is_png(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
}

fn holds_floats(image: &Image) -> bool {
    !matches!(image.texels, Texels::Bytes(_) | Texels::Shorts(_))
}

/// `None` if the file leaves it to pbrt.
fn given_curve(given: &Parameters) -> Result<Option<Curve>, Error> {
    let Some(parameter) = given.find("encoding|gamma") else { return Ok(None) };
    let power = match parameter.kind {
        "bool" => return Ok(Some(if given.flag("gamma", true)? { Curve::Srgb } else { LINEAR })),
        "float" => Some(parameter.exactly::<1>()?[0]),
        _ => match &*parameter.string()? {
            "sRGB" => return Ok(Some(Curve::Srgb)),
            "linear" => Some(1.0),
            other => other.strip_prefix("gamma").and_then(|power| power.trim().parse().ok()),
        },
    };
    let curve = power.filter(|power| (0.01..=100.0).contains(power)).map(Curve::Power);
    curve.map(Some).ok_or_else(|| parameter.error("is not a curve", "write `sRGB`, `linear`, or like `gamma 2.2`"))
}

impl Context<'_> {
    /// Version 4 heeds the curve that is `wanted` only in a PNG file.
    pub fn curve(&self, name: &str, image: &Image, wanted: Option<Curve>) -> Curve {
        let usual = if holds_floats(image) { LINEAR } else { Curve::Srgb };
        if self.version == Version::V3 || is_png(name) {
            return wanted.unwrap_or(usual);
        } else if wanted.is_some_and(|wanted| wanted != usual) && usual == Curve::Srgb {
            self.reading.warn(format!("`{name}` is taken as sRGB, as pbrt takes every image of bytes but a PNG"));
        }
        usual
    }

    /// Version 3 knows no primaries but sRGB's.
    pub fn as_seen(&self, image: Arc<Image>) -> Arc<Image> {
        image.unconverted.clone().filter(|_| self.version == Version::V3).unwrap_or(image)
    }

    pub(super) fn image_map(&mut self, given: &Parameters, chart: &Chart, space: Space) -> Result<Input, Error> {
        given.ignore(&["maxanisotropy", "trilinear"]);
        let name = given.string("filename")?.ok_or_else(|| given.missing("string filename"))?;
        let (wrap, scale) = (given.choice("wrap", &["repeat", "clamp", "black"])?, given.number("scale", 1.0)?);
        let range = if given.flag("invert", false)? { [1.0, 1.0 - scale] } else { [0.0, scale] }.map(Vec3::splat);
        let (wanted, nearest) = (given_curve(given)?, given.string("filter")?.is_some_and(|filter| filter == "point"));
        let Some(image) = self.assets.image(self.reading, name.clone()).map(|image| self.as_seen(image)) else {
            return Ok(range[0].midpoint(range[1]).into());
        };
        // Version 4 keeps the alpha of colour images in PNG and EXR files, and a number is that unless it is all 1.
        let keeps_alpha = self.version == Version::V4 && image.channels == 4 && (is_png(&name) || holds_floats(&image));
        let reads_alpha = space == Space::Numbers && keeps_alpha && self.assets.has_cutouts(&image);
        let channel = if reads_alpha { Some(Channel::Alpha) } else { (image.channels < 3).then_some(Channel::Red) };
        let curve = self.curve(&name, &image, wanted);
        let is_decoded = curve == LINEAR || (curve == Curve::Srgb && !reads_alpha && !holds_floats(&image));
        let (srgb, edges) =
            (is_decoded && curve == Curve::Srgb, if wrap == "repeat" { Wrap::Repeat } else { Wrap::Clamp });
        let mut input =
            Input::from(Texture { srgb: Some(srgb), channel, wrap: [edges; 2], nearest, ..Texture::new(image) });
        if !is_decoded {
            input = match curve {
                Curve::Srgb => self.bake([&input], |[texel]| texel.map(srgb_to_linear))?,
                Curve::Power(power) => self.bake([&input], |[texel]| texel.powf(power))?,
            };
        }
        let mut texture = Arc::unwrap_or_clone(input.texture.expect("a function of a texture is one"));
        if wrap == "black" {
            texture = self.framed(&texture)?;
        }
        if !is_decoded || wrap == "black" {
            texture.channel = channel.map(|_| Channel::Red);
        }
        self.blend([&self.charted(chart, texture)?], |[texel]| range[0] + (range[1] - range[0]) * texel)
    }

    /// With a black texel beyond each edge.
    fn framed(&self, texture: &Texture) -> Result<Texture, Error> {
        let inner = UVec2::new(texture.image.width, texture.image.height).as_vec2();
        let (size, is_wide) = ((inner + 2.0).as_uvec2(), !matches!(texture.image.texels, Texels::Bytes(_)));
        self.charge(size.as_usizevec2().element_product() * if is_wide { 6 } else { 3 })?;
        let transform = Affine2::from_scale_angle_translation(inner / (inner + 2.0), 0.0, (inner + 2.0).recip());
        let painted = bake::paint(size, is_wide, &|place| match (place * (inner + 2.0) - 1.0) / inner {
            own if own == own.clamp(Vec2::ZERO, Vec2::ONE) => bake::texel(texture, own),
            _ => Vec3::ZERO,
        });
        Ok(Texture { transform, wrap: texture.wrap, nearest: texture.nearest, ..painted })
    }
}

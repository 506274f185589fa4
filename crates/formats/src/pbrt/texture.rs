//! `Texture`, and the parameters that may name one.

use std::sync::LazyLock;

use glam::{Affine2, UVec2, Vec2, Vec3};
use tsuya_scene::{Channel, Image, Input, Texture, Wrap};

use super::bake;
use super::context::Context;
use super::names::{Definition, Space};
use super::parameters::Parameters;
use super::version::Version;
use crate::Error;

const KINDS: [&str; 7] = ["imagemap", "checkerboard", "scale", "mix", "constant", "bilerp", "dots"];
/// The cells along each side of the pattern of dots, after which it repeats.
const DOT_CELLS: f32 = 16.0;

static DOTS: LazyLock<Texture> = LazyLock::new(dots);
static COORDINATES: LazyLock<Texture> = LazyLock::new(|| bake::paint(UVec2::splat(256), true, &|at| at.extend(0.0)));

impl Context<'_> {
    pub fn given_input(&mut self, given: &Parameters, names: &str, space: Space) -> Result<Option<Input>, Error> {
        let Some(parameter) = given.find(names) else { return Ok(None) };
        let input = if parameter.kind == "texture" {
            let spaces = [space, Space::Numbers, Space::Colors];
            let found = self.look_up(&spaces, &parameter.string()?, |problem, mend| parameter.error(problem, mend))?;
            let Definition::Texture(input) = found else { unreachable!("those spaces hold textures") };
            input
        } else {
            self.color(parameter, false)?.into()
        };
        Ok(Some(if space == Space::Numbers { self.grey(input)? } else { input }))
    }

    pub fn input(&mut self, given: &Parameters, names: &str, default: f32, space: Space) -> Result<Input, Error> {
        Ok(self.given_input(given, names, space)?.unwrap_or(default.into()))
    }

    pub fn texture(&mut self, given: &Parameters, space: Space) -> Result<Input, Error> {
        let mixed = |[first, second, amount]: [Vec3; 3]| first + (second - first) * amount;
        let input = match given.kind() {
            "constant" => self.input(given, "value", 1.0, space)?,
            "imagemap" => self.image_map(given, space)?,
            "scale" => {
                let factors =
                    [self.input(given, "tex|tex1", 1.0, space)?, self.input(given, "scale|tex2", 1.0, space)?];
                self.blend(factors.each_ref(), |[one, other]| one * other)?
            }
            "mix" | "directionmix" => {
                let (first, second) = (self.input(given, "tex1", 0.0, space)?, self.input(given, "tex2", 1.0, space)?);
                let amount = self.input(given, "amount", 0.5, Space::Numbers)?;
                self.blend([&first, &second, &amount], mixed)?
            }
            "checkerboard" => {
                let (first, second) = (self.input(given, "tex1", 1.0, space)?, self.input(given, "tex2", 0.0, space)?);
                let mut mask = self.placed(given, Texture::checker(Vec3::ZERO, Vec3::ONE), 2.0)?;
                if given.count("dimension", 2)? != 2 {
                    self.reading.warn("its mean stands in for a checkerboard in three dimensions");
                    mask = 0.5.into();
                }
                self.blend([&first, &second, &mask], mixed)?
            }
            "dots" => {
                self.reading.warn("`dots` lie elsewhere than in pbrt");
                let (inside, outside) =
                    (self.input(given, "inside", 1.0, space)?, self.input(given, "outside", 0.0, space)?);
                let mask = self.placed(given, DOTS.clone(), DOT_CELLS)?;
                // Version 3 draws each where the other's name says.
                let [rest, dot] = if self.version == Version::V3 { [&inside, &outside] } else { [&outside, &inside] };
                self.blend([rest, dot, &mask], mixed)?
            }
            "bilerp" => {
                let mut corners = [Vec3::ZERO; 4];
                for (corner, (name, default)) in
                    [("v00", 0.0), ("v10", 0.0), ("v01", 1.0), ("v11", 1.0)].into_iter().enumerate()
                {
                    corners[corner] = bake::mean(&self.input(given, name, default, space)?);
                }
                let across = |row: usize, u: f32| corners[2 * row].lerp(corners[2 * row + 1], u);
                self.charge(64 * 64 * 6)?;
                let painted = bake::paint(UVec2::splat(64), true, &|at| across(0, at.x).lerp(across(1, at.x), at.y));
                self.placed(given, Texture { wrap: [Wrap::Clamp; 2], ..painted }, 1.0)?
            }
            "uv" => self.placed(given, COORDINATES.clone(), 1.0)?,
            kind @ ("fbm" | "windy" | "wrinkled" | "marble" | "ptex") => {
                self.reading.warn(format!("a plain value stands in for the texture `{kind}`"));
                given.ignore_rest();
                if ["fbm", "windy"].contains(&kind) { 0.0 } else { 0.5 }.into()
            }
            _ => return Err(given.unknown_kind(&KINDS)),
        };
        given.check(input.validate(|value| tsuya_scene::check::vector("value", value)))?;
        if space == Space::Numbers { self.grey(input) } else { Ok(input) }
    }

    /// `period` is how many units of pbrt's coordinates the image covers.
    fn placed(&self, given: &Parameters, texture: Texture, period: f32) -> Result<Input, Error> {
        let mapping = given.choice("mapping", &["uv", "spherical", "cylindrical", "planar"])?;
        if mapping != "uv" {
            self.reading.warn(format!("the shapes' own coordinates stand in for the `{mapping}` mapping"));
        }
        let scale = Vec2::new(given.number("uscale", 1.0)?, given.number("vscale", 1.0)?);
        let offset = Vec2::new(given.number("udelta", 0.0)?, given.number("vdelta", 0.0)?);
        given.ignore(&["aamode"]);
        let transform = Affine2::from_scale_angle_translation(scale / period, 0.0, offset / period);
        Ok(Texture { transform, srgb: texture.srgb.or(Some(false)), ..texture }.into())
    }

    fn image_map(&mut self, given: &Parameters, space: Space) -> Result<Input, Error> {
        given.ignore(&["maxanisotropy", "trilinear"]);
        let name = given.string("filename")?.ok_or_else(|| given.missing("string filename"))?;
        let (wrap, scale) = (given.choice("wrap", &["repeat", "clamp", "black"])?, given.number("scale", 1.0)?);
        if wrap == "black" {
            self.reading.warn("an image's edge stands in for the `black` around it");
        }
        let gamma = gamma(given)?;
        let range = if given.flag("invert", false)? { [1.0, 1.0 - scale] } else { [0.0, scale] }.map(Vec3::splat);
        let nearest = given.string("filter")?.is_some_and(|filter| filter == "point");
        let image = self.assets.image(self.reading, name);
        let is_lost = image.is_none();
        let image = image.unwrap_or_else(|| Texture::checker(Vec3::ZERO, Vec3::ONE).image);
        let has_cutouts = |image: &Image| image.has_alpha() && image.mean(false).w < 1.0 - 1e-3;
        let reads_alpha = space == Space::Numbers && self.version == Version::V4 && has_cutouts(&image);
        let channel = if reads_alpha { Some(Channel::Alpha) } else { (image.channels < 3).then_some(Channel::Red) };
        let wrap = [if wrap == "repeat" { Wrap::Repeat } else { Wrap::Clamp }; 2];
        let texture = Texture { srgb: Some(gamma.is_none()), channel, wrap, nearest, ..Texture::new(image) };
        let mut input = self.placed(given, texture, 1.0)?;
        if let Some(gamma) = gamma.filter(|&gamma| gamma != 1.0 && !reads_alpha) {
            input = self.bake([&input], |[texel]| texel.powf(gamma))?;
        }
        let input = self.blend([&input], |[texel]| range[0] + (range[1] - range[0]) * texel)?;
        Ok(if is_lost { (0.5 * scale).into() } else { input })
    }
}

/// The power that makes texels linear, or `None` for sRGB.
fn gamma(given: &Parameters) -> Result<Option<f32>, Error> {
    let Some(parameter) = given.find("encoding|gamma") else { return Ok(None) };
    let power = match parameter.kind {
        "bool" => return Ok((!given.flag("gamma", true)?).then_some(1.0)),
        "float" => Some(parameter.exactly::<1>()?[0]),
        _ => match &*parameter.string()? {
            "sRGB" => return Ok(None),
            "linear" => Some(1.0),
            other => other.strip_prefix("gamma").and_then(|power| power.trim().parse().ok()),
        },
    };
    let power = power.filter(|power| (0.01..=100.0).contains(power));
    power.map(Some).ok_or_else(|| parameter.error("is not a curve", "write `sRGB`, `linear`, or like `gamma 2.2`"))
}

/// About half of the cells have a dot, a little off centre.
fn dots() -> Texture {
    let painted = bake::paint(UVec2::splat(1024), false, &|place| {
        let (cell, within) = ((place * DOT_CELLS + 0.5).floor() % DOT_CELLS, (place * DOT_CELLS + 0.5).fract() - 0.5);
        let mut random = fastrand::Rng::with_seed((cell.y * DOT_CELLS + cell.x) as u64);
        let center = (Vec2::new(random.f32(), random.f32()) - 0.5) * 0.15;
        Vec3::splat(f32::from(random.bool() && within.distance(center) < 0.35))
    });
    Texture { channel: Some(Channel::Red), nearest: true, ..painted }
}

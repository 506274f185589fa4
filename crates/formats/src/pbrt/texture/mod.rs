//! `Texture`, and the parameters that may name one.

mod dots;
pub mod facing;
pub mod image;
mod mapping;
mod solid;

use std::sync::LazyLock;

use glam::{Affine2, DAffine3, UVec2, Vec2, Vec3};
use mapping::Chart;
use tsuya_scene::{Input, Texture, Wrap};

use super::bake;
use super::context::Context;
use super::names::{Definition, Space};
use super::parameters::Parameters;
use crate::Error;

const KINDS: &str = "imagemap checkerboard scale mix directionmix constant bilerp dots fbm wrinkled windy marble";

static COORDINATES: LazyLock<Texture> = LazyLock::new(|| bake::paint(UVec2::splat(256), true, &|at| at.extend(0.0)));

impl Context<'_> {
    pub fn given_input(&mut self, given: &Parameters, names: &str, space: Space) -> Result<Option<Input>, Error> {
        let Some(parameter) = given.find(names) else { return Ok(None) };
        let input = if parameter.kind == "texture" {
            let spaces = [space, Space::Numbers, Space::Colors];
            let found = self.look_up(&spaces, &parameter.string()?, |problem, mend| parameter.error(problem, mend))?;
            let Some(Definition::Texture(input)) = found else { return Ok(None) };
            input
        } else {
            self.color(parameter, false)?.into()
        };
        Ok(Some(if space == Space::Numbers { self.grey(input)? } else { input }))
    }

    pub fn input(&mut self, given: &Parameters, names: &str, default: f32, space: Space) -> Result<Input, Error> {
        Ok(self.given_input(given, names, space)?.unwrap_or(default.into()))
    }

    /// `placement` leads from the texture's coordinates to the world. `None` if pbrt would go on without it.
    pub fn texture(&mut self, given: &Parameters, space: Space, placement: DAffine3) -> Result<Option<Input>, Error> {
        let version = self.version;
        let chart = || Chart::new(given, placement, version);
        let input = match given.kind() {
            "constant" => self.input(given, "value", 1.0, space)?,
            "imagemap" => self.image_map(given, &chart()?, space)?,
            "scale" => {
                let factors =
                    [self.input(given, "tex|tex1", 1.0, space)?, self.input(given, "scale|tex2", 1.0, space)?];
                self.blend(factors.each_ref(), |[one, other]| one * other)?
            }
            "mix" => {
                let amount = self.input(given, "amount", 0.5, Space::Numbers)?;
                self.mixed(given, [("tex1", 0.0), ("tex2", 1.0)], &amount, space)?
            }
            "directionmix" => {
                self.mixed(given, [("tex2", 1.0), ("tex1", 0.0)], &facing::mask(given, placement)?, space)?
            }
            "checkerboard" => {
                let transform = Affine2::from_scale(Vec2::splat(0.5));
                let mask = match given.count("dimension", 2)? {
                    2 => self.charted(&chart()?, Texture { transform, ..Texture::checker(Vec3::ZERO, Vec3::ONE) })?,
                    3 => self.solid(given, placement)?,
                    _ => return Err(given.statement.error("its `dimension` is out of range", "give 2 or 3")),
                };
                self.mixed(given, [("tex1", 1.0), ("tex2", 0.0)], &mask, space)?
            }
            // Both versions draw each where the other's name says.
            "dots" => self.mixed(given, [("inside", 1.0), ("outside", 0.0)], &self.dots(&chart()?)?, space)?,
            "bilerp" => self.bilerp(given, &chart()?, space)?,
            "uv" => self.charted(&chart()?, COORDINATES.clone())?,
            "fbm" | "wrinkled" | "windy" | "marble" => self.solid(given, placement)?,
            "ptex" => {
                self.reading.warn("a plain value stands in for the texture `ptex`");
                given.ignore_rest();
                0.5.into()
            }
            _ => return self.unknown_kind(given, &KINDS.split(' ').collect::<Vec<_>>()).map(|()| None),
        };
        given.check(input.validate(|value| tsuya_scene::check::vector("value", value)))?;
        if space == Space::Numbers { self.grey(input) } else { Ok(input) }.map(Some)
    }

    /// `ends` are the names and defaults of what it is where the `amount` is 0 and 1.
    fn mixed(
        &mut self,
        given: &Parameters,
        ends: [(&str, f32); 2],
        amount: &Input,
        space: Space,
    ) -> Result<Input, Error> {
        let [first, second] = ends.map(|(name, default)| self.input(given, name, default, space));
        self.blend([&first?, &second?, amount], |[first, second, amount]| first + (second - first) * amount)
    }

    fn bilerp(&mut self, given: &Parameters, chart: &Chart, space: Space) -> Result<Input, Error> {
        let mut corners = [Vec3::ZERO; 4];
        for (corner, (name, default)) in
            corners.iter_mut().zip([("v00", 0.0), ("v10", 0.0), ("v01", 1.0), ("v11", 1.0)])
        {
            *corner = bake::mean(&self.input(given, name, default, space)?);
        }
        let across = |row: usize, u: f32| corners[2 * row].lerp(corners[2 * row + 1], u);
        self.charge(64 * 64 * 6)?;
        let painted = bake::paint(UVec2::splat(64), true, &|at| across(0, at.x).lerp(across(1, at.x), at.y));
        self.charted(chart, Texture { wrap: [Wrap::Clamp; 2], ..painted })
    }
}

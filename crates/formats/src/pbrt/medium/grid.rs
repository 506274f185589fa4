//! The media whose samples are in the file.

use glam::{DAffine3, DVec3, UVec3, Vec3};
use tsuya_scene::{Field, Medium};

use super::cells::{Layout, Samples, bounds, samples, size};
use crate::Error;
use crate::pbrt::context::Context;
use crate::pbrt::parameters::Parameters;
use crate::pbrt::spectrum::{LUMINANCE, blackbody};
use crate::pbrt::version::Version;

/// The integral of the observer's luminance over nanometres. pbrt divides its lights by it, but not these glows.
const LUMINANCE_INTEGRAL: f32 = 106.857;
/// Nothing cooler glows.
const LEAST_KELVIN: f32 = 100.0;
const TEMPERATURE_STEPS: usize = 512;

/// As one colour and each cell's luminance, which keep the sum of all.
fn separated(colors: &[Vec3]) -> (Vec3, Vec<f32>) {
    let strengths: Vec<f32> = colors.iter().map(|color| color.dot(LUMINANCE)).collect();
    (per_unit(colors, &strengths), strengths)
}

fn per_unit(colors: &[Vec3], amounts: &[f32]) -> Vec3 {
    let total: f64 = amounts.iter().copied().map(f64::from).sum();
    (colors.iter().map(|color| color.as_dvec3()).sum::<DVec3>() / total.max(1e-30)).as_vec3()
}

/// A black body's radiance at any temperature up to the `hottest`.
fn radiance_table(hottest: f32) -> impl Fn(f32) -> Vec3 + Sync {
    let step = hottest.max(LEAST_KELVIN) / TEMPERATURE_STEPS as f32;
    let radiance = |index: usize| blackbody(index as f32 * step).max(Vec3::ZERO) * LUMINANCE_INTEGRAL;
    let table: Vec<Vec3> = (0..=TEMPERATURE_STEPS).map(radiance).collect();
    move |kelvin| {
        let index = ((kelvin / step) as usize).min(TEMPERATURE_STEPS - 1);
        let between = table[index].lerp(table[index + 1], (kelvin / step - index as f32).min(1.0));
        if kelvin > LEAST_KELVIN { between } else { Vec3::ZERO }
    }
}

impl Context<'_> {
    pub(super) fn uniform_grid(&self, given: &Parameters, placement: DAffine3) -> Result<Medium, Error> {
        let amounts = |name| samples(given, name, |[amount]| amount.max(0.0));
        let density = amounts("density")?.ok_or_else(|| given.missing("float density"))?;
        let (layout, cube) = (Layout::following(density.size), placement * bounds(given)?);
        let [mut absorption, mut scattering] = self.coefficients(given)?;
        let extinction = absorption + scattering;
        if self.version == Version::V3 && extinction != Vec3::splat(extinction.x) {
            self.reading.warn("as in pbrt, a `heterogeneous` medium dims every colour as it dims red");
            scattering = scattering.min(Vec3::splat(extinction.x));
            absorption = extinction.x - scattering;
        }
        self.charge(layout.cells() * size_of::<f32>())?;
        let field = self.field(given, layout, cube, layout.fill(&|place| density.at(place)))?;
        let medium = Medium { absorption, scattering, density: Some(field), ..Medium::default() };

        let (color, temperature) = (self.glow(given)?, samples(given, "temperature", |[value]| value)?);
        // The default is a grid of one cell, which fades toward the faces as any other does.
        let strength = amounts("Lescale")?.unwrap_or(Samples { size: UVec3::ONE, values: vec![1.0] });
        let amount = |place: Vec3| density.at(place) * strength.at(place);
        let radiance = match temperature {
            None if color == Vec3::ZERO => return Ok(medium),
            None => self.filled(layout, &|place| color * amount(place))?,
            Some(temperature) => {
                self.reading.warn("one colour stands in for those of a medium's `temperature`");
                let offset = given.number("temperatureoffset|temperaturecutoff", 0.0)?;
                let scale = given.number("temperaturescale", 1.0)?;
                let kelvin = |value: f32| (value - offset) * scale;
                let table = radiance_table(temperature.values.iter().copied().map(kelvin).fold(kelvin(0.0), f32::max));
                self.filled(layout, &|place| table(kelvin(temperature.at(place))) * amount(place))?
            }
        };
        let (color, flame) = self.flame(given, layout, cube, &radiance)?;
        Ok(Medium { emission: absorption * color, flame: Some(flame), ..medium })
    }

    pub(super) fn rgb_grid(&self, given: &Parameters, placement: DAffine3) -> Result<Medium, Error> {
        self.reading.warn("an `rgbgrid` keeps its densities, but has its mean colours throughout");
        let primaries = self.inherited.primaries;
        let colors = |name| samples(given, name, |color| (primaries * Vec3::from(color)).max(Vec3::ZERO));
        let (absorbing, scattering, glow) = (colors("sigma_a")?, colors("sigma_s")?, colors("Le")?);
        absorbing.as_ref().or(scattering.as_ref()).ok_or_else(|| given.missing("rgb sigma_a"))?;
        let (layout, cube) = (Layout::following(size(given)?), placement * bounds(given)?);
        let (scale, strength) = (given.number("scale", 1.0)?, given.number("Lescale", 1.0)?.max(0.0));
        let at = |own: &Option<Samples<Vec3>>, place| own.as_ref().map_or(Vec3::ONE, |own| own.at(place)) * scale;
        let absorption = self.filled(layout, &|place| at(&absorbing, place))?;
        let scattered = self.filled(layout, &|place| at(&scattering, place))?;
        let densities: Vec<f32> =
            absorption.iter().zip(&scattered).map(|(one, other)| (one + other).element_sum() / 3.0).collect();
        let medium = Medium {
            absorption: per_unit(&absorption, &densities),
            scattering: per_unit(&scattered, &densities),
            density: Some(self.field(given, layout, cube, densities)?),
            ..Medium::default()
        };
        let Some(glow) = glow else { return Ok(medium) };
        let radiance = self.filled(layout, &|place| at(&absorbing, place) * glow.at(place))?;
        let (color, flame) = self.flame(given, layout, cube, &radiance)?;
        Ok(Medium { emission: color * strength * LUMINANCE_INTEGRAL, flame: Some(flame), ..medium })
    }

    fn filled(&self, layout: Layout, color: &(dyn Fn(Vec3) -> Vec3 + Sync)) -> Result<Vec<Vec3>, Error> {
        self.charge(layout.cells() * size_of::<Vec3>()).map(|()| layout.fill(color))
    }

    fn flame(
        &self,
        given: &Parameters,
        layout: Layout,
        cube: DAffine3,
        colors: &[Vec3],
    ) -> Result<(Vec3, Field), Error> {
        let (color, strengths) = separated(colors);
        Ok((color, self.field(given, layout, cube, strengths)?))
    }
}

//! What surfaces are made of.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::check::{self, Checked};
use crate::{Color, Input};

crate::named_enum! {
    /// How a diffuse surface spreads light.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Scatter {
        /// Lambert's law: a density of cos.
        #[default]
        Lambert = "lambert",
        /// Along the normal plus a point in the unit ball: a density of cos³.
        Ball = "ball",
    }
}

crate::named_enum! {
    /// How much light glass reflects.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Fresnel {
        /// Fresnel's equations for unpolarised light.
        #[default]
        Exact = "exact",
        /// Schlick's approximation, as in *Ray Tracing in One Weekend*.
        Schlick = "schlick",
        /// None, except where light can't refract.
        None = "none",
    }
}

#[derive(Clone, Debug)]
pub struct Material {
    pub bsdf: Bsdf,
    /// The colour of whichever kind of surface it is.
    pub color: Input,
    /// Whether a shape's own colours multiply `color`. Otherwise they take its place, unless it is a texture.
    pub keeps_color: bool,
    pub emission: Input,
    pub glow: Glow,
    pub relief: Option<Relief>,
    /// `None` is opaque, whatever alpha the shape's colours have.
    pub alpha: Option<Input>,
    /// Makes alpha a mask: 1 from here up, and 0 below.
    pub alpha_cutoff: Option<f32>,
    /// Whether the camera looks through its back, as a rasteriser does. Light doesn't, unless it has alpha.
    pub hides_back: bool,
}

/// Where emitted light goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Glow {
    #[default]
    Front,
    BothSides,
    /// Its colour takes the emission's place. It is seen from both sides, directly and in mirrors, but lights nothing.
    Unlit,
}

/// Detail that tilts the normal and leaves the shape alone.
#[derive(Clone, Debug)]
pub enum Relief {
    /// A tangent-space normal map with green up. The input's value scales the tilt along u and v.
    Normal(Input),
    /// A height in scene units.
    Bump(Input),
}

/// How a surface scatters light.
#[derive(Clone, Debug)]
pub enum Bsdf {
    /// It doesn't.
    None,
    Phong {
        specular: Input,
        shininess: Input,
    },
    Diffuse(Scatter),
    Metal {
        fuzz: Input,
    },
    Glass {
        body: Body,
        fresnel: Fresnel,
        microfacets: Microfacets,
    },
    /// With a complex index, (eta, k) for red, green and blue, the colour only tints.
    Conductor {
        index: Option<[Input; 2]>,
        microfacets: Microfacets,
    },
    Principled(Box<Principled>),
    /// `amount` is the second one's share.
    Mix {
        parts: [Arc<Material>; 2],
        amount: Input,
    },
}

/// GGX roughness. Along the tangent alpha is roughness², and across it (1 - anisotropy) times that.
#[derive(Clone, Debug)]
pub struct Microfacets {
    pub roughness: Input,
    pub anisotropy: Input,
    /// Turns the tangent anticlockwise, in degrees.
    pub rotation: Input,
    /// Whether the light that bounces between facets is put back.
    pub compensate: bool,
}

/// What lies behind a surface that light can enter.
#[derive(Clone, Debug)]
pub struct Body {
    pub ior: Input,
    /// A sheet with air on both sides, which doesn't bend light.
    pub thin: bool,
    /// What white light turns into over `attenuation_distance`.
    pub attenuation_color: Color,
    pub attenuation_distance: f32,
}

/// glTF's metallic-roughness material with its extensions.
#[derive(Clone, Debug)]
pub struct Principled {
    pub metallic: Input,
    pub roughness: Input,
    pub body: Body,
    pub transmission: Input,
    pub specular: Input,
    pub specular_color: Input,
    pub clearcoat: Input,
    pub clearcoat_roughness: Input,
    pub clearcoat_normal: Option<Input>,
    pub sheen_color: Input,
    pub sheen_roughness: Input,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Bsdf::Diffuse(Scatter::Lambert), Self::DEFAULT_COLOR)
    }
}

impl Default for Microfacets {
    fn default() -> Self {
        Self { roughness: 0.0.into(), anisotropy: 0.0.into(), rotation: 0.0.into(), compensate: true }
    }
}

impl Default for Body {
    fn default() -> Self {
        Self { ior: 1.5.into(), thin: false, attenuation_color: Color::ONE, attenuation_distance: 1.0 }
    }
}

impl Default for Principled {
    fn default() -> Self {
        Self {
            metallic: 0.0.into(),
            roughness: 0.5.into(),
            body: Body::default(),
            transmission: 0.0.into(),
            specular: 1.0.into(),
            specular_color: 1.0.into(),
            clearcoat: 0.0.into(),
            clearcoat_roughness: 0.0.into(),
            clearcoat_normal: None,
            sheen_color: 0.0.into(),
            sheen_roughness: 0.5.into(),
        }
    }
}

fn number(key: &'static str, input: &Input, range: RangeInclusive<f32>) -> Checked {
    input.validate(|value| {
        check::number(key, value.x)?;
        check::require(value == Color::splat(value.x), key, "is a colour", "give a single number")?;
        check::within(key, value.x, range.clone())
    })
}

fn share(key: &'static str, input: &Input) -> Checked {
    number(key, input, 0.0..=1.0)
}

fn reflectance(key: &'static str, input: &Input) -> Checked {
    input.validate(|value| check::reflectance(key, value))
}

fn radiance(key: &'static str, input: &Input) -> Checked {
    input.validate(|value| check::radiance(key, value))
}

fn map(key: &'static str, input: &Input) -> Checked {
    check::require(input.texture.is_some(), key, "is not a texture", "name an image, like `{ file = \"map.png\" }`")?;
    input.validate(|value| check::vector(key, value))
}

impl Material {
    pub const DEFAULT_COLOR: Color = Color::splat(0.8);
    /// How deep mixes may lie within mixes.
    pub const MAX_NESTING: usize = 8;

    pub fn new(bsdf: Bsdf, color: impl Into<Input>) -> Self {
        let (color, emission, glow) = (color.into(), Input::default(), Glow::default());
        Self {
            bsdf,
            color,
            keeps_color: false,
            emission,
            glow,
            relief: None,
            alpha: None,
            alpha_cutoff: None,
            hides_back: false,
        }
    }

    pub fn emissive(radiance: impl Into<Input>) -> Self {
        Self { emission: radiance.into(), ..Self::new(Bsdf::None, 0.0) }
    }

    /// Shows its colour as it is, whatever the light, as `KHR_materials_unlit` has it. Only its alpha stays.
    pub fn unlit(self) -> Self {
        Self {
            glow: Glow::Unlit,
            alpha: self.alpha,
            alpha_cutoff: self.alpha_cutoff,
            keeps_color: self.keeps_color,
            hides_back: self.hides_back,
            ..Self::new(Bsdf::None, self.color)
        }
    }

    pub fn parts(&self) -> &[Arc<Self>] {
        if let Bsdf::Mix { parts, .. } = &self.bsdf { parts } else { &[] }
    }

    /// Whether it has a texture, or a grain that follows a surface's coordinates.
    pub fn needs_coordinates(&self) -> bool {
        let varies = |input: &Input| input.texture.is_some();
        let of_microfacets =
            |microfacets: &Microfacets| varies(&microfacets.roughness) || !microfacets.anisotropy.is_zero();
        let own = match &self.bsdf {
            Bsdf::None | Bsdf::Diffuse(_) => false,
            Bsdf::Phong { specular, shininess } => varies(specular) || varies(shininess),
            Bsdf::Metal { fuzz } => varies(fuzz),
            Bsdf::Glass { body, microfacets, .. } => varies(&body.ior) || of_microfacets(microfacets),
            Bsdf::Conductor { index, microfacets } => index.iter().flatten().any(varies) || of_microfacets(microfacets),
            Bsdf::Principled(own) => {
                let others = [&own.body.ior, &own.specular_color, &own.sheen_color];
                own.shares().map(|(_, input)| input).into_iter().chain(others).chain(&own.clearcoat_normal).any(varies)
            }
            Bsdf::Mix { parts, amount } => varies(amount) || parts.iter().any(|part| part.needs_coordinates()),
        };
        own || self.relief.is_some() || [&self.color, &self.emission].into_iter().chain(&self.alpha).any(varies)
    }

    fn nests_within(&self, limit: usize) -> bool {
        self.parts().iter().all(|part| limit > 0 && part.nests_within(limit - 1))
    }

    /// Leaves out the parts of a mix.
    pub fn validate(&self) -> Checked {
        reflectance("color", &self.color)?;
        radiance(if matches!(self.bsdf, Bsdf::None) { "radiance" } else { "emission" }, &self.emission)?;
        self.alpha.iter().try_for_each(|alpha| share("alpha", alpha))?;
        self.alpha_cutoff.map_or(Ok(()), |cutoff| check::non_negative("alpha_cutoff", cutoff))?;
        self.relief.iter().try_for_each(|relief| match relief {
            Relief::Normal(input) => map("normal", input),
            Relief::Bump(input) => map("bump", input),
        })?;
        match &self.bsdf {
            Bsdf::None | Bsdf::Diffuse(_) => Ok(()),
            Bsdf::Phong { specular, shininess } => {
                radiance("specular", specular).and(number("shininess", shininess, 0.0..=1e6))
            }
            Bsdf::Metal { fuzz } => radiance("fuzz", fuzz),
            Bsdf::Glass { body, microfacets, .. } => body.validate().and(microfacets.validate()),
            Bsdf::Conductor { index, microfacets } => {
                for (key, input) in ["eta", "k"].into_iter().zip(index.iter().flatten()) {
                    radiance(key, input)?;
                    input.validate(|value| check::within(key, value.max_element(), 0.0..=1000.0))?;
                }
                microfacets.validate()
            }
            Bsdf::Principled(principled) => principled.validate(),
            Bsdf::Mix { amount, .. } => {
                let plain = self.emission.is_zero() && self.relief.is_none() && self.alpha.is_none();
                check::require(plain, "mix", "has its own emission, relief or alpha", "give those to its parts")?;
                let mend = format!("mixes nest at most {} deep", Self::MAX_NESTING);
                check::require(self.nests_within(Self::MAX_NESTING), "materials", "are nested too deeply", &mend)?;
                share("amount", amount)
            }
        }
    }
}

impl Microfacets {
    fn validate(&self) -> Checked {
        share("roughness", &self.roughness).and(share("anisotropy", &self.anisotropy))?;
        number("rotation", &self.rotation, -1e4..=1e4)
    }
}

impl Body {
    pub const IORS: RangeInclusive<f32> = 0.01..=100.0;

    /// Per unit of length: light falls off as exp(-absorption × distance).
    pub fn absorption(&self) -> Color {
        let density = self.attenuation_color.map(|left| -left.max(1e-6).ln()) / self.attenuation_distance;
        if self.thin { Color::ZERO } else { density }
    }

    fn validate(&self) -> Checked {
        number("ior", &self.ior, Self::IORS)?;
        check::reflectance("attenuation_color", self.attenuation_color)?;
        check::positive("attenuation_distance", self.attenuation_distance)
    }
}

impl Principled {
    fn validate(&self) -> Checked {
        self.body.validate()?;
        radiance("specular_color", &self.specular_color).and(reflectance("sheen_color", &self.sheen_color))?;
        self.clearcoat_normal.iter().try_for_each(|input| map("clearcoat_normal", input))?;
        self.shares().into_iter().try_for_each(|(key, input)| share(key, input))
    }

    /// The inputs that run from 0 to 1, with their keys.
    fn shares(&self) -> [(&'static str, &Input); 7] {
        [
            ("metallic", &self.metallic),
            ("roughness", &self.roughness),
            ("transmission", &self.transmission),
            ("specular", &self.specular),
            ("clearcoat", &self.clearcoat),
            ("clearcoat_roughness", &self.clearcoat_roughness),
            ("sheen_roughness", &self.sheen_roughness),
        ]
    }
}

//! What surfaces are made of.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::check::{self, Checked};
use crate::{Body, Color, Input, Medium, Principled, Subsurface};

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
    /// The media behind its back and before its front, where a file declares them, as pbrt's does. They are in the world's
    /// coordinates, and replace whatever a path was in.
    pub sides: Option<[Option<Arc<Medium>>; 2]>,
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
    Subsurface(Subsurface),
    /// No surface at all, only the edge of a medium.
    Boundary(Body),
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

pub(crate) fn number(key: &'static str, input: &Input, range: RangeInclusive<f32>) -> Checked {
    input.validate(|value| {
        check::number(key, value.x)?;
        check::require(value == Color::splat(value.x), key, "is a colour", "give a single number")?;
        check::within(key, value.x, range.clone())
    })
}

pub(crate) fn share(key: &'static str, input: &Input) -> Checked {
    number(key, input, 0.0..=1.0)
}

pub(crate) fn reflectance(key: &'static str, input: &Input) -> Checked {
    input.validate(|value| check::reflectance(key, value))
}

pub(crate) fn radiance(key: &'static str, input: &Input) -> Checked {
    input.validate(|value| check::radiance(key, value))
}

pub(crate) fn map(key: &'static str, input: &Input) -> Checked {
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
            sides: None,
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

    /// What lies behind its surface, if light can get there. A mix has none of its own.
    pub fn body(&self) -> Option<&Body> {
        match &self.bsdf {
            Bsdf::Glass { body, .. } | Bsdf::Boundary(body) | Bsdf::Subsurface(Subsurface { body, .. }) => Some(body),
            Bsdf::Principled(own) if own.transmits() => Some(&own.body),
            _ => None,
        }
    }

    /// Its own or its first part's, unless that is a thin sheet.
    pub fn solid_body(&self) -> Option<&Body> {
        self.body().filter(|body| !body.thin).or_else(|| self.parts().iter().find_map(|part| part.solid_body()))
    }

    /// All that may vary over its surface, but for the parts of a mix.
    pub fn inputs(&self) -> Vec<&Input> {
        let mut inputs = match &self.bsdf {
            Bsdf::None | Bsdf::Diffuse(_) | Bsdf::Boundary(_) => Vec::new(),
            Bsdf::Phong { specular, shininess } => vec![specular, shininess],
            Bsdf::Metal { fuzz } => vec![fuzz],
            Bsdf::Glass { body, microfacets, .. } => microfacets.inputs().chain([&body.ior]).collect(),
            Bsdf::Conductor { index, microfacets } => microfacets.inputs().chain(index.iter().flatten()).collect(),
            Bsdf::Principled(own) => own.inputs(),
            Bsdf::Subsurface(own) => vec![&own.roughness, &own.body.ior],
            Bsdf::Mix { amount, .. } => vec![amount],
        };
        inputs.extend([&self.color, &self.emission].into_iter().chain(&self.alpha));
        inputs.extend(self.relief.iter().map(|(Relief::Normal(input) | Relief::Bump(input))| input));
        inputs
    }

    /// Whether it has a texture, or a grain that follows a surface's coordinates.
    pub fn needs_coordinates(&self) -> bool {
        let own = match &self.bsdf {
            Bsdf::Glass { microfacets, .. } | Bsdf::Conductor { microfacets, .. } => !microfacets.anisotropy.is_zero(),
            Bsdf::Principled(own) => own.has_grain(),
            _ => self.parts().iter().any(|part| part.needs_coordinates()),
        };
        own || self.inputs().iter().any(|input| input.texture.is_some())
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
        self.sides.iter().flatten().flatten().try_for_each(|medium| medium.validate())?;
        match &self.bsdf {
            Bsdf::None | Bsdf::Diffuse(_) => Ok(()),
            Bsdf::Subsurface(own) => own.validate(),
            Bsdf::Boundary(body) => {
                let is_bare = self.emission.is_zero() && self.relief.is_none() && self.alpha.is_none();
                check::require(
                    is_bare,
                    "boundary",
                    "has emission, relief or alpha",
                    "leave those out: it has no surface",
                )?;
                body.validate()
            }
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
            Bsdf::Mix { amount, parts } => {
                let has_surfaces = parts.iter().all(|part| !matches!(part.bsdf, Bsdf::Boundary(_)));
                check::require(
                    has_surfaces,
                    "materials",
                    "include a boundary",
                    "use `alpha` to take away some of a surface",
                )?;
                let plain = self.emission.is_zero() && self.relief.is_none() && self.alpha.is_none();
                check::require(plain, "mix", "has its own emission, relief or alpha", "give those to its parts")?;
                let mend = format!("mixes nest at most {} deep", Self::MAX_NESTING);
                check::require(self.nests_within(Self::MAX_NESTING), "materials", "are nested too deeply", &mend)?;
                share("amount", amount)
            }
        }
    }
}

impl Bsdf {
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        match self {
            Self::Glass { body, .. } | Self::Boundary(body) | Self::Subsurface(Subsurface { body, .. }) => Some(body),
            Self::Principled(own) => Some(&mut own.body),
            _ => None,
        }
    }
}

impl Microfacets {
    fn inputs(&self) -> impl Iterator<Item = &Input> {
        [&self.roughness, &self.anisotropy, &self.rotation].into_iter()
    }

    fn validate(&self) -> Checked {
        share("roughness", &self.roughness).and(share("anisotropy", &self.anisotropy))?;
        number("rotation", &self.rotation, -1e4..=1e4)
    }
}

//! What happened to the samples of one pixel, as plain data.

use glam::Vec3;
use tsuya_compile::material::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Background,
    /// With the disks of suns, where a path runs into one.
    Ambient,
    /// By its place among the suns, or among the points.
    Sun(usize),
    Point(usize),
    /// By its id.
    Object(u32),
    /// Any medium that glows.
    Medium,
    Splats,
}

/// Light that was offered to a sample.
#[derive(Clone, Debug)]
pub struct Gift {
    pub source: Source,
    /// What it would add with nothing in the way, and what it did add.
    pub offered: Vec3,
    pub arrived: Vec3,
    /// The direction and length of the shadow ray, if the light was sampled.
    pub aim: Option<(Vec3, f32)>,
    /// The id of the object in the way, which is 0 for the floor or the surface's own facet, and how far it is.
    pub blocker: Option<(u32, f32)>,
    pub terms: Option<Terms>,
    /// Whether a photon brought it.
    pub is_caustic: bool,
}

impl Gift {
    /// One that needs no shadow ray.
    pub(super) fn new(source: Source, light: Vec3) -> Self {
        Self { source, offered: light, arrived: light, aim: None, blocker: None, terms: None, is_caustic: false }
    }
}

/// Of Phong's formula, for one light.
#[derive(Clone, Debug)]
pub struct Terms {
    pub intensity: Vec3,
    /// N·L, R and R·V.
    pub cosine: f32,
    pub mirrored: Vec3,
    pub alignment: f32,
    /// What each adds to the sample.
    pub diffuse: Vec3,
    pub specular: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// It goes straight through alpha or a thin sheet.
    Passes,
    Diffuse,
    /// In a direction that is drawn from a lobe, on this side or the other.
    Scatters,
    Transmits,
    Reflects,
    Refracts,
    TotallyReflects,
    /// By the phase function of a medium.
    InMedium,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Absorbed,
    Roulette,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub object: u32,
    pub kind: Kind,
    pub point: Vec3,
    /// Facing the ray.
    pub normal: Vec3,
    pub front: bool,
    /// Phong's Kd, Ks and n, under the ray caster.
    pub look: Option<(Vec3, Vec3, f32)>,
}

/// One straight stretch of a path, and what happened at its end.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub direction: Vec3,
    /// `None` where it left the scene.
    pub hit: Option<Hit>,
    pub gifts: Vec<Gift>,
    /// With the factor that the path's weight took, and the weight after that.
    pub event: Option<(Event, Vec3, Vec3)>,
    pub end: Option<End>,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    pub sample: u32,
    pub origin: Vec3,
    pub direction: Vec3,
    pub steps: Vec<Step>,
    pub color: Vec3,
    /// How many others split off it, and their part of its colour.
    pub branches: usize,
    pub of_branches: Vec3,
}

/// How a ray meets one sphere: at `middle` ± √`discriminant`.
#[derive(Clone, Debug)]
pub struct Roots {
    pub object: u32,
    pub center: Vec3,
    pub radius: f32,
    pub middle: f32,
    pub discriminant: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The first few.
    pub paths: Vec<Path>,
    pub brightest: Option<Path>,
    /// Summed over all samples.
    pub by_source: std::collections::BTreeMap<Source, glam::DVec3>,
    /// For the ray caster's first ray, of the spheres nearest to it.
    pub spheres: Vec<Roots>,
}

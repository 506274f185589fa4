//! Everything that the kernel reads.

use glam::{Mat3, UVec2, Vec3, Vec4};
use tsuya_compile::light::Sun;
use tsuya_compile::primitive::id;
use tsuya_compile::{Tables, View};
use tsuya_scene::{Color, Method, Settings, ToneMapping};

use crate::bsdf::AlbedoTables;
use crate::guiding;
use crate::light::{self, Source};
use crate::medium::Beacon;
use crate::photon::PhotonMap;
use crate::sampler::Salts;

/// In pixels. Nothing passes from one tile of the film to another.
pub const TILE_SIDE: u32 = 16;

/// The most light that a sample shares with the pixels around it.
pub const MAX_POOLED: f32 = 16.0;

/// What lasts as long as the scene.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub tables: &'a Tables,
    pub albedos: &'a AlbedoTables,
}

impl World<'_> {
    /// The id of the floor, which camera rays don't meet.
    pub fn floor(&self) -> u32 {
        self.tables.lights.floor.as_ref().map_or(id::NONE, |floor| floor.id)
    }
}

/// What paths are traced for. Only the CPU traces any but a picture's.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Picture,
    /// From the camera, to learn where light comes from.
    Pilot,
    /// From the lights, through mirrors and glass; and through rough ones if they may be `blurred`.
    Photons {
        blurred: bool,
    },
}

impl Purpose {
    #[inline(always)]
    pub fn is_photons(self) -> bool {
        matches!(self, Self::Photons { .. })
    }
}

/// What all samples of one picture share.
#[derive(Clone)]
pub struct Job<'a> {
    pub world: World<'a>,
    pub settings: &'a Settings,
    pub view: View,
    pub salts: Salts,
    /// With the suns, the scene's own. Under the ray caster they include what stands in for a studio.
    pub ambient: Color,
    /// For each: the direction toward it and its versine, and then its intensity and whether it casts shadows.
    pub suns: Vec<[Vec4; 2]>,
    /// What the path tracer samples at every bounce, and how often.
    pub sources: Vec<(Source, usize)>,
    /// A point outside all the bodies that camera rays may start in, if there are any.
    pub outside: Option<Vec3>,
    /// From the environment's axes to the world's, where they differ.
    pub tilt: Option<Mat3>,
    pub purpose: Purpose,
    pub guiding: Option<&'a guiding::Field>,
    pub beacons: &'a [Beacon],
    pub photons: Option<&'a PhotonMap>,
}

impl<'a> Job<'a> {
    pub fn new(world: World<'a>, settings: &'a Settings, view: View) -> Self {
        let lights = &world.tables.lights;
        let (view, (ambient, suns)) = match settings.method {
            Method::Phong => (view.pinhole(), lights.for_ray_caster(&view, settings.occlusion.is_some())),
            _ => (view, (lights.ambient, lights.suns.clone())),
        };
        let view = View { eye: world.tables.materials.bodies.off_faces(view.eye), ..view };
        let row = |sun: &Sun| [sun.toward.extend(sun.versine), sun.intensity.extend(sun.casts_shadows.into())];
        let salts = Salts::new(settings.seed, settings.max_depth);
        Self {
            world,
            settings,
            view,
            salts,
            ambient,
            suns: suns.iter().map(row).collect(),
            tilt: lights.tilt(&view),
            purpose: Purpose::Picture,
            guiding: None,
            beacons: &[],
            photons: None,
            sources: light::sources(lights),
            outside: world
                .tables
                .materials
                .bodies
                .outside(view.origins(UVec2::new(settings.width, settings.height).as_vec2())),
        }
    }

    /// Whether what the camera sees of unlit materials joins the backdrop, which tone mapping leaves alone.
    pub fn spares_unlit(&self) -> bool {
        self.settings.tone_mapping != ToneMapping::None && self.world.tables.can_spare_unlit()
    }

    /// Whether anything tells the background apart from what is in front of it.
    pub fn keeps_backdrop(&self) -> bool {
        let (lights, settings) = (&self.world.tables.lights, self.settings);
        lights.transparent
            || lights.floor.is_some()
            || settings.tone_mapping != ToneMapping::None
            || settings.denoises()
    }
}

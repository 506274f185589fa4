//! All that a look gives to one subject.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Mat3};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{
    Annotations, Background, Bsdf, Camera, Clip, Color, Denoiser, DepthCue, Environment, Filter, Floor, Image,
    Material, Method, Scene, Settings, Sky, ToneMapping,
};

use crate::framing::{Framing, fitted, placement};
use crate::{Lighting, Look, ModelCamera, Quality, Subject, lights, placed_lights, uncolor};

/// In sRGB: a pale, cool grey.
pub const BACKDROP: u32 = 0xf1f2f4;

/// Every value here can be written in a scene file, and reads back with the same bits.
#[derive(Clone, Debug)]
pub struct Stage {
    /// From the subject's coordinates to the scene's.
    pub upright: Mat3,
    pub camera: Camera,
    pub settings: Settings,
    pub background: Background,
    pub clip: Option<Clip>,
    /// Whether the look's environment map takes the place of the background's sky.
    pub uses_environment: bool,
    /// Multiplies the subject's own lights.
    pub light_strength: f32,
    /// Takes the place of all the subject's own.
    pub material: Option<Arc<Material>>,
    /// Whether the colours of vertices and atoms go, which would take the place of the material's.
    pub uncolored: bool,
    pub warnings: Vec<String>,
}

impl Stage {
    /// The subject's scene must be valid. A failure is a clause about it.
    pub fn new(subject: &Subject, look: &Look) -> Result<Self, String> {
        look.validate().map_err(|invalid| invalid.to_string())?;
        let Annotations { is_orthographic, is_close_up, is_head_on, .. } = subject.scene.annotations;
        let is_captured = subject.scene.has_only_splats();
        let orthographic = look.orthographic || (is_orthographic && look.fov.or(look.distance).is_none());
        let look =
            &Look { orthographic, no_floor: look.no_floor || is_close_up || is_head_on || is_captured, ..look.clone() };
        let framing = Framing::new(subject, look)?;
        let anchor = turned(framing.upright, subject.scene.anchor);
        framing.camera.validate().map_err(|_| "it is too small for how far it lies from the origin")?;
        let wanted = match look.lighting {
            Lighting::Both => 0.4,
            Lighting::Studio => 0.0,
            Lighting::File => 1.0,
        };
        let own_lights = placed_lights(&subject.scene.lights, Affine3A::from_mat3(framing.upright), 1.0);
        let light_strength = lights::strength(own_lights, framing.min.midpoint(framing.max), framing.size(), wanted);
        let finish = look.finish();
        Ok(Self {
            upright: framing.upright,
            camera: as_written(&framing.camera, anchor),
            settings: settings(look, &framing, is_captured),
            background: background(look, &framing, anchor),
            clip: look.clip.map(|cut| stood(cut.within(subject.scene, framing.upright), framing.upright, anchor)),
            uses_environment: look.environment.is_some()
                && look.method == Method::Path
                && look.lighting != Lighting::File,
            light_strength: roughly(light_strength),
            material: finish.map(|finish| Arc::new(finish.material(look.color, framing.size()))),
            uncolored: look.uncolors(),
            warnings: [framing.warnings.clone(), warnings(subject.scene, look)].concat(),
        })
    }

    /// Makes the subject's `scene` the one to render. `environment` is the image that the look names.
    pub fn apply(&self, scene: &mut Scene, environment: Option<Arc<Image>>) {
        self.place(scene);
        if self.uncolored {
            uncolor(scene.objects.iter_mut().map(|object| &mut object.shape));
        }
        (scene.background, scene.clip) = (self.background.clone(), self.clip.or(scene.clip));
        if let Some(image) = environment.filter(|_| self.uses_environment) {
            scene.background.sky = Sky::Image(Environment::new(image));
        }
    }

    /// The part of that which changes no shape: it stands objects and lights upright, and replaces materials.
    pub fn place(&self, scene: &mut Scene) {
        let placement = placement(self.upright);
        scene.anchor = turned(self.upright, scene.anchor);
        scene.clip = scene.clip.map(|clip| stood(clip, self.upright, scene.anchor));
        for object in &mut scene.objects {
            object.transform = placement * object.transform;
            object.material = self.material.as_ref().unwrap_or(&object.material).clone();
        }
        scene.annotations = scene.annotations.placed(placement);
        scene.lights = placed_lights(&scene.lights, placement, self.light_strength).collect();
    }

    /// The view from the subject's own camera, once that has moved.
    pub fn follow(&self, camera: &ModelCamera, look: &Look) -> Camera {
        as_written(&fitted(camera, self.upright, look), self.camera.anchor)
    }
}

/// For a value that is a matter of taste: three digits, which read well in a scene file.
pub(crate) fn roughly(value: f32) -> f32 {
    format!("{value:.2e}").parse().unwrap_or(value) + 0.0
}

fn turned(upright: Mat3, anchor: DVec3) -> DVec3 {
    upright.as_dmat3() * anchor + 0.0
}

/// With the point that a scene file would give back.
fn stood(Clip { point, normal }: Clip, upright: Mat3, anchor: DVec3) -> Clip {
    Clip { point: (anchor + (upright * point).as_dvec3() - anchor).as_vec3() + 0.0, normal: upright * normal + 0.0 }
}

/// A scene file has no -0, and no field of view beside a height. Its points are doubles, measured from the origin.
fn as_written(camera: &Camera, anchor: DVec3) -> Camera {
    let [from, at] = [camera.from, camera.at].map(|point| (anchor + point.as_dvec3() - anchor).as_vec3());
    let plain = Camera::look_at(from, at);
    let fov = if camera.height.is_some() { plain.fov } else { camera.fov };
    Camera { anchor, from, at, up: camera.up + 0.0, fov, ..camera.clone() }
}

/// A subject that `is_captured` as splats has its own light, and no noise.
fn settings(look: &Look, framing: &Framing, is_captured: bool) -> Settings {
    let by_quality = |draft: u16, good: u16, best: u16| match look.quality {
        Quality::Draft => draft,
        Quality::Good => good,
        Quality::Final => best,
    };
    let [width, height] = look.image_size();
    let base = Settings {
        width,
        height,
        dpi: look.dpi,
        method: look.method,
        wireframe: look.wireframe,
        ..Settings::default()
    };
    if is_captured {
        return Settings { filter: Filter::Box, samples: Some(by_quality(1, 1, 4).into()), ..base };
    } else if look.method == Method::Phong {
        return Settings {
            filter: Filter::Box,
            shadows: !look.no_shadows,
            samples: Some(by_quality(4, 8, 32).into()),
            outlines: look.outlines,
            occlusion: look.occlusion.then(|| roughly(0.25 * framing.size())),
            denoiser: if look.occlusion { Denoiser::Builtin } else { Denoiser::None },
            ..base
        };
    }
    Settings {
        tone_mapping: ToneMapping::Neutral,
        denoiser: Denoiser::Builtin,
        samples: Some(by_quality(4, 16, 256).into()),
        easy_samples: (look.quality == Quality::Draft).then_some(2),
        // Learning where to guide paths would take as long as all of a draft's samples.
        guiding: look.quality != Quality::Draft,
        // Light that enters the edge of a glass wall is reflected many times before it is out.
        max_depth: by_quality(40, 48, 128).into(),
        ..base
    }
}

fn background(look: &Look, framing: &Framing, anchor: DVec3) -> Background {
    let sky = match look.lighting {
        Lighting::File => Sky::Color(Color::ZERO),
        _ => Sky::Studio {
            style: look.studio.unwrap_or_default(),
            intensity: Color::ONE,
            rotation: roughly(framing.azimuth()),
        },
    };
    let backdrop = (!look.transparent).then(|| look.backdrop.unwrap_or(from_hexadecimal(BACKDROP)) + 0.0);
    // The floor is a hair below the subject, so that it hides no face that lies flat on it.
    let height = framing.min.y - 2e-4 * framing.size() - 4.0 * f32::EPSILON * framing.min.y.abs();
    let Camera { from, at, .. } = framing.camera;
    let looks_down = from.y > height && at.y - from.y < 0.3 * from.distance(at);
    let floor = (!look.no_floor && looks_down && (look.method == Method::Path || look.occlusion)).then(|| Floor {
        height: (anchor.y + f64::from(height) - anchor.y) as f32,
        reach: roughly(0.5 * framing.size()),
        // A shadow that the frame cuts off would show as a box on the page.
        fade: 0.1,
    });
    // A file's own camera may stand within the model, where all that is behind its middle would be lost.
    let is_outside = from.cmplt(framing.min).any() || from.cmpgt(framing.max).any();
    let depth_cue = (look.method == Method::Phong && !look.no_depth_cue && is_outside).then(|| DepthCue {
        center: (anchor + framing.min.midpoint(framing.max).as_dvec3() - anchor).as_vec3() + 0.0,
        length: roughly(0.55 * framing.size()),
    });
    Background { sky, transparent: look.transparent, backdrop, floor, depth_cue }
}

fn warnings(scene: &Scene, look: &Look) -> Vec<String> {
    let is_dark = || scene.lights.is_empty() && scene.objects.iter().all(|object| object.material.emission.is_zero());
    let warnings = [
        (
            look.method == Method::Phong && look.environment.is_some(),
            "the ray caster takes no light from an environment map, so the studio lights it",
        ),
        (
            look.method == Method::Path && (look.occlusion || look.outlines),
            "occlusion and outlines need `--method phong`",
        ),
        (
            look.studio.is_some()
                && (look.lighting == Lighting::File || (look.environment.is_some() && look.method == Method::Path)),
            "the studio that it asks for is not used, as other light takes its place",
        ),
        (
            look.method == Method::Phong
                && scene.objects.iter().any(|object| matches!(object.material.bsdf, Bsdf::Boundary(_))),
            "the ray caster shows a volume only as its box: leave out `--method phong`, or use --iso",
        ),
        (
            scene.has_only_splats() && (look.finish().is_some() || look.environment.is_some() || look.studio.is_some()),
            "splats keep the colours and the light that they were captured with",
        ),
        (
            look.lighting == Lighting::File && is_dark() && !scene.has_only_splats(),
            "it has no lights of its own, so it is black",
        ),
    ];
    warnings.into_iter().filter(|&(applies, _)| applies).map(|(_, warning)| warning.to_owned()).collect()
}

//! Why a picture is blank or wrong. A reason counts only if a probe bears it out.

use glam::Vec3;
use tsuya_compile::body::BodyRow;
use tsuya_scene::{Glow, Light, Material, Sky, closure};

use super::probe::{self, Glimpse, Surroundings};
use super::problem::{Problem, ProblemKind};
use crate::text::object_label;
use crate::{Camera, Error, Image, Method, Renderer, Scene, Settings};

/// In linear light: below a byte of 10 or so.
const DARK: f32 = 0.003;
/// Two stops above white.
const GLARING: f32 = 4.0;
const DEEP: u32 = 64;
const DEEP_IN_MEDIA: u32 = 256;
/// Of the lights, this many are asked about.
const MAX_LIGHTS: usize = 16;

fn found(kind: ProblemKind, message: impl Into<String>) -> Result<Option<Problem>, Error> {
    Ok(Some(Problem { kind, message: message.into() }))
}

impl Image {
    /// Whether it is all clear, all dark, all white or all one colour. A [`Check`](crate::Check) may tell why.
    pub fn is_blank(&self) -> bool {
        let channels = ["R", "G", "B"].map(|name| self.channel(name).unwrap_or_default());
        let all = |holds: fn(f32, f32) -> bool| {
            channels.iter().all(|values| values.iter().all(|&value| holds(value, values[0])))
        };
        let is_empty = self.channel("A").is_some_and(|alphas| alphas.iter().all(|&alpha| alpha == 0.0));
        is_empty
            || all(|value, _| value < DARK)
            || all(|value, _| value >= 1.0)
            || all(|value, first| (value - first).abs() <= 1e-4 * first)
    }
}

struct Case<'a> {
    scene: &'a Scene,
    inner: &'a tsuya_scene::Scene,
    settings: Settings,
    camera: &'a Camera,
    renderer: Renderer,
}

/// `renderer` is the scene's, on the CPU, and `camera` has the scene's anchor.
pub fn diagnose(
    scene: &Scene,
    settings: &Settings,
    camera: &Camera,
    mut renderer: Renderer,
) -> Result<Vec<Problem>, Error> {
    let settings = probe::small(settings);
    renderer.set_settings(&settings)?;
    let glimpse = Glimpse::of(&renderer, camera)?;
    let mut case = Case { scene, inner: &scene.inner, settings, camera, renderer };
    let picture = match glimpse.shows_objects() {
        true if scene.inner.has_only_splats() => None,
        true => case.lighting(&glimpse)?,
        false => case.emptiness(&glimpse)?,
    };
    let picture = if picture.is_some() { picture } else { case.media_depth(&glimpse)? };
    let leaks = closure::warnings(&scene.inner).into_iter().map(|message| Problem { kind: ProblemKind::Leak, message });
    let lost = scene.warnings().iter().filter(|warning| warning.contains(tsuya_formats::model::LOST_TEXTURE)).count();
    let message = format!("{lost} of its textures can't be read, so their surfaces are plain: see the warnings");
    Ok(picture
        .into_iter()
        .chain(leaks)
        .chain((lost > 0).then_some(Problem { kind: ProblemKind::MissingTexture, message }))
        .collect())
}

impl Case<'_> {
    fn eye(&self) -> Vec3 {
        self.camera.0.from
    }

    fn label(&self, id: u32) -> String {
        let name = self.scene.names().find(|&(other, _)| other == id).map_or("", |(_, name)| name);
        object_label(id, name)
    }

    fn emptiness(&self, glimpse: &Glimpse) -> Result<Option<Problem>, Error> {
        let solid = |settings: &Settings| {
            Glimpse::with_materials(self.scene, settings, self.camera, |material| *material = Material::default())
        };
        let without =
            |change: fn(&mut Material)| Glimpse::with_materials(self.scene, &self.settings, self.camera, change);
        if self.inner.objects.is_empty() {
            return if matches!(self.inner.background.sky, Sky::Image(_) | Sky::Daylight(_)) {
                Ok(None)
            } else {
                found(ProblemKind::Empty, "the scene has no objects")
            };
        } else if glimpse.albedo.iter().any(|&albedo| albedo > 0.0) {
            return Ok(None);
        } else if without(|material| material.hides_back = false)?.shows_objects() {
            return found(
                ProblemKind::Backs,
                "the camera sees only the backs of one-sided surfaces: look from the other side, as with --view back",
            );
        } else if solid(&self.settings)?.shows_objects() {
            // The passes see nothing of a surface with less than half its alpha, but the picture may.
            let bare = without(|material| *material = Material { alpha: Some(0.0.into()), ..Material::default() })?;
            let mut pairs = glimpse.light.iter().zip(&bare.light).chain(glimpse.alpha.iter().zip(&bare.alpha));
            return if pairs.any(|(with, without)| (with - without).abs() > 0.02) {
                Ok(None)
            } else {
                let has_medium = self
                    .inner
                    .objects
                    .iter()
                    .any(|object| object.material.body().is_some_and(|body| body.medium.is_some()));
                let mend = if has_medium {
                    "make its medium denser, light it, or move its grid into it"
                } else if self
                    .inner
                    .objects
                    .iter()
                    .all(|own| matches!(own.material.bsdf, tsuya_scene::Bsdf::Boundary(_)))
                {
                    "give its `boundary` a `medium`"
                } else {
                    "raise its `alpha`"
                };
                found(ProblemKind::Transparent, format!("everything in view is transparent: {mend}"))
            };
        } else if let Some(id) = Surroundings::new(self.scene, &self.settings)?.enclosure(self.eye())? {
            return found(
                ProblemKind::Inside,
                format!("the camera is inside {}: move `from` out of it", self.label(id)),
            );
        }
        let Some([min, max]) = self.inner.bounds() else {
            return found(ProblemKind::NothingInView, "the camera looks at nothing: it faces away from every plane");
        };
        let (camera, middle) = (&self.camera.0, min.midpoint(max));
        let (forward, offset) = (camera.axes()[2].as_vec3(), middle - self.eye());
        let place = match offset.normalize_or_zero().dot(forward) {
            _ if camera.far.is_some_and(|far| offset.dot(forward) > far) => "beyond `far`",
            ..0.0 => "behind it",
            cosine if cosine > (camera.fov / 2.0).to_radians().cos() && min.distance(max) < 0.1 * offset.length() => {
                "too small or far to see"
            }
            _ => "outside its view",
        };
        let [min, max] = [min, max].map(|corner| crate::text::place(self.inner.anchor, corner));
        found(
            ProblemKind::NothingInView,
            format!("the camera looks at nothing: the objects are {place}, from {min} to {max}"),
        )
    }

    fn lighting(&mut self, glimpse: &Glimpse) -> Result<Option<Problem>, Error> {
        let pixels: Vec<usize> = (0..glimpse.ids.len()).filter(|&at| glimpse.ids[at] > 0).collect();
        // A pixel at an object's rim holds some background, and a lamp may be all that is lit.
        let lamps: std::collections::HashSet<u32> =
            self.inner.objects.iter().filter(|object| probe::emits(&object.material)).map(|object| object.id).collect();
        let (width, is_lamp) = (self.settings.size()[0] as usize, |at: usize| lamps.contains(&glimpse.ids[at]));
        let beside = |at: usize| {
            [at.wrapping_sub(width), at, at + width]
                .into_iter()
                .flat_map(|row| [row.wrapping_sub(1), row, row.wrapping_add(1)])
        };
        let is_inner = |&at: &usize| {
            beside(at).all(|other| other >= glimpse.ids.len() || (glimpse.ids[other] > 0 && !is_lamp(other)))
        };
        let inner: Vec<usize> = pixels.iter().copied().filter(is_inner).collect();
        let lit = if inner.is_empty() { &pixels } else { &inner };
        let is_dark = glimpse.quantile(lit, 0.995) < DARK;
        if let Some(problem) = self.depth(glimpse, lit, is_dark)? {
            return Ok(Some(problem));
        }
        let (middle, exposure) = (
            if is_dark { glimpse.quantile(lit, 0.9) } else { glimpse.quantile(lit, 0.5) },
            self.settings.inner.exposure,
        );
        let mend = format!("try --exposure {}", (exposure + (0.4 / middle).log2()).round() + 0.0);
        if !is_dark {
            let is_glaring = glimpse.quantile(lit, 0.25) > GLARING && !inner.is_empty();
            return if is_glaring {
                found(ProblemKind::Exposure, format!("the picture is far too bright: {mend}"))
            } else {
                Ok(None)
            };
        }
        self.darkness(glimpse, lit, (middle > 0.0).then_some(mend))
    }

    fn depth(&mut self, glimpse: &Glimpse, lit: &[usize], is_dark: bool) -> Result<Option<Problem>, Error> {
        let depth = self.settings.inner.max_depth;
        let glass: std::collections::HashSet<u32> = self
            .inner
            .objects
            .iter()
            .filter(|object| object.material.solid_body().is_some())
            .map(|object| object.id)
            .collect();
        let clear: Vec<usize> = lit.iter().copied().filter(|&at| glass.contains(&glimpse.ids[at])).collect();
        if self.settings.method() != Method::Path || depth >= DEEP || (clear.is_empty() && !is_dark) {
            return Ok(None);
        }
        self.renderer.set_settings(&self.settings.clone().with_max_depth(DEEP))?;
        let deep = Glimpse::of(&self.renderer, self.camera)?;
        let gains = |pixels: &[usize]| deep.mean(pixels) > (3.0 * glimpse.mean(pixels)).max(DARK);
        match () {
            () if gains(&clear) => found(
                ProblemKind::Depth,
                format!(
                    "a depth limit of {depth} is too small for the glass, which comes out dark: try --max-depth 32"
                ),
            ),
            () if is_dark && gains(lit) => found(
                ProblemKind::Depth,
                format!("a depth limit of {depth} ends the paths before they find light: try --max-depth 16"),
            ),
            () => Ok(None),
        }
    }

    fn media_depth(&mut self, glimpse: &Glimpse) -> Result<Option<Problem>, Error> {
        let (depth, bodies) = (self.settings.inner.max_depth, &self.renderer.backends.tables.materials.bodies);
        let scatters =
            bodies.rows.iter().any(|row| row.switches & (BodyRow::SCATTERS | BodyRow::SUBSURFACE) == BodyRow::SCATTERS);
        if self.settings.method() != Method::Path || depth >= DEEP_IN_MEDIA || !scatters {
            return Ok(None);
        }
        self.renderer.set_settings(&self.settings.clone().with_max_depth(DEEP_IN_MEDIA))?;
        // The paths are the same but for their ends, so only the pixels that lose light differ.
        let deep = Glimpse::of(&self.renderer, self.camera)?;
        let cut: Vec<usize> = (0..deep.light.len()).filter(|&at| deep.light[at] > glimpse.light[at]).collect();
        if cut.len() * 50 < deep.light.len() || deep.mean(&cut) < 1.25 * glimpse.mean(&cut) {
            return Ok(None);
        }
        let mend = format!("try --max-depth {DEEP_IN_MEDIA}");
        found(
            ProblemKind::Depth,
            format!("a depth limit of {depth} is too small for the medium, which comes out dark: {mend}"),
        )
    }

    /// `mend` is the exposure that would do, if any light arrives at all.
    fn darkness(&self, glimpse: &Glimpse, lit: &[usize], mend: Option<String>) -> Result<Option<Problem>, Error> {
        let shines = |light: &&Light| {
            let (Light::Ambient { intensity } | Light::Directional { intensity, .. } | Light::Point { intensity, .. }) =
                light;
            *intensity != Vec3::ZERO
        };
        let (has_lights, is_studio) = (
            self.inner.lights.iter().any(|light| shines(&light)),
            matches!(self.inner.background.sky, Sky::Studio { .. } | Sky::Daylight(_)),
        );
        let mut lamps = self.inner.objects.iter().filter(|object| probe::emits(&object.material)).peekable();
        let has_lamps = lamps.peek().is_some();
        if self.inner.objects.iter().any(|object| object.material.glow == Glow::Unlit)
            && glimpse.light.iter().any(|&light| light > DARK)
        {
            return Ok(None);
        } else if !has_lights && !has_lamps && !probe::sky_shines(self.inner) {
            return found(
                ProblemKind::NoLight,
                "there is no light: add one to `[[lights]]`, an `emissive` object, or a `[background]`",
            );
        } else if !has_lights && !is_studio && self.settings.method() == Method::Phong {
            return found(
                ProblemKind::NoLight,
                "there is no light for the ray caster, which takes none from lamps or the background: add one to `[[lights]]`",
            );
        } else if has_lamps
            && Glimpse::with_materials(self.scene, &self.settings, self.camera, probe::shine_both_ways)?.mean(lit)
                > 10.0 * glimpse.mean(lit)
        {
            return found(
                ProblemKind::FacingAway,
                "the lamps face away: they shine from the front, the side of u × v; turn them, or set `two_sided = true`",
            );
        } else if let Some(mend) = mend.filter(|_| lit.iter().any(|&at| glimpse.albedo[at] > 0.01)) {
            return found(ProblemKind::Exposure, format!("the picture is far too dark: {mend}"));
        } else if lit.iter().all(|&at| glimpse.albedo[at] <= 0.01) {
            return found(ProblemKind::Black, "every surface in view is black: give its material a `color`");
        }
        let around = Surroundings::new(self.scene, &self.settings)?;
        if let Some(id) = around.enclosure(self.eye())? {
            return found(
                ProblemKind::Inside,
                format!("the camera is inside {}, where no light gets: move `from` out of it", self.label(id)),
            );
        }
        let points = (1..).zip(&self.inner.lights).filter_map(|(number, light): (u32, _)| match light {
            Light::Point { position, .. } => Some((format!("light {number}"), *position)),
            _ => None,
        });
        let middle = |object: &tsuya_scene::Object| {
            tsuya_scene::Scene { objects: vec![object.clone()], ..Default::default() }
                .bounds()
                .map(|[min, max]| min.midpoint(max))
        };
        for (name, position) in
            points.chain(lamps.filter_map(|lamp| Some((self.label(lamp.id), middle(lamp)?)))).take(MAX_LIGHTS)
        {
            if let Some(id) = around.enclosure(position)? {
                return found(
                    ProblemKind::Sealed,
                    format!("{name} is sealed in {}: move it out, or make that thin glass", self.label(id)),
                );
            }
        }
        found(
            ProblemKind::Unlit,
            "no light reaches what is in view: the camera may be under a floor, or the lights are behind it, blocked, or aimed elsewhere; `direction` is the way that light travels",
        )
    }
}

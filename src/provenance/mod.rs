//! What a film notes of its scene and settings, so that it is never mixed with another's samples.

mod digest;
mod staging;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use digest::Digests;
use serde_json::{Value, json};
pub use staging::Staging;
use tsuya_compile::View;
use tsuya_compile::light::STUDIO_EDITION;
use tsuya_film::Development;
use tsuya_film::checkpoint::{Header, Source, Subject};
use tsuya_scene::Sky;
use tsuya_scene::parallel;
use xxhash_rust::xxh3::Xxh3;

use crate::backend::Backends;
use crate::{Camera, Scene, Settings};

/// Where a scene came from. A scene that is built or changed in code has no files.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub files: Vec<PathBuf>,
    pub look: Option<Staging>,
}

/// What a renderer remembers of its scene, which may be dropped.
pub struct Provenance {
    origin: Origin,
    scene: u128,
    has_studio: bool,
    digests: Digests,
    identity: OnceLock<Identity>,
}

/// The same with the digests of the files, which only a film that may be saved has to wait for.
pub struct Identity {
    subject: Subject,
    look: Option<Staging>,
}

pub fn source(path: &Path) -> Source {
    let (mut sum, mut buffer) = (Xxh3::new(), vec![0; 1 << 16]);
    // A file that has gone since it was loaded counts as changed.
    if let Ok(mut file) = File::open(path) {
        while let Ok(length @ 1..) = file.read(&mut buffer) {
            sum.update(&buffer[..length]);
        }
    }
    Source {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        digest: format!("{:016x}", sum.digest()),
    }
}

/// Of a valid scene's values.
pub fn digest(scene: &tsuya_scene::Scene) -> u128 {
    digest::of_scene(scene, None).0
}

impl Provenance {
    /// `scene` must be valid. The meshes and images that it shares with an `earlier` one are not read again.
    pub fn new(scene: &Scene, earlier: Option<&Self>) -> Self {
        let (digest, digests) = digest::of_scene(&scene.inner, earlier.map(|earlier| &earlier.digests));
        let has_studio = matches!(scene.inner.background.sky, Sky::Studio { .. });
        Self { origin: scene.origin.clone(), scene: digest, has_studio, digests, identity: OnceLock::new() }
    }

    /// Whether it is that of `scene`, by its values.
    pub fn is_of(&self, scene: &Scene) -> bool {
        digest::of_scene(&scene.inner, Some(&self.digests)).0 == self.scene
    }

    pub fn identity(&self, pool: &parallel::Pool) -> &Identity {
        self.identity.get_or_init(|| {
            let Origin { files, look } = &self.origin;
            let mut files: Vec<Source> = pool.install(|| parallel::map(files.iter(), |path| source(path)));
            let given = look.as_ref().and_then(|look| look.given);
            files.extend(
                given.map(|sum| Source { name: "what the look was given".into(), digest: format!("{sum:032x}") }),
            );
            let subject = Subject {
                scene: Some(format!("{:032x}", self.scene)),
                files,
                look: look.as_ref().map(|look| look.options.clone()),
                studio: self.has_studio.then_some(STUDIO_EDITION),
                ..Subject::default()
            };
            Identity { subject, look: look.clone() }
        })
    }
}

/// The settings that change the value of a sample. One that is off is left out, so that later versions can add more.
fn named(settings: &tsuya_scene::Settings) -> BTreeMap<String, Value> {
    let named = [
        ("method", json!(settings.method.to_string())),
        ("seed", json!(settings.seed)),
        ("filter", json!(settings.filter.to_string())),
        ("max_depth", json!(settings.max_depth)),
        ("clamp", json!(settings.clamp.map(|limit| limit.to_string()))),
        ("terminator_fix", json!(settings.terminator_fix)),
        ("guiding", json!((!settings.guiding).then_some(false))),
        ("caustics", json!((!settings.caustics).then_some(false))),
        ("shadows", json!(settings.shadows)),
        ("occlusion", json!(settings.occlusion.map(|distance| distance.to_string()))),
        ("outlines", json!(settings.outlines.then_some(true))),
        ("outline_width", json!(settings.outline_width.map(|width| width.to_string()))),
        ("wireframe", json!(settings.wireframe.then_some(true))),
        ("alpha_threshold", json!((settings.alpha_threshold != 0.5).then(|| settings.alpha_threshold.to_string()))),
        ("exposure", json!(settings.noise.map(|_| settings.exposure.to_string()))),
    ];
    named.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Identity {
    /// For a film that is never saved.
    pub fn none() -> Self {
        Self { subject: Subject::default(), look: None }
    }

    pub fn header(
        &self,
        settings: &Settings,
        camera: &Camera,
        backends: &Backends,
        development: Development,
    ) -> Header {
        let inner = &settings.inner;
        let overrides = self.look.as_ref().map(|look| look.overrides(&camera.0, inner)).unwrap_or_default();
        Header {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            device: backends.device().to_string(),
            simd: backends.current(settings).name(),
            subject: Subject { overrides, ..self.subject.clone() },
            settings: named(inner),
            camera: View::new(&camera.0, inner.width, inner.height).to_vec(),
            anchor: (camera.0.anchor != glam::DVec3::ZERO).then(|| camera.0.anchor.into()),
            samples: settings.samples(),
            noise: inner.noise,
            finished: false,
            development,
        }
    }
}

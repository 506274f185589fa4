//! What a film notes of its scene and settings, so that it is never mixed with another's samples.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;
use tsuya_compile::{Tables, View};
use tsuya_film::Development;
use tsuya_film::checkpoint::{Header, Source};
use xxhash_rust::xxh3::Xxh3;

use crate::backend::Backends;
use crate::{Camera, Settings};

/// Where a scene came from. A scene that is built or changed in code has no files.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub files: Vec<PathBuf>,
    pub look: String,
}

/// The digests of a scene and of its files.
pub struct Identity {
    content: String,
    files: Vec<Source>,
    look: String,
}

fn source(path: &Path) -> Source {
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

impl Identity {
    pub fn new(tables: &Tables, origin: &Origin) -> Self {
        let mut sum = Xxh3::new();
        let ((), files) = rayon::join(
            || tables.describe(&mut |bytes| sum.update(bytes)),
            || origin.files.par_iter().map(|path| source(path)).collect(),
        );
        Self { content: format!("{:016x}", sum.digest()), files, look: origin.look.clone() }
    }

    /// For a film that is never saved.
    pub fn none() -> Self {
        Self { content: String::new(), files: Vec::new(), look: String::new() }
    }

    pub fn header(
        &self,
        settings: &Settings,
        camera: &Camera,
        backends: &Backends,
        development: Development,
    ) -> Header {
        let inner = &settings.inner;
        // A setting that is off is left out, so that later versions can add more.
        let named = [
            ("method", json!(inner.method.to_string())),
            ("seed", json!(inner.seed)),
            ("filter", json!(inner.filter.to_string())),
            ("max_depth", json!(inner.max_depth)),
            ("clamp", json!(inner.clamp.map(|limit| limit.to_string()))),
            ("terminator_fix", json!(inner.terminator_fix)),
            ("shadows", json!(inner.shadows)),
            ("occlusion", json!(inner.occlusion.map(|distance| distance.to_string()))),
            ("outlines", json!(inner.outlines.then_some(true))),
            ("exposure", json!(inner.noise.map(|_| inner.exposure.to_string()))),
        ];
        Header {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            device: backends.device().to_string(),
            simd: backends.current(settings).name(),
            content: self.content.clone(),
            files: self.files.clone(),
            look: self.look.clone(),
            settings: named
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            camera: View::new(&camera.0, inner.width, inner.height).to_array().into(),
            samples: settings.samples(),
            noise: inner.noise,
            finished: false,
            development,
        }
    }
}

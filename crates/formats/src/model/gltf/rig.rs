//! An animated file in memory, which can be posed again.

use std::path::PathBuf;
use std::sync::Arc;

use tsuya_scene::Scene;

use super::super::{Fit, Model, Options, Reading};
use super::nodes::Parts;
use super::{Document, Gltf, shutter};
use crate::Error;

#[derive(Clone)]
pub struct Rig {
    document: Arc<Document>,
    parts: Parts,
    path: PathBuf,
    options: Options,
    /// Of its files, in bytes, which limits what each pose may expand to.
    size: u64,
    pub(in crate::model) fit: Fit,
    /// The last pose, before any look.
    pub scene: Scene,
}

impl Rig {
    /// `model` is what `parts` were made into.
    pub(super) fn new(reading: &Reading, document: Document, parts: Parts, model: &Model) -> Self {
        // Curves and morph targets may lie in files that this pose had no need of. A failure keeps until one has.
        let gltf = Gltf::new(reading, &document);
        for view in &document.root.buffer_views {
            _ = gltf.buffer(view.meshopt().map_or(view.buffer, |packed| packed.buffer));
        }
        let (path, options, scene) = (reading.path.to_owned(), reading.options.clone(), model.scene.clone());
        Self { document: Arc::new(document), parts, path, options, size: reading.size(), fit: Fit::default(), scene }
    }

    /// Reads no file. Materials, and the shapes that keep their form, are shared with the last pose.
    pub fn pose(&mut self, seconds: f32) -> Result<Model, Error> {
        let mut model = self.still(seconds)?;
        self.blur(&mut model, seconds)?;
        self.fit.apply(&mut model);
        self.scene = model.scene.clone();
        Ok(model)
    }

    fn still(&mut self, seconds: f32) -> Result<Model, Error> {
        let options = Options { time: Some(seconds), ..self.options.clone() };
        let reading = Reading::new(&self.path, &options, self.size);
        let model = Gltf::new(&reading, &self.document).model(&mut self.parts).map_err(|fault| reading.error(fault))?;
        Ok(Model { warnings: reading.finish()?.0, ..model })
    }

    /// If a shutter is asked for, opens it on the last pose, which is `model` at this time.
    pub(super) fn blur(&mut self, model: &mut Model, seconds: f32) -> Result<(), Error> {
        let Some(open) = self.options.shutter.filter(|&open| open > 0.0) else { return Ok(()) };
        let pose = |step: usize| self.still(seconds + open * step as f32 / shutter::STEPS as f32);
        shutter::blur(model, &(1..=shutter::STEPS).map(pose).collect::<Result<Vec<_>, _>>()?);
        self.scene = model.scene.clone();
        Ok(())
    }
}

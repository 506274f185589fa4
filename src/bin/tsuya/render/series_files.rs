//! The files that are about all the views of an input.

use serde_json::json;
use tsuya::{Scene, Views};
use tsuya_film::animation;

use super::Job;
use crate::console::Failure;
use crate::naming::{self, Output};

impl Job<'_> {
    pub(super) fn write_tables(&self, scene: &Scene, size: [u32; 2]) -> Result<(), Failure> {
        let series = &self.plan.arguments.series;
        if let Some(pattern) = &series.write_ids {
            let names: serde_json::Map<_, _> = scene.names().map(|(id, name)| (id.to_string(), name.into())).collect();
            self.names(0).output(pattern, None).write(format!("{:#}\n", json!(names)).as_bytes())?;
        }
        let Some(output) = series.write_cameras.as_ref().map(|pattern| self.names(0).output(pattern, None)) else {
            return Ok(());
        };
        let file_path = |view: usize| {
            let outputs = self.names(view).outputs(&self.plan.stills, &[]);
            let relative = |image: &Output| {
                pathdiff::diff_paths(
                    std::path::absolute(&image.path).ok()?,
                    std::path::absolute(&output.path).ok()?.parent()?,
                )
            };
            outputs
                .first()
                .and_then(relative)
                .unwrap_or_default()
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        };
        output.write(self.cameras.iter().cloned().collect::<Views>().to_json(scene, size, file_path)?.as_bytes())
    }

    /// Returns those that were written. Frames are skipped only where every animation is there already.
    pub(super) fn write_animations(&self, size: [u32; 2]) -> Result<Vec<Output>, Failure> {
        let outputs = self.names(0).outputs(&self.plan.animations, &[]);
        if self.plan.arguments.skip_existing && outputs.iter().all(|output| output.path.is_file()) {
            return Ok(Vec::new());
        }
        for output in &outputs {
            let encode = if naming::has_extension(&output.path, "gif") { animation::gif } else { animation::apng };
            let bytes = encode(&self.frames, size, self.plan.arguments.series.fps);
            output.write(&bytes.map_err(|error| Failure::unwritable(&output.path, error))?)?;
        }
        Ok(outputs)
    }
}

//! The files that are about all the views of an input.

use serde_json::json;
use tsuya::{Image, Movie, Scene, Views};

use super::Job;
use crate::console::Failure;
use crate::naming::{self, Output};

impl Job<'_> {
    pub(super) fn write_tables(&mut self, scene: &Scene, views: &Views, size: [u32; 2]) -> Result<(), Failure> {
        let series = &self.plan.arguments.series;
        if let Some(pattern) = &series.write_ids {
            let names: serde_json::Map<_, _> = scene.names().map(|(id, name)| (id.to_string(), name.into())).collect();
            self.names(0).output(pattern, None).write(format!("{:#}\n", json!(names)).as_bytes())?;
        }
        let Some(output) = series.write_cameras.as_ref().map(|pattern| self.names(0).output(pattern, None)) else {
            return Ok(());
        };
        let text = views.to_json_as(series.camera_format, scene, size, |view| self.picture_from(&output, view))?;
        self.void_other_poses(&output.path, &text, views.cameras().len())?;
        output.write(text.as_bytes())
    }

    pub(super) fn start_movies(&mut self) -> Result<(), Failure> {
        for output in self.pictures(&self.plan.animations, 0).into_iter().filter(|own| naming::is_animated(&own.path)) {
            let movie = Movie::new(&output.path, self.plan.arguments.series.fps)?;
            self.movies.push((output, movie));
        }
        Ok(())
    }

    /// And sheets. Returns those that were written. Frames are skipped only where every animation is there already.
    pub(super) fn write_animations(&mut self) -> Result<Vec<Output>, Failure> {
        let outputs = self.pictures(&self.plan.animations, 0);
        if self.are_kept(&outputs) {
            return Ok(Vec::new());
        }
        let sheets = Vec::from_iter(outputs.iter().filter(|own| !naming::is_animated(&own.path)).cloned());
        if !sheets.is_empty() {
            let sheet = Image::sheet(&std::mem::take(&mut self.cells))?;
            self.report.warnings.extend(crate::outputs::write_all(&sheet, &sheets, &self.plan.arguments.files)?);
        }
        for (output, movie) in std::mem::take(&mut self.movies) {
            output.write_by(|| movie.finish())?;
        }
        Ok(outputs)
    }
}

//! Flow, and the files of BOP and COCO.

use std::path::{Path, PathBuf};

use tsuya::{Bop, Camera, Coco, Image, Renderer, Scene, Settings, Snapshot, Views};

use super::Job;
use crate::console::Failure;
use crate::interrupt;
use crate::naming::{Names, Output};

/// What is gathered over the views of one input.
pub struct Labels {
    pub bop: Bop,
    coco: Coco,
    /// Of this view and of the next, with that one's index.
    snapshots: Option<(Snapshot, Snapshot, usize)>,
}

impl Labels {
    pub fn new(millimeters: f32) -> Self {
        Self { bop: Bop::new(millimeters), coco: Coco::default(), snapshots: None }
    }

    /// Readies the flow of a `view`, and leaves the scene at any time. After the last view comes the first.
    pub fn look_ahead(
        &mut self,
        (views, view): (&Views, usize),
        scene: &mut Scene,
        renderer: &mut Renderer,
    ) -> Result<(), tsuya::Error> {
        let mut take = |view: usize| {
            views.pose(view, scene, renderer)?;
            renderer.snapshot(scene, &views.cameras()[view])
        };
        let own = match self.snapshots.take() {
            Some((_, known, index)) if index == view => known,
            _ => take(view)?,
        };
        let next = (view + 1) % views.cameras().len();
        self.snapshots = Some((own, take(next)?, next));
        Ok(())
    }

    pub fn add_flow(&self, image: &mut Image) -> Result<(), tsuya::Error> {
        self.snapshots.as_ref().map_or(Ok(()), |(own, next, _)| image.set_flow(own, next))
    }
}

impl Names<'_> {
    /// A `file` in the folder of a BOP scene, which is made as it is needed.
    pub fn in_bop(self, folder: &Path, file: &str) -> Output {
        let folder = Names { view: 0, ..self }.output(folder, None);
        Output { path: folder.path.join(file), is_patterned: true, ..folder }
    }
}

impl Job<'_> {
    /// The way from a `table` to the first picture of a view.
    pub(super) fn picture_from(&self, table: &Output, view: usize) -> String {
        let (names, bop) = (self.names(view), self.plan.arguments.series.write_bop.as_ref());
        let in_bop = || bop.map(|folder| names.in_bop(folder, &format!("rgb/{view:06}.png")));
        let picture = names.outputs(&self.plan.stills, &[]).into_iter().next().or_else(in_bop);
        let path: PathBuf = picture.and_then(|picture| table.path_to(&picture.path)).unwrap_or_default();
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// For a finished picture. Returns the files that were written, but for the many masks.
    pub(super) fn write_labels(
        &mut self,
        (view, camera): (usize, &Camera),
        settings: &Settings,
        image: &Image,
    ) -> Result<Vec<Output>, Failure> {
        let (Some(scene), series) = (&self.scene, &self.plan.arguments.series) else { return Ok(Vec::new()) };
        let (names, inputs, mut written) = (Names { stem: self.stem, view: 0 }, &*self.inputs, Vec::new());
        let mut write = |output: Output, bytes: &[u8], is_listed: bool| {
            output
                .check(inputs)
                .and_then(|()| output.write(bytes))
                .map(|()| written.extend(is_listed.then_some(output)))
        };
        // Now and then, so that a run which is cut short leaves tables that tell of its own pictures.
        let are_tables_due = (view + 1).is_power_of_two() || self.last_view == Some(view) || interrupt::has_arrived();
        if let Some(folder) = &series.write_bop {
            self.labels.bop.push(scene, camera, settings, image, |file, bytes| {
                write(names.in_bop(folder, file), bytes, !file.starts_with("mask"))
            })?;
            if are_tables_due {
                for (file, text) in self.labels.bop.tables() {
                    write(names.in_bop(folder, file), text.as_bytes(), true)?;
                }
            }
        }
        if let Some(output) = series.write_coco.as_ref().map(|pattern| names.output(pattern, None)) {
            let file_name = self.picture_from(&output, view);
            self.labels.coco.push(scene, image, &file_name)?;
            if are_tables_due {
                write(output, self.labels.coco.to_json().as_bytes(), true)?;
            }
        }
        Ok(written)
    }
}

//! Which of the pictures from an earlier run still count.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tsuya::printable;

use super::Job;
use crate::console::{self, Failure};
use crate::naming::Output;

/// Those of a frame in the cameras' file that decide its picture.
const CAMERA_KEYS: &str =
    "transform_matrix camera_angle_x fl_x fl_y cx cy w h aperture focus near far k1 k2 k3 k4 k5 k6 p1 p2";

fn is_same_frame(files: [&Value; 2], view: usize) -> bool {
    let get = |key: &str| files.map(|file| file["frames"][view].get(key).or(file.get(key)));
    // Some forms of the file leave the extension out.
    let [old, new] = get("file_path").map(|path| path.and_then(Value::as_str).unwrap_or("").trim_start_matches("./"));
    let extends = |long: &str, short: &str| Path::new(long).with_extension("") == Path::new(short);
    (old == new || extends(old, new) || extends(new, old))
        && CAMERA_KEYS.split(' ').map(get).all(|[old, new]| old == new)
}

impl Job<'_> {
    /// The files of `patterns` for a view, with the notes that they have once they are finished.
    pub(super) fn pictures(&self, patterns: &[PathBuf], view: usize) -> Vec<Output> {
        let mut outputs = self.names(view).outputs(patterns, &self.plan.passes);
        if self.plan.contested_stems.contains(self.stem) {
            outputs.iter_mut().for_each(|output| output.mark_as_of(self.input));
        }
        outputs
    }

    pub(super) fn are_kept(&self, outputs: &[Output]) -> bool {
        let is_kept = |output: &Output| output.is_there() && !self.inputs.is_known(&output.path);
        self.plan.arguments.skip_existing && outputs.iter().all(is_kept)
    }

    /// Whether the view needs no render.
    pub(super) fn skip(&self, view: usize) -> bool {
        let (stills, animations) = (self.pictures(&self.plan.stills, view), self.pictures(&self.plan.animations, 0));
        let is_skipped = stills.len() + animations.len() > 0 && self.are_kept(&stills) && self.are_kept(&animations);
        if is_skipped {
            self.remove_partial(&stills);
        }
        is_skipped
    }

    pub(super) fn say_skipped(&self) {
        console::say(printable(format!("skipped {}, whose pictures are all there", self.input.display())));
    }

    /// Of finished pictures. Outside a series, a file of that name may as well be the picture of `a.partial.obj`.
    pub(super) fn remove_partial(&self, finished: &[Output]) {
        for mut partial in finished.iter().cloned() {
            partial.mark_partial();
            let is_ours = partial.is_there() || (self.plan.has_views && partial.path.is_file());
            if is_ours && partial.path.extension().is_some() && self.inputs.spare(&partial.path).is_ok() {
                partial.remove();
            }
        }
    }

    /// Before the cameras' `file` gets a `new` text: voids each picture for which it has not given that camera so far.
    pub(super) fn void_other_poses(&mut self, file: &Path, new: &str, views: usize) -> Result<(), Failure> {
        let old =
            Some(file).filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let [old, new] = [&old[..], new.as_bytes()].map(|text| serde_json::from_slice(text).unwrap_or(Value::Null));
        let moved: Vec<usize> = (0..views).filter(|&view| !is_same_frame([&old, &new], view)).collect();
        let animations = moved.first().map(|_| self.pictures(&self.plan.animations, 0));
        let outputs = moved.iter().map(|&view| self.pictures(&self.plan.stills, view)).chain(animations).flatten();
        let stale: Vec<Output> = outputs.filter(|output| output.path.is_file()).collect();
        // A run that is refused must leave the set as it was.
        stale.iter().try_for_each(|output| self.inputs.spare(&output.path))?;
        stale.iter().try_for_each(Output::void)?;
        if let Some(first) = stale.first().filter(|_| self.plan.arguments.skip_existing) {
            let warning = printable(format!(
                "{} and any others whose cameras {} did not give are rendered again",
                first.path.display(),
                file.display()
            ));
            console::warn(&warning);
            self.report.warnings.push(warning);
        }
        Ok(())
    }
}

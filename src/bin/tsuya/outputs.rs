//! Writes outputs, and never over an input.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tsuya::{Format, Image, Look, Pass, Scene};
use tsuya_formats::printable;

use crate::console::{self, Failure};
use crate::interrupt;
use crate::naming::{Output, is_stdout};

/// The files that a run has read or will read, by their sizes: only files of one size can be the same file.
#[derive(Default)]
pub struct Inputs(HashMap<u64, HashSet<PathBuf>>);

impl Inputs {
    pub fn add(&mut self, files: &[PathBuf]) {
        for (size, file) in files.iter().filter_map(|file| Some((file.metadata().ok()?.len(), file))) {
            self.0.entry(size).or_default().insert(file.clone());
        }
    }

    /// Fails if `path` is one of them.
    pub fn spare(&self, path: &Path) -> Result<(), Failure> {
        let alike =
            path.metadata().ok().filter(|metadata| metadata.is_file()).and_then(|metadata| self.0.get(&metadata.len()));
        if alike.into_iter().flatten().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            return Err(Failure::unwritable(path, "it is one of the input files; choose another name"));
        }
        Ok(())
    }

    /// Adds the files that `input` names, if it can be loaded.
    pub fn add_files_of(&mut self, input: &Path, look: &Look) {
        Scene::load_with(input, look).iter().for_each(|scene| self.add(scene.files()));
    }
}

impl Output {
    /// Fails if it can't be written, or is one of `inputs`.
    pub fn check(&self, inputs: &Inputs) -> Result<(), Failure> {
        let path = &self.path;
        if is_stdout(path) {
            return Ok(());
        }
        inputs.spare(path)?;
        if let Some(folder) = path.parent().filter(|_| self.is_patterned) {
            std::fs::create_dir_all(folder).map_err(|error| Failure::unwritable(path, error))?;
        }
        interrupt::postponed(|| tsuya_film::output::probe(path)).map_err(|error| Failure::unwritable(path, error))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        let write =
            || tsuya_film::output::write(&self.path, bytes).map_err(|error| Failure::unwritable(&self.path, error));
        // A pipe needs no temporary file, and may wait for its reader for ever.
        match &self.path {
            path if is_stdout(path) => interrupt::allowed(|| console::write_to_stdout(bytes)),
            path if path.exists() && !path.is_file() => interrupt::allowed(write),
            _ => interrupt::postponed(write),
        }
    }

    fn write_image(&self, image: &Image, depth_scale: f32) -> Result<(), Failure> {
        let format = Format::from_path(&self.path).unwrap_or(Format::Ppm);
        self.write(
            &self.pass.map_or_else(|| image.encode(format), |pass| image.encode_pass(pass, format, depth_scale))?,
        )
    }

    /// A warning, if its format can't hold the image's alpha.
    fn lost_alpha(&self, image: &Image) -> Option<String> {
        let is_lost =
            Format::from_path(&self.path) == Some(Format::Jpeg) && image.channel("A")?.iter().any(|&alpha| alpha < 1.0);
        is_lost.then(|| {
            printable(format!("{}: JPEG has no alpha, so what is clear is black: write .png", self.path.display()))
        })
    }

    /// A warning, if it is a PNG that can't hold all of its pass.
    fn overflow(&self, image: &Image, depth_scale: f32) -> Option<String> {
        let (scale, mend) = match self.pass.filter(|_| Format::from_path(&self.path) == Some(Format::Png))? {
            Pass::Distance | Pass::Z => (depth_scale, "lower --depth-scale, or write .npy"),
            Pass::Id => (1.0, "write .npy"),
            _ => return None,
        };
        let lost = image
            .channel(self.pass?.channels()[0])?
            .iter()
            .filter(|value| value.is_finite() && *value * scale >= 65_535.5)
            .count();
        (lost > 0)
            .then(|| printable(format!("{}: {lost} pixels don't fit 16 bits, and are 0: {mend}", self.path.display())))
    }
}

/// One output that fails doesn't cost the user the others. Returns warnings.
pub fn write_all(image: &Image, outputs: &[Output], depth_scale: f32) -> Result<Vec<String>, Failure> {
    let failures =
        outputs.iter().filter_map(|output| output.write_image(image, depth_scale).err()).map(Failure::report).count();
    if failures > 0 {
        return Err(Failure::Reported);
    }
    let dropped = (image.invalid_samples() > 0)
        .then(|| format!("{} samples were not finite, and were dropped", image.invalid_samples()));
    let losses =
        outputs.iter().filter_map(|output| output.overflow(image, depth_scale).or_else(|| output.lost_alpha(image)));
    let warnings = dropped.into_iter().chain(losses);
    Ok(warnings.inspect(console::warn).collect())
}

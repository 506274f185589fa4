//! Writes outputs, and never over an input.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tsuya::{Format, Image, Look, Pass, printable};

use crate::batch::watchdog;
use crate::console::{self, Failure};
use crate::flags::files::Files;
use crate::input::is_stdin;
use crate::interrupt;
use crate::naming::{Output, is_stdout};

/// Files by their sizes: only files of one size can be the same file.
#[derive(Default)]
struct FileSet(HashMap<u64, HashSet<PathBuf>>);

fn size(file: &Path) -> Option<u64> {
    file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
}

impl FileSet {
    fn add(&mut self, files: &[PathBuf]) {
        for (size, file) in files.iter().filter_map(|file| Some((size(file)?, file))) {
            self.0.entry(size).or_default().insert(file.clone());
        }
    }

    fn holds(&self, path: &Path) -> bool {
        let alike = size(path).and_then(|size| self.0.get(&size));
        alike.into_iter().flatten().any(|file| same_file::is_same_file(file, path).unwrap_or(false))
    }
}

/// The files that a run has read or will read, and those that they name.
#[derive(Default)]
pub struct Inputs {
    known: FileSet,
    /// The models and scenes, which are searched for names only once a file is about to be replaced.
    sources: Vec<PathBuf>,
    look: Look,
    named: OnceLock<FileSet>,
    /// Outputs that none of them names.
    vetted: HashSet<PathBuf>,
}

impl Inputs {
    pub fn new(sources: &[PathBuf], look: Look) -> Self {
        let sources = sources.iter().filter(|source| !is_stdin(source)).cloned().collect();
        let mut inputs = Self { sources, look, ..Self::default() };
        inputs.known.add(&inputs.sources);
        inputs
    }

    pub fn add(&mut self, files: &[PathBuf]) {
        self.known.add(files);
    }

    pub fn add_files_of(&mut self, source: &Path) {
        self.known.add(&tsuya::named_files(source, &self.look));
    }

    pub fn vouch_for(&mut self, output: PathBuf) {
        self.vetted.insert(output);
    }

    /// Whether it is among those that were added.
    pub fn is_known(&self, path: &Path) -> bool {
        self.known.holds(path)
    }

    /// Fails if `path` is one of them.
    pub fn spare(&self, path: &Path) -> Result<(), Failure> {
        let search = || {
            let mut named = FileSet::default();
            self.sources.iter().for_each(|source| named.add(&tsuya::named_files(source, &self.look)));
            named
        };
        let is_in_doubt = path.is_file() && !self.vetted.contains(path);
        if self.known.holds(path) || (is_in_doubt && self.named.get_or_init(search).holds(path)) {
            return Err(is_an_input(path));
        }
        Ok(())
    }
}

pub fn is_an_input(path: &Path) -> Failure {
    Failure::unwritable(path, "it is one of the input files; choose another name")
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
        Ok(interrupt::postponed(|| watchdog::held_off(|| tsuya::check_writable(path)))?)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        if is_stdout(&self.path) {
            return interrupt::allowed(|| console::write_to_stdout(bytes));
        }
        self.write_by(|| tsuya::write_file(&self.path, bytes))
    }

    pub fn write_by(&self, write: impl FnOnce() -> Result<(), tsuya::Error>) -> Result<(), Failure> {
        let write = || write().map_err(Failure::from);
        // A pipe needs no temporary file, and may wait for its reader for ever.
        match &self.path {
            path if path.exists() && !path.is_file() => interrupt::allowed(write),
            _ => interrupt::postponed(|| watchdog::held_off(|| self.with_note(write))),
        }
    }

    /// Fails if its format can't hold an image of this size.
    pub fn check_size(&self, size: [u32; 2], files: &Files) -> Result<(), Failure> {
        const MAX_WEBP_SIDE: u32 = 16_383;
        let is_webp = matches!(files.format(&self.path), Format::Webp | Format::LosslessWebp);
        if is_webp && size.iter().any(|&side| side > MAX_WEBP_SIDE) {
            let cause = format!("WebP holds at most {MAX_WEBP_SIDE} pixels a side: write .png");
            return Err(Failure::unwritable(&self.path, cause));
        }
        Ok(())
    }

    fn write_image(&self, image: &Image, files: &Files) -> Result<(), Failure> {
        let (format, depth_scale) = (files.format(&self.path), files.depth_scale);
        self.write(
            &self.pass.map_or_else(|| image.encode(format), |pass| image.encode_pass(pass, format, depth_scale))?,
        )
    }

    /// A warning, if its format can't hold the image's alpha.
    fn lost_alpha(&self, image: &Image, files: &Files) -> Option<String> {
        let is_lost = files.format(&self.path) == Format::Jpeg && image.channel("A")?.iter().any(|&alpha| alpha < 1.0);
        is_lost.then(|| {
            printable(format!("{}: JPEG has no alpha, so what is clear is black: write .png", self.path.display()))
        })
    }

    /// A warning, if it is a PNG that can't hold all of its pass.
    fn overflow(&self, image: &Image, depth_scale: f32) -> Option<String> {
        let (scale, zero, mend) = match self.pass.filter(|_| Format::from_path(&self.path) == Some(Format::Png))? {
            Pass::Distance | Pass::Z => (depth_scale, 0.0, "lower --depth-scale, or write .npy"),
            Pass::Position => (depth_scale, 32_768.0, "lower --depth-scale, or write .npy"),
            Pass::Flow => (64.0, 32_768.0, "write .npy"),
            Pass::Id | Pass::Object => (1.0, 0.0, "write .npy"),
            _ => return None,
        };
        let planes: Vec<&[f32]> =
            self.pass?.channels().iter().map(|name| image.channel(name)).collect::<Option<_>>()?;
        let is_lost = |value: f32| value.is_finite() && !(0.0..65_536.0).contains(&(value * scale + zero).round());
        let lost = (0..planes[0].len()).filter(|&at| planes.iter().any(|plane| is_lost(plane[at]))).count();
        (lost > 0)
            .then(|| printable(format!("{}: {lost} pixels don't fit 16 bits, and are 0: {mend}", self.path.display())))
    }
}

/// One output that fails doesn't cost the user the others. Returns warnings.
pub fn write_all(image: &Image, outputs: &[Output], files: &Files) -> Result<Vec<String>, Failure> {
    let failures = outputs.iter().filter_map(|output| output.write_image(image, files).err()).map(Failure::tell);
    if let Some(first) = failures.reduce(|first, _| first) {
        return Err(first);
    }
    let dropped = (image.invalid_samples() > 0)
        .then(|| format!("{} samples were not finite, and were dropped", image.invalid_samples()));
    let losses = outputs
        .iter()
        .filter_map(|output| output.overflow(image, files.depth_scale).or_else(|| output.lost_alpha(image, files)));
    let warnings = dropped.into_iter().chain(losses);
    Ok(warnings.inspect(console::warn).collect())
}

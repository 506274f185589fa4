//! What the readers of models share: warnings, other files, and a count of what has been made of them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use tsuya_scene::Image;

use super::confines::Confines;
use super::{MAX_BYTES, Options};
use crate::message::quoted;
use crate::{Error, picture, printable};

const MAX_WARNINGS: usize = 40;
/// In all of a model's textures: 128 images of 4096x4096.
const MAX_TEXELS: u64 = 1 << 31;
/// The bytes that even the smallest file may be expanded to.
const FREE_BYTES: u64 = 256 << 20;

/// An image's name, and its file's bytes or why there are none.
pub type Encoded<'a> = (String, Result<Cow<'a, [u8]>, String>);

pub struct Reading<'a> {
    pub path: &'a Path,
    pub options: &'a Options,
    confines: OnceLock<Confines>,
    /// Warnings, files read and files mentioned. In sets, so that threads don't change their order.
    notes: Mutex<(BTreeSet<String>, BTreeSet<PathBuf>, BTreeSet<PathBuf>)>,
    /// The size of the files that were read, and what has been made of them.
    packed: AtomicU64,
    expanded: AtomicU64,
    texels: AtomicU64,
}

impl<'a> Reading<'a> {
    /// `size` is the file's, in bytes.
    pub fn new(path: &'a Path, options: &'a Options, size: u64) -> Self {
        let (notes, (expanded, texels)) =
            (Mutex::new((BTreeSet::new(), BTreeSet::from([path.to_owned()]), BTreeSet::new())), Default::default());
        Self { path, options, confines: OnceLock::new(), notes, packed: size.into(), expanded, texels }
    }

    /// Counts bytes that are about to be made. A small file can name the same data any number of times.
    pub fn expand(&self, bytes: usize) -> Result<(), String> {
        let bytes = (bytes as u64).min(1 << 40);
        self.afford(self.expanded.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// Whether files of this size may become so many bytes.
    pub fn afford(&self, bytes: u64) -> Result<(), String> {
        let limit = FREE_BYTES + 100 * self.packed.load(Ordering::Relaxed);
        if bytes <= limit {
            return Ok(());
        }
        Err(format!("it claims more data than the limit for its size, {} MiB", limit >> 20))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::in_file(self.path, format!("can't be used: {problem}"))
    }

    pub fn warn(&self, remark: impl Display) {
        let warnings = &mut self.notes.lock().expect("no holder panics").0;
        warnings.insert(printable(format!("{}: {remark}", self.path.display())));
        if warnings.len() > MAX_WARNINGS + 1 {
            warnings.pop_last();
        }
    }

    /// The warnings, and the files that were read or mentioned.
    pub fn finish(self) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
        if self.texels.load(Ordering::Relaxed) > MAX_TEXELS {
            return Err(self.error(format!("its textures have more than the limit of {MAX_TEXELS} pixels in all")));
        }
        let (warnings, mut files, mentioned) = self.notes.into_inner().expect("no holder panics");
        files.extend(mentioned);
        let more = printable(format!("{}: further warnings are left out", self.path.display()));
        let shown = warnings
            .into_iter()
            .enumerate()
            .map(|(index, warning)| if index < MAX_WARNINGS { warning } else { more.clone() });
        Ok((shown.collect(), files.into_iter().collect()))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
    }

    /// Which of `count` scenes, models or frames is wanted, from 0.
    pub fn frame(&self, count: usize, what: &str) -> Result<usize, Error> {
        match self.options.frame {
            Some(frame) if frame as usize > count || frame == 0 => {
                Err(self.error(format!("it has no {what} {frame}: choose from 1 to {count}")))
            }
            Some(frame) => Ok(frame as usize - 1),
            None if count > 1 => {
                self.warn(format!("only the first of its {count} {what}s is drawn; choose another with --frame"));
                Ok(0)
            }
            None => Ok(0),
        }
    }

    fn confines(&self) -> &Confines {
        self.confines.get_or_init(|| Confines::new(self.folder(), self.options.root.as_deref()))
    }

    /// Counts a file that the model names among its own, so that nothing overwrites it though it is not read.
    pub fn mention(&self, folder: &Path, name: &str) {
        let path = self.confines().find_exactly(folder, name);
        self.notes.lock().expect("no holder panics").2.extend(path);
    }

    /// Reads a file that the model names from `folder`. A failure is a whole clause.
    pub fn read(&self, folder: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), String> {
        let path = self.confines().find(folder, name)?;
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        if self.notes.lock().expect("no holder panics").1.insert(path.clone()) {
            self.packed.fetch_add(size, Ordering::Relaxed);
        }
        self.expand(size as usize)?;
        let bytes =
            crate::read(&path, MAX_BYTES).map_err(|error| format!("{} can't be read: {error}", quoted(name)))?;
        Ok((path, bytes))
    }

    /// Each is `None`, with a warning, if it was not found or is damaged. Their sizes are counted before any is
    /// decoded: past the limit none is, and [`Self::finish`] refuses the model.
    pub fn images(&self, encoded: Vec<Encoded>) -> Vec<Option<Arc<Image>>> {
        let claims = encoded
            .iter()
            .filter_map(|(name, bytes)| Some(picture::claimed_texels(Path::new(name), bytes.as_deref().ok()?)));
        let texels: u64 = claims.filter(|&texels| texels <= Image::MAX_TEXELS).sum();
        if self.texels.fetch_add(texels, Ordering::Relaxed) + texels > MAX_TEXELS {
            return vec![None; encoded.len()];
        }
        let decode = |(name, bytes): Encoded| {
            bytes
                .and_then(|bytes| picture::decode(Path::new(&name), &bytes, false).map_err(|error| error.to_string()))
                .inspect_err(|problem| self.warn(format!("{}: {problem}", super::LOST_TEXTURE)))
                .ok()
                .map(|picture| Arc::new(picture.image))
        };
        encoded.into_par_iter().map(decode).collect()
    }

    pub fn image(&self, encoded: Encoded) -> Option<Arc<Image>> {
        self.images(vec![encoded]).pop()?
    }

    pub fn encoded(&self, folder: &Path, name: &str) -> Encoded<'static> {
        (name.to_owned(), self.read(folder, name).map(|(_, bytes)| bytes.into()))
    }

    pub fn image_file(&self, folder: &Path, name: &str) -> Option<Arc<Image>> {
        self.image(self.encoded(folder, name))
    }
}

/// The place among `names` of one that is given by name, or by its number from 1.
pub fn choose<'a>(wanted: &str, names: impl Iterator<Item = &'a str>, what: &str) -> Result<usize, String> {
    let names: Vec<&str> = names.collect();
    let by_number =
        || wanted.parse::<usize>().ok().filter(|number| (1..=names.len()).contains(number)).map(|number| number - 1);
    names.iter().position(|name| *name == wanted).or_else(by_number).ok_or_else(|| {
        let listed: Vec<String> = (1..=30)
            .zip(&names)
            .map(|(number, name)| if name.is_empty() { number.to_string() } else { quoted(name) })
            .collect();
        let mend =
            if names.is_empty() { "it has none".to_owned() } else { format!("choose from {}", listed.join(", ")) };
        format!("it has no {what} {}: {mend}", quoted(wanted))
    })
}

//! What the readers of models share: warnings, other files, and a count of what has been made of them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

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
        let (bytes, limit) = ((bytes as u64).min(1 << 40), FREE_BYTES + 100 * self.packed.load(Ordering::Relaxed));
        if self.expanded.fetch_add(bytes, Ordering::Relaxed) + bytes <= limit {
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
    pub fn finish(self) -> (Vec<String>, Vec<PathBuf>) {
        let (warnings, mut files, mentioned) = self.notes.into_inner().expect("no holder panics");
        files.extend(mentioned);
        let more = printable(format!("{}: further warnings are left out", self.path.display()));
        let shown = warnings
            .into_iter()
            .enumerate()
            .map(|(index, warning)| if index < MAX_WARNINGS { warning } else { more.clone() });
        (shown.collect(), files.into_iter().collect())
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

    /// `None`, with a warning, if the texture was not found or is damaged.
    pub fn image(&self, name: &str, bytes: Result<&[u8], String>) -> Option<Arc<Image>> {
        let decoded = bytes.and_then(|bytes| {
            let texels = picture::claimed_texels(bytes).min(Image::MAX_TEXELS);
            if self.texels.fetch_add(texels, Ordering::Relaxed) + texels > MAX_TEXELS {
                return Err(format!("the textures have more than the limit of {MAX_TEXELS} pixels in all"));
            }
            picture::decode(Path::new(name), bytes, false).map_err(|error| error.to_string())
        });
        decoded
            .inspect_err(|problem| self.warn(format!("{}: {problem}", super::LOST_TEXTURE)))
            .ok()
            .map(|picture| Arc::new(picture.image))
    }

    pub fn image_file(&self, folder: &Path, name: &str) -> Option<Arc<Image>> {
        self.image(name, self.read(folder, name).as_ref().map(|(_, bytes)| &bytes[..]).map_err(Clone::clone))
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

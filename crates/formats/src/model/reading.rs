//! What the readers of models share: warnings, and the rule for which other files a model may read.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tsuya_scene::Image;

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
    /// In sets, so that each is said once and threads don't change their order.
    notes: Mutex<(BTreeSet<String>, BTreeSet<PathBuf>)>,
    /// The size of the files that were read, and what has been made of them.
    packed: AtomicU64,
    expanded: AtomicU64,
    texels: AtomicU64,
}

impl<'a> Reading<'a> {
    /// `size` is the file's, in bytes.
    pub fn new(path: &'a Path, options: &'a Options, size: u64) -> Self {
        let (notes, (expanded, texels)) =
            (Mutex::new((BTreeSet::new(), BTreeSet::from([path.to_owned()]))), Default::default());
        Self { path, options, notes, packed: size.into(), expanded, texels }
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

    /// The warnings, and the files that were read.
    pub fn finish(self) -> (Vec<String>, Vec<PathBuf>) {
        let (warnings, files) = self.notes.into_inner().expect("no holder panics");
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

    /// Reads a file that the model names from `folder`. A failure is a whole clause.
    pub fn read(&self, folder: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), String> {
        let roots: Vec<PathBuf> = [self.folder()]
            .into_iter()
            .chain(self.options.root.as_deref())
            .filter_map(|root| root.canonicalize().ok())
            .collect();
        let is_allowed = |path: &Path| roots.iter().any(|root| path.starts_with(root));
        let (spelt, is_remote) = (name.replace('\\', "/"), name.contains("://") && !name.starts_with("file://"));
        let named = without_dots(&folder.canonicalize().unwrap_or_default().join(spelt.trim_start_matches("file://")));
        let file_name = Path::new(spelt.rsplit('/').next().unwrap_or_default());
        let beside =
            roots.iter().take(1).flat_map(|home| [home.join(file_name), home.join("textures").join(file_name)]);
        // Nothing outside is so much as looked at, and links are followed before the last check.
        let candidates = (!is_remote).then(|| named.clone()).into_iter().chain(beside);
        let found: Vec<PathBuf> = candidates
            .filter_map(|path| roots.iter().find_map(|root| in_any_case(root, path.strip_prefix(root).ok()?)))
            .collect();
        let Some(path) = found.iter().find(|path| is_allowed(path) && path.is_file()) else {
            return Err(if is_remote {
                format!(
                    "{} is not fetched, as a model never reads from the network: put the file beside it",
                    quoted(name)
                )
            } else if is_allowed(&named) && found.iter().all(|path| is_allowed(path)) {
                format!("{} is missing", quoted(name))
            } else {
                format!(
                    "{} is outside the model's folder: put it beside the model, or allow its folder with --root",
                    quoted(name)
                )
            });
        };
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        if self.notes.lock().expect("no holder panics").1.insert(path.clone()) {
            self.packed.fetch_add(size, Ordering::Relaxed);
        }
        self.expand(size as usize)?;
        let bytes = crate::read(path, MAX_BYTES).map_err(|error| format!("{} can't be read: {error}", quoted(name)))?;
        Ok((path.clone(), bytes))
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

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        if component == Component::ParentDir {
            _ = plain.pop()
        } else {
            plain.push(component)
        }
        plain
    })
}

/// The real path of a file under `root`. Models are often made where letter case doesn't count.
fn in_any_case(root: &Path, relative: &Path) -> Option<PathBuf> {
    let step = |folder: PathBuf, name: Component| {
        let (exact, lower) = (folder.join(name), name.as_os_str().to_string_lossy().to_lowercase());
        let alike = || {
            folder
                .read_dir()
                .ok()?
                .flatten()
                .filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == lower)
                .map(|entry| entry.path())
                .min()
        };
        if exact.exists() { Some(exact) } else { alike() }
    };
    relative.components().try_fold(root.to_owned(), step)?.canonicalize().ok()
}

/// The most that so many compressed bytes may become. Real models shrink by less than 30 times.
pub fn inflation_limit(packed: u64) -> u64 {
    packed.saturating_mul(100).clamp(64 << 20, MAX_BYTES)
}

pub fn inflate(packed: impl Read, packed_size: u64) -> Result<Vec<u8>, String> {
    let (mut bytes, limit) = (Vec::new(), inflation_limit(packed_size));
    packed.take(limit + 1).read_to_end(&mut bytes).map_err(|error| format!("it is cut off or damaged ({error})"))?;
    (bytes.len() as u64 <= limit).then_some(bytes).ok_or_else(|| too_packed(packed_size))
}

pub fn too_packed(packed_size: u64) -> String {
    format!("it unpacks to more than the limit for its size, {} MiB", inflation_limit(packed_size) >> 20)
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

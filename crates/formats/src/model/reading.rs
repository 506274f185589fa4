//! What the readers of models share: warnings, other files, and a count of what has been made of them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use tsuya_scene::{Image, Scene};

use super::confines::{Confines, Home, folder_of};
use super::{Archive, MAX_BYTES, Options};
use crate::message::quoted;
use crate::{Clause, Error, Reason, parallel, picture, printable};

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
    home: Home,
    /// The ZIP files that it names, each after any that holds it.
    packages: Mutex<Vec<Archive>>,
    confines: OnceLock<Confines>,
    /// Warnings, files read and files mentioned. In sets, so that threads don't change their order.
    notes: Mutex<(BTreeSet<String>, BTreeSet<PathBuf>, BTreeSet<PathBuf>)>,
    /// The size of the files that were read, and what has been made of them.
    packed: AtomicU64,
    expanded: AtomicU64,
    texels: AtomicU64,
    /// Of the textures, in bytes.
    decoded: AtomicU64,
    harmless: Mutex<BTreeSet<String>>,
    /// The latest failures that went on as mere words.
    failures: Mutex<Vec<Clause>>,
    /// That time or memory ran out, which fails the model even where a lost file would be only a warning.
    exhaustion: OnceLock<Clause>,
}

impl<'a> Reading<'a> {
    /// `size` is the file's, in bytes.
    pub fn new(path: &'a Path, options: &'a Options, size: u64) -> Self {
        let (confines, notes, expanded, texels, decoded, harmless, failures, exhaustion) = Default::default();
        let (home, packages, packed) = (Home::Nowhere, Mutex::default(), size.into());
        Self {
            path,
            options,
            home,
            packages,
            confines,
            notes,
            packed,
            expanded,
            texels,
            decoded,
            harmless,
            failures,
            exhaustion,
        }
    }

    /// Lets it read other files. `file` is its own, if it is on disk.
    pub fn at_home(mut self, home: Home, file: Option<PathBuf>) -> Self {
        self.notes.get_mut().expect("no holder panics").1.extend(file);
        Self { home, ..self }
    }

    /// The words of a failure. If they are in what [`Self::error`] is given, the error has its reason.
    pub fn fail(&self, clause: Clause) -> String {
        let mut failures = self.failures.lock().expect("no holder panics");
        failures.insert(0, clause.clone());
        failures.truncate(MAX_WARNINGS);
        clause.1
    }

    fn exhaust(&self, clause: Clause) -> String {
        _ = self.exhaustion.set(clause.clone());
        self.fail(clause)
    }

    /// Fails if the user's limits leave no time, or no room for so many bytes.
    fn hold(&self, bytes: u64) -> Result<(), String> {
        self.options.limits.allow(bytes).map_err(|clause| self.exhaust(clause))
    }

    /// Gives `error` the reason of the failure that it tells of.
    pub fn with_reason(&self, error: Error) -> Error {
        let (text, failures) = (error.to_string(), self.failures.lock().expect("no holder panics"));
        match failures.iter().find(|clause| text.contains(&printable(clause))) {
            Some(&Clause(reason, _)) => error.because(reason),
            None => error,
        }
    }

    /// Counts bytes that are about to be made. A small file can name the same data any number of times.
    pub fn expand(&self, bytes: usize) -> Result<(), String> {
        let bytes = (bytes as u64).min(1 << 40);
        self.hold(bytes)?;
        self.afford(self.expanded.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// Counts so many points or splats, of so many bytes each, that are about to be made.
    pub fn expect(&self, count: u64, what: &str, bytes: usize) -> Result<(), String> {
        if count > Scene::MAX_PRIMITIVES as u64 {
            let problem = format!("it has {count} {what}, and the limit is {}", Scene::MAX_PRIMITIVES);
            return Err(self.fail(Clause(Reason::TooLarge, problem)));
        }
        self.expand(count as usize * bytes)
    }

    /// The size of the files that were read, in bytes.
    pub fn size(&self) -> u64 {
        self.packed.load(Ordering::Relaxed)
    }

    fn limit(&self) -> u64 {
        FREE_BYTES + 100 * self.size()
    }

    /// The most bytes that a parser may take which counts its own.
    pub fn room(&self) -> u64 {
        self.limit().min(self.options.limits.max_memory.unwrap_or(u64::MAX))
    }

    /// Whether files of this size may become so many bytes.
    pub fn afford(&self, bytes: u64) -> Result<(), String> {
        let limit = self.limit();
        if bytes <= limit {
            return Ok(());
        }
        Err(self.fail(Clause(
            Reason::TooLarge,
            format!("it claims more data than the limit for its size, {} MiB", limit >> 20),
        )))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.with_reason(Error::in_file(self.path, format!("can't be used: {problem}")))
    }

    pub fn warn(&self, remark: impl Display) {
        let warnings = &mut self.notes.lock().expect("no holder panics").0;
        warnings.insert(printable(format!("{}: {remark}", self.path.display())));
        if warnings.len() > MAX_WARNINGS + 1 {
            warnings.pop_last();
        }
    }

    /// For what is skipped or changed, but leaves the picture as the file means it.
    pub fn note(&self, remark: impl Display) {
        let mut notes = self.harmless.lock().expect("no holder panics");
        notes.insert(printable(format!("{}: {remark}", self.path.display())));
        if notes.len() > MAX_WARNINGS {
            notes.pop_last();
        }
    }

    /// What was given to [`Self::note`].
    pub fn harmless(&self) -> Vec<String> {
        self.harmless.lock().expect("no holder panics").iter().cloned().collect()
    }

    /// About a `part` of its text.
    pub fn warn_at(&self, text: super::Text, part: &str, remark: impl Display) {
        self.notes.lock().expect("no holder panics").0.insert(text.warning(part, remark));
    }

    /// Takes over what was said and read for another file, or for one frame.
    pub fn absorb(&self, other: Reading) -> Result<(), Error> {
        self.harmless.lock().expect("no holder panics").extend(other.harmless());
        let ((warnings, files), notes) = (other.finish()?, &mut *self.notes.lock().expect("no holder panics"));
        let room = (MAX_WARNINGS + 1).saturating_sub(notes.0.len());
        notes.0.extend(warnings.into_iter().take(room));
        notes.1.extend(files);
        Ok(())
    }

    /// The warnings, and the files that were read or mentioned.
    pub fn finish(self) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
        if self.texels.load(Ordering::Relaxed) > MAX_TEXELS {
            return Err(self
                .error(format!("its textures have more than the limit of {MAX_TEXELS} pixels in all"))
                .because(Reason::TooLarge));
        } else if let Some(clause) = self.exhaustion.get().cloned().or(self.options.limits.allow(0).err()) {
            return Err(Error::unusable(self.path, clause));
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
        folder_of(self.path)
    }

    /// Which of `count` scenes, models or frames is wanted, from 0.
    pub fn frame(&self, count: usize, what: &str) -> Result<usize, Error> {
        match self.options.frame {
            Some(frame) if frame as usize > count || frame == 0 => {
                Err(self.error(format!("it has no {what} {frame}: choose from 1 to {count}")).because(Reason::Invalid))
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
        self.confines.get_or_init(|| self.home.confines(self.path, self.options.root.as_deref()))
    }

    /// Counts a file that the model names among its own though it is not read, so that a checkpoint knows it.
    pub fn mention(&self, folder: &Path, name: &str) {
        let path = self.confines().find(folder, name);
        self.notes.lock().expect("no holder panics").2.extend(path);
    }

    fn tell(&self, clause: Clause) -> String {
        if matches!(clause.0, Reason::TooLarge | Reason::Timeout) { self.exhaust(clause) } else { self.fail(clause) }
    }

    /// Opens a ZIP file that has been read, and gives the name of its first file. Its `path` then serves as a folder.
    pub fn open_package(&self, path: &Path, bytes: Vec<u8>) -> Result<String, String> {
        let package = Archive::new(path, bytes, self.options.limits).map_err(|clause| self.tell(clause))?;
        let first = package.first().unwrap_or_default().to_owned();
        self.packages.lock().expect("no holder panics").push(package);
        Ok(first)
    }

    /// Reads a file that the model names from `folder`. A failure is a whole clause.
    pub fn read(&self, folder: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), String> {
        if let Some(package) =
            self.packages.lock().expect("no holder panics").iter().rfind(|own| folder.starts_with(&own.path))
        {
            let (path, bytes) =
                package.read(&folder.join("layer"), folder, name).map_err(|clause| self.tell(clause))?;
            return self.expand(bytes.len()).map(|()| (path, bytes));
        } else if let Home::Archive(archive) = &self.home {
            return archive.read(self.path, folder, name).map_err(|clause| self.tell(clause));
        }
        let path = self.confines().find(folder, name).map_err(|problem| self.fail(Clause(Reason::Io, problem)))?;
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        if self.notes.lock().expect("no holder panics").1.insert(path.clone()) {
            self.packed.fetch_add(size, Ordering::Relaxed);
        }
        self.expand(size as usize)?;
        self.hold(self.size())?;
        let bytes = crate::read(&path, MAX_BYTES).map_err(|error| {
            let clause = Clause((&error).into(), format!("{} can't be read: {error}", quoted(name)));
            if error.kind() == std::io::ErrorKind::OutOfMemory { self.exhaust(clause) } else { self.fail(clause) }
        })?;
        Ok((path, bytes))
    }

    /// Each is `None`, with a warning, if it was not found or is damaged. Their sizes are counted before any is
    /// decoded: past the limit none is, and [`Self::finish`] refuses the model.
    pub fn images(&self, encoded: Vec<Encoded>) -> Vec<Option<Arc<Image>>> {
        let claims = encoded
            .iter()
            .filter_map(|(name, bytes)| Some(picture::claimed_size(Path::new(name), bytes.as_deref().ok()?)));
        let [texels, bytes] = claims.fold([0, 0], |sums, claim| [sums[0] + claim[0], sums[1] + claim[1]]);
        let held = self.decoded.fetch_add(bytes, Ordering::Relaxed) + bytes + self.size();
        if self.texels.fetch_add(texels, Ordering::Relaxed) + texels > MAX_TEXELS || self.hold(held).is_err() {
            return vec![None; encoded.len()];
        }
        let decode = |(name, bytes): Encoded| {
            self.hold(0)
                .and(bytes)
                .and_then(|bytes| picture::decode(Path::new(&name), &bytes, false).map_err(|error| error.to_string()))
                .inspect_err(|problem| self.warn(format!("{}: {problem}", super::LOST_TEXTURE)))
                .ok()
                .map(|picture| Arc::new(picture.image))
        };
        parallel::map(encoded, decode)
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

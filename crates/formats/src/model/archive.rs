//! A ZIP file that holds one model with its other files. Nothing of it is written to disk.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use zip::{CompressionMethod, ZipArchive};

use super::confines::{is_remote, last_name, remote};
use super::inflation::{inflate, inflation_limit, is_gzip, too_packed};
use crate::format::{Format, HEAD_BYTES};
use crate::message::quoted;
use crate::{Clause, Limits, Reason, foreign, picture};

/// How many entries are looked into, where no name is a model's.
const MAX_GUESSES: usize = 64;
const MAX_LISTED: usize = 20;

pub struct Archive {
    pub path: PathBuf,
    zip: Mutex<ZipArchive<Cursor<Vec<u8>>>>,
    /// The index of each file, by its [`plain`] name.
    entries: BTreeMap<String, usize>,
    /// Those names, in lower case.
    by_lower_case: HashMap<String, String>,
    /// And by their last parts in lower case.
    by_last_name: HashMap<String, Vec<String>>,
    size: u64,
    unpacked: AtomicU64,
    limits: Limits,
}

/// With `/` between its parts, and no `.` or `..`, which leads no higher than the top.
fn plain(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// What macOS and version control add.
fn is_clutter(name: &str) -> bool {
    name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._") || part == ".git")
}

fn listed(names: &[&str]) -> String {
    // Long names differ at their ends.
    let end = |name: &&str| match name.char_indices().rev().nth(100) {
        Some((start, _)) => format!("`…{}`", &name[start..]),
        None => format!("`{name}`"),
    };
    let shown: Vec<String> = names.iter().take(MAX_LISTED).map(end).collect();
    shown.join(", ") + if names.len() > MAX_LISTED { " and more" } else { "" }
}

impl Archive {
    pub fn new(path: &Path, bytes: Vec<u8>, limits: Limits) -> Result<Self, Clause> {
        let size = bytes.len() as u64;
        let zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| Clause(Reason::Damaged, format!("it is cut off, or not a ZIP package ({error})")))?;
        let file = |index| {
            let entry = zip.by_index_data(index).ok().filter(|entry| entry.is_file())?;
            // macOS writes UTF-8 without the flag that says so.
            let name = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name()).ok()?;
            Some((plain(&name), index)).filter(|(plain, _)| !name.ends_with('\\') && !is_clutter(plain))
        };
        // A model may name a file by the same bytes as the entry has, in an encoding that neither tells.
        let by_bytes = |index| {
            let name = crate::legacy::decode_part(zip.by_index_data(index).ok()?.name_raw()).into_owned();
            file(index).filter(|_| !super::is_model(Path::new(&name))).map(|_| (plain(&name), index))
        };
        let entries: BTreeMap<_, _> =
            (0..zip.len()).flat_map(|index| [file(index), by_bytes(index)]).flatten().collect();
        let mut by_last_name = HashMap::<_, Vec<_>>::new();
        for name in entries.keys() {
            by_last_name.entry(last_name(name).to_lowercase()).or_default().push(name.clone());
        }
        let by_lower_case = entries.keys().rev().map(|name| (name.to_lowercase(), name.clone())).collect();
        Ok(Self {
            path: path.to_owned(),
            zip: zip.into(),
            entries,
            by_lower_case,
            by_last_name,
            size,
            unpacked: 0.into(),
            limits,
        })
    }

    pub fn is_3mf(&self) -> bool {
        self.by_last_name.contains_key(".rels") && self.by_last_name.keys().any(|name| name.ends_with(".model"))
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.zip.into_inner().expect("no holder panics").into_inner().into_inner()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn named_models(&self) -> Vec<&str> {
        let is_model = |format: Format| format.is_model() && format != Format::Zip;
        let those = |test: &dyn Fn(Format) -> bool| {
            Vec::from_iter(self.names().filter(|name| Format::of_name(Path::new(name)).is_some_and(test)))
        };
        Some(those(&|own| is_model(own) && !own.is_often_a_bystander()))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| those(&is_model))
    }

    /// By its first bytes alone.
    fn guess(&self, name: &str) -> Option<Format> {
        let (mut zip, mut head) = (self.zip.lock().expect("no holder panics"), Vec::new());
        let entry = zip.by_index(self.entries[name]).ok()?;
        let size = entry.size();
        entry.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
        Format::of(Path::new(""), &head, size)
    }

    pub fn first(&self) -> Option<&str> {
        self.entries.iter().find(|(_, index)| **index == 0).map(|(name, _)| name.as_str())
    }

    /// That which its kind of package names as the main one: a USDZ file's first, or the one in a ZAE file's manifest.
    fn root(&self) -> Option<&str> {
        let is = |name: &&str, format| Format::of_name(Path::new(name)) == Some(format);
        let is_stored = |index| {
            self.zip
                .lock()
                .expect("no holder panics")
                .by_index_data(index)
                .is_ok_and(|own| own.compression() == CompressionMethod::STORE)
        };
        let is_usdz = super::extension(&self.path).0 == "usdz" || is_stored(0);
        self.first().filter(|name| is_usdz && is(name, Format::Usd)).or_else(|| {
            let manifest = self.unpack(self.by_lower_case.get("manifest.xml")?).ok()?;
            let text = crate::legacy::decode(&manifest);
            let name = text.split_once("<dae_root>")?.1.split(['<', '#']).next()?.trim();
            self.by_lower_case.get(&plain(&crate::legacy::unescape(name)).to_lowercase()).map(String::as_str)
        })
    }

    /// The one model that it holds.
    pub fn model(&self) -> Result<(PathBuf, Format, Vec<u8>), Clause> {
        let refuse = |problem| Err(Clause(Reason::Unsupported, problem));
        let is_scene = |format: Option<Format>| format.is_some_and(|format| !format.is_model());
        let mut scenes = self.names().filter(|name| is_scene(Format::of_name(Path::new(name)))).take(MAX_GUESSES);
        if let Some(scene) = scenes.find(|name| is_scene(self.guess(name))) {
            return refuse(format!(
                "it holds the scene {}, and only a model is read from a ZIP: unpack it",
                quoted(scene)
            ));
        }
        let mut models = self.root().map_or_else(|| self.named_models(), |root| vec![root]);
        if models.is_empty() {
            let unknown = self.names().filter(|name| !picture::has_extension(name)).take(MAX_GUESSES);
            models.extend(unknown.filter(|name| self.guess(name).is_some_and(|of| of.is_model() && of != Format::Zip)));
        }
        let name = match (&models[..], &self.names().collect::<Vec<_>>()[..]) {
            ([name], _) => name,
            ([], []) => return refuse("it holds no files".to_owned()),
            ([], all)
                if let Some((name, verdict)) =
                    all.iter().find_map(|name| Some((name, foreign::verdict(Path::new(name), &[], true)?))) =>
            {
                return refuse(format!("{} in it {verdict}", quoted(name)));
            }
            ([], all) => return refuse(format!("it holds no model ({}), only {}", super::FORMATS, listed(all))),
            (all, _) => {
                return refuse(format!("it holds {} models, {}: unpack it, or pack just one", all.len(), listed(all)));
            }
        };
        let (path, mut bytes) = (self.path.join(name), self.unpack(name)?);
        if is_gzip(&bytes) {
            bytes = inflate(flate2::read::MultiGzDecoder::new(&bytes[..]), self.size, &self.limits)?;
        }
        match Format::of(&path, &bytes, bytes.len() as u64) {
            Some(format) if format.is_model() && format != Format::Zip => Ok((path, format, bytes)),
            _ => refuse(format!("{} in it is not a model", quoted(name))),
        }
    }

    /// All that is unpacked counts toward one limit.
    fn unpack(&self, name: &str) -> Result<Vec<u8>, Clause> {
        let mut zip = self.zip.lock().expect("no holder panics");
        let is_readable = zip.by_index_data(self.entries[name]).is_ok_and(|entry| {
            !entry.encrypted() && [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression())
        });
        if !is_readable {
            let problem = format!("{} can't be unpacked: pack it with Deflate and no password", quoted(name));
            return Err(Clause(Reason::Unsupported, problem));
        }
        let about = |Clause(reason, problem)| Clause(reason, format!("{}: {problem}", quoted(name)));
        let damaged = |error| about(Clause(Reason::Damaged, format!("it is cut off or damaged ({error})")));
        let entry = zip.by_index(self.entries[name]).map_err(damaged)?;
        let size = entry.size();
        if self.unpacked.load(Ordering::Relaxed).saturating_add(size) > inflation_limit(self.size) {
            return Err(too_packed(self.size));
        }
        self.limits.allow(self.size + size)?;
        self.unpacked.fetch_add(size, Ordering::Relaxed);
        // The byte after the last makes it compare the checksum.
        inflate(entry.take(size + 1), self.size, &self.limits).map_err(about)
    }

    /// Reads a file that is named from `folder`, in any letter case. Failing that, it is the only one of that name
    /// anywhere, or the one that is beside the model.
    pub fn read(&self, model: &Path, folder: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), Clause> {
        let within = |folder: &Path, name: &str| {
            plain(&format!("{}/{name}", folder.strip_prefix(&self.path).unwrap_or(Path::new("")).display()))
        };
        let (last, home) = (last_name(name), model.parent().unwrap_or(model));
        let places = [within(folder, name), within(home, last), within(&home.join("textures"), last)];
        let alike = self.by_last_name.get(&last.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let at = |place: &String| {
            let exact = self.entries.get_key_value(place).map(|(name, _)| name);
            exact.or_else(|| self.by_lower_case.get(&place.to_lowercase()))
        };
        let problem = match (places.iter().find_map(at), alike) {
            (Some(found), _) | (None, [found]) => return Ok((self.path.join(found), self.unpack(found)?)),
            (None, []) if is_remote(name) => remote(name),
            (None, []) => format!("{} is missing from the ZIP file", quoted(name)),
            (None, _) => format!("{} is missing, and several other files have its name", quoted(name)),
        };
        Err(Clause(Reason::Io, problem))
    }
}

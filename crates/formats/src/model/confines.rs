//! The rule for which other files a model may read.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::Mutex;

use super::Archive;
use crate::legacy;
use crate::message::quoted;

/// Where an input's other files are.
pub enum Home {
    Folder,
    /// It is only in memory.
    Nowhere,
    Archive(Box<Archive>),
}

#[derive(Default)]
pub struct Confines {
    /// Real paths, of which the first is the model's own folder.
    roots: Vec<PathBuf>,
    /// What each folder holds, by names in lower case. A folder is listed once.
    listings: Mutex<HashMap<PathBuf, HashMap<String, PathBuf>>>,
}

pub fn is_remote(name: &str) -> bool {
    name.contains("://") && !name.starts_with("file://")
}

pub fn remote(name: &str) -> String {
    format!("{} is not fetched, as a model never reads from the network: put the file beside it", quoted(name))
}

/// Without its folders, as any system writes them.
pub fn last_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A root that allows every file.
pub fn everywhere(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.ancestors().last().map(PathBuf::from)
}

impl Home {
    /// For the input at `path`.
    pub fn confines(&self, path: &Path, root: Option<&Path>) -> Confines {
        if matches!(self, Self::Folder) { Confines::new(folder_of(path), root) } else { Confines::default() }
    }
}

impl Confines {
    pub fn new(home: &Path, root: Option<&Path>) -> Self {
        let roots = [home].into_iter().chain(root).filter_map(|root| root.canonicalize().ok()).collect();
        Self { roots, ..Self::default() }
    }

    pub fn allow(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Fails, with a whole clause, if `name` or a link on its way leads outside.
    pub fn admit(&self, folder: &Path, name: &str) -> Result<(), String> {
        let real = || folder.join(legacy::path(&name.replace('\\', "/"))).canonicalize().ok();
        let is_within = self.allow(&as_named(folder, name)) && real().is_none_or(|real| self.allow(&real));
        if is_within { Ok(()) } else { Err(self.outside(name)) }
    }

    fn outside(&self, name: &str) -> String {
        let name = quoted(name);
        if self.roots.is_empty() {
            return format!("{name} is not read, as the input has no folder: give one with --root, or pack a ZIP file");
        }
        format!("{name} is outside the model's folder: put it beside the model, or allow its folder with --root")
    }

    /// The real path of the file where `name` says, or else of one of that name beside the model. A failure is a whole
    /// clause.
    pub fn find(&self, folder: &Path, name: &str) -> Result<PathBuf, String> {
        let (named, last) = (as_named(folder, name), &legacy::path(last_name(name)));
        let beside = self.roots.iter().take(1).flat_map(|home| [home.join(last), home.join("textures").join(last)]);
        let mut is_outside = !self.allow(&named);
        // Nothing outside is so much as looked at, and links are followed before the last check.
        let found = ((!is_remote(name)).then_some(named).into_iter().chain(beside))
            .filter_map(|path| self.roots.iter().find_map(|root| self.in_any_case(root, path.strip_prefix(root).ok()?)))
            .inspect(|path| is_outside |= !self.allow(path))
            .find(|path| self.allow(path) && path.is_file());
        found.ok_or_else(|| match () {
            () if is_remote(name) => remote(name),
            () if is_outside => self.outside(name),
            () => format!("{} is missing", quoted(name)),
        })
    }

    /// The real path of a file under `root`. Models are often made where letter case doesn't count.
    fn in_any_case(&self, root: &Path, relative: &Path) -> Option<PathBuf> {
        let step = |folder: PathBuf, name: Component| {
            Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
                let mut listings = self.listings.lock().expect("no holder panics");
                let listing = listings.entry(folder).or_insert_with_key(|folder| list(folder));
                listing.get(&legacy::folded(name.as_os_str())).cloned()
            })
        };
        relative.components().try_fold(root.to_owned(), step)?.canonicalize().ok()
    }
}

/// Of names that differ only in letter case, the least.
fn list(folder: &Path) -> HashMap<String, PathBuf> {
    let mut names: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names.into_iter().rev().map(|name| (legacy::folded(&name), folder.join(name))).collect()
}

/// Where `name` leads, without a look at what is there.
pub fn as_named(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let name = name.trim_start_matches("file://");
    // A URL has a slash before its drive.
    let on_drive = name.strip_prefix('/').filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":"));
    let named = folder.canonicalize().unwrap_or_default().join(legacy::path(on_drive.unwrap_or(name)));
    without_dots(&verbatim(named))
}

/// With the prefix that real paths have on Windows, such as `\\?\C:\`, so that the two can be compared.
fn verbatim(path: PathBuf) -> PathBuf {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return path };
    let root = match prefix.kind() {
        Prefix::Disk(letter) => format!(r"\\?\{}:\", char::from(letter)),
        Prefix::UNC(server, share) => format!(r"\\?\UNC\{}\{}\", server.display(), share.display()),
        _ => return path,
    };
    Path::new(&root).components().chain(path.components().skip(1)).collect()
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

//! The rule for which other files a model may read.

use std::path::{Component, Path, PathBuf};

use crate::message::quoted;

pub struct Confines {
    /// Real paths, of which the first is the model's own folder.
    roots: Vec<PathBuf>,
}

impl Confines {
    pub fn new(home: &Path, root: Option<&Path>) -> Self {
        Self { roots: [home].into_iter().chain(root).filter_map(|root| root.canonicalize().ok()).collect() }
    }

    fn allow(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// The real path of a file that is just where `name` says.
    pub fn find_exactly(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let named = Some(as_named(folder, name)).filter(|path| self.allow(path))?;
        named.canonicalize().ok().filter(|path| self.allow(path) && path.is_file())
    }

    /// The same, or else one of that name beside the model. A failure is a whole clause.
    pub fn find(&self, folder: &Path, name: &str) -> Result<PathBuf, String> {
        let (spelt, is_remote) = (name.replace('\\', "/"), name.contains("://") && !name.starts_with("file://"));
        let named = as_named(folder, name);
        let file_name = Path::new(spelt.rsplit('/').next().unwrap_or_default());
        let beside =
            self.roots.iter().take(1).flat_map(|home| [home.join(file_name), home.join("textures").join(file_name)]);
        // Nothing outside is so much as looked at, and links are followed before the last check.
        let candidates = (!is_remote).then(|| named.clone()).into_iter().chain(beside);
        let found: Vec<PathBuf> = candidates
            .filter_map(|path| self.roots.iter().find_map(|root| in_any_case(root, path.strip_prefix(root).ok()?)))
            .collect();
        let Some(path) = found.iter().find(|path| self.allow(path) && path.is_file()) else {
            return Err(if is_remote {
                format!(
                    "{} is not fetched, as a model never reads from the network: put the file beside it",
                    quoted(name)
                )
            } else if self.allow(&named) && found.iter().all(|path| self.allow(path)) {
                format!("{} is missing", quoted(name))
            } else {
                format!(
                    "{} is outside the model's folder: put it beside the model, or allow its folder with --root",
                    quoted(name)
                )
            });
        };
        Ok(path.clone())
    }
}

fn as_named(folder: &Path, name: &str) -> PathBuf {
    without_dots(&folder.canonicalize().unwrap_or_default().join(name.replace('\\', "/").trim_start_matches("file://")))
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

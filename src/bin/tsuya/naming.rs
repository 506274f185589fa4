//! The names of outputs, settled before anything is rendered.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use tsuya::{Format, Pass};
use tsuya_formats::is_input;

use crate::console::Failure;

pub const VIEW: &str = "{view}";
const STEM: &str = "{stem}";
pub const PASS: &str = "{pass}";
/// The output where none is named.
pub const STILL: &str = "{stem}.png";

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn is_animated(path: &Path) -> bool {
    has_extension(path, "gif") || has_extension(path, "apng")
}

/// Takes only names that end in an `extension`, so that a slip can't replace a file of another kind.
pub fn file_of_kind(text: &str, extension: &str) -> Result<PathBuf, String> {
    let path = Some(PathBuf::from(text)).filter(|path| is_stdout(path) || has_extension(path, extension));
    path.ok_or_else(|| format!("end it in .{extension}"))
}

pub fn holds(pattern: &Path, placeholder: &str) -> bool {
    pattern.to_str().is_some_and(|text| text.contains(placeholder))
}

pub fn has_placeholder(pattern: &Path) -> bool {
    [STEM, VIEW, PASS].into_iter().any(|placeholder| holds(pattern, placeholder))
}

/// A file of one view.
pub struct Output {
    pub path: PathBuf,
    /// `None` for the picture itself.
    pub pass: Option<Pass>,
    /// Whether the name came from a pattern, in which case its folders are made as they are needed.
    pub is_patterned: bool,
}

impl Output {
    /// From `a.png` to `a.partial.png`.
    pub fn mark_partial(&mut self) {
        if let Some(extension) = self.path.extension() {
            self.path = self.path.with_extension("partial").with_added_extension(extension);
        }
    }
}

/// What the placeholders stand for.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub stem: &'a OsStr,
    /// From 0.
    pub view: usize,
}

impl Names<'_> {
    /// What takes a placeholder's place is not searched for more.
    pub fn output(self, pattern: &Path, pass: Option<Pass>) -> Output {
        let (view, pass_name) =
            (format!("{:04}", self.view + 1), pass.map_or(PASS.to_owned(), |pass| pass.to_string()));
        let fill = |part: &str| OsString::from(part.replace(VIEW, &view).replace(PASS, &pass_name));
        let filled = pattern.to_str().map(|text| text.split(STEM).map(fill).collect::<Vec<_>>().join(self.stem));
        let path = filled.map_or(pattern.to_owned(), PathBuf::from);
        Output { is_patterned: path != pattern, path, pass }
    }

    pub fn outputs<'a>(self, patterns: impl IntoIterator<Item = &'a PathBuf>, passes: &[Pass]) -> Vec<Output> {
        let each = |pattern: &PathBuf| {
            let passes = if holds(pattern, PASS) { passes.iter().copied().map(Some).collect() } else { vec![None] };
            passes.into_iter().map(|pass| self.output(pattern, pass)).collect::<Vec<_>>()
        };
        patterns.into_iter().flat_map(each).collect()
    }
}

/// Fails if the patterns of images can't hold what is asked for.
pub fn check_patterns(patterns: &[PathBuf], passes: &[Pass], has_views: bool, json: bool) -> Result<(), Failure> {
    for pattern in patterns {
        let (format, name) = (Format::from_path(pattern), pattern.display());
        return Err(Failure::usage(match () {
            () if is_stdout(pattern) && json => {
                "--json and `-o -` both need standard output: write the image to a file".to_owned()
            }
            () if is_stdout(pattern) && std::io::stdout().is_terminal() => {
                "`-o -` writes a binary image: pipe it to a program, or add `> image.ppm`".to_owned()
            }
            () if is_stdout(pattern) => continue,
            () if holds(pattern, PASS) && !matches!(format, Some(Format::Png | Format::Npy)) => {
                format!("{name} is for a pass on its own: end it in .png or .npy")
            }
            () if holds(pattern, PASS) && passes.is_empty() => format!("{name} is for passes: name some with --passes"),
            () if is_animated(pattern) && (!has_views || holds(pattern, VIEW)) => format!(
                "{name} is one animation of many views: ask for some, as with `--orbit 60`, and leave out {VIEW}"
            ),
            () if is_animated(pattern) => continue,
            () if pattern.is_dir() && format.is_none() || pattern.to_string_lossy().ends_with('/') => {
                format!("{name} is a folder: name the images in it, as in '{}'", pattern.join(STILL).display())
            }
            () if format.is_none() => format!("{name} names no image format: end it in .png, .jpg, .exr, .npy or .ppm"),
            () if has_views && !holds(pattern, VIEW) => {
                format!("every view would be written to {name}: put {VIEW} in it, or end it in .gif or .apng")
            }
            () => continue,
        }));
    }
    if passes.is_empty() || patterns.iter().any(|pattern| has_extension(pattern, "exr") || holds(pattern, PASS)) {
        return Ok(());
    }
    Err(Failure::usage(
        "passes are channels of an EXR file, or files of their own: add `-o image.exr` or `-o {pass}.npy`",
    ))
}

pub fn check_distinct(outputs: impl IntoIterator<Item = Output>) -> Result<(), Failure> {
    let mut taken = HashSet::new();
    let repeated = outputs.into_iter().find(|output| !is_stdout(&output.path) && !taken.insert(identity(&output.path)));
    repeated.map_or(Ok(()), |output| {
        Err(Failure::usage(format!(
            "two images or other files would be written to {}: put {STEM} in the name, and give each output once",
            output.path.display()
        )))
    })
}

/// A file's name without its extension, and without `.gz`.
pub fn stem(input: &Path) -> &OsStr {
    let is_packed = input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let stem = input.file_stem().unwrap_or_default();
    if is_packed { Path::new(stem).file_stem().unwrap_or(stem) } else { stem }
}

/// Inputs with one stem are told apart by their extensions, and then by number. Letter case doesn't count, because it
/// doesn't on every disk.
pub fn distinct_stems(inputs: &[PathBuf]) -> Vec<OsString> {
    let (mut counts, key) = (HashMap::<_, usize>::new(), |name: &OsStr| name.to_string_lossy().to_lowercase());
    // What can't be rendered, such as the materials beside a model, doesn't take a name from what can.
    inputs.iter().filter(|input| is_input(input)).for_each(|input| *counts.entry(key(stem(input))).or_default() += 1);
    let mut taken: HashSet<String> =
        counts.iter().filter(|(_, count)| **count == 1).map(|(key, _)| key.clone()).collect();
    let name = |input: &PathBuf| {
        if is_input(input) && counts[&key(stem(input))] == 1 {
            return stem(input).to_owned();
        }
        let base = [stem(input), input.extension().unwrap_or_default()].join(OsStr::new("-"));
        let numbered = (2..).map(|number| [&*base, number.to_string().as_ref()].join(OsStr::new("-")));
        [base.clone()].into_iter().chain(numbered).find(|name| taken.insert(key(name))).expect("numbers don't run out")
    };
    inputs.iter().map(name).collect()
}

/// One spelling for all the ways to name a file that may not exist yet.
fn identity(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

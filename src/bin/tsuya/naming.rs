//! The names of outputs, settled before anything is rendered.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use tsuya::{FileKind, Format, Pass, printable};

use crate::console::Failure;
use crate::input::is_stdin;

pub const VIEW: &str = "{view}";
pub const STEM: &str = "{stem}";
pub const PASS: &str = "{pass}";
/// The output where none is named.
pub const STILL: &str = "{stem}.png";
pub const NO_FLOW: &str = "flow leads from one view to the next, each rendered whole: ask for some, as with --orbit, --cameras or --time-range";

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn is_animated(path: &Path) -> bool {
    ["gif", "apng", "mp4"].iter().any(|extension| has_extension(path, extension))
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

/// A warning for each name in braces that is none of the `known` placeholders.
pub fn unknown_placeholders(pattern: &Path, known: &[&str]) -> Vec<String> {
    let text = pattern.to_string_lossy();
    let names = text.split('{').skip(1).filter_map(|rest| Some(format!("{{{}}}", rest.split_once('}')?.0)));
    let mend = if known.is_empty() { "this name has none".to_owned() } else { format!("use {}", known.join(", ")) };
    let warning = |name| printable(format!("{text}: {name} is not a placeholder, and stays as it is: {mend}"));
    names.filter(|name| !known.contains(&name.as_str())).collect::<BTreeSet<_>>().into_iter().map(warning).collect()
}

/// The same for the names of images.
pub fn unknown_in_images(patterns: &[PathBuf]) -> Vec<String> {
    patterns.iter().flat_map(|pattern| unknown_placeholders(pattern, &[STEM, VIEW, PASS])).collect()
}

/// A file of one view.
#[derive(Clone)]
pub struct Output {
    pub path: PathBuf,
    /// `None` for the picture itself.
    pub pass: Option<Pass>,
    /// Whether the name came from a pattern, in which case its folders are made as they are needed.
    pub is_patterned: bool,
    /// What is to be [noted](crate::notes) beside it.
    pub note: Option<String>,
}

impl Output {
    /// For a name that is no pattern, with a warning if it looks like one.
    pub fn plain(path: &Path) -> Self {
        unknown_placeholders(path, &[]).iter().for_each(crate::console::warn);
        Self { path: path.to_owned(), pass: None, is_patterned: false, note: None }
    }

    /// From `a.png` to `a.partial.png`.
    pub fn mark_partial(&mut self) {
        self.mark_unfinished();
        if let Some(extension) = self.path.extension() {
            self.path = self.path.with_extension("partial").with_added_extension(extension);
        }
    }

    /// The way from its folder to a `file`.
    pub fn path_to(&self, file: &Path) -> Option<PathBuf> {
        pathdiff::diff_paths(std::path::absolute(file).ok()?, std::path::absolute(&self.path).ok()?.parent()?)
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
        Output { is_patterned: path != pattern, path, pass, note: None }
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
/// A pattern that `is_sheet` holds all the views.
pub fn check_patterns(
    patterns: &[PathBuf],
    passes: &[Pass],
    (has_views, is_sheet): (bool, &dyn Fn(&PathBuf) -> bool),
    json: bool,
) -> Result<(), Failure> {
    if passes.contains(&Pass::Flow) && !has_views {
        return Err(Failure::usage(NO_FLOW));
    }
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
                "{name} is one animation of many views: ask for some, as with `--orbit 60` or `--frames all`, and leave out {VIEW}"
            ),
            () if is_animated(pattern) => continue,
            () if pattern.is_dir() && format.is_none() || pattern.to_string_lossy().ends_with('/') => {
                format!("{name} is a folder: name the images in it, as in '{}'", pattern.join(STILL).display())
            }
            () if format.is_none() => {
                format!("{name} names no image format: end it in .png, .jpg, .webp, .exr, .npy or .ppm")
            }
            () if has_views && !holds(pattern, VIEW) && !is_sheet(pattern) => {
                format!(
                    "every view would be written to {name}: put {VIEW} in it, end it in .mp4, .gif or .apng, or add --sheet"
                )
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

/// A file's name without its extension, and without `.gz`. It never leads out of a folder, as `..` would.
pub fn stem(input: &Path) -> &OsStr {
    let stem = input.file_stem().unwrap_or_default();
    let stem = if has_extension(input, "gz") { Path::new(stem).file_stem().unwrap_or(stem) } else { stem };
    match () {
        () if is_stdin(input) => "stdin".as_ref(),
        // Windows drops spaces from the end of a name.
        () if stem.as_encoded_bytes().iter().all(|byte| b". ".contains(byte)) => "_".as_ref(),
        () => stem,
    }
}

/// Letter case doesn't count, because it doesn't on every disk.
fn key(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn with_extension(input: &Path) -> OsString {
    [stem(input)].into_iter().chain(input.extension()).collect::<Vec<_>>().join(OsStr::new("-"))
}

/// Inputs with one stem are told apart by their extensions, and then by number.
pub fn distinct_stems(inputs: &[PathBuf]) -> Vec<OsString> {
    // What is not named as a model is, such as the materials beside one, doesn't take a name from what is.
    let rank = |input: &Path| usize::from(FileKind::from_path(input).is_none());
    let mut counts = HashMap::<_, [usize; 2]>::new();
    inputs.iter().for_each(|input| counts.entry(key(stem(input))).or_default()[rank(input)] += 1);
    let is_alone = |input: &Path| counts[&key(stem(input))][..=rank(input)].iter().sum::<usize>() == 1;
    let mut taken: HashSet<_> = inputs.iter().filter(|input| is_alone(input)).map(|input| key(stem(input))).collect();
    let mut next_numbers = HashMap::new();
    let name = |input: &PathBuf| {
        if is_alone(input) {
            return stem(input).to_owned();
        }
        let base = with_extension(input);
        let numbers = next_numbers.entry(key(&base)).or_insert(2_usize..);
        let numbered = numbers.map(|number| [&*base, number.to_string().as_ref()].join(OsStr::new("-")));
        [base.clone()].into_iter().chain(numbered).find(|name| taken.insert(key(name))).expect("numbers don't run out")
    };
    inputs.iter().map(name).collect()
}

/// The distinct stems that another list of inputs would give out otherwise: the numbered ones, and those before them.
pub fn contested_stems(inputs: &[PathBuf]) -> HashSet<OsString> {
    let stems = distinct_stems(inputs);
    let numbered =
        inputs.iter().zip(&stems).filter(|&(input, own)| own != stem(input) && *own != with_extension(input));
    let contested: HashSet<_> = numbered.flat_map(|(input, own)| [key(own), key(&with_extension(input))]).collect();
    stems.into_iter().filter(|own| contested.contains(&key(own))).collect()
}

/// One spelling for all the ways to name a file that may not exist yet.
fn identity(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

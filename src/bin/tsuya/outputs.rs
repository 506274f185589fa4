//! Where images go, settled before anything is rendered.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use tsuya::{Format, Image};

use crate::arguments::Render;
use crate::console::{self, Failure};
use crate::interrupt;

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The outputs of each input.
pub fn plan(arguments: &Render) -> Result<Vec<Vec<PathBuf>>, Failure> {
    let default = [PathBuf::from("{stem}.png")];
    let patterns = if arguments.outputs.is_empty() { &default[..] } else { &arguments.outputs };
    for pattern in patterns {
        if !is_stdout(pattern) && Format::from_path(pattern).is_none() {
            return Err(Failure::usage(format!(
                "{} names no image format: end it in .png, .jpg, .exr or .ppm",
                pattern.display()
            )));
        } else if is_stdout(pattern) && arguments.json {
            return Err(Failure::usage("--json and `-o -` both need standard output: write the image to a file"));
        } else if is_stdout(pattern) && std::io::stdout().is_terminal() {
            return Err(Failure::usage("`-o -` writes a binary image: pipe it to a program, or add `> image.ppm`"));
        }
    }
    if !arguments.passes.is_empty() && !patterns.iter().any(|pattern| Format::from_path(pattern) == Some(Format::Exr)) {
        return Err(Failure::usage("passes are channels of an EXR file: add one, like `-o image.exr`"));
    }
    let expand_all = |stem: &OsString| patterns.iter().map(|pattern| expand(pattern, stem)).collect();
    let plan: Vec<Vec<PathBuf>> = distinct_stems(&arguments.inputs).iter().map(expand_all).collect();
    let mut taken = HashSet::new();
    match plan.iter().flatten().find(|output| !is_stdout(output) && !taken.insert(identity(output))) {
        Some(output) => Err(Failure::usage(format!(
            "two images would be written to {}: put {{stem}} in `-o`, and give each output once",
            output.display()
        ))),
        None => Ok(plan),
    }
}

/// A file's name without its extension, and without `.gz`.
pub fn stem(input: &Path) -> &OsStr {
    let is_packed = input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let stem = input.file_stem().unwrap_or_default();
    if is_packed { Path::new(stem).file_stem().unwrap_or(stem) } else { stem }
}

/// Inputs with one stem are told apart by their extensions, and then by number. Letter case doesn't count, because it
/// doesn't on every disk.
fn distinct_stems(inputs: &[PathBuf]) -> Vec<OsString> {
    let (mut counts, key) = (HashMap::<_, usize>::new(), |name: &OsStr| name.to_string_lossy().to_lowercase());
    // What can't be rendered, such as the materials beside a model, doesn't take a name from what can.
    let is_rendered = |input: &Path| {
        tsuya_formats::model::is_model(input)
            || input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    };
    inputs
        .iter()
        .filter(|input| is_rendered(input))
        .for_each(|input| *counts.entry(key(stem(input))).or_default() += 1);
    let mut taken: HashSet<String> =
        counts.iter().filter(|(_, count)| **count == 1).map(|(key, _)| key.clone()).collect();
    let name = |input: &PathBuf| {
        if is_rendered(input) && counts[&key(stem(input))] == 1 {
            return stem(input).to_owned();
        }
        let base = [stem(input), input.extension().unwrap_or_default()].join(OsStr::new("-"));
        let numbered = (2..).map(|number| [&*base, number.to_string().as_ref()].join(OsStr::new("-")));
        [base.clone()].into_iter().chain(numbered).find(|name| taken.insert(key(name))).expect("numbers don't run out")
    };
    inputs.iter().map(name).collect()
}

fn expand(pattern: &Path, stem: &OsStr) -> PathBuf {
    let Some(text) = pattern.to_str() else { return pattern.to_owned() };
    let parts: Vec<OsString> = text.split("{stem}").map(OsString::from).collect();
    parts.join(stem).into()
}

/// One spelling for all the ways to name a file that may not exist yet.
fn identity(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// The files that a run has read or will read, by their sizes: only files of one size can be the same file.
#[derive(Default)]
pub struct Inputs(HashMap<u64, HashSet<PathBuf>>);

impl Inputs {
    pub fn add(&mut self, files: &[PathBuf]) {
        for (size, file) in files.iter().filter_map(|file| Some((file.metadata().ok()?.len(), file))) {
            self.0.entry(size).or_default().insert(file.clone());
        }
    }

    fn hold(&self, path: &Path) -> bool {
        let alike =
            path.metadata().ok().filter(|metadata| metadata.is_file()).and_then(|metadata| self.0.get(&metadata.len()));
        alike.into_iter().flatten().any(|input| same_file::is_same_file(input, path).unwrap_or(false))
    }
}

/// Fails if `output` can't be written, or is one of `inputs`. The folders of a batch are made as they are needed.
pub fn check(output: &Path, inputs: &Inputs, arguments: &Render) -> Result<(), Failure> {
    if is_stdout(output) {
        return Ok(());
    } else if inputs.hold(output) {
        return Err(Failure::unwritable(output, "it is one of the input files; choose another name with `-o`"));
    }
    if let Some(folder) = output.parent().filter(|_| !arguments.outputs.iter().any(|pattern| pattern == output)) {
        std::fs::create_dir_all(folder).map_err(|error| Failure::unwritable(output, error))?;
    }
    interrupt::postponed(|| tsuya_film::output::probe(output)).map_err(|error| Failure::unwritable(output, error))
}

pub fn write(image: &Image, output: &Path) -> Result<(), Failure> {
    if is_stdout(output) {
        return console::write_to_stdout(&image.encode(Format::Ppm)?);
    }
    // A named pipe needs no temporary file, and may wait for its reader for ever.
    let is_pipe = output.exists() && !output.is_file();
    Ok(if is_pipe { image.save(output) } else { interrupt::postponed(|| image.save(output)) }?)
}

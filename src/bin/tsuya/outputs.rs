//! Where images go, settled before anything is rendered.

use std::collections::HashSet;
use std::ffi::OsString;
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
    let expand_all = |input: &PathBuf| patterns.iter().map(|pattern| expand(pattern, input)).collect();
    let plan: Vec<Vec<PathBuf>> = arguments.inputs.iter().map(expand_all).collect();
    let mut taken = HashSet::new();
    match plan.iter().flatten().find(|output| !is_stdout(output) && !taken.insert(identity(output))) {
        Some(output) => Err(Failure::usage(format!(
            "two images would be written to {}: give inputs different names, and put {{stem}} in `-o`",
            output.display()
        ))),
        None => Ok(plan),
    }
}

fn expand(pattern: &Path, input: &Path) -> PathBuf {
    let Some(text) = pattern.to_str() else { return pattern.to_owned() };
    let parts: Vec<OsString> = text.split("{stem}").map(OsString::from).collect();
    parts.join(input.file_stem().unwrap_or_default()).into()
}

/// One spelling for all the ways to name a file that may not exist yet.
fn identity(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// Fails if `output` can't be written, or is one of `inputs`.
pub fn check(output: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    if is_stdout(output) {
        return Ok(());
    }
    if output.is_file() && inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        return Err(Failure::unwritable(output, "it is one of the input files; choose another name with `-o`"));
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

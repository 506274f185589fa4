//! What a run will write.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tsuya::{Bop, Pass, Series};

use super::flags::Render;
use crate::batch::is_worker;
use crate::console::{self, Failure};
use crate::flags::series::SeriesFlags;
use crate::naming::{self, Names, Output};
use crate::outputs::Inputs;

/// Tells a worker that no input names any of the first views' outputs that are to be replaced.
pub const VETTED: &str = "TSUYA_OUTPUTS_VETTED";

/// The patterns of a run's outputs.
pub struct Plan<'a> {
    pub arguments: &'a Render,
    pub stills: Vec<PathBuf>,
    /// Those of all the views together: animations and sheets.
    pub animations: Vec<PathBuf>,
    pub passes: Vec<Pass>,
    pub series: Series,
    pub has_views: bool,
    /// Under `--skip-existing`, the stems that may have been another input's in an earlier run.
    pub contested_stems: HashSet<OsString>,
    /// About the flags. They have been printed.
    pub warnings: Vec<String>,
}

/// Fails unless the COCO file and the pictures that it names are files.
fn check_coco(arguments: &Render, patterns: &[PathBuf]) -> Result<(), Failure> {
    let Some(file) = &arguments.series.write_coco else { return Ok(()) };
    let first = patterns.iter().find(|pattern| !naming::is_animated(pattern) && !naming::holds(pattern, naming::PASS));
    if naming::is_stdout(file) || first.map_or(arguments.series.write_bop.is_none(), |first| naming::is_stdout(first)) {
        return Err(Failure::usage(
            "a COCO file names a picture for each view: write both to files, as with `-o {view}.png --write-coco coco.json`",
        ));
    }
    Ok(())
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Render) -> Result<Self, Failure> {
        let (mut patterns, is_sheet) = (arguments.files.outputs.clone(), arguments.series.sheet);
        let stills = patterns.iter().filter(|pattern| !naming::is_animated(pattern) && !naming::is_stdout(pattern));
        let has_one_name = stills.chain(&arguments.checkpoint).any(|pattern| !naming::holds(pattern, naming::VIEW));
        // A movie of what may have frames is one of those.
        let has_frames = |input: &PathBuf| {
            ["xyz", "extxyz", "pdb", "gro", "lammpstrj", "dump"].iter().any(|own| naming::has_extension(input, own))
        };
        let is_movie = patterns.iter().any(|pattern| naming::is_animated(pattern))
            && arguments.picture.look.listed_views().is_none()
            && (arguments.picture.look.figure.trajectory.is_some() || arguments.inputs.iter().all(has_frames));
        let asked = arguments.series.series(arguments.picture.seed).or(is_movie.then(|| Series::frames(1, None, 1)));
        let has_room = asked.is_none()
            && (is_sheet || !has_one_name && !patterns.iter().any(|pattern| naming::is_stdout(pattern)));
        let listed = arguments.picture.look.listed_views().filter(|_| has_room);
        let repeated = arguments.picture.look.repeated_view().filter(|_| listed.is_none());
        let series = asked.or(listed).or_else(|| is_sheet.then(|| arguments.picture.look.views_of_sheet()));
        let (has_views, passes) = (series.is_some(), arguments.picture.distinct_passes());
        let is_single = has_views && has_one_name && !is_movie && arguments.series.is_single()?;
        if arguments.shard.is_none() {
            let has_none = patterns.is_empty() && arguments.series.write_bop.is_none();
            patterns.extend(
                has_none.then(|| if has_views && !is_sheet { "{stem}-{view}.png" } else { naming::STILL }.into()),
            );
            let is_whole =
                |pattern: &PathBuf| is_sheet && !naming::is_animated(pattern) && !naming::holds(pattern, naming::VIEW);
            naming::check_patterns(&patterns, &passes, (has_views && !is_single, &is_whole), arguments.json)?;
            if is_sheet && !patterns.iter().any(is_whole) {
                return Err(Failure::usage(
                    "a sheet is one picture: give it an output with no {view}, like `-o sheet.png`",
                ));
            }
        }
        if passes.contains(&Pass::Flow) && arguments.shard.is_some() {
            return Err(Failure::usage(naming::NO_FLOW));
        }
        check_coco(arguments, &patterns)?;
        match &arguments.checkpoint {
            Some(pattern) if naming::is_stdout(pattern) => return Err(Failure::usage("a checkpoint needs a file")),
            Some(pattern) if has_views && !is_single && !naming::holds(pattern, naming::VIEW) => {
                return Err(Failure::usage("each view needs a checkpoint of its own: put {view} in its name"));
            }
            _ => {}
        }
        let SeriesFlags { write_cameras, write_ids, write_bop, write_coco, .. } = &arguments.series;
        let others = [&arguments.checkpoint, write_cameras, write_ids, write_bop, write_coco].into_iter().flatten();
        let mut warnings = naming::unknown_in_images(&patterns);
        warnings
            .extend(others.flat_map(|pattern| naming::unknown_placeholders(pattern, &[naming::STEM, naming::VIEW])));
        warnings.extend(repeated);
        warnings.iter().filter(|_| !is_worker()).for_each(console::warn);
        let contested_stems = naming::contested_stems(if arguments.skip_existing { &arguments.inputs } else { &[] });
        let (animations, stills) = patterns
            .into_iter()
            .partition(|pattern| naming::is_animated(pattern) || (is_sheet && !naming::holds(pattern, naming::VIEW)));
        let series = series.unwrap_or_default();
        Ok(Self { arguments, stills, animations, passes, series, has_views, contested_stems, warnings })
    }

    pub fn of_view(&self, names: Names) -> Vec<Output> {
        names.outputs(self.stills.iter().chain(&self.arguments.checkpoint), &self.passes)
    }

    pub fn of_input(&self, stem: &OsStr) -> Vec<Output> {
        let SeriesFlags { write_cameras, write_ids, write_bop, write_coco, .. } = &self.arguments.series;
        let (names, tables) = (Names { stem, view: 0 }, [write_cameras, write_ids, write_coco].into_iter().flatten());
        let of_bop =
            write_bop.iter().flat_map(|folder| Bop::new(1.0).tables().map(|(file, _)| names.in_bop(folder, file)));
        // These come first, as the others may lie in the folder that is made for them.
        of_bop.chain(names.outputs(self.animations.iter().chain(tables), &self.passes)).collect()
    }

    /// The files that this run must not replace, and whether it is [`VETTED`]. A search of the inputs that is sure to
    /// come is done here, so that it takes none of the first one's time, and is not repeated by each worker.
    pub fn inputs(&self, stems: &[OsString]) -> (Inputs, bool) {
        let (was_vetted, mut is_vetted) = (is_worker() && std::env::var_os(VETTED).is_some(), true);
        let Render { inputs: sources, picture, series, skip_existing, .. } = self.arguments;
        let mut inputs = Inputs::new(sources, picture.look());
        inputs.add(series.cameras.as_slice());
        inputs.add(picture.look.figure.trajectory.as_slice());
        let real_folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
        for (source, stem) in sources.iter().zip(stems) {
            let pictures = self.of_view(Names { stem, view: 0 });
            let is_near = |picture: &Output| {
                real_folder(&picture.path).zip(real_folder(source)).is_some_and(|(own, home)| own.starts_with(home))
            };
            if !skip_existing || !pictures.iter().all(Output::is_there) {
                for Output { path, .. } in pictures.into_iter().chain(self.of_input(stem)) {
                    // A refusal comes in the input's turn.
                    if was_vetted { inputs.vouch_for(path) } else { is_vetted &= inputs.spare(&path).is_ok() }
                }
            } else if pictures.iter().any(is_near) {
                // A texture must not pass for the model's picture.
                inputs.add_files_of(source);
            }
        }
        (inputs, is_vetted)
    }
}

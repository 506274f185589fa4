//! What a run will write.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tsuya::Pass;
use tsuya_formats::model::is_model;

use crate::arguments::{self, Render};
use crate::console::Failure;
use crate::naming::{self, Names, Output};
use crate::outputs::Inputs;

/// The patterns of a run's outputs.
pub struct Plan<'a> {
    pub arguments: &'a Render,
    pub stills: Vec<PathBuf>,
    pub animations: Vec<PathBuf>,
    pub passes: Vec<Pass>,
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Render) -> Result<Self, Failure> {
        let (has_views, passes) = (arguments.series.has_views(), arguments::distinct(&arguments.picture.passes));
        let mut patterns = arguments.files.outputs.clone();
        if arguments.shard.is_none() {
            patterns.extend(
                patterns.is_empty().then(|| if has_views { "{stem}-{view}.png" } else { naming::STILL }.into()),
            );
            naming::check_patterns(&patterns, &passes, has_views, arguments.json)?;
        }
        match &arguments.checkpoint {
            Some(pattern) if naming::is_stdout(pattern) => return Err(Failure::usage("a checkpoint needs a file")),
            Some(pattern) if has_views && !naming::holds(pattern, naming::VIEW) => {
                return Err(Failure::usage("each view needs a checkpoint of its own: put {view} in its name"));
            }
            _ => {}
        }
        let (animations, stills) = patterns.into_iter().partition(|pattern| naming::is_animated(pattern));
        Ok(Self { arguments, stills, animations, passes })
    }

    pub fn of_view(&self, names: Names) -> Vec<Output> {
        names.outputs(self.stills.iter().chain(&self.arguments.checkpoint), &self.passes)
    }

    pub fn of_input(&self, stem: &OsStr) -> Vec<Output> {
        let series = &self.arguments.series;
        Names { stem, view: 0 }
            .outputs(self.animations.iter().chain(&series.write_cameras).chain(&series.write_ids), &[])
    }

    /// An input's textures are known only once it is loaded, and by its turn another's picture may have replaced one.
    /// So those are loaded first that can reach a file which is about to be replaced.
    pub fn spare_later_inputs(&self, stems: &[OsString], inputs: &mut Inputs) {
        let (Render { picture, series, skip_existing, .. }, mut folders) = (self.arguments, HashSet::<PathBuf>::new());
        let real_folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
        let root = picture.common.root.as_ref().and_then(|root| root.canonicalize().ok());
        for (input, stem) in self.arguments.inputs.iter().zip(stems) {
            let reaches = real_folder(input).iter().chain(&root).any(|folder| folders.contains(folder));
            if reaches || (!is_model(input) && !folders.is_empty()) {
                inputs.add_files_of(input, &picture.look());
            }
            let outputs: Vec<_> =
                self.of_view(Names { stem, view: 0 }).into_iter().chain(self.of_input(stem)).collect();
            if *skip_existing && outputs.iter().all(|output| output.path.is_file()) {
                continue;
            }
            for output in outputs.iter().filter(|output| series.has_views() || output.path.is_file()) {
                folders
                    .extend(real_folder(&output.path).iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned));
            }
        }
    }
}

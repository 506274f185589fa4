//! The flags of `tsuya render`.

use std::path::PathBuf;

use clap::Args;
use tsuya::{Pass, Scene, Settings};

use crate::flags::budget::BudgetFlags;
use crate::flags::files::Files;
use crate::flags::picture::Picture;
use crate::flags::series::SeriesFlags;
use crate::flags::serving::ServingFlags;
use crate::flags::values::{maybe, shard};

#[derive(Args)]
#[command(after_help = "Flags override a scene file. Those that are about reading a model don't change one.")]
pub struct Render {
    /// Models (.gltf .glb .fbx .usdz .dae .obj .stl .ply .3mf), splats and scans (.spz .splat .las .laz .e57), molecules and
    /// crystals (.pdb .cif .xyz .sdf .mol2 .gro .lammpstrj POSCAR), fields (.cube .mrc .ccp4 .nii .npy), scene files
    /// (.toml .pbrt), a model in a ZIP file, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "assignment")]
    pub inputs: Vec<PathBuf>,

    /// The inputs of one task of `tsuya farm`
    #[arg(long, value_name = "FILE", hide = true, conflicts_with = "inputs")]
    pub assignment: Option<PathBuf>,

    #[command(flatten)]
    pub files: Files,

    /// Draws the picture in the terminal as well, which works over ssh
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "auto", conflicts_with = "shard")]
    pub show: Option<crate::show::Protocol>,

    /// Leaves out each image whose outputs are all there and finished
    #[arg(long, conflicts_with_all = ["write_bop", "write_coco"])]
    pub skip_existing: bool,

    /// Prints a line of JSON for each image on standard output
    #[arg(long, default_value_if("json_errors", "true", "true"))]
    pub json: bool,

    #[command(flatten)]
    pub picture: Picture,

    #[command(flatten)]
    pub budget: BudgetFlags,

    /// Saves the samples here, now and then and on a signal, and goes on from here if the file exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,

    /// Renders only this share of the image, from 1/N to N/N, into its checkpoint
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "checkpoint", conflicts_with_all = ["outputs", "sheet", "write_bop", "write_coco"])]
    pub shard: Option<[u32; 2]>,

    #[command(flatten)]
    pub series: SeriesFlags,

    #[command(flatten)]
    pub serving: ServingFlags,
}

impl Render {
    /// Those that BOP and COCO are made from.
    pub fn passes_for_labels(&self) -> &'static [Pass] {
        match (&self.series.write_bop, &self.series.write_coco) {
            (Some(_), _) => &[Pass::Object, Pass::Z],
            (None, Some(_)) => &[Pass::Object],
            (None, None) => &[],
        }
    }

    /// A budget takes the place of the scene's count of samples, but not of `--samples`.
    pub fn settings(&self, scene: &Scene) -> Settings {
        let settings = self.budget.budget().apply(self.picture.settings(scene));
        let settings = maybe(settings, self.picture.samples, Settings::with_samples);
        let settings = self.passes_for_labels().iter().copied().fold(settings, Settings::with_pass);
        maybe(settings, self.shard, |settings, [shard, count]| settings.with_shard(shard, count))
    }
}

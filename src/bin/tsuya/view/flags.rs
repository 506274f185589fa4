//! The flags of `tsuya view`.

use std::path::PathBuf;

use clap::Args;

use crate::flags::picture::Picture;

#[derive(Args)]
pub struct View {
    /// A model, molecule or scene file
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// Logs each event with its time, for tests and benchmarks
    #[arg(long, hide = true)]
    pub trace: bool,

    #[command(flatten)]
    pub picture: Picture,
}

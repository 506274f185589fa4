//! The subcommands. Each has its flags in its own module, and none of them imports this one.

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, Parser};
use tsuya::printable;

use crate::check::Check;
use crate::compare::Compare;
use crate::explain::Explain;
use crate::farm::Farm;
use crate::merge::Merge;
use crate::new::New;
use crate::render::Render;
#[cfg(feature = "view")]
use crate::view::View;
use crate::words::words;

/// A ray caster and path tracer that needs no GPU or display
#[derive(Parser)]
#[command(
    name = "tsuya",
    version,
    args_override_self = true,
    after_help = "To start:  tsuya render model.glb\n      or:  tsuya new cover && tsuya render cover.toml"
)]
pub enum Command {
    /// Render models, molecules or scene files to images
    Render(Box<Render>),
    /// List the starter scenes, write one, or write the scene file of a model's look
    New(Box<New>),
    /// Look around a scene in a window, which follows edits to its files
    #[cfg(feature = "view")]
    View(Box<View>),
    /// Tell how one pixel got its colour
    Explain(Box<Explain>),
    /// Tell what a file holds, and why its picture will be blank or wrong
    Check(Box<Check>),
    /// Measure how far an image is from a reference
    Compare(Compare),
    /// Join the shards of a render into its image
    Merge(Merge),
    /// Render many inputs, or one in shards, on a Slurm cluster
    Farm(Box<Farm>),
    /// List what can render on this machine
    Devices,
    /// Print the scene file's JSON Schema, a man page, or a shell's completions
    Generate {
        #[arg(value_name = "WHAT", value_parser = crate::generate::kinds())]
        kind: String,
    },
}

pub fn command() -> clap::Command {
    Command::command().mut_subcommands(crate::flags::help::grouped)
}

/// Exits on wrong usage. Clap's message quotes what was typed, so it is made from the arguments with their control
/// characters spelt out.
pub fn matches() -> ArgMatches {
    command().try_get_matches_from(words()).unwrap_or_else(|error| {
        let spelt = words().iter().map(|word| {
            let (text, spelt) = (word.to_string_lossy(), printable(word.display()));
            if text == spelt { word.clone() } else { OsString::from(spelt) }
        });
        let plain = || clap::Error::new(error.kind()).with_cmd(&command());
        command().try_get_matches_from(spelt).err().unwrap_or_else(plain).exit()
    })
}

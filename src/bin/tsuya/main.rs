//! The `tsuya` command.

#![forbid(unsafe_code)]

mod arguments;
mod budget;
mod check;
mod compare;
mod console;
mod cover;
mod devices;
mod explain;
mod farm;
mod generate;
mod interrupt;
mod look;
mod merge;
mod naming;
mod new;
mod outputs;
mod picture;
mod progress;
mod render;
mod report;
mod series;
mod show;
#[cfg(feature = "view")]
mod view;

use std::process::ExitCode;

use arguments::Command;
use clap::{CommandFactory, FromArgMatches};

fn main() -> ExitCode {
    let matches = Command::command().get_matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    interrupt::install();
    let outcome = match command {
        Command::Render(arguments) => render::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        #[cfg(feature = "view")]
        Command::View(arguments) => view::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Devices => devices::run(),
        Command::Generate { kind } => generate::run(&kind),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Farm(arguments) => farm::run(&arguments, &matches),
    };
    outcome.map_or_else(console::Failure::report, |()| ExitCode::SUCCESS)
}

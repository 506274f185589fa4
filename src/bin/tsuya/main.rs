//! The `tsuya` command.

#![forbid(unsafe_code)]

mod arguments;
mod batch;
mod check;
mod compare;
mod console;
mod cover;
mod devices;
mod explain;
mod farm;
mod flags;
mod generate;
mod input;
mod interrupt;
mod merge;
mod naming;
mod new;
mod notes;
mod outputs;
mod progress;
mod render;
mod report;
mod show;
#[cfg(feature = "view")]
mod view;
mod words;

use std::process::ExitCode;

use arguments::Command;
use clap::FromArgMatches;

/// musl's own allocator hands each large block back to the kernel, which then has to map and clear it again.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let matches = arguments::matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    interrupt::install();
    let outcome = match command {
        Command::Render(arguments) => render::run(*arguments),
        Command::New(arguments) => new::run(&arguments),
        #[cfg(feature = "view")]
        Command::View(arguments) => view::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Devices => devices::run(),
        Command::Generate { kind } => generate::run(&kind, arguments::command()),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Farm(arguments) => farm::run(&arguments, &matches),
    };
    outcome.map_or_else(console::Failure::report, |()| ExitCode::SUCCESS)
}

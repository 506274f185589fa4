//! The `tsuya` command.

#![forbid(unsafe_code)]

mod arguments;
mod console;
mod cover;
mod interrupt;
mod look;
mod new;
mod outputs;
mod progress;
mod render;

use std::process::ExitCode;

use arguments::Command;
use clap::Parser;

fn main() -> ExitCode {
    let command = Command::parse();
    interrupt::install();
    let outcome = match command {
        Command::Render(arguments) => render::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
    };
    outcome.map_or_else(console::Failure::report, |()| ExitCode::SUCCESS)
}

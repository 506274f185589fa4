//! Tests of the library and the command, as users meet them. One binary links faster than many.

mod bad_input;
mod command;
mod geometry;
mod lighting;
mod outputs;
mod particles;
mod references;
mod repeatable;
mod starters;
mod support;

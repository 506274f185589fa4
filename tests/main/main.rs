//! Tests of the library and the command, as users meet them. One binary links faster than many.

mod bad_input;
mod command;
mod film;
mod geometry;
#[cfg(feature = "gpu")]
mod gpu;
mod lamps;
mod lighting;
mod materials;
mod mesh_files;
mod meshes;
mod outputs;

mod check;
mod checkpoints;
mod compare;
mod corpus;
mod data_sets;
mod denoise;
mod explain;
mod farm;
mod gltf;
mod look;
mod model_files;
mod molecules;
mod particles;
mod pbrt;
mod references;
mod repeatable;
mod solids;
mod starters;
mod support;
mod textures;
#[cfg(feature = "view")]
mod view;

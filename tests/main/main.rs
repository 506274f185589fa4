//! Tests of the library and the command, as users meet them. One binary links faster than many.

mod bad_input;
mod check;
mod checkpoints;
mod command;
mod compare;
mod corpus;
mod data_sets;
mod denoise;
mod explain;
mod farm;
mod film;
mod geometry;
mod gltf;
#[cfg(feature = "gpu")]
mod gpu;
mod lamps;
mod lighting;
mod limits;
mod look;
mod materials;
mod mesh_files;
mod meshes;
mod model_files;
mod molecules;
mod outputs;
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

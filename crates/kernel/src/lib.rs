//! Internal to tsuya. Every formula of the renderer, written once over [`Lanes`](tsuya_lanes::Lanes).
//!
//! Nothing here traces a ray or keeps a queue. A device does that, and calls the steps of the [`integrator`].

#![forbid(unsafe_code)]

pub mod body;
pub mod bsdf;
pub mod camera;
pub mod guiding;
pub mod inputs;
pub mod instance;
pub mod integrator;
mod job;
mod lens;
pub mod light;
pub mod medium;
pub mod motion;
pub mod photon;
pub mod ray;
pub mod sampler;
pub mod shape;
pub mod spectrum;
pub mod splat;
pub mod surface;
mod texture;
pub mod transparency;
pub mod warp;

pub use job::{Job, MAX_POOLED, Purpose, TILE_SIDE, World};

/// Compiles the example of a BSDF.
#[cfg(doctest)]
#[doc = include_str!("../../../ARCHITECTURE.md")]
struct Architecture;

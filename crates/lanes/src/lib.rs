//! Internal to tsuya. The numbers that formulas are written over, and the two ways to run them.
//!
//! A formula is generic over [`Lanes`], and handles one path in each lane. [`simd`](mod@simd) runs it on sixteen paths
//! at once. [`record`] runs it once to write down what it does, which gives a shader for the GPU.
//!
//! - Lanes choose with [`Mask::select`], and loop with [`Lanes::repeat`].
//! - `if mask.any()` may skip work that no lane needs. Doing the work anyway must change nothing.
//! - A plain `if` is for what holds throughout a picture. The recorder keeps only the branch that is taken.
//! - A number from the scene comes in through [`uniform`] or a table, so that a change to it needs no new shader.
//! - A function that handles lanes is `#[inline(always)]` or `#[simd]`, and a closure is `#[inline(always)]`.
//!   Otherwise it is compiled without the level's instructions.

extern crate self as tsuya_lanes;

mod lanes;
pub mod math;
mod number;
mod operations;
mod pack;
pub mod record;
pub mod simd;
mod table;
mod vector;

pub use lanes::Lanes;
pub use number::{Float, Mask, Uint, float, has, only, to_float, to_uint, uint, uniform};
pub use pack::Pack;
pub use table::{Fields, Footprint, Gather, Splat, gather_words};
pub use tsuya_lanes_macros::{Pack, simd};
pub use vector::{Frame, Vector};

//! The steps that take a sample from the camera to its colour. Each handles lanes that a device has traced, and hands
//! what comes of them to that device's [`Sink`].

pub mod backdrop;
pub mod crossing;
mod event;
pub mod floor;
mod footprint;
pub mod outlines;
pub mod passes;
pub mod path;
pub mod phong;
mod report;
mod sink;

pub use event::{Emitter, Event};
pub use report::Report;
pub use sink::{ShadowRay, Sink, Sum};

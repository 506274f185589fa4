//! A ray caster and path tracer that needs no GPU, display or system library.
//!
//! Build a [`Scene`] in code or [load](Scene::load) a scene file, model or molecule, compile it into a [`Renderer`], and render it from any
//! [`Camera`]:
//!
//! ```
//! use tsuya::{Background, Camera, Material, Renderer, Scene, Settings, Shape};
//!
//! let mut scene = Scene::new(Camera::look_at([0.0, 1.0, 4.0], [0.0, 0.5, 0.0]));
//! scene.set_background(Background::gradient([1.0, 1.0, 1.0], [0.5, 0.7, 1.0]));
//! scene.add(Shape::plane([0.0; 3], [0.0, 1.0, 0.0]), Material::diffuse([0.5; 3]));
//! scene.add(Shape::sphere([0.0, 0.5, 0.0], 0.5), Material::glass(1.5));
//!
//! let renderer = Renderer::new(&scene, &Settings::default().with_size(160, 90).with_samples(16))?;
//! let image = renderer.render(scene.camera())?;
//! assert_eq!(image.size(), [160, 90]);
//! # Ok::<(), tsuya::Error>(())
//! ```
//!
//! Space is right-handed with y up, angles are degrees, and colours are linear RGB. Constructors take any values;
//! [`Renderer::new`] and [`Renderer::render`] report those that can't be rendered.
//!
//! The `tsuya` command does nothing that the library can't:
//!
//! | To | Use |
//! |---|---|
//! | Limit the time or the noise, and keep a checkpoint | [`Budget`] |
//! | Give an upload a deadline and a limit on memory | [`Limits`], [`Error::reason`] |
//! | Render a turntable, a data set or an animation | [`Series`], [`Views`], [`Movie`] |
//! | Draw a protein, a crystal or a field, with a legend | [`Figure`] |
//! | Label objects, and find optical flow | [`Label`], [`Bop`], [`Coco`], [`Snapshot`] |
//! | Find why a picture is blank | [`Check`] |
//! | Find how a pixel got its colour | [`Renderer::explain`] |
//! | Measure an image against a reference | [`Comparison`] |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod adapter;
mod backend;
mod body;
mod budget;
mod camera;
mod check;
mod choice;
mod clip;
pub mod color;
mod compare;
mod compose;
mod edit;
mod error;
mod explain;
mod faint;
mod figure;
mod files;
mod film;
mod ignored;
mod image;
mod labels;
mod light;
mod limits;
mod lock;
mod look;
mod material;
mod material_keys;
mod medium;
mod memory;
mod mesh;
mod motion;
mod movie;
mod opencv;
mod pace;
mod posing;
mod principled;
mod provenance;
mod renderer;
mod restyle;
mod resume;
mod scene;
mod series;
mod settings;
mod shape;
mod staging;
mod text;
mod texture;
mod views;

pub use adapter::Adapter;
pub use backend::Device;
pub use budget::{Budget, Event};
pub use camera::Camera;
pub use check::{Check, Problem, ProblemKind};
pub use choice::Choice;
pub use clip::Clip;
pub use compare::{Comparison, Pixels};
pub use edit::{LightId, ObjectId};
pub use error::{Error, ErrorKind};
pub use explain::{Explanation, Stroke};
pub use figure::Figure;
pub use files::{FileKind, check_writable, named_files, write_file};
pub use film::Film;
pub use image::Image;
pub use labels::{Bop, Coco, Label, Snapshot};
pub use light::{Background, Light};
pub use limits::Limits;
pub use look::{AtomTypes, Look};
pub use material::Material;
pub use medium::{Field, Grid, Medium};
pub use mesh::Mesh;
pub use motion::Motion;
pub use movie::Movie;
pub use renderer::Renderer;
pub use scene::Scene;
pub use series::Series;
pub use settings::Settings;
pub use shape::Shape;
pub use text::printable;
pub use texture::{Input, Texture};
pub use tsuya_cpu::SimdLevel;
pub use tsuya_figure::{Coloring, Style};
pub use tsuya_film::{Format, Pass};
pub use tsuya_formats::Reason;
pub use tsuya_formats::cameras::CameraFormat;
pub use tsuya_look::{Axis, Finish, Lighting, Quality};
pub use tsuya_scene::{
    Channel, Denoiser, Filter, Fresnel, Mapping, Method, Projection, Scatter, Studio, ToneMapping, Transfer,
    Visibility, Wrap,
};
pub use views::Views;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;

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

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod backend;
mod camera;
mod error;
mod film;
mod image;
#[doc(hidden)]
pub mod internal;
mod light;
mod look;
mod material;
mod mesh;
mod provenance;
mod renderer;
mod scene;
mod settings;
mod shape;
mod texture;
mod views;

pub use backend::Device;
pub use camera::Camera;
pub use error::{Error, ErrorKind};
pub use film::Film;
pub use image::Image;
pub use light::{Background, Light};
pub use look::Look;
pub use material::Material;
pub use mesh::Mesh;
pub use renderer::Renderer;
pub use scene::Scene;
pub use settings::Settings;
pub use shape::Shape;
pub use texture::{Input, Texture};
pub use tsuya_cpu::SimdLevel;
pub use tsuya_film::{Format, Pass};
pub use tsuya_formats::look::{Axis, Finish, Lighting, Quality};
pub use tsuya_formats::model::{Coloring, Style};
pub use tsuya_scene::{Channel, Denoiser, Filter, Fresnel, Method, Scatter, ToneMapping, Transfer, Visibility, Wrap};
pub use views::Views;

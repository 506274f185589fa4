//! What the command does, done through the library.

mod budgets;
mod composing;
mod limits;
mod reasons;
mod series;
mod setters;
mod settings;

use std::ops::ControlFlow;

use tsuya::{Camera, Error, ErrorKind, Light, Material, Scene, Shape};

use crate::support::*;

/// A grey ball on a floor, under a white sky and a point light.
fn ball() -> Scene {
    let mut scene = furnace(Camera::look_at([0.0, 0.0, 4.0], ORIGIN));
    scene.add_light(Light::point([0.0, 3.0, 3.0], [9.0; 3]));
    scene.add(Shape::sphere(ORIGIN, 1.0), Material::diffuse(0.5));
    scene.add(Shape::plane([0.0, -1.0, 0.0], UP), Material::diffuse(0.5));
    scene
}

fn go_on(_: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, kind: ErrorKind, phrase: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(phrase), "{error:?}");
}

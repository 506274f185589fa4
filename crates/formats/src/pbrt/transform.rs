//! The current transform, and the statements that change it.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use super::files::IMPORT_END;
use super::motion::Animated;
use super::statement::Statement;
use crate::Error;
use crate::message::quoted;

#[derive(Clone, Default)]
pub struct Transforms {
    pub current: Animated,
    /// Which of its two ends statements leave alone.
    frozen: [bool; 2],
    saved: Vec<(Animated, [bool; 2])>,
    systems: HashMap<String, Animated>,
}

impl Transforms {
    /// It must see every statement. Returns whether there is nothing more to this one.
    pub fn follow(&mut self, statement: &mut Statement, warn: impl Fn(String)) -> Result<bool, Error> {
        match statement.keyword {
            "Identity" => self.change(|_| DAffine3::IDENTITY),
            "Transform" => matrix(statement).map(|matrix| self.change(|_| matrix))?,
            "ConcatTransform" => self.append(matrix(statement)?),
            "Translate" => self.append(DAffine3::from_translation(statement.numbers()?.into())),
            "Scale" => self.append(DAffine3::from_scale(statement.numbers()?.into())),
            "Rotate" => self.append(rotation(statement)?),
            "LookAt" => self.append(look_at(statement)?.inverse()),
            "CoordinateSystem" => _ = self.systems.insert(statement.string()?.0, self.current),
            "CoordSysTransform" => match statement.string()?.0 {
                name if self.systems.contains_key(&name) => self.current = self.systems[&name],
                name => warn(format!("there is no coordinate system {}, so the transform stays", quoted(&name))),
            },
            "ActiveTransform" => match statement.token() {
                Some(time @ ("All" | "StartTime" | "EndTime")) => {
                    self.frozen = [time == "EndTime", time == "StartTime"]
                }
                _ => return Err(statement.error("this needs a time", "add `All`, `StartTime` or `EndTime`")),
            },
            other => {
                self.note(other);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn note(&mut self, keyword: &str) {
        match keyword {
            "Camera" => _ = self.systems.insert("camera".to_owned(), self.current.map(|end| end.inverse())),
            "WorldBegin" => {
                (self.current, self.frozen) = Default::default();
                self.systems.insert("world".to_owned(), self.current);
            }
            "AttributeBegin" | "TransformBegin" | "Import" | "ObjectBegin" => {
                self.saved.push((self.current, self.frozen))
            }
            "AttributeEnd" | "TransformEnd" | IMPORT_END | "ObjectEnd" => {
                (self.current, self.frozen) = self.saved.pop().unwrap_or((self.current, self.frozen));
            }
            _ => {}
        }
    }

    fn change(&mut self, change: impl Fn(DAffine3) -> DAffine3) {
        (0..2).filter(|&end| !self.frozen[end]).for_each(|end| self.current[end] = change(self.current[end]));
    }

    fn append(&mut self, step: DAffine3) {
        self.change(|current| current * step);
    }
}

/// The transform at each statement that defines a texture or a medium, by its index. Faults wait for their turn.
pub fn at_definitions(statements: &[Statement]) -> HashMap<usize, DAffine3> {
    let mut transforms = Transforms::default();
    let at = |(index, &(mut statement)): (usize, &Statement)| {
        _ = transforms.follow(&mut statement, drop);
        matches!(statement.keyword, "Texture" | "MakeNamedMedium").then_some((index, transforms.current[0]))
    };
    statements.iter().enumerate().filter_map(at).collect()
}

fn rotation(statement: &mut Statement) -> Result<DAffine3, Error> {
    let [degrees, axis @ ..] = statement.numbers::<4>()?;
    let axis = DVec3::from(axis).try_normalize().or((degrees == 0.0).then_some(DVec3::X));
    let axis = axis.ok_or_else(|| statement.error("its axis has no length", "write the angle, then x y z"))?;
    Ok(DAffine3::from_axis_angle(axis, degrees.to_radians()))
}

/// Written column by column.
fn matrix(statement: &mut Statement) -> Result<DAffine3, Error> {
    let matrix = DMat4::from_cols_array(&statement.numbers()?);
    let matrix = matrix / matrix.w_axis.w;
    let is_affine = matrix.row(3).abs_diff_eq(DVec4::W, 1e-5);
    is_affine.then(|| DAffine3::from_mat4(matrix)).ok_or_else(|| {
        statement.error("this matrix has a perspective", "write it by columns, with the translation in the last four")
    })
}

/// From the camera to the world. To pbrt, right is up × forward.
fn look_at(statement: &mut Statement) -> Result<DAffine3, Error> {
    let numbers = statement.numbers::<9>()?;
    let [eye, target, up] = [0, 3, 6].map(|first| DVec3::from_slice(&numbers[first..]));
    let forward = (target - eye).normalize_or_zero();
    let right = up.cross(forward).try_normalize().ok_or_else(|| {
        statement.error("this has no direction, or looks along its up vector", "write the eye, the target, then up")
    })?;
    Ok(DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), eye))
}

//! Where an object or one of its instances stands.

use glam::{DAffine3, DMat4, DVec3};
use tsuya_scene::object::{check_transform, placement};
use tsuya_scene::{Movement, Object, check};

use super::form::Form;
use super::table::Table;
use super::value::{FromValue, Value};
use crate::Error;
use crate::anchor::Placement;

/// Where an object stands as the shutter opens, and how it goes on from there.
#[derive(Clone, Copy)]
pub struct Course {
    pub placement: Placement,
    /// Its own, and then its instance's: each at rest, and in motion if it moves.
    links: [(DAffine3, Option<Movement>); 2],
}

impl Course {
    /// Of one instance of an object that has the course `self`.
    pub fn within(self, outer: Self) -> Self {
        Self { placement: outer.placement * self.placement, links: [self.links[0], outer.links[0]] }
    }

    /// Puts an object whose coordinates are measured from `anchor` into a scene's, measured from `scene_anchor`.
    pub fn place(&self, object: Object, [anchor, scene_anchor]: [DVec3; 2]) -> Object {
        let (mut motion, transform) =
            (object.motion.clone(), self.placement.between(anchor, scene_anchor) * object.transform);
        if self.links.iter().any(|(_, movement)| movement.is_some()) {
            let steps = self.links.iter().filter_map(|(_, movement)| *movement).map(|own| own.steps());
            // Two movements that are each straight may make a curve together.
            let steps = steps.reduce(|own, outer| (own + outer).max(16)).unwrap_or(1);
            motion = object.carried(steps, |time| {
                let [own, outer] = self.links.map(|(rest, movement)| movement.map_or(rest, |own| own.at(time)));
                outer * own * DAffine3::from_translation(anchor)
            });
        }
        Object { transform, motion, ..object }
    }
}

/// One number for all axes, or one for each.
pub fn factors(scale: Value) -> Result<DVec3, Error> {
    f64::read(scale).map(DVec3::splat).or_else(|_| DVec3::read(scale))
}

/// The scale, the rotation and the translation, or else the matrix.
fn keys(table: &mut Table) -> Result<([Option<DVec3>; 3], Option<DAffine3>), Error> {
    let scale = table.value("scale", Form::Defined("scale")).map(factors).transpose()?;
    let numbers = [scale, table.optional("rotate")?, table.optional("translate")?];
    let [_, degrees, offset] = numbers.map(|own| own.unwrap_or_default().as_vec3());
    table.check_now(check::vector("rotate", degrees).and(check::vector("translate", offset)))?;
    match table.value("matrix", Form::Defined("matrix")) {
        Some(value) if numbers != [None; 3] => {
            Err(value.error("the object is placed twice", "keep either `matrix`, or `scale`, `rotate` and `translate`"))
        }
        value => Ok((numbers, value.map(matrix).transpose()?)),
    }
}

pub fn course(table: &mut Table) -> Result<Course, Error> {
    let ([scale, rotate, translate], matrix) = keys(table)?;
    let first = [scale.unwrap_or(DVec3::ONE), rotate.unwrap_or_default(), translate.unwrap_or_default()];
    let numbers = |last: [Option<DVec3>; 3]| {
        let [scale, rotate, translate] = [0, 1, 2].map(|key| [first[key], last[key].unwrap_or(first[key])]);
        Movement::Numbers { scale, rotate, translate }
    };
    let [factors, degrees, offset] = first.map(DVec3::as_vec3);
    let by_numbers = || Placement { rounded: placement(factors, degrees, offset), exact: numbers([None; 3]).at(0.0) };
    let own = matrix.map_or_else(by_numbers, Placement::from);
    table.check_now(check_transform(if matrix.is_some() { "matrix" } else { "scale" }, &own.rounded))?;
    let movement = |mut motion: Table| {
        let movement = match keys(&mut motion)? {
            (_, Some(last)) => Movement::Matrices([own.exact, last]),
            (last, None) if matrix.is_none() => numbers(last),
            _ => return Err(motion.error("the object is placed by a `matrix`", "give its motion a `matrix` too")),
        };
        motion.check(check_transform("motion", &movement.at(1.0).as_affine3a()).and_then(|()| movement.validate()))?;
        Ok(movement)
    };
    let movement = table.optional("motion")?.map(movement).transpose()?;
    Ok(Course { placement: own, links: [(own.exact, movement), (DAffine3::IDENTITY, None)] })
}

fn matrix(value: Value) -> Result<DAffine3, Error> {
    let row = |row| {
        let entries = value.part(row).toml.get_ref().as_array()?.iter().map(|entry| f64::read(value.part(entry)).ok());
        <[f64; 4]>::try_from(entries.collect::<Option<Vec<f64>>>()?).ok()
    };
    let rows = value.toml.get_ref().as_array().and_then(|rows| rows.iter().map(row).collect::<Option<Vec<_>>>());
    const LAST: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    match rows.as_deref() {
        Some(&[x, y, z] | &[x, y, z, LAST]) => {
            Ok(DAffine3::from_mat4(DMat4::from_cols_array_2d(&[x, y, z, LAST]).transpose()))
        }
        Some([_, _, _, _]) => Err(value.error(
            "the last row of `matrix` is not [0, 0, 0, 1]",
            "write it row by row, with the translation in the last column",
        )),
        _ => Err(value.mismatch("three or four rows of four numbers", "[[1, 0, 0, 5], [0, 1, 0, 0], [0, 0, 1, 0]]")),
    }
}

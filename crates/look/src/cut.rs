//! A clipping plane as a user asks for it.

use std::fmt;
use std::str::FromStr;

use glam::{DVec3, Mat3, Vec3};
use tsuya_scene::{Clip, Named, Scene};

use crate::Axis;

/// What lies on the side that `normal` points to is cut away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub normal: Vec3,
    /// By default, the middle of the scene's box.
    pub point: Option<DVec3>,
    /// Whether `normal` is of the scene once it stands upright, and not in its file's coordinates.
    pub is_upright: bool,
}

const SIDES: [(&str, Vec3); 6] = [
    ("front", Vec3::Z),
    ("back", Vec3::NEG_Z),
    ("left", Vec3::NEG_X),
    ("right", Vec3::X),
    ("top", Vec3::Y),
    ("bottom", Vec3::NEG_Y),
];

impl Cut {
    /// `upright` is what stands the `scene` up.
    pub fn within(&self, scene: &Scene, upright: Mat3) -> Clip {
        let own = if self.is_upright { upright.transpose() * self.normal } else { self.normal };
        let middle = scene.bounds().map_or(DVec3::ZERO, |[min, max]| min.midpoint(max).as_dvec3());
        // The point of the plane that is nearest to the scene is the one that single precision holds best.
        let normal = own.as_dvec3().normalize_or_zero();
        let height = self.point.map_or(0.0, |point| (point - scene.anchor - middle).dot(normal));
        Clip { point: (middle + normal * height).as_vec3() + 0.0, normal: own + 0.0 }
    }
}

impl FromStr for Cut {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(&(_, normal)) = SIDES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(Self { normal, point: None, is_upright: true });
        }
        let numbers = |text: &str| -> Option<Vec<f64>> {
            text.split(',').map(|part| part.trim().parse().ok().filter(|own: &f64| own.abs() <= 1e12)).collect()
        };
        let vector = |text: &str| Some(DVec3::from_array(numbers(text)?.try_into().ok()?));
        let (side, place) = text.split_once('=').map_or((text, None), |(side, place)| (side, Some(place)));
        let axis = Axis::ALL.iter().find(|axis| axis.name().eq_ignore_ascii_case(side.trim().trim_start_matches('+')));
        let normal = axis.map(|axis| axis.upright().row(1)).or_else(|| Some(vector(side)?.as_vec3()));
        let point = |place: &str| match numbers(place)?[..] {
            [coordinate] if axis.is_some() => Some(DVec3::splat(coordinate)),
            _ => vector(place),
        };
        match (normal.filter(|normal| normal.length() > 1e-9), place.map(point)) {
            (Some(normal), point @ (None | Some(Some(_)))) => Ok(Self { normal, point: point.flatten(), is_upright: false }),
            _ => Err("write the side to cut away, like front, x or -z, or with its place, like y=0.2, or a normal and a point, like 1,1,0=0,0.5,0".to_owned()),
        }
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Vec3 { x, y, z } = self.normal + 0.0;
        write!(formatter, "{}{x},{y},{z}", if self.is_upright { "upright " } else { "" })?;
        self.point.map_or(Ok(()), |DVec3 { x, y, z }| write!(formatter, "={x},{y},{z}"))
    }
}

//! Quadrics. Each is a profile, along which v runs, swept about z as u runs.

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec3};
use tsuya_scene::{Mesh, Shape};

use super::mesh::{Needs, add_grid};
use crate::Error;
use crate::pbrt::parameters::Parameters;

pub const KINDS: [&str; 6] = ["sphere", "disk", "cylinder", "cone", "paraboloid", "hyperboloid"];
const CELLS_AROUND: u32 = 128;

/// The least and greatest z.
fn heights(given: &Parameters, [low, high]: [f32; 2]) -> Result<[f32; 2], Error> {
    let (one, other) = (given.number("zmin", low)?, given.number("zmax", high)?);
    Ok([one.min(other), one.max(other)])
}

/// A shape of ours and its own transform, where one has the same form, front and coordinates.
pub fn exact(given: &Parameters, needs: Needs) -> Result<Option<(Shape, DAffine3)>, Error> {
    let (radius, sign) = (given.number("radius", 1.0)?.abs(), if needs.is_reversed { -1.0 } else { 1.0 });
    let shape = match given.kind() {
        _ if given.number("phimax", 360.0)? < 360.0
            || radius == 0.0
            || needs.triangles
            || (needs.maps.normals && needs.is_mirrored != needs.is_reversed) =>
        {
            None
        }
        "sphere" => {
            let [low, high] = heights(given, [-radius, radius])?;
            // This takes our pole and seam to pbrt's.
            let turn = DAffine3::from_mat3(DMat3::from_cols(DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X));
            let sphere = Shape::Sphere { center: Vec3::ZERO, radius: radius * sign };
            return Ok((low <= -radius && high >= radius).then_some((sphere, turn)));
        }
        "disk" if !needs.coordinates && given.number("innerradius", 0.0)? == 0.0 => {
            Some(Shape::Disk { center: Vec3::Z * given.number("height", 0.0)?, normal: Vec3::Z * sign, radius })
        }
        "cylinder" if !needs.coordinates && !needs.is_reversed => {
            let [from, to] = heights(given, [-1.0, 1.0])?.map(|height| Vec3::Z * height);
            Some(Shape::Cylinder { from, to, radius, caps: false })
        }
        _ => None,
    };
    Ok(shape.map(|shape| (shape, DAffine3::IDENTITY)))
}

pub fn tessellated(given: &Parameters) -> Result<Mesh, Error> {
    let (radius, sweep) = (given.number("radius", 1.0)?.abs(), given.number("phimax", 360.0)?.clamp(0.0, 360.0));
    let straight = |from: Vec3, to: Vec3| -> Box<dyn Fn(f64) -> DVec3> {
        Box::new(move |v| from.as_dvec3().lerp(to.as_dvec3(), v))
    };
    let (rim, wide) = (|z: f32| Vec3::new(radius, 0.0, z), f64::from(radius));
    let (profile, cells_along): (Box<dyn Fn(f64) -> DVec3>, u32) = match given.kind() {
        "sphere" => {
            let [from, to] =
                heights(given, [-radius, radius])?.map(|z| (f64::from(z) / wide.max(1e-30)).clamp(-1.0, 1.0).acos());
            let polar = move |v: f64| from + (to - from) * v;
            (Box::new(move |v| DVec3::new(polar(v).sin(), 0.0, polar(v).cos()) * wide), 64)
        }
        "paraboloid" => {
            let [low, high] = heights(given, [0.0, 1.0])?.map(f64::from);
            let z = move |v: f64| low + (high - low) * v;
            (Box::new(move |v| DVec3::new(wide * (z(v) / high.max(1e-30)).max(0.0).sqrt(), 0.0, z(v))), 128)
        }
        "disk" => {
            let height = given.number("height", 0.0)?;
            (straight(rim(height), Vec3::new(given.number("innerradius", 0.0)?, 0.0, height)), 16)
        }
        "cylinder" => heights(given, [-1.0, 1.0]).map(|[low, high]| (straight(rim(low), rim(high)), 1))?,
        "cone" => (straight(rim(0.0), Vec3::Z * given.number("height", 1.0)?), 16),
        _ => (straight(given.point("p1", Vec3::ZERO)?, given.point("p2", Vec3::ONE)?), 48),
    };
    let mut mesh = Mesh::default();
    add_grid(&mut mesh, UVec2::new(CELLS_AROUND, cells_along), |at| {
        // A whole turn ends on the very points that it began with.
        let (turn, v) = (DMat3::from_rotation_z(f64::from(at.x * sweep % 360.0).to_radians()), f64::from(at.y));
        let near = v.clamp(2e-6, 1.0 - 2e-6);
        let normal = DVec3::Z.cross(profile(near)).cross(profile(near + 1e-6) - profile(near - 1e-6));
        ((turn * profile(v)).as_vec3(), (turn * normal.normalize_or_zero()).as_vec3(), at)
    });
    Ok(mesh)
}

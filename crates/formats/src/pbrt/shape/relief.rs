//! The frames in which pbrt applies bump and normal maps.
//!
//! A normal map's second axis is always normal × tangent, even where v runs the other way. On a mesh with normals, so
//! is a bump map's. Version 4 then gives both axes the length of ∂p/∂u, and version 3 gives them a length of -1.

use std::sync::Arc;

use glam::{Affine2, DMat3, DVec4, UVec2, Vec2, Vec3};
use tsuya_scene::{Input, Material, Mesh, Relief, Texture};

use super::mesh;
use crate::Error;
use crate::pbrt::bake;
use crate::pbrt::context::Context;
use crate::pbrt::version::Version;

/// Slopes that are off by more than this factor, in the mean, are warned of.
const TOLERATED_FACTOR: f32 = 1.5;

/// The kinds of relief that follow a surface's coordinates.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Maps {
    pub normals: bool,
    pub bumps: bool,
}

impl Maps {
    pub fn of(material: &Material) -> Self {
        let is_flat = |input: &Input| input.texture.as_ref().is_some_and(|texture| !texture.is_spatial());
        let own = Self {
            normals: matches!(material.relief, Some(Relief::Normal(_))),
            bumps: matches!(&material.relief, Some(Relief::Bump(height)) if is_flat(height)),
        };
        let parts = material.parts().iter().map(|part| Self::of(part));
        parts.fold(own, |all, part| Self { normals: all.normals || part.normals, bumps: all.bumps || part.bumps })
    }
}

/// ∂p/∂u and ∂p/∂v, if the triangle's coordinates span an area.
fn derivatives(mesh: &Mesh, triangle: [u32; 3]) -> Option<[Vec3; 2]> {
    let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
    let [own, next, last] = triangle.map(|index| mesh.uvs[0].get(index as usize).copied().unwrap_or_default());
    let (first, second) = (next - own, last - own);
    let along = [(b - a) * second.y - (c - a) * first.y, (c - a) * first.x - (b - a) * second.x];
    Some(along.map(|along| along / first.perp_dot(second)))
        .filter(|along| along.iter().all(|own| own.try_normalize().is_some()))
}

/// Unless it has its own, gives it tangents if v runs against normal × tangent anywhere. `is_mirrored` is of its
/// transform.
pub fn orient(mut mesh: Mesh, is_mirrored: bool) -> Mesh {
    let sign = if is_mirrored { -1.0 } else { 1.0 };
    mesh.tangents.iter_mut().for_each(|tangent| tangent.w = sign);
    let runs_against = |&[a, b, c]: &[u32; 3]| {
        let [own, next, last] = [a, b, c].map(|index| mesh.uvs[0][index as usize]);
        (next - own).perp_dot(last - own) * sign < 0.0
    };
    if mesh.uvs[0].is_empty() || !mesh.tangents.is_empty() || !mesh.triangles.iter().any(runs_against) {
        return mesh;
    }
    let tangent = |&triangle: &[u32; 3]| derivatives(&mesh, triangle).map_or(Vec3::ZERO, |along| along[0].normalize());
    let tangents = mesh.triangles.iter().flat_map(|triangle| [tangent(triangle).extend(sign); 3]).collect();
    Mesh { tangents, ..mesh::loose(&mesh, &mesh.triangles) }
}

impl Context<'_> {
    /// For a mesh with normals: the one tilt for a slope of 1 that is nearer to pbrt's than a true bump map is.
    pub(super) fn tilt(&self, mesh: &Mesh, linear: DMat3) -> Result<Option<f32>, Error> {
        if self.version == Version::V3 {
            return Ok(Some(-1.0));
        }
        self.charge(mesh.triangles.len())?;
        // By area: 1, the logarithm of the length along u, its square, and the square of that of the stretch along v.
        let mut sums = DVec4::ZERO;
        for &triangle in &mesh.triangles {
            let Some(along) = derivatives(mesh, triangle) else { continue };
            let ([u, v], [a, b, c]) = (
                along.map(|own| (linear * own.as_dvec3()).length().ln()),
                triangle.map(|index| mesh.positions[index as usize]),
            );
            sums += DVec4::new(1.0, u, u * u, (v - u).powi(2)) * f64::from((b - a).cross(c - a).length());
        }
        let [_, length, square, stretch] = (sums / sums.x).as_vec4().to_array();
        // One tilt errs along both axes, and a true bump map only along v.
        let spread = 2.0 * (square - length * length);
        if spread.min(stretch).sqrt() > TOLERATED_FACTOR.ln() {
            self.reading.warn("bumps are not as steep as pbrt's where a mesh's coordinates are stretched unevenly");
        }
        // Rounded, so that meshes that are alike share a material.
        Ok((stretch > spread.max(0.0) + 1e-3).then(|| ((-length * 256.0).round() / 256.0).exp()))
    }

    /// The normal map that tilts by so much for each unit of the `height`'s slope. `None` if it has no slopes to map.
    pub(super) fn normal_map(&self, height: &Input, tilt: f32) -> Result<Option<Input>, Error> {
        let Some(texture) = height.texture.as_ref().filter(|own| !own.is_spatial() && !own.nearest) else {
            return Ok(None);
        };
        let size = UVec2::new(texture.image.width, texture.image.height);
        let (raw, step) =
            (Texture { range: [Vec3::ZERO, Vec3::ONE], ..Texture::clone(texture) }, size.as_vec2().recip());
        let key = format!("slopes {:?}", (Arc::as_ptr(&raw.image), raw.srgb, raw.channel, raw.wrap));
        let slopes = self.remembered(key, vec![raw.image.clone()], || {
            self.charge(size.as_usizevec2().element_product() * 6)?;
            // Each texel lies between four of the height's.
            let painted = bake::paint(size, true, &|place| {
                let [own, right, up, far] =
                    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|to| bake::texel(&raw, place + to * step).x);
                (Vec2::new(own + up - right - far, own + right - up - far) / (2.0 * step)).extend(1.0)
            });
            Ok(painted.into())
        })?;
        let [low, high] = height.ends().map(|end| end.x);
        let density = Vec2::new(raw.transform.matrix2.x_axis.x, raw.transform.matrix2.y_axis.y).abs();
        let normals = Texture {
            image: slopes.texture.expect("it was painted").image.clone(),
            channel: None,
            transform: Affine2::from_translation(-step / 2.0) * raw.transform,
            range: [Vec3::splat(0.5), Vec3::ONE],
            ..raw
        };
        Ok(Some(Input::from(normals).scaled((density * (high - low) * tilt).extend(1.0))))
    }
}

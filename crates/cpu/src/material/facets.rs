//! A rough surface as countless tiny mirrors whose normals follow the GGX distribution (Walter et al. 2007), with
//! Smith's height-correlated masking (Heitz 2014).

use std::f32::consts::PI;

use tsuya_compile::material::{Detail, SHARP_ROUGHNESS, Slot};
use tsuya_compile::rules::SHARP_ALPHA;

use super::Site;
use crate::inputs::Details;
use crate::lanes::math::{rest, sin_cos_turns};
use crate::lanes::*;
use crate::warp::{self, Square};

#[derive(Clone, Copy)]
pub struct Facets<S: Simd> {
    /// 0 where sharp.
    pub roughness: Float<S>,
    pub sharp: Mask<S>,
    /// Where the tangent matters.
    pub anisotropic: Mask<S>,
    /// Along the tangent and across it.
    alpha: [Float<S>; 2],
    /// Its x and y.
    tangent: [Float<S>; 2],
}

/// Light that goes by way of the facets with one normal, before the share that they reflect or refract.
pub struct Glint<S: Simd> {
    /// Between the view and that normal.
    pub cosine: Float<S>,
    pub value: Float<S>,
    pub density: Float<S>,
}

impl<S: Simd> Facets<S> {
    #[inline(always)]
    pub fn new(roughness: Float<S>) -> Self {
        let (sharp, simd) = (roughness.simd_lt(SHARP_ROUGHNESS), roughness.token());
        let alpha = sharp.select(float(simd, SHARP_ALPHA), roughness * roughness);
        let (anisotropic, tangent) = (Mask::splat(simd, false), [float(simd, 1.0), float(simd, 0.0)]);
        Self { roughness: only(roughness, !sharp), sharp, anisotropic, alpha: [alpha; 2], tangent }
    }

    #[inline(always)]
    pub fn brushed(self, anisotropy: Float<S>, [x, y]: [Float<S>; 2], mask: Mask<S>) -> Self {
        let across = (self.alpha[0] * rest(anisotropy)).max(SHARP_ROUGHNESS * SHARP_ROUGHNESS);
        let alpha = [self.alpha[0], (mask & !self.sharp).select(across, self.alpha[1])];
        Self { anisotropic: mask, alpha, tangent: [mask.select(x, self.tangent[0]), only(y, mask)], ..self }
    }

    #[inline(always)]
    pub fn load(site: &Site<S>, details: &Details<S>) -> Self {
        let (facets, inputs) = (
            Self::new(site.inputs.share(Slot::Roughness)),
            site.inputs.within(has(details.switches, Detail::ANISOTROPIC)),
        );
        let (Some([mapping, _]), true) = (&inputs.surface.mappings, inputs.mask.any_true()) else { return facets };
        // The tangent turns from u toward v.
        let (u, v) =
            (site.frame.local(mapping.along_u.normalize_any()), site.frame.local(mapping.along_v.normalize_any()));
        let (sin, cos) = sin_cos_turns(inputs.get(Slot::Rotation).x * (1.0 / 360.0));
        let sin = u.cross(v).z.simd_lt(0.0).select(-sin, sin);
        let turned =
            Vector::new(u.x.mul_sub(cos, u.y * sin) + 1e-12, u.x.mul_add(sin, u.y * cos), float(inputs.simd(), 0.0))
                .normalize();
        facets.brushed(inputs.share(Slot::Anisotropy), [turned.x, turned.y], inputs.mask)
    }

    /// Into the frame whose x is the tangent.
    #[inline(always)]
    pub fn aligned(&self, Vector { x, y, z }: Vector<S>) -> Vector<S> {
        let [cos, sin] = self.tangent;
        Vector::new(x.mul_add(cos, y * sin), y.mul_sub(cos, x * sin), z)
    }

    #[inline(always)]
    fn stretched(&self, Vector { x, y, z }: Vector<S>) -> Vector<S> {
        Vector::new(x * self.alpha[0], y * self.alpha[1], z)
    }

    /// A normal, by how much of the view its facets fill (Dupuy and Benyoub 2023, "Sampling visible GGX normals with
    /// spherical caps").
    #[inline(always)]
    pub fn sample(&self, view: Vector<S>, (u, v): Square<S>) -> Vector<S> {
        let view = self.stretched(self.aligned(view)).normalize();
        let halfway = warp::direction(rest(u).mul_sub(view.z + 1.0, view.z), v) + view;
        let (Vector { x, y, z }, [cos, sin]) = (self.stretched(halfway), self.tangent);
        let normal = Vector::new(x.mul_sub(cos, y * sin), x.mul_add(sin, y * cos), z.max(1e-9)).normalize();
        Vector::select(self.sharp, Vector::splat(view.simd(), glam::Vec3::Z), normal)
    }

    /// By way of the facets with this `normal`. `spreading` is the ratio of solid angles of normals and of lights,
    /// times the cosine between normal and view.
    #[inline(always)]
    fn glint(&self, view: Vector<S>, light: Vector<S>, normal: Vector<S>, spreading: Float<S>) -> Glint<S> {
        let (Vector { x, y, z }, [along, across]) = (self.aligned(normal), self.alpha);
        let ellipse = Vector::new(x / along, y / across, z).length_squared();
        let facets = spreading * 2.0 / (ellipse * along * ellipse * across * PI);
        let (view_extent, light_extent, light_cosine) = (self.extent(view), self.extent(light), light.z.abs());
        let value = facets * light_cosine / view_extent.mul_add(light_cosine, light_extent * view.z.abs());
        Glint { cosine: view.dot(normal), value, density: facets / (view.z.abs() + view_extent) }
    }

    /// cos × (1 + 2Λ).
    #[inline(always)]
    fn extent(&self, direction: Vector<S>) -> Float<S> {
        self.stretched(self.aligned(direction)).length_squared().sqrt()
    }

    /// For a light above the surface.
    #[inline(always)]
    pub fn reflection(&self, view: Vector<S>, light: Vector<S>) -> Glint<S> {
        self.glint(view, light, (view + light).normalize(), float(view.simd(), 0.25))
    }

    /// For a light below it, and where any facet bends the one into the other.
    #[inline(always)]
    pub fn refraction(&self, view: Vector<S>, light: Vector<S>, ratio: Float<S>) -> (Glint<S>, Mask<S>) {
        let halfway = light.along(view, ratio);
        let normal = halfway.flip(halfway.z.simd_lt(0.0)).normalize();
        let (cos_in, cos_out) = (view.dot(normal), -light.dot(normal));
        (
            self.glint(view, light, normal, cos_in * cos_out / halfway.length_squared()),
            cos_in.simd_gt(0.0) & cos_out.simd_gt(0.0),
        )
    }

    /// Of the facets that the view sees, the share that the light sees too.
    #[inline(always)]
    pub fn lit(&self, view: Vector<S>, light: Vector<S>) -> Float<S> {
        let (view_extent, cosine) = (self.extent(view), light.z.abs());
        cosine * (view.z + view_extent) / view_extent.mul_add(cosine, self.extent(light) * view.z)
    }
}

/// The view's mirror image in a facet.
#[inline(always)]
pub fn mirrored<S: Simd>(view: Vector<S>, normal: Vector<S>) -> Vector<S> {
    (-view).along(normal, view.dot(normal) * 2.0)
}

/// Where the view goes through a facet, given the cosine beyond it.
#[inline(always)]
pub fn refracted<S: Simd>(view: Vector<S>, normal: Vector<S>, ratio: Float<S>, cos_out: Float<S>) -> Vector<S> {
    (-view * ratio).along(normal, view.dot(normal).mul_sub(ratio, cos_out))
}

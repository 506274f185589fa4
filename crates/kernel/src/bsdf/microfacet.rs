//! A rough surface as countless tiny mirrors whose normals follow the GGX distribution (Walter et al. 2007), with
//! Smith's height-correlated masking (Heitz 2014).

use std::f32::consts::{PI, TAU};

use tsuya_compile::material::{Detail, SHARP_ROUGHNESS, Slot};

use super::ShadingPoint;
use crate::inputs::{Details, Inputs};
use crate::shape::Mapping;
use crate::warp::{self, Square};
use tsuya_lanes::math::{lerp, one_minus, sin_cos_turns};
use tsuya_lanes::*;

/// Sharp microfacets all lie flat. With this alpha the usual formulas still give the right ratio of value to pdf.
const SHARP_ALPHA: f32 = 1e-5;

#[derive(Clone, Copy)]
pub struct Microfacet<L: Lanes> {
    /// 0 where `delta`.
    pub roughness: Float<L>,
    /// Where it is a perfect mirror.
    pub delta: Mask<L>,
    /// Where the tangent matters.
    pub anisotropic: Mask<L>,
    /// Along the tangent and across it.
    alpha: [Float<L>; 2],
    /// Its x and y.
    tangent: [Float<L>; 2],
}

/// Light that goes by way of the microfacets with one normal, before the share that they reflect or refract.
pub struct MicrofacetTerm<L: Lanes> {
    /// Between the view and that normal.
    pub cosine: Float<L>,
    pub value: Float<L>,
    pub pdf: Float<L>,
}

impl<L: Lanes> Microfacet<L> {
    #[inline(always)]
    pub fn new(roughness: Float<L>) -> Self {
        let (delta, lanes) = (roughness.lt(SHARP_ROUGHNESS), roughness.lanes());
        let alpha = delta.select(float(lanes, SHARP_ALPHA), roughness * roughness);
        let (anisotropic, tangent) = (Mask::splat(lanes, false), [float(lanes, 1.0), float(lanes, 0.0)]);
        Self { roughness: only(roughness, !delta), delta, anisotropic, alpha: [alpha; 2], tangent }
    }

    #[inline(always)]
    pub fn brushed(self, anisotropy: Float<L>, [x, y]: [Float<L>; 2], mask: Mask<L>) -> Self {
        let across = (self.alpha[0] * one_minus(anisotropy)).max(SHARP_ROUGHNESS * SHARP_ROUGHNESS);
        let alpha = [self.alpha[0], (mask & !self.delta).select(across, self.alpha[1])];
        Self { anisotropic: mask, alpha, tangent: [mask.select(x, self.tangent[0]), only(y, mask)], ..self }
    }

    #[inline(always)]
    pub fn load(point: &ShadingPoint<L>, details: &Details<L>) -> Self {
        let (microfacet, inputs) =
            (Self::new(point.inputs.share(Slot::Roughness)), point.inputs.within(details.has(Detail::ANISOTROPIC)));
        let (Some([mapping, _]), true) = (&inputs.surface.mappings, inputs.mask.any()) else { return microfacet };
        microfacet.brushed(inputs.share(Slot::Anisotropy), tangent(point, mapping, turns(&inputs)), inputs.mask)
    }

    /// As `KHR_materials_anisotropy` has it: the grain only ever makes a surface rougher.
    #[inline(always)]
    pub fn load_principled(point: &ShadingPoint<L>, details: &Details<L>) -> Self {
        let (roughness, inputs) =
            (point.inputs.share(Slot::Roughness), point.inputs.within(details.has(Detail::ANISOTROPIC)));
        let (Some([mapping, _]), true) = (&inputs.surface.mappings, inputs.mask.any()) else {
            return Self::new(roughness);
        };
        let (strength, across, mut turns) = (inputs.share(Slot::Anisotropy), roughness * roughness, turns(&inputs));
        let along = lerp(across, float(inputs.lanes(), 1.0), strength * strength);
        if inputs.materials.any_nonzero(Slot::AnisotropyDirection) {
            // Black is no unit vector, and stands for no map.
            let map = inputs.get(Slot::AnisotropyDirection);
            turns += only(math::atan2(map.y - 0.5, map.x - 0.5) / TAU, map.is_nonzero());
        }
        let anisotropy = one_minus(across / along.max(1e-12));
        Self::new(inputs.mask.select(along.sqrt(), roughness)).brushed(
            anisotropy,
            tangent(point, mapping, turns),
            inputs.mask,
        )
    }

    /// The roughness across the tangent over that along it.
    #[inline(always)]
    pub fn evenness(&self) -> Float<L> {
        (self.alpha[1] / self.alpha[0]).sqrt()
    }

    /// Of isotropic microfacets whose slopes are as steep on the whole.
    #[inline(always)]
    pub fn mean_roughness(&self) -> Float<L> {
        let [along, across] = self.alpha;
        self.anisotropic.select((along.mul_add(along, across * across) * 0.5).sqrt().sqrt(), self.roughness)
    }

    /// The direction with this cosine that is halfway between the tangent and the bitangent.
    #[inline(always)]
    pub fn diagonal(&self, cosine: Float<L>) -> Vector<L> {
        let ([cos, sin], reach) = (self.tangent, (one_minus(cosine * cosine) * 0.5).sqrt());
        Vector::new((cos - sin) * reach, (cos + sin) * reach, cosine)
    }

    /// Into the frame whose x is the tangent.
    #[inline(always)]
    pub fn aligned(&self, Vector { x, y, z }: Vector<L>) -> Vector<L> {
        let [cos, sin] = self.tangent;
        Vector::new(x.mul_add(cos, y * sin), y.mul_sub(cos, x * sin), z)
    }

    #[inline(always)]
    fn stretched(&self, Vector { x, y, z }: Vector<L>) -> Vector<L> {
        Vector::new(x * self.alpha[0], y * self.alpha[1], z)
    }

    /// A normal, by how much of the view its microfacets fill (Dupuy and Benyoub 2023, "Sampling visible GGX normals with
    /// spherical caps").
    #[inline(always)]
    pub fn sample(&self, view: Vector<L>, (u, v): Square<L>) -> Vector<L> {
        let view = self.stretched(self.aligned(view)).normalize();
        let halfway = warp::direction(one_minus(u).mul_sub(view.z + 1.0, view.z), v) + view;
        let (Vector { x, y, z }, [cos, sin]) = (self.stretched(halfway), self.tangent);
        let normal = Vector::new(x.mul_sub(cos, y * sin), x.mul_add(sin, y * cos), z.max(1e-9)).normalize();
        self.delta.select(Vector::unit_z(view.lanes()), normal)
    }

    /// D, the GGX distribution of normals (Heitz 2014, eq. 85).
    #[inline(always)]
    fn distribution(&self, normal: Vector<L>) -> Float<L> {
        let (Vector { x, y, z }, [alpha_x, alpha_y]) = (self.aligned(normal), self.alpha);
        let ellipse = Vector::new(x / alpha_x, y / alpha_y, z).length_squared();
        (ellipse * alpha_x * ellipse * alpha_y * PI).recip()
    }

    /// G1 over the cosine: Smith's masking, the share of the microfacets that one direction sees (eq. 43).
    #[inline(always)]
    fn smith_g1_over_cosine(&self, direction: Vector<L>) -> Float<L> {
        float(direction.lanes(), 2.0) / (direction.z.abs() + self.extent(direction))
    }

    /// G2 over the view's cosine: the share that both directions see, with their heights correlated (eq. 99).
    #[inline(always)]
    fn smith_g2_over_cosine(&self, view: Vector<L>, light: Vector<L>) -> Float<L> {
        light.z.abs() * 2.0 / self.extent(view).mul_add(light.z.abs(), self.extent(light) * view.z.abs())
    }

    /// By way of the microfacets with this `normal`. `jacobian` is the ratio of solid angles of normals and of lights,
    /// times the cosine between normal and view.
    #[inline(always)]
    fn term(&self, view: Vector<L>, light: Vector<L>, normal: Vector<L>, jacobian: Float<L>) -> MicrofacetTerm<L> {
        let d = self.distribution(normal) * jacobian;
        let (value, pdf) = (d * self.smith_g2_over_cosine(view, light), d * self.smith_g1_over_cosine(view));
        MicrofacetTerm { cosine: view.dot(normal), value, pdf }
    }

    /// cos × (1 + 2Λ).
    #[inline(always)]
    fn extent(&self, direction: Vector<L>) -> Float<L> {
        self.stretched(self.aligned(direction)).length_squared().sqrt()
    }

    /// For a light above the surface.
    #[inline(always)]
    pub fn reflection(&self, view: Vector<L>, light: Vector<L>) -> MicrofacetTerm<L> {
        self.term(view, light, (view + light).normalize(), float(view.lanes(), 0.25))
    }

    /// For a light below it, and where any facet bends the one into the other.
    #[inline(always)]
    pub fn refraction(&self, view: Vector<L>, light: Vector<L>, ratio: Float<L>) -> (MicrofacetTerm<L>, Mask<L>) {
        let halfway = light.along(view, ratio);
        let normal = halfway.flip(halfway.z.lt(0.0)).normalize();
        let (cos_in, cos_out) = (view.dot(normal), -light.dot(normal));
        (self.term(view, light, normal, cos_in * cos_out / halfway.length_squared()), cos_in.gt(0.0) & cos_out.gt(0.0))
    }

    /// G2 / G1: of the microfacets that the view sees, the share that the light sees too.
    #[inline(always)]
    pub fn shadowing(&self, view: Vector<L>, light: Vector<L>) -> Float<L> {
        self.smith_g2_over_cosine(view, light) / self.smith_g1_over_cosine(view)
    }
}

#[inline(always)]
fn turns<L: Lanes>(inputs: &Inputs<L>) -> Float<L> {
    inputs.get(Slot::Rotation).x * (1.0 / 360.0)
}

/// Its x and y in the shading frame. It turns from u toward v.
#[inline(always)]
fn tangent<L: Lanes>(point: &ShadingPoint<L>, mapping: &Mapping<L>, turns: Float<L>) -> [Float<L>; 2] {
    let (u, v) =
        (point.frame.local(mapping.along_u.normalize_any()), point.frame.local(mapping.along_v.normalize_any()));
    let (sin, cos) = sin_cos_turns(turns);
    let sin = u.cross(v).z.lt(0.0).select(-sin, sin);
    let turned =
        Vector::new(u.x.mul_sub(cos, u.y * sin) + 1e-12, u.x.mul_add(sin, u.y * cos), float(turns.lanes(), 0.0))
            .normalize();
    [turned.x, turned.y]
}

/// The view's mirror image in a facet.
#[inline(always)]
pub fn mirrored<L: Lanes>(view: Vector<L>, normal: Vector<L>) -> Vector<L> {
    (-view).along(normal, view.dot(normal) * 2.0)
}

/// Where the view goes through a facet, given the cosine beyond it.
#[inline(always)]
pub fn refracted<L: Lanes>(view: Vector<L>, normal: Vector<L>, ratio: Float<L>, cos_out: Float<L>) -> Vector<L> {
    (-view * ratio).along(normal, view.dot(normal).mul_sub(ratio, cos_out))
}

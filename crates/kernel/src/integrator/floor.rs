//! The shadow on the floor.
//!
//! It is all there to begin with, and light that arrives takes it away, so the light of its shadow rays is below zero. It
//! fades with its caster's distance because those rays are of random length. Unlike any others they are refracted by glass.

use tsuya_compile::Tables;
use tsuya_compile::light::Floor;
use tsuya_compile::material::{Detail, Kind, Slot};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

use super::{ShadowRay, Sink, Sum};
use crate::bsdf::fresnel::Dielectric;
use crate::bsdf::half_of;
use crate::inputs::Inputs;
use crate::ray::Ray;
use crate::warp::Square;

/// A ray that glass has turned so often is lost.
pub(super) const MAX_TURNS: u32 = 10;

/// From a `point` of the floor at some `moment`, toward a light that is chosen by its share.
#[inline(always)]
pub(super) fn shadow_ray<'a, L: Lanes>(
    floor: &Floor,
    (point, moment): (Vector<L>, Uint<L>),
    (choice, length): Square<L>,
    light: Vector<L>,
) -> ShadowRay<'a, L> {
    let lanes = moment.lanes();
    let choice = to_uint(choice * uniform(lanes, floor.directions.len() as f32));
    let origin = Vector { y: uniform(lanes, floor.height), ..point };
    let direction = Gather::new(&floor.directions, choice).group(0).0;
    let ray = Ray { origin, direction, left: Uint::uniform(lanes, floor.id), left_instance: moment };
    ShadowRay { ray, reach: length * uniform(lanes, floor.reach), light, bodies: None }
}

/// The `shadow` ray's light is how much of the floor the camera sees.
#[inline(always)]
pub(super) fn catch_shadow<L: Lanes>(sink: &mut impl Sink<L>, slots: Uint<L>, shadow: ShadowRay<L>, mask: Mask<L>) {
    let share = Vector::all(shadow.light.mean());
    sink.add(Sum::Marks, slots, (share, float(slots.lanes(), 0.0)), mask);
    sink.add_if_visible(Sum::Marks, slots, &ShadowRay { light: -share, ..shadow }, mask & share.x.gt(0.0));
}

/// Whether the scene has a floor, and glass that its shadow rays may go through.
#[inline(always)]
pub fn is_lit_through_glass(tables: &Tables) -> bool {
    tables.lights.floor.is_some() && tables.materials.has_glass()
}

/// Which shadow rays are the floor's, by their light.
#[inline(always)]
pub fn are_its_own<L: Lanes>(light: Vector<L>) -> Mask<L> {
    light.max_element().le(0.0)
}

/// The materials that may be glass.
#[inline(always)]
pub(super) fn is_glass<L: Lanes>(inputs: &Inputs<L>) -> Mask<L> {
    inputs.of_kind(Kind::Glass) | inputs.of_kind(Kind::RoughGlass) | inputs.is_nonzero(Slot::Transmission)
}

pub(super) struct Refraction<L: Lanes> {
    pub ray: Ray<L>,
    pub weight: Vector<L>,
    /// Where it is not totally reflected.
    pub through: Mask<L>,
}

/// As if the glass were smooth. Its light changes as much as the sky's does from the old direction to the new, and that
/// draws the caustic.
#[inline(never)]
#[simd]
pub(super) fn refract<L: Lanes>(lanes: L, floor: &Floor, inputs: &Inputs<L>) -> Refraction<L> {
    let (surface, one, ior) = (inputs.surface, float(lanes, 1.0), inputs.get(Slot::Ior).x.max(0.01));
    let clear = one_minus(inputs.share(Slot::Metallic)) * inputs.share(Slot::Transmission);
    let (view, is_thin) = (surface.view, inputs.switched(Detail::THIN));
    let normal = view.dot(surface.smooth_normal).gt(0.0).select(surface.smooth_normal, surface.contact.normal);
    let (cosine, ratio) = (view.dot(normal), (surface.contact.front | is_thin).select(ior.recip(), ior));
    let (reflectance, cos_out) = Dielectric { ratio, fresnel: inputs.fresnel(), specular: one }.split(cosine);
    let (through, color) = (cos_out.gt(0.0), inputs.color(Slot::Color));
    let turned =
        through.select((view * -ratio).along(normal, ratio * cosine - cos_out), (-view).along(normal, cosine * 2.0));
    let direction = is_thin.select(-view, turned.normalize());
    let direction = surface.bend(direction, through, surface.is_astray(direction, through));
    let passed = is_thin.select(color, half_of(color)) * one_minus(reflectance);
    let gain = inputs.of_kind(Kind::Principled).select(clear, one) * glow(floor, direction) / glow(floor, -view);
    Refraction {
        ray: surface.spawn(direction, through),
        weight: through.select(passed, Vector::one(lanes)) * gain,
        through,
    }
}

#[inline(always)]
fn glow<L: Lanes>(floor: &Floor, direction: Vector<L>) -> Float<L> {
    const SIDE: u32 = Floor::GLOW_SIDE as u32;
    let half = 0.5 * SIDE as f32;
    let (x, z) = (to_uint(direction.x.mul_add(half, half).max(0.0)), to_uint(direction.z.mul_add(half, half).max(0.0)));
    Float::from_bits(gather_words(bytemuck::cast_slice(&floor.glow), z.min(SIDE - 1) * SIDE + x.min(SIDE - 1)))
}

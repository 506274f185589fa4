//! Reads a principled material's inputs, and works out what depends only on them and on the view.

use tsuya_compile::material::{Detail, Slot};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;
use tsuya_scene::Fresnel;

use super::{CoveredGlass, LOBES, Left, Lobe, Principled};
use crate::bsdf::conductor::many_bounces;
use crate::bsdf::fold::over_cosines;
use crate::bsdf::fresnel::Dielectric;
use crate::bsdf::gloss::{Gloss, Side};
use crate::bsdf::layers::{Layers, Passage};
use crate::bsdf::microfacet::Microfacet;
use crate::bsdf::{RoughGlass, ShadingPoint, glass};

#[inline(never)]
#[simd]
pub fn load<'a, L: Lanes>(lanes: L, place: &mut Option<Principled<'a, L>>, point: &ShadingPoint<'a, '_, L>) {
    let (inputs, zero, details) = (&point.inputs, Vector::zero(lanes), point.inputs.details());
    let (microfacet, color) = (Microfacet::load_principled(point, &details), inputs.color(Slot::Color));
    let (metal, specular, ior) = (inputs.share(Slot::Metallic), inputs.share(Slot::Specular), glass::ior(point));
    let (clear, is_thin) = (one_minus(metal) * inputs.share(Slot::Transmission), details.has(Detail::THIN));
    let (specular_color, matte, solid) =
        (inputs.get(Slot::SpecularColor), one_minus(metal) - clear, only(clear, !is_thin));
    let (mut translucent, mut diffused, mut guide_color) = (zero.x, [color * matte, zero], color);
    if inputs.materials.any_nonzero(Slot::DiffuseTransmission) {
        translucent = matte * inputs.share(Slot::DiffuseTransmission);
        let inputs = inputs.within(translucent.gt(0.0));
        let beyond = inputs.get(Slot::DiffuseTransmissionColor).clamp(0.0, 1.0).only(inputs.mask);
        diffused = [color * (matte - translucent), beyond * translucent];
        guide_color = color.along(beyond - color, translucent);
    }
    let principled = place.insert(Principled {
        gloss: Gloss::new(point, microfacet, (color, metal), (specular_color, specular), ior),
        color,
        guide_color,
        metal,
        matte,
        thin: only(clear, is_thin),
        solid,
        translucent,
        pane: details.has(Detail::PANE) & microfacet.delta,
        glass: None,
        layers: None,
        out: Passage::open(lanes),
        covered_glass: CoveredGlass { again: float(lanes, 1.0), returned: zero.x, mirrored: zero.x },
        diffused,
        returned: [zero; 2],
        chances: [zero.x; LOBES],
    });
    principled.gloss.load_film(point);
    if (inputs.mask & solid.gt(0.0)).any() {
        let dielectric = Dielectric { ratio: ior, fresnel: uint(lanes, Fresnel::Exact as u32), specular };
        let own = principled.glass.insert(RoughGlass::new(point, &details, microfacet, dielectric, color));
        own.tints[0] = inputs.surface.contact.front.select(specular_color.clamp(0.0, 1.0), own.tints[0]);
        if let Some(film) = &principled.gloss.film {
            own.film = Some((film.own, principled.gloss.f0));
        }
    }
    Layers::load_into(&mut principled.layers, point);
    principled.face(lanes, point.view);
}

/// A mean of what gets past the layers, by some weight for each direction.
#[derive(Clone, Copy, Pack)]
struct MeanPast<L: Lanes> {
    sum: Float<L>,
    weight: Float<L>,
}

impl<L: Lanes> MeanPast<L> {
    /// With no weight at all, the mean is 1.
    #[inline(always)]
    fn new(lanes: L) -> Self {
        Self { sum: float(lanes, 1e-12), weight: float(lanes, 1e-12) }
    }

    #[inline(always)]
    fn with(self, past: Float<L>, weight: Float<L>) -> Self {
        Self { sum: past.mul_add(weight, self.sum), weight: self.weight + weight }
    }

    #[inline(always)]
    fn get(&self, covered: Mask<L>) -> Float<L> {
        covered.select((self.sum / self.weight).max(1e-6), float(covered.lanes(), 1.0))
    }
}

impl<L: Lanes> Principled<'_, L> {
    /// Works out what the layers do to the view. Returns what is left on the mean, and the gloss's mean spill.
    #[inline(never)]
    #[simd]
    fn cover(&mut self, lanes: L, view: Vector<L>, mean: &Side<L>) -> (Left<L>, Float<L>) {
        let Some(layers) = &self.layers else { return (Left::bare(mean), float(lanes, 0.0)) };
        let (covered, microfacet) = (layers.present(), &self.gloss.microfacet);
        self.out = layers.passage(view);
        let [reaching, missing, in_glass] = over_cosines(
            covered,
            [MeanPast::new(lanes); 3],
            #[inline(always)]
            |[reaching, missing, mut in_glass], cosine, weight| {
                let (direction, past) = (microfacet.diagonal(cosine), layers.level_passage(cosine).past_both);
                let bare = Left::bare(&self.gloss.side(Some(direction)));
                if let Some(glass) = &self.glass {
                    in_glass = in_glass.with(past, glass.loss_on_both_sides(direction) * weight);
                }
                [reaching.with(past, bare.reaching * weight), missing.with(past, bare.missing * weight), in_glass]
            },
        );
        if let Some(glass) = &self.glass {
            let (covered, (beyond, passed)) = (covered & self.solid.gt(0.0), glass.through(view));
            let spill = self.solid * glass.spill(lanes, &layers.drops, Some(view), covered);
            let mirrored = self.solid * passed * (self.out.past_both - layers.passage(beyond).past_both).max(0.0);
            self.covered_glass = CoveredGlass {
                again: self.out.past_both / in_glass.get(covered),
                returned: spill / glass.spill(lanes, &layers.drops, None, covered).max(1e-12),
                mirrored: only(mirrored, covered & microfacet.delta),
            };
            self.chances[Lobe::Matte as usize] = spill;
        }
        let spill = self.gloss.spill(lanes, &layers.drops, None, covered);
        (Left::covered(mean, [reaching.get(covered), missing.get(covered)], spill), spill)
    }

    /// Works out what depends on the view.
    #[inline(always)]
    fn face(&mut self, lanes: L, view: Vector<L>) {
        let (side, mean_side, brightest) =
            (self.gloss.side(Some(view)), self.gloss.side(None), self.color.max_element());
        let (mut mean, mut sheen) = (Left::bare(&mean_side), float(lanes, 0.0));
        let mut bounced = many_bounces(self.gloss.mean_metal, mean_side.loss);
        if self.layers.is_some() {
            let spill;
            (mean, spill) = self.cover(lanes, view, &mean_side);
            // Spill has been tinted only once.
            bounced = bounced.along(self.gloss.mean_metal - bounced, spill / mean.missing.max(1e-12));
        }
        if let Some(layers) = &self.layers {
            sheen = self.out.past_coat * layers.sheen_color.max_element() * self.out.sheen_albedo.max(0.02);
        }
        let (left, past) = (self.left(view, &side, &self.out), self.out.past_both);
        let missing = only(left.missing, !self.gloss.microfacet.delta);
        let (mut metal, mut dielectric) = (brightest, side.dielectric);
        if let Some(film) = &self.gloss.film {
            // A film may reflect where its base does not, and between the knots.
            let filmed = (metal.max(self.gloss.mean_metal.max_element()), dielectric.max(0.01));
            (metal, dielectric) = film.own.present.select(filmed, (metal, dielectric));
        }
        let ([above, below], bounced) = (self.diffused, bounced * self.metal);
        self.chances = [
            self.chance(Lobe::Matte) + left.reaching * above.max_element() + missing * bounced.max_element(),
            past * (self.metal * metal.mul_add(side.head_on, side.grazing) + (self.matte + self.thin) * dielectric)
                + self.covered_glass.mirrored,
            only(past * self.thin * brightest * (one_minus(side.loss) - dielectric).max(0.01), !self.pane),
            left.reaching * below.max_element() + missing * self.thin * brightest,
            past * self.solid,
            one_minus(self.out.past_coat),
            sheen,
        ];
        let (reaching, missing) = (left.reaching / mean.reaching.max(1e-6), missing / mean.missing.max(1e-12));
        self.diffused = [above * reaching, below * reaching];
        self.returned = [bounced * missing, self.color * (self.thin * missing)];
        let mut total = float(lanes, f32::MIN_POSITIVE);
        for chance in self.chances {
            total += chance;
        }
        for chance in &mut self.chances {
            *chance *= total.recip();
        }
    }
}

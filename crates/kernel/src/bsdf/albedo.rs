//! Tables of how much light a lobe returns or loses, by the view's cosine and the roughness. They let materials put
//! back what a single bounce among microfacets drops (Kulla and Conty 2017, "Revisiting physically based shading").

use tsuya_compile::material::AlbedoTable;
use tsuya_lanes::math::lerp;
use tsuya_lanes::*;

use super::microfacet::Microfacet;

/// The cells of a table. They are even in the root of the cosine, because albedos change fastest at grazing angles.
pub(super) const COLUMNS: usize = 31;
pub(super) const ROWS: usize = 16;
/// A row ends with one more cell, for the mean over all directions.
pub(super) const STRIDE: usize = COLUMNS + 1;

/// Layer by layer. A cell holds its four corners, so that one load serves an interpolation.
pub struct AlbedoTables(pub Vec<[f32; 4]>);

impl AlbedoTables {
    #[inline(always)]
    fn read<L: Lanes>(&self, layer: Uint<L>, column: Float<L>, roughness: Float<L>) -> Float<L> {
        let (left, row) = (column.floor(), (roughness * ROWS as f32).min(ROWS as f32 - 1e-4));
        let index = (layer * ROWS as u32 + to_uint(row)) * STRIDE as u32 + to_uint(left);
        let (Vector { x, y, z }, w) = Gather::new(&self.0, index).group(0);
        lerp(lerp(x, y, column - left), lerp(z, w, column - left), row - row.floor())
    }

    #[inline(always)]
    pub fn at<L: Lanes>(&self, layer: Uint<L>, cosine: Float<L>, roughness: Float<L>) -> Float<L> {
        self.read(layer, (cosine.abs().sqrt() * COLUMNS as f32).min(COLUMNS as f32 - 1e-4), roughness)
    }

    /// Over all directions, weighed by their cosines.
    #[inline(always)]
    pub fn mean<L: Lanes>(&self, layer: Uint<L>, roughness: Float<L>) -> Float<L> {
        self.read(layer, float(layer.lanes(), COLUMNS as f32), roughness)
    }

    /// Along a direction, or else the mean.
    #[inline(always)]
    pub fn over<L: Lanes>(&self, layer: Uint<L>, direction: Option<Vector<L>>, roughness: Float<L>) -> Float<L> {
        match direction {
            Some(direction) => self.at(layer, direction.z, roughness),
            None => self.mean(layer, roughness),
        }
    }

    /// The same for a table that may have azimuths.
    #[inline(never)]
    #[simd]
    pub fn around<L: Lanes>(
        &self,
        _lanes: L,
        first_layer: Uint<L>,
        direction: Option<Vector<L>>,
        microfacet: &Microfacet<L>,
    ) -> Float<L> {
        match direction {
            Some(direction) => self.toward(first_layer, direction, microfacet),
            None => self.mean(first_layer, microfacet.roughness),
        }
    }

    /// For a table that has a layer for each azimuth where the microfacets are anisotropic.
    #[inline(always)]
    pub fn toward<L: Lanes>(&self, first_layer: Uint<L>, direction: Vector<L>, microfacet: &Microfacet<L>) -> Float<L> {
        if !microfacet.anisotropic.any() {
            return self.at(first_layer, direction.z, microfacet.roughness);
        }
        let Vector { x, y, z } = microfacet.aligned(direction);
        let steps = (AlbedoTable::AZIMUTHS - 1) as f32;
        let place =
            only((x.abs() / x.mul_add(x, y * y).max(1e-20).sqrt() * steps).min(steps - 1e-4), microfacet.anisotropic);
        let layer = first_layer + to_uint(place);
        lerp(
            self.at(layer, z, microfacet.roughness),
            self.at(layer + 1, z, microfacet.roughness),
            place - place.floor(),
        )
    }
}

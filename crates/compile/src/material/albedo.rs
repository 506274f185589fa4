//! Which tables of albedo the materials need in order to conserve energy. The CPU's material code measures them.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;
use tsuya_scene::Fresnel;

/// Functions of the view's cosine and the roughness. A table has one or more quantities, each of those has its variants,
/// and with anisotropy each of those has a layer for each of several azimuths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlbedoTable {
    /// The light that mirror microfacets lose by being allowed only one bounce.
    Loss { anisotropy: f32 },
    /// That loss, their albedo under a reflectance of (1 - cos)⁵, and their spill in each band. It is the first table
    /// whenever there are any.
    Gloss,
    /// The same for any anisotropy. In its variants the roughness across the tangent runs from 0 to that along it.
    Brushed,
    /// The albedo of white sheen, what that would be if it were not limited, and its spill in each band.
    Sheen,
    /// The light that mirror microfacets return, shared among knots that are even in the cosine between view and facet.
    Facets,
    /// The light that glass microfacets lose, and their spill if they are covered. Its variants are the front and the back.
    /// A thin film has an amount, an index and a thickness.
    Glass { anisotropy: f32, ior: f32, fresnel: Fresnel, specular: f32, film: Option<[f32; 3]>, is_covered: bool },
}

impl AlbedoTable {
    pub const AZIMUTHS: u32 = 8;
    /// The variants of `Brushed`.
    pub const RUNGS: u32 = 9;
    pub const BANDS: u32 = 6;
    pub const MOST_QUANTITIES: u32 = Self::SPILL + Self::BANDS;
    pub const KNOTS: u32 = Self::MOST_QUANTITIES;
    /// The quantities of `Gloss` and `Brushed`.
    pub const LOSS: u32 = 0;
    pub const GRAZING: u32 = 1;
    pub const SPILL: u32 = 2;
    /// Those of `Sheen` before its spill.
    pub const SHEEN: u32 = 0;
    pub const UNLIMITED_SHEEN: u32 = 1;

    pub fn quantities(self) -> u32 {
        match self {
            Self::Loss { .. } | Self::Glass { is_covered: false, .. } => 1,
            Self::Glass { .. } => 1 + Self::BANDS,
            Self::Gloss | Self::Brushed | Self::Sheen | Self::Facets => Self::MOST_QUANTITIES,
        }
    }

    pub fn variants(self) -> u32 {
        match self {
            Self::Glass { .. } => 2,
            Self::Brushed => Self::RUNGS,
            _ => 1,
        }
    }

    pub fn azimuths(self) -> u32 {
        match self {
            Self::Loss { anisotropy } | Self::Glass { anisotropy, .. } if anisotropy > 0.0 => Self::AZIMUTHS,
            Self::Brushed => Self::AZIMUTHS,
            _ => 1,
        }
    }

    pub fn layers(self) -> u32 {
        self.quantities() * self.variants() * self.azimuths()
    }

    fn key(self) -> Key {
        let numbers = match self {
            Self::Loss { anisotropy } => [anisotropy, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            Self::Glass { anisotropy, ior, fresnel, specular, film, .. } => {
                let [amount, film_ior, thickness] = film.unwrap_or_default();
                [anisotropy, ior, fresnel as u32 as f32, specular, amount, film_ior, thickness]
            }
            _ => [0.0; 7],
        };
        (discriminant(&self), self.quantities(), numbers.map(f32::to_bits))
    }
}

type Key = (Discriminant<AlbedoTable>, u32, [u32; 7]);

#[derive(Default)]
pub struct AlbedoLayout {
    pub list: Vec<AlbedoTable>,
    /// The first layers of the tables of those names, once a material needs them.
    pub brushed: u32,
    pub sheen: u32,
    pub facets: u32,
    layers: u32,
    known: FxHashMap<Key, u32>,
}

/// Rounding lets alike materials share a table, which bounds how many there are.
fn rounded(value: f32, steps: f32) -> f32 {
    (value * steps).round() / steps
}

/// Anisotropy that isn't 0 stays so, and steps shrink toward 1, where it matters more.
fn rounded_anisotropy(anisotropy: f32) -> f32 {
    if anisotropy > 0.0 { (1.0 - rounded((1.0 - anisotropy).sqrt(), 64.0).powi(2)).max(1e-3) } else { 0.0 }
}

impl AlbedoLayout {
    pub(super) fn loss(&mut self, anisotropy: f32) -> u32 {
        let anisotropy = rounded_anisotropy(anisotropy);
        self.first_layer(if anisotropy > 0.0 { AlbedoTable::Loss { anisotropy } } else { AlbedoTable::Gloss })
    }

    pub(super) fn glass(&mut self, anisotropy: f32, ior: f32, fresnel: Fresnel, specular: f32) -> u32 {
        self.rounded_first_layer(AlbedoTable::Glass {
            anisotropy,
            ior,
            fresnel,
            specular,
            film: None,
            is_covered: false,
        })
    }

    pub(super) fn rounded_first_layer(&mut self, mut albedo_table: AlbedoTable) -> u32 {
        if let AlbedoTable::Glass { anisotropy, ior, specular, film, .. } = &mut albedo_table {
            (*anisotropy, *specular) = (rounded_anisotropy(*anisotropy), rounded(*specular, 16.0));
            // Steps shrink toward an index of 1 as well.
            *ior = rounded(ior.ln().abs().sqrt(), 200.0).powi(2).copysign(ior.ln()).exp();
            *film = film.map(|[amount, ior, thickness]| {
                [
                    rounded(amount, 16.0),
                    rounded(ior.ln(), 32.0).exp(),
                    rounded(thickness.min(3000.0).sqrt(), 2.0).powi(2),
                ]
            });
        }
        self.first_layer(albedo_table)
    }

    pub(super) fn first_layer(&mut self, albedo_table: AlbedoTable) -> u32 {
        if self.list.is_empty() && albedo_table != AlbedoTable::Gloss {
            self.first_layer(AlbedoTable::Gloss);
        }
        *self.known.entry(albedo_table.key()).or_insert_with(|| {
            self.list.push(albedo_table);
            self.layers += albedo_table.layers();
            self.layers - albedo_table.layers()
        })
    }
}

//! Which tables of albedo the materials need in order to conserve energy. The CPU's material code measures them.

use rustc_hash::FxHashMap;
use tsuya_scene::Fresnel;

/// A function of the view's cosine and the roughness. With anisotropy it has a layer for each of several azimuths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlbedoTable {
    /// The light that mirror microfacets lose by being allowed only one bounce.
    Loss { anisotropy: f32 },
    /// Their albedo under a reflectance of (1 - cos)⁵.
    Grazing,
    /// The albedo of white sheen.
    Sheen,
    /// The light that glass microfacets lose: the layers for the front, then those for the back.
    Glass { anisotropy: f32, ior: f32, fresnel: Fresnel, specular: f32 },
}

impl AlbedoTable {
    pub const AZIMUTHS: u32 = 8;
    /// The layers of the tables that come first whenever there are any.
    pub const LOSS: u32 = 0;
    pub const GRAZING: u32 = 1;
    pub const SHEEN: u32 = 2;

    pub fn azimuths(self) -> u32 {
        match self {
            Self::Loss { anisotropy } | Self::Glass { anisotropy, .. } if anisotropy > 0.0 => Self::AZIMUTHS,
            _ => 1,
        }
    }

    pub fn layers(self) -> u32 {
        self.azimuths() * if matches!(self, Self::Glass { .. }) { 2 } else { 1 }
    }
}

#[derive(Default)]
pub struct AlbedoLayout {
    pub list: Vec<AlbedoTable>,
    layers: u32,
    known: FxHashMap<[u32; 4], u32>,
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
        self.first_layer([anisotropy.to_bits(), 0, 0, 0], AlbedoTable::Loss { anisotropy })
    }

    pub(super) fn glass(&mut self, anisotropy: f32, ior: f32, fresnel: Fresnel, specular: f32) -> u32 {
        let (anisotropy, specular) = (rounded_anisotropy(anisotropy), rounded(specular, 16.0));
        // Steps shrink toward an index of 1 as well.
        let ior = rounded(ior.ln().abs().sqrt(), 200.0).powi(2).copysign(ior.ln()).exp();
        let key = [anisotropy.to_bits(), ior.to_bits(), fresnel as u32, specular.to_bits()];
        self.first_layer(key, AlbedoTable::Glass { anisotropy, ior, fresnel, specular })
    }

    fn first_layer(&mut self, key: [u32; 4], albedo_table: AlbedoTable) -> u32 {
        if self.list.is_empty() {
            self.list.extend([AlbedoTable::Loss { anisotropy: 0.0 }, AlbedoTable::Grazing, AlbedoTable::Sheen]);
            self.layers = self.list.len() as u32;
            self.known.insert([0; 4], AlbedoTable::LOSS);
        }
        *self.known.entry(key).or_insert_with(|| {
            self.list.push(albedo_table);
            self.layers += albedo_table.layers();
            self.layers - albedo_table.layers()
        })
    }
}

//! The inputs that materials have.

use crate::texture::Usage;

/// An input of a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Color,
    Emission,
    /// For a mix, the second part's share.
    Alpha,
    NormalMap,
    Bump,
    /// Also a metal's fuzz.
    Roughness,
    Anisotropy,
    Rotation,
    AnisotropyDirection,
    Ior,
    /// One over Abbe's number.
    Dispersion,
    Eta,
    Extinction,
    Metallic,
    Transmission,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Iridescence,
    IridescenceIor,
    IridescenceThickness,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    /// Phong's Kd, Ks and n, which every material has for the ray caster.
    LookDiffuse,
    LookSpecular,
    LookShininess,
}

impl Slot {
    pub const COUNT: usize = Self::LookShininess as usize + 1;

    pub(super) fn usage(self) -> Usage {
        match self {
            Self::Color | Self::Emission | Self::SpecularColor | Self::SheenColor => Usage::Color,
            Self::DiffuseTransmissionColor | Self::LookDiffuse | Self::LookSpecular => Usage::Color,
            Self::NormalMap | Self::ClearcoatNormal | Self::AnisotropyDirection => Usage::Data,
            Self::Eta | Self::Extinction => Usage::Data,
            Self::Alpha => Usage::Alpha,
            _ => Usage::Number,
        }
    }
}

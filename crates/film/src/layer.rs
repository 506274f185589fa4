//! What a film keeps for its own use, beside the channels that users see.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// The part of the colour that is background seen directly, and its share of the pixel.
    Backdrop,
    /// The share of the pixel that is backdrop in the floor's shadow. Needs the backdrop.
    Shadow,
    /// For denoising: normal, albedo, three second moments, and the share of paths that chose at random what to see.
    Guides,
}

impl Layer {
    pub(crate) fn planes(self) -> usize {
        match self {
            Self::Backdrop => 4,
            Self::Shadow => 1,
            Self::Guides => 10,
        }
    }

    /// How many planes of `kept` come before it, if it is among them.
    pub(crate) fn place(self, kept: &[Self]) -> Option<usize> {
        Some(kept[..kept.iter().position(|&layer| layer == self)?].iter().map(|layer| layer.planes()).sum())
    }
}

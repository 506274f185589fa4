//! What a film keeps for its own use, beside the channels that users see.

tsuya_scene::named_enum! {
    pub enum Layer {
        /// The part of the colour that is background or unlit and is seen directly, and the background's share of the pixel.
        Backdrop = "backdrop",
        /// The share of the pixel that is backdrop in the floor's shadow. Needs the backdrop.
        Shadow = "shadow",
        /// For denoising: normal, albedo, three second moments, and the share of paths that chose at random what to see.
        Guides = "guides",
        /// For adaptive sampling: the mean brightness with every other run of eight samples negated, which is half the
        /// difference of two images.
        Imbalance = "imbalance",
        /// Where samples are pooled between pixels, the sum of their weights. Needs the guides.
        Weight = "weight",
        /// The bits of the primitive and the instance at the pixel's centre. Only the CPU fills it, beside the positions.
        Hits = "hits",
    }
}

impl Layer {
    pub fn planes(self) -> usize {
        match self {
            Self::Backdrop => 4,
            Self::Shadow | Self::Imbalance | Self::Weight => 1,
            Self::Hits => 2,
            Self::Guides => 10,
        }
    }

    /// How many planes of `kept` come before it, if it is among them.
    pub(crate) fn place(self, kept: &[Self]) -> Option<usize> {
        Some(kept[..kept.iter().position(|&layer| layer == self)?].iter().map(|layer| layer.planes()).sum())
    }
}

//! What an image can hold beside its colour.

tsuya_scene::named_enum! {
    /// Extra channels of an image.
    #[non_exhaustive]
    pub enum Pass {
        /// From the eye to the surface at the pixel's centre; infinity where there is none.
        Distance = "distance",
        /// The same along the view axis.
        Z = "z",
        /// The shading normal in world space, facing the eye, and filtered as the colour is.
        Normal = "normal",
        /// The colour of the surface, filtered as the colour is.
        Albedo = "albedo",
        /// The number of the object at the pixel's centre, from 1; 0 where there is none.
        Id = "id",
    }
}

impl Pass {
    /// The names of its channels in an EXR file.
    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Distance => &["distance"],
            Self::Z => &["Z"],
            Self::Normal => &["normal.X", "normal.Y", "normal.Z"],
            Self::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
            Self::Id => &["id"],
        }
    }
}

pub(crate) const COLOR_CHANNELS: [&str; 4] = ["R", "G", "B", "A"];

pub(crate) fn channel_names(passes: &[Pass]) -> impl Iterator<Item = &'static str> {
    COLOR_CHANNELS.into_iter().chain(passes.iter().flat_map(|pass| pass.channels()).copied())
}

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
        /// The same with one number for each thing that was added, however many nodes it has.
        Object = "object",
        /// The point at the pixel's centre, in world space; 0 where there is none.
        Position = "position",
        /// The unit normal at that point, in world space and facing the eye. Normal and bump maps don't tilt it.
        SurfaceNormal = "surface-normal",
        /// The same in the camera's frame, with x right, y down and z forward.
        CameraNormal = "camera-normal",
        /// The texture coordinates at that point, with v running up the image.
        Uv = "uv",
        /// How many pixels that point moves right and down by the next frame, and 1 if it is seen there or 0 if not.
        /// It takes two frames, so an image has it only after `Image::set_flow`.
        Flow = "flow",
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
            Self::Object => &["object"],
            Self::Position => &["position.X", "position.Y", "position.Z"],
            Self::SurfaceNormal => &["surface-normal.X", "surface-normal.Y", "surface-normal.Z"],
            Self::CameraNormal => &["camera-normal.X", "camera-normal.Y", "camera-normal.Z"],
            Self::Uv => &["uv.U", "uv.V"],
            Self::Flow => &["flow.X", "flow.Y", "flow.visible"],
        }
    }
}

/// Those that devices fill from one pinhole ray through each pixel's centre.
pub const CENTER_PASSES: [Pass; 8] = [
    Pass::Distance,
    Pass::Z,
    Pass::Id,
    Pass::Object,
    Pass::Position,
    Pass::SurfaceNormal,
    Pass::CameraNormal,
    Pass::Uv,
];

pub(crate) const COLOR_CHANNELS: [&str; 4] = ["R", "G", "B", "A"];

pub(crate) fn channel_names(passes: &[Pass]) -> impl Iterator<Item = &'static str> {
    COLOR_CHANNELS.into_iter().chain(passes.iter().flat_map(|pass| pass.channels()).copied())
}

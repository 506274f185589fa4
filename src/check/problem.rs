//! The reasons for a blank or wrong picture.

tsuya_scene::named_enum! {
    /// What a [`Problem`] is about.
    #[non_exhaustive]
    pub enum ProblemKind {
        /// The scene has no objects.
        Empty = "empty",
        /// The camera faces none of them.
        NothingInView = "nothing-in-view",
        /// The camera is inside something.
        Inside = "inside",
        /// All in view is transparent.
        Transparent = "transparent",
        /// All in view is the back of one-sided faces.
        Backs = "backs",
        /// All in view is black.
        Black = "black",
        /// There is no light for the method.
        NoLight = "no-light",
        /// No light reaches what is in view.
        Unlit = "unlit",
        /// The lamps face away.
        FacingAway = "facing-away",
        /// A light is shut in.
        Sealed = "sealed",
        /// The depth limit is too small for the glass or the light.
        Depth = "depth",
        /// The picture is far too dark or bright.
        Exposure = "exposure",
        /// A model's texture can't be read.
        MissingTexture = "missing-texture",
        /// A medium is in an object that is not closed.
        Leak = "leak",
    }
}

/// A reason why a picture is blank or wrong, which a small render has borne out.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) kind: ProblemKind,
    pub(super) message: String,
}

impl Problem {
    /// What it is about.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// The cause and the mend, for the user.
    pub fn message(&self) -> &str {
        &self.message
    }
}

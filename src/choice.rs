//! Choices that users spell as words.

use std::fmt::Display;

use tsuya_scene::Named;

/// An enum whose variants have the names that scene files, flags and JSON use. [`Display`] gives a variant's name.
///
/// ```
/// use tsuya::{Choice, Method};
///
/// assert_eq!(Method::from_name("phong"), Some(Method::Phong));
/// assert!(Method::ALL.iter().any(|method| method.name() == "path"));
/// ```
pub trait Choice: Copy + Display + Send + Sync + 'static {
    /// Every variant. A later version may have more.
    const ALL: &'static [Self];

    /// Its name, in lower case.
    fn name(self) -> &'static str;

    /// The variant with exactly this name.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|&choice| Choice::name(choice) == name)
    }
}

macro_rules! choices {
    ($($kind:ident)+) => {$(
        impl Choice for crate::$kind {
            const ALL: &'static [Self] = <Self as Named>::ALL;

            fn name(self) -> &'static str {
                Named::name(self)
            }
        }
    )+};
}

choices!(
    Axis CameraFormat Channel Coloring Denoiser Device Filter Finish Fresnel Lighting Mapping Method Pass ProblemKind
    Projection Quality Reason Scatter SimdLevel Studio Style ToneMapping Transfer Visibility Wrap
);

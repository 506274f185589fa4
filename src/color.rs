//! Between the sRGB of screens and the linear RGB that the library takes.

/// The linear colour of sRGB text like `#e2634d`.
pub fn from_hex(text: &str) -> Option<[f32; 3]> {
    tsuya_scene::color::parse_hexadecimal(text).map(Into::into)
}

/// Decodes one channel, on a scale of 0 to 1.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    tsuya_scene::color::srgb_to_linear(encoded)
}

/// Encodes one channel, on a scale of 0 to 1.
pub fn linear_to_srgb(linear: f32) -> f32 {
    tsuya_scene::color::linear_to_srgb(linear)
}

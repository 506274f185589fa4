//! Linear colour, and the curves between it and bytes.

use std::sync::LazyLock;

/// Linear RGB with the primaries of sRGB.
pub type Color = glam::Vec3;

crate::named_enum! {
    /// The curve that turns linear light into the bytes of an 8-bit image.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Transfer {
        /// What screens expect.
        #[default]
        Srgb = "srgb",
        /// No curve.
        Linear = "linear",
        /// The square root, as in *Ray Tracing in One Weekend*.
        Gamma2 = "gamma2",
    }
}

crate::named_enum! {
    /// How light too bright for an 8-bit image is brought into range.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ToneMapping {
        /// It is clipped.
        #[default]
        None = "none",
        /// Khronos PBR Neutral: colours stay true, and only highlights are compressed.
        Neutral = "neutral",
        /// AgX: as on film, bright colours fade to white over many stops.
        Agx = "agx",
    }
}

/// Floats that share all but this many bits are a cell, which holds at most one step from a byte to the next.
const CELL_BITS: u32 = 16;
/// The first cell's start. It has the byte 0 under every curve.
const DARKEST: f32 = 1.0 / 131_072.0;
const SRGB_CELLS: usize = ((1.0_f32.to_bits() - DARKEST.to_bits()) >> CELL_BITS) as usize + 1;

fn srgb_byte(linear: f32) -> u8 {
    (255.0 * linear_to_srgb(linear) + 0.5) as u8
}

/// For each cell, its first byte, over a number that carries into that when a float's low bits reach the step. It gives
/// the formula's bytes with no power.
static SRGB_STEPS: LazyLock<[u32; SRGB_CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|cell| {
        let [mut low, end] = [cell, cell + 1].map(|edge| DARKEST.to_bits() + ((edge as u32) << CELL_BITS));
        let (first, mut high) = (srgb_byte(f32::from_bits(low)), end);
        while high - low > 1 && srgb_byte(f32::from_bits(high)) > first {
            let middle = low.midpoint(high);
            (low, high) = if srgb_byte(f32::from_bits(middle)) > first { (low, middle) } else { (middle, high) };
        }
        (u32::from(first) << CELL_BITS) + (end - high)
    })
});

/// From linear light to a byte.
#[inline]
pub fn quantizer(transfer: Transfer) -> impl Fn(f32) -> u8 + Copy {
    let steps = &*SRGB_STEPS;
    move |linear| {
        // Unlike `clamp`, this leaves no NaN.
        let linear = if linear > DARKEST { linear } else { DARKEST };
        let linear = if linear < 1.0 { linear } else { 1.0 };
        match transfer {
            Transfer::Srgb => {
                let bits = linear.to_bits() - DARKEST.to_bits();
                ((steps[(bits >> CELL_BITS) as usize] + bits % (1 << CELL_BITS)) >> CELL_BITS) as u8
            }
            Transfer::Linear => (255.0 * linear + 0.5) as u8,
            Transfer::Gamma2 => (256.0 * linear.sqrt().min(0.999)) as u8,
        }
    }
}

/// From sRGB bytes, as in `0xe2634d`.
pub fn from_hexadecimal(bits: u32) -> Color {
    let [_, bytes @ ..] = bits.to_be_bytes();
    Color::from_array(bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0)))
}

/// From text like `#e2634d`.
pub fn parse_hexadecimal(text: &str) -> Option<Color> {
    let digits = text
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    u32::from_str_radix(digits, 16).ok().map(from_hexadecimal)
}

/// IEC 61966-2-1.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn to_byte(linear: f32, transfer: Transfer) -> u8 {
        quantizer(transfer)(linear)
    }

    #[test]
    fn every_srgb_byte_survives_a_round_trip() {
        for byte in 0..=255 {
            assert_eq!(to_byte(srgb_to_linear(f32::from(byte) / 255.0), Transfer::Srgb), byte);
        }
        assert!((srgb_to_linear(128.0 / 255.0) - 0.2159).abs() < 1e-4);
    }

    #[test]
    fn the_table_gives_the_formulas_bytes() {
        let step = |(cell, entry): (u32, &u32)| DARKEST.to_bits() + (cell << CELL_BITS) - entry % (1 << CELL_BITS);
        let steps = (1..).zip(&SRGB_STEPS[..SRGB_CELLS - 1]).map(step).map(f32::from_bits);
        let steps = steps.flat_map(|step| [step.next_down(), step]);
        for value in steps.chain((0..=100_000).map(|step| step as f32 / 1e5)) {
            assert_eq!(to_byte(value, Transfer::Srgb), srgb_byte(value), "{value}");
        }
        assert_eq!(to_byte(f32::NAN, Transfer::Srgb), 0);
    }

    #[test]
    fn values_outside_the_range_clamp() {
        for transfer in [Transfer::Srgb, Transfer::Linear, Transfer::Gamma2] {
            assert_eq!([-1.0, 1.0, 1e9].map(|value| to_byte(value, transfer)), [0, 255, 255]);
        }
    }
}

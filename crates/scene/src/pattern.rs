//! Solid textures: a number from 0 to 1 at each point of space.

use crate::check::{self, Checked};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// Unit cubes of 0 and 1, with a cube of 0 from the origin to (1, 1, 1).
    Checker,
    /// (1 + n) / 2, where n is the sum of the octaves of Perlin's noise. If they are creased, it is n itself.
    Noise,
    /// (1 + sin(y + `distortion` × n)) / 2.
    Marble,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    pub figure: Figure,
    /// Each has 1.99 times the frequency of the one before, and `gain` times its strength.
    pub octaves: u32,
    pub gain: f32,
    /// Whether the octaves count without their signs, which makes turbulence of noise.
    pub is_creased: bool,
    pub distortion: f32,
    /// The figure's values that become 0 and 1. Those beyond are cut off.
    pub levels: [f32; 2],
}

impl Pattern {
    pub const MAX_OCTAVES: u32 = 12;
    pub const NOISE: Self =
        Self { figure: Figure::Noise, octaves: 1, gain: 0.5, is_creased: false, distortion: 0.0, levels: [0.0, 1.0] };
    pub const CHECKER: Self = Self { figure: Figure::Checker, ..Self::NOISE };
    pub const TURBULENCE: Self = Self { octaves: 7, is_creased: true, ..Self::NOISE };
    pub const MARBLE: Self = Self { figure: Figure::Marble, distortion: 6.0, ..Self::TURBULENCE };

    /// Ken Perlin's own, with which the same coordinates give the same pattern as in other renderers.
    pub const PERMUTATION: [u8; 256] = [
        151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37,
        240, 21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177,
        33, 88, 237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146,
        158, 231, 83, 111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25,
        63, 161, 1, 216, 80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100,
        109, 198, 173, 186, 3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206,
        59, 227, 47, 16, 58, 17, 182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153,
        101, 155, 167, 43, 172, 9, 129, 22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246,
        97, 228, 251, 34, 242, 193, 238, 210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49,
        192, 214, 31, 181, 199, 106, 157, 184, 84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93,
        222, 114, 67, 29, 24, 72, 243, 141, 128, 195, 78, 66, 215, 61, 156, 180,
    ];

    pub fn validate(&self) -> Checked {
        check::within("octaves", self.octaves, 1..=Self::MAX_OCTAVES).and(check::within(
            "gain",
            self.gain,
            0.0..=2.0,
        ))?;
        check::within("distortion", self.distortion, -1e4..=1e4)?;
        let [low, high] = self.levels;
        check::number("levels", low).and(check::number("levels", high))?;
        check::require(high - low >= 1e-6, "levels", "don't rise", "give a lower and a higher one, like [0.4, 0.6]")
    }
}

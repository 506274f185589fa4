//! The pixels of a texture, at the depth that their file had.

use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};

use crate::check::{self, Checked};
use crate::color::srgb_to_linear;

/// Channel by channel within a texel, and row by row from the top.
#[derive(Clone, PartialEq)]
pub enum Texels {
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    /// The bits of 16-bit floats.
    Halves(Vec<u16>),
    Floats(Vec<f32>),
    /// Radiance's three mantissas and their shared exponent.
    Rgbe(Vec<[u8; 4]>),
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Grey, grey and alpha, RGB, or RGBA.
    pub channels: usize,
    pub texels: Texels,
    /// The file's own numbers, if its colours were converted to sRGB's primaries. They serve where no colour is wanted.
    pub unconverted: Option<Arc<Image>>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{}x{})", self.width, self.height, self.channels)
    }
}

fn table<const N: usize>(entry: impl Fn(usize) -> f32) -> Box<[f32; N]> {
    (0..N).map(entry).collect::<Box<[f32]>>().try_into().expect("there are N entries")
}

static SRGB_BYTES: LazyLock<Box<[f32; 1 << 8]>> = LazyLock::new(|| table(|byte| srgb_to_linear(byte as f32 / 255.0)));
static PLAIN_BYTES: LazyLock<Box<[f32; 1 << 8]>> = LazyLock::new(|| table(|byte| byte as f32 / 255.0));
static SRGB_SHORTS: LazyLock<Box<[f32; 1 << 16]>> =
    LazyLock::new(|| table(|short| srgb_to_linear(short as f32 / 65_535.0)));
static HALVES: LazyLock<Box<[f32; 1 << 16]>> =
    LazyLock::new(|| table(|bits| half::f16::from_bits(bits as u16).to_f32()));

impl Image {
    pub const MAX_SIDE: u32 = 32_768;
    pub const MAX_TEXELS: u64 = 16_384 * 16_384;

    pub fn new(width: u32, height: u32, channels: usize, texels: Texels) -> Self {
        Self { width, height, channels, texels, unconverted: None }
    }

    /// The texels as they lie in memory.
    pub fn bytes(&self) -> &[u8] {
        match &self.texels {
            Texels::Bytes(bytes) => bytes,
            Texels::Shorts(shorts) | Texels::Halves(shorts) => bytemuck::cast_slice(shorts),
            Texels::Floats(floats) => bytemuck::cast_slice(floats),
            Texels::Rgbe(texels) => texels.as_flattened(),
        }
    }

    pub fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// The weighted sum of some texels, in linear RGBA. Floats and alpha never have a curve.
    #[inline(always)]
    pub fn blend<const N: usize>(&self, places: [(u32, f32); N], srgb: bool) -> Vec4 {
        let (byte, short) = (|byte| f32::from(byte) / 255.0, |short| f32::from(short) / 65_535.0);
        match &self.texels {
            Texels::Bytes(bytes) if srgb => {
                let curve = &**SRGB_BYTES;
                self.sum(bytes, places, |byte| curve[usize::from(byte)], byte)
            }
            Texels::Shorts(shorts) if srgb => {
                let curve = &**SRGB_SHORTS;
                self.sum(shorts, places, |short| curve[usize::from(short)], short)
            }
            Texels::Bytes(bytes) => self.sum(bytes, places, byte, byte),
            Texels::Shorts(shorts) => self.sum(shorts, places, short, short),
            Texels::Halves(halves) => {
                let floats = &**HALVES;
                self.sum(halves, places, |bits| floats[usize::from(bits)], |bits| floats[usize::from(bits)])
            }
            Texels::Floats(floats) => self.sum(floats, places, |float| float, |float| float),
            Texels::Rgbe(texels) => places.into_iter().fold(Vec4::W, |sum, (place, weight)| {
                let [red, green, blue, exponent] = texels[place as usize];
                let unit = f32::from_bits(u32::from(exponent.saturating_sub(9)) << 23);
                sum + Vec4::new(red.into(), green.into(), blue.into(), 0.0) * (unit * weight)
            }),
        }
    }

    #[inline(always)]
    fn sum<T: Copy, const N: usize>(
        &self,
        values: &[T],
        places: [(u32, f32); N],
        color: impl Fn(T) -> f32,
        alpha: impl Fn(T) -> f32,
    ) -> Vec4 {
        let mut sum = Vec4::ZERO;
        for (place, weight) in places {
            let texel = match values[place as usize * self.channels..][..self.channels] {
                [red, green, blue] => Vec4::new(color(red), color(green), color(blue), 1.0),
                [red, green, blue, opacity] => Vec4::new(color(red), color(green), color(blue), alpha(opacity)),
                [grey, opacity] => Vec3::splat(color(grey)).extend(alpha(opacity)),
                ref grey => Vec3::splat(color(grey[0])).extend(1.0),
            };
            sum += texel * weight;
        }
        sum
    }

    /// Shows `visit` each texel of a row as [`Image::blend`] gives it, with the next of some `others`.
    #[inline(always)]
    pub fn for_row<T>(&self, y: u32, srgb: bool, others: &mut [T], visit: impl Fn(&mut T, Vec4)) {
        let (Texels::Bytes(bytes), 3..) = (&self.texels, self.channels) else {
            return (y * self.width..)
                .zip(others)
                .for_each(|(place, other)| visit(other, self.blend([(place, 1.0)], srgb)));
        };
        let (curve, plain) = (&**if srgb { &SRGB_BYTES } else { &PLAIN_BYTES }, &**PLAIN_BYTES);
        for (texel, other) in bytes[(y * self.width) as usize * self.channels..].chunks_exact(self.channels).zip(others)
        {
            let [red, green, blue] = [texel[0], texel[1], texel[2]].map(|byte| curve[usize::from(byte)]);
            visit(other, Vec4::new(red, green, blue, texel.get(3).map_or(1.0, |&byte| plain[usize::from(byte)])));
        }
    }

    /// An estimate from at most about 65,536 texels.
    pub fn mean(&self, srgb: bool) -> Vec4 {
        let count = self.width * self.height;
        let places = (0..count).step_by((count as usize >> 16) | 1);
        places.clone().map(|place| self.blend([(place, 1.0)], srgb)).sum::<Vec4>() / places.len() as f32
    }

    pub fn check_size(width: u32, height: u32) -> Checked {
        let fits = width.max(height) <= Self::MAX_SIDE && u64::from(width) * u64::from(height) <= Self::MAX_TEXELS;
        let mend = "an image has at most 32768 pixels a side, and as many as 16384x16384";
        check::require(fits, "image", "is too large", mend)?;
        check::require(width.min(height) > 0, "image", "is empty", "give it at least one pixel")
    }

    pub fn validate(&self) -> Checked {
        Self::check_size(self.width, self.height)?;
        let values = match &self.texels {
            Texels::Bytes(bytes) => bytes.len(),
            Texels::Shorts(shorts) | Texels::Halves(shorts) => shorts.len(),
            Texels::Floats(floats) => floats.len(),
            Texels::Rgbe(texels) => 3 * texels.len(),
        };
        let whole = values == (self.width * self.height) as usize * self.channels;
        check::require(whole, "image", "has the wrong number of pixels", "give width times height of them")
    }
}

//! Reading images. Lanes find their texels together; each then reads its own image, at that image's depth.

use std::sync::Arc;

use tsuya_scene::{Image, Texels};

use super::{LANES, Simd, prefetch, set_bits};
use crate::{Float, Footprint, Mask, Uint, Vector, float, gather_words, uint};

#[repr(align(64))]
struct Taps {
    places: [[u32; LANES]; 4],
    weights: [[f32; LANES]; 4],
}

#[repr(align(64))]
struct Channels([[f32; LANES]; 4]);

#[inline(always)]
pub fn read<S: Simd>(
    images: &[Arc<Image>],
    numbers: Uint<S>,
    Footprint { places: [a, b, c, d], weights: [e, f, g, h] }: &Footprint<S>,
    srgb: Mask<S>,
    mask: Mask<S>,
) -> (Vector<S>, Float<S>) {
    let (taps, simd) = (Taps { places: [**a, **b, **c, **d], weights: [**e, **f, **g, **h] }, mask.lanes());
    let Channels([red, green, blue, alpha]) =
        &read_lanes(images, &numbers, &taps, srgb.to_bitmask(), mask.to_bitmask());
    (Vector::new(Float::load(simd, red), Float::load(simd, green), Float::load(simd, blue)), Float::load(simd, alpha))
}

/// Not generic, so that its many branches exist once and not at every level.
fn read_lanes(images: &[Arc<Image>], numbers: &[u32; LANES], taps: &Taps, srgb: u32, lanes: u32) -> Channels {
    // The cache misses of all lanes overlap. Bytes are what large textures nearly always hold.
    for lane in set_bits(lanes) {
        let image = &images[numbers[lane] as usize];
        if let Texels::Bytes(bytes) = &image.texels {
            for tap in [0, 2] {
                prefetch(bytes.as_ptr().wrapping_add(taps.places[tap][lane] as usize * image.channels), 1);
            }
        }
    }
    let mut channels = Channels([[0.0; LANES]; 4]);
    for lane in set_bits(lanes) {
        let own = [0, 1, 2, 3].map(|tap| (taps.places[tap][lane], taps.weights[tap][lane]));
        let texel = images[numbers[lane] as usize].blend(own, srgb >> lane & 1 == 1);
        channels.0.iter_mut().zip(texel.to_array()).for_each(|(channel, value)| channel[lane] = value);
    }
    channels
}

#[inline(always)]
pub fn colors<S: Simd>(image: &Arc<Image>, footprint: &Footprint<S>, mask: Mask<S>) -> Vector<S> {
    let (simd, channels) = (mask.lanes(), image.channels);
    let Texels::Floats(floats) = &image.texels else {
        return read(std::slice::from_ref(image), uint(simd, 0), footprint, Mask::splat(simd, true), mask).0;
    };
    let mut color = Vector::all(blend(footprint, floats, channels));
    if channels >= 3 {
        (color.y, color.z) = (blend(footprint, &floats[1..], channels), blend(footprint, &floats[2..], channels));
    }
    color
}

/// The first channel of an image of floats, in all lanes at once.
#[inline(always)]
fn blend<S: Simd>(Footprint { places, weights }: &Footprint<S>, floats: &[f32], channels: usize) -> Float<S> {
    let mut sum = float(weights[0].lanes(), 0.0);
    for (&places, &weights) in places.iter().zip(weights) {
        sum += Float::from_bits(gather_words(bytemuck::cast_slice(floats), places * channels as u32)) * weights;
    }
    sum
}

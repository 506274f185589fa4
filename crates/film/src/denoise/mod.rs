//! Takes the noise out of an image, guided by what its samples met.
//!
//! What is filtered is the light on a surface: the colour over the albedo. So textures and outlines stay as sharp as
//! they were. In a *soft* pixel, where paths chose at random what to see, the albedo is itself noisy, and the colour is
//! filtered as it is, by patches.

mod filter;
mod oidn;
mod patches;

use filter::Filter;
use glam::Vec3;
pub use oidn::Oidn;
use patches::Patches;
use tsuya_scene::parallel;

use crate::{Image, Layer};

/// How many the pixel with an index has.
type Samples<'a> = &'a (dyn Fn(usize) -> u32 + Sync);

/// How many pixels a sample is worth. A pooled one serves four, with uneven weights.
fn sharing(image: &Image) -> u32 {
    if image.has(Layer::Weight) { 2 } else { 1 }
}

/// From the variance among a pixel's samples to that of their mean. One sample says nothing of either.
fn per_sample(samples: u32) -> f32 {
    1.0 / (samples.max(2) - 1) as f32
}

/// A plane of means, of which those with some support count.
struct Means<'a> {
    values: &'a [f32],
    support: &'a [f32],
    width: usize,
}

impl Means<'_> {
    /// The part of the variance among a pixel's samples that is noise. Where the picture is steep, samples differ
    /// because they are spread evenly over the pixel, and their mean is good.
    fn noise(&self, at: usize, variance: f32, per_sample: f32) -> f32 {
        let Self { values, support, width } = *self;
        let (left, right) =
            (at - usize::from(!at.is_multiple_of(width)), at + usize::from(!(at + 1).is_multiple_of(width)));
        let squared = |other: usize| Some((values.get(other)? - values[at]).powi(2) * support[other]);
        let contrast =
            [at.wrapping_sub(width), left, right, at + width].into_iter().filter_map(squared).sum::<f32>() / 4.0;
        // A lone bright sample makes a contrast of its own.
        (variance - 12.0 * (contrast - 2.0 * variance * per_sample).max(0.0)).max(0.03 * variance)
    }
}

/// One pixel of the film's layers.
#[derive(Clone, Copy)]
struct Pixel {
    foreground: Vec3,
    /// The share that is not backdrop.
    cover: f32,
    normal: Vec3,
    albedo: Vec3,
    /// The means of c², c a and a² over the samples, with c the foreground's brightness and a the albedo's.
    moments: Vec3,
    softness: f32,
}

impl Pixel {
    /// What the foreground is divided by.
    fn modulation(&self) -> Vec3 {
        self.albedo.max(Vec3::splat(1e-6))
    }

    /// Of one sample of the divided foreground.
    fn variance(&self) -> f32 {
        let (light, scale) = (self.foreground.element_sum() / 3.0, self.modulation().element_sum() / 3.0);
        let ratio = light / scale;
        let residual = self.moments.dot(Vec3::new(1.0, -2.0 * ratio, ratio * ratio));
        (residual / (scale * scale)).clamp(0.0, 1e12)
    }
}

fn pixels(image: &Image) -> impl Fn(usize) -> Pixel + Sync {
    let (color, backdrop, guides) =
        (image.planes::<3>(0), image.layer::<4>(Layer::Backdrop), image.layer::<10>(Layer::Guides));
    let three = |planes: &[&[f32]], at: usize| Vec3::new(planes[0][at], planes[1][at], planes[2][at]);
    move |at| Pixel {
        foreground: three(&color, at) - three(&backdrop, at),
        cover: 1.0 - backdrop[3][at],
        normal: three(&guides, at),
        albedo: three(&guides[3..], at),
        moments: three(&guides[6..], at),
        softness: guides[9][at],
    }
}

fn planes<const N: usize>(count: usize, values: impl Fn(usize) -> [f32; N] + Sync) -> [Vec<f32>; N] {
    const RUN: usize = 4096;
    let mut planes = [(); N].map(|()| vec![0.0; count]);
    let mut runs = planes.each_mut().map(|plane| plane.chunks_mut(RUN));
    let runs: Vec<[&mut [f32]; N]> =
        (0..count.div_ceil(RUN)).map(|_| runs.each_mut().map(|runs| runs.next().unwrap_or_default())).collect();
    parallel::for_each(runs, |number, mut run| {
        for at in 0..run[0].len() {
            run.iter_mut().zip(values(number * RUN + at)).for_each(|(plane, value)| plane[at] = value);
        }
    });
    planes
}

/// The film must have kept the backdrop and the guides. With `oidn`, that does the foreground.
pub fn denoise(image: &mut Image, samples: Samples, oidn: Option<&Oidn>) -> Result<(), String> {
    let sharing = sharing(image);
    let samples = &|at| samples(at).saturating_mul(sharing);
    let shadow = image.has(Layer::Shadow).then(|| filter_shadow(image, samples));
    let mut foreground = filter_light(image, samples);
    let mut backdrop = image.layer::<4>(Layer::Backdrop).map(<[f32]>::to_vec);
    filter_soft(image, samples, shadow.as_deref(), (&mut foreground, &mut backdrop));
    if let Some(oidn) = oidn {
        let (pixel, count) = (pixels(image), image.width * image.height);
        let gather = |part: fn(Pixel) -> Vec3| (0..count).map(|at| part(pixel(at))).collect();
        let [color, albedo, normal] =
            [|pixel: Pixel| pixel.foreground, |pixel: Pixel| pixel.albedo.saturate(), |pixel: Pixel| pixel.normal]
                .map(gather);
        let clean = oidn.run([image.width, image.height], color, albedo, normal)?;
        foreground = planes(count, |at| if pixel(at).cover > 0.0 { clean[at].into() } else { [0.0; 3] });
    }
    image.layer_mut::<4>(Layer::Backdrop).into_iter().zip(&backdrop).for_each(|(old, new)| old.copy_from_slice(new));
    for (plane, (foreground, backdrop)) in image.planes_mut::<3>(0).into_iter().zip(foreground.iter().zip(&backdrop)) {
        plane
            .iter_mut()
            .zip(foreground.iter().zip(backdrop))
            .for_each(|(color, (foreground, backdrop))| *color = foreground + backdrop);
    }
    if image.transparent {
        image.planes_mut::<1>(3)[0].iter_mut().zip(&backdrop[3]).for_each(|(alpha, clear)| *alpha = 1.0 - clear);
    }
    if let Some(shadow) = shadow {
        image.layer_mut::<1>(Layer::Shadow)[0]
            .iter_mut()
            .zip(shadow.iter().zip(&backdrop[3]))
            .for_each(|(old, (depth, clear))| *old = depth * clear);
    }
    Ok(())
}

/// The foreground of the pixels that are not soft.
fn filter_light(image: &Image, samples: Samples) -> [Vec<f32>; 3] {
    let (pixel, count) = (pixels(image), image.width * image.height);
    let [brightness] = planes(count, |at| [pixel(at).foreground.element_sum() / pixel(at).modulation().element_sum()]);
    let [support, guides @ ..] = planes(count, |at| {
        let Pixel { cover, normal, albedo, softness, .. } = pixel(at);
        let (normal, albedo) = (normal / cover.max(1e-6) * 6.0, albedo / cover.max(1e-6) * 1.5);
        [if softness > 0.0 { 0.0 } else { cover.max(0.0) }, normal.x, normal.y, normal.z, albedo.x, albedo.y, albedo.z]
    });
    let filter = Filter {
        width: image.width,
        guides: guides.each_ref().map(Vec::as_slice),
        support: &support,
        tolerance: 5.0,
        rounds: 4,
        sharing: sharing(image) as f32,
    };
    let means = Means { values: &brightness, support: &support, width: image.width };
    let [_, red, green, blue, _] = filter.run(planes(count, |at| {
        let pixel = pixel(at);
        let light = pixel.foreground / pixel.modulation();
        let (samples, share) = (samples(at), per_sample(samples(at)));
        // A few samples often miss the light that makes their neighbours bright, and then claim too little variance.
        let variance = if samples == 1 {
            light.length_squared().min(1e12)
        } else {
            means.noise(at, pixel.variance(), share) * share * (1.0 + 16.0 * share)
        };
        [brightness[at], light.x, light.y, light.z, variance]
    }));
    planes(count, |at| (Vec3::new(red[at], green[at], blue[at]) * pixel(at).modulation()).into())
}

/// Replaces the foreground and the backdrop of the soft pixels.
fn filter_soft(
    image: &Image,
    samples: Samples,
    shadow: Option<&[f32]>,
    (foreground, backdrop): (&mut [Vec<f32>; 3], &mut [Vec<f32>; 4]),
) {
    let (pixel, count, [.., softness]) = (pixels(image), image.width * image.height, image.layer::<10>(Layer::Guides));
    if softness.iter().all(|&softness| softness == 0.0) {
        return;
    }
    let [variance, color @ ..] = planes(count, |at| {
        let Pixel { foreground, cover, moments, .. } = pixel(at);
        // A backdrop that is transparent counts as white, so that noise in alpha shows.
        let behind = if image.transparent {
            Vec3::splat(1.0 - cover)
        } else {
            Vec3::new(backdrop[0][at], backdrop[1][at], backdrop[2][at])
        };
        let behind = behind * shadow.map_or(1.0, |shadow| 1.0 - shadow[at]);
        let (color, [behind, both]) =
            (foreground + behind, [behind, foreground + behind].map(|color| color.element_sum() / 3.0));
        [
            ((moments.x + behind * behind / (1.0 - cover).max(1e-6) - both * both) * per_sample(samples(at)))
                .clamp(0.0, 1e12),
            color.x,
            color.y,
            color.z,
        ]
    });
    let [smooth] =
        Filter { width: image.width, guides: [], support: &vec![1.0; count], tolerance: 0.0, rounds: 0, sharing: 1.0 }
            .run([variance.clone()]);
    let [variance, guides @ ..] = planes(count, |at| {
        let (normal, albedo) = (pixel(at).normal * 2.2, pixel(at).albedo * 1.6);
        [0.7 * variance[at] + 0.45 * smooth[at], normal.x, normal.y, normal.z, albedo.x, albedo.y, albedo.z]
    });
    let parts = planes::<7>(count, |at| {
        std::array::from_fn(|part| if part < 3 { pixel(at).foreground[part] } else { backdrop[part - 3][at] })
    });
    let filtered = Patches { width: image.width, color: &color, variance: &variance, guides: &guides }
        .run(&parts, |at| softness[at] > 0.0);
    for (at, values) in filtered
        .into_iter()
        .enumerate()
        .filter(|&(at, values)| softness[at] > 0.0 && values.iter().all(|value| value.is_finite()))
    {
        foreground.iter_mut().chain(&mut *backdrop).zip(values).for_each(|(plane, value)| plane[at] = value);
    }
}

/// How deep the shadow is on the part of each pixel that shows the floor.
fn filter_shadow(image: &Image, samples: Samples) -> Vec<f32> {
    let ([shadow], [.., clear]) = (image.layer(Layer::Shadow), image.layer::<4>(Layer::Backdrop));
    let [depths] = planes(shadow.len(), |at| [(shadow[at] / clear[at].max(1e-6)).clamp(0.0, 1.0)]);
    let means = Means { values: &depths, support: clear, width: image.width };
    let depths = planes(shadow.len(), |at| {
        let (depth, per_sample) = (depths[at], per_sample(samples(at)));
        // Samples are lit or not. When all of a few agree, the next still may not.
        [depth, means.noise(at, depth * (1.0 - depth) + 0.25 * per_sample, per_sample) * per_sample]
    });
    // Where an object meets the floor, the shadow is much deeper than a pixel away.
    let [depths, _] = Filter {
        width: image.width,
        guides: [clear],
        support: clear,
        tolerance: 10.0,
        rounds: 5,
        sharing: sharing(image) as f32,
    }
    .run(depths);
    depths
}

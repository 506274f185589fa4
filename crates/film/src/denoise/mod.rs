//! Takes the noise out of an image, guided by what its samples met.
//!
//! What is filtered is the light on a surface: the colour over the albedo. So textures and outlines stay as sharp as
//! they were. In a *soft* pixel, where paths chose at random what to see, the albedo is itself noisy, and the colour is
//! filtered as it is.

mod filter;
mod oidn;

use filter::Filter;
use glam::Vec3;
pub use oidn::Oidn;
use rayon::prelude::*;

use crate::{Image, Layer};

fn tune(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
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
        if self.softness > 0.0 { Vec3::ONE } else { self.albedo.max(Vec3::splat(1e-6)) }
    }

    /// Of one sample of the divided foreground.
    fn variance(&self) -> f32 {
        let (light, scale) = (self.foreground.element_sum() / 3.0, self.modulation().element_sum() / 3.0);
        let ratio = light / scale;
        let residual = if self.softness > 0.0 {
            self.moments.x - light * light
        } else {
            self.moments.dot(Vec3::new(1.0, -2.0 * ratio, ratio * ratio))
        };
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
    runs.into_par_iter().enumerate().for_each(|(number, mut run)| {
        for at in 0..run[0].len() {
            run.iter_mut().zip(values(number * RUN + at)).for_each(|(plane, value)| plane[at] = value);
        }
    });
    planes
}

/// The film must have kept the backdrop and the guides. With `oidn`, that does the foreground.
pub fn denoise(image: &mut Image, samples: u32, oidn: Option<&Oidn>) -> Result<(), String> {
    // One sample says nothing of its variance.
    let per_sample = 1.0 / (samples.max(2) - 1) as f32;
    let shadow = image.has(Layer::Shadow).then(|| filter_shadow(image, per_sample));
    let (mut foreground, backdrop) = filter_light(image, per_sample, samples == 1);
    if let Some(oidn) = oidn {
        let (pixel, count) = (pixels(image), image.width * image.height);
        let gather = |part: fn(Pixel) -> Vec3| (0..count).into_par_iter().map(|at| part(pixel(at))).collect();
        let [color, albedo, normal] =
            [|pixel: Pixel| pixel.foreground, |pixel: Pixel| pixel.albedo.saturate(), |pixel: Pixel| pixel.normal]
                .map(gather);
        let clean = oidn.run([image.width, image.height], color, albedo, normal)?;
        foreground = planes(count, |at| if pixel(at).cover > 0.0 { clean[at].into() } else { [0.0; 3] });
    }
    if let Some(backdrop) = backdrop {
        image
            .layer_mut::<4>(Layer::Backdrop)
            .into_iter()
            .zip(backdrop)
            .for_each(|(old, new)| old.copy_from_slice(&new));
    }
    let backdrop = image.layer::<4>(Layer::Backdrop).map(<[f32]>::to_vec);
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

/// The foreground, and the backdrop if any of that is seen through soft pixels.
fn filter_light(image: &Image, per_sample: f32, is_blind: bool) -> ([Vec<f32>; 3], Option<[Vec<f32>; 4]>) {
    let (pixel, count, backdrop) = (pixels(image), image.width * image.height, image.layer::<4>(Layer::Backdrop));
    let (normal_scale, albedo_scale, soft_normal, soft_albedo, soft_scale) =
        (tune("NS", 4.0), tune("AS", 2.0), tune("SN", 2.0), tune("SA", 4.0), tune("SS", 2.0));
    let [support, guides @ ..] = planes(count, |at| {
        let Pixel { cover, normal, albedo, softness, .. } = pixel(at);
        let (support, normal, albedo, class) = if softness > 0.0 {
            (1.0, normal * soft_normal, albedo * soft_albedo, 2.0 + soft_scale * softness)
        } else {
            (cover.max(0.0), normal / cover.max(1e-6) * normal_scale, albedo / cover.max(1e-6) * albedo_scale, 0.0)
        };
        [support, normal.x, normal.y, normal.z, albedo.x, albedo.y, albedo.z, class]
    });
    let filter = Filter {
        width: image.width,
        guides: guides.each_ref().map(Vec::as_slice),
        support: &support,
        tolerance: tune("TOL", 3.0),
        rounds: tune("R", 4.0) as u32,
    };
    let signal = |at: usize| {
        let pixel = pixel(at);
        let light = pixel.foreground / pixel.modulation();
        (light, if is_blind { light.length_squared().min(1e12) } else { pixel.variance() * per_sample })
    };
    let (light, backdrop) = if (0..count).any(|at| backdrop[3][at] > 0.0 && pixel(at).softness > 0.0) {
        let [red, green, blue, filtered @ .., _] = filter.run(planes(count, |at| {
            let (light, variance) = signal(at);
            [light.x, light.y, light.z, backdrop[0][at], backdrop[1][at], backdrop[2][at], backdrop[3][at], variance]
        }));
        let chosen = planes(count, |at| {
            std::array::from_fn(
                |channel| if pixel(at).softness > 0.0 { filtered[channel][at] } else { backdrop[channel][at] },
            )
        });
        ([red, green, blue], Some(chosen))
    } else {
        let [red, green, blue, _] = filter.run(planes(count, |at| signal(at).0.extend(signal(at).1).into()));
        ([red, green, blue], None)
    };
    (
        planes(count, |at| (Vec3::new(light[0][at], light[1][at], light[2][at]) * pixel(at).modulation()).into()),
        backdrop,
    )
}

/// How deep the shadow is on the part of each pixel that shows the floor.
fn filter_shadow(image: &Image, per_sample: f32) -> Vec<f32> {
    let ([shadow], [.., clear]) = (image.layer(Layer::Shadow), image.layer::<4>(Layer::Backdrop));
    let depths = planes(shadow.len(), |at| {
        let depth = (shadow[at] / clear[at].max(1e-6)).clamp(0.0, 1.0);
        // Samples are lit or not. When all of a few agree, the next still may not.
        [depth, (depth * (1.0 - depth) + 0.25 * per_sample) * per_sample / clear[at].max(0.01)]
    });
    let [depths, _] = Filter {
        width: image.width,
        guides: [],
        support: clear,
        tolerance: tune("STOL", 6.0),
        rounds: tune("SR", 4.0) as u32,
    }
    .run(depths);
    depths
}

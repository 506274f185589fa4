//! What the denoiser knows of a pixel. `bench/denoiser/network.py` must describe it in the same way.

use glam::Vec3;

use crate::{Image, Layer};

pub const FEATURES: usize = 16;
pub const PARTS: usize = 12;
/// Among the parts: the albedo, the backdrop and its share.
pub const GUIDES: std::ops::Range<usize> = 3..10;

/// What is filtered, all with the same weights.
#[derive(Clone, Copy)]
pub struct Parts {
    pub foreground: Vec3,
    pub albedo: Vec3,
    pub backdrop: Vec3,
    /// The share that is backdrop, and the share that is backdrop in the floor's shadow.
    pub clear: f32,
    pub shadow: f32,
    /// Of the foreground's brightness among the samples, less what their albedos explain. A glint is in their mean but not
    /// in their squares, and makes it large too.
    pub variance: f32,
}

impl Parts {
    #[inline(always)]
    pub fn new([a, b, c, d, e, f, g, h, i, clear, shadow, variance]: [f32; PARTS]) -> Self {
        Self {
            foreground: Vec3::new(a, b, c),
            albedo: Vec3::new(d, e, f),
            backdrop: Vec3::new(g, h, i),
            clear,
            shadow,
            variance,
        }
    }

    /// Below 0 in a caustic.
    #[inline(always)]
    pub fn depth_of_shadow(&self) -> f32 {
        (self.shadow / self.clear.max(1e-4)).clamp(-1.0, 1.0)
    }
}

/// The planes of a film that has kept the backdrop and the guides.
pub struct Pixels<'a> {
    color: [&'a [f32]; 3],
    backdrop: [&'a [f32]; 4],
    shadow: Option<&'a [f32]>,
    guides: [&'a [f32]; 10],
    /// A backdrop that is transparent counts as white, so that noise in alpha shows.
    page: f32,
}

#[inline(always)]
fn three(planes: &[&[f32]], at: usize) -> Vec3 {
    Vec3::new(planes[0][at], planes[1][at], planes[2][at])
}

#[inline(always)]
fn mean(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}

/// About how a screen shows it, from 0 to 2.
#[inline(always)]
fn squeeze(light: f32) -> f32 {
    // Unlike `clamp`, this leaves no NaN.
    let light = if light > 0.0 { light.min(1e12) } else { 0.0 };
    (light / (1.0 + 0.25 * light)).sqrt()
}

impl<'a> Pixels<'a> {
    pub fn new(image: &'a Image) -> Self {
        let shadow = image.has(Layer::Shadow).then(|| image.layer::<1>(Layer::Shadow)[0]);
        let (backdrop, guides) = (image.layer(Layer::Backdrop), image.layer(Layer::Guides));
        Self { color: image.planes(0), backdrop, shadow, guides, page: image.transparent.into() }
    }

    /// In the order that [`Parts::new`] takes.
    #[inline(always)]
    pub fn values(&self, at: usize) -> [f32; PARTS] {
        let (albedo, behind) = (three(&self.guides[3..], at), three(&self.backdrop, at));
        let (front, shadow) = (three(&self.color, at) - behind, self.shadow.map_or(0.0, |plane| plane[at]));
        let (light, tone) = (mean(front), mean(albedo));
        let moments = three(&self.guides[6..], at) - Vec3::new(light * light, light * tone, tone * tone);
        let variance = (moments.x - moments.y * moments.y / moments.z.max(1e-4)).abs();
        [
            front.x,
            front.y,
            front.z,
            albedo.x,
            albedo.y,
            albedo.z,
            behind.x,
            behind.y,
            behind.z,
            self.backdrop[3][at],
            shadow,
            variance,
        ]
    }

    #[inline(always)]
    pub fn parts(&self, at: usize) -> Parts {
        Parts::new(self.values(at))
    }

    #[inline(always)]
    pub fn normal(&self, at: usize) -> Vec3 {
        three(&self.guides, at)
    }

    /// Whether paths chose at random what to see, which leaves noise in the backdrop's share too.
    #[inline(always)]
    pub fn is_soft(&self, at: usize) -> bool {
        self.guides[9][at] > 0.0
    }

    /// Whether it shows anything but a bare backdrop.
    #[inline(always)]
    pub fn has_noise(&self, at: usize) -> bool {
        self.backdrop[3][at] != 1.0 || self.is_soft(at) || self.shadow.is_some_and(|plane| plane[at] != 0.0)
    }

    #[inline(always)]
    pub fn behind(&self, parts: &Parts) -> Vec3 {
        parts.backdrop + parts.clear * self.page
    }

    /// Of a pixel that is worth so many `samples`, with its light multiplied by `gain`.
    #[inline(always)]
    pub fn features(&self, at: usize, samples: f32, gain: f32) -> [f32; FEATURES] {
        let (parts, normal) = (self.parts(at), self.normal(at));
        let color = (parts.foreground + self.behind(&parts) * (1.0 - parts.depth_of_shadow())) * gain;
        let (brightness, ratio) =
            (mean(color.max(Vec3::ZERO)).min(1e6), mean(parts.foreground) / mean(parts.albedo).max(1e-6));
        // Of what the albedo doesn't explain, from the means of c², c a and a².
        let variance = three(&self.guides[6..], at).dot(Vec3::new(1.0, -2.0 * ratio, ratio * ratio)) * gain * gain;
        let albedo = parts.albedo.clamp(Vec3::ZERO, Vec3::splat(2.0)).map(f32::sqrt);
        [
            squeeze(color.x),
            squeeze(color.y),
            squeeze(color.z),
            (1.0 + 8.0 * brightness).log2() / 4.0,
            squeeze(ratio * gain) / 2.0,
            squeeze(4.0 * variance / (samples * (brightness + 0.05))),
            parts.depth_of_shadow(),
            parts.clear.clamp(0.0, 2.0),
            self.guides[9][at],
            2.0 / samples.min(128.0).sqrt(),
            normal.x,
            normal.y,
            normal.z,
            albedo.x,
            albedo.y,
            albedo.z,
        ]
    }

    /// The network knows pictures that are exposed for a screen. This brings one that is far from that within range.
    pub fn gain(&self, exposure: f32) -> f32 {
        let count = self.color[0].len();
        let lights = (0..count).step_by((count >> 14) | 1).map(|at| mean(self.parts(at).foreground) * exposure.exp2());
        let mut lights = Vec::from_iter(lights.filter(|&light| light > 1e-20));
        let Some(last) = lights.len().checked_sub(1) else { return exposure.exp2() };
        let bright = *lights.select_nth_unstable_by(last * 4 / 5, f32::total_cmp).1;
        exposure.exp2() * bright.clamp(0.04, 2.0) / bright
    }
}

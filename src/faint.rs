//! Objects that the picture shows and the passes look through.

use std::collections::HashMap;
use std::sync::Arc;

use tsuya_scene::{Channel, Input, Object, Scene, Shape};

use crate::text::object_label;
use crate::{Pass, Settings, printable};

/// The most alpha that each object has anywhere, where that is between 0 and 1, with the object's label.
#[derive(Default)]
pub struct Faint(Vec<(f32, String)>);

/// Of a large image, about this many texels are read.
const TEXELS: usize = 1 << 16;

fn peak(alpha: &Input) -> f32 {
    let (Some(texture), [low, high]) = (&alpha.texture, alpha.ends()) else { return alpha.value.x };
    let (image, count) = (&texture.image, texture.image.width * texture.image.height);
    let channel = texture.channel.unwrap_or(if image.has_alpha() { Channel::Alpha } else { Channel::Red });
    let places = (0..count).step_by((count as usize / TEXELS) | 1);
    let texels = places.map(|place| image.blend([(place, 1.0)], texture.srgb == Some(true))[channel as usize]);
    texels.map(|texel| low.x + (high.x - low.x) * texel).fold(0.0, f32::max)
}

fn tint_peak(shape: &Shape) -> f32 {
    let Shape::Mesh(mesh) = shape else { return 1.0 };
    let peak = |colors: &[glam::Vec4]| colors.iter().map(|color| color.w).reduce(f32::max).unwrap_or(1.0);
    peak(&mesh.colors) * peak(&mesh.face_colors)
}

impl Faint {
    pub fn of(scene: &Scene) -> Self {
        let (mut materials, mut shapes) = (HashMap::new(), HashMap::new());
        let mut alpha = |Object { shape, material, .. }: &Object| {
            let Some(alpha) = material.alpha.as_ref().filter(|_| material.alpha_cutoff.is_none()) else { return 1.0 };
            *materials.entry(Arc::as_ptr(material)).or_insert_with(|| peak(alpha))
                * *shapes.entry(shape.address()).or_insert_with(|| tint_peak(shape))
        };
        let faint = scene.objects.chunk_by(|own, next| own.id == next.id).filter_map(|parts| {
            let most = parts.iter().map(&mut alpha).fold(0.0, f32::max);
            let label = || object_label(parts[0].id, scene.names.get(&parts[0].id).map_or("", String::as_str));
            (most > 0.0 && most < 1.0).then(|| (most, label()))
        });
        Self(faint.collect())
    }

    pub fn warning(&self, settings: &Settings) -> Option<String> {
        let threshold = settings.inner.alpha_threshold;
        let mut missed = self.0.iter().filter(|&&(alpha, _)| alpha < threshold);
        let has_passes = settings.passes.iter().any(|pass| !matches!(pass, Pass::Normal | Pass::Albedo));
        let (alpha, label) = missed.next().filter(|_| has_passes)?;
        let others = Some(missed.count()).filter(|&count| count > 0).map(|count| format!(", as are {count} more"));
        Some(printable(format!(
            "{label} has an alpha of {alpha:.2}, so it is in the picture but not in the passes{}: they count a surface \
             from {threshold} up, which --alpha-threshold sets",
            others.unwrap_or_default()
        )))
    }
}

//! What the readers of materials share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Image, Input, Relief, Texture};

use super::{Encoded, Reading};

/// Gives the image with some key, unless it is lost.
pub type Images<'a, K> = &'a dyn Fn(K) -> Option<Arc<Image>>;

/// `convert` runs twice: first to learn which images it wants, so that they are decoded together.
pub fn with_images<'a, K: Ord, T>(
    reading: &Reading,
    encoded: impl Fn(&K) -> Encoded<'a>,
    convert: impl Fn(Images<K>) -> T,
) -> T {
    let wanted = RefCell::new(BTreeSet::new());
    convert(&|key| (wanted.borrow_mut().insert(key), None).1);
    let decoded = reading.images(wanted.borrow().iter().map(encoded).collect());
    let images = BTreeMap::from_iter(wanted.into_inner().into_iter().zip(decoded));
    convert(&|key| images.get(&key)?.clone())
}

/// From 0 to `most`. NaN becomes 0.
pub fn within(value: Vec3, most: f32) -> Vec3 {
    value.map(|own| if own > 0.0 { own.min(most) } else { 0.0 })
}

pub fn share(value: f64) -> Input {
    within(Vec3::splat(value as f32), 1.0).into()
}

/// A Phong lobe of the power n is about as wide as GGX's with alpha² = 2 / (n + 2).
pub fn roughness_of_phong(power: f32) -> f32 {
    (2.0 / (power.max(0.0) + 2.0)).powf(0.25)
}

/// Programs put normal maps in the slot for bumps. Their mean is a pale blue.
pub fn is_normal_map(image: &Image) -> bool {
    let mean = image.mean(false);
    mean.z > mean.x.max(mean.y) + 0.15
}

/// A map of heights is left out, as its format gives it no unit.
pub fn normal_map(reading: &Reading, texture: Texture) -> Option<Relief> {
    if !is_normal_map(&texture.image) {
        reading.note("its bump maps are left out");
        return None;
    }
    Some(Relief::Normal(texture.into()))
}

//! A few balls that stand for many, when a camera frames them.

use glam::{Vec3, Vec4};

const DIRECTIONS: usize = 128;

/// Spread evenly over the sphere.
pub fn directions() -> impl Iterator<Item = Vec3> {
    (0..DIRECTIONS).map(|index| {
        let (height, (sin, cos)) =
            (1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32, (2.399_963 * index as f32).sin_cos());
        Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height
    })
}

/// Of many balls, the outermost in each of some directions.
#[derive(Clone, Default)]
pub struct Hull(pub Vec<Vec4>);

impl Hull {
    pub fn add(&mut self, mut balls: Vec<Vec4>) {
        balls.extend(&self.0);
        let outermost = |way: Vec3| {
            let reaches = balls.iter().map(|&ball| (ball.dot(way.extend(1.0)), ball));
            reaches.reduce(|best, own| if own.0 > best.0 { own } else { best }).map(|own| own.1)
        };
        self.0 = directions().filter_map(outermost).collect();
    }
}

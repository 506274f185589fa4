//! What a scientific figure has beside its shapes: text to draw over the picture, and how it is best looked at.

use glam::{Affine3A, Vec3, Vec4};

/// Its points are measured from the scene's anchor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub legend: Option<Legend>,
    /// The name of a unit of length, and how long that is in the scene.
    pub scale_bar: Option<(String, f32)>,
    /// Named directions, drawn in a corner.
    pub axes: Vec<(String, Vec3)>,
    pub labels: Vec<(String, Vec3)>,
    /// Balls to frame in place of the objects.
    pub focus: Vec<Vec4>,
    /// Whether those leave much of it out, so that it stands on no floor.
    pub is_close_up: bool,
    /// Whether it is turned to be seen from the front, and not in three quarters.
    pub is_head_on: bool,
    /// Whether parallel rays suit it.
    pub is_orthographic: bool,
    /// How many are drawn.
    pub atoms: u64,
}

/// What colours mean: a ramp over a `range`, or else a swatch for each name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    pub title: String,
    /// In sRGB, as in `0xe2634d`.
    pub colors: Vec<u32>,
    pub names: Vec<String>,
    pub range: Option<[f32; 2]>,
}

impl Legend {
    /// The share of a picture's shorter side that it takes at the right.
    pub const WIDTH: f32 = 0.18;
}

impl Annotations {
    pub fn placed(&self, transform: Affine3A) -> Self {
        let (point, scale) = (|own| transform.transform_point3(own), transform.matrix3.determinant().abs().cbrt());
        let direction = |own| transform.transform_vector3(own).normalize_or_zero();
        Self {
            scale_bar: self.scale_bar.clone().map(|(unit, length)| (unit, length * scale)),
            axes: self.axes.iter().map(|(name, own)| (name.clone(), direction(*own))).collect(),
            labels: self.labels.iter().map(|(text, own)| (text.clone(), point(*own))).collect(),
            focus: self.focus.iter().map(|ball| point(ball.truncate()).extend(ball.w * scale)).collect(),
            ..self.clone()
        }
    }

    /// Adds those of a model that is one object among others. The first legend, scale bar and axes stay.
    pub fn add(&mut self, other: &Self, transform: Affine3A) {
        let Self { legend, scale_bar, axes, labels, atoms, .. } = other.placed(transform);
        (self.legend, self.scale_bar) = (self.legend.take().or(legend), self.scale_bar.take().or(scale_bar));
        if self.axes.is_empty() {
            self.axes = axes;
        }
        self.labels.extend(labels);
        self.atoms += atoms;
    }
}

//! An explanation as strokes over the picture.

use glam::{Vec2, Vec3};
use tsuya_cpu::record::{Gift, Hit, Path};

use super::Explanation;

const NORMAL: [u8; 3] = [0x4d, 0xd0, 0xff];
const LIGHT: [u8; 3] = [0xff, 0xe0, 0x4d];
const MIRRORED: [u8; 3] = [0xff, 0x8a, 0xe2];
const BLOCKED: [u8; 3] = [0xff, 0x52, 0x52];
/// An arrow's length, as a share of the image's height.
const ARROW: f32 = 0.2;
/// More would hide the picture.
const MAX_STEPS: usize = 12;

/// An arrow over the picture, which stands for a ray or a vector.
#[derive(Clone, Debug)]
pub struct Stroke {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
    pub(super) color: [u8; 3],
    pub(super) dashed: bool,
    pub(super) label: String,
}

impl Stroke {
    /// Its tail and its head, in pixels from the image's top left corner.
    pub fn ends(&self) -> [[f32; 2]; 2] {
        [self.from.into(), self.to.into()]
    }

    /// In sRGB.
    pub fn color(&self) -> [u8; 3] {
        self.color
    }

    /// Whether it is dashed, as a shadow ray is.
    pub fn is_dashed(&self) -> bool {
        self.dashed
    }

    /// What to write beside its head, which may be nothing.
    pub fn label(&self) -> &str {
        &self.label
    }
}

pub(super) fn path_color(place: usize, is_brightest: bool) -> [u8; 3] {
    if is_brightest {
        [0xff, 0xb0, 0x20]
    } else {
        [[0x4d, 0xd0, 0xff], [0x7d, 0xff, 0x8a], [0xff, 0x8a, 0xe2]][place % 3]
    }
}

impl Explanation {
    pub(super) fn center(&self) -> Vec2 {
        glam::UVec2::from(self.pixel).as_vec2() + 0.5
    }

    /// In the camera's frame.
    fn local(&self, point: Vec3) -> Vec3 {
        [self.view.right, self.view.down, self.view.forward].map(|axis| axis.dot(point - self.view.eye)).into()
    }

    /// In the scene's units, at a point.
    fn arrow(&self, point: Vec3) -> f32 {
        ARROW
            * self.settings.height as f32
            * self.view.pixel_size.y
            * match self.local(point) {
                _ if self.view.orthographic => 1.0,
                local if self.view.lens.is_panoramic() => local.length(),
                local => local.z.abs(),
            }
    }

    /// The pixels of a line's start, and of as much of it as a lens that bends it has in its field.
    fn chord(&self, [from, to]: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let end = (0..16).find_map(|halvings| self.view.pixel_of(from.lerp(to, 0.5_f32.powi(halvings))))?;
        Some([self.view.pixel_of(from).filter(|_| from != self.view.eye)?, end])
    }

    /// The part that is in front of the eye and within the image.
    fn stroke(&self, ends: [Vec3; 2], color: [u8; 3], dashed: bool, label: String) -> Option<Stroke> {
        let ([mut from, mut to], view) = (ends.map(|end| self.local(end)), &self.view);
        if !view.orthographic {
            let near = 1e-3 * from.z.max(to.z);
            let cut = from.lerp(to, (near - from.z) / (to.z - from.z));
            [from, to] = [from, to].map(|end| if end.z < near { cut } else { end });
        }
        let on_image = |point: Vec3| {
            point.truncate() / if view.orthographic { 1.0 } else { point.z } / view.pixel_size + view.principal
        };
        let [start, end] = if view.lens.is_straight() { [from, to].map(on_image) } else { self.chord(ends)? };
        let span = end - start;
        let (size, margin) =
            (Vec2::new(self.settings.width as f32, self.settings.height as f32), 0.03 * self.settings.height as f32);
        let (low, high) =
            ((Vec2::splat(margin).min(start) - start) / span, ((size - margin).max(start) - start) / span);
        let (leaves, is_inside) =
            (low.max(high).min_element().min(1.0), start.cmpge(Vec2::ZERO).all() && start.cmple(size).all());
        ((from.z > 0.0 || view.lens.is_panoramic()) && is_inside && span.is_finite()).then(|| Stroke {
            from: start,
            to: start + span * leaves,
            color,
            dashed,
            label,
        })
    }

    /// The rays of the diagram, for a program that draws it itself.
    pub fn strokes(&self) -> Vec<Stroke> {
        let each = |(place, (path, is_brightest)): (usize, (&Path, bool))| {
            if self.is_phong() {
                self.vectors(path)
            } else {
                self.segments(path, path_color(place, is_brightest), is_brightest)
            }
        };
        self.paths().into_iter().enumerate().flat_map(each).flatten().collect()
    }

    fn shadow_ray(&self, hit: &Hit, gift: &Gift, label: String) -> Option<Stroke> {
        let (toward, reach) = gift.aim?;
        let (length, color) = gift.blocker.map_or((reach, LIGHT), |(_, distance)| (distance, BLOCKED));
        self.stroke([hit.point, hit.point + toward * length.min(20.0 * self.arrow(hit.point))], color, true, label)
    }

    /// V runs straight at the viewer, so the ring on the pixel stands for it.
    fn vectors(&self, path: &Path) -> Vec<Option<Stroke>> {
        let Some((hit, gifts)) = path.steps.first().and_then(|step| Some((step.hit.as_ref()?, &step.gifts))) else {
            return Vec::new();
        };
        let arrow = |along: Vec3, color, label| {
            self.stroke([hit.point, hit.point + along * self.arrow(hit.point)], color, false, label)
        };
        let (mut strokes, lights) =
            (Vec::new(), gifts.iter().filter_map(|gift| Some((gift, gift.terms.as_ref()?, gift.aim?.0))));
        for (number, (gift, terms, toward)) in (1..).zip(lights.clone()).take(MAX_STEPS) {
            let suffix = if lights.clone().count() > 1 { number.to_string() } else { String::new() };
            if gift.blocker.is_some() {
                strokes.push(self.shadow_ray(hit, gift, format!("L{suffix} blocked")));
            } else if terms.cosine > 0.0 {
                strokes.extend([
                    arrow(toward, LIGHT, format!("L{suffix}")),
                    arrow(terms.mirrored, MIRRORED, format!("R{suffix}")),
                ]);
            } else {
                strokes.push(arrow(toward, BLOCKED, format!("L{suffix} behind")));
            }
        }
        strokes.push(arrow(hit.normal, NORMAL, "N".to_owned()));
        strokes
    }

    fn segments(&self, path: &Path, color: [u8; 3], is_brightest: bool) -> Vec<Option<Stroke>> {
        let mut strokes = Vec::new();
        for (index, step) in path.steps.iter().enumerate().take(MAX_STEPS) {
            let Some(hit) = &step.hit else { break };
            strokes.extend(
                step.gifts.iter().filter(|_| is_brightest).map(|gift| self.shadow_ray(hit, gift, String::new())),
            );
            if let Some(next) = path.steps.get(index + 1) {
                let end = next
                    .hit
                    .as_ref()
                    .map_or(hit.point + next.direction * 1.5 * self.arrow(hit.point), |next| next.point);
                strokes.push(self.stroke(
                    [hit.point, end],
                    color,
                    false,
                    if is_brightest { (index + 2).to_string() } else { String::new() },
                ));
            }
        }
        strokes
    }
}

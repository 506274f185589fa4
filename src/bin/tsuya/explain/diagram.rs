//! An explanation as strokes over the picture.

use glam::{Vec2, Vec3};
use tsuya_cpu::record::{Gift, Hit, Path};

use super::Explanation;

const NORMAL: u32 = 0x4d_d0_ff;
const LIGHT: u32 = 0xff_e0_4d;
const MIRRORED: u32 = 0xff_8a_e2;
const BLOCKED: u32 = 0xff_52_52;
/// An arrow's length, as a share of the image's height.
const ARROW: f32 = 0.2;
/// More would hide the picture.
const MAX_STEPS: usize = 12;

/// In pixels of the image.
pub struct Stroke {
    pub from: Vec2,
    pub to: Vec2,
    pub color: u32,
    /// As a shadow ray is.
    pub dashed: bool,
    /// Beside its end.
    pub label: String,
}

pub fn path_color(place: usize, is_brightest: bool) -> u32 {
    if is_brightest { 0xff_b0_20 } else { [0x4d_d0_ff, 0x7d_ff_8a, 0xff_8a_e2][place % 3] }
}

impl Explanation<'_> {
    pub fn center(&self) -> Vec2 {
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
            * if self.view.orthographic { 1.0 } else { self.local(point).z.abs() }
    }

    /// The part that is in front of the eye and within the image.
    fn stroke(&self, ends: [Vec3; 2], color: u32, dashed: bool, label: String) -> Option<Stroke> {
        let ([mut from, mut to], view) = (ends.map(|end| self.local(end)), &self.view);
        if !view.orthographic {
            let near = 1e-3 * from.z.max(to.z);
            let cut = from.lerp(to, (near - from.z) / (to.z - from.z));
            [from, to] = [from, to].map(|end| if end.z < near { cut } else { end });
        }
        let on_image = |point: Vec3| {
            point.truncate() / if view.orthographic { 1.0 } else { point.z } / view.pixel_size + view.principal
        };
        let (start, span) = (on_image(from), on_image(to) - on_image(from));
        let (size, margin) =
            (Vec2::new(self.settings.width as f32, self.settings.height as f32), 0.03 * self.settings.height as f32);
        let (low, high) =
            ((Vec2::splat(margin).min(start) - start) / span, ((size - margin).max(start) - start) / span);
        let (leaves, is_inside) =
            (low.max(high).min_element().min(1.0), start.cmpge(Vec2::ZERO).all() && start.cmple(size).all());
        (from.z > 0.0 && is_inside && span.is_finite()).then(|| Stroke {
            from: start,
            to: start + span * leaves,
            color,
            dashed,
            label,
        })
    }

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

    fn segments(&self, path: &Path, color: u32, is_brightest: bool) -> Vec<Option<Stroke>> {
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

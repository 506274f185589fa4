//! Draws text and lines on a finished image, in colours that tone mapping then leaves alone.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{Vec2, Vec3};

use crate::{Image, Layer};

pub struct Canvas<'a> {
    image: &'a mut Image,
    font: FontRef<'static>,
}

impl<'a> Canvas<'a> {
    /// What is drawn goes in the backdrop's layer too, which is the part that is not mapped.
    pub fn new(image: &'a mut Image) -> Self {
        if !image.has(Layer::Backdrop) {
            image.layers = vec![Layer::Backdrop];
            image.values.resize((image.names.len() + 4) * image.width * image.height, 0.0);
        }
        Self { image, font: FontRef::try_from_slice(notosans::REGULAR_TTF).expect("it is a font") }
    }

    fn blend(&mut self, [x, y]: [i32; 2], color: Vec3, coverage: f32) {
        let Image { width, height, .. } = *self.image;
        if coverage <= 0.0 || !(0..width as i32).contains(&x) || !(0..height as i32).contains(&y) {
            return;
        }
        // Edges are judged by eye, and in linear light a dark stroke would look thin and a pale one bold.
        let coverage = coverage.min(1.0);
        let alpha = if color.y < 0.2 { 1.0 - (1.0 - coverage).powf(1.8) } else { coverage.powf(1.4) };
        for first in [0, self.image.place(Layer::Backdrop)] {
            for (plane, value) in self.image.planes_mut::<4>(first).into_iter().zip(color.extend(1.0).to_array()) {
                let own = &mut plane[y as usize * width + x as usize];
                *own = *own * (1.0 - alpha) + value * alpha;
            }
        }
    }

    fn cover(&mut self, [min, max]: [Vec2; 2], color: Vec3, coverage: impl Fn(Vec2) -> f32) {
        let size = Vec2::new(self.image.width as f32, self.image.height as f32);
        let [min, max] = [min.floor(), max.ceil()].map(|corner| corner.max(Vec2::ZERO).min(size).as_ivec2());
        for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
            self.blend([x, y], color, coverage(Vec2::new(x as f32, y as f32) + 0.5));
        }
    }

    /// Its sides lie between pixels, so that they are crisp.
    pub fn rectangle(&mut self, corner: Vec2, size: Vec2, color: Vec3) {
        self.cover([corner.round(), corner.round() + size.round().max(Vec2::ONE)], color, |_| 1.0);
    }

    /// With round ends.
    pub fn line(&mut self, [from, to]: [Vec2; 2], width: f32, color: Vec3) {
        let along = |point: Vec2| ((point - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
        self.cover([from.min(to) - width, from.max(to) + width], color, |point| {
            width / 2.0 + 0.5 - point.distance(from.lerp(to, along(point)))
        });
    }

    /// Of a text whose em is `size` pixels.
    pub fn width(&self, text: &str, size: f32) -> f32 {
        let font = self.font.as_scaled(self.height(size));
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    fn height(&self, size: f32) -> f32 {
        size * self.font.height_unscaled() / self.font.units_per_em().unwrap_or(1000.0)
    }

    /// `left` is where the middle of its first capital's left side goes.
    pub fn text(&mut self, text: &str, left: Vec2, size: f32, color: Vec3) {
        let (font, mut pen) =
            (self.font.clone().into_scaled(self.height(size)), point(left.x, (left.y + 0.36 * size).round()));
        for letter in text.chars() {
            let glyph = ab_glyph::Glyph { position: pen, ..font.scaled_glyph(letter) };
            pen.x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    self.blend([corner.x as i32 + x as i32, corner.y as i32 + y as i32], color, coverage)
                });
            }
        }
    }
}

//! Draws on a window's pixels, which are 0RGB words.

use glam::Vec2;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tsuya::Stroke;

const LINE: usize = 18;
const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const MARGIN: usize = 6;
const INK: u32 = 0x14_16_1a;

pub struct Canvas<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    /// How many pixels make one of the lettering's.
    pub zoom: usize,
}

pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

pub fn blend(under: u32, over: u32, alpha: u8) -> u32 {
    let mix =
        |shift: u32| ((under >> shift & 255) * u32::from(255 - alpha) + (over >> shift & 255) * u32::from(alpha)) / 255;
    mix(16) << 16 | mix(8) << 8 | mix(0)
}

impl Canvas<'_> {
    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Stretches a picture over all of it.
    pub fn fill(&mut self, picture: &[u32], [width, height]: [usize; 2]) {
        let (columns, rows): (Vec<usize>, _) =
            ((0..self.width).map(|x| x * width / self.width).collect(), self.height());
        for (y, row) in self.pixels.chunks_mut(self.width).enumerate() {
            let source = &picture[y * height / rows * width..][..width];
            row.iter_mut().zip(&columns).for_each(|(pixel, &x)| *pixel = source[x]);
        }
    }

    fn dab(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], color: u32, alpha: u8) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            row.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = blend(*pixel, color, alpha));
        }
    }

    /// On a dark label.
    fn write(&mut self, [left, top]: [usize; 2], text: &str, color: u32) {
        let (zoom, raster) = (self.zoom, |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16));
        self.dab([left, top], [(text.chars().count() * LETTER + 2 * MARGIN) * zoom, LINE * zoom], INK, 190);
        for (place, letter) in text.chars().filter_map(|letter| raster(letter).or(raster('?'))).enumerate() {
            for (y, row) in letter.rows().enumerate() {
                for (x, &alpha) in row.iter().enumerate().filter(|(_, alpha)| **alpha > 0) {
                    self.dab(
                        [left + (MARGIN + place * LETTER + x) * zoom, top + (y + 1) * zoom],
                        [zoom; 2],
                        color,
                        alpha,
                    );
                }
            }
        }
    }

    /// At the top or the bottom. Long lines wrap.
    pub fn lines(&mut self, lines: &[(String, u32)], at_top: bool) {
        let (letters, step) = (((self.width / self.zoom).saturating_sub(2 * MARGIN) / LETTER).max(1), LINE * self.zoom);
        let wrap = |(line, color): &(String, u32)| {
            line.chars()
                .collect::<Vec<_>>()
                .chunks(letters)
                .map(|part| (String::from_iter(part), *color))
                .collect::<Vec<_>>()
        };
        let rows: Vec<(String, u32)> = lines.iter().flat_map(wrap).collect();
        let top = if at_top { 0 } else { self.height().saturating_sub(rows.len() * step) };
        rows.iter().enumerate().for_each(|(row, (text, color))| self.write([0, top + row * step], text, *color));
    }

    pub fn dot(&mut self, center: Vec2, side: usize, color: u32) {
        self.dab(
            (center - (side * self.zoom) as f32 / 2.0).to_array().map(|place| place as usize),
            [side * self.zoom; 2],
            color,
            255,
        );
    }

    pub fn stroke(&mut self, stroke: &Stroke) {
        let ([from, to], color) = (stroke.ends().map(Vec2::from), pack(stroke.color()));
        let steps = from.distance(to) as usize;
        for (side, color) in [(4, INK), (2, color)] {
            for step in (0..=steps).filter(|step| !stroke.is_dashed() || step % 14 < 7) {
                self.dot(from.lerp(to, step as f32 / steps.max(1) as f32), side, color);
            }
            self.dot(to, side + 4, color);
        }
        if !stroke.label().is_empty() {
            self.write((to + 6.0).to_array().map(|place| place as usize), stroke.label(), color);
        }
    }
}

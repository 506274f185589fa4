//! What a figure has over its picture: a legend, a scale bar, axes and labels.

mod canvas;
mod ticks;

use canvas::Canvas;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Legend, words};

use crate::Image;

/// The shorter side is so many lines of text high: in a column of 85 mm, that gives 7 points.
const LINES: f32 = 34.0;
const AXIS_COLORS: [u32; 3] = [0xd6453c, 0x35a04a, 0x3b6fe0];

/// As one camera sees them. Places are in pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    #[serde(with = "optional_legend")]
    pub legend: Option<Legend>,
    /// A unit, and how long it is.
    pub scale_bar: Option<(String, f32)>,
    /// Each points so far right, down and away.
    pub axes: Vec<(String, [f32; 3])>,
    pub labels: Vec<(String, [f32; 2])>,
}

mod optional_legend {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use tsuya_scene::Legend;

    pub fn serialize<S: Serializer>(legend: &Option<Legend>, serializer: S) -> Result<S::Ok, S::Error> {
        legend.as_ref().map(|own| (&own.title, &own.colors, &own.names, own.range)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Legend>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|(title, colors, names, range)| Legend {
            title,
            colors,
            names,
            range,
        }))
    }
}

struct Pen<'a> {
    canvas: Canvas<'a>,
    size: Vec2,
    /// In pixels: the size of text, and the width of a rule.
    em: f32,
    rule: f32,
    ink: Vec3,
    paper: Vec3,
}

impl Overlay {
    pub(crate) fn draw(&self, image: &mut Image) {
        let (size, last) = (Vec2::new(image.width as f32, image.height as f32), image.width * image.height - 1);
        let brightness = |at: usize| image.rgba(at)[1] + 1.0 - image.rgba(at)[3];
        let is_dark =
            [0, image.width - 1, last + 1 - image.width, last].map(brightness).iter().sum::<f32>() < 4.0 * 0.18;
        let (ink, paper) = if is_dark { (Vec3::ONE, Vec3::splat(0.01)) } else { (Vec3::splat(0.01), Vec3::ONE) };
        let em = (size.min_element() / LINES).max(7.0);
        let mut pen = Pen { canvas: Canvas::new(image), size, em, rule: (em / 16.0).round().max(1.0), ink, paper };
        self.labels.iter().for_each(|(text, place)| pen.label(text, (*place).into(), ink));
        self.legend.iter().for_each(|legend| pen.legend(legend));
        self.scale_bar.iter().for_each(|(unit, length)| pen.scale_bar(unit, *length));
        pen.axes(&self.axes);
    }
}

impl Pen<'_> {
    /// With a halo, so that it can be read over anything.
    fn label(&mut self, text: &str, middle: Vec2, color: Vec3) {
        let left = middle - Vec2::X * self.canvas.width(text, self.em) / 2.0;
        if !left.abs().cmplt(2.0 * self.size).all() {
            return;
        }
        for step in 0..12 {
            let offset = Vec2::from_angle(step as f32 * std::f32::consts::TAU / 12.0) * (0.09 * self.em).max(1.0);
            self.canvas.text(text, left + offset, self.em, self.paper);
        }
        self.canvas.text(text, left, self.em, color);
    }

    /// The size of text at which all of these fit in so many pixels.
    fn fitted<'a>(&self, texts: impl Iterator<Item = &'a String>, room: f32) -> f32 {
        self.em * (room / texts.map(|text| self.canvas.width(text, self.em)).fold(room, f32::max))
    }

    fn legend(&mut self, Legend { title, colors, names, range }: &Legend) {
        let (em, room) = (self.em, Legend::WIDTH * self.size.min_element() - 0.4 * self.em);
        let (left, pitch) = ((self.size.x - room - 0.4 * em).round(), 1.4 * em);
        let height = if range.is_some() { 0.45 * self.size.y } else { pitch * colors.len() as f32 }.round();
        let (top, text_left) = (((self.size.y - height) / 2.0).round(), left + 1.45 * em);
        let title = words::shortened(title, 40);
        self.canvas.text(&title, Vec2::new(left, top - 1.3 * em), self.fitted([&title].into_iter(), room), self.ink);
        let marks = match *range {
            Some(range) => {
                for row in 0..height as usize {
                    let step = ((1.0 - row as f32 / (height - 1.0)) * (colors.len() as f32 - 1.0)).round() as usize;
                    let color = from_hexadecimal(colors.get(step).copied().unwrap_or(0));
                    self.canvas.rectangle(Vec2::new(left, top + row as f32), Vec2::new(0.9 * em, 1.0), color);
                }
                let marks = if names.is_empty() {
                    ticks::within(range)
                } else {
                    [0.0, 1.0].into_iter().zip(names.clone()).collect()
                };
                let marks = Vec::from_iter(
                    marks.into_iter().map(|(share, text)| (top + (1.0 - share) * (height - self.rule), text)),
                );
                for &(y, _) in &marks {
                    self.canvas.rectangle(
                        Vec2::new(left + (0.9 * em).round(), y),
                        Vec2::new(0.25 * em, self.rule),
                        self.ink,
                    );
                }
                marks
            }
            None => {
                let rows = (0..).map(|row| top + (row as f32 + 0.5) * pitch);
                for (y, &color) in rows.clone().zip(colors) {
                    self.canvas.rectangle(Vec2::new(left, y - em / 2.0), Vec2::splat(em), from_hexadecimal(color));
                }
                rows.zip(names.iter().cloned()).collect()
            }
        };
        let size = self.fitted(marks.iter().map(|mark| &mark.1), room - 1.45 * em);
        marks.iter().for_each(|(y, text)| self.canvas.text(text, Vec2::new(text_left, *y), size, self.ink));
    }

    fn scale_bar(&mut self, unit: &str, per_unit: f32) {
        let count = ticks::round_step(f64::from(0.22 * self.size.x / per_unit));
        let (length, em) = (count as f32 * per_unit, self.em);
        let corner = self.size - Vec2::new(length + 1.2 * em, 1.3 * em);
        if length.is_normal() {
            self.canvas.rectangle(
                corner - self.rule,
                Vec2::new(length, 0.22 * em).round() + 2.0 * self.rule,
                self.paper,
            );
            self.canvas.rectangle(corner, Vec2::new(length, 0.22 * em), self.ink);
            self.label(
                format!("{} {unit}", ticks::spelt(count, count)).trim(),
                corner + Vec2::new(length / 2.0, -0.8 * em),
                self.ink,
            );
        }
    }

    fn axes(&mut self, axes: &[(String, [f32; 3])]) {
        let (em, origin) = (self.em, Vec2::new(3.6 * self.em, self.size.y - 3.6 * self.em));
        let mut arrows = Vec::from_iter(axes.iter().zip(AXIS_COLORS.map(from_hexadecimal)));
        arrows.sort_by(|one, other| other.0.1[2].total_cmp(&one.0.1[2]));
        for ((name, [right, down, _]), color) in arrows {
            let way = Vec2::new(*right, *down).clamp_length_max(1.0);
            let (tip, width) = (origin + 2.2 * em * way, 0.14 * em);
            self.canvas.line([origin, tip], width, color);
            // One that points at the eye, or away from it, is a dot.
            let along = if way.length() > 0.15 { way.normalize() } else { Vec2::new(-0.7, 0.7) };
            if way.length() > 0.15 {
                [-0.45, 0.45].into_iter().for_each(|turn| {
                    self.canvas.line([tip, tip - 0.45 * em * along.rotate(Vec2::from_angle(turn))], width, color)
                });
            } else {
                self.canvas.line([tip; 2], 3.0 * width, color);
            }
            self.label(name, tip + 0.75 * em * along, self.ink);
        }
    }
}

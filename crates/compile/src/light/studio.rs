//! The studios that are built in, for a camera that looks along -z.
//!
//! Metal and glass have no look of their own, and show the room. So each is lit as a product photographer would light it:
//! by panels with crisp edges that are brighter toward their tops, with dark gaps between them.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use glam::{Mat3, Vec3};
use tsuya_scene::{Color, Environment, Image, Named, Studio, Texels, parallel};

use super::Sun;
use crate::View;

/// Raise this whenever a studio's light changes, so that whoever resumes an older checkpoint is warned.
pub const STUDIO_EDITION: u32 = 2;

const WIDTH: usize = 256;

/// A rectangle of light.
struct Panel {
    /// In degrees: to the right of the camera, and above it.
    place: [f32; 2],
    /// In degrees: half its width and height.
    halves: [f32; 2],
    radiance: Color,
    /// How much brighter its top is than its middle, as a share.
    rise: f32,
}

const fn panel(place: [f32; 2], halves: [f32; 2], radiance: f32, rise: f32) -> Panel {
    Panel { place, halves, radiance: Color::splat(radiance), rise }
}

struct Room {
    /// Straight down, just below the horizon, just above it, and straight up.
    walls: [Color; 4],
    panels: &'static [Panel],
}

const fn grey([down, below, above, up]: [f32; 4]) -> [Color; 4] {
    [Color::splat(down), Color::splat(below), Color::splat(above), Color::splat(up)]
}

const SOFT: Room = Room {
    walls: grey([0.4, 0.1, 0.04, 0.16]),
    panels: &[
        panel([-52.0, 40.0], [19.0, 17.0], 6.1, 0.3),
        // A fill, and a card behind the camera for the faces that look at it.
        panel([68.0, 8.0], [13.0, 32.0], 0.95, 0.6),
        panel([4.0, 4.0], [24.0, 20.0], 0.33, 0.8),
        // Strips for the edges, and a box from above and behind for the tops.
        panel([-104.0, 4.0], [6.0, 34.0], 1.8, 0.4),
        panel([126.0, 10.0], [5.0, 30.0], 2.6, 0.4),
        panel([176.0, 50.0], [32.0, 17.0], 1.1, 0.7),
    ],
};

const DRAMATIC: Room = Room {
    walls: grey([0.08, 0.02, 0.01, 0.03]),
    panels: &[
        panel([-66.0, 36.0], [10.0, 14.0], 13.0, 0.2),
        panel([50.0, 6.0], [14.0, 24.0], 0.3, 0.8),
        panel([-128.0, 14.0], [3.5, 30.0], 4.0, 0.3),
        panel([122.0, 16.0], [4.5, 30.0], 9.0, 0.3),
    ],
};

const OUTDOOR: Room = Room {
    walls: [
        Color::new(0.26, 0.23, 0.18),
        Color::new(0.07, 0.08, 0.06),
        Color::new(0.62, 0.66, 0.72),
        Color::new(0.16, 0.27, 0.52),
    ],
    panels: &[
        Panel { place: [-46.0, 44.0], halves: [4.0, 4.0], radiance: Color::new(108.0, 96.0, 76.0), rise: 0.0 },
        // Clouds.
        panel([64.0, 24.0], [22.0, 6.0], 0.7, 0.7),
        panel([-130.0, 32.0], [26.0, 7.0], 0.6, 0.7),
    ],
};

const FLAT: Room = Room { walls: grey([1.0; 4]), panels: &[] };

fn toward(right: f32, up: f32) -> Vec3 {
    Vec3::new(right.sin() * up.cos(), up.sin(), right.cos() * up.cos())
}

fn smooth_step(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

pub(super) fn environment(style: Studio, intensity: Color, rotation: f32) -> Environment {
    static IMAGES: [OnceLock<Arc<Image>>; Studio::ALL.len()] = [const { OnceLock::new() }; Studio::ALL.len()];
    let room = match style {
        Studio::Dramatic => &DRAMATIC,
        Studio::Outdoor => &OUTDOOR,
        Studio::Flat => &FLAT,
        _ => &SOFT,
    };
    // It is made outside the lock, as a thread that waits for rayon may take up another scene.
    let image = IMAGES[style as usize].get().unwrap_or_else(|| {
        let made = Arc::new(room.image());
        IMAGES[style as usize].get_or_init(|| made)
    });
    Environment { intensity, rotation, ..Environment::new(image.clone()) }
}

impl Room {
    fn image(&self) -> Image {
        let frame = |panel: &Panel| {
            let [right, up] = panel.place.map(f32::to_radians);
            let (center, side) = (toward(right, up), toward(right + PI / 2.0, 0.0));
            (
                Mat3::from_cols(side, center.cross(side), center).transpose(),
                panel.halves.map(|half| half.to_radians().tan()),
            )
        };
        let frames: Vec<_> = self.panels.iter().map(frame).collect();
        let turns: Vec<_> = (0..WIDTH).map(|x| (-(x as f32 + 0.5) / WIDTH as f32 * TAU).sin_cos()).collect();
        let row = |y: usize| {
            let (height, level) = ((0.5 - (y as f32 + 0.5) / (WIDTH / 2) as f32) * PI).sin_cos();
            let [down, below, above, up] = self.walls;
            let wall =
                if height < 0.0 { below.lerp(down, smooth_step(-height / 0.7)) } else { above.lerp(up, height.sqrt()) };
            let texel = |&(sin, cos): &(f32, f32)| {
                let direction = Vec3::new(sin * level, height, cos * level);
                let glow =
                    |(panel, (frame, halves)): (&Panel, &(Mat3, [f32; 2]))| panel.glow(*frame * direction, halves);
                (wall + self.panels.iter().zip(&frames).map(glow).sum::<Color>()).to_array()
            };
            Vec::from_iter(turns.iter().flat_map(texel))
        };
        Image::new(WIDTH as u32, WIDTH as u32 / 2, 3, Texels::Floats(parallel::map(0..WIDTH / 2, row).concat()))
    }
}

impl Panel {
    /// Toward a direction in its own frame. `halves` are tangents.
    fn glow(&self, direction: Vec3, halves: &[f32; 2]) -> Color {
        if direction.z < 0.5 {
            return Color::ZERO;
        }
        let place = direction.truncate() / direction.z;
        // An edge is two texels wide, so that it shows no steps.
        let within = |axis: usize| smooth_step((halves[axis] - place[axis].abs()) * (WIDTH as f32 / (2.5 * TAU)) + 0.5);
        self.radiance * (within(0) * within(1) * (1.0 + self.rise * (place.y / halves[1]).clamp(-1.0, 1.0)))
    }
}

/// What the ray caster has in its place: ambient light, and a key and a fill that go with the camera. Ambient light gets a
/// larger share where occlusion gives it some shape.
pub fn stand_ins((style, intensity): (Studio, Color), view: &View, occluded: bool) -> (Color, [Sun; 2]) {
    let ([ambient, key, fill], [right, up]) = match style {
        Studio::Dramatic => ([0.1, 1.0, 0.08], [-1.4, 1.0]),
        Studio::Outdoor => ([0.3, 0.8, 0.1], [-0.6, 1.1]),
        Studio::Flat => ([1.0, 0.0, 0.0], [0.0, 0.0]),
        _ => ([0.1, 0.74, 0.28], [-0.6, 0.75]),
    };
    let [ambient, key, fill] =
        if occluded { [ambient + fill + 0.2 * key, 0.75 * key, 0.0] } else { [ambient, key, fill] };
    let [sky, sun] = if style == Studio::Outdoor {
        [Color::new(0.8, 0.98, 1.3), Color::new(1.08, 1.0, 0.85)]
    } else {
        [Color::ONE; 2]
    };
    let light = |right: f32, up: f32, intensity: Color, casts_shadows: bool| {
        let toward = (view.right * right - view.down * up - view.forward).normalize();
        Sun { toward, intensity, versine: 0.0, casts_shadows }
    };
    (
        intensity * sky * ambient,
        [light(right, up, intensity * sun * key, true), light(0.35, -0.1, intensity * fill, false)],
    )
}

//! The numbers that every back end must share to draw the same picture.

/// A ray that has gone through this many veils in a row is lost.
pub const MAX_LAYERS: usize = 256;

/// Roulette spares a path's first segments: ending them adds more noise than it saves time.
pub const SPARED_SEGMENTS: u32 = 3;

/// Paths that carry less than this play roulette.
pub const ROULETTE_THROUGHPUT: f32 = 0.25;

/// For each sample of the ray caster.
pub const OCCLUSION_RAYS: usize = 2;

/// In radians: a surface that turns by more than this under a line's width has a crease.
pub const CREASE: f32 = 0.7;

/// A hit point may be this far from its surface, as a share of the numbers that it was computed from.
pub const ROUNDING: f32 = 3.0 * f32::EPSILON;

/// A back face counts as further by this share of its depth. Of two faces laid back to back, the front one then wins.
pub const BACK_FACE_HANDICAP: f32 = 4e-6;

/// An endless plane ends here, which keeps every later product finite.
pub const HORIZON: f32 = 1e15;

/// Below this solid angle of a rectangle, an `f32` loses it in rounding, and points that are uniform by area do as well.
pub const NARROW: f32 = 0.005;

/// A direction that is bent to the other side of a facet's plane clears it by this sine.
pub const GRAZING: f32 = 1e-3;

/// A shadow ray stops short by this share of its length, so that a lamp set on a wall is not hidden by the wall.
pub const SHORTFALL: f32 = 1e-5;

/// A draw that has made choices among lamps this unlikely has too few bits left for more.
pub const WORN: f32 = 1.0 / 2048.0;

/// Up to this roughness, a reflection or refraction is a picture with edges of its own.
pub const POLISHED: f32 = 0.1;

/// Less fuzz than this makes a lobe too narrow for an `f32` to evaluate.
pub const MIRROR: f32 = 1e-3;

/// Sharp facets all lie flat. With this alpha the usual formulas still give the right ratio of value to density.
pub const SHARP_ALPHA: f32 = 1e-5;

/// Head-on, of a varnish with an index of 1.5.
pub const COAT_REFLECTANCE: f32 = 0.04;

/// An index nearer to 1 than this bends light too little for an `f32` to tell which facet did it.
pub const LEAST_CONTRAST: f32 = 2e-3;

/// Gauss–Jacobi points and weights for a mean over directions, weighed by their cosines.
pub const COSINE_RULE: [(f32, f32); 4] =
    [(0.139_76, 0.062_362), (0.416_41, 0.259_695), (0.723_16, 0.406_929), (0.942_9, 0.271_014)];

/// Below this, the rim of a sheen's fibres is thinner than the table of albedos can follow.
pub const LEAST_SHEEN_ROUGHNESS: f32 = 0.125;

/// The cells of a table of albedos. They are even in the root of the cosine, because albedos change fastest at grazing
/// angles, and a row ends with one more for the mean over all directions.
pub const SHEET_COLUMNS: usize = 31;
pub const SHEET_ROWS: usize = 16;

/// Half an outline's width, in pixels.
pub fn outline_reach(height: u32) -> f32 {
    (height as f32 / 1200.0).max(0.5)
}

/// What a random number is for. Every bounce has all of them.
#[derive(Clone, Copy)]
pub enum Dimension {
    Pixel,
    Lens,
    Direction,
    Lobe,
    Roulette,
    Lamp,
    OnLamp,
    Environment,
    /// Which part of a mix, and whether a path goes through; for each layer of a segment.
    Veil,
    /// For each sun.
    OnSun,
    Floor,
}

//! Polka dots: noise says which cells have one, and moves it a little off centre.

use glam::{Affine2, Vec2, Vec3};
use tsuya_scene::{Channel, Input, Texture};

use super::mapping::Chart;
use crate::Error;
use crate::pbrt::bake;
use crate::pbrt::context::Context;
use crate::pbrt::noise::noise;

const RADIUS: f32 = 0.35;
/// Along each side of the image that they are drawn in.
const MAX_CELLS: f32 = 64.0;
const MAX_TEXELS: f32 = 2048.0;
const TEXELS_IN_CELL: f32 = 128.0;

fn is_in_dot(place: Vec2) -> bool {
    let cell = (place + 0.5).floor();
    let beside = |x: f32, y: f32| noise((cell + Vec2::new(x, y)).extend(0.5));
    beside(0.5, 0.5) > 0.0
        && place.distance(cell + Vec2::new(beside(1.5, 2.8), beside(4.5, 9.8)) * (0.5 - RADIUS)) < RADIUS
}

impl Context<'_> {
    /// 1 in a dot. The image has the cells that a surface's unit square covers, or else those around the origin.
    pub(super) fn dots(&self, chart: &Chart) -> Result<Input, Error> {
        let square = if chart.is_endless() {
            [Vec2::splat(-MAX_CELLS / 2.0), Vec2::splat(MAX_CELLS / 2.0)]
        } else {
            [Vec2::ZERO, Vec2::ONE]
        };
        let [one, other] = square.map(|corner| (chart.transform.transform_point2(corner) + 0.5).floor());
        let (first, wanted) = (one.min(other) - 0.5, (other - one).abs() + 1.0);
        if wanted.max_element() > MAX_CELLS {
            self.reading.warn(format!("`dots` repeat after {MAX_CELLS} cells"));
        }
        let cells = wanted.min(Vec2::splat(MAX_CELLS));
        let size = (cells * TEXELS_IN_CELL).min(Vec2::splat(MAX_TEXELS)).as_uvec2();
        self.charge(size.as_usizevec2().element_product() * 3)?;
        let painted = bake::paint(size, false, &|place| Vec3::splat(f32::from(is_in_dot(first + place * cells))));
        let transform = Affine2::from_scale(cells.recip()) * Affine2::from_translation(-first);
        self.charted(chart, Texture { channel: Some(Channel::Red), transform, ..painted })
    }
}

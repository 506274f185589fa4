//! A field as a medium. A transfer function gives each value an opacity and a colour.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3, UVec3, Vec3};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Body, Bsdf, CellType, Color, Grid, Material, Medium, Shape, named_enum};

use super::{Field, Statistics};
use crate::colormap::{Colormap, Scale};
use crate::hull::Hull;
use crate::molecule::crystal::cells;
use crate::{Drawn, Figure};

named_enum! {
    pub enum Preset {
        Cloud = "cloud",
        Solid = "solid",
        Signed = "signed",
        Bone = "bone",
        Tissue = "tissue",
    }
}

/// Each has a share of the range, an opacity, and for a scan a colour in sRGB. Opacities are optical depths across the field.
type Stop = (f32, f32, u32);

/// The two stops around a `share`, and how far it is from one to the other.
fn between(stops: &[Stop], share: f32) -> (Stop, Stop, f32) {
    let next = stops.partition_point(|stop| stop.0 <= share).clamp(1, stops.len() - 1);
    let (one, other) = (stops[next - 1], stops[next]);
    (one, other, ((share - one.0) / (other.0 - one.0)).clamp(0.0, 1.0))
}

impl Preset {
    fn stops(self) -> &'static [Stop] {
        match self {
            Self::Cloud => &[(0.0, 0.0, 0), (0.25, 2.0, 0), (0.6, 12.0, 0), (1.0, 70.0, 0)],
            Self::Solid => &[(0.0, 0.0, 0), (0.15, 200.0, 0), (1.0, 400.0, 0)],
            Self::Signed => {
                &[(0.0, 150.0, 0), (0.3, 30.0, 0), (0.45, 0.0, 0), (0.55, 0.0, 0), (0.7, 30.0, 0), (1.0, 150.0, 0)]
            }
            Self::Bone => {
                &[(0.0, 0.0, 0xb5503c), (0.15, 150.0, 0xdcae8c), (0.4, 500.0, 0xf2e6cf), (1.0, 500.0, 0xfffaf0)]
            }
            Self::Tissue => &[
                (0.0, 0.0, 0xeeb8a0),
                (0.3, 3.0, 0xe59a80),
                (0.45, 6.0, 0xc4483a),
                (0.55, 300.0, 0xf0dcc0),
                (1.0, 500.0, 0xfffaf0),
            ],
        }
    }

    /// The values that its stops span. Those of a CT scan are Hounsfield units.
    fn range(self, field: &Field, statistics: &Statistics) -> [f32; 2] {
        let threshold = statistics.threshold(field.subject);
        let (top, [low, high]) = (statistics.quantile(threshold, 0.98), statistics.range);
        let floor = statistics.quantile(f32::MIN, 0.5).min(threshold);
        let own = match self {
            Self::Bone => [150.0, 1000.0],
            Self::Tissue => [-500.0, 1000.0],
            Self::Signed => [-1.0, 1.0].map(|side| side * top.abs().min(0.7 * high.max(-low))),
            Self::Cloud => [floor + 0.4 * (threshold - floor), top],
            Self::Solid => [threshold, top],
        };
        if own[0] < own[1] { own } else { [low, high] }
    }

    fn scale(self, figure: &Figure, range: [f32; 2]) -> Scale {
        let own = match self {
            Self::Bone | Self::Tissue => None,
            Self::Signed => Colormap::parse("blue-red").ok(),
            _ => Some(Colormap::VIRIDIS),
        };
        let of_stops = |share| {
            let (one, other, along) = between(self.stops(), share);
            let [one, other] = [one.2, other.2].map(|color| color.to_be_bytes().map(f32::from));
            u32::from_be_bytes([0, 1, 2, 3].map(|at| (one[at] + (other[at] - one[at]) * along).round() as u8))
        };
        Scale::new(figure.range.unwrap_or(range), |share| {
            figure.colormap.or(own).map_or_else(|| of_stops(share), |map| map.at(share))
        })
    }

    pub(super) fn draw(
        self,
        field: &Field,
        statistics: &Statistics,
        figure: &Figure,
        drawn: &mut Drawn,
    ) -> Result<(), String> {
        let (scale, samples) = (self.scale(figure, self.range(field, statistics)), field.samples());
        let densest = self.stops().iter().map(|stop| stop.1).fold(0.0, f32::max);
        let opacities: [u8; 256] = std::array::from_fn(|step| {
            let (one, other, along) = between(self.stops(), step as f32 / 255.0);
            (255.0 * (one.1 + (other.1 - one.1) * along) / densest).round() as u8
        });
        let step = |point: IVec3| (scale.share(field.values[samples.index(point.as_uvec3())]) * 255.0 + 0.5) as u8;
        let last = field.size.as_ivec3() - 1;
        let seen = cells(IVec3::ZERO, last).filter(|&point| opacities[usize::from(step(point))] > 0);
        let [from, to] = scale.range;
        let (min, max) = seen
            .map(|point| (point, point))
            .reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))
            .ok_or_else(|| {
                let [low, high] = statistics.range;
                format!("`{self}` shows values from {from} to {to}, and its own run from {low} to {high}: give --range")
            })?;
        let (min, max) = ((min - 1).max(IVec3::ZERO), (max + 1).min(last));
        let (size, steps) = ((max - min + 1).as_uvec3(), Vec::from_iter(cells(min, max).map(step)));
        let medium = |extinction: f32| -> Result<_, String> {
            Ok(Medium {
                scattering: Color::splat(extinction),
                density: Some(grid(size, steps.iter().map(|&step| opacities[usize::from(step)]))?),
                flame: Some(grid(size, steps.iter().copied())?),
                palette: Some(Box::new(std::array::from_fn(|at| {
                    albedo(scale.color(from + (to - from) * at as f32 / 255.0))
                }))),
                ..Medium::default()
            })
        };
        let placement =
            field.placement * DAffine3::from_translation(min.as_dvec3() - 0.5) * DAffine3::from_scale(size.as_dvec3());
        let across = placement.matrix3.determinant().abs().cbrt() as f32;
        let body = Body { medium: Some(Arc::new(medium(densest / (255.0 * across))?)), ..Body::default() };
        let material = Material::new(Bsdf::Boundary(body), from_hexadecimal(0xffffff));
        drawn.scene.add(Shape::Box { min: Vec3::ZERO, max: Vec3::ONE }, material, placement.as_affine3a());
        if drawn.scene.objects.len() == 1 {
            // Its box is mostly empty.
            let stride = (steps.len() as f32 / 1e5).cbrt().ceil() as i32;
            let reach = field.placement.transform_vector3(DVec3::splat(stride.into())).length() as f32;
            let points = cells(min / stride, max / stride).map(|point| point * stride);
            let ball = |point: IVec3| field.placement.transform_point3(point.as_dvec3()).as_vec3().extend(reach);
            let mut hull = Hull::default();
            hull.add(points.filter(|&point| opacities[usize::from(step(point))] > 1).map(ball).collect());
            drawn.scene.annotations.focus = hull.0;
        }
        if figure.legend {
            drawn.scene.annotations.legend = Some(scale.legend(""));
        }
        Ok(())
    }
}

/// What each scattering must keep for a thick medium to have this colour (Chiang et al. 2016, "Practical and controllable
/// subsurface scattering for production path tracing"). A thin one is paler, so it gets something between.
fn albedo(color: Color) -> Color {
    let color = 0.85 * color;
    color.lerp(1.0 - (color * (color * (2.611_88 - 4.318_05 * color) - 5.094_06)).exp(), 0.85)
}

fn grid(size: UVec3, bytes: impl ExactSizeIterator<Item = u8>) -> Result<tsuya_scene::Field, String> {
    let mut words = vec![0_u32; bytes.len().div_ceil(4)];
    bytemuck::cast_slice_mut::<_, u8>(&mut words).iter_mut().zip(bytes).for_each(|(cell, byte)| *cell = byte);
    let grid = Grid::new(size.into(), CellType::Byte, words).map_err(|invalid| invalid.to_string())?;
    Ok(tsuya_scene::Field::boxed(Arc::new(grid), Vec3::ZERO, Vec3::ONE))
}

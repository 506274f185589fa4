//! ASTM E57, which the library `e57` reads. All of a file's scans are drawn, each in its pose.

use std::io::Cursor;

use e57::{CartesianCoordinate, E57Reader};
use glam::DVec3;

use super::super::Reading;
use super::Scan;
use crate::anchor;
use crate::flaws::Flaws;

/// So many points come before the anchor is chosen, and between two looks at the limits.
const BATCH: usize = 50_000;

fn damaged(error: e57::Error) -> String {
    format!("it is cut off or damaged ({error}): copy or export it again")
}

/// A failure is a clause.
pub fn read(reading: &Reading, bytes: &[u8], flaws: &Flaws) -> Result<Scan, String> {
    crate::guarded(|| {
        let (mut file, mut scan) = (E57Reader::new(Cursor::new(bytes)).map_err(damaged)?, Scan::default());
        let clouds = file.pointclouds();
        let count = clouds.iter().fold(0_u64, |sum, own| sum.saturating_add(own.records));
        reading.expect(count, "points", super::POINT_BYTES)?;
        let has_intensity = clouds.iter().any(|own| own.has_intensity());
        let column = super::column(reading, &["scan", "intensity"][..1 + usize::from(has_intensity)])?;
        let has_colors = clouds.iter().any(|own| own.has_color());
        for (number, cloud) in (1_u32..).zip(&clouds) {
            let mut points = file.pointcloud_simple(cloud).map_err(damaged)?;
            points.normalize_intensity(column.is_none());
            while let batch @ [_, ..] =
                &points.by_ref().take(BATCH).collect::<Result<Vec<_>, _>>().map_err(damaged)?[..]
            {
                reading.expand(0)?;
                let placed = Vec::from_iter(batch.iter().filter_map(|point| {
                    let CartesianCoordinate::Valid { x, y, z } = point.cartesian else { return None };
                    Some((flaws.point(DVec3::new(x, y, z)), point)).filter(|own| own.0.is_finite())
                }));
                if scan.points.is_empty() {
                    scan.anchor = anchor::of(placed.len(), &|at| placed[at].0);
                }
                for (place, point) in placed {
                    let value = if column == Some(0) { number as f32 } else { point.intensity.unwrap_or(f32::NAN) };
                    let color = point.color.as_ref().map_or([0.5; 3], |own| [own.red, own.green, own.blue]);
                    scan.points.push((place - scan.anchor).as_vec3().extend(value));
                    scan.colors.extend(has_colors.then(|| color.map(|own| (255.0 * own + 0.5) as u8)));
                }
            }
        }
        Ok(scan)
    })
}

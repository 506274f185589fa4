//! Finds the small, bright spots that light much of a scene, such as the inside of a lamp's shade.
//!
//! Few pilots hit one, and those come from all over. So they are pooled, and clustered by where they hit.

use glam::{Vec3, Vec4};
use tsuya_kernel::guiding::LOBES;

use crate::prepass::Vertex;

/// A direction is bright if, unguided, it would have brought this many times its pixel's light.
const BRIGHT: f32 = 12.0;
/// How far from its spot a hit may be, as a share of how far its ray came.
const REACH: f32 = 0.1;
const MAX_HITS: usize = 256;
/// A spot has at least so many of the bright hits, and this share of their light.
const LEAST_HITS: usize = 3;
const LEAST_SHARE: f32 = 0.04;

#[derive(Clone, Copy)]
pub struct Hit {
    point: Vec3,
    distance: f32,
    light: f32,
}

/// `far` stands in for the distance of the sky.
pub fn hits(waves: &[Vec<Vertex>], far: f32) -> Vec<Hit> {
    let is_bright = |vertex: &&Vertex| {
        vertex.bsdf_pdf > 0.0 && vertex.indirect * vertex.pdf > BRIGHT * vertex.level * vertex.bsdf_pdf
    };
    let hit = |vertex: &Vertex| {
        let distance = vertex.distance.min(far);
        Hit {
            point: vertex.point + vertex.direction * distance,
            distance,
            light: (vertex.indirect / vertex.level).min(4.0 * BRIGHT),
        }
    };
    waves.iter().flatten().filter(is_bright).map(hit).collect()
}

/// Their centres and squared radii, as lobes have them.
pub fn find(all: &[Hit]) -> Vec<Vec4> {
    let total: f32 = all.iter().map(|hit| hit.light).sum();
    let (least, mut due) = (total / MAX_HITS as f32, 0.0);
    let keep = |hit: &Hit| {
        due += (hit.light / least).min(1.0);
        (due >= 1.0).then(|| {
            due -= 1.0;
            Hit { light: hit.light.max(least), ..*hit }
        })
    };
    let (mut hits, mut spots): (Vec<Hit>, _) = (all.iter().filter_map(keep).collect(), Vec::new());
    let is_near = |hit: &Hit, center: Vec3| hit.point.distance_squared(center) < (REACH * hit.distance).powi(2);
    while spots.len() < LOBES {
        let around = |center: Vec3| hits.iter().filter(move |hit| is_near(hit, center));
        let light = |center: Vec3| around(center).map(|hit| hit.light).sum::<f32>();
        let seeds =
            hits.iter().filter(|hit| around(hit.point).count() >= LEAST_HITS).map(|hit| (light(hit.point), hit.point));
        let Some((own, seed)) = seeds.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > LEAST_SHARE * total)
        else {
            break;
        };
        let center = seed + around(seed).map(|hit| (hit.point - seed) * (hit.light / own)).sum::<Vec3>();
        let spread = around(seed).map(|hit| hit.point.distance_squared(center) * (hit.light / own)).sum::<f32>();
        spots.push(center.extend(spread * (0.6 + 4.0 / around(seed).count() as f32)));
        hits.retain(|hit| !is_near(hit, seed));
    }
    spots.retain(|spot| spot.is_finite());
    spots
}

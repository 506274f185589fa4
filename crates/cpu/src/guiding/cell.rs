//! How much work the paths in a cell are worth.
//!
//! Variance times cost is least if each piece of work is done in proportion to its deviation over the root of its cost.

use bytemuck::Zeroable;
use tsuya_kernel::guiding::Cell;

use super::partition::Partition;
use crate::prepass::{Survey, Vertex};

/// In units of a vertex with its two rays.
const CAMERA_COST: f32 = 0.4;
const SHADOW_COST: f32 = 0.4;
/// More work is done than the estimates ask for, as too little costs more than too much.
const CAUTION: f32 = 1.45;
/// A greater estimate of a sample's variance rests on a few fireflies.
const MAX_VARIANCE: f32 = 6.0;
/// A cell's means start from the picture's, as if from so many vertices.
const PRIOR_VERTICES: f32 = 8.0;

/// Sums over vertices. Light is over its pixel's level, and squares are as they would be without the vertex's roulette.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: f32,
    pub indirect: f32,
    weight_squared: f32,
    weighted_light: f32,
    light_squared: f32,
    indirect_squared: f32,
    offered_squared: f32,
    direct_squared: f32,
    later: f32,
}

/// What all cells are held against.
pub struct Prices {
    /// The root of a sample's cost over its variance.
    worth: f32,
    all: Moments,
}

impl Prices {
    pub fn new(cells: &[Moments], survey: &Survey) -> Self {
        let all = cells.iter().fold(Moments::default(), |sum, cell| sum.plus(cell, 1.0));
        Self {
            worth: CAUTION * ((survey.length + CAMERA_COST) / survey.variance.clamp(0.01, MAX_VARIANCE)).sqrt(),
            all,
        }
    }
}

impl Moments {
    pub fn by_cell(partition: &Partition, waves: &[Vec<Vertex>]) -> Vec<Self> {
        let of = |vertex: &Vertex| {
            let [weight, direct, indirect, offered] =
                [vertex.weight, vertex.direct, vertex.indirect, vertex.offered].map(|light| light / vertex.level);
            let indirect_squared = indirect * indirect * vertex.survival;
            Self {
                count: 1.0,
                indirect,
                weight_squared: weight * weight,
                weighted_light: weight * (direct + indirect),
                light_squared: direct * (direct + 2.0 * indirect) + indirect_squared,
                indirect_squared,
                offered_squared: offered * offered,
                direct_squared: direct * direct,
                later: vertex.later / vertex.survival,
            }
        };
        let mut sums = vec![Self::default(); partition.cells()];
        for vertex in waves.iter().flatten() {
            if let Some(cell) = partition.cell(vertex) {
                sums[cell] = sums[cell].plus(&of(vertex), 1.0);
            }
        }
        sums
    }

    #[inline]
    pub fn plus(self, other: &Self, times: f32) -> Self {
        Self {
            count: self.count + other.count * times,
            indirect: self.indirect + other.indirect * times,
            weight_squared: self.weight_squared + other.weight_squared * times,
            weighted_light: self.weighted_light + other.weighted_light * times,
            light_squared: self.light_squared + other.light_squared * times,
            indirect_squared: self.indirect_squared + other.indirect_squared * times,
            offered_squared: self.offered_squared + other.offered_squared * times,
            direct_squared: self.direct_squared + other.direct_squared * times,
            later: self.later + other.later * times,
        }
    }

    /// One with no lobes.
    pub fn cell(&self, Prices { worth, all }: &Prices) -> Cell {
        let own = self.plus(all, PRIOR_VERTICES / all.count);
        let (mean_light, cost) = (own.weighted_light / own.weight_squared, own.later / own.count + SHADOW_COST);
        let variance = (own.light_squared / own.weight_squared - mean_light * mean_light).max(0.0);
        // Nothing is known where there is no light at all, and then all work is done.
        let known = |value: f32, otherwise: f32| if value.is_finite() { value } else { otherwise };
        // One more shadow ray might have arrived.
        let unseen = self.offered_squared / self.count.max(1.0);
        let arriving = ((own.direct_squared + unseen) / (own.offered_squared + unseen)).min(1.0);
        Cell {
            mean_light: known(mean_light, 0.0),
            continuations: known(worth * (own.indirect_squared / own.weight_squared / cost).sqrt(), 1e30),
            branches: known(worth * (variance / (cost + 1.0 - SHADOW_COST)).sqrt(), 0.0),
            shadow_rays: known(worth * (arriving / SHADOW_COST).sqrt(), 1e30),
            ..Cell::zeroed()
        }
    }
}

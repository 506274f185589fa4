//! Picks the directions that a cell's lobes are fitted to.

use super::cell::Moments;
use super::partition::Partition;
use crate::prepass::{self, Vertex};

/// About so many in a cell.
const SAMPLES: f32 = 512.0;
/// Of a cell's light, so that no firefly takes all lobes.
const MAX_SHARE: f32 = 0.1;

/// A direction that brought light.
#[derive(Clone)]
pub struct Sample<'a> {
    pub vertex: &'a Vertex,
    /// About its share of all the cell's light.
    pub share: f32,
    /// How many vertices it stands for.
    pub count: f32,
}

/// Keeps the vertices with much light, and a fair few of the others in place of all.
pub fn by_cell<'a>(partition: &Partition, moments: &[Moments], waves: &'a [Vec<Vertex>]) -> Vec<Vec<Sample<'a>>> {
    let (mut samples, mut draws) = (vec![Vec::new(); partition.cells()], (0..).map(|index| prepass::spread(index)[0]));
    for vertex in
        waves.iter().flatten().filter(|vertex| vertex.indirect > 0.0 && vertex.bsdf_pdf > 0.0 && vertex.distance > 0.0)
    {
        let Some(cell) = partition.cell(vertex) else { continue };
        let (share, least) =
            ((vertex.indirect / (vertex.level * moments[cell].indirect)).min(MAX_SHARE), SAMPLES.recip());
        if draws.next().is_some_and(|draw| share > draw * least) {
            samples[cell].push(Sample { vertex, share: share.max(least), count: (least / share).max(1.0) });
        }
    }
    samples
}

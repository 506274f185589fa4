//! Tells by its pixels whether a film is of a scene, where no digest can: a few of its tiles are rendered again.

use crate::{Film, Goal, Layer, Plane, TILE_SIDE};

const MAX_TILES: usize = 32;
/// Two renders of one scene are exchangeable, so each pixel's difference is as likely to be up as down, however rare
/// its light is. Then Σd / √Σd² has at most a normal's tails (Hoeffding 1963). The tent filter widens them by half.
const MAX_SCORE: f64 = 8.0;
/// Devices and releases may differ by a little everywhere.
const TOLERANCE: f64 = 0.02;

/// Makes an empty `probe`, with the layout of `stored`, lack only the tiles to be compared. Gives the goal to render it
/// to.
pub fn prepare(probe: &mut Film, stored: &Film) -> Goal {
    // The most samples went where the picture has most to tell.
    let samples = stored.counts().map(|counts| counts.samples).max().unwrap_or(0);
    let tiles: Vec<usize> = stored.layout.owned().filter(|&tile| stored.counts[tile].samples == samples).collect();
    probe.counts.iter_mut().for_each(|counts| counts.samples = samples.saturating_add(1));
    for place in 0..MAX_TILES.min(tiles.len()) {
        // Steps of the golden ratio spread them over rows and columns alike.
        let spread = (place as f64 * 0.618_033_988_749_895).fract() * tiles.len() as f64;
        probe.counts[tiles[if tiles.len() <= MAX_TILES { place } else { spread as usize }]].samples = 0;
    }
    Goal::of(samples)
}

/// Whether noise can't explain the difference between `stored` and the rendered `probe`. If it `is_relit` by a newer
/// studio, only their outlines are compared.
pub fn differs(probe: &mut Film, stored: &mut Film, is_relit: bool) -> bool {
    probe.tiles().zip(stored.tiles()).filter(|(new, old)| new.counts.samples == old.counts.samples).any(
        |(mut new, mut old)| {
            let size = [new.width, new.height];
            let [new, old] = [&mut new, &mut old].map(|tile| {
                if is_relit { tile.layer(Layer::Backdrop).get(3..).unwrap_or(&[]) } else { &*tile.color() }
            });
            new.iter().zip(old).any(|(new, old)| plane_differs(new, old, size))
        },
    )
}

fn plane_differs(new: &Plane, old: &Plane, [width, height]: [usize; 2]) -> bool {
    let (mut sum, mut squares, mut lit) = (0.0, 0.0, 0.0);
    for at in (0..height).flat_map(|y| y * TILE_SIDE..y * TILE_SIDE + width) {
        // Any function that is odd under a swap of the two will do. This one keeps a firefly from hiding the rest.
        let [new, old] = [new[at], old[at]].map(|value| f64::from(value.abs()));
        let difference = (new - old) / (new + old + 1e-4);
        (sum, squares, lit) = (sum + difference, squares + difference * difference, lit + f64::from(new + old > 0.0));
    }
    sum.abs() > MAX_SCORE * squares.sqrt() && 2.0 * sum.abs() > TOLERANCE * lit
}

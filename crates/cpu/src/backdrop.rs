//! Tiles that show nothing but a background of one colour. All their samples are the same, so one pixel serves for all.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use tsuya_film::{Goal, Layer, Progress, Tile};
use tsuya_kernel::Job;

/// Whether every camera ray leaves one point or plane in a straight line, and shows the same if it misses.
pub fn is_plain(job: &Job) -> bool {
    let lights = &job.world.tables.lights;
    let is_even = lights.environment.is_none() && lights.sky_bottom == lights.sky_top;
    (is_even || lights.transparent || lights.backdrop.is_some())
        && lights.floor.is_none()
        && job.view.lens.is_straight()
        && job.view.lens_radius == 0.0
        && job.view.motion.is_none()
        && job.world.tables.materials.bodies.camera == 0
        && job.outside.is_none()
        && job.world.tables.splats.is_none()
}

/// Of one film.
#[derive(Default)]
pub struct Backdrop {
    /// A value for each of a tile's planes.
    pixel: OnceLock<Vec<f32>>,
}

impl Backdrop {
    /// Brings a `tile` that nothing covers to the `goal`. `sample` traces the first sample of the first such tile.
    pub fn render(
        &self,
        tile: &mut Tile,
        goal: &Goal,
        progress: Progress,
        sample: impl FnOnce(&mut Tile),
    ) -> ControlFlow<()> {
        if tile.counts.samples == 0 {
            let pixel = self.pixel.get_or_init(|| {
                sample(tile);
                tile.counts.samples = 0;
                // A pixel that never changes has no noise, and its samples need no weights.
                for layer in [Layer::Imbalance, Layer::Weight] {
                    tile.layer(layer).as_flattened_mut().fill(0.0);
                }
                tile.planes().iter().map(|plane| plane[0]).collect()
            });
            tile.planes().iter_mut().zip(pixel).for_each(|(plane, &value)| plane.fill(value));
        }
        while let wanted @ 1.. = goal.next_samples(tile) {
            tile.counts.samples += wanted;
            progress(wanted)?;
        }
        ControlFlow::Continue(())
    }
}

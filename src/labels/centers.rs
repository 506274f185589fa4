//! Traces the rays through the pixels' centres, and takes no sample of the colour.

use std::ops::ControlFlow;

use tsuya_compile::View;
use tsuya_cpu::Cpu;
use tsuya_film::{Film, Goal, Layout, Plane, TILE_SIDE};

use crate::limits::exceeded;
use crate::{Error, Reason};

/// Shows `visit` each pixel, tile by tile: its column and row, its tile's planes after the colour, and its place in those.
/// `layout` has the size of the CPU's settings.
pub fn trace(
    cpu: &Cpu,
    view: View,
    layout: Layout,
    mut visit: impl FnMut([u32; 2], &[Plane], usize),
) -> Result<(), Error> {
    let mut film = Film::new(layout).map_err(|error| exceeded(Reason::TooLarge, error))?;
    let goal = Goal::of(0);
    _ = cpu.picture(view).render(&mut film, &goal, &|_| ControlFlow::Continue(()));
    for mut tile in film.tiles() {
        let ([left, top, width, height], planes) = ([tile.x, tile.y, tile.width, tile.height], &tile.planes()[4..]);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            visit([(left + x) as u32, (top + y) as u32], planes, y * TILE_SIDE + x);
        }
    }
    Ok(())
}

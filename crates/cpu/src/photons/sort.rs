//! Sorts photons into the cells of a map.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;
use tsuya_kernel::photon::{Cell, Photon};

pub fn into_cells(waves: Vec<Vec<Photon>>, random: &mut fastrand::Rng) -> (Vec<Photon>, Vec<Cell>) {
    let (mut numbers, mut cells) = (FxHashMap::default(), Vec::<Cell>::new());
    let mut number = |photon: &Photon| {
        let number = *numbers.entry(photon.key).or_insert(cells.len() as u32);
        cells.resize(cells.len().max(number as usize + 1), Cell { key: photon.key, ..Cell::zeroed() });
        cells[number as usize].count += 1;
        number
    };
    let homes: Vec<u32> = waves.iter().flatten().map(&mut number).collect();
    drop(numbers);
    let (mut end, mut photons) = (0, vec![Photon::zeroed(); homes.len()]);
    for cell in &mut cells {
        end += cell.count;
        cell.first = end;
    }
    for (photon, home) in waves.into_iter().flatten().zip(homes) {
        let first = &mut cells[home as usize].first;
        *first -= 1;
        photons[*first as usize] = photon;
    }
    // A small table is kept emptier, so that few lookups take a second step.
    let places = (8 * cells.len()).min(1 << 17).max(2 * cells.len()).max(1).next_power_of_two();
    let (mut table, mut copies) = (vec![Cell::zeroed(); places], Vec::new());
    for cell in cells {
        even_out(&mut photons[cell.first as usize..][..cell.count as usize], &mut copies, random.f32());
        let place = (cell.key as usize..).map(|place| place & (places - 1)).find(|&place| table[place].count == 0);
        table[place.expect("the table has room")] = cell;
    }
    (photons, table)
}

/// A path takes any photon of a cell with the same chance. So where some are much brighter than others, they are
/// resampled to one brightness.
fn even_out(photons: &mut [Photon], copies: &mut Vec<Photon>, mut due: f32) {
    let power = |photon: &Photon| photon.flux.element_sum();
    let mean = photons.iter().map(power).sum::<f32>() / photons.len() as f32;
    if !photons.iter().any(|photon| power(photon) > 2.0 * mean) {
        return;
    }
    copies.clear();
    for photon in photons.iter() {
        due += power(photon) / mean;
        copies.extend(std::iter::repeat_n(
            Photon { flux: photon.flux * (mean / power(photon)), ..*photon },
            due as usize,
        ));
        due = due.fract();
    }
    // Rounding may give one too many or too few.
    copies.resize(photons.len(), Photon::zeroed());
    photons.copy_from_slice(copies);
}

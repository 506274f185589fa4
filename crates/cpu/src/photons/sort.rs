//! Sorts photons into the cells of a map.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;
use tsuya_kernel::photon::{Cell, Photon};
use tsuya_scene::parallel;

/// Cells are dealt into so many parts by the top bits of their keys, and each part is sorted by one thread.
const PARTS: usize = 16;

/// The photons of one wave.
pub struct Dealt {
    /// Part by part.
    photons: Vec<Photon>,
    ends: [usize; PARTS],
}

impl Dealt {
    pub fn new(mut photons: Vec<Photon>) -> Self {
        let part = |photon: &Photon| (photon.key >> (32 - PARTS.ilog2())) as usize;
        photons.sort_by_key(part);
        Self { ends: std::array::from_fn(|own| photons.partition_point(|photon| part(photon) <= own)), photons }
    }

    fn part(&self, part: usize) -> &[Photon] {
        &self.photons[part.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[part]]
    }
}

pub fn into_cells(waves: Vec<Dealt>, random: &mut fastrand::Rng) -> (Vec<Photon>, Vec<Cell>) {
    let mut photons = bytemuck::zeroed_vec(waves.iter().map(|wave| wave.photons.len()).sum());
    let (mut rest, mut start) = (&mut photons[..], 0);
    let parts = (0..PARTS).map(|part| {
        let count = waves.iter().map(|wave| wave.part(part).len()).sum();
        start += count;
        (part, start - count, rest.split_off_mut(..count).expect("the parts make the whole"), random.fork())
    });
    let cells = parallel::map(parts, |(part, start, sorted, mut random)| {
        let (mut cells, mut copies) = (sort(waves.iter().flat_map(|wave| wave.part(part)), sorted), Vec::new());
        for cell in &mut cells {
            even_out(&mut sorted[cell.first as usize..][..cell.count as usize], &mut copies, random.f32());
            cell.first += start as u32;
        }
        cells
    });
    drop(waves);
    // A small table is kept emptier, so that few lookups take a second step.
    let count: usize = cells.iter().map(Vec::len).sum();
    let places = (8 * count).min(1 << 17).max(2 * count).max(1).next_power_of_two();
    let mut table: Vec<Cell> = bytemuck::zeroed_vec(places);
    for cell in cells.into_iter().flatten() {
        let place = (cell.key as usize..).map(|place| place & (places - 1)).find(|&place| table[place].count == 0);
        table[place.expect("the table has room")] = cell;
    }
    (photons, table)
}

/// A counting sort by key.
fn sort<'a>(photons: impl Iterator<Item = &'a Photon> + Clone, sorted: &mut [Photon]) -> Vec<Cell> {
    let (mut numbers, mut cells) = (FxHashMap::default(), Vec::<Cell>::new());
    let number = |photon: &Photon| {
        let number = *numbers.entry(photon.key).or_insert(cells.len() as u32);
        cells.resize(cells.len().max(number as usize + 1), Cell { key: photon.key, ..Cell::zeroed() });
        cells[number as usize].count += 1;
        number
    };
    let (homes, mut end): (Vec<u32>, _) = (photons.clone().map(number).collect(), 0);
    for cell in &mut cells {
        end += cell.count;
        cell.first = end;
    }
    for (photon, home) in photons.zip(homes) {
        let first = &mut cells[home as usize].first;
        *first -= 1;
        sorted[*first as usize] = *photon;
    }
    cells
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

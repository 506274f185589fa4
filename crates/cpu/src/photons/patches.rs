//! Where in its unit square a source sends photons: the leaves of a quadtree that closes in on those that were of use.

use glam::Vec2;

/// A leaf with more finds than this is split.
const MAX_FINDS: usize = 24;
/// The share of a patch's photons that is spread evenly over its quarters, however many finds say otherwise.
const LEAST_DOUBT: f64 = 0.08;
const LEAST_SIDE: f32 = 1.0 / (1 << 17) as f32;

/// A point of the square whose photon was of use.
#[derive(Clone, Copy)]
pub struct Find {
    pub square: Vec2,
    pub worth: f32,
    /// The area that had one photon.
    pub footprint: f32,
}

struct Patch {
    corner: Vec2,
    side: f32,
    /// The chance of those up to and with it.
    end: f64,
}

/// They tile the square, and none has no chance.
pub struct Patches(Vec<Patch>);

impl Patches {
    pub fn even() -> Self {
        Self::new(&mut [])
    }

    pub fn new(finds: &mut [Find]) -> Self {
        let mut patches = Self(Vec::new());
        patches.add(finds, (Vec2::ZERO, 1.0), 1.0);
        patches
    }

    fn add(&mut self, finds: &mut [Find], (corner, side): (Vec2, f32), chance: f64) {
        let is_coarse = finds.len() > MAX_FINDS || finds.iter().any(|find| side * side > 16.0 * find.footprint);
        let worth = |finds: &[Find]| finds.iter().map(|find| f64::from(find.worth)).sum::<f64>();
        let total = worth(finds);
        if !(is_coarse && side > LEAST_SIDE && total > 0.0 && total.is_finite()) {
            let end = self.0.last().map_or(0.0, |last| last.end) + chance;
            return self.0.push(Patch { corner, side, end });
        }
        let (side, doubt) = (side / 2.0, LEAST_DOUBT + 2.0 / (finds.len() as f64 + 4.0));
        let quarter = |find: &Find| find.square.cmpge(corner + side).bitmask();
        finds.sort_by_key(quarter);
        let mut rest = finds;
        for number in 0..4 {
            let own;
            (own, rest) = rest.split_at_mut(rest.partition_point(|find| quarter(find) == number));
            let (offset, share) = (Vec2::new((number & 1) as f32, (number >> 1) as f32), worth(own) / total);
            self.add(own, (corner + offset * side, side), chance * (share * (1.0 - doubt) + doubt / 4.0));
        }
    }

    /// The point at `within` of the patch that `draw` falls on, and one over its pdf.
    pub fn sample(&self, draw: f64, within: Vec2) -> (Vec2, f32) {
        let index = self.0.partition_point(|patch| patch.end <= draw).min(self.0.len() - 1);
        let (Patch { corner, side, end }, start) =
            (&self.0[index], index.checked_sub(1).map_or(0.0, |before| self.0[before].end));
        (*corner + within * *side, (f64::from(side * side) / (end - start)) as f32)
    }
}

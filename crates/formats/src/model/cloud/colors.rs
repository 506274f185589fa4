//! Which of the columns after a point's position are its colour.

use glam::Vec3;

/// The columns after x, y and z. What is no number is NaN.
pub struct Extras {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Extras {
    pub fn triples(&self, columns: [usize; 3]) -> impl Iterator<Item = Vec3> {
        self.values.chunks_exact(self.width).map(move |row| columns.map(|column| row[column]).into())
    }

    /// But for a few strays. Zeros would fit anything.
    fn mostly(&self, columns: [usize; 3], holds: impl Fn(Vec3) -> bool) -> bool {
        let telling = self.triples(columns).filter(|triple| triple.is_finite() && *triple != Vec3::ZERO);
        let (count, strays) =
            telling.fold((0, 0), |(count, strays), triple| (count + 1, strays + usize::from(!holds(triple))));
        20 * strays <= count
    }

    /// The value of white in these columns, if they can be colours: floats up to 1, bytes, or 16-bit integers.
    pub fn white(&self, columns: [usize; 3]) -> Option<f32> {
        let fits = |white: f32, triple: Vec3| {
            triple.min_element() >= 0.0 && triple.max_element() <= white && (white <= 255.0 || triple == triple.round())
        };
        [1.0, 255.0, 65_535.0].into_iter().find(|&white| self.mostly(columns, |triple| fits(white, triple)))
    }

    /// Pure red, green and blue have a length of 1 too.
    pub fn are_normals(&self, columns: [usize; 3]) -> bool {
        self.mostly(columns, |triple| (triple.length() - 1.0).abs() < 0.02)
            && !self.mostly(columns, |triple| triple.max_element() == 1.0 && triple.min_element() == 0.0)
    }

    fn is_opaque_alpha(&self, column: usize, white: f32) -> bool {
        column < self.width && self.values.chunks_exact(self.width).all(|row| row[column] == white)
    }

    /// For a file with no header: the columns of the colour, and those that change nothing.
    pub fn guess(&self) -> (Option<[usize; 3]>, Vec<usize>) {
        let runs = || (0..self.width.saturating_sub(2)).map(|first| [first, first + 1, first + 2]);
        let mut harmless = Vec::from_iter(runs().rfind(|&run| self.are_normals(run)).into_iter().flatten());
        let free = runs().filter(|run| !run.iter().any(|column| harmless.contains(column)));
        // Most scanners write an intensity before the colour.
        let usual = usize::from(self.width % 3 == 1);
        let doubts = |(run, white): &([usize; 3], f32)| {
            let is_fractional = *white > 1.0 && !self.mostly(*run, |triple| triple == triple.round());
            (is_fractional, *white > 255.0, !self.is_opaque_alpha(run[2] + 1, *white), run[0] != usual)
        };
        let best = free.filter_map(|run| Some((run, self.white(run)?))).min_by_key(doubts);
        harmless
            .extend(best.filter(|&(run, white)| self.is_opaque_alpha(run[2] + 1, white)).map(|(run, _)| run[2] + 1));
        (best.map(|(run, _)| run), harmless)
    }
}

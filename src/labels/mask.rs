//! A set of pixels.

use std::collections::HashMap;

use glam::UVec2;

#[derive(Clone, Debug)]
pub struct Mask {
    /// Of the image.
    pub size: [u32; 2],
    /// Their indices row by row from the top, in rising order.
    pub pixels: Vec<u32>,
}

impl Mask {
    pub fn empty(size: [u32; 2]) -> Self {
        Self { size, pixels: Vec::new() }
    }

    /// For each number but 0 in an `object` pass.
    pub fn by_number(numbers: &[f32], size: [u32; 2]) -> HashMap<u32, Self> {
        let (mut masks, mut start) = (HashMap::new(), 0);
        for run in numbers.chunk_by(|one, next| one == next) {
            let pixels = start..start + run.len() as u32;
            start = pixels.end;
            if run[0] > 0.0 {
                masks.entry(run[0] as u32).or_insert_with(|| Self::empty(size)).pixels.extend(pixels);
            }
        }
        masks
    }

    /// The union.
    pub fn with(&self, others: &[u32]) -> Self {
        let mut pixels = [&self.pixels, others].concat();
        // This sort merges runs that are in order already.
        pixels.sort();
        pixels.dedup();
        Self { size: self.size, pixels }
    }

    pub fn filled<T: Copy>(&self, outside: T, inside: T) -> Vec<T> {
        let mut values = vec![outside; self.size[0] as usize * self.size[1] as usize];
        self.pixels.iter().for_each(|&pixel| values[pixel as usize] = inside);
        values
    }

    pub fn points(&self) -> impl Iterator<Item = UVec2> {
        self.pixels.iter().map(|pixel| UVec2::new(pixel % self.size[0], pixel / self.size[0]))
    }

    /// Left, top, width and height.
    pub fn bounding_box(&self) -> Option<[u32; 4]> {
        let (low, high) = (self.points().reduce(UVec2::min)?, self.points().reduce(UVec2::max)?);
        Some([low.x, low.y, high.x - low.x + 1, high.y - low.y + 1])
    }
}

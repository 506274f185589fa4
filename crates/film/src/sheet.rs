//! Several pictures as one.

use crate::Image;

impl Image {
    /// How many columns and rows a sheet of so many pictures has: near a square, with few cells left empty.
    pub fn grid(count: usize) -> [usize; 2] {
        let least = count.saturating_sub(1).isqrt() + 1;
        let columns = (least..=least * 3 / 2).min_by_key(|columns| count.next_multiple_of(*columns)).unwrap_or(least);
        [columns, count.div_ceil(columns)]
    }

    /// Row by row. An empty cell is filled with the first picture's top left pixel. `None` unless there are some, and
    /// all have the same size, channels and kind of backdrop.
    pub fn sheet(images: &[&Self]) -> Option<Self> {
        let first = *images.first()?;
        let form = |own: &Self| (own.width, own.height, own.names.clone(), own.layers.clone(), own.transparent);
        if images.iter().any(|other| form(other) != form(first)) {
            return None;
        }
        let ([columns, rows], &Self { width, height, transparent, .. }) = (Self::grid(images.len()), first);
        let mut values = Vec::with_capacity(first.values.len() * columns * rows);
        for start in (0..first.values.len()).step_by(width * height) {
            for (row, y) in (0..rows).flat_map(|row| (0..height).map(move |y| (row, y))) {
                for cell in row * columns..(row + 1) * columns {
                    match images.get(cell) {
                        Some(image) => values.extend_from_slice(&image.values[start + y * width..][..width]),
                        None => values.resize(values.len() + width, first.values[start]),
                    }
                }
            }
        }
        let (names, layers, is_seen_through) =
            (first.names.clone(), first.layers.clone(), images.iter().any(|own| own.is_seen_through));
        Some(Self {
            width: width * columns,
            height: height * rows,
            names,
            layers,
            transparent,
            is_seen_through,
            values,
        })
    }
}

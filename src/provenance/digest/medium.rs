//! The digest of a medium.

use std::sync::Arc;

use tsuya_scene::{CellType, Field, Medium};

use super::{Record, Walk};

impl Walk<'_> {
    pub(super) fn medium(&mut self, medium: &Option<Arc<Medium>>) -> Option<u128> {
        Some(self.shared(medium.as_ref()?, |walk, medium| {
            let Medium { absorption, scattering, anisotropy, density, emission, flame, temperature, palette } = medium;
            let record = Record::new("medium").numbers("absorption", absorption.to_array());
            let record = record.numbers("scattering", scattering.extend(*anisotropy).to_array());
            let record = record.numbers("emission", emission.extend(temperature.unwrap_or(0.0)).to_array());
            let palette = palette.as_ref().map(|colors| Record::new("palette").rows("colors", &colors[..]).digest());
            record.part("palette", palette).part("density", walk.field(density)).part("flame", walk.field(flame))
        }))
    }

    fn field(&mut self, field: &Option<Field>) -> Option<u128> {
        let (grid, placement) = match field.as_ref()? {
            Field::Grid { grid, placement } => (grid, placement),
            Field::Solid(input) => return self.optional(Some(input)),
        };
        let cells = self.shared(grid, |_, grid| {
            let kind = match grid.cell_type() {
                CellType::Byte => "bytes",
                CellType::Short => "shorts",
                CellType::Half => "halves",
                CellType::Float => "floats",
            };
            Record::new(kind).rows("size", &grid.size()).rows("cells", grid.words())
        });
        Some(Record::new("grid").part("cells", Some(cells)).numbers("placement", placement.to_cols_array()).digest())
    }
}

//! How much memory the tables take.

use crate::{Tables, for_each_kind};

fn bytes<T>(rows: &[T]) -> usize {
    size_of_val(rows)
}

impl Tables {
    /// Counts the tables that grow with the scene, and the images.
    pub fn bytes(&self) -> usize {
        let Self { primitives, materials, lights, splats } = self;
        let mut sum = bytes(&primitives.instances) + bytes(&primitives.instances.keys) + bytes(&lights.points);
        for_each_kind!(|table = primitives| {
            sum += bytes(&table.rows) + bytes(&table.materials) + bytes(&table.tints) + bytes(&table.objects);
        });
        sum += splats.as_ref().map_or(0, |splats| bytes(&splats.rows));
        let vertices = &primitives.triangles.shared;
        sum += bytes(&vertices.rows) + bytes(&vertices.uvs) + bytes(&vertices.tangents) + bytes(&vertices.colors);
        sum += materials.cells.iter().map(|cells| bytes(cells)).sum::<usize>();
        sum += bytes(&materials.details) + bytes(&materials.textures.rows) + materials.bodies.bytes();
        let images = materials.textures.images.iter().chain(lights.environment.iter().map(|map| &map.image));
        sum + images.map(|image| image.bytes().len()).sum::<usize>()
    }
}

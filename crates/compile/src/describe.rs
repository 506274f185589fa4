//! All that the tables hold, as bytes for a digest. What follows from the rest is left out.

use bytemuck::{Pod, cast_slice};
use tsuya_scene::Image;

use crate::{Tables, for_each_kind};

struct Writer<'a>(&'a mut dyn FnMut(&[u8]));

impl Writer<'_> {
    fn rows<T: Pod>(&mut self, rows: &[T]) {
        self.0(&(rows.len() as u64).to_le_bytes());
        self.0(cast_slice(rows));
    }

    fn image(&mut self, image: &Image) {
        self.rows(&[image.width, image.height, image.channels as u32]);
        self.rows(image.bytes());
    }
}

impl Tables {
    pub fn describe(&self, write: &mut dyn FnMut(&[u8])) {
        let (Self { primitives, materials, lights }, mut writer) = (self, Writer(write));
        for_each_kind!(|table = primitives| {
            writer.rows(&table.rows);
            writer.rows(&table.materials);
            writer.rows(&table.tints);
            writer.rows(&table.objects);
        });
        let vertices = &primitives.triangles.shared;
        writer.rows(&vertices.rows);
        [&vertices.uvs, &vertices.tangents, &vertices.colors].into_iter().for_each(|list| writer.rows(list));
        writer.rows(&primitives.instances);
        materials.cells.iter().for_each(|cells| writer.rows(cells));
        writer.rows(&materials.details);
        writer.rows(&materials.textures.rows);
        materials.textures.images.iter().for_each(|image| writer.image(image));
        writer.rows(&lights.points);
        let map = lights.environment.as_ref().map(|map| (map.intensity, map.rotation, map.nearest));
        let floor = lights.floor.as_ref().map(|floor| (floor.height, floor.reach));
        let sky = (lights.ambient, lights.sky_bottom, lights.sky_top, lights.transparent, lights.backdrop);
        writer.rows(format!("{:?}", (&lights.suns, sky, map, floor)).as_bytes());
        lights.environment.iter().for_each(|map| writer.image(&map.image));
    }
}

//! All the compiled tables in one buffer, as a shader may bind only a few.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::{UVec4, Vec4};
use tsuya_compile::Tables;
use tsuya_compile::primitive::{Primitives, id};
use tsuya_scene::{Image, Texels};

pub const MAX_TABLES: usize = 64;
/// An empty table reads as zeros, from the buffer's start.
const BLANK: [u8; 128] = [0; 128];

/// The kinds of texel, by their numbers.
pub const TEXELS: [&str; 5] = ["BYTES", "SHORTS", "HALVES", "FLOATS", "RGBE"];

struct Table<'a> {
    bytes: Cow<'a, [u8]>,
    row_bytes: usize,
}

#[derive(Default)]
pub struct Heap<'a> {
    tables: Vec<Table<'a>>,
    /// The number of each table, or of the first of several that are by kind or by slot.
    pub names: Vec<(&'static str, u32)>,
}

/// Those of the textures, and then the environment's.
pub fn images(tables: &Tables) -> impl Iterator<Item = &Image> {
    tables
        .materials
        .textures
        .images
        .iter()
        .chain(tables.lights.environment.iter().map(|map| &map.image))
        .map(|image| &**image)
}

fn image_rows(tables: &Tables) -> Vec<[u32; 8]> {
    let row = |start: &mut usize, image: &Image| {
        let kind = match image.texels {
            Texels::Bytes(_) => 0,
            Texels::Shorts(_) => 1,
            Texels::Halves(_) => 2,
            Texels::Floats(_) => 3,
            Texels::Rgbe(_) => 4,
        };
        let first = std::mem::replace(start, *start + image.bytes().len().next_multiple_of(16) / 4);
        Some([first as u32, kind, image.channels as u32, 0, image.width, image.height, 0, 0])
    };
    images(tables).scan(0, row).collect()
}

impl<'a> Heap<'a> {
    fn add<T: Pod>(&mut self, name: &'static str, tables: impl IntoIterator<Item = &'a [T]>) {
        self.names.push((name, self.tables.len() as u32));
        let table = |rows: &'a [T]| Table { bytes: bytemuck::cast_slice(rows).into(), row_bytes: size_of::<T>() };
        self.tables.extend(tables.into_iter().map(table));
    }

    fn add_made<T: Pod>(&mut self, name: &'static str, rows: impl IntoIterator<Item = T>) {
        self.names.push((name, self.tables.len() as u32));
        self.tables.push(Table {
            bytes: bytemuck::pod_collect_to_vec(&Vec::from_iter(rows)).into(),
            row_bytes: size_of::<T>(),
        });
    }

    pub fn new(tables: &'a Tables, albedos: &'a [[f32; 4]], tops: &'a [u32]) -> Self {
        let (Tables { primitives, materials, lights }, mut heap) = (tables, Self::default());
        let Primitives { spheres, cylinders, flats, triangles, instances, .. } = primitives;
        heap.add("TOPS", [tops]);
        heap.add("SPHERES", [&*spheres.rows]);
        heap.add("CYLINDERS", [&*cylinders.rows]);
        heap.add("FLATS", [&*flats.rows]);
        heap.add("FACES", [&*triangles.rows]);
        heap.add("VERTICES", [&*triangles.shared.rows]);
        heap.add("UVS", [&*triangles.shared.uvs]);
        heap.add("TANGENTS", [&*triangles.shared.tangents]);
        heap.add("COLORS", [&*triangles.shared.colors]);
        heap.add("INSTANCES", [&**instances]);
        heap.add("MATERIALS", [&*spheres.materials, &cylinders.materials, &flats.materials, &triangles.materials]);
        heap.add("TINTS", [&*spheres.tints, &cylinders.tints, &flats.tints, &triangles.tints]);
        let objects = (0..).zip([&spheres.objects, &cylinders.objects, &flats.objects, &triangles.objects]);
        heap.add_made(
            "OBJECTS",
            objects.flat_map(|(kind, ends)| ends.iter().map(move |&[end, own]| [id::new(kind, end), own, 0, 0])),
        );

        heap.add("CELLS", materials.cells.iter().map(Vec::as_slice));
        heap.add("DETAILS", [&*materials.details]);
        let textured = |index: usize| -> u32 {
            let slots = materials.cells.iter().enumerate();
            slots
                .filter(|(_, cells)| cells.get(index).is_some_and(|cell| cell.texture != 0))
                .map(|(slot, _)| 1 << slot)
                .sum()
        };
        heap.add_made("TEXTURED_SLOTS", (0..materials.details.len()).map(textured));
        heap.add("TEXTURES", [&*materials.textures.rows]);
        heap.add_made("IMAGES", image_rows(tables));
        heap.add("ALBEDOS", [albedos]);

        heap.add_made("SUNS", lights.suns.iter().map(crate::job::sun_row));
        heap.add("POINTS", [&*lights.points]);
        heap.add("LAMPS", [&*lights.lamps.rows]);
        heap.add("FORKS", [&*lights.lamps.forks]);
        heap.add("PLACES", [&*lights.lamps.places]);
        heap.add("ROW_NUMBERS", lights.lamps.row_numbers.iter().map(Vec::as_slice));
        heap.add("INSTANCE_NUMBERS", [&*lights.lamps.instance_numbers]);
        heap.add_made::<Vec4>("PYRAMID", lights.environment.iter().flat_map(|map| map.levels.concat()));
        heap.add("FLOOR_DIRECTIONS", [lights.floor.as_ref().map_or(&[][..], |floor| &floor.directions)]);
        heap
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        [&BLANK[..]].into_iter().chain(self.tables.iter().map(|table| &*table.bytes))
    }

    /// For each table: where it starts and how long a row is, in groups of four words; and its number of rows.
    pub fn places(&self) -> [UVec4; MAX_TABLES] {
        let (mut places, mut start) = ([UVec4::ZERO; MAX_TABLES], BLANK.len() / 16);
        for (number, Table { bytes, row_bytes }) in
            self.tables.iter().enumerate().filter(|(_, table)| !table.bytes.is_empty())
        {
            places[number] = UVec4::from([start, row_bytes / 16, bytes.len() / row_bytes, 0].map(|value| value as u32));
            start += bytes.len().div_ceil(16);
        }
        places
    }
}

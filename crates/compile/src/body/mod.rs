//! The bodies that a path can be in, with their indices and their media.

mod field;
mod survey;

use bytemuck::{Pod, Zeroable};
pub use field::{FieldRow, Fields};
use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;
pub(crate) use survey::{Role, Survey};
use tsuya_scene::{Color, Medium, Object};

use crate::Bounds;
use crate::texture::Textures;

/// What a path remembers of a body that it is in. From the top: its rank by priority, a flag, and its row. 0 is none.
pub mod entry {
    pub const ROW_MASK: u32 = (1 << 22) - 1;
    /// It is only a medium, and leaves the index to the bodies around it.
    pub const UNBENT: u32 = 1 << 22;
    pub const RANK_SHIFT: u32 = 23;
}

/// In micrometres, where a black body's red, green and blue are taken.
pub const WAVELENGTHS: Vec3 = Vec3::new(0.61, 0.55, 0.465);
/// Planck's second constant, in micrometre kelvins.
pub const SECOND_RADIATION_CONSTANT: f32 = 14_388.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BodyRow {
    /// Absorption and scattering together.
    pub extinction: Color,
    pub anisotropy: f32,
    pub scattering: Color,
    pub switches: u32,
    pub emission: Color,
    /// 0 unless it is a black body.
    pub temperature: f32,
    pub ior: f32,
    /// The index for blue less that for red.
    pub dispersion: f32,
    /// The numbers of its fields, or 0.
    pub density: u32,
    pub flame: u32,
}

impl BodyRow {
    /// It absorbs or scatters.
    pub const DIMS: u32 = 1;
    pub const SCATTERS: u32 = 1 << 1;
    pub const EMITS: u32 = 1 << 2;
    /// Its albedo is that of the skin that a path came in by, and scattering in it costs no segment.
    pub const SUBSURFACE: u32 = 1 << 3;
    /// A ray that hits nothing stays in it. In any other, such a ray has leaked out.
    pub const ENDLESS: u32 = 1 << 4;
    /// A shadow ray from within it may reach a light.
    pub const LIT: u32 = 1 << 5;
    /// Its flame picks the colour of what it scatters from a palette.
    pub const TINTED: u32 = 1 << 6;

    pub(crate) fn clear(ior: f32) -> Self {
        Self { ior, ..Self::zeroed() }
    }
}

pub struct Bodies {
    /// The first is empty space.
    pub rows: Vec<BodyRow>,
    pub fields: Fields,
    /// How many bodies a path has to keep track of.
    pub nesting: usize,
    pub has_priorities: bool,
    /// The entry of the medium that is declared for the camera.
    pub camera: u32,
    /// Around the closed bodies that have entries, at all times.
    pub(crate) extents: Vec<Bounds>,
    /// Around those that are boxes, with no margin.
    pub(crate) boxes: Vec<Bounds>,
    /// A point and the unit normal of each plane that has one.
    pub(crate) planes: Vec<[Vec3; 2]>,
    /// By row, the id of the first object that has it.
    objects: FxHashMap<u32, u32>,
    switches: u32,
    numbers: FxHashMap<([u32; 16], usize), u32>,
}

/// Planck's law over that at 6504 K, which is white, and brought to a luminance of 1.
fn black_body(kelvin: f32) -> Color {
    let inverse = |kelvin: f32| (SECOND_RADIATION_CONSTANT / (WAVELENGTHS * kelvin)).exp() - 1.0;
    let color = inverse(6504.0) / inverse(kelvin);
    color / color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

impl Bodies {
    pub(crate) fn new() -> Self {
        let (nesting, has_priorities, camera, extents, boxes, planes, objects, switches, numbers) = Default::default();
        let (rows, fields) = (vec![BodyRow::clear(1.0)], Fields::new());
        Self { rows, fields, nesting, has_priorities, camera, extents, boxes, planes, objects, switches, numbers }
    }

    /// Whether any has one of these switches of a [`BodyRow`].
    #[inline(always)]
    pub fn any(&self, switches: u32) -> bool {
        self.switches & switches != 0
    }

    #[inline(always)]
    pub fn has_media(&self) -> bool {
        self.any(BodyRow::DIMS | BodyRow::EMITS)
    }

    /// The id of an object that has this entry, or 0.
    pub fn object(&self, entry: u32) -> u32 {
        self.objects.get(&(entry & entry::ROW_MASK)).copied().unwrap_or(0)
    }

    pub(crate) fn name(&mut self, entry: u32, object: u32) {
        self.objects.entry(entry & entry::ROW_MASK).or_insert(object);
    }

    /// Adds a `medium` to a `row`. Its fields lie in the space of `object`, or else in the world.
    pub(crate) fn fill(
        &mut self,
        row: BodyRow,
        medium: &Medium,
        object: Option<&Object>,
        textures: &mut Textures,
    ) -> BodyRow {
        let [density, flame] = [&medium.density, &medium.flame]
            .map(|field| field.as_ref().map(|field| self.fields.add(field, object, textures)));
        let palette = flame.zip(medium.palette.as_deref());
        palette.into_iter().for_each(|(number, colors)| self.fields.set_palette(number, colors));
        BodyRow {
            switches: row.switches | if palette.is_some() { BodyRow::TINTED } else { 0 },
            extinction: row.extinction + medium.absorption + medium.scattering,
            anisotropy: medium.anisotropy,
            scattering: medium.scattering,
            emission: medium.emission * medium.temperature.map_or(Color::ONE, black_body),
            temperature: medium.temperature.unwrap_or(0.0),
            density: density.unwrap_or(0),
            flame: flame.or(density).unwrap_or(0),
            ..row
        }
    }

    /// Equal rows with the same `identity` are one body.
    pub(crate) fn entry(&mut self, mut row: BodyRow, priority: i32, identity: usize) -> u32 {
        for (color, switch) in
            [(row.extinction, BodyRow::DIMS), (row.scattering, BodyRow::SCATTERS), (row.emission, BodyRow::EMITS)]
        {
            row.switches |= switch * u32::from(color != Color::ZERO);
        }
        let key = (bytemuck::cast(BodyRow { switches: row.switches & !BodyRow::LIT, ..row }), identity);
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32 - 1
        });
        self.rows[number as usize].switches |= row.switches;
        self.switches |= row.switches;
        self.has_priorities |= priority != 0;
        self.nesting = self.nesting.max(1);
        ((priority + 256) as u32) << entry::RANK_SHIFT | number.min(entry::ROW_MASK)
    }

    /// Of a medium that a file declares for one side of a surface, or for the camera.
    pub(crate) fn declared(&mut self, medium: Option<&Medium>, textures: &mut Textures) -> u32 {
        let Some(medium) = medium else { return 0 };
        let row = BodyRow { switches: BodyRow::ENDLESS | BodyRow::LIT, ..BodyRow::clear(1.0) };
        let row = self.fill(row, medium, None, textures);
        self.entry(row, 0, 0) | entry::UNBENT
    }

    /// An eye that is just on a box's face would be on neither side of it, so it moves in by a hair.
    pub fn off_faces(&self, eye: Vec3) -> Vec3 {
        let inward = |eye: Vec3A, own: &Bounds| {
            let hair = Vec3A::splat(1e-5 * own.min.distance(own.max) + 1e-6 * eye.abs().max_element());
            let is_on = |face: Vec3A| (eye - face).abs().cmplt(0.1 * hair);
            let step = Vec3A::select(is_on(own.min), hair, Vec3A::select(is_on(own.max), -hair, Vec3A::ZERO));
            if own.padded().overlaps(Bounds { min: eye, max: eye }) { eye + step } else { eye }
        };
        self.boxes.iter().fold(eye.into(), inward).into()
    }

    /// A point outside all the bodies that a point of `bounds` may be in. `None` if there are none.
    pub fn outside(&self, bounds: Bounds) -> Option<Vec3> {
        let mut near = self.extents.iter().filter(|extent| extent.overlaps(bounds)).peekable();
        let (center, radius) = (Vec3::from(bounds.min.midpoint(bounds.max)), bounds.min.distance(bounds.max) / 2.0);
        let is_in_any =
            near.peek().is_some() || self.planes.iter().any(|&[point, normal]| (center - point).dot(normal) < radius);
        let all = near.fold(bounds, |all, &extent| all.union(extent));
        let margin = 0.01 * all.min.distance(all.max) + 1e-4 * all.max.abs().max(all.min.abs()).max_element();
        // Askew, so that the way from it runs along no edge.
        let above = center.with_y(all.max.y) + Vec3::new(0.37, 1.0, 0.59) * margin;
        let step_out = |start: Vec3, &[point, normal]: &[Vec3; 2]| {
            let depth = (point - start).dot(normal);
            start + normal * (depth + margin.max(0.01 * depth.abs()).max(1e-4 * point.length()).max(1e-9)).max(0.0)
        };
        is_in_any.then(|| self.planes.iter().cycle().take(4 * self.planes.len()).fold(above, step_out))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + self.fields.grids.iter().map(|grid| size_of_val(grid.words())).sum::<usize>()
    }
}

//! The primitives that emit light, and how a hit finds its place among them.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{Affine3A, Vec3, Vec4};

use super::Point;
use super::tree::{self, Entry, Fork};
use crate::material::{Detail, Handle, Kind, Materials, Slot};
use crate::primitive::{Primitive, Primitives, Sphere, Table, Triangle, id};
use crate::{Bounds, for_each_kind};

/// Instances add lamps up to this many. The rest are found only by paths that hit them: noisier, but as right.
const MAX_LAMPS: usize = 1 << 21;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lamp {
    /// A primitive's, or of the kind [`Lamp::POINT`] with an index among the points.
    pub id: u32,
    pub instance: u32,
    pub material: Handle,
    number: u32,
}

impl Lamp {
    pub const POINT: u32 = 4;
    /// The place of a primitive that shadow rays are never sent to.
    pub const NOWHERE: u32 = u32::MAX;

    fn plain_radiance(&self, primitives: &Primitives, materials: &Materials) -> Vec4 {
        let ((kind, index), material) = (id::split(self.id), self.material);
        if kind == Self::POINT || self.instance != 0 {
            return Vec4::ZERO;
        }
        let mut is_tinted = kind == Triangle::KIND && !primitives.triangles.shared.colors.is_empty();
        for_each_kind!(|table = primitives| is_tinted |= table.is_tinted(kind, index));
        let is_hollow = kind == Sphere::KIND && primitives.spheres.rows[index as usize].radius < 0.0;
        let is_plain = !(is_tinted || is_hollow || material.has(Handle::MAPPED | Handle::TRANSPARENT))
            && material.0 >> Handle::KIND_SHIFT != Kind::Principled as u32
            && materials.details[material.index()].switches & (Detail::BOTH_SIDES | Detail::UNLIT) == 0;
        if is_plain { materials.cells(Slot::Emission)[material.index()].value.extend(1.0) } else { Vec4::ZERO }
    }
}

#[derive(Default)]
pub struct Lamps {
    /// In the order of the tree's leaves. A lamp's index here is its *place*.
    pub rows: Vec<Lamp>,
    /// By place. `w` is 1 for a plain lamp, which sends this from all of its outside and nothing else.
    pub radiances: Vec<Vec4>,
    /// By place, the centre and radius of a ball around the lamp, and its power over π.
    pub balls: Vec<Vec4>,
    pub powers: Vec<f32>,
    /// A run of places that parts at `middle` has its fork at `middle - 1`.
    pub forks: Vec<Fork>,
    pub root_middle: u32,
    /// By kind, the number of each row that stands in the world. Each list ends with a 0, which serves all later rows.
    pub row_numbers: [Vec<u32>; 4],
    /// For each instance, the number of its first row, or 0; and that row's index.
    pub instance_numbers: Vec<[u32; 4]>,
    /// By number. Number 0 is nowhere.
    pub places: Vec<u32>,
    inputs: Vec<u8>,
}

struct Census<'a> {
    materials: &'a Materials,
    entries: Vec<Entry>,
    numbers: u32,
}

/// The bytes of all that the lamps follow from, so that an edit elsewhere keeps them.
fn inputs(primitives: &Primitives, materials: &Materials, points: &[Point]) -> Vec<u8> {
    let any_emits = materials.any(Handle::EMITS);
    let mut bytes = vec![any_emits.into(), primitives.triangles.shared.colors.is_empty().into()];
    bytes.extend([primitives.instances.len(), points.len()].into_iter().flat_map(usize::to_le_bytes));
    bytes.extend(cast_slice(points));
    for material in primitives.describe_emitters(&mut bytes) {
        bytes.extend(bytes_of(&material).iter().chain(bytes_of(&materials.details[material.index()])));
        bytes.extend(materials.cells(Slot::Emission).get(material.index()).into_iter().flat_map(bytes_of));
    }
    bytes
}

impl Lamps {
    pub(super) fn new(primitives: &Primitives, materials: &Materials, points: &[Point], old: Self) -> Self {
        let inputs = inputs(primitives, materials, points);
        if inputs == old.inputs {
            return old;
        }
        drop(old);
        let mut lamps = Self { inputs, ..Self::default() };
        let mut census = Census { materials, entries: Vec::new(), numbers: 1 };
        if materials.any(Handle::EMITS) {
            lamps.instance_numbers = vec![[0; 4]; primitives.instances.len().max(1)];
            for_each_kind!(|table = primitives| census.add_table(table, primitives, &mut lamps));
        }
        for (index, point) in (0..).zip(points) {
            let lamp = Lamp { id: id::new(Lamp::POINT, index), ..Lamp::zeroed() };
            let power = PI * point.intensity.element_sum() / 3.0;
            census.add(lamp, Bounds::around(point.position, Vec3::ZERO), power, None);
        }
        let Census { mut entries, numbers, .. } = census;
        (lamps.forks, lamps.root_middle) = tree::build(&mut entries);
        lamps.rows = entries.iter().map(|entry| entry.lamp).collect();
        let ball = |Bounds { min, max }: Bounds| min.midpoint(max).extend(0.5 * min.distance(max));
        (lamps.balls, lamps.powers) = entries.iter().map(|entry| (ball(entry.bounds.padded()), entry.power)).unzip();
        lamps.radiances = lamps.rows.iter().map(|lamp| lamp.plain_radiance(primitives, materials)).collect();
        lamps.places = vec![Lamp::NOWHERE; numbers as usize];
        (0..).zip(&lamps.rows).for_each(|(place, lamp)| lamps.places[lamp.number as usize] = place);
        lamps
    }
}

impl Census<'_> {
    fn shines(&self, material: Handle) -> bool {
        material.has(Handle::EMITS) && self.materials.details[material.index()].brightness > 0.0
    }

    fn add_table<P: Primitive>(&mut self, table: &Table<P>, primitives: &Primitives, lamps: &mut Lamps) {
        let numbers = &mut lamps.row_numbers[P::KIND as usize];
        for (index, &material) in table.materials.iter().enumerate() {
            if self.shines(material) {
                numbers.resize(index, 0);
                numbers.push(self.numbers);
                self.add_row(table, index, (0, primitives), material);
            }
        }
        numbers.push(0);
        for (number, instance) in primitives.instances.iter().enumerate().skip(1) {
            let prototype = &primitives.prototypes[instance.prototype as usize];
            let fits = self.numbers as usize + prototype.rows.len() <= MAX_LAMPS;
            if prototype.kind == P::KIND && fits && self.shines(instance.material) {
                lamps.instance_numbers[number] = [self.numbers, prototype.rows.start as u32, 0, 0];
                for index in prototype.rows.clone() {
                    self.add_row(table, index, (number, primitives), instance.material);
                }
            }
        }
    }

    fn add_row<P: Primitive>(
        &mut self,
        table: &Table<P>,
        index: usize,
        (number, Primitives { instances, .. }): (usize, &Primitives),
        material: Handle,
    ) {
        let (primitive, detail) = (table.get(index), &self.materials.details[material.index()]);
        let (instance, transform) =
            (number as u32, if number == 0 { Affine3A::IDENTITY } else { instances[number].transform() });
        let (area, normal) = primitive.face(&transform);
        let lamp = Lamp { id: id::new(P::KIND, index as u32), instance, material, number: 0 };
        // There is no way to sample a plane.
        let (bounds, power) = match primitive.bounds() {
            Some(bounds) if number == 0 => (bounds.transformed(&transform), area * detail.brightness),
            Some(bounds) => (instances.bounds(number, bounds), area * detail.brightness),
            None => (Bounds::EMPTY, 0.0),
        };
        self.add(
            lamp,
            bounds,
            power,
            normal.filter(|_| detail.switches & Detail::BOTH_SIDES == 0 && !instances.moves(number)),
        );
    }

    /// Takes up a number even if the lamp is too faint to be listed.
    fn add(&mut self, lamp: Lamp, bounds: Bounds, power: f32, facing: Option<Vec3>) {
        if power >= f32::MIN_POSITIVE {
            self.entries.push(Entry { lamp: Lamp { number: self.numbers, ..lamp }, bounds, power, facing });
        }
        self.numbers += 1;
    }
}

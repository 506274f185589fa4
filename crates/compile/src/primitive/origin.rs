//! From a hit back to the scene that the tables were made from.

use super::{Cylinder, Flat, Primitive, Primitives, Sphere, Table, Triangle, id};

/// Where in the scene a primitive came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// An index among the scene's objects, before which the floor comes if there is one.
    pub object: u32,
    /// A triangle's vertices in its mesh. For another primitive, its place among those of its shape, three times.
    pub indices: [u32; 3],
}

impl<P: Primitive> Table<P> {
    /// The index of a row's run, and the first row and vertex of that.
    fn run_of(&self, row: u32) -> (usize, [usize; 2]) {
        let index = self.runs.partition_point(|run| run.rows.end <= row as usize);
        (index, self.runs[index].start())
    }
}

impl Primitives {
    /// `None` for a miss.
    pub fn origin(&self, primitive: u32, instance: u32) -> Option<Origin> {
        let (kind, row) = id::split(primitive);
        let (run, [first_row, first_vertex]) = match kind {
            _ if primitive == id::NONE => return None,
            Sphere::KIND => self.spheres.run_of(row),
            Cylinder::KIND => self.cylinders.run_of(row),
            Flat::KIND => self.flats.run_of(row),
            _ => self.triangles.run_of(row),
        };
        let object = if instance > 0 { self.instanced[instance as usize - 1] } else { self.baked[kind as usize][run] };
        let indices = match kind {
            Triangle::KIND => self.triangles.rows[row as usize].corners.map(|corner| corner - first_vertex as u32),
            _ => [row - first_row as u32; 3],
        };
        Some(Origin { object, indices })
    }
}

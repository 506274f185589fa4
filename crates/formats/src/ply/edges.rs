//! A PLY file's edges as thin rods.

use glam::Vec3;
use tsuya_scene::{Mesh, Rods};

use super::body::{Fault, Row};
use super::columns::{Colors, check_count, index};
use super::header::Element;
use crate::Error;
use crate::flaws::Flaws;
use crate::message::Source;

pub struct Edges<'a> {
    pub element: &'a Element,
    vertex_count: usize,
    columns: [usize; 2],
    ends: Vec<[u32; 2]>,
    colors: Colors<'a>,
}

impl<'a> Edges<'a> {
    /// `None` if the element doesn't name the two ends.
    pub fn new(
        source: Source,
        element: &'a Element,
        vertex_count: usize,
        flaws: &'a Flaws,
    ) -> Option<Result<Self, Error>> {
        let columns = [["vertex1", "vertex2"], ["v1", "v2"]].into_iter().find_map(|names| element.find_all(names))?;
        let colors = check_count(source, element, "edges").and_then(|()| Colors::new(source, element, flaws));
        Some(colors.map(|colors| Self { element, vertex_count, columns, ends: Vec::new(), colors }))
    }

    pub fn take(&mut self, row: &Row) -> Result<(), Fault> {
        let [from, to] = self.columns.map(|column| index(row.number(column), self.vertex_count, column));
        self.ends.push([from?, to?]);
        self.colors.take(row);
        Ok(())
    }

    /// An edge with no colour of its own has the mean of its ends'. Those are no longer loose.
    pub fn complete(self, vertices: &Mesh, is_loose: &mut [bool]) -> Rods {
        let (min, max) = (vertices.positions.iter().filter(|point| point.is_finite()))
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        let mut rods = Rods { radius: Rods::HAIRLINE * (max - min).max(Vec3::ZERO).length(), ..Rods::default() };
        let own = self.colors.into_linear();
        for (edge, ends) in self.ends.into_iter().enumerate() {
            let ends @ [from, to] = ends.map(|end| end as usize);
            let points = ends.map(|end| vertices.positions[end]);
            if points.iter().all(|point| point.is_finite()) {
                let mean = || Some(vertices.colors.get(from)?.midpoint(vertices.colors[to]));
                rods.ends.push(points);
                rods.colors.extend(own.get(edge).copied().or_else(mean).map(|color| color.truncate()));
                (is_loose[from], is_loose[to]) = (false, false);
            }
        }
        rods
    }
}

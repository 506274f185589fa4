//! PLY files. The reader is ours because every message needs its line and column, and no count may be trusted.

mod body;
mod columns;
mod edges;
mod faces;
mod header;
pub mod splats;
mod vertices;
mod words;

use std::sync::Arc;

use body::Body;
use edges::Edges;
use faces::Faces;
use glam::DVec3;
use header::Element;
use tsuya_figure::Figure;
use tsuya_scene::{Annotations, Mesh, Particles, Rods, Shape};
use vertices::Vertices;

use crate::flaws::Flaws;
use crate::message::{Source, listed, quoted};
use crate::{Error, Reason};

pub const MAX_BYTES: u64 = 8 << 30;

/// What a file holds, measured from its anchor.
pub struct Ply {
    pub anchor: DVec3,
    /// If it has faces.
    pub mesh: Option<Mesh>,
    pub lines: Option<Rods>,
    /// If it has no faces: the vertices that are on no edge.
    pub points: Option<Particles>,
    /// Whether the file gives those a radius, which is otherwise 0.
    pub has_radii: bool,
    /// What MeshLab's `comment TextureFile` lines name.
    pub textures: Vec<String>,
    /// Clauses about the numbers that can't be used, and about the elements and properties that are not drawn.
    pub flawed: Option<String>,
    pub skipped: Vec<String>,
    /// The legend of the property that gives its colours.
    pub annotations: Annotations,
}

pub fn read(source: Source) -> Result<Ply, Error> {
    read_elements(source, true, None)
}

/// With the colours of the vertices' property of this `name`.
pub fn read_colored(source: Source, name: &str, figure: &Figure) -> Result<Ply, Error> {
    read_elements(source, true, Some((name, figure)))
}

/// Takes every vertex as a point, whatever joins them.
pub fn read_points(source: Source) -> Result<Ply, Error> {
    read_elements(source, false, None)
}

fn read_elements(source: Source, joins: bool, coloring: Option<(&str, &Figure)>) -> Result<Ply, Error> {
    let (header, flaws) = (header::parse(source)?, Flaws::default());
    let mut body = Body::new(source, &header)?;
    let named = |names: &[&str]| {
        header.elements.iter().find(|element| joins && element.count > 0 && names.contains(&element.name.as_str()))
    };
    let face_element = named(&["face", "tristrips"]);
    let mut vertices = Vertices::new(source, &header, face_element.is_some(), &flaws)?;
    let (count, mut values, mut annotations) = (vertices.element.count, Vec::new(), Annotations::default());
    let shown = coloring.map(|(name, _)| {
        vertices.element.find(&[name]).ok_or_else(|| {
            let all = listed(vertices.element.properties.iter().map(|own| own.name.as_str())).unwrap_or_default();
            source
                .error(
                    vertices.element.span.clone(),
                    format!("the vertices have no {}", quoted(name)),
                    format!("colour them by one of {all}"),
                )
                .because(Reason::Invalid)
        })
    });
    let shown = shown.transpose()?;
    let mut faces = face_element.map(|element| Faces::new(source, element, count, &flaws)).transpose()?;
    let mut edges = named(&["edge"]).and_then(|element| Edges::new(source, element, count, &flaws)).transpose()?;
    let (mut skipped, mut unread) = (Vec::new(), Vec::new());
    for element in &header.elements {
        let is = |other: &Element| std::ptr::eq(element, other);
        if is(vertices.element) {
            body.read(element, &mut |row| {
                vertices.take(row);
                values.extend(shown.map(|column| row.number(column) as f32));
                Ok(())
            })?;
        } else if let Some(faces) = faces.as_mut().filter(|_| face_element.is_some_and(is)) {
            body.read(element, &mut |row| faces.take(row))?;
        } else if let Some(edges) = edges.as_mut().filter(|edges| is(edges.element)) {
            body.read(element, &mut |row| edges.take(row))?;
        } else {
            let is_declined = !joins && ["face", "tristrips", "edge"].contains(&element.name.as_str());
            unread.extend((element.count > 0 && !is_declined).then_some(element.name.as_str()));
            body.read(element, &mut |_| Ok(()))?;
            continue;
        }
        skipped.extend(
            listed(element.unused()).map(|names| format!("of each {}, these are left out: {names}", element.name)),
        );
    }
    body.finish()?;
    skipped.extend(listed(unread.into_iter()).map(|names| format!("these elements are left out: {names}")));
    let (mut mesh, radii) = vertices.finish();
    if let Some((_, figure)) = coloring {
        let scale = tsuya_figure::values::scale(figure, values.iter().copied(), &mut annotations);
        mesh.colors = values.into_iter().map(|value| scale.color(value).extend(1.0)).collect();
    }
    let (anchor, has_radii) = (mesh.anchor, !radii.is_empty());
    let mut is_loose = vec![true; count];
    let lines = edges.map(|edges| edges.complete(&mesh, &mut is_loose));
    let (mesh, points) = match faces {
        Some(faces) => (Some(faces.complete(mesh)), None),
        None => (None, Some(vertices::points(&mesh, &radii, &is_loose))),
    };
    let mesh = mesh.map(|own| if shown.is_some() { Mesh { face_colors: Vec::new(), ..own } } else { own });
    let points =
        points.filter(|(points, _)| lines.is_none() || !points.spheres.is_empty()).map(|(points, is_clear)| {
            skipped.extend(is_clear.then(|| "the alpha of its points is left out".to_owned()));
            points
        });
    Ok(Ply {
        anchor,
        mesh,
        lines,
        points,
        has_radii,
        textures: header.textures,
        flawed: flaws.remark(),
        skipped,
        annotations,
    })
}

impl Ply {
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.flawed.iter().chain(&self.skipped)
    }

    /// Points that have no size are made to touch.
    pub fn into_shapes(mut self, smooth: Option<bool>) -> Vec<Shape> {
        self.mesh.iter_mut().for_each(|mesh| mesh.shade(smooth));
        if let Some(points) = self.points.as_mut().filter(|points| points.spheres.iter().all(|own| own.w == 0.0)) {
            let radius = points.touching_radius().max(self.lines.as_ref().map_or(0.0, |lines| lines.radius));
            points.spheres.iter_mut().for_each(|sphere| sphere.w = radius);
        }
        let (mesh, lines, points) = (self.mesh.map(Arc::new), self.lines.map(Arc::new), self.points.map(Arc::new));
        [mesh.map(Shape::Mesh), lines.map(Shape::Rods), points.map(Shape::Particles)].into_iter().flatten().collect()
    }
}

/// The count of its vertices or of its faces, whichever is larger.
pub fn claimed(source: Source) -> Option<usize> {
    let elements = header::parse(source).ok()?.elements.into_iter();
    elements.filter(|element| ["vertex", "face"].contains(&element.name.as_str())).map(|element| element.count).max()
}

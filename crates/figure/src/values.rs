//! Numbers to colour by: those of atoms, and the places of any points or vertices.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use tsuya_scene::{Annotations, Scene, Shape};

use crate::Figure;
use crate::colormap::{NO_RANGE, Scale, widened};
use crate::molecule::{Atom, Molecule};

pub(crate) enum Values<'a> {
    Column(&'a [f32]),
    Axis(&'a [Atom], usize),
}

fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(name))
}

impl<'a> Values<'a> {
    pub fn of(molecule: &'a Molecule, name: &str) -> Result<Self, String> {
        axis(name)
            .map_or_else(|| molecule.columns.get(name).map(Self::Column), |axis| Ok(Self::Axis(&molecule.atoms, axis)))
    }

    pub fn at(&self, atom: usize) -> f32 {
        match *self {
            Self::Column(values) => values[atom],
            Self::Axis(atoms, axis) => atoms[atom].position[axis] as f32,
        }
    }
}

/// The scale for some values, with its legend if the figure has one.
pub fn scale(figure: &Figure, values: impl Iterator<Item = f32>, annotations: &mut Annotations) -> Scale {
    let scale = Scale::of(figure, values.fold(NO_RANGE, widened));
    annotations.legend = figure.legend.then(|| scale.legend(figure.color_by.as_deref().unwrap_or_default()));
    scale
}

/// Whether any shape can be coloured by this: an axis, or the distance from the middle.
pub fn is_of_place(name: &str) -> bool {
    axis(name).is_some() || name == "distance"
}

fn points(shape: &Shape) -> Vec<Vec3> {
    match shape {
        Shape::Mesh(mesh) => mesh.positions.clone(),
        Shape::Particles(own) => own.spheres.iter().map(|sphere| sphere.truncate()).collect(),
        Shape::Rods(rods) => rods.ends.iter().map(|[from, to]| from.midpoint(*to)).collect(),
        _ => Vec::new(),
    }
}

/// Colours objects by where their points are, if the figure asks for that. Instances become copies.
pub fn color_by_place(figure: &Figure, scene: &mut Scene) {
    let Some(name) = figure.color_by.as_deref().filter(|name| is_of_place(name)) else { return };
    let (anchor, axis) = (scene.anchor, axis(name));
    let middle = anchor + scene.bounds().map_or(Vec3::ZERO, |[min, max]| min.midpoint(max)).as_dvec3();
    let value = |point: DVec3| axis.map_or_else(|| point.distance(middle), |axis| point[axis]) as f32;
    let values = Vec::from_iter(scene.objects.iter().map(|object| {
        let places =
            points(&object.shape).into_iter().map(|own| anchor + object.transform.transform_point3(own).as_dvec3());
        Vec::from_iter(places.map(value))
    }));
    let (scale, plain) =
        (scale(figure, values.iter().flatten().copied(), &mut scene.annotations), crate::material(1.0));
    for (object, values) in scene.objects.iter_mut().zip(values) {
        let colors = values.into_iter().map(|value| scale.color(value));
        match &mut object.shape {
            Shape::Mesh(mesh) => {
                let mesh = Arc::make_mut(mesh);
                (mesh.colors, mesh.face_colors) = (colors.map(|color| color.extend(1.0)).collect(), Vec::new());
            }
            Shape::Particles(own) => Arc::make_mut(own).set_colors(colors.collect()),
            Shape::Rods(own) => Arc::make_mut(own).colors = colors.collect(),
            _ => continue,
        }
        if object.material.color.texture.is_some() || object.material.keeps_color {
            object.material = plain.clone();
        }
    }
}

/// Adds the scale bar and the axes that the figure asks for. `unit` names that of the file.
pub fn annotate(figure: &Figure, unit: &str, annotations: &mut Annotations) {
    if figure.scale_bar && annotations.scale_bar.is_none() {
        (annotations.scale_bar, annotations.is_orthographic) = (Some((unit.to_owned(), 1.0)), true);
    }
    if figure.axes && annotations.axes.is_empty() {
        annotations.axes = ["x", "y", "z"].map(str::to_owned).into_iter().zip(Vec3::AXES).collect();
    }
}

//! Materials as rows: one table for each way to scatter, and every material's look under Phong shading.

use bytemuck::{Pod, Zeroable};
use tsuya_scene::{Color, Material, Scatter};

/// The path tracer sorts hits by this, and shades each kind with its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Diffuse,
    Metal,
    Glass,
    Phong,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Diffuse, Self::Metal, Self::Glass, Self::Phong];
}

/// A material's kind in the top byte, and its index in [`Materials`] below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Handle(pub u32);

impl Handle {
    pub const KIND_SHIFT: u32 = 24;
    pub const INDEX_MASK: u32 = (1 << Self::KIND_SHIFT) - 1;
}

/// What the path tracer knows of a material.
///
/// | Kind | `color` | `shape` | `second` | `choice` |
/// |---|---|---|---|---|
/// | diffuse | colour | 1 for `ball`, else 0 | | |
/// | metal | colour | fuzz | | |
/// | glass | white | index of refraction | | the `Fresnel` variant |
/// | Phong | Kd | n | Ks | |
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub color: Color,
    pub shape: f32,
    pub second: Color,
    pub choice: u32,
}

/// What the ray caster knows of a material.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    pub diffuse: Color,
    pub shininess: f32,
    pub specular: Color,
    padding: f32,
}

#[derive(Default)]
pub struct Materials {
    pub rows: Vec<Row>,
    pub looks: Vec<Look>,
    /// The kinds that occur.
    pub kinds: Vec<Kind>,
}

impl Materials {
    pub(crate) fn add(&mut self, material: &Material) -> Handle {
        let (kind, row) = row(material);
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
        self.rows.push(row);
        self.looks.push(look(material));
        Handle((kind as u32) << Handle::KIND_SHIFT | (self.rows.len() - 1) as u32)
    }
}

fn row(material: &Material) -> (Kind, Row) {
    let plain = |color, shape| Row { color, shape, ..Row::zeroed() };
    match *material {
        Material::Diffuse { color, scatter } => (Kind::Diffuse, plain(color, f32::from(scatter == Scatter::Ball))),
        Material::Metal { color, fuzz } => (Kind::Metal, plain(color, fuzz.min(1.0))),
        Material::Glass { ior, fresnel } => (Kind::Glass, Row { choice: fresnel as u32, ..plain(Color::ONE, ior) }),
        Material::Phong { color, specular, shininess } => {
            (Kind::Phong, Row { second: specular, ..plain(color, shininess) })
        }
    }
}

/// A ray caster follows no reflection or refraction, so metal and glass are suggested by their highlights.
fn look(material: &Material) -> Look {
    let (diffuse, specular, shininess) = match *material {
        Material::Phong { color, specular, shininess } => (color, specular, shininess),
        Material::Diffuse { color, .. } => (color, Color::ZERO, 1.0),
        // cosⁿ spreads as far as the fuzz does when n is 5 / fuzz².
        Material::Metal { color, fuzz } => (0.6 * color, 0.8 * color, 5.0 / fuzz.clamp(0.2, 1.0).powi(2)),
        Material::Glass { .. } => (Color::new(0.6, 0.68, 0.72), Color::ONE, 200.0),
    };
    Look { diffuse, shininess, specular, padding: 0.0 }
}

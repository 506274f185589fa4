//! Universal Scene Description. The reader is ours because the one library for it trusts the counts in a file.

mod binary;
mod compose;
mod cursor;
mod layer;
mod material;
mod mesh;
mod skeleton;
mod stage;
mod text;
mod transform;

use std::f32::consts::FRAC_PI_2;
use std::path::Path;
use std::sync::Arc;

use binary::MAGIC;
use glam::{DAffine3, DQuat, DVec3, Mat3, Vec2, Vec3};
use layer::{MAX_DEPTH, Specs, Value};
use material::Look;
use rustc_hash::{FxHashMap, FxHashSet};
use stage::{Prim, Stage};
use tsuya_scene::{Material, Mesh, Shape};

use super::animation::{self, Document};
use super::inputs::within;
use super::lathe::lathe;
use super::nodes::{Lens, Nodes, Piece};
use super::text::Text;
use super::{Model, Reading, Z_UP};
use crate::flaws::Flaws;
use crate::message::quoted;
use crate::{Error, Reason};

const SOLIDS: [&str; 8] = ["Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane", "Cylinder_1", "Capsule_1"];
/// These show nothing themselves.
const SILENT: [&str; 14] = [
    "",
    "Xform",
    "Scope",
    "SkelRoot",
    "Skeleton",
    "SkelAnimation",
    "BlendShape",
    "GeomSubset",
    "Material",
    "NodeGraph",
    "Shader",
    "RenderSettings",
    "RenderProduct",
    "RenderVar",
];

struct Usd {
    stage: Stage,
    looks: FxHashMap<String, Look>,
    /// The time code of its first frame.
    start: f64,
}

/// The pieces of a mesh, for itself and for each subset.
struct Made {
    pieces: Vec<Option<Piece>>,
    /// They are kept, so that no others take their addresses.
    _sources: Vec<Value>,
}

/// By the addresses of what they were made from.
type Meshes = FxHashMap<Vec<usize>, Arc<Made>>;

#[derive(Clone, Default)]
struct Parts {
    anchor: Option<DVec3>,
    meshes: Meshes,
}

/// Through the stage, at one time code.
struct Walk<'a> {
    reading: &'a Reading<'a>,
    stage: &'a Stage,
    looks: &'a FxHashMap<String, Look>,
    flaws: &'a Flaws,
    time: f64,
    nodes: Nodes<'a>,
    /// Those of the last pose, and of this one.
    last: &'a Meshes,
    made: Meshes,
}

pub fn is_one(head: &[u8], text: &str) -> bool {
    head.starts_with(MAGIC) || text.trim_start().starts_with("#usda")
}

/// Every name in a binary layer, those of other files among them. `None` for one that is text.
pub fn names(path: &Path, bytes: &[u8]) -> Option<Vec<String>> {
    let options = super::Options::default();
    let tokens = || binary::tokens(&Reading::new(path, &options, bytes.len() as u64), bytes).unwrap_or_default();
    bytes.starts_with(MAGIC).then(tokens)
}

fn parse(reading: &Reading, path: &Path, bytes: &[u8]) -> Result<Specs, Error> {
    if bytes.starts_with(MAGIC) {
        return binary::parse(reading, bytes)
            .map_err(|problem| reading.with_reason(Error::in_file(path, format!("can't be used: {problem}"))));
    }
    let all = encoding_rs::UTF_8.decode(bytes).0;
    if !is_one(bytes, &all) {
        return Err(Error::in_file(path, "is no layer of USD: it starts with neither `#usda` nor `PXR-USDC`")
            .because(Reason::Damaged));
    }
    text::parse(Text::new(path, &all), reading.room() as usize)
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let stage =
        compose::stage(reading, parse(reading, reading.path, &bytes)?).map_err(|problem| reading.error(problem))?;
    drop(bytes);
    let has = |test: &dyn Fn(&Prim) -> bool| stage.prims.iter().any(test);
    let has_field = |name: &str| has(&|prim| prim.opinions.iter().any(|own| own.spec.fields.find(name).is_some()));
    let has_name = |start: &str| has(&|prim| prim.names().any(|name| name.starts_with(start)));
    let is_timed = reading.options.time.or(reading.options.shutter).is_some();
    let skipped = [
        (has_field("clips"), "value clips"),
        (has_field("relocates") || has_field("layerRelocates"), "relocations"),
        (has_name("material:binding:collection"), "bindings of materials to collections"),
        (has_name("inbetweens:"), "blend shapes' inbetweens"),
        (has(&|prim| prim.has_property(|own| own.find("spline").is_some())), "splines of animation"),
        (
            has(&|prim| prim.value("primvars:displayOpacity", 0.0).numbers().iter().any(|&own| own < 1.0)),
            "display opacities",
        ),
        (is_timed && has_name("velocities"), "velocities"),
        (
            is_timed && has(&|prim| ["Shader", "Material"].contains(&prim.kind()) && prim.moves()),
            "animations of materials",
        ),
    ];
    skipped.iter().filter(|own| own.0).for_each(|(_, what)| reading.warn(format!("its {what} are left out")));
    let (start, moves) = (stage.header.fields.get("startTimeCode").number().unwrap_or(0.0), stage.moves());
    animation::pose(reading, Usd { looks: material::all(reading, &stage, start), stage, start }, moves)
}

impl Document for Usd {
    type Parts = Parts;

    fn model(&self, reading: &Reading, parts: &mut Parts) -> Result<Model, String> {
        let (Self { stage, looks, start }, flaws, header) = (self, &Flaws::default(), &self.stage.header.fields);
        let time = start + stage.rate * f64::from(reading.options.time.unwrap_or(0.0));
        let meters = header.get("metersPerUnit").number().filter(|own| (1e-9..1e9).contains(own)).unwrap_or(0.01);
        let nodes = Nodes::new(reading).in_units_of(meters);
        let mut walk = Walk { reading, stage, looks, flaws, time, nodes, last: &parts.meshes, made: Meshes::default() };
        stage.prims.first().into_iter().try_for_each(|root| walk.visit(root, DAffine3::IDENTITY, true, 0))?;
        let model = walk.nodes.finish(parts.anchor, flaws);
        *parts = Parts { anchor: Some(model.scene.anchor), meshes: walk.made };
        Ok(Model { upright: if header.get("upAxis").text() == "Z" { Z_UP } else { Mat3::IDENTITY }, ..model })
    }
}

impl<'a> Walk<'a> {
    fn look(&self, prim: &'a Prim) -> Look {
        material::bound(self.stage, prim).and_then(|own| self.looks.get(&own.path)).cloned().unwrap_or_default()
    }

    fn number(&self, prim: &Prim, name: &str, default: f64) -> f64 {
        prim.value(name, self.time).number().unwrap_or(default)
    }

    fn visit(&mut self, prim: &'a Prim, parent: DAffine3, mut is_shown: bool, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("the prim {} is an instance of itself", quoted(prim.name())));
        } else if ["guide", "proxy"].contains(&prim.value("purpose", self.time).text()) {
            return Ok(());
        }
        self.reading.expand(256)?;
        is_shown &= prim.value("visibility", self.time).text() != "invisible";
        let (world, kind) = (transform::placed(prim, parent, self.time), prim.kind());
        if ["Mesh", "Points"].contains(&kind) || SOLIDS.contains(&kind) {
            self.nodes.begin(prim.name())?;
        }
        match kind {
            "PointInstancer" => return self.instances(prim, world, is_shown, depth),
            "Camera" => self.nodes.add_camera(prim.name(), world, self.lens(prim)),
            _ if !is_shown || SILENT.contains(&kind) => {}
            "Mesh" => self.mesh(prim, world)?,
            "Points" => self.points(prim, world)?,
            _ if SOLIDS.contains(&kind) => self.solid(prim, world)?,
            _ if kind.contains("Light") => self.reading.note("its lights are left out"),
            _ if kind.starts_with("Physics") => {}
            _ => self.reading.warn(format!("its prims of the type {} are left out", quoted(kind))),
        }
        self.stage
            .children(prim)
            .filter(|own| own.is_defined())
            .try_for_each(|own| self.visit(own, world, is_shown, depth + 1))
    }

    /// Its apertures are in tenths of a unit.
    fn lens(&self, prim: &Prim) -> Lens {
        let (width, height) =
            (self.number(prim, "horizontalAperture", 20.955), self.number(prim, "verticalAperture", 15.2908));
        let fov = 2.0 * (height / (2.0 * self.number(prim, "focalLength", 50.0))).atan().to_degrees();
        let is_orthographic = prim.value("projection", self.time).text() == "orthographic";
        Lens {
            fov,
            height: is_orthographic.then_some(height / 10.0),
            aspect: width / height,
            near: self.number(prim, "clippingRange", 1.0),
        }
    }

    fn instances(&mut self, prim: &'a Prim, world: DAffine3, is_shown: bool, depth: usize) -> Result<(), String> {
        let prototypes = Vec::from_iter(prim.targets("prototypes").iter().map(|path| self.stage.find(path)));
        let names = ["protoIndices", "positions", "orientationsf", "orientations", "scales", "ids", "invisibleIds"];
        let [kinds, positions, fine, coarse, scales, ids, hidden] = names.map(|name| prim.value(name, self.time));
        self.reading.expand(
            8 * (prototypes.len()
                + kinds.numbers().len()
                + hidden.numbers().len()
                + prim.field("inactiveIds").numbers().len()),
        )?;
        let hidden = FxHashSet::from_iter(
            hidden.numbers().iter().chain(prim.field("inactiveIds").numbers()).map(|&id| id as i64),
        );
        for (at, (&kind, &position)) in kinds.numbers().iter().zip(positions.rows()).enumerate() {
            let Some(&Some(prototype)) = prototypes.get(kind as usize) else { continue };
            let rotation = fine.rows().get(at).or(coarse.rows().get(at)).map_or(DQuat::IDENTITY, transform::rotation);
            let own = DAffine3::from_scale_rotation_translation(
                scales.rows().get(at).map_or(DVec3::ONE, |&own| own.into()),
                rotation,
                position.into(),
            );
            let is_shown = is_shown && !hidden.contains(&ids.numbers().get(at).map_or(at as i64, |&id| id as i64));
            self.visit(prototype, world * own, is_shown, depth + 1)?;
        }
        Ok(())
    }

    fn solid(&mut self, prim: &'a Prim, world: DAffine3) -> Result<(), String> {
        let (kind, length) = (prim.kind().trim_end_matches("_1"), |name, default| {
            self.number(prim, name, default).clamp(0.0, 1e9) as f32
        });
        let usual = if kind == "Capsule" { 0.5 } else { 1.0 };
        let (radius, half) =
            (length("radius", self.number(prim, "radiusBottom", usual)), length("height", 2.0 * usual) / 2.0);
        let axis = ["X", "Y"].iter().position(|own| *own == prim.value("axis", self.time).text()).unwrap_or(2);
        let turned = |profile: &[Vec2]| {
            let mut mesh = Mesh::default();
            lathe(&mut mesh, (Vec3::ZERO, Vec3::AXES[axis]), profile, 64);
            mesh.shade(None);
            Shape::Mesh(mesh.into())
        };
        let top = length("radiusTop", if prim.kind().ends_with("_1") { usual } else { radius.into() });
        let dome = |step: i8, end: f32, radius: f32| {
            Vec2::X * end + Vec2::from(<[f32; 2]>::from((f32::from(step) / 16.0 * FRAC_PI_2).sin_cos())) * radius
        };
        let [u, v] = [[2, 1], [0, 2], [0, 1]][axis].map(|own| Vec3::AXES[own]);
        let (u, v, corner) =
            (u * length("width", 2.0), v * length("length", 2.0), Vec3::splat(length("size", 2.0) / 2.0));
        let shape = match kind {
            "Cube" => Shape::Box { min: -corner, max: corner },
            "Sphere" => Shape::Sphere { center: Vec3::ZERO, radius },
            "Cylinder" if top != radius => {
                turned(&[[-half, 0.0], [-half, radius], [half, top], [half, 0.0]].map(Vec2::from))
            }
            "Cylinder" => {
                Shape::Cylinder { from: Vec3::AXES[axis] * -half, to: Vec3::AXES[axis] * half, radius, caps: true }
            }
            "Cone" => turned(&[[-half, 0.0], [-half, radius], [half, 0.0]].map(Vec2::from)),
            "Capsule" => turned(&Vec::from_iter(
                (-16..=0).map(|step| dome(step, -half, radius)).chain((0..=16).map(|step| dome(step, half, top))),
            )),
            _ => Shape::Quad { corner: (u + v) / -2.0, u, v },
        };
        let (look, shown) =
            (self.look(prim), self.stage.lineage(prim).find_map(|own| own.resolve("primvars:displayColor", self.time)));
        let color = shown.and_then(|own| own.0.rows().first().copied()).filter(|_| look.colors.is_some());
        let tinted = |color| {
            Arc::new(Material { color: within(DVec3::from(color).as_vec3(), 1.0).into(), ..(*look.material).clone() })
        };
        self.reading.expand(1024 + 32 * shape.primitive_count())?;
        shape.validate().iter().try_for_each(|()| {
            self.nodes.add(&shape.clone().into(), &color.map_or(look.material.clone(), tinted), world)
        })
    }
}

//! FBX, binary or text. The library ufbx reads it, and evaluates its pivots, skins and animation.

mod material;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use tsuya_scene::Material;
use tsuya_scene::color::srgb_to_linear;
use ufbx::ErrorType;

use super::animation::{self, Document};
use super::nodes::{Lens, Nodes, Piece};
use super::polygons::{Corner, Points, Polygons};
use super::{Model, Reading, UNPAINTED, choose};
use crate::flaws::Flaws;
use crate::{Clause, Error, Reason};

const MAX_DEPTH: u32 = 1024;

struct Fbx {
    scene: ufbx::SceneRoot,
    /// By their numbers in the file.
    materials: FxHashMap<u32, Arc<Material>>,
}

/// For each of a mesh's slots for materials that has faces.
type Pieces = Arc<[(usize, Piece)]>;

#[derive(Clone, Default)]
struct Parts {
    anchor: Option<DVec3>,
    /// Of the meshes that nothing deforms.
    pieces: FxHashMap<u32, Pieces>,
}

pub fn is_one(head: &[u8]) -> bool {
    let has = |mark: &[u8]| head[..head.len().min(2048)].windows(mark.len()).any(|own| own == mark);
    head.starts_with(b"Kaydara FBX Binary") || has(b"FBXHeaderExtension:")
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn affine(own: &ufbx::Matrix) -> DAffine3 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *own;
    DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23])
}

fn allocator(reading: &Reading) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: reading.room() as usize, ..Default::default() }
}

fn failure(error: ufbx::Error) -> Clause {
    let (reason, problem) = match error.type_ {
        ErrorType::OutOfMemory | ErrorType::MemoryLimit => {
            (Reason::TooLarge, "it takes more memory than the limit for its size")
        }
        ErrorType::NodeDepthLimit => (Reason::TooLarge, "its nodes are nested too deeply"),
        ErrorType::UnsupportedVersion => (Reason::Unsupported, "its version of FBX is not known: export it as FBX 7"),
        ErrorType::TruncatedFile | ErrorType::EmptyFile => (Reason::Damaged, "it is cut off"),
        _ => return Clause(Reason::Damaged, format!("it is cut off, or is not valid FBX ({})", error.description)),
    };
    Clause(reason, problem.to_owned())
}

/// ufbx takes text that stops between two nodes for a whole file.
fn is_cut_off(text: &[u8]) -> bool {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.starts_with(b";"));
    let braces = lines.flat_map(|line| line.split(|&byte| byte == b'"').step_by(2).flatten());
    braces.map(|&byte| i64::from(byte == b'{') - i64::from(byte == b'}')).sum::<i64>() > 0
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let mut bytes = if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        encoding_rs::UTF_8.decode(&bytes).0.into_owned().into()
    } else {
        bytes
    };
    // The library ends a comment only at a line feed, and a text file starts with a comment.
    if bytes.starts_with(b";") && !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(reading),
        result_allocator: allocator(reading),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_camera_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    let scene = ufbx::load_memory(&bytes, options).map_err(|error| Error::unusable(reading.path, failure(error)))?;
    if scene.metadata.ascii && is_cut_off(&bytes) {
        return Err(reading.error("it is cut off: some of its braces are never closed"));
    }
    drop(bytes);
    for warning in &scene.metadata.warnings {
        let remark = format!("it has a fault, which is passed over: {}", warning.description);
        if matches!(warning.type_, ufbx::WarningType::IndexClamped | ufbx::WarningType::TruncatedArray) {
            reading.warn(remark)
        } else {
            reading.note(remark)
        }
    }
    let skipped = [
        (scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len(), "curves and NURBS surfaces"),
        (scene.cache_deformers.len(), "geometry caches"),
        (scene.constraints.len(), "constraints"),
    ];
    skipped.iter().filter(|own| own.0 > 0).for_each(|(_, what)| reading.warn(format!("its {what} are left out")));
    if !scene.lights.is_empty() {
        reading.note("its lights are left out");
    }
    let (materials, moves) = (material::all(reading, &scene), !scene.anim_curves.is_empty());
    animation::pose(reading, Fbx { scene, materials }, moves)
}

fn is_hidden(node: &ufbx::Node) -> bool {
    let is_coarser = |node: &ufbx::Node| {
        let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        group.is_some_and(|group| group.children[0].element.element_id != node.element.element_id)
    };
    !node.visible || is_coarser(node)
}

impl Fbx {
    fn material(&self, node: &ufbx::Node, slot: usize) -> &Arc<Material> {
        node.materials.get(slot).and_then(|own| self.materials.get(&own.element.typed_id)).unwrap_or(&UNPAINTED)
    }

    fn pieces(&self, reading: &Reading, flaws: &Flaws, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Pieces, String> {
        reading.expand(64 * mesh.num_indices)?;
        let points = Points::new(mesh.skinned_position.values.iter().map(|&own| vector(own)), flaws);
        let (normals, colors, mut pieces) = (&mesh.skinned_normal, &mesh.vertex_color, Vec::new());
        // Programs write a set of black ones that nobody painted.
        let has_colors = colors.exists && colors.values.iter().any(|own| own.x + own.y + own.z > 0.0);
        for part in &mesh.material_parts {
            let (material, mut polygons) = (self.material(node, part.index as usize), Polygons::new(&points, flaws));
            let uv = |set: usize, at: usize| {
                let own = mesh.uv_sets.get(set).filter(|own| own.vertex_uv.exists)?.vertex_uv[at];
                Some(DVec2::new(own.x, own.y).as_vec2())
            };
            let color = |own: ufbx::Vec4| {
                DVec3::new(own.x, own.y, own.z).as_vec3().max(Vec3::ZERO).map(srgb_to_linear).extend(1.0)
            };
            let corner = |at: usize| Corner {
                point: mesh.skinned_position.indices[at] as usize,
                normal: normals.exists.then(|| vector(normals[at]).normalize_or_zero().as_vec3()),
                uvs: [uv(0, at), uv(1, at)],
                color: (has_colors && material.color.texture.is_none()).then(|| color(colors[at])),
            };
            for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
                polygons
                    .add((face.index_begin as usize..(face.index_begin + face.num_indices) as usize).map(corner))?;
            }
            pieces.extend(
                polygons.finish(reading.options.smooth, material).map(|shape| (part.index as usize, shape.into())),
            );
        }
        Ok(pieces.into())
    }

    /// `None` at rest.
    fn posed(&self, reading: &Reading) -> Result<Option<ufbx::SceneRoot>, String> {
        let (options, stacks) = (reading.options, &self.scene.anim_stacks);
        let moves = |stack: &&ufbx::AnimStack| stack.layers.iter().any(|layer| !layer.anim_values.is_empty());
        let stack = match (&options.animation, options.time.or(options.shutter)) {
            (Some(name), _) => Some(&stacks[choose(name, stacks.iter().map(|own| &*own.element.name), "animation")?]),
            (None, Some(_)) => stacks.into_iter().find(moves),
            (None, None) => None,
        };
        if options.animation.is_none() && stack.is_some() && stacks.into_iter().filter(moves).count() > 1 {
            reading.warn("of its animations, the first is used; choose another with --animation");
        }
        let pose = |stack: &ufbx::AnimStack| {
            let (temp_allocator, result_allocator) = (allocator(reading), allocator(reading));
            let how =
                ufbx::EvaluateOpts { temp_allocator, result_allocator, evaluate_skinning: true, ..Default::default() };
            ufbx::evaluate_scene(
                &self.scene,
                &stack.anim,
                stack.time_begin + f64::from(options.time.unwrap_or(0.0)),
                how,
            )
            .map_err(|error| reading.fail(failure(error)))
        };
        stack.map(pose).transpose()
    }
}

impl Document for Fbx {
    type Parts = Parts;

    fn model(&self, reading: &Reading, last: &mut Parts) -> Result<Model, String> {
        let (posed, flaws, mut nodes) = (self.posed(reading)?, Flaws::default(), Nodes::new(reading));
        let (scene, mut deformed) = (posed.as_ref().unwrap_or(&self.scene), FxHashMap::default());
        // Parents come before their children.
        let mut hidden = vec![false; scene.nodes.len()];
        for node in &scene.nodes {
            let own =
                is_hidden(node) || node.parent.as_ref().is_some_and(|parent| hidden[parent.element.typed_id as usize]);
            hidden[node.element.typed_id as usize] = own;
            if let Some(camera) = &node.camera {
                let height = (camera.projection_mode == ufbx::ProjectionMode::Orthographic)
                    .then_some(camera.orthographic_size.y);
                let lens = Lens { fov: camera.field_of_view_deg.y, height, aspect: camera.aspect_ratio, near: 0.0 };
                nodes.add_camera(&node.element.name, affine(&node.node_to_world), lens);
            }
            let Some(mesh) = &node.mesh else { continue };
            nodes.begin(&node.element.name)?;
            if own {
                continue;
            }
            let (known, id) =
                (if mesh.all_deformers.is_empty() { &mut last.pieces } else { &mut deformed }, mesh.element.typed_id);
            let pieces = known.get(&id).cloned().map_or_else(|| self.pieces(reading, &flaws, node, mesh), Ok)?;
            let world = if mesh.skinned_is_local { affine(&node.geometry_to_world) } else { DAffine3::IDENTITY };
            pieces.iter().try_for_each(|(slot, piece)| nodes.add(piece, self.material(node, *slot), world))?;
            known.insert(id, pieces);
        }
        let model = nodes.finish(last.anchor, &flaws);
        last.anchor = Some(model.scene.anchor);
        Ok(Model { has_idle_cameras: true, ..model })
    }
}

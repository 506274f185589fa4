//! The tree of nodes, as objects, lights and cameras.

use std::collections::{BTreeSet, HashMap};
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use tsuya_scene::object::check_transform;
use tsuya_scene::{Camera, Cone, Light, Material, Projection, Scene, Shape};

use super::super::reading::choose;
use super::super::{Model, ModelCamera, UNPAINTED};
use super::animation::Pose;
use super::primitive::Deformation;
use super::{Gltf, Outcome, get, json};
use crate::{anchor, parallel};

/// A mesh in one shape, and where it stands.
struct Use {
    /// The first that shows it.
    node: usize,
    mesh: usize,
    deformation: Deformation,
    /// With their ids.
    places: Vec<(DMat4, u32)>,
}

/// What a model was last made of. The next pose shares whatever it leaves unchanged.
#[derive(Clone, Default)]
pub struct Parts {
    /// That of the first pose.
    anchor: Option<DVec3>,
    materials: Option<HashMap<usize, Arc<Material>>>,
    /// By node, with a shape for each primitive of its mesh.
    shapes: HashMap<usize, (Deformation, Vec<Option<Shape>>)>,
}

fn is_equal(own: &Shape, other: &Shape) -> bool {
    match (own, other) {
        (Shape::Mesh(own), Shape::Mesh(other)) => own == other,
        (Shape::Particles(own), Shape::Particles(other)) => own == other,
        (Shape::Rods(own), Shape::Rods(other)) => own == other,
        _ => false,
    }
}

/// A node's index, and whether it is visible.
type Listed = (usize, bool);

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

fn measured_from(anchor: DVec3, world: DMat4) -> DMat4 {
    DMat4 { w_axis: world.w_axis - anchor.extend(0.0), ..world }
}

impl Gltf<'_> {
    pub fn model(&self, last: &mut Parts) -> Outcome<Model> {
        let (poses, mut model) = (self.poses()?, Model::default());
        let (worlds, shown) = self.arrange(self.document.scene, &poses)?;
        let uses = self.uses(&shown, &poses, &worlds)?;
        let with_mesh = shown.iter().filter(|&&(_, visible)| visible).map(|&(index, _)| &self.root.nodes[index]);
        let name = |node: &json::Node| {
            node.mesh.map(|mesh| if node.name.is_empty() { &self.root.meshes[mesh].name } else { &node.name }.clone())
        };
        model.scene.names = (1..).zip(with_mesh.filter_map(name)).collect();
        let variants = self.root.extensions.variants.variants.iter().map(|variant| &*variant.name);
        let variant =
            self.reading.options.variant.as_ref().map(|name| choose(name, variants, "variant")).transpose()?;
        let material_of = |primitive: &json::Primitive| {
            let mapping = primitive
                .extensions
                .variants
                .mappings
                .iter()
                .find(|mapping| variant.is_some_and(|variant| mapping.variants.contains(&variant)));
            mapping.map(|mapping| mapping.material).or(primitive.material)
        };
        let primitives = |used: &Use| self.root.meshes[used.mesh].primitives.iter();
        let parts: Vec<_> =
            uses.iter().flat_map(|used| primitives(used).enumerate().map(move |part| (used, part))).collect();
        let wanted: BTreeSet<usize> = parts.iter().filter_map(|(_, (_, primitive))| material_of(primitive)).collect();
        let shape = |&(used, (place, primitive)): &(&Use, (usize, &json::Primitive))| -> Outcome<_> {
            let before = last.shapes.get(&used.node).map(|(deformation, shapes)| (deformation, &shapes[place]));
            if let Some((_, shape)) = before.filter(|(deformation, _)| **deformation == used.deformation) {
                return Ok(shape.clone());
            }
            let material =
                material_of(primitive).map(|material| get(&self.root.materials, material, "material")).transpose()?;
            let shape = self.shape(primitive, material, &used.deformation);
            let shape = shape.map_err(|problem| format!("in mesh {}, {problem}", used.mesh))?;
            // The joints or weights that moved may not reach this primitive.
            let same = before.and_then(|(_, old)| old.clone()).filter(|old| shape.iter().any(|new| is_equal(old, new)));
            Ok(same.or(shape))
        };
        let (materials, shapes) = parallel::join(
            || last.materials.clone().map_or_else(|| self.materials(&wanted), Ok),
            || parallel::map(&parts, shape),
        );
        let (materials, mut shapes, mut made) = (materials?, shapes.into_iter(), HashMap::new());
        let mut placed = Vec::new();
        for used in uses {
            let own = shapes.by_ref().take(primitives(&used).len()).collect::<Outcome<Vec<_>>>()?;
            for (primitive, shape) in primitives(&used).zip(&own) {
                let Some(shape) = shape else { continue };
                let material = material_of(primitive).map_or(&*UNPAINTED, |material| &materials[&material]);
                used.places.iter().for_each(|&(place, id)| model.add(shape.clone(), material, affine(place), id));
                placed.extend(used.places.iter().map(|&(place, _)| DAffine3::from_mat4(place)));
            }
            made.insert(used.node, (used.deformation, own));
        }
        let anchor = last.anchor.unwrap_or_else(|| anchor::of_objects(&model.scene, &placed));
        anchor::settle(&mut model.scene, &placed, anchor);
        for &(index, visible) in &shown {
            let (node, world) = (&self.root.nodes[index], affine(measured_from(anchor, worlds[index])));
            if let Some(camera) = node.camera {
                model.cameras.extend(self.camera(node, get(&self.root.cameras, camera, "camera")?, world));
            }
            if let Some(json::NodeLight { light }) = node.extensions.light
                && visible
            {
                model.scene.lights.extend(self.light(get(&self.root.extensions.lights.lights, light, "light")?, world));
            }
        }
        self.flaws.remark().into_iter().for_each(|remark| self.reading.warn(remark));
        *last = Parts { anchor: Some(anchor), materials: Some(materials), shapes: made };
        model.scene.objects.sort_by_key(|object| object.id);
        Ok(model)
    }

    /// Every node's transform into the world, and the nodes of the scene in order, with whether they are visible.
    fn arrange(&self, scene: usize, poses: &[Pose]) -> Outcome<(Vec<DMat4>, Vec<Listed>)> {
        let (nodes, mut has_parent) = (&self.root.nodes, vec![false; self.root.nodes.len()]);
        for &child in nodes.iter().flat_map(|node| &node.children) {
            get(nodes, child, "node")?;
            if std::mem::replace(&mut has_parent[child], true) {
                return Err(format!("node {child} has two parents, or is its own ancestor"));
            }
        }
        let tops: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
        let (mut worlds, mut waiting) =
            (vec![None; nodes.len()], tops.iter().map(|&top| (top, DMat4::IDENTITY)).collect::<Vec<_>>());
        while let Some((node, parent)) = waiting.pop() {
            let world = parent
                * nodes[node].matrix.map_or_else(|| poses[node].matrix(), |matrix| DMat4::from_cols_array(&matrix));
            waiting.extend(nodes[node].children.iter().map(|&child| (child, world)));
            worlds[node] = Some(world);
        }
        let worlds = (0..).zip(worlds).map(|(node, world): (usize, _)| {
            world.ok_or_else(|| format!("node {node} is its own ancestor, or hangs from such a cycle"))
        });
        let worlds = worlds.collect::<Outcome<_>>()?;

        let tops = if self.root.scenes.is_empty() { &tops } else { &get(&self.root.scenes, scene, "scene")?.nodes };
        let (mut shown, mut seen) = (Vec::new(), vec![false; nodes.len()]);
        let mut waiting: Vec<(usize, bool)> = tops.iter().rev().map(|&top| (top, true)).collect();
        while let Some((node, visible)) = waiting.pop() {
            let visible = get(nodes, node, "node")?.extensions.visibility.visible && visible;
            if !std::mem::replace(&mut seen[node], true) {
                shown.push((node, visible));
                waiting.extend(nodes[node].children.iter().rev().map(|&child| (child, visible)));
            }
        }
        Ok((worlds, shown))
    }

    /// Nodes that show a mesh in the same shape share it.
    fn uses(&self, shown: &[Listed], poses: &[Pose], worlds: &[DMat4]) -> Outcome<Vec<Use>> {
        let (mut uses, mut shared, mut objects, mut elements) = (Vec::<Use>::new(), HashMap::new(), 0_usize, 0_usize);
        let with_mesh = shown
            .iter()
            .filter_map(|&(index, visible)| Some((index, self.root.nodes[index].mesh.filter(|_| visible)?)));
        for (id, (index, number)) in (1..).zip(with_mesh) {
            let (node, mesh) = (&self.root.nodes[index], get(&self.root.meshes, number, "mesh")?);
            let mut deformation = Deformation {
                weights: poses[index].weights.clone().unwrap_or_else(|| mesh.weights.clone()),
                ..Deformation::default()
            };
            self.reading.expand(size_of_val(&deformation.weights[..]))?;
            let mut places: Vec<DMat4> =
                self.instances(node)?.into_iter().map(|instance| worlds[index] * instance).collect();
            // A scale of 0 is how animators hide things.
            places.retain(|&place| glam::DMat3::from_mat4(place) != glam::DMat3::ZERO);
            if let Some(skin) = node
                .skin
                .filter(|_| mesh.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0")))
            {
                // A skinned mesh goes where its joints are, whatever its own node's transform.
                let (joints, anchor) = self.joints(get(&self.root.skins, skin, "skin")?, worlds)?;
                (deformation.joints, places) = (joints, vec![DMat4::from_translation(anchor)]);
            } else if let [flat] = places[..]
                && check_transform("matrix", &affine(flat)).is_err()
            {
                // A transform that flattens has no inverse, so the vertices themselves are moved.
                let anchor = anchor::of(1, &|_| flat.w_axis.truncate());
                deformation.squash = Some(affine(measured_from(anchor, flat)).into());
                places = vec![DMat4::from_translation(anchor)];
            }
            objects = objects.saturating_add(places.len() * mesh.primitives.len().max(1));
            let own = (!deformation.joints.is_empty() || deformation.squash.is_some()).then_some(index);
            let key = (number, own, deformation.weights.iter().map(|weight| weight.to_bits()).collect::<Vec<_>>());
            let place = *shared.entry(key).or_insert_with(|| {
                elements = mesh
                    .primitives
                    .iter()
                    .fold(elements, |sum, primitive| sum.saturating_add(self.claimed_size(primitive)));
                uses.push(Use { node: index, mesh: number, deformation, places: Vec::new() });
                uses.len() - 1
            });
            if objects > Scene::MAX_OBJECTS || elements > Scene::MAX_PRIMITIVES {
                return Err(self.reading.fail(crate::Clause(
                    crate::Reason::TooLarge,
                    format!(
                        "it claims more than the limits of {} objects and {} triangles or vertices",
                        Scene::MAX_OBJECTS,
                        Scene::MAX_PRIMITIVES
                    ),
                )));
            }
            let is_solid = |place: &DMat4| check_transform("matrix", &affine(*place)).is_ok();
            if !places.iter().all(is_solid) {
                self.reading.warn("instances that are flattened or too large are left out");
            }
            uses[place].places.extend(places.into_iter().filter(is_solid).map(|place| (place, id)));
        }
        Ok(uses)
    }

    fn claimed_size(&self, primitive: &json::Primitive) -> usize {
        let count = |accessor: Option<usize>| {
            accessor.and_then(|accessor| self.root.accessors.get(accessor)).map_or(0, |accessor| accessor.count)
        };
        count(primitive.attributes.get("POSITION").copied()).max(count(primitive.indices) / 3).max(1)
    }

    fn instances(&self, node: &json::Node) -> Outcome<Vec<DMat4>> {
        let read = |name: &str| {
            node.extensions
                .instancing
                .attributes
                .get(name)
                .map(|&accessor| Ok(self.floats(accessor, 0)?.vectors().collect::<Vec<_>>()))
        };
        let [translations, rotations, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|name| read(name).transpose()).map(|list: Outcome<_>| list);
        let lists = [translations?, rotations?, scales?];
        let instance = |index: usize| {
            let [translation, rotation, scale] =
                lists.each_ref().map(|list| list.as_ref().map(|list| list[index].as_dvec4()));
            let (translation, scale) =
                (translation.unwrap_or_default().truncate(), scale.map_or(DVec3::ONE, |scale| scale.truncate()));
            Pose { translation, rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4), scale, weights: None }
                .matrix()
        };
        Ok((0..lists.iter().flatten().map(Vec::len).min().unwrap_or(1)).map(instance).collect())
    }

    /// With the anchor that they are measured from.
    fn joints(&self, skin: &json::Skin, worlds: &[DMat4]) -> Outcome<(Vec<Mat4>, DVec3)> {
        self.reading.expand(skin.joints.len() * size_of::<Mat4>())?;
        let binds =
            skin.inverse_bind_matrices.map(|accessor| self.floats(accessor, 0)).transpose()?.unwrap_or_default();
        let binds =
            binds.values.as_chunks().0.iter().map(Mat4::from_cols_array).chain(std::iter::repeat(Mat4::IDENTITY));
        let joints = skin.joints.iter().map(|&joint| get(worlds, joint, "node")).collect::<Outcome<Vec<_>>>()?;
        let anchor = anchor::of(joints.len(), &|joint| joints[joint].w_axis.truncate());
        let matrix = |(joint, bind): (&DMat4, Mat4)| (measured_from(anchor, *joint) * bind.as_dmat4()).as_mat4();
        Ok((joints.into_iter().zip(binds).map(matrix).collect(), anchor))
    }

    fn camera(&self, node: &json::Node, source: &json::Camera, world: Affine3A) -> Option<ModelCamera> {
        let (from, forward) = (Vec3::from(world.translation), world.transform_vector3(Vec3::NEG_Z).normalize_or_zero());
        // The target is far enough for rounding not to turn the camera.
        let base = Camera {
            up: world.transform_vector3(Vec3::Y),
            ..Camera::look_at(from, from + forward * from.length().max(1.0))
        };
        let (camera, aspect) = match (&source.perspective, &source.orthographic) {
            (Some(lens), _) => {
                (Camera { fov: lens.yfov.to_degrees(), near: lens.znear.max(0.0), ..base }, lens.aspect_ratio)
            }
            (None, Some(frame)) => (
                Camera {
                    projection: Projection::Orthographic,
                    height: Some(2.0 * frame.ymag.abs()),
                    near: frame.znear.max(0.0),
                    ..base
                },
                Some((frame.xmag / frame.ymag).abs()),
            ),
            (None, None) => (Camera { fov: 0.0, ..base }, None),
        };
        camera.validate().inspect_err(|invalid| self.reading.warn(format!("a camera is left out: {invalid}"))).ok()?;
        let name = if source.name.is_empty() { &node.name } else { &source.name };
        Some(ModelCamera { name: name.clone(), camera, aspect: aspect.filter(|aspect| aspect.is_normal()) })
    }

    /// A white surface that faces E lux has a luminance of E / π, and a candela gives a lux at one metre.
    fn light(&self, source: &json::Light, world: Affine3A) -> Option<Light> {
        let (position, direction) =
            (world.translation.into(), world.transform_vector3(Vec3::NEG_Z).normalize_or_zero());
        let intensity = Vec3::from(source.color) * source.intensity / PI;
        let outer_angle = source.spot.outer_cone_angle.to_degrees().clamp(0.1, 90.0);
        let cone = Cone {
            direction,
            inner_angle: source.spot.inner_cone_angle.to_degrees().clamp(0.0, outer_angle),
            outer_angle,
            falloff: Default::default(),
        };
        if source.range.is_some() {
            self.reading.warn("the `range` of its lights is left out: they fall off with the distance squared");
        }
        let light = match source.kind.as_str() {
            "directional" => Light::Directional { direction, intensity, angle: 0.0 },
            kind => Light::Point { position, intensity, cone: (kind == "spot").then_some(cone) },
        };
        light
            .validate()
            .inspect_err(|invalid| self.reading.warn(format!("a light is left out: {invalid}")))
            .ok()
            .map(|()| light)
    }
}

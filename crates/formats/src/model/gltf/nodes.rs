//! The tree of nodes, as objects, lights and cameras.

use std::collections::{BTreeSet, HashMap};
use std::f32::consts::PI;

use glam::{Affine3A, DMat4, DQuat, Mat4, Vec3};
use rayon::prelude::*;
use tsuya_scene::object::check_transform;
use tsuya_scene::{Camera, Cone, Light, Projection, Scene};

use super::super::reading::choose;
use super::super::{Model, ModelCamera, UNPAINTED};
use super::animation::Pose;
use super::primitive::Deformation;
use super::{Gltf, Outcome, get, json};

/// A mesh in one shape, and where it stands.
struct Use {
    mesh: usize,
    deformation: Deformation,
    /// With their ids.
    places: Vec<(Affine3A, u32)>,
}

/// A node's index, and whether it is visible.
type Listed = (usize, bool);

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

impl Gltf<'_> {
    pub fn model(&self, scene: usize) -> Outcome<Model> {
        let (poses, mut model) = (self.poses()?, Model::default());
        let (worlds, shown) = self.arrange(scene, &poses)?;
        for &(index, visible) in &shown {
            let (node, world) = (&self.root.nodes[index], affine(worlds[index]));
            if let Some(camera) = node.camera {
                model.cameras.extend(self.camera(node, get(&self.root.cameras, camera, "camera")?, world));
            }
            if let Some(json::NodeLight { light }) = node.extensions.light
                && visible
            {
                model.scene.lights.extend(self.light(get(&self.root.extensions.lights.lights, light, "light")?, world));
            }
        }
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
        let parts: Vec<_> = uses
            .iter()
            .flat_map(|used| self.root.meshes[used.mesh].primitives.iter().map(move |primitive| (used, primitive)))
            .collect();
        let wanted: BTreeSet<usize> = parts.iter().filter_map(|(_, primitive)| material_of(primitive)).collect();
        let shape = |&(used, primitive): &(&Use, &json::Primitive)| {
            let material =
                material_of(primitive).map(|material| get(&self.root.materials, material, "material")).transpose()?;
            self.shape(primitive, material, &used.deformation)
                .map_err(|problem| format!("in mesh {}, {problem}", used.mesh))
        };
        let (materials, shapes) =
            rayon::join(|| self.materials(&wanted), || parts.par_iter().map(shape).collect::<Vec<_>>());
        let materials = materials?;
        for ((used, primitive), shape) in parts.into_iter().zip(shapes) {
            let (Some(shape), material) =
                (shape?, material_of(primitive).map_or(&*UNPAINTED, |material| &materials[&material]))
            else {
                continue;
            };
            used.places.iter().for_each(|&(transform, id)| model.add(shape.clone(), material, transform, id));
        }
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
            let mut places: Vec<Affine3A> =
                self.instances(node)?.into_iter().map(|instance| affine(worlds[index] * instance)).collect();
            if let Some(skin) = node
                .skin
                .filter(|_| mesh.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0")))
            {
                // A skinned mesh goes where its joints are, whatever its own node's transform.
                (deformation.joints, places) =
                    (self.joints(get(&self.root.skins, skin, "skin")?, worlds)?, vec![Affine3A::IDENTITY]);
            } else if let [flat] = places[..]
                && check_transform("matrix", &flat).is_err()
            {
                // A transform that flattens has no inverse, so the vertices themselves are moved.
                (deformation.squash, places) = (Some(flat.into()), vec![Affine3A::IDENTITY]);
            }
            objects = objects.saturating_add(places.len() * mesh.primitives.len().max(1));
            let own = (!deformation.joints.is_empty() || deformation.squash.is_some()).then_some(index);
            let key = (number, own, deformation.weights.iter().map(|weight| weight.to_bits()).collect::<Vec<_>>());
            let place = *shared.entry(key).or_insert_with(|| {
                elements = mesh
                    .primitives
                    .iter()
                    .fold(elements, |sum, primitive| sum.saturating_add(self.claimed_size(primitive)));
                uses.push(Use { mesh: number, deformation, places: Vec::new() });
                uses.len() - 1
            });
            if objects > Scene::MAX_OBJECTS || elements > Scene::MAX_PRIMITIVES {
                return Err(format!(
                    "it claims more than the limits of {} objects and {} triangles or vertices",
                    Scene::MAX_OBJECTS,
                    Scene::MAX_PRIMITIVES
                ));
            }
            if places.iter().any(|place| check_transform("matrix", place).is_err()) {
                self.reading.warn("instances that are flattened or too large are left out");
            }
            uses[place].places.extend(
                places.into_iter().filter(|place| check_transform("matrix", place).is_ok()).map(|place| (place, id)),
            );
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
                (translation.unwrap_or_default().truncate(), scale.map_or(glam::DVec3::ONE, |scale| scale.truncate()));
            Pose { translation, rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4), scale, weights: None }
                .matrix()
        };
        Ok((0..lists.iter().flatten().map(Vec::len).min().unwrap_or(1)).map(instance).collect())
    }

    fn joints(&self, skin: &json::Skin, worlds: &[DMat4]) -> Outcome<Vec<Mat4>> {
        self.reading.expand(skin.joints.len() * size_of::<Mat4>())?;
        let binds =
            skin.inverse_bind_matrices.map(|accessor| self.floats(accessor, 0)).transpose()?.unwrap_or_default();
        let binds =
            binds.values.as_chunks().0.iter().map(Mat4::from_cols_array).chain(std::iter::repeat(Mat4::IDENTITY));
        skin.joints
            .iter()
            .zip(binds)
            .map(|(&joint, bind)| Ok((*get(worlds, joint, "node")? * bind.as_dmat4()).as_mat4()))
            .collect()
    }

    fn camera(&self, node: &json::Node, source: &json::Camera, world: Affine3A) -> Option<ModelCamera> {
        let (from, forward) = (Vec3::from(world.translation), world.transform_vector3(Vec3::NEG_Z).normalize_or_zero());
        // The target is far enough for rounding not to turn the camera.
        let base = Camera {
            up: world.transform_vector3(Vec3::Y),
            ..Camera::look_at(from, from + forward * from.length().max(1.0))
        };
        let (camera, aspect) = match (&source.perspective, &source.orthographic) {
            (Some(lens), _) => (Camera { fov: lens.yfov.to_degrees(), ..base }, lens.aspect_ratio),
            (None, Some(frame)) => (
                Camera { projection: Projection::Orthographic, height: Some(2.0 * frame.ymag.abs()), ..base },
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

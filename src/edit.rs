//! Handles to a scene's objects and lights, and the changes that they allow.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use tsuya_scene::Object;

use crate::{Error, ErrorKind, Light, Material, Scene, Shape};

/// An object of a [`Scene`], and of that scene's clones. Once the object is removed, it stands for no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) u32);

/// A light of a [`Scene`], and of that scene's clones. Once the light is removed, it stands for no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LightId(u64);

impl ObjectId {
    /// Its number in the `id` pass and in [`Scene::names`]. The pass is exact up to 2²⁴.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// What a scene remembers of its edits.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// By an object's id.
    poses: BTreeMap<u32, Pose>,
    /// Of the first lights. The others count on from `next_light`.
    light_ids: Vec<LightId>,
    next_light: u64,
}

#[derive(Clone, Debug)]
struct Pose {
    transform: Affine3A,
    /// The transforms that the object's parts came with.
    rests: Vec<Affine3A>,
}

fn parts_of(scene: &tsuya_scene::Scene, id: u32) -> Range<usize> {
    scene.objects.partition_point(|part| part.id < id)..scene.objects.partition_point(|part| part.id <= id)
}

impl Pose {
    /// Moves parts that are at rest.
    fn new(transform: Affine3A, parts: &mut [Object]) -> Self {
        let rests = parts.iter().map(|part| part.transform).collect();
        parts.iter_mut().for_each(|part| part.transform = transform * part.transform);
        Self { transform, rests }
    }

    /// Puts the parts back at rest.
    fn undo(self, parts: &mut [Object]) -> Affine3A {
        parts.iter_mut().zip(self.rests).for_each(|(part, rest)| part.transform = rest);
        self.transform
    }
}

impl Edits {
    /// Lets an animation `play` beneath the poses.
    pub fn beneath_poses<T>(
        &mut self,
        scene: &mut tsuya_scene::Scene,
        play: impl FnOnce(&mut tsuya_scene::Scene) -> T,
    ) -> T {
        let mut undo = |(id, pose): (u32, Pose)| {
            let parts = parts_of(scene, id);
            (id, pose.undo(&mut scene.objects[parts]))
        };
        let transforms: Vec<_> = std::mem::take(&mut self.poses).into_iter().map(&mut undo).collect();
        // An animation may hide the last object for a while.
        scene.retired_ids = scene.next_id() - 1;
        let outcome = play(scene);
        for (id, transform) in transforms {
            let parts = parts_of(scene, id);
            self.poses.insert(id, Pose::new(transform, &mut scene.objects[parts]));
        }
        outcome
    }

    /// A look has put all objects to rest where they are, and may have dropped the lights.
    pub fn restage(&mut self, lights_before: usize, lights_after: usize) {
        self.poses.clear();
        if lights_after != lights_before {
            (self.next_light, self.light_ids) = (self.light_id(lights_before).0, Vec::new());
        }
    }

    /// The pose that an object was last given, about the scene's anchor.
    pub fn pose(&self, id: u32) -> Affine3A {
        self.poses.get(&id).map_or(Affine3A::IDENTITY, |pose| pose.transform)
    }

    fn light_id(&self, index: usize) -> LightId {
        let later = || LightId(self.next_light + (index - self.light_ids.len()) as u64);
        self.light_ids.get(index).copied().unwrap_or_else(later)
    }
}

fn missing(what: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("{what} is not in the scene: it was removed, or belongs to another scene"))
}

/// # Editing
///
/// A change reaches a renderer through [`Renderer::update`](crate::Renderer::update), which also reports the values
/// that can't be rendered. A method that fails leaves the scene as it was.
///
/// ```
/// use tsuya::{Camera, Material, Renderer, Scene, Settings, Shape};
///
/// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
/// let ball = scene.insert(Shape::sphere([0.0; 3], 0.5), Material::emissive(1.0));
/// let mut renderer = Renderer::new(&scene, &Settings::default().with_size(32, 32).with_samples(1))?;
/// for x in [0.0, 0.1, 0.2] {
///     scene.set_pose(ball, [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]])?;
///     renderer.update(&scene)?;
///     assert_eq!(renderer.render(scene.camera())?.pixel(16, 16), [1.0; 4]);
/// }
/// # Ok::<(), tsuya::Error>(())
/// ```
impl Scene {
    /// Adds an object, and returns its handle.
    pub fn insert(&mut self, shape: Shape, material: Material) -> ObjectId {
        let id = ObjectId(self.inner.next_id());
        self.add(shape, material);
        id
    }

    /// The handles of all objects, loaded ones included, in the order of [`Scene::names`].
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.names().map(|(id, _)| ObjectId(id))
    }

    /// Removes an object.
    pub fn remove(&mut self, object: ObjectId) -> Result<(), Error> {
        let parts = self.parts(object)?;
        self.edits.poses.remove(&object.0);
        let inner = self.edit();
        inner.keeping_pose(object.0, |inner| drop(inner.objects.drain(parts)));
        inner.names.remove(&object.0);
        inner.retired_ids = inner.retired_ids.max(object.0);
        Ok(())
    }

    /// Moves an object from its place of rest, as [`Shape::transformed`] would. A pose replaces the one before. An object
    /// rests where it was added or loaded, or where [`Scene::apply_look`] left it, and an animation plays beneath its pose.
    pub fn set_pose(&mut self, object: ObjectId, rows: [[f32; 4]; 3]) -> Result<(), Error> {
        let (parts, old) = (self.parts(object)?, self.edits.poses.remove(&object.0));
        let (mut transform, anchor) = (crate::shape::affine(rows), self.inner.anchor);
        transform.translation = (transform.as_daffine3().transform_point3(anchor) - anchor).as_vec3a();
        let parts = &mut self.edit().objects[parts];
        if let Some(old) = old {
            old.undo(parts);
        }
        let pose = Pose::new(transform, parts);
        self.edits.poses.insert(object.0, pose);
        Ok(())
    }

    /// Gives an object another shape, with no motion blur. It keeps its pose, and its material, or the first if it had several.
    pub fn set_shape(&mut self, object: ObjectId, Shape { inner, transform, ignored }: Shape) -> Result<(), Error> {
        let (parts, mut transform) = (self.parts(object)?, self.anchored(transform));
        if let Some(pose) = self.edits.poses.get_mut(&object.0) {
            (pose.rests, transform) = (vec![transform], pose.transform * transform);
        }
        ignored.tell(&mut self.warnings);
        let material = self.inner.objects[parts.start].material.clone();
        let part = Object::new(inner, material, transform, object.0);
        self.edit().keeping_pose(object.0, |inner| drop(inner.objects.splice(parts, [part])));
        Ok(())
    }

    /// Moves the vertices of an object that is one mesh, in the mesh's own coordinates. Its triangles, texture
    /// coordinates and colours stay, and its normals and tangents are found anew. Other instances of it don't change.
    pub fn set_vertices(
        &mut self,
        object: ObjectId,
        positions: impl IntoIterator<Item = [f32; 3]>,
    ) -> Result<(), Error> {
        let (parts, name) = (self.parts(object)?, format!("object {}", object.0));
        let [Object { shape: tsuya_scene::Shape::Mesh(mesh), .. }] = &self.inner.objects[parts.clone()] else {
            return Err(Error::new(ErrorKind::Invalid, format!("{name} is not one mesh: give it a new shape instead")));
        };
        let mesh = mesh.deformed(positions.into_iter().map(Into::into).collect());
        let mesh = mesh.map_err(|fault| Error::invalid(fault.within(name)))?;
        self.edit().objects[parts.start].shape = tsuya_scene::Shape::Mesh(Arc::new(mesh));
        Ok(())
    }

    /// Gives all of an object another material.
    pub fn set_material(&mut self, object: ObjectId, material: Material) -> Result<(), Error> {
        let parts = self.parts(object)?;
        self.edit().objects[parts].iter_mut().for_each(|part| part.material = material.0.clone());
        material.1.tell(&mut self.warnings);
        Ok(())
    }

    /// Adds a light, and returns its handle.
    pub fn insert_light(&mut self, light: Light) -> LightId {
        self.add_light(light);
        self.edits.light_id(self.inner.lights.len() - 1)
    }

    /// The handles of all lights, loaded ones included, in the order in which they were added.
    pub fn lights(&self) -> impl Iterator<Item = LightId> {
        (0..self.inner.lights.len()).map(|index| self.edits.light_id(index))
    }

    /// Removes a light.
    pub fn remove_light(&mut self, light: LightId) -> Result<(), Error> {
        let (index, count) = (self.light_index(light)?, self.inner.lights.len());
        (self.edits.light_ids, self.edits.next_light) = (self.lights().collect(), self.edits.light_id(count).0);
        self.edits.light_ids.remove(index);
        self.edit().lights.remove(index);
        Ok(())
    }

    /// Puts another light in the place of one.
    pub fn set_light(&mut self, light: LightId, new: Light) -> Result<(), Error> {
        let index = self.light_index(light)?;
        self.edit().lights[index] = new.0.anchored_at(self.inner.anchor);
        Ok(())
    }

    pub(crate) fn parts(&self, ObjectId(id): ObjectId) -> Result<Range<usize>, Error> {
        let parts = parts_of(&self.inner, id);
        if parts.is_empty() { Err(missing(&format!("object {id}"))) } else { Ok(parts) }
    }

    fn light_index(&self, light: LightId) -> Result<usize, Error> {
        self.lights().position(|own| own == light).ok_or_else(|| missing("the light"))
    }
}

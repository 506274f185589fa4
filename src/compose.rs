//! Scenes that are put together from others, such as models that were loaded once.

use std::sync::Arc;

use glam::{DAffine3, DMat4};
use rustc_hash::FxHashMap;
use tsuya_look::placed_lights;
use tsuya_scene::Object;

use crate::{Error, Material, ObjectId, Scene};

impl Scene {
    /// Adds the objects of another scene, moved by the first three rows of a 4x4 matrix, and returns their handles.
    /// Meshes, materials and textures are shared, not copied.
    ///
    /// ```
    /// use tsuya::{Camera, Look, Scene};
    ///
    /// let model = Scene::load_bytes("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n", &Look::default())?;
    /// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 9.0], [0.0; 3]));
    /// for x in [0.0, 3.0] {
    ///     scene.insert_objects_of(&model, [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
    /// }
    /// assert_eq!(scene.bounds(), Some([[0.0; 3], [5.0, 1.0, 0.0]]));
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn insert_objects_of(&mut self, other: &Self, rows: [[f64; 4]; 3]) -> Vec<ObjectId> {
        let (placement, scene, other) = (self.placement_of(other, rows), self.edit(), &other.inner);
        scene.annotations.add(&other.annotations, placement.as_affine3a());
        let insert = |parts: &[Object]| {
            let id = scene.next_id();
            scene.names.extend(other.names.get(&parts[0].id).map(|name| (id, name.clone())));
            scene.objects.extend(parts.iter().map(|part| Object {
                transform: (placement * part.transform.as_daffine3()).as_affine3a(),
                id,
                ..part.clone()
            }));
            ObjectId(id)
        };
        other.objects.chunk_by(|one, next| one.id == next.id).map(insert).collect()
    }

    /// Adds the lights of another scene, moved in the same way and multiplied by `strength`, unless that is 0.
    pub fn add_lights_of(&mut self, other: &Self, rows: [[f64; 4]; 3], strength: f32) {
        let placement = self.placement_of(other, rows).as_affine3a();
        self.edit().lights.extend(placed_lights(&other.inner.lights, placement, strength));
    }

    /// From the other's anchor to its own.
    fn placement_of(&self, other: &Self, [x, y, z]: [[f64; 4]; 3]) -> DAffine3 {
        let whole = DAffine3::from_mat4(DMat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose());
        DAffine3 { translation: whole.transform_point3(other.inner.anchor) - self.inner.anchor, ..whole }
    }

    /// Replaces each material of these objects with what `change` makes of it. Those that were shared stay so.
    pub fn edit_materials(
        &mut self,
        objects: &[ObjectId],
        mut change: impl FnMut(Material) -> Material,
    ) -> Result<(), Error> {
        let ranges: Vec<_> = objects.iter().map(|&object| self.parts(object)).collect::<Result<_, _>>()?;
        let mut changed = FxHashMap::default();
        for index in ranges.into_iter().flatten() {
            let old = self.inner.objects[index].material.clone();
            // The old material is kept, so that no new one takes its address.
            let (new, _) = changed.entry(Arc::as_ptr(&old)).or_insert_with(|| {
                let new = change(Material::shared(old.clone()));
                new.1.tell(&mut self.warnings);
                (new.0, old)
            });
            self.edit().objects[index].material = new.clone();
        }
        Ok(())
    }

    /// Sets what [`Scene::names`], checks and explanations call an object.
    pub fn set_name(&mut self, object: ObjectId, name: impl Into<String>) -> Result<(), Error> {
        self.parts(object)?;
        self.inner.names.insert(object.0, name.into());
        Ok(())
    }

    /// The rows of the matrix by which a look has turned it to stand upright: from its file's coordinates to its own.
    pub fn upright(&self) -> [[f32; 3]; 3] {
        self.upright.transpose().to_cols_array_2d()
    }
}

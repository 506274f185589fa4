//! The scene so far. Each kind of table adds to it from a module of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::object::{check_reach, check_transform};
use tsuya_scene::{Material, Medium, Motion, Object, Scene};

use super::assets::Assets;
use super::table::Table;
use super::value::Value;
use crate::Error;

/// One of `[materials]`. It is read when it is first needed, so that a mix may name those below it.
pub enum Named<'a> {
    Unread(Value<'a>),
    Read(Arc<Material>),
}

pub struct Builder<'a> {
    pub scene: Scene,
    pub named_materials: BTreeMap<&'a str, Named<'a>>,
    pub named_media: BTreeMap<&'a str, Arc<Medium>>,
    pub assets: Assets,
    /// For the models that name none.
    pub root: Option<PathBuf>,
    /// Of the shapes that are shared, by their addresses.
    extents: HashMap<usize, Vec3>,
    /// Of all motions.
    keys: usize,
}

impl Builder<'_> {
    pub fn new(assets: Assets, root: Option<PathBuf>) -> Self {
        let (scene, named_materials, named_media, extents) = Default::default();
        Self { scene, named_materials, named_media, assets, root, extents, keys: 0 }
    }

    pub fn place(&mut self, table: &Table, object: Object) -> Result<(), Error> {
        let extent = match object.shape.address() {
            Some(address) => *self.extents.entry(address).or_insert_with(|| object.shape.extent()),
            None => object.shape.extent(),
        };
        table.check_now(check_transform("scale", &object.transform).and(check_reach(&object.transform, extent)))?;
        if let Some(motion) = &object.motion {
            table.check_now(motion.validate().and(object.poses().try_for_each(|pose| check_reach(&pose, extent))))?;
            self.keys += motion.keys.len();
            if self.keys > Motion::MAX_KEYS {
                let mend = format!("a scene holds at most {} steps of it, of two degrees each", Motion::MAX_KEYS);
                return Err(table.error("there is too much motion", mend).because(crate::Reason::TooLarge));
            }
        }
        self.make_room(table, 1)?;
        self.scene.objects.push(object);
        Ok(())
    }

    pub fn make_room(&mut self, table: &Table, objects: usize) -> Result<(), Error> {
        if self.scene.objects.len() + objects > Scene::MAX_OBJECTS {
            let mend = format!("a scene holds at most {}", Scene::MAX_OBJECTS);
            return Err(table.error("there are too many objects", mend).because(crate::Reason::TooLarge));
        }
        let bytes =
            (self.scene.objects.len() + objects) * size_of::<Object>() + self.keys * size_of::<glam::Affine3A>();
        self.assets.limits.allow(bytes as u64).map_err(|clause| Error::unusable(table.place().0.path, clause))?;
        self.scene.objects.reserve(objects);
        Ok(())
    }

    pub fn warn_about(&mut self, table: &Table, remark: &str) {
        let (source, at) = table.place();
        self.assets.warnings.add(source, at, remark);
    }
}

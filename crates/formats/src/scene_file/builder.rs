//! The scene so far. Each kind of table adds to it from a module of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::object::{check_reach, check_transform};
use tsuya_scene::{Material, Object, Scene};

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
    pub assets: Assets,
    /// For the models that name none.
    pub root: Option<PathBuf>,
    /// Of the shapes that are shared, by their addresses.
    extents: HashMap<usize, Vec3>,
}

impl Builder<'_> {
    pub fn new(assets: Assets, root: Option<PathBuf>) -> Self {
        Self { scene: Scene::default(), named_materials: BTreeMap::new(), assets, root, extents: HashMap::new() }
    }

    pub fn place(&mut self, table: &Table, object: Object) -> Result<(), Error> {
        let extent = match object.shape.address() {
            Some(address) => *self.extents.entry(address).or_insert_with(|| object.shape.extent()),
            None => object.shape.extent(),
        };
        table.check_now(check_transform("scale", &object.transform).and(check_reach(&object.transform, extent)))?;
        self.make_room(table, 1)?;
        self.scene.objects.push(object);
        Ok(())
    }

    pub fn make_room(&mut self, table: &Table, objects: usize) -> Result<(), Error> {
        if self.scene.objects.len() + objects > Scene::MAX_OBJECTS {
            let mend = format!("a scene holds at most {}", Scene::MAX_OBJECTS);
            return Err(table.error("there are too many objects", mend).because(crate::Reason::TooLarge));
        }
        let bytes = (self.scene.objects.len() + objects) * size_of::<Object>();
        self.assets.limits.allow(bytes as u64).map_err(|clause| Error::unusable(table.place().0.path, clause))?;
        self.scene.objects.reserve(objects);
        Ok(())
    }

    pub fn warn_about(&mut self, table: &Table, remark: &str) {
        let (source, at) = table.place();
        self.assets.warnings.add(source, at, remark);
    }
}

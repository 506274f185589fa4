//! 3MF: a ZIP package of XML parts, whose objects are meshes or assemblies of other objects.

mod part;

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use part::{Component, Part};
use quick_xml::events::{BytesStart, Event};
use tsuya_scene::object::check_transform;
use tsuya_scene::{Material, Scene, Shape, Texture};
use zip::ZipArchive;

use super::inflation::{inflate, inflation_limit, too_packed};
use super::text::Text;
use super::{Model, Reading, UNPAINTED, Z_UP, plastic};
use crate::anchor::{self, Placement};
use crate::flaws::Flaws;
use crate::message::quoted;
use crate::{Error, legacy};

const MAX_NESTING: usize = 64;

struct Package<'a> {
    reading: &'a Reading<'a>,
    archive: ZipArchive<Cursor<Vec<u8>>>,
    /// By their names, which are in lower case and have no leading slash.
    entries: HashMap<String, usize>,
    parts: HashMap<String, Part>,
    /// How many more bytes may be unpacked.
    allowance: u64,
    objects: HashMap<(String, u32), Arc<Assembly>>,
    textured: HashMap<String, Arc<Material>>,
    /// The components that only guide a slicer.
    helpers: HashSet<u32>,
    flaws: Flaws,
}

/// An object with all that it refers to.
#[derive(Default)]
struct Assembly {
    name: String,
    meshes: Vec<(Shape, Arc<Material>)>,
    components: Vec<(Arc<Assembly>, Placement)>,
    /// Of meshes, once it is spelt out.
    count: usize,
    depth: usize,
}

fn entry_name(name: &str) -> String {
    legacy::unescape(name).replace('\\', "/").trim_start_matches('/').to_lowercase()
}

pub fn read(reading: &Reading, bytes: Vec<u8>) -> Result<Model, Error> {
    let allowance = inflation_limit(reading.size());
    let archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|error| reading.error(format!("it is cut off, or not a ZIP package ({error})")))?;
    let entries =
        archive.file_names().enumerate().filter_map(|(index, name)| Some((entry_name(&name.ok()?), index))).collect();
    let (parts, objects, textured, helpers, flaws) = Default::default();
    let mut package = Package { reading, archive, entries, parts, allowance, objects, textured, helpers, flaws };
    package.find_helpers();
    let root = package.root();
    let items = std::mem::take(&mut package.part(&root)?.items);
    let (build, mut model) =
        (package.assemble(&root, Vec::new(), &items, 0)?, Model { upright: Z_UP, ..Model::default() });
    let mut exact = Vec::new();
    build.place(reading, Placement::IDENTITY, &mut model, &mut exact);
    let anchor = anchor::of_objects(&model.scene, &exact);
    anchor::settle(&mut model.scene, &exact, anchor);
    package.flaws.remark().into_iter().for_each(|remark| reading.warn(remark));
    Ok(model)
}

impl Assembly {
    /// `exact` gets each object's transform.
    fn place(&self, reading: &Reading, placement: Placement, model: &mut Model, exact: &mut Vec<DAffine3>) {
        let id = model.scene.next_id();
        // A part with no name takes that of what it belongs to.
        if !self.name.is_empty() {
            model.scene.names.insert(id, self.name.clone());
        }
        for (shape, material) in &self.meshes {
            let own = if let Shape::Mesh(mesh) = shape { mesh.anchor } else { DVec3::ZERO };
            let transform = placement.between(own, DVec3::ZERO);
            if check_transform("transform", &transform).is_ok() {
                model.add(shape.clone(), material, transform, id);
                exact.push(placement.exact * DAffine3::from_translation(own));
            } else {
                reading.warn("objects whose transform is flat, NaN or too large are left out");
            }
        }
        self.components.iter().for_each(|(component, own)| component.place(reading, placement * *own, model, exact));
    }
}

impl Package<'_> {
    fn unpack(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let index = *self
            .entries
            .get(&entry_name(name))
            .ok_or_else(|| format!("the part {} is missing from the package", quoted(name)))?;
        let entry =
            self.archive.by_index(index).map_err(|error| format!("{} can't be unpacked: {error}", quoted(name)))?;
        let packed = entry.compressed_size();
        if entry.size() > inflation_limit(packed).min(self.allowance) {
            return Err(self.reading.fail(too_packed(packed)));
        }
        inflate(entry, packed, &self.reading.options.limits)
            .map_err(|clause| self.reading.fail(clause))
            .inspect(|bytes| self.allowance = self.allowance.saturating_sub(bytes.len() as u64))
    }

    /// Visits the tags of a part, as far as it is there and whole.
    fn scan(&mut self, name: &str, mut visit: impl FnMut(&mut Self, &BytesStart)) {
        let bytes = self.unpack(name).unwrap_or_default();
        let text = legacy::decode(&bytes);
        let mut reader = quick_xml::Reader::from_str(&text);
        while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
            if let Event::Start(tag) | Event::Empty(tag) = event {
                visit(self, &tag);
            }
        }
    }

    /// The part that the package's relationships name as its model.
    fn root(&mut self) -> String {
        let mut root = "3d/3dmodel.model".to_owned();
        self.scan("_rels/.rels", |_, tag| {
            if part::attribute(tag, "Type").is_some_and(|kind| kind.ends_with("/3dmodel"))
                && let Some(target) = part::attribute(tag, "Target")
            {
                root = entry_name(&target);
            }
        });
        root
    }

    /// Slicers store holes, modifiers and support blockers as meshes, and mark them in files of their own.
    fn find_helpers(&mut self) {
        self.scan("Metadata/model_settings.config", |package, tag| {
            if part::attribute(tag, "subtype").is_some_and(|kind| kind != "normal_part") {
                package.helpers.extend(part::attribute(tag, "id").and_then(|id| id.parse::<u32>().ok()));
                package.reading.warn("its slicer's modifiers and negative parts are left out, so those cut no holes");
            }
            package.warn_of_filaments(tag);
        });
        self.scan("Metadata/Slic3r_PE_model.config", |package, tag| {
            if part::attribute(tag, "key").is_some_and(|key| key == "volume_type")
                && part::attribute(tag, "value").is_some_and(|kind| kind != "ModelPart")
            {
                package.reading.warn("its slicer's modifiers and negative volumes are drawn as solid parts");
            }
            package.warn_of_filaments(tag);
        });
    }

    fn warn_of_filaments(&self, tag: &BytesStart) {
        if part::attribute(tag, "key").is_some_and(|key| key == "extruder")
            && part::attribute(tag, "value").is_some_and(|number| number.parse().is_ok_and(|number: u32| number > 1))
        {
            self.reading.warn("the colours of its slicer's filaments are left out");
        }
    }

    fn part(&mut self, name: &str) -> Result<&mut Part, Error> {
        if !self.parts.contains_key(name) {
            let bytes = self.unpack(name).map_err(|problem| self.reading.error(problem))?;
            let text = Text { path: &self.reading.path.join(name), all: &legacy::decode(&bytes) };
            self.parts.insert(name.to_owned(), part::parse(self.reading, &self.flaws, text)?);
        }
        Ok(self.parts.get_mut(name).expect("it was just read"))
    }

    fn material(&mut self, texture: Option<part::Picture>) -> Arc<Material> {
        let Some(part::Picture { path, wrap }) = texture else { return UNPAINTED.clone() };
        if !self.textured.contains_key(&path) {
            let image = self.reading.image((path.clone(), self.unpack(&path).map(Into::into)));
            let material = image.map(|image| Arc::new(plastic(Texture { wrap, ..Texture::new(image) }, 0.5)));
            self.textured.insert(path.clone(), material.unwrap_or_else(|| UNPAINTED.clone()));
        }
        self.textured[&path].clone()
    }

    fn object(&mut self, part: &str, id: u32, depth: usize) -> Result<Arc<Assembly>, Error> {
        let key = (part.to_owned(), id);
        if let Some(known) = self.objects.get(&key) {
            return Ok(known.clone());
        }
        // An object is taken out while it is assembled, so one that holds itself is not found.
        let object = self.part(part)?.objects.remove(&id);
        let object = object.ok_or_else(|| {
            self.reading.error(format!("object {id} of {} is missing, or is a component of itself", quoted(part)))
        })?;
        let meshes = object.meshes.into_iter().map(|(mut mesh, texture)| {
            mesh.shade(self.reading.options.smooth);
            (Shape::Mesh(Arc::new(mesh)), self.material(texture))
        });
        let meshes = meshes.collect();
        let assembly =
            Arc::new(Assembly { name: object.name, ..self.assemble(part, meshes, &object.components, depth)? });
        self.objects.insert(key, assembly.clone());
        Ok(assembly)
    }

    fn assemble(
        &mut self,
        part: &str,
        meshes: Vec<(Shape, Arc<Material>)>,
        components: &[Component],
        depth: usize,
    ) -> Result<Assembly, Error> {
        let mut assembly = Assembly { count: meshes.len().max(1), meshes, ..Assembly::default() };
        let (reading, too_deep) = (self.reading, format!("its components are nested more than {MAX_NESTING} deep"));
        for Component { path, id, transform } in components {
            if depth >= MAX_NESTING {
                return Err(reading.error(too_deep));
            } else if depth > 0 && self.helpers.contains(id) {
                continue;
            }
            let component = self.object(&path.as_deref().map_or(part.to_owned(), entry_name), *id, depth + 1)?;
            (assembly.count, assembly.depth) =
                (assembly.count + component.count, assembly.depth.max(component.depth + 1));
            if assembly.depth > MAX_NESTING {
                return Err(reading.error(too_deep));
            } else if assembly.count > Scene::MAX_OBJECTS {
                return Err(reading
                    .error(format!("its components come to more than {} objects", Scene::MAX_OBJECTS))
                    .because(crate::Reason::TooLarge));
            }
            assembly.components.push((component, *transform));
        }
        Ok(assembly)
    }
}

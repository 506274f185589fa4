//! 3MF: a ZIP package of XML parts, whose objects are meshes or assemblies of other objects.

mod lattice;
mod paint;
mod part;
mod slicer;

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use part::{Component, Part, Surface};
use quick_xml::events::{BytesStart, Event};
use slicer::Project;
use tsuya_scene::object::check_transform;
use tsuya_scene::{Material, Scene, Shape, Texture};
use zip::ZipArchive;

use super::inflation::{inflate, inflation_limit, too_packed};
use super::nodes::Piece;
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
    project: Project,
    flaws: Flaws,
}

#[derive(Clone)]
enum Finish {
    Own(Arc<Material>),
    /// From 1, or 0 for that of what it belongs to.
    Filament(u32),
}

/// An object with all that it refers to.
#[derive(Default)]
struct Assembly {
    name: String,
    meshes: Vec<(Piece, Finish)>,
    /// Each with its filament.
    components: Vec<(Arc<Assembly>, Placement, u32)>,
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
    let (parts, objects, textured, project, flaws) = Default::default();
    let mut package = Package { reading, archive, entries, parts, allowance, objects, textured, project, flaws };
    package.read_project();
    let root = package.root();
    let items = std::mem::take(&mut package.part(&root)?.items);
    let (build, mut model) =
        (package.assemble((&root, None), Vec::new(), &items, 0)?, Model { upright: Z_UP, ..Model::default() });
    if items.is_empty() && package.entries.keys().any(|name| name.ends_with(".gcode")) {
        let problem =
            "it holds a sliced plate's G-code, and no model: save the project, or export the plate as 3MF or STL";
        return Err(reading.error(problem).because(crate::Reason::Unsupported));
    }
    let mut exact = Vec::new();
    build.place(&package, (Placement::IDENTITY, 0), &mut model, &mut exact);
    let anchor = anchor::of_objects(&model.scene, &exact);
    anchor::settle(&mut model.scene, &exact, anchor);
    package.flaws.remark().into_iter().for_each(|remark| reading.warn(remark));
    Ok(model)
}

impl Assembly {
    /// `exact` gets each object's transform.
    fn place(
        &self,
        package: &Package,
        (placement, filament): (Placement, u32),
        model: &mut Model,
        exact: &mut Vec<DAffine3>,
    ) {
        let id = model.scene.next_id();
        // A part with no name takes that of what it belongs to.
        if !self.name.is_empty() {
            model.scene.names.insert(id, self.name.clone());
        }
        let inherited = |own: u32| if own == 0 { filament } else { own };
        for &(Piece { ref shape, anchor: own }, ref finish) in &self.meshes {
            let material = match finish {
                Finish::Own(material) => material,
                Finish::Filament(own) => package.project.material(inherited(*own)),
            };
            let transform = placement.between(own, DVec3::ZERO);
            if check_transform("transform", &transform).is_ok() {
                model.add(shape.clone(), material, transform, id);
                exact.push(placement.exact * DAffine3::from_translation(own));
            } else {
                package.reading.warn("objects whose transform is flat, NaN or too large are left out");
            }
        }
        for (component, own, filament) in &self.components {
            component.place(package, (placement * *own, inherited(*filament)), model, exact);
        }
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

    fn read_project(&mut self) {
        for name in ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"] {
            self.scan(name, |package, tag| package.project.take(tag));
        }
        let [json, lines] = ["Metadata/project_settings.config", "Metadata/Slic3r_PE.config"]
            .map(|name| self.unpack(name).unwrap_or_default());
        self.project.set_filaments(&legacy::decode(&json), &legacy::decode(&lines));
        self.project.remarks().for_each(|remark| self.reading.warn(remark));
    }

    fn part(&mut self, name: &str) -> Result<&mut Part, Error> {
        if !self.parts.contains_key(name) {
            let bytes = self.unpack(name).map_err(|problem| self.reading.error(problem))?;
            let (path, all) = (self.reading.path.join(name), legacy::decode(&bytes));
            let text = Text::new(&path, &all);
            self.parts.insert(name.to_owned(), part::parse(self.reading, &self.flaws, text)?);
        }
        Ok(self.parts.get_mut(name).expect("it was just read"))
    }

    fn material(&mut self, part::Picture { path, wrap }: part::Picture) -> Arc<Material> {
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
        let finish = |color: Option<glam::Vec4>| {
            color.map_or(Finish::Filament(0), |own| Finish::Own(Arc::new(plastic(own.truncate(), 0.4))))
        };
        let mut meshes = Vec::from_iter(object.lattice.into_iter().map(|(piece, color)| (piece, finish(color))));
        for Surface { mut mesh, texture, places } in object.meshes {
            mesh.shade(self.reading.options.smooth);
            let piece = |mesh| Piece::from(Shape::Mesh(Arc::new(mesh)));
            let (has_colors, has_volumes) = (!mesh.colors.is_empty(), self.project.has_volumes(id));
            if let Some(texture) = texture {
                meshes.push((piece(mesh), Finish::Own(self.material(texture))));
            } else if has_colors || (object.paints.is_empty() && !has_volumes) {
                meshes.push((piece(mesh), Finish::Filament(0)));
            } else {
                self.reading
                    .expand(64 * object.paints.values().map(|own| own.len()).sum::<usize>())
                    .map_err(|limit| self.reading.error(limit))?;
                let (parts, is_sound) = paint::by_filament(&mesh, object.is_painted_by_prusa, |index| {
                    let own = Some(self.project.of_triangle(id, places[index])).filter(|own| !own.is_helper)?;
                    Some((own.filament, object.paints.get(&places[index]).map_or("", |own| own)))
                });
                if !is_sound || (!object.paints.is_empty() && Arc::ptr_eq(self.project.material(1), &UNPAINTED)) {
                    self.reading
                        .warn("some colours that a slicer painted on it are left out, as they are damaged or missing");
                }
                meshes.extend(parts.into_iter().map(|(filament, mesh)| (piece(mesh), Finish::Filament(filament))));
            }
        }
        let assembly = Arc::new(Assembly {
            name: if object.name.is_empty() { self.project.name(id) } else { object.name },
            ..self.assemble((part, Some(id)), meshes, &object.components, depth)?
        });
        self.objects.insert(key, assembly.clone());
        Ok(assembly)
    }

    fn assemble(
        &mut self,
        (part, parent): (&str, Option<u32>),
        meshes: Vec<(Piece, Finish)>,
        components: &[Component],
        depth: usize,
    ) -> Result<Assembly, Error> {
        let mut assembly = Assembly { count: meshes.len().max(1), meshes, ..Assembly::default() };
        let (reading, too_deep) = (self.reading, format!("its components are nested more than {MAX_NESTING} deep"));
        for (place, Component { path, id, transform }) in components.iter().enumerate() {
            let settings = self.project.of_component(parent, place, *id);
            if depth >= MAX_NESTING {
                return Err(reading.error(too_deep));
            } else if settings.is_helper {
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
            assembly.components.push((component, *transform, settings.filament));
        }
        Ok(assembly)
    }
}

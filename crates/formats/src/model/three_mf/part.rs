//! One XML part of a 3MF package.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3, Vec2, Vec4};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use tsuya_scene::color::parse_hexadecimal;
use tsuya_scene::{Mesh, Wrap};

use super::super::nodes::Piece;
use super::super::text::Text;
use super::super::{Reading, UNPAINTED};
use super::lattice::Lattice;
use crate::Error;
use crate::anchor::{self, Placement};
use crate::flaws::{Flaw, Flaws, spells_nan};
use crate::message::quoted;

/// The namespaces of the extensions that are read hold these words.
const EXTENSIONS: [&str; 4] = ["/material/", "/production/", "/beamlattice/", "/slice/"];

pub struct Component {
    /// Of the part that has the object, if that is another.
    pub path: Option<String>,
    pub id: u32,
    pub transform: Placement,
}

#[derive(Clone)]
pub struct Picture {
    pub path: String,
    pub wrap: [Wrap; 2],
}

#[derive(Default)]
pub struct Surface {
    pub mesh: Mesh,
    pub texture: Option<Picture>,
    /// The place of each triangle in its object's list.
    pub places: Vec<u32>,
}

#[derive(Default)]
pub struct Object {
    pub name: String,
    /// One for each texture, and one for the triangles that have none.
    pub meshes: Vec<Surface>,
    /// By the triangles' places in its list.
    pub paints: FxHashMap<u32, Box<str>>,
    pub is_painted_by_prusa: bool,
    /// The shapes of its beams, with its own colour.
    pub lattice: Vec<(Piece, Option<Vec4>)>,
    pub components: Vec<Component>,
}

#[derive(Default)]
pub struct Part {
    pub objects: HashMap<u32, Object>,
    pub items: Vec<Component>,
}

/// What a corner takes from a group of properties.
#[derive(Clone, Copy)]
enum Property {
    Color(Vec4),
    /// With the texture's id.
    Place(u32, Vec2),
}

/// A vertex's index, and its group of properties with the index in that.
type Corner = (u32, Option<[u32; 2]>);

#[derive(Default)]
struct Parser {
    part: Part,
    groups: HashMap<u32, Vec<Property>>,
    pictures: HashMap<u32, Picture>,
    /// The resource being read, and the one that it draws on.
    id: u32,
    source: u32,
    /// Of the object being read.
    default_property: Option<[u32; 2]>,
    /// NaN where they can't be used.
    positions: Vec<DVec3>,
    triangles: Vec<[Corner; 3]>,
    lattice: Option<Lattice>,
}

pub fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let found =
        tag.attributes().with_checks(false).flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    found.normalized_value(quick_xml::XmlVersion::default()).ok()
}

pub fn optional<T: std::str::FromStr>(tag: &BytesStart, name: &str) -> Result<Option<T>, String> {
    attribute(tag, name)
        .map(|value| {
            value.trim().parse().map_err(|_| format!("`{name}` is {}, which is not a usable number", quoted(&value)))
        })
        .transpose()
}

pub fn required<T: std::str::FromStr>(tag: &BytesStart, name: &str) -> Result<T, String> {
    optional(tag, name)?.ok_or_else(|| format!("`{name}` is missing"))
}

/// It may be NaN, or of any size.
fn real(tag: &BytesStart, name: &str) -> Result<f64, String> {
    let is_nan = || attribute(tag, name).is_some_and(|text| spells_nan(text.trim()));
    required(tag, name).or_else(|problem| if is_nan() { Ok(f64::NAN) } else { Err(problem) })
}

fn color(reading: &Reading, flaws: &Flaws, tag: &BytesStart, name: &str) -> Property {
    let text = attribute(tag, name).unwrap_or_default();
    let (color, alpha) = text.trim().split_at_checked(7).unwrap_or_default();
    // Programs that have no use for alpha may write 0.
    if u8::from_str_radix(alpha, 16).is_ok_and(|alpha| (1..255).contains(&alpha)) {
        reading.warn("the alpha of its colours is left out");
    }
    let color = parse_hexadecimal(color).unwrap_or_else(|| {
        flaws.note(Flaw::Color);
        UNPAINTED.color.value
    });
    Property::Color(color.extend(1.0))
}

fn component(tag: &BytesStart) -> Result<Component, String> {
    let number = |word: &str| word.parse().ok().or_else(|| spells_nan(word).then_some(f64::NAN));
    // 3MF multiplies row vectors, so its rows are our columns.
    let matrix =
        |text: Cow<str>| <[f64; 12]>::try_from(text.split_whitespace().map(number).collect::<Option<Vec<_>>>()?).ok();
    let numbers =
        attribute(tag, "transform").map(|text| matrix(text).ok_or("`transform` is not twelve numbers")).transpose()?;
    let transform = numbers.map_or(Placement::IDENTITY, |numbers| DAffine3::from_cols_array(&numbers).into());
    Ok(Component { path: attribute(tag, "path").map(Cow::into_owned), id: required(tag, "objectid")?, transform })
}

pub fn parse(reading: &Reading, flaws: &Flaws, text: Text) -> Result<Part, Error> {
    let (mut reader, mut parser, mut open) = (quick_xml::Reader::from_str(text.all), Parser::default(), 0_usize);
    loop {
        let at = text.all.floor_char_boundary(reader.buffer_position() as usize);
        let fault = |problem: String| text.error(&text.all[at..at], problem, "export the file again");
        match reader.read_event().map_err(|error| fault(error.to_string()))? {
            Event::Empty(tag) => parser.start(reading, flaws, &tag).map_err(fault)?,
            Event::Start(tag) => {
                parser.start(reading, flaws, &tag).map_err(fault)?;
                open += 1;
            }
            Event::End(tag) => {
                if tag.local_name().as_ref() == "mesh" {
                    parser.end_mesh(reading).map_err(|limit| reading.error(limit))?;
                }
                open = open.saturating_sub(1);
            }
            Event::Eof if open > 0 => return Err(fault("the part is cut off".to_owned())),
            Event::Eof => return Ok(parser.part),
            _ => {}
        }
    }
}

impl Parser {
    fn property(&self, [group, index]: [u32; 2]) -> Option<Property> {
        self.groups.get(&group)?.get(index as usize).copied()
    }

    fn add(&mut self, property: Property) {
        self.groups.entry(self.id).or_default().push(property);
    }

    fn start(&mut self, reading: &Reading, flaws: &Flaws, tag: &BytesStart) -> Result<(), String> {
        let first_of =
            |name| attribute(tag, name).and_then(|list| list.split_whitespace().next()?.parse().ok()).unwrap_or(0);
        match tag.local_name().as_ref() {
            // The vertices of slices have a prefix, and no z.
            "vertex" if tag.name().prefix().is_some() && attribute(tag, "z").is_none() => {}
            "vertex" => self.positions.push(flaws.point(DVec3::new(real(tag, "x")?, real(tag, "y")?, real(tag, "z")?))),
            "triangle" => self.triangle(tag)?,
            "beamlattice" => {
                if attribute(tag, "clippingmode").is_some_and(|mode| mode != "none") {
                    reading.warn("its beams are drawn whole, and not clipped to their mesh");
                }
                self.lattice = Some(Lattice::new(tag)?);
            }
            "beam" | "ball" => {
                if ["p", "p1"].into_iter().any(|name| attribute(tag, name).is_some()) {
                    reading.warn("its beams all have their object's colour, and not their own");
                }
                self.lattice.iter_mut().try_for_each(|lattice| lattice.add(tag, self.positions.len()))?;
            }
"slicestack" => reading.warn("its slices are left out, and the mesh that is drawn for them may be a mere box: export the model before it is sliced"),
            "model" => check_extensions(tag)?,
            "object" => {
                (self.id, self.default_property) = (
                    required(tag, "id")?,
                    optional(tag, "pid")?.zip(optional(tag, "pindex")?.or(Some(0))).map(Into::into),
                );
                self.part.objects.insert(
                    self.id,
                    Object { name: attribute(tag, "name").unwrap_or_default().into_owned(), ..Object::default() },
                );
            }
            "component" => self.part.objects.entry(self.id).or_default().components.push(component(tag)?),
            "item" => self.part.items.push(component(tag)?),
            "basematerials" | "colorgroup" => self.id = required(tag, "id")?,
            "base" => self.add(color(reading, flaws, tag, "displaycolor")),
            "color" => self.add(color(reading, flaws, tag, "color")),
            "texture2d" => {
                let wrap = |name| {
                    attribute(tag, name).map_or(Wrap::Repeat, |style| match &*style {
                        "wrap" => Wrap::Repeat,
                        "mirror" => Wrap::Mirror,
                        _ => Wrap::Clamp,
                    })
                };
                let path = attribute(tag, "path").unwrap_or_default().into_owned();
                self.pictures
                    .insert(required(tag, "id")?, Picture { path, wrap: [wrap("tilestyleu"), wrap("tilestylev")] });
            }
            "texture2dgroup" => (self.id, self.source) = (required(tag, "id")?, required(tag, "texid")?),
            "tex2coord" => {
                let uv = Vec2::new(real(tag, "u")? as f32, real(tag, "v")? as f32);
                self.add(Property::Place(self.source, flaws.uv(uv)));
            }
            "multiproperties" => {
                reading.warn("of its layered properties, only the lowest layer is drawn");
                (self.id, self.source) = (required(tag, "id")?, first_of("pids"));
            }
            "multi" => self.add(
                self.property([self.source, first_of("pindices")])
                    .unwrap_or(Property::Color(UNPAINTED.color.value.extend(1.0))),
            ),
            name @ ("compositematerials"
            | "booleanshape"
            | "displacementmesh"
            | "levelset"
            | "volumedata"
            | "pbmetallictexturedisplayproperties"
            | "pbspeculartexturedisplayproperties"
            | "pbmetallicdisplayproperties"
            | "pbspeculardisplayproperties"
            | "translucentdisplayproperties") => {
                reading.warn(format!("its `{name}` is left out"));
            }
            _ => {}
        }
        Ok(())
    }

    fn triangle(&mut self, tag: &BytesStart) -> Result<(), String> {
        let mut values = [None; 7];
        for attribute in tag.attributes().with_checks(false).flatten() {
            if let Some(place) =
                ["v1", "v2", "v3", "p1", "p2", "p3", "pid"].iter().position(|name| attribute.key.as_ref() == *name)
            {
                values[place] = Some(
                    attribute
                        .value
                        .trim()
                        .parse::<u32>()
                        .map_err(|_| format!("{} is not an index", quoted(&attribute.value)))?,
                );
            } else if ["paint_color", "mmu_segmentation"].contains(&attribute.key.local_name().as_ref()) {
                let object = self.part.objects.entry(self.id).or_default();
                object.is_painted_by_prusa = attribute.key.local_name().as_ref() != "paint_color";
                object.paints.insert(self.triangles.len() as u32, attribute.value.trim().into());
            }
        }
        let (group, mut corners) = (values[6].or(self.default_property.map(|[group, _]| group)), [(0, None); 3]);
        for (place, corner) in corners.iter_mut().enumerate() {
            let vertex = values[place].filter(|&vertex| (vertex as usize) < self.positions.len());
            let vertex = vertex.ok_or_else(|| {
                format!("`v{}` is missing or out of range: there are {} vertices", place + 1, self.positions.len())
            })?;
            *corner = (vertex, group.zip(values[3 + place].or(values[3])).map(Into::into).or(self.default_property));
        }
        self.triangles.push(corners);
        Ok(())
    }

    fn end_mesh(&mut self, reading: &Reading) -> Result<(), String> {
        let (anchor, positions) = anchor::recentre(&std::mem::take(&mut self.positions));
        if let Some(lattice) = self.lattice.take() {
            reading.expand(lattice.bytes())?;
            let color = if let Some(Property::Color(own)) = self.default_property.and_then(|own| self.property(own)) {
                Some(own)
            } else {
                None
            };
            let pieces = lattice.shapes(&positions).into_iter().map(|shape| (Piece { shape, anchor }, color));
            self.part.objects.entry(self.id).or_default().lattice.extend(pieces);
        }
        let triangles = std::mem::take(&mut self.triangles);
        let property = |corner: &Corner| self.property(corner.1?);
        if triangles.as_flattened().iter().any(|corner| corner.1.is_some() && property(corner).is_none()) {
            reading.warn("a plain colour stands in for properties that are missing or can't be read");
        }
        let colored =
            triangles.as_flattened().iter().any(|corner| matches!(property(corner), Some(Property::Color(_))));
        let mut meshes = BTreeMap::<Option<u32>, (Surface, FxHashMap<Corner, u32>)>::new();
        let is_whole = |triangle: &[Corner; 3]| triangle.iter().all(|corner| positions[corner.0 as usize].is_finite());
        for (place, triangle) in (0..).zip(triangles).filter(|own| is_whole(&own.1)) {
            let texture =
                if let Some(Property::Place(texture, _)) = property(&triangle[0]) { Some(texture) } else { None };
            let (Surface { mesh, places, .. }, numbers) = meshes.entry(texture).or_default();
            places.push(place);
            let triangle = triangle.map(|corner| {
                *numbers.entry(corner).or_insert_with(|| {
                    let (color, uv) = match property(&corner) {
                        Some(Property::Color(color)) => (color, Vec2::ZERO),
                        Some(Property::Place(_, uv)) => (Vec4::ONE, uv),
                        None => (UNPAINTED.color.value.extend(1.0), Vec2::ZERO),
                    };
                    mesh.positions.push(positions[corner.0 as usize]);
                    mesh.uvs[0].extend(texture.map(|_| uv));
                    mesh.colors.extend((colored && texture.is_none()).then_some(color));
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
        let meshes = meshes.into_iter().map(|(texture, (Surface { mesh, places, .. }, _))| Surface {
            mesh: Mesh { anchor, ..mesh },
            texture: texture.and_then(|id| self.pictures.get(&id).cloned()),
            places,
        });
        self.part.objects.entry(self.id).or_default().meshes.extend(meshes);
        Ok(())
    }
}

fn check_extensions(model: &BytesStart) -> Result<(), String> {
    for prefix in attribute(model, "requiredextensions").unwrap_or_default().split_whitespace() {
        let namespace = attribute(model, prefix).unwrap_or(prefix.into());
        if !EXTENSIONS.iter().any(|known| namespace.contains(known)) {
            return Err(format!("it requires the extension `{namespace}`, which tsuya doesn't have"));
        }
    }
    Ok(())
}

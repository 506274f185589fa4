//! Collada 1.4 and 1.5, in the pose that its nodes are saved in.

mod geometry;
mod material;
mod skin;
mod xml;

use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Mat3, Vec3};
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;
use tsuya_scene::Material;
use xml::{Xml, child, children, descendant, name, number_in};

use super::inputs::with_images;
use super::nodes::{Lens, Nodes, Piece};
use super::text::Text;
use super::{Model, Reading, UNPAINTED, Z_UP};
use crate::flaws::Flaws;
use crate::{Error, legacy};

const MAX_DEPTH: usize = 256;

struct Collada<'a> {
    reading: &'a Reading<'a>,
    xml: Xml<'a>,
    flaws: Flaws,
    materials: FxHashMap<NodeId, Arc<Material>>,
    /// Each node of the scene, wherever it is placed, with its transform into the world.
    placed: Vec<(Node<'a, 'a>, DAffine3)>,
}

pub fn is_one(head: &str) -> bool {
    head.trim_start().starts_with('<') && head.contains("<COLLADA")
}

fn matrix(numbers: &[f64]) -> Option<DAffine3> {
    Some(DAffine3::from_mat4(DMat4::from_cols_array(numbers.first_chunk()?).transpose()))
}

pub fn read(reading: &Reading, bytes: &[u8]) -> Result<Model, Error> {
    let all = legacy::decode(bytes);
    let text = Text::new(reading.path, &all);
    let document = xml::parse(reading, text)?;
    let (root, (flaws, materials, placed)) = (document.root_element(), Default::default());
    let mut own = Collada { reading, xml: Xml::new(text, &document), flaws, materials, placed };
    let scene = descendant(root, &["scene", "instance_visual_scene"]).map(|own| own.attribute("url"));
    let scene =
        scene.and_then(|url| own.xml.find(url?)).or(descendant(root, &["library_visual_scenes", "visual_scene"]));
    let meters =
        descendant(root, &["asset", "unit"]).and_then(|unit| unit.attribute("meter")?.replace(',', ".").parse().ok());
    scene.iter().try_for_each(|&scene| own.place(scene, DAffine3::IDENTITY, 0))?;
    let bindings = own.placed.iter().flat_map(|(node, _)| node.children().filter(|own| !own.has_tag_name("node")));
    let wanted = bindings.flat_map(bindings_of).filter_map(|binding| own.xml.find(binding.attribute("target")?));
    let wanted = FxHashMap::from_iter(wanted.map(|material| (material.id(), material)));
    let encoded = |name: &String| reading.encoded(reading.folder(), name);
    own.materials = with_images(reading, encoded, |images| {
        wanted.iter().map(|(&id, &source)| (id, Arc::new(own.material(source, images)))).collect()
    });
    for (library, what) in [("library_animations", "its animation is"), ("library_lights", "its lights are")] {
        child(root, library)
            .and_then(|own| own.first_element_child())
            .iter()
            .for_each(|_| reading.note(format!("{what} left out")));
    }
    let upright = match descendant(root, &["asset", "up_axis"]).and_then(|own| own.text()).map(str::trim) {
        Some("Z_UP") => Z_UP,
        Some("X_UP") => Mat3::from_cols(Vec3::Y, Vec3::NEG_X, Vec3::Z),
        _ => Mat3::IDENTITY,
    };
    Ok(Model {
        upright,
        has_idle_cameras: true,
        ..own.model(meters.filter(|own| (1e-9..1e9).contains(own)).unwrap_or(1.0))?
    })
}

fn bindings_of<'a>(instance: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    descendant(instance, &["bind_material", "technique_common"])
        .into_iter()
        .flat_map(|own| children(own, "instance_material"))
}

fn lens(camera: Node) -> Option<Lens> {
    let own = descendant(camera, &["optics", "technique_common"])?.first_element_child()?;
    let [xfov, yfov, xmag, ymag, aspect, near] =
        ["xfov", "yfov", "xmag", "ymag", "aspect_ratio", "znear"].map(|key| number_in(child(own, key)?));
    let slope = |angle: f64| (angle / 2.0).to_radians().tan();
    let (width, height) = (xmag.or(xfov.map(slope)), ymag.or(yfov.map(slope)));
    let aspect = aspect.or(width.zip(height).map(|(width, height)| width / height)).unwrap_or(1.0);
    let half = height.or(width.map(|width| width / aspect))?;
    let height = own.has_tag_name("orthographic").then_some(2.0 * half);
    Some(Lens { fov: 2.0 * half.atan().to_degrees(), height, aspect, near: near.unwrap_or(0.0) })
}

impl<'a> Collada<'a> {
    fn transform(&self, step: Node<'a, 'a>) -> Result<DAffine3, Error> {
        let kind = step.tag_name().name();
        let numbers = if ["matrix", "translate", "rotate", "scale", "lookat"].contains(&kind) {
            self.xml.numbers(step)?
        } else {
            Vec::new()
        };
        let vector = |at: usize| DVec3::from_slice(&numbers[at..]);
        Ok(match (kind, numbers.len()) {
            ("matrix", 16) => matrix(&numbers).unwrap_or_default(),
            ("translate", 3) => DAffine3::from_translation(vector(0)),
            ("scale", 3) => DAffine3::from_scale(vector(0)),
            ("rotate", 4) => vector(0)
                .try_normalize()
                .map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, numbers[3].to_radians())),
            ("lookat", 9) => {
                let back = (vector(0) - vector(3)).normalize();
                let right = vector(6).cross(back).normalize();
                DAffine3::from_cols(right, back.cross(right), back, vector(0))
            }
            ("matrix" | "translate" | "rotate" | "scale" | "lookat", _) => {
                return Err(self.xml.error(step, "this has too many numbers or too few"));
            }
            _ => DAffine3::IDENTITY,
        })
    }

    fn place(&mut self, node: Node<'a, 'a>, mut world: DAffine3, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(self.xml.error(node, format!("this node holds itself, or lies more than {MAX_DEPTH} deep")));
        }
        self.reading.expand(1024 + 64 * node.children().count()).map_err(|limit| self.reading.error(limit))?;
        for step in node.children() {
            world *= self.transform(step)?;
        }
        child(node, "skew").iter().for_each(|_| self.reading.warn("the skew of its nodes is left out"));
        self.placed.push((node, world));
        for own in node.children() {
            match own.tag_name().name() {
                "node" => self.place(own, world, depth + 1)?,
                "instance_node" => {
                    self.target(own).into_iter().try_for_each(|own| self.place(own, world, depth + 1))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn target(&self, instance: Node) -> Option<Node<'a, 'a>> {
        let url = instance.attribute("url").unwrap_or_default();
        let lost =
            || self.reading.warn(format!("{} is left out, as it is not in this file", crate::message::quoted(url)));
        self.xml.find(url).or_else(|| (lost(), None).1)
    }

    /// What an `instance` says of a mesh's name for a material, and that material.
    fn binding(&self, instance: Node<'a, 'a>, symbol: Option<&str>) -> Option<[Node<'a, 'a>; 2]> {
        let binding = bindings_of(instance).find(|own| own.attribute("symbol") == symbol);
        let binding = binding.or(bindings_of(instance).next().filter(|_| bindings_of(instance).nth(1).is_none()))?;
        Some([binding, self.xml.find(binding.attribute("target")?)?])
    }

    fn bound(&self, instance: Node<'a, 'a>, symbol: Option<&str>) -> &Arc<Material> {
        self.binding(instance, symbol)
            .and_then(|[_, material]| self.materials.get(&material.id()))
            .unwrap_or(&UNPAINTED)
    }

    /// Which of a mesh's sets of coordinates that material's diffuse texture wants.
    fn uv_set(&self, instance: Node<'a, 'a>, symbol: Option<&str>) -> Option<&'a str> {
        let [binding, material] = self.binding(instance, symbol)?;
        let effect = self.xml.find(child(material, "instance_effect")?.attribute("url")?)?;
        let diffuse = effect.descendants().take(10_000).find(|own| own.has_tag_name("diffuse"))?;
        let name = child(diffuse, "texture")?.attribute("texcoord");
        children(binding, "bind_vertex_input").find(|own| own.attribute("semantic") == name)?.attribute("input_set")
    }

    fn model(&self, meters: f64) -> Result<Model, Error> {
        let (mut nodes, mut known) =
            (Nodes::new(self.reading).in_units_of(meters), FxHashMap::<NodeId, Vec<(Option<&str>, Piece)>>::default());
        let limited = |limit: String| self.reading.error(limit);
        for &(node, world) in &self.placed {
            let instances = node
                .children()
                .filter(|own| ["instance_geometry", "instance_controller"].contains(&own.tag_name().name()));
            instances.clone().next().iter().try_for_each(|_| nodes.begin(name(node)).map_err(limited))?;
            for (instance, source) in instances.filter_map(|own| Some((own, self.target(own)?))) {
                let skinned = child(source, "skin").map(|skin| self.skinned(instance, skin)).transpose()?;
                if skinned.is_none() && !known.contains_key(&source.id()) {
                    known.insert(source.id(), self.pieces(instance, source, &[])?);
                }
                // A skinned mesh goes where its joints are.
                let (pieces, world) =
                    skinned.as_ref().map_or_else(|| (&known[&source.id()], world), |own| (own, DAffine3::IDENTITY));
                pieces
                    .iter()
                    .try_for_each(|(symbol, piece)| nodes.add(piece, self.bound(instance, *symbol), world))
                    .map_err(limited)?;
            }
            let lenses = children(node, "instance_camera").filter_map(|own| lens(self.target(own)?));
            lenses.for_each(|lens| nodes.add_camera(name(node), world, lens));
        }
        Ok(nodes.finish(None, &self.flaws))
    }
}

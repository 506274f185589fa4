//! What scenes are made of, each from the keys of its table in a scene file.

use std::path::PathBuf;

use pyo3::prelude::*;
use tsuya::{Input, Mesh};

use crate::keys::{Keys, Maybe, choose, invalid};
use crate::media::Medium;
use crate::work::{detached, pooled};

fn unknown(kind: &str) -> PyErr {
    invalid("type", format!("can't be {kind:?}"))
}

/// With its strength.
#[pyclass(frozen, module = "tsuya._native")]
pub struct Texture(tsuya::Texture, [f32; 3]);

#[pymethods]
impl Texture {
    /// Only the image.
    #[new]
    fn new(py: Python, keys: Keys) -> PyResult<Self> {
        let image = if let Some(file) = keys.get::<PathBuf>("file")? {
            pooled(py, 0, || tsuya::Texture::load(file))?
        } else if let Some([first, second]) = keys.get::<[[f32; 3]; 2]>("checker")? {
            tsuya::Texture::checker(first, second)
        } else {
            let [width, height] = keys.need::<[u32; 2]>("size")?;
            match (keys.array("uint8")?, keys.array("uint16")?) {
                (Some(values), _) => tsuya::Texture::from_u8(width, height, values),
                (_, Some(values)) => tsuya::Texture::from_u16(width, height, values),
                _ => tsuya::Texture::from_f32(width, height, keys.array("float32")?.unwrap_or_default()),
            }
        };
        Ok(Self(image, [1.0; 3]))
    }

    /// `figure` is the key that has its two colours.
    #[staticmethod]
    fn solid(figure: &str, keys: Keys) -> PyResult<Self> {
        let make = match figure {
            "cubes" => tsuya::Texture::cubes,
            "noise" => tsuya::Texture::noise,
            "turbulence" => tsuya::Texture::turbulence,
            _ => tsuya::Texture::marble,
        };
        let ([first, second], [low, high]) = (keys.need::<[[f32; 3]; 2]>(figure)?, keys.need::<[f32; 2]>("levels")?);
        let texture = make(first, second)
            .with_octaves(keys.need("octaves")?, keys.need("gain")?)
            .with_levels(low, high)
            .maybe(keys.get("distortion")?, tsuya::Texture::with_distortion)
            .with_solid_transform(keys.need("scale")?, keys.need("rotate")?, keys.need("offset")?)
            .with_world(keys.need("world")?);
        Ok(Self(texture, keys.need("strength")?))
    }

    /// The same image with the other keys.
    fn laid(&self, keys: Keys) -> PyResult<Self> {
        let [across, up] = keys.need::<[String; 2]>("wrap")?;
        let texture = (self.0.clone())
            .with_transform(keys.need("scale")?, keys.need("rotate")?, keys.need("offset")?)
            .with_wrap(choose("wrap", &across)?, choose("wrap", &up)?)
            .with_uv_set(keys.need("uv_set")?)
            .with_mapping(
                choose("mapping", &keys.need::<String>("mapping")?)?,
                keys.need("center")?,
                keys.need("axis")?,
            )
            .with_world(keys.need("world")?)
            .maybe(keys.get("range")?, |texture, [low, high]: [[f32; 3]; 2]| texture.with_range(low, high))
            .maybe(keys.get("nearest")?, tsuya::Texture::with_nearest)
            .maybe(keys.get("srgb")?, tsuya::Texture::with_srgb)
            .maybe(keys.choice("channel")?, tsuya::Texture::with_channel);
        Ok(Self(texture, keys.need("strength")?))
    }
}

#[derive(FromPyObject)]
pub enum Given<'py> {
    Number(f32),
    Color([f32; 3]),
    Texture(Bound<'py, Texture>),
}

impl From<Given<'_>> for Input {
    fn from(given: Given) -> Self {
        match given {
            Given::Number(number) => number.into(),
            Given::Color(color) => color.into(),
            Given::Texture(texture) => Self::from(texture.get().0.clone()).scaled(texture.get().1),
        }
    }
}

/// A material's keys, in the order in which they are set.
pub struct Edits {
    inputs: Vec<(String, Input)>,
    scatter: Option<tsuya::Scatter>,
    fresnel: Option<tsuya::Fresnel>,
    compensate: Option<bool>,
    thin: Option<bool>,
    two_sided: Option<bool>,
    medium: Option<tsuya::Medium>,
    priority: Option<i32>,
}

impl Edits {
    pub fn new(keys: &Keys) -> PyResult<Self> {
        let mut inputs = Vec::new();
        for key in keys.0.keys().extract::<Vec<String>>()? {
            if !["scatter", "fresnel", "compensate", "thin", "two_sided", "medium", "priority"].contains(&&*key) {
                inputs.extend(keys.get::<Given>(&key)?.map(|given| (key, given.into())));
            }
        }
        Ok(Self {
            inputs,
            scatter: keys.choice("scatter")?,
            fresnel: keys.choice("fresnel")?,
            compensate: keys.get("compensate")?,
            thin: keys.get("thin")?,
            two_sided: keys.get("two_sided")?,
            medium: keys.get::<Bound<Medium>>("medium")?.map(|medium| medium.get().0.clone()),
            priority: keys.get("priority")?,
        })
    }

    pub fn apply(&self, material: tsuya::Material) -> tsuya::Material {
        (self.inputs.iter())
            .fold(material, |material, (key, input)| material.with_input(key, input.clone()))
            .maybe(self.scatter, tsuya::Material::with_scatter)
            .maybe(self.fresnel, tsuya::Material::with_fresnel)
            .maybe(self.compensate, tsuya::Material::with_compensation)
            .maybe(self.thin, tsuya::Material::with_thin)
            .maybe(self.two_sided, tsuya::Material::with_two_sided)
            .maybe(self.medium.clone(), tsuya::Material::with_medium)
            .maybe(self.priority, tsuya::Material::with_priority)
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Material(pub tsuya::Material);

#[pymethods]
impl Material {
    #[new]
    #[pyo3(signature = (kind, keys, parts = Vec::new()))]
    fn new(kind: &str, keys: Keys, parts: Vec<Bound<Self>>) -> PyResult<Self> {
        use tsuya::Material as Inner;
        let blank = match (kind, &parts[..]) {
            ("phong", _) => Inner::phong(0.0, 0.0, 0.0),
            ("diffuse", _) => Inner::diffuse(0.0),
            ("metal", _) => Inner::metal(0.0, 0.0),
            ("glass", _) => Inner::glass(1.0),
            ("conductor", _) => Inner::conductor(0.8, 0.0),
            ("complex-conductor", _) => Inner::complex_conductor(0.0, 0.0, 0.0),
            ("principled", _) => Inner::principled(0.0),
            ("subsurface", _) => Inner::subsurface(0.0, [1.0; 3]),
            ("boundary", _) => Inner::boundary(tsuya::Medium::default()),
            ("unlit", _) => Inner::unlit(0.0),
            ("emissive", _) => Inner::emissive(0.0),
            ("mix", [first, second]) => Inner::mix(first.get().0.clone(), second.get().0.clone(), 0.0),
            _ => return Err(unknown(kind)),
        };
        Ok(Self(Edits::new(&keys)?.apply(blank)))
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Shape(pub tsuya::Shape);

fn mesh(keys: &Keys) -> PyResult<Mesh> {
    let (vertices, faces) = (keys.array::<[f32; 3]>("vertices")?, keys.array::<[u32; 3]>("faces")?);
    Ok(Mesh::new(vertices.unwrap_or_default(), faces.unwrap_or_default())
        .maybe(keys.get("smooth")?, Mesh::with_smooth)
        .maybe(keys.array::<[f32; 3]>("normals")?, Mesh::with_normals)
        .maybe(keys.array::<[f32; 2]>("uvs")?, Mesh::with_uvs)
        .maybe(keys.array::<[f32; 2]>("second_uvs")?, Mesh::with_second_uvs)
        .maybe(keys.array::<[f32; 4]>("tangents")?, Mesh::with_tangents)
        .maybe(keys.array::<[f32; 4]>("colors")?, Mesh::with_colors)
        .maybe(keys.array::<[f32; 4]>("face_colors")?, Mesh::with_face_colors))
}

fn points(keys: &Keys) -> PyResult<tsuya::Shape> {
    let centers = keys.array::<[f32; 3]>("xyz")?.unwrap_or_default();
    let shape = match keys.array::<f32>("radius")? {
        Some(radii) => tsuya::Shape::particles(centers.into_iter().zip(radii)),
        None => tsuya::Shape::points(centers),
    };
    Ok(shape.maybe(keys.array::<[f32; 3]>("colors")?, tsuya::Shape::with_particle_colors))
}

#[pymethods]
impl Shape {
    #[new]
    fn new(py: Python, kind: &str, keys: Keys) -> PyResult<Self> {
        use tsuya::Shape as Inner;
        Ok(Self(match kind {
            "sphere" => Inner::sphere(keys.need("center")?, keys.need("radius")?),
            "plane" => Inner::plane(keys.need("point")?, keys.need("normal")?),
            "cylinder" => {
                let make = if keys.need("caps")? { Inner::cylinder } else { Inner::tube };
                make(keys.need("from_")?, keys.need("to")?, keys.need("radius")?)
            }
            "quad" => Inner::quad(keys.need("corner")?, keys.need("u")?, keys.need("v")?),
            "disk" => Inner::disk(keys.need("center")?, keys.need("normal")?, keys.need("radius")?),
            "box" => Inner::cuboid(keys.need("min")?, keys.need("max")?),
            "particles" => points(&keys)?,
            "mesh" => mesh(&keys).and_then(|mesh| detached(py, || Ok(Inner::mesh(mesh))))?,
            _ => return Err(unknown(kind)),
        }))
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Light(pub tsuya::Light);

#[pymethods]
impl Light {
    #[new]
    fn new(kind: &str, keys: Keys) -> PyResult<Self> {
        let intensity = keys.need("intensity")?;
        Ok(Self(match kind {
            "ambient" => tsuya::Light::ambient(intensity),
            "directional" => tsuya::Light::sun(keys.need("direction")?, intensity, keys.need("angle")?),
            "point" => tsuya::Light::point(keys.need("position")?, intensity),
            "spot" => {
                let angles = [keys.need("inner_angle")?, keys.need("outer_angle")?];
                tsuya::Light::spot(keys.need("position")?, keys.need("direction")?, intensity, angles)
            }
            _ => return Err(unknown(kind)),
        }))
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Background(pub tsuya::Background);

#[pymethods]
impl Background {
    #[new]
    fn new(keys: Keys) -> PyResult<Self> {
        use tsuya::Background as Inner;
        let (rotation, nearest) = (keys.need("rotation")?, keys.need("nearest")?);
        let image = keys.get::<Bound<Texture>>("image")?.map(|image| image.get().0.clone().with_nearest(nearest));
        let sky = (keys.get("color")?.map(Inner::color))
            .or(keys.get("gradient")?.map(|[bottom, top]: [[f32; 3]; 2]| Inner::gradient(bottom, top)))
            .or(image.map(|image| Inner::image(image, 1.0, rotation)))
            .or(keys.choice("studio")?.map(|style| Inner::studio(1.0, rotation).with_style(style)));
        let floor = |sky: Inner, [height, reach, fade]: [f32; 3]| sky.with_fading_floor(height, reach, fade);
        let sky = match keys.get::<Keys>("daylight")? {
            Some(day) => Inner::daylight(day.need("elevation")?, day.need("azimuth")?, day.need("turbidity")?)
                .with_ground(day.need("albedo")?)
                .with_sun(day.need("sun")?)
                .with_intensity(day.need("intensity")?),
            None => sky.unwrap_or_default().with_intensity(keys.need("intensity")?),
        };
        Ok(Self(
            sky.with_transparent(keys.need("transparent")?)
                .maybe(keys.get("backdrop")?, Inner::with_backdrop)
                .maybe(keys.get("depth_cue")?, |sky, (center, length)| sky.with_depth_cue(center, length))
                .maybe(keys.get("floor")?, floor),
        ))
    }
}

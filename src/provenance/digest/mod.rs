//! The digest of a scene's description. It depends on values alone: not on what is shared, nor on names or ids.
//!
//! Checkpoints hold it, so no name here may change. Each struct is taken apart in full, so that a new field doesn't
//! compile until it is written here, in a way that leaves it out at its default.

mod material;
mod medium;
mod principled;
mod record;

use std::any::Any;
use std::sync::{Arc, Weak};

use record::Record;
use rustc_hash::FxHashMap;
use tsuya_scene::{
    Background, Cone, Daylight, Environment, Falloff, Floor, Image, Light, Mesh, Motion, Object, Particles, Rods,
    Scene, Shape, Sky, Texels,
};
use xxhash_rust::xxh3::Xxh3;

/// Of the parts that can be shared, by their addresses. A weak pointer keeps an address from being used again, and
/// the value from being changed in place, but frees the bulk data.
#[derive(Default)]
pub struct Digests(FxHashMap<usize, (Weak<dyn Any + Send + Sync>, u128)>);

struct Walk<'a> {
    earlier: Option<&'a Digests>,
    known: Digests,
}

pub fn of_scene(scene: &Scene, earlier: Option<&Digests>) -> (u128, Digests) {
    let Scene {
        anchor: _,
        background,
        lights,
        objects,
        names: _,
        retired_ids: _,
        groups: _,
        camera_medium,
        clip,
        annotations: _,
    } = scene;
    let (mut walk, mut sum, mut last_id) = (Walk { earlier, known: Digests::default() }, Xxh3::new(), None);
    sum.update(&walk.background(background).to_le_bytes());
    walk.medium(camera_medium).iter().for_each(|medium| sum.update(&medium.to_le_bytes()));
    let plane =
        clip.map(|clip| Record::new("clip").numbers("point", clip.point.into()).numbers("normal", clip.normal.into()));
    plane.into_iter().for_each(|plane| sum.update(&plane.digest().to_le_bytes()));
    lights.iter().for_each(|one| sum.update(&light(one).to_le_bytes()));
    for Object { shape, material, transform, id, motion } in objects {
        let record = walk.shape(shape).part("material", Some(walk.material(material)));
        let record = record.numbers("transform", transform.to_cols_array());
        let motion = motion.as_ref().map(|motion| {
            walk.shared(motion, |_, Motion { keys, window }| {
                let keys: Vec<[f32; 12]> =
                    keys.iter().map(|key| key.to_cols_array().map(|entry| entry + 0.0)).collect();
                Record::new("motion").rows("keys", &keys).numbers("window", *window)
            })
        });
        let record = record.part("motion", motion);
        sum.update(&record.flag("continues", last_id.replace(id) == Some(id)).digest().to_le_bytes());
    }
    (sum.digest128(), walk.known)
}

fn light(light: &Light) -> u128 {
    let (record, intensity) = match *light {
        Light::Ambient { intensity } => (Record::new("ambient"), intensity),
        Light::Directional { direction, intensity, angle } => {
            (Record::new("directional").numbers("direction", direction.into()).numbers("angle", [angle]), intensity)
        }
        Light::Point { position, intensity, cone: own } => {
            (Record::new("point").numbers("position", position.into()).part("cone", own.map(cone)), intensity)
        }
    };
    record.numbers("intensity", intensity.into()).digest()
}

fn cone(Cone { direction, inner_angle, outer_angle, falloff }: Cone) -> u128 {
    let falloff = match falloff {
        Falloff::Square => "",
        Falloff::Fourth => "fourth",
        Falloff::Smooth => "smooth",
    };
    let record = Record::new("cone").numbers("direction", direction.into());
    record.numbers("angles", [inner_angle, outer_angle]).word("falloff", falloff).digest()
}

fn mesh(
    Mesh { positions, triangles, normals, uvs, tangents, colors, face_colors, smooth: _, copied_from: _, anchor: _ }: &Mesh,
) -> Record {
    let record = Record::new("mesh").rows("positions", positions).rows("triangles", triangles);
    let record = record.rows("normals", normals).rows("uvs", &uvs[0]).rows("second_uvs", &uvs[1]);
    record.rows("tangents", tangents).rows("colors", colors).rows("face_colors", face_colors)
}

impl Walk<'_> {
    fn shared<T: Any + Send + Sync>(&mut self, part: &Arc<T>, record: fn(&mut Self, &T) -> Record) -> u128 {
        let address = Arc::as_ptr(part).addr();
        if let Some(&(_, digest)) = self.known.0.get(&address) {
            return digest;
        }
        let earlier = self.earlier.and_then(|earlier| earlier.0.get(&address));
        let digest = earlier.map_or_else(|| record(self, part).digest(), |&(_, digest)| digest);
        self.known.0.insert(address, (Arc::downgrade(part) as _, digest));
        digest
    }

    fn background(&mut self, Background { sky, transparent, backdrop, floor, depth_cue }: &Background) -> u128 {
        let record = match *sky {
            Sky::Color(color) => Record::new("color").numbers("color", color.into()),
            Sky::Gradient { bottom, top } => {
                Record::new("gradient").numbers("bottom", bottom.into()).numbers("top", top.into())
            }
            Sky::Studio { style, intensity, rotation } => {
                let name = if style == Default::default() { String::new() } else { style.to_string() };
                Record::new("studio")
                    .word("style", &name)
                    .numbers("intensity", intensity.into())
                    .numbers("rotation", [rotation])
            }
            Sky::Daylight(Daylight { elevation, azimuth, turbidity, albedo, intensity, sun }) => {
                let record =
                    Record::new("daylight").numbers("sun", [elevation, azimuth, turbidity]).flag("sunless", !sun);
                record.numbers("albedo", albedo.into()).numbers("intensity", intensity.into())
            }
            Sky::Image(Environment { ref image, intensity, rotation, nearest }) => {
                let record = Record::new("image").part("image", Some(self.image(image))).flag("nearest", nearest);
                record.numbers("intensity", intensity.into()).numbers("rotation", [rotation])
            }
        };
        let floor = floor.map(|Floor { height, reach, fade }| {
            Record::new("floor").numbers("height", [height]).numbers("reach", [reach]).numbers("fade", [fade]).digest()
        });
        let backdrop = backdrop.map(|color| Record::new("color").numbers("color", color.into()).digest());
        let cue = depth_cue
            .map(|own| Record::new("cue").numbers("center", own.center.into()).numbers("length", [own.length]));
        record
            .part("depth_cue", cue.map(|own| own.digest()))
            .flag("transparent", *transparent)
            .part("backdrop", backdrop)
            .part("floor", floor)
            .digest()
    }

    fn shape(&mut self, shape: &Shape) -> Record {
        let bulk = |digest: u128| Record::new("bulk").part("data", Some(digest));
        match *shape {
            Shape::Sphere { center, radius } => {
                Record::new("sphere").numbers("center", center.into()).numbers("radius", [radius])
            }
            Shape::Plane { point, normal } => {
                Record::new("plane").numbers("point", point.into()).numbers("normal", normal.into())
            }
            Shape::Cylinder { from, to, radius, caps } => {
                let record = Record::new("cylinder").numbers("from", from.into()).numbers("to", to.into());
                record.numbers("radius", [radius]).flag("open", !caps)
            }
            Shape::Quad { corner, u, v } => {
                Record::new("quad").numbers("corner", corner.into()).numbers("u", u.into()).numbers("v", v.into())
            }
            Shape::Disk { center, normal, radius } => {
                let record = Record::new("disk").numbers("center", center.into());
                record.numbers("normal", normal.into()).numbers("radius", [radius])
            }
            Shape::Box { min, max } => Record::new("box").numbers("min", min.into()).numbers("max", max.into()),
            Shape::Particles(ref own) => bulk(self.shared(own, |_, Particles { spheres, colors, bytes }| {
                Record::new("particles").rows("spheres", spheres).rows("colors", colors).rows("bytes", bytes)
            })),
            Shape::Rods(ref own) => bulk(self.shared(own, |_, Rods { ends, radius, colors }| {
                Record::new("rods").rows("ends", ends).numbers("radius", [*radius]).rows("colors", colors)
            })),
            Shape::Splats(ref own) => bulk(self.shared(own, |_, tsuya_scene::Splats { gaussians, harmonics }| {
                Record::new("splats").rows("gaussians", gaussians).rows("harmonics", harmonics)
            })),
            Shape::Mesh(ref own) => bulk(self.shared(own, |_, own| mesh(own))),
        }
    }

    fn image(&mut self, image: &Arc<Image>) -> u128 {
        self.shared(image, |_, image @ Image { width, height, channels, texels, unconverted }| {
            let kind = match texels {
                Texels::Bytes(_) => "bytes",
                Texels::Shorts(_) => "shorts",
                Texels::Halves(_) => "halves",
                Texels::Floats(_) => "floats",
                Texels::Rgbe(_) => "rgbe",
            };
            Record::new(kind)
                .rows("size", &[*width, *height, *channels as u32])
                .rows("texels", image.bytes())
                .rows("unconverted", unconverted.as_deref().map_or(&[], Image::bytes))
        })
    }
}

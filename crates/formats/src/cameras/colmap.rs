//! The `cameras` and `images` of COLMAP's sparse model, as text or binary. Its pixel centres are at halves.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat, DVec2, DVec3};
use tsuya_scene::Projection::{self, Equirectangular, Fisheye, Perspective};

use super::{Cameras, Intrinsics, Pose, check_size};
use crate::message::quoted;
use crate::model::{Text, Words};
use crate::{Error, Reason, printable};

/// An image lists its features, which are most of the file.
const MAX_BYTES: u64 = 4 << 30;

struct Model {
    number: u32,
    name: &'static str,
    projection: Projection,
    /// Its parameters are so many focal lengths, the principal point, and so many terms of distortion.
    counts: [usize; 2],
}

const fn model(number: u32, name: &'static str, projection: Projection, counts: [usize; 2]) -> Model {
    Model { number, name, projection, counts }
}

const MODELS: [Model; 12] = [
    model(0, "SIMPLE_PINHOLE", Perspective, [1, 0]),
    model(1, "PINHOLE", Perspective, [2, 0]),
    model(2, "SIMPLE_RADIAL", Perspective, [1, 1]),
    model(3, "RADIAL", Perspective, [1, 2]),
    model(4, "OPENCV", Perspective, [2, 4]),
    model(5, "OPENCV_FISHEYE", Fisheye, [2, 4]),
    model(6, "FULL_OPENCV", Perspective, [2, 8]),
    model(8, "SIMPLE_RADIAL_FISHEYE", Fisheye, [1, 1]),
    model(9, "RADIAL_FISHEYE", Fisheye, [1, 2]),
    model(14, "SIMPLE_FISHEYE", Fisheye, [1, 0]),
    model(15, "FISHEYE", Fisheye, [2, 0]),
    // Its two parameters are the image's size.
    model(17, "EQUIRECTANGULAR", Equirectangular, [0, 0]),
];
const UNDISTORT: &str = "`colmap image_undistorter` makes a pinhole of it";

/// Of a camera model by COLMAP's name, which other programs have taken over.
pub(super) fn projection(name: &str) -> Option<Projection> {
    MODELS.iter().find(|model| model.name == name).map(|model| model.projection)
}

impl Model {
    fn parameters(&self) -> usize {
        self.counts[0] + 2 + self.counts[1]
    }

    fn intrinsics(&self, size: [u64; 2], parameters: &[f64]) -> Intrinsics {
        let (focal, rest) = parameters.split_at(self.counts[0]);
        let mut distortion = rest[2..].to_vec();
        distortion.resize(distortion.len().next_multiple_of(4), 0.0);
        Intrinsics {
            projection: self.projection,
            size: DVec2::from(size.map(|side| side as f64)),
            focal: DVec2::from([focal.first(), focal.last()].map(|length| length.copied().unwrap_or_default())),
            center: DVec2::from_slice(rest),
            distortion,
        }
    }
}

struct Image {
    name: String,
    camera: u32,
    /// From the world to the camera: a quaternion with w first, and a translation.
    pose: [f64; 7],
}

type Lenses = HashMap<u32, Intrinsics>;

/// The files of the cameras and of the images, if `path` is a folder or one of them.
pub(super) fn files(path: &Path) -> Option<[PathBuf; 2]> {
    let pair = |folder: &Path, kind: &str| ["cameras", "images"].map(|name| folder.join(name).with_extension(kind));
    if path.is_dir() {
        let folders = [path.to_owned(), path.join("0"), path.join("sparse"), path.join("sparse/0")];
        let mut pairs = folders.iter().flat_map(|folder| ["bin", "txt"].map(|kind| pair(folder, kind)));
        return pairs.find(|files| files.iter().all(|file| file.is_file()));
    }
    let folder = path.parent()?;
    ["bin", "txt"].map(|kind| pair(folder, kind)).into_iter().find(|files| files.iter().any(|file| file == path))
}

/// The views come in the order of their images' names.
pub(super) fn read([cameras, images]: &[PathBuf; 2], upright: DMat3, anchor: DVec3) -> Result<Cameras, Error> {
    let (camera_bytes, image_bytes) = (crate::read_input(cameras, MAX_BYTES)?, crate::read_input(images, MAX_BYTES)?);
    let mut warnings = Vec::new();
    let (lenses, mut list) = if cameras.extension().is_some_and(|kind| kind == "bin") {
        (Binary(cameras, &camera_bytes).cameras()?, Binary(images, &image_bytes).images()?)
    } else {
        let [camera_text, image_text] = [&camera_bytes, &image_bytes].map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
        let lenses = text_cameras(Text::new(cameras, &camera_text))?;
        (lenses, text_images(Text::new(images, &image_text), &mut warnings)?)
    };
    list.sort_by(|one, other| one.name.cmp(&other.name));
    let first = list.first().ok_or_else(|| Error::in_file(images, "has no images"))?;
    let size = lenses.get(&first.camera).map(|lens| lens.size.as_uvec2().to_array());
    let camera = |&Image { camera, pose: [w, x, y, z, shift @ ..], .. }: &Image| {
        let lens = lenses.get(&camera).ok_or_else(|| format!("there is no camera {camera}"))?;
        check_size(Some(lens.size.as_uvec2().to_array()), size)?;
        let rotation = glam::DVec4::new(x, y, z, w).try_normalize().ok_or("its quaternion has no length")?;
        let pose = Pose::from_opencv(DMat3::from_quat(DQuat::from_vec4(rotation)), shift.into())?;
        let camera = lens.camera(&pose.turned(upright), anchor)?;
        camera.validate().map(|()| camera).map_err(|invalid| invalid.to_string())
    };
    let named = |image: &Image| {
        camera(image).map_err(|problem: String| {
            Error::in_file(images, format!("can't be used: for the image {}, {problem}", quoted(&image.name)))
        })
    };
    Ok(Cameras { cameras: list.iter().map(named).collect::<Result<_, _>>()?, size, warnings })
}

fn entries<'a>(text: Text<'a>) -> impl Iterator<Item = &'a str> {
    text.lines().map(str::trim_ascii).filter(|line| !line.starts_with('#'))
}

fn text_cameras(text: Text) -> Result<Lenses, Error> {
    let mut lenses = Lenses::new();
    for line in entries(text).filter(|line| !line.is_empty()) {
        let mut words = Words(line);
        let (number, name) = (text.whole(words.word())?, words.word());
        let model = MODELS.iter().find(|model| model.name == name).ok_or_else(|| {
            text.error(name, format!("the camera model {} can't be used", quoted(name)), UNDISTORT)
                .because(Reason::Unsupported)
        })?;
        let size = [text.whole(words.word())?, text.whole(words.word())?];
        let parameters: Vec<f64> = words.map(|word| text.real(word)).collect::<Result<_, _>>()?;
        if parameters.len() != model.parameters() {
            let problem = format!("this camera has {} parameters", parameters.len());
            return Err(text.error(line, problem, format!("{name} takes {}", model.parameters())));
        } else if lenses.insert(number, model.intrinsics(size, &parameters)).is_some() {
            return Err(text.error(line, format!("there is a camera {number} already"), "give each its own number"));
        }
    }
    Ok(lenses)
}

fn text_images(text: Text, warnings: &mut Vec<String>) -> Result<Vec<Image>, Error> {
    // The line after an image lists its features, but files that are written by hand often lack it.
    let lists_features = |line: &&str| {
        Words(line).count().is_multiple_of(3) && Words(line).take(12).all(|word| word.parse::<f64>().is_ok())
    };
    let (mut lines, mut images) = (entries(text).peekable(), Vec::new());
    while let Some(line) = lines.find(|line| !line.is_empty()) {
        let (mut words, mut pose) = (Words(line), [0.0; 7]);
        text.whole::<u32>(words.word())?;
        for number in &mut pose {
            *number = text.real(words.word())?;
        }
        let camera = text.whole(words.word())?;
        if words.rest().is_empty() {
            return Err(text.error(line, "this image has no name", "complete the line; the file may be cut off"));
        }
        images.push(Image { name: words.rest().to_owned(), camera, pose });
        lines.next_if(lists_features);
    }
    let claim = |line: &str| line.strip_prefix("# Number of images:")?.split(',').next()?.trim().parse::<usize>().ok();
    if let Some(count) = text.lines().take(8).find_map(claim).filter(|&count| count > images.len()) {
        let remark = format!("it has {} of the {count} images that it claims, and may be cut off", images.len());
        warnings.push(printable(format!("{}: {remark}", text.path.display())));
    }
    Ok(images)
}

/// What is left of a file. Its numbers are little-endian.
struct Binary<'a>(&'a Path, &'a [u8]);

impl<'a> Binary<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.1.split_off(..length).ok_or_else(|| Error::in_file(self.0, "is cut off, or is not COLMAP's"))
    }

    fn word(&mut self) -> Result<u32, Error> {
        self.take(4).map(|bytes| u32::from_le_bytes(bytes.as_chunks().0[0]))
    }

    fn long(&mut self) -> Result<u64, Error> {
        self.take(8).map(|bytes| u64::from_le_bytes(bytes.as_chunks().0[0]))
    }

    fn reals(&mut self, count: usize) -> Result<Vec<f64>, Error> {
        (0..count).map(|_| self.long().map(f64::from_bits)).collect()
    }

    fn cameras(mut self) -> Result<Lenses, Error> {
        let camera = |file: &mut Self| {
            let (number, kind, size) = (file.word()?, file.word()?, [file.long()?, file.long()?]);
            let model = MODELS.iter().find(|model| model.number == kind).ok_or_else(|| {
                Error::in_file(file.0, format!("has the camera model number {kind}, which can't be used: {UNDISTORT}"))
                    .because(Reason::Unsupported)
            })?;
            Ok((number, model.intrinsics(size, &file.reals(model.parameters())?)))
        };
        (0..self.long()?).map(|_| camera(&mut self)).collect()
    }

    fn images(mut self) -> Result<Vec<Image>, Error> {
        /// Two coordinates, and the number of a point.
        const FEATURE_BYTES: usize = 24;
        let image = |file: &mut Self| {
            let (_, pose, camera) = (file.word()?, file.reals(7)?, file.word()?);
            let name = file.take(file.1.iter().position(|&byte| byte == 0).unwrap_or(usize::MAX))?;
            file.take(1)?;
            let features = usize::try_from(file.long()?).unwrap_or(usize::MAX);
            file.take(features.saturating_mul(FEATURE_BYTES))?;
            Ok(Image { name: String::from_utf8_lossy(name).into(), camera, pose: std::array::from_fn(|at| pose[at]) })
        };
        (0..self.long()?).map(|_| image(&mut self)).collect()
    }
}

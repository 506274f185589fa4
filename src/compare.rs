//! How far an image is from a reference.

use std::path::Path;

use glam::{DVec3, Vec3};
use image::ImageEncoder;

use crate::{Error, ErrorKind, Image, printable};

const BLOCK: usize = 8;
/// Added to the reference's square, so that black doesn't count without end.
const FLOOR: f64 = 0.01;

/// One side of a [`Comparison`], from a file or from an [`Image`].
#[derive(Clone)]
pub struct Pixels {
    /// For messages.
    name: String,
    size: [usize; 2],
    /// Linear, and multiplied by alpha.
    colors: Vec<Vec3>,
    /// How many values were not finite.
    invalid: usize,
}

impl From<&Image> for Pixels {
    fn from(image: &Image) -> Self {
        let size @ [width, height] = image.size().map(|side| side as usize);
        let colors = (0..width * height).map(|at| Vec3::from_slice(&image.inner.rgba(at))).collect();
        // A film drops the samples that are not finite.
        Self { name: "a rendered image".to_owned(), size, colors, invalid: 0 }
    }
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Pixels").field("name", &self.name).field("size", &self.size).finish_non_exhaustive()
    }
}

impl Pixels {
    /// Reads an EXR, PFM, HDR, PNG, JPEG, PPM, WebP, TGA, BMP or TIFF file. Those of 8 or 16 bits are taken as sRGB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let picture = tsuya_formats::load_picture(path.as_ref()).map_err(Error::input)?;
        let name = printable(path.as_ref().display());
        let (image, invalid) = (picture.image, picture.mended);
        let texels = (0..image.width * image.height).map(|at| image.blend([(at, 1.0)], true));
        // Light with no alpha is a glow in a file of floats, and means nothing in the others.
        let keeps_glow = matches!(image.texels, tsuya_scene::Texels::Halves(_) | tsuya_scene::Texels::Floats(_));
        let cover = |alpha: f32| if keeps_glow && alpha <= 0.0 { 1.0 } else { alpha.min(1.0) };
        let colors = texels.map(|texel| texel.truncate() * cover(texel.w)).collect();
        Ok(Self { name, size: [image.width as usize, image.height as usize], colors, invalid })
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size.map(|side| side as u32)
    }

    /// Linear red, green and blue, multiplied by alpha, row by row from the top.
    pub fn colors(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(&self.colors)
    }

    /// Their means. Those at the right and the bottom may be smaller.
    fn blocks(&self) -> Vec<Vec3> {
        let width = self.size[0];
        let block = |(band, left): (&[Vec3], usize)| {
            let colors = band.chunks(width).flat_map(|row| &row[left..width.min(left + BLOCK)]);
            colors.clone().sum::<Vec3>() / colors.count() as f32
        };
        self.colors
            .chunks(BLOCK * width)
            .flat_map(|band| (0..width).step_by(BLOCK).map(move |left| (band, left)))
            .map(block)
            .collect()
    }
}

fn relative_error((color, reference): (&Vec3, &Vec3)) -> DVec3 {
    let reference = reference.as_dvec3();
    (color.as_dvec3() - reference) / (reference * reference + FLOOR).map(f64::sqrt)
}

fn relative_mse(colors: &[Vec3], reference: &[Vec3]) -> f64 {
    colors.iter().zip(reference).map(relative_error).map(DVec3::length_squared).sum::<f64>() / (3 * colors.len()) as f64
}

/// The differences between an image and what it should look like, in linear light.
///
/// ```no_run
/// # use tsuya::{Comparison, Pixels, Renderer, Scene};
/// let scene = Scene::load("room.toml")?;
/// let image = Renderer::new(&scene, scene.settings())?.render(scene.camera())?;
/// let comparison = Comparison::new(Pixels::from(&image), Pixels::load("room.exr")?)?;
/// assert!(comparison.block_error() < 0.02);
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    image: Pixels,
    reference: Pixels,
}

impl Comparison {
    /// Fails unless they have one size.
    pub fn new(image: Pixels, reference: Pixels) -> Result<Self, Error> {
        if image.size != reference.size {
            let [own, other] = [&image, &reference]
                .map(|Pixels { name, size: [width, height], .. }| format!("{name} is {width}x{height}"));
            return Err(Error::new(ErrorKind::Input, format!("{own}, but {other}: render them at one size")));
        }
        Ok(Self { image, reference })
    }

    /// The image's mean over the reference's.
    pub fn mean_ratio(&self) -> f64 {
        let [sum, wanted] = [&self.image, &self.reference]
            .map(|own| own.colors.iter().map(|color| color.as_dvec3().element_sum()).sum::<f64>());
        if sum == wanted { 1.0 } else { sum / wanted }
    }

    /// The mean of (image - reference)² / (reference² + 0.01), which measures noise and bias together.
    pub fn relative_mse(&self) -> f64 {
        relative_mse(&self.image.colors, &self.reference.colors)
    }

    /// The root of the same over the means of blocks of 8x8 pixels, in which noise cancels and bias stays.
    pub fn block_error(&self) -> f64 {
        relative_mse(&self.image.blocks(), &self.reference.blocks()).sqrt()
    }

    /// How many values of both were NaN or infinite. They were made finite for the measures.
    pub fn invalid_values(&self) -> usize {
        self.image.invalid + self.reference.invalid
    }

    /// The bytes of a PNG file that is red where the image is too bright, and blue where it is too dark. White is no
    /// error, and the colour is full at a relative error of a half.
    pub fn to_png(&self) -> Vec<u8> {
        let color = |error: DVec3| {
            let worst = error[error.abs().max_position()];
            let full = if worst > 0.0 { DVec3::new(178.0, 24.0, 43.0) } else { DVec3::new(33.0, 102.0, 172.0) };
            DVec3::splat(255.0).lerp(full, (2.0 * worst.abs()).min(1.0)).round().as_u8vec3().to_array()
        };
        let errors = self.image.colors.iter().zip(&self.reference.colors).map(relative_error);
        let bytes: Vec<u8> = errors.flat_map(color).collect();
        let ([width, height], mut file) = (self.image.size.map(|side| side as u32), Vec::new());
        let encoder = image::codecs::png::PngEncoder::new(&mut file);
        encoder.write_image(&bytes, width, height, image::ExtendedColorType::Rgb8).expect("a vector takes any bytes");
        file
    }
}

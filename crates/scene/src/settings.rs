//! How a picture is made.

use std::ops::RangeInclusive;

use crate::check::{self, Checked, Invalid};
use crate::{ToneMapping, Transfer};

crate::named_enum! {
    /// The way light is simulated.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Method {
        /// Path tracing: light bounces between surfaces.
        #[default]
        Path = "path",
        /// Ray casting with Phong shading and shadows.
        Phong = "phong",
    }
}

crate::named_enum! {
    /// How [`Method::Phong`] finds the nearest surface in each pixel. Both ways give the same image.
    #[non_exhaustive]
    pub enum Visibility {
        /// Ray by ray, through a tree of bounding boxes.
        Tree = "tree",
        /// Object by object, keeping the nearest hit of each pixel.
        DepthBuffer = "depth-buffer",
    }
}

crate::named_enum! {
    /// How the light around a pixel's centre is weighed.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Filter {
        /// The mean over the pixel's square.
        Box = "box",
        /// A weight that falls to nothing at the next pixel's centre.
        #[default]
        Tent = "tent",
        /// A bell with a deviation of half a pixel: softer, with the least aliasing.
        Gaussian = "gaussian",
    }
}

crate::named_enum! {
    /// What takes the noise out of an image.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Denoiser {
        /// Nothing.
        #[default]
        None = "none",
        /// A filter that is guided by albedo, normals and variance.
        Builtin = "builtin",
        /// Open Image Denoise, which must be installed.
        Oidn = "oidn",
    }
}

impl Filter {
    /// How far from a pixel's centre its samples may lie, in pixels.
    #[doc(hidden)]
    pub fn radius(self) -> f32 {
        match self {
            Self::Box => 0.5,
            Self::Tent => 1.0,
            Self::Gaussian => 1.5,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub width: u32,
    pub height: u32,
    pub filter: Filter,
    pub transfer: Transfer,
    /// In stops: each doubles the light.
    pub exposure: f32,
    pub tone_mapping: ToneMapping,
    /// What PNG and JPEG files give as their pixels to the inch.
    pub dpi: Option<f32>,
    /// Of each channel in a PNG file: 8 or 16.
    pub bit_depth: u32,
    pub method: Method,
    /// By default, the method's own count.
    pub samples: Option<u32>,
    /// A region that is easy to denoise stops at this count.
    pub easy_samples: Option<u32>,
    /// Stops sampling a region once its noise is this share of white on a screen.
    pub noise: Option<f32>,
    /// The most segments in a path.
    pub max_depth: u32,
    /// The most that light which has bounced twice may add to a sample at once.
    pub clamp: Option<f32>,
    /// Whether a facet lets through the light that its smooth normal faces.
    pub terminator_fix: bool,
    /// Whether paths are guided, in a picture where that pays.
    pub guiding: bool,
    /// Whether photons carry the caustics of points, suns and small lamps.
    pub caustics: bool,
    pub denoiser: Denoiser,
    pub shadows: bool,
    /// For the ray caster: how near something must be to keep ambient light away.
    pub occlusion: Option<f32>,
    pub outlines: bool,
    /// In pixels. By default it grows with the image.
    pub outline_width: Option<f32>,
    /// Whether the edges of triangles are drawn on them.
    pub wireframe: bool,
    /// By default, the faster.
    pub visibility: Option<Visibility>,
    /// The least alpha of a surface that the passes count.
    pub alpha_threshold: f32,
    pub seed: u64,
    /// To be compared with a checkpoint of format 1: textures are not filtered, and only camera rays see the backdrop.
    pub is_as_in_format_1: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            width: 960,
            height: 540,
            filter: Filter::default(),
            transfer: Transfer::default(),
            exposure: 0.0,
            tone_mapping: ToneMapping::default(),
            dpi: None,
            bit_depth: 8,
            method: Method::default(),
            samples: None,
            easy_samples: None,
            noise: None,
            max_depth: 16,
            clamp: None,
            terminator_fix: true,
            guiding: true,
            caustics: true,
            denoiser: Denoiser::default(),
            shadows: true,
            occlusion: None,
            outlines: false,
            outline_width: None,
            wireframe: false,
            visibility: None,
            alpha_threshold: 0.5,
            seed: 0,
            is_as_in_format_1: false,
        }
    }
}

impl Settings {
    /// JPEG's limit, and what fits in half of a pixel's 32-bit key.
    pub const MAX_SIDE: u32 = 65_535;
    /// For a size that is given as a length.
    pub const PRINT_DPI: f32 = 300.0;
    pub const MAX_PIXELS: u64 = 16_384 * 16_384;
    /// Past this, one more sample hardly moves an `f32` mean.
    pub const MAX_SAMPLES: u32 = 1 << 20;
    /// The most in a pixel where a level of noise is asked for, unless a count is too.
    pub const ADAPTIVE_SAMPLES: u32 = 4096;
    pub const MAX_DEPTH: u32 = 65_536;
    /// JPEG holds a whole number in 16 bits.
    pub const DPIS: RangeInclusive<f32> = 1.0..=65_535.0;
    pub const OUTLINE_WIDTHS: RangeInclusive<f32> = 0.1..=32.0;

    pub fn sample_count(&self) -> u32 {
        self.samples.unwrap_or(match self.method {
            _ if self.noise.is_some() => Self::ADAPTIVE_SAMPLES,
            Method::Path => 64,
            Method::Phong => 4,
        })
    }

    /// Of outlines and of the wireframe, in pixels.
    pub fn line_width(&self) -> f32 {
        self.outline_width.unwrap_or((self.height as f32 / 600.0).max(1.0))
    }

    pub fn denoises(&self) -> bool {
        self.denoiser != Denoiser::None
    }

    /// Whether a sample counts toward all the pixels that it lies between. Other denoisers want independent pixels.
    pub fn pools(&self) -> bool {
        (self.denoiser, self.filter, self.method) == (Denoiser::Builtin, Filter::Tent, Method::Path)
    }

    pub fn validate(&self) -> Checked {
        check::within("width", self.width, 1..=Self::MAX_SIDE)?;
        check::within("height", self.height, 1..=Self::MAX_SIDE)?;
        if u64::from(self.width) * u64::from(self.height) > Self::MAX_PIXELS {
            let key = if self.width >= self.height { "width" } else { "height" };
            let problem = format!("makes an image of {}x{}, which is too large", self.width, self.height);
            return Err(Invalid::new(key, problem, "an image has at most as many pixels as 16384x16384"));
        }
        check::within("exposure", self.exposure, -40.0..=40.0)?;
        self.noise.map_or(Ok(()), |level| check::within("noise", level, 1e-5..=0.5))?;
        self.clamp.map_or(Ok(()), |clamp| check::positive("clamp", clamp))?;
        self.occlusion.map_or(Ok(()), |distance| check::positive("occlusion", distance))?;
        self.outline_width.map_or(Ok(()), |width| check::within("outline_width", width, Self::OUTLINE_WIDTHS))?;
        self.dpi.map_or(Ok(()), |dpi| check::within("dpi", dpi, Self::DPIS))?;
        check::require(matches!(self.bit_depth, 8 | 16), "bit_depth", "is not one that a PNG has", "give 8 or 16")?;
        self.easy_samples.map_or(Ok(()), |count| check::within("easy_samples", count, 2..=Self::MAX_SAMPLES))?;
        check::within("alpha_threshold", self.alpha_threshold, 0.001..=1.0)?;
        check::within("samples", self.sample_count(), 1..=Self::MAX_SAMPLES)?;
        check::within("max_depth", self.max_depth, 1..=Self::MAX_DEPTH)
    }
}

/// A side of an image: a number of pixels, or a length like `85mm` at so many pixels to the inch. A failure is a mend.
pub fn pixels(length: &str, dpi: f32) -> Result<u32, String> {
    let length = length.trim().to_ascii_lowercase();
    let units = [("mm", 25.4), ("cm", 2.54), ("in", 1.0), ("pt", 72.0)];
    let printed = units.into_iter().find_map(|(unit, per_inch)| {
        Some((length.strip_suffix(unit)?.trim_end().parse::<f32>().ok()? / per_inch * dpi).round() as u32)
    });
    let count = printed.or_else(|| length.trim_end_matches("px").trim_end().parse().ok());
    count.filter(|count| (1..=Settings::MAX_SIDE).contains(count)).ok_or_else(|| {
        format!("write it like 1024, 85mm, 8.5cm, 3.3in or 240pt, for 1 to {} pixels", Settings::MAX_SIDE)
    })
}

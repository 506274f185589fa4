//! How a picture is made.

use tsuya_scene::check;

use crate::{Denoiser, Device, Error, Filter, Limits, Method, Pass, SimdLevel, ToneMapping, Transfer, Visibility};

/// The size, method and effort of a render. By default: 960x540, path traced with 64 samples, on all cores.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Settings {
    pub(crate) inner: tsuya_scene::Settings,
    pub(crate) passes: Vec<Pass>,
    pub(crate) threads: usize,
    pub(crate) simd: Option<SimdLevel>,
    pub(crate) device: Device,
    pub(crate) shard: Option<[u32; 2]>,
    pub(crate) limits: Limits,
}

impl Settings {
    /// The pixels along a side that is written like `1024` or `85mm`, or in `cm`, `in` or `pt`, at so many pixels to the inch.
    pub fn pixels(length: &str, dpi: f32) -> Result<u32, Error> {
        tsuya_scene::pixels(length, dpi).map_err(|mend| Error::new(crate::ErrorKind::Invalid, mend))
    }

    /// The most pixels on a side of an image.
    pub const MAX_SIDE: u32 = tsuya_scene::Settings::MAX_SIDE;
    /// The most samples in a pixel.
    pub const MAX_SAMPLES: u32 = tsuya_scene::Settings::MAX_SAMPLES;
    /// The most segments in a path.
    pub const MAX_DEPTH: u32 = tsuya_scene::Settings::MAX_DEPTH;

    pub(crate) fn of(inner: tsuya_scene::Settings) -> Self {
        Self { inner, ..Self::default() }
    }

    /// Fails if a value is out of range, as [`Renderer::new`](crate::Renderer::new) would.
    pub fn validate(&self) -> Result<(), Error> {
        let shard = self.shard.map_or(Ok(()), |[shard, count]| check::within("shard", shard, 1..=count));
        self.inner.validate().and(shard).map_err(Error::invalid)
    }

    /// Sets the image's size in pixels.
    pub fn with_size(mut self, width: u32, height: u32) -> Self {
        (self.inner.width, self.inner.height) = (width, height);
        self
    }

    /// Chooses between path tracing and ray casting.
    pub fn with_method(mut self, method: Method) -> Self {
        self.inner.method = method;
        self
    }

    /// Sets the samples in each pixel, which are otherwise 64, or 4 under [`Method::Phong`].
    pub fn with_samples(mut self, samples: u32) -> Self {
        (self.inner.samples, self.inner.easy_samples) = (Some(samples), None);
        self
    }

    /// Lets the regions that are easy to denoise stop at this count. It needs a denoiser, and a later
    /// [`Settings::with_samples`] undoes it.
    pub fn with_easy_samples(mut self, samples: u32) -> Self {
        self.inner.easy_samples = Some(samples);
        self
    }

    /// Samples each region only until its noise is at most `level`, as a share of white on a screen. The sample count
    /// becomes the most that a pixel may get.
    pub fn with_noise(mut self, level: f32) -> Self {
        self.inner.noise = Some(level);
        self
    }

    /// Renders only share number `shard`, from 1, of `count`. [`Film::merge`](crate::Film::merge) joins them.
    pub fn with_shard(mut self, shard: u32, count: u32) -> Self {
        self.shard = Some([shard, count]);
        self
    }

    /// Sets the most segments in a path, which are otherwise 16.
    pub fn with_max_depth(mut self, max_depth: u32) -> Self {
        self.inner.max_depth = max_depth;
        self
    }

    /// Whether the ray caster draws shadows, as it does by default.
    pub fn with_shadows(mut self, shadows: bool) -> Self {
        self.inner.shadows = shadows;
        self
    }

    /// Sets how the ray caster finds hidden surfaces, which is otherwise the faster way.
    pub fn with_visibility(mut self, visibility: Visibility) -> Self {
        self.inner.visibility = Some(visibility);
        self
    }

    /// Sets the pixel filter.
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.inner.filter = filter;
        self
    }

    /// Sets the curve of 8-bit files.
    pub fn with_transfer(mut self, transfer: Transfer) -> Self {
        self.inner.transfer = transfer;
        self
    }

    /// Sets the pixels to the inch that PNG and JPEG files give. It changes no pixel.
    pub fn with_dpi(mut self, dpi: f32) -> Self {
        self.inner.dpi = Some(dpi);
        self
    }

    /// Sets the bits of each channel in a PNG file: 8, as by default, or 16.
    pub fn with_bit_depth(mut self, bits: u32) -> Self {
        self.inner.bit_depth = bits;
        self
    }

    /// Brightens the image by some stops, each of which doubles it.
    pub fn with_exposure(mut self, stops: f32) -> Self {
        self.inner.exposure = stops;
        self
    }

    /// Sets how 8-bit files show bright light. A background of plain colour or a gradient stays as it is.
    pub fn with_tone_mapping(mut self, tone_mapping: ToneMapping) -> Self {
        self.inner.tone_mapping = tone_mapping;
        self
    }

    /// Limits what light that has bounced twice or more may add to a sample. That removes fireflies, and some light.
    pub fn with_clamp(mut self, limit: f32) -> Self {
        self.inner.clamp = Some(limit);
        self
    }

    /// Sets the least alpha of a surface that the passes count, which is 0.5 by default.
    pub fn with_alpha_threshold(mut self, threshold: f32) -> Self {
        self.inner.alpha_threshold = threshold;
        self
    }

    /// Whether a smooth mesh hides the edges of its facets' shadows, as it does by default. That adds a little light.
    pub fn with_terminator_fix(mut self, fix: bool) -> Self {
        self.inner.terminator_fix = fix;
        self
    }

    /// Whether a pre-pass learns where light comes from, and guides, ends and splits paths by that. It does by default,
    /// in pictures that are noisy enough to repay it. That changes the noise and the time of a sample, but not its mean.
    pub fn with_guiding(mut self, guiding: bool) -> Self {
        self.inner.guiding = guiding;
        self
    }

    /// Whether photons carry the caustics of points, suns and small lamps, as they do by default. They blur those by about
    /// two pixels, and less as the samples grow. Without them, a light that has no size throws no sharp caustic.
    pub fn with_caustics(mut self, caustics: bool) -> Self {
        self.inner.caustics = caustics;
        self
    }

    /// Sets what takes the noise out of the image, which is otherwise nothing.
    pub fn with_denoiser(mut self, denoiser: Denoiser) -> Self {
        self.inner.denoiser = denoiser;
        self
    }

    /// Lets whatever is within `distance` keep ambient light from the ray caster's surfaces.
    pub fn with_occlusion(mut self, distance: f32) -> Self {
        self.inner.occlusion = Some(distance);
        self
    }

    /// Whether the ray caster draws lines along silhouettes and creases.
    pub fn with_outlines(mut self, outlines: bool) -> Self {
        self.inner.outlines = outlines;
        self
    }

    /// Sets the width of outlines in pixels. By default it is a 600th of the image's height, and at least 1.
    pub fn with_outline_width(mut self, pixels: f32) -> Self {
        self.inner.outline_width = Some(pixels);
        self
    }

    /// Whether the edges of triangles are drawn on them, in lines that are a little thinner than outlines.
    pub fn with_wireframe(mut self, wireframe: bool) -> Self {
        self.inner.wireframe = wireframe;
        self
    }

    /// Picks the noise. One seed always gives the same pixels on one kind of machine.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.inner.seed = seed;
        self
    }

    /// Adds a pass to the image.
    pub fn with_pass(mut self, pass: Pass) -> Self {
        self.passes.push(pass);
        self
    }

    /// Sets the number of threads; 0 is one for each core. It never changes the picture. Loading, encoding and
    /// [`Film::develop`](crate::Film::develop) use rayon's global pool instead.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Sets the vector instructions, which are otherwise the fastest that the CPU has.
    pub fn with_simd(mut self, level: SimdLevel) -> Self {
        self.simd = Some(level);
        self
    }

    /// Sets what renders, which is otherwise the CPU.
    pub fn with_device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// Limits the time and memory of building and rendering. A render that ends in time has the same bits as without.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.inner.width, self.inner.height]
    }

    /// Path tracing or ray casting.
    pub fn method(&self) -> Method {
        self.inner.method
    }

    /// The samples in each pixel.
    pub fn samples(&self) -> u32 {
        self.inner.sample_count()
    }

    /// In stops.
    pub fn exposure(&self) -> f32 {
        self.inner.exposure
    }
}

//! The flags that say what a picture looks like.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use tsuya::{Choice, Denoiser, Device, Look, Pass, Scene, Settings, SimdLevel, ToneMapping, Visibility};

use super::look::{Common, LookFlags};
use super::values::{maybe, named, names, setting};
use crate::console::Failure;

#[derive(Args)]
pub struct Picture {
    #[command(flatten)]
    pub common: Common,
    /// Samples in each pixel: more take longer and leave less noise
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_SAMPLES)))]
    pub samples: Option<u32>,
    /// The most segments in a path
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_DEPTH)))]
    pub max_depth: Option<u32>,
    /// What takes the noise out [default: builtin for models, none for scene files]
    #[arg(long, value_parser = named::<Denoiser>())]
    pub denoise: Option<Denoiser>,
    /// How the ray caster finds hidden surfaces [default: the faster]
    #[arg(long, hide_short_help = true, value_parser = named::<Visibility>())]
    pub visibility: Option<Visibility>,
    /// Brightens the image by this many stops, each of which doubles it
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = exposure)]
    pub exposure: Option<f32>,
    /// How 8-bit images show bright light
    #[arg(long, value_parser = named::<ToneMapping>())]
    pub tone_mapping: Option<ToneMapping>,
    /// The bits of each channel in a PNG [default: 8]
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["8", "16"]).try_map(|bits| bits.parse::<u32>()))]
    pub bit_depth: Option<u32>,
    /// Removes fireflies: the most that light which has bounced twice may add to a sample
    #[arg(long, value_name = "LIMIT", value_parser = clamp)]
    pub clamp: Option<f32>,
    /// Doesn't learn where light comes from to guide paths by it
    #[arg(long, hide_short_help = true)]
    pub no_guiding: bool,
    /// Sends no photons: caustics are then noisy or missing, but never blurred
    #[arg(long, hide_short_help = true)]
    pub no_caustics: bool,
    /// Picks the noise; the same seed gives the same pixels
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// What renders: `auto` takes a real GPU if the render is long enough to repay its start
    #[arg(long, default_value = "cpu", value_parser = named::<Device>())]
    pub device: Device,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=4096))]
    pub threads: Option<u16>,
    /// Which vector instructions to use
    #[arg(long, value_name = "LEVEL", hide_short_help = true, default_value = "auto", value_parser = simd())]
    pub simd: Automatic<SimdLevel>,
    /// Extra channels for EXR output, or for outputs with {pass}, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = named::<Pass>())]
    pub passes: Vec<Pass>,
    /// The least alpha of a surface that the passes count [default: 0.5]
    #[arg(long, value_name = "ALPHA", hide_short_help = true, value_parser = alpha_threshold)]
    pub alpha_threshold: Option<f32>,
    #[command(flatten)]
    pub look: LookFlags,
}

impl Picture {
    pub fn look(&self) -> Look {
        self.look.look(&self.common)
    }

    /// Files are read, and images developed, on rayon's global pool.
    pub fn start_threads(&self) -> Result<(), Failure> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        pool.build_global().map_err(|error| {
            Failure::Input(tsuya::Reason::Machine, format!("the threads can't be started ({error}): ask for fewer"))
        })
    }

    /// For a command that takes one picture.
    pub fn warnings(&self, scene: &Scene) -> Vec<String> {
        scene.warnings().iter().cloned().chain(self.look.repeated_view()).collect()
    }

    /// Each once, in the order of a film.
    pub fn distinct_passes(&self) -> Vec<Pass> {
        Pass::ALL.iter().copied().filter(|pass| self.passes.contains(pass)).collect()
    }

    pub fn settings(&self, scene: &Scene) -> Settings {
        let mut settings = scene.settings().clone().with_seed(self.seed).with_threads(self.threads.unwrap_or(0).into());
        settings = maybe(settings, self.common.size(), |settings, [width, height]| settings.with_size(width, height));
        settings = maybe(settings, self.samples, Settings::with_samples);
        settings = maybe(settings, self.max_depth, Settings::with_max_depth);
        settings = maybe(settings, self.common.method, Settings::with_method);
        settings = maybe(settings, self.visibility, Settings::with_visibility);
        settings = maybe(settings, self.exposure, Settings::with_exposure);
        settings = maybe(settings, self.tone_mapping, Settings::with_tone_mapping);
        settings = maybe(settings, self.common.dpi(), Settings::with_dpi);
        settings = maybe(settings, self.bit_depth, Settings::with_bit_depth);
        settings = maybe(settings, self.look.outline_width, Settings::with_outline_width);
        settings = maybe(settings, self.clamp, Settings::with_clamp);
        settings = maybe(settings, self.no_guiding.then_some(false), Settings::with_guiding);
        settings = maybe(settings, self.no_caustics.then_some(false), Settings::with_caustics);
        settings = maybe(settings, self.alpha_threshold, Settings::with_alpha_threshold);
        settings = maybe(settings, self.denoise, Settings::with_denoiser);
        settings = maybe(settings, self.simd, Settings::with_simd);
        self.passes.iter().copied().fold(settings.with_device(self.device), Settings::with_pass)
    }
}

/// A choice, or `None` for `auto`. Under this name, clap doesn't take it for an optional flag.
pub type Automatic<T> = Option<T>;

fn simd() -> impl TypedValueParser<Value = Automatic<SimdLevel>> {
    PossibleValuesParser::new(["auto"].into_iter().chain(names::<SimdLevel>())).map(|name| SimdLevel::from_name(&name))
}

fn exposure(text: &str) -> Result<f32, String> {
    setting(text, Settings::with_exposure)
}

fn alpha_threshold(text: &str) -> Result<f32, String> {
    setting(text, Settings::with_alpha_threshold)
}

fn clamp(text: &str) -> Result<f32, String> {
    setting(text, Settings::with_clamp)
}

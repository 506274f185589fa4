//! The flags that say how a model is shown.

use std::path::PathBuf;

use clap::{Args, value_parser};
use tsuya::{Axis, Clip, Finish, Lighting, Look, Method, Quality, Series, Settings, Studio};

use super::figure::FigureFlags;
use super::values::{finite, maybe, named, setting, size, within};

const PRINT_DPI: f32 = 300.0;
const SIDES: [(&str, [f32; 2]); 7] = [
    ("front", [0.0, 0.0]),
    ("back", [180.0, 0.0]),
    ("left", [-90.0, 0.0]),
    ("right", [90.0, 0.0]),
    ("top", [0.0, 90.0]),
    ("bottom", [0.0, -90.0]),
    ("iso", [45.0, 35.264_39]),
];

/// What both scene files and models heed.
#[derive(Args)]
pub struct Common {
    /// The image's width and height in pixels, or one number for a square
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// The width in pixels, or as it is printed, like 85mm. Without --height the image is square
    #[arg(long, value_name = "LENGTH", conflicts_with = "size", value_parser = side)]
    width: Option<String>,
    /// The same for the height
    #[arg(long, value_name = "LENGTH", conflicts_with = "size", value_parser = side)]
    height: Option<String>,
    /// The pixels to the inch that PNG and JPEG files give [default: 300 for a printed length]
    #[arg(long, value_name = "N", value_parser = |text: &str| setting(text, Settings::with_dpi))]
    dpi: Option<f32>,
    /// Path tracing, or ray casting with Phong shading
    #[arg(long, value_parser = named::<Method>())]
    pub method: Option<Method>,
    /// Lets models read files anywhere in this folder, and not only in their own
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    pub root: Option<PathBuf>,
}

impl Common {
    pub fn dpi(&self) -> Option<f32> {
        let is_printed = |side: &String| Settings::pixels(side, 1.0).ok() != Settings::pixels(side, PRINT_DPI).ok();
        self.dpi.or(self.width.iter().chain(&self.height).any(is_printed).then_some(PRINT_DPI))
    }

    /// A side that has too many pixels or too few at that resolution is left for the library to refuse.
    pub fn size(&self) -> Option<[u32; 2]> {
        let pixels =
            |side: &Option<String>| Some(Settings::pixels(side.as_ref()?, self.dpi.unwrap_or(PRINT_DPI)).unwrap_or(0));
        let [width, height] = [&self.width, &self.height].map(pixels);
        self.size.or_else(|| Some([width.or(height)?, height.or(width)?]))
    }
}

#[derive(Args)]
pub struct LookFlags {
    /// How much time to spend [default: good]
    #[arg(long, value_parser = named::<Quality>())]
    quality: Option<Quality>,
    /// Where to look from: front, back, left, right, top, bottom, iso, or degrees to the right and up, like 30,20.
    /// Repeat it for several pictures
    #[arg(long, value_name = "SIDE|AZ,EL", allow_hyphen_values = true, value_parser = view)]
    view: Vec<[f32; 2]>,
    /// Magnifies the view; at 1 the model just fits
    #[arg(long, value_name = "FACTOR", value_parser = zoom)]
    zoom: Option<f32>,
    /// The vertical field of view; the camera moves so that a model still fits
    #[arg(long, value_name = "DEGREES", conflicts_with = "orthographic", value_parser = fov)]
    fov: Option<f32>,
    /// How far the camera is from the model's middle [default: so that it fits]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    distance: Option<f32>,
    /// Makes the rays parallel
    #[arg(long)]
    orthographic: bool,
    /// One of the file's cameras, by name or from 1 [default: the first, unless a view is given]
    #[arg(long, value_name = "NAME|N", conflicts_with_all = ["view", "fov", "distance", "orthographic"])]
    camera: Option<String>,
    /// The model's axis that points up [default: the usual one for its format]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true, value_parser = named::<Axis>())]
    up: Option<Axis>,
    /// Centres a model on the origin, and scales its longest side to 1
    #[arg(long)]
    normalize: bool,
    /// The radius of a cloud's points, after --normalize [default: from their spacing]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    radius: Option<f32>,
    /// An equirectangular image to light it with, in place of the studio
    #[arg(long, value_name = "IMAGE")]
    environment: Option<PathBuf>,
    /// Which light to use: the studio's, the file's own, or both [default: both]
    #[arg(long, value_parser = named::<Lighting>())]
    lights: Option<Lighting>,
    /// Which studio lights it [default: soft]
    #[arg(long, conflicts_with = "environment", value_parser = named::<Studio>())]
    studio: Option<Studio>,
    /// Replaces all its materials
    #[arg(long, value_parser = named::<Finish>())]
    material: Option<Finish>,
    /// Gives it one colour: white, black, or like e2634d
    #[arg(long, value_name = "COLOR", value_parser = color)]
    color: Option<[f32; 3]>,
    /// The colour behind it, or `transparent`, which keeps its shadow in alpha
    #[arg(long, value_name = "COLOR", value_parser = backdrop)]
    backdrop: Option<Backdrop>,
    /// Leaves out the floor, and the shadow on it
    #[arg(long)]
    no_floor: bool,
    /// Darkens hollows; implies --method phong
    #[arg(long)]
    occlusion: bool,
    /// Draws lines along edges; implies --method phong
    #[arg(long)]
    outlines: bool,
    /// The width of outlines in pixels; implies --outlines, except with --wireframe, whose lines it widens
    #[arg(long, value_name = "PIXELS", value_parser = |text: &str| setting(text, Settings::with_outline_width))]
    pub outline_width: Option<f32>,
    /// Lets the ray caster's lights cast no shadows
    #[arg(long, hide_short_help = true)]
    no_shadows: bool,
    /// Doesn't let the ray caster fade a model's far side
    #[arg(long, hide_short_help = true)]
    no_depth_cue: bool,
    /// Draws the edges of its triangles, over clay unless --material is given
    #[arg(long)]
    wireframe: bool,
    /// Cuts away one side of it: front, back, left, right, top, bottom, or an axis like -z, which may have a place, like y=0.2
    #[arg(long, value_name = "SIDE[=AT]", allow_hyphen_values = true)]
    clip: Option<Clip>,
    /// Shades meshes smooth throughout; by default sharp edges stay sharp
    #[arg(long, conflicts_with = "flat")]
    smooth: bool,
    /// Shows every facet of a mesh
    #[arg(long)]
    flat: bool,
    /// Poses an animated model
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = finite)]
    time: Option<f32>,
    /// Blurs an animated model over this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = finite)]
    shutter: Option<f32>,
    /// Which animation, by name or from 1 [default: the first]
    #[arg(long, value_name = "NAME|N")]
    animation: Option<String>,
    /// Which variant of a glTF file's materials, by name or from 1, or of a USD stage
    #[arg(long, value_name = "NAME|N")]
    variant: Option<String>,
    /// Which of a file's scenes, models, frames or records, from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    frame: Option<u32>,
    #[command(flatten)]
    pub figure: FigureFlags,
}

#[derive(Clone, Copy, PartialEq)]
enum Backdrop {
    Color([f32; 3]),
    Transparent,
}

impl LookFlags {
    /// If there are several.
    pub fn listed_views(&self) -> Option<Series> {
        (self.view.len() > 1).then(|| Series::angles(self.view.iter().copied()))
    }

    /// For where no several are asked for: the front, the right, the top, and the one that is given or else three quarters.
    pub fn views_of_sheet(&self) -> Series {
        Series::angles([SIDES[0].1, SIDES[3].1, SIDES[4].1, self.view.last().copied().unwrap_or([32.0, 20.0])])
    }

    /// A warning, for where they can't each have a picture.
    pub fn repeated_view(&self) -> Option<String> {
        let count = self.view.len();
        (count > 1).then(|| {
            let mend = "for a picture of each, use `render` with {view} in the output's name, and no other series";
            format!("--view is given {count} times, and only the last counts: {mend}")
        })
    }

    pub fn look(&self, common: &Common) -> Look {
        let outlines = self.outlines || (self.outline_width.is_some() && !self.wireframe);
        let method = common.method.or((self.occlusion || outlines).then_some(Method::Phong));
        let mut look = Look::default().with_orthographic(self.orthographic).with_floor(!self.no_floor);
        look = look.with_occlusion(self.occlusion).with_outlines(outlines).with_normalize(self.normalize);
        look = look.with_shadows(!self.no_shadows).with_depth_cue(!self.no_depth_cue).with_wireframe(self.wireframe);
        look = maybe(look, self.studio, Look::with_studio);
        look = maybe(look, self.clip, Look::with_clip);
        look = maybe(look, common.size(), |look, [width, height]| look.with_size(width, height));
        look = maybe(look, common.dpi(), Look::with_dpi);
        look = maybe(look, method, Look::with_method);
        look = maybe(look, common.root.as_ref(), Look::with_root);
        look = maybe(look, self.quality, Look::with_quality);
        look = maybe(look, self.view.last().copied(), |look, [azimuth, elevation]| look.with_view(azimuth, elevation));
        look = maybe(look, self.zoom, Look::with_zoom);
        look = maybe(look, self.fov, Look::with_fov);
        look = maybe(look, self.distance, Look::with_distance);
        look = maybe(look, self.radius, Look::with_radius);
        look = maybe(look, self.camera.as_ref(), Look::with_camera);
        look = maybe(look, self.up, Look::with_up);
        look = maybe(look, self.environment.as_ref(), Look::with_environment);
        look = maybe(look, self.lights, Look::with_lighting);
        look = maybe(look, self.material, Look::with_finish);
        look = maybe(look, self.color, Look::with_color);
        look = maybe(look, (self.smooth || self.flat).then_some(self.smooth), Look::with_smooth);
        look = maybe(look, self.time, Look::with_time);
        look = maybe(look, self.shutter, Look::with_shutter);
        look = maybe(look, self.animation.as_ref(), Look::with_animation);
        look = maybe(look, self.variant.as_ref(), Look::with_variant);
        look = maybe(look, self.frame, Look::with_frame);
        look = self.figure.apply(look);
        maybe(look, self.backdrop, |look, backdrop| match backdrop {
            Backdrop::Color(color) => look.with_backdrop(color),
            Backdrop::Transparent => look.with_transparent(true),
        })
    }
}

fn side(text: &str) -> Result<String, tsuya::Error> {
    Settings::pixels(text, PRINT_DPI).map(|_| text.to_owned())
}

fn zoom(text: &str) -> Result<f32, String> {
    within(text, *Look::ZOOMS.start(), *Look::ZOOMS.end())
}

fn fov(text: &str) -> Result<f32, String> {
    within(text, *Look::FOVS.start(), *Look::FOVS.end())
}

fn length(text: &str) -> Result<f32, String> {
    within(text, 1e-12, 1e12).map_err(|_| "write a number above 0, like 1.5".to_owned())
}

fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or_else(|| "there is no such folder".to_owned())
}

fn view(text: &str) -> Result<[f32; 2], String> {
    let angles =
        || text.split_once(',').and_then(|(azimuth, elevation)| Some([finite(azimuth).ok()?, finite(elevation).ok()?]));
    let side = SIDES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, angles)| angles);
    side.or_else(angles)
        .ok_or_else(|| format!("write one of {}, or two angles like 30,20", SIDES.map(|(name, _)| name).join(", ")))
}

/// A shell takes `#` for a comment, so it may be left out.
fn color(text: &str) -> Result<[f32; 3], String> {
    match text.to_ascii_lowercase().as_str() {
        "white" => Ok([1.0; 3]),
        "black" => Ok([0.0; 3]),
        digits => tsuya::color::from_hex(&format!("#{}", digits.trim_start_matches('#')))
            .ok_or_else(|| "write white, black, or six hexadecimal digits like e2634d".to_owned()),
    }
}

fn backdrop(text: &str) -> Result<Backdrop, String> {
    if text.eq_ignore_ascii_case("transparent") {
        Ok(Backdrop::Transparent)
    } else {
        color(text).map(Backdrop::Color).map_err(|mend| format!("{mend}, or transparent"))
    }
}

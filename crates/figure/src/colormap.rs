//! From numbers to colours.

use colorous::Gradient;
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::words::quoted;
use tsuya_scene::{Color, Legend, Named, named_enum};

named_enum! {
    pub enum Name {
        Viridis = "viridis",
        Magma = "magma",
        Inferno = "inferno",
        Plasma = "plasma",
        Cividis = "cividis",
        Turbo = "turbo",
        Grey = "grey",
        Blues = "blues",
        BlueRed = "blue-red",
        Spectral = "spectral",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colormap {
    name: Name,
    is_reversed: bool,
}

/// For a value that is missing.
const UNKNOWN: u32 = 0xb0b0b0;
pub const NO_RANGE: [f32; 2] = [f32::MAX, f32::MIN];

impl Colormap {
    pub const VIRIDIS: Self = Self { name: Name::Viridis, is_reversed: false };
    pub const TURBO: Self = Self { name: Name::Turbo, is_reversed: false };

    /// As in Matplotlib, `_r` reverses it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase().replace("gray", "grey");
        let (word, is_reversed) = text.strip_suffix("_r").map_or((&*text, false), |word| (word, true));
        let unknown = || format!("there is no colour map {}: use one of {}", quoted(word), Name::names().join(", "));
        Name::from_name(word).map(|name| Self { name, is_reversed }).ok_or_else(unknown)
    }

    /// In sRGB, at a `share` from 0 to 1.
    pub fn at(self, share: f32) -> u32 {
        let (gradient, runs_back): (Gradient, _) = match self.name {
            Name::Viridis => (colorous::VIRIDIS, false),
            Name::Magma => (colorous::MAGMA, false),
            Name::Inferno => (colorous::INFERNO, false),
            Name::Plasma => (colorous::PLASMA, false),
            Name::Cividis => (colorous::CIVIDIS, false),
            Name::Turbo => (colorous::TURBO, false),
            Name::Grey => (colorous::GREYS, true),
            Name::Blues => (colorous::BLUES, false),
            Name::BlueRed => (colorous::RED_BLUE, true),
            Name::Spectral => (colorous::SPECTRAL, false),
        };
        let share = if runs_back == self.is_reversed { share } else { 1.0 - share };
        let (red, green, blue) = gradient.eval_continuous(share.into()).into_tuple();
        u32::from_be_bytes([0, red, green, blue])
    }
}

/// A colour map over a range.
pub struct Scale {
    pub range: [f32; 2],
    encoded: Vec<u32>,
    colors: Vec<Color>,
}

/// Grows a range to hold a value, unless that is not finite. It starts from [`NO_RANGE`].
pub fn widened([low, high]: [f32; 2], value: f32) -> [f32; 2] {
    if value.is_finite() { [low.min(value), high.max(value)] } else { [low, high] }
}

impl Scale {
    pub fn new(range: [f32; 2], color: impl Fn(f32) -> u32) -> Self {
        let encoded = Vec::from_iter((0..256).map(|step| color(step as f32 / 255.0)));
        Self { range, colors: encoded.iter().copied().map(from_hexadecimal).collect(), encoded }
    }

    /// As the `figure` asks, for values that span this range. A diverging map has zero in its middle.
    pub fn of(figure: &crate::Figure, [low, high]: [f32; 2]) -> Self {
        let map = figure.colormap.unwrap_or(Colormap::VIRIDIS);
        let own = match () {
            () if low > high => [0.0, 1.0],
            () if low == high => [-1.0, 1.0].map(|side| low + side * 0.5_f32.max(low.abs() * 1e-3)),
            () if map.name == Name::BlueRed && low < 0.0 && high > 0.0 => [low.min(-high), high.max(-low)],
            () => [low, high],
        };
        Self::new(figure.range.unwrap_or(own), |share| map.at(share))
    }

    pub fn share(&self, value: f32) -> f32 {
        let [low, high] = self.range.map(f64::from);
        ((f64::from(value) - low) / (high - low)).clamp(0.0, 1.0) as f32
    }

    pub fn color(&self, value: f32) -> Color {
        if value.is_nan() { from_hexadecimal(UNKNOWN) } else { self.colors[(self.share(value) * 255.0 + 0.5) as usize] }
    }

    pub fn legend(&self, title: &str) -> Legend {
        Legend { title: title.to_owned(), colors: self.encoded.clone(), names: Vec::new(), range: Some(self.range) }
    }
}

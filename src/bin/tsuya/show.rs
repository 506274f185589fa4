//! Pictures in a terminal.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::ValueEnum;
use glam::Vec3;
use tsuya::color::{linear_to_srgb, srgb_to_linear};
use tsuya::{Format, Image};

/// The most base64 that kitty takes at once.
const CHUNK: usize = 4096;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Protocol {
    Auto,
    Kitty,
    Iterm2,
    Blocks,
}

/// By the variables that ssh passes on, and those that terminals set. A multiplexer would swallow an image.
fn detect() -> Protocol {
    let has = |name: &str, words: &[&str]| {
        std::env::var(name).is_ok_and(|value| words.iter().any(|word| value.contains(word)))
    };
    match () {
        () if has("TERM", &["screen", "tmux"]) || has("TMUX", &[""]) => Protocol::Blocks,
        () if has("TERM", &["kitty", "ghostty"]) || has("KITTY_WINDOW_ID", &[""]) => Protocol::Kitty,
        () if has("LC_TERMINAL", &["iTerm2"]) || has("TERM_PROGRAM", &["iTerm", "WezTerm"]) => Protocol::Iterm2,
        () => Protocol::Blocks,
    }
}

pub fn draw(image: &Image, protocol: Protocol) -> Result<String, tsuya::Error> {
    let (columns, rows) = terminal_size::terminal_size().map_or((80, 24), |(width, height)| (width.0, height.0));
    let [width, height] = image.size().map(|side| side as f32);
    // A cell is about twice as tall as it is wide.
    let scale = (f32::from(columns) / width).min(2.0 * f32::from(rows.saturating_sub(2).max(1)) / height);
    let size @ [across, _] = [width, height].map(|side| ((side * scale.min(1.0)) as usize).max(1));
    let png = || image.encode(Format::Png).map(|bytes| (BASE64_STANDARD.encode(&bytes), bytes.len()));
    Ok(match if protocol == Protocol::Auto { detect() } else { protocol } {
        Protocol::Kitty => {
            let text = png()?.0;
            let chunk = |start: usize| {
                let keys = if start == 0 { format!("a=T,f=100,q=2,c={across},") } else { String::new() };
                format!(
                    "\x1b_G{keys}m={};{}\x1b\\",
                    u8::from(start + CHUNK < text.len()),
                    &text[start..text.len().min(start + CHUNK)]
                )
            };
            (0..text.len()).step_by(CHUNK).map(chunk).collect::<String>() + "\n"
        }
        Protocol::Iterm2 => {
            png().map(|(text, bytes)| format!("\x1b]1337;File=inline=1;size={bytes};width={across}:{text}\x07\n"))?
        }
        _ => blocks(image, size),
    })
}

/// Each cell is two pixels, of which each is the mean of the image's that it covers.
fn blocks(image: &Image, [across, down]: [usize; 2]) -> String {
    let ([width, height], bytes, mut text) = (image.size().map(|side| side as usize), image.to_rgba8(), String::new());
    let linear: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
    let pixel = |x: usize, y: usize| {
        let places = (y * height / down..(y + 1) * height / down)
            .flat_map(|row| (x * width / across..(x + 1) * width / across).map(move |column| row * width + column));
        let light = |at: usize| {
            Vec3::from([0, 1, 2].map(|channel| linear[usize::from(bytes[4 * at + channel])]))
                * f32::from(bytes[4 * at + 3])
                / 255.0
        };
        let mean = places.clone().map(light).sum::<Vec3>() / places.count() as f32;
        mean.to_array().map(|value| ((255.0 * linear_to_srgb(value)).round() as u8).to_string()).join(";")
    };
    for y in (0..down).step_by(2) {
        for x in 0..across {
            let below = if y + 1 < down { format!(";48;2;{}", pixel(x, y + 1)) } else { String::new() };
            _ = write!(text, "\x1b[38;2;{}{below}m▀", pixel(x, y));
        }
        text += "\x1b[0m\n";
    }
    text
}

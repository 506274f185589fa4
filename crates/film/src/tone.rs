//! Brings bright light into the range of a screen.

use glam::{Mat3, Vec3};
use tsuya_scene::{Color, ToneMapping};

/// From linear light to linear light between 0 and 1.
pub(crate) fn map(color: Color, tone_mapping: ToneMapping) -> Color {
    match tone_mapping {
        ToneMapping::Neutral => neutral(color.max(Color::ZERO)),
        ToneMapping::Agx => agx(color),
        _ => color,
    }
}

/// Khronos PBR Neutral. It takes away the 4% that a dielectric's gloss adds, and compresses peaks from 0.76 up.
fn neutral(color: Color) -> Color {
    const KNEE: f32 = 0.76;
    const ROOM: f32 = 1.0 - KNEE;
    let least = color.min_element();
    let color = color - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let peak = color.max_element();
    if peak < KNEE {
        return color;
    }
    let compressed = 1.0 - ROOM * ROOM / (peak + ROOM - KNEE);
    let saturation = 1.0 / (0.15 * (peak - compressed) + 1.0);
    Color::splat(compressed).lerp(color * (compressed / peak), saturation)
}

/// Sobotka's AgX, with Wrensch's polynomial for its curve: primaries are moved inward, and 16.5 stops go through an S.
fn agx(color: Color) -> Color {
    const INSET: Mat3 = Mat3::from_cols(
        Vec3::new(0.842_479, 0.042_328, 0.042_376),
        Vec3::new(0.078_434, 0.878_469, 0.078_434),
        Vec3::new(0.079_224, 0.079_166, 0.879_143),
    );
    const STOPS: [f32; 2] = [-12.473_93, 4.026_069];
    let curve = |light: f32| {
        let place = ((light.max(1e-10).log2() - STOPS[0]) / (STOPS[1] - STOPS[0])).clamp(0.0, 1.0);
        [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.002_32].into_iter().fold(0.0, |sum, term| sum * place + term)
    };
    (INSET.inverse() * (INSET * color).map(curve)).clamp(Color::ZERO, Color::ONE).powf(2.2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neutral_gives_back_the_colour_under_its_gloss() {
        let color = Color::new(0.7, 0.3, 0.1);
        assert!(neutral(color + 0.04).abs_diff_eq(color, 1e-6));
        assert!((neutral(Color::ONE).x - 0.869_09).abs() < 1e-4);
    }

    #[test]
    fn agx_puts_middle_grey_at_the_middle_of_the_screen() {
        assert!(agx(Color::splat(0.18)).powf(1.0 / 2.2).abs_diff_eq(Color::splat(0.5), 0.005));
    }

    #[test]
    fn both_curves_rise_from_black_and_fade_to_white() {
        for tone_mapping in [ToneMapping::Neutral, ToneMapping::Agx] {
            let greys: Vec<f32> = (-60..60).map(|step| map(Color::splat(1.2_f32.powi(step)), tone_mapping).y).collect();
            assert!(greys.is_sorted() && greys[0] < 1e-4 && greys[119] <= 1.0, "{tone_mapping}");
            assert!(map(Color::new(1e5, 1e3, 1e3), tone_mapping).min_element() > 0.99, "{tone_mapping}");
        }
    }
}

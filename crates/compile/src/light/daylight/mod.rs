//! The light of a clear day.

mod model;
#[cfg(test)]
mod tests;

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::Vec3;
use model::{Dome, SUN_ANGLE};
use tsuya_scene::{Color, Daylight, Environment, Image, Texels};

use super::Sun;

/// Of the map. It has as many rows as columns, since the horizon is its one sharp edge.
const SIDE: usize = 512;

/// The sky and the ground as a map, and the sun unless that is left out. `daylight` must be valid.
pub(super) fn light(daylight: &Daylight) -> (Environment, Option<Sun>) {
    // The map has the sun in the north, so turning or dimming the day keeps it.
    let image = shared_image(Daylight { azimuth: 0.0, intensity: Color::ONE, ..*daylight });
    let rotation = -daylight.azimuth.rem_euclid(360.0);
    (Environment { intensity: daylight.intensity, rotation, ..Environment::new(image) }, sun(daylight))
}

fn sun(daylight: &Daylight) -> Option<Sun> {
    let (elevation, azimuth) = (daylight.elevation.to_radians(), daylight.azimuth.rem_euclid(360.0).to_radians());
    let toward = Vec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), -azimuth.cos() * elevation.cos());
    let irradiance = model::sun_irradiance(elevation, daylight.turbidity) * daylight.intensity;
    // A sun's intensity is the radiance of a white surface that faces it.
    daylight.sun.then(|| Sun::new(-toward, irradiance / PI, SUN_ANGLE))
}

/// An update compares images by their addresses, so equal days share one for as long as any tables hold it.
fn shared_image(daylight: Daylight) -> Arc<Image> {
    static IN_USE: Mutex<Vec<(Daylight, Weak<Image>)>> = Mutex::new(Vec::new());
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.retain(|(_, image)| image.strong_count() > 0);
    in_use.iter().filter(|(own, _)| *own == daylight).find_map(|(_, image)| image.upgrade()).unwrap_or_else(|| {
        let image = Arc::new(image(&daylight));
        in_use.push((daylight, Arc::downgrade(&image)));
        image
    })
}

fn image(daylight: &Daylight) -> Image {
    let elevation = daylight.elevation.to_radians();
    let (dome, (sun_up, sun_out)) = (Dome::new(elevation, daylight.turbidity, daylight.albedo), elevation.sin_cos());
    let step = |index: usize| (index as f32 + 0.5) / SIDE as f32;
    let northward: Vec<f32> = (0..SIDE / 2).map(|column| -(step(column) * TAU).cos()).collect();
    let mut irradiance = sun(daylight).map_or(Color::ZERO, |sun| sun.intensity * PI * sun_up);
    let mut texels: Vec<Color> = Vec::with_capacity(SIDE * SIDE);
    for row in 0..SIDE / 2 {
        let (out, up) = (step(row) * PI).sin_cos();
        let radiance = dome.circle(up);
        let west: Vec<Color> = northward.iter().map(|north| radiance(up * sun_up + out * sun_out * north)).collect();
        let solid_angle = out * PI * TAU / (SIDE * SIDE) as f32;
        irradiance += west.iter().sum::<Color>() * (2.0 * up * solid_angle);
        texels.extend(west.iter().chain(west.iter().rev()));
    }
    texels.resize(SIDE * SIDE, daylight.albedo * irradiance / PI);
    Image::new(SIDE as u32, SIDE as u32, 3, Texels::Floats(bytemuck::cast_vec(texels)))
}

use super::*;

/// Interpolated, in degrees above the horizon and from the sun.
fn radiance(map: &Environment, elevation: f32, azimuth: f32) -> Color {
    let [x, y] = [0.5 + azimuth / 360.0, 0.5 - elevation / 180.0].map(|share| share * SIDE as f32 - 0.5);
    let corner = |(column, row): (f32, f32)| {
        let place = row as usize * SIDE + column as usize % SIDE;
        (place as u32, (1.0 - (x - column).abs()) * (1.0 - (y - row).abs()))
    };
    let corners =
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(right, down)| (x.floor() + right, y.floor() + down));
    map.image.blend(corners.map(corner), false).truncate()
}

/// `make_tables.py` took the values from Mitsuba 3.9.1's `sunsky` emitter.
#[test]
fn the_sun_the_sky_and_the_ground_are_mitsubas_times_one_factor() {
    let lines: Vec<&str> = include_str!("mitsuba.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines.len(), 30);
    for line in lines {
        let numbers: Vec<f32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        let (elevation, turbidity, albedo) = (numbers[0], numbers[1], Color::new(0.1, 0.3, 0.8));
        let colors: Vec<Color> =
            numbers[2..].chunks(3).map(|own| Color::from_slice(own).max(Color::ZERO) * 2.8).collect();
        let (map, sun) = light(&Daylight { elevation, turbidity, albedo, ..Daylight::default() });
        let check = |part: &str, found: Color, expected: Color| {
            let error = (found - expected).abs().max_element() / expected.max_element().max(0.001);
            let tolerance = if part == "sun" && elevation < 5.0 { 0.01 } else { 0.002 };
            assert!(error < tolerance, "{part} at {elevation}° and turbidity {turbidity}: {found} for {expected}");
        };
        check("sun", sun.unwrap().intensity * PI, colors[0]);
        check(
            "ground",
            radiance(&map, -40.0, 0.0),
            albedo * (colors[0] * elevation.to_radians().sin() + colors[1]) / PI,
        );
        for ((up, around), &expected) in
            [(3.0, 10.0), (30.0, -90.0), (50.0, 5.0), (10.0, 180.0)].into_iter().zip(&colors[2..])
        {
            check("sky", radiance(&map, up, around), expected);
        }
    }
}

#[test]
fn the_ends_of_every_range_give_light_that_is_finite() {
    for corner in 0..8 {
        let [elevation, turbidity, albedo] = [0, 1, 2].map(|bit| (corner >> bit & 1) as f32);
        let (elevation, turbidity, albedo) = (elevation * 90.0, 1.0 + turbidity * 9.0, Color::splat(albedo));
        let (map, sun) = light(&Daylight { elevation, turbidity, albedo, ..Daylight::default() });
        let mut values = bytemuck::cast_slice::<_, f32>(map.image.bytes()).to_vec();
        values.extend(sun.unwrap().intensity.to_array());
        assert!(values.iter().all(|value| (0.0..100.0).contains(value)) && values[0] > 0.0, "{corner}");
    }
}

#[test]
fn a_map_is_kept_while_the_day_only_turns_or_dims() {
    let day = Daylight::default();
    let (first, hazy) = (light(&day).0.image, light(&Daylight { turbidity: 4.0, ..day }).0.image);
    let turned = light(&Daylight { azimuth: 10.0, intensity: Color::splat(0.5), ..day }).0.image;
    assert!(Arc::ptr_eq(&first, &turned) && !Arc::ptr_eq(&first, &hazy));
}

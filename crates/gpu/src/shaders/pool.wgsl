// Pooling: for the denoiser, a sample counts toward all the pixels of its tile whose tents cover it. `pooled_offset`
// is recorded.

fn pools() -> bool {
    return job.weight_plane != ID_NONE;
}

// The part of the light in front of the backdrop that stays in its own pixel.
fn glint_of(slot: u32) -> vec3f {
    if !pools() {
        return vec3f(0.0);
    }
    let light = sum_in(FIELD_COLOR, slot).xyz - sum_in(FIELD_BACKDROP, slot).xyz;
    return light * (1.0 - f32(MAX_POOLED) / max(max(light.x, light.y), max(light.z, f32(MAX_POOLED))));
}

fn fold_pooled(pixel: Pixel, sample: u32, own: Values, glint: vec3f) {
    let row = (pixel.first_slot / TILE_PIXELS + sample) * TILE_PIXELS;
    var sum = Values();
    var total = 0.0;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let step = vec2(neighbour % 3, neighbour / 3) - 1;
        let place = Place(vec2u(vec2i(pixel.place.pixel) + step), pixel.place.sample + sample);
        let slot = row + slot_within(place.pixel % TILE_SIDE);
        if any(place.pixel / TILE_SIDE != pixel.place.pixel / TILE_SIDE) || !is_in_image(place) || !is_valid(slot) {
            continue;
        }
        let offset = bitcast<vec2f>(pooled_offset(slot).xy);
        let tents = max(1.0 - abs(vec2f(step) + offset), vec2f(0.0));
        let weight = tents.x * tents.y;
        if weight > 0.0 {
            // Differences from the pixel's own sample leave a flat region exactly flat.
            let other = values_of(slot);
            sum.picture += (other.picture - own.picture) * weight;
            sum.guides += (other.guides - own.guides) * weight;
            total += weight;
        }
    }
    let at = pixel.at + job.weight_plane * TILE_PIXELS;
    let so_far = bitcast<f32>(film[at]) + total;
    film[at] = bitcast<u32>(so_far);
    let per_total = 1.0 / max(total, 1e-20);
    let pooled = Values(own.picture + sum.picture * per_total, own.guides + sum.guides * per_total);
    fold_values(pixel, total / max(so_far, 1e-20), pooled);
    for (var channel = 0u; channel < 3u; channel++) {
        let plane = pixel.at + channel * TILE_PIXELS;
        film[plane] = bitcast<u32>(bitcast<f32>(film[plane]) + glint[channel] / max(so_far, 1e-20));
    }
}

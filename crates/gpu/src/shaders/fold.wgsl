// The last stage: samples go into the running means of the film.

// One pixel of a tile in the film.
struct Pixel {
    at: u32,
    place: Place,
    first_slot: u32,
    samples: u32,
}

fn pixel_of(thread: u32) -> Pixel {
    let own = waves[thread / TILE_PIXELS];
    let place = place_in(own.x, thread, own.y);
    let within = place.pixel % TILE_SIDE;
    let at = thread / TILE_PIXELS * job.planes * TILE_PIXELS + within.y * TILE_SIDE + within.x;
    return Pixel(at, place, own.z * TILE_PIXELS + thread % TILE_PIXELS, select(0u, own.w, is_in_image(place)));
}

// The slot of a pixel's very first sample, or ID_NONE if the batch lacks it.
fn center_slot(thread: u32) -> u32 {
    let pixel = pixel_of(thread);
    return select(pixel.first_slot, ID_NONE, pixel.samples == 0u || pixel.place.sample > 0u);
}

fn set_pass(thread: u32, plane: u32, value: u32) {
    film[pixel_of(thread).at + plane * TILE_PIXELS] = value;
}

fn mean(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}

fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}

fn share_of(pixel: Pixel, sample: u32) -> f32 {
    return 1.0 / f32(pixel.place.sample + sample + 1u);
}

// Takes the first `count` values into the running means from `plane` on, if the film keeps those.
fn fold_into(pixel: Pixel, plane: u32, share: f32, values: vec4f, count: u32) {
    if plane == ID_NONE {
        return;
    }
    for (var channel = 0u; channel < count; channel++) {
        let at = pixel.at + (plane + channel) * TILE_PIXELS;
        let old = bitcast<f32>(film[at]);
        film[at] = bitcast<u32>(fma(values[channel] - old, share, old));
    }
}

struct Values {
    // The colour, the backdrop and the floor's shadow.
    picture: mat3x4f,
    // The normal, the albedo and the moments.
    guides: mat3x4f,
}

fn is_valid(slot: u32) -> bool {
    let color = sum_in(FIELD_COLOR, slot);
    return is_finite(color.x + color.y + color.z);
}

fn values_of(slot: u32) -> Values {
    var values = Values();
    let color = sum_in(FIELD_COLOR, slot).xyz - glint_of(slot);
    var marks = vec4f(0.0);
    if job.keeps_backdrop != 0u {
        marks = sum_in(FIELD_MARKS, slot);
        values.picture[1] = sum_in(FIELD_BACKDROP, slot);
        values.picture[2].x = mean(marks.xyz);
    }
    values.picture[0] = vec4f(color, select(1.0, 1.0 - values.picture[1].w, job.transparent != 0u));
    if job.guides_plane != ID_NONE {
        let albedo = sum_in(FIELD_ALBEDO, slot);
        let light = min(mean(color - values.picture[1].xyz), 1e6);
        let tone = mean(albedo.xyz);
        values.guides =
            mat3x4f(sum_in(FIELD_NORMAL, slot), albedo, vec4f(light * light, light * tone, tone * tone, min(marks.w, 1.0)));
    }
    return values;
}

fn fold_values(pixel: Pixel, share: f32, values: Values) {
    fold_into(pixel, 0u, share, values.picture[0], 4u);
    fold_into(pixel, job.backdrop_plane, share, values.picture[1], 4u);
    fold_into(pixel, job.shadow_plane, share, values.picture[2], 1u);
    if job.guides_plane != ID_NONE {
        fold_into(pixel, job.guides_plane, share, values.guides[0], 3u);
        fold_into(pixel, job.guides_plane + 3u, share, values.guides[1], 3u);
        fold_into(pixel, job.guides_plane + 6u, share, values.guides[2], 4u);
    }
}

// In index order. The last plane counts the samples that are dropped for not being finite.
@compute @workgroup_size(GROUP_SIZE)
fn fold(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_of(thread.x);
    for (var sample = 0u; sample < pixel.samples; sample++) {
        let slot = pixel.first_slot + sample * TILE_PIXELS;
        var values = Values();
        if is_valid(slot) {
            values = values_of(slot);
            let sign = select(1.0, -1.0, ((pixel.place.sample + sample) & 8u) != 0u);
            let brightness = min(mean(sum_in(FIELD_COLOR, slot).xyz), 1e12) * (1.0 - values.picture[2].x) * sign;
            fold_into(pixel, job.imbalance_plane, share_of(pixel, sample), vec4f(brightness), 1u);
            if !pools() {
                fold_values(pixel, share_of(pixel, sample), values);
            }
        } else {
            film[pixel.at + (job.planes - 1u) * TILE_PIXELS] += 1u;
        }
        if pools() {
            fold_pooled(pixel, sample, values, select(vec3f(0.0), glint_of(slot), is_valid(slot)));
        }
    }
}

// The passes that are means borrow the sums of the denoiser's guides.
@compute @workgroup_size(GROUP_SIZE)
fn fold_means(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_of(thread.x);
    for (var sample = 0u; sample < pixel.samples; sample++) {
        let normal = sum_in(FIELD_NORMAL, pixel.first_slot + sample * TILE_PIXELS);
        let albedo = sum_in(FIELD_ALBEDO, pixel.first_slot + sample * TILE_PIXELS);
        fold_into(pixel, job.normal_plane, share_of(pixel, sample), normal, 3u * u32(is_finite(mean(normal.xyz))));
        fold_into(pixel, job.albedo_plane, share_of(pixel, sample), albedo, 3u * u32(is_finite(mean(albedo.xyz))));
    }
}

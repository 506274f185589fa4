// The unit of work: some samples of some tiles, and the light that each of them gathers.
//
// `waves` starts with an entry for each tile: its corner, its first sample, its first row and its number of rows.
// A row is one sample of every pixel in a tile, and `waves` goes on with the corner and the sample of each.

struct Place {
    pixel: vec2u,
    sample: u32,
}

// Neighbouring threads take squares of 8x8 pixels.
fn place_in(corner: u32, slot: u32, sample: u32) -> Place {
    let within = vec2u((slot & 7u) | ((slot >> 3u) & 8u), ((slot >> 3u) & 7u) | ((slot >> 4u) & 8u));
    return Place(vec2u(corner & 0xffffu, corner >> 16u) + within, sample);
}

fn place_of(slot: u32) -> Place {
    let own = waves[job.tiles + slot / TILE_PIXELS];
    return place_in(own.x, slot, own.y);
}

fn is_in_image(place: Place) -> bool {
    return all(place.pixel < job.size);
}

fn load(field: u32, slot: u32) -> vec4f {
    return bitcast<vec4f>(paths[field * job.capacity + slot]);
}

fn store(field: u32, slot: u32, value: vec4f) {
    paths[field * job.capacity + slot] = bitcast<vec4u>(value);
}

fn add(field: u32, slot: u32, value: vec3f) {
    store(field, slot, load(field, slot) + vec4f(value, 0.0));
}

// In two fields.
fn load_ray(first: u32, slot: u32) -> Ray {
    let origin = paths[first * job.capacity + slot];
    let direction = paths[(first + 1u) * job.capacity + slot];
    return Ray(bitcast<vec3f>(origin.xyz), origin.w, bitcast<vec3f>(direction.xyz), direction.w);
}

fn store_ray(first: u32, slot: u32, ray: Ray) {
    paths[first * job.capacity + slot] = vec4u(bitcast<vec3u>(ray.origin), ray.left);
    paths[(first + 1u) * job.capacity + slot] = vec4u(bitcast<vec3u>(ray.direction), ray.left_instance);
}

fn denoises() -> bool {
    return job.guides_plane != ID_NONE;
}

// The marks are the floor's shadow, whether the path chose at random what to see, and whether it has given its guides.
fn clear_sums(slot: u32) {
    store(FIELD_COLOR, slot, vec4f(0.0));
    if job.keeps_backdrop != 0u {
        store(FIELD_BACKDROP, slot, vec4f(0.0));
        store(FIELD_MARKS, slot, vec4f(0.0));
        store(FIELD_NORMAL, slot, vec4f(0.0));
        store(FIELD_ALBEDO, slot, vec4f(0.0));
    }
}

fn shade_floor(slot: u32, shadow: f32) {
    add(FIELD_MARKS, slot, vec3f(shadow, 0.0, 0.0));
}

fn wants_guides(slot: u32) -> bool {
    return denoises() && load(FIELD_MARKS, slot).z == 0.0;
}

fn guide(slot: u32, normal: vec3f, albedo: vec3f) {
    add(FIELD_NORMAL, slot, normal);
    add(FIELD_ALBEDO, slot, saturate(albedo) + 0.06);
}

fn soften(slot: u32) {
    if wants_guides(slot) {
        store(FIELD_MARKS, slot, vec4f(0.0, 1.0, 0.0, 0.0));
    }
}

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

// Takes the first `count` values into the running means from `plane` on, if the film keeps those.
fn fold_into(pixel: Pixel, plane: u32, sample: u32, values: vec4f, count: u32) {
    if plane == ID_NONE {
        return;
    }
    let share = 1.0 / f32(pixel.place.sample + sample + 1u);
    for (var channel = 0u; channel < count; channel++) {
        let at = pixel.at + (plane + channel) * TILE_PIXELS;
        let old = bitcast<f32>(film[at]);
        film[at] = bitcast<u32>(fma(values[channel] - old, share, old));
    }
}

// In index order. The last plane counts the samples that are dropped for not being finite.
@compute @workgroup_size(GROUP_SIZE)
fn fold(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_of(thread.x);
    for (var sample = 0u; sample < pixel.samples; sample++) {
        let slot = pixel.first_slot + sample * TILE_PIXELS;
        let color = load(FIELD_COLOR, slot).xyz;
        if !is_finite(color.x + color.y + color.z) {
            film[pixel.at + (job.planes - 1u) * TILE_PIXELS] += 1u;
            continue;
        }
        var backdrop = vec4f(0.0);
        var marks = vec4f(0.0);
        if job.keeps_backdrop != 0u {
            backdrop = load(FIELD_BACKDROP, slot);
            marks = load(FIELD_MARKS, slot);
        }
        fold_into(pixel, 0u, sample, vec4f(color, select(1.0, 1.0 - backdrop.w, job.transparent != 0u)), 4u);
        let brightness =
            min(mean(color), 1e12) * (1.0 - marks.x) * select(1.0, -1.0, has(pixel.place.sample + sample, 8u));
        fold_into(pixel, job.imbalance_plane, sample, vec4f(brightness), 1u);
        fold_into(pixel, job.backdrop_plane, sample, backdrop, 4u);
        fold_into(pixel, job.shadow_plane, sample, marks, 1u);
        if denoises() {
            let albedo = load(FIELD_ALBEDO, slot);
            let light = min(mean(color - backdrop.xyz), 1e6);
            let tone = mean(albedo.xyz);
            fold_into(pixel, job.guides_plane, sample, load(FIELD_NORMAL, slot), 3u);
            fold_into(pixel, job.guides_plane + 3u, sample, albedo, 3u);
            fold_into(pixel, job.guides_plane + 6u, sample, vec4f(light * light, light * tone, tone * tone, marks.y),
                4u);
        }
    }
}

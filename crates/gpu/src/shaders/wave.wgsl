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

fn slot_within(within: vec2u) -> u32 {
    return (within.x & 7u) | ((within.y & 7u) << 3u) | ((within.x & 8u) << 3u) | ((within.y & 8u) << 4u);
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

// The unit of work: some samples of some tiles.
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

fn place_words(slot: u32) -> vec4u {
    let place = place_of(slot);
    return vec4u(place.pixel, place.sample, 0u);
}

// ID_NONE outside the image.
fn sample_slot(thread: u32) -> u32 {
    return select(ID_NONE, thread, is_in_image(place_of(thread)));
}

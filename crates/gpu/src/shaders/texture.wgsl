// Looks up textures. Images lie in one buffer, each at its own depth.

// Two neighbouring texels along an axis, and the second one's weight.
struct Taps {
    texels: vec2u,
    share: f32,
}

fn taps(coordinate: f32, size: u32, wrap: u32, is_nearest: bool) -> Taps {
    var place = coordinate;
    if wrap == WRAP_REPEAT {
        place -= floor(place);
    } else if wrap == WRAP_MIRROR {
        place = abs(floor(place * 0.5 + 0.5) * 2.0 - place);
    }
    let last = f32(size - 1u);
    place = saturate(place) * f32(size);
    place = select(place - 0.5, min(floor(place), last), is_nearest);
    var ends = floor(place) + vec2f(0.0, 1.0);
    if wrap == WRAP_REPEAT {
        ends = vec2f(select(ends.x, last, ends.x < 0.0), select(ends.y, 0.0, ends.y > last));
    }
    return Taps(min(vec2u(max(ends, vec2f(0.0))), vec2u(size - 1u)), place - floor(place));
}

// `image` holds its first word, its kind of texel and its number of channels.
fn texel_at(image: vec4u, place: u32, is_srgb: bool) -> vec4f {
    if image.y == TEXELS_RGBE {
        let bytes = (vec4u(texels[image.x + place]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
        return vec4f(vec3f(bytes.xyz) * bitcast<f32>((max(bytes.w, 9u) - 9u) << 23u), 1.0);
    }
    let channels = select(vec4u(0u, 1u, 2u, image.z - 1u), vec4u(0u, 0u, 0u, image.z - 1u), image.z < 3u);
    let index = place * image.z + channels;
    // The logarithm of the number of values in a word.
    let packing = select(select(1u, 2u, image.y == TEXELS_BYTES), 0u, image.y == TEXELS_FLOATS);
    let at = image.x + (index >> vec4u(packing));
    let words = vec4u(texels[at.x], texels[at.y], texels[at.z], texels[at.w]);
    let greatest = 0xffffffffu >> (32u - (32u >> packing));
    let raw = (words >> ((index & vec4u((1u << packing) - 1u)) * (32u >> packing))) & vec4u(greatest);
    var texel = bitcast<vec4f>(raw);
    if image.y == TEXELS_HALVES {
        texel = vec4f(unpack2x16float(raw.x | (raw.y << 16u)), unpack2x16float(raw.z | (raw.w << 16u)));
    } else if image.y != TEXELS_FLOATS {
        texel = vec4f(raw) / f32(greatest);
        if is_srgb {
            let curved = pow((texel.xyz + 0.055) / 1.055, vec3f(2.4));
            texel = vec4f(select(curved, texel.xyz / 12.92, texel.xyz <= vec3f(0.04045)), texel.w);
        }
    }
    return vec4f(texel.xyz, select(texel.w, 1.0, has(image.z, 1u)));
}

// `place` runs right and down. `switches` are those of a texture's row.
fn image_at(number: u32, place: vec2f, switches: u32) -> vec4f {
    let image = bits(IMAGES, number, 0u);
    let size = bits(IMAGES, number, 1u).xy;
    let columns = taps(place.x, size.x, (switches >> WRAP_U_SHIFT) & 3u, has(switches, NEAREST));
    let rows = taps(place.y, size.y, (switches >> WRAP_V_SHIFT) & 3u, has(switches, NEAREST));
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < select(4u, 1u, has(switches, NEAREST)); tap++) {
        let is_second = vec2(has(tap, 1u), has(tap, 2u));
        let texel = select(vec2u(columns.texels.x, rows.texels.x), vec2u(columns.texels.y, rows.texels.y), is_second);
        let shares = select(1.0 - vec2f(columns.share, rows.share), vec2f(columns.share, rows.share), is_second);
        sum += texel_at(image, texel.y * size.x + texel.x, has(switches, SRGB)) * (shares.x * shares.y);
    }
    return sum;
}

// From the surface's coordinates to the image's.
fn texture_mapping(number: u32, surface: Surface) -> Mapping {
    var own = surface.mappings[0];
    if has(bits(TEXTURES, number, 2u).w, SECOND_UVS) {
        own = surface.mappings[1];
    }
    let m = row(TEXTURES, number, 0u);
    let scale = safe_recip(m.x * m.w - m.y * m.z);
    let uv = m.xy * own.uv.x + (m.zw * own.uv.y + row(TEXTURES, number, 1u).xy);
    return Mapping(uv, (own.along_u * m.w - own.along_v * m.y) * scale,
        (own.along_v * m.x - own.along_u * m.z) * scale);
}

fn texture_at(number: u32, uv: vec2f) -> vec3f {
    let switches = bits(TEXTURES, number, 2u).w;
    let texel = image_at(bits(TEXTURES, number, 3u).w, vec2f(uv.x, 1.0 - uv.y), switches);
    let channel = switches >> CHANNEL_SHIFT;
    let picked = select(vec3f(texel[(channel + 3u) % 4u]), texel.xyz, channel == 0u);
    return row(TEXTURES, number, 2u).xyz + row(TEXTURES, number, 3u).xyz * picked;
}

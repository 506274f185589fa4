// What recorded functions call: the few operations that WGSL lacks, and the reading of tables and texels.

fn copysign(size: f32, sign: f32) -> f32 {
    return bitcast<f32>((bitcast<u32>(size) & 0x7fffffffu) | (bitcast<u32>(sign) & 0x80000000u));
}

// WGSL has no such constants.
fn not_finite(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

// A compiler may fuse either product with the sum, so the rows are first put in one order.
fn antisymmetric_determinant(a: f32, b: f32, c: f32, d: f32) -> f32 {
    let is_swapped = a > c || (a == c && b > d);
    let rows = select(vec4f(a, b, c, d), vec4f(c, d, a, b), is_swapped);
    let ordered = select(fma(rows.x, rows.w, -(rows.y * rows.z)), 0.0, a == c && b == d);
    return select(ordered, -ordered, is_swapped);
}

fn table_word(start: u32, index: u32) -> u32 {
    return tables[start + index / 4u][index % 4u];
}

fn transient_word(start: u32, index: u32) -> u32 {
    return values[values[0] + 4u * start + index];
}

fn transient_group(group: u32) -> vec4u {
    let at = values[0] + 4u * group;
    return vec4u(values[at], values[at + 1u], values[at + 2u], values[at + 3u]);
}

// The kinds of texel. 1 is shorts.
const TEXELS_BYTES = 0u;
const TEXELS_HALVES = 2u;
const TEXELS_FLOATS = 3u;
const TEXELS_RGBE = 4u;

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
    return vec4f(texel.xyz, select(texel.w, 1.0, image.z % 2u == 1u));
}

fn blend_texels(row: u32, places: vec4u, weight_bits: vec4u, is_srgb: bool, is_wanted: bool) -> vec4u {
    let weights = bitcast<vec4f>(weight_bits);
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < select(0u, 4u, is_wanted); tap++) {
        if weights[tap] != 0.0 {
            sum += texel_at(tables[row], places[tap], is_srgb) * weights[tap];
        }
    }
    return bitcast<vec4u>(sum);
}

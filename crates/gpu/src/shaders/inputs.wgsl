// The inputs of a material on a surface, and the normal that it shades with.

// Sets of slots, as bits.
const NORMAL_SLOTS = (1u << SLOT_NORMAL_MAP) | (1u << SLOT_BUMP);
const LOOK_SLOTS = (1u << SLOT_LOOK_DIFFUSE) | (1u << SLOT_LOOK_SPECULAR) | (1u << SLOT_LOOK_SHININESS);
const GLOW_SLOTS = (1u << SLOT_EMISSION) | (1u << SLOT_CLEARCOAT);
const SCATTER_SLOTS = ~(LOOK_SLOTS | (1u << SLOT_ALPHA) | (1u << SLOT_EMISSION));

// By slot. Shaders are inlined throughout, so textures are read in one loop and not wherever they are used. A bump
// map's entry holds its slopes.
var<private> looked_up: array<vec3f, SLOT_COUNT>;

fn kind_of(material: u32) -> u32 {
    return material >> KIND_SHIFT;
}

fn variant_of(material: u32) -> u32 {
    return (material >> VARIANT_SHIFT) & 3u;
}

fn has_switch(material: u32, wanted: u32) -> bool {
    return has(bits(DETAILS, material & INDEX_MASK, 0u).x, wanted);
}

fn sheet_of(material: u32) -> u32 {
    return bits(DETAILS, material & INDEX_MASK, 0u).y;
}

// The bits of a value, and the number of its texture.
fn cell(material: u32, slot: u32) -> vec4u {
    return select(vec4u(0u), bits(CELLS + slot, material & INDEX_MASK, 0u),
        (material & INDEX_MASK) < rows_in(CELLS + slot));
}

// Comes before any `input` of these slots.
fn look_up(surface: Surface, material: u32, slots: u32) {
    if !HAS_TEXTURES || !has(material, MAPPED) {
        return;
    }
    for (var left = slots & word(TEXTURED_SLOTS, material & INDEX_MASK); left != 0u; left &= left - 1u) {
        let slot = firstTrailingBit(left);
        let number = cell(material, slot).w;
        let uv = texture_mapping(number, surface).uv;
        let size = row(TEXTURES, number, 1u).zw;
        var sum = BLACK;
        for (var tap = 0u; tap < select(1u, 4u, slot == SLOT_BUMP); tap++) {
            let side = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), has(tap, 2u)) * select(1.0, -1.0, has(tap, 1u));
            let value = texture_at(number, select(uv, uv + side * 0.5 / size, slot == SLOT_BUMP));
            sum += select(value, vec3f(side * size * value.x, 0.0), slot == SLOT_BUMP);
        }
        looked_up[slot] = sum;
    }
}

fn input(material: u32, slot: u32) -> vec3f {
    let own = cell(material, slot);
    if HAS_TEXTURES && own.w != 0u {
        return bitcast<vec3f>(own.xyz) * looked_up[slot];
    }
    return bitcast<vec3f>(own.xyz);
}

fn share_in(material: u32, slot: u32) -> f32 {
    return saturate(input(material, slot).x);
}

fn color_in(surface: Surface, material: u32, slot: u32) -> vec3f {
    return saturate(input(material, slot)) * surface.tint.xyz;
}

fn is_bumped(material: u32) -> bool {
    return HAS_TEXTURES && has(material, BUMPED);
}

fn shading_normal(surface: Surface, material: u32) -> vec3f {
    if !is_bumped(material) {
        return surface.smooth_normal;
    } else if !has_switch(material, HEIGHT) {
        return mapped_normal(surface, material, SLOT_NORMAL_MAP);
    }
    let bump = cell(material, SLOT_BUMP);
    let mapping = texture_mapping(bump.w, surface);
    let normal = flip(surface.smooth_normal, !surface.contact.front);
    let across_v = cross(mapping.along_v, normal);
    let slopes = looked_up[SLOT_BUMP].xy * bitcast<f32>(bump.x) * safe_recip(dot(mapping.along_u, across_v));
    return facing(surface, normal - (across_v * slopes.x + cross(normal, mapping.along_u) * slopes.y));
}

// The smooth normal where the slot has no map.
fn mapped_normal(surface: Surface, material: u32, slot: u32) -> vec3f {
    let map = cell(material, slot);
    if !HAS_TEXTURES || map.w == 0u {
        return surface.smooth_normal;
    }
    let mapping = texture_mapping(map.w, surface);
    let normal = flip(surface.smooth_normal, !surface.contact.front);
    let tilt = looked_up[slot] * 2.0 - 1.0;
    let tangent = unit_any(across(mapping.along_u, normal));
    let bitangent = flip(cross(normal, tangent), dot(cross(normal, tangent), mapping.along_v) < 0.0);
    return facing(surface,
        mat3x3f(tangent, bitangent, normal) * vec3f(tilt.xy * bitcast<vec2f>(map.xy), max(tilt.z, 1e-3)));
}

fn facing(surface: Surface, tilted: vec3f) -> vec3f {
    let normal = flip(unit_any(tilted), !surface.contact.front);
    return select(surface.smooth_normal, normal, dot(normal, surface.contact.normal) > 0.0);
}

// Turns a tilted normal back until the mirror direction clears the facet.
fn mirror_safe(surface: Surface, normal: vec3f, is_tilted: bool) -> vec3f {
    let facet = surface.contact.normal;
    let mirror = mirrored(surface.view, normal);
    let least = min(dot(surface.view, facet) * 0.9, 0.01);
    if !is_tilted || dot(mirror, facet) >= least {
        return normal;
    }
    let halfway = surface.view + unit(unit(across(mirror, facet)) + facet * least);
    return select(facet, unit(halfway), dot(halfway, facet) > 1e-6);
}

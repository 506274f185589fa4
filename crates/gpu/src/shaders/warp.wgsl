// From uniform numbers in the unit square to points and directions.

fn warp_direction(cosine: f32, turns: f32) -> vec3f {
    return vec3f(cos_sin_turns(turns) * safe_sqrt(1.0 - cosine * cosine), cosine);
}

fn warp_disk(square: vec2f) -> vec2f {
    let signed = square * 2.0 - 1.0;
    let is_wide = abs(signed.x) > abs(signed.y);
    let ring = select(signed.yx, signed, is_wide);
    let turned = cos_sin_turns(ring.y * safe_recip(ring.x) * 0.125);
    return ring.x * select(turned.yx, turned, is_wide);
}

fn warp_cosine(square: vec2f) -> vec3f {
    let point = warp_disk(square);
    return vec3f(point, sqrt(max(1.0 - dot(point, point), 1e-8)));
}

fn warp_cone(square: vec2f, axis: vec3f, versine: f32) -> vec3f {
    let drop = square.x * versine;
    return frame_around(axis) * vec3f(cos_sin_turns(square.y) * safe_sqrt(drop * (2.0 - drop)), 1.0 - drop);
}

// Whether a uniform number falls below `chance`. It becomes a fresh one.
fn choose(number: ptr<function, f32>, chance: f32) -> bool {
    let is_below = *number < chance;
    let fresh = select(*number - chance, *number, is_below) / max(select(1.0 - chance, chance, is_below), TINY);
    *number = min(fresh, 0.99999994);
    return is_below;
}

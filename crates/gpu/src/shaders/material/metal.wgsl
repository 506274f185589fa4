// A mirror direction, blurred by a point in a ball of radius `fuzz`.

struct Metal {
    color: vec3f,
    fuzz: f32,
}

fn metal_eval(own: Metal, view: vec3f, light: vec3f) -> vec4f {
    let mirror = mirrored(view, UP);
    let middle = dot(mirror, light);
    if middle <= 0.0 || light.z <= 0.0 || own.fuzz < MIRROR {
        return vec4f(0.0);
    }
    let aside = cross(mirror, light);
    let half_chord = safe_sqrt(own.fuzz * own.fuzz - dot(aside, aside));
    let share = half_chord * (middle * middle * 3.0 + half_chord * half_chord);
    return vec4f(own.color, 1.0) * (share / (own.fuzz * own.fuzz * own.fuzz * TAU));
}

fn metal_sample(own: Metal, view: vec3f, draws: Draws) -> Scattered {
    var direction = mirrored(view, UP);
    var density = 0.0;
    if own.fuzz > 0.0 {
        let in_ball = warp_direction(draws.square.x * 2.0 - 1.0, draws.square.y) * power(draws.lobe, 1.0 / 3.0);
        direction = unit(direction + in_ball * own.fuzz);
        density = select(0.0, max(metal_eval(own, view, direction).w, 1e-12), own.fuzz >= MIRROR);
    }
    return Scattered(direction, select(BLACK, own.color, direction.z > 0.0), density);
}

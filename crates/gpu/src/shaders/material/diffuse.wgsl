// Matte surfaces.

struct Diffuse {
    color: vec3f,
    is_ball: bool,
}

fn diffuse_eval(own: Diffuse, light: vec3f) -> vec4f {
    let cosine = max(light.z, 0.0);
    return vec4f(own.color, 1.0) * (select(cosine, cosine * cosine * cosine * 2.0, own.is_ball) / PI);
}

fn diffuse_sample(own: Diffuse, draws: Draws) -> Scattered {
    var direction = warp_cosine(draws.square);
    if own.is_ball {
        direction = vec3f(direction.xy / sqrt(direction.z + 1.0), sqrt(direction.z));
    }
    return Scattered(direction, own.color, diffuse_eval(own, direction).w);
}

// Light from an environment map. The levels of its pyramid follow each other in one table.

fn environment_radiance(place: vec2f) -> vec3f {
    return max(image_at(rows_in(IMAGES) - 1u, place, job.environment_switches).xyz, BLACK) * job.environment.xyz;
}

fn quarters(level: u32, square: vec2u) -> vec4f {
    return row(PYRAMID, ((1u << (2u * level)) - 1u) / 3u + (square.y << level) + square.x, 0u);
}

fn per_solid_angle(chance: f32, sine: f32) -> f32 {
    return chance * (f32(1u << (2u * job.levels)) / (PI * TAU)) / max(sine, 1e-6);
}

// The radiance from a direction, and how likely `environment_sample` is to choose it.
fn environment_look(direction: vec3f) -> vec4f {
    let sine = length(direction.xz);
    let u = angle_of(direction.x, -direction.z) / TAU + (0.5 + job.environment.w);
    let place = vec2f(u - floor(u), angle_of(sine, direction.y) / PI);
    var density = 0.0;
    if job.levels > 0u {
        let side = 1u << job.levels;
        let square = min(vec2u(place * f32(side)), vec2u(side - 1u));
        density = per_solid_angle(quarters(job.levels - 1u, square / 2u)[square.y % 2u * 2u + square.x % 2u], sine);
    }
    return vec4f(environment_radiance(place), density);
}

fn environment_sample(draws: vec2f) -> Arrival {
    var rightward = draws.x;
    var downward = draws.y;
    var square = vec2u(0u);
    var chance = 1.0;
    for (var level = 0u; level < job.levels; level++) {
        let chances = quarters(level, square);
        let top = chances.x + chances.y;
        let is_top = choose(&downward, top / (top + (chances.z + chances.w)));
        let pair = select(chances.zw, chances.xy, is_top);
        let is_left = choose(&rightward, pair.x / (pair.x + pair.y));
        square = square * 2u + vec2u(u32(!is_left), u32(!is_top));
        chance = select(pair.y, pair.x, is_left);
    }
    let place = (vec2f(square) + clamp(vec2f(rightward, downward), vec2f(1e-3), vec2f(0.999))) / f32(1u << job.levels);
    let around = cos_sin_turns(place.x - (0.5 + job.environment.w));
    let polar = cos_sin_turns(place.y * 0.5);
    let direction = vec3f(around.y * polar.y, polar.x, -around.x * polar.y);
    return of_radiance(direction, FAR, environment_radiance(place), per_solid_angle(chance, polar.y));
}

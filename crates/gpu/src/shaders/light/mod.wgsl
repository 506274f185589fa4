// Light that arrives from suns, points, lamps and the sky. A sun's row is (toward, versine) and its intensity.

struct Arrival {
    direction: vec3f,
    reach: f32,
    // Irradiance over π.
    intensity: vec3f,
    // 0 for a light with no size.
    density: f32,
}

fn of_radiance(direction: vec3f, reach: f32, radiance: vec3f, density: f32) -> Arrival {
    return Arrival(direction, reach, select(BLACK, radiance / (max(density, TINY) * PI), density > 0.0), density);
}

// Veach's power heuristic.
fn light_weight(own: f32, other: f32) -> f32 {
    let ratio = min(other / max(own, other * 1e-18 + TINY), 1e18);
    return select(1.0, 1.0 / (ratio * ratio + 1.0), own > 0.0);
}

// The radiance of a sun's disk, and the density of directions within it.
fn sun_disk(number: u32) -> vec4f {
    let versine = row(SUNS, number, 0u).w;
    return vec4f(row(SUNS, number, 1u).xyz / (versine * (2.0 - versine)), 1.0 / (TAU * versine));
}

fn from_point(number: u32, point: vec3f) -> Arrival {
    let position = row(POINTS, number, 0u);
    let axis = row(POINTS, number, 1u);
    let distance_squared = max(dot(position.xyz - point, position.xyz - point), 1e-24);
    let direction = (position.xyz - point) / sqrt(distance_squared);
    let fade = saturate(fma(-dot(direction, axis.xyz), position.w, axis.w));
    let share = dot(row(POINTS, number, 3u).xyz, vec3f(1.0, fade, fade * fade)) * fade * fade;
    let intensity = row(POINTS, number, 2u).xyz * (share / distance_squared);
    return Arrival(direction, sqrt(distance_squared) * (1.0 - SHORTFALL), intensity, 0.0);
}

// From one of the job's sources. `receiver` is the side that light is of use from, or zero for both.
fn arrival_from(source: u32, surface: Surface, receiver: vec3f, random: Random) -> Arrival {
    if source < rows_in(SUNS) {
        let sun = row(SUNS, source, 0u);
        if sun.w == 0.0 {
            return Arrival(sun.xyz, FAR, row(SUNS, source, 1u).xyz, 0.0);
        }
        let disk = sun_disk(source);
        return of_radiance(warp_cone(draw(again(random, source), DIMENSION_ON_SUN), sun.xyz, sun.w), FAR, disk.xyz,
            disk.w);
    }
    let number = source - rows_in(SUNS);
    if number < job.few_points {
        return from_point(number, surface.contact.point);
    } else if HAS_LAMPS && number == job.few_points {
        return lamp_sample(surface, receiver, random);
    } else if HAS_ENVIRONMENT {
        return environment_sample(draw(random, DIMENSION_ENVIRONMENT));
    }
    return Arrival();
}

// The background in a direction that was chosen with the density `own`, times its weight.
fn sky(direction: vec3f, own: f32) -> vec3f {
    if HAS_ENVIRONMENT {
        let seen = environment_look(direction);
        return seen.xyz * light_weight(own, seen.w);
    }
    return job.sky_bottom.xyz + (job.sky_top.xyz - job.sky_bottom.xyz) * (direction.y * 0.5 + 0.5);
}

// The same for what the camera doesn't see.
fn unseen_sky(direction: vec3f, own: f32) -> vec3f {
    var sum = job.ambient.xyz;
    for (var number = 0u; number < rows_in(SUNS); number++) {
        let sun = row(SUNS, number, 0u);
        if sun.w > 0.0 && dot(direction - sun.xyz, direction - sun.xyz) <= 2.0 * sun.w {
            let disk = sun_disk(number);
            sum += disk.xyz * light_weight(own, disk.w);
        }
    }
    return sum;
}

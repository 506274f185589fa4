// Outlines for the ray caster. Each sample compares its depth with those of four rays beside it.

fn is_inked(center: f32, before: f32, after: f32) -> bool {
    let spacing = select(center, 1.0, job.orthographic != 0u) * (job.pixel_size.y * job.outline_reach);
    let first = center - before;
    let second = after - center;
    let is_creased = abs(angle_of(first, spacing) - angle_of(second, spacing)) > CREASE;
    let is_stepped = abs(first - second) > min(abs(first), abs(second)) * 3.0 + spacing * 8.0;
    let hits = vec3f(center, before, after) > BLACK;
    return any(hits) && (!all(hits) || is_creased || is_stepped);
}

// Leaves 1 in place of the hit of each sample that lies in a line.
@compute @workgroup_size(GROUP_SIZE)
fn outlines(@builtin(global_invocation_id) thread: vec3u) {
    let place = place_of(thread.x);
    var depths: array<f32, 5>;
    for (var side = 0u; side < select(0u, 5u, is_in_image(place)); side++) {
        let step = vec2f(f32(side == 1u) - f32(side == 2u), f32(side == 3u) - f32(side == 4u)) * job.outline_reach;
        let seen = look_for_passes(camera_ray(place, PLACED_CENTER_FIRST, 0.0, step));
        depths[side] = select(seen.distance, 0.0, seen.traced.hit.id == ID_NONE);
    }
    store(FIELD_HIT, thread.x,
        vec4f(f32(is_inked(depths[0], depths[1], depths[2]) || is_inked(depths[0], depths[3], depths[4]))));
}

// The shadow stage: light that counts only as far as nothing is in its way.

// The share of the light along a ray that arrives.
fn clear_share(start: Ray, whole_reach: f32) -> vec3f {
    var ray = start;
    var reach = whole_reach;
    var share = WHITE;
    for (var layer = 0u; layer <= MAX_LAYERS; layer++) {
        let hit = trace(ray, reach, !HAS_VEILS);
        if hit.id == ID_NONE {
            return share;
        }
        let material = material_of(hit);
        if !is_veiled(material) {
            break;
        }
        let surface = surface_at(ray, hit, material);
        share *= light_through(surface, material);
        if !is_nonzero(share) {
            break;
        }
        reach = max(reach - hit.distance - surface.contact.clearance * 4.0, 0.0);
        ray = go_on(surface);
    }
    return BLACK;
}

// Leaves a path's shadow ray of this number for the stage.
fn leave_shadow(slot: u32, number: u32, ray: Ray, reach: f32, light: vec3f) {
    let first = FIELD_SHADOWS + number * SHADOW_FIELDS;
    store_ray(first, slot, ray);
    store(first + 2u, slot, vec4f(light, reach));
}

// Their count takes the place of the path's hit. A count of 0 stands for one ray from the floor.
fn queue_shadows(slot: u32, count: u32) {
    paths[FIELD_HIT * job.capacity + slot] = vec4u(count);
    push(QUEUE_SHADOWS, slot);
}

@compute @workgroup_size(GROUP_SIZE)
fn shadows(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= queue_length(QUEUE_SHADOWS) {
        return;
    }
    let slot = queue_item(QUEUE_SHADOWS, thread.x);
    let count = paths[FIELD_HIT * job.capacity + slot].x;
    var sum = load(FIELD_COLOR, slot).xyz;
    for (var number = 0u; number < max(count, 1u); number++) {
        let first = FIELD_SHADOWS + number * SHADOW_FIELDS;
        let offered = load(first + 2u, slot);
        let arrived = offered.xyz * clear_share(load_ray(first, slot), offered.w);
        if count == 0u {
            shade_floor(slot, offered.x - arrived.x);
        } else {
            sum += arrived;
        }
    }
    store(FIELD_COLOR, slot, vec4f(sum, 0.0));
}

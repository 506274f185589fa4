// Path tracing, a bounce of all paths at a time: intersect, go through veils, sort by material, shade, test shadows.

@compute @workgroup_size(GROUP_SIZE)
fn generate(@builtin(global_invocation_id) thread: vec3u) {
    let place = place_of(thread.x);
    if is_in_image(place) {
        clear_sums(thread.x);
        let placement = select(PLACED_RANDOM, PLACED_POOLED, pools());
        store_ray(FIELD_ORIGIN, thread.x, camera_ray(place, placement, job.lens_radius, vec2f(0.0)));
        store_state(thread.x, State(WHITE, DIRECT, BLACK, 0u));
        push(queue_of_segment(1u), thread.x);
    }
}

// Light that has been scattered `bounces` times, held to the firefly clamp.
fn clamped(light: vec3f, bounces: u32) -> vec3f {
    if job.clamp_limit > 0.0 && bounces > 1u {
        return light / max(largest(light) / job.clamp_limit, 1.0);
    }
    return light;
}

fn escape(slot: u32, state: State, direction: vec3f, segment: u32) {
    let light = clamped(state.throughput * (sky(direction, state.density) + unseen_sky(direction, state.density)),
        segment - 1u);
    add(FIELD_COLOR, slot, light);
    if wants_guides(slot) {
        guide(slot, BLACK, light);
    }
}

// Takes a path to the hit where it stays, and into the queue for that kind of material.
@compute @workgroup_size(GROUP_SIZE)
fn intersect(@builtin(global_invocation_id) thread: vec3u) {
    let segment = queues.segment;
    if thread.x >= queue_length(queue_of_segment(segment)) {
        return;
    }
    let slot = queue_item(queue_of_segment(segment), thread.x);
    var traced = Traced(load_ray(FIELD_ORIGIN, slot), Hit());
    var weight = WHITE;
    var travelled = 0.0;
    var material = 0u;
    for (var layer = 0u; ; layer++) {
        traced = look(traced.ray, segment == 1u, layer);
        material = material_of(traced.hit);
        if !is_veiled(material) {
            break;
        }
        let surface = surface_at(traced.ray, traced.hit, material);
        let fate = fate_at(surface, material, draw(again(random_at(place_of(slot), segment), layer), DIMENSION_VEIL));
        material = fate.material;
        weight *= select(fate.weight, BLACK, fate.passes && layer == MAX_LAYERS);
        if fate.by_chance {
            soften(slot);
        }
        if !fate.passes || layer == MAX_LAYERS {
            break;
        }
        travelled += traced.hit.distance;
        traced.ray = go_on(surface);
    }
    if traced.hit.id == ID_NONE {
        var state = load_state(slot);
        state.throughput *= weight;
        if segment == 1u {
            show_background(slot, state.throughput, traced.ray);
        } else {
            escape(slot, state, traced.ray.direction, segment);
        }
        return;
    }
    if HAS_VEILS || HAS_HIDDEN_BACKS {
        store_ray(FIELD_ORIGIN, slot, traced.ray);
        store(FIELD_VEILS, slot, vec4f(weight, travelled));
    }
    paths[FIELD_HIT * job.capacity + slot] =
        vec4u(bitcast<u32>(traced.hit.distance), traced.hit.id, traced.hit.instance, material);
    // Whatever the last segment hits, the light that it scatters would need one more.
    if segment < job.max_depth {
        push(kind_of(material), slot);
    } else if has(material, EMITS) {
        push(KIND_NONE, slot);
    }
}

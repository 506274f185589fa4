// The shading stage: at a hit, a path takes the light that is emitted, aims at lights, and scatters.

// Beer's law.
fn transmittance(medium: u32, distance: f32) -> vec3f {
    if !HAS_MEDIA || medium == 0u {
        return WHITE;
    }
    return exp(max(bitcast<vec3f>(cell(medium, SLOT_ABSORPTION).xyz) * -distance, vec3f(-80.0)));
}

@compute @workgroup_size(GROUP_SIZE)
fn shade(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= queue_length(KIND) {
        return;
    }
    let slot = queue_item(KIND, thread.x);
    let ray = load_ray(FIELD_ORIGIN, slot);
    let stored = paths[FIELD_HIT * job.capacity + slot];
    let hit = Hit(bitcast<f32>(stored.x), stored.y, stored.z);
    let material = stored.w;
    let surface = surface_at(ray, hit, material);
    look_up(surface, material, GLOW_SLOTS | select(SCATTER_SLOTS, LOOK_SLOTS | NORMAL_SLOTS, KIND == KIND_PHONG));
    var state = load_state(slot);
    var veils = vec4f(WHITE, 0.0);
    if HAS_VEILS {
        veils = load(FIELD_VEILS, slot);
    }
    // From behind, a body's own surface says what the path has come through.
    state.medium = select(state.medium, material, has(material, ABSORBS) && !surface.contact.front);
    state.throughput *= veils.xyz * transmittance(state.medium, veils.w + hit.distance);
    var glow = BLACK;
    if HAS_EMISSION && has(material, EMITS) {
        glow = state.throughput * emitted(surface, material, state.density == DIRECT);
        if HAS_LAMPS && state.density > 0.0 {
            glow *= light_weight(state.density, lamp_density(ray, hit, state.receiver, veils.w));
        }
        glow = clamped(glow, queues.segment - 1u);
        add(FIELD_COLOR, slot, glow);
    }
    if KIND != KIND_NONE {
        scatter(slot, surface, material, state, glow);
    } else if wants_guides(slot) {
        guide(slot, surface.smooth_normal, glow);
    }
}

fn scatter(slot: u32, surface: Surface, material: u32, state: State, glow: vec3f) {
    let segment = queues.segment;
    let site = site_at(surface, material, KIND != KIND_DIFFUSE);
    let own = material_load(surface, site);
    let random = random_at(place_of(slot), segment);
    let receiver = select(site.frame[2], BLACK, own.transmits);
    let entered = select(0u, material, has(material, ABSORBS) && surface.contact.front);
    let beyond = select(entered, state.medium, has_switch(material, THIN));

    var shadow_rays = 0u;
    for (var source = 0u; source < select(job.sources, 0u, own.is_exact); source++) {
        let arrival = arrival_from(source, surface, receiver, random);
        let direction = arrival.direction * site.frame;
        let through = own.transmits && direction.z < 0.0;
        if !is_nonzero(arrival.intensity) || !may_arrive(surface, arrival.direction, arrival.reach, through) {
            continue;
        }
        let evaluated = material_eval(own, site.view, direction);
        var light =
            state.throughput * evaluated.xyz * arrival.intensity * (light_weight(arrival.density, evaluated.w) * PI);
        light *= transmittance(select(state.medium, beyond, through), select(0.0, arrival.reach, arrival.reach < FAR));
        if is_nonzero(light) {
            let ray = spawn(surface, bend(surface, arrival.direction, through), through);
            leave_shadow(slot, shadow_rays, ray, arrival.reach, clamped(light, segment));
            shadow_rays++;
        }
    }
    if shadow_rays > 0u {
        queue_shadows(slot, shadow_rays);
    }

    // Mirrors and clear glass are guided by what they show.
    if own.shows_more {
        soften(slot);
    } else if wants_guides(slot) {
        guide(slot, site.frame[2], state.throughput * own.albedo + glow);
        add(FIELD_MARKS, slot, vec3f(0.0, 0.0, 1.0));
    }
    let chosen =
        material_sample(own, site.view, Draws(draw(random, DIMENSION_DIRECTION), draw(random, DIMENSION_LOBE).x));
    let direction = unit(site.frame * chosen.direction);
    let through = own.transmits && chosen.direction.z < 0.0;
    let throughput = roulette(state.throughput * chosen.weight, random, segment);
    if !is_nonzero(throughput) || (job.terminator_fix == 0u && is_astray(surface, direction, through)) {
        return;
    }
    let density = select(select(SHARP, DIRECT, state.density == DIRECT), chosen.density, chosen.density > 0.0);
    store_state(slot, State(throughput, density, receiver, select(state.medium, beyond, through)));
    store_ray(FIELD_ORIGIN, slot, spawn(surface, bend(surface, direction, through), through));
    push(queue_of_segment(segment + 1u), slot);
}

fn roulette(throughput: vec3f, random: Random, segment: u32) -> vec3f {
    if segment < SPARED_SEGMENTS {
        return throughput;
    }
    let survival = min(largest(throughput) / ROULETTE_THROUGHPUT, 1.0);
    return select(throughput / max(survival, TINY), BLACK, draw(random, DIMENSION_ROULETTE).x >= survival);
}

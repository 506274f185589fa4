// Ray casting: colour = Kd Ia + Σ Ii (Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ) over the lights that the point can see.

// By number: the scene's suns, those that stand in for a studio, and the points.
fn cast_light(number: u32, point: vec3f) -> Arrival {
    if number < rows_in(SUNS) {
        return Arrival(row(SUNS, number, 0u).xyz, FAR, row(SUNS, number, 1u).xyz, 0.0);
    } else if number < job.cast_suns {
        let own = 2u * (number - rows_in(SUNS));
        return Arrival(job.stand_ins[own].xyz, FAR, job.stand_ins[own + 1u].xyz, 0.0);
    }
    return from_point(number - job.cast_suns, point);
}

// Adds the light from a material that is no mix, which lets `pane` straight through.
fn cast_shade(slot: u32, surface: Surface, material: u32, share: vec3f, pane: vec3f) {
    var own = phong_look(surface, material);
    own.diffuse *= 1.0 - largest(pane);
    let normal = shading_normal(surface, material);
    let ambient = share * own.diffuse * job.ambient.xyz;
    let glow = share * emitted(surface, material, true);
    if denoises() {
        guide(slot, normal * mean(share), share * own.diffuse + glow);
    }
    let occlusion_rays = select(0u, OCCLUSION_RAYS, job.occlusion > 0.0);
    var sum = select(ambient, BLACK, job.occlusion > 0.0) + glow;
    for (var number = 0u; number < occlusion_rays + job.cast_suns + rows_in(POINTS); number++) {
        var arrival: Arrival;
        if number < occlusion_rays {
            let square = draw(again(random_at(place_of(slot), 1u), number), DIMENSION_DIRECTION);
            let direction = frame_around(surface.smooth_normal) * warp_cosine(square);
            arrival = Arrival(direction, job.occlusion, ambient / f32(OCCLUSION_RAYS), 0.0);
        } else {
            arrival = cast_light(number - occlusion_rays, surface.contact.point);
            arrival.intensity *= share * phong_reflection(own, normal, surface.view, arrival.direction);
            if job.shadows == 0u {
                sum += arrival.intensity;
                continue;
            } else if !may_arrive(surface, arrival.direction, arrival.reach, false) {
                continue;
            }
        }
        if is_nonzero(arrival.intensity) {
            sum += arrival.intensity
                * clear_share(spawn(surface, bend(surface, arrival.direction, false), false), arrival.reach);
        }
    }
    add(FIELD_COLOR, slot, sum);
}

@compute @workgroup_size(GROUP_SIZE)
fn cast_rays(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    let place = place_of(slot);
    clear_sums(slot);
    if !is_in_image(place) || (job.outline_reach > 0.0 && load(FIELD_HIT, slot).x > 0.0) {
        return;
    }
    var ray = camera_ray(place, PLACED_CENTER_FIRST, 0.0, vec2f(0.0));
    var throughput = WHITE;
    for (var layer = 0u; layer <= MAX_LAYERS; layer++) {
        let traced = look(ray, true, layer);
        if traced.hit.id == ID_NONE {
            show_background(slot, throughput, traced.ray);
            return;
        }
        let material = material_of(traced.hit);
        let surface = surface_at(traced.ray, traced.hit, material);
        var through = BLACK;
        for (var route = 0u; route < ROUTES;) {
            let part = find_part(surface, material, route, LOOK_SLOTS | NORMAL_SLOTS | GLOW_SLOTS);
            let alpha = alpha_of(surface, part.material);
            let pane = pane_of(surface, part.material);
            cast_shade(slot, surface, part.material, throughput * part.share * alpha, pane);
            through += (pane * alpha + (1.0 - alpha)) * part.share;
            route = part.next;
        }
        throughput *= through;
        if !is_veiled(material) || !is_nonzero(throughput) {
            return;
        }
        ray = go_on(surface);
    }
}

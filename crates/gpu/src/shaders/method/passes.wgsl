// The passes: what camera rays meet, beside its colour.

struct Seen {
    traced: Traced,
    // From the camera.
    distance: f32,
}

// The first surface whose alpha is at least a half.
fn look_for_passes(start: Ray) -> Seen {
    var seen = Seen(Traced(start, Hit()), 0.0);
    for (var layer = 0u; ; layer++) {
        seen.traced = look(seen.traced.ray, true, layer);
        seen.distance += seen.traced.hit.distance;
        let material = material_of(seen.traced.hit);
        if !is_veiled(material) || layer == MAX_LAYERS {
            break;
        }
        let surface = surface_at(seen.traced.ray, seen.traced.hit, material);
        var alpha = 0.0;
        for (var route = 0u; route < ROUTES;) {
            let part = find_part(surface, material, route, 0u);
            alpha += part.share * alpha_of(surface, part.material);
            route = part.next;
        }
        if alpha >= 0.5 {
            break;
        }
        seen.traced.ray = go_on(surface);
    }
    return seen;
}

// A row of OBJECTS has the id of the first primitive past an object's, and that object's id.
fn object_of(hit: Hit) -> u32 {
    if hit.id == ID_NONE {
        return 0u;
    } else if is_placed(hit.instance) {
        return bits(INSTANCES, hit.instance, 5u).w;
    }
    var range = vec2u(0u, rows_in(OBJECTS));
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), bits(OBJECTS, middle, 0u).x <= hit.id);
    }
    return bits(OBJECTS, range.x, 0u).y;
}

fn set_pass(pixel: Pixel, plane: u32, value: u32) {
    if plane != ID_NONE {
        film[pixel.at + plane * TILE_PIXELS] = value;
    }
}

// Those that come from one pinhole ray through each pixel's centre.
@compute @workgroup_size(GROUP_SIZE)
fn centers(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_of(thread.x);
    if pixel.samples == 0u || pixel.place.sample > 0u {
        return;
    }
    let seen = look_for_passes(camera_ray(pixel.place, PLACED_CENTER_FIRST, 0.0, vec2f(0.0)));
    let depths = bitcast<vec2u>(seen.distance * vec2f(1.0, dot(seen.traced.ray.direction, job.forward.xyz)));
    // The bits of infinity, which WGSL may not have as a number.
    let written = select(depths, vec2u(0x7f800000u), seen.traced.hit.id == ID_NONE);
    set_pass(pixel, job.distance_plane, written.x);
    set_pass(pixel, job.z_plane, written.y);
    set_pass(pixel, job.id_plane, bitcast<u32>(f32(object_of(seen.traced.hit))));
}

// Those that are means over the same samples as the colour. They borrow the fields of the denoiser's guides.
@compute @workgroup_size(GROUP_SIZE)
fn means(@builtin(global_invocation_id) thread: vec3u) {
    let place = place_of(thread.x);
    if !is_in_image(place) {
        return;
    }
    let placement = select(PLACED_RANDOM, PLACED_CENTER_FIRST, job.method == METHOD_PHONG);
    let traced = look_for_passes(camera_ray(place, placement, job.lens_radius, vec2f(0.0))).traced;
    var normal = BLACK;
    var albedo = BLACK;
    if traced.hit.id != ID_NONE {
        let material = material_of(traced.hit);
        let surface = surface_at(traced.ray, traced.hit, material);
        for (var route = 0u; route < ROUTES;) {
            let part = find_part(surface, material, route, NORMAL_SLOTS | GLOW_SLOTS | (1u << SLOT_COLOR));
            let glow = saturate(emitted(surface, part.material, true));
            normal += shading_normal(surface, part.material) * part.share;
            albedo += select(color_in(surface, part.material, SLOT_COLOR), glow, kind_of(part.material) == KIND_NONE)
                * part.share;
            route = part.next;
        }
    }
    store(FIELD_NORMAL, thread.x, vec4f(normal, 0.0));
    store(FIELD_ALBEDO, thread.x, vec4f(albedo, 0.0));
}

@compute @workgroup_size(GROUP_SIZE)
fn fold_means(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_of(thread.x);
    for (var sample = 0u; sample < pixel.samples; sample++) {
        let normal = load(FIELD_NORMAL, pixel.first_slot + sample * TILE_PIXELS);
        let albedo = load(FIELD_ALBEDO, pixel.first_slot + sample * TILE_PIXELS);
        fold_into(pixel, job.normal_plane, share_of(pixel, sample), normal, 3u * u32(is_finite(mean(normal.xyz))));
        fold_into(pixel, job.albedo_plane, share_of(pixel, sample), albedo, 3u * u32(is_finite(mean(albedo.xyz))));
    }
}

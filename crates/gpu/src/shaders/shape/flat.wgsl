// Planes, quads and disks. A row's groups are (origin, round), (normal, slack), (to_a, its length), (to_b, its
// length), (u, area) and (v, rectangular).

fn flat_group(id: u32, group: u32) -> vec4f {
    return row(FLATS, row_of(id), group);
}

fn flat_intersect(id: u32, ray: Ray) -> Hit {
    let origin = flat_group(id, 0u);
    let normal = flat_group(id, 1u);
    let to_a = flat_group(id, 2u);
    let to_b = flat_group(id, 3u);
    let from_origin = ray.origin - origin.xyz;
    let approach = dot(ray.direction, normal.xyz);
    let distance = min(-dot(from_origin, normal.xyz) * safe_recip(approach), HORIZON);
    let point = from_origin + ray.direction * max(distance, 0.0);
    let place = vec2f(dot(point, to_a.xyz), dot(point, to_b.xyz));
    let in_square = all(abs(place - 0.5) <= (distance * 2.0 * EPSILON + normal.w) * vec2f(to_a.w, to_b.w) + 0.5);
    let is_within = select(in_square, length(min(abs(place), vec2f(2.0))) <= 1.0, origin.w > 0.0);
    let is_ahead = distance > 0.0 && distance < HORIZON && (ray.left & ~ID_INSIDE) != id;
    return hit_if(is_ahead && is_within, distance, id, approach > 0.0);
}

fn flat_contact(ray: Ray, hit: Hit) -> Contact {
    let origin = flat_group(hit.id, 0u);
    let normal = flat_group(hit.id, 1u);
    var point = fma(ray.direction, vec3f(hit.distance), ray.origin);
    let from_origin = point - origin.xyz;
    point -= normal.xyz * dot(from_origin, normal.xyz);
    if origin.w == 0.0 {
        let to_a = flat_group(hit.id, 2u);
        let to_b = flat_group(hit.id, 3u);
        let place = vec2f(dot(from_origin, to_a.xyz), dot(from_origin, to_b.xyz));
        let margin = min(normal.w * vec2f(to_a.w, to_b.w) * 3.0, vec2f(0.5));
        let step = clamp(place, margin, 1.0 - margin) - place;
        point = point + flat_group(hit.id, 4u).xyz * step.x + flat_group(hit.id, 5u).xyz * step.y;
    }
    let behind = has(hit.id, ID_INSIDE);
    let clearance = dot(abs(point) + abs(origin.xyz) + hit.distance * ROUNDING, abs(normal.xyz)) * ROUNDING;
    return Contact(point, flip(normal.xyz, behind), !behind, clearance, point - origin.xyz);
}

fn flat_mapping(id: u32, contact: Contact) -> Mapping {
    let roundness = flat_group(id, 0u).w;
    let normal = flat_group(id, 1u).xyz;
    let u = flat_group(id, 4u).xyz;
    let v = flat_group(id, 5u).xyz;
    let across_u = cross(normal, u);
    let across_v = cross(normal, v);
    let place = vec2f(dot(contact.local, across_v) / dot(u, across_v), dot(contact.local, across_u) / dot(v, across_u));
    return Mapping((place + roundness) / (roundness + 1.0), u * (roundness + 1.0), v * (roundness + 1.0));
}

fn flat_aim(id: u32, start: vec3f, square: vec2f) -> Aim {
    let origin = flat_group(id, 0u);
    let rectangle = rectangle_of(id, start);
    var place = square;
    if origin.w > 0.0 {
        place = warp_disk(square);
    } else if rectangle.is_wide {
        place = rectangle_sample(rectangle, square);
    }
    let u = flat_group(id, 4u);
    var aim = aim_by_area(origin.xyz - start + u.xyz * place.x + flat_group(id, 5u).xyz * place.y,
        flat_group(id, 1u).xyz, u.w);
    if rectangle.is_wide {
        aim.density = 1.0 / rectangle.solid_angle;
    }
    return aim;
}

fn flat_density(ray: Ray, hit: Hit) -> f32 {
    let rectangle = rectangle_of(hit.id, ray.origin);
    if rectangle.is_wide {
        return 1.0 / rectangle.solid_angle;
    }
    return area_density(hit.distance, dot(ray.direction, flat_group(hit.id, 1u).xyz), flat_group(hit.id, 4u).w);
}

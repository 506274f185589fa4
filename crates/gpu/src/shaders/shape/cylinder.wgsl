// Cylinders: the part of an endless tube that lies between two planes.

struct Cylinder {
    center: vec3f,
    radius: f32,
    axis: vec3f,
    // Negative without caps.
    reach: f32,
}

fn cylinder_of(id: u32) -> Cylinder {
    let first = row(CYLINDERS, row_of(id), 0u);
    let second = row(CYLINDERS, row_of(id), 1u);
    return Cylinder(first.xyz, first.w, second.xyz, second.w);
}

struct Spans {
    meets_tube: bool,
    tube: vec2f,
    planes: vec2f,
}

fn spans(own: Cylinder, ray: Ray) -> Spans {
    let from_center = ray.origin - own.center;
    let height = dot(from_center, own.axis);
    let offset = from_center - own.axis * height;
    let drift = across(ray.direction, own.axis);
    let per_drift = 1.0 / sqrt(max(dot(drift, drift), 1e-30));
    let to_nearest = -dot(offset, drift * per_drift);
    let nearest = offset + drift * per_drift * to_nearest;
    let discriminant = own.radius * own.radius - dot(nearest, nearest);
    let per_climb = safe_recip(dot(ray.direction, own.axis));
    let ends = vec2f(-1.0, 1.0);
    let tube = (to_nearest + ends * safe_sqrt(discriminant)) * per_drift;
    return Spans(discriminant >= 0.0, tube, (ends * copysign(own.reach, per_climb) - height) * per_climb);
}

fn cylinder_intersect(id: u32, ray: Ray) -> Hit {
    let own = cylinder_of(id);
    let span = spans(own, ray);
    let enter = max(span.tube.x, span.planes.x);
    let leave = min(span.tube.y, span.planes.y);
    let enters = own.reach > 0.0 || span.tube.x >= span.planes.x;
    let leaves = own.reach > 0.0 || span.tube.y <= span.planes.y;
    let inside = !(enters && enter > 0.0) || ray.left == (id | ID_INSIDE);
    let distance = select(enter, leave, inside);
    let is_real = span.meets_tube && enter <= leave && (leaves || !inside) && distance > 0.0 && ray.left != id;
    return hit_if(is_real, distance, id, inside);
}

fn cylinder_contact(ray: Ray, hit: Hit) -> Contact {
    let own = cylinder_of(hit.id);
    let span = spans(own, ray);
    let inside = has(hit.id, ID_INSIDE);
    let on_cap = select((span.planes.x > span.tube.x), (span.planes.y < span.tube.y), inside);
    let from_center = ray.origin - own.center + ray.direction * hit.distance;
    let height = dot(from_center, own.axis);
    let offset = from_center - own.axis * height;
    let radial = unit(offset);
    let reach = abs(own.reach);
    let clearance = (largest(abs(own.center)) + own.radius + reach) * (2.0 * ROUNDING);
    let outward = select(own.radius, min(dot(offset, radial), own.radius - clearance), on_cap);
    let local =
        radial * outward + own.axis * copysign(select(min(abs(height), reach - clearance), reach, on_cap), height);
    let normal = select(flip(radial, inside), flip(own.axis, dot(ray.direction, own.axis) > 0.0), on_cap);
    return Contact(own.center + local, normal, !inside, clearance, local);
}

fn cylinder_mapping(id: u32, contact: Contact) -> Mapping {
    let own = cylinder_of(id);
    let frame = frame_around(own.axis);
    let point = contact.local * frame;
    if abs(dot(contact.normal, own.axis)) > 0.5 {
        let size = vec2f(copysign(own.radius, point.z), own.radius) * 2.0;
        return Mapping(point.xy / size + 0.5, frame[0] * size.x, frame[1] * size.y);
    }
    let height = abs(own.reach) * 2.0;
    let uv = vec2f(angle_of(point.x, -point.y) / TAU, point.z / height) + 0.5;
    return Mapping(uv, cross(own.axis, contact.local) * TAU, own.axis * height);
}

fn cylinder_area(id: u32) -> f32 {
    let own = cylinder_of(id);
    return own.radius * TAU * (2.0 * abs(own.reach) + select(0.0, own.radius, own.reach > 0.0));
}

fn cylinder_aim(id: u32, start: vec3f, square: vec2f) -> Aim {
    let own = cylinder_of(id);
    let area = cylinder_area(id);
    var number = square.x;
    let on_side = choose(&number, own.radius * abs(own.reach) * (2.0 * TAU) / area);
    let signed = number * 2.0 - 1.0;
    let radial = frame_around(own.axis) * vec3f(cos_sin_turns(square.y), 0.0);
    let outward = own.radius * select(sqrt(abs(signed)), 1.0, on_side);
    let up = select(copysign(own.reach, signed), abs(own.reach) * signed, on_side);
    let normal = select(flip(own.axis, signed < 0.0), radial, on_side);
    let aim = aim_by_area(own.center - start + radial * outward + own.axis * up, normal, area);
    return Aim(aim.direction, aim.density, u32(dot(aim.direction, normal) > 0.0));
}

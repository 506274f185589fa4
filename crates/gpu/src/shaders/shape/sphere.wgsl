// Spheres. A row is the centre and the radius.

struct Quadratic {
    middle: f32,
    discriminant: f32,
    nearest: vec3f,
}

fn quadratic(sphere: vec4f, ray: Ray) -> Quadratic {
    let from_center = ray.origin - sphere.xyz;
    let middle = -dot(from_center, ray.direction);
    let nearest = fma(ray.direction, vec3f(middle), from_center);
    return Quadratic(middle, fma(sphere.w, sphere.w, -dot(nearest, nearest)), nearest);
}

fn sphere_intersect(sphere: vec4f, id: u32, ray: Ray, has_inside: bool) -> Hit {
    let roots = quadratic(sphere, ray);
    let half_chord = safe_sqrt(roots.discriminant);
    let inside = roots.middle <= half_chord || ray.left == (id | ID_INSIDE);
    let distance = roots.middle + select(-half_chord, half_chord, inside);
    let is_real = roots.discriminant >= 0.0 && distance > 0.0 && ray.left != id && (has_inside || !inside);
    return hit_if(is_real, distance, id, inside);
}

fn sphere_contact(ray: Ray, hit: Hit) -> Contact {
    let sphere = row(SPHERES, row_of(hit.id), 0u);
    let roots = quadratic(sphere, ray);
    let inside = has(hit.id, ID_INSIDE);
    let outward = unit(roots.nearest + flip(ray.direction, !inside) * safe_sqrt(roots.discriminant));
    let clearance = (dot(abs(sphere.xyz), abs(outward)) + abs(sphere.w)) * ROUNDING;
    let point = fma(outward, vec3f(abs(sphere.w)), sphere.xyz);
    return Contact(point, flip(outward, inside), inside != (sphere.w > 0.0), clearance, outward);
}

fn sphere_mapping(id: u32, contact: Contact) -> Mapping {
    let radius = abs(row(SPHERES, row_of(id), 0u).w);
    let local = contact.local;
    let east = vec3f(local.z, 0.0, -local.x);
    let uv = vec2f(angle_of(local.x, local.z) / TAU, angle_of(local.y, length(local.xz)) / PI) + 0.5;
    return Mapping(uv, east * (radius * TAU), cross(local, unit(east)) * (radius * PI));
}

// The axis and versine of the directions that meet a sphere.
fn sphere_cone(id: u32, start: vec3f) -> vec4f {
    let sphere = row(SPHERES, row_of(id), 0u);
    let offset = sphere.xyz - start;
    if sphere.w * sphere.w >= 0.999 * dot(offset, offset) {
        return vec4f(0.0, 0.0, 1.0, 2.0);
    }
    let sine_squared = sphere.w * sphere.w / dot(offset, offset);
    return vec4f(unit(offset), max(sine_squared / (safe_sqrt(1.0 - sine_squared) + 1.0), 1e-18));
}

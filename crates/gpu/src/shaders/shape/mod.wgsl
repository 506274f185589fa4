// Where rays meet each kind of primitive.

struct Contact {
    point: vec3f,
    // On the side that the ray came from.
    normal: vec3f,
    front: bool,
    clearance: f32,
    local: vec3f,
}

struct Mapping {
    uv: vec2f,
    along_u: vec3f,
    along_v: vec3f,
}

struct Aim {
    direction: vec3f,
    density: f32,
    // The side that the hit must be on, or ID_NONE for either.
    side: u32,
}

fn area_density(distance: f32, cosine: f32, area: f32) -> f32 {
    return min(distance * distance / max(abs(cosine) * area, distance * distance * 1e-18 + TINY), 1e18);
}

fn aim_by_area(offset: vec3f, normal: vec3f, area: f32) -> Aim {
    let direction = unit(offset);
    return Aim(direction, area_density(dot(offset, direction), dot(direction, normal), area), ID_NONE);
}

fn is_sphere(id: u32) -> bool {
    return HAS_SPHERES && id >> ID_KIND_SHIFT == SPHERE;
}

fn is_cylinder(id: u32) -> bool {
    return HAS_CYLINDERS && id >> ID_KIND_SHIFT == CYLINDER;
}

fn is_flat(id: u32) -> bool {
    return HAS_FLATS && id >> ID_KIND_SHIFT == FLAT;
}

fn is_triangle(id: u32) -> bool {
    return HAS_TRIANGLES && id >> ID_KIND_SHIFT == TRIANGLE;
}

fn shape_intersect(id: u32, ray: Ray) -> Hit {
    if is_sphere(id) {
        return sphere_intersect(row(SPHERES, row_of(id), 0u), id, ray, true);
    } else if is_cylinder(id) {
        return cylinder_intersect(id, ray);
    } else if is_flat(id) {
        return flat_intersect(id, ray);
    } else if is_triangle(id) {
        return triangle_intersect(corners_of(id), id, ray);
    }
    return Hit(0.0, ID_NONE, 0u);
}

fn shape_contact(ray: Ray, hit: Hit) -> Contact {
    if is_sphere(hit.id) {
        return sphere_contact(ray, hit);
    } else if is_cylinder(hit.id) {
        return cylinder_contact(ray, hit);
    } else if is_flat(hit.id) {
        return flat_contact(ray, hit);
    } else if is_triangle(hit.id) {
        return triangle_contact(ray, hit);
    }
    return Contact();
}

// Both sets.
fn shape_mappings(id: u32, contact: Contact) -> array<Mapping, 2> {
    var mapping: Mapping;
    if is_sphere(id) {
        mapping = sphere_mapping(id, contact);
    } else if is_cylinder(id) {
        mapping = cylinder_mapping(id, contact);
    } else if is_flat(id) {
        mapping = flat_mapping(id, contact);
    } else if is_triangle(id) {
        return triangle_mappings(id, contact);
    }
    return array(mapping, mapping);
}

fn shape_aim(id: u32, start: vec3f, square: vec2f) -> Aim {
    if is_sphere(id) {
        let cone = sphere_cone(id, start);
        return Aim(warp_cone(square, cone.xyz, cone.w), 1.0 / (cone.w * TAU), ID_NONE);
    } else if is_cylinder(id) {
        return cylinder_aim(id, start, square);
    } else if is_flat(id) {
        return flat_aim(id, start, square);
    } else if is_triangle(id) {
        return triangle_aim(id, start, square);
    }
    return Aim();
}

// How likely `shape_aim` is to choose a ray that makes this hit.
fn shape_density(ray: Ray, hit: Hit) -> f32 {
    if is_sphere(hit.id) {
        return 1.0 / (sphere_cone(hit.id, ray.origin).w * TAU);
    } else if is_cylinder(hit.id) {
        return area_density(hit.distance, dot(cylinder_contact(ray, hit).normal, ray.direction), cylinder_area(hit.id));
    } else if is_flat(hit.id) {
        return flat_density(ray, hit);
    } else if is_triangle(hit.id) {
        let plane = triangle_plane(corners_of(hit.id));
        return area_density(hit.distance, dot(ray.direction, plane.xyz), plane.w);
    }
    return 0.0;
}

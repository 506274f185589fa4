// Rays and hits.

// The reach of a ray that goes on for ever.
const FAR = 1e30;

struct Ray {
    origin: vec3f,
    // The id of the primitive that it starts on, with the side that it starts into.
    left: u32,
    direction: vec3f,
    left_instance: u32,
}

struct Hit {
    distance: f32,
    id: u32,
    instance: u32,
}

fn free_ray(origin: vec3f, direction: vec3f) -> Ray {
    return Ray(origin, ID_NONE, direction, 0u);
}

fn hit_if(is_real: bool, distance: f32, id: u32, is_inside: bool) -> Hit {
    return Hit(distance, select(ID_NONE, id | u32(is_inside), is_real), 0u);
}

fn row_of(id: u32) -> u32 {
    return (id & ID_INDEX_MASK) >> 1u;
}

// Between the world and the space of an instance's prototype. `v * matrix` applies a matrix of these rows.

struct Placed {
    inverse: mat3x3f,
    forward: mat3x3f,
    translation: vec3f,
}

fn is_placed(instance: u32) -> bool {
    return HAS_INSTANCES && instance != 0u;
}

fn placed(instance: u32) -> Placed {
    let x = row(INSTANCES, instance, 0u);
    let y = row(INSTANCES, instance, 1u);
    let z = row(INSTANCES, instance, 2u);
    let forward =
        mat3x3f(row(INSTANCES, instance, 3u).xyz, row(INSTANCES, instance, 4u).xyz, row(INSTANCES, instance, 5u).xyz);
    return Placed(mat3x3f(x.xyz, y.xyz, z.xyz), forward, vec3f(x.w, y.w, z.w));
}

struct LocalRay {
    ray: Ray,
    // How many times longer distances along it have become.
    stretch: f32,
}

fn local_ray(ray: Ray, instance: u32) -> LocalRay {
    let left = select(ID_NONE, ray.left, ray.left_instance == instance);
    if !is_placed(instance) {
        return LocalRay(Ray(ray.origin, left, ray.direction, 0u), 1.0);
    }
    let own = placed(instance);
    let direction = ray.direction * own.inverse;
    let stretch = length(direction);
    return LocalRay(Ray((ray.origin - own.translation) * own.inverse, left, direction / stretch, 0u), stretch);
}

fn world_contact(own: Placed, contact: Contact) -> Contact {
    var normal = own.inverse * contact.normal;
    let per_length = 1.0 / length(normal);
    normal *= per_length;
    let point = contact.point * own.forward + own.translation;
    let terms = abs(contact.point) * mat3x3f(abs(own.forward[0]), abs(own.forward[1]), abs(own.forward[2]));
    let rounding = dot(terms * 2.0 + abs(point), abs(normal)) * ROUNDING;
    return Contact(point, normal, contact.front, contact.clearance * per_length + rounding, contact.local);
}

// From a density per solid angle in the prototype's space to one about the world's `direction`.
fn world_density(instance: u32, density: f32, direction: vec3f) -> f32 {
    if !is_placed(instance) {
        return density;
    }
    let inverse = placed(instance).inverse;
    return density * abs(determinant(inverse * (1.0 / length(direction * inverse))));
}

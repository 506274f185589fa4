// What the methods and the passes share.

struct Traced {
    ray: Ray,
    hit: Hit,
}

// Rays `from_camera` don't meet the floor, and in their first layer go on through the backs of one-sided materials.
fn look(start: Ray, from_camera: bool, layer: u32) -> Traced {
    var ray = start;
    var travelled = 0.0;
    var hit: Hit;
    for (var backs = 0u; ; backs++) {
        hit = trace(ray, FAR, false);
        if from_camera && (hit.id & ~ID_INSIDE) == job.floor_id {
            hit.id = ID_NONE;
        }
        if !HAS_HIDDEN_BACKS || !from_camera || layer > 0u || backs == MAX_LAYERS || hit.id == ID_NONE {
            break;
        } else if !has(hit.id, ID_INSIDE) || !has_switch(material_of(hit), HIDES_BACK) {
            break;
        }
        travelled += hit.distance;
        ray = go_on(surface_at(ray, hit, 0u));
    }
    ray.origin -= ray.direction * travelled;
    hit.distance += travelled;
    return Traced(ray, hit);
}

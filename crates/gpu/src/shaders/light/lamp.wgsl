// Aims at one of the primitives that emit, or at one of many points. A lamp's row is its id, instance and material.

fn lamp_sample(surface: Surface, receiver: vec3f, random: Random) -> Arrival {
    let point = surface.contact.point;
    let choice = walk_lamps(point, receiver, draw(random, DIMENSION_LAMP), NOWHERE);
    let lamp = bits(LAMPS, choice.place, 0u);
    if choice.chance <= 0.0 {
        return Arrival();
    } else if lamp.x >> ID_KIND_SHIFT == POINT {
        var arrival = from_point(row_of(lamp.x), point);
        arrival.intensity /= choice.chance;
        return arrival;
    }
    var aim =
        shape_aim(lamp.x, local_ray(free_ray(point, surface.view), lamp.y).ray.origin, draw(random, DIMENSION_ON_LAMP));
    if is_placed(lamp.y) {
        aim.direction = unit(aim.direction * placed(lamp.y).forward);
    }
    // The shadow ray will be this very ray, so the distance found here says where it must stop.
    let ray = spawn(surface, aim.direction, dot(aim.direction, surface.contact.normal) < 0.0);
    let local = local_ray(ray, lamp.y);
    let found = shape_intersect(lamp.x, local.ray);
    if found.id == ID_NONE || (aim.side != ID_NONE && aim.side != (found.id & ID_INSIDE)) {
        return Arrival();
    }
    let hit = Hit(found.distance / local.stretch, found.id, lamp.y);
    let on_lamp = surface_at(ray, hit, lamp.z);
    var radiance = BLACK;
    for (var route = 0u; route < ROUTES;) {
        let part = find_part(on_lamp, lamp.z, route, GLOW_SLOTS);
        radiance += emitted(on_lamp, part.material, false) * (part.share * alpha_of(on_lamp, part.material));
        route = part.next;
    }
    let density = world_density(lamp.y, aim.density, aim.direction) * choice.chance;
    return of_radiance(aim.direction, hit.distance * (1.0 - SHORTFALL), radiance, density);
}

// How likely `lamp_sample` is to choose a ray that left a `receiver`, has `travelled` through veils, and hit a lamp.
fn lamp_density(ray: Ray, hit: Hit, receiver: vec3f, travelled: f32) -> f32 {
    let whole = free_ray(ray.origin - ray.direction * travelled, ray.direction);
    let local = local_ray(whole, hit.instance);
    var number = word(ROW_NUMBERS + (hit.id >> ID_KIND_SHIFT), row_of(hit.id));
    if is_placed(hit.instance) {
        let first = bits(INSTANCE_NUMBERS, hit.instance, 0u);
        number = select(0u, first.x + row_of(hit.id) - first.y, first.x != 0u);
    }
    let place = word(PLACES, number);
    // A shadow ray is never aimed through a lamp at its far side.
    if place == NOWHERE
        || (HAS_VEILS && travelled > 0.0 && shape_intersect(hit.id & ~ID_INSIDE, local.ray).id != hit.id) {
        return 0.0;
    }
    let density = shape_density(local.ray, Hit((hit.distance + travelled) * local.stretch, hit.id, 0u));
    return world_density(hit.instance, density, ray.direction)
        * walk_lamps(whole.origin, receiver, vec2f(0.0), place).chance;
}

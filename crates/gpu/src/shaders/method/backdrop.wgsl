// What camera rays see when they hit nothing: the background, and on it the floor's shadow.

fn show_background(slot: u32, throughput: vec3f, ray: Ray) {
    var light = BLACK;
    if job.transparent == 0u {
        light = throughput * select(sky(ray.direction, 0.0), job.backdrop.xyz, job.backdrop.w > 0.0);
        add(FIELD_COLOR, slot, light);
    }
    if job.keeps_backdrop != 0u {
        store(FIELD_BACKDROP, slot, vec4f(light, mean(throughput)));
    }
    let is_wanted = rows_in(FLOOR_DIRECTIONS) > 0u && (job.method == METHOD_PATH || job.occlusion > 0.0);
    let distance = (job.floor_height - ray.origin.y) * safe_recip(ray.direction.y);
    if !is_wanted || ray.direction.y >= 0.0 || distance <= 0.0 || distance >= 1e14 {
        return;
    }
    let point = ray.origin + ray.direction * distance;
    let draws = draw(random_at(place_of(slot), 0u), DIMENSION_FLOOR);
    let direction = row(FLOOR_DIRECTIONS, u32(draws.x * f32(rows_in(FLOOR_DIRECTIONS))), 0u).xyz;
    let from_floor = Ray(vec3f(point.x, job.floor_height, point.z), job.floor_id, direction, 0u);
    leave_shadow(slot, 0u, from_floor, draws.y * job.floor_reach, vec3f(mean(throughput)));
    queue_shadows(slot, 0u);
}

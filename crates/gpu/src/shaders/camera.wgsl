// The first stage: rays from the camera.

const PLACED_RANDOM = 0u;
const PLACED_CENTER_FIRST = 1u;
const PLACED_POOLED = 2u;

// `step` moves the image, in pixels.
fn camera_ray(place: Place, placement: u32, lens_radius: f32, step: vec2f) -> Ray {
    let random = random_at(place, 0u);
    var within = draw(random, DIMENSION_PIXEL);
    if placement == PLACED_CENTER_FIRST && place.sample < 4u {
        within = vec2f(vec4f(0.5, 0.125, 0.75, 0.625)[place.sample], vec4f(0.5, 0.375, 0.25, 0.875)[place.sample]);
    }
    let is_even = vec2(placement == PLACED_POOLED) & !leans_outward(within, place.pixel);
    let point = (vec2f(place.pixel) - (job.principal + step) + select(spread(within), within, is_even)) * job.pixel_size;
    var start = select(vec2f(0.0), point, job.orthographic != 0u);
    var slope = select(point, vec2f(0.0), job.orthographic != 0u);
    if lens_radius > 0.0 {
        let lens = warp_disk(draw(random, DIMENSION_LENS));
        start += lens * lens_radius;
        slope -= lens * (lens_radius / job.focus);
    }
    let origin = job.eye.xyz + (job.right.xyz * start.x + job.down.xyz * start.y);
    var ray = free_ray(origin, unit(job.forward.xyz + job.right.xyz * slope.x + job.down.xyz * slope.y));
    ray.left = job.floor_id;
    return ray;
}

// Moves points of the pixel's square to where their density is the filter's weight.
fn spread(square: vec2f) -> vec2f {
    if job.pixel_filter == FILTER_TENT {
        let signed = square * 2.0 - 1.0;
        return (1.0 - sqrt(1.0 - abs(signed))) * sign(signed) + 0.5;
    } else if job.pixel_filter == FILTER_GAUSSIAN {
        let point = warp_disk(square);
        let share = max(dot(point, point), 1e-12);
        let within_radius = 1.0 - exp(-2.0 * GAUSSIAN_RADIUS * GAUSSIAN_RADIUS);
        return point * safe_sqrt(logarithm2(1.0 - share * within_radius) * -1.3862944 / share) * 0.5 + 0.5;
    }
    return square;
}

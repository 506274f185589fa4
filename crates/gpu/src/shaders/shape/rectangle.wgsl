// Directions that are uniform over the solid angle of a rectangle.

struct Rectangle {
    x: vec2f,
    y: vec2f,
    start: f32,
    solid_angle: f32,
    // Whether it can be sampled this way.
    is_wide: bool,
}

fn strip(x: f32, y: vec2f) -> f32 {
    let far = sqrt(y * y + (x * x + 1.0));
    return angle_of(x * (y.y * far.x - y.x * far.y), far.x * far.y + x * x * y.x * y.y);
}

fn rectangle_of(id: u32, start: vec3f) -> Rectangle {
    let corner = flat_group(id, 0u).xyz - start;
    let u = flat_group(id, 4u).xyz;
    let v = flat_group(id, 5u);
    let height = abs(dot(corner, flat_group(id, 1u).xyz));
    if v.w == 0.0 || length(u) + length(v.xyz) >= 1e4 * height {
        return Rectangle();
    }
    let x = (dot(corner, u) / length(u) + vec2f(0.0, length(u))) / height;
    let y = (dot(corner, v.xyz) / length(v.xyz) + vec2f(0.0, length(v.xyz))) / height;
    let first = strip(x.x, y);
    let solid_angle = strip(x.y, y) - first;
    return Rectangle(x, y, first, solid_angle, solid_angle > NARROW);
}

// The point's place along both edges.
fn rectangle_sample(own: Rectangle, square: vec2f) -> vec2f {
    let turned = cos_sin_turns((square.x * own.solid_angle + own.start) / TAU);
    var sines = own.y / sqrt(own.y * own.y + 1.0);
    let gap = sines.y - sines.x * turned.x;
    let run = sqrt(max(gap * gap - turned.y * turned.y / (own.y.x * own.y.x + 1.0), 1e-20));
    let x = clamp(turned.y / run, own.x.x, own.x.y);
    sines = own.y / sqrt(own.y * own.y + (x * x + 1.0));
    let sine = mix(sines.x, sines.y, square.y);
    let y = sine * sqrt((x * x + 1.0) / max(1.0 - sine * sine, 1e-12));
    return saturate(vec2f(x - own.x.x, y - own.y.x) / vec2f(own.x.y - own.x.x, own.y.y - own.y.x));
}

// Elementary functions. WGSL promises too little of its own sine, arctangent and logarithm.

const PI = 3.14159265;
const TAU = 6.28318531;
const EPSILON = 1.1920929e-7;
const TINY = 1.1754944e-38;
const BLACK = vec3f(0.0);
const WHITE = vec3f(1.0);

fn copysign(size: f32, signed: f32) -> f32 {
    return bitcast<f32>((bitcast<u32>(size) & 0x7fffffffu) | (bitcast<u32>(signed) & 0x80000000u));
}

fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}

fn safe_sqrt(x: f32) -> f32 {
    return sqrt(max(x, 0.0));
}

fn safe_recip(x: f32) -> f32 {
    return 1.0 / copysign(max(abs(x), 1e-20), x);
}

fn largest(v: vec3f) -> f32 {
    return max(max(v.x, v.y), v.z);
}

fn mean(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}

// True for NaN as well, so that a broken colour goes on to be counted.
fn is_nonzero(v: vec3f) -> bool {
    return (bitcast<u32>(v.x + v.y + v.z) << 1u) != 0u;
}

fn unit(v: vec3f) -> vec3f {
    return v / sqrt(max(dot(v, v), TINY));
}

// For a vector whose square may not fit an f32.
fn unit_any(v: vec3f) -> vec3f {
    return unit(v / max(largest(abs(v)), TINY));
}

fn flip(v: vec3f, is_flipped: bool) -> vec3f {
    return select(v, -v, is_flipped);
}

fn across(v: vec3f, axis: vec3f) -> vec3f {
    return v - axis * dot(v, axis);
}

// `frame * v` goes out of the frame, and `v * frame` into it.
fn frame_around(z: vec3f) -> mat3x3f {
    let side = copysign(1.0, z.z);
    let a = -1.0 / (side + z.z);
    let b = z.x * z.y * a;
    return mat3x3f(vec3f(side * z.x * z.x * a + 1.0, side * b, -side * z.x), vec3f(b, z.y * z.y * a + side, -z.y), z);
}

fn cos_sin_turns(turns: f32) -> vec2f {
    let halves = round(turns * 2.0);
    let angle = (turns * 2.0 - halves) * PI;
    let s = angle * angle;
    let sine = 1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0 - s / 39916800.0))));
    let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0 - s / 3628800.0))));
    return vec2f(cosine, sine * angle) * select(1.0, -1.0, (i32(halves) & 1) != 0);
}

fn angle_of(y: f32, x: f32) -> f32 {
    let low = min(abs(x), abs(y));
    let high = max(abs(x), abs(y));
    let is_turned = low > high * 0.41421356;
    let slope = select(low, low - high, is_turned) / max(select(high, low + high, is_turned), TINY);
    let s = slope * slope;
    var angle = slope * (1.0 + s * (-0.3333295 + s * (0.19977711 + s * (-0.13877685 + s * 0.080537446))));
    angle = select(angle, angle + PI / 4.0, is_turned);
    angle = select(angle, PI / 2.0 - angle, abs(y) > abs(x));
    return copysign(select(angle, PI - angle, x < 0.0), y);
}

// For a positive x.
fn logarithm2(x: f32) -> f32 {
    let exponent = (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
    let mantissa = bitcast<f32>(bitcast<i32>(x) - (exponent << 23u));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let s = ratio * ratio;
    return ratio * (1.0 + s * (1.0 / 3.0 + s * (0.2 + s / 7.0))) * 2.8853901 + f32(exponent);
}

// max(base, 0) to a power that is not negative; 0⁰ is 1.
fn power(base: f32, exponent: f32) -> f32 {
    let doublings = exponent * select(-1e30, logarithm2(base), base > 0.0);
    return select(exp2(clamp(doublings, -100.0, 126.0)), 0.0, doublings < -100.0);
}

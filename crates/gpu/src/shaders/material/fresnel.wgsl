// How much light a smooth boundary reflects, and where the rest goes.

fn grazing(cosine: f32) -> f32 {
    let rest = saturate(1.0 - cosine);
    return (rest * rest) * (rest * rest) * rest;
}

fn schlick(head_on: f32, cosine: f32) -> f32 {
    return head_on + (1.0 - head_on) * grazing(cosine);
}

fn schlick_color(head_on: vec3f, cosine: f32) -> vec3f {
    return head_on + (1.0 - head_on) * grazing(cosine);
}

fn mean_schlick(head_on: vec3f) -> vec3f {
    return (head_on * 20.0 + 1.0) / 21.0;
}

fn head_on_of(ior: f32) -> f32 {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return amplitude * amplitude;
}

fn metal_reflectance(eta: vec3f, k: vec3f, cosine: f32) -> vec3f {
    let cos_squared = cosine * cosine;
    let sin_squared = 1.0 - cos_squared;
    let real = eta * eta - k * k - sin_squared;
    let norm = sqrt(real * real + eta * eta * k * k * 4.0);
    let crossed = sqrt(max((norm + real) * 2.0, BLACK)) * cosine;
    let perpendicular = (norm + cos_squared - crossed) / max(norm + cos_squared + crossed, vec3f(TINY));
    let even = cos_squared * norm + sin_squared * sin_squared;
    return saturate(perpendicular * (even + 1e-30) / (even + crossed * sin_squared + 1e-30));
}

struct Boundary {
    // The index on the viewer's side over that on the other.
    ratio: f32,
    fresnel: u32,
    specular: f32,
}

// The reflectance, and the cosine of the refracted direction.
fn split(boundary: Boundary, cos_in: f32) -> vec2f {
    let ratio = boundary.ratio;
    let cos_out_squared = fma(cos_in * cos_in, ratio * ratio, 1.0 - ratio * ratio);
    if cos_out_squared <= 0.0 {
        return vec2f(1.0, 0.0);
    }
    let cos_out = sqrt(cos_out_squared);
    let amplitudes = vec2f(ratio * cos_in - cos_out, cos_in - ratio * cos_out)
        / vec2f(ratio * cos_in + cos_out, cos_in + ratio * cos_out);
    let approximate = select(0.0, schlick(head_on_of(ratio), cos_in), boundary.fresnel == FRESNEL_SCHLICK);
    return vec2f(select(approximate, dot(amplitudes, amplitudes) * 0.5, boundary.fresnel == FRESNEL_EXACT)
        * boundary.specular, cos_out);
}

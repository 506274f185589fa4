// The sheen of cloth: fibres that stand up from the surface.

fn sheen_log_lambda(alpha: f32, x: f32) -> f32 {
    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    return fit.x / (fit.y * power(x, fit.z) + 1.0) + fit.w * x + mix(-4.32054, -4.85967, smoothness);
}

fn sheen_lambda(alpha: f32, cosine: f32) -> f32 {
    let near = sheen_log_lambda(alpha, min(cosine, 1.0 - cosine));
    return exp(select(sheen_log_lambda(alpha, 0.5) * 2.0 - near, near, cosine < 0.5));
}

// Of white fibres, with the light's cosine.
fn sheen_value(roughness: f32, view: vec3f, light: vec3f) -> f32 {
    let alpha = roughness * roughness;
    let cosine = unit(view + light).z;
    let fibres = (1.0 / alpha + 2.0) * power(1.0 - cosine * cosine, 0.5 / alpha) / TAU;
    return fibres / ((sheen_lambda(alpha, view.z) + sheen_lambda(alpha, light.z) + 1.0) * max(view.z, 1e-4) * 4.0);
}

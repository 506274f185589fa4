// Smooth glass. What goes through a pane is the veil stage's to follow.

struct Glass {
    boundary: Boundary,
    color: vec3f,
    is_thin: bool,
}

fn ior_of(material: u32) -> f32 {
    return clamp(input(material, SLOT_IOR).x, LEAST_IOR, GREATEST_IOR);
}

fn of_pane(reflectance: f32) -> f32 {
    return 2.0 * reflectance / (reflectance + 1.0);
}

fn glass_load(surface: Surface, site: Site) -> Glass {
    let ior = ior_of(site.material);
    let is_thin = is_veiled(site.material) && has_switch(site.material, THIN);
    let boundary = Boundary(select(ior, 1.0 / ior, surface.contact.front || is_thin), variant_of(site.material), 1.0);
    return Glass(boundary, color_in(surface, site.material, SLOT_COLOR), is_thin);
}

fn glass_through(own: Glass, view: vec3f) -> vec3f {
    return own.color * (1.0 - of_pane(split(own.boundary, view.z).x));
}

fn glass_sample(own: Glass, view: vec3f, draws: Draws) -> Scattered {
    let parts = split(own.boundary, view.z);
    if own.is_thin || draws.lobe < parts.x {
        return Scattered(mirrored(view, UP), vec3f(select(1.0, of_pane(parts.x), own.is_thin)), 0.0);
    }
    return Scattered(vec3f(-view.xy * own.boundary.ratio, -parts.y), sqrt(own.color), 0.0);
}

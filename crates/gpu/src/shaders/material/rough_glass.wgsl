// Frosted glass: facets that reflect or refract.

struct RoughGlass {
    facets: Facets,
    boundary: Boundary,
    // What reflection and refraction multiply light by.
    reflected: vec3f,
    passed: vec3f,
    // For the viewer's side and the other.
    sheets: vec2u,
    loss: f32,
    staying: f32,
    returned: f32,
}

// `given` holds the index in place of the ratio.
fn rough_glass_new(surface: Surface, site: Site, facets: Facets, given: Boundary, color: vec3f) -> RoughGlass {
    let ior = copysign(max(abs(given.ratio - 1.0), LEAST_CONTRAST), given.ratio - 1.0) + 1.0;
    let boundary = Boundary(select(ior, 1.0 / ior, surface.contact.front), given.fresnel, given.specular);
    let sides = sheet_of(site.material) + vec2u(0u, select(1u, SHEET_AZIMUTHS, facets.is_anisotropic));
    let sheets = select(sides.yx, sides, surface.contact.front);
    let is_compensated = has_switch(site.material, COMPENSATE) && !facets.is_sharp;
    let loss = select(0.0, albedo_toward(sheets.x, site.view, facets), is_compensated);
    let here = albedo_mean(sheets.x, facets.roughness);
    let both = max(here + albedo_mean(sheets.y, facets.roughness) / (boundary.ratio * boundary.ratio), 1e-12);
    return RoughGlass(facets, boundary, WHITE, sqrt(color), sheets, loss, here / both, loss / both);
}

// A direction, and 1 if it is on the side that its lobe meant.
fn rough_glass_direction(own: RoughGlass, view: vec3f, draws: Draws) -> vec4f {
    var number = draws.lobe;
    if choose(&number, own.loss) {
        let direction = warp_cosine(draws.square);
        return vec4f(select(below(direction), direction, number < own.staying), 1.0);
    }
    let normal = facets_sample(own.facets, view, draws.square);
    let parts = split(own.boundary, dot(view, normal));
    let stays = number < parts.x;
    let refracted = normal * (dot(view, normal) * own.boundary.ratio - parts.y) - view * own.boundary.ratio;
    let direction = select(refracted, mirrored(view, normal), stays);
    return vec4f(direction, f32(stays != (direction.z < 0.0)));
}

fn rough_glass_lobes(own: RoughGlass, view: vec3f, light: vec3f, is_sharp: bool) -> vec4f {
    let is_above = light.z > 0.0;
    let ratio = own.boundary.ratio;
    var once: Glint;
    if is_above {
        once = reflection_glint(own.facets, view, light);
    } else {
        once = refraction_glint(own.facets, view, light, ratio);
    }
    let reflectance = split(own.boundary, once.cosine).x;
    let share = select(1.0 - reflectance, reflectance, is_above);
    let tint = select(own.passed, own.reflected, is_above);
    let loss = albedo_toward(select(own.sheets.y, own.sheets.x, is_above), light, own.facets);
    let returned = select(own.returned / (ratio * ratio), own.returned, is_above);
    let many =
        lobe_if(!is_sharp, tint * (returned * loss), own.loss * select(1.0 - own.staying, own.staying, is_above));
    return lobe_if(is_sharp == own.facets.is_sharp, tint * (share * once.value),
        (1.0 - own.loss) * share * once.density)
        + many * (abs(light.z) / PI);
}

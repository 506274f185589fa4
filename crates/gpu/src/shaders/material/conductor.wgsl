// Rough and polished metal.

struct Conductor {
    facets: Facets,
    color: vec3f,
    is_complex: bool,
    eta: vec3f,
    k: vec3f,
    sheet: u32,
    // What one bounce loses at this view, or 0 where that is not put back.
    loss: f32,
    returned: vec3f,
}

fn many_bounces(reflectance: vec3f, mean_loss: f32) -> vec3f {
    return reflectance * reflectance * (1.0 - mean_loss) / (1.0 - reflectance * mean_loss);
}

fn conductor_reflectance(own: Conductor, cosine: f32) -> vec3f {
    if own.is_complex {
        return metal_reflectance(own.eta, own.k, cosine) * own.color;
    }
    return schlick_color(own.color, cosine);
}

fn conductor_load(surface: Surface, site: Site) -> Conductor {
    var own: Conductor;
    own.facets = facets_load(surface, site);
    own.color = color_in(surface, site.material, SLOT_COLOR);
    own.is_complex = variant_of(site.material) != 0u;
    own.eta = clamp(input(site.material, SLOT_ETA), BLACK, vec3f(1e3));
    own.k = clamp(input(site.material, SLOT_EXTINCTION), BLACK, vec3f(1e3));
    own.sheet = sheet_of(site.material);
    if has_switch(site.material, COMPENSATE) && !own.facets.is_sharp {
        var reflectance = mean_schlick(own.color);
        if own.is_complex {
            reflectance = BLACK;
            for (var point = 0u; point < 4u; point++) {
                reflectance += conductor_reflectance(own, RULE_COSINES[point]) * RULE_WEIGHTS[point];
            }
        }
        let mean_loss = max(albedo_mean(own.sheet, own.facets.roughness), 1e-12);
        own.loss = albedo_toward(own.sheet, site.view, own.facets);
        own.returned = many_bounces(reflectance, mean_loss) * (own.loss / mean_loss);
    }
    return own;
}

// With `is_sharp`, of the exact direction, and otherwise of all others.
fn conductor_lobes(own: Conductor, view: vec3f, light: vec3f, is_sharp: bool) -> vec4f {
    if light.z <= 0.0 {
        return vec4f(0.0);
    }
    let once = reflection_glint(own.facets, view, light);
    var sum = lobe_if(is_sharp == own.facets.is_sharp, conductor_reflectance(own, once.cosine) * once.value,
        (1.0 - own.loss) * once.density);
    if own.loss > 0.0 {
        sum += vec4f(own.returned * albedo_toward(own.sheet, light, own.facets), own.loss) * (light.z / PI);
    }
    return sum;
}

fn conductor_sample(own: Conductor, view: vec3f, draws: Draws) -> Scattered {
    let once = mirrored(view, facets_sample(own.facets, view, draws.square));
    let direction = select(once, warp_cosine(draws.square), draws.lobe < own.loss);
    return scattered(direction, conductor_lobes(own, view, direction, own.facets.is_sharp), own.facets.is_sharp, true);
}

// How each material scatters light. Directions point away from the surface, in a frame whose z is the normal.

// The kind of material that a shading pipeline is made for.
override KIND: u32 = 0u;

const UP = vec3f(0.0, 0.0, 1.0);

struct Site {
    material: u32,
    frame: mat3x3f,
    view: vec3f,
}

fn site_at(surface: Surface, material: u32, is_glossy: bool) -> Site {
    let is_tilted = is_glossy && (is_bumped(material) || surface.is_smooth);
    let frame = frame_around(mirror_safe(surface, shading_normal(surface, material), is_tilted));
    let view = surface.view * frame;
    return Site(material, frame, vec3f(view.xy, max(view.z, 1e-6)));
}

struct Draws {
    square: vec2f,
    lobe: f32,
}

struct Scattered {
    direction: vec3f,
    weight: vec3f,
    // 0 for an exact direction.
    density: f32,
}

// An evaluation has the BSDF times the light's cosine in xyz, and the density in w.
fn scattered(direction: vec3f, evaluated: vec4f, is_sharp: bool, is_valid: bool) -> Scattered {
    let weight = select(BLACK, evaluated.xyz / max(evaluated.w, 1e-30), is_valid && evaluated.w > 1e-30);
    return Scattered(direction, weight, select(evaluated.w, 0.0, is_sharp));
}

fn lobe_if(counts: bool, value: vec3f, density: f32) -> vec4f {
    return select(vec4f(0.0), vec4f(value, density), counts);
}

fn below(direction: vec3f) -> vec3f {
    return vec3f(direction.xy, -direction.z);
}

// Only the member of the pipeline's kind is filled.
struct Material {
    diffuse: Diffuse,
    metal: Metal,
    glass: Glass,
    phong: Phong,
    conductor: Conductor,
    rough_glass: RoughGlass,
    principled: Principled,
    // For the denoiser: its colour, and whether it is smooth enough to show other things in its place.
    albedo: vec3f,
    shows_more: bool,
    is_exact: bool,
    transmits: bool,
}

fn material_load(surface: Surface, site: Site) -> Material {
    var own: Material;
    if KIND == KIND_DIFFUSE {
        own.diffuse = Diffuse(color_in(surface, site.material, SLOT_COLOR), variant_of(site.material) == SCATTER_BALL);
        own.albedo = own.diffuse.color;
    } else if KIND == KIND_METAL {
        own.metal = Metal(color_in(surface, site.material, SLOT_COLOR), share_in(site.material, SLOT_ROUGHNESS));
        own.albedo = own.metal.color;
        own.shows_more = own.metal.fuzz < 3.0 * POLISHED * POLISHED;
    } else if KIND == KIND_GLASS {
        own.glass = glass_load(surface, site);
        own.albedo = own.glass.color;
        own.shows_more = true;
        own.is_exact = true;
        own.transmits = !own.glass.is_thin;
    } else if KIND == KIND_PHONG {
        own.phong = phong_load(surface, site);
        own.albedo = own.phong.diffuse;
    } else if KIND == KIND_CONDUCTOR {
        own.conductor = conductor_load(surface, site);
        own.albedo = conductor_reflectance(own.conductor, 1.0);
        own.shows_more = own.conductor.facets.roughness < POLISHED;
    } else if KIND == KIND_ROUGH_GLASS {
        let boundary = Boundary(ior_of(site.material), variant_of(site.material), 1.0);
        let color = color_in(surface, site.material, SLOT_COLOR);
        own.rough_glass = rough_glass_new(surface, site, facets_load(surface, site), boundary, color);
        own.albedo = own.rough_glass.passed;
        own.shows_more = own.rough_glass.facets.roughness < POLISHED;
        own.transmits = true;
    } else if HAS_PRINCIPLED && KIND == KIND_PRINCIPLED {
        let principled = principled_load(surface, site);
        own.principled = principled;
        own.albedo = principled.color;
        own.shows_more = principled.facets.roughness < POLISHED && principled.matte < 0.25;
        own.is_exact = principled.facets.is_sharp && principled.matte == 0.0 && !has_layers(principled.layers);
        own.transmits = principled.thin + principled.solid > 0.0;
    }
    return own;
}

fn material_eval(own: Material, view: vec3f, light: vec3f) -> vec4f {
    if KIND == KIND_DIFFUSE {
        return diffuse_eval(own.diffuse, light);
    } else if KIND == KIND_METAL {
        return metal_eval(own.metal, view, light);
    } else if KIND == KIND_PHONG {
        return phong_eval(own.phong, view, light);
    } else if KIND == KIND_CONDUCTOR {
        return conductor_lobes(own.conductor, view, light, false);
    } else if KIND == KIND_ROUGH_GLASS {
        return rough_glass_lobes(own.rough_glass, view, light, false);
    } else if HAS_PRINCIPLED && KIND == KIND_PRINCIPLED {
        return principled_lobes(own.principled, view, light, false);
    }
    return vec4f(0.0);
}

fn material_sample(own: Material, view: vec3f, draws: Draws) -> Scattered {
    if KIND == KIND_DIFFUSE {
        return diffuse_sample(own.diffuse, draws);
    } else if KIND == KIND_METAL {
        return metal_sample(own.metal, view, draws);
    } else if KIND == KIND_GLASS {
        return glass_sample(own.glass, view, draws);
    } else if KIND == KIND_PHONG {
        return phong_sample(own.phong, view, draws);
    } else if KIND == KIND_CONDUCTOR {
        return conductor_sample(own.conductor, view, draws);
    } else if KIND == KIND_ROUGH_GLASS {
        let chosen = rough_glass_direction(own.rough_glass, view, draws);
        let is_sharp = own.rough_glass.facets.is_sharp;
        return scattered(chosen.xyz, rough_glass_lobes(own.rough_glass, view, chosen.xyz, is_sharp), is_sharp,
            chosen.w > 0.0);
    } else if HAS_PRINCIPLED && KIND == KIND_PRINCIPLED {
        return principled_sample(own.principled, view, draws);
    }
    return Scattered();
}

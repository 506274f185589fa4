// What lies over a principled base: a clear coat on top, and sheen below that.

struct Layers {
    coat: f32,
    coat_facets: Facets,
    // Within the base's frame.
    coat_frame: mat3x3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
}

// How the layers treat the light along one direction.
struct Passage {
    past_coat: f32,
    past_both: f32,
    sheen_albedo: f32,
}

fn has_layers(own: Layers) -> bool {
    return HAS_LAYERS && own.coat + largest(own.sheen_color) > 0.0;
}

fn layers_load(surface: Surface, site: Site) -> Layers {
    var own: Layers;
    own.coat = share_in(site.material, SLOT_CLEARCOAT);
    own.sheen_color = saturate(input(site.material, SLOT_SHEEN_COLOR));
    if has_layers(own) {
        let is_tilted = cell(site.material, SLOT_CLEARCOAT_NORMAL).w != 0u || surface.is_smooth;
        let normal = mirror_safe(surface, mapped_normal(surface, site.material, SLOT_CLEARCOAT_NORMAL), is_tilted);
        own.coat_frame = frame_around(normal * site.frame);
        own.coat_facets = facets_new(share_in(site.material, SLOT_CLEARCOAT_ROUGHNESS));
        own.sheen_roughness = max(share_in(site.material, SLOT_SHEEN_ROUGHNESS), LEAST_SHEEN_ROUGHNESS);
    }
    return own;
}

fn passage_at(own: Layers, coat_cosine: f32, cosine: f32) -> Passage {
    if !has_layers(own) {
        return Passage(1.0, 1.0, 0.0);
    }
    let loss = albedo_at(SHEET_LOSS, coat_cosine, own.coat_facets.roughness);
    let slanted = albedo_at(SHEET_GRAZING, coat_cosine, own.coat_facets.roughness);
    let past_coat = max(1.0 - own.coat * ((1.0 - loss - slanted) * COAT_REFLECTANCE + slanted), 0.0);
    let sheen_albedo = albedo_at(SHEET_SHEEN, cosine, own.sheen_roughness);
    return Passage(past_coat, past_coat * (1.0 - largest(own.sheen_color) * min(sheen_albedo, 1.0)), sheen_albedo);
}

fn passage(own: Layers, direction: vec3f) -> Passage {
    return passage_at(own, dot(own.coat_frame[2], direction), direction.z);
}

// The coat's value and density.
fn coat_eval(own: Layers, view: vec3f, light: vec3f) -> vec2f {
    let local_view = view * own.coat_frame;
    let local_light = light * own.coat_frame;
    if local_view.z <= 0.0 || local_light.z <= 0.0 {
        return vec2f(0.0);
    }
    let once = reflection_glint(own.coat_facets, local_view, local_light);
    return vec2f(own.coat * schlick(COAT_REFLECTANCE, once.cosine) * once.value, once.density);
}

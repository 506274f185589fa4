// glTF's material: a mix of metal, matte plastic and glass, under layers.

// How the base's facets treat the light along one direction.
struct Side {
    loss: f32,
    head_on: f32,
    slanted: f32,
}

fn side_new(loss: f32, slanted: f32) -> Side {
    return Side(loss, max(1.0 - loss - slanted, 0.0), slanted);
}

struct Principled {
    facets: Facets,
    color: vec3f,
    // The shares of the surface, which sum to 1.
    metal: f32,
    matte: f32,
    thin: f32,
    solid: f32,
    f0: vec3f,
    f90: f32,
    is_pane: bool,
    glass: RoughGlass,
    layers: Layers,
    outward: Passage,
    diffused: vec3f,
    returned_above: vec3f,
    returned_below: vec3f,
    // Of the matte lobe, the gloss, and the images of those two below a thin sheet: clear, then matte.
    chances: vec4f,
    // Of solid glass, the coat and the sheen.
    more_chances: vec3f,
}

fn side_at(own: Principled, cosine: f32) -> Side {
    return side_new(albedo_at(SHEET_LOSS, cosine, own.facets.roughness),
        albedo_at(SHEET_GRAZING, cosine, own.facets.roughness));
}

fn gloss_of(own: Principled, side: Side) -> f32 {
    return largest(own.f0) * side.head_on + own.f90 * side.slanted;
}

fn principled_reflectance(own: Principled, cosine: f32) -> vec3f {
    return own.f0 + (own.f90 - own.f0) * grazing(cosine);
}

fn principled_through(own: Principled, view: vec3f) -> vec3f {
    let share = own.thin * own.outward.past_both * (1.0 - largest(principled_reflectance(own, view.z)));
    return select(BLACK, own.color * share, own.is_pane);
}

fn is_solid(own: Principled) -> bool {
    return HAS_TRANSMISSION && own.solid > 0.0;
}

// The mean share of the light that reaches the matte base.
fn mean_reaching(own: Principled, usual: Side) -> f32 {
    if !has_layers(own.layers) {
        return 1.0 - gloss_of(own, usual);
    }
    var sum = 0.0;
    for (var point = 0u; point < 4u; point++) {
        let cosine = RULE_COSINES[point];
        sum += (1.0 - gloss_of(own, side_at(own, cosine))) * passage_at(own.layers, cosine, cosine).past_both
            * RULE_WEIGHTS[point];
    }
    return sum;
}

fn principled_load(surface: Surface, site: Site) -> Principled {
    var own: Principled;
    let specular = share_in(site.material, SLOT_SPECULAR);
    let specular_color = input(site.material, SLOT_SPECULAR_COLOR);
    let ior = ior_of(site.material);
    own.facets = facets_new(share_in(site.material, SLOT_ROUGHNESS));
    own.color = color_in(surface, site.material, SLOT_COLOR);
    own.metal = share_in(site.material, SLOT_METALLIC);
    let clear = (1.0 - own.metal) * share_in(site.material, SLOT_TRANSMISSION);
    own.matte = 1.0 - own.metal - clear;
    own.thin = select(0.0, clear, has_switch(site.material, THIN));
    own.solid = clear - own.thin;
    own.f0 = saturate(specular_color * head_on_of(ior)) * specular;
    own.f90 = specular * saturate(head_on_of(ior) * 1e3);
    own.is_pane = is_pane(site.material) && own.facets.is_sharp;
    if is_solid(own) {
        own.glass = rough_glass_new(surface, site, own.facets, Boundary(ior, FRESNEL_EXACT, specular), own.color);
        own.glass.reflected = select(WHITE, saturate(specular_color), surface.contact.front);
    }
    own.layers = layers_load(surface, site);
    return faced(own, site.view);
}

// With what depends on the view.
fn faced(bare: Principled, view: vec3f) -> Principled {
    var own = bare;
    let side = side_at(own, view.z);
    let usual =
        side_new(albedo_mean(SHEET_LOSS, own.facets.roughness), albedo_mean(SHEET_GRAZING, own.facets.roughness));
    own.outward = passage(own.layers, view);
    let brightest = largest(own.color);
    let past = own.outward.past_both;
    let gloss = gloss_of(own, side);
    let loss = select(side.loss, 0.0, own.facets.is_sharp);
    let reaching = max(1.0 - gloss, 0.0) * past;
    let mean_loss = max(usual.loss, 1e-12);
    let bounced = many_bounces(mean_schlick(own.color), mean_loss) * own.metal;
    own.diffused = own.color * (own.matte * reaching / max(mean_reaching(own, usual), 1e-6));
    own.returned_above = bounced * (loss / mean_loss);
    own.returned_below = own.color * (own.thin * loss / mean_loss);
    own.chances = vec4f(
        own.matte * reaching * brightest + past * largest(bounced) * loss,
        past * (own.metal * (brightest * side.head_on + side.slanted) + (own.matte + own.thin) * gloss),
        select(past * own.thin * brightest * max(1.0 - loss - gloss, 0.01), 0.0, own.is_pane),
        past * own.thin * brightest * loss,
    );
    let sheen = own.outward.past_coat * largest(own.layers.sheen_color) * clamp(own.outward.sheen_albedo, 0.02, 1.0);
    own.more_chances = vec3f(past * own.solid, 1.0 - own.outward.past_coat, sheen);
    let total = TINY + dot(own.chances, vec4f(1.0)) + dot(own.more_chances, WHITE);
    own.chances /= total;
    own.more_chances /= total;
    return own;
}

// With `is_sharp`, of the exact directions, and otherwise of all others.
fn principled_lobes(own: Principled, view: vec3f, light: vec3f, is_sharp: bool) -> vec4f {
    let is_above = light.z > 0.0;
    let is_beneath = light.z < 0.0;
    let inward = passage(own.layers, light);
    var sum = vec4f(0.0);
    if has_layers(own.layers) {
        let coat = coat_eval(own.layers, view, light);
        let counts = (is_above || own.thin + own.solid == 0.0) && is_sharp == own.layers.coat_facets.is_sharp;
        sum += lobe_if(counts, vec3f(coat.x), own.more_chances.y * coat.y);
        if is_above && !is_sharp {
            let share = min(own.outward.past_coat, inward.past_coat)
                / max(max(own.outward.sheen_albedo, inward.sheen_albedo), 1.0);
            let value = sheen_value(own.layers.sheen_roughness, view, light);
            sum += vec4f(own.layers.sheen_color * (value * share), own.more_chances.z / TAU);
        }
    }
    let past = min(own.outward.past_both, inward.past_both);
    let side = side_at(own, light.z);
    let matte = own.diffused * (max(1.0 - gloss_of(own, side), 0.0) * inward.past_both)
        + own.returned_above * (past * side.loss);
    sum += lobe_if(is_above && !is_sharp, matte, own.chances.x) * (abs(light.z) / PI);
    sum +=
        lobe_if(is_beneath && !is_sharp, own.returned_below * (past * side.loss), own.chances.w) * (abs(light.z) / PI);

    let once = reflection_glint(own.facets, view, vec3f(light.xy, abs(light.z)));
    let reflectance = principled_reflectance(own, once.cosine);
    let counts = is_sharp == own.facets.is_sharp;
    let gloss = reflectance * (own.matte + own.thin) + schlick_color(own.color, once.cosine) * own.metal;
    sum += lobe_if(is_above && counts, gloss * (past * once.value), own.chances.y * once.density);
    let clear = own.color * (own.thin * (1.0 - largest(reflectance)) * past * once.value);
    sum += lobe_if(is_beneath && counts && !own.is_pane, clear, own.chances.z * once.density);
    if is_solid(own) {
        sum += rough_glass_lobes(own.glass, view, light, is_sharp) * vec4f(vec3f(own.solid * past), own.more_chances.x);
    }
    return sum;
}

fn principled_sample(own: Principled, view: vec3f, draws: Draws) -> Scattered {
    // Where each lobe's share of the draw ends.
    let ends = own.chances + vec4f(0.0, own.chances.x, own.chances.x + own.chances.y, dot(own.chances.xyz, WHITE));
    let more_ends = ends.w + own.more_chances + vec3f(0.0, own.more_chances.x, own.more_chances.x + own.more_chances.y);
    let lobe = u32(dot(step(ends, vec4f(draws.lobe)), vec4f(1.0)) + dot(step(more_ends, vec3f(draws.lobe)), WHITE));
    var direction = warp_cosine(draws.square);
    var is_valid = true;
    var is_sharp = false;
    if lobe == 1u || lobe == 2u {
        direction = mirrored(view, facets_sample(own.facets, view, draws.square));
        is_valid = direction.z > 0.0;
        is_sharp = own.facets.is_sharp;
    } else if lobe == 4u && is_solid(own) {
        let within = saturate((draws.lobe - ends.w) / own.more_chances.x);
        let chosen = rough_glass_direction(own.glass, view, Draws(draws.square, within));
        direction = chosen.xyz;
        is_valid = chosen.w > 0.0;
        is_sharp = own.facets.is_sharp;
    } else if lobe == 5u && has_layers(own.layers) {
        let local_view = view * own.layers.coat_frame;
        let off_coat = mirrored(local_view, facets_sample(own.layers.coat_facets, local_view, draws.square));
        direction = own.layers.coat_frame * off_coat;
        is_valid = off_coat.z > 0.0 && (direction.z > 0.0 || own.thin + own.solid == 0.0);
        is_sharp = own.layers.coat_facets.is_sharp;
    } else if lobe == 6u {
        direction = warp_direction(1.0 - draws.square.x, draws.square.y);
    }
    direction = select(direction, below(direction), lobe == 2u || lobe == 3u);
    return scattered(direction, principled_lobes(own, view, direction, is_sharp), is_sharp, is_valid);
}

// Phong's reflection model, and the nearest thing to it that a path can scatter from.

struct Phong {
    diffuse: vec3f,
    specular: vec3f,
    shininess: f32,
}

// The nearest look of any material.
fn phong_look(surface: Surface, material: u32) -> Phong {
    let is_metal = kind_of(material) == KIND_METAL || kind_of(material) == KIND_CONDUCTOR;
    let specular = max(input(material, SLOT_LOOK_SPECULAR), BLACK) * select(WHITE, surface.tint.xyz, is_metal);
    return Phong(color_in(surface, material, SLOT_LOOK_DIFFUSE), specular,
        max(input(material, SLOT_LOOK_SHININESS).x, 0.0));
}

// Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ, which is nothing where N·L ≤ 0.
fn phong_reflection(own: Phong, normal: vec3f, view: vec3f, light: vec3f) -> vec3f {
    let cosine = dot(normal, light);
    let highlight = power(min(dot(mirrored(light, normal), view), 1.0), own.shininess);
    return select(BLACK, own.diffuse * cosine + own.specular * highlight, cosine > 0.0);
}

fn highlight_albedo(own: Phong) -> vec3f {
    return own.specular * 2.0 / (own.shininess + 1.0);
}

fn highlight_chance(own: Phong) -> f32 {
    let highlight = largest(highlight_albedo(own));
    return highlight / max(highlight + largest(own.diffuse), TINY);
}

fn phong_load(surface: Surface, site: Site) -> Phong {
    let own = phong_look(surface, site.material);
    let excess = max(largest(own.diffuse + highlight_albedo(own)), 1.0);
    return Phong(own.diffuse / excess, own.specular / excess, own.shininess);
}

fn phong_eval(own: Phong, view: vec3f, light: vec3f) -> vec4f {
    let alignment = dot(mirrored(view, UP), light);
    let highlight = select(0.0, power(min(alignment, 1.0), own.shininess), alignment > 0.0);
    let density = mix(light.z / PI, highlight * (own.shininess + 1.0) / TAU, highlight_chance(own));
    return lobe_if(light.z > 0.0, (own.diffuse * light.z + own.specular * highlight) / PI, density);
}

fn phong_sample(own: Phong, view: vec3f, draws: Draws) -> Scattered {
    var direction = warp_cosine(draws.square);
    if draws.lobe < highlight_chance(own) {
        let cosine = power(1.0 - draws.square.x, 1.0 / (own.shininess + 1.0));
        direction = frame_around(mirrored(view, UP)) * warp_direction(cosine, draws.square.y);
    }
    return scattered(direction, phong_eval(own, view, direction), false, true);
}

// A rough surface as countless tiny mirrors whose normals follow the GGX distribution.

struct Facets {
    // 0 where sharp.
    roughness: f32,
    is_sharp: bool,
    is_anisotropic: bool,
    // Along the tangent and across it.
    alpha: vec2f,
    tangent: vec2f,
}

// Light that goes by way of the facets with one normal, before the share that they reflect or refract.
struct Glint {
    cosine: f32,
    value: f32,
    density: f32,
}

fn facets_new(roughness: f32) -> Facets {
    let is_sharp = roughness < SHARP_ROUGHNESS;
    let alpha = select(roughness * roughness, SHARP_ALPHA, is_sharp);
    return Facets(select(roughness, 0.0, is_sharp), is_sharp, false, vec2f(alpha), vec2f(1.0, 0.0));
}

fn facets_load(surface: Surface, site: Site) -> Facets {
    var own = facets_new(share_in(site.material, SLOT_ROUGHNESS));
    if !HAS_MAPPED || !has_switch(site.material, ANISOTROPIC) {
        return own;
    }
    let u = unit_any(surface.mappings[0].along_u) * site.frame;
    let v = unit_any(surface.mappings[0].along_v) * site.frame;
    let turn = cos_sin_turns(input(site.material, SLOT_ROTATION).x / 360.0)
        * vec2f(1.0, select(1.0, -1.0, cross(u, v).z < 0.0));
    own.tangent = unit(vec3f(u.x * turn.x - u.y * turn.y + 1e-12, u.x * turn.y + u.y * turn.x, 0.0)).xy;
    own.is_anisotropic = true;
    if !own.is_sharp {
        own.alpha.y =
            max(own.alpha.x * (1.0 - share_in(site.material, SLOT_ANISOTROPY)), SHARP_ROUGHNESS * SHARP_ROUGHNESS);
    }
    return own;
}

// Into the frame whose x is the tangent.
fn aligned(own: Facets, direction: vec3f) -> vec3f {
    return vec3f(dot(direction.xy, own.tangent), direction.y * own.tangent.x - direction.x * own.tangent.y,
        direction.z);
}

fn stretched(own: Facets, direction: vec3f) -> vec3f {
    return direction * vec3f(own.alpha, 1.0);
}

// A normal, by how much of the view its facets fill.
fn facets_sample(own: Facets, view: vec3f, square: vec2f) -> vec3f {
    let seen = unit(stretched(own, aligned(own, view)));
    let normal = stretched(own, warp_direction((1.0 - square.x) * (seen.z + 1.0) - seen.z, square.y) + seen);
    let turned = own.tangent * normal.x + vec2f(-own.tangent.y, own.tangent.x) * normal.y;
    return select(unit(vec3f(turned, max(normal.z, 1e-9))), UP, own.is_sharp);
}

fn glint(own: Facets, view: vec3f, light: vec3f, normal: vec3f, spreading: f32) -> Glint {
    let squeezed = aligned(own, normal) / vec3f(own.alpha, 1.0);
    let ellipse = dot(squeezed, squeezed);
    let facets = spreading * 2.0 / (ellipse * own.alpha.x * ellipse * own.alpha.y * PI);
    let view_extent = length(stretched(own, aligned(own, view)));
    let light_extent = length(stretched(own, aligned(own, light)));
    let value = facets * abs(light.z) / (view_extent * abs(light.z) + light_extent * abs(view.z));
    return Glint(dot(view, normal), value, facets / (abs(view.z) + view_extent));
}

fn reflection_glint(own: Facets, view: vec3f, light: vec3f) -> Glint {
    return glint(own, view, light, unit(view + light), 0.25);
}

// It has no value where no facet bends the one into the other.
fn refraction_glint(own: Facets, view: vec3f, light: vec3f, ratio: f32) -> Glint {
    let halfway = light + view * ratio;
    let normal = unit(flip(halfway, halfway.z < 0.0));
    let cosines = vec2f(dot(view, normal), -dot(light, normal));
    if any(cosines <= vec2f(0.0)) {
        return Glint();
    }
    return glint(own, view, light, normal, cosines.x * cosines.y / dot(halfway, halfway));
}

fn mirrored(view: vec3f, normal: vec3f) -> vec3f {
    return normal * (dot(view, normal) * 2.0) - view;
}

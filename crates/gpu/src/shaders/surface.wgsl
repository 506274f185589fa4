// What is known of a hit once it has won.

struct Surface {
    contact: Contact,
    view: vec3f,
    id: u32,
    instance: u32,
    is_smooth: bool,
    smooth_normal: vec3f,
    size: f32,
    // Multiplies the material's colour and alpha.
    tint: vec4f,
    mappings: array<Mapping, 2>,
}

// With no flags for a miss.
fn material_of(hit: Hit) -> u32 {
    if hit.id == ID_NONE {
        return 0u;
    } else if is_placed(hit.instance) {
        return bits(INSTANCES, hit.instance, 3u).w;
    }
    return word(MATERIALS + (hit.id >> ID_KIND_SHIFT), row_of(hit.id));
}

fn surface_at(ray: Ray, hit: Hit, material: u32) -> Surface {
    let local = local_ray(ray, hit.instance);
    var own: Surface;
    own.contact = shape_contact(local.ray, Hit(hit.distance * local.stretch, hit.id, 0u));
    own.view = -ray.direction;
    own.id = hit.id;
    own.instance = hit.instance;
    own.tint = vec4f(1.0);
    let tints = TINTS + (hit.id >> ID_KIND_SHIFT);
    if row_of(hit.id) < rows_in(tints) {
        own.tint = row(tints, row_of(hit.id), 0u);
    }
    if is_triangle(hit.id) {
        let face = bits(FACES, row_of(hit.id), 0u);
        own.smooth_normal =
            mat3x3f(vertex_normal(face.x), vertex_normal(face.y), vertex_normal(face.z)) * own.contact.local;
        own.is_smooth = largest(abs(own.smooth_normal)) > 1e-3;
        own.size = longest_edge(corners_of(hit.id));
        if has(face.w, FACE_COLORS) {
            let colors = at_corners(COLORS, face);
            own.tint *= colors[0] + (colors[1] - colors[0]) * own.contact.local.y
                + (colors[2] - colors[0]) * own.contact.local.z;
        }
    }
    if HAS_MAPPED && has(material, MAPPED) {
        own.mappings = shape_mappings(hit.id, own.contact);
    }
    if is_placed(hit.instance) {
        let place = placed(hit.instance);
        own.contact = world_contact(place, own.contact);
        own.smooth_normal = place.inverse * own.smooth_normal;
        own.size *= max(max(length(place.forward[0]), length(place.forward[1])), length(place.forward[2]));
        own.mappings = array(world_mapping(place, own.mappings[0]), world_mapping(place, own.mappings[1]));
    }
    let blended = unit_any(own.smooth_normal);
    own.smooth_normal =
        select(own.contact.normal, flip(blended, dot(blended, own.contact.normal) < 0.0), own.is_smooth);
    return own;
}

fn world_mapping(place: Placed, mapping: Mapping) -> Mapping {
    return Mapping(mapping.uv, mapping.along_u * place.forward, mapping.along_v * place.forward);
}

// A ray that leaves on the side that was hit, or on the other if it goes `through`.
fn spawn(surface: Surface, direction: vec3f, through: bool) -> Ray {
    let origin = surface.contact.point + flip(surface.contact.normal, through) * surface.contact.clearance;
    return Ray(origin, surface.id ^ u32(through), direction, surface.instance);
}

fn go_on(surface: Surface) -> Ray {
    return spawn(surface, -surface.view, true);
}

fn is_astray(surface: Surface, direction: vec3f, through: bool) -> bool {
    return dot(direction, flip(surface.contact.normal, through)) <= 0.0;
}

// Bends a direction that is astray until it just clears the facet's plane.
fn bend(surface: Surface, direction: vec3f, through: bool) -> vec3f {
    let normal = flip(surface.contact.normal, through);
    return select(direction, unit(across(direction, normal) + normal * GRAZING),
        is_astray(surface, direction, through));
}

// Whether light can arrive at all, along the bent direction.
fn may_arrive(surface: Surface, direction: vec3f, reach: f32, through: bool) -> bool {
    let is_faced = dot(direction, flip(surface.smooth_normal, through)) > 0.0;
    let is_let_in = job.terminator_fix != 0u && surface.is_smooth && is_faced && reach > surface.size * 2.0;
    return is_let_in || !is_astray(surface, direction, through);
}

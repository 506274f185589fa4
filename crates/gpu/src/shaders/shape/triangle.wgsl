// Triangles, with no gap between neighbours. Corners are the columns of a matrix.

fn at_corners(table: u32, face: vec4u) -> mat3x4f {
    return mat3x4f(row(table, face.x, 0u), row(table, face.y, 0u), row(table, face.z, 0u));
}

fn corners_of(id: u32) -> mat3x3f {
    let corners = at_corners(VERTICES, bits(FACES, row_of(id), 0u));
    return mat3x3f(corners[0].xyz, corners[1].xyz, corners[2].xyz);
}

// A compiler may fuse a product and a sum, and not alike for each corner or edge, unless it is told where.
fn projected(corner: vec3f, axes: mat3x3f) -> vec3f {
    return fma(vec3f(corner.z), axes[2], fma(vec3f(corner.y), axes[1], corner.x * axes[0]));
}

// The ends are put in one order, so that two triangles get exactly opposite values for the edge that they share.
fn edge_weight(p: vec2f, q: vec2f) -> f32 {
    let is_swapped = p.x > q.x || (p.x == q.x && p.y > q.y);
    let ends = select(vec4f(p, q), vec4f(q, p), is_swapped);
    let weight = select(fma(ends.y, ends.z, -(ends.x * ends.w)), 0.0, all(p == q));
    return select(weight, -weight, is_swapped);
}

// Each corner's weight, not yet divided by their sum, and its distance along the ray.
fn project(corners: mat3x3f, ray: Ray) -> mat2x3f {
    let axes = transpose(frame_around(ray.direction));
    let a = projected(corners[0] - ray.origin, axes);
    let b = projected(corners[1] - ray.origin, axes);
    let c = projected(corners[2] - ray.origin, axes);
    let weights = vec3f(edge_weight(b.xy, c.xy), edge_weight(c.xy, a.xy), edge_weight(a.xy, b.xy));
    return mat2x3f(weights, vec3f(a.z, b.z, c.z));
}

fn triangle_intersect(corners: mat3x3f, id: u32, ray: Ray) -> Hit {
    let seen = project(corners, ray);
    let back = all(seen[0] <= BLACK);
    if all(seen[0] >= BLACK) == back || (ray.left & ~ID_INSIDE) == id {
        return Hit(0.0, ID_NONE, 0u);
    }
    let distance = dot(seen[0] / dot(seen[0], WHITE), seen[1]);
    return hit_if(distance > 0.0, distance + select(0.0, largest(abs(seen[1])) * BACK_FACE_HANDICAP, back), id, back);
}

// The unit normal and the area.
fn triangle_plane(corners: mat3x3f) -> vec4f {
    let crossed = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let normal = unit_any(crossed);
    return vec4f(normal, dot(crossed, normal) * 0.5);
}

fn longest_edge(corners: mat3x3f) -> f32 {
    return max(max(length(corners[1] - corners[0]), length(corners[2] - corners[1])), length(corners[0] - corners[2]));
}

fn triangle_contact(ray: Ray, hit: Hit) -> Contact {
    let corners = corners_of(hit.id);
    let plane = triangle_plane(corners);
    let size = longest_edge(corners);
    let per_height = size / max(plane.w, TINY);
    let margin = min((largest(abs(corners[0])) + size * 4.0) * per_height * (2.0 * ROUNDING), 1.0 / 3.0);
    var weights = abs(project(corners, ray)[0]);
    weights = max(weights / max(dot(weights, WHITE), TINY), vec3f(margin));
    weights /= dot(weights, WHITE);
    let point = corners[0] + ((corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z);
    let clearance = (size * min(size * per_height, 64.0) + dot(abs(point), abs(plane.xyz))) * ROUNDING;
    let behind = has(hit.id, ID_INSIDE);
    return Contact(point, flip(plane.xyz, behind), !behind, clearance, weights);
}

fn vertex_normal(vertex: u32) -> vec3f {
    let packed = bits(VERTICES, vertex, 0u).w;
    let point = vec2f(vec2u(packed & 0xffffu, packed >> 16u)) - 32768.0;
    let z = 32767.0 - abs(point.x) - abs(point.y);
    let fold = max(-z, 0.0);
    return select(unit(vec3f(point - vec2f(copysign(fold, point.x), copysign(fold, point.y)), z)), BLACK, packed == 0u);
}

// From the bare mapping to the one with these coordinates at the corners.
fn remap(bare: Mapping, a: vec2f, b: vec2f, c: vec2f) -> Mapping {
    let uv = a * (1.0 - (bare.uv.x + bare.uv.y)) + (b * bare.uv.x + c * bare.uv.y);
    let first = b - a;
    let second = c - a;
    let area = first.x * second.y - first.y * second.x;
    if abs(area) <= 1e-18 {
        return Mapping(uv, bare.along_u, bare.along_v);
    }
    let along_u = bare.along_u * second.y - bare.along_v * first.y;
    return Mapping(uv, along_u / area, (bare.along_v * first.x - bare.along_u * second.x) / area);
}

fn with_tangents(mapping: Mapping, tangent: vec3f, bitangent: vec3f) -> Mapping {
    return Mapping(mapping.uv, tangent * length(mapping.along_u), bitangent * length(mapping.along_v));
}

fn triangle_mappings(id: u32, contact: Contact) -> array<Mapping, 2> {
    let face = bits(FACES, row_of(id), 0u);
    let corners = corners_of(id);
    let bare = Mapping(contact.local.yz, corners[1] - corners[0], corners[2] - corners[0]);
    var mappings = array(bare, bare);
    if has(face.w, FACE_UVS) {
        let uvs = at_corners(UVS, face);
        mappings = array(remap(bare, uvs[0].xy, uvs[1].xy, uvs[2].xy), remap(bare, uvs[0].zw, uvs[1].zw, uvs[2].zw));
    }
    if has(face.w, FACE_TANGENTS) {
        let given = at_corners(TANGENTS, face) * contact.local;
        let tangent = unit(given.xyz);
        let bitangent = cross(flip(contact.normal, contact.front == (given.w < 0.0)), tangent);
        if any(given.xyz != BLACK) {
            return array(with_tangents(mappings[0], tangent, bitangent),
                with_tangents(mappings[1], tangent, bitangent));
        }
    }
    return mappings;
}

fn triangle_aim(id: u32, start: vec3f, square: vec2f) -> Aim {
    let corners = corners_of(id);
    let plane = triangle_plane(corners);
    let place = square - min(square.x, square.y) * 0.5;
    let offset = corners[0] - start + (corners[1] - corners[0]) * place.x + (corners[2] - corners[0]) * place.y;
    return aim_by_area(offset, plane.xyz, plane.w);
}

// The intersection stage: one ray through the tree that `tree.rs` lays out.

// On the stack, it takes a ray out of an instance. No leaf has this number.
const LEAVE = ID_NONE - 1u;

// Not within `trace`, where it would be cleared for every ray.
var<private> stack: array<u32, STACK_SIZE>;

// A ray's form for box tests.
struct Slabs {
    scale: vec3f,
    // The origin, moved by its padding for the near planes and for the far ones.
    near: vec3f,
    far: vec3f,
}

fn slabs_of(ray: Ray) -> Slabs {
    let scale = vec3f(safe_recip(ray.direction.x), safe_recip(ray.direction.y), safe_recip(ray.direction.z));
    let padding = sign(scale) * (largest(abs(ray.origin)) * PADDING);
    return Slabs(scale, ray.origin + padding, ray.origin - padding);
}

// Where a ray crosses the near and the far plane of each child. `bytes` hold the children's least and greatest steps.
fn crossings(slabs: Slabs, axis: u32, corner: f32, step: f32, bytes: vec2u) -> mat2x4f {
    let ordered = select(bytes, bytes.yx, slabs.scale[axis] < 0.0);
    let shifts = vec4u(0u, 8u, 16u, 24u);
    let near = vec4f((vec4u(ordered.x) >> shifts) & vec4u(255u)) * step + corner;
    let far = vec4f((vec4u(ordered.y) >> shifts) & vec4u(255u)) * step + corner;
    return mat2x4f((near - slabs.near[axis]) * slabs.scale[axis], (far - slabs.far[axis]) * slabs.scale[axis]);
}

// The children that a ray enters within `reach`, the nearest first, and then ID_NONE.
fn entered(node: u32, slabs: Slabs, reach: f32) -> vec4u {
    let corner = bitcast<vec4f>(tree[node]);
    let least = tree[node + 1u];
    let greatest = tree[node + 2u];
    let children = tree[node + 3u];
    let x = crossings(slabs, 0u, corner.x, corner.w, vec2u(least.x, greatest.x));
    let y = crossings(slabs, 1u, corner.y, bitcast<f32>(least.w), vec2u(least.y, greatest.y));
    let z = crossings(slabs, 2u, corner.z, bitcast<f32>(greatest.w), vec2u(least.z, greatest.z));
    let near = max(max(x[0], y[0]), max(z[0], vec4f(0.0)));
    let enters = (near <= min(min(x[1], y[1]), min(z[1], vec4f(reach)))) & (children != vec4u(ID_NONE));
    // Positive floats sort as their bits do. The lowest two say which child it is.
    let keys = select(vec4u(ID_NONE), (bitcast<vec4u>(near) & vec4u(0x7ffffffcu)) | vec4u(0u, 1u, 2u, 3u), enters);
    let low = min(keys.xz, keys.yw);
    let high = max(keys.xz, keys.yw);
    let middle = vec2u(max(low.x, low.y), min(high.x, high.y));
    let sorted = vec4u(min(low.x, low.y), min(middle.x, middle.y), max(middle.x, middle.y), max(high.x, high.y));
    let is_odd = (sorted & vec4u(1u)) != vec4u(0u);
    let is_late = (sorted & vec4u(2u)) != vec4u(0u);
    let picked =
        select(select(children.xxxx, children.yyyy, is_odd), select(children.zzzz, children.wwww, is_odd), is_late);
    return select(picked, vec4u(ID_NONE), sorted == vec4u(ID_NONE));
}

fn test_leaf(at: u32, first: vec4u, ray: Ray) -> Hit {
    let point = bitcast<vec3f>(first.xyz);
    if is_triangle(first.w) {
        let corners = mat3x3f(point, bitcast<vec3f>(tree[at + 1u].xyz), bitcast<vec3f>(tree[at + 2u].xyz));
        return triangle_intersect(corners, first.w, ray);
    } else if is_sphere(first.w) {
        return sphere_intersect(vec4f(point, bitcast<f32>(tree[at + 1u].x)), first.w, ray, job.method == METHOD_PATH);
    } else if is_cylinder(first.w) {
        return cylinder_intersect(first.w, ray);
    } else if is_flat(first.w) {
        return flat_intersect(first.w, ray);
    }
    return Hit(0.0, ID_NONE, 0u);
}

fn is_nearer(hit: Hit, best: Hit) -> bool {
    let wins_tie = hit.id < best.id || (hit.id == best.id && hit.instance < best.instance);
    return hit.id != ID_NONE && (hit.distance < best.distance || (hit.distance == best.distance && wins_tie));
}

// The nearest hit within `reach`, or with `takes_any` the first that is found.
fn trace(ray: Ray, reach: f32, takes_any: bool) -> Hit {
    var best = Hit(reach, ID_NONE, 0u);
    var size = 0u;
    var tops = 0u;
    var child = ID_NONE;
    var instance = 0u;
    var local = local_ray(ray, 0u);
    var slabs = slabs_of(ray);
    loop {
        if child == ID_NONE {
            if size > 0u {
                size--;
                child = stack[size];
            } else if tops < rows_in(TOPS) {
                child = word(TOPS, tops);
                tops++;
            } else {
                break;
            }
        }
        if !has(child, LEAF) {
            let children = entered(child, slabs, min(best.distance, FAR / max(local.stretch, 1.0)) * local.stretch);
            stack[size] = children.w;
            size += u32(children.w != ID_NONE);
            stack[size] = children.z;
            size += u32(children.z != ID_NONE);
            stack[size] = children.y;
            size += u32(children.y != ID_NONE);
            child = children.x;
            continue;
        }
        // Leaving an instance is entering none.
        var first = vec4u(0u, ID_NONE, 0u, INSTANCE << ID_KIND_SHIFT);
        if child != LEAVE {
            first = tree[child & ~LEAF];
        }
        if HAS_INSTANCES && first.w >> ID_KIND_SHIFT == INSTANCE {
            instance = first.x;
            child = first.y;
            local = local_ray(ray, instance);
            slabs = slabs_of(local.ray);
            stack[size] = LEAVE;
            size += u32(instance != 0u);
            continue;
        }
        let found = test_leaf(child & ~LEAF, first, local.ray);
        let hit = Hit(found.distance / local.stretch, found.id, instance);
        child = ID_NONE;
        if is_nearer(hit, best) {
            best = hit;
            if takes_any {
                break;
            }
        }
    }
    return best;
}

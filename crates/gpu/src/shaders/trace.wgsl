// One ray through the BVH that `bvh.rs` lays out. `localize` and `test_leaf` are recorded.
//
// A ray is its origin with the primitive that it left, and its direction with the instance. A hit is its distance, its
// primitive and its instance.

// On the stack, it takes a ray out of an instance. No leaf has this number.
const LEAVE = ID_NONE - 1u;

// Not within `trace`, where it would be cleared for every ray.
var<private> stack: array<u32, STACK_SIZE>;

// The ray in the space that is being walked, and how many times longer distances are there.
var<private> local_origin: vec4u;
var<private> local_direction: vec4u;
var<private> stretch: f32;

// A ray's form for box tests.
struct Slabs {
    scale: vec3f,
    // The origin, moved by its padding for the near planes and for the far ones.
    near: vec3f,
    far: vec3f,
}

fn local_slabs() -> Slabs {
    let origin = bitcast<vec3f>(local_origin.xyz);
    let direction = bitcast<vec3f>(local_direction.xyz);
    let scale = select(vec3f(1.0), vec3f(-1.0), direction < vec3f(0.0)) / max(abs(direction), vec3f(1e-20));
    let padding = sign(scale) * (max(max(abs(origin.x), abs(origin.y)), abs(origin.z)) * PADDING);
    return Slabs(scale, origin + padding, origin - padding);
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
    let corner = bitcast<vec4f>(bvh[node]);
    let least = bvh[node + 1u];
    let greatest = bvh[node + 2u];
    let children = bvh[node + 3u];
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

// The nearest hit within `reach`, or with `takes_any` the first that is found.
fn trace(origin: vec4u, direction: vec4u, reach: f32, takes_any: bool) -> vec4u {
    // Short enough to be stretched.
    var nearest = min(reach, 1e24);
    var best = vec2u(ID_NONE, 0u);
    var size = 0u;
    var tops = 0u;
    var child = ID_NONE;
    var instance = 0u;
    localize(origin, direction, 0u);
    var slabs = local_slabs();
    loop {
        if child == ID_NONE {
            if size > 0u {
                size--;
                child = stack[size];
            } else if tops < job.tops.y {
                child = bvh[job.tops.x + tops].x;
                tops++;
            } else {
                break;
            }
        }
        if child < LEAF {
            let children = entered(child, slabs, nearest * min(stretch, 1e14));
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
            first = bvh[child & ~LEAF];
        }
        if HAS_INSTANCES && first.w >> ID_KIND_SHIFT == INSTANCE {
            instance = first.x;
            child = first.y;
            localize(origin, direction, instance);
            slabs = local_slabs();
            stack[size] = LEAVE;
            size += u32(instance != 0u);
            continue;
        }
        let found = test_leaf(child & ~LEAF, first, local_origin, local_direction);
        let distance = bitcast<f32>(found.x) / stretch;
        let wins_tie = found.y < best.x || (found.y == best.x && instance < best.y);
        child = ID_NONE;
        if found.y != ID_NONE && (distance < nearest || (distance == nearest && wins_tie)) {
            nearest = distance;
            best = vec2u(found.y, instance);
            if takes_any {
                break;
            }
        }
    }
    return vec4u(bitcast<u32>(nearest), best, 0u);
}

// The shadow stage: light that counts only as far as nothing is in its way. `visibility` is recorded.

// The shadow rays that this thread has left, and the field of the sum that they are for.
var<private> left_shadows: vec2u;

// `light` has the ray's reach in its last word. `near` and `far` have the bodies that it starts in.
fn add_visible(field: u32, slot: u32, origin: vec4u, direction: vec4u, light: vec4u, near: vec4u, far: vec4u) {
    let arrived = visibility(origin, direction, light, bitcast<f32>(light.w), near, far);
    if any(bitcast<vec3f>(arrived.xyz) != vec3f(0.0)) {
        add(field, slot, arrived);
    }
}

// The same, by way of the stage.
fn leave_shadow(field: u32, slot: u32, origin: vec4u, direction: vec4u, light: vec4u, near: vec4u, far: vec4u) {
    let first = FIELD_SHADOWS + left_shadows.x * SHADOW_FIELDS;
    store(first, slot, origin);
    store(first + 1u, slot, direction);
    store(first + 2u, slot, light);
    if SHADOW_FIELDS > 3u {
        store(first + 3u, slot, near);
    }
    if SHADOW_FIELDS > 4u {
        store(first + 4u, slot, far);
    }
    left_shadows = vec2u(left_shadows.x + 1u, field);
}

// Their count takes the place of the path's hit.
fn queue_shadows(slot: u32) {
    if left_shadows.x > 0u {
        store(FIELD_HIT, slot, left_shadows.xyxy);
        push(QUEUE_SHADOWS, slot);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn shadows(@builtin(global_invocation_id) thread: vec3u) {
    let slot = queued_slot(QUEUE_SHADOWS, thread.x);
    if slot == ID_NONE {
        return;
    }
    let left = load(FIELD_HIT, slot);
    for (var number = 0u; number < left.x; number++) {
        let first = FIELD_SHADOWS + number * SHADOW_FIELDS;
        // Words of bodies that a scene has no fields for are not read.
        let near = load(first + min(3u, SHADOW_FIELDS - 1u), slot);
        let far = load(first + SHADOW_FIELDS - 1u, slot);
        add_visible(left.y, slot, load(first, slot), load(first + 1u, slot), load(first + 2u, slot), near, far);
    }
}

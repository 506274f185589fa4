// What paths carry, and the queues that hold their slots between stages.

// A density for a path that has gone only in exact directions since the camera, and for one that has since a blur.
const DIRECT = 0.0;
const SHARP = -1.0;

struct Queues {
    lengths: array<atomic<u32>, QUEUE_COUNT>,
    // From 1, the camera's.
    segment: u32,
    items: array<u32>,
}

fn queue_length(queue: u32) -> u32 {
    return atomicLoad(&queues.lengths[queue]);
}

fn queue_item(queue: u32, index: u32) -> u32 {
    return queues.items[queue * job.capacity + index];
}

fn push(queue: u32, slot: u32) {
    queues.items[queue * job.capacity + atomicAdd(&queues.lengths[queue], 1u)] = slot;
}

// Two queues take turns to hold the paths of a segment.
fn queue_of_segment(segment: u32) -> u32 {
    return QUEUE_PATHS + segment % 2u;
}

@compute @workgroup_size(1)
fn next_segment() {
    queues.segment++;
    for (var queue = 0u; queue < QUEUE_COUNT; queue++) {
        if queue != queue_of_segment(queues.segment) {
            atomicStore(&queues.lengths[queue], 0u);
        }
    }
}

struct State {
    throughput: vec3f,
    density: f32,
    // The normal by which lamps were chosen where it was scattered.
    receiver: vec3f,
    // The absorbing material that it is in, or 0.
    medium: u32,
}

fn load_state(slot: u32) -> State {
    let first = load(FIELD_THROUGHPUT, slot);
    var second = vec4u(0u);
    if HAS_LAMPS || HAS_MEDIA {
        second = paths[FIELD_RECEIVER * job.capacity + slot];
    }
    return State(first.xyz, first.w, bitcast<vec3f>(second.xyz), second.w);
}

fn store_state(slot: u32, state: State) {
    store(FIELD_THROUGHPUT, slot, vec4f(state.throughput, state.density));
    if HAS_LAMPS || HAS_MEDIA {
        paths[FIELD_RECEIVER * job.capacity + slot] = vec4u(bitcast<vec3u>(state.receiver), state.medium);
    }
}

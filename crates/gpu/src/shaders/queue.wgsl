// The queues that hold the slots of paths between stages.

struct Queues {
    lengths: array<atomic<u32>, QUEUE_COUNT>,
    // How often the batch has been through the stages.
    turn: u32,
    // Goes up at the end of each turn and batch. The CPU counts along, to know that they ran.
    seal: u32,
    items: array<u32>,
}

// ID_NONE past its end.
fn queued_slot(queue: u32, index: u32) -> u32 {
    if index >= atomicLoad(&queues.lengths[queue]) {
        return ID_NONE;
    }
    return queues.items[queue * job.capacity + index];
}

fn push(queue: u32, slot: u32) {
    queues.items[queue * job.capacity + atomicAdd(&queues.lengths[queue], 1u)] = slot;
}

// Two queues take turns to hold the paths that are to be traced, now or so many turns `later`.
fn path_queue(later: u32) -> u32 {
    return QUEUE_PATHS + (queues.turn + later) % 2u;
}

@compute @workgroup_size(1)
fn next_turn() {
    queues.turn++;
    queues.seal++;
    for (var queue = 0u; queue < QUEUE_COUNT; queue++) {
        if queue != path_queue(0u) {
            atomicStore(&queues.lengths[queue], 0u);
        }
    }
}

// The seal comes back in the word after the film.
@compute @workgroup_size(1)
fn seal_film() {
    queues.seal++;
    film[job.tiles * job.planes * TILE_PIXELS] = queues.seal;
}

// The buffers. `Job` and the shared constants come from Rust.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> tables: array<vec4u>;
@group(0) @binding(2) var<storage, read> bvh: array<vec4u>;
@group(0) @binding(3) var<storage, read> texels: array<u32>;
@group(0) @binding(4) var<storage, read> values: array<u32>;
@group(0) @binding(5) var<storage, read> waves: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> paths: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> queues: Queues;
@group(0) @binding(8) var<storage, read_write> film: array<u32>;

fn load(field: u32, slot: u32) -> vec4u {
    return paths[field * job.capacity + slot];
}

fn store(field: u32, slot: u32, value: vec4u) {
    paths[field * job.capacity + slot] = value;
}

fn sum_in(field: u32, slot: u32) -> vec4f {
    return bitcast<vec4f>(load(field, slot));
}

fn add(field: u32, slot: u32, value: vec4u) {
    store(field, slot, bitcast<vec4u>(sum_in(field, slot) + bitcast<vec4f>(value)));
}

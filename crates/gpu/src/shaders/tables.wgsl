// The buffers, and rows of the compiled tables. `Job`, the tables' numbers and all shared constants come from Rust.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> tables: array<vec4u>;
@group(0) @binding(2) var<storage, read> tree: array<vec4u>;
@group(0) @binding(3) var<storage, read> texels: array<u32>;
@group(0) @binding(4) var<storage, read> waves: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> paths: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> queues: Queues;
@group(0) @binding(7) var<storage, read_write> film: array<u32>;

// A table's place holds its start, the groups in a row, and its number of rows. Later rows read as the last.
fn bits(table: u32, index: u32, group: u32) -> vec4u {
    let place = job.places[table];
    return tables[place.x + min(index, max(place.z, 1u) - 1u) * place.y + group];
}

fn row(table: u32, index: u32, group: u32) -> vec4f {
    return bitcast<vec4f>(bits(table, index, group));
}

// Of a table whose rows are single words.
fn word(table: u32, index: u32) -> u32 {
    let place = job.places[table];
    let at = min(index, max(place.z, 1u) - 1u);
    return tables[place.x + at / 4u][at % 4u];
}

fn rows_in(table: u32) -> u32 {
    return job.places[table].z;
}

fn has(flags: u32, wanted: u32) -> bool {
    return (flags & wanted) != 0u;
}

// The CPU's random numbers, to the bit. A pair of words, the low one first, stands for 64 bits.

struct Random {
    pixel_hash: u32,
    reversed_sample: u32,
    salt: vec2u,
}

fn add64(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn multiply64(a: vec2u, b: vec2u) -> vec2u {
    let one = vec2u(a.x & 0xffffu, a.x >> 16u);
    let other = vec2u(b.x & 0xffffu, b.x >> 16u);
    let middle = one.y * other.x + ((one.x * other.x) >> 16u);
    let carried = (middle >> 16u) + ((one.x * other.y + (middle & 0xffffu)) >> 16u);
    return vec2u(a.x * b.x, one.y * other.y + carried + a.x * b.y + a.y * b.x);
}

fn xor_shifted64(a: vec2u, by: u32) -> vec2u {
    return a ^ vec2u((a.x >> by) | (a.y << (32u - by)), a.y >> by);
}

fn mix64(start: vec2u) -> vec2u {
    var mixed = add64(start, vec2u(0x7f4a7c15u, 0x9e3779b9u));
    mixed = multiply64(xor_shifted64(mixed, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    mixed = multiply64(xor_shifted64(mixed, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return xor_shifted64(mixed, 31u);
}

fn rehash(seed: u32, odd: u32) -> u32 {
    let product = (seed ^ (seed >> 15u)) * odd;
    return product ^ (product >> 15u);
}

fn hash(seed: u32) -> u32 {
    return rehash((seed ^ (seed >> 16u)) * 0x21f0aaadu, 0x735a2d97u);
}

fn permute(index: u32, seed: u32) -> u32 {
    var mixed = index ^ (index * 0x3d20adeau);
    mixed = (mixed + seed) * ((seed >> 16u) | 1u);
    mixed ^= mixed * 0x05526c56u;
    return mixed ^ (mixed * 0x53a22864u);
}

fn second_axis(index: u32) -> u32 {
    var axis = index ^ ((index >> 1u) & 0x55555555u);
    axis ^= (axis >> 2u) & 0x33333333u;
    axis ^= (axis >> 4u) & 0x0f0f0f0fu;
    axis ^= (axis >> 8u) & 0x00ff00ffu;
    return axis ^ (axis >> 16u);
}

fn random_at(place: Place, bounce: u32) -> Random {
    let salt = mix64(mix64(job.seed) ^ vec2u(bounce, 0u));
    return Random(hash((place.pixel.y << 16u) | place.pixel.x), reverseBits(place.sample), salt);
}

fn again(random: Random, time: u32) -> Random {
    return Random(random.pixel_hash, random.reversed_sample, mix64(random.salt ^ vec2u(time, 0u)));
}

// In [0, 1)². Its x is what the CPU draws as a single number.
fn draw(random: Random, dimension: u32) -> vec2f {
    let seed = hash(random.pixel_hash ^ mix64(add64(random.salt, vec2u(dimension, 0u))).x);
    let index = reverseBits(permute(random.reversed_sample, seed));
    let first = permute(index, rehash(seed, 0x9e3779b1u));
    let second = permute(second_axis(index), rehash(seed, 0x85ebca6bu));
    return vec2f(reverseBits(vec2u(first, second)) >> vec2u(8u)) * (1.0 / 16777216.0);
}

// Walks the tree of lamps, at each fork by how much light either side may give.

struct Choice {
    place: u32,
    chance: f32,
}

fn importance(ball: vec4f, normals: vec4f, point: vec3f, receiver: vec3f) -> f32 {
    let offset = ball.xyz - point;
    let distance_squared = max(dot(offset, offset), 1e-24);
    let per_distance = 1.0 / sqrt(distance_squared);
    let slack = ball.w * per_distance;
    let faces = -dot(normals.xyz, offset) * per_distance + (normals.w * (slack + 1.0) + slack);
    let received = dot(receiver, offset) * per_distance + (slack + (1.0 - dot(receiver, receiver)));
    return saturate(faces) * saturate(received) / max(distance_squared, ball.w * ball.w);
}

// To the `wanted` place, or by `draws` if that is NOWHERE.
fn walk_lamps(point: vec3f, receiver: vec3f, draws: vec2f, wanted: u32) -> Choice {
    var choice = Choice(0u, 1.0);
    var number = draws.x;
    for (var middle = job.root_middle; middle != 0u;) {
        let fork = middle - 1u;
        let sides = bits(FORKS, fork, 4u);
        let low = importance(row(FORKS, fork, 0u), row(FORKS, fork, 1u), point, receiver) * bitcast<f32>(sides.x);
        let high = importance(row(FORKS, fork, 2u), row(FORKS, fork, 3u), point, receiver) * bitcast<f32>(sides.y);
        let total = max(low + high, TINY);
        let goes_low = select((wanted < middle), choose(&number, low / total), wanted == NOWHERE);
        let narrowed = choice.chance * select(high, low, goes_low) / total;
        if choice.chance >= WORN && narrowed < WORN {
            number = draws.y;
        }
        choice = Choice(select(middle, choice.place, goes_low), narrowed);
        middle = select(sides.w, sides.z, goes_low);
    }
    return choice;
}

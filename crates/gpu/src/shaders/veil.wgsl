// Veiled materials: mixes, and whatever light goes straight through, which is alpha and thin glass.

// A route's bits, from the top, say which part to take of each mix within a mix.
const ROUTES = 1u << MAX_NESTING;

// A material that is no mix, with its share of the surface and the route to the next.
struct Part {
    material: u32,
    share: f32,
    next: u32,
}

fn is_veiled(material: u32) -> bool {
    return HAS_VEILS && has(material, VEILED);
}

fn is_mix(material: u32) -> bool {
    return is_veiled(material) && has_switch(material, MIX);
}

fn is_pane(material: u32) -> bool {
    return HAS_PANES && has_switch(material, PANE);
}

fn parts_of(material: u32) -> vec2u {
    return bits(DETAILS, material & INDEX_MASK, 1u).xy;
}

fn veil_slots(material: u32) -> u32 {
    return (1u << SLOT_ALPHA) | select(0u, SCATTER_SLOTS, is_pane(material));
}

// It looks up the part's `slots`, and those of its veil.
fn find_part(surface: Surface, material: u32, route: u32, slots: u32) -> Part {
    var part = Part(material, 1.0, ROUTES);
    loop {
        look_up(surface, part.material, slots | veil_slots(part.material));
        if !is_mix(part.material) {
            break;
        }
        let amount = share_in(part.material, SLOT_ALPHA);
        let is_second = has(route, part.next >> 1u);
        let share = part.share * select(1.0 - amount, amount, is_second);
        part = Part(parts_of(part.material)[u32(is_second)], share, part.next >> 1u);
    }
    return Part(part.material, part.share, route + part.next);
}

// Of a material that is no mix.
fn alpha_of(surface: Surface, material: u32) -> f32 {
    if !is_veiled(material) || !has_switch(material, ALPHA) {
        return 1.0;
    } else if has_switch(material, HIDES_BACK) && !surface.contact.front {
        return 0.0;
    }
    let alpha = share_in(material, SLOT_ALPHA) * surface.tint.w;
    return select(alpha, f32(alpha >= row(DETAILS, material & INDEX_MASK, 0u).z), has_switch(material, MASK));
}

// The light that goes straight through a material that is no mix, where its alpha is 1.
fn pane_of(surface: Surface, material: u32) -> vec3f {
    if !is_pane(material) {
        return BLACK;
    }
    let site = site_at(surface, material, true);
    if HAS_PRINCIPLED && kind_of(material) == KIND_PRINCIPLED {
        return principled_through(principled_load(surface, site), site.view);
    }
    return glass_through(glass_load(surface, site), site.view);
}

fn light_through(surface: Surface, material: u32) -> vec3f {
    var sum = BLACK;
    for (var route = 0u; route < ROUTES;) {
        let part = find_part(surface, material, route, 0u);
        let alpha = alpha_of(surface, part.material);
        sum += (pane_of(surface, part.material) * alpha + (1.0 - alpha)) * part.share;
        route = part.next;
    }
    return sum;
}

// What a path does at a veil.
struct Fate {
    passes: bool,
    material: u32,
    weight: vec3f,
    by_chance: bool,
}

fn fate_at(surface: Surface, whole: u32, draws: vec2f) -> Fate {
    var material = whole;
    var number = draws.x;
    var by_chance = false;
    loop {
        look_up(surface, material, veil_slots(material));
        if !is_mix(material) {
            break;
        }
        let amount = share_in(material, SLOT_ALPHA);
        by_chance |= amount > 0.0 && amount < 1.0;
        material = parts_of(material)[u32(choose(&number, amount))];
    }
    let alpha = alpha_of(surface, material);
    let pane = pane_of(surface, material);
    let clarity = select(largest(pane), min(largest(pane), 0.5), has(material, EMITS));
    let chance = clarity * alpha + (1.0 - alpha);
    by_chance |= chance > 0.0 && chance < 1.0;
    if draws.y < chance {
        return Fate(true, material, (pane * alpha + (1.0 - alpha)) / chance, by_chance);
    }
    return Fate(false, material, WHITE / (1.0 - clarity), by_chance);
}

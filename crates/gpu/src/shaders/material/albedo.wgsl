// Reads the tables of how much light a lobe returns or loses. A cell holds its four corners.

fn albedo_read(layer: u32, column: f32, roughness: f32) -> f32 {
    let line = min(roughness * f32(SHEET_ROWS), f32(SHEET_ROWS) - 1e-4);
    let corners = row(ALBEDOS, (layer * SHEET_ROWS + u32(line)) * (SHEET_COLUMNS + 1u) + u32(column), 0u);
    let ends = mix(corners.xz, corners.yw, fract(column));
    return mix(ends.x, ends.y, fract(line));
}

fn albedo_at(layer: u32, cosine: f32, roughness: f32) -> f32 {
    return albedo_read(layer, min(sqrt(abs(cosine)) * f32(SHEET_COLUMNS), f32(SHEET_COLUMNS) - 1e-4), roughness);
}

fn albedo_mean(layer: u32, roughness: f32) -> f32 {
    return albedo_read(layer, f32(SHEET_COLUMNS), roughness);
}

fn albedo_toward(first_layer: u32, direction: vec3f, facets: Facets) -> f32 {
    if !facets.is_anisotropic {
        return albedo_at(first_layer, direction.z, facets.roughness);
    }
    let turned = aligned(facets, direction);
    let steps = f32(SHEET_AZIMUTHS - 1u);
    let place = min(abs(turned.x) / sqrt(max(dot(turned.xy, turned.xy), 1e-20)) * steps, steps - 1e-4);
    let layer = first_layer + u32(place);
    return mix(albedo_at(layer, turned.z, facets.roughness), albedo_at(layer + 1u, turned.z, facets.roughness),
        fract(place));
}

// The light that a surface sends out by itself.

// Toward the viewer, from a material that is no mix.
fn emitted(surface: Surface, material: u32, sees_unlit: bool) -> vec3f {
    if !HAS_EMISSION || !has(material, EMITS) {
        return BLACK;
    } else if !(surface.contact.front || has_switch(material, BOTH_SIDES))
        || (has_switch(material, UNLIT) && !sees_unlit) {
        return BLACK;
    }
    let radiance = max(input(material, SLOT_EMISSION), BLACK);
    if kind_of(material) == KIND_PRINCIPLED {
        let cosine = abs(dot(surface.view, surface.smooth_normal));
        return radiance * (1.0 - share_in(material, SLOT_CLEARCOAT) * schlick(COAT_REFLECTANCE, cosine));
    }
    return select(radiance, radiance * surface.tint.xyz, has_switch(material, TINTED_EMISSION));
}

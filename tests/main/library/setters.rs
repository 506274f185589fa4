//! A setter that doesn't apply gives a warning.

use tsuya::{Fresnel, Scatter, Texture};

use super::*;

fn warnings(shape: Shape, material: Material) -> Vec<String> {
    let mut scene = Scene::new(head_on());
    scene.add(shape, material);
    scene.warnings().to_vec()
}

#[test]
fn each_setter_warns_on_just_the_kinds_that_lack_its_property() {
    type Setter = fn(Material) -> Material;
    let setters: [(&str, Setter, &str); 19] = [
        ("color", |own| own.with_color(0.5), "phong diffuse metal glass conductor principled unlit"),
        ("scatter", |own| own.with_scatter(Scatter::Ball), "diffuse"),
        ("fresnel", |own| own.with_fresnel(Fresnel::None), "glass"),
        ("roughness", |own| own.with_roughness(0.5), "glass conductor principled"),
        ("anisotropy", |own| own.with_anisotropy(0.5, 0.0), "glass conductor principled"),
        ("compensation", |own| own.with_compensation(false), "glass conductor"),
        ("ior", |own| own.with_ior(1.3), "glass principled"),
        ("thin", |own| own.with_thin(true), "glass principled"),
        ("attenuation", |own| own.with_attenuation(WHITE, 1.0), "glass principled"),
        ("metallic", |own| own.with_metallic(1.0), "principled"),
        ("transmission", |own| own.with_transmission(1.0), "principled"),
        ("specular", |own| own.with_specular(1.0, 1.0), "principled"),
        ("clearcoat", |own| own.with_clearcoat(1.0, 0.1), "principled"),
        ("clearcoat_normal_map", |own| own.with_clearcoat_normal_map(Texture::checker(WHITE, UP), 1.0), "principled"),
        ("sheen", |own| own.with_sheen(1.0, 0.5), "principled"),
        ("iridescence", |own| own.with_iridescence(1.0, 1.3, 400.0), "principled"),
        ("diffuse_transmission", |own| own.with_diffuse_transmission(0.5, 1.0), "principled"),
        // A mix that emits is an error when it is rendered.
        ("emission", |own| own.with_emission(1.0), "phong diffuse metal glass conductor principled emissive mix"),
        ("two_sided", |own| own.with_two_sided(true), "phong diffuse metal glass conductor principled emissive"),
    ];
    for (kind, material) in [
        ("phong", Material::phong(0.5, 0.5, 10.0)),
        ("diffuse", Material::diffuse(0.5)),
        ("metal", Material::metal(0.5, 0.1)),
        ("glass", Material::glass(1.5)),
        ("conductor", Material::conductor(0.5, 0.1)),
        ("principled", Material::principled(0.5)),
        ("emissive", Material::emissive(1.0)),
        ("unlit", Material::unlit(0.5)),
        ("mix", Material::mix(Material::default(), Material::glass(1.5), 0.5)),
    ] {
        for (name, setter, takers) in setters {
            let told = warnings(square(0.0), setter(material.clone()));
            assert_eq!(told.len(), usize::from(!takers.contains(kind)), "{name} on {kind}: {told:?}");
            assert!(
                told.iter().all(
                    |line| line.contains(&format!("`with_{name}`")) && line.contains(&format!("`{kind}` material"))
                )
            );
        }
    }
}

#[test]
fn a_warning_comes_once_and_through_a_mix_and_changes_no_pixel() {
    let slip = Material::diffuse(0.5).with_metallic(1.0).with_metallic(0.5);
    let [plain, slipped] = [Material::diffuse(0.5), slip].map(|material| {
        let mut scene = furnace(head_on());
        for z in [0.0, -1.0] {
            scene.add(square(z), Material::mix(Material::glass(1.5), material.clone(), 0.5));
        }
        scene
    });
    assert_eq!(slipped.warnings(), ["`with_metallic` does nothing to a `diffuse` material: it is for `principled`"]);
    assert!(bits(&render(&plain, &sized(8, 8, 4))) == bits(&render(&slipped, &sized(8, 8, 4))));
}

#[test]
fn only_particles_take_particle_colours() {
    let told = |shape: Shape| warnings(shape.with_particle_colors([WHITE]).translated(UP), Material::default());
    assert!(told(Shape::particles([(ORIGIN, 1.0)])).is_empty());
    assert_eq!(
        told(Shape::sphere(ORIGIN, 1.0)),
        ["`with_particle_colors` does nothing to a `sphere` shape: it is for `particles`"]
    );
}

#[test]
fn edits_warn_too() {
    let mut scene = Scene::new(head_on());
    let object = scene.insert(square(0.0), Material::glass(1.5).with_metallic(1.0));
    scene.set_material(object, Material::default().with_ior(1.3)).unwrap();
    scene.set_shape(object, square(1.0).with_particle_colors([WHITE])).unwrap();
    let setters: Vec<_> = scene.warnings().iter().filter_map(|warning| warning.split('`').nth(1)).collect();
    assert_eq!(setters, ["with_metallic", "with_ior", "with_particle_colors"]);
}

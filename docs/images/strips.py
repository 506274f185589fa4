"""The scenes of the strips in materials.md and media.md. Each strip varies one key."""

from collections.abc import Iterator

SCENE = """version = 1
image = { width = 160, height = 160, tone_mapping = "neutral" }
render = { samples = 96, max_depth = 64, denoise = "builtin", method = "METHOD" }
camera = { from = [0, 2.6, 7], at = [0, 0.92, 0], fov = 20 }
background = { BACKGROUND }
lights = [LIGHTS]
objects = [
  { type = "plane", point = [0, 0, 0], normal = [0, 1, 0], material = { type = "diffuse", color = FLOOR } },
  { type = "sphere", center = [0, 1.001, 0], radius = 1, material = { MATERIAL } },
]
"""
STUDIO = {"METHOD": "path", "BACKGROUND": "studio = true", "LIGHTS": "", "FLOOR": "{ checker = [0.2, 0.55] }"}
SUN = '{ type = "ambient", intensity = 0.15 }, { type = "directional", direction = [1, -1.4, -1], intensity = 1 }'
BEHIND = '{ type = "directional", direction = [0.8, -0.7, 0.8], intensity = 2.5, angle = 10 }'
STAGES = {
    "studio": STUDIO,
    "cast": STUDIO | {"METHOD": "phong", "BACKGROUND": "color = 0.3", "LIGHTS": SUN},
    "dark": STUDIO | {"BACKGROUND": "studio = true, intensity = 0.12"},
    "backlit": STUDIO | {"BACKGROUND": "color = 0.15", "LIGHTS": BEHIND, "FLOOR": "{ checker = [0.08, 0.2] }"},
}
RED, GOLD, TEAL, BLUE = '"#d9573f"', '"#f2c879"', '"#3fa39b"', '"#24468f"'
QUARTERS = "0 | 0.25 | 0.5 | 1"
PAINT, STEEL = f"principled, color = {RED}", "principled, color = 0.8, metallic = 1"
FILM, WAX = "principled, color = 0.05, roughness = 0.1", 'subsurface, color = "#f2dcb3"'
NOISE = "{ noise = [0, 1], scale = 3, octaves = 3, levels = [0.5, 0.6] }"

# The stage, the material's type and other keys, the key, and its values. A value may have a caption after `#`.
STRIPS = {
    "phong-specular": ("cast", f"phong, color = {RED}", "specular", QUARTERS),
    "phong-shininess": ("cast", f"phong, color = {RED}, specular = 0.6", "shininess", "4 | 16 | 64 | 256"),
    "diffuse-color": ("studio", "diffuse", "color", f"0.8 | 0.18 | {RED} | {TEAL}"),
    "diffuse-scatter": ("backlit", "diffuse", "scatter", '"lambert" | "ball"'),
    "metal-fuzz": ("studio", f"metal, color = {GOLD}", "fuzz", "0 | 0.1 | 0.4 | 1"),
    "conductor-roughness": ("studio", f"conductor, color = {GOLD}", "roughness", "0 | 0.15 | 0.4 | 1"),
    "conductor-anisotropy": ("studio", "conductor, roughness = 0.45", "anisotropy", "0 | 0.5 | 0.8 | 1"),
    "conductor-rotation": ("studio", "conductor, roughness = 0.45, anisotropy = 0.9", "rotation", "0 | 30 | 60 | 90"),
    "conductor-compensate": ("studio", f"conductor, color = {GOLD}, roughness = 1", "compensate", "true | false"),
    "conductor-k": ("studio", "conductor, roughness = 0.15, eta = 0.8", "k", "0.5 | 2 | 6 | [4, 2.5, 1.5]"),
    "glass-ior": ("studio", "glass", "ior", "1.05 | 1.33 | 1.5 | 2.4"),
    "glass-roughness": ("studio", "glass", "roughness", "0 | 0.1 | 0.25 | 0.5"),
    "glass-thin": ("studio", "glass", "thin", "false | true"),
    "glass-attenuation": ("studio", f"glass, attenuation_color = {TEAL}", "attenuation_distance", "16 | 6 | 2 | 1"),
    "glass-abbe": ("studio", "glass", "abbe", "60 | 25 | 10 | 5"),
    "principled-metallic": ("studio", f"{PAINT}, roughness = 0.25", "metallic", QUARTERS),
    "principled-roughness": ("studio", PAINT, "roughness", QUARTERS),
    "principled-specular": ("studio", FILM, "specular", QUARTERS),
    "principled-transmission": ("studio", f"{PAINT}, roughness = 0.05", "transmission", "0 | 0.5 | 0.8 | 1"),
    "principled-clearcoat": ("studio", f"principled, color = {BLUE}, metallic = 1", "clearcoat", QUARTERS),
    "principled-clearcoat-roughness": (
        "studio",
        f"principled, color = {BLUE}, metallic = 1, clearcoat = 1",
        "clearcoat_roughness",
        "0 | 0.1 | 0.25 | 0.5",
    ),
    "principled-sheen": ("studio", f"principled, color = {BLUE}, roughness = 1", "sheen_color", QUARTERS),
    "principled-sheen-roughness": (
        "studio",
        f"principled, color = {BLUE}, roughness = 1, sheen_color = 1",
        "sheen_roughness",
        "0.1 | 0.25 | 0.5 | 1",
    ),
    "principled-anisotropy": ("studio", f"{STEEL}, roughness = 0.1", "anisotropy", QUARTERS),
    "principled-iridescence": ("studio", f"{FILM}, iridescence_ior = 2", "iridescence", QUARTERS),
    "principled-iridescence-thickness": (
        "studio",
        f"{FILM}, iridescence = 1, iridescence_ior = 2",
        "iridescence_thickness",
        "130 | 200 | 300 | 400",
    ),
    "principled-iridescence-ior": ("studio", f"{FILM}, iridescence = 1", "iridescence_ior", "1.3 | 1.8 | 2.2 | 2.6"),
    "principled-diffuse-transmission": (
        "backlit",
        f"{PAINT}, thin = true, diffuse_transmission_color = {GOLD}",
        "diffuse_transmission",
        QUARTERS,
    ),
    "subsurface-path": ("backlit", WAX, "mean_free_path", "0.02 | 0.1 | 0.5 | [0.5, 0.2, 0.06] # mostly red"),
    "subsurface-roughness": ("studio", f"subsurface, color = {TEAL}, mean_free_path = 0.2", "roughness", QUARTERS),
    "emissive-radiance": ("dark", "emissive", "radiance", "0.2 | 1 | 4 | [4, 1.5, 0.3]"),
    "mix-amount": (
        "studio",
        f'mix, materials = [{{ type = "diffuse", color = {BLUE} }}, {{ type = "conductor", color = {GOLD} }}]',
        "amount",
        f"0 | 0.5 | 1 | {NOISE} # a texture",
    ),
    "any-alpha": ("studio", PAINT, "alpha", f"1 | 0.5 | 0.2 | {NOISE} # a texture"),
    "any-emission": ("dark", PAINT, "emission", f"0 | 0.1 | {TEAL} | {NOISE} # a texture"),
    "any-bump": (
        "studio",
        f"{STEEL}, roughness = 0.2",
        "bump",
        " | ".join(
            f"{{ noise = [0, 1], scale = 6, strength = {own} }} # {own} high" for own in (0.003, 0.01, 0.03, 0.1)
        ),
    ),
    "medium-absorption": ("studio", "boundary", "medium.absorption", "0.1 | 0.5 | 2 | [0.1, 0.8, 2] # mostly blue"),
    "medium-scattering": ("studio", "boundary", "medium.scattering", "0.3 | 1 | 4 | [0.2, 0.8, 3] # mostly blue"),
    "medium-anisotropy": ("backlit", "boundary, medium.scattering = 1", "medium.anisotropy", "-0.7 | 0 | 0.4 | 0.8"),
    "medium-density": (
        "studio",
        "boundary, medium.scattering = 6, medium.absorption = 1",
        "medium.density",
        f"0.05 | 0.2 | 1 | {NOISE} # a texture",
    ),
    "medium-emission": ("dark", "boundary", "medium.emission", "0.03 | 0.1 | 0.4 | [0.8, 0.3, 0.05] # orange"),
    "medium-temperature": (
        "dark",
        f"boundary, medium.emission = 1, medium.flame = {NOISE}",
        "medium.temperature",
        "1500 | 2500 | 4500 | 12000",
    ),
}


def cells(name: str) -> Iterator[tuple[str, str]]:
    """The caption and the scene file of each picture."""
    stage, material, key, values = STRIPS[name]
    kind, comma, others = material.partition(",")
    for own in values.split(" | "):
        value, _, caption = own.partition(" # ")
        scene = SCENE.replace("MATERIAL", f'type = "{kind}"{comma}{others}, {key} = {value}')
        for word, text in STAGES[stage].items():
            scene = scene.replace(word, text)
        yield f"{key.removeprefix('medium.')}: {caption or value}", scene

"""The scene file's keys and the command's flags mean the same in Python, to the bit."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
import tsuya as ts
from support import CAMERA, FACES, OBJ, STL, VERTICES, noise, run, same, scene_file, write_ppm

BALL = {"type": "sphere", "center": [0, 0, 0], "radius": 1}
GROUND = {"type": "plane", "point": [0, -1, 0], "normal": [0, 1, 0]}
SKY = {"gradient": {"bottom": 0.2, "top": [0.4, 0.6, 1]}}
SUN = {"type": "directional", "direction": [-1, -2, -1], "intensity": 0.6}
FACETS = {"roughness": 0.3, "anisotropy": 0.5, "rotation": 20, "compensate": False}
BODY = {"ior": 1.3, "attenuation_color": [0.9, 0.5, 0.2], "attenuation_distance": 2}
LAID = {"scale": [2, 3], "rotate": 10, "offset": [0.1, 0.2], "wrap": ["mirror", "clamp"], "nearest": True}
SOLID = {"scale": [2, 3, 4], "rotate": [10, 20, 30], "offset": [0.1, 0.2, 0.3]}
GRID = {"file": "a.npy", "min": [-1, -1, -1], "max": [1, 0.5, 1]}

SHAPES = [
    {"type": "cylinder", "from_": [0, -1, 0], "to": [0, 0.5, 0], "radius": 0.7, "caps": False},
    {"type": "quad", "corner": [-1, 0, 0], "u": [2, 0, 0], "v": [0, 1, -1]},
    {"type": "disk", "center": [0, 0, 0], "normal": [0, 1, 1], "radius": 0.8},
    {"type": "box", "min": [-1, -1, -1], "max": [0, 0.5, 0]},
]
MATERIALS = [
    {"type": "phong"},
    {"type": "phong", "color": [0.1, 0.5, 0.2], "specular": 0.4, "shininess": 8},
    {"type": "diffuse", "scatter": "ball", "emission": [0.2, 0, 0], "emission_strength": 3, "two_sided": True},
    {"type": "diffuse", "color": {"checker": [0.1, [0.9, 0.5, 0.1]], "scale": 4}, "alpha": 0.5},
    {"type": "diffuse", "color": {"file": "a.ppm", "range": [0.1, 0.9], "strength": 0.5, "srgb": False, **LAID}},
    {"type": "diffuse", "color": "a.ppm", "alpha": {"file": "a.ppm", "channel": "g"}, "alpha_cutoff": 0.4},
    {"type": "metal"},
    {"type": "metal", "color": 0.5, "fuzz": 0.3, "bump": {"file": "a.ppm", "strength": 0.1, "uv_set": 0}},
    {"type": "conductor"},
    {"type": "conductor", "color": [0.9, 0.6, 0.2], "normal": "a.ppm", **FACETS},
    {"type": "conductor", "eta": [0.14, 0.37, 1.44], "k": [3.98, 2.39, 1.6]},
    {"type": "glass"},
    {"type": "glass", "color": 0.9, **FACETS, **BODY},
    {"type": "glass", "thin": True, "fresnel": "schlick"},
    {"type": "principled"},
    {"type": "principled", "metallic": 0.3, "roughness": "a.ppm", "transmission": 0.4, "specular": 0.7, **BODY},
    {"type": "principled", "specular_color": [1, 0.5, 0.2], "sheen_color": 0.4, "sheen_roughness": 0.2},
    {"type": "principled", "clearcoat": 0.8, "clearcoat_roughness": 0.2, "clearcoat_normal": "a.ppm"},
    {"type": "principled", "metallic": 1, "anisotropy": 0.7, "rotation": 30, "anisotropy_direction": "a.ppm"},
    {"type": "principled", "iridescence": 0.9, "iridescence_ior": 1.8, "iridescence_thickness": 300},
    {"type": "principled", "diffuse_transmission": 0.6, "diffuse_transmission_color": [0.2, 0.9, 0.1]},
    {"type": "principled", "color": "a.ppm", "unlit": True},
    {
        "type": "glass",
        "abbe": 20,
        "priority": 1,
        "medium": {"absorption": 0.2, "scattering": [1, 2, 3], "anisotropy": 0.4},
    },
    {"type": "boundary", "medium": {"scattering": 3, "density": GRID, "emission": 2, "flame": {"noise": [0, 1]}}},
    {"type": "boundary", "medium": {"absorption": 1, "density": 0.5, "emission": 1, "temperature": 2000}},
    {"type": "subsurface", "mean_free_path": [0.3, 0.2, 0.1]},
    {
        "type": "subsurface",
        "color": {"cubes": [0.2, 0.9], "scale": 3},
        "mean_free_path": 0.2,
        "roughness": 0.1,
        "ior": 1.2,
    },
    {"type": "diffuse", "color": {"marble": [0.1, 0.9], "octaves": 3, "gain": 0.6, "distortion": 4, **SOLID}},
    {"type": "diffuse", "color": {"turbulence": [0, 1], "levels": [0.2, 0.7], "world": True}},
    {"type": "diffuse", "color": {"file": "a.ppm", "mapping": "cylindrical", "center": [0, 0.1, 0], "axis": [1, 1, 0]}},
    {"type": "emissive", "radiance": [3, 2, 1]},
    {"type": "mix", "materials": [{"type": "metal"}, {"type": "diffuse", "color": 0.1}], "amount": "a.ppm"},
]
LIGHTS = [
    {"type": "ambient", "intensity": [0.3, 0.2, 0.1]},
    {**SUN, "angle": 20},
    {"type": "point", "position": [1, 3, 2], "intensity": 9},
    {
        "type": "spot",
        "position": [0, 3, 2],
        "direction": [0, -1, -1],
        "intensity": 9,
        "inner_angle": 5,
        "outer_angle": 30,
    },
]
BACKGROUNDS = [
    {"color": [0.2, 0.3, 0.4], "transparent": True},
    {"image": "a.ppm", "intensity": [1, 2, 3], "rotation": 40, "nearest": True},
    {"studio": True, "rotation": 30, "backdrop": 0.5, "floor": {"height": -0.9, "reach": 2, "fade": 0.2}},
    {"daylight": {"elevation": 20, "azimuth": 200, "turbidity": 5, "albedo": 0.1, "intensity": 0.5, "sun": False}},
    {"daylight": {}},
]
LENSES = [
    {"up": [1, 1, 0], "fov": 60, "aperture": 0.3, "focus": 3, "near": 3.5},
    {"shift": [0.1, -0.2], "pixel_aspect": 1.5, "mirrored": True},
    {"projection": "orthographic", "height": 3},
    {"distortion": [-0.2, 0.05, 0.01, 0.02, 0], "far": 5},
    {"projection": "fisheye", "fov": 200},
    {"projection": "equirectangular"},
    {"motion": {"from": [1.5, 1.5, 4], "fov": 50}},
]
SETTINGS = [
    ({"filter": "gaussian", "exposure": 1, "tone_mapping": "agx", "transfer": "gamma2"}, {"max_depth": 2}),
    ({}, {"denoise": "builtin", "clamp": 0.1, "terminator_fix": False, "alpha_threshold": 0.2, "noise": 0.1}),
    ({}, {"guiding": False, "caustics": False}),
    ({}, {"method": "phong", "shadows": False, "occlusion": 1.5, "outlines": True, "visibility": "tree"}),
]


def made(table, ending=""):
    """The class that a table's `type` names, with its other keys as keywords."""
    keys = {key: ts.Texture(**own) if isinstance(own, dict) and key != "medium" else own for key, own in table.items()}
    if "materials" in keys:
        keys["materials"] = [made(part) for part in keys["materials"]]
    return getattr(ts, keys.pop("type").title() + ending)(**keys)


def compare(shape=BALL, material=MATERIALS[0], light=SUN, background=SKY, lens=(), settings=({}, {}), placing=()):
    write_ppm("a.ppm", noise(4, 4, 3))
    np.save("a.npy", noise(3, 4, 5) / 255)
    image, render = {"width": 32, "height": 24, **settings[0]}, {"samples": 4, **settings[1]}
    file = scene_file(
        image=image,
        render=render,
        camera={"from": CAMERA.from_, "at": CAMERA.at, **dict(lens)},
        background=background,
        lights=[light],
        objects=[{**shape, "material": material, **dict(placing)}, GROUND],
    )
    scene = ts.Scene(ts.Background(**background))
    scene.add(made(light, "Light"))
    scene.add(made(shape), made(material), **dict(placing))
    scene.add(made(GROUND), ts.Diffuse())
    return scene.render(CAMERA.replace(**dict(lens)), **image, **render), ts.render(file)


CASES = {"shape": SHAPES, "material": MATERIALS, "light": LIGHTS, "background": BACKGROUNDS}
CASES |= {"lens": LENSES, "settings": SETTINGS}


@pytest.mark.parametrize("kind, table", [(kind, table) for kind, tables in CASES.items() for table in tables])
def test_keywords_draw_what_the_scene_files_keys_draw(kind, table):
    assert same(*compare(**{kind: table}))


@pytest.mark.parametrize(
    "placing",
    [
        {"scale": [1, 0.5, -2], "rotate": [10, 20, 30], "translate": [0.2, 0.1, 0]},
        {"matrix": [[0, 1, 0, 0.5], [1, 0, 0, 0], [0, 0, 0.5, 0]]},
    ],
)
def test_an_object_is_placed_as_in_a_scene_file(placing):
    own, wanted = compare(SHAPES[3], placing=placing, settings=({}, {"method": "phong"}))
    assert np.allclose(own.linear, wanted.linear, atol=1e-4)


@pytest.mark.parametrize(
    "placing",
    [
        {"translate": [0.2, 0, 0], "motion": {"rotate": [0, 400, 0], "scale": 0.5}},
        {"scale": 0.8, "motion": {"matrix": [[0, -1, 0, 0.5], [1, 0, 0, 0], [0, 0, 0.5, 0]]}},
    ],
)
def test_an_object_moves_as_in_a_scene_file(placing):
    own, wanted = compare(SHAPES[3], placing=placing)
    assert np.isclose(own.linear, wanted.linear, atol=1e-3).mean() > 0.99


def test_a_grid_may_be_an_array_and_be_changed():
    np.save("a.npy", values := noise(3, 4, 5) / 255)
    scene, grid = ts.Scene(ts.Background(1)), ts.Grid(**GRID)
    scene.add(ts.Sphere((0, 0, 0), 1), ts.Boundary(ts.Medium(absorption=2, density=grid)))
    wanted = scene.render(CAMERA, samples=4)
    grid.file = values
    assert same(scene.render(CAMERA, samples=4), wanted)
    grid.file = 2 * values
    assert scene.render(CAMERA, samples=4).linear.mean() < wanted.linear.mean()
    with pytest.raises(ts.InvalidError, match=r"has -1.0 at \[0, 0, 0\]"):
        grid.file = -np.ones((2, 2, 2))


def test_every_key_in_the_schema_has_a_name_in_python():
    def keys(node):
        children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        own = node.get("properties", ()) if isinstance(node, dict) else ()
        return {*own, *(key for child in children for key in keys(child))}

    classes = [own for own in map(vars(ts).get, ts.__all__) if dataclasses.is_dataclass(own)]
    names = {field.name.rstrip("_") for own in classes for field in dataclasses.fields(own)}
    names |= {*ts.Options.__annotations__, *dir(ts.Object), "matrix", "translate", "bottom", "top"}
    of_files = {"version", "type", "render", "camera", "background", "objects", "instances", "anchor", "media"}
    assert keys(json.loads(run("generate", "schema"))) - names == of_files


@pytest.mark.parametrize(
    "flags, keywords",
    [
        ("--quality draft --backdrop transparent", {"quality": "draft", "backdrop": "transparent"}),
        ("--view 30,20 --zoom 1.5 --up z --flat", {"view": (30, 20), "zoom": 1.5, "up": "z", "flat": True}),
        ("--view iso --orthographic --no-floor", {"view": "iso", "orthographic": True, "no_floor": True}),
        ("--material gold --backdrop white --seed 7", {"material": "gold", "backdrop": "white", "seed": 7}),
        ("--normalize --fov 50 --distance 3", {"normalize": True, "fov": 50, "distance": 3}),
        ("--outlines --occlusion --smooth", {"outlines": True, "occlusion": True, "smooth": True}),
        ("--environment a.ppm --color black", {"environment": Path("a.ppm"), "color": "black"}),
    ],
)
def test_keywords_draw_what_the_commands_flags_draw(flags, keywords):
    write_ppm("a.ppm", noise(4, 8, 3))
    Path("a.obj").write_text(OBJ)
    run("render", "a.obj", "--size", "32x24", "-o", "a.png", "-o", "a.npy", *flags.split())
    frame = ts.render("a.obj", size=(32, 24), **keywords)
    assert np.array_equal(frame.linear, np.load("a.npy"))
    assert frame.encode("png") == Path("a.png").read_bytes()


def test_a_path_bytes_a_model_and_arrays_give_one_picture():
    Path("a.obj").write_text(OBJ)
    wanted = ts.render("a.obj", size=24, view=(30, 20))
    with open("a.obj", "rb") as file:
        for subject in Path("a.obj"), OBJ.encode(), file, ts.load("a.obj"), ts.Mesh(VERTICES, FACES):
            assert same(ts.render(subject, size=24, view=(30, 20)), wanted)


def test_a_model_stands_upright_alone_and_keeps_its_coordinates_in_a_scene():
    model = ts.load(STL.encode())
    assert model.bounds.tolist() == [[0, 0, 0], [1, 1, 2]]
    assert model.normalized().bounds.tolist() == [[-0.25, -0.25, -0.5], [0.25, 0.25, 0.5]]
    wanted = ts.render(STL.encode(), size=24, method="phong")
    assert same(ts.render(model, size=24, method="phong"), wanted)
    assert np.allclose(ts.render(model.normalized(), size=24, method="phong").linear, wanted.linear, atol=1e-3)


def test_the_command_starts_its_workers_for_a_batch():
    Path("a.obj").write_text(OBJ)
    Path("b.stl").write_text(STL)
    lines = run("render", "a.obj", "b.stl", "--size", 8, "--json-errors", "--deadline", 60).splitlines()
    assert [json.loads(line)["outputs"] for line in lines] == [["a.png"], ["b.png"]]
    assert run("--version").split()[1].decode() == ts.__version__

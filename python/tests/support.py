"""Small inputs, and ways to compare pictures."""

import json
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import tsuya as ts

CHECKOUT = Path(__file__).parents[2]
COMMAND = Path(sysconfig.get_path("scripts")) / "tsuya"

VERTICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
OBJ = "".join([*(f"v {x} {y} {z}\n" for x, y, z in VERTICES), *(f"f {a} {b} {c}\n" for a, b, c in FACES + 1)])
STL = "solid a\n{}endsolid a\n".format(
    "".join(
        "facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n".format(
            "".join(f"vertex {x} {y} {2 * z}\n" for x, y, z in corners)
        )
        for corners in VERTICES[FACES]
    )
)
CAMERA = ts.Camera.look_at((1, 1.5, 4), (0, 0, 0), size=(32, 24))


def run(*arguments, **keys):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, check=True, **keys).stdout


def same(one, other):
    """To the bit, and of something that is not all one colour."""
    assert np.ptp(one.linear[..., :3], axis=(0, 1)).max() > 0.01
    return np.array_equal(one.linear, other.linear) and np.array_equal(one.rgba8, other.rgba8)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key.rstrip('_')} = {toml(own)}" for key, own in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list | tuple) else json.dumps(value)


def scene_file(**tables):
    tables = {"version": 1, "camera": {"from": CAMERA.from_, "at": CAMERA.at}, **tables}
    Path("scene.toml").write_text("".join(f"{key} = {toml(value)}\n" for key, value in tables.items()))
    return "scene.toml"


def write_ppm(name, pixels):
    Path(name).write_bytes(b"P6 %d %d 255\n" % pixels.shape[1::-1] + pixels.tobytes())
    return name


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def two_nodes(roughness=0.9, name="pair.gltf"):
    """Two squares side by side: a red one, and one with a texture."""
    write_ppm("noise.ppm", noise(4, 4, 3))
    Path("square.bin").write_bytes(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], "<f4").tobytes())
    paints = [{"baseColorFactor": [0.8, 0.1, 0.1, 1]}, {"baseColorTexture": {"index": 0}}]
    square = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5}
    gltf = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "translation": [-1.5, 0, 0]}, {"mesh": 1, "translation": [0.5, 0, 0]}],
        "meshes": [{"primitives": [{**square, "material": index}]} for index in range(2)],
        "materials": [{"pbrMetallicRoughness": {**paint, "roughnessFactor": roughness}} for paint in paints],
        "textures": [{"source": 0}],
        "images": [{"uri": "noise.ppm"}],
        "accessors": [{"bufferView": 0, "type": kind, "componentType": 5126, "count": 4} for kind in ("VEC3", "VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12}],
        "buffers": [{"uri": "square.bin", "byteLength": 48}],
    }
    Path(name).write_text(json.dumps(gltf))
    return name


def wave(side, phase=0.0):
    """The vertices and faces of a rippled square."""
    x, z = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([corner + (0, side, 1), corner + (1, side, side + 1)])
    return np.dstack([x, 0.2 * np.sin(5 * x + phase), z]).reshape(-1, 3), faces

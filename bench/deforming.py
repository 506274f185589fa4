"""Race the Python package against pyrender on OSMesa, on a mesh that deforms: deforming.py

Each frame sets new vertices, and gives bytes of colour and floats of depth. pyrender is handed its normals, and tsuya
finds its own. Also prints what the import costs, and how the memory changes over 3,000 frames.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tsuya as ts

from images import Array

SIZE, AROUND, ACROSS = 512, 100, 70
POSES, ROUNDS = 50, 7
FOV, DISTANCE, COLOR = 40, 4.5, (0.7, 0.3, 0.2)

# From a pose's number to its colour and depth. A miss has a depth of 0 or infinity.
Draw = Callable[[int], tuple[Array, Array]]


def faces() -> Array:
    grid = np.arange(AROUND * ACROSS).reshape(AROUND, ACROSS)
    a, b, c, d = (np.roll(grid, shift, (0, 1)).ravel() for shift in [(0, 0), (-1, 0), (-1, -1), (0, -1)])
    return np.concatenate([np.c_[a, b, c], np.c_[a, c, d]])


def ring(phase: float) -> tuple[Array, Array]:
    """The vertices and normals of a ring that swells and waves."""
    u, v = np.mgrid[:AROUND, :ACROSS] * 2 * np.pi / np.array([AROUND, ACROSS])[:, None, None]
    tube = 0.35 + 0.1 * np.sin(5 * u + phase)
    radius = 1 + tube * np.cos(v)
    points = np.dstack([radius * np.cos(u), radius * np.sin(u), tube * np.sin(v) + 0.3 * np.sin(2 * u - phase)])
    normals = np.cross(*(np.roll(points, -1, axis) - np.roll(points, 1, axis) for axis in (0, 1)))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return points.reshape(-1, 3).astype(np.float32), normals.reshape(-1, 3).astype(np.float32)


def with_tsuya(poses: list[tuple[Array, Array]]) -> Draw:
    scene, camera = ts.Scene(), ts.Camera.look_at((0, 0, DISTANCE), fov=FOV, size=SIZE)
    body = scene.add(ts.Mesh(poses[0][0], faces(), smooth=True), ts.Phong(COLOR))
    scene.add(ts.DirectionalLight((0, 0, -1), 0.8))
    scene.add(ts.AmbientLight(0.1))

    def draw(pose: int) -> tuple[Array, Array]:
        body.vertices = poses[pose][0]
        frame = scene.render(camera, method="phong", samples=1, shadows=False, passes=["z"])
        return frame.rgba8, frame.passes["z"]

    return draw


def with_pyrender(poses: list[tuple[Array, Array]]) -> Draw:
    os.environ["PYOPENGL_PLATFORM"] = "osmesa"
    # pyrender uses a name that NumPy 2 has dropped.
    vars(np)["infty"] = np.inf
    import pyrender

    scene, eye, indices = pyrender.Scene(bg_color=(0, 0, 0), ambient_light=(0.1, 0.1, 0.1)), np.eye(4), faces()
    eye[2, 3] = DISTANCE
    scene.add(pyrender.PerspectiveCamera(np.radians(FOV), znear=1, zfar=10), pose=eye)
    scene.add(pyrender.DirectionalLight(intensity=0.8 * np.pi), pose=eye)
    material = pyrender.MetallicRoughnessMaterial(baseColorFactor=(*COLOR, 1), metallicFactor=0, roughnessFactor=0.5)
    renderer = pyrender.OffscreenRenderer(SIZE, SIZE)

    def draw(pose: int) -> tuple[Array, Array]:
        node = scene.add(pyrender.Mesh([pyrender.Primitive(*poses[pose], indices=indices, material=material)]))
        pictures = renderer.render(scene)
        scene.remove_node(node)
        return pictures

    return draw


def frames_a_second(draw: Draw) -> float:
    start = time.perf_counter()
    for pose in range(POSES):
        draw(pose)
    return POSES / (time.perf_counter() - start)


def agreement(one: Array, other: Array) -> float:
    """The share of pixels whose depths are the same."""
    return float(np.isclose(np.nan_to_num(one, posinf=0), np.nan_to_num(other, posinf=0), atol=2e-3).mean())


def megabytes_after(draw: Draw, frames: int) -> float:
    for frame in range(frames):
        draw(frame % POSES)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def import_milliseconds() -> float:
    program = "import numpy, time; start = time.perf_counter(); import tsuya; print(time.perf_counter() - start)"
    return 1000 * statistics.median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(9))


def main() -> None:
    poses = [ring(phase) for phase in np.linspace(0, 2 * np.pi, POSES, endpoint=False)]
    ours = with_tsuya(poses)
    memory = [round(megabytes_after(ours, frames), 1) for frames in (100, 1000, 1000, 1000)]
    theirs = with_pyrender(poses)
    same = agreement(ours(0)[1], theirs(0)[1])
    rounds = [(frames_a_second(ours), frames_a_second(theirs)) for _ in range(ROUNDS)]
    ratios = sorted(round(own / other, 2) for own, other in rounds)
    report = {
        "tsuya frames a second": round(statistics.median(own for own, _ in rounds), 1),
        "pyrender frames a second": round(statistics.median(other for _, other in rounds), 1),
        "speed-up": statistics.median(ratios),
        "range": [ratios[0], ratios[-1]],
        "depths that agree": round(same, 4),
        "MB at first, and after each 1,000 frames": memory,
        "import ms": round(import_milliseconds(), 1),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()

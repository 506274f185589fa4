"""Render a benchmark scene with OSPRay 3 (Embree + ISPC). Its library is sought beside this Python."""

import ctypes as c
import sys
import time
from typing import Any

import numpy as np

import scenes
from images import Array
from scenes import Rendered, Table

osp = c.CDLL(f"{sys.prefix}/lib/libospray.so", c.RTLD_GLOBAL)
BOOL, INT, UINT, VEC3UI, FLOAT, VEC3F = 250, 4000, 4500, 4502, 6000, 6002
OBJECT, DATA, GEOMETRIC_MODEL, INSTANCE, LIGHT, MATERIAL, TEXTURE = (
    0x8000000 + n for n in (0, 100, 104, 108, 109, 110, 112)
)
FRAME_RGBA32F, TEXTURE_RGB32F, TASK_FINISHED = 3, 5, 100000
Handle = c.c_void_p
# OSPRay reads these in place, so they must outlive it.
shared_arrays: list[Array] = []


def call(name: str, *args: Any) -> Handle:
    function = getattr(osp, "osp" + name)
    function.restype = c.c_void_p
    return c.c_void_p(function(*args))


def data(array: Array, kind: int, columns: int | None = None, rows: int = 1) -> tuple[int, Handle]:
    array = np.ascontiguousarray(array)
    shared_arrays.append(array)
    sizes = (columns or len(array), 0, rows, 0, 1, 0, 0, 0)
    return DATA, call("NewSharedData", c.c_void_p(array.ctypes.data), kind, *map(c.c_int64, sizes))


def handles(objects: list[Handle], kind: int) -> tuple[int, Handle]:
    return data(np.array([o.value for o in objects], np.uint64), kind)


def new(kind: str, argument: str | Handle | None = None, **parameters: Any) -> Handle:
    handle = call("New" + kind, argument.encode() if isinstance(argument, str) else argument)
    for name, v in parameters.items():
        if isinstance(v, tuple):
            code, raw = v
        elif isinstance(v, (bool, int)):
            code, raw = (BOOL if isinstance(v, bool) else INT), c.c_int(v)
        elif isinstance(v, float):
            code, raw = FLOAT, c.c_float(v)
        else:
            code, raw = VEC3F, (c.c_float * 3)(*v)
        osp.ospSetParam(handle, name.replace("_", ".").encode(), code, c.byref(raw))
    osp.ospCommit(handle)
    return handle


def material(m: Table) -> Handle:
    if m["type"] == "glass":
        return new("Material", "glass", eta=float(m["ior"]))
    if m["type"] in ("metal", "conductor"):
        roughness = m["roughness"] if "roughness" in m else (0.4 * m["fuzz"]) ** 0.5
        return new("Material", "alloy", color=m["color"], roughness=float(roughness))
    return new("Material", "obj", kd=m["color"], ks=[m.get("specular", 0)] * 3, ns=float(m.get("shininess", 10)))


def spheres(rows: Any) -> Handle:
    rows = np.asarray(rows, np.float32)
    return new("Geometry", "sphere", sphere_position=data(rows[:, :3], VEC3F), sphere_radius=data(rows[:, 3], FLOAT))


def models_and_lights(scene: Table) -> tuple[list[Handle], list[Handle]]:
    models, lights, loose = [], [], []
    for item in scene["objects"]:
        m = item["material"]
        if m["type"] == "emissive":
            lights.append(
                new("Light", "quad", position=item["corner"], edge1=item["u"], edge2=item["v"], color=m["radiance"])
            )
        elif item["type"] == "sphere":
            loose.append(item)
        else:
            vertices, triangles = scenes.quad_mesh(item) if item["type"] == "quad" else scenes.read_ply(item["file"])
            if item["type"] == "particles":
                geometry = spheres(vertices)
            else:
                geometry = new("Geometry", "mesh", vertex_position=data(vertices, VEC3F), index=data(triangles, VEC3UI))
            models.append(new("GeometricModel", geometry, material=(MATERIAL, material(m))))
    if loose:
        geometry = spheres([[*s["center"], s["radius"]] for s in loose])
        models.append(
            new("GeometricModel", geometry, material=handles([material(s["material"]) for s in loose], MATERIAL))
        )
    for light in scene.get("lights", []):
        if light["type"] == "ambient":
            lights.append(new("Light", "ambient", color=light["intensity"], visible=False))
        else:
            lights.append(
                new(
                    "Light",
                    "distant",
                    color=light["intensity"],
                    intensity=np.pi,
                    direction=light["direction"],
                    visible=False,
                )
            )
    sky = scenes.environment(scene["background"])
    if sky is not None and scene["render"]["method"] == "path":
        pixels = data(sky[::-1], VEC3F, sky.shape[1], sky.shape[0])
        texture = new("Texture", "texture2d", format=(UINT, c.c_uint(TEXTURE_RGB32F)), data=pixels)
        lights.append(new("Light", "hdri", map=(TEXTURE, texture), up=[0, 1, 0], direction=[0, 0, -1]))
    return models, lights


def render(scene: Table, _seed: int) -> Rendered:
    osp.ospInit(None, None)
    width, height, view, settings = scene["image"]["width"], scene["image"]["height"], scene["camera"], scene["render"]
    camera = new(
        "Camera",
        "perspective",
        position=view["from"],
        direction=np.subtract(view["at"], view["from"]),
        up=[0, 1, 0],
        fovy=float(view["fov"]),
        aspect=width / height,
        apertureRadius=view.get("aperture", 0) / 2,
        focusDistance=float(view.get("focus", 1)),
    )
    if settings["method"] == "path":
        depth = settings["max_depth"] - 1
        renderer = new(
            "Renderer",
            "pathtracer",
            pixelSamples=settings["samples"],
            pixelFilter=(UINT, c.c_uint(1)),
            maxPathLength=depth,
            maxScatteringEvents=depth,
        )
    else:
        renderer = new(
            "Renderer",
            "scivis",
            pixelSamples=settings["samples"],
            pixelFilter=(UINT, c.c_uint(0)),
            shadows=True,
            aoSamples=0,
            backgroundColor=scene["background"]["color"],
        )
    start = time.perf_counter()
    models, lights = models_and_lights(scene)
    group = new("Group", geometry=handles(models, GEOMETRIC_MODEL))
    world = new("World", instance=handles([new("Instance", group)], INSTANCE), light=handles(lights, LIGHT))
    built = time.perf_counter()
    frame = call("NewFrameBuffer", width, height, FRAME_RGBA32F, 1)
    osp.ospWait(call("RenderFrame", frame, renderer, camera, world), TASK_FINISHED)
    done = time.perf_counter()
    pixels = c.cast(call("MapFrameBuffer", frame, 1), c.POINTER(c.c_float))
    return np.ctypeslib.as_array(pixels, (height, width, 4))[::-1].copy(), built - start, done - built


if __name__ == "__main__":
    scenes.main(render)

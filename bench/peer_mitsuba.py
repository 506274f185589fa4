"""Render a benchmark scene with Mitsuba 3 (Embree). MI_VARIANT picks llvm_ad_rgb (default) or scalar_rgb."""

import os
import time

import mitsuba as mi
import numpy as np

import scenes
from images import Array
from scenes import Rendered, Table

mi.set_variant(os.environ.get("MI_VARIANT", "llvm_ad_rgb"))


def rgb(color: list[float] | Array) -> Table:
    return {"type": "rgb", "value": list(map(float, np.broadcast_to(color, 3)))}


def medium(m: Table) -> Table:
    extinction = np.add(m["absorption"], m["scattering"])
    common: Table = {"albedo": rgb(m["scattering"] / extinction), "phase": {"type": "hg", "g": m["anisotropy"]}}
    common["scale"] = float(extinction.max())
    if "density" not in m:
        return {"type": "homogeneous", "sigma_t": rgb(extinction / extinction.max()), **common}
    if not np.allclose(extinction, extinction[0]):
        raise SystemExit("a grid's extinction must be grey, for Mitsuba's to have one channel")
    grid = m["density"]
    place = mi.ScalarTransform4f().translate(grid["min"]).scale(np.subtract(grid["max"], grid["min"]).tolist())
    cells = mi.VolumeGrid(np.load(grid["file"]).astype(np.float32))
    volume = {"type": "gridvolume", "grid": cells, "to_world": place}
    return {"type": "heterogeneous", "sigma_t": volume, **common}


def bsdf(m: Table) -> Table:
    if m["type"] == "boundary":
        return {"type": "null"}
    if m["type"] == "glass":
        return {"type": "dielectric", "int_ior": m["ior"], "ext_ior": 1.0}
    if m["type"] in ("metal", "conductor"):
        alpha = m["roughness"] ** 2 if "roughness" in m else 0.4 * m["fuzz"]
        rough = {"type": "roughconductor", "distribution": "ggx", "alpha": alpha} if alpha else {"type": "conductor"}
        return {**rough, "specular_reflectance": rgb(m["color"])}
    return {"type": "twosided", "side": {"type": "diffuse", "reflectance": rgb(m.get("color", [0, 0, 0]))}}


def shape(item: Table) -> Table:
    if item["type"] == "sphere":
        geometry = {"type": "sphere", "center": item["center"], "radius": item["radius"]}
    elif item["type"] == "quad":
        u, v, matrix = np.array(item["u"]) / 2, np.array(item["v"]) / 2, np.eye(4)
        matrix[:3] = np.stack([u, v, np.cross(u, v), item["corner"] + u + v], 1)
        geometry = {"type": "rectangle", "to_world": mi.ScalarTransform4f(matrix)}
    elif item["type"] == "box":
        low, high = np.array(item["min"]) / 2, np.array(item["max"]) / 2
        place = mi.ScalarTransform4f().translate((low + high).tolist()).scale((high - low).tolist())
        geometry = {"type": "cube", "to_world": place}
    else:
        geometry = {"type": "ply", "filename": str(item["file"]), "face_normals": not item.get("smooth", True)}
    if item["material"]["type"] == "emissive":
        geometry["emitter"] = {"type": "area", "radiance": rgb(item["material"]["radiance"])}
    return {**geometry, "bsdf": bsdf(item["material"])}


def render(scene: Table, seed: int) -> Rendered:
    view, samples = scene["camera"], scene["render"]["samples"]
    if samples not in (4**n for n in range(1, 10)):
        raise SystemExit("Mitsuba's low-discrepancy sampler rounds the sample count up to a power of 4: give it one")
    lens: Table = {"type": "perspective"}
    if view.get("aperture"):
        lens = {"type": "thinlens", "aperture_radius": view["aperture"] / 2, "focus_distance": view["focus"]}
    size = {key: scene["image"][key] for key in ("width", "height")}
    description: Table = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": scene["render"]["max_depth"]},
        "sensor": {
            **lens,
            "fov": view["fov"],
            "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(view["from"], view["at"], view.get("up", [0, 1, 0])),
            "film": {"type": "hdrfilm", **size, "filter": {"type": "box"}},
            "sampler": {"type": "ldsampler", "sample_count": samples},
        },
        **{f"shape{i}": shape(item) for i, item in enumerate(scene["objects"])},
    }
    for i, item in enumerate(scene["objects"]):
        if "medium" in item["material"]:
            description = {f"medium{i}": medium(item["material"]["medium"]), **description}
            description[f"shape{i}"]["interior"] = inside = {"type": "ref", "id": f"medium{i}"}
            description["integrator"]["type"] = "volpath"
            # In media the low-discrepancy sampler is noisier than this one, and up to 3% too bright.
            description["sensor"]["sampler"]["type"] = "multijitter"
            if item["type"] == "box" and np.all(np.clip(view["from"], item["min"], item["max"]) == view["from"]):
                description["sensor"]["medium"] = inside
    for i, light in enumerate(scene.get("lights", [])):
        irradiance = rgb(np.multiply(light["intensity"], np.pi))
        description[f"light{i}"] = {"type": "directional", "direction": light["direction"], "irradiance": irradiance}
    if "color" in scene["background"]:
        description["sky"] = {"type": "constant", "radiance": rgb(scene["background"]["color"])}
    elif (sky := scenes.environment(scene["background"])) is not None:
        # Mitsuba has -z at the image's left edge; the scene format has it at the centre.
        turn = mi.ScalarTransform4f().rotate([0, 1, 0], 180)
        description["sky"] = {"type": "envmap", "bitmap": mi.Bitmap(sky), "to_world": turn}
    return timed(description, seed)


def timed(description: Table, seed: int) -> Rendered:
    start = time.perf_counter()
    loaded = mi.load_dict(description)
    built = time.perf_counter()
    image = np.array(mi.render(loaded, seed=seed))
    return image, built - start, time.perf_counter() - built


if __name__ == "__main__":
    scenes.main(render)

"""Describe a simple pbrt-v4 scene to Mitsuba: meshes, disks and spheres, area lights, and three kinds of material.

It takes the scenes that race.py has made plain, with no coats and no media.
"""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import mitsuba as mi
import numpy as np

from scenes import Table


def statements(text: str) -> Iterator[tuple[str, list[str], Table]]:
    """Each directive with its bare arguments and its parameters."""
    for statement in re.split(r"\n\s*(?=[A-Z])", re.sub("#.*", "", text).strip()):
        directive, *words = shlex.split(re.sub(r"[][]", " ", statement))
        bare: list[str] = []
        parameters: Table = {}
        values = bare
        for word in words:
            if " " in word:
                values = parameters[word.split()[1]] = []
            else:
                values.append(word)
        yield directive, bare, parameters


def rgb(words: list[str]) -> Table:
    return {"type": "rgb", "value": list(map(float, words))}


def bsdf(kind: str, given: Table, textures: Table) -> Table:
    if kind == "dielectric":
        return {"type": "dielectric", "int_ior": float(given["eta"][0]), "ext_ior": 1.0}
    rough = {"distribution": "ggx", "alpha": float(given.get("uroughness", [0])[0])}
    if kind == "conductor":
        side = {"type": "roughconductor", **rough, "eta": rgb(given["eta"]), "k": rgb(given["k"])}
    else:
        color = textures.get(given["reflectance"][0]) or rgb(given["reflectance"])
        side = {"diffuse": {"type": "diffuse", "reflectance": color}}[kind]
    return {"type": "twosided", "side": side}


def write_obj(path: Path, given: Table) -> str:
    points, normals, faces = (np.reshape(given[key], (-1, 3)) for key in ("P", "N", "indices"))
    lines = [f"{kind} {' '.join(row)}" for kind, rows in (("v", points), ("vn", normals)) for row in rows]
    lines += ["f " + " ".join(f"{index}//{index}" for index in face) for face in faces.astype(int) + 1]
    path.write_text("\n".join(lines))
    return str(path)


def describe(path: Path, scratch: Path) -> Table:
    """With its sensor's film and sampler left to the caller."""
    scene: Table = {"type": "scene"}
    state: Table = {}
    saved, textures, materials = [], {}, {}
    for directive, bare, given in statements(path.read_text()):
        file = str(path.parent / given.get("filename", [""])[0])
        match directive:
            case "Integrator":
                scene["integrator"] = {"type": "path", "max_depth": int(given["maxdepth"][0]) + 1}
            case "Transform":
                state["to_world"] = mi.ScalarTransform4f(np.array(bare, float).reshape(4, 4).T)
            case "Camera":
                pose = state.pop("to_world").inverse().scale([-1, 1, 1])
                lens = {"type": "perspective", "fov": float(given["fov"][0]), "fov_axis": "smaller"}
                scene["sensor"] = {**lens, "to_world": pose}
            case "AttributeBegin":
                saved.append(dict(state))
            case "AttributeEnd":
                state = saved.pop()
            case "Texture":
                upward = mi.ScalarTransform3f().scale([1, -1])
                textures[bare[0]] = {"type": "bitmap", "filename": file, "to_uv": upward}
            case "MakeNamedMaterial":
                materials[bare[0]] = mi.load_dict(bsdf(given["type"][0], given, textures))
            case "NamedMaterial":
                state["bsdf"] = materials[bare[0]]
            case "Material":
                state["bsdf"] = bsdf(bare[0], given, textures)
            case "AreaLightSource":
                state["emitter"] = {"type": "area", "radiance": rgb(given["L"])}
            case "Shape":
                name, shape = f"shape{len(scene)}", {**state, "type": "ply", "filename": file}
                if bare[0] in ("disk", "sphere"):
                    shape = {**state, "type": bare[0], "to_world": state["to_world"].scale(float(given["radius"][0]))}
                elif bare[0] == "trianglemesh":
                    shape |= {"type": "obj", "filename": write_obj(scratch / f"{name}.obj", given)}
                scene[name] = shape
    return scene

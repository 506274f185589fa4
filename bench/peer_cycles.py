"""Render a benchmark scene with Blender's Cycles (Embree), without denoising, clamping or adaptive sampling.

Good for timing only where a scene has glass spheres or lamps: Cycles' points have no inside, and its lamps shine
both ways.
"""

import math
import tempfile
import time
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

import images
import scenes
from images import Array
from scenes import Rendered, Table


def z_up(points: Any) -> Array:
    points = np.asarray(points, np.float32)
    return np.stack([points[..., 0], -points[..., 2], points[..., 1]], -1)


def material(m: Table) -> Any:
    result = bpy.data.materials.new("material")
    nodes = result.node_tree.nodes
    if m["type"] == "glass":
        node = nodes.new("ShaderNodeBsdfGlass")
        node.inputs["IOR"].default_value, node.inputs["Roughness"].default_value = m["ior"], 0
    elif m["type"] == "emissive":
        node = nodes.new("ShaderNodeEmission")
        result.cycles.emission_sampling = "FRONT"
    elif m["type"] == "diffuse":
        node = nodes.new("ShaderNodeBsdfDiffuse")
    else:
        node = nodes.new("ShaderNodeBsdfAnisotropic")
        node.distribution = "GGX"
        node.inputs["Roughness"].default_value = m["roughness"] if "roughness" in m else (0.4 * m["fuzz"]) ** 0.5
    node.inputs["Color"].default_value = [*(m.get("color") or m.get("radiance") or [1, 1, 1]), 1]
    result.node_tree.links.new(node.outputs[0], nodes["Material Output"].inputs[0])
    return result


def add(data: Any) -> Any:
    item = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(item)
    return item


def geometry(item: Table) -> Any:
    if item["type"] == "sphere":
        data = bpy.data.pointclouds.new("sphere")
        data.resize(1)
        data.attributes["position"].data.foreach_set("vector", z_up(item["center"]))
        radius = data.attributes.get("radius") or data.attributes.new("radius", "FLOAT", "POINT")
        radius.data.foreach_set("value", [item["radius"]])
    else:
        vertices, triangles = scenes.quad_mesh(item) if item["type"] == "quad" else scenes.read_ply(item["file"])
        data = bpy.data.meshes.new("mesh")
        data.from_pydata(z_up(vertices).tolist(), [], triangles.tolist())
    data.materials.append(material(item["material"]))
    return data


def camera(view: Table) -> Any:
    data = bpy.data.cameras.new("camera")
    data.sensor_fit, data.clip_end = "VERTICAL", 1e5
    data.angle_y = math.radians(view["fov"])
    if view.get("aperture"):
        data.dof.use_dof, data.dof.focus_distance = True, view["focus"]
        data.dof.aperture_fstop = data.lens / 1000 / view["aperture"]
    back = z_up(view["from"]) - z_up(view["at"])
    right = np.cross([0, 0, 1], back)
    matrix = np.eye(4)
    matrix[:3] = np.stack(
        [*(a / np.linalg.norm(a) for a in (right, np.cross(back, right), back)), z_up(view["from"])], 1
    )
    item = add(data)
    item.matrix_world = Matrix(matrix.tolist())
    return item


def world(sky: Array, folder: str) -> Any:
    images.write_exr(f"{folder}/sky.exr", np.roll(sky, -sky.shape[1] // 4, 1))
    result = bpy.data.worlds.new("world")
    texture = result.node_tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(f"{folder}/sky.exr")
    result.node_tree.links.new(texture.outputs[0], result.node_tree.nodes["Background"].inputs[0])
    return result


def render(scene: Table, seed: int) -> Rendered:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    blender, depth = bpy.context.scene, scene["render"]["max_depth"] - 2
    output, cycles = blender.render, blender.cycles
    output.engine, output.use_persistent_data, output.image_settings.file_format = "CYCLES", True, "OPEN_EXR"
    output.resolution_x, output.resolution_y = scene["image"]["width"], scene["image"]["height"]
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.seed, cycles.pixel_filter_type, cycles.sample_clamp_indirect, cycles.blur_glossy = seed, "BOX", 0, 0
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = depth
    for item in scene["objects"]:
        add(geometry(item))
    blender.camera = camera(scene["camera"])
    with tempfile.TemporaryDirectory() as folder:
        sky = scenes.environment(scene["background"])
        if sky is not None:
            blender.world = world(sky, folder)
        # A one-sample frame builds the scene; the timed frame reuses it.
        cycles.samples, output.resolution_percentage = 1, 1
        start = time.perf_counter()
        bpy.ops.render.render()
        built = time.perf_counter()
        cycles.samples, output.resolution_percentage = scene["render"]["samples"], 100
        bpy.ops.render.render()
        done = time.perf_counter()
        bpy.data.images["Render Result"].save_render(f"{folder}/frame.exr")
        return images.read_exr(f"{folder}/frame.exr"), built - start, done - built


if __name__ == "__main__":
    scenes.main(render)

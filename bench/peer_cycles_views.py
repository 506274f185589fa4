"""Cycles' side of views.py, which gives the job as JSON on standard input. The scene is built once for all views."""

import json
import math
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

# Blender's importer turns glTF's y up to z up.
Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def main() -> None:
    job = json.load(sys.stdin)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    output, cycles = scene.render, scene.cycles
    output.engine, output.use_persistent_data, output.film_transparent = "CYCLES", True, True
    output.resolution_x = output.resolution_y = job["size"]
    scene.view_settings.view_transform = "Standard"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.samples, cycles.pixel_filter_type, cycles.sample_clamp_indirect = job["samples"], "BOX", 0
    depth = job["max_depth"] - 2
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = depth
    scene.world = bpy.data.worlds.new("world")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    # The camera is moved and scaled in place of the model.
    low, high = np.array(job["bounds"])
    side = float((high - low).max())
    lens = bpy.data.cameras.new("camera")
    lens.angle, lens.clip_start, lens.clip_end = math.radians(job["fov"]), side / 100, side * 100

    start = time.perf_counter()
    bpy.ops.import_scene.gltf(filepath=job["model"])
    for light in [item for item in scene.objects if item.type == "LIGHT"]:
        bpy.data.objects.remove(light)
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    for view, pose in enumerate(np.array(job["poses"])):
        pose[:3, 3] = pose[:3, 3] * side + (low + high) / 2
        scene.camera.matrix_world = Matrix((Z_UP @ pose).tolist())
        output.filepath = f"{job['folder']}/cycles-{view}.png"
        bpy.ops.render.render(write_still=True)
    Path(job["folder"], "cycles-seconds.txt").write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main()
